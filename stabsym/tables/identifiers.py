"""Columns that name a row and do not describe it. In a sorted table they would give the label away."""

import re
from collections.abc import Sequence

import numpy as np

from stabsym.tables.levels import levels_of
from stabsym.tables.spelling import NUMBERS
from stabsym.tables.table import Column, Floats, Table

_NAME = re.compile(r"(?i:(^|[\W_])(id|key|index|row_?names?|serial|uuid|n[or]\.?)$|^unnamed: )|[a-z]I[dD]$")
_INDEX_LEVEL = re.compile(r"__index_level_\d+__")
_NUMBERED = re.compile(r"(\D*)(\d{1,15})(\D*)")
_ROWS_TO_JUDGE = 8
_ROWS_IN_ORDER = 20
_NEIGHBOURS = 30
"""Independent draws that often fall on neighbouring numbers also repeat. So many without a repeat do not."""


def index_names(table: Table) -> list[str]:
    """Return the columns of a frame's index, however it was saved: pandas and R leave their names empty."""
    names = dict.fromkeys(table.indexes)
    for place, name in enumerate(table.columns):
        if name != f"Unnamed: {place}":
            break
        names[name] = None
    return list(names | dict.fromkeys(filter(_INDEX_LEVEL.fullmatch, table.columns)))


def is_distinct_text(pilot: Table, name: str) -> bool:
    """Return whether a column of text seldom repeats, so that it has no categories to learn from."""
    column = pilot.columns[name]
    keys, codes = levels_of(column)
    cells = [keys[code] for code in codes[column.filled]]
    return len(set(cells)) > 0.9 * len(cells) and (len(cells) >= _ROWS_TO_JUDGE or bool(_NAME.search(name)))


def row_counters(table: Table, names: Sequence[str], labels: Floats, *, named: bool) -> list[str]:
    """Return the columns that number the rows, even with gaps, backwards, shuffled or as text.

    `named` is whether the columns' names are the user's. Where every column would go, only the plainest do:
    a table whose one feature is an even grid is far commoner than one that has nothing but a counter.
    """
    plain, ordered, label_steps = [], [], np.diff(labels[~np.isnan(labels)])
    is_sorted = not ((label_steps > 0).any() and (label_steps < 0).any())
    for name in names:
        values = _whole_numbers(table.columns[name])
        if not len(values):
            continue
        distinct, steps = np.unique(values), np.diff(values)
        repeats, neighbours = len(values) - len(distinct), np.count_nonzero(np.diff(distinct) == 1)
        crowded = len(values) >= _ROWS_TO_JUDGE and neighbours >= min(_NEIGHBOURS, 0.75 * (len(values) - 1))
        if (crowded and repeats <= neighbours // 20) or (_NAME.search(name) and repeats < len(values) / 10):
            plain.append(name)
        elif len(values) >= _ROWS_IN_ORDER and max((steps > 0).sum(), (steps < 0).sum()) == len(steps):
            # With uneven steps it may be a measure that the table is sorted by, unless the labels are sorted.
            ordered += [name] if is_sorted or np.mean(steps == np.median(steps)) > 0.5 else []
    if len(plain) + len(ordered) < len(names):
        return [name for name in names if name in plain or name in ordered]
    return plain if named else []


def _whole_numbers(column: Column) -> Floats:
    """Return the filled cells as whole numbers, reading A-17 as 17. Return none if they are not such."""
    values = column.numbers
    if column.words:
        if len(column.words) + np.count_nonzero(~np.isnan(values)) < column.filled.sum() / 2:
            return values[:0]
        parts = [_NUMBERED.fullmatch(word) for word in column.words]
        if np.isnan(values).all() and len({part and (part[1], part[3]) for part in parts}) == 1 and parts[0]:
            values = column.spread((float(part[2]) for part in parts if part), values)
        else:
            # Row 1,000 may be written 1.000, so either decimal mark will do.
            readings = (NUMBERS.read(column, style) for style in NUMBERS.styles)
            values = min(readings, key=lambda numbers: np.count_nonzero(numbers > np.floor(numbers)))
    values = values[np.isfinite(values)]
    return (
        values[:0] if (values > np.floor(values)).any() or 2 * len(values) < column.filled.sum() else values
    )
