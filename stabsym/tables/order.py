"""The labelled rows in a seeded random order, in which each row or each group is one independent unit."""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Self

import numpy as np
import pandas as pd

from stabsym.core.errors import InputError
from stabsym.tables.levels import level_numbers, require_distinct_codes
from stabsym.tables.table import Floats, Rows, Table, quoted

FEWEST_UNITS = 4


@dataclass(frozen=True, eq=False)
class Order:
    """The labelled rows, shuffled, and a random order of the independent units that they belong to."""

    rows: Rows
    places: Rows
    """The place in the order of each row's unit."""
    units: int
    group: str | None
    """The column that names the units, unless each row is one."""

    def between(self, start: int, stop: int) -> Rows:
        """Return the rows of the units from `start` up to `stop`, shuffled."""
        return self.rows[self._within(start, stop)]

    def unit_means(self, values: Floats, start: int, stop: int) -> Floats:
        """Return each unit's mean, in order, given a value for each row of `between(start, stop)`."""
        places = self.places[self._within(start, stop)] - start
        return np.asarray(np.bincount(places, values) / np.bincount(places))

    def rotated(self, shift: int) -> Self:
        return replace(self, places=(self.places + shift) % self.units)

    def _within(self, start: int, stop: int) -> np.typing.NDArray[np.bool_]:
        return (start <= self.places) & (self.places < stop)


def draw_order(table: Table, target: str, group: str | None, seed: int) -> Order:
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"The seed must be a whole number from 0 up, not {seed!r}.")
    labelled = np.flatnonzero(table.columns[target].filled)
    if len(labelled) < FEWEST_UNITS:
        raise InputError(
            f"Column {quoted(target)} has a label in only {len(labelled)} of {len(table):,} rows. It takes "
            f"{FEWEST_UNITS} to start, and usually a thousand or more to say anything."
        )
    generator = np.random.default_rng(seed)
    rows = generator.permutation(labelled)
    if group is None:
        return Order(rows, np.arange(len(rows)), len(rows), None)
    column = table.columns[group]
    if len(blank := labelled[~column.filled[labelled]]):
        raise InputError(
            f"Column {quoted(group)}, row {table.row_numbers[blank[0]]:,}: the group is missing. Labelled "
            f"rows with none: {len(blank):,}. Give each row its group, or remove those rows."
        )
    require_distinct_codes(group, column, "group")
    members, names = pd.factorize(level_numbers(column)[rows])
    if len(names) < FEWEST_UNITS:
        raise InputError(
            f"Column {quoted(group)} has only {len(names)} group(s) with a label. It takes {FEWEST_UNITS} to "
            "start, and usually hundreds to say anything."
        )
    # They were numbered as they came, which puts large groups early. The order must not know their sizes.
    return Order(rows, generator.permutation(len(names))[members], len(names), group)
