"""The certified inverter: where on a grid does `excess ≤ 0` hold?

Nothing is assumed about monotonicity. A span is settled by an enclosure of the excess, or by an
enclosure of its slope and its two ends; otherwise it is split. What cannot be decided counts as failing.
"""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import ROUND_HALF_DOWN, ROUND_HALF_UP, Context
from fractions import Fraction
from functools import lru_cache
from typing import Protocol

import sympy as sp

from stabsym.core.intervals import (
    EVERYTHING,
    GUARD_BITS,
    Enclosure,
    Interval,
    Undefined,
    Unsure,
    cached_by_precision,
    exactly,
    exponential,
    fraction,
    interval,
    is_met,
    iv,
    logarithm,
)
from stabsym.core.numbers import DOWN, UP, double_above, double_below, rounded
from stabsym.core.rewriting import rebuilt, with_powers_inside
from stabsym.core.sums import Sum, in_closed_form, summed
from stabsym.solving.exact.tails import Asymptotics

_EXACT_EXPONENT = 10_000
"""Past 10 to this power, a grid point is not written out as a fraction."""
MAX_EXPONENT = 4096
"""Answers for every unknown but ε and δ stay below 10 to this power, and above its inverse."""
_MAX_WORK = 3000
"""Spans at ordinary precision. One at high precision counts as several."""
_PLAIN_WORK = 64
"""Past this much work the gap may be levelling off near ε, so it is rewritten for the end that is nearer."""
_LONGEST_BISECTION = 1024
"""In bits. Among larger numbers, a span that holds a jump is split as any other is."""
_THIN_BITS = 128
"""A window that ends at a jump of the gap ends within a relative 2^−128 of it, on the safe side."""


class NumberLine(Protocol):
    """The points that a search visits. They are numbered by integers, so one search serves both kinds."""

    def power_of_ten(self, exponent: int) -> int:
        """Return the index of 10^exponent."""

    def index(self, value: Fraction, side: int) -> int:
        """Return the index of the nearest point above (1) or below (−1) a value."""

    def bits(self, index: int) -> int:
        """Return a precision that tells this point from its neighbours."""

    def enclose(self, index: int) -> Interval: ...

    def exact(self, index: int) -> Fraction | None:
        """Return the point, or None where the fraction would be too long to work with."""

    def wide(self, low: int, high: int) -> bool:
        """Whether the span is better halved than interpolated."""

    def middle(self, low: int, high: int) -> int: ...


class Integers:
    """The whole numbers, each its own index."""

    def power_of_ten(self, exponent: int) -> int:
        return int(10**exponent)

    def index(self, value: Fraction, side: int) -> int:
        return math.ceil(value) if side > 0 else math.floor(value)

    def bits(self, index: int) -> int:
        return index.bit_length() + GUARD_BITS

    def enclose(self, index: int) -> Interval:
        return iv.mpf(index)

    def exact(self, index: int) -> Fraction:
        return Fraction(index)

    def wide(self, low: int, high: int) -> bool:
        return high > 2 * low

    def middle(self, low: int, high: int) -> int:
        """Split at a power of two where there is one, since ⌈log₂ m⌉ jumps just past it."""
        if self.wide(low, high):
            return math.isqrt(low * high)
        power = 1 << (low - 1).bit_length()
        return power if power < high else (low + high) // 2


