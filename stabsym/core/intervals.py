"""Rigorous enclosures of a SymPy expression, and of its slope, in mpmath's interval arithmetic."""

import math
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import product
from typing import Any, TypeAlias, TypeVarTuple

import sympy as sp
from mpmath.ctx_iv import MPIntervalContext
from mpmath.libmp import bernfrac, mpi_pow_int, round_ceiling, round_floor, to_float, to_int, to_rational

from stabsym.core.errors import InputError
from stabsym.core.numbers import double_above, exact
from stabsym.core.rewriting import HeldExponent, less_one
from stabsym.core.sums import BENDS, Sum, as_power, separated

Interval: TypeAlias = Any
"""An mpmath interval. Its ends `a` and `b` are points, so comparing them always decides."""
Arguments = TypeVarTuple("Arguments")


class _Precision(threading.local):
    """A precision for each thread, in place of the one-item list in which an mpmath context keeps it."""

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
_JUMP = iv.mpf([0, "inf"])
"""The slope of a staircase that rises."""
GUARD_BITS = 96
_EXP_DOMAIN = iv.mpf([-(2**300), 2**300])
"""Past it the work of exp would grow with the argument, so the enclosure is left open at one end."""
_MAX_EXACT_BITS = 2**23
_HEAD = 32
"""The terms of a sum that are added one by one."""
_CORRECTIONS = 40
"""The most terms of Euler and Maclaurin's formula. After that head they give about 190 bits."""
_LAST_IN_DOUBLES = 2**1000


class Unsure(ArithmeticError):
    """The expression may be undefined somewhere on the intervals."""


class Undefined(Unsure):
    """The expression is undefined everywhere on the intervals."""


def cached_by_precision(function: Callable[[*Arguments], Interval]) -> Callable[[*Arguments], Interval]:
    """Cache a function that returns intervals, apart for each precision at which it is called."""
    cached = lru_cache(maxsize=2048)(lambda _, *arguments: function(*arguments))
    return lambda *arguments: cached(iv.prec, *arguments)


@cached_by_precision
def interval(value: Fraction | int | sp.Rational) -> Interval:
    return iv.mpf(int(value.numerator)) / int(value.denominator)


def fraction(point: Interval) -> Fraction:
    """Return an end of an interval exactly. Raise Unsure if it is too long to write out."""
    if point != 0 and not abs(iv.mag(point)) < _MAX_EXACT_BITS:
        raise Unsure
    return Fraction(*map(int, to_rational(point._mpi_[0])))


def hull(*parts: Interval) -> Interval:
    return iv.mpf([min(part.a for part in parts), max(part.b for part in parts)])


def power(base: Interval, exponent: sp.Rational) -> Interval:
    if exponent.q != 1 and base.a < ZERO:
        raise Undefined if base.b < 0 else Unsure
    if exponent.p < 0 and base.a <= ZERO <= base.b:
        raise Undefined if base.a == base.b else Unsure
    if exponent.q <= 2:
        root = base if exponent.q == 1 else iv.sqrt(base)
        return iv.make_mpf(mpi_pow_int(root._mpi_, int(exponent.p), iv.prec))  # ** takes twice as long.
    return exponential(_widened(iv.log(base)) * int(exponent.p) / int(exponent.q))


@cached_by_precision
def logarithm(argument: Interval) -> Interval:
    if argument.a <= 0:
        raise Undefined if argument.b <= 0 else Unsure
    return _widened(iv.log(argument))


def exponential(argument: Interval) -> Interval:
    if argument in _EXP_DOMAIN:
        return _widened(iv.exp(argument))
    low, high = (min(max(end, _EXP_DOMAIN.a), _EXP_DOMAIN.b) for end in (argument.a, argument.b))
    value = _widened(iv.exp(iv.mpf([low, high])))
    return iv.mpf([value.a if low <= argument.a else 0, value.b if high >= argument.b else "inf"])


def _common(one: Interval, other: Interval) -> Interval:
    return iv.mpf([max(one.a, other.a), min(one.b, other.b)])


