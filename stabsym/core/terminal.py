"""Plain text for the terminal. It stays aligned in a pipe, and costs nothing at start-up."""

import textwrap
from collections.abc import Collection, Iterable, Sequence

WIDTH = 100


def printable(text: str) -> str:
    """Spell out control characters, so that a user's text cannot command the terminal."""
    return "".join(sign if sign.isprintable() else repr(sign)[1:-1] for sign in text)


def columns(rows: Sequence[Sequence[str]], right: Collection[int] = ()) -> str:
    """Lay out rows in aligned columns. Those in `right` are aligned to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    padded = (
        [cell.rjust(widths[i]) if i in right else cell.ljust(widths[i]) for i, cell in enumerate(row)]
        for row in rows
    )
    return "\n".join("  ".join(row).rstrip() for row in padded)


def section(title: str, items: Iterable[str]) -> str:
    return "\n".join([f"{title}:", *(f"  - {item}" for item in items)])


def wrapped(paragraph: str, first: str = "", rest: str = "") -> str:
    """Wrap a paragraph, with `first` before its first line and `rest` before the others."""
    return textwrap.fill(
        paragraph, WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
    )
