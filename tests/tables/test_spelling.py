import io
from datetime import datetime
from decimal import Decimal
from math import nan

import numpy as np
import pandas as pd
import pytest

from stabsym.core.errors import InputError
from stabsym.core.files import write_rows
from stabsym.tables.reading import read_table
from stabsym.tables.spelling import DATES, NUMBERS
from stabsym.tables.split import split_table
from stabsym.tables.table import Reading


@pytest.mark.parametrize(
    ("word", "with_point", "with_comma"),
    [
        ("1,234.5", 1234.5, nan),
        ("1.234,5", nan, 1234.5),
        ("1,234", 1234, 1.234),
        ("0,234", nan, 0.234),
        ("1,23", nan, 1.23),
        ("12,34,567", 1234567, nan),
        ("1\u202f234,5", nan, 1234.5),
        ("1'234.5", 1234.5, nan),
        ("(12)", -12, -12),
        ("12-", -12, -12),
        ("−7", -7, -7),
        ("-$5.25", -5.25, nan),
        ("5,25 €", nan, 5.25),
        ("12.3%", 0.123, nan),
        ("1,5E-3", nan, 0.0015),
        ("２１．５", 21.5, nan),
        *((word, nan, nan) for word in ("-5-", "(5", "1.2.3", "12 kg", ",", "1 2", "2024-01-02", "9" * 5000)),
    ],
    ids=lambda value: str(value)[:12],
)
def test_numbers(word, with_point, with_comma):
    read = [NUMBERS.read_words((word,), mark)[0] for mark in ".,"]
    np.testing.assert_array_equal(read, [with_point, with_comma])


@pytest.mark.parametrize(
    ("word", "order", "moment"),
    [
        ("2024-02-01", "dmy", datetime(2024, 2, 1)),
        ("2024/2/1", "dmy", datetime(2024, 2, 1)),
        ("2024-02-01T06:00:00+02:00", "dmy", datetime(2024, 2, 1, 4)),
        ("01/02/2024", "dmy", datetime(2024, 2, 1)),
        ("01/02/2024", "mdy", datetime(2024, 1, 2)),
        ("1.2.99 6:00 PM", "dmy", datetime(1999, 2, 1, 18)),
        ("1-Feb-2024", "mdy", datetime(2024, 2, 1)),
        ("February 1st, 2024", "dmy", datetime(2024, 2, 1)),
        ("31 Jan 70", "dmy", datetime(1970, 1, 31)),
        ("31/01/70", "dmy", datetime(1970, 1, 31)),
        ("Jan 31, 68 6:00", "dmy", datetime(2068, 1, 31, 6)),
        ("25:07:00", "dmy", datetime(1970, 1, 2, 1, 7)),
        ("-1:30", "dmy", datetime(1969, 12, 31, 22, 30)),
        ("P1DT2H30S", "dmy", datetime(1970, 1, 2, 2, 0, 30)),
        ("-P1DT1H", "dmy", datetime(1969, 12, 30, 23)),
        ("2 days", "dmy", datetime(1970, 1, 3)),
        ("1 day, 2:00:00.5", "dmy", datetime(1970, 1, 2, 2, 0, 0, 500_000)),
        ("-1 days +23:00:00", "dmy", datetime(1969, 12, 31, 23)),
        ("06:00", "dmy", datetime(1970, 1, 1, 6)),
        *((word, "mdy", None) for word in ("13/02/2024", "2024-02-30", "2024-13-01", "May", "today", "12")),
    ],
)
def test_dates(word, order, moment):
    expected = (moment - datetime(1970, 1, 1)).total_seconds() / 86_400 if moment else nan
    np.testing.assert_allclose(DATES.read_words((word,), order), expected, rtol=1e-14)


def first_values(cells, **conventions):
    table = read_table(
        pd.DataFrame({"x": cells * 10, "y": np.arange(10.0 * len(cells))}), Reading(**conventions)
    )
    return split_table(table, "y").values[:2, 0].tolist()


def test_two_readings_stop_until_the_user_picks_one():
    numbers, dates = ["1,234", "2,500"], ["01/02/1970", "01/03/1970"]
    with pytest.raises(InputError, match=r"'x', row \d+: '[12],\d+' .* decimal='\.' or decimal=','"):
        first_values(numbers)
    with pytest.raises(InputError, match="dates='dmy'"):
        first_values(dates)
    assert first_values(numbers, decimal=".") == [1234, 2500]
    assert first_values(numbers, decimal=",") == [1.234, 2.5]
    assert first_values(dates, dates="dmy") == [31, 59]
    assert first_values(dates, dates="mdy") == [1, 2]


def test_a_column_may_mix_styles():
    assert first_values(["1,5", "2.5", "3.5"]) == [1.5, 2.5]


def test_three_decimals_are_in_doubt_except_between_commas(tmp_path):
    def read(separator, label, unit=""):
        rows = "".join(f"1.{row**2:03}{unit}{separator}{label}\n" for row in range(1, 30))
        (tmp_path / "a.csv").write_text(f"x{separator}y\n{rows}", encoding="utf-8")
        return split_table(read_table(tmp_path / "a.csv"), "y").values[0, 0]

    assert read(",", "5") == read(";", "5.5") == read("\t", "5.5") == 1.001
    assert read(";", "5,5") == read("\t", "5,5", " €") == 1001
    for doubtful in [(";", "5"), ("\t", "5"), (",", "5", " €"), ("\t", "5.5", " €")]:
        with pytest.raises(InputError, match="two ways"):
            read(*doubtful)


def test_a_flag_beats_the_cells_and_they_are_reported():
    frame = pd.DataFrame({"x": ["01/02/1970", "13/01/1970"] * 9, "y": ["1,500", "2.5"] * 9})
    split = split_table(read_table(frame, Reading(",", "mdy")), "y")
    assert (split.values[:2, 0].tolist(), split.labels.values[:2].tolist()) == ([1, 12], [1.5, 2.5])
    assert all(f"{cell!r} in row 2" in " ".join(split.notices) for cell in ("13/01/1970", "2.5"))


def test_a_frames_numbers_are_never_respelt():
    assert first_values([1.485, "2,5", Decimal("3.125")], decimal=",") == [1.485, 2.5]
    for kind in ("category", object, "float32", "Float32"):
        frame = pd.DataFrame({"x": pd.Series([1.485, None]).astype(kind)})
        np.testing.assert_array_equal(NUMBERS.read(read_table(frame).columns["x"], ","), [1.485, nan])


def test_a_doubtful_cell_outside_the_pilot_stops_the_run():
    frame = pd.DataFrame({"x": np.arange(200) % 7, "y": (np.arange(200) % 9).astype(str)})
    row = split_table(read_table(frame), "y").others[0]
    frame.loc[row, "y"] = "1,234"
    with pytest.raises(InputError, match=f"row {row + 1}: '1,234'"):
        split_table(read_table(frame), "y")


def test_written_text_is_no_formula():
    stream = io.StringIO()
    write_rows(stream, zip(["p", "=1+1", "@a", "+ve", " -A1", "-1", -0.1, "a,b"]))
    assert stream.getvalue().splitlines() == ["p", "'=1+1", "'@a", "'+ve", "' -A1", "-1", "-0.1", '"a,b"']


@pytest.mark.parametrize(("is_terminal", "written"), [(True, r"\x1b[2J"), (False, "\x1b[2J")])
def test_a_class_cannot_command_the_terminal_and_is_exact_in_a_file(is_terminal, written):
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    write_rows(stream, [["p"], ["\x1b[2J"]])
    assert stream.getvalue() == f"p\n{written}\n"
