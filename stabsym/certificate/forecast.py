"""Forecasting what a certificate would say on a table of another size.

A small file leaves the distribution of the loss in doubt, its tail above all. So a forecast is a set of
simulated studies, each under its own distribution that is plausible given the file.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import pairwise
from statistics import fmean

import numpy as np

from stabsym.certificate.learners import Finished
from stabsym.certificate.posing import Posed
from stabsym.certificate.problem import Problem
from stabsym.certificate.stability import Choice, Values, stability, theorem_gap, tuner_on_pilot
from stabsym.certificate.staged import forecast_gap, is_binomial
from stabsym.core.result import Progress, silent
from stabsym.tables.order import Order
from stabsym.tables.split import pilot_size
from stabsym.tables.table import Floats
from stabsym.theory.bounds.certificate import e_norm
from stabsym.theory.lemmas.leave_one_out import R_0
from stabsym.theory.quantities import epsilon

FEWEST_ROWS = 100
"""The smallest file to plan from, and the smallest study to plan."""
_FOLDS = 3
_PARTS = 3
_ENOUGH_SCORED = 5_000
_STUDIES = 600
_SINGLE_LOSSES, _BIN_GROWTH = 12, 1.2
"""The largest losses stay apart. Smaller ones share bins, each this much fuller than the last."""
_HEAVIEST_TAIL = 0.5
"""Errors and labels are taken to have a variance, so the largest grows at most as the root of the rows."""
_TAIL_SURVIVALS = 3.0 ** -np.arange(8)
"""The chance beyond the largest loss seen is cut into slices at these shares of it."""
_DECAYS = (0.5, 1.0)
"""The error above its limit is taken to fall as a power of the training rows, between these two."""
_FORECAST_ERROR = 0.02
"""How far the forecast of a gap can be below the real one, even where the losses are known."""
_DOUBTED_SHARE = 1 / 3
"""The standard deviation of a fall in the error that is only extrapolated, as a share of that fall."""


@dataclass(frozen=True, eq=False)
class Outlook:
    """The measured error and the gap in each simulated study."""

    risks: Floats
    gaps: Floats
    values: Values = field(default_factory=dict)
    """The values of Theorem D's symbols in a typical study."""


Forecaster = Callable[[int], Outlook]
"""Gives the outlook for a number of rows, or of groups."""


def forecaster(posed: Posed, progress: Progress) -> Forecaster:
    """Fit to parts of the file, and return the function that gives the outlook at any size."""
    return cache((_of_stability if posed.method == "stability" else _of_stages)(posed, progress))


class _Plausible:
    """Distributions of the loss, from a Bayesian bootstrap that allows for larger losses than any seen.

    Those get the weight of one more row, and a Pareto tail. Row i of `losses` and `chances` is for study i.
    """

    def __init__(self, seen: Floats, largest: float, power: int = 1) -> None:
        generator, falling = np.random.default_rng(0), np.sort(seen)[::-1]
        growing = _SINGLE_LOSSES * _BIN_GROWTH ** np.arange(np.log(len(seen)) / np.log(_BIN_GROWTH))
        starts = np.union1d(np.arange(_SINGLE_LOSSES), growing.astype(np.intp))
        starts = starts[starts < len(seen)]
        counts = np.diff(starts, append=len(seen))
        bins = np.tile(np.add.reduceat(falling, starts) / counts, (_STUDIES, 1))
        slices = -np.diff(_TAIL_SURVIVALS, append=0)
        growth = (_TAIL_SURVIVALS - slices / 2) ** -_tail_exponents(seen, generator, power)[:, None]
        self.losses = np.hstack([bins, np.minimum((falling[0] or largest) * growth, largest)])
        weights = generator.gamma([*counts, 1], size=(_STUDIES, len(counts) + 1))
        weights = np.hstack([weights[:, :-1], weights[:, -1:] * slices])
        self.chances = weights / weights.sum(axis=1, keepdims=True)

    def observed(self, units: int) -> Floats:
        """Return how often each study meets each of its losses, as shares of so many units."""
        return np.random.default_rng(1).multinomial(units, self.chances) / units


