"""The certified model as scikit-learn estimators."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import joblib
import numpy as np
import pandas as pd
from narwhals.stable.v1.dependencies import is_into_dataframe
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, check_consistent_length, check_random_state, column_or_1d, indexable
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from stabsym.certificate.issuing import issue
from stabsym.certificate.posing import WHOLE_ROW, Data, Options, pose_problem
from stabsym.certificate.problem import read_delta, read_loss
from stabsym.certificate.result import Certificate
from stabsym.certificate.user_estimator import EstimatorError, tags_of
from stabsym.core.errors import InputError, warn
from stabsym.core.result import silent
from stabsym.tables.formats.frames import frame_column, index_columns
from stabsym.tables.order import FEWEST_UNITS
from stabsym.tables.reading import as_pandas, read_table
from stabsym.tables.table import MAX_CELLS, MAX_COLUMNS, Column, Floats, Reading, Table

_MOST_MADE_DENSE = 20_000_000


class _Certified(BaseEstimator):  # type: ignore[misc]
    estimator: Any
    method: str | None
    delta: float
    holdout: bool
    independent: bool
    random_state: Any
    n_jobs: int | None
    decimal: str | None
    dates: str | None
    certificate_: Certificate

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        if (inner := tags_of(self.estimator)) is not None:
            tags.input_tags, tags.non_deterministic = inner.input_tags, inner.non_deterministic
        return tags

    @contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        """Restore the earlier fit if this one fails."""
        before = dict(vars(self))
        try:
            yield
        except BaseException:
            self.__dict__.clear()
            self.__dict__.update(before)
            raise

    def _checked(self, X: Any, *, fitting: bool) -> Any:
        """Validate X. A user's estimator gets it as it is; the built-in model takes a frame or numbers."""
        if self.estimator is None and not is_into_dataframe(X):
            fewest = FEWEST_UNITS if fitting else 1
            return validate_data(
                self, X, reset=fitting, ensure_all_finite="allow-nan", ensure_min_samples=fewest
            )
        if hasattr(X, "__array__") and not hasattr(X, "shape"):
            X = np.asarray(X)
        if fitting:
            self.__dict__.pop("n_features_in_", None)
        elif hasattr(self, "n_features_in_") and getattr(X, "ndim", None) == 1:
            raise InputError("X has one dimension. Reshape your data, so that it has a row for each sample.")
        validate_data(self, X, reset=fitting, skip_check_array=True)
        return indexable(X)[0]

    def _frame(self, X: Any) -> pd.DataFrame:
        names = getattr(self, "feature_names_in_", [f"x{place}" for place in range(self.n_features_in_)])
        return as_pandas(X).set_axis(list(names), axis="columns")

    def _labels(self, y: Any, dtype: type | None) -> NDArray[Any]:
        if y is None:
            raise InputError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        if (missing := pd.isna(np.asarray(y))).any():
            raise InputError(f"y holds NaN or None, in {missing.sum():,} rows. Leave those rows out.")
        checked = check_array(
            y, ensure_2d=False, dtype=dtype, ensure_min_samples=FEWEST_UNITS, input_name="y", estimator=self
        )
        return np.asarray(column_or_1d(checked, warn=True))

    def _data(self, X: Any, labels: NDArray[Any], name: object, groups: Any) -> Data:
        """Put X, the labels as numbers, and any groups into one table. `name` is the labels' name."""
        check_consistent_length(X, labels, groups)
        reading = Reading(self.decimal, self.dates)
        if self.estimator is None or _is_table(X):
            dense = X.toarray() if _is_sparse(X) else np.asarray(X) if isinstance(X, list) else X
            table = read_table(self._frame(dense), reading)
        else:
            # Each row becomes one number, so that copies can still be found.
            table = Table(
                {WHOLE_ROW: _numbered(_fingerprints(X))}, np.arange(1, len(labels) + 1), reading=reading
            )
        columns = dict(table.columns)
        target, group = _add(columns, name, "y", _numbered(labels)), None
        if groups is not None:
            group = _add(columns, getattr(groups, "name", None), "group", _group_column(groups))
        return Data(
            replace(table, columns=columns),
            target,
            group,
            own_features=None if self.estimator is None else X,
            named=hasattr(self, "feature_names_in_"),
            index=index_columns(X),
            may_hold_totals=False,
        )

    def _certify(self, data: Data, loss: str, label_range: Any = None) -> Certificate:
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        options = Options(
            loss,
            read_delta(self.delta),
            seed,
            label_range,
            self.method,
            self.estimator,
            self.n_jobs,
            self.independent,
        )
        return issue(
            pose_problem(data, options, way_to_group="give that column to fit as groups="),
            holdout=self.holdout,
            progress=silent,
        )

    def _inputs(self, X: Any) -> Any:
        """Return X itself for a user's estimator, or else its columns as the built-in model reads them."""
        check_is_fitted(self, "certificate_")
        X = self._checked(X, fitting=False)
        if self.estimator is not None:
            return X
        rows = read_table(self._frame(X), Reading(self.decimal, self.dates))
        values, notices = self.certificate_.model.encoder.read_new(rows)
        warn(notices, depth=2)
        return values

    def _answers(self, inputs: Any) -> NDArray[Any]:
        model = self.certificate_.model
        return np.asarray(model.answers(inputs) if self.estimator is None else model.predict(inputs))


