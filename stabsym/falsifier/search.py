"""The search for a counterexample to one claim: its budget as attacks, and the finding that they give."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import sympy as sp

from stabsym.core.errors import InputError, option
from stabsym.core.notation import spelt, text
from stabsym.core.parsing import parse_condition, parse_formula
from stabsym.falsifier.adversaries import Adversary
from stabsym.falsifier.attack import LEAST_SHARE, attack
from stabsym.falsifier.claims import Claim
from stabsym.falsifier.confidence import TESTS_PER_ATTACK
from stabsym.falsifier.formulas import LARGEST_CONSTANT, guess, written
from stabsym.falsifier.growth import OPEN_ENDED, RUNGS, Ladder, ladders, sizes_of
from stabsym.falsifier.objective import Objective, objectives
from stabsym.falsifier.results import Best, Finding, Outcome, Ranges, Tried, Witness, shown_ranges, widest
from stabsym.theory.quantities import QUANTITIES, B, M, beta

DRAWS_PER_ATTACK = 100
DRAWS_PER_SIMULATION = 500
_DRAWS_PER_RUNG = 50
_ATTAINED = 0.999
"""A right side that cannot fail is still worth stating, if a left side comes this near to it."""


@dataclass(frozen=True)
class Restatement:
    """A user's own right side and assumptions for a claim, and the constant in it that is sought."""

    formula: str | None = None
    assumptions: tuple[str, ...] = ()
    constant: str | None = None

    def __bool__(self) -> bool:
        return self != Restatement()

    def of(self, claim: Claim) -> Claim:
        """Return the claim as restated. Its own conditions stay."""
        if not self:
            return claim
        # Which adversaries there are depends on whether the formula speaks of B, so both ways are asked.
        every = (each for right in (sp.S.One, B) for each in objectives(replace(claim, right=right)))
        names = [name for each in every for name in each.symbols]
        names = names or [str(each) for each in (*QUANTITIES, beta, *sp.ordered(claim.right.free_symbols))]
        symbols = {name: sp.Symbol(name, positive=True) for name in names}
        assumptions = (*claim.assumptions, *(parse_condition(each, symbols) for each in self.assumptions))
        claim = replace(claim, assumptions=assumptions, by_user=self.formula is not None)
        if self.constant is None:
            return (
                claim if self.formula is None else replace(claim, right=parse_formula(self.formula, symbols))
            )
        name = spelt(self.constant)
        if name in symbols or not name.isidentifier():
            raise InputError(
                f"{name!r} cannot name the constant that is sought. Choose an unused name, such as C."
            )
        constant = sp.Symbol(name, positive=True)
        right = parse_formula(self.formula or "0", symbols | {name: constant})
        if not right.has(constant):
            raise InputError(
                f"The claim must be a formula that holds {name}, such as '{name}*M*kappa^2/(m*lambda)'."
            )
        return replace(claim, right=right, constant=name)


def seeds(seed: int, count: int) -> list[int]:
    return [int(each) for each in np.random.default_rng(seed).integers(2**32, size=count)]


