"""The attack by an adversary whose every case runs a user's code, and so is made on a budget."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from stabsym.falsifier.adversaries import Metered
from stabsym.falsifier.algorithms.base import Inconclusive
from stabsym.falsifier.cases import Array, Batch, Case, Count
from stabsym.falsifier.climb import draw, rounded, shrink
from stabsym.falsifier.evolution import FEWEST_CASES, Evolution, Peak
from stabsym.falsifier.growth import at_the_ends
from stabsym.falsifier.meter import Meter
from stabsym.falsifier.objective import Objective
from stabsym.falsifier.results import Outcome, Ranges

_FINALISTS = 5
_SIMPLIFYING = 0.3
"""The share of an allowance that goes to making a witness small. It has a few cases whatever the share."""
_SHRINKS = 60


def metered_attack(objective: Objective, examples: int, seed: int) -> Outcome:
    """Draw cases, evolve them, and confirm the worst."""
    with warnings.catch_warnings(action="ignore"):  # Odd data makes a library warn thousands of times.
        return _Attack(objective, examples, seed).outcome()


class _Attack:
    def __init__(self, objective: Objective, examples: int, seed: int) -> None:
        assert isinstance(objective.adversary, Metered)
        self._examples, self._seed, self._meter = examples, seed, Meter(examples / 100)
        cases = objective.space.scattered(np.random.default_rng(seed), 400)
        cases[:100, 0] = objective.space.box[0, 0]  # The code is first tried at the least m too.
        kept, batch = objective.admitted(objective.space.decode(cases))
        self._admitted = float(kept[100:].mean())
        self._adversary = objective.adversary.prepared(batch, self._meter, seed)
        self._quick = replace(objective, adversary=self._adversary)
        self._careful = replace(objective, adversary=self._adversary.taking_care())
        self._space, self._constant = self._quick.space, objective.claim.constant
        self._searched: Ranges = {}
        self._best, self._evaluated, self._lost, self._vacuous = 0.0, 0, 0, 0

    def outcome(self) -> Outcome:
        adversary, meter = self._adversary, self._meter
        evolution = Evolution(
            self._space, self._ratio, meter, self._enough, self._seed, 40 if adversary.averaged else 6
        )
        drawn = evolution.draws(draw(self._space, self._examples, self._seed))
        rejected, lost = int(np.isnan(drawn).sum()), self._lost
        # The test of a mean needs the rest of the budget.
        peaks = evolution.peaks(0.5 if adversary.averaged else 1) if self._admitted else []
        found = self._tested(peaks) if adversary.averaged else self._judged(peaks)
        if not found.witness and (failure := adversary.failure()):
            raise failure
        if self._lost and not (found.witness or found.tightness or adversary.averaged):
            self._evaluated = 0  # What is left are cases in which nothing moved.
        omissions = list(adversary.omissions())
        if meter.timed_out and not found.witness:
            slow = (
                f"The code is slow, at {meter.waited / meter.runs:.2g} s a run, so the clock ended the "
                f"search after {evolution.evaluations:,} cases. Limit m, or raise the number of examples."
            )
            if self._evaluated < 5 * FEWEST_CASES:
                raise Inconclusive(slow)
            omissions.append(slow)
        return replace(
            found,
            examples=len(drawn) - rejected - lost,
            rejected=rejected,
            unevaluated=lost,
            admitted=self._admitted,
            evaluated=self._evaluated / max(1, self._evaluated + self._lost),
            evaluations=evolution.evaluations,
            vacuous=0 < self._evaluated == self._vacuous,
            searched=self._searched,
            notes=(*omissions, *adversary.notes()),
            warnings=tuple(omissions),
        )

    def _ratio(self, coordinates: Array, rival: float) -> float:
        batch = self._space.decode(coordinates[None])
        scores = self._quick.scores(batch)
        self._searched = self._quick.widened(self._searched, scores)
        self._evaluated += scores.evaluated
        self._vacuous += scores.vacuous
        self._lost += int(scores.unevaluated[0])
        found = float(scores.ratios[0])
        if found > (rival if self._adversary.averaged else self._best if self._constant else 1):
            found = float(self._careful.ratios(batch)[0])
        self._best = max(self._best, found)
        return found

    def _enough(self, peak: Peak) -> bool:
        return peak.ratio > 1 + 1e-6 and not (self._constant or self._adversary.averaged)

    def _judged(self, peaks: list[Peak]) -> Outcome:
        """Confirm the smallest case that fails, or else measure the tightest."""
        tightness = 0.0
        ranked = sorted(peaks, key=lambda each: each.coordinates[:2].sum() if self._enough(each) else np.inf)
        for peak in ranked[:_FINALISTS]:
            case = self._space.case(peak.coordinates)
            if peak.ratio <= min(tightness, 1) or not (sides := self._careful.sides(case)):
                continue
            tightness = max(tightness, sides.ratio)
            for each in (self._simplified(case), case) if sides.violated else ():
                if found := self._refutation(each):
                    return replace(found, tightness=max(tightness, found.tightness))
        return Outcome(tightness)

    def _tested(self, peaks: list[Peak]) -> Outcome:
        """Test the cases that promise the most evidence for their cost: a wide margin, on few rows."""
        if self._constant:
            raise Inconclusive("A constant cannot be sought for a mean over seeds. Try a few values instead.")
        rated = [(self._space.case(peak.coordinates), peak.ratio) for peak in peaks]
        if rated and rated[0][1] > 2:
            leader, least = rated[0][0], self._space.scales["m"].low
            sizes = {max(least, leader.quantities["m"] // factor) for factor in (4, 16)}
            smaller = (Case(leader.quantities | {"m": size}, leader.data) for size in sorted(sizes))
            rated += ((case, self._careful.ratio(case)) for case in smaller)
        merits = [
            (max(ratio - 0.9, 0) * right / (100 + case.quantities["m"]), ratio, case)
            for case, ratio in rated
            if (right := self._right(case)) >= 0
        ]
        if not (best := sorted(merits, key=lambda each: each[:2], reverse=True)[:_FINALISTS]):
            return Outcome()
        finalists = [case for *_, case in best]
        if (coarsest := max((case for *_, case in merits), key=self._right)) not in finalists:
            finalists[-1] = coarsest  # The seeds may be too few to see any finer right side.
        if best[0][0] > 0:
            finalists[0] = self._simplified(finalists[0])
        case, mean = self._adversary.test([(each, self._right(each)) for each in finalists])
        found = self._refutation(case) if mean.refutes else None
        return replace(found or Outcome(min(mean.tightness, 1)), simulation=mean)

    def _right(self, case: Case) -> float:
        """Return the right side, or NaN if the case cannot be evaluated."""
        scores = self._quick.scores(Batch.of(case))
        return float(scores.right[0]) if scores.evaluated else np.nan

    def _refutation(self, case: Case) -> Outcome | None:
        sides = self._careful.sides(case)
        if not (sides and sides.violated and (witness := self._careful.witness(sides))):
            return None
        self._careful.adversary.probe(self._careful.admitted(Batch.of(case))[1])
        growth = tuple(at_the_ends(self._careful, case))
        return Outcome(sides.ratio, witness, datasets=self._adversary.datasets(case), growth=growth)

    def _simplified(self, case: Case) -> Case:
        """Make a violating case smaller and rounder, for as long as its share of the budget lasts."""
        height, meter, tries = self._careful.ratio(case), self._meter, 0
        averaged = self._adversary.averaged
        threshold = height * (1 - 3e-7) if self._constant or averaged else 1 + min(0.05, 0.5 * (height - 1))
        counts = [name for name, scale in self._space.scales.items() if isinstance(scale, Count)]
        limit = meter.spent + _SIMPLIFYING * meter.allowance / (3 if averaged else 1)

        def fails(each: Case) -> bool:
            nonlocal tries
            if any(each.quantities[name] > case.quantities[name] for name in counts):
                return False
            tries += 1
            if meter.timed_out or (meter.spent > limit and (averaged or tries > 4 * FEWEST_CASES)):
                return False
            return (averaged or self._quick.ratio(each) > threshold) and self._careful.ratio(each) > threshold

        case = rounded(self._space, self._fewest(case, counts, fails), partial(map, fails))
        return case if self._constant or averaged else shrink(self._space, case, fails, self._seed, _SHRINKS)

    def _fewest(self, case: Case, counts: list[str], fails: Callable[[Case], bool]) -> Case:
        """Bisect each count for a small value at which the case still fails."""
        for name in counts:
            low, high = self._space.scales[name].low - 1, case.quantities[name]
            while high - low > max(1, high / 20):
                middle = (low + high) // 2
                if fails(smaller := Case(case.quantities | {name: middle}, case.data)):
                    case, high = smaller, middle
                else:
                    low = middle
        return case
