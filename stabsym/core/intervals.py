"""Rigorous enclosures of a SymPy expression, and of its slope, in mpmath's interval arithmetic."""

import math
import threading
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any, TypeAlias

import sympy as sp
from mpmath.ctx_iv import MPIntervalContext
from mpmath.libmp import round_ceiling, to_int, to_rational

from stabsym.core.errors import InputError
from stabsym.core.numbers import double_above, exact

Interval: TypeAlias = Any
"""An mpmath interval. Its ends `a` and `b` are points, so comparing them always decides."""


class _Precision(threading.local):
    """In place of the one-item list in which mpmath keeps a context's precision."""

    bits = 53

    def __getitem__(self, _: int) -> int:
        return self.bits

    def __setitem__(self, _: int, bits: int) -> None:
        self.bits = bits


# A context of our own leaves the caller's mpmath settings alone, and each thread has its own precision.
iv = MPIntervalContext()
iv._prec = _Precision()
EVERYTHING = iv.mpf(["-inf", "inf"])
ZERO = iv.mpf(0)
GUARD_BITS = 96
_LARGEST_ARGUMENT = 2**300
"""Of exp. Past it the work would grow with the argument, so the enclosure is left open at one end."""
_MAX_EXACT_BITS = 2**23


class Unsure(ArithmeticError):
    """The expression may be undefined somewhere on the intervals."""


class Undefined(Unsure):
    """The expression is undefined everywhere on the intervals."""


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


def interval(value: Fraction | int) -> Interval:
    return iv.mpf(value.numerator) / value.denominator


def fraction(point: Interval) -> Fraction:
    if point != 0 and not abs(iv.mag(point)) < _MAX_EXACT_BITS:
        raise Unsure
    return Fraction(*map(int, to_rational(point._mpi_[0])))


def hull(*parts: Interval) -> Interval:
    return iv.mpf([min(part.a for part in parts), max(part.b for part in parts)])


def power(base: Interval, exponent: sp.Rational) -> Interval:
    if exponent.q != 1 and base.a < 0:
        raise Undefined if base.b < 0 else Unsure
    if exponent.p < 0 and base.a <= 0 <= base.b:
        raise Undefined if base.a == base.b else Unsure
    if exponent.q <= 2:
        return (base if exponent.q == 1 else iv.sqrt(base)) ** int(exponent.p)
    return exponential(_widened(iv.log(base)) * int(exponent.p) / int(exponent.q))


def logarithm(argument: Interval) -> Interval:
    if argument.a <= 0:
        raise Undefined if argument.b <= 0 else Unsure
    return _widened(iv.log(argument))


def exponential(argument: Interval) -> Interval:
    low, high = (min(max(end, -_LARGEST_ARGUMENT), _LARGEST_ARGUMENT) for end in (argument.a, argument.b))
    value = _widened(iv.exp(iv.mpf([low, high])))
    return iv.mpf([value.a if low <= argument.a else 0, value.b if high >= argument.b else "inf"])


@lru_cache(maxsize=4096)
def less_one(expression: sp.Expr) -> tuple[sp.Expr, sp.Expr] | None:
    """c and y, if it is c·(exp(y) − 1). Taken term by term, that cancels where y is small."""
    if len(expression.args) != 2:
        return None
    other, term = sorted(expression.args, key=sp.count_ops)
    base, exponent = (term / -other).as_base_exp()
    is_near_one = base.is_Add and 1 in base.args and exponent != 1
    return (-other, exponent * sp.log(base)) if is_near_one or not exponent.is_number else None


def _common(one: Interval, other: Interval) -> Interval:
    return iv.mpf([max(one.a, other.a), min(one.b, other.b)])


def _widened(value: Interval) -> Interval:
    """mpmath's exp and log now and then miss the true value by a unit in the last place."""
    return value * (1 + iv.mpf([-4, 4]) * iv.eps)


