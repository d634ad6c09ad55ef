"""Parquet files, through DuckDB."""

import glob
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import duckdb

from stabsym.tables.formats.frames import frame_column, frame_table
from stabsym.tables.formats.grid import CELLS_PER_CHUNK, Columns, text_column
from stabsym.tables.limits import check_cells, check_filling
from stabsym.tables.options import Reading
from stabsym.tables.table import Table, column_names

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
