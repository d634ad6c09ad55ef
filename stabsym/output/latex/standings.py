"""Moved to `stabsym.output.latex.theorems`. Import from there."""

from stabsym.output.latex.theorems import Scope, derivation_trust, progressive_trust, scoped

__all__ = ["Scope", "derivation_trust", "progressive_trust", "scoped"]
