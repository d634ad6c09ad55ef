"""Reading and writing a user's number exactly, and all directed rounding.

A bound is rounded up and a confidence down, so that neither says too much.
"""

import math
from decimal import (
    MAX_EMAX,
    MIN_EMIN,
    ROUND_CEILING,
    ROUND_FLOOR,
    ROUND_HALF_EVEN,
    Context,
    Decimal,
    Inexact,
    InvalidOperation,
)
from fractions import Fraction
from numbers import Rational
from reprlib import repr as shortened

from stabsym.core.errors import InputError

MAX_LENGTH = 2000
MAX_EXPONENT = 100_000


def exact(value: object, name: str) -> Fraction:
    """Read a user's number as a fraction. A float means the decimal that it prints as, so 0.1 is 1/10."""
    if isinstance(value, Rational) and not isinstance(value, bool):
        return Fraction(int(value.numerator), int(value.denominator))
    written = str(value)
    if len(written) > MAX_LENGTH:
        raise InputError(f"{name} has {len(written):,} characters. The limit is {MAX_LENGTH:,}.")
    try:
        top, slash, bottom = written.partition("/")
        parts = Decimal(top), Decimal(bottom if slash else 1)
    except InvalidOperation:
        raise InputError(
            f"{name} is {shortened(written)}, not a number. Write it like 0.05, 1e6, 1_000_000 or 1/3."
        ) from None
    if not all(part.is_finite() for part in parts) or not parts[1]:
        raise InputError(f"{name} is {shortened(written)}. Give a finite number.")
    if any(abs(part.adjusted()) > MAX_EXPONENT for part in parts):
        raise InputError(f"{name} is {shortened(written)}. Keep its exponent within ±{MAX_EXPONENT:,}.")
    return Fraction(parts[0]) / Fraction(parts[1])


def is_numeral(text: str) -> bool:
    """Tell whether text is meant as a number, even as one that `exact` refuses."""
    try:
        return all(Decimal(part) is not None for part in text.split("/", 1))
    except InvalidOperation:
        return False


def written(value: Fraction) -> str:
    """Write a number exactly, in a form that `exact` reads back."""
    top, bottom = Decimal(value.numerator), Decimal(value.denominator)
    context = Context(prec=MAX_LENGTH, Emin=MIN_EMIN, Emax=MAX_EMAX)
    number = context.normalize(context.divide(top, bottom))
    if context.flags[Inexact]:
        return f"{top}/{bottom}"
    return f"{number:f}" if -7 < number.adjusted() < 16 else f"{number:e}"


def require_whole(name: str, given: object, least: int, most: int) -> int:
    value = exact(given, name)
    if value.denominator != 1 or not least <= value <= most:
        raise InputError(f"{name} is {shortened(given)}. Give a whole number from {least} to {most:,}.")
    return int(value)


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
