"""Writing text, numbers, formulas and sentences as LaTeX.

Text is escaped, so whatever it holds is printed and never obeyed. Numbers are for math mode, and a bound is
rounded away from the optimistic side. In a sentence, only what its author marked is set as mathematics.
"""

import re
import unicodedata
from collections.abc import Callable, Mapping
from decimal import Decimal
from fractions import Fraction
from itertools import groupby
from typing import Any

import sympy as sp

from stabsym.core.notation import LATEX_NAMES, LETTERS, latex
from stabsym.core.numbers import DOWN, NEAREST, UP, Number, rounded, written
from stabsym.core.rewriting import replaced
from stabsym.core.sentences import Marked, Part, Spelt, parts_of, with_parts


class Tex(str):
    """LaTeX source. The templates escape every string that is not one of these."""

    __slots__ = ()


GLYPH = r"\stabsymglyph"
"""Sets a character that the base fonts may lack, or else its code point (see macros.tex)."""

_GREEK = {sign: f"\\{name}" for name, sign in LETTERS.items()} | {"ε": r"\varepsilon", "φ": r"\varphi"}
RELATIONS = {
    "≤": r"\le", "≥": r"\ge", "≠": r"\ne", "≈": r"\approx", "∝": r"\propto", "∈": r"\in", "∉": r"\notin",
    "→": r"\to", "⇒": r"\Rightarrow", "⇔": r"\Leftrightarrow", "⪯": r"\preceq", "≪": r"\ll", "≫": r"\gg",
    "−": "-", "×": r"\times", "·": r"\cdot", "∖": r"\setminus",
}  # fmt: skip
SYMBOLS = _GREEK | RELATIONS | {
    "±": r"\pm", "∞": r"\infty", "‖": r"\Vert", "⟨": r"\langle", "⟩": r"\rangle", "⌈": r"\lceil",
    "⌉": r"\rceil", "⌊": r"\lfloor", "⌋": r"\rfloor", "√": r"\surd", "ℓ": r"\ell", "∂": r"\partial",
    "∇": r"\nabla", "½": r"\frac12", "¼": r"\frac14", "¾": r"\frac34", "′": r"{}'", "ȳ": r"\bar y",
    "ᵀ": r"{}^\top", "⊗": r"\otimes",
}  # fmt: skip
RAISED, LOWERED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁱᵖ", "₀₁₂₃₄₅₆₇₈₉₊₋ᵢⱼ"

_ESCAPES = {char: "\\" + char for char in "#$%&_{}"} | {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\texttt{\char34}", "`": r"\textasciigrave{}",
    "'": r"\textquotesingle{}", "[": "{[}", "]": "{]}", "*": "{*}",
    "–": r"\textendash{}", "—": r"\textemdash{}",
    "‘": "`", "’": "'", "“": "``", "”": "''", "…": r"\ldots{}", "©": r"\copyright{}",
}  # fmt: skip

_LONGEST_UNBROKEN = 16


def _character(char: str, in_greek: bool) -> str:
    if char in _ESCAPES:
        return _ESCAPES[char]
    if " " <= char <= "~":
        return char
    if char in SYMBOLS and not in_greek:
        return rf"\ensuremath{{{SYMBOLS[char]}}}"
    if char in RAISED + LOWERED:
        plain = _character(unicodedata.normalize("NFKC", char), in_greek)
        return rf"\text{'super' if char in RAISED else 'sub'}script{{{plain}}}"
    if not char.isprintable():
        return f"{{[}}U+{ord(char):04X}{{]}}"
    return rf"{GLYPH}{{{ord(char):04X}}}{{{char}}}"


def escape(text: str) -> Tex:
    """Escape text so that LaTeX prints it letter for letter, apart from runs of white space."""
    text = re.sub(r"(?<=\w)'(?=\w)", "’", unicodedata.normalize("NFC", text))
    return Tex(" ".join(map(_word, re.split(r"\s+", text))))


def _word(word: str) -> str:
    """Escape a word. A long one may break after a separator, or anywhere in a long stretch with none."""
    stretches = re.findall(r"[^-_/,]*[-_/,]*", word)[:-1] if len(word) > _LONGEST_UNBROKEN else [word]
    pieces = (piece for each in stretches for piece in (each if len(each) > _LONGEST_UNBROKEN else [each]))
    in_greek = bool(re.search("[Ά-ώ]{3}", word))  # A word, not a product of symbols.
    source = r"\stabsymbreak{}".join(
        "".join(_character(char, in_greek) for char in piece) for piece in pieces
    )
    # An empty box keeps TeX from joining -- into a dash, or ,, into a quotation mark.
    return re.sub(r"([-,])(?=\1)", r"\1\\mbox{}", source)


def code(text: str) -> Tex:
    return Tex(rf"\texttt{{{escape(text)}}}")


_LONGEST_INTEGER = 15


