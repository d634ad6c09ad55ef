"""Answers in floating point that are safe despite rounding. NaN is an answer that the floats leave open."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
import sympy as sp
from numpy.typing import NDArray

from stabsym.core.floats import Floats, bracket
from stabsym.core.intervals import slack
from stabsym.solving.arrays.batch import Columns, Rows
from stabsym.solving.arrays.exponents import UNDERFLOW, Exponent, exponent
from stabsym.solving.arrays.inequalities import FAILS, FAR, HOLDS, OPEN, Inequalities, Template
from stabsym.solving.arrays.searches import (
    EXACT_BELOW,
    TOLERANCE,
    WHOLE_TOLERANCE,
    crossings,
    falling_root,
    lasts,
)
from stabsym.solving.closed.forms import ClosedForm, invert, minimiser
from stabsym.solving.closed.monotone import Monotone, monotone
from stabsym.solving.exact.answers import MAX_WINDOWS
from stabsym.solving.exact.optimum import objective, slope_of
from stabsym.solving.question import OPTIMUM, UNKNOWNS, Direction, Question
from stabsym.theory.quantities import LEVELS, delta, epsilon, lam, m
from stabsym.theory.records import Bound

_TINIEST = np.finfo(np.float64).smallest_subnormal


class Found(NamedTuple):
    value: Floats
    """inf where the target is out of reach."""
    score: Floats
    """What ranks it, the lower the better: the value, minus a largest one, ln δ, or the optimum's cost."""
    until: Floats = np.array(np.inf)
    """The upper end of its window."""
    largest: NDArray[np.bool_] = np.array(False)


Route = Callable[[Columns], Found]


@lru_cache(maxsize=256)
def routes(question: Question, bound: Bound) -> tuple[Route, ...]:
    """Those that are sound for this question, the quickest first."""
    gap, variable = question.gap(bound), question.variable
    guards = tuple(guard for guard in question.guards(bound) if guard.has(variable))  # Batch checks the rest.
    is_plain = not guards and not {"epsilon", "N"} & question.scheduled.keys()
    quantities = frozenset(question.quantities.values())
    if question.unknown == OPTIMUM and is_plain:
        if (form := minimiser(gap, quantities)) and form.equation is None:
            return (partial(_closed_optimum, form, gap),)
        rising = Template(-slope_of(objective(gap)), sp.S.Zero, (), lam, whole=False)
        return (partial(_optimum, rising, gap),)
    if question.unknown == OPTIMUM:
        return ()
    is_usual = question.unknown in UNKNOWNS
    if is_plain and is_usual and (form := invert(gap, variable, quantities)):
        if variable == delta:
            return (partial(_closed_delta, form),)
        return (partial(_closed, form, bound.least_m if variable == m else None),)
    if variable == delta and not guards and (falling := exponent(*sides(question, bound))):
        return (partial(_searched_delta, falling),)
    if variable in (epsilon, delta):
        return ()
    whole = question.quantities[variable.name].whole
    template = Template(*sides(question, bound), guards, variable, whole)
    low = bound.least_m if variable == m else 1 if whole else 1 / FAR
    falls = is_usual and not guards and monotone(question, bound) == Monotone(Direction.LEAST, ())
    has_peaks = variable == m and question.excess(bound).has(LEVELS)
    # Where only signs guard it, a miss may be a wrong formula, which the scalar route names.
    miss = np.nan if guards and not question.limits(bound) else np.inf
    surveyed = partial(_surveyed, template, low, falls, has_peaks, miss)
    return (partial(_falling, template, low, has_peaks), surveyed) if falls else (surveyed,)


@lru_cache(maxsize=256)
def sides(question: Question, bound: Bound) -> tuple[sp.Expr, sp.Expr]:
    return question.gap(bound), question.resolved(epsilon)


def _cost(gap: sp.Expr, values: dict[sp.Symbol, Floats]) -> Floats:
    """λN² + gap, rounded up, where it is known well enough to rank by."""
    low, high = bracket(objective(gap), values)
    return np.where(high - low <= TOLERANCE * low, high, np.nan)


def _closed(form: ClosedForm, least_m: int | None, columns: Columns) -> Found:
    low, high = columns.bracket(form.expanded)
    if least_m is None:
        found = np.where(high - low <= 0.9 * TOLERANCE * low + 2 * _TINIEST, _double(high, np.inf), np.nan)
    else:
        least = np.maximum(np.ceil(high), least_m)
        settled = (
            (low > least - 1)
            | (high <= least_m)
            | ((low >= EXACT_BELOW) & (high < low * (1 + WHOLE_TOLERANCE)))
        )
        found = np.where(settled, _size(least, np.inf), np.nan)
    found = _if_feasible(form, found, columns)
    return Found(found, found)


def _if_feasible(form: ClosedForm, found: Floats, columns: Columns) -> Floats:
    if form.condition is sp.true:
        return found
    below, above = columns.bracket(slack(form.condition).xreplace(form.where))
    return np.where(below > 0, found, np.where(above < 0, np.inf, np.nan))


def _closed_optimum(form: ClosedForm, gap: sp.Expr, columns: Columns) -> Found:
    return _priced(_closed(form, None, columns).value, gap, columns)


def _priced(optimum: Floats, gap: sp.Expr, columns: Columns) -> Found:
    return Found(optimum, _cost(gap, columns.doubles | {lam: optimum}))


