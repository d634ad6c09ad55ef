"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from stabsym.core.errors import InputError, unknown_name
from stabsym.core.keywords import option
from stabsym.tables.formats.extents import Span, check_before_loading, check_before_opening
from stabsym.tables.formats.frames import frame_column
from stabsym.tables.formats.grid import gather
from stabsym.tables.formats.locating import HEADER_SEARCH_ROWS, header_place, locate_table
from stabsym.tables.options import Reading
from stabsym.tables.table import Table, quoted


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
