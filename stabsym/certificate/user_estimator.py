"""A user's scikit-learn-style estimator as a learner. Each stage fits a fresh clone to earlier rows only."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from inspect import getclosurevars
from itertools import pairwise
from reprlib import repr as shortened
from types import FunctionType, MethodType
from typing import Any, Self

import narwhals.stable.v1 as narwhals
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.utils import _safe_indexing, get_tags
from sklearn.utils.parallel import Parallel, delayed

from stabsym.certificate.learners import Fits, Predictor, class_array
from stabsym.core.errors import InputError, option, unknown_name
from stabsym.core.result import Progress
from stabsym.core.workers import return_as
from stabsym.tables.encoding import Category, Encoder
from stabsym.tables.labels import Labels
from stabsym.tables.order import Order
from stabsym.tables.reading import as_pandas, is_file, read_table
from stabsym.tables.table import Floats, Reading


@dataclass(frozen=True)
class OwnColumns:
    """The columns of a frame or array that the estimator gets. With no `places`, it gets them all."""

    names: tuple[Any, ...] | None = None
    """The chosen columns' names, if the table had names."""
    places: tuple[int, ...] | None = None
    width: int | None = None

    @classmethod
    def of(cls, source: Any, places: list[int]) -> Self:
        present = _names(source)
        if present is None:
            return cls(None, tuple(places), np.shape(source)[1])
        return cls(tuple(present[place] for place in places), tuple(places), len(present))

    def select(self, source: Any) -> Any:
        if is_file(source):
            raise InputError("This estimator was fitted to a frame or an array. Give it one like that.")
        if isinstance(source, np.ndarray) and source.dtype.names:
            source = pd.DataFrame(source)
        if self.places is not None and isinstance(source, list):
            source = np.asarray(source)
        if self.places is not None and hasattr(source, "tocsr"):
            source = source.tocsr()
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
    """A file's columns as a frame for the estimator, with types that the first training rows chose."""

    encoder: Encoder

    def frame(self, values: Floats) -> pd.DataFrame:
        columns: dict[str, Any] = {}
        for field, cells in zip(self.encoder.fields, values.T, strict=True):
            if isinstance(field, Category):
                codes = np.nan_to_num(cells, nan=-1).astype(np.intp)
                columns[field.name] = pd.Categorical.from_codes(codes, pd.Index(field.levels))
            else:
                columns[field.name] = cells
        return pd.DataFrame(columns, index=range(len(values)))


class EstimatorError(InputError, TypeError):
    """An estimator failed. scikit-learn expects a ValueError of some failures, and a TypeError of others."""


def tags_of(estimator: Any) -> Any:
    """Return an estimator's scikit-learn tags, or None."""
    has_tags = hasattr(estimator, "__sklearn_tags__") and not isinstance(estimator, type)
    return get_tags(estimator) if has_tags else None


def kind_of(estimator: Any) -> str | None:
    """Return "classifier" or "regressor", if the estimator says which it is."""
    return getattr(tags_of(estimator), "estimator_type", None)


def require_estimator(estimator: Any, loss: str | None) -> None:
    """Refuse an estimator that does not suit the loss, or that might remember the rows that score it."""
    if isinstance(estimator, type):
        raise InputError(f"The estimator is a class. Pass an instance: {estimator.__name__}().")
    # A stacking estimator shows its `predict` only once it is fitted, but its class has one.
    needed = ("fit", "predict", "get_params")
    if lacking := [
        name for name in needed if not (hasattr(estimator, name) or hasattr(type(estimator), name))
    ]:
        raise InputError(
            f"The estimator {shortened(estimator)} has no {' or '.join(lacking)} method. Give one that "
            "follows scikit-learn's conventions, or certify a finished model by its column of predictions."
        )
    name = type(estimator).__name__
    with _blaming(f"{name} cannot be cloned"):
        fresh = clone(estimator)
    if (fitted := next(_fitted_parts(fresh, {}), None)) is not None:
        raise InputError(
            f"The estimator holds a {type(fitted).__name__} that is already fitted, and may have seen these "
            "rows. Give it unfitted. Or, if it was fitted to other rows, put the finished model's "
            f"predictions in a column and name that with {option('prediction')}."
        )
    if (tags := tags_of(estimator)) is None:
        return
    if tags.input_tags.pairwise:
        raise InputError(
            f"{name} takes a precomputed matrix, whose columns are other rows. Give it features."
        )
    if tags.estimator_type == "classifier" and loss not in (None, "error"):
        raise InputError(
            f"{name} is a classifier, so its loss is 'error'. Leave out the loss, or use CertifiedClassifier."
        )
    if tags.estimator_type == "regressor" and loss == "error":
        raise InputError(f"{name} is a regressor, and the loss 'error' needs a classifier.")


def _fitted_parts(part: Any, seen: dict[int, Any]) -> Iterator[Any]:
    """Yield whatever in a clone is still fitted: a frozen step, or a model that a step calls."""
    if id(part) in seen or isinstance(part, type):
        return
    seen[id(part)] = part
    inner: Iterable[Any] = ()
    if hasattr(part, "get_params"):
        # By scikit-learn's convention, only fitting sets an attribute whose name ends in an underscore.
        parameters = part.get_params(deep=False)
        # Some set such an attribute to None, 0 or an empty list when they are made.
        learnt = (
            name not in parameters
            and value is not None
            and not (isinstance(value, list | dict | int | float) and not value)
            for name, value in getattr(part, "__dict__", {}).items()
            if name.endswith("_") and not name.startswith("_")
        )
        if isinstance(part, FrozenEstimator) or any(learnt):
            yield part
        inner = parameters.values()
    elif isinstance(part, dict | list | tuple):
        inner = part.values() if isinstance(part, dict) else part
    elif isinstance(part, partial):
        inner = (part.func, part.args, part.keywords)
    elif isinstance(part, MethodType):
        inner = (part.__self__,)
    elif isinstance(part, FunctionType):
        variables = getclosurevars(part)
        inner = [
            each
            for each in (*variables.globals.values(), *variables.nonlocals.values())
            if hasattr(each, "fit")
        ]
    for each in inner:
        yield from _fitted_parts(each, seen)


