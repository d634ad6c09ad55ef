"""Progressive validation and the hold-out. Each scores a model on units that come after its training units.

Cuts are places in the order. Stage k is fitted to the units before cuts[k], and scored up to cuts[k + 1].
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import pairwise
from math import ceil

import numpy as np

from stabsym.certificate.confidence import (
    betting_bound,
    binomial_bound,
    contradiction,
    expected_gap,
    progressive_bound,
    relative_entropy_bound,
)
from stabsym.certificate.evidence import Evidence, Holdout, Stage, least_size, roughly
from stabsym.certificate.learners import Fits, StagedLearner
from stabsym.certificate.problem import Problem
from stabsym.core.numbers import double_above, double_below
from stabsym.core.result import Progress
from stabsym.tables.table import Floats, Rows

_FIRST_TENTHS = 4
_KNOTS = 9
_ROUNDING = 1e-12
_ULPS_PER_STAGE = 4
"""Covers the rounding of a stage's weight, of its product with a prediction, and of the sum."""


def progressive_cuts(units: int) -> list[int]:
    return sorted({units * tenths // 10 for tenths in range(_FIRST_TENTHS, 11)})


def holdout_cuts(units: int) -> list[int]:
    return [units - max(units // 5, 1), units]


def all_held_out(units: int) -> list[int]:
    return [0, units]


@dataclass(frozen=True, eq=False)
class _Scored:
    """The fitted stages, with the rows that scored each."""

    fits: Fits
    training_rows: list[int]
    rows: list[Rows]
    losses: list[Floats]
    """For each stage, its mean loss on each unit."""


def _score(problem: Problem, learner: StagedLearner, cuts: Sequence[int], progress: Progress) -> _Scored:
    order, spans = problem.split.order, list(pairwise(cuts))
    fits = learner.fit(order, cuts, progress)
    rows = [order.between(*span) for span in spans]
    losses = [
        order.unit_means(problem.errors(scored, predictions), *span)
        for span, scored, predictions in zip(spans, rows, fits.predictions, strict=True)
    ]
    return _Scored(fits, [len(order.between(0, cut)) for cut in cuts[:-1]], rows, losses)


def progressive(
    problem: Problem, learner: StagedLearner, cuts: Sequence[int], progress: Progress
) -> Evidence:
    """Apply Theorem P. The loss must be convex, since the model is the stages' average."""
    scored = _score(problem, learner, cuts, progress)
    losses, labels = np.concatenate(scored.losses), problem.split.labels
    bound, bets = progressive_bound(losses, problem.largest_loss, double_below(problem.method_delta))
    weights = np.add.reduceat(bets, np.subtract(cuts[:-1], cuts[0])) / bets.sum()
    averaging = _ULPS_PER_STAGE * len(weights) * np.spacing(max(-labels.low, labels.high))
    bound += problem.allowance(float(averaging))
    return _evidence(problem, scored, bound, float(np.average(losses, weights=bets)), weights)


def holdout(problem: Problem, learner: StagedLearner, cuts: Sequence[int], progress: Progress) -> Evidence:
    """Bound the error of one fit from the units that it has not seen."""
    scored = _score(problem, learner, cuts, progress)
    [losses], delta = scored.losses, double_below(problem.method_delta)
    if is_binomial(problem):
        bound = binomial_bound(losses.sum(), len(losses), delta)
    else:
        bound = betting_bound(losses, problem.largest_loss, delta)
    return _evidence(problem, scored, bound, float(losses.mean()), np.ones(1))


def is_binomial(problem: Problem) -> bool:
    """Return whether the count of errors is binomial. It is for rows, but not for groups."""
    return problem.loss == "error" and problem.split.order.group is None


def compare_holdout(
    problem: Problem, learner: StagedLearner, cuts: Sequence[int], progress: Progress
) -> Holdout:
    """Return what a plain hold-out would have certified."""
    scored = _score(problem, learner, cuts, progress)
    [losses], delta = scored.losses, double_below(problem.method_delta)
    bounds = (bound(losses, problem.largest_loss, delta) for bound in (betting_bound, relative_entropy_bound))
    return Holdout(scored.training_rows[0], len(scored.rows[0]), float(losses.mean()), *bounds)


def forecast_gap(
    problem: Problem, shares: Floats, weights: Floats, scored_units: float, delta: Floats, stages: int
) -> Floats:
    """Forecast the gap on so many units, as a share of the largest loss. See `expected_gap`."""
    if not is_binomial(problem):
        return expected_gap(shares, weights, scored_units, delta, tilted=stages > 1)
    rates = np.vecdot(weights, shares)
    # The exact bound is slow, so it is found at a few of the rates.
    knots = np.unique(np.quantile(rates, np.linspace(0, 1, _KNOTS), method="nearest"))
    bounds = [binomial_bound(rate * scored_units, scored_units, float(delta[0])) for rate in knots]
    return np.asarray(np.interp(rates, knots, bounds) - rates)


def _evidence(problem: Problem, scored: _Scored, bound: float, measured: float, weights: Floats) -> Evidence:
    largest = problem.largest_loss
    # The mean of losses that are all the largest can be rounded past it.
    if not measured <= (bound if bound < largest else largest * (1 + _ROUNDING)):
        raise contradiction(f"The computed bound, {bound!r}, is below the measured error, {measured!r}")
    risk_bound, measured = min(double_above(Fraction(bound)), largest), min(measured, largest)
    stages = tuple(
        Stage(trained, len(rows), float(losses.mean()), float(weight))
        for trained, rows, losses, weight in zip(
            scored.training_rows, scored.rows, scored.losses, weights, strict=True
        )
    )
    return Evidence(
        risk_bound=risk_bound,
        measured_risk=measured,
        gap=risk_bound - measured,
        model=scored.fits.combine(weights),
        training_rows=scored.training_rows[-1] or None,
        scored=np.concatenate(scored.rows),
        predictions=np.concatenate(scored.fits.predictions),
        rows_for_gap=partial(_rows_for_gap, problem, np.concatenate(scored.losses), len(stages)),
        stages=stages,
        alpha=scored.fits.alpha,
    )


def _rows_for_gap(problem: Problem, losses: Floats, stages: int, gap: float) -> int:
    units, largest = problem.split.order.units, problem.largest_loss
    shares, delta = losses[None, -10_000:] / largest, np.array([float(problem.method_delta)])
    weights = np.full(shares.shape, 1 / shares.size)

    def suffices(size: int) -> bool:
        [share] = forecast_gap(problem, shares, weights, size * len(losses) / units, delta, stages)
        return bool(largest * share <= gap)

    size = least_size(suffices, units + 1)
    return roughly(ceil(size * problem.rows_per_unit))
