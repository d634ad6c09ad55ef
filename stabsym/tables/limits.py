"""The largest table that is read. Each limit is checked before the memory is spent."""

from stabsym.core.errors import InputError

MAX_COLUMNS = 2_000
MAX_CELLS = 500_000_000
MAX_BYTES = 4 * 10**9
"""Of a text file or a sheet, unpacked."""
SPARSE_CELLS, SPARSEST = 5_000_000, 100
"""Past so many cells, one in `SPARSEST` must hold something."""


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"The table has {columns:,} columns. Keep at most {MAX_COLUMNS:,}.")


def check_cells(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"The table has {rows:,} rows of {columns:,} columns, and the limit is {MAX_CELLS:,} cells. "
            "Keep fewer columns, or a random sample of the rows."
        )


def check_filling(cells: int, filled: int, place: str) -> None:
    """Refuse a large table that is nearly empty. `place` tells the user which cells were counted."""
    if cells > max(SPARSE_CELLS, SPARSEST * filled):
        raise InputError(
            f"{place} spans {cells:,} cells, of which only {filled:,} hold something. Past {SPARSE_CELLS:,} "
            f"cells, 1 in {SPARSEST} must. Delete stray cells far from the table, and empty rows and columns."
        )


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"Unpacked, the table is over the limit of {MAX_BYTES / 1e9:g} GB. Save it as Parquet, or keep a "
            "random sample of the rows."
        )