def _widened(value: Interval) -> Interval:
    """Widen a result of mpmath's exp or log, which can miss the true value by a unit in the last place."""
    return value * _nearly_one()


@cached_by_precision
def _nearly_one() -> Interval:
    return 1 + iv.mpf([-4, 4]) * iv.eps


def _whole(ends: Interval, side: str) -> tuple[int, int]:
    """Round both ends to whole numbers, up or down."""
    if not abs(ends).b < 2**2**16:
        raise Unsure
    low, high = (int(to_int(end, side)) for end in ends._mpi_)
    return low, high


def _raised(base: Interval, exponent: Interval) -> Interval:
    return 1 / base if exponent == -1 else exponential(logarithm(base) * exponent)


@cached_by_precision
def _sum_of_powers(first: int, last: int, shift: Interval, q: Interval) -> Interval:
    """Enclose Σ (t + shift)^q, for positive bases."""
    if last - first < _HEAD:
        return sum((_raised(t + shift, q) for t in range(first, last + 1)), ZERO)
    rest = first + _HEAD, last
    # Past the head each term moves one way with the shift and with q, so the corners bound a wide box.
    corners = product(*([each] if each.delta < 2.0**-40 else [each.a, each.b] for each in (shift, q)))
    head = _sum_of_powers(first, first + _HEAD - 1, shift, q)
    return head + hull(*(_euler_maclaurin(*rest, *corner) for corner in corners))


def _euler_maclaurin(first: int, last: int, shift: Interval, q: Interval) -> Interval:
    """Enclose Σ (t + shift)^q. No derivative changes sign, so the error is at most the last correction."""
    start, stop = first + shift, last + shift
    at_start, at_stop = _raised(start, q), _raised(stop, q)
    folds = logarithm(stop / start)
    growth = (q + 1) * folds
    mean = hull(iv.mpf(1), exponential(growth))  # (exp(y) − 1)/y lies between 1 and exp(y).
    if 0 not in growth:
        mean = _common(mean, (exponential(growth) - 1) / growth)
    total = start * at_start * folds * mean + (at_start + at_stop) / 2
    falling, early, late = q, at_start / start, at_stop / stop
    for k in range(2, 2 * _CORRECTIONS + 1, 2):
        top, bottom = bernfrac(k)
        correction = falling * (late - early) * int(top) / (int(bottom) * math.factorial(k))
        if k == 2 * _CORRECTIONS or abs(correction).b <= iv.eps * abs(total).b:
            break
        total += correction
        falling, early, late = falling * (q - k + 1) * (q - k), early / start**2, late / stop**2
    ends = hull(at_start, at_stop)
    return _common(total + correction * iv.mpf([0, 2]), hull(ends, ends * (last - first + 1)))


@lru_cache(maxsize=1024)
def _sum_in_doubles(total: Sum, *boxes: tuple[float, float]) -> tuple[float, float]:
    import numpy as np  # NumPy would slow every command.

    from stabsym.core.floats import enclose_sum

    with np.errstate(all="ignore"):
        (low,), (high,) = enclose_sum(total, *(np.array(box)[:, None] for box in boxes))
    return float(low), float(high)


def _doubles(value: Interval) -> tuple[float, float]:
    """Round outwards. mpmath rounds to the nearest where a double overflows or underflows."""
    low, high = to_float(value._mpi_[0], rnd=round_floor), to_float(value._mpi_[1], rnd=round_ceiling)
    return (
        low if value.a >= low else math.nextafter(low, -math.inf),
        high if value.b <= high else math.nextafter(high, math.inf),
    )