def _is_sparse(X: Any) -> bool:
    return hasattr(X, "tocsr")


def _is_table(X: Any) -> bool:
    """Return whether X has columns to inspect. Texts and large sparse matrices do not."""
    if isinstance(X, list):
        widths = {
            len(row) if isinstance(row, list | tuple) and all(map(np.isscalar, row)) else 0 for row in X
        }
        return len(widths) == 1 and 0 < min(widths) <= MAX_COLUMNS
    if _is_sparse(X):
        return bool(0 < X.shape[1] <= MAX_COLUMNS and X.shape[0] * X.shape[1] <= _MOST_MADE_DENSE)
    tabular = X.ndim == 2 if isinstance(X, np.ndarray) else is_into_dataframe(X)
    return bool(tabular and 0 < X.shape[1] <= MAX_COLUMNS and X.shape[0] * X.shape[1] <= MAX_CELLS)


def _fingerprints(X: Any) -> Floats:
    """Return a fraction for each row of X, the same for equal rows and otherwise all but surely different."""
    generator = np.random.default_rng(0)
    if _is_sparse(X):
        codes = pd.factorize(X @ generator.random(X.shape[1]))[0]
    else:
        rows = X.to_numpy() if hasattr(X, "to_numpy") else X
        keys = [row if isinstance(row, str) else joblib.hash(row) for row in rows]
        codes = pd.factorize(np.array(keys, dtype=object))[0]
    return generator.random(len(codes))[codes]


def _refuse_fit_parameters(given: dict[str, Any]) -> None:
    if names := [name for name, value in given.items() if value is not None]:
        raise EstimatorError(
            f"fit takes no {names[0]}: the bound counts every row, or every group, the same. Leave it out. "
            "To weight the training, do so inside the estimator, as class_weight does."
        )


def _add(columns: dict[str, Column], name: object, default: str, column: Column) -> str:
    """Add a column under a name that no other has, and return the name."""
    free = name.strip() if isinstance(name, str) and name.strip() else default
    while free in columns:
        free += "_"
    columns[free] = column
    return free


def _numbered(numbers: NDArray[Any]) -> Column:
    return frame_column(pd.Series(numbers, dtype=np.float64))


def _group_column(groups: Any) -> Column:
    """Read the groups as a table's column, so that two spellings of a name are one group."""
    if len(shape := getattr(groups, "shape", ())) > 1 and shape[1:] != (1,):
        raise InputError(f"groups has the shape {shape}. Give one name or number for each row.")
    cells = pd.Series(list(np.ravel(groups) if shape[1:] else groups))
    # Doubles could not tell long numbers apart.
    return _numbered(pd.factorize(cells)[0]) if cells.dtype.kind in "iu" else frame_column(cells)


