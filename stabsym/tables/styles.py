"""Choosing a column's style: its decimal mark, or its order of day and month.

1,234 and 01/02/2024 can each be read in two ways. A cell that only one style can read, such as 1,5, is
evidence for that style. Training chooses from the pilot's cells, and new rows are read as training was.
Where nothing decides, the run stops and asks.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stabsym.core.errors import InputError, option
from stabsym.tables.spelling import DATES, NUMBERS, Notation, count_of_colons, is_money
from stabsym.tables.table import Column, Floats, Table, quoted

_ENOUGH_CELLS = 3
"""So many different cells, with none against them, show a new file's style. One may be a slip."""


def column_styles(pilot: Table, table: Table, names: Iterable[str]) -> dict[str, str]:
    """Choose the style of each column that holds numbers or dates. The rest hold categories."""
    notations = {name: _notation(pilot.columns[name]) for name in names}
    styles: dict[str, str] = {}
    for notation in (NUMBERS, DATES):
        styles |= _choose(pilot, table, notation, [name for name in notations if notations[name] is notation])
    return styles


def _notation(column: Column) -> Notation | None:
    """Return NUMBERS or DATES, if that reads most of the cells or most of the distinct cells."""
    for notation in (NUMBERS, DATES):
        values = notation.read(column, notation.styles[0])
        readable = ~np.isnan(values)
        strays = column.codes[column.filled & ~readable]
        if readable.sum() > len(strays) or len(np.unique(values[readable])) > len(np.unique(strays)):
            return notation
    return None


def _choose(pilot: Table, table: Table, notation: Notation, names: list[str]) -> dict[str, str]:
    """Choose each column's style: by the user's option, or else its own cells, or else the other columns.

    Only the pilot's cells are evidence. The rest of the table can stop the run, but cannot steer it.
    """
    if declared := notation.declared(table):
        return dict.fromkeys(names, declared)
    evident = {name: _evident(notation, pilot.columns[name]) for name in names}
    for name, style in evident.items():
        if style and np.count_nonzero(_against(table, name, notation, style)) >= _ENOUGH_CELLS:
            _refuse(table, name, notation, _doubtful(notation, table, name), ", and the column mixes both")
    neighbours = set(evident.values()) - {None}
    shared = neighbours.pop() if len(neighbours) == 1 else None
    for name in (name for name in names if evident[name] is None):
        if shared is None:
            _refuse(table, name, notation, _doubtful(notation, table, name))
        elif shared == ".":
            # A price is seldom given to three decimals, however the other columns are written.
            prices = table.columns[name].keeping(lambda word: "," not in word and is_money(word))
            _refuse(table, name, notation, notation.ambiguous(prices))
    return {name: evident[name] or shared or notation.styles[0] for name in names}


def _evident(notation: Notation, column: Column) -> str | None:
    """Return the style that reads more of the column, if there is one."""
    first, second = map(np.count_nonzero, notation.evidence(column))
    return None if first == second else notation.styles[int(second > first)]


def _doubtful(notation: Notation, table: Table, name: str) -> NDArray[np.bool_]:
    """Mark the cells with two readings. In a file separated by commas, a bare 1.234 has only one."""
    column = table.columns[name]
    if notation is NUMBERS and table.separator == ",":
        column = column.keeping(lambda word: "," in word or is_money(word))
    return notation.ambiguous(column)


def _refuse(table: Table, name: str, notation: Notation, doubtful: NDArray[np.bool_], why: str = "") -> None:
    if doubtful.any():
        row = int(np.argmax(doubtful))
        choices = " or ".join(option(notation.keyword, style) for style in notation.styles)
        raise InputError(
            f"Column {quoted(name)}, row {table.row_numbers[row]:,}: {quoted(table.columns[name].text(row))} "
            f"can be read in two ways{why}. Give the {notation.subject} with {choices}."
        )


def is_settled(pilot: Table, table: Table, name: str, notation: Notation) -> bool:
    """Tell whether training says how this column's cells with two readings are to be read.

    Training on 2024-01-31, or on a data frame's numbers, does not.
    """
    column = pilot.columns[name]
    shown = np.logical_or(*notation.evidence(column))
    if notation is NUMBERS and pilot.separator in (None, ","):
        shown &= column.spread(("," in word for word in column.words), 0) > 0
    return bool(notation.declared(pilot) or shown.any() or _doubtful(notation, table, name).any())


@dataclass(frozen=True)
class TrainedStyle:
    """How a model read a column in training."""

    style: str
    settled: bool
    low: float
    high: float


