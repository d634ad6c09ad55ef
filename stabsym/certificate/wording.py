"""The words and numbers of a certificate. A bound is rounded up, and a confidence down."""

from decimal import Decimal
from math import inf, nextafter, sqrt

from stabsym.core.numbers import DOWN, NEAREST, UP, rounded

MEASURES = {"absolute": "mean absolute error", "squared": "mean squared error", "error": "error rate"}
METHODS = {
    "stability": "leave-one-out stability (Theorem D)",
    "progressive": "progressive validation (Theorem P)",
    "holdout": "a hold-out",
}


def figure(value: float, *, up: bool = False, digits: int = 4) -> str:
    short = rounded(value, digits, UP if up else NEAREST)
    return f"{short:,f}" if -6 <= short.adjusted() < 15 else f"{short:g}"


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
    return f"{rounded(100 - 100 * Decimal(repr(delta)), 8, DOWN):f}%"
