"""Writing CSV that is safe to open in a spreadsheet."""

import csv
import re
from collections.abc import Iterable
from typing import TextIO

from stabsym.core.terminal import printable

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def write_rows(stream: TextIO, rows: Iterable[Iterable[object]]) -> None:
    shown = printable if stream.isatty() else str
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerows(
        [shown(_as_text(cell)) if isinstance(cell, str) else cell for cell in row] for row in rows
    )


def _as_text(cell: str) -> str:
    """Put an apostrophe before a cell that a spreadsheet would otherwise run as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell
