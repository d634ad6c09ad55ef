"""The target column as numbers: clipped to a range, or each class as its place among the classes."""

from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from fractions import Fraction
from math import isfinite
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stabsym.core.errors import InputError, option
from stabsym.tables.levels import class_notices, class_numbers, levels_of, require_clear_classes
from stabsym.tables.spelling import NUMBERS
from stabsym.tables.table import Column, Floats, Rows, Table, number_text, quoted

# Bounds on squared loss take the fourth power of the range.
_NARROWEST, _LARGEST = 1e-60, 1e60
_NAMED_CLASSES = 6
_ALWAYS_CLASSES = 20
"""Past so many, labels that seldom repeat are numbers or names, and no classes."""


@dataclass(frozen=True, eq=False)
class Labels:
    values: Floats
    """One for each row of the table, NaN where the cell is blank."""
    low: float
    high: float
    predictable: tuple[float, float]
    """The range that a fitted stage's predictions are clipped to. It lies within [low, high]."""
    doublings: int = 0
    """How often the first rows' range was doubled to hold every label; 0 if the range was declared."""
    clipped: int = 0
    classes: tuple[Any, ...] = ()
    """Each in the user's own type, if the labels are classes."""
    names: tuple[str, ...] = ()
    """The classes as text."""

    @property
    def declared(self) -> bool:
        """Whether the user fixed the range."""
        return not (self.doublings or self.classes)


def share_of_delta(doublings: int) -> Fraction:
    """Return the share of δ that a range has. The shares sum to 1, so the labels may choose the range."""
    return Fraction(1, 2**doublings)


def numeric_labels(
    table: Table, target: str, style: str, first: Rows, declared: tuple[float, float] | None
) -> Labels:
    """Clip the labels to the declared range, or else double the `first` rows' range until it holds them all.

    It is doubled at least once, since later rows nearly always reach further.
    """
    values = read_numbers(table, target, style, "label")
    if declared is not None:
        low, high = _checked_range(declared)
        clipped = int(np.count_nonzero((values < low) | (values > high)))
        return Labels(np.clip(values, low, high), low, high, (low, high), clipped=clipped)
    seen = _observed_range(values[first])
    start, end = (Decimal(repr(each)) for each in seen)
    least, most, doublings = np.nanmin(values), np.nanmax(values), 0
    while True:
        doublings += 1
        margin = (end - start) * (2**doublings - 1) / 2
        low, high = _checked_range((float(start - margin), float(end + margin)))
        if low <= least and most <= high:
            return Labels(values, low, high, seen, doublings)


def is_text(column: Column) -> bool:
    """Return whether most of a column's cells are words, so that as labels they can only be classes."""
    if not column.words:
        return False
    return bool(2 * np.isfinite(NUMBERS.read(column, ".")).sum() < column.filled.sum())


def read_numbers(table: Table, name: str, style: str, noun: str) -> Floats:
    column = table.columns[name]
    values = NUMBERS.read(column, style if style in NUMBERS.styles else ".")
    if len(strays := np.flatnonzero(np.isnan(values) & column.filled)):
        cure = (
            "Correct it or empty the cell"
            if style in NUMBERS.styles
            else f"For classes, use {option('loss', 'error')}"
        )
        raise InputError(
            f"Column {quoted(name)}, row {table.row_numbers[strays[0]]:,}: the {noun} "
            f"{quoted(column.text(strays[0]))} is not a finite number. {cure}."
        )
    return values


def _observed_range(labels: Floats) -> tuple[float, float]:
    """Return the labels' range, rounded outwards to five digits of its width so that it prints exactly."""
    low, high = float(labels.min()), float(labels.max())
    padding = 0 if low < high else max(abs(low), 1)
    first, last = (Decimal(repr(end)) for end in _checked_range((low - padding, high + padding)))
    step = Decimal(1).scaleb((last - first).adjusted() - 4)
    return float(first.quantize(step, ROUND_FLOOR)), float(last.quantize(step, ROUND_CEILING))


