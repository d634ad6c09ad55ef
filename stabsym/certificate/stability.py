"""Theorem D: a bound on the built-in ridge from its leave-one-out error, with every row in training.

`Task` holds the theorem's constants. `Tuner` chooses the kernel and the penalty α on the pilot rows alone, by
forecasting the bound. `stability` fits all the rows and applies the theorem. Two classes are the labels ±1.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from math import ceil, log
from typing import Any

import numpy as np
import sympy as sp

from stabsym.certificate.builtin.model import Model
from stabsym.certificate.builtin.ridge import KAPPA_SQUARED, PATH, RidgeFit, RidgePath, fit_ridge, one_thread
from stabsym.certificate.builtin.tuning import METRIC_SHARE, ROWS_TO_TUNE, ZOOMS, learn_metric
from stabsym.certificate.confidence import betting_bound
from stabsym.certificate.evidence import Evidence, least_size, roughly
from stabsym.certificate.problem import Problem, constant_risk, loss_constant
from stabsym.core.floats import evaluate
from stabsym.core.intervals import upper_float
from stabsym.core.numbers import double_above
from stabsym.core.result import Progress
from stabsym.tables.split import pilot_size
from stabsym.tables.table import Floats
from stabsym.theory import losses, quantities
from stabsym.theory.bounds.certificate import CERTIFICATE_GAP, c, e_norm
from stabsym.theory.lemmas.leave_one_out import LEVERAGE, R_0, L, u
from stabsym.theory.losses import LOSSES
from stabsym.theory.quantities import M, m

PILOT_FIT_SHARE = Fraction(1, 10)
"""The share of δ that bounds R₀, the risk of the fit to the pilot alone."""
_MARGINS = (1.0, 0.7, 0.5, 0.35, 0.25, 0.15, 0.1, 0.05)

Values = dict[sp.Symbol, Any]
_USUAL_ALPHA = 2.0
_ALPHAS = 2 ** np.arange(-5, 10.1, 0.5)
_DOUBLINGS = 10
_FURTHEST = 1e100


def theorem_gap(values: Values) -> Floats:
    """Evaluate Theorem D's gap in doubles, for a forecast."""
    return evaluate(CERTIFICATE_GAP, values)


@dataclass(frozen=True)
class Task:
    """A loss, a label range and a confidence, which fix the constants of Theorem D."""

    loss: str
    low: float
    high: float
    offset: float
    """The pilot's mean label. The ridge fits the labels less this."""
    delta: Fraction

    @property
    def margins(self) -> tuple[float, ...]:
        return _MARGINS if self.loss == "error" else (1.0,)

    @property
    def pilot_fit_delta(self) -> float:
        return float(self.delta * PILOT_FIT_SHARE)

    def losses(self, labels: Floats, residuals: Floats, margin: float) -> Floats:
        """Return the loss of each clipped prediction, which for classes is the ramp loss."""
        predictions = np.clip(labels - residuals, self.low, self.high)
        values = {losses.prediction: predictions, losses.label: labels, losses.rho: margin}
        return evaluate(LOSSES[self.loss].formula, values)

    def largest_residual(self, norm: Floats | float) -> Floats:
        """Bound the residual of a function of this norm, at any x and any label in the range."""
        return np.asarray(
            max(self.high - self.offset, self.offset - self.low) + np.sqrt(KAPPA_SQUARED) * norm
        )

    def constants(self, margin: float) -> Values:
        """Return the theorem's M, L, c and δ₁."""
        loss = LOSSES[self.loss]
        formulas = {quantities.M: loss.M, L: loss.L, c: loss.c}
        values: Values = {
            symbol: loss_constant(formula, self.low, self.high, margin)
            for symbol, formula in formulas.items()
        }
        return values | {quantities.delta: self.delta * (1 - PILOT_FIT_SHARE)}


def leverage(alpha: Floats | float) -> Values:
    """Return the theorem's u = κ²/α. The slack in κ² is far above this division's rounding."""
    return {u: evaluate(LEVERAGE, {quantities.kappa: np.sqrt(KAPPA_SQUARED), quantities.alpha: alpha})}


@dataclass(frozen=True, eq=False)
class _Curve:
    """A mean over pilot rows for each α on the path: with each row left out, and with it in."""

    left_out: Floats
    fitted: Floats

    def at(self, alphas: Floats, share: float) -> Floats:
        """Return the expected mean for each α, when the pilot is this share of the rows.

        With fewer rows, the same λ is a smaller α. At a fixed λ the two curves lie on either side of their
        limit, at a distance that falls as 1/rows.
        """
        expected = self.left_out - (1 - share) * (self.left_out - self.fitted) / 2
        return _along_path(alphas * share, expected)


