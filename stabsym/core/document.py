"""A small document model: a result is described once, and is shown as terminal text or as Markdown.

A document is a sequence of blocks. Every `str` in it is plain text, and is escaped for each medium, so a
user's words can neither command a terminal nor become markup. Mathematics is marked with `Math`.
"""

from __future__ import annotations

import re
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from stabsym.core import markdown
from stabsym.core.errors import printable

if TYPE_CHECKING:
    import sympy as sp

WIDTH = 100


def columns(rows: Sequence[Sequence[str]], right: Collection[int] = ()) -> str:
    """Lay out rows in aligned columns. Those in `right` are aligned to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    padded = (
        [cell.rjust(widths[i]) if i in right else cell.ljust(widths[i]) for i, cell in enumerate(row)]
        for row in rows
    )
    return "\n".join("  ".join(row).rstrip() for row in padded)


def wrapped(paragraph: str, first: str = "", rest: str = "") -> str:
    """Wrap a paragraph, with `first` before its first line and `rest` before the others."""
    return textwrap.fill(
        paragraph, WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
    )


@dataclass(frozen=True)
class Math:
    """Mathematics, as plain text for the terminal and as LaTeX for a notebook."""

    text: str
    latex: str

    @classmethod
    def of(cls, formula: sp.Basic) -> Math:
        """Print a SymPy formula both ways."""
        from stabsym.core.notation import latex, text  # SymPy is slow to load, and `--help` does without.

        return cls(text(formula), latex(formula))


@dataclass(frozen=True)
class Strong:
    """Text that is bold in a notebook."""

    text: str


Inline: TypeAlias = str | Math | Strong | tuple["Inline", ...]
"""A stretch of a line. The parts of a tuple are joined with nothing between them."""


def _text(inline: Inline) -> str:
    if isinstance(inline, tuple):
        return "".join(map(_text, inline))
    return printable(inline if isinstance(inline, str) else inline.text)


def _markdown(inline: Inline) -> str:
    if isinstance(inline, tuple):
        return "".join(map(_markdown, inline))
    if isinstance(inline, Math):
        return markdown.inline(inline.latex)
    if isinstance(inline, Strong):
        return f"**{markdown.words(inline.text)}**"
    # Escaping trims the text, and a space at either end may part it from its neighbour.
    return " " * inline.startswith(" ") + markdown.words(inline) + " " * bool(re.search(r"\S $", inline))


class Block(ABC):
    """A part of a document. One with nothing to show gives "", and is left out."""

    @abstractmethod
    def as_text(self) -> str: ...

    @abstractmethod
    def as_markdown(self) -> str: ...


Document: TypeAlias = Iterable[Block | None]


def as_text(document: Document) -> str:
    """Render a document for the terminal."""
    return "\n\n".join(filter(None, (block.as_text() for block in document if block)))


def as_markdown(document: Document) -> str:
    """Render a document for a notebook."""
    return "\n\n".join(filter(None, (block.as_markdown() for block in document if block)))


class Paragraph(Block):
    """Sentences that each start a line. Without `wrap`, a long one stays on one line of the terminal."""

    def __init__(self, *lines: Inline | None, wrap: bool = True) -> None:
        self.lines, self.wrap = [line for line in lines if line], wrap

    def as_text(self) -> str:
        return "\n".join(wrapped(line) if self.wrap else line for line in map(_text, self.lines))

    def as_markdown(self) -> str:
        return "  \n".join(_markdown(line).strip() for line in self.lines)


@dataclass(frozen=True)
class Equation(Block):
    """Displayed mathematics. With no `text`, only a notebook shows it."""

    latex: str
    text: str = ""

    def as_text(self) -> str:
        return "\n".join(map(printable, self.text.split("\n")))

    def as_markdown(self) -> str:
        return f"$${self.latex}$$"


@dataclass(frozen=True)
class Verbatim(Block):
    """Lines whose layout matters, such as code."""

    content: str
    language: str = ""

    def as_text(self) -> str:
        return "\n".join(map(printable, self.content.split("\n")))

    def as_markdown(self) -> str:
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", self.content))])
        return self.content and f"{fence}{self.language}\n{self.as_text()}\n{fence}"


@dataclass(frozen=True)
class Items(Block):
    """A list under a title, which may be empty."""

    title: str
    items: Sequence[Inline]
    numbered: bool = False
    wrap: bool = True

    def as_text(self) -> str:
        lines = []
        for number, item in enumerate(map(_text, self.items), 1):
            mark = f"{number:>4}  " if self.numbered else "  - "
            lines.append(wrapped(item, mark, " " * len(mark)) if self.wrap else mark + item)
        return _titled_text(self.title, lines)

    def as_markdown(self) -> str:
        marks = (f"{number}." if self.numbered else "-" for number in range(1, len(self.items) + 1))
        lines = [f"{mark} {_markdown(item)}" for mark, item in zip(marks, self.items, strict=True)]
        return _titled_markdown(self.title, lines)


@dataclass(frozen=True)
class Facts(Block):
    """Names with their values. An empty name continues the fact above it on a new line."""

    facts: Sequence[tuple[str, Inline]]
    title: str = ""
    wrap: bool = False

    def as_text(self) -> str:
        indent = "  " if self.title else ""
        names = [indent + printable(name) for name, _ in self.facts]
        width = max(map(len, names), default=0) + 2
        lines = [
            wrapped(_text(value), name.ljust(width), " " * width)
            if self.wrap
            else (name.ljust(width) + _text(value)).rstrip()
            for name, (_, value) in zip(names, self.facts, strict=True)
        ]
        return _titled_text(self.title, lines)

    def as_markdown(self) -> str:
        lines = [
            f"- {_markdown(Strong(name))}: {_markdown(value)}" if name else f"  - {_markdown(value)}"
            for name, value in self.facts
        ]
        return _titled_markdown(self.title, lines)


@dataclass(frozen=True)
class Columns(Block):
    """A table whose first row is its header. The columns in `right` are aligned to the right."""

    rows: Sequence[Sequence[Inline]]
    right: Collection[int] = ()
    footer: str = ""

    def as_text(self) -> str:
        table = columns([list(map(_text, row)) for row in self.rows], self.right)
        return f"{table}\n{_text(self.footer)}" if self.footer else table

    def as_markdown(self) -> str:
        header, *rows = ([_markdown(cell) for cell in row] for row in self.rows)
        return "\n\n".join(filter(None, [markdown.table(header, rows), _markdown(self.footer)]))


def _titled_text(title: str, lines: list[str]) -> str:
    return "\n".join([f"{printable(title)}:", *lines] if title and lines else lines)


def _titled_markdown(title: str, lines: list[str]) -> str:
    return "\n".join([f"{markdown.words(title)}:", "", *lines] if title and lines else lines)
