"""Moved to `stabsym.tables.table`. Import from there."""

from stabsym.tables.table import DATE_ORDERS, DECIMAL_MARKS, Reading

__all__ = ["DATE_ORDERS", "DECIMAL_MARKS", "Reading"]
