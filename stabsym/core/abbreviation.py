"""Short names for the parts that a long formula repeats."""

import sympy as sp

_LONG = 30
"""Operations in a formula that is hard to read on one line."""
_PARTS = (sp.log, sp.Min, sp.Max, sp.Piecewise)


def abbreviated(formula: sp.Expr) -> tuple[sp.Expr, dict[sp.Symbol, sp.Expr]]:
    """Return the formula with short names for its repeated parts, and the value of each name.

    A value may use the names that come after it.
    """
    taken = {symbol.name for symbol in formula.free_symbols}
    names = [sp.Symbol(name, positive=True) for name in "abcdfgh" if name not in taken]
    lines = sp.Tuple(formula)
    for name in names if sp.count_ops(formula) >= _LONG else ():
        repeated = [part for part in sp.ordered(lines.atoms(*_PARTS)) if lines.count(part) > 1]
        if not repeated:
            break
        lines = sp.Tuple(*lines.xreplace({repeated[-1]: name}), repeated[-1])
    return lines[0], dict(zip(names, lines[1:], strict=False))
