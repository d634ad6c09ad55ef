"""One inequality in the unknown, for many rows of numbers, and two searches on it.

`falling_root` is quick, and is for a gap that is proved to fall. `crossings` assumes nothing.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import sympy as sp
from numpy.typing import NDArray

from stabsym.core.double_doubles import Ball, Balls
from stabsym.core.floats import Boxes, Floats, ceiling_of_log2, evaluate
from stabsym.core.rewriting import rebuilt, with_powers_inside
from stabsym.solving.arrays.batch import Inputs, Rows
from stabsym.solving.exact.answers import EXACT_BELOW, TOLERANCE, WHOLE_TOLERANCE
from stabsym.solving.signs import on_domain
from stabsym.theory.quantities import LEVELS, m

BLOCK = 2**14
"""Rows at a time, so that the intermediate arrays stay in the cache."""
FAR = 2.0**100
"""A search starts at 1/FAR or above, and as a rule ends at FAR. What lies beyond must share one verdict."""
_FARTHER = 2.0**1000
COARSE = 1e-4
"""The relative width within which `first_crossing` takes the changes of verdict to be one."""
Verdicts = NDArray[np.int8]
HOLDS, OPEN, FAILS = 1, 0, -1
_SLOW = {part: sp.Dummy(positive=True) for part in (LEVELS, sp.log(m))}
_SLOW_POWER, _SLOW_FACTORS = sp.Rational(1, 64), [[0], [48]]
"""From m = 2 on, each of those is that power of m times a factor in this range."""
_MAX_STEPS, _LAST_STEP = 40, 1e-10
_NOISE = 1e-12
"""A smaller change in ln(left/right) may be rounding, so it only limits how steep the gap can be."""
_LONGEST_FALL = 3
"""Of the logarithm, in one step. From where a gap is flat, a secant would go far past the root."""
_MAX_SPANS, _MAX_SPANS_IN_A_ROW = 2**22, 2**14
"""Open at a time. A window that is about to close needs many, and gets them when few rows are left."""


class Template:
    """The inequality `left ≤ right`, with every guard at least 0, rewritten for intervals.

    The parts without the variable get names, so that each row works them out only once.
    """

    def __init__(
        self, left: sp.Expr, right: sp.Expr, guards: Iterable[sp.Expr], variable: sp.Symbol, whole: bool
    ) -> None:
        self.variable, self.whole = variable, whole
        self.names: dict[sp.Expr, sp.Symbol] = {}
        scaled = (with_powers_inside(part, variable) for part in (left, right, *guards))
        self.parts = [self._named(_collected(part, variable)) for part in scaled]

    @cached_property
    def far_parts(self) -> dict[int, list[sp.Expr]]:
        """The parts, written so that no product is 0·∞ as the variable goes to ∞ (1) or to 0 (−1)."""
        return {end: [with_powers_inside(part, self.variable, end) for part in self.parts] for end in (1, -1)}

    @cached_property
    def parts_without_logarithms(self) -> list[sp.Expr]:
        """A looser form of the parts, for a product such as log(m)/m as m goes to ∞."""

        def without(part: sp.Basic) -> sp.Basic:
            if part in _SLOW:
                return _SLOW[part] * m**_SLOW_POWER
            return rebuilt(part, map(without, part.args)) if part.has(*_SLOW) else part

        return [with_powers_inside(without(part), m, 1) for part in self.parts]

    def _named(self, part: sp.Basic) -> sp.Basic:
        if not part.free_symbols or part == self.variable:
            return part
        if isinstance(part, sp.Expr) and not part.has(self.variable):
            if all(term.could_extract_minus_sign() for term in sp.Add.make_args(part)):
                return -self._named(-part)  # Boxes of positive numbers are the quickest.
            return self.names.setdefault(part, sp.Dummy(positive=on_domain(part).is_positive or None))
        if part.is_Add or part.is_Mul:
            constant, varying = part.as_independent(self.variable, as_Add=part.is_Add)
            return part.func(self._named(constant), *map(self._named, part.make_args(varying)))
        return rebuilt(part, map(self._named, part.args))


@lru_cache(maxsize=1024)
def _collected(part: sp.Basic, x: sp.Symbol) -> sp.Basic:
    """Add up the coefficients of like terms, so that a/x + b/x costs one division."""
    if part.is_Atom or not part.has(x):
        return part
    inner = [_collected(each, x) for each in part.args]
    if not part.is_Add:
        return rebuilt(part, inner)
    coefficients = defaultdict(list)
    for constant, varying in (term.as_independent(x, as_Add=False) for term in inner):
        coefficients[varying].append(constant)
    return sp.Add(*(sp.Add(*constants) * varying for varying, constants in coefficients.items()))


class Inequalities:
    """A template with each row's numbers put in."""

    def __init__(self, template: Template, inputs: Inputs) -> None:
        self.template = template
        # A gap that grows as log m passes ε very late, so the second try goes further.
        self.far = np.float64(_FARTHER if template.whole and inputs.fine else FAR)
        self.size = max(column.size for column in inputs.doubles.values())
        boxes = Boxes.of(inputs.doubles)
        self._constants = {name: boxes(part) for part, name in template.names.items()}
        self._constants |= dict.fromkeys(_SLOW.values(), np.array(_SLOW_FACTORS, np.float64))
        self._fine: dict[sp.Symbol, Ball] | None = None
        if inputs.fine:
            balls = Balls(inputs.fine)
            self._fine = {name: balls(part) for part, name in template.names.items()}

    def at(self, low: Floats, high: Floats | None = None) -> Verdicts:
        """Judge one point, or one span, in each row."""
        return self._verdicts(self.template.parts, np.array([low, low if high is None else high]), None)

    def on(self, spans: Floats, rows: Rows) -> Verdicts:
        """Judge spans, given as low ends over high ends, each in the row that `rows` names."""
        blocks = (slice(start, start + BLOCK) for start in range(0, len(rows), BLOCK))
        found = (self._verdicts(self.template.parts, spans[:, block], rows[block]) for block in blocks)
        return np.concatenate([np.zeros(0, np.int8), *found])

    def beyond(self, end: int) -> Verdicts:
        """Judge all values from `far` on (1), or all up to 1/FAR (−1)."""
        span = np.array([[self.far], [np.inf]] if end > 0 else [[0], [1 / FAR]])
        verdicts = self._verdicts(self.template.parts, span, None)
        if (verdicts == OPEN).any():
            verdicts = verdicts | self._verdicts(self.template.far_parts[end], span, None)
        if (verdicts == OPEN).any() and self.template.variable == m:
            verdicts = verdicts | self._verdicts(self.template.parts_without_logarithms, span, None)
        return np.broadcast_to(verdicts, self.size)

    def log_ratio(self, points: Floats, rows: Rows | slice = slice(None)) -> Floats:
        """Estimate ln(left/right) at a point in each of the `rows`, to guide a search."""
        values = {name: box[0, rows] if box.shape[1] > 1 else box[0] for name, box in self._constants.items()}
        values[self.template.variable] = points
        left, right = (evaluate(side, values) for side in self.template.parts[:2])
        return np.asarray(np.log(left / right))

    def polished(self, guess: Floats, slope: Floats) -> Floats:
        """On the second try, take a guess at the root to its last bit, by a Newton step in double-doubles."""
        if self._fine is None:
            return guess
        balls = Balls(self._fine | {self.template.variable: Ball.exactly(guess)})
        left, right = map(balls, self.template.parts[:2])
        step = -(left - right).head / right.head / slope
        return np.where(np.abs(step) < 1e-6, guess + guess * step, guess)

    def _verdicts(self, parts: list[sp.Expr], spans: Floats, rows: Rows | None) -> Verdicts:
        known = {
            name: box if rows is None or box.shape[1] == 1 else box.take(rows, axis=1)
            for name, box in self._constants.items()
        }
        left, right, *guards = map(Boxes(known | {self.template.variable: spans}), parts)
        holds, fails = (left[1] <= right[0]) & (left[1] < np.inf), left[0] > right[1]
        for guard in guards:
            holds, fails = holds & (guard[0] >= 0), fails | (guard[1] < 0)
        verdicts = holds.astype(np.int8) - fails
        verdicts = np.broadcast_to(verdicts, np.broadcast_shapes(verdicts.shape, spans[0].shape))
        if (
            self._fine is None
            or not (points := np.flatnonzero((verdicts == OPEN) & (spans[0] == spans[1]))).size
        ):
            return verdicts
        known_finely = {
            name: ball[points if rows is None else rows[points]] for name, ball in self._fine.items()
        }
        balls = Balls(known_finely | {self.template.variable: Ball.exactly(spans[0])[points]})
        margins = [(balls(parts[1]) - balls(parts[0])).box(), *(balls(guard).box() for guard in parts[2:])]
        low, high = np.array(np.broadcast_arrays(*margins)).swapaxes(0, 1)
        verdicts = verdicts.copy()
        verdicts[points] = (low >= 0).all(axis=0).astype(np.int8) - (high < 0).any(axis=0)
        return verdicts


