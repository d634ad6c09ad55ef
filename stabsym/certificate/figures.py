"""Numbers in the words of a certificate. A bound is rounded up, and a confidence down."""

from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from math import inf, nextafter, sqrt

MEASURES = {"absolute": "mean absolute error", "squared": "mean squared error", "error": "error rate"}


def figure(value: float, *, up: bool = False, digits: int = 4) -> str:
    rounded = Context(digits, ROUND_CEILING if up else ROUND_HALF_EVEN).normalize(Decimal(repr(value)))
    return f"{rounded:,f}" if -6 <= rounded.adjusted() < 15 else f"{rounded:g}"


def risk_figure(risk: float, loss: str, *, up: bool = False) -> str:
    if loss == "error":
        return f"{figure(float(100 * Decimal(repr(risk))), up=up)}%"
    root = f" (RMSE {figure(root_above(risk), up=up)})" if loss == "squared" and risk else ""
    return figure(risk, up=up) + root


def root_above(value: float) -> float:
    return nextafter(sqrt(value), inf)


def confidence(delta: float) -> str:
    if delta < 1e-6:
        return f"1 − {delta!r}"
    return f"{Context(8, ROUND_FLOOR).normalize(100 - 100 * Decimal(repr(delta))):f}%"


def roughly(rows: int) -> int:
    """Two significant digits, rounded up."""
    return int(Context(2, ROUND_CEILING).create_decimal(rows))
