"""Formulas on cases: their values in doubles and in intervals, conditions, and the best constant."""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
import sympy as sp

from stabsym.core import floats
from stabsym.core.errors import InputError
from stabsym.core.intervals import Enclosure, Interval, Unsure, iv
from stabsym.core.notation import text
from stabsym.core.numbers import DOWN, rounded
from stabsym.core.rewriting import symbols_of
from stabsym.core.sums import Sum
from stabsym.falsifier.cases import Array, Values
from stabsym.falsifier.scripts import mp

ROUNDING = 1e-14
"""A relative error that doubles stay below."""
EXACT_ROUNDING = 1e-100
"""The same for the high precision of a script."""
SMALLEST_CONSTANT, LARGEST_CONSTANT = 1e-30, 1e30
_NEAR = 1e-3
"""A guess at a constant lies within this share above what was found."""
_PARTS, _PASSES = 16, 10


def evaluate(formula: sp.Expr, values: Values) -> Array:
    """Return the formula's value for each case, in doubles; NaN where it is not a real number."""
    symbols = symbols_of(formula)
    found = floats.evaluate(formula, {symbol: values[symbol.name] for symbol in symbols})
    return found if symbols else np.full(len(next(iter(values.values()))), found)


def enclose(formula: sp.Expr, values: Mapping[str, Any]) -> tuple[Any, Any]:
    """Return two mpmath numbers around the formula's true value, or NaNs if it may not be a real number."""
    iv.prec = mp.prec
    given = {symbol: values[symbol.name] for symbol in formula.free_symbols}
    if not all(map(mp.isfinite, given.values())):
        return mp.nan, mp.nan
    try:
        low, high = _Lenient({symbol: _point(value) for symbol, value in given.items()})(formula)._mpi_
    except Unsure:
        return mp.nan, mp.nan
    return mp.make_mpf(low), mp.make_mpf(high)


class _Lenient(Enclosure):
    """A formula that came as SymPy can hold any function. One without an enclosure is just computed."""

    def _enclose(self, expression: sp.Expr) -> Interval:
        known = sp.log | sp.exp | sp.Abs | sp.ceiling | sp.floor | sp.Piecewise | Sum
        if not isinstance(expression, sp.Function) or isinstance(expression, known):
            return super()._enclose(expression)
        arguments = (mp.make_mpf(self(argument)._mpi_[1]) for argument in expression.args)
        return _point(getattr(mp, type(expression).__name__)(*arguments))


def _point(number: Any) -> Interval:
    return iv.make_mpf((mp.mpf(number)._mpf_,) * 2)


def ratio(left: Array, right: Array) -> Array:
    """Return left over right, made so that it is above 1 just when left > right."""
    with np.errstate(all="ignore"):
        return np.where(right <= 0, np.where(left > right, np.inf, 0), left / right)


def satisfied(conditions: Iterable[sp.Rel], values: Values) -> Array:
    """Return which cases meet every condition, in doubles."""
    holds = np.ones(len(values["m"]), dtype=bool)
    for each in conditions:
        holds &= _holds(each, evaluate(each.lhs, values), evaluate(each.rhs, values), ROUNDING)
    return holds


def satisfied_exactly(conditions: Iterable[sp.Rel], values: Mapping[str, Any]) -> bool:
    """Return whether one case, in mpmath numbers, meets every condition."""
    return all(
        _holds(each, enclose(each.lhs, values)[1], enclose(each.rhs, values)[1], EXACT_ROUNDING)
        for each in conditions
    )


def _holds(relation: sp.Rel, left: Any, right: Any, rounding: float) -> Any:
    """Compare two sides, which count as equal if they agree up to rounding."""
    equal = abs(left - right) <= rounding * abs(right)
    strictly = {"<": left < right, ">": left > right, "=": equal}[relation.rel_op[0]]
    return strictly | equal if "=" in relation.rel_op else strictly & np.logical_not(equal)


def written(relation: sp.Rel) -> str:
    return f"{text(relation.lhs)} {relation.rel_op.replace('==', '=')} {text(relation.rhs)}"


def is_computed(relation: sp.Rel) -> bool:
    """Return whether it is an equation whose right side is no short decimal, and so must be computed."""
    value = relation.rhs
    short = (
        value.is_Rational
        and abs(value) < 1e300
        and Fraction(repr(float(value))) == Fraction(value.p, value.q)
    )
    return isinstance(relation, sp.Eq) and not short


def limits(name: str, conditions: Iterable[sp.Rel]) -> tuple[float, float]:
    """Return the range that conditions such as `m >= 50` leave to one symbol."""
    low, high = -math.inf, math.inf
    for relation in conditions:
        if str(relation.lhs) == name and relation.rhs.is_number and not is_computed(relation):
            limit = float(relation.rhs)
            low = max(low, -math.inf if "<" in relation.rel_op else limit)
            high = min(high, math.inf if ">" in relation.rel_op else limit)
    return low, high


def least_constant(right: sp.Expr, name: str, values: Values, left: Array) -> Array:
    """Return, for each case, a value of the constant just below the least at which the claim holds.

    It is SMALLEST_CONSTANT where the claim holds anyway.
    """
    columns = {key: value[:, None] for key, value in values.items()}
    low = np.full((len(left), 1), math.log(SMALLEST_CONSTANT))
    width = math.log(LARGEST_CONSTANT / SMALLEST_CONSTANT)
    for _ in range(_PASSES):
        width /= _PARTS
        sides = evaluate(right, columns | {name: np.exp(low + width * np.arange(1, _PARTS))})
        if (sides[:, 1:] < sides[:, :-1] - 1e-6 * abs(sides[:, :-1])).any():
            raise InputError(
                f"The claim falls as {name} grows, so it has no least {name}. Write it with 1/{name}."
            )
        low += width * np.cumprod(sides < left[:, None], axis=1).sum(axis=1, keepdims=True)
    return np.asarray(np.exp(low[:, 0]))


def shortened_constant(least: float) -> float:
    """Round a constant down to six digits, with room for the rounding of doubles."""
    return float(rounded(least * (1 - 1e-8), 6, DOWN))


@cache
def _simple_numbers() -> list[tuple[sp.Expr, float]]:
    """List the numbers that a constant is likely to be, the simplest first."""

    def fractions(most: int) -> list[sp.Rational]:
        pairs = ((top, bottom) for top in range(1, most + 1) for bottom in range(1, most + 1))
        return [sp.Rational(*pair) for pair in sorted(pairs, key=sum) if math.gcd(*pair) == 1]

    numbers = [
        *map(sp.Integer, range(1, 101)),
        *fractions(10),
        *(sp.Rational(1, bottom) for bottom in range(11, 101)),
        *map(sp.sqrt, fractions(8)),
        *(part * factor for factor in (sp.E, 1 / sp.E, sp.pi, 1 / sp.pi, sp.log(2)) for part in fractions(2)),
    ]
    return [(number, float(number)) for number in numbers]


def guess(at_least: float) -> str | None:
    """Return the simplest number that is just above a constant that was found, if there is one."""
    near = (number for number, value in _simple_numbers() if at_least <= value <= at_least * (1 + _NEAR))
    return next(map(text, near), None)
