"""Moved to `stabsym.core.notation`. Import from there."""

from stabsym.core.notation import abbreviated

__all__ = ["abbreviated"]
