"""Array inputs: checked, broadcast, and readable as doubles, as double-doubles or exactly."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np
import sympy as sp
from numpy.typing import NDArray

from stabsym.core.double_doubles import Ball, Balls
from stabsym.core.errors import InputError
from stabsym.core.floats import Box, Floats, bracket
from stabsym.core.intervals import slack
from stabsym.solving.question import Condition, Question, Role, argument
from stabsym.theory.quantities import Quantity, m

Rows = NDArray[np.intp]
_SMALLEST = 1e-300


@dataclass(frozen=True)
class Inputs:
    """The given numbers in some rows, as flat arrays. A scalar stays a scalar."""

    doubles: dict[sp.Symbol, Floats]
    """NaN stands for a number that a double cannot hold."""
    fine: dict[sp.Symbol, Ball] | None = None
    """The same as double-doubles, on the second try."""

    def bracket(self, expression: sp.Expr) -> Box:
        box = bracket(expression, self.doubles)
        return box if self.fine is None else narrowed(box, Balls(self.fine)(expression))


def narrowed(box: Box, ball: Ball) -> Box:
    """Return the ball's ends where it has them, and otherwise the box's."""
    ends = ball.box()
    return np.where(np.isnan(ends), box, ends)


class Batch:
    """The given numbers of many questions, one question a row. Bad elements raise InputError."""

    def __init__(self, question: Question, given: Mapping[str, object]) -> None:
        given = {name: value for name, value in given.items() if name not in question.scheduled}
        given |= {symbol.name: value for symbol, value in question.defaults().items()}
        for name in (name for name, value in given.items() if _has_masked(value)):
            raise InputError(
                f"{argument(name)} has masked elements, and an answer has no mask. "
                "Fill them with .filled(value), or leave those rows out."
            )
        try:
            # A list may mix floats, fractions and text, which NumPy would coerce.
            arrays = {n: np.asarray(v, None if hasattr(v, "__array__") else object) for n, v in given.items()}
            self.shape = np.broadcast_shapes(*(array.shape for array in arrays.values()))
        except ValueError as error:
            raise InputError(f"The quantities do not broadcast together: {error}") from None
        self.size = math.prod(self.shape)
        self._question = question
        self._originals = {name: np.broadcast_to(array, self.shape) for name, array in arrays.items()}
        self.columns: dict[sp.Symbol, Floats] = {}
        for name, array in arrays.items():
            quantity = question.quantities[name]
            doubles = _doubles(quantity, array)
            flat = doubles.reshape(()) if doubles.size == 1 else np.broadcast_to(doubles, self.shape).ravel()
            self.columns[quantity.symbol] = flat
        self.applies = {
            bound: self._surely(question.posed(bound).preconditions) for bound in question.contenders
        }
        """For each bound, the rows where the floats show that its conditions hold."""
        fine = reduce(np.logical_or, self.applies.values())
        for row in np.flatnonzero(~np.broadcast_to(fine, self.size)):
            self.exact(row)  # It refuses a row that is really wrong.

    def _surely(self, conditions: list[Condition]) -> NDArray[np.bool_]:
        """Find the rows that meet the conditions. One on scalars is decided exactly, as ties are common."""
        met = np.ones((), bool)
        for condition in conditions:
            relation = condition.resolved
            if self.size and not any(self.columns[symbol].ndim for symbol in relation.free_symbols):
                met = met & (condition.breach(self.exact(0)) is None)
            elif relation.is_Equality:
                return np.zeros((), bool)
            elif condition.role is Role.SIZE:
                met = met & (self.columns[m] >= int(relation.rhs))
            else:
                low = bracket(slack(relation), self.columns)[0]
                met = met & (low > 0 if isinstance(relation, sp.Lt | sp.Gt) else low >= 0)
        return met

    def require_attainable(self, answers: Floats) -> None:
        """Refuse the batch if, at some row's answer, no problem meets its assumptions."""
        question, is_found = self._question, np.isfinite(answers)
        known = self.columns | {question.variable: np.where(is_found, answers, 1)}
        for condition in question.checked_at_answer:
            is_sure = bracket(slack(condition.resolved), known)[0] >= 0
            for row in np.flatnonzero(is_found & ~is_sure):
                question.require_attainable(self.exact(row), Fraction(answers[row]))

    def doubles(self, rows: slice | Rows) -> Inputs:
        return Inputs({symbol: each[rows] if each.ndim else each for symbol, each in self.columns.items()})

    def fine(self, rows: Rows) -> Inputs:
        """Read the rows again, as double-doubles."""
        doubles, balls = self.doubles(rows).doubles, {}
        for name, array in self._originals.items():
            quantity = self._question.quantities[name]
            elements = array.flat[rows if doubles[quantity.symbol].ndim else rows[:1]]
            balls[quantity.symbol] = (
                Ball.of_decimals(elements)
                if elements.dtype == np.float64
                else Ball.of_fractions(list(map(quantity.read, elements)))
            )
        return Inputs(doubles, balls)

    def exact(self, row: Any) -> dict[sp.Symbol, Fraction]:
        return self._question.read({name: array.flat[row] for name, array in self._originals.items()})


def _has_masked(value: object) -> bool:
    """Whether an element is masked. NumPy would drop the mask, and use what lies under it."""
    return any(map(_has_masked, value)) if isinstance(value, list | tuple) else np.ma.is_masked(value)


def _double(value: Fraction) -> float:
    """Return the nearest double, or NaN. A whole one counts as exact, so it cannot stand for a fraction."""
    is_held = _SMALLEST < value < 1 / _SMALLEST
    return float(value) if is_held and (value.denominator == 1 or not float(value).is_integer()) else np.nan


def _doubles(quantity: Quantity, array: NDArray[Any]) -> Floats:
    if array.dtype != np.float64 and array.dtype.kind not in "iu":
        return np.array([_double(quantity.read(one)) for one in array.flat]).reshape(array.shape)
    doubles = array.astype(np.float64, copy=False)
    valid = (doubles > 0) & (doubles < (1 if quantity.below_one else np.inf))
    if quantity.whole:
        valid &= doubles == np.floor(doubles)
    if not valid.all():
        quantity.read(array[~valid][0])
    return np.where(doubles < _SMALLEST, np.nan, doubles) if doubles.min(initial=1) < _SMALLEST else doubles
