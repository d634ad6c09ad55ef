"""Moved to `stabsym.output.latex.documents`. Import from there."""

from stabsym.output.latex.documents import TEX_SECONDS, Written, publish

__all__ = ["TEX_SECONDS", "Written", "publish"]