class CertifiedRegressor(RegressorMixin, _Certified):  # type: ignore[misc]
    """A regressor that carries, in `certificate_`, a bound on its error on new rows.

    It wraps `estimator`, or else is the built-in model, which scales, encodes and tunes by itself. Put any
    scaler, selector or search inside `estimator`: one that is fitted outside, on the same rows, voids the
    certificate. `fit` raises InputError where `certify` would.

    Args:
        estimator, method, loss, label_range, delta, holdout, independent, decimal, dates: As for `certify`.
        random_state: Draws the order of the rows, as `seed` does.
        n_jobs: How many of the estimator's stages to fit at once.

    Example:
        >>> from sklearn.datasets import load_diabetes
        >>> from sklearn.linear_model import LinearRegression
        >>> X, y = load_diabetes(return_X_y=True)
        >>> regressor = CertifiedRegressor(LinearRegression(), label_range=(0, 400)).fit(X, y)
        >>> regressor.certificate_.risk_bound < 60
        True
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        method: str | None = None,
        loss: str = "absolute",
        label_range: tuple[float, float] | None = None,
        delta: float = 0.05,
        holdout: bool = False,
        independent: bool = False,
        random_state: Any = 0,
        n_jobs: int | None = None,
        decimal: str | None = None,
        dates: str | None = None,
    ) -> None:
        self.estimator = estimator
        self.method = method
        self.loss = loss
        self.label_range = label_range
        self.delta = delta
        self.holdout = holdout
        self.independent = independent
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.decimal = decimal
        self.dates = dates

    def fit(self, X: Any, y: Any, groups: Any = None, **others: Any) -> Self:
        """Fit and certify. With `groups`, one for each row, the bound is on a new group's mean error."""
        if read_loss(self.loss) == "error":
            raise InputError("The loss 'error' is for classes. Use CertifiedClassifier.")
        _refuse_fit_parameters(others)
        with self._all_or_nothing():
            X, labels = self._checked(X, fitting=True), self._labels(y, np.float64)
            data = self._data(X, labels, getattr(y, "name", None), groups)
            self.certificate_ = self._certify(data, self.loss, self.label_range)
        return self

    def predict(self, X: Any) -> Floats:
        """Return the certified model's prediction for each row."""
        return self._answers(self._inputs(X))


class CertifiedClassifier(ClassifierMixin, _Certified):  # type: ignore[misc]
    """A classifier that carries, in `certificate_`, a bound on its error rate on new rows.

    It wraps `estimator`, or else is the built-in model, which scales, encodes and tunes by itself. Put any
    scaler, selector, resampler or search inside `estimator`: one that is fitted outside, on the same rows,
    voids the certificate. `fit` raises InputError where `certify` would.

    Args:
        estimator, method, delta, holdout, independent, decimal, dates: As for `certify`.
        random_state: Draws the order of the rows, as `seed` does.

    Example:
        >>> from sklearn.datasets import load_iris
        >>> from sklearn.naive_bayes import GaussianNB
        >>> classifier = CertifiedClassifier(GaussianNB()).fit(*load_iris(return_X_y=True))
        >>> classifier.certificate_.scored_rows, classifier.certificate_.risk_bound < 0.3
        (30, True)
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        method: str | None = None,
        delta: float = 0.05,
        holdout: bool = False,
        independent: bool = False,
        random_state: Any = 0,
        decimal: str | None = None,
        dates: str | None = None,
    ) -> None:
        self.estimator = estimator
        self.method = method
        self.delta = delta
        self.holdout = holdout
        self.independent = independent
        self.random_state = random_state
        self.decimal = decimal
        self.dates = dates

    n_jobs = None
    """There is nothing to run in parallel, since a hold-out has one stage."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = self.method != "stability"
        return tags

    def fit(self, X: Any, y: Any, groups: Any = None, **others: Any) -> Self:
        """Fit and certify. With `groups`, one for each row, the bound is on a new group's error rate."""
        _refuse_fit_parameters(others)
        with self._all_or_nothing():
            X, labels = self._checked(X, fitting=True), self._labels(y, None)
            check_classification_targets(labels)
            classes, places = np.unique(labels, return_inverse=True)
            if len(classes) > 2 and self.method == "stability":
                raise InputError(
                    f"Only binary classification is supported by method='stability', and y has "
                    f"{len(classes)} classes. Use method='holdout'."
                )
            data = replace(self._data(X, places, getattr(y, "name", None), groups), own_labels=labels)
            self.certificate_ = self._certify(data, "error")
            model = self.certificate_.model
            known = (
                model.classes if self.estimator is None else getattr(model.estimators[0], "classes_", classes)
            )
            self.classes_ = np.asarray(known, dtype=classes.dtype)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the certified model's class for each row."""
        return self._answers(self._inputs(X)).astype(self.classes_.dtype)

    @available_if(lambda self: self.estimator is None or hasattr(self.estimator, "decision_function"))  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> Any:
        """Return the scores. With two classes, a positive one predicts `classes_[1]`."""
        inputs = self._inputs(X)
        model = self.certificate_.model
        return (
            model.scores(inputs)
            if self.estimator is None
            else model.estimators[0].decision_function(model.columns.select(inputs))
        )

    @available_if(lambda self: hasattr(self.estimator, "predict_proba"))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Any:
        """Return the fitted estimator's probabilities. The certificate covers only `predict`."""
        inputs = self._inputs(X)
        model = self.certificate_.model
        return model.estimators[0].predict_proba(model.columns.select(inputs))