@dataclass(frozen=True)
class Decimals:
    """The positive decimals with `digits` significant digits. Round answers lie on it, so ties are exact."""

    digits: int

    @property
    def _decade(self) -> int:
        return int(9 * 10 ** (self.digits - 1))

    def parts(self, index: int) -> tuple[int, int]:
        """Return a point's whole-number mantissa, and the power of ten that it is multiplied by."""
        decade, offset = divmod(index, self._decade)
        return self._decade // 9 + offset, decade - self.digits + 1

    def power_of_ten(self, exponent: int) -> int:
        return exponent * self._decade

    def index(self, value: Fraction, side: int) -> int:
        decade = (point := rounded(value, self.digits, UP if side > 0 else DOWN)).adjusted()
        mantissa = int(Fraction(point) / Fraction(10) ** (decade - self.digits + 1))
        return decade * self._decade + mantissa - self._decade // 9

    def bits(self, index: int) -> int:
        return max(abs(index), self._decade).bit_length() + GUARD_BITS

    @cached_by_precision
    def enclose(self, index: int) -> Interval:
        mantissa, exponent = self.parts(index)
        if abs(exponent) <= 2 * self.digits:
            return interval(mantissa * Fraction(10) ** exponent)
        return mantissa * _ten_to(exponent)

    def exact(self, index: int) -> Fraction | None:
        mantissa, exponent = self.parts(index)
        return mantissa * Fraction(10) ** exponent if abs(exponent) <= _EXACT_EXPONENT else None

    def wide(self, low: int, high: int) -> bool:
        return high - low > max(self._decade, min(abs(low), abs(high)) // 16)

    def middle(self, low: int, high: int) -> int:
        if low < 4 * high < -4 * self._decade:
            return -math.isqrt(low * high)
        return (low + high) // 2

    def double(self, index: int, side: str = UP) -> float:
        """Return the double on that side of a point. Past their range it is inf or 0."""
        value = self.exact(index) or Fraction(10) ** (_EXACT_EXPONENT if index > 0 else -_EXACT_EXPONENT)
        return double_above(value) if side == UP else double_below(value)

    def nearest(self, index: int, digits: int, side: str = UP) -> str:
        """Write, to the nearest digit, a true value that was rounded to this point on that side."""
        return self.written(index, digits, ROUND_HALF_DOWN if side == UP else ROUND_HALF_UP)

    def written(self, index: int, digits: int, side: str = UP) -> str:
        mantissa, exponent = self.parts(index)
        short, context = rounded(mantissa, digits, side), Context(digits)
        # The exponent is added by hand, since it can pass what Decimal holds.
        size = short.adjusted() + exponent
        if -5 < size < max(digits, 7):
            return f"{context.scaleb(short, exponent):f}"
        return f"{context.scaleb(short, -short.adjusted()):f}e{size:+d}"


@cached_by_precision
def _ten_to(exponent: int) -> Interval:
    return exponential(exponent * logarithm(iv.mpf(10)))


class Undecided(ArithmeticError):
    """The search ran out of work before it could certify an answer."""


class Inequality:
    """`excess ≤ 0`, in one variable, where it is defined and every guard is at least 0."""

    def __init__(
        self,
        excess: sp.Expr,
        variable: sp.Symbol,
        grid: NumberLine,
        values: Mapping[sp.Symbol, Fraction],
        guards: tuple[sp.Expr, ...] = (),
    ) -> None:
        self._whole = variable if isinstance(grid, Integers) else None
        excess, *bounds = (_with_sums_opened(part, self._whole, values) for part in (excess, *guards))
        self.excess = with_powers_inside(_with_exponents(excess, values), variable)
        self.variable = variable
        self.grid = grid
        self.values = values
        self.guards = tuple(_with_exponents(guard, values) for guard in bounds)
        self._constant = not any(part.has(variable) for part in (self.excess, *guards))
        self._constants: dict[int, dict[sp.Expr, Interval]] = {}
        self._points: dict[int, tuple[bool, Interval]] = {}
        self._work = 0

    def holds(self, index: int) -> bool:
        return self._point(index)[0]

    def surely_fails(self, index: int) -> bool:
        """Whether a point is shown to fail, and does not merely count as failing."""
        return self._verdict(self.at(index, index), self.excess)[0] is False

    def find(self, wanted: bool, start: int, end: int, roughly: bool = False) -> int | None:
        """Return the first index from `start` to `end`, in either direction, whose verdict is `wanted`.

        With `roughly`, an unsettled span of huge whole numbers is passed over once it is very thin.
        """
        pending = [(start, end)]
        while pending:
            near, far = pending.pop()
            low, high = sorted((near, far))
            verdict, monotone = (self.holds(low), True) if low == high else self._span(low, high)
            if verdict is wanted or (monotone and self.holds(near) is wanted):
                return near
            if verdict is None and monotone and self.holds(far) is wanted:
                return self._crossing(near, far)
            is_thin = roughly and isinstance(self.grid, Integers) and (high - low) << _THIN_BITS < low
            if verdict is None and not monotone and not is_thin:
                middle = self.grid.middle(low, high)
                forward = near < far
                pending.append((middle + 1, far) if forward else (middle, far))
                pending.append((near, middle) if forward else (near, middle + 1))
        return None

    def tail(self) -> tuple[int, bool]:
        """Return an index from which the verdict never changes, and that verdict."""
        if self._constant:
            return (start := self.grid.power_of_ten(1)), self.holds(start)
        for exponent in (2**k for k in range(1, MAX_EXPONENT.bit_length())):
            verdict = self._verdict(self.beyond(exponent), self.excess)[0]
            if verdict is not None:
                return self.grid.power_of_ten(exponent), verdict
        raise Undecided

    def head(self) -> tuple[int, bool] | None:
        """For a real variable, return an index below which the verdict never changes, and that verdict."""
        if not isinstance(self.grid, Decimals):
            return None
        excess, *guards = (_at_reciprocal(part, self.variable) for part in (self.excess, *self.guards))
        with suppress(Undecided):
            start, verdict = Inequality(excess, self.variable, self.grid, self.values, tuple(guards)).tail()
            return -start, verdict
        return None

    def admissible(self, guards: tuple[sp.Expr, ...] | None = None) -> "Inequality":
        """Return the inequality that holds where the guards do, whatever the excess is."""
        guards = self.guards if guards is None else guards
        return Inequality(sp.S.NegativeOne, self.variable, self.grid, self.values, guards)

    def beyond(self, exponent: int) -> Asymptotics:
        """Return enclosures for every value of the variable from 10^exponent on."""
        constants = self._enclosure(2 * GUARD_BITS)
        return Asymptotics(self.variable, (iv.mpf(10) ** exponent).a, constants)

    def windows(self, low: int, high: int) -> Iterator[tuple[int, int]]:
        """Yield the maximal runs that hold, from the last to the first."""
        while high >= low and (last := self.find(True, high, low, roughly=True)) is not None:
            failing = self.find(False, last, low)
            yield low if failing is None else failing + 1, last
            high = low - 1 if failing is None else failing

    def at(self, low: int, high: int, bits: int | None = None) -> Enclosure:
        """Return enclosures while the variable stays between two grid points."""
        enclosure = self._enclosure(bits or max(self.grid.bits(low), self.grid.bits(high)))
        enclosure.known[self.variable] = iv.mpf([self.grid.enclose(low).a, self.grid.enclose(high).b])
        return enclosure

    def _enclosure(self, bits: int) -> Enclosure:
        iv.prec = bits = bits + -bits % 64
        if bits not in self._constants:
            constants = Enclosure({symbol: interval(value) for symbol, value in self.values.items()})
            for part in _constant_parts((self.excess, *self.guards), self.variable):
                with suppress(Unsure):  # It may lie in a branch that is never taken.
                    constants(part)
            self._constants[bits] = constants.known
        return Enclosure(self._constants[bits], self._whole)

    def _verdict(self, enclose: Enclosure | Asymptotics, form: sp.Expr) -> tuple[bool | None, Interval]:
        """Judge a form of the excess. Return the verdict or None, and its values, or EVERYTHING if unsure."""
        try:
            guards = list(map(enclose.signed if isinstance(enclose, Asymptotics) else enclose, self.guards))
            if any(guard.b < 0 for guard in guards):
                raise Undefined
            excess = enclose(form)
        except Unsure as doubt:
            return False if isinstance(doubt, Undefined) else None, EVERYTHING
        if excess.a > 0:
            return False, excess
        if any(guard.a < 0 for guard in guards):
            return None, EVERYTHING
        return True if excess.b <= 0 else None, excess

    def _span(self, low: int, high: int) -> tuple[bool | None, bool]:
        """Return the verdict of a whole span or None, and then whether the excess is monotone on it."""
        if self._constant:
            return self.holds(low), True
        self._work += 1 + self.grid.bits(high) // 1024
        if self._work > _MAX_WORK:
            raise Undecided
        enclosure, form = self.at(low, high), self.excess
        if self._work > _PLAIN_WORK:
            form = with_powers_inside(form, self.variable, 1 if low >= self.grid.power_of_ten(0) else -1)
        verdict, excess = self._verdict(enclosure, form)
        if verdict is not None or excess is EVERYTHING:
            return verdict, False
        try:
            slope = enclosure.slope(form, self.variable)
        except Unsure:
            return None, False
        # Secants cannot find a jump, and among huge numbers bisection would take a step for each bit.
        is_slow = self.grid.bits(high) > _LONGEST_BISECTION and not abs(slope).b < iv.inf
        return None, bool(slope.a >= 0 or slope.b <= 0) and not is_slow

    def _point(self, index: int) -> tuple[bool, Interval]:
        if index not in self._points:
            bits = self.grid.bits(index)
            for attempt in (1, 4, 16):
                verdict, excess = self._verdict(self.at(index, index, attempt * bits), self.excess)
                if verdict is None and attempt == 4 and self._is_tie(index):
                    verdict = True
                if verdict is not None:
                    break
            self._points[index] = bool(verdict), excess
        return self._points[index]

    def _is_tie(self, index: int) -> bool:
        """Whether the target is met in rational arithmetic. Intervals never decide an equality."""
        value = self.grid.exact(index)
        if value is None:
            return False
        values = {**self.values, self.variable: value}
        with suppress(Unsure):
            valid = all(exactly(guard, values).is_nonnegative for guard in self.guards)
            return valid and bool(sp.expand(exactly(self.excess, values)).is_nonpositive)
        return False

    def _crossing(self, near: int, far: int) -> int:
        """Find the first index with the verdict of `far`, on a monotone span, by safeguarded secants."""
        wanted, previous, latest, improving = self.holds(far), near, far, True
        while abs(far - near) > 1:
            low, high = sorted((near, far))
            guess = self._secant(previous, latest) if improving and not self.grid.wide(low, high) else None
            interpolated = guess is not None and low <= guess <= high
            probe = min(
                max(guess if guess is not None and interpolated else self.grid.middle(low, high), low + 1),
                high - 1,
            )
            near, far = (near, probe) if self.holds(probe) is wanted else (probe, far)
            improving = not interpolated or bool(
                2 * abs(self._point(probe)[1]).b < abs(self._point(latest)[1]).a
            )
            previous, latest = latest, probe
        return far

    def _secant(self, previous: int, latest: int) -> int | None:
        before, after = self._point(previous)[1], self._point(latest)[1]
        iv.prec = self.grid.bits(latest)
        share = after / (after - before)
        if not abs(share).b < 1e9:
            return None
        with suppress(Unsure):  # The share is too small to write out.
            return latest - round(fraction(share.mid) * (latest - previous))
        return latest


@lru_cache(maxsize=4096)
def _at_reciprocal(part: sp.Basic, x: sp.Symbol) -> sp.Basic:
    if part == x:
        return 1 / x
    return rebuilt(part, (_at_reciprocal(each, x) for each in part.args)) if part.has(x) else part


def _with_sums_opened(
    expression: sp.Expr, whole: sp.Symbol | None, values: Mapping[sp.Symbol, Fraction]
) -> sp.Expr:
    """Put given exponents into each sum, and close a geometric one.

    Intervals cannot see that the terms of Σ r^(T − t) are small where t and T both move.
    """

    def opened(total: Sum) -> sp.Expr:
        counts = (symbol for symbol, value in values.items() if value >= 1 and value.denominator == 1)
        if closed := in_closed_form(total, frozenset(filter(None, (whole, *counts)))):
            formula, ratio = closed
            if ratio.free_symbols <= values.keys() and is_met(sp.Ne(ratio, 1, evaluate=False), values):
                return formula
        return summed(_with_exponents(total.term, values), total.index, total.first, total.last)

    return (
        expression.replace(lambda part: isinstance(part, Sum), opened) if _has_sum(expression) else expression
    )


@lru_cache(maxsize=1024)
def _has_sum(expression: sp.Expr) -> bool:
    return bool(expression.has(Sum))


def _with_exponents(expression: sp.Expr, values: Mapping[sp.Symbol, Fraction]) -> sp.Expr:
    """Put in each exponent that is a given fraction, so that the order of m^p is known exactly."""

    def is_given(part: sp.Expr) -> bool:
        return bool(part.is_Pow and not part.exp.is_number and part.exp.free_symbols <= values.keys())

    def filled(power: sp.Pow) -> sp.Expr:
        with suppress(Unsure):
            number = exactly(power.exp, values)
            if number.is_Rational and abs(number) <= 1000 and number.q < 2**64 and not power.base.is_number:
                return sp.Pow(power.base, number)
        return power

    return expression.replace(is_given, filled) if _has_symbolic_exponent(expression) else expression


@lru_cache(maxsize=1024)
def _has_symbolic_exponent(expression: sp.Expr) -> bool:
    return any(not power.exp.is_number for power in expression.atoms(sp.Pow))


@lru_cache(maxsize=1024)
def _constant_parts(parts: tuple[sp.Basic, ...], variable: sp.Symbol) -> tuple[sp.Expr, ...]:
    """Return the largest parts without the variable, which a search encloses only once."""
    constant = [part for part in parts if isinstance(part, sp.Expr) and not part.has(variable)]
    inner = (each for part in parts if part.has(variable) for each in _constant_parts(part.args, variable))
    return (*constant, *inner)