class Enclosure:
    """The values that expressions can take while each symbol stays in its interval."""

    def __init__(self, box: Mapping[sp.Expr, Interval], whole: sp.Symbol | None = None) -> None:
        self.known = dict(box)
        self.whole = whole
        """A symbol that takes only whole values, so that a slope need only account for those."""
        self._slopes: dict[tuple[sp.Expr, sp.Symbol], Interval] = {}

    def __call__(self, expression: sp.Expr) -> Interval:
        if (value := self.known.get(expression)) is None:
            value = self.known[expression] = self._enclose(expression)
        return value

    def _enclose(self, expression: sp.Expr) -> Interval:
        arguments = expression.args
        match expression:
            case sp.Rational():
                return interval(expression)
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
            case sp.ceiling() | sp.floor():
                return self._rounded(arguments[0], up=isinstance(expression, sp.ceiling))
            case Sum():
                return self._series(expression)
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
            "powers, log, exp, Abs, ceiling, floor, Min, Max, Piecewise and Sum."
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

    def _rounded(self, argument: sp.Expr, up: bool) -> Interval:
        inner, (top, bottom) = self(argument), sp.fraction(argument)
        if 0 not in (divisor := self(bottom)):  # Unlike T·(1/m), the quotient is exact where it is whole.
            inner = _common(inner, self(top) / divisor)
        if abs(inner).b > 2**64:
            return inner + iv.mpf([0, 1] if up else [-1, 0])
        low, high = _whole(inner, round_ceiling if up else round_floor)
        # No precision separates log(2^k)/log(2) from k, so compare the number itself with 2^k.
        scaled = argument * sp.log(2)
        if low < high and isinstance(scaled, sp.log):
            number = self(scaled.args[0])
            two = iv.mpf(2)
            low += number.a > two**low if up else number.a >= two ** (low + 1)
            high -= number.b <= two ** (high - 1) if up else number.b < two**high
        return iv.mpf([low, high])

    def ends(self, total: Sum) -> tuple[int, int, int, int]:
        """Return the least and greatest index of a sum's first term, and those of its last."""
        return *_whole(self(total.first), round_ceiling), *_whole(self(total.last), round_floor)

    def terms(self, total: Sum, low: int, high: int) -> Interval:
        """Enclose each of a sum's terms from one index to another."""
        return self.inside(total, low, high)(total.term)

    def inside(self, total: Sum, low: int, high: int) -> "Enclosure":
        """Return enclosures for a range of a sum's index. Sums share an index, so only symbols carry over."""
        symbols = {symbol: self.known[symbol] for symbol in total.free_symbols & self.known.keys()}
        return Enclosure(symbols | {total.index: iv.mpf([low, high])})

    def _series(self, total: Sum) -> Interval:
        earliest, first, last, latest = ends = self.ends(total)
        if latest - earliest < _HEAD:
            value = ZERO
            for t in range(earliest, latest + 1):
                value += self.terms(total, t, t) if first <= t <= last else self._if_any(total, t, t)
            return value
        with suppress(Unsure):
            return sum(self(factor) * self._powers(part, total, ends) for factor, part in separated(total))
        near = [iv.mpf([min(end, _LAST_IN_DOUBLES) for end in pair]) for pair in (ends[:2], ends[2:])]
        if first >= _LAST_IN_DOUBLES:
            return self._if_any(total, earliest, latest)
        low, high = _sum_in_doubles(total, *map(_doubles, (*near, *map(self, total.parameters))))
        if not low <= high:
            for t in range(first, min(first + _HEAD, last + 1)):
                self.terms(total, t, t)  # Tells a sum that is undefined from one that may be.
            raise Unsure
        return iv.mpf([low, high]) + self._if_any(total, _LAST_IN_DOUBLES + 1, latest)

    def _if_any(self, total: Sum, low: int, high: int) -> Interval:
        """Enclose the sum of any selection of the terms from one index to another."""
        try:
            return hull(ZERO, self.terms(total, low, high) * (high - low + 1)) if low <= high else ZERO
        except Undefined:
            raise Unsure from None

    def _powers(self, term: sp.Expr, total: Sum, ends: tuple[int, int, int, int]) -> Interval:
        """Enclose Σ (a·t + b)^q to the full precision. Raise Unsure for any other term."""
        if (parts := as_power(term, total.index)) is None:
            raise Unsure
        scale, shift, q = map(self, parts)
        earliest, first, last, latest = ends if scale.a > 0 else (-end for end in reversed(ends))
        if 0 in scale or (earliest + (shift := shift / abs(scale))).a <= 0:
            raise Unsure
        fewest, most = (_sum_of_powers(*each, shift, q) for each in ((first, last), (earliest, latest)))
        return _raised(abs(scale), q) * iv.mpf([fewest.a, most.b])

    def live_branches(self, cases: sp.Piecewise | sp.Min | sp.Max) -> list[sp.Expr]:
        """Return the branches that can apply somewhere in the box."""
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
        """Enclose the derivative. It is unbounded where the expression may jump or bend."""
        if (expression, variable) not in self._slopes:
            self._slopes[expression, variable] = self._slope(expression, variable)
        return self._slopes[expression, variable]

    def _slope(self, expression: sp.Expr, variable: sp.Symbol) -> Interval:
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
            case sp.ceiling() | sp.floor() if self(expression).a == self(expression).b:
                return ZERO
            case sp.ceiling() | sp.floor():
                return _JUMP * self.slope(arguments[0], variable)
            case Sum() if not any(bend.has(variable) for bend in expression.term.atoms(*BENDS)):
                return self._slope_of_series(expression, variable)
            case sp.Min() | sp.Max() | sp.Piecewise() if len(live := self.live_branches(expression)) == 1:
                return self.slope(live[0], variable)
        return EVERYTHING

    def _slope_of_series(self, total: Sum, variable: sp.Symbol) -> Interval:
        """Enclose how fast the terms change, plus what is gained or lost at the two ends."""
        earliest, first, last, latest = self.ends(total)
        slope = self(total.differentiated(variable))
        for end, sign, low, high in (
            (total.first, -1, earliest, min(first - 1, latest)),
            (total.last, 1, max(last + 1, earliest), latest),
        ):
            if end.has(variable) and low <= high:
                # An end that moves by whole steps can be joined up with straight lines. Any other jumps.
                is_steady = variable == self.whole and end.diff(variable).is_Integer and first <= last
                pace = self.slope(end, variable) * (1 if is_steady else _JUMP)
                slope += sign * pace * self.terms(total, low, high)
        return slope


