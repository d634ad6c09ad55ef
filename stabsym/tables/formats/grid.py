"""From the rows of a text file or a sheet to a table.

`gather` collects the cells into a `Grid` of columns, a chunk at a time, so that a large table is never held
as Python objects. `locate_table` then finds the header, and leaves out titles, empty rows, totals and notes.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stabsym.core.errors import InputError, option
from stabsym.tables.spelling import DATES, NUMBERS, PLAIN_NUMBER
from stabsym.tables.table import (
    Column,
    Rows,
    Table,
    check_cells,
    check_filling,
    check_width,
    column_names,
    listed_rows,
    quoted,
)
from stabsym.tables.totals import TOTAL

CELLS_PER_CHUNK = 200_000


@dataclass(frozen=True, eq=False)
class Grid:
    """The rows and columns of a file or sheet that hold something."""

    columns: list[Column]
    row_numbers: Rows
    last_row: int
    """Empty rows count."""


def text_column(cells: "NDArray[Any] | pd.Series[Any]") -> Column:
    """Make a column from text. Numbers with only one reading are converted at once, to save memory."""
    places, distinct = pd.factorize(cells)
    # A missing cell has place -1, so the last entry stands for it.
    texts = np.array([*distinct.tolist(), ""], dtype=object)
    plain = np.fromiter(map(PLAIN_NUMBER.fullmatch, texts), dtype=bool)
    numbers, codes = np.full(len(texts), np.nan), np.where(plain, -1, np.cumsum(~plain) - 1)
    numbers[plain] = texts[plain].astype(np.float64)
    lengths = np.fromiter(map(len, texts), dtype=np.intp).clip(max=255).astype(np.uint8)
    return replace(Column.of_words(numbers[places], codes[places], texts[~plain]), lengths=lengths[places])


class Columns:
    """Columns that grow by chunks. A chunk's empty columns cost nothing until the end."""

    def __init__(self) -> None:
        self.rows = self.filled = 0
        self._parts: dict[int, list[tuple[int, Column]]] = defaultdict(list)
        self._words: dict[int, dict[str, int]] = defaultdict(dict)

    def add(self, rows: int, chunk: Iterable[tuple[int, Column]]) -> None:
        for place, column in chunk:
            if filled := int(np.count_nonzero(column.filled)):
                words = self._words[place]
                codes = np.array([*(words.setdefault(word, len(words)) for word in column.words), -1])
                part = Column(column.numbers, codes.astype(np.int32)[column.codes], (), (), column.lengths)
                self._parts[place].append((self.rows, part))
                self.filled += filled
                check_width(len(self._parts))
        self.rows += rows
        check_cells(self.rows, len(self._parts))

    @property
    def places(self) -> list[int]:
        """Of the columns that hold something."""
        return sorted(self._parts)

    def pop(self, place: int) -> Column:
        numbers, codes = np.full(self.rows, np.nan), np.full(self.rows, -1, dtype=np.int32)
        lengths = np.zeros(self.rows, dtype=np.uint8)
        for start, part in self._parts.pop(place, ()):
            rows = slice(start, start + len(part.codes))
            numbers[rows], codes[rows] = part.numbers, part.codes
            lengths[rows] = 0 if part.lengths is None else part.lengths
        return Column(
            numbers, codes, tuple(self._words.pop(place, ())), (), lengths if lengths.any() else None
        )


def gather(rows: Iterable[Sequence[Any]], column_of: Callable[[NDArray[Any]], Column]) -> Grid:
    """Gather rows, which may differ in length, into a grid of columns. An empty cell is ""."""
    columns, numbers = Columns(), [np.empty(0, dtype=np.intp)]
    chunk: dict[int, Sequence[Any]] = {}
    last = done = 0
    widest = 1

    def flush() -> None:
        cells = np.full((len(chunk), widest), "", dtype=object)
        for place, row in enumerate(chunk.values()):
            cells[place, : len(row)] = row
        # The cells are converted together, since a wide chunk has only a few in each column.
        flat = column_of(cells.ravel())
        used = np.flatnonzero(flat.filled.reshape(cells.shape).any(axis=0)).tolist()
        columns.add(len(chunk), ((place, flat.take(np.arange(place, cells.size, widest))) for place in used))
        numbers.append(np.fromiter(chunk, dtype=np.intp))
        chunk.clear()
        span = columns.rows * len(columns.places) + last - columns.rows
        check_filling(span, columns.filled, f"Up to row {last:,}, the table")

    for last, row in enumerate(rows, 1):
        if row.count("") < len(row):
            if len(row) > widest:
                flush()
                widest = len(row)
            chunk[last] = row
        if len(chunk) * widest > CELLS_PER_CHUNK or last - done > CELLS_PER_CHUNK:
            flush()
            done, widest = last, max(len(row), 1)
    flush()
    return Grid([columns.pop(place) for place in columns.places], np.concatenate(numbers), last)


HEADER_SEARCH_ROWS = 100
_MOST_HEADINGS = 3
_COMMENT = re.compile(r"#+( |$)|```|~~~")


