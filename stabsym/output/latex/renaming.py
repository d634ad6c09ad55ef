"""Moved to `stabsym.output.renaming`. Import from there."""

from stabsym.output.renaming import Notation, flags_of, read_notation, renamed

__all__ = ["Notation", "flags_of", "read_notation", "renamed"]