def _tail_exponents(sizes: Floats, generator: np.random.Generator, power: int = 1) -> Floats:
    """Draw, for each study, the power of the rows as which the largest size grows. It is Hill's estimator.

    `power` is 2 for sizes that are squares.
    """
    logarithms = np.log(np.sort(sizes[sizes > 0])[::-1][: int(len(sizes) ** 0.5) + 1])
    if len(logarithms) < 4:
        return np.full(_STUDIES, _HEAVIEST_TAIL * power)
    # Where the tail begins is in doubt too.
    counts = generator.integers(3, len(logarithms), size=_STUDIES)
    excesses = np.cumsum(logarithms)[counts] - (counts + 1) * logarithms[counts]
    return np.asarray(np.clip(excesses / generator.gamma(counts), 0, _HEAVIEST_TAIL * power))


def _ranges(posed: Posed, units: int) -> tuple[Floats, Floats]:
    """Return each study's label range as a multiple of this file's, and likewise its share of δ."""
    split = posed.problem.split
    if not split.labels.doublings:
        return np.ones(_STUDIES), np.ones(_STUDIES)
    generator, labels = np.random.default_rng(2), split.labels.values[split.order.rows]
    exponents, first = _tail_exponents(np.abs(labels - np.median(labels)), generator), posed.cuts(units)[0]
    # How far the first units' labels reach, and the later ones', against this file's.
    early, late = (
        (count / split.order.units / generator.exponential(size=_STUDIES)) ** exponents
        for count in (first, units - first)
    )
    further_doublings = np.ceil(np.log2(np.maximum(late / early - 0.5, 1)))
    return early * 2**further_doublings, 2**-further_doublings


