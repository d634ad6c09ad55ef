"""Whether the constant that a claim needs levels off as a size grows, and the true rate if it does not.

A size is any whole quantity, such as m, T or a number of neighbours. The adversary that needed the largest
constant attacks again near the largest size that it reached. If the constant is clearly larger there than at
any smaller size so far, it also attacks two smaller sizes, so that a rise is not put down to the rate when
those were only searched less.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import sympy as sp

from stabsym.core.notation import text
from stabsym.falsifier.cases import Case, Count
from stabsym.falsifier.formulas import limits
from stabsym.falsifier.objective import Objective
from stabsym.falsifier.results import Growth, Ranges, Witness

OPEN_ENDED = ("m", "T", "features")
"""The sizes that are no learner's own. A search can stop short of their ends, so ladders judge them."""
RUNGS = 3
_LEAST_STRIDE = 4
"""The least factor between the sizes of two rungs."""
_RISE = 1.1
"""A constant that grows by less than this factor over the last rung has levelled off."""
_STEADY = 0.7
"""The least ratio of the last rise to the one before, for a wrong rate. For a logarithm it is 1, and for a
constant that nears its limit as 1/√m does it is at most 1/2."""
_SUSTAINED = 0.8
"""The least ratio of the last power of the size to the one before, for a wrong rate that is a power."""


class Need(NamedTuple):
    constant: float
    size: float


@dataclass
class Ladder:
    """The attacks on one size. `rungs` are its values, the largest first, and `tried` have had a turn."""

    objective: Objective
    size: str
    rungs: list[int]
    tried: int = 0

    def next_attack(self, witnesses: Sequence[Witness]) -> Objective | None:
        """Return the objective at the next rung, or None if the witnesses so far settle the matter."""
        if self.tried == RUNGS or (self.tried and not self._rises(witnesses)):
            return None
        claim, size, rung = self.objective.claim, sp.Symbol(self.size, positive=True), self.rungs[self.tried]
        near = [sp.Ge(size, rung // 2, evaluate=False), sp.Le(size, rung, evaluate=False)]
        near += self._held(witnesses) if self.tried else ()
        self.tried += 1
        return replace(self.objective, claim=replace(claim, assumptions=(*claim.assumptions, *near)))

    def _held(self, witnesses: Sequence[Witness]) -> Iterator[sp.Rel]:
        """Keep a learner's own sizes as in the hardest case, so that this size is not blamed for theirs."""
        constant = str(self.objective.claim.constant)
        hardest = max((each.quantities for each in witnesses), key=lambda each: each[constant])
        for name in sizes_of(self.objective):
            if name in hardest and name not in (self.size, *OPEN_ENDED):
                yield sp.Eq(sp.Symbol(name, positive=True), int(hardest[name]), evaluate=False)

    def growth(self, witnesses: Sequence[Witness]) -> Growth | None:
        """Return how the constant grows, or None if it has levelled off."""
        if not self._rises(witnesses):
            return None
        last, middle, first = needs = self._needs(witnesses)
        shown = tuple((each.size, each.constant) for each in dict.fromkeys(needs[::-1]) if each.constant)
        before, after = middle.constant - first.constant, last.constant - middle.constant
        if not 0 < _RISE * first.constant < middle.constant or after < _STEADY * before:
            return Growth(self.size, shown)
        power = _power(middle, last)
        if 0.2 < power < _SUSTAINED * _power(first, middle):
            return Growth(self.size, shown)  # It bends over, as m/(m + 2000) does.
        size, claim = sp.Symbol(self.size, positive=True), self.objective.claim
        factor = sp.log(size) if after < before / _STEADY and power < 0.2 else size ** _simple(power)
        constant = sp.Symbol(str(claim.constant), positive=True)
        return Growth(self.size, shown, power, text(claim.right.xreplace({constant: constant * factor})))

    def _rises(self, witnesses: Sequence[Witness]) -> bool:
        last, middle, _ = self._needs(witnesses)
        return last.constant > _RISE * middle.constant

    def _needs(self, witnesses: Sequence[Witness]) -> list[Need]:
        """Return the largest constant at any size, and then at the sizes up to each lower rung."""
        name, given = str(self.objective.claim.constant), (each.quantities for each in witnesses)
        needs = [Need(each[name], each[self.size]) for each in given if self.size in each]
        return [
            max((each for each in needs if each.size <= rung), default=Need(0, rung))
            for rung in (math.inf, *self.rungs[1:])
        ]


def sizes_of(objective: Objective) -> list[str]:
    return [name for name, scale in objective.space.scales.items() if isinstance(scale, Count)]


def ladders(objective: Objective, searched: Ranges) -> Iterator[Ladder]:
    """Yield one for each size that has a wide range, and that the claim does not limit from above."""
    for name in (name for name in sizes_of(objective) if name in searched):
        low, top = objective.space.scales[name].low, searched[name][1]
        stride = max(_LEAST_STRIDE, (top / low) ** (1 / (RUNGS + 1)))
        rungs = [round(top / stride**n) for n in range(RUNGS)]
        if rungs[-1] >= low and limits(name, objective.conditions)[1] == math.inf:
            yield Ladder(objective, name, rungs)


def at_the_ends(objective: Objective, case: Case) -> Iterator[Growth]:
    """Yield each quantity at the end of whose range the case lies, with the constant still growing."""
    for name, scale in objective.whole_space.scales.items() if objective.claim.constant else ():
        value, (least, most) = case.quantities[name], limits(name, objective.conditions)
        is_last = value > scale.high / _RISE and most == math.inf
        is_first = value < _RISE * scale.low and least < 0 and not (isinstance(scale, Count) and value == 1)
        if name in OPEN_ENDED or scale.high < _LEAST_STRIDE * scale.low or not (is_last or is_first):
            continue
        inner = value / 2 if is_last else 2 * value
        inner = round(inner) if isinstance(scale, Count) else inner
        less, more = (
            objective.ratio(Case(case.quantities | {name: each}, case.data)) for each in (inner, value)
        )
        if more > _RISE * less:
            yield Growth(name, ((inner, less), (value, more)))


def _power(small: Need, large: Need) -> float:
    """Return the power of the size by which the constant grew."""
    return math.log(large.constant / small.constant) / math.log(large.size / small.size)


def _simple(power: float) -> sp.Rational:
    """Round a measured power to a fraction such as 1/2 or 2/3 if one is near, and otherwise to two digits."""
    near = sp.Rational(power).limit_denominator(4)
    return near if abs(near - power) < 0.05 * min(1, 2 * power) else sp.Rational(f"{power:.2g}")
