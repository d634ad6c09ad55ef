"""Reading Excel and OpenDocument workbooks.

Calamine lays a sheet out as a full rectangle, and aborts the process if that does not fit in memory. So each
sheet is measured first. The extent that a sheet declares counts cells that are only formatted, so the cells
themselves are looked at.
"""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from io import StringIO
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, Any
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

import pandas as pd
import xlrd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from stabsym.core.errors import InputError, option, unknown_name
from stabsym.tables.formats.frames import frame_column
from stabsym.tables.formats.grid import HEADER_SEARCH_ROWS, gather, header_place, locate_table
from stabsym.tables.table import Reading, Table, check_bytes, check_cells, check_filling, quoted

Span = tuple[tuple[int, int], tuple[int, int]]
"""The row and column, from 0, of the first and the last cell of a merged range."""

_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Z]{1,3})(\d{1,10})["'][^>]*+(?<!/)>(?!</)""")
"""The address of an xlsx cell that has content."""
_BLOCK = 2**22
_TABLE, _OFFICE = (f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office"))


@dataclass
class Extent:
    """The last row and the last column that hold something, and how many cells do."""

    rows: int = 0
    columns: int = 0
    filled: int = 0
    merged: list[Span] = field(default_factory=list)

    def check(self, sheet: str) -> None:
        place = f"Up to row {self.rows:,} and column {self.columns:,}, sheet {quoted(sheet)}"
        check_filling(self.rows * self.columns, self.filled, place)
        check_cells(self.rows, self.columns)


def check_before_opening(path: Path) -> dict[str, list[Span]]:
    """Measure every sheet of an xls or OpenDocument file, since opening one lays them all out.

    Return the merged ranges of each OpenDocument sheet, which calamine does not give.
    """
    extents: list[tuple[str, Extent]] = []
    with path.open("rb") as file:
        is_xls = file.read(len(xlrd.XLS_SIGNATURE)) == xlrd.XLS_SIGNATURE
    if is_xls:
        extents = _xls_extents(path)
    elif is_zipfile(path):
        with ZipFile(path) as archive:
            check_bytes(max((part.file_size for part in archive.infolist()), default=0))
            if "content.xml" in archive.namelist():
                with archive.open("content.xml") as stream:
                    extents = list(_ods_extents(stream))
    for name, extent in extents:
        extent.check(name)
    return {name: extent.merged for name, extent in extents}


def _xls_extents(path: Path) -> list[tuple[str, Extent]]:
    """Measure with xlrd, which keeps each row only as long as it is."""
    try:
        sheets = xlrd.open_workbook(path, logfile=StringIO(), ragged_rows=True, use_mmap=False).sheets()
    except MemoryError:
        raise
    except Exception as error:  # On a damaged file, xlrd raises anything from IndexError to AssertionError.
        raise CalamineError("it is damaged, or has a password") from error
    return [
        (
            sheet.name,
            Extent(
                sheet.nrows,
                sheet.ncols,
                sum(sum(map(bool, sheet.row_types(row))) for row in range(sheet.nrows)),
            ),
        )
        for sheet in sheets
    ]


def check_before_loading(path: Path, names: Collection[str]) -> None:
    """Measure the named sheets of an xlsx file, each of which is laid out only when it is loaded."""
    if is_zipfile(path):
        with ZipFile(path) as archive:
            for name, part in _xlsx_parts(archive):
                if name in names:
                    with archive.open(part) as stream:
                        _xlsx_extent(stream).check(name)


def _xlsx_parts(archive: ZipFile) -> Iterator[tuple[str, str]]:
    """Yield each sheet's name, and the part of the file that holds it."""
    if "xl/workbook.xml" not in archive.namelist():
        return
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    parts = {part.lower(): part for part in archive.namelist()}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        if part := parts.get(str(PurePosixPath("xl", targets.get(link, ""))).lstrip("/").lower()):
            yield sheet.get("name", ""), part


def _xlsx_extent(stream: IO[bytes]) -> Extent:
    """Measure a sheet with a regular expression. Parsing its XML would take longer than reading it."""
    extent, rest = Extent(), b""
    while block := stream.read(_BLOCK):
        text, mark, tail = (rest + block).rpartition(b"<")
        rest = (mark + tail)[:_BLOCK]
        if cells := _CELL.findall(text):
            letters, numbers = map(set, zip(*cells, strict=True))
            extent.rows = max(extent.rows, *map(int, numbers))
            extent.columns = max(extent.columns, *map(_column_number, letters))
            extent.filled += len(cells)
    return extent


def _column_number(letters: bytes) -> int:
    return sum(26**place * (letter - ord("A") + 1) for place, letter in enumerate(reversed(letters)))


def _ods_extents(stream: IO[bytes]) -> Iterator[tuple[str, Extent]]:
    extent, rows = Extent(), 0
    for _, element in ElementTree.iterparse(stream):
        if element.tag == f"{_TABLE}table":
            yield element.get(f"{_TABLE}name", ""), extent
            extent, rows = Extent(), 0
        elif element.tag == f"{_TABLE}table-row":
            height, columns = _count(element, "rows-repeated"), 0
            rows += height
            for cell in element:
                columns += (width := _count(cell, "columns-repeated"))
                if f"{_OFFICE}value-type" in cell.attrib:
                    extent.rows, extent.columns = rows, max(extent.columns, columns)
                    extent.filled += height * width
                    down, across = (max(_count(cell, f"{way}-spanned"), 1) for way in ("rows", "columns"))
                    if down * across > 1:
                        extent.merged.append(
                            ((rows - 1, columns - 1), (rows + down - 2, columns + across - 2))
                        )
            element.clear()


def _count(element: ElementTree.Element, what: str) -> int:
    count = element.get(f"{_TABLE}number-{what}", "")
    return int(count[:20]) if count.isdecimal() else 1


def read_workbook(path: Path, reading: Reading) -> Table:
    merged = check_before_opening(path)
    with _no_panic(), path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
        sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in sheets]
        hidden = [sheet.name for sheet in sheets if sheet.visible != SheetVisibleEnum.Visible]
        if reading.sheet not in (None, *names):
            raise unknown_name("sheet", str(reading.sheet), names)
        candidates = [reading.sheet] if reading.sheet else [name for name in names if name not in hidden]
        check_before_loading(path, candidates)
        sizes = {}
        chosen = None
        for sheet in map(workbook.get_sheet_by_name, candidates):
            sizes[sheet.name] = sheet.height * sheet.width
            if sizes[sheet.name] > (sizes[chosen.name] if chosen else 0):
                chosen = sheet
    if chosen is None:
        listed = ", ".join(map(quoted, names))
        which = f"Sheet {quoted(reading.sheet)}" if reading.sheet else "Every visible sheet"
        raise InputError(f"{which} has no rows. Choose one of {listed} with {option('sheet')}.")
    rows = _rows(chosen, merged.get(chosen.name) or chosen.merged_cell_ranges or [], reading.header)
    grid = gather(rows, lambda cells: frame_column(pd.Series(cells, dtype=object)))
    table = locate_table(grid, reading.header)
    others = [
        f"{quoted(name)}{' (hidden)' if name in hidden else ''}"
        for name in names
        if name != chosen.name and sizes.get(name) != 0
    ]
    if reading.sheet or not others:
        return table
    notice = f"Read the largest visible sheet, {quoted(chosen.name)}, and not {', '.join(others)}."
    return replace(table, notices=(notice, *table.notices))


@contextmanager
def _no_panic() -> Iterator[None]:
    """Turn calamine's panic at a damaged file into an error. Its class cannot be imported."""
    try:
        yield
    except BaseException as error:
        if type(error).__name__ != "PanicException":
            raise
        raise CalamineError("it is damaged") from error


def _rows(sheet: CalamineSheet, merged: list[Span], header_row: int | None) -> list[list[Any]]:
    """Return the sheet's rows from its first, with each merged value in every cell of its range."""
    rows = sheet.to_python(skip_empty_area=False)
    widths = [len(row) - row.count("") for row in rows]
    used = list(islice((place for place, width in enumerate(widths) if width), HEADER_SEARCH_ROWS))
    header = used[header_place([widths[place] for place in used])] if used else 0
    header = header if header_row is None else header_row - 1
    for (top, left), (bottom, right) in sorted(merged):
        if top < len(rows) and left < len(rows[top]):
            # A title or a note that spans the table must not become a full row.
            is_data = top > header and rows[top].count("") < len(rows[top]) - 1
            cells = slice(left, right + 1 if is_data else left + 1)
            for row in rows[top : bottom + 1]:
                row[cells] = [rows[top][left]] * len(row[cells])
    return rows
