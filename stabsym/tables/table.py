"""A table in memory, the options with which it is read, and the limits on its size.

A `Table` holds cells and no column types, because choosing those is the pilot's job. Each limit is checked
before the memory is spent.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any, Self
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stabsym.core.errors import InputError, option, printable, unknown_name

MAX_COLUMNS = 2_000
MAX_CELLS = 500_000_000
MAX_BYTES = 4 * 10**9
"""Of a text file or a sheet, unpacked."""
SPARSE_CELLS, SPARSEST = 5_000_000, 100
"""Past so many cells, one in `SPARSEST` must hold something."""


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"The table has {columns:,} columns. Keep at most {MAX_COLUMNS:,}.")


def check_cells(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"The table has {rows:,} rows of {columns:,} columns, and the limit is {MAX_CELLS:,} cells. "
            "Keep fewer columns, or a random sample of the rows."
        )


def check_filling(cells: int, filled: int, place: str) -> None:
    """Refuse a large table that is nearly empty. `place` tells the user which cells were counted."""
    if cells > max(SPARSE_CELLS, SPARSEST * filled):
        raise InputError(
            f"{place} spans {cells:,} cells, of which only {filled:,} hold something. Past {SPARSE_CELLS:,} "
            f"cells, 1 in {SPARSEST} must. Delete stray cells far from the table, and empty rows and columns."
        )


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"Unpacked, the table is over the limit of {MAX_BYTES / 1e9:g} GB. Save it as Parquet, or keep a "
            "random sample of the rows."
        )


DECIMAL_MARKS = (".", ",")
DATE_ORDERS = ("dmy", "mdy")


@dataclass(frozen=True)
class Reading:
    """Each field is a keyword and a flag of the same name. None leaves the matter to the table."""

    decimal: str | None = None
    dates: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    header: int | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, *DECIMAL_MARKS):
            raise InputError(f"The decimal mark must be '.' or ',', not {self.decimal!r}.")
        if self.dates not in (None, *DATE_ORDERS):
            raise InputError(f"The order of dates must be 'dmy' or 'mdy', not {self.dates!r}.")
        if not isinstance(self.sheet, str | None):
            raise InputError(f"A sheet is chosen by its name, such as 'Sheet1', not by {self.sheet!r}.")
        if self.header is not None and not (isinstance(self.header, Integral) and self.header >= 1):
            raise InputError(f"The header is a row's number, counted from 1, not {self.header!r}.")
        try:
            "".encode("utf-8" if self.encoding is None else self.encoding)
        except (LookupError, TypeError, ValueError):
            raise InputError(
                f"There is no text encoding named {self.encoding!r}. Give one such as utf-8, cp1250 or "
                "shift-jis."
            ) from None


Floats = NDArray[np.float64]
Rows = NDArray[np.intp]

LARGEST_EXACT = 2**53
"""From here on, a double cannot hold every whole number. Such numbers are kept as words."""

_LONGEST_QUOTE = 80
_LISTED_ROWS = 10
_BLANKS = frozenset({".", "?", "na", "n/a", "#n/a", "<na>", "nan", "null", "\\n"})


def fold(text: str) -> str:
    """Return text in the form in which names are compared, where letter case and spacing do not count."""
    return " ".join(normalize("NFKC", text).casefold().split())


def quoted(text: str) -> str:
    """Quote a user's text for a message: as typed, but shortened, and with control characters spelt out."""
    return f"'{printable(text[:_LONGEST_QUOTE])}{'…' if len(text) > _LONGEST_QUOTE else ''}'"


def listed_rows(numbers: Rows) -> str:
    """Name rows for a sentence: "row 3", or "2 rows (3, 8)"."""
    shown = ", ".join(map(str, numbers[:_LISTED_ROWS]))
    if len(numbers) == 1:
        return f"row {shown}"
    return f"{len(numbers):,} rows ({shown}{', …' if len(numbers) > _LISTED_ROWS else ''})"


