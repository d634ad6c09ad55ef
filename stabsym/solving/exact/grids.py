"""The points that a search visits. Both kinds are numbered by integers, so one search serves both."""

import math
from dataclasses import dataclass
from decimal import ROUND_HALF_DOWN, ROUND_HALF_UP, Context
from fractions import Fraction
from typing import Protocol

from stabsym.core.intervals import GUARD_BITS, Interval, exponential, interval, iv, logarithm
from stabsym.core.rounding import UP, double_above, double_below, rounded

_EXACT_EXPONENT = 10_000


class Grid(Protocol):
    def power_of_ten(self, exponent: int) -> int:
        """The index of 10^exponent."""

    def bits(self, index: int) -> int:
        """A precision that tells this point from its neighbours."""

    def enclose(self, index: int) -> Interval: ...

    def exact(self, index: int) -> Fraction | None:
        """None where the fraction would be too long to work with."""

    def wide(self, low: int, high: int) -> bool:
        """Whether the span is better halved than interpolated."""

    def middle(self, low: int, high: int) -> int: ...


class Integers:
    def power_of_ten(self, exponent: int) -> int:
        return int(10**exponent)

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
        """The whole-number mantissa and the power of ten that it is multiplied by."""
        decade, offset = divmod(index, self._decade)
        return self._decade // 9 + offset, decade - self.digits + 1

    def power_of_ten(self, exponent: int) -> int:
        return exponent * self._decade

    def bits(self, index: int) -> int:
        return max(abs(index), self._decade).bit_length() + GUARD_BITS

    def enclose(self, index: int) -> Interval:
        mantissa, exponent = self.parts(index)
        if abs(exponent) <= 2 * self.digits:
            return interval(mantissa * Fraction(10) ** exponent)
        return mantissa * exponential(exponent * logarithm(iv.mpf(10)))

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
        """The double on that side. Past their range it is inf or 0."""
        value = self.exact(index) or Fraction(10) ** (_EXACT_EXPONENT if index > 0 else -_EXACT_EXPONENT)
        return double_above(value) if side == UP else double_below(value)

    def nearest(self, index: int, digits: int, side: str = UP) -> str:
        """For a true value that was rounded to this point, on that side. Half-way points are on the grid."""
        return self.written(index, digits, ROUND_HALF_DOWN if side == UP else ROUND_HALF_UP)

    def written(self, index: int, digits: int, side: str = UP) -> str:
        mantissa, exponent = self.parts(index)
        short, context = rounded(mantissa, digits, side), Context(digits)
        # The exponent is added by hand, since it can pass what Decimal holds.
        size = short.adjusted() + exponent
        if -5 < size < max(digits, 7):
            return f"{context.scaleb(short, exponent):f}"
        return f"{context.scaleb(short, -short.adjusted()):f}e{size:+d}"
