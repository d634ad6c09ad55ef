"""Many questions at once.

Intervals of floats settle almost every element. Those that they leave open go to
double-doubles, and then to the certified scalar route, so sample sizes equal the scalar ones.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import mpmath
import numpy as np
import sympy as sp
from numpy.typing import NDArray

from stabsym.core.floats import Boxes, around, evaluate
from stabsym.core.rounding import double_above, double_below
from stabsym.solving.arrays.batch import Batch, Rows
from stabsym.solving.arrays.inequalities import BLOCK
from stabsym.solving.arrays.routes import Found, Route, routes, sides
from stabsym.solving.arrays.searches import TOLERANCE
from stabsym.solving.assumptions import assumptions
from stabsym.solving.exact.answers import Answer, likely_direction
from stabsym.solving.question import OPTIMUM, UNKNOWNS, Direction, Question
from stabsym.theory.quantities import delta, epsilon
from stabsym.theory.records import Bound
from stabsym.theory.trust import Trust, weakest

_NO_ROWS = np.arange(0)


@dataclass(frozen=True, eq=False)
class Solutions:
    """The best answer for each element of the broadcast inputs."""

    value: NDArray[np.float64]
    """On the safe side. It is inf, or 0 if the largest value is sought, where no double meets the target."""
    until: NDArray[np.float64]
    """The upper end of the window in which the bound holds; inf where it holds for good."""
    vacuous: NDArray[np.bool_]
    assumptions: tuple[str, ...]
    _names: tuple[str, ...]
    _trusts: tuple[Trust, ...]
    _largest: NDArray[np.bool_]
    _winners: NDArray[np.uint8]

    @property
    def bound(self) -> NDArray[np.str_]:
        """The name of the bound behind each value."""
        return np.asarray(np.array(self._names)[self._winners])

    @property
    def trust(self) -> NDArray[np.str_]:
        """What each value rests on."""
        return np.asarray(np.array(self._trusts, str)[self._winners])

    @property
    def direction(self) -> NDArray[np.str_]:
        return np.where(self._largest, Direction.LARGEST, Direction.LEAST)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.value, dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        trust = weakest(self._trusts)
        return f"Solutions({self.value!r}{'' if trust.is_checked else f', {trust}'})"


def solve_arrays(
    question: Question,
    given: Mapping[str, object],
    scalar: Callable[[Bound, dict[sp.Symbol, Fraction]], Answer],
) -> Solutions:
    """Each route runs only on the rows that are still open, and where its bound might still win."""
    contest = _Contest(question, Batch(question, given))
    pending: dict[Bound, list[Rows]] = {bound: [_NO_ROWS] for bound in question.contenders}
    leaders = question.contenders
    for block in _blocks(np.arange(contest.batch.size)):
        standard = _Standard(contest, block)
        for bound in leaders:
            rows = standard.unbeaten(bound)
            pending[bound].append(contest.run(bound, routes(question, bound)[:1], rows, finely=False))
            if 8 * len(rows) > len(block) and bound is not leaders[-1]:
                standard.renew()
        # An early good answer spares the other bounds their search.
        wins = np.bincount(contest.winners[block], minlength=len(leaders))
        leaders = tuple(question.contenders[number] for number in np.argsort(-wins, kind="stable"))
    left = {bound: np.concatenate(rows) for bound, rows in pending.items()}
    for bound in leaders:
        ways = routes(question, bound)
        for tried, finely in ((ways[:1], True), (ways[1:], False), (ways[1:], True)):
            blocks = (contest.unbeaten(bound, block) for block in _blocks(left[bound]))
            left[bound] = np.concatenate([_NO_ROWS, *(contest.run(bound, tried, b, finely) for b in blocks)])
    for bound in leaders:
        for row in contest.unbeaten(bound, left[bound]):
            contest.enter(row, scalar(bound, contest.batch.exact(row)))
    contest.batch.require_attainable(contest.value)
    return contest.solutions()


def _blocks(rows: Rows) -> Iterator[Rows]:
    return (rows[start : start + BLOCK] for start in range(0, len(rows), BLOCK))


class _Contest:
    """The best answer so far in each row. The fields are those of `Found`."""

    def __init__(self, question: Question, batch: Batch) -> None:
        self.question, self.batch = question, batch
        self.value, self.until, self.score = np.full((3, batch.size), np.inf)
        self.winners = np.zeros(batch.size, np.uint8)
        self.largest = np.zeros(batch.size, bool)

    def run(self, bound: Bound, ways: Sequence[Route], rows: Rows, finely: bool) -> Rows:
        """Enter the answers that floats settle, and return the other rows."""
        for route in ways:
            if not len(rows):
                break
            columns = self.batch.fine(rows) if finely else self.batch.doubles(rows)
            with np.errstate(all="ignore"):
                found = Found._make(np.broadcast_to(part, len(rows)) for part in route(columns))
            settled = ~np.isnan(found.value) & ~np.isnan(found.score)
            settled &= np.broadcast_to(self.batch.applies[bound], self.batch.size)[rows]
            reached = settled & (found.value < np.inf)
            self._offer(bound, rows[reached], Found._make(part[reached] for part in found))
            rows = rows[~settled]
        return rows

    def unbeaten(self, bound: Bound, rows: Rows) -> Rows:
        return _Standard(self, rows).unbeaten(bound)

    def enter(self, row: Any, answer: Answer) -> None:
        if answer.value is None:
            return
        largest = answer.direction is Direction.LARGEST and self.question.unknown != OPTIMUM
        value = (double_below if answer.direction is Direction.LARGEST else double_above)(
            Fraction(answer.value)
        )
        until = double_below(Fraction(answer.window[1])) if answer.window else np.inf
        score = answer.objective or (-value if largest else value)
        if self.question.variable == delta:
            score = float(mpmath.log(mpmath.mpf(answer.safe)))
        found = Found._make(np.array([part]) for part in (value, score, until, largest))
        self._offer(answer.bound, np.array([row]), found)

    def _offer(self, bound: Bound, rows: Rows, found: Found) -> None:
        """As for one question: least, largest, then a window; best score; longest window; first bound."""
        value, score, until, largest = found
        number, longest = self.question.contenders.index(bound), self.until[rows]
        better = number < self.winners[rows]
        for new, old in (
            (-until, -longest),
            (score, self.score[rows]),
            (largest, self.largest[rows]),
            (until < np.inf, longest < np.inf),
        ):
            better = (new < old) | ((new == old) & better)
        better |= self.value[rows] == np.inf
        rows = rows[better]
        self.value[rows], self.until[rows], self.score[rows] = value[better], until[better], score[better]
        self.winners[rows], self.largest[rows] = number, largest[better]

    def solutions(self) -> Solutions:
        question, shape = self.question, self.batch.shape
        known = self.batch.columns | {question.variable: self.value}
        vacuous = np.asarray(known.get(delta, np.zeros(())) >= 1)
        if question.vacuous_from.free_symbols <= known.keys():
            with np.errstate(all="ignore"):
                gap = (
                    self.score if question.unknown == OPTIMUM else evaluate(question.resolved(epsilon), known)
                )
                vacuous = vacuous | ~(gap < evaluate(question.vacuous_from, known) * (1 - TOLERANCE))
        missed = np.isinf(self.value)
        if (
            question.unknown not in (*UNKNOWNS, OPTIMUM)
            and likely_direction(question, question.contenders[0]) is Direction.LARGEST
        ):
            self.largest |= missed
        return Solutions(
            np.where(missed & self.largest, 0, self.value).reshape(shape),
            self.until.reshape(shape),
            (vacuous & ~missed).reshape(shape),
            assumptions(question),
            tuple(bound.name for bound in question.contenders),
            tuple(question.standing(bound).trust for bound in question.contenders),
            self.largest.reshape(shape),
            self.winners.reshape(shape),
        )


class _Standard:
    """The lasting answers in some rows, as they once stood. A bound that surely fails there cannot win.

    The bounds share most of their arithmetic, so one standard serves many for little more than one.
    """

    def __init__(self, contest: _Contest, rows: Rows) -> None:
        self._contest, self._rows = contest, rows
        self._boxes: Boxes | None = None
        self.renew()

    def renew(self) -> None:
        question, best = self._contest.question, self._contest.value[self._rows]
        self._lasting = (best < np.inf) & (self._contest.until[self._rows] == np.inf)
        self._lasting &= ~self._contest.largest[self._rows] & (question.unknown != OPTIMUM)
        if self._lasting.any():
            given = self._boxes or Boxes.of(self._contest.batch.doubles(self._rows).doubles)
            self._boxes = given.moved(question.variable, around(np.where(self._lasting, best, 1)))

    def unbeaten(self, bound: Bound) -> Rows:
        if self._boxes is None:
            return self._rows
        gap, target = map(self._boxes, sides(self._contest.question, bound))
        return self._rows.compress(~(self._lasting & (gap[0] > target[1])))
