"""Long runs of an update rule, on losses that are built against it, for its replace-one stability.

All points but one share a hard loss. The search works out that loss in doubles. A witness then gets it as a
plain function of the rule's class, and runs the rule on both samples. So a flaw in the search can only miss a
counterexample. The constructions are model-derived.
"""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import sympy as sp

from stabsym.falsifier.adversaries import Adversary, Estimate, Point
from stabsym.falsifier.algorithms.unrolled import Unrolled
from stabsym.falsifier.algorithms.update import MOST_STEPS, scales_of, written_update
from stabsym.falsifier.cases import Array, Batch, Case, Count, Levels, Scale
from stabsym.falsifier.claims import Claim, Subject, resting_on
from stabsym.falsifier.climb import Effort
from stabsym.falsifier.formulas import ROUNDING
from stabsym.falsifier.measurements import REPLACEMENT
from stabsym.falsifier.scripts import Code, Script, mp, number
from stabsym.theory.fits import Descent
from stabsym.theory.quantities import M, Quantity, eta, s
from stabsym.theory.updates.rule import Batches, Iterate, Losses, Update, grad, w

_MOST_KINKS, _MOST_DRAWS = 200, 50
"""The steps of a run in T dimensions, and of one on single random points, whose witness takes T such runs."""
_SHARP = 1e60
"""The curvature that stands for a kink, so that no run depends on a choice among subgradients."""


def adversaries(claim: Claim, subject: Subject) -> Iterator[Adversary]:
    fit, bounded = subject.fit, M.name in resting_on(subject.definitions, claim.mentions(subject))
    if claim.measurement is not REPLACEMENT or subject.learner is None or bounded:
        return
    limits = (each.rhs for each in claim.conditions(subject) if each.lhs == eta and "<" in each.rel_op)
    short_steps = any(sp.factor(2 / s - limit).is_nonnegative for limit in limits)
    if isinstance(fit, Update):
        # A random batch may have any size, and so may be the whole sample.
        rules = [fit, replace(fit, batches=Batches.FULL)] if fit.is_random else [fit]
    elif isinstance(fit, Descent) and not (fit.kernel or short_steps):
        rules = [Update(w - eta * grad(w), batches=Batches(fit.batches))]
    else:
        return
    for rule in rules:
        manner = "" if rule is rules[0] else ", with the whole sample as each batch"
        if rule.losses is Losses.NON_SMOOTH or not (short_steps or rule.losses is Losses.STRONGLY_CONVEX):
            yield Kinks(rule, subject.learner.parameters, manner)
        if not rule.is_random:
            yield Switching(rule, subject.learner.parameters, manner)


def full_batches(q: Any) -> Any:
    """Return the one way that a run can go: its chance, and the odd point's share of each step's batch."""
    return [(1, [1 / q.m] * int(q.T))]


def epochs(q: Any, first: int) -> Any:
    """Return the one run, in which the odd point is taken at step `first` and at every m-th after it."""
    return [(1, [int((step - first) % q.m == 0) for step in range(1, int(q.T) + 1)])]


def drawn_once(q: Any) -> Any:
    """Return the runs on single random points that draw the odd point exactly once, each with its chance."""
    steps = range(int(q.T))
    return [((1 - 1 / q.m) ** (q.T - 1) / q.m, [int(step == drawn) for step in steps]) for drawn in steps]


def run(
    q: Any, update: Any, shared: Any, odd: Any, shares: Any, start: Any, radius: Any, average: bool
) -> Any:
    """Run the rule. `shared` is the gradient of m − 1 points' loss, and `odd` that of the other point's."""
    before = now = total = start
    for step, share in enumerate(shares, 1):

        def grad(w: Any, share: Any = share) -> Any:
            return shared(w) * (1 - share) + odd(w) * share if share else shared(w)

        def project(w: Any) -> Any:
            return w if radius is None else min(radius, max(-radius, w))

        before, now = now, update(now, before, mp.mpf(step), grad, project, lambda w: w)
        total = total + now if average else now
    return total / q.T if average else total


