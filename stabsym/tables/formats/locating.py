"""Finding the table in a grid of cells: below any title, and without empty rows, totals or notes."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from stabsym.core.errors import InputError
from stabsym.core.keywords import option
from stabsym.tables.formats.grid import Grid
from stabsym.tables.table import Column, Rows, Table, column_names, quoted

HEADER_SEARCH_ROWS = 100
_TOTAL = re.compile(r"((grand|sub)[ -]?)?(totals?|sum)( ?\(.*\))?:?( [\d.,]+( \w+)?)?", re.IGNORECASE)
_LISTED_ROWS = 10


def header_place(widths: Sequence[int] | Rows) -> int:
    """The first row that is nearly as full as any, given how many cells the first rows fill."""
    top = np.asarray(widths[:HEADER_SEARCH_ROWS])
    return int(np.argmax(top > 0.7 * top.max() - 0.3))


def locate_table(grid: Grid, header_row: int | None) -> Table:
    """Take the columns out of `grid`, one by one, so that a large table is never held twice."""
    columns, numbers = grid.columns, grid.row_numbers
    if not columns:
        return Table({}, np.empty(0, dtype=np.intp))
    widths = np.zeros(len(numbers), dtype=np.intp)
    for column in columns:
        widths += column.filled
    rows = np.flatnonzero(widths)
    if header_row is None:
        place = header_place(widths[rows])
    elif header_row in numbers[rows]:
        place = int(np.searchsorted(numbers[rows], header_row))
    else:
        raise InputError(
            f"Row {header_row:,} is empty. Give {option('header')} the row of the columns' names."
        )
    above, [header], rows = np.split(rows, [place, place + 1])
    empty = np.setdiff1d(np.arange(numbers[header], grid.last_row) + 1, numbers[rows], assume_unique=True)
    rows, notes = _cut_notes(rows, numbers, widths) if widths[header] > 2 else (rows, rows[:0])
    copies = _header_copies(columns, header, rows)
    rows = np.setdiff1d(rows, copies, assume_unique=True)
    rows, totals = _cut_totals(columns, rows)
    left_out = {
        f"above the header, which is row {numbers[header]:,}": numbers[above],
        "as empty": empty,
        "as a copy of the header": numbers[copies],
        "as a total": numbers[totals],
        "as notes below the table": numbers[notes],
    }
    notices = [f"Left out {_listed(gone)} {why}." for why, gone in left_out.items() if len(gone)]
    # A title or a note may stand beside the table.
    columns[:] = [column for column in columns if column.text(header) or column.filled[rows].any()]
    titles = [column.text(header) for column in columns]
    _check_row_lengths(columns[-1], titles[-1], rows, numbers)
    notices += inner_totals(columns, rows, numbers)
    named = {name: columns.pop(0).take(rows).blanking() for name in column_names(titles)}
    gaps = np.union1d(empty, numbers[copies])
    return Table(named, numbers[rows], notices=tuple(notices), gaps=gaps)


def _listed(numbers: Rows) -> str:
    shown = ", ".join(map(str, numbers[:_LISTED_ROWS]))
    if len(numbers) == 1:
        return f"row {shown}"
    return f"{len(numbers):,} rows ({shown}{', …' if len(numbers) > _LISTED_ROWS else ''})"


def _cut_notes(rows: Rows, numbers: Rows, widths: Rows) -> tuple[Rows, Rows]:
    """Notes are the last rows, of one cell each, from an empty row on."""
    last_wide = np.flatnonzero(widths[rows] > 1).max(initial=0)
    breaks = np.flatnonzero(np.diff(numbers[rows[last_wide:]]) > 1)
    end = last_wide + 1 + breaks[0] if len(breaks) else len(rows)
    return rows[:end], rows[end:]


def _header_copies(columns: list[Column], header: int, rows: Rows) -> Rows:
    """Joining files, or printing pages, repeats the header."""
    if all(column.codes[header] < 0 for column in columns):
        return rows[:0]
    for column in columns:
        same = column.codes[rows] == column.codes[header]
        rows = rows[same & np.isclose(column.numbers[rows], column.numbers[header], 0, 0, equal_nan=True)]
    return rows


def _cut_totals(columns: list[Column], rows: Rows) -> tuple[Rows, Rows]:
    end = len(rows)
    while end > 1 and _is_total(columns, rows[:end]):
        end -= 1
    return rows[:end], rows[end:]


def _is_total(columns: list[Column], rows: Rows) -> bool:
    """Whether the last row is one. A word that recurs in its column is a category."""
    last = int(rows[-1])
    first = next(column for column in columns if column.filled[last])
    is_unique = np.count_nonzero(first.codes[rows] == first.codes[last]) == 1
    return bool(is_unique and _TOTAL.fullmatch(first.text(last)))


def inner_totals(columns: Iterable[Column], rows: Rows, numbers: Rows) -> list[str]:
    """A notice if rows that are kept look like totals, by a word in one of the first two columns."""
    for column in islice(columns, 2):
        codes = [code for code, word in enumerate(column.words) if _TOTAL.fullmatch(word)]
        if len(found := rows[np.isin(column.codes[rows], codes)]):
            return [
                f"Row {numbers[found[0]]:,} is marked {quoted(column.text(found[0]))}, and is used like any "
                "other. If such rows sum up others, delete them."
            ]
    return []


def _check_row_lengths(last: Column, title: str, rows: Rows, numbers: Rows) -> None:
    """A cell past the header's end means that a row's cells have shifted."""
    overflowing = rows[last.filled[rows]]
    if not title and len(overflowing):
        row = int(overflowing[0])
        raise InputError(
            f"Row {numbers[row]:,} has more cells than the header has names: it ends in "
            f"{quoted(last.text(row))}. Name every column, and quote any value that holds the separator."
        )