@dataclass(frozen=True, eq=False)
class Column:
    """Each cell is a plain number, a word, or blank. Words are stored once, so they are parsed once."""

    numbers: Floats
    """NaN where the cell is not a plain number."""
    codes: NDArray[np.int32]
    """An index into `words`, or -1 where the cell is not a word."""
    words: tuple[str, ...]
    markers: tuple[tuple[str, int], ...] = ()
    """The words such as NA that were made blank, each with its count."""
    lengths: NDArray[np.uint8] | None = None
    """How many characters each plain number had, if it was text. They tell 250.1 from 250.10."""
    parsed: dict[object, Floats] = field(default_factory=dict, init=False, repr=False)
    """The words' values, for each way in which they have been read."""

    @classmethod
    def of_words(cls, numbers: Floats, codes: NDArray[np.integer], words: Iterable[str]) -> Self:
        return cls(numbers, codes.astype(np.int32), tuple(word.strip() for word in words))._without({""})

    def blanking(self) -> Self:
        """Return the column with the words that mean "no value" made blank."""
        markers: Counter[str] = Counter()
        counts = np.bincount(self.codes[self.codes >= 0], minlength=len(self.words))
        for word, count in zip(self.words, counts.tolist(), strict=True):
            if count and word.casefold() in _BLANKS:
                markers[word] += count
        return replace(self._without(markers.keys()), markers=tuple(markers.items()))

    def _without(self, words: Set[str]) -> Self:
        blank = [code for code, word in enumerate(self.words) if word in words]
        return replace(self, codes=np.where(np.isin(self.codes, blank), -1, self.codes)) if blank else self

    @property
    def filled(self) -> NDArray[np.bool_]:
        return (self.codes >= 0) | ~np.isnan(self.numbers)

    def take(self, rows: Rows | slice) -> Self:
        """Return the column of these rows, with no trace of the other rows' words."""
        codes, lengths = self.codes[rows], None if self.lengths is None else self.lengths[rows]
        if not self.words:
            return replace(self, numbers=self.numbers[rows], codes=codes, lengths=lengths)
        used = np.unique(codes[codes >= 0])
        renumbered = np.where(codes >= 0, np.searchsorted(used, codes), -1).astype(np.int32)
        return type(self)(
            self.numbers[rows], renumbered, tuple(self.words[code] for code in used), (), lengths
        )

    def emptied(self, rows: Rows) -> Self:
        """Return the column with these rows made blank."""
        numbers, codes = self.numbers.copy(), self.codes.copy()
        numbers[rows], codes[rows] = np.nan, -1
        return replace(self, numbers=numbers, codes=codes)

    def as_spelt(self) -> Self:
        """Return a column of decimal codes, such as 250.1 and 250.10, as words with their trailing zeros."""
        if self.lengths is None or not (self.numbers > np.floor(self.numbers)).any():
            return self
        places, distinct = pd.factorize(self.numbers + 1j * self.lengths)
        words = (_padded(cell.real, int(cell.imag)) for cell in distinct.tolist())
        codes = np.where(places >= 0, places + len(self.words), self.codes).astype(np.int32)
        return type(self)(np.full(len(codes), np.nan), codes, (*self.words, *words), self.markers)

    def keeping(self, wanted: Callable[[str], bool]) -> Self:
        """Return the column with the words that are not `wanted` made blank."""
        return self._without({word for word in self.words if not wanted(word)}).take(slice(None))

    def spread(self, word_values: Iterable[float], number_values: Floats | float) -> Floats:
        """Return a value for each row: from `word_values` for a word, and else from `number_values`."""
        return np.where(self.codes >= 0, np.array([*word_values, np.nan])[self.codes], number_values)

    def text(self, row: int) -> str:
        if self.codes[row] >= 0:
            return self.words[int(self.codes[row])]
        return "" if np.isnan(self.numbers[row]) else number_text(self.numbers[row])


def number_text(number: float) -> str:
    return repr(float(number) + 0.0).removesuffix(".0")


def _padded(number: float, length: int) -> str:
    text = number_text(number)
    if len(text) >= length or "e" in text:
        return text
    return (text if "." in text else f"{text}.").ljust(length, "0")


@dataclass(frozen=True, eq=False)
class Table:
    columns: Mapping[str, Column]
    row_numbers: Rows
    """Where each row is in its source, counted from 1, for messages."""
    separator: str | None = None
    """Of a text file. It hints at whether 1.234 may be above a thousand."""
    notices: tuple[str, ...] = ()
    reading: Reading = field(default_factory=Reading)
    indexes: tuple[str, ...] = ()
    """The names of a data frame's index. A Parquet file stores it among the columns."""
    header_row: int = 0
    headings: Mapping[int, list[str]] = field(default_factory=dict)
    """The cells of the rows of words just below the header, by row. One of them may be the true header."""
    blank_lines: Rows = field(default_factory=lambda: np.empty(0, dtype=np.intp))
    """The skipped rows of a text file that have not even a separator."""

    def __len__(self) -> int:
        return len(self.row_numbers)

    def take(self, rows: Rows | slice) -> Self:
        columns = {name: column.take(rows) for name, column in self.columns.items()}
        return replace(self, columns=columns, row_numbers=self.row_numbers[rows])

    def find(self, name: str) -> str:
        """Return the table's own spelling of a column's name, or refuse a name that it lacks."""
        if name in self.columns:
            return name
        matches = [candidate for candidate in self.columns if fold(candidate) == fold(str(name))]
        if len(matches) == 1:
            return matches[0]
        for number, cells in self.headings.items():
            if fold(str(name)) in map(fold, cells):
                raise InputError(
                    f"There is no column named {name!r} in row {self.header_row:,}, which is taken for the "
                    f"header. If row {number:,} names the columns, give {option('header', number)}."
                )
        raise unknown_name("column", name, self.columns)

    def lines(self, answers: NDArray[Any]) -> list[list[Any]]:
        """Lay out an answer for each row as lines of CSV that line up with the source, below its header.

        A skipped row gets an empty cell, and a blank line a blank line. So they line up in a spreadsheet, and
        also in pandas or R, which pass over blank lines.
        """
        lines: list[list[Any]] = [[None]] * (int(self.row_numbers.max(initial=0)) - self.header_row)
        for number, answer in zip(self.row_numbers.tolist(), answers.tolist(), strict=True):
            lines[number - self.header_row - 1] = [answer]
        for place in (self.blank_lines - self.header_row - 1).tolist():
            if 0 <= place < len(lines):
                lines[place] = []
        return lines

    def lined_up(self, answers: NDArray[Any]) -> NDArray[Any]:
        """Return the cells of `lines` as an array. A skipped row has NaN, or None for a class."""
        if not len(self) or self.row_numbers[-1] - self.header_row == len(self):
            return answers
        cells = [cell for line in self.lines(answers) for cell in line]
        if len(cells) == len(answers):
            return answers
        return np.array(cells, dtype=np.float64 if answers.dtype.kind == "f" else object)


def column_names(header: Iterable[str]) -> list[str]:
    names = [name.strip() or f"Unnamed: {place}" for place, name in enumerate(header)]
    check_width(len(names))
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(
                f"{count} columns are named {quoted(name)}. The table needs a header row with a different "
                f"name for each column. If that is another row, give {option('header')}."
            )
    return names
