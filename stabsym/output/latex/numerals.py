"""Numbers as LaTeX for math mode. A bound is rounded away from the optimistic side."""

import re
from decimal import Decimal
from fractions import Fraction

from stabsym.core.numbers import written
from stabsym.core.rounding import DOWN, NEAREST, UP, Number, rounded
from stabsym.output.latex.escaping import Tex

_LONGEST_INTEGER = 15


def number(value: Number, digits: int = 4, side: str = NEAREST) -> Tex:
    """Write a number to so many significant digits. A whole part is kept in full while it is short."""
    if (leading := rounded(value, 1, DOWN)).is_infinite():
        return Tex(r"-\infty" if leading < 0 else r"\infty")
    whole_digits = leading.adjusted() + 1
    positional = -3 < whole_digits <= (_LONGEST_INTEGER if isinstance(value, int) else digits + 2)
    short = rounded(value, max(digits, whole_digits) if positional else digits, side)
    return literal(f"{short:f}" if positional or not short else f"{short:e}")


def up(value: Number, digits: int = 4) -> Tex:
    return number(value, digits, UP)


def down(value: Number, digits: int = 4) -> Tex:
    return number(value, digits, DOWN)


def given(value: Fraction) -> Tex:
    """Write a number that the user gave, exactly."""
    decimal, slash, denominator = written(value).partition("/")
    if slash:
        return Tex(rf"\frac{{{decimal}}}{{{denominator}}}")
    return literal(f"{Decimal(decimal):e}" if value < Fraction(1, 1000) else decimal)


def literal(decimal: str) -> Tex:
    """Write a number that is already rounded, with all its digits. Its exponent may be past Decimal's."""
    mantissa, _, exponent = decimal.lower().partition("e")
    if exponent:
        power = f"10^{{{int(exponent)}}}"
        return Tex(power if mantissa == "1" else rf"{mantissa}\times{power}")
    return Tex(f"{Decimal(mantissa):,f}".replace(",", "{,}"))


def breakable(value: str) -> Tex:
    """Let a very long number break across lines of running text."""
    return Tex(re.sub(r"(\d{10}|\{,\})(?=\d)", r"\1\\stabsymbreak ", value) if len(value) > 60 else value)


def apart(value: float, other: float) -> Tex:
    """Write `value`, with enough digits to tell it from `other`."""
    digits = next((n for n in range(6, 17) if number(value, n) != number(other, n)), 17)
    return number(value, digits)


def answer(safe: str, largest: bool = False) -> Tex:
    """Shorten an answer for a table, rounding up, or down if it is the `largest` value that works."""
    side = DOWN if largest else UP
    mantissa, _, exponent = safe.partition("e")
    if len(mantissa) <= 20:
        return literal(safe)
    short = rounded(mantissa, 15, side)
    return literal(f"{short:f}e{exponent}") if exponent else number(short, 15, side)


def ratio(value: float) -> Tex:
    """Write a ratio with a fixed number of decimals, so that a column of them lines up."""
    return Tex(f"{value:.4f}") if 1e-3 <= value < 1e3 else number(value, 2)
