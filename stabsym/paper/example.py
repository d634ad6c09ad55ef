"""The worked example: the paper's network on a real table, with λ chosen by minimising each bound.

The encoding, the label range and the bandwidth come from the pilot, and the grid is fixed here, so that
none of them depends on the rows that the network is fitted to.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import sympy as sp
from scipy.spatial.distance import pdist

from stabsym.core.intervals import Unsure, is_met, upper_float
from stabsym.kernel.kernels import Array, Gaussian
from stabsym.kernel.network import RegularizationNetwork
from stabsym.solving.question import competes
from stabsym.tables.split import Split
from stabsym.tables.table import Rows
from stabsym.theory.kinds import Gap
from stabsym.theory.learners.clipped_ridge import clipped_ridge
from stabsym.theory.learners.ridge import LOSS_BOUND, NORM_CHANGE, RIDGE
from stabsym.theory.library import Library, builtin
from stabsym.theory.losses import LOSSES
from stabsym.theory.pairing import provided
from stabsym.theory.quantities import B, M, delta, kappa, lam, m
from stabsym.theory.records import Bound, Learner
from stabsym.theory.statements import behind
from stabsym.theory.trust import Trust, standing

GRID = tuple(step * Fraction(10) ** power for power in range(-6, 2) for step in (1, 2, 5))
LABEL_BOUND = 1
PAPERS_BOUNDS = ("eq9", "eq10")
"""Those that the paper states for the network."""
_MOST_FITTED, _MOST_TESTED, _MOST_FOR_BANDWIDTH, _MOST_REPLACED = 2000, 2000, 1000, 50


@dataclass(frozen=True, eq=False)
class Minimum:
    """One bound along the grid, and where on it the bound is least."""

    bound: Bound
    errors: Array
    """The training error, or the leave-one-out error for a bound on that gap."""
    gaps: Array
    test_errors: Array
    loss_bounds: Array
    trust: Trust

    @property
    def risks(self) -> Array:
        return self.errors + self.gaps

    @property
    def index(self) -> int:
        return int(self.risks.argmin())

    @property
    def lam(self) -> Fraction:
        return GRID[self.index]

    @property
    def risk(self) -> float:
        return float(self.risks[self.index])

    @property
    def vacuous(self) -> bool:
        return bool(self.risk >= self.loss_bounds[self.index])


@dataclass(frozen=True)
class Shift:
    """The largest ‖f_{S^i} − f_S‖ measured at one λ, and what (11) allows."""

    lam: Fraction
    by_new_rows: float
    by_far_labels: float
    allowed: float


@dataclass(frozen=True, eq=False)
class Example:
    """Errors are mean squares, with the labels centred on the pilot's mean and scaled into [−1, 1]."""

    split: Split
    delta: Fraction
    bandwidth: float
    fitted: int
    tested: int
    replaced: int
    training_errors: Array
    test_errors: Array
    constant_error: float
    """Of the pilot's mean label, on the test rows."""
    minima: tuple[Minimum, ...]
    shifts: tuple[Shift, ...]

    @property
    def paper(self) -> Minimum:
        """The lesser of the paper's bounds."""
        return min(
            (each for each in self.minima if each.bound.name in PAPERS_BOUNDS), key=lambda each: each.risk
        )

    @property
    def best(self) -> Minimum:
        training = (
            each
            for each in self.minima
            if each.trust.is_checked and each.bound.measures is Gap.TRAINING and competes(each.bound, RIDGE)
        )
        return min(training, key=lambda each: each.risk)

    @property
    def tested_best(self) -> int:
        return int(self.test_errors.argmin())


