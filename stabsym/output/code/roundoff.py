"""What doubles can do to a formula: lose its digits by cancellation, or its terms by overflow.

An exported function must stand alone, so it has no interval arithmetic. It pads the parts that may lose
digits, and refuses arguments that could overflow together.
"""

from collections import Counter
from collections.abc import Mapping
from functools import reduce
from itertools import product
from operator import or_

import sympy as sp

from stabsym.core.errors import InputError
from stabsym.solving.signs import fragile_parts, trend

DECADES = 280
"""No partial result may pass 10 to this power, or its inverse."""
_SLIP = sp.Rational(1, 10**14)
"""The error of a term that is not itself padded: about fifty roundings."""
_MAX_TWO_SIDED = 3


def padded(formula: sp.Expr) -> sp.Expr:
    """Return a formula that, in doubles, is not below this one by more than a few roundings."""
    sides = {part: _worse_sides(formula, part) for part in fragile_parts(formula)}
    if sum(len(each) > 1 for each in sides.values()) > _MAX_TWO_SIDED:
        raise InputError(
            "This gap subtracts in so many places that a function in doubles could be too optimistic. "
            "Use stabsym solve."
        )
    corners = (_moved(formula, dict(zip(sides, each, strict=True))) for each in product(*sides.values()))
    return sp.Max(*corners, evaluate=False)


def degrees(formula: sp.Basic) -> Counter[sp.Expr]:
    """Return the highest power, up or down, that each symbol reaches in any part of a formula."""
    return reduce(or_, map(_degrees_of_value, sp.preorder_traversal(formula)))


def _degrees_of_value(part: sp.Basic) -> Counter[sp.Expr]:
    """Return the power of each symbol in a part's value, and under the key 10 the decades of its constants.

    An exp counts for nothing: within DECADES, what it loses to underflow is far below any ε.
    """
    if part.is_Symbol:
        return Counter({part: 1})
    if part.is_Rational:
        return Counter({sp.Integer(10): abs(len(str(abs(part.p))) - len(str(part.q)))})
    if part.is_Pow and part.exp.is_Rational:
        return Counter({name: abs(part.exp) * k for name, k in _degrees_of_value(part.base).items()})
    if part.is_Pow or isinstance(part, sp.log | sp.exp):
        return Counter()
    inner = list(map(_degrees_of_value, part.args))
    return sum(inner, Counter()) if part.is_Mul else reduce(or_, inner, Counter())


def _worse_sides(formula: sp.Expr, part: sp.Expr) -> tuple[int, ...]:
    """Return the way in which to move a part so that the formula rises, or both if that is not known."""
    value = sp.Dummy(real=True, positive=part.is_positive or None)
    way = trend(formula.xreplace({part: value}), value)
    return (1, -1) if way is None else (int(way),)


def _moved(part: sp.Basic, sides: Mapping[sp.Expr, int]) -> sp.Basic:
    if not part.has(*sides) or isinstance(part, sp.Rel):
        return part
    inner = [_moved(each, sides) for each in part.args]
    value = part.func(*inner, evaluate=False) if isinstance(part, sp.Min | sp.Max) else part.func(*inner)
    if part not in sides:
        return value
    slip = sides[part] * _SLIP
    if part.is_Add:
        return value + slip * sp.Add(*map(sp.Abs, part.args))
    if isinstance(part, sp.log):
        return value + slip
    if isinstance(part, sp.exp):
        return sp.exp(inner[0] + slip * sp.Abs(inner[0]))
    # The rounding of an exponent counts as one of the base that is |ln base| times as large.
    return (inner[0] * (1 + slip * sp.sign(part.exp) * (1 + sp.Abs(sp.log(sp.Abs(part.base)))))) ** inner[1]
