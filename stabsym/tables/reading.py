"""From a text file, a Parquet file, a workbook or a data frame to a table."""

import zlib
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, cast
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

import duckdb
import narwhals.stable.v1 as narwhals
import numpy as np
import pandas as pd
from narwhals.stable.v1.typing import IntoDataFrame
from numpy.typing import NDArray
from python_calamine import CalamineError

from stabsym.core.errors import InputError, option
from stabsym.tables.formats.frames import read_frame, read_parquet
from stabsym.tables.formats.text import read_text
from stabsym.tables.formats.workbooks import read_workbook
from stabsym.tables.table import Reading, Table

Source = str | PathLike[str] | pd.DataFrame | IntoDataFrame | NDArray[Any] | Table

_READERS = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), read_workbook),
    **dict.fromkeys((".parquet", ".parq", ".pq"), read_parquet),
}
_UNREADABLE = (OSError, EOFError, zlib.error, BadZipFile, ParseError, duckdb.Error, CalamineError)
_FORMATS = "CSV or TSV (.gz if gzipped), Parquet (.parquet) or a workbook (.xlsx, .xls, .ods)"


def read_table(source: Source, reading: Reading | None = None) -> Table:
    """Read a file, a pandas or polars frame, or an array, whose columns are then named x0, x1 and so on."""
    if isinstance(source, Table):
        return source if reading is None else replace(source, reading=reading)
    reading = reading or Reading()
    path = Path(source) if isinstance(source, str | PathLike) else None
    reader = _READERS.get(path.suffix.lower(), read_text) if path else None
    if reading.header is not None and reader not in (read_text, read_workbook):
        raise InputError(f"The table has its own column names. Leave out {option('header', reading.header)}.")
    if reading.sheet is not None and reader is not read_workbook:
        raise InputError(f"The table is not a workbook. Leave out {option('sheet', reading.sheet)}.")
    return replace(_read_file(path, reading) if path else read_frame(as_pandas(source)), reading=reading)


def is_file(source: object) -> bool:
    """Tell whether a source is a file or was read from one, so that its columns have no types."""
    return isinstance(source, str | PathLike | Table)


def as_pandas(source: object) -> pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        return source
    if isinstance(source, np.ndarray) and source.dtype.names:
        return pd.DataFrame(source)
    if isinstance(source, np.ndarray) and source.ndim == 2:
        return pd.DataFrame(source, columns=[f"x{place}" for place in range(source.shape[1])], copy=False)
    frame: Any = narwhals.from_native(cast(Any, source), eager_only=True, pass_through=True)
    if not isinstance(frame, narwhals.DataFrame):
        raise InputError(
            "A table is a file's path, a pandas or polars DataFrame, or an array with two dimensions, "
            f"not this {type(source).__name__}."
        )
    if not frame.implementation.is_polars():
        return frame.to_pandas()
    # Column by column, because polars' own conversion needs PyArrow.
    return pd.DataFrame(
        {
            name: frame[name].to_list() if kind.is_nested() else frame[name].to_numpy()
            for name, kind in frame.schema.items()
        }
    )


def _read_file(path: Path, reading: Reading) -> Table:
    name = repr(str(path))
    try:
        if not path.is_file():
            raise InputError(f"There is no file {name}. Name one that is {_FORMATS}.")
        table = _READERS.get(path.suffix.lower(), read_text)(path, reading)
    except UnicodeError as error:
        raise InputError(
            f"{name} is not text in {reading.encoding or 'UTF-8, Windows-1252 or UTF-16'}. Give its "
            f"encoding, as in {option('encoding', 'shift-jis')}."
        ) from error
    except _UNREADABLE as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".")[:300]
        raise InputError(f"Cannot read {name}: {cause}. Save it as {_FORMATS}.") from error
    if not len(table):
        raise InputError(f"{name} has no rows. It needs a header row with data below it.")
    return table
