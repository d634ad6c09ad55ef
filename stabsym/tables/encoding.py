"""Turning cells into features. Every choice here is made on the pilot."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np

from stabsym.core.errors import InputError, option
from stabsym.tables.identifiers import index_names, is_distinct_text
from stabsym.tables.levels import category_notices, class_notices, level_key, levels_of
from stabsym.tables.spelling import (
    DATES,
    NUMBERS,
    UNBRACKETED_NUMBERS,
    Notation,
    dates_of_version_1,
    notation_of,
)
from stabsym.tables.styles import (
    TrainedStyle,
    contradictions,
    is_settled,
    minutes_notices,
    new_styles,
    require_hours,
)
from stabsym.tables.table import Column, Floats, Table, quoted

MAX_LEVELS = 40
MAX_FEATURES = 4_000

_REVISION = 3
_ROWS_TO_JUDGE = 8


@dataclass(frozen=True)
class Measure:
    """A number or a date: clipped to the pilot's range, then standardised."""

    name: str
    style: str
    style_mattered: bool
    """Whether training settled `style`. If not, it is the default, and no guide to other files."""
    low: float
    high: float
    mean: float
    """Of the position between `low` and `high`, as is `deviation`."""
    deviation: float
    flags_blanks: bool
    revision: int = 1
    """Of the rules by which training read a cell. Files that do not say are from version 1.0."""

    @property
    def notation(self) -> Notation:
        return notation_of(self.style)

    @property
    def width(self) -> int:
        return 1 + self.flags_blanks

    def read(self, column: Column) -> Floats:
        notation = self.notation
        if notation is DATES and self.revision == 1:
            notation = dates_of_version_1(self.high)
        elif notation is NUMBERS and self.revision <= 2:
            notation = UNBRACKETED_NUMBERS
        return notation.read(column, self.style)

    @property
    def trained_style(self) -> TrainedStyle:
        # Version 1.0 set `style_mattered` too seldom, but only evidence or a flag gave the second style.
        settled = self.style_mattered or self.style != self.notation.styles[0]
        return TrainedStyle(self.style, settled, self.low, self.high)

    def features(self, values: Floats) -> Floats:
        blank = np.isnan(values)
        scores = np.where(blank, 0, (_position(values, self.low, self.high) - self.mean) / self.deviation)
        return np.column_stack([scores, blank][: self.width])


def _position(values: Floats, low: float, high: float) -> Floats:
    # Halving first keeps the differences finite for any doubles.
    return (np.clip(values, low, high) / 2 - low / 2) / (high / 2 - low / 2 or 1)


@dataclass(frozen=True)
class Category:
    """One indicator for each of the pilot's commonest levels. Any other level sets none of them."""

    name: str
    levels: tuple[str, ...]

    @property
    def width(self) -> int:
        return len(self.levels)

    def read(self, column: Column) -> Floats:
        # Levels that were stored by version 1.0 may be spelt in a way that now has a shorter key.
        places = {key(level): place for key in (level_key, str) for place, level in enumerate(self.levels)}
        keys, codes = levels_of(column)
        return np.array([places.get(key, np.nan) for key in keys])[codes]

    def features(self, values: Floats) -> Floats:
        return np.equal.outer(values, np.arange(self.width)).astype(np.float64)


@dataclass(frozen=True)
class Encoder:
    fields: tuple[Measure | Category, ...]

    @classmethod
    def of_stored(cls, columns: Iterable[dict[str, Any]]) -> Self:
        fields = (
            Category(column["name"], tuple(column["levels"])) if "levels" in column else Measure(**column)
            for column in columns
        )
        return cls(tuple(fields))

    def stored(self) -> list[dict[str, Any]]:
        """Return the fields as plain values for the model file."""
        return [asdict(field) for field in self.fields]

    @property
    def width(self) -> int:
        return sum(field.width for field in self.fields)

    def read(self, table: Table) -> tuple[Floats, list[str]]:
        """Return a value for each row and field of the training table, and notices about doubtful cells."""
        values, notices = self._values(table)
        for field in self.fields:
            if isinstance(field, Measure):
                notices += _contradictions(table, field.name, field.style)
            else:
                notices += category_notices(field.name, table.columns[field.name])
        return values, notices

    def _values(self, table: Table) -> tuple[Floats, list[str]]:
        values = np.empty((len(table), len(self.fields)))
        notices = []
        for place, field in enumerate(self.fields):
            column = table.columns[table.find(field.name)]
            values[:, place] = read = field.read(column)
            lost = np.flatnonzero(np.isnan(read) & column.filled)
            if len(lost) >= _ROWS_TO_JUDGE and np.isnan(read).all() and isinstance(field, Measure):
                raise InputError(
                    f"Column {quoted(field.name)} holds cells like {quoted(column.text(lost[0]))}, where "
                    f"the model needs {'dates or durations' if field.notation is DATES else 'numbers'}. "
                    "Write them as in training."
                )
            if isinstance(field, Measure) and field.notation is DATES:
                notices += minutes_notices(table, table.find(field.name), field.high)
            if len(lost):
                what = "rare or new categories" if isinstance(field, Category) else "unreadable cells"
                notices.append(
                    f"Column {quoted(field.name)}: {what} count as unknown in {len(lost):,} of "
                    f"{len(table):,} rows, such as {quoted(column.text(lost[0]))} in row "
                    f"{table.row_numbers[lost[0]]:,}."
                )
        return values, notices

    def features(self, values: Floats) -> Floats:
        """Turn values from `read` into features. These can be much wider, so make a block at a time."""
        parts = [field.features(values[:, place]) for place, field in enumerate(self.fields)]
        return np.hstack([np.empty((len(values), 0)), *parts])

    def read_new(self, table: Table) -> tuple[Floats, list[str]]:
        """Read new rows, which may be saved another way. The notices include the table's own."""
        names = self._columns_in(table)
        styles: dict[str, str] = {}
        notices = list(table.notices)
        for notation in (NUMBERS, DATES):
            training = {
                name: field.trained_style
                for name, field in zip(names, self.fields, strict=True)
                if isinstance(field, Measure) and field.notation is notation
            }
            chosen, doubts = new_styles(table, notation, training)
            styles |= chosen
            notices += doubts
        if empty := [quoted(name) for name in names if len(table) and not table.columns[name].filled.any()]:
            notices.append(f"Columns that the model uses are empty in every row: {', '.join(empty)}.")
        fields = (
            replace(field, style=styles[name]) if isinstance(field, Measure) else field
            for name, field in zip(names, self.fields, strict=True)
        )
        values, unusable = replace(self, fields=tuple(fields))._values(table)
        return values, notices + unusable

    def _columns_in(self, table: Table) -> list[str]:
        found: dict[str, str] = {}
        for field in self.fields:
            try:
                name = table.find(field.name)
            except InputError as error:
                raise InputError(f"The table lacks a column that the model uses. {error}") from None
            if name in found:
                raise InputError(
                    f"The model needs both {quoted(found[name])} and {quoted(field.name)}, and the table has "
                    f"only {quoted(name)}. Add the other column."
                )
            found[name] = field.name
        return list(found)


