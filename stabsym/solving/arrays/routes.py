"""The routes by which arrays answer one bound: a closed form, confirmed secants, or halving.

Every answer is on the safe side despite rounding. NaN marks a row that a route leaves open.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
import sympy as sp
from numpy.typing import NDArray

from stabsym.core.double_doubles import Ball
from stabsym.core.floats import Box, Boxes, Floats, around, bracket
from stabsym.core.intervals import slack
from stabsym.core.rewriting import rebuilt
from stabsym.core.sums import Sum
from stabsym.solving.arrays.batch import Inputs, Rows
from stabsym.solving.arrays.searches import (
    COARSE,
    FAILS,
    FAR,
    HOLDS,
    OPEN,
    Inequalities,
    Template,
    confirmed,
    crossings,
    falling_root,
    first_crossing,
    lasts,
    secants,
)
from stabsym.solving.closed.forms import ClosedForm, invert, minimiser
from stabsym.solving.closed.monotone import Monotone, monotone
from stabsym.solving.exact.answers import EXACT_BELOW, MAX_WINDOWS, TOLERANCE, WHOLE_TOLERANCE, Outcome, Rank
from stabsym.solving.exact.optimum import objective, slope_of
from stabsym.solving.question import OPTIMUM, UNKNOWNS, Direction, PosedBound
from stabsym.solving.signs import Trend, ends_at_one, trend
from stabsym.theory.quantities import LEVELS, delta, epsilon, lam, m

_x = sp.Dummy("x", positive=True)
_UNDERFLOW = 745
"""Where ln δ is below minus this, the answer is the least double, and ln δ only ranks the bounds."""
_TINIEST = np.finfo(np.float64).smallest_subnormal


class Found(NamedTuple):
    """One bound's answers in some rows. A value or score of NaN is a row that the floats leave open."""

    value: Floats
    """inf where the target is out of reach."""
    score: Floats
    """As in `Rank`. For δ it is ln δ, which still ranks the answers that underflow."""
    until: Floats = np.array(np.inf)
    """The upper end of a window."""
    outcome: NDArray[np.int8] = np.array(Outcome.LASTING, np.int8)
    """Of the rows that have a value."""

    @property
    def rank(self) -> Rank:
        return Rank(
            np.where(self.value < np.inf, self.outcome, np.int8(Outcome.OUT_OF_REACH)),
            self.score,
            -self.until,
        )


Route = Callable[[Inputs], Found]


@lru_cache(maxsize=256)
def routes(posed: PosedBound) -> tuple[Route, ...]:
    """List the routes that are sound for a bound, the quickest first."""
    question, bound, gap, guards = posed.question, posed.bound, posed.gap, posed.guards
    variable, sides = question.variable, (gap, question.resolved(epsilon))
    is_plain = not guards and not {"epsilon", "N"} & question.scheduled.keys()
    quantities = frozenset(question.quantities.values())
    if any(total.has(variable) for total in sp.Tuple(*sides, *guards).atoms(Sum)):
        return ()  # Boxes do not know how a sum grows, so they could never settle the tail.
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
    if variable == delta and not guards and (search := _delta_search(*sides)):
        return (partial(_searched_delta, search),)
    if variable in (epsilon, delta):
        return ()
    whole = question.quantities[variable.name].whole
    template = Template(*sides, guards, variable, whole)
    low = bound.least_m if variable == m else 1 if whole else 1 / FAR
    falls = is_usual and not guards and monotone(posed) == Monotone(Direction.LEAST, ())
    has_peaks = variable == m and posed.excess.has(LEVELS)
    # Where only signs guard it, a miss may be a wrong formula, which the scalar route names.
    miss = np.nan if guards and not posed.limits else np.inf
    halving = partial(_halving, template, low, falls, has_peaks, miss)
    return (partial(_falling, template, low, has_peaks), halving) if falls else (halving,)


def _cost(gap: sp.Expr, values: dict[sp.Symbol, Floats]) -> Floats:
    """Return λN² + gap, rounded up, where it is known well enough to rank by."""
    low, high = bracket(objective(gap), values)
    return np.where(high - low <= TOLERANCE * low, high, np.nan)


