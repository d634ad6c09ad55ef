"""Reading the sources that have a schema: data frames, arrays, and Parquet files through DuckDB.

Each cell is read alone, whatever type its column has, so that a table reads as its CSV file would.
"""

import glob
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd

from stabsym.tables.formats.grid import CELLS_PER_CHUNK, Columns, text_column
from stabsym.tables.table import (
    LARGEST_EXACT,
    Column,
    Floats,
    Reading,
    Table,
    check_cells,
    check_filling,
    column_names,
)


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
    """Return the place of each level of the index that has a name, and no column of that name."""
    taken = column_names(map(str, frame.columns))
    levels = enumerate(frame.index.names)
    return {str(name): place for place, name in levels if name is not None and str(name) not in taken}


def frame_table(columns: dict[str, Column], length: int) -> Table:
    """Make a table of every row. A frame or a Parquet file has no title or notes to leave out."""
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


_NUMERIC_TYPE = re.compile(r"\w*INT(EGER)?|FLOAT|DOUBLE|DECIMAL\(.*\)")
_DUCKDB_VECTOR = 2_048
_DURATION_TYPE = re.compile(r"(?:timedelta64|duration)\[([mun]?s)\]")
_MICROSECONDS = {"s": 1e6, "ms": 1e3, "us": 1.0, "ns": 1e-3}


def read_parquet(path: Path, reading: Reading) -> Table:
    # An absolute, escaped name is neither a URL nor a pattern.
    file = [glob.escape(str(path.absolute()))]
    source = "FROM read_parquet(?, hive_partitioning = false)"
    with _database() as database:
        # DuckDB's own names are not the file's: it renames one of `y` and `Y`.
        fields = _top_level(
            database.execute("SELECT name, num_children FROM parquet_schema(?)", file).fetchall()
        )
        names = column_names(fields)
        [(rows,)] = database.execute("SELECT num_rows FROM parquet_file_metadata(?)", file).fetchall()
        check_cells(rows, len(names))
        notes = dict(database.execute("SELECT key, value FROM parquet_kv_metadata(?)", file).fetchall())
        indexes, origins = _pandas_notes(notes.get(b"pandas", b"{}"))
        types = [column[1] for column in database.execute(f"DESCRIBE {source}", file).fetchall()]
        casts = (
            f"{_cast(f'#{place + 1}', kind, origins.get(field, ''))} AS c{place}"
            for place, (field, kind) in enumerate(zip(fields, types, strict=True))
        )
        columns = _fetch(database.execute(f"SELECT {', '.join(casts)} {source}", file), len(names))
    table = frame_table({name: columns.pop(place) for place, name in enumerate(names)}, rows)
    stored = (name for name, field in zip(names, fields, strict=True) if field in indexes)
    return replace(table, indexes=tuple(stored))


@contextmanager
def _database() -> Iterator[duckdb.DuckDBPyConnection]:
    offline: dict[str, Any] = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    try:
        with duckdb.connect(config=offline) as database:
            database.execute("SET enable_progress_bar = false")
            yield database
    except duckdb.OutOfMemoryException as error:
        raise MemoryError from error
    except RuntimeError as error:
        if "Query interrupted" in str(error):
            raise KeyboardInterrupt from None
        raise


def _top_level(schema: list[tuple[str, int | None]]) -> list[str]:
    """Return the columns' names from the schema's tree, which is listed depth first from its root."""
    names, nested = [], 0
    for name, children in schema[1:]:
        if nested:
            nested -= 1
        else:
            names.append(name)
        nested += children or 0
    return names


def _pandas_notes(text: bytes) -> tuple[list[Any], dict[str, str]]:
    """Return the fields that hold a frame's index, and each field's type in the frame."""
    try:
        notes = json.loads(text)
        origins = {column["field_name"]: str(column["numpy_type"]) for column in notes.get("columns", ())}
        return list(notes.get("index_columns", ())), origins
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise duckdb.InvalidInputException("its notes from pandas are damaged") from error


def _cast(column: str, kind: str, origin: str) -> str:
    if kind == "BIGINT" and (unit := _DURATION_TYPE.match(origin)):
        return f"to_microseconds(({column} * {_MICROSECONDS[unit[1]]}::DOUBLE)::BIGINT)::VARCHAR"
    if kind in ("BIGINT", "UBIGINT"):
        return column  # A double would lose the last digits of a long identifier.
    # Going through text makes a single-precision 0.1 the same number as in a CSV.
    return f"{column}::VARCHAR{'::DOUBLE' if _NUMERIC_TYPE.fullmatch(kind) else ''}"


def _fetch(result: duckdb.DuckDBPyConnection, width: int) -> Columns:
    columns = Columns()
    while len(chunk := result.fetch_df_chunk(1 + CELLS_PER_CHUNK // (width * _DUCKDB_VECTOR))):
        parts = (frame_column(c) if c.dtype.kind in "fiu" else text_column(c) for _, c in chunk.items())
        columns.add(len(chunk), enumerate(parts))
        check_filling(columns.rows * width, columns.filled, f"Up to row {columns.rows:,}, the table")
    return columns