def _closed_delta(form: ClosedForm, columns: Columns) -> Found:
    """A δ underflows long before its logarithm does."""
    factor, power = form.expanded.as_coeff_Mul()
    if not isinstance(power, sp.exp):
        value = _closed(form, None, columns).value
        return Found(value, np.log(value))
    low, high = columns.bracket(power.args[0] + sp.log(factor))
    is_close = high - low <= 0.9 * TOLERANCE * np.where(high < -UNDERFLOW, -high, 1)
    return _from_logarithm(_if_feasible(form, np.where(is_close, high, np.nan), columns))


def _searched_delta(falling: Exponent, columns: Columns) -> Found:
    return _from_logarithm(falling.least(columns))


def _from_logarithm(logarithm: Floats) -> Found:
    floats = np.finfo(logarithm.dtype)
    value = _double(np.exp(logarithm) * (1 + 8 * floats.eps) + floats.smallest_subnormal, np.inf)
    return Found(np.where(logarithm < -UNDERFLOW, _TINIEST, value), logarithm)


def _falling(template: Template, low: float, has_peaks: bool, columns: Columns) -> Found:
    target = Inequalities(template, columns)
    root = falling_root(target, low, has_peaks)
    if not has_peaks and np.isnan(root).any():
        is_missed = (target.beyond(1) == FAILS) & (target.at(np.array([float(low)])) == FAILS)
        root = np.where(is_missed, np.inf, root)
    value = (_size if template.whole else _double)(root, np.inf)
    return Found(value, value)


def _surveyed(
    template: Template, low: float, falls: bool, has_peaks: bool, miss: float, columns: Columns
) -> Found:
    """Where it holds for good; failing that, its widest window, or the end of one that starts at once."""
    target = Inequalities(template, columns)
    found, tail = crossings(target, low), target.beyond(1)
    if falls:
        tail = np.where(lasts(target, np.array([target.far]), has_peaks), HOLDS, tail)
    head = (
        np.broadcast_to(target.at(np.array([float(low)])), target.size)
        if template.whole
        else target.beyond(-1)
    )
    unsure = found.unsure | (tail == OPEN) | (head == OPEN)

    # In a row that is sure, each run that holds has one beginning and one end.
    opening, closing = (np.flatnonzero(~unsure & (each == HOLDS)) for each in (head, tail))
    rises, drops = (~unsure[found.rows] & (found.begins == side) for side in (True, False))
    rows = np.append(opening, found.rows[rises])
    order = np.argsort(rows, kind="stable")
    rows, first = rows[order], np.append(np.full(len(opening), float(low)), found.holding[rises])[order]
    last = np.append(found.holding[drops], np.full(len(closing), np.inf))
    last = last[np.argsort(np.append(found.rows[drops], closing), kind="stable")]

    value, until = np.full(target.size, np.nan), np.full(target.size, np.inf)
    value[~unsure] = miss
    age = np.searchsorted(rows, rows, side="right") - np.arange(len(rows))
    best = _last_of_least(rows, np.where(age <= MAX_WINDOWS, first - last, np.inf))
    value[rows[best]], until[rows[best]] = first[best], last[best]
    if not template.whole:  # The scalar route measures a real window on its own grid.
        value[rows[(age > 1) & (tail[rows] == FAILS)]] = np.nan
    rounded = _size if template.whole else _double
    is_lowest, ends = (value == low) & (head == HOLDS), until < np.inf
    if template.parts[2:] and template.variable not in (m, lam):
        # A window may start at the least value that the guards admit.
        value[ends & ~is_lowest] = np.nan
    value, until = rounded(value, np.inf), rounded(until, 0)
    if not template.whole:
        value[is_lowest] = _TINIEST
    largest = is_lowest & ends & (template.variable != m)
    value = np.where(largest, until, value)
    return Found(value, np.where(largest, -value, value), np.where(largest, np.inf, until), largest)


def _optimum(rising: Template, gap: sp.Expr, columns: Columns) -> Found:
    """The cheapest of the points at which the objective begins to rise."""
    target = Inequalities(rising, columns)
    found = crossings(target, 1 / FAR)
    rows, minima = found.rows[found.begins], found.holding[found.begins]
    known = {symbol: np.broadcast_to(column, target.size)[rows] for symbol, column in columns.doubles.items()}
    costs = _cost(gap, known | {lam: minima})
    best, value = _last_of_least(rows, costs), np.full(target.size, np.nan)
    value[rows[best]] = minima[best]
    value[rows[np.isnan(costs)]] = np.nan
    value[(target.beyond(-1) != FAILS) | (target.beyond(1) != HOLDS)] = np.nan
    return _priced(_double(value, np.inf), gap, columns)


def _last_of_least(rows: Rows, costs: Floats) -> Rows:
    """For each row, the index of its least cost."""
    order = np.lexsort((-costs, rows))
    return np.asarray(order[np.diff(rows[order], append=-1) != 0])


def _double(values: Floats, towards: float) -> Floats:
    """On that side, as stored and as printed. An overflow is left open."""
    moved = np.nextafter(values, towards)
    return np.where(np.isinf(values), values, np.where(np.isinf(moved), np.nan, moved))


def _size(values: Floats, towards: float) -> Floats:
    is_large = values > 2**53
    return np.asarray(
        np.where(is_large, _double(values, towards), values) if is_large.any() else values, np.float64
    )