def label_notices(table: Table, target: str, styles: dict[str, str], classify: bool) -> list[str]:
    """Return the notices on how the labels were read. `styles` is from `column_styles`."""
    if classify:
        return class_notices(target, table.columns[target])
    return _contradictions(table, target, styles[target]) if target in styles else []


def _contradictions(table: Table, name: str, style: str) -> list[str]:
    """Return a notice of cells in the other style. A column of plain numbers has none to misread."""
    return contradictions(table, name, notation_of(style), style) if table.columns[name].words else []


def fit_encoder(
    pilot: Table, table: Table, names: Iterable[str], styles: dict[str, str], counters: Iterable[str]
) -> tuple[Encoder, list[str]]:
    """Fit an encoder to the pilot's columns, and give notices about those that it leaves out or doubts.

    The whole `table` shapes no feature. It only shows which spellings the model has met.
    """
    fields, constants, notices = [], [], []
    names, indexes = list(names), index_names(pilot)
    identifiers = [name for name in counters if name not in names or name not in indexes]
    for name in (name for name in names if name not in (*indexes, *identifiers)):
        column = pilot.columns[name]
        field = (
            _fit_measure(name, pilot, table, styles[name]) if name in styles else _fit_category(name, column)
        )
        if field is None:
            constants.append(name)
            continue
        if isinstance(field, Category) and (level := _numeric_looking(field)):
            notices.append(
                f"Column {quoted(name)} is not read as numbers or dates: it has cells like {quoted(level)}."
            )
        if isinstance(field, Category) and is_distinct_text(pilot, name):
            identifiers.append(name)
        else:
            fields.append(field)
    left_out = {
        "as the table's index": [name for name in indexes if name in names or name not in pilot.columns],
        "as identifiers": identifiers,
        "as constant or empty in the pilot": constants,
    }
    for reason, group in left_out.items():
        if group:
            notices.append(f"Columns left out {reason}: {', '.join(map(quoted, group))}.")
    encoder = Encoder(tuple(fields))
    if encoder.width > MAX_FEATURES:
        raise InputError(
            f"The columns make {encoder.width:,} features, and the limit is {MAX_FEATURES:,}. "
            f"Leave some categorical columns out with {option('drop')}."
        )
    return encoder, notices


def _fit_measure(name: str, pilot: Table, table: Table, style: str) -> Measure | Category | None:
    column, notation = pilot.columns[name], notation_of(style)
    if notation is DATES:
        require_hours(table, name)
    values = notation.read(column, style)
    known = values[~np.isnan(values)]
    if np.isin(known, (0, 1)).all():
        # The same booleans may be saved as 0 and 1 or as words.
        return _fit_category(name, column)
    low, high, has_blanks = float(known.min()), float(known.max()), len(known) < len(values)
    if low == high and not has_blanks:
        return None
    positions = _position(known, low, high)
    mean, deviation = float(positions.mean()), float(positions.std()) or 1.0
    settled = is_settled(pilot, table, name, notation)
    return Measure(name, style, settled, low, high, mean, deviation, has_blanks, _REVISION)


def _fit_category(name: str, column: Column) -> Category | None:
    keys, codes = levels_of(column)
    levels = tuple(level for level, _ in Counter(keys[code] for code in codes).most_common(MAX_LEVELS))
    return Category(name, levels) if len(levels) > 1 else None


def _numeric_looking(field: Category) -> str | None:
    """Return an example of a level, if most levels start like numbers, as "12 kg" does."""
    levels = [level for level in field.levels if re.match(r"\W{0,2}\d", level) and level not in ("0", "1")]
    return levels[0] if 2 * len(levels) > len(field.levels) else None