def falling_root(target: Inequalities, low: float, has_peaks: bool) -> Floats:
    """Guess the least value that meets the target, for a gap that is proved to fall, and confirm it.

    With `has_peaks`, the gap holds ⌈log₂ m⌉ and rises just past each power of two. NaN is unconfirmed.
    """
    lowest = np.full(target.size, float(low))
    root = secants(target, lowest, lowest)
    if not target.template.whole:
        return confirmed(target, root, TOLERANCE / 3)
    if has_peaks:
        peak = np.exp2(ceiling_of_log2(root)) * (1 + TOLERANCE) + 1
        lowest = np.where(target.log_ratio(peak) > 0, peak, root)
        root = secants(target, lowest, lowest)
    spare = np.where(root < EXACT_BELOW * (1 + WHOLE_TOLERANCE), 0, root * (WHOLE_TOLERANCE / 100))
    holding = np.ceil(root + spare)
    # Nothing lies below the lowest size, but the proof that the gap falls leaves out the step after it.
    is_lowest = holding == low
    neighbour = target.at(np.where(is_lowest, low + 1, np.ceil(root - spare) - 1))
    settled = (neighbour == np.where(is_lowest, HOLDS, FAILS)) & lasts(target, holding, has_peaks)
    return np.where(settled, holding, np.nan)


