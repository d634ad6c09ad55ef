"""Rule 4 of docs/tables.md: time and memory follow the cells that hold something."""

import gzip
import subprocess
import sys
import tracemalloc
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook
from table_rules import examples, written

from stabsym.core.errors import InputError
from stabsym.tables.reading import read_table


@examples(12)
@given(st.integers(0, 40_000), st.integers(3, 1_999), st.sampled_from(["", "1"]))
def test_memory_follows_the_cells_that_hold_something(monkeypatch, rows, width, cell):
    monkeypatch.setattr("stabsym.tables.table.SPARSE_CELLS", 50_000)
    top = ",".join(f"c{place}" for place in range(width // 10 + 2))
    Path("rows.csv").write_text(f"{top}\n{top.replace('c', '')}{',' * width}\n" + f"{cell}\n" * rows)
    filled = 2 * (width // 10 + 2) + rows * len(cell)
    tracemalloc.start()
    try:
        assert len(read_table("rows.csv")) == 1 + rows * len(cell)
    except InputError as error:
        assert "hold something" in str(error)
    finally:
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert peak < 2e7 + 500 * filled  # One chunk, and a share for each cell.


UNDER_A_CAP = """
import resource, sys, psutil
from stabsym import InputError
from stabsym.tables.reading import read_table
read_table(sys.argv[1])
used = psutil.Process().memory_info().vms
for name in sys.argv[2:]:
    room = used + (2**29 if name.endswith(".xls") else 2**31)  # The largest xls sheet takes about 2**30.
    resource.setrlimit(resource.RLIMIT_AS, (room, resource.getrlimit(resource.RLIMIT_AS)[1]))
    try:
        print(len(read_table(name)))
    except InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces a cap on memory.")
def test_small_files_that_span_billions_of_cells_under_a_cap_on_memory():
    workbook = Workbook()
    workbook.active.append(["x", "y"])
    workbook.active["XFD1048576"] = "note"
    workbook.save("far.xlsx")
    old = xlwt.Workbook()
    sheet = old.add_sheet("data")
    sheet.write(0, 0, "x")
    sheet.write(65_535, 255, "note")
    old.save("far.xls")
    wide = ",".join(f"c{place}" for place in range(2_000)) + "\n"
    Path("blank.csv").write_text(wide + "\n" * 10**5 * 3 + wide.replace("c", ""))
    Path("short.csv.gz").write_bytes(gzip.compress((wide + "1\n" * 10**6).encode(), 1))
    columns = ", ".join(f"NULL::INT AS c{place}" for place in range(300))
    duckdb.sql(f"SELECT {columns} FROM range(30_000)").write_parquet("null.parquet")
    files = [written([["x"], [1]]), "far.xls", "far.xlsx", "blank.csv", "short.csv.gz", "null.parquet"]
    done = subprocess.run([sys.executable, "-c", UNDER_A_CAP, *files], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    far_xls, far, blank, short, null = done.stdout.splitlines()
    assert ("row 1,048,576 and column 16,384" in far, blank) == (True, "1")
    assert all("hold something" in message for message in (short, null, far_xls))


@pytest.mark.parametrize("limit", ["MAX_CELLS", "MAX_BYTES"])
def test_a_table_past_a_limit_is_refused(monkeypatch, limit):
    frame = pd.DataFrame(np.ones((2_000, 2)), columns=["x", "y"])
    frame.to_csv("a.csv.gz")
    frame[:600].to_excel("a.xlsx")
    duckdb.from_df(frame).write_parquet("a.parquet")
    monkeypatch.setattr(f"stabsym.tables.table.{limit}", 1_000 if limit == "MAX_CELLS" else 15_000)
    for source in ("a.csv.gz", "a.xlsx", *(("a.parquet", frame) if limit == "MAX_CELLS" else ())):
        with pytest.raises(InputError, match="limit"):
            read_table(source)