def _closed(form: ClosedForm, least_m: int | None, inputs: Inputs) -> Found:
    low, high = inputs.bracket(form.expanded)
    if least_m is None:
        found = np.where(high - low <= 0.9 * TOLERANCE * low + 2 * _TINIEST, _double(high, np.inf), np.nan)
    else:
        least = np.maximum(np.ceil(high), least_m)
        settled = (
            (low >= least - 1)  # Rounding outwards leaves `low` strictly below the root.
            | (high <= least_m)
            | ((low >= EXACT_BELOW) & (high < low * (1 + WHOLE_TOLERANCE)))
        )
        found = np.where(settled, _size(least, np.inf), np.nan)
    found = _if_feasible(form, found, inputs)
    return Found(found, found)


def _if_feasible(form: ClosedForm, found: Floats, inputs: Inputs) -> Floats:
    if form.condition is sp.true:
        return found
    below, above = inputs.bracket(slack(form.condition).xreplace(form.where))
    return np.where(below > 0, found, np.where(above < 0, np.inf, np.nan))


def _closed_optimum(form: ClosedForm, gap: sp.Expr, inputs: Inputs) -> Found:
    return _priced(_closed(form, None, inputs).value, gap, inputs)


def _priced(optimum: Floats, gap: sp.Expr, inputs: Inputs) -> Found:
    return Found(optimum, _cost(gap, inputs.doubles | {lam: optimum}))


def _closed_delta(form: ClosedForm, inputs: Inputs) -> Found:
    """Work with ln δ where the form allows, since δ underflows long before that does."""
    factor, power = form.expanded.as_coeff_Mul()
    if not isinstance(power, sp.exp):
        value = _closed(form, None, inputs).value
        return Found(value, np.log(value))
    low, high = inputs.bracket(power.args[0] + sp.log(factor))
    is_close = high - low <= 0.9 * TOLERANCE * np.where(high < -_UNDERFLOW, -high, 1)
    return _from_logarithm(_if_feasible(form, np.where(is_close, high, np.nan), inputs))


@dataclass(frozen=True)
class _DeltaSearch:
    """A search for the least δ, up to δ = `top`, or else up to 1.

    The search is in x, where δ = top·exp(−1/x). Doubles hold x long after δ underflows.
    """

    template: Template
    top: sp.Expr | None
    """Past this δ the gap is undefined, or means nothing."""
    falls: bool
    """Whether the gap is proved to fall with δ. If not, halving must first find the lowest crossing."""

    def least(self, inputs: Inputs) -> Floats:
        """Return ln δ, rounded up: inf where no δ will do, and NaN where the floats leave it open."""
        target, top = Inequalities(self.template, inputs), self.top or 1
        first = np.ones(target.size) if self.falls else first_crossing(target)
        # Secants need a run-up, to learn the slope.
        guess = secants(target, np.full(target.size, 1 / FAR), np.where(first < np.inf, first / 2, np.nan))
        # A relative error in x is one 1/x times as large in δ.
        spare = TOLERANCE / 3 * np.where(1 / guess > _UNDERFLOW + 1 + float(sp.log(top)), 1, guess)
        root = confirmed(target, guess, np.minimum(spare, 0.5))
        at_root = Inputs({_x: root}, inputs.fine and {_x: Ball.exactly(root)})
        logarithm = at_root.bracket(sp.log(top) - 1 / _x)[1]
        if not self.falls:
            is_that_one = np.abs(root / first - 1) <= 2 * COARSE
            return np.where(first == np.inf, np.inf, np.where(is_that_one, logarithm, np.nan))
        if self.top is None or not np.isnan(root).any():
            return np.asarray(logarithm)
        return np.where(target.beyond(1) == FAILS, np.inf, logarithm)


def _delta_search(gap: sp.Expr, target: sp.Expr) -> _DeltaSearch | None:
    """Set up the search, or return None if the gap may rise with δ and has no top."""
    top = sp.S.One if ends_at_one(gap - target) else min(_tops(gap), default=None)
    left, right = (_in_x(side, top or sp.S.One) for side in (gap, target))
    falls = trend(left - right, _x) is Trend.FALLS
    return _DeltaSearch(Template(left, right, (), _x, whole=False), top, falls) if falls or top else None


def _tops(part: sp.Basic) -> list[sp.Expr]:
    """List each number c with a root of ln(c/δ). A case that is not taken may be undefined at no cost."""
    is_root = part.is_Pow and part.exp.is_Rational and not part.exp.is_Integer
    if is_root and isinstance(part.base, sp.log) and (top := part.base.args[0] * delta).is_number:
        return [top]
    return [] if isinstance(part, sp.Piecewise) else [top for each in part.args for top in _tops(each)]