def confirmed(target: Inequalities, guess: Floats, spare: Floats | float) -> Floats:
    """Return a point just above the guess, if the target is met there and not just below; or NaN."""
    failing, holding = guess * (1 - spare), guess * (1 + spare)
    return np.where((target.at(holding) == HOLDS) & (target.at(failing) == FAILS), holding, np.nan)


def lasts(target: Inequalities, points: Floats, has_peaks: bool) -> NDArray[np.bool_]:
    """Whether a gap that is proved to fall holds from there on."""
    powers = [np.exp2(ceiling_of_log2(points) + more) for more in (0, 1) if has_peaks]
    # Past 2^53 no float is 2^k + 1, so take a span around it.
    peaks = (target.at(each + 1, each + np.maximum(1, np.spacing(each))) for each in powers)
    return np.asarray(np.all([each == HOLDS for each in (target.at(points), *peaks)], axis=0))


def secants(target: Inequalities, low: Floats, start: Floats) -> Floats:
    """Guess the root. On logarithmic axes a gap is nearly a straight line."""
    # A steep first slope makes a short step. Coming from below, the rest seldom overshoot.
    points, slopes, ratio = start.copy(), np.full_like(low, -4), target.log_ratio(start)
    rows: Rows | slice = slice(None)
    moving = np.ones(len(low), bool)
    for _ in range(_MAX_STEPS):
        point, slope = points[rows], slopes[rows]
        stride = np.maximum(-ratio / slope * moving, -_LONGEST_FALL)
        ahead = np.minimum(np.maximum(point + point * np.expm1(stride), low[rows]), FAR)
        step, points[rows] = np.log(ahead / point), ahead
        moving = np.abs(step) > _LAST_STEP
        if not moving.any():
            break
        if 2 * np.count_nonzero(moving) < len(moving):  # Leave out the rows that have arrived.
            rows = np.arange(len(low))[rows][moving]
            ahead, step, slope, ratio = (each[moving] for each in (ahead, step, slope, ratio))
            moving = moving[moving]
        before, ratio = ratio, target.log_ratio(ahead, rows)
        steepest = np.maximum(slope, -_NOISE / np.abs(step))
        secant = np.where(np.abs(ratio - before) > _NOISE, (ratio - before) / step, steepest)
        slopes[rows] = np.where(secant < 0, secant, slope)
    root = target.polished(points, slopes)
    if (np.abs(root - points) > TOLERANCE * points).any():  # Doubles place a flat root only roughly.
        root = target.polished(root, slopes)
    return np.maximum(root, low)


