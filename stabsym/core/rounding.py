"""Moved to `stabsym.core.numbers`. Import from there."""

from stabsym.core.numbers import DOWN, NEAREST, UP, Number, double_above, double_below, rounded

__all__ = ["DOWN", "NEAREST", "UP", "Number", "double_above", "double_below", "rounded"]
