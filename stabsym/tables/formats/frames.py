"""Data frames and arrays. Each cell is read alone, whatever type its column has."""

from dataclasses import replace
from decimal import Decimal
from typing import Any

import duckdb
import numpy as np
import pandas as pd

from stabsym.tables.limits import check_cells
from stabsym.tables.table import LARGEST_EXACT, Column, Floats, Table, column_names


def read_frame(frame: pd.DataFrame) -> Table:
    names = column_names(map(str, frame.columns))
    check_cells(len(frame), len(names))
    columns = {name: frame_column(frame.iloc[:, place]) for place, name in enumerate(names)}
    return replace(frame_table(columns, len(frame)), indexes=tuple(_index_levels(frame)))


def index_columns(source: object) -> dict[str, Column]:
    if not isinstance(source, pd.DataFrame):
        return {}
    levels = _index_levels(source)
    if isinstance(source.index, pd.DatetimeIndex | pd.PeriodIndex) and source.index.name is None:
        levels["the index"] = 0
    return {
        name: frame_column(pd.Series(source.index.get_level_values(place))) for name, place in levels.items()
    }


def _index_levels(frame: pd.DataFrame) -> dict[str, int]:
    """The place of each level of the index that has a name, and no column of that name."""
    taken = column_names(map(str, frame.columns))
    levels = enumerate(frame.index.names)
    return {str(name): place for place, name in levels if name is not None and str(name) not in taken}


def frame_table(columns: dict[str, Column], length: int) -> Table:
    """A source with a schema has no title or notes, so every row is kept."""
    return Table({name: column.blanking() for name, column in columns.items()}, np.arange(length) + 1)


def frame_column(cells: "pd.Series[Any]") -> Column:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return _expanded(pd.Series(cells.cat.categories), cells.cat.codes.to_numpy())
    if cells.dtype.kind in "fiu":
        numbers = _doubles(cells)
        if cells.dtype.kind == "f" or not (np.abs(numbers) >= LARGEST_EXACT).any():
            return Column(numbers, np.broadcast_to(np.int32(-1), len(cells)), ())
        cells = cells.astype(object)
    numbers = np.full(len(cells), np.nan)
    if cells.dtype.kind == "O" and not isinstance(cells.dtype, pd.StringDtype):
        objects = cells.to_numpy(dtype=object, copy=True)
        numeric = set(filter(_is_number, set(map(type, objects))))
        is_number = np.fromiter(map(numeric.__contains__, map(type, objects)), dtype=bool)
        numbers[is_number] = [
            cell if type(cell) is float else float(str(cell)) for cell in objects[is_number]
        ]
        for place in np.flatnonzero(np.abs(numbers) >= LARGEST_EXACT):
            if isinstance(objects[place], int | np.integer):
                numbers[place], is_number[place] = np.nan, False
        objects[is_number] = None
        cells = pd.Series(objects, dtype=object).astype("string")
    # Each distinct cell is written alone: pandas would choose one format for the whole column.
    codes, distinct = pd.factorize(cells)
    return Column.of_words(numbers, codes, map(str, distinct))


def _expanded(levels: "pd.Series[Any]", codes: np.typing.NDArray[Any]) -> Column:
    column = frame_column(levels)
    return Column(
        np.append(column.numbers, np.nan)[codes], np.append(column.codes, np.int32(-1))[codes], column.words
    )


def _is_number(kind: type) -> bool:
    return issubclass(kind, int | float | Decimal | np.integer | np.floating) and not issubclass(
        kind, bool | np.timedelta64
    )


def _doubles(cells: "pd.Series[Any]") -> Floats:
    numbers = cells.to_numpy(dtype=np.float64, na_value=np.nan)
    if cells.dtype.kind != "f" or getattr(cells.dtype, "itemsize", 8) != 4:
        return numbers
    # Going through text makes a single-precision 0.1 the same number as in a CSV. NumPy is five times slower.
    with duckdb.cursor() as database:
        relation = database.from_df(pd.DataFrame({"x": numbers})).project("x::FLOAT::VARCHAR::DOUBLE AS x")
        return np.asarray(relation.df()["x"], dtype=np.float64)
