"""Tune on the pilot, fit on every row, and apply Theorem D."""

from fractions import Fraction
from functools import partial
from math import ceil

import numpy as np
import sympy as sp
from threadpoolctl import threadpool_limits

from stabsym.certificate.builtin.model import Model
from stabsym.certificate.builtin.ridge import RidgeFit, fit_ridge
from stabsym.certificate.methods.confidence import betting_bound
from stabsym.certificate.methods.evidence import Evidence
from stabsym.certificate.methods.stability.task import Task, Values, forecast_gap, leverage
from stabsym.certificate.methods.stability.tuning import Choice, Forecast
from stabsym.certificate.problem import Problem
from stabsym.certificate.sizes import least_size, roughly
from stabsym.core.intervals import upper_float
from stabsym.core.result import Progress
from stabsym.core.rounding import double_above
from stabsym.tables.split import pilot_size
from stabsym.tables.table import Floats
from stabsym.theory.bounds.certificate import CERTIFICATE_GAP, e_norm
from stabsym.theory.lemmas.leave_one_out import R_0, L
from stabsym.theory.quantities import M, m

_FURTHEST = 1e100


def forecast_from_pilot(problem: Problem, rows: int, progress: Progress) -> Forecast:
    split = problem.split
    labels = _numeric_labels(problem)[split.pilot]
    task = Task(problem.loss, split.labels.low, split.labels.high, float(labels.mean()), problem.method_delta)
    # Tuning alternates small NumPy and SciPy calls, whose thread pools would fight.
    with threadpool_limits(1):
        return Forecast(task, split.features(split.pilot), labels, rows, progress)


def stability(problem: Problem, progress: Progress) -> Evidence:
    split, labels = problem.split, _numeric_labels(problem)
    rows, others = split.order.units, split.others
    forecast = forecast_from_pilot(problem, rows, progress)
    task, choice = forecast.task, forecast.choose(rows)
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
    """That the whole column names the two classes is no choice, since swapping them only negates the fit."""
    labels = problem.split.labels
    return 2 * labels.values - 1 if labels.classes else labels.values


def _measure(task: Task, choice: Choice, fit: RidgeFit) -> Values:
    """The symbols of Theorem D, each measured on the side that widens the gap."""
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
        return float(forecast_gap(values | {m: size, R_0: upper, e_norm: values[e_norm] * growth**0.5}))

    size = least_size(lambda size: gap_at(size) <= gap, int(values[m]) + 1)
    # Past the largest size searched, the gap falls as 1/√m.
    rows = others = ceil(size * max(min(gap_at(size) / gap, _FURTHEST), 1) ** 2)
    while rows - pilot_size(rows) < others:
        rows = others + pilot_size(rows)
    return roughly(rows)
