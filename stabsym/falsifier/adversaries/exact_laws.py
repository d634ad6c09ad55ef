"""Adversaries on which the gap has a known law, so that they reach any m and δ with no fit.

`theory.hard` has the laws. In most, a point has one of two types, and the gap follows from the binomial count
K of type 1, whose chance is p. Each type draws its input from a cloud of n equally likely vectors.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
import sympy as sp
from mpmath.libmp import to_rational
from scipy import special

from stabsym.core.notation import text
from stabsym.core.numbers import DOWN, rounded
from stabsym.falsifier import measurements as measured
from stabsym.falsifier.adversaries import Adversary, Estimate, Point
from stabsym.falsifier.algorithms import algorithms_for
from stabsym.falsifier.algorithms.base import Algorithm, LossTable
from stabsym.falsifier.cases import Array, Batch, Case, Chance, Count, Levels, Scale
from stabsym.falsifier.claims import Claim, RampScored, Subject, names_in, resting_on
from stabsym.falsifier.formulas import ROUNDING, enclose, evaluate, satisfied, satisfied_exactly
from stabsym.falsifier.scripts import Code, Script, expression, function, mp, number
from stabsym.theory.hard import bare, tails
from stabsym.theory.hard.bare import Planted, n
from stabsym.theory.hard.distributions import GapLaw, K, p
from stabsym.theory.kinds import OF_THE_MEAN, Stability
from stabsym.theory.losses import rho
from stabsym.theory.quantities import B, M, kappa, lam, m, sigma

_SIZES = Count("m", 1, 10**12)
_CHANCES = Chance("delta", 1e-300, 0.9)
_BELOW = np.array([0, 0.5, 1.5, 4])
"""Where a law is looked at, in standard deviations below the count. It need not fall as K grows."""
_CLOUD_DIGITS = 60
# With σκ² ≥ 4mλ, the hinge's fit gives every seen point the margin 1, and every other the prediction
# b = 2K/m − 1. So it is wrong on all fresh points of one type. With one label the fit is 0, and the gap too.
_SEPARATED = GapLaw(
    "separable clouds",
    "Type 0 has φ = κ·cloud and y = −1. Type 1 has φ = κ·cloud and y = 1.",
    sp.Min(1, K, m - K) * (sp.Min(p, 1 - p) - sp.Max(0, 1 - 1 / rho)),
    sp.S.One,
    conditions=(sigma * kappa**2 >= 4 * m * lam,),
)
"""A bound from below on the error rate less the training ramp loss, for the hinge with an intercept."""


def adversaries(claim: Claim, subject: Subject) -> Iterator[Adversary]:
    if subject.fit is None:
        yield from _with_only_a_beta(claim.measurement, subject.kind)
    elif subject.fit == RampScored("hinge"):
        yield BinomialQuantile(_SEPARATED, algorithms_for(claim, subject)[0])
    elif learner := subject.learner:
        # A claim that speaks of B means the M that follows from B. Otherwise any true M will do.
        of_labels = B.name in resting_on(subject.given_loss, claim.mentions(subject))
        for hard in learner.gap_laws:
            largest = learner.loss_bound if hard.largest_loss is None else hard.largest_loss
            if of_labels and hard.from_labels is not None:
                told = f"{hard.description} Here M stands for {text(hard.from_labels)}."
                hard = replace(hard, description=told, law=hard.law.xreplace({M: hard.from_labels}))
                largest = hard.from_labels
            if largest is not None:
                algorithm = algorithms_for(claim, subject)[0]
                found = _on(replace(hard, largest_loss=largest), algorithm, claim.measurement)
                yield from (each for each in found if each.has_its_quantities)


def _on(hard: GapLaw, algorithm: Algorithm, measurement: measured.Measurement) -> Iterator["_OnClouds"]:
    if measurement is measured.GAP_QUANTILE:
        yield BinomialQuantile(hard, algorithm)
    elif measurement is measured.CENTRED_GAP_QUANTILE and hard.law.has(K) and hard.is_linear:
        yield BinomialQuantile(bare.centred(hard), algorithm)
    elif measurement.left in (measured.mean_gap, measured.mean_square_gap) and hard.is_linear:
        yield Moment(hard, algorithm, squared=measurement.squared)


def _with_only_a_beta(measurement: measured.Measurement, kind: Stability) -> Iterator[Adversary]:
    removing = kind not in (Stability.REPLACE_ONE, *OF_THE_MEAN)
    code = bare.code_of(Stability.REMOVE_ONE if removing else Stability.REPLACE_ONE)
    yield from _on(bare.memoriser_of(kind), LossTable(), measurement)
    if measurement is measured.GAP_QUANTILE:
        yield PlantedQuantile(code)
    if measurement is measured.CENTRED_GAP_QUANTILE:
        yield from map(PlantedQuantile, (bare.FICKLE, bare.less_a_step(code)))
    if measurement is measured.LOO_GAP_QUANTILE:
        yield BinomialQuantile(bare.counter_of(kind), LossTable())
        if removing:
            yield PlantedQuantile(bare.less_a_step(code))
        if kind in (Stability.MEAN_SQUARE, Stability.HYPOTHESIS):
            yield PlantedQuantile(bare.JUMP)


class _OnClouds(Adversary):
    """A hard distribution, at the algorithm's own ranges. If its largest loss is M, M is searched too."""

    method = "exact law"

    def __init__(self, hard: GapLaw, algorithm: Algorithm) -> None:
        self.hard, self.description = hard, hard.description
        self.title = f"{algorithm.name} on the {hard.name}" if algorithm.name else f"the {hard.name}"
        scales = algorithm.scales
        if hard.largest_loss == M:
            # The labels then follow from M, and take the place of B.
            dropped = {M.name} if sp.Tuple(hard.law, *hard.conditions).has(B) else {M.name, B.name}
            scales = *(each for each in scales if each.name not in dropped), Scale(M.name, 1e-3, 1e3)
        self.axes = _SIZES, *scales
        searched = {each.name for each in scales}
        self.definitions = tuple(each for each in algorithm.definitions if each[0].name not in searched)

    @property
    def has_its_quantities(self) -> bool:
        """Whether the algorithm's ranges cover every quantity of the law, as a user's own law may not."""
        hard, known = self.hard, [*(axis.name for axis in self.axes), *(str(s) for s, _ in self.definitions)]
        return names_in([hard.law, hard.largest_loss, *hard.conditions]) <= {
            *known,
            *map(str, (K, p, *hard.shape)),
        }

    def _estimate(self, batch: Batch, left: Array, squared: bool = False) -> Estimate:
        error = ROUNDING * evaluate(self.hard.largest_loss, batch.quantities)
        return Estimate(np.where(satisfied(self.hard.conditions, batch.quantities), left, 0), error, squared)

    def _require_conditions(self, script: Script) -> None:
        if not satisfied_exactly(self.hard.conditions, script.values):
            raise ArithmeticError("The law does not hold for this case.")


