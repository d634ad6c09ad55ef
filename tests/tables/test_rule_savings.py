"""Rule 2 of docs/tables.md: the same table gives the same certificate, however it was saved."""

import csv
import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from table_rules import COLUMNS, ROWS, drawn_table, examples

import stabsym
from stabsym.tables.reading import read_table
from stabsym.tables.split import split_table


def as_polars(frame):
    def plain(cells):
        if cells.dtype.kind in "mM":
            return cells.to_numpy().tolist()
        return cells.astype(object).where(cells.notna(), None).tolist()

    columns = {name: plain(cells) for name, cells in frame.items()}
    return pl.DataFrame(columns, schema_overrides={"single": pl.Float32} if "single" in frame else None)


def as_pandas_saves_parquet(frame, index_name):
    """pandas needs PyArrow for this, so polars writes the same columns and notes."""
    stored = frame.assign(**{index_name: frame.index})
    columns = [{"field_name": name, "numpy_type": str(kind)} for name, kind in stored.dtypes.items()]
    notes = json.dumps({"index_columns": [index_name], "columns": columns})
    as_polars(stored).write_parquet(f"{index_name}.parquet", metadata={"pandas": notes})
    return f"{index_name}.parquet"


def savings(frame):
    as_r = {"na_rep": "NA", "quoting": csv.QUOTE_NONNUMERIC}
    shown = frame.astype({"single": str}).astype({"single": float}) if "single" in frame else frame
    frame.to_csv("pandas.csv")
    shown.to_csv("r.tsv", sep="\t", index_label=False, **as_r)
    shown.to_csv("r2.csv", sep=";", decimal=",", **as_r)
    frame.to_csv("excel.csv", index=False, encoding="utf-8-sig", lineterminator="\r\n")
    frame.to_csv("excel.txt", index=False, sep="\t")
    shown.to_excel("pandas.xlsx")
    polars = as_polars(frame)
    polars.write_parquet("polars.parquet")
    polars.with_columns(pl.col(pl.Duration).dt.to_string()).write_csv("polars.csv")
    yield from ("pandas.csv", "r.tsv", "r2.csv", "excel.csv", "excel.txt", "pandas.xlsx")
    yield from (polars, "polars.parquet", "polars.csv")
    yield from (as_pandas_saves_parquet(frame, name) for name in ("__index_level_0__", "who"))


def certified_numbers(source):
    """A certificate depends on the table through these alone."""
    split = split_table(read_table(source), "y")
    return np.column_stack([split.features(np.arange(ROWS)), split.labels.values])


@examples(6)
@given(st.lists(st.sampled_from(list(COLUMNS)), min_size=1, unique=True), st.integers(0, 999))
def test_every_saving_gives_the_same_features_and_labels(names, seed):
    frame = drawn_table(names, seed)
    expected = certified_numbers(frame)
    for source in savings(frame):
        np.testing.assert_allclose(certified_numbers(source), expected, atol=1e-9, err_msg=str(source))


def test_every_saving_gives_the_same_certificate():
    frame = drawn_table(COLUMNS, 0)
    bounds = [stabsym.certify(source, "y").risk_bound for source in savings(frame)]
    assert bounds == pytest.approx([stabsym.certify(frame, "y").risk_bound] * len(bounds))


def test_nested_columns_do_not_shift_the_names():
    frame = pl.DataFrame({"a": [{"y": 1, "b": [2]}], "b": [[3, 4]], "y": [5]})
    frame.write_parquet("a.parquet")
    for table in (read_table(frame), read_table("a.parquet")):
        assert (list(table.columns), table.columns["y"].text(0)) == (["a", "b", "y"], "5")
