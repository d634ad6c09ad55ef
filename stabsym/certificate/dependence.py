"""Signs that a table's rows are not independent draws: repeated units, time order and copied rows.

Any of them can make a bound false, so a sign stops the run until the user names the groups or vouches for
the rows. Much dependence leaves no sign, so finding none proves nothing.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import special

from stabsym.core.errors import InputError, option, switch
from stabsym.tables.encoding import MAX_LEVELS
from stabsym.tables.levels import level_numbers
from stabsym.tables.order import FEWEST_UNITS
from stabsym.tables.spelling import DATES, NUMBERS, is_calendar_date
from stabsym.tables.split import Split, cell_digests
from stabsym.tables.table import LARGEST_EXACT, Column, Floats, Rows, quoted

_UNITS = (
    "id|key|uuid|guid|patient|subject|participant|person|respondent|user|customer|client|account|household|"
    "family|student|school|firm|company|hospital|site|store|city|device|session|speaker|cluster"
)
_NAMES_A_UNIT = re.compile(rf"(?i:(^|[\W_])({_UNITS})[\W_]?(id|no|nr|number|code|name)?$)|[a-z]I[dD]$")
_NAMES_A_MOMENT = re.compile(r"(?i:(^|[\W_])(date|datetime|time_?stamp|epoch)([\W_]|$))|[a-z]Date$")
_NAMES_A_PERIOD = re.compile(
    r"(?i)(^|[\W_])(time|year|yr|quarter|month|week|day|hour|seconds?|elapsed|period|ts|t)([\W_]|$)"
)
_HOLDS_A_DATE = re.compile(
    r"(?i)(?<!\d)(1[5-9]|20)\d\d|\d:\d\d|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W?\d\d"
)

_FEWEST_NAMED = 8
"""Under a telling name, a column with fewer values is a unit only if its labels differ."""
_FEWEST_REPEATING = 20
"""Without a telling name, so many of a column's values must repeat."""
_SIGNIFICANCE = 1e-4
_LEAST_EFFECT = 0.1
"""The share of the variance of the label's ranks that a column's values must explain."""
_SMALL_EFFECT, _LARGE_EFFECT = 0.05, 0.25
_BALANCED_SHARE = 0.8
_COPIED_SHARE = 0.1
_CELLS_TO_JUDGE = 200
_MOST_SHOWN = 4


@dataclass(frozen=True)
class Sign:
    """One reason to doubt that the rows are independent."""

    kind: Literal["groups", "time", "copies"]
    column: str
    count: int
    """The number of the column's distinct values, or of copied rows."""


def find_signs(columns: Mapping[str, Column], split: Split, prediction: str | None) -> list[Sign]:
    """Return the signs in these columns, whether or not a model uses them. The likeliest units come first.

    With groups, one row stands for each group, since the rows within a group may depend on each other.
    """
    order = split.order
    rows = np.sort(order.rows[~pd.Index(order.places).duplicated()])
    copied = (split.repeated or 0) >= _COPIED_SHARE * len(order.rows)
    if split.copies is not None and not copied:
        rows = np.setdiff1d(rows, split.copies)  # A few copies would pass for units of two rows.
    ranks = pd.Series(split.labels.values[rows]).rank(pct=True).to_numpy()
    if copied and order.group is None and (copies := _copies(columns, split)):
        return [copies]  # Every column repeats with them, so any other sign would mislead.
    signs, judged = [], []
    for name, column in columns.items():
        if name in (split.target, order.group, prediction):
            continue
        values, kind = _values(column, rows)
        known = np.isfinite(values)
        if not known.any():
            continue
        values, labels = values[known], np.asarray(ranks[known], dtype=np.float64)
        if kind == "date" or (kind == "number" and _NAMES_A_MOMENT.search(name)):
            in_time = _is_sorted(values) or _drifts(values, labels)
        else:
            in_time = (
                _may_be_time(name, values, column, kind) and _is_sorted(values) and _drifts(values, labels)
            )
        if in_time:
            signs.append(Sign("time", name, len(pd.unique(values))))
            continue
        named = bool(_NAMES_A_UNIT.search(name)) and not (values % 1).any()
        is_identifier = named and _FEWEST_NAMED <= len(pd.unique(values)) < len(values)
        if is_identifier or _acts_as_units(values, labels, "name" if named else kind, order.group):
            sign = Sign("groups", name, len(pd.unique(values)))
            judged.append(((named, not (values % 1).any(), sign.count), sign))
    return [sign for _, sign in sorted(judged, key=lambda pair: pair[0], reverse=True)] + signs