def header_place(widths: Sequence[int] | Rows) -> int:
    """Find the first row that is nearly as full as any, given how many cells the first rows fill."""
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
        place = _header_index(columns, rows, widths)
    elif header_row in numbers[rows]:
        place = int(np.searchsorted(numbers[rows], header_row))
    else:
        raise InputError(
            f"Row {header_row:,} is empty. Give {option('header')} the row of the columns' names."
        )
    above, [header], rows = np.split(rows, [place, place + 1])
    empty = np.setdiff1d(np.arange(numbers[header], grid.last_row) + 1, numbers[rows], assume_unique=True)
    comments = np.intersect1d(_comments(columns[0], widths), rows) if widths[header] > 1 else rows[:0]
    rows = np.setdiff1d(rows, comments, assume_unique=True)
    rows, notes = _cut_notes(columns[0], rows, numbers, widths) if widths[header] > 2 else (rows, rows[:0])
    copies = _header_copies(columns, header, rows)
    rows = np.setdiff1d(rows, copies, assume_unique=True)
    headings, rows = np.split(rows, [_count_headings(columns, rows)])
    rows, totals = _cut_totals(columns, rows)
    left_out = {
        f"above the header, which is row {numbers[header]:,}": numbers[above],
        "as empty": empty,
        "as units or further headings": numbers[headings],
        "as a comment": numbers[comments],
        "as a copy of the header": numbers[copies],
        "as a total": numbers[totals],
        "as notes below the table": numbers[notes],
    }
    notices = [f"Left out {listed_rows(gone)} {why}." for why, gone in left_out.items() if len(gone)]
    # A title or a note may stand beside the table.
    columns[:] = [column for column in columns if column.text(header) or column.filled[rows].any()]
    titles = [column.text(header) for column in columns]
    _check_row_lengths(columns[-1], titles[-1], rows, numbers)
    below = {int(numbers[row]): [column.text(row) for column in columns] for row in headings}
    named = {name: columns.pop(0).take(rows).blanking() for name in column_names(titles)}
    return Table(
        named,
        numbers[rows],
        notices=tuple(notices),
        header_row=int(numbers[header]),
        headings=below,
    )


def _header_index(columns: list[Column], rows: Rows, widths: Rows) -> int:
    """Return the header's place among `rows`, below any comments.

    A header may itself start with #, as NumPy's does. Then the row below it holds values.
    """
    start = 0
    while start < min(len(rows) - 1, HEADER_SEARCH_ROWS) and columns[0].text(rows[start]).startswith("#"):
        start += 1
    if start and any(_is_value(column, rows[start]) for column in columns):
        start = 0
    return start + header_place(widths[rows[start:]])


def _is_value(column: Column, row: int) -> bool:
    cell = column.take(np.array([row]))
    return any(not np.isnan(notation.read(cell, notation.styles[0])[0]) for notation in (NUMBERS, DATES))


def _count_headings(columns: list[Column], rows: Rows) -> int:
    """Count the first rows that hold only words of their own, with one of them over a column of values."""
    for count, row in enumerate(rows[:_MOST_HEADINGS]):
        filled = [column for column in columns if column.take(rows[count : count + 1]).blanking().filled[0]]
        later = rows[_MOST_HEADINGS:][:_MOST_HEADINGS]
        if (
            not len(later)
            or any(
                _is_value(each, row) or each.codes[row] in each.codes[rows[count + 1 :]] for each in filled
            )
            or not any(all(_is_value(each, other) for other in later) for each in filled)
        ):
            return count
    return min(len(rows), _MOST_HEADINGS)


def _comments(first: Column, widths: Rows) -> Rows:
    """Return the rows whose only cell is a comment or a Markdown fence."""
    codes = [code for code, word in enumerate(first.words) if _COMMENT.match(word)]
    return np.flatnonzero(np.isin(first.codes, codes) & (widths == 1))


def _cut_notes(first: Column, rows: Rows, numbers: Rows, widths: Rows) -> tuple[Rows, Rows]:
    """Split off the notes: the last rows, of one cell each, from an empty row or a sentence on."""
    last_wide = int(np.flatnonzero(widths[rows] > 1).max(initial=0))
    breaks = np.diff(numbers[rows[last_wide:]]) > 1
    if len(breaks) and " " in first.text(row := rows[last_wide + 1]):
        breaks[0] |= not _is_value(first, row) and first.codes[row] not in first.codes[:row]
    end = last_wide + 1 + int(np.argmax(breaks)) if breaks.any() else len(rows)
    return rows[:end], rows[end:]


def _header_copies(columns: list[Column], header: int, rows: Rows) -> Rows:
    """Return the rows that repeat the header, as joining files or printing pages makes them do."""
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
    """Tell whether the last row is marked as a total. A word that recurs in its column is a category."""
    last = int(rows[-1])
    first = next(column for column in columns if column.filled[last])
    is_unique = np.count_nonzero(first.codes[rows] == first.codes[last]) == 1
    return bool(is_unique and TOTAL.fullmatch(first.text(last)))


def _check_row_lengths(last: Column, title: str, rows: Rows, numbers: Rows) -> None:
    """Refuse a cell past the header's end, which means that its row's cells have shifted."""
    overflowing = rows[last.filled[rows]]
    if not title and len(overflowing):
        row = int(overflowing[0])
        raise InputError(
            f"Row {numbers[row]:,} has more cells than the header has names: it ends in "
            f"{quoted(last.text(row))}. Name every column, and quote any value that holds the separator. "
            f"If the header is another row, give {option('header')}."
        )
