"""Putting the user's own symbols in place of ours, throughout the mathematics of a piece of LaTeX."""

import re
from collections.abc import Callable, Iterable, Mapping

import sympy as sp

from stabsym.core.errors import InputError, unknown_name
from stabsym.core.notation import latex, spelt
from stabsym.theory.quantities import BETA, KEYWORDS, QUANTITIES

Notation = Mapping[str, str] | None
"""What a `notation` keyword takes: a map from stabsym's names for symbols to the user's."""

_GROUP = r"\{(?:\\.|[^{}\\]|\{(?:\\.|[^{}\\]|\{(?:\\.|[^{}\\])*\})*\})*\}"
"""Balanced braces, up to three deep."""
_NOT_SYMBOLS = rf"\\(?:text[a-z]*|mathrm|mathbb|operatorname|begin|end|label|ref|eqref){_GROUP}|\\\\\[\w+\]"
_MATH = re.compile(
    rf"\\[$%\\]|%.*|\$(?P<inline>(?:\\.|[^$\\])*)\$|\\ensuremath(?P<sign>{_GROUP})"
    r"|\\begin\{(?:equation|align)\*?\}(?P<display>(?s:.*?))\\end\{(?:equation|align)\*?\}"
)
_SYMBOL = re.compile(r"[A-Za-z]+(_[A-Za-z0-9]+)?")


def read_notation(notation: Notation | Iterable[str]) -> dict[str, str]:
    """Read a dictionary, or pairs such as `m=n`. Each side is a letter or a name, with any subscript."""
    if isinstance(notation, str):
        raise InputError(f"notation is {notation!r}. Give a dictionary, such as {{'m': 'n'}}.")
    pairs = notation.items() if isinstance(notation, Mapping) else (_pair(each) for each in notation or ())
    read = {}
    for ours, theirs in pairs:
        ours, theirs = (_name(each) for each in (ours, theirs))
        read[KEYWORDS.get(ours, ours)] = theirs
    if twice := [name for name in read.values() if list(read.values()).count(name) > 1]:
        raise InputError(f"The notation gives two quantities the symbol {twice[0]}. Give each its own.")
    return {ours: theirs for ours, theirs in read.items() if ours != theirs}


def flags_of(notation: Mapping[str, str]) -> tuple[str, ...]:
    """Return the command-line arguments that give this notation."""
    return tuple(word for ours, theirs in notation.items() for word in ("--notation", f"{ours}={theirs}"))


def renamed(
    source: str,
    notation: Mapping[str, str],
    *,
    all_math: bool = False,
    checked: bool = True,
    excerpt: bool = False,
) -> str:
    """Put the user's symbols in place of ours.

    `source` is LaTeX of ours: running text or, with `all_math`, the inside of a formula.

    If `checked`, refuse a symbol that would have two meanings, and a name that is neither a known quantity
    nor in the source. An `excerpt` skips that last check, since it may lack names that the document has.
    """
    if not notation:
        return source
    printed = {name: latex(sp.Symbol(name)) for name in (*notation, *notation.values())}
    symbols = sorted(map(re.escape, printed.values()), key=len, reverse=True)
    whole = (
        rf"{symbol}(?![A-Za-z])" if symbol.startswith(r"\\") and symbol[-1].isalpha() else symbol
        for symbol in symbols
    )
    token = re.compile(rf"{'|'.join(whole)}|{_NOT_SYMBOLS}|\\[A-Za-z]+|\\.")
    # Braces keep a name from running into its neighbours, and a subscript from meeting another.
    replacements = {
        printed[ours]: printed[theirs]
        if len(printed[ours]) == len(printed[theirs]) == 1
        else f"{{{printed[theirs]}}}"
        for ours, theirs in notation.items()
    }
    # A symbol that only a proof or a definition uses makes way for the user's. A constant does not.
    aside = (name for name in notation.values() if name not in (*notation, *QUANTITIES, BETA.name, "e", "pi"))
    replacements |= {printed[name]: rf"{{\tilde{{{printed[name]}}}}}" for name in aside}
    seen = set()

    def replaced(match: re.Match[str]) -> str:
        seen.add(match[0])
        return replacements.get(match[0], match[0])

    def in_math(formula: str) -> str:
        return token.sub(replaced, formula)

    result = in_math(source) if all_math else _each_formula(source, in_math)
    for ours, theirs in notation.items() if checked else ():
        if not excerpt and printed[ours] not in seen and ours not in (*QUANTITIES, BETA.name):
            raise unknown_name("symbol in this notation", ours, (*QUANTITIES, BETA.name))
        if printed[ours] in seen and printed[theirs] in seen and printed[theirs] not in replacements:
            raise InputError(
                f"The notation cannot write {theirs} for {ours}, since {theirs} means something else here. "
                f"Choose another symbol, or rename {theirs} too."
            )
    return result


def _each_formula(source: str, change: Callable[[str], str]) -> str:
    def changed(match: re.Match[str]) -> str:
        if match.lastgroup is None:
            return match[0]
        start, end = (place - match.start() for place in match.span(match.lastgroup))
        return match[0][:start] + change(match[0][start:end]) + match[0][end:]

    return _MATH.sub(changed, source)


def _pair(given: str) -> tuple[str, str]:
    ours, equals, theirs = given.partition("=")
    if not equals:
        raise InputError(f"--notation is {given!r}. Give our name and your symbol, as in --notation m=n.")
    return ours, theirs


def _name(given: object) -> str:
    bare = re.sub(r"_\{(\w+)\}$", r"_\1", str(given).strip().removeprefix("\\"))
    head, mark, subscript = bare.partition("_")
    name = ("epsilon" if head == "varepsilon" else spelt(head)) + mark + subscript
    if not (isinstance(given, str) and _SYMBOL.fullmatch(name)):
        raise InputError(
            f"{given!r} cannot be in a notation. Give a letter or a Greek letter's name, with any subscript, "
            "such as n, gamma or B_0."
        )
    return name
