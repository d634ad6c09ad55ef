"""Signs that a bound may be false. Most dependence among rows leaves none, so silence proves nothing."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from stabsym.tables.encoding import MAX_LEVELS
from stabsym.tables.identifiers import is_identifier
from stabsym.tables.order import Order
from stabsym.tables.spelling import DATES, NUMBERS
from stabsym.tables.split import Split
from stabsym.tables.table import Column, Rows, Table, quoted

WARNING = "Warning:"
"""The start of a notice that the bound itself may be false."""

_UNITS = (
    "id|key|uuid|guid|patient|subject|participant|person|respondent|user|customer|client|account|household|"
    "family|student|school|firm|company|hospital|site|store|city|device|session|speaker|cluster"
)
_NAMES_A_UNIT = re.compile(rf"(?i:(^|[\W_])({_UNITS})[\W_]?(id|no|nr|number|code|name)?$)|[a-z]I[dD]$")
_FEWEST_NAMED = 8
"""A column with fewer values is a category, whatever its name."""
_REPEATED_SHARE = 0.1
_CELLS_TO_JUDGE = 20
_ROWS_TO_JUDGE = 200
_MOST_NAMED = 5


def repeating_identifiers(columns: Mapping[str, Column], order: Order, ignored: set[str | None]) -> list[str]:
    """A notice if some column, used or dropped, seems to name a thing that has rows in several units."""
    counts = {
        name: count
        for name, column in columns.items()
        if name not in ignored and (count := _repeating_values(name, column, order))
    }
    if not counts:
        return []
    found = ", ".join(f"{quoted(name)} ({counts[name]:,} values)" for name in list(counts)[:_MOST_NAMED])
    where = "among the rows" if order.group is None else "across groups"
    return [
        f"{WARNING} what looks like an identifier repeats {where}: {found}. Rows that share one may not be "
        "independent, and the bound is then false for new values of it. To bound the error on those, name "
        "that column as the group."
    ]


def copied_rows(table: Table, split: Split) -> list[str]:
    """Independent rows can be equal by chance, but hardly in a finely measured column."""
    rows, repeated = split.order.rows, split.repeated or 0
    if split.order.group is not None or repeated < _REPEATED_SHARE * len(rows):
        return []
    measured = (table.columns[name].numbers[rows] for name in (split.target, *split.columns))
    fractions = (len(pd.unique(numbers[numbers > np.floor(numbers)])) for numbers in measured)
    if not any(count > max((len(rows) - repeated) / 2, MAX_LEVELS) for count in fractions):
        return []
    return [
        f"{WARNING} {repeated:,} rows seem to be copies of others. A model is then scored on rows that "
        "trained it, and the bound is false for new ones. Remove the copies."
    ]


def identifiers_among(table: Table, split: Split) -> list[str]:
    """The built-in model leaves such columns out. A user's estimator gets them, so it gets a notice too."""
    whole = [name for name in split.columns if not table.columns[name].words]
    sample = table.take(split.pilot[:_ROWS_TO_JUDGE])
    found = [name for name in whole if is_identifier(sample, name, sample.columns[name].numbers)]
    if not found:
        return []
    return [
        f"{WARNING} the estimator gets what looks like a row's number: {', '.join(map(quoted, found))}. In a "
        "sorted table that gives the label away, and the bound is then false for new rows. Leave it out."
    ]


def _repeating_values(name: str, column: Column, order: Order) -> int:
    """The number of distinct values, or 0 if the column raises no doubt."""
    named = bool(_NAMES_A_UNIT.search(name))
    if not named and len(column.words) <= MAX_LEVELS:
        return 0
    filled = column.filled[order.rows]
    rows = order.rows[filled]
    numbers = column.numbers[rows]
    if (numbers > np.floor(numbers)).any() or not (named or _is_text(column, rows)):
        return 0
    values = pd.factorize(np.nan_to_num(numbers) + 1j * column.codes[rows])[0]
    distinct = int(values.max(initial=-1)) + 1
    repeats = len(pd.unique(values * order.units + order.places[filled])) - distinct
    if named:
        return distinct if distinct >= _FEWEST_NAMED and repeats else 0
    return distinct if distinct > MAX_LEVELS and repeats >= _REPEATED_SHARE * len(rows) else 0


def _is_text(column: Column, rows: Rows) -> bool:
    sample = column.take(rows[:_CELLS_TO_JUDGE])
    return all(np.isnan(notation.read(sample, notation.styles[0])).any() for notation in (NUMBERS, DATES))
