"""Rule 3 of docs/tables.md: nothing is dropped, merged or chosen without a word."""

import re
import warnings
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook
from table_rules import drawn_table, examples, written

import stabsym
from stabsym.core.errors import InputError
from stabsym.tables.labels import class_labels
from stabsym.tables.reading import read_table
from stabsym.tables.split import split_table

HEADER = ["city", "x", "y"]
ODD_ROWS = [[], ["", "", ""], [" "], HEADER, ["A note"], ["Total (9)", "", 45], ["", "", 3], ["NA"] * 3]


@examples(100)
@given(
    st.lists(st.sampled_from([["Title"], []]), max_size=2),
    st.lists(st.sampled_from([["Leeds", 1.5, 2]] * 4 + ODD_ROWS), max_size=9),
    st.booleans(),
)
def test_every_row_is_read_or_named(above, below, as_workbook):
    rows = [*above, HEADER, ["Köln", 2.5, 1], *below]
    if as_workbook:
        while not "".join(map(str, rows[-1])).strip():
            rows.pop()
        workbook = Workbook()
        for row in rows:
            workbook.active.append(row)
        workbook.save("rows.xlsx")
    table = read_table("rows.xlsx" if as_workbook else written(rows))
    lists = re.findall(r"Left out (?:row (\d+)|\d+ rows \((.*?)\))", " ".join(table.notices))
    named = [int(number) for groups in lists for number in "".join(groups).split(", ")]
    expected = [number for number, row in enumerate(rows, 1) if number > len(above) + 1 or row == ["Title"]]
    assert sorted([*table.row_numbers, *named]) == expected


@examples(100)
@given(st.lists(st.sampled_from(["a", '"a', 'a"', '"', '"a"', '"a" b']), min_size=2, max_size=6))
def test_stray_quotes_swallow_no_row_in_silence(cells):
    Path("rows.csv").write_text("x,city,y\n" + "".join(f"1,{cell},2\n" for cell in cells))
    try:
        table = read_table("rows.csv")
    except InputError as error:
        assert re.match(r"(Line|Row) \d", str(error))
    else:
        assert len(table) == len(cells) or re.match(r"Lines \d", table.notices[0])


@examples(60)
@given(
    st.lists(
        st.sampled_from(["EU", "eu", "AS", "NA", "?", "null", "1", "01", "yes"]), min_size=2, unique=True
    ),
    st.sets(st.sampled_from(["", "id", "name", "same", "nothing"])),
)
def test_every_class_and_column_is_used_or_named(classes, extras):
    cells = {
        "": lambda n: n // 2,
        "id": int,
        "name": "p{}".format,
        "same": lambda n: 1,
        "nothing": lambda n: "",
    }
    extras = sorted(extras)
    rows = ([*(cells[name](n) for name in extras), n % 7 / 2, classes[n % len(classes)]] for n in range(60))
    table = read_table(written([[*extras, "x", "y"], *rows]))
    try:
        split = split_table(table, "y", classes=class_labels(table, "y"))
    except InputError as error:
        assert "NA" in classes or "only 0 of 60" in str(error)
        return
    words = " ".join(split.notices)
    assert all(name in split.labels.names or repr(name) in words for name in classes)
    used = {"y", *(field.name for field in split.encoder.fields)}
    assert all(name in used or repr(name) in words for name in table.columns)


def test_the_command_prints_what_python_warns_of(cli):
    drawn_table(["Y", "city"], 0).to_csv("rows.csv", index=False)
    cli("certify", "rows.csv", "--target", "y", "--save", "model")
    new = written([["Y", "city"], ["", ""], ["", "Köln"], ["", "Rome"]], name="new.csv")
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert len(stabsym.load_model("model").predict(new)) == 3
    said = cli("predict", "model", new).stderr
    assert said.splitlines() == [str(warning.message) for warning in caught]
    assert all(part in said for part in ("row 2 as empty", "empty in every row: 'Y'", "'Rome' in row 4"))


def test_each_interface_is_told_its_own_option(cli):
    table = written([["x", "y"], *([n % 7, f"1.{n:03} €"] for n in range(40))], "\t")
    assert "--decimal '.' or --decimal ','" in cli("certify", table, "--target", "y").stderr
    with pytest.raises(InputError, match=r"decimal='\.' or decimal=','"):
        stabsym.certify(table, "y")