def slack(condition: sp.Rel) -> sp.Expr:
    """Return a formula that is positive where an inequality holds, and negative where it fails."""
    if not hasattr(condition, "gts"):
        raise InputError(f"stabsym cannot decide the condition {condition}. Write it as one inequality.")
    return condition.gts - condition.lts


def enclose(expression: sp.Expr, values: Mapping[sp.Symbol, Fraction], bits: int = GUARD_BITS) -> Interval:
    """Enclose an expression at exact values. Raise Unsure if it may be undefined there."""
    iv.prec = bits
    return Enclosure({symbol: interval(value) for symbol, value in values.items()})(expression)


def upper_float(expression: sp.Expr, values: Mapping[sp.Symbol, float | Fraction]) -> float:
    """Return the expression's value, rounded up. A float in `values` counts as exactly what is stored."""
    exactly = {
        symbol: Fraction(value) if isinstance(value, float) else exact(value, symbol.name)
        for symbol, value in values.items()
    }
    return double_above(fraction(enclose(sp.S(expression), exactly).b))


def exactly(expression: sp.Expr, values: Mapping[sp.Symbol, Fraction]) -> sp.Expr:
    """Put the values in as rationals, which settles the ties that intervals cannot."""
    rationals = {symbol: sp.Rational(value) for symbol, value in values.items()}
    for part in expression.atoms(sp.Pow, sp.exp):
        if not part.exp.is_Rational and not abs(enclose(part.exp, values)).b < 10_000:
            raise Unsure  # The power would be too long to write out.
    return expression.xreplace(rationals).replace(lambda part: isinstance(part, Sum), Sum.written_out)


def is_met(condition: sp.Rel, values: Mapping[sp.Symbol, Fraction]) -> bool:
    """Whether a condition surely holds. One that is undefined or cannot be decided does not."""
    difference = condition.lhs - condition.rhs
    with suppress(Unsure, TypeError):  # SymPy raises the second when it compares 1/0.
        if 0 not in (value := enclose(difference, values)):
            return bool(condition.func(1 if value.a > 0 else -1, 0))
    with suppress(Unsure, TypeError):
        return condition.func(exactly(difference, values), 0) is sp.true
    return False