class Enclosure:
    """The values that expressions can take while each symbol stays in its interval."""

    def __init__(self, box: Mapping[sp.Expr, Interval]) -> None:
        self.known = dict(box)

    def __call__(self, expression: sp.Expr) -> Interval:
        if expression not in self.known:
            self.known[expression] = self._enclose(expression)
        return self.known[expression]

    def _enclose(self, expression: sp.Expr) -> Interval:
        arguments = expression.args
        match expression:
            case sp.Rational():
                return iv.mpf(int(expression.p)) / int(expression.q)
            case sp.Add():
                return self._sum(expression)
            case sp.Mul():
                return reduce(lambda total, factor: total * factor, map(self, arguments))
            case sp.Pow() if expression.exp.is_Rational:
                return power(self(expression.base), expression.exp)
            case sp.Pow():
                return self._general_power(expression)
            case sp.log() if arguments[0].is_Add and 1 in arguments[0].args:
                # ln(1 + y) lies between y/(1 + y) and y, however small y is.
                whole = self(arguments[0])
                return _common(logarithm(whole), self(arguments[0] - 1) * hull(iv.mpf(1), 1 / whole))
            case sp.log():
                return logarithm(self(arguments[0]))
            case sp.exp():
                return exponential(self(arguments[0]))
            case sp.Abs():
                return abs(self(arguments[0]))
            case sp.ceiling():
                return self._ceiling(arguments[0])
            case sp.Min() | sp.Max():
                pick, parts = min if isinstance(expression, sp.Min) else max, list(map(self, arguments))
                return iv.mpf([pick(part.a for part in parts), pick(part.b for part in parts)])
            case sp.Piecewise():
                return hull(*map(self, self.live_branches(expression)))
            case HeldExponent():
                return self(expression.value)
            case sp.NumberSymbol() if expression in (sp.E, sp.pi):
                return +(iv.e if expression is sp.E else iv.pi)
        raise InputError(
            f"stabsym cannot bound {expression} rigorously. Write the formula with arithmetic, "
            "powers, log, exp, Abs, ceiling, Min, Max and Piecewise."
        )

    def _sum(self, total: sp.Add) -> Interval:
        value = reduce(lambda partial, term: partial + term, map(self, total.args))
        if parts := less_one(total):
            with suppress(Unsure):
                factor, small = map(self, parts)
                return _common(value, factor * small * hull(iv.mpf(1), exponential(small)))
        return value

    def _general_power(self, expression: sp.Pow) -> Interval:
        base, exponent = map(self, expression.args)
        if base.a == 0 < exponent.a:
            return hull(ZERO, exponential(logarithm(base.b) * exponent) if base.b > 0 else ZERO)
        return exponential(self(sp.log(expression.base, evaluate=False)) * exponent)

    def _ceiling(self, argument: sp.Expr) -> Interval:
        inner = self(argument)
        if abs(inner).b > 2**64:
            return inner + iv.mpf([0, 1])
        low, high = (int(to_int(end, round_ceiling)) for end in inner._mpi_)
        # No precision separates log(2^k)/log(2) from k, so compare the number itself with 2^k.
        scaled = argument * sp.log(2)
        if low < high and isinstance(scaled, sp.log):
            number = self(scaled.args[0])
            low += number.a > iv.mpf(2) ** low
            high -= number.b <= iv.mpf(2) ** (high - 1)
        return iv.mpf([low, high])

    def live_branches(self, cases: sp.Piecewise | sp.Min | sp.Max) -> list[sp.Expr]:
        """The branches that can apply somewhere in the box."""
        if not isinstance(cases, sp.Piecewise):
            whole = self(cases)
            return [part for part in cases.args if self(part).a <= whole.b and self(part).b >= whole.a]
        live = []
        for branch, condition in cases.args:
            margin = iv.mpf(1) if condition is sp.true else self(slack(condition))
            if margin.b >= 0:
                live.append(branch)
            if margin.a > 0:
                return live
        raise Unsure

    def slope(self, expression: sp.Expr, variable: sp.Symbol) -> Interval:
        """An enclosure of the derivative; everything, where the expression may jump or bend."""
        if not expression.has(variable):
            return ZERO
        arguments = expression.args
        match expression:
            case sp.Symbol():
                return iv.mpf(1)
            case sp.Add():
                return sum(self.slope(term, variable) for term in arguments)
            case sp.Mul():
                return sum(
                    math.prod(map(self, arguments[:index] + arguments[index + 1 :]))
                    * self.slope(factor, variable)
                    for index, factor in enumerate(arguments)
                    if factor.has(variable)
                )
            case sp.Pow() if expression.exp.is_Rational:
                outer = self(expression.exp) * power(self(expression.base), expression.exp - 1)
                return outer * self.slope(expression.base, variable)
            case sp.Pow():
                logarithmic = sp.Mul(expression.exp, sp.log(expression.base, evaluate=False), evaluate=False)
                return self(expression) * self.slope(logarithmic, variable)
            case sp.exp():
                return self(expression) * self.slope(arguments[0], variable)
            case sp.log():
                return self.slope(arguments[0], variable) / self(arguments[0])
            case sp.ceiling() if self(expression).a == self(expression).b:
                return ZERO
            case sp.Min() | sp.Max() | sp.Piecewise() if len(live := self.live_branches(expression)) == 1:
                return self.slope(live[0], variable)
        return EVERYTHING


def slack(condition: sp.Rel) -> sp.Expr:
    """Positive where an inequality holds, and negative where it fails."""
    if not hasattr(condition, "gts"):
        raise InputError(f"stabsym cannot decide the condition {condition}. Write it as one inequality.")
    return condition.gts - condition.lts


def enclose(expression: sp.Expr, values: Mapping[sp.Symbol, Fraction], bits: int = GUARD_BITS) -> Interval:
    iv.prec = bits
    return Enclosure({symbol: interval(value) for symbol, value in values.items()})(expression)


def upper_float(expression: sp.Expr, values: Mapping[sp.Symbol, float | Fraction]) -> float:
    """The expression's value, rounded up. A float in `values` counts as exactly what is stored."""
    exactly = {
        symbol: Fraction(value) if isinstance(value, float) else exact(value, symbol.name)
        for symbol, value in values.items()
    }
    return double_above(fraction(enclose(sp.S(expression), exactly).b))


def exactly(expression: sp.Expr, values: Mapping[sp.Symbol, Fraction]) -> sp.Expr:
    """With the values put in as rationals, which settles the ties that intervals cannot."""
    rationals = {symbol: sp.Rational(value) for symbol, value in values.items()}
    for part in expression.atoms(sp.Pow, sp.exp):
        if not part.exp.is_Rational and not abs(enclose(part.exp, values)).b < 10_000:
            raise Unsure  # The power would be too long to write out.
    return expression.xreplace(rationals)


def is_met(condition: sp.Rel, values: Mapping[sp.Symbol, Fraction]) -> bool:
    """Whether it surely holds. One that is undefined or cannot be decided does not."""
    difference = condition.lhs - condition.rhs
    with suppress(Unsure, TypeError):  # SymPy raises the second when it compares 1/0.
        if 0 not in (value := enclose(difference, values)):
            return bool(condition.func(1 if value.a > 0 else -1, 0))
    with suppress(Unsure, TypeError):
        return condition.func(exactly(difference, values), 0) is sp.true
    return False
