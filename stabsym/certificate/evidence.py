"""What a method returns: a bound, its model, what was measured, and the rows that a smaller gap needs."""

from bisect import bisect_left
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import sympy as sp

from stabsym.certificate.learners import Predictor
from stabsym.core.numbers import UP, rounded
from stabsym.tables.table import Floats, Rows

_ROUND_SIZES: list[int] = sorted({digits * 10**power for digits in range(1, 101) for power in range(14)})
"""Every whole number of two significant digits, up to 10¹⁵."""


@dataclass(frozen=True)
class Stage:
    """One fit, scored on the rows that follow its own."""

    training_rows: int
    scored_rows: int
    risk: float
    weight: float
    """The stage's weight in the certified average."""


@dataclass(frozen=True)
class Holdout:
    """Bounds from rows kept out of training. They are about a model fitted to the rest."""

    training_rows: int
    held_rows: int
    held_risk: float
    betting_bound: float
    relative_entropy_bound: float


@dataclass(frozen=True, eq=False)
class Evidence:
    """A method's bound, and what it measured. The fields mean what a `Certificate`'s do."""

    risk_bound: float
    measured_risk: float
    gap: float
    model: Predictor | None
    training_rows: int | None
    scored: Rows
    predictions: Floats
    """The prediction for each scored row, by a model that was fitted without it."""
    rows_for_gap: Callable[[float], int]
    """Estimates the rows on which a model as good as this one would have a given gap."""
    stages: tuple[Stage, ...] | None = None
    alpha: float | None = None
    margin: float | None = None
    values: Mapping[sp.Symbol, float] = field(default_factory=dict)


def roughly(rows: int) -> int:
    """Round a number of rows up to two significant digits."""
    return int(rounded(rows, 2, UP))


def least_size(suffices: Callable[[int], bool], start: int) -> int:
    """Return the first size of two significant digits, from `start`, that suffices, or else the largest."""
    sizes = _ROUND_SIZES[bisect_left(_ROUND_SIZES, start) :]
    return sizes[bisect_left(sizes, True, hi=len(sizes) - 1, key=suffices)]
