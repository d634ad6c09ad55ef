"""What progressive validation and the hold-out ask of a learner, and the simplest one: finished predictions.

A learner is fitted in stages. Stage k sees the first cuts[k] units of a random order, where a unit is a row
or a group, and predicts the units up to cuts[k + 1]. `builtin.learner` and `user_estimator` have two more.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from stabsym.core.errors import InputError, warn
from stabsym.core.result import Progress
from stabsym.tables.labels import listed, read_numbers
from stabsym.tables.levels import class_numbers, predicted_class_numbers
from stabsym.tables.order import Order
from stabsym.tables.split import Split
from stabsym.tables.styles import column_styles
from stabsym.tables.table import Floats, Reading, Table, quoted


class Predictor(ABC):
    """A certified model."""

    def predict(
        self,
        table: Any,
        *,
        decimal: str | None = None,
        dates: str | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
        header: int | None = None,
    ) -> NDArray[Any]:
        """Return a number or a class for each row of a table. Columns are found by name.

        What `stabsym predict` would say about skipped rows and unusable cells comes as warnings. A skipped
        row inside a file gets NaN, or None for a class.
        """
        predictions, notices = self._predict(table, Reading(decimal, dates, sheet, encoding, header))
        warn(notices)
        return predictions

    @abstractmethod
    def _predict(self, source: Any, reading: Reading) -> tuple[NDArray[Any], list[str]]:
        """Return the predictions, lined up with the source, and notices about what could not be used."""


@dataclass(frozen=True, eq=False)
class Fits:
    """The fitted stages. `alpha` is the built-in model's penalty."""

    predictions: list[Floats]
    """Each stage's predictions for the rows that score it: clipped numbers, or classes' indices."""
    combine: Callable[[Floats], Predictor | None]
    """Takes a weight for each stage, and returns the average of the clipped stages."""
    alpha: float | None = None


class StagedLearner(Protocol):
    """Anything that can be fitted in stages."""

    @property
    def name(self) -> str:
        """The model's name in a certificate."""

    @property
    def features(self) -> tuple[str, ...] | None:
        """The columns that it uses, if they are known."""

    def fit(self, order: Order, cuts: Sequence[int], progress: Progress) -> Fits:
        """Fit each stage k to the units before cuts[k], and predict those up to cuts[k + 1]."""


def class_array(classes: Sequence[Any]) -> NDArray[Any]:
    """Return the classes as an array. Left alone, NumPy would turn a mixture of types into text."""
    return np.array(classes, dtype=None if len(set(map(type, classes))) == 1 else object)


@dataclass(frozen=True, eq=False)
class Finished:
    """A model that was fitted elsewhere, and is known only by its column of predictions."""

    column: str
    predictions: Floats
    """The prediction for each row of the table: a number, or a class's index, or −1 if no label has it."""
    notices: tuple[str, ...]

    @classmethod
    def of(cls, table: Table, column: str, split: Split) -> Self:
        rows = np.sort(split.order.rows)
        if column in (split.target, split.order.group):
            raise InputError(
                f"Column {quoted(column)} holds the labels or groups. Name the predictions' column."
            )
        if len(blank := rows[~table.columns[column].filled[rows]]):
            raise InputError(
                f"Column {quoted(column)}, row {table.row_numbers[blank[0]]:,}: there is no prediction. "
                f"Labelled rows with none: {len(blank):,}. Fill them in, since leaving them out would "
                "flatter the model."
            )
        return cls(column, *(_classes if split.labels.classes else _numbers)(table, column, split))

    @property
    def name(self) -> str:
        return f"finished model behind {quoted(self.column)}"

    @property
    def features(self) -> None:
        return None

    def fit(self, order: Order, cuts: Sequence[int], progress: Progress) -> Fits:
        return Fits([self.predictions[order.between(*span)] for span in pairwise(cuts)], lambda _: None)


def _numbers(table: Table, column: str, split: Split) -> tuple[Floats, tuple[str, ...]]:
    styles = column_styles(table.take(split.pilot), table, [column, split.target])
    given = read_numbers(table, column, styles.get(column, ""), "prediction")
    clipped = np.clip(given, split.labels.low, split.labels.high)
    if not (moved := np.count_nonzero((given != clipped)[split.order.rows])):
        return clipped, ()
    return clipped, (f"Predictions outside the range, which were clipped to it: {moved:,}.",)


def _classes(table: Table, column: str, split: Split) -> tuple[Floats, tuple[str, ...]]:
    rows = np.sort(split.order.rows)
    true = class_numbers(table.columns[split.target])
    predicted = predicted_class_numbers(table.columns[split.target], table.columns[column])
    places = np.full(true.max() + 2, -1.0)  # The last place is for −1, a prediction that names no class.
    places[true[rows]] = split.labels.values[rows]
    if not len(strangers := rows[places[predicted[rows]] < 0]):
        return places[predicted], ()
    example = f"{quoted(table.columns[column].text(strangers[0]))} in row {table.row_numbers[strangers[0]]:,}"
    if 2 * len(strangers) > len(rows):
        raise InputError(
            f"Column {quoted(column)} has predictions such as {example}, where the classes are "
            f"{listed(split.labels.names)}. Give predicted classes, spelt as the labels are."
        )
    notice = f"Predictions of a class that no label has: {len(strangers):,}, such as {example}."
    return places[predicted], (f"{notice} They count as errors.",)
