"""A sentence as LaTeX. What its author marked as mathematics goes into math mode, and the rest stays text."""

import re
import unicodedata
from collections.abc import Callable

from stabsym.core.greek import LETTERS
from stabsym.core.sentences import parts_of
from stabsym.output.latex.escaping import LOWERED, RAISED, SYMBOLS, Tex, code, escape
from stabsym.output.latex.numerals import breakable, literal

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
    return Tex("".join(f"${_formula(p) or '{}'}$" if is_math else _text(p, words) for p, is_math in parts))


def _text(stretch: str, words: Callable[[str], str]) -> str:
    pieces = re.split(r"`([^`]+)`", stretch)
    return "".join(code(piece) if index % 2 else words(piece) for index, piece in enumerate(pieces))


def _formula(text: str) -> str:
    output, scripts = [], ""
    text = re.sub(r"(?<=[\w)])\*(?=[\w(])", " ", text)  # A product, as the terminal writes it.
    while text:
        piece = _PIECE.findall(text)[0]
        text = text[len(piece) :]
        if piece in ("_", "^", "√") and text:
            argument, text = _argument(text)
            mark, inner = piece, _formula(argument)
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
        return rf"\mathrm{{{piece}}}"
    if piece == "*":
        return "{}^*"
    return piece if re.fullmatch(r"[A-Za-z.,;:!()\[\]/+=<>| -]", piece) else rf"\text{{{escape(piece)}}}"
