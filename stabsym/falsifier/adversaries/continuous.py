"""A fit run from outside, on random samples whose inputs never repeat. `simulation` has the attack."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import Self

import numpy as np
import sympy as sp
from scipy import special

from stabsym.core.binomial import lower_limit
from stabsym.falsifier import measurements as measured
from stabsym.falsifier import trials as trial
from stabsym.falsifier.adversaries import Adversary, Estimate, Point
from stabsym.falsifier.algorithms import algorithms_for
from stabsym.falsifier.algorithms.base import Inconclusive
from stabsym.falsifier.algorithms.black_box import BlackBox
from stabsym.falsifier.algorithms.user_fit import (
    FINER,
    FitFailed,
    counts_among,
    on_rows,
    ordinary_rows,
    rounding,
    where,
)
from stabsym.falsifier.cases import Array, Batch, Case, Count, Picks, Scale
from stabsym.falsifier.claims import Claim, Subject
from stabsym.falsifier.confidence import LEVEL, lower_mean
from stabsym.falsifier.formulas import evaluate
from stabsym.falsifier.meter import TRACED_ROWS, Meter
from stabsym.falsifier.scripts import Code, Script

_LARGEST_LEFT_OUT = 40
"""The largest m for a leave-one-out error, which takes m fits."""
_SLACK = 0.05
"""The chance that a sample's risk is misjudged, as a share of δ."""


@dataclass(frozen=True)
class Statistic:
    """What each trial measures, for one left side."""

    of: Callable[[trial.Sample], float]
    power: int = 1
    """The left side is this root of the mean."""
    signed: bool = False
    """Whether a value can be as low as −M."""
    of_a_row: bool = False
    """Whether the left side is the largest over the rows, so that a case picks one."""


_STATISTICS = {
    measured.HYPOTHESIS_STABILITY: Statistic(trial.fresh_change, of_a_row=True),
    measured.MEAN_SQUARE_STABILITY: Statistic(trial.squared_fresh_change, power=2, of_a_row=True),
    measured.POINTWISE_STABILITY: Statistic(trial.own_change, of_a_row=True),
    measured.STABILITY_ON_AVERAGE: Statistic(trial.own_gain, signed=True, of_a_row=True),
    measured.MEAN_GAP: Statistic(trial.gap, signed=True),
    measured.GAP_QUANTILE: Statistic(trial.least_gap),
    measured.LOO_GAP_QUANTILE: Statistic(trial.least_loo_gap),
}


def adversaries(claim: Claim, subject: Subject) -> Iterator[Adversary]:
    if claim.measurement in _STATISTICS and subject.learner:
        for box in (each for each in algorithms_for(claim, subject) if isinstance(each, BlackBox)):
            yield Continuous(box, claim.measurement, subject.learner.loss_bound)


def failures_needed(trials: int, delta: float) -> int:
    """Return how many of the trials must show a failure to refute δ. It may be more than there are."""
    counts = np.arange(1, trials + 1)
    return 1 + int(np.sum(special.betainc(counts, trials - counts + 1, (1 + _SLACK) * delta) > 0.999 * LEVEL))


def least_failure_rate(failures: int, trials: int, delta: float) -> float:
    """Bound the true rate from below. A sample also shows a failure if its risk was misjudged."""
    return max(lower_limit(failures, trials, LEVEL) - _SLACK * delta, 0.0)


