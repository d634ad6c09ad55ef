"""Drawing the pilot, and reading the whole table by the choices made on it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stabsym.core.errors import InputError, option
from stabsym.tables.encoding import Encoder, fit_encoder, label_notices
from stabsym.tables.identifiers import row_counters
from stabsym.tables.labels import Labels, numeric_labels
from stabsym.tables.levels import group_notices
from stabsym.tables.order import Order, draw_order
from stabsym.tables.styles import column_styles
from stabsym.tables.table import Column, Floats, Rows, Table, quoted

LARGEST_PILOT = 4_000
_SMALL_PILOT = 50


def pilot_size(rows: int) -> int:
    """Return a fifth of the rows, within limits: half of a tiny table, and no more than tuning needs."""
    return min(max(rows // 5, min(rows // 2, _SMALL_PILOT)), LARGEST_PILOT)


@dataclass(frozen=True, eq=False)
class Split:
    """A table in random order, read by the choices that its first rows, the pilot, made."""

    target: str
    all_but_target: tuple[str, ...]
    """The table's other columns, less its index."""
    columns: tuple[str, ...]
    """The columns that were offered as features."""
    used: tuple[str, ...]
    """The columns that a model gets."""
    order: Order
    first: int
    """How many units, from the start of the order, gave the label range and hold the pilot."""
    pilot: Rows
    """The rows that the encoder was fitted to, in random order."""
    encoder: Encoder
    values: Floats
    labels: Labels
    dropped: int
    """The number of rows with no label."""
    copies: Rows | None
    """The rows that copy an earlier one in the label and every column used; None if there is no column."""
    notices: tuple[str, ...]

    @property
    def repeated(self) -> int | None:
        """The number of `copies`."""
        return None if self.copies is None else len(self.copies)

    @property
    def others(self) -> Rows:
        """The rows that made no choice, in random order."""
        return self.order.between(self.first, self.order.units)

    def features(self, rows: Rows) -> Floats:
        return self.encoder.features(self.values[rows])


def split_table(
    table: Table,
    target: str,
    *,
    label_range: tuple[float, float] | None = None,
    classes: Labels | None = None,
    group: str | None = None,
    seed: int = 0,
    drop: Iterable[str] = (),
    size: Callable[[int], int] = pilot_size,
    encode: bool = True,
    find_counters: bool = True,
    named: bool = True,
) -> Split:
    """Order the rows at random, and read the table by choices made on the first of them.

    `size` gives, from the number of units, how many of the first may make choices.
    The labels are numbers, unless `classes` has them. Without `encode`, no other column is read. `named` is
    whether the columns' names are the user's.
    """
    if classes is not None and label_range is not None:
        given = option("label_range", flag="range")
        raise InputError(f"Classes have no range. Leave out {given}, or choose another loss.")
    target, group = table.find(target), None if group is None else table.find(group)
    columns = _predictors(table, target, group, drop)
    if encode:
        require_columns(columns, target)
    order = draw_order(table, target, group, seed)
    first = size(order.units)
    early = order.between(0, first)
    pilot, names = early[:LARGEST_PILOT], columns if encode else []
    sample = table.take(pilot)
    styles = column_styles(sample, table, names if classes else [*names, target])
    labels = classes or numeric_labels(table, target, styles.get(target, ""), early, label_range)
    counters = row_counters(table, columns, labels.values, named=named) if find_counters else []
    encoder, choices = fit_encoder(sample, table, names, styles, counters)
    values, unreadable = encoder.read(table)
    used = [field.name for field in encoder.fields] if encode else [c for c in columns if c not in counters]
    notices = [*table.notices, *label_notices(table, target, styles, bool(classes))]
    notices += group_notices(group, table.columns[group]) if group else []
    return Split(
        target=target,
        all_but_target=tuple(name for name in table.columns if name not in (target, *table.indexes)),
        columns=tuple(columns),
        used=tuple(used),
        order=order,
        first=first,
        pilot=pilot,
        encoder=encoder,
        values=values,
        labels=labels,
        dropped=len(table) - len(order.rows),
        copies=_copies(table, [target, *used], order.rows) if used else None,
        notices=(*notices, *choices, *unreadable),
    )


def require_columns(columns: Sequence[str], target: str) -> None:
    if not columns:
        raise InputError(
            f"No column is left to predict {quoted(target)} from. Keep at least one other column that "
            "does not just number the rows."
        )


def _predictors(table: Table, target: str, group: str | None, drop: Iterable[str]) -> list[str]:
    """Return the columns to predict from. The group's is not one, since a new group has a new name."""
    dropped = {table.find(name) for name in drop}
    if target in dropped:
        raise InputError(f"Column {quoted(target)} is the target, so it cannot be dropped.")
    if target == group:
        raise InputError(f"Column {quoted(target)} is the target, so it cannot name the groups too.")
    return [name for name in table.columns if name not in (target, group) and name not in dropped]


def cell_digests(column: Column, name: str) -> NDArray[np.uint64]:
    """Hash each cell, with its column's name. The sum over some columns then stands for a row."""
    salt = pd.util.hash_array(np.array([name], dtype=object), categorize=False)
    numbers = pd.util.hash_array(column.numbers.view(np.uint64) ^ salt)
    return np.asarray(pd.util.hash_array(numbers + column.codes.astype(np.uint64)))


def _copies(table: Table, names: list[str], rows: Rows) -> Rows:
    digests = np.asarray(sum(cell_digests(table.columns[name], name) for name in names))
    return np.compress(pd.Index(digests[rows]).duplicated(), rows)