def number(value: Number, digits: int = 4, side: str = NEAREST) -> Tex:
    """Write a number to so many significant digits. A whole part is kept in full while it is short."""
    if (leading := rounded(value, 1, DOWN)).is_infinite():
        return Tex(r"-\infty" if leading < 0 else r"\infty")
    whole_digits = leading.adjusted() + 1
    positional = -3 < whole_digits <= (_LONGEST_INTEGER if isinstance(value, int) else digits + 2)
    short = rounded(value, max(digits, whole_digits) if positional else digits, side)
    return literal(f"{short:f}" if positional or not short else f"{short:e}")


def up(value: Number, digits: int = 4) -> Tex:
    return number(value, digits, UP)


def down(value: Number, digits: int = 4) -> Tex:
    return number(value, digits, DOWN)


def given(value: Fraction) -> Tex:
    """Write a number that the user gave, exactly."""
    decimal, slash, denominator = written(value).partition("/")
    if slash:
        return Tex(rf"\frac{{{decimal}}}{{{denominator}}}")
    return literal(f"{Decimal(decimal):e}" if value < Fraction(1, 1000) else decimal)


def literal(decimal: str) -> Tex:
    """Write a number that is already rounded, with all its digits. Its exponent may be past Decimal's."""
    mantissa, _, exponent = decimal.lower().partition("e")
    if exponent:
        power = f"10^{{{int(exponent)}}}"
        return Tex(power if mantissa == "1" else rf"{mantissa}\times{power}")
    return Tex(f"{Decimal(mantissa):,f}".replace(",", "{,}"))


def breakable(value: str) -> Tex:
    """Let a very long number break across lines of running text."""
    return Tex(re.sub(r"(\d{10}|\{,\})(?=\d)", r"\1\\stabsymbreak ", value) if len(value) > 60 else value)


def apart(value: float, other: float) -> Tex:
    """Write `value`, with enough digits to tell it from `other`."""
    digits = next((n for n in range(6, 17) if number(value, n) != number(other, n)), 17)
    return number(value, digits)


def answer(safe: str, largest: bool = False) -> Tex:
    """Shorten an answer for a table, rounding up, or down if it is the `largest` value that works."""
    side = DOWN if largest else UP
    mantissa, _, exponent = safe.partition("e")
    if len(mantissa) <= 20:
        return literal(safe)
    short = rounded(mantissa, 15, side)
    return literal(f"{short:f}e{exponent}") if exponent else number(short, 15, side)


def ratio(value: float) -> Tex:
    """Write a ratio with a fixed number of decimals, so that a column of them lines up."""
    return Tex(f"{value:.4f}") if 1e-3 <= value < 1e3 else number(value, 2)


_LONGEST_NUMERAL = 80


class _Written(sp.Dummy):  # type: ignore[misc]
    """Sorts as the symbol that it stands for, so that a formula keeps its shape, and prints as given."""

    __slots__ = ("source",)

    def _latex(self, printer: Any) -> str:
        return str(self.source)


def _standing_for(symbol: sp.Symbol, source: str) -> sp.Symbol:
    stand_in = _Written(symbol.name, **symbol.assumptions0)
    stand_in.source = source
    return stand_in


def formula(
    expression: sp.Basic, numerals: Mapping[sp.Symbol, str] | None = None, inline: bool = False
) -> Tex:
    """Write a formula as LaTeX, with any `numerals` put in for its symbols and nothing evaluated.

    `inline` suits a line of text.
    """
    # SymPy prints a symbol's name as LaTeX, and a user's own symbol can have any name.
    sources = {
        symbol: rf"\text{{{escape(symbol.name)}}}"
        for symbol in expression.free_symbols
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*", symbol.name)
    }
    for symbol, numeral in (numerals or {}).items():
        if len(numeral) <= _LONGEST_NUMERAL:
            sources[symbol] = numeral if re.fullmatch(r"[\d.{,}]+", numeral) else rf"\left({numeral}\right)"
    stand_ins = {symbol: _standing_for(symbol, source) for symbol, source in sources.items()}
    if isinstance(expression, sp.Ge) and expression.rhs.is_Symbol and not expression.lhs.is_Symbol:
        expression = expression.reversed  # Python turns `X <= gap` round.
    expression = replaced(expression, stand_ins) if stand_ins else expression
    source = latex(expression).replace(r"\\", r"\\[4pt]")  # Room between cases.
    for numeral in sources.values():  # SymPy brackets any base that has a superscript.
        if numeral.startswith(r"\left("):
            source = source.replace(rf"\left({numeral}\right)^", f"{numeral}^")
    return Tex(re.sub(r"\\frac\{([^{}+-]+)\}\{(\w)\}", r"\1/\2", source) if inline else source)


def symbol(name: str) -> Tex:
    return formula(sp.Symbol(name))


_FUNCTIONS = "ln|log|exp|min|max|sup|inf"
_CLOSERS = {"(": ")", "{": "}"}
_PIECE = re.compile(
    rf"{_FUNCTIONS}|[a-z]{{3,}}|[{RAISED}]+|[{LOWERED}]+|\d{{1,3}}(?:,\d{{3}})+|\d+(?:\.\d+)?(?:e[-+]?\d+)?|.",
    re.DOTALL,
)
_SCRIPT = re.compile(r"[A-Za-z]+|\d+|.", re.DOTALL)


