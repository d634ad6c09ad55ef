"""Rule 1 of docs/tables.md: a model reads a new row as it read its training rows."""

import json
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from table_rules import examples, written

from stabsym.core.errors import InputError
from stabsym.tables.encoding import Encoder
from stabsym.tables.reading import read_table
from stabsym.tables.split import split_table
from stabsym.tables.table import Reading

EPOCH = date(1970, 1, 1)


DAYS = st.dates(date(1969, 1, 1), date(2068, 1, 1)).map(lambda day: day.replace(day=1 + day.day % 20))
AMOUNTS = st.integers(1_000, 99_999)
SPELLINGS = {
    "thousands commas": AMOUNTS.map("{:,}".format),
    "thousands points": AMOUNTS.map("{:,}".format).map(lambda text: text.replace(",", ".")),
    "decimal points": AMOUNTS.map(lambda amount: str(amount / 1_000)),
    "decimal commas": AMOUNTS.map(lambda amount: str(amount / 1_000).replace(".", ",")),
    "euros": AMOUNTS.map(lambda amount: f"{amount / 1_000:.3f} €"),
    **{form: DAYS.map(f"{{:{form}}}".format) for form in ("%d/%m/%Y", "%m/%d/%y", "%Y-%m-%d", "%d %b %y")},
    "durations": AMOUNTS.map(lambda amount: f"{amount // 600}:{amount % 60:02}:00"),
}
ANY_CELL = st.one_of(*SPELLINGS.values(), st.sampled_from(["NA", "tbd", "2024-01-01 00:00:00.123456789"]))
SEPARATORS = st.sampled_from(",;\t")


def read_new(encoder, cells, separator, **flags):
    """The values and the notices, or None if the reader asks."""
    table = read_table(written([["n", "x"], *((0, cell) for cell in cells)], separator), Reading(**flags))
    try:
        values, notices = encoder.read_new(table)
    except InputError:
        return None
    return values[:, 0], notices


@examples(80)
@given(st.data(), st.sampled_from(list(SPELLINGS)), SEPARATORS, st.sampled_from(["7", "7.5", "7,5"]))
def test_further_rows_never_change_how_a_row_is_read(data, spelling, separator, label):
    cells = data.draw(st.lists(SPELLINGS[spelling], min_size=8, max_size=8, unique=True)) * 3
    table = written([["x", "y"], *((cell, label) for cell in cells)], separator)
    try:
        split = split_table(read_table(table), "y")
    except InputError:
        flags = {
            "decimal": data.draw(st.sampled_from(".,")),
            "dates": data.draw(st.sampled_from(["dmy", "mdy"])),
        }
        split = split_table(read_table(table, Reading(**flags)), "y")
    encoder = Encoder.of_stored(json.loads(json.dumps(split.encoder.stored())))
    strangers = data.draw(st.lists(ANY_CELL, max_size=5))
    # A training row reads as it did, alone or among any others.
    row = data.draw(st.integers(0, 7))
    for batch in ([cells[row]], [cells[row], *strangers[:2]], [cells[row], *cells, *strangers]):
        if read := read_new(encoder, batch, separator):
            assert read[0][0] == split.values[row, 0]
        else:
            assert strangers
            assert len(batch) > 1
    # So does any other row, however its file is saved, unless the reader asks.
    other = data.draw(SEPARATORS)
    more = data.draw(
        st.sampled_from(list(SPELLINGS.values())).flatmap(lambda cell: st.lists(cell, max_size=7))
    )
    first, both = (read_new(encoder, ["", *batch], other) for batch in (strangers, strangers + more))
    if first and both:
        np.testing.assert_array_equal(first[0], both[0][: len(first[0])])


def stored_by_version_1(style, low, high, mattered=False):
    scale = {"low": low, "high": high, "mean": 0.5, "deviation": 0.3, "flags_blanks": False}
    return Encoder.of_stored([{"name": "x", "style": style, "style_mattered": mattered, **scale}])


@pytest.mark.parametrize(
    ("stored", "cells", "flags", "values", "notice"),
    [
        ((",", 1e3, 9e3), ["1.485", "7.976"], {}, [1485, 7976], ""),
        ((",", 1e3, 9e3), ["1.485", "2,5"], {"decimal": "."}, [1.485, 2.5], "'2,5' in row 3"),
        ((".", 1, 9), ["1.485", "1.505 €"], {}, [1.485, 1.505], ""),
        ((".", 1, 9), ["1,485", "2,5", "3,5", "4,5"], {}, [1.485, 2.5, 3.5, 4.5], "other cells show"),
        (("mdy", 0, 400, True), ["12/01/1970", "13/01/1970"], {}, [334, 12], "'13/01/1970' in row 3"),
        (("mdy", 0, 400, True), ["12/01/1970"], {"dates": "dmy"}, [11], ""),
        (("dmy", 0, 400), ["1 Jan 70", "25:00:00"], {}, [0, np.nan], "'25:00:00' in row 3"),
        ((".", -9, 9), ["$(5)", "($5)"], {}, [np.nan, -5], "'$(5)' in row 2"),
        (("dmy", 0, 37_000), ["1 Jan 70"], {}, [(date(2070, 1, 1) - EPOCH).days], ""),
    ],
)
def test_a_model_of_version_1_reads_as_it_was_trained(stored, cells, flags, values, notice):
    read, notices = read_new(stored_by_version_1(*stored), cells, "\t", **flags)
    np.testing.assert_array_equal(read, values)
    assert notice in notices[0] if notice else not notices


@pytest.mark.parametrize(
    ("stored", "cells"),
    [
        (("dmy", 0, 400), ["12/01/1970", "12/02/1970", "13/01/1970"]),
        (("mdy", 0, 400, True), ["12/01/1970", "13/01/1970", "14/01/1970", "15/01/1970"]),
        ((".", 1e3, 9e3), ["1.485"]),
    ],
    ids=["one cell is no proof", "a file in the other style", "only the other reading fits"],
)
def test_the_reader_asks_rather_than_guesses(stored, cells):
    assert read_new(stored_by_version_1(*stored), cells, "\t") is None


def test_one_rows_hours_do_not_change_the_other_durations():
    days = pd.DataFrame({"x": pd.to_timedelta(np.arange(40) % 5 + 1, "D"), "y": np.arange(40.0)})
    batch = pd.DataFrame({"x": [timedelta(2), timedelta(hours=30)]})
    encoder = split_table(read_table(days), "y").encoder
    assert encoder.read_new(read_table(batch))[0][:, 0].tolist() == [2, 1.25]
    as_version_1 = Encoder.of_stored([{"name": "x", "levels": ["1 days", "2 days"]}])
    assert as_version_1.read_new(read_table(batch))[0][0, 0] == 1


def test_one_column_does_not_stand_for_two():
    encoder = Encoder.of_stored([{"name": name, "levels": ["a", "b"]} for name in "Xx"])
    with pytest.raises(InputError, match="both 'X' and 'x'"):
        encoder.read_new(read_table(pd.DataFrame({"x": ["a"]})))
