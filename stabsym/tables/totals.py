"""Finding the rows that sum up other rows. A model must not be trained or scored on them."""

import re
from dataclasses import replace
from itertools import islice

import numpy as np

from stabsym.tables.spelling import NUMBERS
from stabsym.tables.table import Column, Floats, Rows, Table, listed_rows

TOTAL = re.compile(r"((grand|sub)[ -]?)?(totals?|sum)( ?\(.*\))?:?( [\d.,]+( \w+)?)?", re.IGNORECASE)
"""A cell that says nothing but that its row is a total."""

_HINT = re.compile(r"\b((sub)?totals?|sum|mean|average)\b", re.IGNORECASE)
"""A cell that may mark a total, as "Leeds total" does, or may be a name, as "Mean Girls" is."""
_FEWEST_OTHERS = 8
_LAST_ROWS = 8
_SAMPLE = 100


def without_totals(table: Table, target: str) -> Table:
    """Empty the label of each total, which leaves its row out and keeps the others in their places."""
    labels = table.columns[target]
    totals = np.union1d(_marked_totals(table, labels), _outer_totals(table, labels))
    if not len(totals):
        return table
    notice = f"Left out {listed_rows(table.row_numbers[totals])} as a total or mean of other rows."
    columns = {**table.columns, target: labels.emptied(totals)}
    return replace(table, columns=columns, notices=(*table.notices, notice))


def _marked_totals(table: Table, labels: Column) -> Rows:
    """Return the labelled rows that a word in the first two columns marks as totals.

    A word that recurs may be a category, such as the oil company Total. So unless it is plain and stands
    once, most of the rows that it marks must add up.
    """
    hinted, plain = np.zeros((2, len(table)), dtype=bool)
    for column in islice((each for each in table.columns.values() if each is not labels), 2):
        hints = [code for code, word in enumerate(column.words) if _HINT.search(word)]
        counts = np.bincount(column.codes + 1, minlength=len(column.words) + 1)[1:]
        hinted |= np.isin(column.codes, hints)
        plain |= np.isin(
            column.codes, [c for c in hints if counts[c] == 1 and TOTAL.fullmatch(column.words[c])]
        )
    if len(marked := np.flatnonzero(hinted & labels.filled)):
        for values in _readings(labels):
            # A subtotal stands below its rows or above them, and a grand total covers them all.
            runs = [run[bool(place) :] for place, run in enumerate(np.split(values, marked[: _SAMPLE + 1]))]
            everything = values[~hinted]
            adding_up = sum(
                any(_sums_up(values[row], others) for others in (above, below, everything))
                for row, above, below in zip(marked[:_SAMPLE], runs, runs[1:], strict=False)
            )
            if 2 * adding_up > len(marked[:_SAMPLE]):
                return marked
    return np.flatnonzero(plain & labels.filled)


def _outer_totals(table: Table, labels: Column) -> Rows:
    """Return a first labelled row that sums up those below, or the last ones from such a row on."""
    rows = np.flatnonzero(labels.filled)
    # Below a sum or a mean at the end come only further summaries, such as a count.
    for start in range(max(len(rows) - _LAST_ROWS, _FEWEST_OTHERS), len(rows)):
        if _is_summary_row(table, labels, rows[start], slice(rows[start])):
            return rows[start:]
    at_top = len(rows) > _FEWEST_OTHERS and _is_summary_row(table, labels, rows[0], slice(rows[1], None))
    return rows[: int(at_top)]


def _is_summary_row(table: Table, labels: Column, row: int, others: slice) -> bool:
    """Tell whether `row` sums up the `others`."""
    for values in _readings(labels):
        label, rest = values[row], values[others]
        if _sums_up(label, rest) and label not in rest:
            # A label among the others can be near their mean by chance, so the whole row must agree.
            return not np.nanmin(rest) < label < np.nanmax(rest) or all(
                _fits_a_summary(column, row, others) for column in table.columns.values()
            )
    return False


def _fits_a_summary(column: Column, row: int, others: slice) -> bool:
    """Tell whether a cell is empty, a word of its own such as "Gesamt", or its column's sum or mean."""
    readings = [values for values in _readings(column) if not np.isnan(values[row])]
    if readings:
        return any(_sums_up(values[row], values[others]) for values in readings)
    return not column.filled[row] or column.codes[row] not in column.codes[others]


def _readings(column: Column) -> list[Floats]:
    """Return the column's numbers with each decimal mark, since that is not yet chosen."""
    return [NUMBERS.read(column, style) for style in NUMBERS.styles[: 2 if column.words else 1]]


def _sums_up(value: float, others: Floats) -> bool:
    """Tell whether `value` is near the sum or the mean of `others`. A total is often shown rounded."""
    known = others[~np.isnan(others)]
    with np.errstate(all="ignore"):
        # Among equal numbers, a match would show nothing.
        if not len(known) or not 0 < (slack := known.std() / 100) < np.inf:
            return False
        total = known.sum()
        return bool(
            abs(value - known.mean()) <= slack or abs(value - total) <= max(slack, abs(total) / 1_000)
        )