def _along_path(alphas: Floats, curve: Floats) -> Floats:
    return np.asarray(np.interp(np.log(alphas), np.log(PATH), curve))


@dataclass(frozen=True, eq=False)
class _Candidate:
    """One kernel, fitted to the pilot along the path."""

    projection: Floats
    norms: Floats
    squares: _Curve
    losses: dict[float, _Curve]
    deviations: dict[float, Floats]
    """For each margin, the standard deviation of one row's loss along the path."""


@dataclass(frozen=True, eq=False)
class Choice:
    """Everything that the final fit needs, and what the pilot expects of it on a table of some size."""

    candidate: _Candidate
    alpha: float
    margin: float
    risk: float
    deviation: float
    gap: float
    values: Values

    @property
    def projection(self) -> Floats:
        return self.candidate.projection


class Tuner:
    """Chooses the kernel, α and the margin. It sees the pilot's rows, and only the number of the others."""

    def __init__(self, task: Task, features: Floats, labels: Floats, rows: int, progress: Progress) -> None:
        learnt = int(METRIC_SHARE * len(labels))
        self.task, self.pilot_rows, self.scored_rows = task, len(labels), len(labels) - learnt
        metric = learn_metric(
            features[:learnt], labels[:learnt] - task.offset, _USUAL_ALPHA * learnt / rows, progress
        )
        tunable = len(labels) >= ROWS_TO_TUNE
        zooms = ZOOMS if tunable else (1.0,)
        self._alphas: Floats = _ALPHAS if tunable else np.array([_USUAL_ALPHA])
        self._candidates = []
        for done, zoom in enumerate(zooms):
            progress("Choosing the bandwidth on the pilot", done, len(zooms))
            self._candidates.append(self._try(metric * zoom, features, labels, slice(learnt, None)))
        self._constants = {margin: task.constants(margin) for margin in task.margins}
        self._constant_risk = constant_risk(task.loss, labels[learnt:])

    def _try(self, projection: Floats, features: Floats, labels: Floats, scored: slice) -> _Candidate:
        *both, norms = RidgePath(features @ projection, scored).fit(labels - self.task.offset)
        curves, deviations = {}, {}
        for margin in self.task.margins:
            left_out, fitted = (self.task.losses(labels[scored], residuals, margin) for residuals in both)
            curves[margin] = _Curve(left_out.mean(axis=1), fitted.mean(axis=1))
            deviations[margin] = left_out.std(axis=1)
        squares = _Curve(*(np.square(residuals).mean(axis=1) for residuals in both))
        return _Candidate(projection, norms, squares, curves, deviations)

    def choose(self, rows: int, pilot_rows: int | None = None) -> Choice:
        """Choose the settings for a table of `rows`, and forecast its bound.

        On a small table the tightest bound is for a near-constant, which helps nobody. So this tunes for the
        least size, from `rows` up, at which the bound should beat a constant.
        `pilot_rows` is for a table whose pilot is not this one.
        """
        pilot = pilot_rows or self.pilot_rows
        sizes = (rows * 2**doublings for doublings in range(_DOUBLINGS))
        choices = (self._best(size, pilot, with_gap=True) for size in sizes)
        useful = (choice for choice in choices if choice.risk + choice.gap < self._constant_risk)
        best = next(useful, None) or self._best(rows, pilot, with_gap=False)
        return self._expect(best.candidate, np.array([best.alpha]), best.margin, rows, pilot, with_gap=True)

    def _best(self, rows: int, pilot: int, *, with_gap: bool) -> Choice:
        candidates = (
            self._expect(candidate, self._alphas, margin, rows, pilot, with_gap=with_gap)
            for candidate in self._candidates
            for margin in self.task.margins
        )
        return min(candidates, key=lambda choice: choice.risk + choice.gap if with_gap else choice.risk)

    def _expect(
        self, candidate: _Candidate, alphas: Floats, margin: float, rows: int, pilot: int, *, with_gap: bool
    ) -> Choice:
        """Forecast the bound at each α, and return the best choice."""
        others, share, of_pilot = rows - pilot, self.pilot_rows / rows, self.pilot_rows / pilot
        # Where losses are far below their cap, a betting bound exceeds their mean by cap·ln(1/δ)/m.
        cap = self.task.largest_residual(_along_path(alphas * of_pilot, candidate.norms)) ** 2
        excess = -cap * log(self.task.pilot_fit_delta) / others
        arrays = leverage(alphas) | {
            R_0: np.minimum(candidate.squares.at(alphas, of_pilot) + excess, cap),
            e_norm: np.sqrt(others * candidate.squares.at(alphas, share)),
        }
        fixed = self._constants[margin] | {m: others}
        risks, gaps = candidate.losses[margin].at(alphas, share), theorem_gap(fixed | arrays)
        best = np.argmin(risks + gaps if with_gap else risks)
        deviation = _along_path(alphas * share, candidate.deviations[margin])[best]
        values = fixed | {symbol: float(array[best]) for symbol, array in arrays.items()}
        return Choice(
            candidate,
            float(alphas[best]),
            margin,
            float(risks[best]),
            float(deviation),
            float(gaps[best]),
            values,
        )