def _of_stability(posed: Posed, progress: Progress) -> Forecaster:
    """Forecast Theorem D from this file as the pilot.

    A table's own pilot is a fifth of it, and learns a worse kernel than this whole file does. So real
    certificates on parts of the file correct the forecast, up to the size whose pilot is as large.
    """
    problem, pilot = posed.problem, len(posed.problem.split.pilot)
    tuner = tuner_on_pilot(problem, 10 * pilot, progress)

    def expected(rows: int) -> Choice:
        return tuner.choose(rows, pilot_size(rows))

    tried = [rows for rows in (pilot // 16, pilot // 4, pilot) if rows >= FEWEST_ROWS]
    shortfalls, stretches = [], []
    for rows in tried:
        parts = range(min(pilot // rows, _PARTS))
        real = [stability(_part(problem, part * rows, rows), progress) for part in parts]
        hoped = expected(rows)
        shortfalls.append(max(fmean(each.measured_risk for each in real) - hoped.risk, 0))
        stretches.append(max(fmean(each.gap for each in real) / hoped.gap, 1))
    labels = problem.split.labels
    residuals = np.abs(real[0].predictions - labels.values[real[0].scored])
    plausible = _Plausible(residuals, labels.high - labels.low)
    noise = np.random.default_rng(3).standard_normal(_STUDIES)

    def outlook(rows: int) -> Outlook:
        choice = expected(rows)
        shortfall, stretch = (
            float(np.interp(np.log(rows), np.log([*tried, 5 * pilot]), corrections))
            for corrections in ([*shortfalls, 0], [*stretches, 1])
        )
        # A worse kernel leaves larger residuals, and that is what widens the gap.
        values = choice.values | {
            R_0: choice.values[R_0] * stretch**2,
            e_norm: choice.values[e_norm] * stretch,
        }
        doubt = choice.deviation * (1 / tuner.scored_rows + 1 / rows) ** 0.5
        values[epsilon] = float(theorem_gap(values))
        # The gap follows the size of the residuals, and grows as 1/√δ.
        squares = np.vecdot(plausible.observed(rows), np.square(plausible.losses))
        ratios = 1 if labels.classes else squares / (np.square(residuals).mean() or np.inf)
        gaps = values[epsilon] * np.sqrt(np.maximum(ratios, 1) / _ranges(posed, rows)[1])
        return Outlook(choice.risk + shortfall + doubt * noise, gaps, values)

    return outlook


def _part(problem: Problem, start: int, count: int) -> Problem:
    split, first = problem.split, pilot_size(count)
    order = Order(split.order.rows[start : start + count], np.arange(count), count, None)
    return replace(problem, split=replace(split, order=order, first=first, pilot=order.rows[:first]))


def _of_stages(posed: Posed, progress: Progress) -> Forecaster:
    problem = posed.problem
    losses, curve = _learning_curve(posed, progress)
    largest, seen = problem.largest_loss, float(losses.mean())
    # Without a declared range, a larger table widens it, so the losses are not held to this file's.
    cap = np.inf if problem.split.labels.doublings and seen else largest
    plausible = _Plausible(losses, cap, 2 if problem.loss == "squared" else 1)
    noise = np.random.default_rng(3).standard_normal(_STUDIES)

    def outlook(units: int) -> Outlook:
        cuts = posed.cuts(units)
        scored = cuts[-1] - cuts[0]
        risk = sum(min(curve(start), largest) * (stop - start) for start, stop in pairwise(cuts)) / scored
        risks = np.maximum(risk + _DOUBTED_SHARE * max(seen - risk, 0) * noise, 0)
        widths, shares_of_delta = _ranges(posed, units)
        caps, weights = largest * widths, plausible.observed(scored)
        stretches = risks / seen if seen else np.ones(_STUDIES)
        if is_binomial(problem):
            # An error cannot be stretched past 1, so it becomes commoner instead.
            rates = np.minimum(np.vecdot(weights, plausible.losses) * stretches, 1)
            shares, weights = rates[:, None], np.ones((_STUDIES, 1))
        else:
            shares = np.minimum(plausible.losses * (stretches / caps)[:, None], 1)
        deltas = float(problem.method_delta) * shares_of_delta
        gaps = forecast_gap(problem, shares, weights, scored, deltas, len(cuts) - 1)
        return Outlook(caps * np.vecdot(weights, shares), caps * gaps * (1 + _FORECAST_ERROR * np.abs(noise)))

    return outlook


def _learning_curve(posed: Posed, progress: Progress) -> tuple[Floats, Callable[[int], float]]:
    """Return the units' losses after training on two thirds of the file, and the mean loss at any size."""
    units = posed.problem.split.order.units
    if isinstance(posed.learner, Finished):
        finished = _losses(posed, 0, 0, 0)
        return finished, lambda _: float(finished.mean())
    scored = units // _FOLDS
    sizes = [(units - scored) // share for share in (4, 2, 1)]
    folds = range(_FOLDS if scored < _ENOUGH_SCORED else 1)
    losses = []
    for done, size in enumerate(sizes):
        progress("Measuring how the error falls with the rows", done, len(sizes))
        losses.append(np.concatenate([_losses(posed, fold * scored, size, units - scored) for fold in folds]))
    small, middle, large = (float(each.mean()) for each in losses)
    decay = _DECAYS[1]
    if middle > large:
        decay = float(np.log2(np.clip((small - middle) / (middle - large), *np.exp2(_DECAYS))))
    excess = float(np.clip((small - large) / (4**decay - 1), 0, large))
    return losses[-1], lambda size: large - excess + excess * float((sizes[-1] / size) ** decay)


def _losses(posed: Posed, shift: int, trained: int, first_scored: int) -> Floats:
    problem, order = posed.problem, posed.problem.split.order.rotated(shift)
    [predictions] = posed.learner.fit(order, [trained, order.units], silent).predictions
    errors = problem.errors(order.between(trained, order.units), predictions)
    return order.unit_means(errors, trained, order.units)[first_scored - trained :]
