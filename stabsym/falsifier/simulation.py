"""The attack on continuous distributions: many cases race on a few samples each, and one is then tested.

Nothing that the race saw enters the test, so its choice cannot raise the chance of a false alarm.
"""

import math
import warnings
from collections.abc import Callable
from dataclasses import replace
from itertools import compress

import numpy as np
from scipy import special

from stabsym.core.errors import option
from stabsym.falsifier.adversaries.continuous import Continuous, failures_needed, least_failure_rate
from stabsym.falsifier.algorithms.base import Inconclusive
from stabsym.falsifier.algorithms.user_fit import FitFailed
from stabsym.falsifier.cases import Array, Batch, Case, Count
from stabsym.falsifier.confidence import EVIDENCE, TESTS_PER_ATTACK, TOO_COARSE, least_excess
from stabsym.falsifier.formulas import ratio
from stabsym.falsifier.growth import at_the_ends
from stabsym.falsifier.meter import Meter
from stabsym.falsifier.objective import Objective
from stabsym.falsifier.results import Outcome, Ranges, SimulatedMean, Simulation

_CANDIDATES = 300
_ENTRIES = 20_000
"""The most rows times features in a sample, unless the conditions ask for more."""
_FIELDS = (54, 18, 6, 2)
"""How many cases run in each round."""
_ROUND, _TEST = 0.08, 0.6
"""The shares of the meter's allowance for each round, and for the test."""
_SUSPICIOUS = 5
"""An estimate this many standard errors above the right side is no pass."""
_FEWEST_TRIALS = 16
_HUGE = 1e100
_NO_RANGE = "A mean can be refuted by simulation only if the loss has a range. Give the learner a loss_bound."


def simulate(objective: Objective, examples: int, seed: int) -> Outcome:
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        try:
            return _Race(objective, examples, seed).outcome()
        except Inconclusive as reason:  # Another adversary may still pass the claim.
            return Outcome(obstacle=str(reason), notes=(str(reason),))


