"""Gathering cells into columns, a chunk at a time, so that a large table is never held as Python objects."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stabsym.tables.limits import check_cells, check_filling, check_width
from stabsym.tables.spelling import PLAIN_NUMBER
from stabsym.tables.table import Column, Rows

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