def prose(sentence: str, words: Callable[[str], str] = escape) -> Tex:
    """Write a sentence: its marked mathematics in math mode, `names` as code, and the rest by `words`."""
    parts = parts_of(sentence)
    return Tex(
        "".join(f"${_marked_math(p) or '{}'}$" if is_math else _text(p, words) for p, is_math in parts)
    )


_SYMBOL_NAMES = {*_FUNCTIONS.split("|"), "sqrt", *LETTERS, *LATEX_NAMES}


def with_symbols(sentence: str) -> str:
    """Mark each run of lone letters, numbers and signs as mathematics, unless the author has marked any.

    A proof's reasons are written for a terminal. In a paper their symbols must follow the author's notation.
    """
    if isinstance(sentence, Marked):
        return sentence
    parts: list[Part] = []
    # "a" is a symbol only beside a sign, so it is kept in one word with that sign.
    for is_math, words in groupby(
        re.findall(r"(?:[+−=≤] [aA]\b\S*|[aA] [+−=≤]|\S+)\s*", sentence), _is_symbols
    ):
        run = "".join(words)
        symbols = run.rstrip(" .,;:") if is_math and re.search("[A-Za-z]", run) else ""
        parts += [(symbols, True), (run.removeprefix(symbols), False)]
    return with_parts(parts)


def _is_symbols(word: str) -> bool:
    if word.strip() in ("a", "A", "I") or re.search(r"[`'’]|[A-Za-z]\.[A-Za-z]", word):
        return False
    names = re.findall(r"[^\W\d_]+", re.sub(r"_[A-Za-z]+|[α-ωΑ-Ω](?![α-ω]{2})|[²³ℓ]", " ", word))
    has_sign = re.search(r"[·√]|[a-z]\)[²/]|[a-z]\((?!s\))|^[a-z][A-Z]\b", word)
    return bool(has_sign) or all(len(name) == 1 or name in _SYMBOL_NAMES for name in names)


def _text(stretch: str, words: Callable[[str], str]) -> str:
    pieces = re.split(r"`([^`]+)`", stretch)
    return "".join(code(piece) if index % 2 else words(piece) for index, piece in enumerate(pieces))


def _marked_math(text: str) -> str:
    """Translate mathematics in plain Unicode, such as √(2κ²/m), for math mode."""
    if isinstance(text, Spelt):  # A line cannot break between \left and \right.
        return re.sub(r"\\(?:left|right)(?=[(|)])", "", formula(text.formula))
    output, scripts = [], ""
    text = text.replace("<=", "≤").replace(">=", "≥").replace("sqrt(", "√(")
    text = re.sub(r"(?<=[\w)])\*(?=[\w(])", " ", text)  # A product, as the terminal writes it.
    while text:
        piece = _PIECE.findall(text)[0]
        text = text[len(piece) :]
        if piece in ("_", "^", "√") and text:
            argument, text = _argument(text)
            mark, inner = piece, _marked_math(argument)
        elif piece[0] in RAISED + LOWERED:
            mark = "^" if piece[0] in RAISED else "_"
            inner = unicodedata.normalize("NFKC", piece).replace("−", "-")
        else:
            output.append(_atom(piece))
            scripts = "^" if {"^", "'"} & set(output[-1]) else ""
            continue
        if mark == "√":
            output.append(rf"\sqrt{{{inner}}}")
            scripts = ""
        else:  # A second script of one kind needs a new base.
            output.append(("{}" if mark in scripts else "") + f"{mark}{{{inner}}}")
            scripts += mark
    return re.sub(" +", " ", "".join(output)).strip()


def _argument(text: str) -> tuple[str, str]:
    """Split text into what a root or a script applies to, and the rest."""
    depth = 0
    for end, char in enumerate(text if text[0] in _CLOSERS else ""):
        depth += (char == text[0]) - (char == _CLOSERS[text[0]])
        if not depth:
            return text[1:end], text[end + 1 :]
    first = _SCRIPT.findall(text)[0]
    return first, text[len(first) :]


def _atom(piece: str) -> str:
    if re.fullmatch(_FUNCTIONS, piece):
        return rf"\operatorname{{{piece}}}"
    if (sign := LETTERS.get(piece, piece)) in SYMBOLS:
        return SYMBOLS[sign] + " "
    if re.match("[0-9]", piece):
        return breakable(literal(piece.replace(",", "")))
    if re.fullmatch("[a-z]{3,}", piece):
        return LATEX_NAMES.get(piece, rf"\mathrm{{{piece}}}")
    if piece == "*":
        return "{}^*"
    return piece if re.fullmatch(r"[A-Za-z.,;:!()\[\]/+=<>| -]", piece) else rf"\text{{{escape(piece)}}}"
