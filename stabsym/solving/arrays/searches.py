"""Two searches on arrays: a quick one for a gap that is known to fall, and one that assumes nothing."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stabsym.core.floats import Floats, ceiling_of_log2
from stabsym.solving.arrays.batch import Rows
from stabsym.solving.arrays.inequalities import FAILS, FAR, HOLDS, OPEN, Inequalities

EXACT_BELOW = 10**12
"""Sample sizes below this are the least. Above it they are never too small."""
TOLERANCE, WHOLE_TOLERANCE = 1e-12, 1e-10
"""How far from the true value a real answer may be, relatively, and a sample size past EXACT_BELOW."""
_MAX_STEPS, _LAST_STEP = 40, 1e-10
_MAX_SPANS, _MAX_SPANS_IN_A_ROW = 2**22, 2**14
"""Open at a time. A window that is about to close needs many, and gets them when few rows are left."""


def falling_root(target: Inequalities, low: float, has_peaks: bool) -> Floats:
    """The least value from which a gap that is proved to fall holds, or NaN. Its guess is not trusted."""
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
    """A point just above the guess, if it holds there and fails just below; otherwise NaN."""
    failing, holding = guess * (1 - spare), guess * (1 + spare)
    return np.where((target.at(holding) == HOLDS) & (target.at(failing) == FAILS), holding, np.nan)


def lasts(target: Inequalities, points: Floats, has_peaks: bool) -> NDArray[np.bool_]:
    """Whether a gap that is proved to fall holds from there on."""
    powers = [np.exp2(ceiling_of_log2(points) + more) for more in (0, 1) if has_peaks]
    # Past 2^53 no float is 2^k + 1, so take a span around it.
    peaks = (target.at(each + 1, each + np.maximum(1, np.spacing(each))) for each in powers)
    return np.asarray(np.all([each == HOLDS for each in (target.at(points), *peaks)], axis=0))


def secants(target: Inequalities, low: Floats, start: Floats) -> Floats:
    """A guess at the root. On logarithmic axes a gap is nearly a straight line."""
    point, ratio = start, target.log_ratio(start)
    # A steep first slope makes a short step. Coming from below, the rest seldom overshoot.
    slope, moving = np.full_like(low, -4), np.ones(len(low), bool)
    for _ in range(_MAX_STEPS):
        ahead = np.clip(point + point * np.expm1(-ratio / slope * moving), low, FAR)
        step, point = np.log(ahead / point), ahead
        moving = np.abs(step) > _LAST_STEP
        if not moving.any():
            break
        before, ratio = ratio, target.log_ratio(point)
        secant = (ratio - before) / step
        slope = np.where(moving & (secant < 0), secant, slope)
    return point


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


def crossings(target: Inequalities, low: float) -> Crossings:
    """Halve every span from `low` to the far end that has no verdict.

    Spans share their ends, so the verdict can change only within the slivers that are left.
    """
    whole = target.template.whole
    tolerance = WHOLE_TOLERANCE if whole else TOLERANCE
    rows, unsure = np.arange(target.size), np.zeros(target.size, bool)
    spans = np.repeat(np.array([[low], [target.far]]), target.size, axis=1)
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
