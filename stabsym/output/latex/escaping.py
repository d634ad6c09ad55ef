"""Text as LaTeX: whatever it holds, it is printed and never obeyed."""

import re
import unicodedata

from stabsym.core.greek import LETTERS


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