def chance_above(
    gap: Any, law: Callable[[int], Any], m: Any, p: Any, n: Any, largest: Any, spans: Any
) -> Any:
    """Bound from below the chance of a larger gap, from the counts of type 1 in the given spans.

    The law holds as n grows. An input repeats with a chance below m²/n, and otherwise the gap is within
    4·largest·m²/n of the law. The counts are taken in blocks: binomial terms are log-concave, so a block's
    mean is at least the geometric mean of its ends.
    """
    top, spread = spans[0][1], mp.sqrt(m * p * (1 - p))
    reach, total = spread / (1 + abs(m * p - top) / spread), -(m**2) / n
    for bottom, high in spans:
        while high >= bottom:
            ends = max(bottom, high + 1 - max(1, int((top - high + reach) / 100))), high
            if min(map(law, ends)) - 4 * largest * m**2 / n > gap:
                chances = [mp.binomial(m, k) * p**k * (1 - p) ** (m - k) for k in ends]
                total += (high - ends[0] + 1) * mp.sqrt(chances[0] * chances[1])
            high = ends[0] - 1
    return total


class BinomialQuantile(_OnClouds):
    """The gap's (1 − δ)-quantile. A case picks a count k, and p is such that P(K ≤ k) is just above δ."""

    work = 4

    def __init__(self, hard: GapLaw, algorithm: Algorithm) -> None:
        super().__init__(hard, algorithm)
        shape = (Levels("shape", len(hard.shape), -0.999, 0.999),) if hard.shape else ()
        self.axes += (_CHANCES, Levels("count", 1), *shape)

    def _count_and_share(self, batch: Batch) -> tuple[Array, Array]:
        size = batch["m"]
        count = np.floor(size * special.expit(batch.data["count"][:, 0] * (np.log(size) + 1)))
        # Past a small count, the sum that confirms the chance is taken in blocks, and loses a little.
        chance = batch["delta"] * np.where(count < 100, 1.00001, 1.001)
        return count, np.minimum(tails.share(count, size, chance), 1 - 1e-15)

    def measure(self, batch: Batch) -> Estimate:
        count, share = self._count_and_share(batch)
        given = {name: value[:, None] for name, value in batch.quantities.items()}
        given |= {
            symbol.name: batch.data["shape"][:, [index]] for index, symbol in enumerate(self.hard.shape)
        }
        given |= {K.name: _counts_below(count, batch["m"], share), p.name: share[:, None]}
        return self._estimate(batch, evaluate(self.hard.law, given).min(axis=1))

    def write(self, case: Case, script: Script) -> list[Point]:
        self._require_conditions(script)
        batch = Batch.of(case)
        count, shares = self._count_and_share(batch)
        share = float(rounded(shares[0], 7 + int(math.log10(count[0] + 1) / 2), DOWN))
        chosen = {p: share} | dict(zip(self.hard.shape, case.data.get("shape", ()), strict=True))
        values = script.values | {
            each.name: script[script.let(each.name, number(v))] for each, v in chosen.items()
        }
        counts = _counts_below(count, batch["m"], shares)[0]
        least = min(enclose(self.hard.law, values | {K.name: mp.mpf(k)})[0] for k in counts)
        if not 0 < float(least) < math.inf:
            raise ArithmeticError("The law shows no gap here.")
        # The finite cloud costs a little, so the quantile that is shown lies just under the law's.
        left = script[script.let("left", number(float(rounded(float(least) * (1 - 1e-9), 12, DOWN))))]
        largest = enclose(self.hard.largest_loss, values)[1]
        exact = {each: _fraction(values[each.name]) for each in {m, p, *self.hard.law.free_symbols} - {K}}
        limits = map(_fraction, (left, values["delta"], 4 * largest * values["m"]))
        # Interval arithmetic finds the counts at which the law is above `left`, and a cloud that suffices.
        failure = tails.confirm(replace(self.hard, conditions=()), exact | {K: Fraction(counts[0])}, *limits)
        if failure is None:
            raise ArithmeticError("The chance of that gap is not surely above δ.")
        digits = max(
            len(str(failure.cloud)) - 1, int(mp.log10(enclose(self.hard.least_cloud, values)[1])) + 1
        )
        script.run(function("law", self.hard.law, (K,), *chosen))
        cloud = {"n": Code(f"mp.mpf(10)**{digits}"), "largest": expression(self.hard.largest_loss)}
        chance = script.call(
            chance_above, *map(Code, ("left", "law", "q.m", "p")), **cloud, spans=failure.spans
        )
        script.require(f"{chance} > q.delta")
        points = _types(share, digits)
        return (
            [each | {"s": case.data["shape"][each["type"]]} for each in points] if self.hard.shape else points
        )


