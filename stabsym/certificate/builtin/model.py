"""The fitted built-in model, and how it predicts."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stabsym.certificate.builtin.ridge import blocks, similarity
from stabsym.certificate.learners.base import class_array
from stabsym.core.errors import warn
from stabsym.core.result import Progress, silent
from stabsym.tables.encoding import Encoder
from stabsym.tables.options import Reading
from stabsym.tables.reading import Source, read_table
from stabsym.tables.table import Floats, Table


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Output i is offsets[i] + Σ_j coefficients[j, i]·k(centres[j], features·projection).

    With three or more classes, each has an output, and the largest wins. Otherwise each output is a stage,
    and the score is their weighted mean after clipping to [low, high].
    """

    encoder: Encoder
    columns: tuple[str, ...]
    """Those that it was offered, in order. They name the columns of an array that has as many."""
    projection: Floats
    centres: Floats
    coefficients: Floats
    offsets: Floats
    low: float
    high: float
    classes: tuple[Any, ...] = ()
    """Empty for regression. Of two, the second is predicted where the score is positive."""
    weights: tuple[float, ...] = (1.0,)

    def predict(
        self,
        table: Source,
        *,
        decimal: str | None = None,
        dates: str | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
        header: int | None = None,
    ) -> NDArray[Any]:
        """A number or a class for each row of a file, data frame or array. Columns are found by name.

        What `stabsym predict` would say about skipped rows and unusable cells comes as warnings. A skipped
        row inside a file gets NaN, or None for a class.
        """
        rows = self._table(table, Reading(decimal, dates, sheet, encoding, header))
        values, notices = self.encoder.read_new(rows)
        warn(notices)
        return rows.lined_up(self.answers(values))

    def read(self, source: Source, reading: Reading) -> tuple[Floats, list[str]]:
        """The values of the model's columns, and notices about what could not be used."""
        return self.encoder.read_new(self._table(source, reading))

    def _table(self, source: Source, reading: Reading) -> Table:
        if isinstance(source, np.ndarray) and source.shape[1:] == (len(self.columns),):
            source = pd.DataFrame(source, columns=list(self.columns), copy=False)
        return read_table(source, reading)

    def answers(self, values: Floats, progress: Progress = silent) -> NDArray[Any]:
        found = self.decisions(values, progress)
        return class_array(self.classes)[found] if self.classes else found

    def decisions(
        self, values: Floats, progress: Progress = silent, title: str = "Predicting"
    ) -> NDArray[Any]:
        """A number, or a place in `classes`, for each row."""
        found = np.empty(len(values), dtype=np.intp if self.classes else np.float64)
        for block, scores in self._block_scores(values, progress, title):
            if len(self.classes) > 2:
                found[block] = scores.argmax(axis=1)
            else:
                found[block] = scores > 0 if self.classes else scores
        return found

    def scores(self, values: Floats) -> Floats:
        """A score for each row, or with three or more classes, for each row and class."""
        scores = np.empty((len(values), len(self.classes)) if len(self.classes) > 2 else len(values))
        for block, part in self._block_scores(values, silent, ""):
            scores[block] = part
        return scores

    def _block_scores(self, values: Floats, progress: Progress, title: str) -> Iterator[tuple[slice, Floats]]:
        for block in blocks(len(values), title, progress):
            points = self.encoder.features(values[block]) @ self.projection
            outputs = self.offsets + similarity(points, self.centres) @ self.coefficients
            if len(self.classes) <= 2:
                # The second clip only undoes rounding.
                outputs = np.clip(np.clip(outputs, self.low, self.high) @ self.weights, self.low, self.high)
            yield block, outputs