def new_styles(
    table: Table, notation: Notation, training: Mapping[str, TrainedStyle]
) -> tuple[dict[str, str], list[str]]:
    """Choose a style for each column of new rows, with notices: by the user's option, or as in training.

    Where training settled nothing, the file must prove its style. So further rows can stop the run, but never
    change how a row is read.
    """
    if declared := notation.declared(table):
        notices = [note for name in training for note in contradictions(table, name, notation, declared)]
        return dict.fromkeys(training, declared), notices
    votes = {name: _votes(notation, table.columns[name]) for name in training}
    file_style = _proven(notation, sum(votes[name] for name in training if not training[name].settled))
    styles, notices = {}, []
    for name, trained in training.items():
        column = table.columns[name]
        ambiguous = notation.ambiguous(column)
        unsettled = ambiguous & ~_as_in_training(table, column, notation, trained)
        proven = _proven(notation, votes[name]) if trained.settled else file_style
        if proven is None:
            _refuse(table, name, notation, unsettled)
        elif proven != trained.style:
            why = ", and the file is not written as the model's training table was"
            _refuse(table, name, notation, ambiguous & ~unsettled, why)
        styles[name] = style = proven if proven and unsettled.any() else trained.style
        if unsettled.any():
            notices.append(
                f"Column {quoted(name)}: {quoted(column.text(int(np.argmax(unsettled))))} is read with the "
                f"{notation.subject} {style!r}, as the file's other cells show. Training had no such cell."
            )
        if trained.settled or ambiguous.any():
            notices += contradictions(table, name, notation, style)
    return styles, notices


def _votes(notation: Notation, column: Column) -> NDArray[np.intp]:
    """Count the different cells that speak for each style."""
    cells = np.where(column.codes >= 0, column.codes, column.numbers)
    return np.array([len(np.unique(cells[rows])) for rows in notation.evidence(column)])


def _proven(notation: Notation, votes: Any) -> str | None:
    return notation.styles[np.argmax(votes)] if np.max(votes) >= _ENOUGH_CELLS and not np.min(votes) else None


def _as_in_training(
    table: Table, column: Column, notation: Notation, trained: TrainedStyle
) -> NDArray[np.bool_]:
    """Mark the cells that the model knows how to read, should they have two readings.

    Even unsettled, it takes 1.234 for a fraction: but not beside semicolons, or where only 1234 fits.
    """
    if trained.settled or notation is not NUMBERS or table.separator == ";":
        return np.full(len(table), trained.settled)
    points = column.keeping(lambda word: "," not in word)
    fraction, thousands = (np.clip(v, trained.low, trained.high) == v for v in notation.both_ways(points))
    return np.asarray((points.codes >= 0) & (fraction | ~thousands | (table.separator == ",")))


def contradictions(table: Table, name: str, notation: Notation, style: str) -> list[str]:
    """Return a notice if some cells can only be read in the other style, as they then are."""
    column = table.columns[name]
    against = _against(table, name, notation, style)
    if not against.any():
        return []
    row = int(np.argmax(against))
    return [
        f"Column {quoted(name)} is read with the {notation.subject} {style!r}, but in "
        f"{np.count_nonzero(against):,} of {len(table):,} rows only {notation.rival(style)!r} fits, and is "
        f"used: such as {quoted(column.text(row))} in row {table.row_numbers[row]:,}."
    ]


def _against(table: Table, name: str, notation: Notation, style: str) -> NDArray[np.bool_]:
    """Return the cells that only the other style can read. A frame's numbers are not written in any style."""
    column = table.columns[name]
    return notation.against(column, style) & ((column.codes >= 0) | (table.separator is not None))


def require_hours(table: Table, name: str) -> None:
    """Refuse race times, in which 57:04 is minutes and seconds although 1:18:23 starts with hours."""
    column = table.columns[name]
    short, full = _durations_by_form(column)
    if (full >= 0).any() and (doubtful := short > max(np.nanmax(full), 1)).any():
        row, other = int(np.argmax(doubtful)), int(np.nanargmax(full))
        raise InputError(
            f"Column {quoted(name)}, row {table.row_numbers[row]:,}: {quoted(column.text(row))} may be hours "
            f"or minutes, beside {quoted(column.text(other))}. Write each as hours:minutes:seconds."
        )


def minutes_notices(table: Table, name: str, longest: float) -> list[str]:
    """Point out a duration such as 12:04 that is beside ones of three parts, or is over `longest` days."""
    column = table.columns[name]
    short, full = _durations_by_form(column)
    doubtful = short > (-1 if (full >= 0).any() else longest)
    if not doubtful.any():
        return []
    row = int(np.argmax(doubtful))
    return [
        f"Column {quoted(name)}: {quoted(column.text(row))} in row {table.row_numbers[row]:,} is read as "
        "hours and minutes. If it is minutes and seconds, write each as hours:minutes:seconds."
    ]


def _durations_by_form(column: Column) -> tuple[Floats, Floats]:
    """Return the days in the cells of two parts, and in those of three. Any other cell is NaN."""
    colons = column.spread(map(count_of_colons, column.words), 0)
    days = DATES.read(column, DATES.styles[0]) if colons.any() else colons
    return np.where(colons == 1, days, np.nan), np.where(colons == 2, days, np.nan)
