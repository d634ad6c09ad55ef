"""All directed rounding. A bound is rounded up and a confidence down, so that neither says too much."""

import math
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction

Number = int | float | Fraction | Decimal | str
UP, DOWN, NEAREST = ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN


def rounded(value: Number, digits: int, side: str = NEAREST) -> Decimal:
    """Round to significant digits, with no trailing zeros. A float is the decimal that it prints as."""
    top, bottom = value.as_integer_ratio() if isinstance(value, Fraction | int) else (Decimal(str(value)), 1)
    context = Context(digits, side, MIN_EMIN, MAX_EMAX)
    return context.normalize(context.divide(top, bottom))


def double_above(value: Fraction) -> float:
    """Return the least double that is at least `value`, both as stored and as printed."""
    try:
        double = float(value)
    except OverflowError:
        return math.inf if value > 0 else math.nextafter(-math.inf, 0)
    while math.isfinite(double) and min(Fraction(double), Fraction(repr(double))) < value:
        double = math.nextafter(double, math.inf)
    return double


def double_below(value: Fraction) -> float:
    return -double_above(-value) + 0.0