class _TwoRuns(Adversary):
    method = "search"
    work = 100

    def __init__(self, rule: Update, parameters: tuple[Quantity, ...], most_steps: int, *own: Scale) -> None:
        self.rule = rule
        scales = scales_of(rule, parameters, most_steps) | {each.name: each for each in own}
        place = [Levels("place", 1, 0.0)] if rule.batches is Batches.EPOCHS else []
        self.axes = Count("m", 1, 10**9), *scales.values(), *place

    def effort(self, examples: int) -> Effort:
        return Effort(starts=1 + (examples >= 10), sweep=min(50 + 5 * examples, 150), steps=0, pool=300)

    def _first_step(self, batch: Batch) -> Array:
        """Return the step at which an epoch first takes the odd point."""
        return np.asarray(1 + np.round(batch.data["place"][:, 0] * (np.minimum(batch["m"], batch["T"]) - 1)))

    def _runs(self, batch: Batch, steps: Array) -> tuple[Array, Array]:
        """Return each run's chance, and the odd point's shares with the axes (step, run, case)."""
        size, certain = batch["m"], np.ones((1, len(batch)))
        if self.rule.batches is Batches.FULL:
            return certain, np.broadcast_to(1 / size, (len(steps), *certain.shape))
        if self.rule.batches is Batches.EPOCHS:
            return certain, ((steps - self._first_step(batch)) % size == 0)[:, None] * certain
        chances = (steps <= batch["T"]) * (1 - 1 / size) ** (batch["T"] - 1) / size
        return chances, np.eye(len(steps))[..., None]

    def _written(self, case: Case, script: Script) -> tuple[Code, Code, Code, bool]:
        """Write a witness's first arguments: the quantities, the rule, its runs, and whether it averages."""
        if self.rule.batches is Batches.EPOCHS:
            runs = script.call(epochs, Code("q"), first=int(self._first_step(Batch.of(case))[0]))
        else:
            runs = script.call(drawn_once if self.rule.is_random else full_batches, Code("q"))
        return Code("q"), written_update(self.rule, script), runs, self.rule.iterate is Iterate.AVERAGE


def change_on_a_slope(
    q: Any, update: Any, runs: Any, average: bool, gamma: Any, room: Any, drive: Any, stretches: Any
) -> Any:
    """Return the change in a loss of one weight, when the odd point's pull is reversed.

    Each loss is γw²/2 plus a part whose slope is within ±pull. That part is linear for the odd point and the
    test point. For the others it is quadratic on each stretch (from, to, curvature), and linear between.
    """
    pull, radius = (1 - room) * q.L, room * q.L / gamma if gamma else None
    stretches = [(mp.mpf(a), mp.mpf(b), bend * (q.s - gamma)) for a, b, bend in stretches]
    assert all(a <= b <= c for (a, b, _), (c, _, _) in itertools.pairwise(stretches))

    def shared(w: Any) -> Any:
        bent = sum(curvature * (min(w, b) - a) for a, b, curvature in stretches if a < w)
        return gamma * w + min(pull, max(-pull, bent - drive * pull))

    ((_, shares),) = runs
    first, second = (
        run(q, update, shared, lambda w, odd=odd: gamma * w + odd, shares, mp.zero, radius, average)
        for odd in (-pull, pull)
    )
    return abs(first - second) * (pull + gamma * abs(first + second) / 2)