@dataclass(frozen=True, eq=False, repr=False)
class EstimatorModel(Predictor):
    """The weighted mean of fitted estimators, each clipped to [low, high]; or one fitted classifier."""

    estimators: tuple[Any, ...]
    weights: tuple[float, ...]
    low: float
    high: float
    classes: tuple[Any, ...]
    columns: OwnColumns | ReadColumns

    def _predict(self, source: Any, reading: Reading) -> tuple[NDArray[Any], list[str]]:
        if isinstance(self.columns, OwnColumns):
            return self._answers(self.columns.select(source)), []
        rows = read_table(source, reading)
        values, notices = self.columns.encoder.read_new(rows)
        return rows.lined_up(self._answers(self.columns.frame(values))), notices

    @property
    def estimator_classes(self) -> tuple[Any, ...]:
        """The classes as the estimator gets them. scikit-learn would take a file's 0.5 for no class."""
        if isinstance(self.columns, ReadColumns) and any(isinstance(each, float) for each in self.classes):
            return tuple(map(str, self.classes))
        return self.classes

    def _answers(self, features: Any) -> NDArray[Any]:
        # A step may work in place, as StandardScaler(copy=False) does.
        stages = [self.stage_predictions(estimator, deepcopy(features)) for estimator in self.estimators]
        if self.classes:
            return class_array(self.classes)[stages[0].astype(np.intp)]
        return np.asarray(np.clip(np.dot(self.weights, stages), self.low, self.high))

    def stage_predictions(self, estimator: Any, features: Any) -> Floats:
        """Return one stage's predictions, checked, and then clipped or turned into the classes' indices."""
        name = type(estimator).__name__
        with _blaming(f"{name} failed to predict"):
            given = np.asarray(estimator.predict(features))
        count = features.shape[0] if hasattr(features, "shape") else len(features)
        if given.shape not in ((count,), (count, 1)):
            raise EstimatorError(
                f"{name} predicted an array of shape {given.shape} for {count:,} rows. It must give one "
                "value for each row."
            )
        cells = given.ravel()
        with _blaming(f"{name} predicted something other than labels"):
            if self.classes:
                places = {label: place for place, label in enumerate(self.estimator_classes)}
                values = np.array([places.get(cell, np.nan) for cell in cells.tolist()], dtype=np.float64)
            else:
                values = cells.astype(
                    np.float64, casting="same_kind" if cells.dtype.kind == "c" else "unsafe"
                )
        if len(wrong := cells[~np.isfinite(values)].tolist()):
            wanted = "one of the classes" if self.classes else "a finite number"
            raise EstimatorError(
                f"{name} predicted {shortened(wrong[0])}, and {len(wrong):,} of its {count:,} predictions "
                f"are like that. Each must be {wanted}, and not NaN."
            )
        return values if self.classes else np.clip(values, self.low, self.high)


@dataclass(frozen=True, eq=False)
class EstimatorLearner:
    """An unfitted estimator, with the rows and labels that its stages are drawn from."""

    estimator: Any
    rows: Any
    """The features, in any container that scikit-learn can index."""
    columns: OwnColumns | ReadColumns
    features: tuple[str, ...] | None
    labels: Labels
    jobs: int | None

    @property
    def name(self) -> str:
        inner = self.estimator
        while steps := getattr(inner, "steps", None):
            inner = steps[-1][1]
        return type(inner).__name__ + ("" if inner is self.estimator else " pipeline")

    def fit(self, order: Order, cuts: Sequence[int], progress: Progress) -> Fits:
        labels = self.labels
        empty = EstimatorModel((), (), *labels.predictable, labels.classes, self.columns)
        tasks = (self._task(empty, order, *span) for span in pairwise(cuts))
        progress("Fitting the stages", 0, len(cuts) - 1)
        estimators, predictions = [], []
        for estimator, predicted in Parallel(self.jobs, return_as=return_as())(tasks):
            estimators.append(estimator)
            predictions.append(predicted)
            progress("Fitting the stages", len(estimators), len(cuts) - 1)
        fitted = replace(empty, estimators=tuple(estimators))
        return Fits(predictions, lambda weights: replace(fitted, weights=tuple(weights.tolist())))

    def _task(self, model: EstimatorModel, order: Order, start: int, stop: int) -> Any:
        earlier, scored = order.between(0, start), order.between(start, stop)
        labels = self.labels.values[earlier]
        if model.classes:
            labels = class_array(model.estimator_classes)[labels.astype(np.intp)]
        fresh = clone(self.estimator)
        return delayed(_fit_stage)(
            model, fresh, _safe_indexing(self.rows, earlier), labels, _safe_indexing(self.rows, scored)
        )


def _fit_stage(
    model: EstimatorModel, estimator: Any, features: Any, labels: NDArray[Any], scored: Any
) -> tuple[Any, Floats]:
    with _blaming(f"{type(estimator).__name__} failed to fit the first {len(labels):,} rows"):
        estimator.fit(features, labels)
    return estimator, model.stage_predictions(estimator, scored)


@contextmanager
def _blaming(what: str) -> Iterator[None]:
    """Turn any failure of the user's code into an EstimatorError that starts with `what`."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        raise EstimatorError(f"{what}. It raised {type(error).__name__}: {error}") from error