def refusal(signs: Sequence[Sign], group: str | None, *, way_to_group: str | None = None) -> InputError:
    """Return the one message that names each sign and its cure.

    `way_to_group` replaces the advice to give `group`, for a caller that has no such option.
    """
    units, times, copies = (
        [sign for sign in signs if sign.kind == kind] for kind in ("groups", "time", "copies")
    )
    parts = []
    if units:
        found = ", ".join(f"{quoted(sign.column)} ({sign.count:,} values)" for sign in units[:_MOST_SHOWN])
        where = "in several rows" if group is None else f"across the groups of {quoted(group)}"
        parts.append(
            f"What looks like a unit, such as a person or a place, repeats {where}: {found}. A bound on "
            "rows would be false for new units. To bound the error on those, "
            f"{way_to_group or 'give ' + option('group', units[0].column)}."
        )
    if times:
        found = ", ".join(quoted(sign.column) for sign in times[:_MOST_SHOWN])
        parts.append(f"The rows seem to follow the time in {found}. No bound here covers later rows.")
    parts += [
        f"{sign.count:,} rows are copies of others, in {quoted(sign.column)} and every other column, far "
        "more often than chance allows. A model would be scored on rows that trained it. Remove the copies."
        for sign in copies
    ]
    vouch = f"If new rows will be drawn at random from the same pool as these, give {switch('independent')}."
    return InputError(" ".join([*parts, vouch]))


def same_pool(signs: Sequence[Sign]) -> str | None:
    """Say which new rows a bound covers, once the user has vouched for the rows in spite of these signs."""
    limits = {
        "groups": "with the same values of {} and not new ones",
        "time": "from the same span of {} and not later",
        "copies": "and so often a copy of one of them",
    }
    firsts = {sign.kind: sign for sign in reversed(signs)}
    said = [limits[kind].format(quoted(firsts[kind].column)) for kind in limits if kind in firsts]
    return ", ".join(["drawn from the same pool as these", *said]) if said else None


def _values(column: Column, rows: Rows) -> tuple[Floats, str]:
    """Return a number for each row, NaN where it is blank, and whether it is a "number", "date" or "text"."""
    if not column.words:
        return column.numbers[rows], "number"
    sample = column.take(rows[column.filled[rows]][:_CELLS_TO_JUDGE])
    for notation in (NUMBERS, DATES):
        if 2 * np.isnan(notation.read(sample, notation.styles[0])).sum() >= len(sample.codes):
            continue
        # A cell such as 01/02/2024 is read in the style that the rest of its column shows.
        style = min(notation.styles, key=lambda style: notation.against(column, style).sum())
        values = notation.read(column, style)[rows]
        if notation is DATES:
            return values, "date" if any(map(is_calendar_date, sample.words)) else "number"
        if np.nanmax(np.abs(values)) < LARGEST_EXACT:
            return values, "number"
    # Numbered as they first appear, so that text which moves on down the table counts as sorted.
    return np.where(column.filled[rows], pd.factorize(level_numbers(column)[rows])[0], np.nan), "text"


def _is_sorted(values: Floats) -> bool:
    """Return whether the values nearly always move one way down the table, and often enough to tell."""
    steps = np.diff(values)
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    moves = rises + falls
    return bool(moves and min(rises, falls) <= moves / 10 and (moves >= 20 or len(values) >= 20 * moves))


