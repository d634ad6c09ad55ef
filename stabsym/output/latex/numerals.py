"""Moved to `typesetting`."""

from stabsym.output.latex.typesetting import number

__all__ = ["number"]
