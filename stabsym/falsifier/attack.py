"""The attack on a claim: draw cases, climb towards the worst in doubles, and let a script decide.

An attack depends on its seed alone, so any worker can run it.
"""

from dataclasses import replace

import numpy as np

from stabsym.core.numbers import require_whole
from stabsym.falsifier.adversaries import Metered
from stabsym.falsifier.adversaries.continuous import Continuous
from stabsym.falsifier.algorithms.base import Inconclusive
from stabsym.falsifier.cases import Array, Batch, Case
from stabsym.falsifier.climb import EXCLUSIVE, Climber, draw, rounded, shrink
from stabsym.falsifier.growth import at_the_ends
from stabsym.falsifier.metered import metered_attack
from stabsym.falsifier.objective import Objective
from stabsym.falsifier.results import Outcome, Ranges
from stabsym.falsifier.simulation import simulate

MAX_EXAMPLES = 10**7
LEAST_SHARE = 0.1
"""An attack that can use a smaller share of its cases shows nothing."""
_PROBES = 4
_FEWEST_RETRIES, _MOST_RETRIES = 2, 16
"""A script tries this many of the cases that doubles cannot evaluate."""


def require_budget(examples: object, seed: object) -> tuple[int, int]:
    return require_whole("examples", examples, 1, MAX_EXAMPLES), require_whole("seed", seed, 0, 2**63 - 1)


def attack(objective: Objective, examples: int, seed: int) -> Outcome:
    """Search one adversary's cases for a violation of the claim, from that many draws."""
    objective = replace(objective, adversary=objective.adversary.seeded(seed))
    with EXCLUSIVE:
        try:
            match objective.adversary:
                case Continuous():
                    return simulate(objective, examples, seed)
                case Metered():
                    return metered_attack(objective, examples, seed)
            return _attack(objective, examples, seed)
        except Inconclusive as reason:
            return Outcome(obstacle=str(reason))


def _attack(objective: Objective, examples: int, seed: int) -> Outcome:
    adversary, space, searched = objective.adversary, objective.space, Ranges()
    at_stake = 0

    def ratios(batch: Batch) -> Array:
        nonlocal searched, at_stake
        scores = objective.scores(batch)
        searched = objective.widened(searched, scores)
        at_stake += scores.evaluated - scores.vacuous
        return scores.ratios

    def unevaluated(coordinates: Array) -> Array:
        return np.asarray(coordinates[objective.scores(space.decode(coordinates)).unevaluated])

    climber = Climber(space, ratios, adversary.effort(examples), seed)
    if adversary.in_doubles:
        _, batch = objective.admitted(space.decode(climber.scattered(200)))
        by_size = np.argsort(batch["m"])
        adversary.probe(
            batch.select(by_size[np.linspace(0, len(batch) - 1, min(len(batch), _PROBES), dtype=int)])
        )
    drawn = draw(space, examples, seed)
    lost = len(unevaluated(drawn))
    found = judge(objective, [space.case(peak) for peak in climber.peaks(drawn)], seed)
    if lost and not (found.witness or adversary.in_doubles or adversary.simulated):
        # What doubles cannot see, high precision may. Draws favour ties, so these cases are scattered.
        tries = max(_FEWEST_RETRIES, _MOST_RETRIES * lost // len(drawn))
        unseen = unevaluated(climber.scattered(10 * tries))[:tries]
        retried = (judge(objective, [space.case(each)], seed) for each in unseen)
        found = next((each for each in retried if each.witness), found)

    scores = objective.scores(space.decode(climber.scattered(200 if adversary.work < 100 else 30)))
    admitted = ~np.isnan(scores.ratios)
    return replace(
        found,
        examples=climber.accepted - lost,
        rejected=climber.rejected,
        unevaluated=lost,
        admitted=float(np.mean(admitted)),
        evaluated=1 - float(scores.unevaluated.sum() / max(1, admitted.sum())),
        evaluations=climber.evaluations,
        vacuous=bool(searched) and not at_stake,
        searched=searched,
    )


def judge(objective: Objective, cases: list[Case], seed: int) -> Outcome:
    """Decide cases, which come best first, until one gives a witness."""
    if objective.adversary.simulated:
        return _judge_by_counting(objective, cases[0], seed)
    tightness = 0.0
    for case in cases:
        if (tightness and objective.ratio(case) <= min(tightness, 1)) or not (sides := objective.sides(case)):
            continue
        if not sides.violated:
            tightness = max(tightness, sides.ratio)
            continue
        small = _simplified(objective, case, seed)
        for each, its in ((small, objective.sides(small)), (case, sides)):
            if its and its.violated and (witness := objective.witness(its)):
                # A user's fit can be random, or depend on the order of its rows, at this size only.
                objective.adversary.probe(objective.admitted(Batch.of(each))[1])
                growth = tuple(at_the_ends(objective, each))
                return Outcome(max(tightness, sides.ratio, its.ratio), witness, growth=growth)
    return Outcome(tightness)


def _judge_by_counting(objective: Objective, case: Case, seed: int) -> Outcome:
    """Count the failures of one case on fresh samples. Only a confidence interval above δ refutes."""
    if objective.ratio(case) > 1:
        case = _simplified(objective, case, seed, excess=2)  # Only a wide violation shows in a count.
    scores = objective.scores(Batch.of(case))
    if not scores.evaluated:
        return Outcome()
    _, batch = objective.admitted(Batch.of(case))
    with np.errstate(all="ignore"):
        simulation = objective.adversary.count_failures(batch, float(scores.right[0]))
    sides = objective.sides(case) if simulation.refutes else None
    if sides and sides.violated and (witness := objective.witness(sides)):
        return Outcome(sides.ratio, witness, simulation)
    return Outcome(simulation=simulation)


def _simplified(objective: Objective, case: Case, seed: int, excess: float = 1e-3) -> Case:
    """Round a violating case's numbers, while its ratio in doubles exceeds 1 by `excess`, if there is room.

    Where a constant is sought, the simpler case must need nearly as large a constant.
    """
    space, height = objective.space, objective.ratio(case)
    threshold = height * (1 - 3e-7) if objective.claim.constant else 1 + min(excess, 0.8 * (height - 1))
    if not height > threshold:  # Doubles cannot see the violation.
        return case
    if {"kappa", "lambda"} <= (given := case.quantities).keys():
        # Fits depend on κ and λ only through λ/κ², which rounding one at a time cannot see.
        rescaled = Case(given | {"kappa": 1.0, "lambda": given["lambda"] / given["kappa"] ** 2}, case.data)
        inside = all(
            each.low <= rescaled.quantities[each.name] <= each.high for each in space.scales.values()
        )
        case = rescaled if inside and objective.ratio(rescaled) > threshold else case
    case = rounded(space, case, lambda cases: objective.ratios(Batch.of(*cases)) > threshold)
    if objective.claim.constant:
        return case
    return shrink(space, case, lambda each: objective.ratio(each) > threshold, seed)