class Search:
    """The adversaries take turns at the budget of draws, and any simulations come last.

    The caller runs the `tasks` in order, and appends each result to `outcomes`, until it is `settled`. Then
    it asks whether the search `goes_on`.
    """

    def __init__(self, claim: Claim, restatement: Restatement, budget: int, seed: int) -> None:
        self.claim, self._restated, self._obstacle = restatement.of(claim), bool(restatement), claim.obstacle
        every = [] if self._obstacle else self._meaningful()
        exact = [each for each in every if each.has_cases and not each.adversary.simulated]
        simulated = [each for each in every if each.has_cases and each.adversary.simulated]
        if every and not exact and not simulated:
            self._give_up(_out_of_reach(every))
        attacks = max(math.ceil(budget / DRAWS_PER_ATTACK), len(exact)) if exact else 0
        turns = [(exact[n % len(exact)], max(1, (budget + n) // attacks)) for n in range(attacks)]
        # A simulation of a user's fit is as long as its draws allow, and any other has a fixed length.
        turns += [
            (each, min(budget, DRAWS_PER_SIMULATION) if each.adversary.in_doubles else 1)
            for each in simulated * math.ceil(budget / DRAWS_PER_SIMULATION)
        ]
        self._objectives, self._seed = [objective for objective, _ in turns], seed
        self._ladders: list[Ladder] | None = None
        self._draws_per_rung = min(budget, _DRAWS_PER_RUNG)
        self.tasks: list[Callable[[], Outcome]] = [
            partial(attack, *turn, own) for turn, own in zip(turns, seeds(seed, len(turns)), strict=True)
        ]
        self.outcomes: list[Outcome] = []
        self.tests = TESTS_PER_ATTACK * sum(each.simulated or each.in_doubles for each in self._adversaries)
        if self.claim.constant:
            self.tests += TESTS_PER_ATTACK * RUNGS * max(map(len, map(sizes_of, every)), default=0)

    @property
    def _adversaries(self) -> list[Adversary]:
        return [each.adversary for each in self._objectives]

    @property
    def _witnesses(self) -> list[Witness]:
        return [each.witness for each in self.outcomes if each.witness]

    def goes_on(self) -> bool:
        """Add the attacks that show whether a constant levels off, and return whether there are any."""
        if self.settled or not (self.claim.constant and self._witnesses):
            return False
        if self._ladders is None:
            played = list(zip(self._objectives, self.outcomes, strict=True))
            hardest, _ = max(played, key=lambda pair: self._constant(pair[1]))
            self._ladders = list(ladders(hardest, widest(o.searched for by, o in played if by is hardest)))
        for objective in filter(None, (each.next_attack(self._witnesses) for each in self._ladders)):
            self._objectives.append(objective)
            seed = seeds(self._seed, len(self._objectives))[-1]
            self.tasks.append(partial(attack, objective, self._draws_per_rung, seed))
        return len(self.tasks) > len(self.outcomes)

    def _give_up(self, reason: str) -> None:
        """Refuse what a user has just typed. A record's own trouble must not end a run of many claims."""
        if self._restated:
            raise InputError(reason)
        self._obstacle = reason

    def _meaningful(self) -> list[Objective]:
        """Return the objectives that define every symbol. A table of losses has no λ, for instance."""
        every = list(objectives(self.claim))
        meaningful = [each for each in every if not each.undefined]
        if not meaningful:
            nearest = min(every, key=lambda each: len(each.undefined))
            self._give_up(
                f"{self.claim.name} needs {', '.join(sorted(nearest.undefined))}, which "
                f"{nearest.adversary.title} does not define. Write it with {', '.join(nearest.symbols)}."
            )
        return meaningful

    def _constant(self, outcome: Outcome) -> float:
        """Return the value of the sought constant at which the outcome's witness breaks the claim, or 0."""
        return (
            outcome.witness.quantities[self.claim.constant] if outcome.witness and self.claim.constant else 0
        )

    @property
    def settled(self) -> bool:
        """Whether it is refuted. Where a constant is sought, that takes a case that no constant mends."""
        if not (self.outcomes and self.outcomes[-1].witness):
            return False
        return not self.claim.constant or self._constant(self.outcomes[-1]) > LARGEST_CONSTANT / 2

    def finding(self) -> Finding:
        claim, played = self.claim, list(zip(self._adversaries, self.outcomes, strict=False))
        sound = [(by, outcome) for by, outcome in played if _shows_something(outcome, by.simulated)]
        counted = [(by, o) for by, o in sound if o.witness or not o.vacuous or o.tightness >= _ATTAINED]
        outcomes = [outcome for _, outcome in counted]
        drawn = [outcome for by, outcome in played if not (by.simulated or outcome.obstacle)] or self.outcomes
        simulations = [each.simulation for each in outcomes if each.simulation]
        hardest = max(simulations, key=lambda each: (each.refutes, each.tightness), default=None)
        # A simulated quantile is noisy, so it is the tightness only where there is no exact one.
        estimate = hardest.tightness if hardest and all(by.simulated for by, _ in counted) else 0.0
        worst = max(outcomes, key=lambda each: (self._constant(each), bool(each.witness)), default=Outcome())
        best = self._best(worst) if claim.constant and worst.witness and not self.settled else None
        ranges: dict[tuple[str, str, bool], list[Ranges]] = {}
        for by, outcome in counted:
            met = {name: (v, v) for name, v in outcome.witness.quantities.items()} if outcome.witness else {}
            method = by.method + (" in doubles" if by.in_doubles else "")
            ranges.setdefault((by.title, method, by.in_doubles), []).append(
                widest([outcome.searched, {n: v for n, v in met.items() if n in (outcome.searched or met)}])
            )
        return Finding(
            name=claim.name,
            statement=claim.statement
            + (", ignoring its assumptions in words" if claim.unread and played else ""),
            right=claim.right,
            assumptions=tuple(map(written, claim.shared_conditions)),
            setting=claim.setting,
            adversaries=tuple(Tried(a, b, widest(each), c) for (a, b, c), each in ranges.items()),
            tightness=worst.tightness if best else max([estimate, *(each.tightness for each in outcomes)]),
            examples=sum(each.examples for each in drawn),
            rejected=sum(each.rejected for each in drawn),
            unevaluated=sum(each.unevaluated for each in drawn),
            evaluations=sum(each.evaluations for each in self.outcomes),
            witness=worst.witness,
            simulation=hardest,
            best=best,
            notes=next((each.notes for each in (worst, *self.outcomes) if each.notes), ()),
            reason=_unsteady(best)
            if best
            else self._doubt(bool(worst.witness), bool(outcomes), [o for _, o in sound]),
        )

    def _best(self, worst: Outcome) -> Best:
        """Return the constant that the worst outcome needs, and how that was still growing."""
        climbed = filter(None, (each.growth(self._witnesses) for each in self._ladders or ()))
        growth = tuple({each.size: each for each in (*worst.growth, *climbed)}.values())
        least, simulated = self._constant(worst), self._adversaries[self.outcomes.index(worst)].simulated
        if simulated:
            # A race does not push the other quantities to their worst, so what they add may pass for m's.
            growth = tuple(each for each in growth if each.size not in OPEN_ENDED) or growth
        # A confidence bound lies well below the truth, so a simple number near it would be a false guess.
        guessed = None if growth or simulated else guess(least)
        return Best(str(self.claim.constant), least, guessed, growth, simulated)

    def _doubt(self, violated: bool, searched: bool, sound: list[Outcome]) -> str | None:
        """Say why the search is inconclusive, if it is. The `sound` attacks had cases, if vacuous ones."""
        claim = self.claim
        if violated and claim.unread:
            return (
                "The case below breaks the formula, but it may also break an assumption that the search "
                f"cannot read: {' '.join(claim.unread)} "
                "State each as a condition, or drop it if the case meets it."
            )
        if not violated and (doubts := [each.doubt for each in self.outcomes if each.doubt]):
            return doubts[0]
        if not violated and any(each.simulation and each.simulation.refutes for each in self.outcomes):
            return "A simulation broke the claim, but no script could confirm that. Try another seed."
        if searched:
            return (
                f"No case that was tried needs any {claim.constant}."
                if claim.constant and not violated
                else None
            )
        if sound:
            return _vacuous(claim, widest(each.searched for each in sound))
        if obstacles := [each for each in (self._obstacle, *(o.obstacle for o in self.outcomes)) if each]:
            return obstacles[-1]  # A simulation comes last, and asks the least of a fit.
        if (admitted := max(outcome.admitted for outcome in self.outcomes)) >= LEAST_SHARE:
            return "Nearly every case is lost in rounding, so it could not be evaluated. Allow milder values."
        self._give_up(
            f"Only {admitted:.1%} of the cases meet the assumptions of {claim.name} and give its formula "
            "a real value: too few to show anything. Loosen the assumptions, or limit single symbols, as in "
            "'m <= 10': that narrows the search and rejects nothing."
        )
        return self._obstacle


def _shows_something(outcome: Outcome, simulated: bool) -> bool:
    enough = min(outcome.admitted, outcome.evaluated) >= LEAST_SHARE and bool(outcome.searched)
    return bool(outcome.witness or (enough and (outcome.simulation or not simulated)))


def _unsteady(best: Best) -> str | None:
    if not best.growth:
        return None
    first = best.growth[0]
    inner, outer = first.needed[0][0], first.needed[-1][0]
    end = "<= 100" if first.size in OPEN_ENDED else f"{'<=' if inner < outer else '>='} {outer:g}"
    limit = option("assume", f"{first.size} {end}")
    return " ".join([*map(str, best.growth), f"Mend the rate, or limit the claim, as with {limit}."])


def _vacuous(claim: Claim, searched: Ranges) -> str:
    ceiling = (claim.measurement.ceiling * M) ** (1 + claim.measurement.squared)
    return (
        f"Nothing could have refuted it. With losses in [0, M] the left side is at most {text(ceiling)}, and "
        f"the right side was never below that, for {shown_ranges(searched)}. Sharpen the claim or, if it "
        f"says something elsewhere, as at a larger m, move the search there with {option('assume')}."
    )


def _out_of_reach(every: list[Objective]) -> str:
    spaces = (each.whole_space.scales for each in every)
    ranges = widest({name: (scale.low, scale.high) for name, scale in each.items()} for each in spaces)
    conditions = " and ".join(map(written, every[0].conditions))
    return f"No case of {every[0].claim.name} meets {conditions}. The search covers {shown_ranges(ranges)}."
