"""Algorithmic-stability bounds: derived, proved, inverted, attacked and applied to real tables."""

__version__ = "1.0.0"