def _counts_below(count: Array, size: Array, share: Array) -> Array:
    return np.asarray(
        np.maximum(count[:, None] - np.ceil(np.outer(np.sqrt(size * share * (1 - share)), _BELOW)), 0)
    )


def _fraction(value: Any) -> Fraction:
    return Fraction(*map(int, to_rational(mp.mpf(value)._mpf_)))


def _types(share: float, digits: int) -> list[Point]:
    chances = float(1 - Fraction(repr(share))), share
    return [
        {"type": kind, "probability": each, "inputs": f"10^{digits}"} for kind, each in enumerate(chances)
    ]


class Moment(_OnClouds):
    """The mean of the gap, or of its square, for a law that is linear in K."""

    def __init__(self, hard: GapLaw, algorithm: Algorithm, squared: bool) -> None:
        super().__init__(hard, algorithm)
        self.axes += (Levels("share", 1, 0.0),)
        self._squared, self._least = squared, bare.moment(hard, 2 if squared else 1)

    def measure(self, batch: Batch) -> Estimate:
        given = {p.name: batch.data["share"][:, 0], n.name: np.full(len(batch), 10.0**_CLOUD_DIGITS)}
        least = evaluate(self._least, batch.quantities | given)
        return self._estimate(batch, np.maximum(least, 0) if self._squared else least, self._squared)

    def write(self, case: Case, script: Script) -> list[Point]:
        self._require_conditions(script)
        (share,) = case.data["share"]
        _write_left(script, self._least, {p: number(share), n: f"mp.mpf(10)**{_CLOUD_DIGITS}"})
        return [each for each in _types(share, _CLOUD_DIGITS) if each["probability"]]


class PlantedQuantile(Adversary):
    """The (1 − δ)-quantile for an algorithm that has only a β. `spare` is the bits that n has beyond m's."""

    method = "exact law"
    axes = _SIZES, *LossTable.scales, _CHANCES, Levels("spare", 1, 1.0, 24.0)

    def __init__(self, planted: Planted) -> None:
        self.title, self.description, self._least = f"the {planted.name}", planted.description, planted.least

    def _bits(self, batch: Batch) -> Array:
        return np.asarray(np.ceil(np.log2(batch["m"])) + np.round(batch.data["spare"][:, 0]))

    def measure(self, batch: Batch) -> Estimate:
        least = evaluate(self._least, batch.quantities | {n.name: 2 ** self._bits(batch)})
        return Estimate(least, ROUNDING * abs(least))

    def write(self, case: Case, script: Script) -> list[Point]:
        bits = int(self._bits(Batch.of(case))[0])
        _write_left(script, self._least, {n: f"mp.mpf(2)**{bits}"})
        return [{"inputs": f"2^{bits}"}] if self._least.has(n) else []


def _write_left(script: Script, formula: sp.Expr, variables: dict[sp.Symbol, str]) -> None:
    """Write a left side that is a formula. Intervals must agree, since a ceiling can jump on rounding."""
    values = script.values | {
        each.name: script[script.let(each.name, code)] for each, code in variables.items()
    }
    left = script[script.let("left", expression(formula, variables))]
    if not left >= 0 or not left - enclose(formula, values)[0] <= 1e-60 * left:
        raise ArithmeticError("The left side is not surely as large as it was computed.")