def _checked_range(ends: tuple[float, float]) -> tuple[float, float]:
    try:
        low, high = map(float, ends)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"The label range must be two numbers, low and high, not {ends!r}.") from None
    if not (isfinite(low) and isfinite(high) and low < high):
        raise InputError(f"The label range [{low:g}, {high:g}] needs finite ends, with the lower one first.")
    if high - low < _NARROWEST or max(-low, high) > _LARGEST:
        raise InputError(
            f"The label range [{low:g}, {high:g}] must be wider than {_NARROWEST:g} and lie within "
            f"±{_LARGEST:g}. Rescale the labels."
        )
    return low, high


def class_labels(table: Table, target: str, own: NDArray[Any] | None = None) -> Labels:
    """Read the labels as classes. The whole column names them, but a model uses only those it trained on.

    `own` has each row's label as the user holds it. A file's classes are numbers if all are, or else text.
    """
    require_clear_classes(target, table.columns[target])
    column = table.columns[target].as_spelt()
    rows = np.flatnonzero(column.filled)
    _, firsts, places = np.unique(class_numbers(column)[rows], return_index=True, return_inverse=True)
    examples = column.take(rows[firsts])
    plain = table.columns[target].take(rows[firsts])
    if not plain.words and len(np.unique(plain.numbers)) == len(firsts):
        examples = plain  # No two classes differ only in their trailing zeros.
    keys, codes = levels_of(examples)
    sort_keys = [(keys[code], examples.text(row)) for row, code in enumerate(codes)]
    ranked = np.array(sorted(range(len(codes)), key=sort_keys.__getitem__), dtype=np.intp)
    ranked = ranked if examples.words else np.argsort(examples.numbers)
    names = tuple(map(examples.text, ranked))
    if own is not None:
        held = own[rows[firsts[ranked]]].tolist()
        classes = tuple(label.item() if isinstance(label, np.generic) else label for label in held)
        # A caller may have put numbers in the column's place.
        names = names if examples.words else tuple(map(_class_text, classes))
    elif examples.words or not np.isfinite(examples.numbers).all():
        classes = names
    else:
        numbers = examples.numbers[ranked].tolist()
        classes = tuple(map(int, numbers) if all(number.is_integer() for number in numbers) else numbers)
    values = np.full(len(table), np.nan)
    values[rows] = np.argsort(ranked)[places]
    return Labels(values, -1.0, 1.0, (-1.0, 1.0), classes=classes, names=names)


def with_exact_classes(table: Table, target: str, own: NDArray[Any]) -> Table:
    """Number the user's own labels, so that 'a' and 'A' are two classes and 'NA' is one, as in Python."""
    try:
        codes, classes = pd.factorize(own)
    except TypeError:
        raise InputError(f"Column {quoted(target)} holds lists or the like. Give one class a row.") from None
    keys = [(False, label) if isinstance(label, Real) else (True, str(label)) for label in classes]
    # A missing label has the code −1.
    ranks = np.append(np.argsort(sorted(range(len(keys)), key=keys.__getitem__)), np.nan)
    column = Column.of_words(ranks[codes], np.full(len(codes), -1), ())
    return replace(table, columns={**table.columns, target: column})


def _class_text(label: Any) -> str:
    return number_text(label) if isinstance(label, float) else str(label)


def require_classes_to_learn(table: Table, target: str, labels: Labels) -> None:
    count, rows = len(labels.names), np.count_nonzero(~np.isnan(labels.values))
    if count == 1:
        found, cure = "only one class", "A model needs two or more"
    elif count > max(_ALWAYS_CLASSES, rows / 2):
        found, cure = f"{count:,} classes in {rows:,} rows", f"For numbers, use {option('loss', 'absolute')}"
    else:
        return
    notices = "".join(f" {notice}" for notice in class_notices(target, table.columns[target]))
    raise InputError(f"Column {quoted(target)} has {found} ({listed(labels.names)}). {cure}.{notices}")


def listed(names: tuple[str, ...]) -> str:
    return ", ".join(map(quoted, names[:_NAMED_CLASSES])) + (", …" if len(names) > _NAMED_CLASSES else "")