class Switching(_TwoRuns):
    """While both runs slide down a slope, each step meets a fresh stretch, which may have any curvature.

    The distance between the outputs is linear in each of those curvatures, so the worst is at an end of its
    range. Momentum can be pumped in this way, as a swing is. With no bend at all, the losses are linear.
    """

    description = "A stretch's curvature is a multiple of s, or of s − γ beyond γ for strongly convex losses."

    def __init__(self, rule: Update, parameters: tuple[Quantity, ...], manner: str) -> None:
        super().__init__(rule, parameters, MOST_STEPS)
        self.title = f"the rule, on a loss of one weight whose curvature switches along the path{manner}"
        self._strong, self._least = rule.losses is Losses.STRONGLY_CONVEX, -(rule.losses is Losses.NON_CONVEX)
        self.axes += (Levels("drive", 1, 0.0), *([Levels("room", 1, 0.0)] if self._strong else []))

    def measure(self, batch: Batch) -> Estimate:
        return self._hardest(batch)[0]

    def _hardest(self, batch: Batch) -> tuple[Estimate, Array]:
        """Return the largest change that was reached, and the stretches that the first case has for it."""
        rule, zero = Unrolled(self.rule, batch), np.zeros(len(batch))
        gamma, room = (batch["gamma"], batch.data["room"][:, 0]) if self._strong else (zero, zero)
        pull, radius = (1 - room) * batch["L"], room * batch["L"] / gamma if self._strong else np.inf
        shares = self._runs(batch, rule.steps)[1][:, 0]
        kept, pushes = 1 - shares, shares[:, None] * pull * [[-1], [1]]
        top, shape = batch["s"] - gamma, (len(shares), rule.calls, len(batch))

        def slide(wanted: Array) -> tuple[Array, Array, Array]:
            """Run both samples, and bend each stretch as wanted, if it is fresh and the slope has room."""
            points, bends = np.zeros((2, *shape)), np.zeros(shape)
            slope, reached = -batch.data["drive"][:, 0] * pull, zero

            def gradient(step: int, call: int, x: Array) -> Array:
                nonlocal slope, reached
                low, high = points[:, step, call] = np.minimum(*x), np.maximum(*x)
                rise = wanted[step] * top * (high - low)
                bent = bends[step, call] = (low >= reached) & (abs(slope + rise) <= pull) & (rise != 0)
                rise *= bent
                slopes = slope + rise * (x > low)
                slope, reached = slope + rise, np.maximum(reached, high)
                return np.asarray(gamma * x + kept[step] * slopes + pushes[step])

            first, second = rule.output(2, gradient)
            lows, highs, bends = np.array([*points, bends * wanted[:, None]]).reshape(3, -1, len(batch))
            # The slopes above are wrong for a run that turns back onto a bend, or meets the projection.
            behind = np.maximum.accumulate(np.where(bends != 0, highs, -np.inf))
            astray = (np.repeat(rule.running, rule.calls, axis=0)[1:] & (lows[1:] < behind[:-1])).any(axis=0)
            astray |= abs(np.vstack([lows, highs, first, second])).max(axis=0) > radius
            change = abs(first - second) * (pull + gamma * abs(first + second) / 2)
            error = ROUNDING * batch["L"] * (abs(first) + abs(second))
            return np.where(astray, 0, change), error, np.array([lows[:, 0], highs[:, 0], bends[:, 0]]).T

        ends = np.array([self._least, 1])
        choices = rule.steepest(gamma + kept[:, None] * top * ends[:, None], shares)
        (straight, error, _), (change, _, stretches) = slide(0 * choices), slide(ends[choices] * rule.running)
        used = (stretches[:, 2] != 0) & (change[0] > straight[0])
        return Estimate(np.fmax(straight, change), error), stretches[used]

    def write(self, case: Case, script: Script) -> list[Point]:
        stretches = [(a, b, int(bend)) for a, b, bend in self._hardest(Batch.of(case))[1].tolist()]
        listed = script.let("stretches", "".join(["[", *(f"\n    {each}," for each in stretches), "\n]"]))
        left = script.call(
            change_on_a_slope,
            *self._written(case, script),
            gamma=Code("q.gamma") if self._strong else 0,
            room=number(case.data["room"][0]) if self._strong else 0,
            drive=number(case.data["drive"][0]),
            stretches=listed,
        )
        script.let("left", left)
        return []