class Continuous(Adversary):
    """Its left side is whatever `judge` makes of a case, so that each stage of an attack has its own."""

    method, simulated, in_doubles = "simulation", True, True
    judge: Callable[[Case], float]
    fresh: tuple[int, int]
    """The seed and the number of the trials that a witness repeats."""

    def __init__(self, box: BlackBox, measurement: measured.Measurement, loss_bound: sp.Expr | None) -> None:
        self.box, self.loss_bound, self.is_tail = box, loss_bound, measurement.quantile
        self.statistic, self.definitions = _STATISTICS[measurement], box.definitions
        self.title = f"{box.title}, on continuous distributions"
        self.description = "The left side is a lower confidence bound"
        self.description += ", for losses in [0, M]." if self.statistic.signed else "."
        fewest, most = box.all_sizes
        self.axes = (
            Count(
                "m", fewest, min(most, _LARGEST_LEFT_OUT) if self.is_tail and measurement.removes else most
            ),
            box.width,
            *(each for each in box.scales if each.name != box.width.name),
            *([Scale("delta", 0.02, 0.9)] if self.is_tail else []),
            Picks("family", 1, tuple(range(len(trial.FAMILIES)))),
            Picks("place", 1, (0, 0.5, 1)),
        )
        self._precision, self._needs_both_classes = 0.0, box.needs_both_classes

    def judging(self, judge: Callable[[Case], float]) -> Self:
        other = copy(self)
        other.judge = judge
        return other

    def prepared(self, batch: Batch, meter: Meter) -> Self:
        """Return a copy that has tried the fit on the smallest few of these cases."""
        other, box, user = copy(self), self.box, self.box.user
        cases = sorted(batch.cases(), key=lambda each: abs(math.log(each.quantities["m"] / 30)))
        for given in (each.quantities for each in cases[:3]):
            X, y = ordinary_rows(int(given["m"]), box.features, box.classifies)
            X, y, keywords = given["kappa"] * X, given["B"] * y, box.keywords_at(given)
            with suppress(FitFailed):  # A trial will meet the failure again, and report it.
                user.require_determinism([(X, y, keywords)], box.title, 0)
                other._precision = max(other._precision, user.precision(X, y, keywords, box.classifies))
                X, y = ordinary_rows(TRACED_ROWS, box.features, box.classifies)
                meter.weigh(partial(user.predictions, X, y, keywords, X[:1], 0), TRACED_ROWS)
            try:
                user.predictions(X, abs(y), keywords, X[:1], 0)
            except FitFailed:
                other._needs_both_classes = box.classifies
        return other

    def largest_loss(self, case: Case) -> float:
        if self.loss_bound is None:
            return math.inf
        return float(np.ravel(evaluate(self.loss_bound, Batch.of(case).quantities))[0])

    def setting(self, case: Case) -> SimpleNamespace:
        given, (family,), (place,) = case.quantities, case.data["family"], case.data["place"]
        inputs, labels = trial.FAMILIES[int(family)]
        least = -math.inf if self.is_tail else -self.largest_loss(case) if self.statistic.signed else 0.0
        return SimpleNamespace(
            m=int(given["m"]),
            features=int(given[self.box.width.name]),
            kappa=given["kappa"],
            B=given["B"],
            inputs=inputs,
            labels=labels,
            classes=self.box.classifies,
            needs_both_classes=self._needs_both_classes,
            least=least,
            **{"row": int(place * (given["m"] - 1))} if self.statistic.of_a_row else {},
            **{"slack": _SLACK * given["delta"]} if self.is_tail else {},
        )

    def run(self, case: Case, seed: int, trials: range, meter: Meter) -> Array:
        """Return each trial's value, and charge the meter for it."""
        user, keywords, setting = self.box.user, self.box.keywords_at(case.quantities), self.setting(case)
        counts = counts_among(keywords)
        most = self.largest_loss(case) if self.statistic.signed else math.inf
        error = self.error(case) if self.statistic.signed or self.is_tail else math.inf

        def losses(X: Array, y: Array, new: Array, labels: Array, seed: int) -> Array:
            run = partial(user.predictions, X, y, on_rows(keywords, setting.m, len(y)), new, seed)
            found = user.losses(meter.run(run, len(y), setting.features, (len(y), *counts)), labels)
            meter.spent += 2e-9 * len(new) * len(y) * (4 + setting.features)  # It may compare every pair.
            if not np.isfinite(found).all():
                raise user.not_finite(X, keywords)
            if found.max() > most + error or (found.min() < 0 and math.isfinite(error)):
                raise Inconclusive(
                    f"{user.who} gave losses from {found.min():g} to {found.max():g} {where(X, keywords)}. "
                    "A simulation needs them between 0 and the loss_bound, so mend one or the other."
                )
            return found

        # Drawing the rows, and bounding a risk, take time too.
        meter.spent += len(trials) * (3e-4 + 1e-7 * setting.m * setting.features + 1e-3 * self.is_tail)
        return trial.run_trials(self.statistic.of, losses, seed, trials, setting)

    def lower_bound(self, case: Case, values: Array) -> float:
        """Return the lower confidence bound on the left side, as `write` has a witness compute it."""
        if self.is_tail:
            rank = failures_needed(len(values), case.quantities["delta"])
            return float(np.sort(values)[-rank]) if rank <= len(values) else math.nan
        return float(lower_mean(values, self.setting(case).least) ** (1 / self.statistic.power))

    def error(self, case: Case) -> float:
        """Return what rounding, and an inexact solver, can add to the difference of two losses."""
        user, given, most = self.box.user, case.quantities, self.largest_loss(case)
        usual = float(user.scale(np.array([given["B"]]))[0])
        solver = user.finer.tolerance / FINER if user.finer else user.tolerance
        return float(
            2 * (solver + rounding(most if most < math.inf else usual, usual, self._precision, given["m"]))
        )

    def measure(self, batch: Batch) -> Estimate:
        cases = batch.cases()
        return Estimate(np.array(list(map(self.judge, cases))), np.array(list(map(self.error, cases))))

    def write(self, case: Case, script: Script) -> list[Point]:
        user, setting, (seed, trials) = self.box.user, self.setting(case), self.fresh
        keywords = self.box.keywords_at(case.quantities)
        fit = script.call(
            trial.losses_of_fit, user.fit, user.written_loss(script), setting.m, keywords, user.takes_rng
        )
        shown = ",\n    ".join(f"{name}={value!r}" for name, value in vars(setting).items()).replace(
            "-inf", "-np.inf"
        )
        given = (
            script.let("losses", fit),
            seed,
            range(trials),
            script.let("setting", f"SimpleNamespace(\n    {shown},\n)"),
        )
        values = script.let("values", script.call(trial.run_trials, self.statistic.of, *given))
        if self.is_tail:
            rank = failures_needed(trials, case.quantities["delta"])
            script.run(f"# So many samples of {trials} would hardly ever pass the (1 − δ)-quantile.")
            script.let("left", f"mp.mpf(sorted({values})[-{rank}])")
        else:
            root = "mp.sqrt" if self.statistic.power == 2 else "mp.mpf"
            script.let("left", f"{root}({script.call(lower_mean, values, Code('setting.least'))})")
        row = {"row": setting.row} if self.statistic.of_a_row else {}
        return [{"inputs": setting.inputs, "labels": setting.labels, **row, "samples": trials}]
