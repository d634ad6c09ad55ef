"""Formulas for the page: in symbols, and with the numbers put in."""

import re
from collections.abc import Mapping
from typing import Any

import sympy as sp

from stabsym.core.notation import latex
from stabsym.output.latex.escaping import Tex, escape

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
    source = latex(expression.xreplace(stand_ins)).replace(r"\\", r"\\[4pt]")  # Room between cases.
    for written in sources.values():  # SymPy brackets any base that has a superscript.
        if written.startswith(r"\left("):
            source = source.replace(rf"\left({written}\right)^", f"{written}^")
    return Tex(re.sub(r"\\frac\{([^{}+-]+)\}\{(\w)\}", r"\1/\2", source) if inline else source)


def symbol(name: str) -> Tex:
    return formula(sp.Symbol(name))
