"""Writing a formula in an equal form that is quicker to build, or that rounding and intervals blur less.

SymPy evaluates each node as it is built. For a long minimum, or a large power, that can take seconds.
"""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import sympy as sp

_LONGEST_COMPARED = 30
"""Operations in the arguments. SymPy takes tenths of a second over longer ones, and seldom settles them."""
_TERMWISE = (sp.Add, sp.Min, sp.Max, sp.Abs, sp.Piecewise)
"""Multiplying one of these by a positive number multiplies each of its terms."""


class HeldExponent(sp.NumberSymbol):  # type: ignore[misc]
    """A positive rational that SymPy takes for a named constant, so that it never writes 0.9999^10000 out."""

    __slots__ = ("value",)
    is_positive = True

    def __new__(cls, value: sp.Rational) -> "HeldExponent":
        held: HeldExponent = super().__new__(cls)
        held.value = value
        return held

    def _hashable_content(self) -> tuple[sp.Rational]:
        return (self.value,)

    __getnewargs__, __eq__, __hash__ = _hashable_content, sp.Basic.__eq__, sp.Basic.__hash__

    def _as_mpf_val(self, bits: int) -> Any:
        return self.value._as_mpf_val(bits)

    def _sympystr(self, _: object) -> str:
        return str(self.value) if self.value.is_Integer else f"({self.value})"

    def _latex(self, _: object) -> str:
        return str(self.value)


@lru_cache(maxsize=4096)
def symbols_of(formula: sp.Basic) -> frozenset[sp.Symbol]:
    """Remember a formula's symbols. SymPy walks its tree for them, which takes longer than evaluating it."""
    return frozenset(formula.free_symbols)


def rebuilt(part: sp.Basic, arguments: Iterable[object]) -> sp.Basic:
    """Give a node new arguments, and leave it unevaluated if SymPy would compare them."""
    is_slow = isinstance(part, sp.Min | sp.Max | sp.Piecewise | sp.Rel)
    return part.func(*arguments, evaluate=False) if is_slow else part.func(*arguments)


def replaced(formula: sp.Basic, values: Mapping[sp.Basic, sp.Basic]) -> sp.Basic:
    """Return `formula.xreplace(values)`, but keep every argument of a long minimum or maximum."""
    return _replaced(formula, tuple(values.items()))


@lru_cache(maxsize=4096)
def _replaced(formula: sp.Basic, values: tuple[tuple[sp.Basic, sp.Basic], ...]) -> sp.Basic:
    held = {
        each: rebuilt(each, (_replaced(part, values) for part in each.args))
        for each in _long_extremes(formula)
    }
    return formula.xreplace(held | dict(values))


@lru_cache(maxsize=4096)
def _long_extremes(formula: sp.Basic) -> list[sp.Expr]:
    return [each for each in formula.atoms(sp.Min, sp.Max) if sp.count_ops(each) > _LONGEST_COMPARED]


@lru_cache(maxsize=4096)
def less_one(expression: sp.Expr) -> tuple[sp.Expr, sp.Expr] | None:
    """Return c and y if a sum is c·(exp(y) − 1), which cancels for a small y when taken term by term."""
    powers = (factor.as_base_exp() for term in expression.args for factor in sp.Mul.make_args(term))
    if len(expression.args) != 2 or not any(_is_exponential(*each) for each in powers):
        return None
    other, term = sorted(expression.args, key=sp.count_ops)
    base, exponent = (term / -other).as_base_exp()
    return (-other, exponent * sp.log(base)) if _is_exponential(base, exponent) else None


def _is_exponential(base: sp.Expr, exponent: sp.Expr) -> bool:
    """Whether a power's exponent is a formula, or the power is (1 + y)^k."""
    return not exponent.is_number or (base.is_Add and 1 in base.args and exponent != 1)


def with_powers_inside(formula: sp.Expr, x: sp.Symbol, end: int = 0) -> sp.Expr:
    """Move the powers of a positive x into sums, roots and cases. Intervals cannot cancel x against 1/x.

    With the `end` 1, all factors of a product but one also stay bounded as x goes to ∞, so that
    (x + 9)/(x + 1) becomes (1 + 9/x)/(1 + 1/x). With −1 they do as x goes to 0.
    """
    return _scaled(formula, x, sp.S.Zero, end)


@lru_cache(maxsize=4096)
def _scaled(part: sp.Expr, x: sp.Symbol, power: sp.Rational, end: int) -> sp.Expr:
    """Return part·x^power, with the power moved inwards."""
    if not part.has(x) or part.as_base_exp()[0] == x:
        return part * x**power
    match part:
        case sp.Piecewise():
            return rebuilt(part, ((_scaled(branch, x, power, end), when) for branch, when in part.args))
        case sp.Add() if less_one(part):  # In another form, the enclosures would not see what cancels.
            return part * x**power
        case _ if isinstance(part, _TERMWISE):
            return rebuilt(part, (_scaled(term, x, power, end) for term in part.args))
        case sp.Pow() if part.exp.is_Rational:
            return _scaled(part.base, x, power / part.exp, end) ** part.exp
        case sp.Mul():
            constant, varying = part.as_independent(x, as_Add=False)
            # The last factor takes the power, less what the others need to stay bounded.
            *others, last = sorted(sp.Mul.make_args(varying), key=_has_terms)
            orders = [_order(each, x, end) for each in others]
            bounded = (_scaled(each, x, -k, end) for each, k in zip(others, orders, strict=True))
            return sp.Mul(constant, *bounded, _scaled(last, x, power + sum(orders), end))
    return part * x**power


def _has_terms(factor: sp.Expr) -> bool:
    """Whether a power can move into a factor."""
    base, exponent = factor.as_base_exp()
    return bool(exponent.is_Rational and isinstance(base, _TERMWISE))


def _order(part: sp.Expr, x: sp.Symbol, end: int) -> sp.Rational:
    """Guess the power of x that a part is like at that end. A poor guess only loosens the enclosures."""
    base, exponent = part.as_base_exp()
    if base == x and exponent.is_Rational:
        return exponent
    if end and part.is_Pow and exponent.is_Rational:
        return _order(base, x, end) * exponent
    if end and part.is_Mul:
        return sp.Add(*(_order(factor, x, end) for factor in part.args))
    if end and isinstance(part, _TERMWISE):
        terms = (branch for branch, _ in part.args) if isinstance(part, sp.Piecewise) else part.args
        pick = max if (end > 0) != isinstance(part, sp.Min) else min
        return pick(_order(term, x, end) for term in terms)
    return sp.S.Zero
