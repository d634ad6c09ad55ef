"""Markdown for notebooks, in which a user's words stay words."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import sympy as sp


def words(prose: str) -> str:
    """Escape text, so that none of it is taken for HTML, a link, emphasis, mathematics or a cell's edge."""
    return re.sub(r"[\\`*_\[\]$|#~]", r"\\\g<0>", escape(" ".join(prose.split()), quote=False))


def inline(formula: sp.Basic | str) -> str:
    """Write a SymPy formula, or LaTeX of ours, as inline mathematics that can stand in a table's cell."""
    from stabsym.core.notation import latex

    source = formula if isinstance(formula, str) else latex(formula)
    return "$" + source.replace(r"\|", r"\Vert ").replace("|", r"\vert ").strip() + "$"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Lay out a Markdown table. The cells must be Markdown already."""
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))
