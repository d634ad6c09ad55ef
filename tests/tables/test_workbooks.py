from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
import xlwt
from openpyxl import Workbook
from openpyxl.styles import Font

from stabsym.core.errors import InputError
from stabsym.tables.formats import workbooks
from stabsym.tables.reading import read_table
from stabsym.tables.table import Reading

ROWS = [["site", "x", "y"], ["a", 1, 2], ["b", 3, 4.5]]


def book(**sheets):
    workbook = Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return workbook


def cells(table):
    body = [[column.text(row) for column in table.columns.values()] for row in range(len(table))]
    return [list(table.columns), *body]


def as_text(rows):
    return [list(map(str, row)) for row in rows]


@pytest.fixture
def read(tmp_path):
    def save_and_read(workbook, **options):
        workbook.save(tmp_path / "a.xlsx")
        return read_table(tmp_path / "a.xlsx", Reading(**options))

    return save_and_read


def test_a_hidden_sheet_is_read_only_by_name(read):
    workbook = book(data=ROWS, old=[["y"], *([n] for n in range(50))], blank=[])
    workbook["old"].sheet_state = "hidden"
    table = read(workbook)
    assert cells(table) == as_text(ROWS)
    assert table.notices == ("Read the largest visible sheet, 'data', and not 'old' (hidden).",)
    assert len(read(workbook, sheet="old")) == 50
    with pytest.raises(InputError, match="Did you mean 'old'"):
        read(workbook, sheet="olt")
    with pytest.raises(InputError, match="'blank' has no rows"):
        read(workbook, sheet="blank")


def test_a_panic_in_the_library_is_a_damaged_file(read, monkeypatch):
    def panic(*_):
        raise type("PanicException", (BaseException,), {})

    monkeypatch.setattr(workbooks, "check_before_loading", panic)
    with pytest.raises(InputError, match="it is damaged"):
        read(book(data=ROWS))


def test_only_a_workbook_has_sheets():
    with pytest.raises(InputError, match="Leave out sheet='data'"):
        read_table(pd.DataFrame({"x": [1]}), Reading(sheet="data"))


def test_a_merged_value_fills_its_range_and_a_merged_title_stays_a_title(read):
    rows = [["Sales"], ["site", "x", "y"], ["a", 1, 2], [None, 3], [None, 5, 6], [], ["A note"]]
    workbook = book(data=rows)
    for span in ("A1:C1", "A3:A5", "B4:C4", "A7:C7"):
        workbook["data"].merge_cells(span)
    assert cells(read(workbook)) == as_text([rows[1], ["a", 1, 2], ["a", 3, 3], ["a", 5, 6]])


def test_a_far_cell_that_is_only_formatted_costs_nothing(read):
    workbook = book(data=ROWS)
    workbook["data"]["XFD1048576"].font = Font(bold=True)
    assert cells(read(workbook)) == as_text(ROWS)


def test_a_far_cell_on_another_sheet_can_be_passed_over(read):
    workbook = book(data=ROWS, other=ROWS)
    workbook["other"]["Z1048576"] = "note"
    with pytest.raises(InputError, match="row 1,048,576 and column 26, sheet 'other'"):
        read(workbook)
    assert cells(read(workbook, sheet="data")) == as_text(ROWS)


def test_older_and_open_formats(tmp_path):
    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("data")
    for (row, place), cell in np.ndenumerate(np.array(ROWS, dtype=object)):
        sheet.write(row, place, cell)
    workbook.save(tmp_path / "a.xls")
    pd.DataFrame(ROWS[1:], columns=ROWS[0]).to_excel(tmp_path / "a.ods", index=False, engine="odf")
    assert cells(read_table(tmp_path / "a.xls")) == cells(read_table(tmp_path / "a.ods")) == as_text(ROWS)


def test_a_far_cell_in_the_older_and_open_formats(tmp_path, monkeypatch):
    monkeypatch.setattr("stabsym.tables.table.SPARSE_CELLS", 1_000)
    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("data")
    sheet.write(0, 0, "x")
    sheet.write(499, 9, "note")
    workbook.save(tmp_path / "far.xls")
    pd.DataFrame({"x": [1]}).to_excel(tmp_path / "a.ods", index=False, engine="odf")
    far = (
        b'<table:table-row table:number-rows-repeated="497"><table:table-cell/></table:table-row>'
        b'<table:table-row><table:table-cell table:number-columns-repeated="9"/>'
        b'<table:table-cell office:value-type="float" office:value="1"/></table:table-row></table:table>'
    )
    with ZipFile(tmp_path / "a.ods") as old, ZipFile(tmp_path / "far.ods", "w") as new:
        for part in old.namelist():
            new.writestr(part, old.read(part).replace(b"</table:table>", far))
    for name in ("far.xls", "far.ods"):
        with pytest.raises(InputError, match="row 500 and column 10"):
            read_table(tmp_path / name)


def test_a_merged_value_fills_its_range_in_the_open_format():
    rows = pd.DataFrame({"site": ["a", "a", "b"], "x": [1, 2, 3], "y": [4, 5, 6]})
    rows.set_index(["site", "x"]).to_excel("a.ods", engine="odf", merge_cells=True)
    assert cells(read_table("a.ods")) == as_text([list(rows), *rows.to_numpy().tolist()])