class _Race:
    def __init__(self, objective: Objective, examples: int, seed: int) -> None:
        assert isinstance(objective.adversary, Continuous)
        self._objective, self._adversary = objective, objective.adversary
        self._meter, self._generator = Meter(max(examples, 10) / 100), np.random.default_rng(seed)
        self._searched: Ranges = {}
        self._trials, self._price = 0, 0.0
        self._failure: FitFailed | None = None
        self._excused: FitFailed | None = None
        """The fit's first failure with its usual number of features, and its first with another."""

    def outcome(self) -> Outcome:
        cases = self._candidates()
        # A case can refute only if the largest possible left side would.
        at_worst = self._judged(lambda case: min(self._adversary.largest_loss(case), _HUGE))
        ratios = at_worst.ratios(Batch.of(*cases))
        admitted = float(np.mean(~np.isnan(ratios)))
        cases = list(compress(cases, ratios > (0 if self._constant else 1)))
        if not cases:
            obstacle = "The right side is above the loss bound in every case, so no sample could refute it."
            return Outcome(admitted=admitted, obstacle=obstacle if admitted else "")
        entrants = cases = cases[: _FIELDS[0]]
        self._adversary = self._adversary.prepared(self._objective.admitted(Batch.of(*cases))[1], self._meter)
        for size in _FIELDS:
            cases = self._round(cases[:size])
        found = Outcome()
        try:
            found = self._tested(cases[0]) if cases else found
        except FitFailed as failure:
            self._failed(cases[0], failure)
        error = self._failure or (None if cases else self._excused)
        if error and not found.witness:
            raise error
        if self._meter.timed_out and not found.witness:
            raise Inconclusive("The fit is too slow to simulate. Limit m, or raise the number of examples.")
        notes = ["The fit fails on some numbers of features, which were left out."] if self._excused else []
        found = replace(found, examples=len(entrants), evaluations=self._trials, admitted=admitted)
        return replace(found, searched=self._searched, notes=(*notes, *found.notes))

    @property
    def _constant(self) -> bool:
        return bool(self._objective.claim.constant)

    def _judged(self, judge: Callable[[Case], float]) -> Objective:
        return replace(self._objective, adversary=self._adversary.judging(judge))

    def _candidates(self) -> list[Case]:
        """Draw cases with two digits to each number. A third of each range's draws fall on its ends."""
        space = self._objective.space
        low, high = space.box
        reach = (high - low) / 4 * space.is_scale
        drawn = np.clip(
            self._generator.uniform(low - reach, high + reach, (_CANDIDATES, len(low))), low, high
        )
        drawn[:, 0] = self._generator.uniform(low[0], high[0], _CANDIDATES)  # Both ends of m show little.
        drawn[::6, 1] = np.clip(drawn[::6, 0], low[1], high[1])  # As many features as rows.
        drawn[:, 1] = np.minimum(drawn[:, 1], np.maximum(math.log(_ENTRIES) - drawn[:, 0], low[1]))
        batch, cases = space.decode(drawn), []
        for n in range(_CANDIDATES):
            given = {
                name: min(max(float(f"{batch[name][n]:.2g}"), scale.low), scale.high)
                for name, scale in space.scales.items()
            }
            given |= {name: int(given[name]) for name, s in space.scales.items() if isinstance(s, Count)}
            cases.append(Case(given, {name: v[n].tolist() for name, v in batch.data.items()}))
        return cases

    def _round(self, cases: list[Case]) -> list[Case]:
        """Give the cases equal time, and return the most promising first. Those too costly are dropped."""
        meter, seed = self._meter, int(self._generator.integers(2**32))
        ranked: list[tuple[float, Case]] = []
        start, allowed = meter.spent, _ROUND * meter.allowance
        objective = self._judged(lambda case: self._forecast(case, seed, allowed / len(cases)))
        for case in sorted(cases, key=lambda each: each.quantities["m"]):
            if ranked and (meter.spent > start + 3 * allowed or meter.timed_out):
                break
            try:
                scores = objective.scores(Batch.of(case))
            except FitFailed as failure:
                self._failed(case, failure)
                continue
            if scores.evaluated:
                self._searched = objective.widened(self._searched, scores)
                ranked.append((float(scores.ratios[0]), case))
        return [case for _, case in sorted(ranked, key=lambda pair: -pair[0])]

    def _failed(self, case: Case, failure: FitFailed) -> None:
        box = self._adversary.box
        if case.quantities[box.width.name] == box.features:
            self._failure = self._failure or failure
        else:
            self._excused = self._excused or failure

    def _run(self, case: Case, seed: int, trials: range) -> Array:
        spent = self._meter.spent
        values = self._adversary.run(case, seed, trials, self._meter)
        self._trials, self._price = self._trials + len(trials), (self._meter.spent - spent) / len(trials)
        return values

    @property
    def _affordable(self) -> int:
        """The trials that a test could make, at the price of the last ones."""
        return max(4 * _FEWEST_TRIALS, int(_TEST * self._meter.allowance / self._price))

    def _forecast(self, case: Case, seed: int, seconds: float) -> float:
        """Guess from a few trials what lower bound a test would give."""
        adversary, first = self._adversary, self._run(case, seed, range(1))
        values = np.append(first, self._run(case, seed, range(1, max(2, int(seconds / self._price)))))
        trials = self._affordable
        if adversary.is_tail:
            share = failures_needed(trials, case.quantities["delta"]) / trials
            if share > 1 or not np.isfinite(values).any():
                return 0.0
            if len(values) * share >= 2:
                return float(np.quantile(values, 1 - share, method="lower"))
            seen = values[np.isfinite(values)]  # Too few to reach that far, so take them to be normal.
            return float(seen.mean() - special.ndtri(min(share, 0.99)) * seen.std())
        mean, least = values.mean(), adversary.setting(case).least
        spread = math.sqrt(2 * EVIDENCE * values.var(ddof=1) / trials)
        bound = mean - max(spread, least_excess(mean - least, trials) if least > -math.inf else 0)
        return float(math.copysign(abs(bound) ** (1 / adversary.statistic.power), bound))

    def _tested(self, case: Case) -> Outcome:
        """Double a fresh sample until it refutes the claim, or shows that it will not."""
        adversary, seed = self._adversary, 2**32 + int(self._generator.integers(2**32))
        known = self._judged(lambda _: _HUGE).scores(Batch.of(case))
        whole = Case({name: float(value[0]) for name, value in known.quantities.items()}, case.data)
        right = float(known.right[0])
        values = self._run(whole, seed, range(2))
        most, unbounded = self._affordable, adversary.statistic.signed and adversary.loss_bound is None
        for halvings in reversed(range(1 if self._constant else TESTS_PER_ATTACK)):
            more = range(len(values), max(most >> halvings, len(values) + _FEWEST_TRIALS))
            values = np.append(values, self._run(whole, seed, more))
            bound = -math.inf if unbounded else adversary.lower_bound(whole, values)
            simulation, excess = self._summary(whole, values, bound, right)
            if (simulation.refutes or self._constant) and (
                found := self._witnessed(case, bound, seed, values)
            ):
                return found if self._constant else replace(found, simulation=simulation)
            if self._meter.timed_out or not excess > 0:
                break
        if unbounded:
            return Outcome(obstacle=_NO_RANGE, notes=(_NO_RANGE,), doubt=_NO_RANGE * (excess > _SUSPICIOUS))
        more_samples = f"Raise {option('examples')}, or limit m."
        if self._constant:
            return Outcome(
                obstacle=f"The samples are too few to show that any constant is needed. {more_samples}"
            )
        doubt = f"The simulation is far above the right side, but too short to refute it. {more_samples}"
        depth = -adversary.setting(whole).least if adversary.statistic.signed else 0
        if excess <= _SUSPICIOUS and right < least_excess(depth, most):
            return Outcome(obstacle=TOO_COARSE, notes=(TOO_COARSE,))
        return Outcome(simulation=simulation, doubt=doubt * (excess > _SUSPICIOUS))

    def _witnessed(self, case: Case, bound: float, seed: int, values: Array) -> Outcome | None:
        """Have a script repeat the test. The same samples show whether a sought constant is still growing."""
        self._adversary.fresh = seed, len(values)
        objective = self._judged(lambda _: bound)
        sides = objective.sides(case) if math.isfinite(bound) else None
        witness = objective.witness(sides) if sides and sides.violated else None
        if not (sides and witness):
            return None
        adversary, trials = self._adversary, range(len(values))
        repeated = self._judged(lambda each: adversary.lower_bound(each, self._run(each, seed, trials)))
        return Outcome(sides.ratio, witness, growth=tuple(at_the_ends(repeated, case)))

    def _summary(
        self, case: Case, values: Array, bound: float, right: float
    ) -> tuple[Simulation | SimulatedMean, float]:
        """Set the trials against the right side. Also return by how many standard errors they exceed it."""
        adversary, size, trials = self._adversary, int(case.quantities["m"]), len(values)
        error, power = adversary.error(case), adversary.statistic.power
        if adversary.is_tail:
            delta, failures = case.quantities["delta"], int(np.sum(values - error > right))
            interval = least_failure_rate(failures, trials, delta), 1.0
            tightness = max(
                0.0, float(ratio(np.quantile(values, 1 - delta, method="lower"), np.array(right)))
            )
            excess = (failures / trials - delta) / math.sqrt(delta * (1 - delta))
            return Simulation(size, delta, trials, failures, interval, tightness), excess * math.sqrt(trials)
        excess = (values.mean() - math.copysign(abs(right + error) ** power, right + error)) / values.std()
        mean = SimulatedMean(size, trials, float(values.mean() ** (1 / power)), bound - error, right)
        return mean, float(excess * math.sqrt(trials))
