"""Numbers as LaTeX for math mode. A bound is rounded away from the optimistic side."""

import re
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction

from stabsym.inputs.numbers import written
from stabsym.reporting.text import Tex

Number = int | float | Fraction | Decimal | str

_LONGEST_INTEGER = 15


def number(value: Number, digits: int = 4, rounding: str = ROUND_HALF_EVEN) -> Tex:
    """`value` to so many significant digits. A whole part is kept in full while it is short."""
    exact = Fraction(value) if isinstance(value, Fraction) else Decimal(str(value))
    if isinstance(exact, Decimal) and exact.is_infinite():
        return Tex(r"-\infty" if exact < 0 else r"\infty")
    top, bottom = exact.as_integer_ratio() if isinstance(exact, Fraction) else (exact, 1)
    whole_digits = Context(1, ROUND_FLOOR, MIN_EMIN, MAX_EMAX).divide(top, bottom).adjusted() + 1
    positional = -3 < whole_digits <= (_LONGEST_INTEGER if isinstance(value, int) else digits + 2)
    context = Context(max(digits, whole_digits) if positional else digits, rounding, MIN_EMIN, MAX_EMAX)
    rounded = context.normalize(context.divide(top, bottom))
    return literal(f"{rounded:f}" if positional or not rounded else f"{rounded:e}")


def up(value: Number, digits: int = 4) -> Tex:
    return number(value, digits, ROUND_CEILING)


def down(value: Number, digits: int = 4) -> Tex:
    return number(value, digits, ROUND_FLOOR)


def given(value: Fraction) -> Tex:
    """An input, exactly."""
    decimal, slash, denominator = written(value).partition("/")
    if slash:
        return Tex(rf"\frac{{{decimal}}}{{{denominator}}}")
    return literal(f"{Decimal(decimal):e}" if value < Fraction(1, 1000) else decimal)


def literal(decimal: str) -> Tex:
    """A number that is already rounded, with all of its digits. Its exponent may pass what Decimal holds."""
    mantissa, _, exponent = decimal.lower().partition("e")
    if exponent:
        power = f"10^{{{int(exponent)}}}"
        return Tex(power if mantissa == "1" else rf"{mantissa}\times{power}")
    return Tex(f"{Decimal(mantissa):,f}".replace(",", "{,}"))


def breakable(value: str) -> Tex:
    """A number in running text, which may break across lines if it is very long."""
    return Tex(re.sub(r"(\d{10}|\{,\})(?=\d)", r"\1\\stabsymbreak ", value) if len(value) > 60 else value)


def apart(value: float, other: float) -> Tex:
    """`value`, with enough digits to tell it from `other`."""
    digits = next((n for n in range(6, 17) if number(value, n) != number(other, n)), 17)
    return number(value, digits)


def answer(safe: str) -> Tex:
    """An answer that was rounded up, made short enough for a table."""
    mantissa, _, exponent = safe.partition("e")
    if len(mantissa) <= 20:
        return literal(safe)
    rounded = Context(15, ROUND_CEILING, MIN_EMIN, MAX_EMAX).normalize(Decimal(mantissa))
    return literal(f"{rounded:f}e{exponent}") if exponent else up(rounded, 15)


def ratio(value: float) -> Tex:
    """With a fixed number of decimals, so that a column of them lines up."""
    return Tex(f"{value:.4f}") if 1e-3 <= value < 1e3 else number(value, 2)
