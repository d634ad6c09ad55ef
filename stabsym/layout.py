"""Plain text for the terminal. It stays aligned in a pipe, and costs nothing at start-up."""

from collections.abc import Collection, Iterable, Sequence


def columns(rows: Sequence[Sequence[str]], right: Collection[int] = ()) -> str:
    """Rows in aligned columns; those in `right` are aligned to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    padded = (
        [cell.rjust(widths[i]) if i in right else cell.ljust(widths[i]) for i, cell in enumerate(row)]
        for row in rows
    )
    return "\n".join("  ".join(row).rstrip() for row in padded)


def section(title: str, items: Iterable[str]) -> str:
    return "\n".join([f"{title}:", *(f"  - {item}" for item in items)])
