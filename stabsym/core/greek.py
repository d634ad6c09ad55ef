"""Moved to `stabsym.core.notation`. Import from there."""

from stabsym.core.notation import LETTERS, letter, spelt

__all__ = ["LETTERS", "letter", "spelt"]
