"""Many questions at once.

Floats with a known rounding error settle almost every element. Those that they leave open go to
extended precision, and then to the certified scalar route, so sample sizes equal the scalar ones.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
import sympy as sp
from numpy.typing import NDArray

from stabsym.errors import InputError
from stabsym.inputs.numbers import exact
from stabsym.solving.answers import Answer
from stabsym.solving.closed_form import invert, minimiser
from stabsym.solving.floats import Floats, bracket, evaluate
from stabsym.solving.intervals import double_above, slack
from stabsym.solving.monotone import falls_with_m, levels, with_levels
from stabsym.solving.optimum import objective
from stabsym.solving.question import OPTIMUM, Question
from stabsym.solving.solution import assumptions
from stabsym.theory.quantities import delta, epsilon, lam, m
from stabsym.theory.records import Bound

EXACT_BELOW = 10**12
"""Sample sizes below this are the least; above it they are never too small."""
_TOLERANCE = 1e-12
"""How far above the true value a real answer may be, relatively."""
_BLOCK = 2**15
Columns = Mapping[sp.Symbol, Floats]
Kind = type[np.floating[Any]]


@dataclass(frozen=True, eq=False)
class Solutions:
    """The best answer for each element of the broadcast inputs."""

    value: NDArray[np.float64]
    """On the safe side; inf where the target is out of reach."""
    until: NDArray[np.float64]
    """The upper end of the window in which the bound holds; inf where it holds for good."""
    vacuous: NDArray[np.bool_]
    assumptions: tuple[str, ...]
    _names: tuple[str, ...]
    _winners: NDArray[np.uint8]

    @property
    def bound(self) -> NDArray[np.str_]:
        """The name of the bound behind each value."""
        return np.asarray(np.array(self._names)[self._winners])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.value, dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        return f"Solutions({self.value!r})"


def solve_arrays(
    question: Question,
    given: Mapping[str, object],
    scalar: Callable[[Bound, dict[sp.Symbol, Fraction]], Answer],
) -> Solutions:
    originals, columns, shape = _read(question, given)
    size = int(np.prod(shape))
    value, until, score = np.full((3, size), np.inf)
    winners = np.zeros(size, np.uint8)

    def exactly(row: Any) -> dict[sp.Symbol, Fraction]:
        return question.read({name: array.flat[row] for name, array in originals.items()})

    for condition in question.learner.conditions:
        low, _ = bracket(
            condition.lhs - condition.rhs if condition.is_Equality else slack(condition), columns, np.float64
        )
        for row in np.flatnonzero(~(np.broadcast_to(low, size) > 0) | condition.is_Equality):
            exactly(row)
    # The scalar route is slow, so it runs last and only where it might still win.
    open_rows = []
    for number, bound in enumerate(question.bounds):
        found = _by_floats(question, bound, columns, originals, size)
        cost = _cost(question, bound, columns, found)
        better = cost < score
        value[better], score[better], winners[better] = found[better], cost[better], number
        open_rows.append(np.flatnonzero(np.isnan(found)))
    for number, (bound, rows) in enumerate(zip(question.bounds, open_rows, strict=True)):
        for row in rows[~_beaten(question, bound, _take(columns, rows), value[rows], until[rows])]:
            answer = scalar(bound, exactly(row))
            if answer.value is not None:
                found_one = double_above(Fraction(answer.value))
                end = -double_above(-Fraction(answer.window[1])) if answer.window else np.inf
                rank = (end < np.inf, answer.objective or found_one, number)
                if value[row] == np.inf or rank < (until[row] < np.inf, score[row], winners[row]):
                    value[row], until[row], score[row], winners[row] = found_one, end, rank[1], number
    vacuous = _vacuous(question, columns, value, score)
    names = tuple(bound.name for bound in question.bounds)
    return Solutions(
        value.reshape(shape),
        until.reshape(shape),
        vacuous.reshape(shape),
        assumptions(question),
        names,
        winners.reshape(shape),
    )


def _read(
    question: Question, given: Mapping[str, object]
) -> tuple[dict[str, NDArray[Any]], dict[sp.Symbol, Floats], tuple[int, ...]]:
    """The inputs as given, broadcast; and as flat doubles, where a scalar stays a scalar."""
    try:
        arrays = {n: np.asarray(v, None if hasattr(v, "__array__") else object) for n, v in given.items()}
        shape = np.broadcast_shapes(*(array.shape for array in arrays.values()))
    except ValueError as error:
        raise InputError(f"The quantities do not broadcast together: {error}") from None
    columns: dict[sp.Symbol, Floats] = {s: np.asarray(float(v)) for s, v in question.defaults().items()}
    for name, array in arrays.items():
        quantity = question.quantities[name]
        if array.dtype == np.float64 or array.dtype.kind in "iu":
            doubles = array.astype(np.float64, copy=False)
            valid = (doubles > 0) & (doubles < (1 if quantity.below_one else np.inf))
            if quantity.whole:
                valid &= doubles == np.floor(doubles)
            if not valid.all():
                quantity.read(array[~valid][0])
        else:
            doubles = np.array([_nearest(quantity.read(element)) for element in array.flat]).reshape(
                array.shape
            )
        if doubles.size and doubles.min() < np.finfo(np.float64).tiny:
            doubles = np.where(doubles < np.finfo(np.float64).tiny, np.nan, doubles)
        columns[quantity.symbol] = (
            doubles.reshape(()) if doubles.size == 1 else np.broadcast_to(doubles, shape).ravel()
        )
    return {name: np.broadcast_to(array, shape) for name, array in arrays.items()}, columns, shape


def _nearest(value: Fraction) -> float:
    """NaN sends a number that no double can stand for to the scalar route."""
    return float(value) if Fraction(1, 10**300) < value < 10**300 else np.nan


def _take(columns: Columns, rows: slice | NDArray[np.intp]) -> dict[sp.Symbol, Floats]:
    return {symbol: column[rows] if column.ndim else column for symbol, column in columns.items()}


def _levelled(columns: Columns) -> Columns:
    if m not in columns:
        return columns
    # Past 2^53 a float may stand for an integer just over a power of two, so take the higher level.
    mantissa, exponent = np.frexp(columns[m])
    return {**columns, levels: (exponent - ((mantissa == 0.5) & (exponent <= 53))).astype(columns[m].dtype)}


def _by_floats(
    question: Question, bound: Bound, columns: Columns, originals: Mapping[str, NDArray[Any]], size: int
) -> NDArray[np.float64]:
    """NaN where floats leave the answer open."""
    found = np.full(size, np.nan)
    route = None if question.guards(bound) else _route(question, bound)
    if route is None:
        return found
    for start in range(0, size, _BLOCK):
        block = slice(start, start + _BLOCK)
        found[block] = route(_take(columns, block), np.float64)
    if (rows := np.flatnonzero(np.isnan(found))).size:
        finer = _take(columns, rows)
        for name, array in originals.items():
            finer[question.quantities[name].symbol] = _extended(array.flat[rows], name)
        found[rows] = route(finer, np.longdouble)
    return found


def _extended(elements: NDArray[Any], name: str) -> Floats:
    if elements.dtype.kind in "fiu":
        return elements.astype(str).astype(np.longdouble)
    digits = (str(sp.Rational(exact(element, name)).evalf(40)) for element in elements)
    return np.array([np.longdouble(d if abs(sp.Float(d)._mpf_[2]) < 16000 else "nan") for d in digits])


def _route(question: Question, bound: Bound) -> Callable[[Columns, Kind], Floats] | None:
    gap, unknown = question.gap(bound), question.variable
    form = minimiser(gap) if question.unknown == OPTIMUM else invert(gap, unknown)
    if form is None or form.equation is not None:
        return (
            (lambda columns, kind: _bisect(gap, bound, columns, kind))
            if unknown == m and falls_with_m(question, bound)
            else None
        )
    root = with_levels(form.expanded)
    margin = (
        sp.S.One if form.condition is sp.true else with_levels(slack(form.condition).xreplace(form.where))
    )

    def closed(columns: Columns, kind: Kind) -> Floats:
        known = _levelled(columns)
        low, high = bracket(root, known, kind)
        if unknown == m:
            least = np.maximum(np.ceil(high), bound.least_m)
            found = np.where(
                low >= EXACT_BELOW, _doubles_above(least), np.where(low > least - 1, least, np.nan)
            )
            found = np.where(high <= bound.least_m, least, found)
        else:
            found = np.where(high - low <= _TOLERANCE * low, _doubles_above(high), np.nan)
        if margin != 1:
            below, above = bracket(margin, known, kind)
            found = np.where(below > 0, found, np.where(above < 0, np.inf, np.nan))
        return found

    return closed


def _doubles_above(values: Floats) -> Floats:
    """A bracket already has a unit to spare in its own precision."""
    if values.dtype == np.float64:
        return values
    with np.errstate(over="ignore", under="ignore"):
        return np.nextafter(np.nextafter(values.astype(np.float64), np.inf), np.inf)


def _bisect(gap: sp.Expr, bound: Bound, columns: Columns, kind: Kind) -> Floats:
    """For a gap that is proved to fall but for its peaks past each power of two."""
    stepped = with_levels(gap)

    def worst(size: Floats) -> tuple[Floats, Floats]:
        following = 2 ** _levelled({m: size})[levels]
        ends = [
            bracket(stepped, _levelled({**columns, m: n}), kind)
            for n in (size, following + 1, 2 * following + 1)
        ]
        return np.max([low for low, _ in ends], axis=0), np.max([high for _, high in ends], axis=0)

    shape = np.broadcast_shapes(*(column.shape for column in columns.values()))
    target = columns[epsilon].astype(kind)
    below, above = target * (1 - np.finfo(kind).eps), target * (1 + np.finfo(kind).eps)
    failing, holding = np.full(shape, bound.least_m - 1, kind), np.full(shape, 2.0**100, kind)
    for _ in range(64):
        middle = np.floor(
            np.where(holding > 4 * failing + 4, np.sqrt((failing + 1) * holding), (failing + holding) / 2)
        )
        middle = np.where(middle > failing, middle, holding)
        holds = worst(middle)[1] <= below
        failing, holding = np.where(holds, failing, middle), np.where(holds, middle, holding)
    least = (holding == bound.least_m) | (worst(np.maximum(holding - 1, bound.least_m))[0] > above)
    large = (holding > 2 * EXACT_BELOW) & (holding - failing < _TOLERANCE * holding)
    settled = (worst(holding)[1] <= below) & (least | large)
    return np.where(settled, np.where(holding > 2**53, _doubles_above(holding), holding), np.nan)


def _cost(question: Question, bound: Bound, columns: Columns, found: Floats) -> Floats:
    if question.unknown != OPTIMUM:
        return found
    with np.errstate(all="ignore"):
        return evaluate(objective(question.gap(bound)), {**columns, lam: found})


def _beaten(
    question: Question, bound: Bound, columns: Columns, best: Floats, until: Floats
) -> NDArray[np.bool_]:
    """Where this bound surely fails at the best value so far, and so cannot improve on it."""
    if question.unknown in (OPTIMUM, "epsilon") or not best.size:
        return np.zeros(best.shape, bool)
    known = {**columns, question.variable: np.where(np.isfinite(best), best, np.nan)}
    low, _ = bracket(with_levels(question.gap(bound)) - epsilon, _levelled(known), np.float64)
    return np.asarray((low > 0) & (until == np.inf))


def _vacuous(question: Question, columns: Columns, value: Floats, score: Floats) -> NDArray[np.bool_]:
    known = {**columns, question.variable: value}
    vacuous = np.asarray(known.get(delta, np.zeros(())) >= 1)
    if question.loss_bound.free_symbols <= known.keys():
        with np.errstate(all="ignore"):
            gap = score if question.unknown == OPTIMUM else known[epsilon]
            vacuous = vacuous | ~(gap < evaluate(question.loss_bound, known))
    return np.asarray(vacuous & np.isfinite(value))