def tuner_on_pilot(problem: Problem, rows: int, progress: Progress) -> Tuner:
    split = problem.split
    labels = _numeric_labels(problem)[split.pilot]
    task = Task(problem.loss, split.labels.low, split.labels.high, float(labels.mean()), problem.method_delta)
    with one_thread():
        return Tuner(task, split.features(split.pilot), labels, rows, progress)


def stability(problem: Problem, progress: Progress) -> Evidence:
    """Tune on the pilot, fit every row, and apply Theorem D."""
    split, labels = problem.split, _numeric_labels(problem)
    rows, others = split.order.units, split.others
    tuner = tuner_on_pilot(problem, rows, progress)
    task, choice = tuner.task, tuner.choose(rows)
    fit = fit_ridge(
        lambda block: split.features(block) @ choice.projection,
        labels - task.offset,
        split.pilot,
        others,
        choice.alpha,
        progress,
    )
    loo_risk = float(task.losses(labels[others], fit.loo_residuals, choice.margin).mean())
    values = _measure(task, choice, fit)
    # Rounding moves the leave-one-out risk, the computed model's risk, and the sum with the offset.
    rounding = 2 * (fit.rounding + np.spacing(max(-task.low, task.high)))
    gap = upper_float(CERTIFICATE_GAP + L * sp.Rational(rounding), values)
    left_out = np.clip(labels[others] - fit.loo_residuals, task.low, task.high)
    return Evidence(
        risk_bound=min(double_above(Fraction(loo_risk) + Fraction(gap)), values[M]),
        measured_risk=loo_risk,
        gap=gap,
        model=Model(
            encoder=split.encoder,
            columns=split.columns,
            all_but_target=split.all_but_target,
            projection=choice.projection,
            centres=fit.centres,
            coefficients=fit.coefficients[:, None],
            offsets=np.array([task.offset]),
            low=task.low,
            high=task.high,
            classes=split.labels.classes,
        ),
        training_rows=rows,
        scored=others,
        predictions=(left_out > 0).astype(np.float64) if split.labels.classes else left_out,
        rows_for_gap=partial(_rows_for_gap, values, float(np.square(fit.pilot_fit_residuals).mean())),
        alpha=choice.alpha,
        margin=choice.margin if split.labels.classes else None,
        values={symbol: float(value) for symbol, value in values.items()},
    )


def _numeric_labels(problem: Problem) -> Floats:
    """Return the labels, with two classes as ±1. Which is which is no choice: a swap only negates the fit."""
    labels = problem.split.labels
    return 2 * labels.values - 1 if labels.classes else labels.values


def _measure(task: Task, choice: Choice, fit: RidgeFit) -> Values:
    """Measure the symbols of Theorem D, each on the side that widens the gap."""
    cap = float(task.largest_residual(fit.pilot_fit_norm + 2 * fit.rounding)) ** 2
    squares = np.minimum(np.square(np.abs(fit.pilot_fit_residuals) + fit.rounding), cap)
    return (
        task.constants(choice.margin)
        | {symbol: float(value) for symbol, value in leverage(choice.alpha).items()}
        | {
            m: len(squares),
            R_0: betting_bound(squares, cap, task.pilot_fit_delta),
            e_norm: float(np.linalg.norm(np.abs(fit.loo_residuals) + fit.rounding)),
        }
    )


def _rows_for_gap(values: Values, pilot_fit_risk: float, gap: float) -> int:
    def gap_at(size: int) -> float:
        growth = size / values[m]
        upper = pilot_fit_risk + (values[R_0] - pilot_fit_risk) / growth
        return float(theorem_gap(values | {m: size, R_0: upper, e_norm: values[e_norm] * growth**0.5}))

    size = least_size(lambda size: gap_at(size) <= gap, int(values[m]) + 1)
    # Past the largest size searched, the gap falls as 1/√m.
    rows = others = ceil(size * max(min(gap_at(size) / gap, _FURTHEST), 1) ** 2)
    while rows - pilot_size(rows) < others:
        rows = others + pilot_size(rows)
    return roughly(rows)
