"""Moved to `stabsym.core.errors`. Import from there."""

from stabsym.core.errors import on_command_line, option, switch

__all__ = ["on_command_line", "option", "switch"]