def change_at_kinks(q: Any, update: Any, runs: Any, average: bool, kinks: int, s: Any, tilt: Any) -> Any:
    """Bound from below the mean change in the loss L‖w‖, when one point's loss becomes linear.

    The others have the loss L·max(0, w[1], w[2], …). Both losses are smoothed to the curvature s, by Moreau's
    envelope. Before the change every run stays at 0, where L‖w‖ is least, so the mean may leave runs out.
    """
    start, ramp = np.zeros(kinks + 1, object), np.arange(kinks, 0, -1).astype(object)
    push = np.array([mp.sqrt(1 - tilt**2), *(ramp * (tilt / mp.sqrt(ramp @ ramp)))]) * -q.L

    def shared(w: Any) -> Any:
        """Project s·w onto the gradients: those with entries of 0 or more that add up to at most L."""
        least, gradient = max(0, max(w[1:]) - q.L / s), start.copy()
        near = sorted((j for j in range(1, len(w)) if w[j] > least), key=lambda j: -w[j])
        sums = itertools.accumulate(s * w[j] for j in near)
        level = max([0, *((total - q.L) / count for count, total in enumerate(sums, 1))])
        gradient[near] = [max(0, s * w[j] - level) for j in near]
        return gradient

    def loss(w: Any) -> Any:
        norm = mp.norm(list(w))
        return s * norm**2 / 2 if s * norm < q.L else q.L * norm - q.L**2 / (2 * s)

    ends = (
        (chance, run(q, update, shared, lambda w: push, shares, start, None, average))
        for chance, shares in runs
    )
    return sum(chance * loss(w) for chance, w in ends)


class Kinks(_TwoRuns):
    """The odd point lifts one run just over many kinks. Each later step throws it back in a fresh dimension.

    So the runs part by √T steps, however large m is. This is the idea of the lower bound of Bassily, Feldman,
    Guzmán and Talwar (2020). A smooth loss can do the same where the steps are far above 2/s.
    """

    def __init__(self, rule: Update, parameters: tuple[Quantity, ...], manner: str) -> None:
        self._smooth = rule.losses is not Losses.NON_SMOOTH
        sharper = [Scale("s", 1e-3, 1e12)] if self._smooth else []
        super().__init__(rule, parameters, _MOST_DRAWS if rule.is_random else _MOST_KINKS, *sharper)
        self.title = f"the rule, on a loss with a kink in each of many dimensions{manner}"
        if rule.is_random:
            self.title += ", with one random point a step"
            self.description = "The left side is a bound from below on the mean over all runs."
        self._tilt = 0.6 if self._smooth else 1e-9
        """How much of the odd point's gradient points across the kinks."""

    def measure(self, batch: Batch) -> Estimate:
        """Lengths are in units of L. Only cases in which each step meets one kink alone count the kinks."""
        rule, curvature = Unrolled(self.rule, batch), batch["s"] if self._smooth else _SHARP
        (chances, shares), effects = self._runs(batch, rule.steps), rule.effects()
        thrown, lowest = np.zeros(chances.shape), np.full(chances.shape, np.inf)

        def gradient(step: int, call: int, lifted: Array) -> Array:
            nonlocal thrown, lowest
            thrown = thrown + (lifted > 0) * ((1 - shares[step]) * effects[step, call]) ** 2
            lowest = np.where(lifted > 0, np.minimum(lowest, lifted), lowest)
            return np.asarray(-shares[step])

        pushed = abs(rule.output(len(chances), gradient))
        apart = self._tilt * lowest * np.sqrt(3 / (rule.calls * batch["T"] + 1) ** 3)
        across = (curvature * apart >= 1) * np.maximum(np.sqrt(thrown) - self._tilt * pushed, 0)
        norm = np.hypot(np.sqrt(1 - self._tilt**2) * pushed, across)
        losses = np.where(curvature * norm < 1, curvature * norm**2 / 2, norm - 1 / (2 * curvature))
        left = batch["L"] ** 2 * (chances * losses).sum(axis=0)
        return Estimate(left, ROUNDING * left)

    def write(self, case: Case, script: Script) -> list[Point]:
        left = script.call(
            change_at_kinks,
            *self._written(case, script),
            kinks=int(case.quantities["T"]) * len(self.rule.formula.atoms(grad)),
            s=Code("q.s") if self._smooth else number(_SHARP),
            tilt=number(self._tilt),
        )
        script.let("left", left)
        return []
