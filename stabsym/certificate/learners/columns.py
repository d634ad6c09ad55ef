"""What a user's estimator gets: a frame's or an array's own columns, or a file's as we read them."""

from dataclasses import dataclass
from typing import Any, Self

import narwhals.stable.v1 as narwhals
import numpy as np
import pandas as pd
from sklearn.utils import _safe_indexing

from stabsym.core.errors import InputError, unknown_name, warn
from stabsym.tables.encoding import Category, Encoder
from stabsym.tables.options import Reading
from stabsym.tables.reading import as_pandas, is_file, read_table
from stabsym.tables.table import Floats


@dataclass(frozen=True)
class OwnColumns:
    """Which columns of a table in memory. With no `places`, it holds nothing but features."""

    names: tuple[Any, ...] | None = None
    """Of the chosen columns, if the table had names."""
    places: tuple[int, ...] | None = None
    width: int | None = None

    @classmethod
    def of(cls, source: Any, places: list[int]) -> Self:
        present = _names(source)
        if present is None:
            return cls(None, tuple(places), np.shape(source)[1])
        return cls(tuple(present[place] for place in places), tuple(places), len(present))

    def select(self, source: Any, reading: Reading) -> Any:
        if is_file(source):
            raise InputError("This estimator was fitted to a frame or an array. Give it one like that.")
        if isinstance(source, np.ndarray) and source.dtype.names:
            source = pd.DataFrame(source)
        if self.places is not None and isinstance(source, list):
            source = np.asarray(source)
        if self.names is not None and (present := _names(source)) is not None:
            for name in self.names:
                if name not in present:
                    raise unknown_name("column", name, map(str, present))
            return _safe_indexing(source, [present.index(name) for name in self.names], axis=1)
        if self.places is not None and {f"x{place}" for place in self.places} <= set(_names(source) or ()):
            return as_pandas(source)[[f"x{place}" for place in self.places]].to_numpy()
        if self.places is not None and np.shape(source)[1:] == (self.width,):
            return _safe_indexing(source, list(self.places), axis=1)
        return source


def _names(source: Any) -> list[Any] | None:
    if isinstance(source, np.ndarray):
        return list(source.dtype.names or ()) or None
    frame = narwhals.from_native(source, eager_only=True, pass_through=True)
    return list(frame.columns) if isinstance(frame, narwhals.DataFrame) else None


@dataclass(frozen=True)
class ReadColumns:
    """A file has no types, so the first training rows choose them, as they do for the built-in model."""

    encoder: Encoder

    def select(self, source: Any, reading: Reading) -> pd.DataFrame:
        values, notices = self.encoder.read_new(read_table(source, reading))
        warn(notices, depth=2)
        return self.frame(values)

    def frame(self, values: Floats) -> pd.DataFrame:
        columns: dict[str, Any] = {}
        for field, cells in zip(self.encoder.fields, values.T, strict=True):
            if isinstance(field, Category):
                codes = np.nan_to_num(cells, nan=-1).astype(np.intp)
                columns[field.name] = pd.Categorical.from_codes(codes, pd.Index(field.levels))
            else:
                columns[field.name] = cells
        return pd.DataFrame(columns, index=range(len(values)))
