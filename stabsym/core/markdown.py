"""Markdown for notebooks, in which a user's words stay words."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import sympy as sp


def words(prose: str) -> str:
    """Nothing in it is taken for HTML, a link, emphasis, mathematics or the edge of a cell."""
    return re.sub(r"[\\`*_\[\]$|#~]", r"\\\g<0>", escape(" ".join(prose.split()), quote=False))


def inline(formula: sp.Basic | str) -> str:
    """Mathematics, from SymPy or from LaTeX of ours, that can stand in a cell."""
    from stabsym.core.notation import latex

    source = formula if isinstance(formula, str) else latex(formula)
    return "$" + source.replace(r"\|", r"\Vert ").replace("|", r"\vert ").strip() + "$"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The cells are Markdown already."""
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))
