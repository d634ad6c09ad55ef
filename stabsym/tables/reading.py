"""From a CSV, TSV, Parquet or xlsx file, or a data frame, to a table."""

import glob
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from stabsym.errors import InputError
from stabsym.tables.layout import locate_table
from stabsym.tables.spelling import POINT_OR_THOUSANDS
from stabsym.tables.table import Column, Table, check_width, column_names

Source = str | PathLike[str] | pd.DataFrame | Table

_CELLS_PER_FETCH = 1_000_000
_OFFLINE: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "temp_directory": "",
}


def read_table(source: Source) -> Table:
    if isinstance(source, Table):
        return source
    if isinstance(source, pd.DataFrame):
        return Table.of_frame(source)
    if not isinstance(source, str | PathLike):
        raise InputError(f"A table is a file's path or a pandas DataFrame, not a {type(source).__name__}.")
    path = Path(source)
    reader = {".xlsx": _read_workbook, ".xlsm": _read_workbook, ".parquet": _read_parquet}
    try:
        if not path.is_file():
            raise InputError(f"There is no file {str(path)!r}. Name a CSV, TSV, Parquet or xlsx file.")
        table = reader.get(path.suffix.lower(), _read_text)(path)
    except (OSError, UnicodeError, duckdb.Error, CalamineError) as error:
        raise InputError(
            f"Cannot read {str(path)!r}: {_cause(error)}. Save it as UTF-8 CSV or TSV (.gz if gzipped), "
            "Parquet (.parquet) or xlsx."
        ) from error
    if not len(table):
        raise InputError(f"{str(path)!r} has no rows. It needs a header row with data below it.")
    return table


def _cause(error: Exception) -> str:
    """The library's diagnosis, without its advice on options that our users cannot set."""
    diagnosis = re.split(r"Possible (?:fixes|Solution)|The search space|\n\n", str(error))[0]
    lines = [line.strip(" .") for line in diagnosis.splitlines() if not line.startswith("Original Line")]
    return "".join(filter(str.isprintable, "; ".join(filter(None, lines))))[:400]


@contextmanager
def _database(path: Path) -> Iterator[tuple[duckdb.DuckDBPyConnection, str]]:
    """A connection that loads no extension, and a name for the file that is neither a URL nor a pattern."""
    with duckdb.connect(config=_OFFLINE) as database:
        database.execute("SET enable_progress_bar = false")
        try:
            yield database, glob.escape(str(path.absolute()))
        except RuntimeError as error:
            if isinstance(error.__cause__ or error.__context__, KeyboardInterrupt):
                raise KeyboardInterrupt from None
            raise


def _read_text(path: Path) -> Table:
    compression = "gzip" if path.suffix.lower() == ".gz" else "none"
    options = f"header = false, all_varchar = true, comment = '', compression = '{compression}'"
    with _database(path) as (database, name):
        [(separator,)] = database.execute(f"SELECT Delimiter FROM sniff_csv(?, {options})", [name]).fetchall()
        _, columns = _fetch(
            database,
            f"read_csv(?, {options}, delim = ?, skip = 0, null_padding = true, hive_partitioning = false)",
            [name, separator],
        )
    return replace(locate_table(columns), semicolons=separator == ";")


def _read_parquet(path: Path) -> Table:
    with _database(path) as (database, name):
        names, columns = _fetch(database, "read_parquet(?, hive_partitioning = false)", [name])
    named = {name: column.blanking() for name, column in zip(column_names(names), columns, strict=True)}
    return Table(named, np.arange(len(columns[0].codes)) + 1)


def _read_workbook(path: Path) -> Table:
    with CalamineWorkbook.from_path(path) as workbook:
        sheets = [workbook.get_sheet_by_name(name) for name in workbook.sheet_names]
        sheet = max(sheets, key=lambda candidate: candidate.height * candidate.width)
        check_width(sheet.width)
        grid = pd.DataFrame(sheet.to_python(skip_empty_area=False), dtype=object)
    table = locate_table([_typed_column(grid[place]) for place in grid.columns])
    if sum(candidate.height > 0 for candidate in sheets) > 1:
        return replace(table, notices=(f"Read the largest sheet, {sheet.name!r}.", *table.notices))
    return table


def _typed_column(cells: "pd.Series[str | float]") -> Column:
    is_number = cells.map(type).isin([int, float])
    words = Column.of(cells.mask(is_number))
    return replace(words, numbers=cells.where(is_number).to_numpy(dtype=np.float64))


def _fetch(
    database: duckdb.DuckDBPyConnection, source: str, parameters: Sequence[str]
) -> tuple[list[str], list[Column]]:
    """Stream the cells. DuckDB converts the numbers that have one reading, which keeps large tables small."""
    names = [row[0] for row in database.execute(f"DESCRIBE FROM {source}", parameters).fetchall()]
    check_width(len(names))
    places = range(len(names))
    texts = ", ".join(f"#{place + 1}::VARCHAR AS t{place}" for place in places)
    numbers = ", ".join(
        f"CASE WHEN NOT regexp_full_match(t{place}, '\\s*[+-]?{POINT_OR_THOUSANDS}\\s*|.*[_nN].*') "
        f"THEN TRY_CAST(t{place} AS DOUBLE) END AS n{place}"
        for place in places
    )
    cells = ", ".join(
        f"n{place}, CASE WHEN n{place} IS NULL THEN t{place} END AS w{place}" for place in places
    )
    database.execute(
        f"SELECT {cells} FROM (SELECT *, {numbers} FROM (SELECT {texts} FROM {source}))", parameters
    )
    builders = [_ColumnBuilder() for _ in places]
    vectors = max(1, _CELLS_PER_FETCH // (len(names) * duckdb.__standard_vector_size__))
    while len(chunk := database.fetch_df_chunk(vectors)):
        for place, builder in enumerate(builders):
            builder.add(chunk[f"n{place}"], chunk[f"w{place}"])
    return names, [builders.pop(0).build() for _ in places]


class _ColumnBuilder:
    def __init__(self) -> None:
        self._numbers = [np.empty(0)]
        self._codes = [np.empty(0, dtype=np.int32)]
        self._words: dict[str, int] = {}

    def add(self, numbers: "pd.Series[float]", texts: "pd.Series[str]") -> None:
        codes, words = pd.factorize(texts)
        known = [self._words.setdefault(word, len(self._words)) for word in words.tolist()]
        self._codes.append(np.array([*known, -1], dtype=np.int32)[codes])
        self._numbers.append(numbers.to_numpy(dtype=np.float64, copy=True))

    def build(self) -> Column:
        return Column.of_words(np.concatenate(self._numbers), np.concatenate(self._codes), self._words)