def work_example(split: Split, failure: Fraction, library: Library | None = None) -> Example:
    """Fit the network along the grid of λ, and evaluate each bound and the change that (11) limits.

    Each bound holds at every λ of the grid at once, except with probability `failure`.
    """
    count = min(_MOST_FITTED, len(split.others) * 4 // 5)
    fitted, tested = split.others[:count], split.others[count:][:_MOST_TESTED]
    points, labels, fresh, fresh_labels = (*_rows(split, fitted), *_rows(split, tested))
    kernel = Gaussian(_bandwidth(split.features(split.pilot[:_MOST_FOR_BANDWIDTH])))
    network = RegularizationNetwork(kernel, points, labels)
    path = network.fit(np.array(GRID, dtype=float))
    predictions = path.predict(fresh)
    training_errors, test_errors = np.mean(path.residuals**2, axis=1), _errors(predictions, fresh_labels)

    known: dict[sp.Symbol, Fraction] = {
        m: Fraction(count),
        delta: failure / len(GRID),
        kappa: Fraction(kernel.kappa),
        B: Fraction(LABEL_BOUND),
    }
    # The leave-one-out bounds cover the clipped prediction.
    routes = {
        Gap.TRAINING: (RIDGE, training_errors, test_errors),
        Gap.LEAVE_ONE_OUT: (
            clipped_ridge(LOSSES["squared"]),
            _errors(np.clip(labels - path.loo_residuals, -LABEL_BOUND, LABEL_BOUND), labels),
            _errors(np.clip(predictions, -LABEL_BOUND, LABEL_BOUND), fresh_labels),
        ),
    }
    minima = []
    for measured, (learner, errors, tests) in routes.items():
        limits = np.array([upper_float(learner.loss_bound, known | {lam: value}) for value in GRID])
        for bound in (library or builtin()).bounds_for(learner):
            if bound.measures is measured and count >= bound.least_m:
                gaps = np.array([_gap(bound, learner, known | {lam: value}) for value in GRID])
                if np.isfinite(gaps).any():
                    trust = standing(behind(bound, learner, derived=True)).trust
                    minima.append(Minimum(bound, errors, gaps, tests, limits, trust))

    replaced = min(_MOST_REPLACED, count, len(tested))
    arrivals = np.vstack([fresh[:replaced], points[:replaced]])
    far_labels = np.where(labels[:replaced] > 0, -LABEL_BOUND, LABEL_BOUND)
    arriving_labels = np.concatenate([fresh_labels[:replaced], far_labels])
    shifts = []
    for value in GRID[::3]:
        changes = network.replace_one(float(value), arrivals, arriving_labels, np.tile(range(replaced), 2))
        by_new_rows, by_far_labels = changes.norm_changes.reshape(2, -1).max(axis=1)
        allowed = upper_float(NORM_CHANGE.xreplace({M: LOSS_BOUND}), known | {lam: value})
        shifts.append(Shift(value, by_new_rows, by_far_labels, allowed))

    return Example(
        split=split,
        delta=failure,
        bandwidth=kernel.bandwidth,
        fitted=count,
        tested=len(tested),
        replaced=replaced,
        training_errors=training_errors,
        test_errors=test_errors,
        constant_error=float(np.mean(fresh_labels**2)),
        minima=tuple(minima),
        shifts=tuple(shifts),
    )


def _gap(bound: Bound, learner: Learner, known: Mapping[sp.Symbol, Fraction]) -> float:
    """Return a bound's gap, or infinity where it is not known to apply, as under its own assumptions."""
    values = {p.symbol: p.read(p.default) for p in bound.parameters if p.default is not None} | dict(known)
    taken = provided(bound, learner, derived=True)
    gap, *conditions = (
        each.xreplace(taken).xreplace({M: learner.loss_bound})
        for each in sp.Tuple(bound.gap, *bound.conditions)
    )
    if bound.assumptions or not sp.Tuple(gap, *conditions).free_symbols <= values.keys():
        return np.inf
    with suppress(Unsure):
        if all(each is sp.true or (each.is_Relational and is_met(each, values)) for each in conditions):
            return upper_float(gap, values)
    return np.inf


def _rows(split: Split, rows: Rows) -> tuple[Array, Array]:
    return split.features(rows), _labels(split, rows)


def _labels(split: Split, rows: Rows) -> Array:
    labels = split.labels
    centre = labels.values[split.pilot].mean()
    return np.asarray(
        LABEL_BOUND * (labels.values[rows] - centre) / max(labels.high - centre, centre - labels.low)
    )


def _errors(predictions: Array, labels: Array) -> Array:
    return np.asarray(np.mean((predictions - labels) ** 2, axis=1))


def _bandwidth(pilot: Array) -> float:
    """Return the median distance between distinct points. With one binary column most distances are 0."""
    distances = pdist(pilot)
    return float(np.median(distances[distances > 0])) if distances.any() else 1.0