@dataclass(frozen=True)
class Crossings:
    """Every change of verdict, in order of row and place."""

    rows: Rows
    holding: Floats
    """The point next to it at which the inequality holds."""
    begins: NDArray[np.bool_]
    """Whether it holds after the crossing, and not before."""
    unsure: NDArray[np.bool_]
    """For each row, whether a crossing may be missing."""


def first_crossing(target: Inequalities) -> Floats:
    """Locate the least real value that meets the target: inf if none does, and NaN if that stays open."""
    found = crossings(target, 1 / FAR, COARSE)
    first = np.where(target.beyond(1) == FAILS, np.inf, np.nan)
    rows, places = np.unique(found.rows, return_index=True)
    first[rows] = found.holding[places]
    return np.where(found.unsure | (target.beyond(-1) != FAILS), np.nan, first)


def crossings(target: Inequalities, low: Floats | float, tolerance: float = TOLERANCE) -> Crossings:
    """Halve every span from `low` to the far end that has no verdict.

    Spans share their ends, so the verdict can change only within the slivers that are left.
    """
    whole = target.template.whole
    tolerance = WHOLE_TOLERANCE if whole else tolerance
    rows, unsure = np.arange(target.size), np.zeros(target.size, bool)
    spans = np.array([np.broadcast_to(end, target.size) for end in (low, target.far)], np.float64)
    slivers, allowance = [], min(_MAX_SPANS // target.size, _MAX_SPANS_IN_A_ROW)
    while len(rows):
        unsure |= np.bincount(rows, minlength=target.size) > allowance
        is_open = (target.on(spans, rows) == OPEN) & ~unsure[rows]
        rows, (start, end) = rows[is_open], spans.compress(is_open, axis=1)
        is_thin = end - start <= np.maximum(start * (tolerance / 128), whole)
        slivers.append((rows[is_thin], start[is_thin], end[is_thin]))
        rows, start, end = rows[~is_thin], start[~is_thin], end[~is_thin]
        middle = np.where(end > 4 * start, np.sqrt(start) * np.sqrt(end), (start + end) / 2)
        middle = np.floor(middle) if whole else middle
        rows, spans = np.tile(rows, 2), np.array([np.append(start, middle), np.append(middle, end)])
    rows, start, end = map(np.concatenate, zip(*slivers, strict=True))
    order = np.lexsort((start, rows))
    rows, start, end = rows[order], start[order], end[order]

    # Slivers close together are one doubtful stretch, unless they are steps between exact sizes.
    is_step = whole & (start < EXACT_BELOW)
    is_first = np.ones(len(rows), bool)
    is_first[1:] = (
        (rows[1:] != rows[:-1]) | is_step[1:] | is_step[:-1] | (start[1:] > end[:-1] * (1 + tolerance))
    )
    rows, start, end, is_step = rows[is_first], start[is_first], end[np.roll(is_first, -1)], is_step[is_first]
    before, after = (target.on(np.array([point, point]), rows) for point in (start, end))
    changes = before * after < 0
    is_clear = np.where(is_step, before * after != 0, changes & (end - start <= 0.9 * tolerance * start))
    unsure[rows[~is_clear]] = True
    kept, begins = changes & ~unsure[rows], after == HOLDS
    return Crossings(rows[kept], np.where(begins, end, start)[kept], begins[kept], unsure)
