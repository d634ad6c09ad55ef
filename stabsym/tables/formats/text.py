"""CSV and its relatives."""

import csv
import gzip
import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, MutableSequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
from ftfy import guess_bytes

from stabsym.core.errors import InputError, option
from stabsym.tables.formats.grid import gather, locate_table, text_column
from stabsym.tables.table import MAX_BYTES, Reading, Table, check_bytes

_SEPARATORS = "\t;|,"
_HEAD_LINES = 200
_SPACED_HEADER = re.compile(r'"[^"]*"( "[^"]*")+\s*')
"""As R's write.table writes it."""


def read_text(path: Path, reading: Reading) -> Table:
    check_bytes(path.stat().st_size)
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rb") as packed:
        check_bytes(packed.seek(MAX_BYTES + 1) if opener is gzip.open else 0)
        packed.seek(0)
        # ftfy names its own lenient codecs. Python's strict ones refuse bytes that do not belong.
        encoding = reading.encoding or re.sub("sloppy-|-variants", "", guess_bytes(packed.read())[1])
    notices = []
    if not (reading.encoding or encoding.startswith("utf")):
        notices.append(f"The text is read as {encoding}. If that is wrong, give {option('encoding')}.")
    with opener(path, "rt", encoding=encoding) as file:
        head = [file.readline().removeprefix("\ufeff"), *islice(file, _HEAD_LINES)]
        separator = _separator(head[(reading.header or 1) - 1 :] or head)
        if _has_row_names(head, separator):
            head[0] = f'""{separator}{head[0]}'
        blank_lines = array("q")
        grid = gather(_records(chain(head, file), separator, notices, blank_lines), text_column)
    table = locate_table(grid, reading.header)
    return replace(
        table, separator=separator, notices=(*notices, *table.notices), blank_lines=np.array(blank_lines)
    )


def _cut(lines: Iterable[str], separator: str, *, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ", strict=strict)


def _sample(head: list[str], separator: str) -> list[list[str]]:
    """Parse the first rows, up to any fault. `_records` reports that, with its line."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(filter(None, _cut(head, separator)))
    return rows


def _separator(head: list[str]) -> str:
    """Choose the separator that cuts the most lines into the same number of cells.

    The sniffers of DuckDB and of `csv` go wrong below a title line, so `csv` only does the cutting.
    """
    if _SPACED_HEADER.fullmatch(head[0]):
        return " "
    widths = {mark: Counter(len(row) for row in _sample(head, mark) if len(row) > 1) for mark in _SEPARATORS}
    agreeing = {mark: max(counts.values(), default=0) for mark, counts in widths.items()}
    return max(agreeing, key=agreeing.__getitem__) if any(agreeing.values()) else ","


def _has_row_names(head: list[str], separator: str) -> bool:
    """Tell whether each row starts with a name that the header has no cell for, as from R's write.table.

    Between commas, a decimal comma gives the same shape, so there the names must be in R's quotes.
    """
    header, *rows = _sample(head, separator)[:-1] or [[]]
    return (
        len(header) > 1
        and bool(head[0].strip())
        and (separator != "," or (head[0].startswith('"') and head[1].startswith('"')))
        and {len(row) for row in rows} == {len(header) + 1}
        and len({row[0] for row in rows}) == len(rows)
        and any(row[-1] for row in rows)
    )


def _records(
    lines: Iterable[str], separator: str, notices: list[str], blank_lines: MutableSequence[int]
) -> Iterator[list[str]]:
    """Yield each row's cells, and fill in `notices` and `blank_lines`.

    A stray quote would swallow the rows below it, so a row of many lines is checked.
    """
    held: list[str] = []

    def holding() -> Iterator[str]:
        for number, line in enumerate(lines, 1):
            if "\0" in line:
                raise InputError(
                    f"Line {number:,} holds a NUL character. Remove it, or name the file with the ending of "
                    f"its format, or give its encoding, as in {option('encoding', 'utf-16-le')}."
                )
            held.append(line)
            yield line

    first = 1
    doubtful = []
    try:
        for row, cells in enumerate(_cut(holding(), separator), 1):
            if len(cells) < 2 and not held[0].strip():
                blank_lines.append(row)
            if len(held) > 1:
                list(_cut(held, separator, strict=True))
                if any("\n" in cell and cell.count(separator) >= len(cells) - 1 for cell in cells):
                    doubtful.append((first, first + len(held) - 1))
            first += len(held)
            held.clear()
            yield cells
    except csv.Error as error:
        raise InputError(
            f"Line {first:,} opens a quote that is not closed at the end of its cell. Use matching quotes, "
            "and double any quote inside them."
            if len(held) > 1
            else f"Line {first:,} has a cell that is too long: {error}. Shorten it."
        ) from error
    if doubtful:
        start, end = doubtful[0]
        notices.append(
            f"Lines {start:,} to {end:,} are read as one row, since a quoted cell spans them. If they are "
            f"several rows, remove the stray quotes. Rows like this: {len(doubtful):,}."
        )