def _in_x(part: sp.Basic, top: sp.Expr) -> sp.Basic:
    if not part.has(delta):
        return part
    if part == delta:
        return top * sp.exp(-1 / _x)
    if isinstance(part, sp.log) and not (scale := part.args[0] * delta).has(delta):
        return 1 / _x + sp.log(scale / top)
    return rebuilt(part, (_in_x(each, top) for each in part.args))


def _searched_delta(search: _DeltaSearch, inputs: Inputs) -> Found:
    return _from_logarithm(search.least(inputs))


def _from_logarithm(logarithm: Floats) -> Found:
    floats = np.finfo(logarithm.dtype)
    value = _double(np.exp(logarithm) * (1 + 8 * floats.eps) + floats.smallest_subnormal, np.inf)
    return Found(np.where(logarithm < -_UNDERFLOW, _TINIEST, value), logarithm)


def _falling(template: Template, low: float, has_peaks: bool, inputs: Inputs) -> Found:
    target = Inequalities(template, inputs)
    root = falling_root(target, low, has_peaks)
    if not has_peaks and np.isnan(root).any():
        is_missed = (target.beyond(1) == FAILS) & (target.at(np.array([float(low)])) == FAILS)
        root = np.where(is_missed, np.inf, root)
    value = (_size if template.whole else _double)(root, np.inf)
    return Found(value, value)


def _halving(
    template: Template, low: float, falls: bool, has_peaks: bool, miss: float, inputs: Inputs
) -> Found:
    """Find where the target is met for good; failing that, its widest window, or a largest value.

    A row that never meets it gets `miss`.
    """
    target = Inequalities(template, inputs)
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
    outcome = np.select([largest, ends], [Outcome.UP_TO, Outcome.WINDOW], Outcome.LASTING).astype(np.int8)
    return Found(value, np.where(largest, -value, value), np.where(largest, np.inf, until), outcome)


def _optimum(rising: Template, gap: sp.Expr, inputs: Inputs) -> Found:
    """Find the cheapest of the points at which the objective begins to rise."""
    target = Inequalities(rising, inputs)
    boxes, total = {s: around(column) for s, column in inputs.doubles.items()}, objective(gap)

    def cost(low: float, high: float) -> Box:
        return Boxes(boxes | {lam: np.array([[low], [high]], np.float64)})(total)

    # Where the objective surely exceeds its value at 1, its slope need not be settled.
    at_one, low = cost(1, 1)[1], np.zeros(target.size)
    for end in (1 / FAR, 2.0**-32, 2.0**-16, 2.0**-8):
        low = np.where(cost(0, end)[0] > at_one, end, low)
    has_head = (low > 0) | (target.beyond(-1) == FAILS)
    has_tail = (cost(FAR, np.inf)[0] > at_one) | (target.beyond(1) == HOLDS)
    found = crossings(target, np.maximum(low, 1 / FAR))
    rows, minima = found.rows[found.begins], found.holding[found.begins]
    known = {symbol: np.broadcast_to(column, target.size)[rows] for symbol, column in inputs.doubles.items()}
    costs = _cost(gap, known | {lam: minima})
    best, value = _last_of_least(rows, costs), np.full(target.size, np.nan)
    value[rows[best]] = minima[best]
    value[rows[np.isnan(costs)]] = np.nan
    value[~(has_head & has_tail)] = np.nan
    return _priced(_double(value, np.inf), gap, inputs)


def _last_of_least(rows: Rows, costs: Floats) -> Rows:
    """Return, for each row, the index of its least cost."""
    order = np.lexsort((-costs, rows))
    return np.asarray(order[np.diff(rows[order], append=-1) != 0])


def _double(values: Floats, towards: float) -> Floats:
    """Step to the next double, which is on that side both as stored and as printed. An overflow is NaN."""
    moved = np.nextafter(values, towards)
    return np.where(np.isinf(values), values, np.where(np.isinf(moved), np.nan, moved))


def _size(values: Floats, towards: float) -> Floats:
    is_large = values > 2**53
    return np.asarray(
        np.where(is_large, _double(values, towards), values) if is_large.any() else values, np.float64
    )
