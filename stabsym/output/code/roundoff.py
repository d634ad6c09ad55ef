"""What doubles can do to a formula: lose its digits by cancellation, or its terms by overflow.

An exported function must stand alone, so it has no interval arithmetic. It pads the parts that may lose
digits, and refuses arguments that could overflow together.
"""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache, reduce
from itertools import product
from operator import or_

import sympy as sp

from stabsym.core.errors import InputError
from stabsym.core.rewriting import replaced
from stabsym.core.sums import Sum
from stabsym.solving.signs import fragile_parts, trend

DECADES = 280
"""No partial result may pass 10 to this power, or its inverse."""
_SLIP = sp.Rational(1, 10**14)
"""The error of a term that is not itself padded: about fifty roundings."""
_MAX_TWO_SIDED = 3


class Bounded(sp.Function):  # type: ignore[misc]
    """A number above a sum (on the side 1) or below it (−1), which a helper function finds."""

    is_real = True


@lru_cache(maxsize=256)
def padded(
    formula: sp.Expr, whole: tuple[sp.Symbol, ...] = (), kinds: tuple[type, ...] = (sp.Expr,)
) -> sp.Expr:
    """Return a formula that, in doubles, is not below this one by more than a few roundings.

    The symbols that are `whole` are exact, and so is what is computed from them in one step. Only the parts
    of these `kinds` are padded.
    """
    integers = {symbol: sp.Dummy(integer=True) for symbol in whole}
    formula = formula.replace(
        lambda part: isinstance(part, Sum), lambda total: _with_whole_ends(total, integers)
    )
    fragile = (
        part for part in fragile_parts(formula) if isinstance(part, kinds) and not _is_exact(part, integers)
    )
    sides = {part: _worse_sides(formula, part) for part in fragile}
    if sum(len(each) > 1 for each in sides.values()) > _MAX_TWO_SIDED:
        raise InputError(
            "This gap subtracts in so many places that a function in doubles could be too optimistic. "
            "Use stabsym solve."
        )
    corners = (_moved(formula, dict(zip(sides, each, strict=True))) for each in product(*sides.values()))
    return sp.Max(*corners, evaluate=False)


def _with_whole_ends(total: Sum, integers: Mapping[sp.Symbol, sp.Symbol]) -> sp.Expr:
    """Write out the rounding of each end, so that it is padded as any floor is."""
    first, last = (
        end if end.xreplace(integers).is_integer else rounded(end)
        for end, rounded in ((total.first, sp.ceiling), (total.last, sp.floor))
    )
    return Sum(total.args[0], first, last, *total.parameters)


def _is_exact(part: sp.Expr, integers: Mapping[sp.Symbol, sp.Symbol]) -> bool:
    """Whether it is T − 1, or a rounded quotient of two whole numbers, which one division cannot spoil."""
    if isinstance(part, sp.ceiling | sp.floor):
        return all(each.is_Integer or each in integers for each in sp.fraction(part.args[0]))
    return bool(part.is_Add and (split := part.as_coeff_Add())[0].is_Integer and split[1] in integers)


def degrees(formula: sp.Basic) -> Counter[sp.Expr]:
    """Return the highest power, up or down, that each symbol reaches in any part of a formula."""
    return reduce(or_, map(_degrees_of_value, sp.preorder_traversal(formula)), Counter())


@lru_cache(maxsize=4096)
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
    if isinstance(part, Sum):
        return _degrees_of_value(part.last) + degrees(
            part.term.xreplace({part.index: sp.Add(*part.args[1:3])})
        )
    if part.is_Pow or isinstance(part, sp.log | sp.exp):
        return Counter()
    inner = list(map(_degrees_of_value, part.args))
    return sum(inner, Counter()) if part.is_Mul else reduce(or_, inner, Counter())


def _worse_sides(formula: sp.Expr, part: sp.Expr) -> tuple[int, ...]:
    """Return the way in which to move a part so that the formula rises, or both if that is not known."""
    value = sp.Dummy(real=True, positive=part.is_positive or None, nonnegative=part.is_nonnegative or None)
    way = trend(replaced(formula, {part: value}), value)
    return (1, -1) if way is None else (int(way),)


def _moved(part: sp.Basic, sides: Mapping[sp.Expr, int]) -> sp.Basic:
    if not part.has(*sides) or isinstance(part, sp.Rel):
        return part
    inner = [_moved(each, sides) for each in part.args]
    value = part.func(*inner, evaluate=False) if isinstance(part, sp.Min | sp.Max) else part.func(*inner)
    if part not in sides:
        return value
    slip = sides[part] * _SLIP
    if isinstance(part, Sum):
        return Bounded(value, sides[part])
    if isinstance(part, sp.ceiling | sp.floor):
        return part.func(inner[0] + slip * sp.Abs(inner[0]))
    sizes = inner if part.has(Sum) else part.args  # Only a bounded sum can be computed.
    if part.is_Add:
        return value + slip * sp.Add(*map(sp.Abs, sizes))
    if isinstance(part, sp.log):
        return value + slip
    if isinstance(part, sp.exp):
        return sp.exp(inner[0] + slip * sp.Abs(inner[0]))
    # The rounding of an exponent counts as one of the base that is |ln base| times as large.
    return (inner[0] * (1 + slip * sp.sign(sizes[1]) * (1 + sp.Abs(sp.log(sp.Abs(sizes[0])))))) ** inner[1]
