"""Every ordinary way of saving a table reads as the same features and labels."""

import csv
import gzip

import duckdb
import numpy as np
import pandas as pd
import pytest

from stabsym.core.errors import InputError
from stabsym.tables.formats import grid
from stabsym.tables.reading import read_table
from stabsym.tables.split import split_table
from stabsym.tables.table import Reading

ROWS = 120


@pytest.fixture(scope="module")
def homes():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "area": rng.uniform(300, 4000, ROWS).round(1),
            "city": rng.choice(["Köln", "Paris, TX", 'the "Hub"', "two\nlines"], ROWS),
            "sold": pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(0, 900, ROWS), "D"),
            "garden": rng.random(ROWS) < 0.5,
            "change": np.where(rng.random(ROWS) < 0.2, np.nan, rng.normal(size=ROWS).round(2)),
            "price": rng.uniform(500, 9000, ROWS).round(2),
        }
    )


def contents(source, **options):
    split = split_table(read_table(source, Reading(**options)), "price")
    return np.column_stack([split.features(np.arange(ROWS)), split.labels.values])


def as_csv(frame, **options):
    return frame.to_csv(index=False, **options)


def with_line(text, line):
    header, _, body = text.partition("\n")
    return f"{header}\n{line}\n{body}"


TEXTS = {
    "plain": as_csv,
    "tabs": lambda t: as_csv(t, sep="\t"),
    "pipes": lambda t: as_csv(t, sep="|"),
    "decimal commas": lambda t: as_csv(t, sep=";", decimal=","),
    "quoted decimal commas": lambda t: as_csv(t, decimal=","),
    "thousands": lambda t: as_csv(t, float_format="{:,.2f}".format),
    "thousands points": lambda t: as_csv(
        t, sep=";", float_format=lambda x: f"{x:,.2f}".translate(str.maketrans(",.", ".,"))
    ),
    "currency": lambda t: as_csv(t.assign(price=t.price.map("${:,.2f}".format))),
    "all quoted": lambda t: as_csv(t, quoting=csv.QUOTE_ALL),
    "byte-order mark": lambda t: "\ufeff" + as_csv(t),
    "crlf": lambda t: as_csv(t, lineterminator="\r\n"),
    "mixed line ends": lambda t: as_csv(t).replace("\n", "\r\n", 7),
    "title": lambda t: "Sales, 2024\n\n" + as_csv(t),
    "padded title": lambda t: "Sales,,,,,\n,,,,,\n" + as_csv(t),
    "title over decimal commas": lambda t: "Sales, all, 2024\n" + as_csv(t, sep=";", decimal=","),
    "comments": lambda t: "# logger 2.1, site A, rig 2, run 3, 2024, v1\n#\n" + with_line(as_csv(t), "# on"),
    "commented header": lambda t: "# a note\n#," + t.to_csv().removeprefix(","),
    "units": lambda t: with_line(as_csv(t), "sq ft,,,,%,$"),
    "Markdown fence": lambda t: f"```csv\n{as_csv(t)}```\n",
    "note with no gap": lambda t: as_csv(t) + "Source: the registry\n",
    "accounting": lambda t: as_csv(
        t.assign(change=t.change.map(lambda x: f" $({-x}) " if x < 0 else f"${x or ' -'}", "ignore"))
    ),
    "sep line": lambda t: "sep=;\n" + as_csv(t, sep=";"),
    "empty rows": lambda t: with_line(as_csv(t), ",,,,,\n\n  ") + "\n\n",
    "total and notes": lambda t: as_csv(t) + "Total,,,,,123456\n\nSource: the registry\n",
    "counted totals": lambda t: as_csv(t) + "Total (120),,,,,123456\nGrand total:,,,,,123456\n",
    "joined files": lambda t: as_csv(t[:50]) + as_csv(t[50:]),
    "trailing separators": lambda t: as_csv(t, lineterminator="\r\n").replace("\r\n", "," * 30 + "\n"),
    "repeating index": lambda t: t.set_axis(np.arange(ROWS) // 3).to_csv(),
    "two-level index": lambda t: t.set_index([np.arange(ROWS) // 3, np.arange(ROWS) % 3]).to_csv(),
    "row names": lambda t: t.to_csv(sep="\t", index_label=False),
    "row names and spaces": lambda t: t.rename(index=str).to_csv(
        sep=" ", index_label=False, quoting=csv.QUOTE_NONNUMERIC
    ),
    "index column": lambda t: t.to_csv(),
    "header case": lambda t: as_csv(t.rename(columns=lambda name: f" {name.upper()} ")),
    "missing as NA": lambda t: as_csv(t, na_rep="NA"),
    "yes and no": lambda t: as_csv(t.assign(garden=t.garden.map({True: "Yes", False: "NO"}))),
    "ones and zeros": lambda t: as_csv(t.assign(garden=t.garden.astype(int))),
    "day first": lambda t: as_csv(t, date_format="%d.%m.%Y"),
    "month first": lambda t: as_csv(t, date_format="%m/%d/%y"),
    "month names": lambda t: as_csv(t, date_format="%b %d, %Y"),
}


@pytest.mark.parametrize("form", TEXTS)
def test_text_forms_read_alike(homes, tmp_path, form):
    path = tmp_path / "homes.csv"
    path.write_bytes(TEXTS[form](homes).encode())
    np.testing.assert_array_equal(contents(path), contents(homes))


@pytest.mark.parametrize(
    ("saved", "named"),
    [
        ("cp1252", None),
        ("utf-16", None),
        ("utf-8-sig", None),
        ("cp850", "cp850"),
        ("utf-16-be", "utf-16-be"),
    ],
)
def test_encodings(homes, tmp_path, saved, named):
    (tmp_path / "a.txt").write_bytes(as_csv(homes, sep="\t", quoting=csv.QUOTE_ALL).encode(saved))
    table = read_table(tmp_path / "a.txt", Reading(encoding=named))
    assert list(table.columns) == list(homes)
    assert [table.columns["city"].text(row) for row in range(ROWS)] == homes.city.tolist()


def test_a_guessed_encoding_is_named(tmp_path):
    (tmp_path / "a.csv").write_bytes("x,y\n1,東京\n".encode("shift-jis"))
    [notice] = read_table(tmp_path / "a.csv").notices
    assert "windows-1252" in notice and "encoding=" in notice
    assert not read_table(tmp_path / "a.csv", Reading(encoding="shift-jis")).notices


def test_a_named_encoding_is_not_second_guessed(tmp_path):
    (tmp_path / "a.csv").write_bytes("x,y\n1,Köln\n".encode("cp1252"))
    with pytest.raises(InputError, match="not text in utf-8"):
        read_table(tmp_path / "a.csv", Reading(encoding="utf-8"))


def test_a_quote_within_one_line_is_text(tmp_path):
    (tmp_path / "a.csv").write_text('x,y\n"Hub" cafe,1\n5" pipe,2\n')
    assert read_table(tmp_path / "a.csv").columns["y"].numbers.tolist() == [1, 2]


def test_a_counter_is_found_across_empty_rows(tmp_path):
    (tmp_path / "a.csv").write_text(
        "n,x,y\n" + "".join(f"{n},{n % 7},{n % 5}\n" + "\n" * (n % 2) for n in range(99))
    )
    assert [field.name for field in split_table(read_table(tmp_path / "a.csv"), "y").encoder.fields] == ["x"]


def test_the_frame_itself_reads_right(homes):
    split = split_table(read_table(homes), "price", label_range=(0, 10_000))
    np.testing.assert_array_equal(split.labels.values, homes.price)
    np.testing.assert_array_equal(split.values[:, 0], homes.area)
    np.testing.assert_array_equal(split.values[:, 2], (homes.sold - pd.Timestamp("1970-01-01")).dt.days)
    assert [field.width for field in split.encoder.fields] == [1, 4, 1, 2, 2]


def write_parquet(frame, path):
    plain = path.with_name("plain.tmp")
    duckdb.from_df(frame).write_parquet(str(plain))
    plain.rename(path)


def test_other_formats_read_alike(homes, tmp_path):
    (tmp_path / "a.TSV.GZ").write_bytes(gzip.compress(as_csv(homes, sep="\t").encode()))
    write_parquet(homes.astype({"area": "float32"}), tmp_path / "a.parquet")
    with pd.ExcelWriter(tmp_path / "a.xlsx") as workbook:
        pd.DataFrame({"About": ["a cover sheet"]}).to_excel(workbook, sheet_name="Cover")
        homes.to_excel(workbook, sheet_name="Data", index=False, startrow=3, startcol=1)
    for name in ("a.TSV.GZ", "a.parquet", "a.xlsx"):
        np.testing.assert_array_equal(contents(tmp_path / name), contents(homes))
    assert "'Data'" in read_table(tmp_path / "a.xlsx").notices[0]


def test_chunks_join_up(homes, tmp_path, monkeypatch):
    monkeypatch.setattr(grid, "CELLS_PER_CHUNK", 50)
    (tmp_path / "a.csv").write_text(as_csv(homes), encoding="utf-8")
    np.testing.assert_array_equal(contents(tmp_path / "a.csv"), contents(homes))


@pytest.mark.parametrize("name", ["a[1].parquet", "a*.parquet", "it's?.parquet", "year=2024/a.parquet"])
def test_a_name_is_not_a_pattern(tmp_path, name):
    (tmp_path / "year=2024").mkdir()
    write_parquet(pd.DataFrame({"x": [9, 9]}), tmp_path / "a1.parquet")
    write_parquet(pd.DataFrame({"x": [1]}), tmp_path / name)
    table = read_table(tmp_path / name)
    assert {name: column.numbers.tolist() for name, column in table.columns.items()} == {"x": [1]}


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_name_is_not_a_url(tmp_path, suffix):
    (tmp_path / "file:").mkdir()
    path = tmp_path / "file:" / f"a.{suffix}"
    write_parquet(pd.DataFrame({"x": [1]}), path) if suffix == "parquet" else path.write_text("x\n1\n")
    assert read_table(f"file://a.{suffix}").columns["x"].numbers.tolist() == [1]


def test_a_row_of_missing_values_is_still_a_row(tmp_path):
    (tmp_path / "a.csv").write_text("NA,b\n1,2\nNA,nan\n3,4\n")
    assert read_table(tmp_path / "a.csv").columns["NA"].filled.tolist() == [True, False, True]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"", "no rows"),
        ("a.csv", b"x,y\n", "no rows"),
        ("a.csv", b"x,x\n1,2\n", "2 columns are named 'x'"),
        ("a.csv", b"x,y,z\n1,2,3\n1,2,3,4\n", "Row 3 has more cells"),
        ("a.csv", b"x,y,z\n" + b"1,2,3\n" * 300 + b"1,2,3,4\n", "Row 302 has more cells"),
        ("a.csv", b"x,y,z\n" + b"1,2,3\n" * 300 + b"1,2,3,4,5\n", "Row 302 has more cells"),
        ("a.csv", b'x,y\n1,"open\n2,3\n', "matching quotes"),
        ("a.csv", b'x,y\n1,2\n3,"a\n4,b\n5,"c\n6,d\n', "Line 3 opens a quote"),
        ("a.csv", b'x,y\n1,"a\n' + b"2,b\n" * 50_000, "Line 2 opens a quote"),
        ("a.csv", b"x,y\n1," + b"a" * 200_000, "Line 2 has a cell that is too long"),
        ("a.csv", b"x,y\n1,2,5\n2,3,5\n3,4,5\n", "Row 2 has more cells"),
        ("a.csv", "x,y\n1,、\n".encode("shift-jis"), "not text in UTF-8.*encoding="),
        ("a.xls", bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600), "it is damaged"),
        ("a.csv", "x,y\n1,2\n".encode("utf-16-le"), "Line 1 holds a NUL .* encoding='utf-16-le'"),
        ("a.csv", b"x," * 2_001, "at most 2,000"),
        ("a.csv.gz", gzip.compress(b"x,y\n1,2\n" * 99)[:-12], "Cannot read"),
        ("a.parquet", b"x,y\n1,2\n", "Cannot read"),
        ("a.xlsx", b"x,y\n1,2\n", "Cannot read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_names_its_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_table(tmp_path / name)


def test_what_is_not_a_file_is_refused(tmp_path):
    for source in (tmp_path, tmp_path / "absent.csv", "x" * 5_000, "a\0b", [[1, 2]]):
        with pytest.raises(InputError):
            read_table(source)


def test_the_header_can_be_named(cli, homes, tmp_path):
    (tmp_path / "a.csv").write_text("Size,Place,When,Outside,Trend,Money\n" + as_csv(homes), encoding="utf-8")
    np.testing.assert_array_equal(contents("a.csv", header=2), contents(homes))
    assert cli("certify", "a.csv", "--target", "price", "--header", "2", "--save", "model").returncode == 0
    assert len(cli("predict", "model", "a.csv", "--header", "2").stdout.splitlines()) == 1 + ROWS
    assert "give --header 2" in cli("certify", "a.csv", "--target", "price").stderr
    for source, row in (("a.csv", 0), ("a.csv", 999), (homes, 1)):
        with pytest.raises(InputError, match="header"):
            read_table(source, Reading(header=row))
