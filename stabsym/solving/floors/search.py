"""The largest sample size at which a hard distribution breaks the promise.

Doubles propose a size and a distribution, and nothing rests on them: intervals must confirm the failure.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction

import numpy as np
import sympy as sp
from numpy.typing import NDArray

from stabsym.core.floats import evaluate
from stabsym.core.intervals import Unsure, enclose, fraction, slack
from stabsym.core.numbers import DOWN, rounded
from stabsym.solving.floors.admissible import NoFloor, admissible
from stabsym.solving.floors.floor import LARGEST_SIZE, Floor, Witness, shortest_above
from stabsym.solving.floors.proposals import NOTHING, Proposal, propose
from stabsym.solving.question import Question, Values
from stabsym.theory.hard import tails
from stabsym.theory.hard.distributions import GapLaw, K, p
from stabsym.theory.quantities import delta, epsilon, m

_SPARES = (1e-7, 3e-4, 1e-2, 1.0)
"""By what share the odds of failure are raised above those of δ. A long sum needs more to be confirmed."""
_ZOOMS = 14


def find_floor(question: Question, values: Values) -> Floor:
    """Return the highest floor of any admissible distribution, or raise NoFloor with the reason."""
    witnesses = [_Search(question, values, hard).witness() for hard in admissible(question)]
    if not any(witnesses):
        raise NoFloor("the search met no distribution that breaks the promise under these assumptions")
    return Floor(max(filter(None, witnesses), key=lambda witness: witness.m))


def hardest_gaps(question: Question, points: Iterable[Mapping[sp.Symbol, float]]) -> NDArray[np.float64]:
    """Estimate, for a plot, a gap at each point that is reached with probability δ or more."""
    known = admissible(question)

    def hardest(point: Mapping[sp.Symbol, float]) -> float:
        values = {symbol: Fraction(value) for symbol, value in point.items()}
        searches = (_Search(question, values, hard) for hard in known)
        return max(each.hardest(int(point[m]), _SPARES[0], zooms=6).gap for each in searches)

    return np.array([hardest(point) if point[m] <= LARGEST_SIZE else math.nan for point in points])


class _Search:
    def __init__(self, question: Question, values: Values, hard: GapLaw) -> None:
        self.hard, self.values = hard, values
        self.epsilon, self.delta = question.resolved(epsilon), question.resolved(delta)
        self.doubles = {symbol: float(min(value, Fraction(10) ** 300)) for symbol, value in values.items()}

    def witness(self) -> Witness | None:
        sizes = sorted({*range(1, 8), *(2**k for k in range(3, LARGEST_SIZE.bit_length(), 2)), LARGEST_SIZE})
        for spare in _SPARES:
            # From the top, since on a schedule the promise can fail, hold and fail again.
            failing = next((size for size in reversed(sizes) if self._fails(size, spare, zooms=2)), None)
            if failing is None:
                return None
            for size in self._last_failing(failing, spare):
                if found := self._confirmed(size, spare):
                    return found
        return None

    def hardest(self, size: int, spare: float, zooms: int = _ZOOMS) -> Proposal:
        known = self.doubles | {m: float(size)}
        with np.errstate(all="ignore"):
            inequalities = (each for each in self.hard.conditions if not each.is_Equality)
            if not all(evaluate(slack(each), known) >= 0 for each in inequalities):
                return NOTHING
            return propose(self.hard, known, float(evaluate(self.delta, known)), spare, zooms)

    def _fails(self, size: int, spare: float, zooms: int = _ZOOMS) -> bool:
        with np.errstate(all="ignore"):
            target = float(evaluate(self.epsilon, self.doubles | {m: float(size)}))
        return self.hardest(size, spare, zooms).gap > target * (1 + 1e-9)

    def _last_failing(self, failing: int, spare: float) -> Iterator[int]:
        """Yield the last size that fails, and then smaller ones, in case doubles were wrong about it."""
        holding = failing
        while failing < LARGEST_SIZE and self._fails(holding := min(2 * failing, LARGEST_SIZE), spare):
            failing = holding
        while holding - failing > 1 + failing // 10**7:
            middle = (failing + holding) // 2
            failing, holding = (middle, holding) if self._fails(middle, spare) else (failing, middle)
        yield failing
        if spare == _SPARES[-1]:
            yield from (failing >> shift for shift in (1, 2, 4, 8) if failing >> shift)

    def _confirmed(self, size: int, spare: float) -> Witness | None:
        proposal = self.hardest(size, spare)
        if not 0 < proposal.share < 1:
            return None
        known = {**self.values, m: Fraction(size)}
        slopes = (Fraction(rounded(each, 6)) for each in proposal.shape)
        chosen = dict(zip(self.hard.shape, slopes, strict=True))
        chosen = {p: self._short_share(size, proposal), **chosen}
        # A shorter p can leave the count far above the mean, and the sum is finest where it starts.
        mean = size * chosen[p]
        count = min(proposal.count, math.ceil(mean + 10 * math.sqrt(mean * (1 - chosen[p])) + 10))
        try:
            limits = (self.epsilon, self.delta, self.hard.largest_loss)
            target, chance, largest = (_at_least(each, known) for each in limits)
            failure = tails.confirm(self.hard, known | chosen | {K: Fraction(count)}, target, chance, largest)
        except Unsure:
            return None
        if failure is None:
            return None
        return Witness(
            size,
            self.hard.name,
            self.hard.description,
            {symbol.name: value for symbol, value in chosen.items()},
            failure.cloud,
            shortest_above(failure.chance, chance),
            (failure.spans[-1][0], failure.spans[0][1]),
        )

    def _short_share(self, size: int, proposal: Proposal) -> Fraction:
        """Round p to few digits. Rounding it down makes the failure likelier, but the gap smaller."""
        known = (
            self.doubles
            | {m: size, K: proposal.count}
            | dict(zip(self.hard.shape, proposal.shape, strict=True))
        )
        needed = (proposal.gap + evaluate(self.epsilon, known)) / 2
        shares = [Fraction(rounded(proposal.share, digits, DOWN)) for digits in range(3, 18)]
        return next(
            (each for each in shares if tails.gap(self.hard, known | {p: float(each)}) > needed), shares[-1]
        )


def _at_least(formula: sp.Expr, values: Values) -> Fraction:
    return values[formula] if formula in values else fraction(enclose(formula, values).b)