def _may_be_time(name: str, values: Floats, column: Column, kind: str) -> bool:
    """Return whether a column that is not read as dates is named for a time, or looks like one."""
    if _NAMES_A_PERIOD.search(name) or _NAMES_A_MOMENT.search(name):
        return True
    if kind == "text":
        words = column.words[:: len(column.words) // _CELLS_TO_JUDGE + 1]
        return sum(bool(_HOLDS_A_DATE.search(word)) for word in words) > 0.9 * len(words)
    # Unix times, in seconds or in any of their thousandths.
    return any(5e8 * unit < values.min() and values.max() < 4e9 * unit for unit in (1, 1e3, 1e6, 1e9))


def _drifts(times: Floats, ranks: Floats) -> bool:
    """Return whether labels that are close in time are alike."""
    # Ties are shuffled, or a table that is sorted by its label would seem to drift.
    shuffle = np.random.default_rng(0).permutation(len(times))
    centred = ranks[shuffle[np.argsort(times[shuffle], kind="stable")]] - ranks.mean()
    if not (variance := float(centred @ centred)):
        return False
    correlation = float(centred[1:] @ centred[:-1]) / variance
    return correlation >= _SMALL_EFFECT and special.ndtr(-correlation * len(times) ** 0.5) < _SIGNIFICANCE


def _acts_as_units(values: Floats, ranks: Floats, kind: str, group: str | None) -> bool:
    """Return whether the labels' ranks differ much between a column's values, by an analysis of variance."""
    codes = pd.factorize(values, sort=True)[0]
    counts = np.bincount(codes)
    repeats = counts[counts > 1]
    # Random draws would not give most values the very same count, as a panel does.
    balanced = np.bincount(repeats, minlength=1).max() >= _BALANCED_SHARE * len(counts)
    if group is not None:
        # Beside named groups, a column that repeats is most often a kind of group, such as a region.
        fewest, least_effect = MAX_LEVELS + 1, _LARGE_EFFECT
    elif kind == "name":
        fewest, least_effect = FEWEST_UNITS, _LEAST_EFFECT
    elif balanced:
        fewest, least_effect = _FEWEST_REPEATING // 2, _SMALL_EFFECT
    else:
        # Fractions name no unit. At most they measure one.
        fewest, least_effect = _FEWEST_REPEATING, _LARGE_EFFECT if (values % 1).any() else _LEAST_EFFECT
    if len(repeats) < fewest or not ranks.var():
        return False
    total = ranks.var()
    if balanced and (np.diff(ranks) > 0).any() and (np.diff(ranks) < 0).any():
        # What all units share from one visit to the next, such as growth, would hide how they differ.
        visits = pd.Series(codes).groupby(codes).cumcount().to_numpy()
        ranks = ranks - (np.bincount(visits, ranks) / np.bincount(visits))[visits]
    means, spare = np.bincount(codes, ranks) / counts, len(ranks) - len(counts)
    within = float(np.square(ranks - means[codes]).sum()) / spare
    if kind in ("text", "name") or balanced:
        squares, sizes = np.square(means - ranks.mean()), counts.astype(np.float64)
        weights = sizes
    else:
        # Only neighbouring numbers are compared, which spares an age or a count whose effect is gradual.
        low, high = slice(0, -1, 2), slice(1, None, 2)
        squares, sizes = np.square(means[high] - means[low]) / 2, 2 / (1 / counts[low] + 1 / counts[high])
        # A few very common values, such as a count of 0, must not decide.
        weights = np.minimum(sizes, np.quantile(sizes, 0.9))
    significant = (
        not within or special.fdtrc(len(sizes), spare, (sizes * squares).mean() / within) < _SIGNIFICANCE
    )
    effect = np.average(squares - within / sizes, weights=weights)
    return bool(significant and effect >= least_effect * total)


def _copies(columns: Mapping[str, Column], split: Split) -> Sign | None:
    """Return a sign if the rows that repeat can hardly be equal by chance."""
    assert split.copies is not None
    names, originals = (split.target, *split.used), np.setdiff1d(split.order.rows, split.copies)
    if len(originals) <= MAX_LEVELS:
        return None
    for name in names:
        numbers = NUMBERS.read(columns[name], ".")[originals]
        if len(pd.unique(numbers[numbers > np.floor(numbers)])) > max(len(originals) / 2, MAX_LEVELS):
            return Sign("copies", name, len(split.copies))
    # Where chance makes rows equal, it makes many more that differ in just one cell.
    whole = sum(cell_digests(columns[name], name) for name in names)
    near = sum(
        len(originals) - len(pd.unique((whole - cell_digests(columns[name], name))[originals]))
        for name in names
    )
    is_rare = len(names) > 2 and near < len(pd.unique(np.asarray(whole)[split.copies])) / 4
    return Sign("copies", split.target, len(split.copies)) if is_rare else None
