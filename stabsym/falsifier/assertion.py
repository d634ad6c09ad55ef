"""`assert_stable`: a claim about an estimator's replace-one stability, attacked as in `verify`."""

import math
import warnings
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import sympy as sp

from stabsym.core.errors import InputError
from stabsym.core.numbers import require_whole
from stabsym.core.parsing import parse_formula
from stabsym.falsifier.adversaries import Metered, Point
from stabsym.falsifier.adversaries.shapes import Shapes
from stabsym.falsifier.adversaries.shapes.over_seeds import OverSeeds
from stabsym.falsifier.adversaries.shapes.pairs import PairSearch
from stabsym.falsifier.adversaries.shapes.paths import Change, Path, Source, Stage
from stabsym.falsifier.algorithms.base import FOR_CLASSES
from stabsym.falsifier.algorithms.black_box import MAX_SIZE, MAX_WIDTH, USUAL_SIZES, BlackBox
from stabsym.falsifier.algorithms.user_fit import Loss, NotFinite, Training, UserFit, is_classifier, rows_of
from stabsym.falsifier.attack import LEAST_SHARE, attack, require_budget
from stabsym.falsifier.cases import Array, Case, Count, Picks, Scale
from stabsym.falsifier.claims import Claim, Subject
from stabsym.falsifier.confidence import PROMISE
from stabsym.falsifier.formulas import evaluate
from stabsym.falsifier.measurements import REPLACEMENT
from stabsym.falsifier.objective import Objective
from stabsym.falsifier.results import Outcome
from stabsym.falsifier.scripts import Script
from stabsym.kernel.kernels import require_positive
from stabsym.theory.quantities import FEATURES, M, beta, m

Claimed = float | str | Callable[[int], float]
_SHUFFLES = 99
_WHO, _CURE = "The estimator", "If it needs more rows, raise min_size."
_CLAIM = Claim("stable", "The replace-one stability of the estimator", REPLACEMENT, beta, ())
_SYMBOLS = {"m": m, FEATURES.name: FEATURES.symbol}


def assert_stable(
    estimator: Any,
    loss: str | Loss,
    beta: Claimed,
    *,
    min_size: int = 2,
    max_size: int | None = None,
    features: int | None = None,
    radius: float = 1.0,
    B: float = 1.0,
    classify: bool | None = None,
    tolerance: float | None = None,
    loss_bound: float | str | None = None,
    examples: int = 100,
    seed: int = 0,
    X: Any = None,
    y: Any = None,
) -> float:
    """Assert that replacing one training row changes no loss by more than `beta`.

    Passing is evidence, not proof.

    Args:
        estimator: A scikit-learn estimator, or a function from X and y to a predicting function or a fitted
            model. Its `decision_function` is scored where it has one. A function that names `rng` gets a
            seeded NumPy Generator, and an estimator gets any `random_state` that it lacks.
        loss: "squared", "absolute", "hinge", "logistic", "zero-one", or a function of a prediction and a
            label.
        beta: A number, a formula in m and features, or a function of m.
        min_size: The least number of training rows, m.
        max_size: The greatest. By default the search goes up to 4,000.
        features: The number of columns of the inputs. By default the search tries 1 to 256.
        radius: The greatest norm of an input.
        B: Labels lie in [−B, B].
        classify: Whether the labels are ±1 instead, with both in every dataset. By default they are for a
            classifier, and for the hinge, logistic and zero-one losses.
        tolerance: What an inexact solver may add to a change. Without it, a violation counts only if it
            stays when every `tol` of the estimator is cut a thousandfold.
        loss_bound: The greatest loss, which a random estimator needs. `beta` then bounds the mean change over
            seeds, and a true claim fails with a chance of at most 1 in 1,000,000.
        examples: The number of cases that are drawn. The time spent on pushing them further grows with it.
        seed: The same seed gives the same result.
        X: Your own rows, from which the datasets are then drawn. It may be a data frame.
        y: Their labels.

    Returns:
        The tightness: the largest change that was found, less the tolerance, over `beta`.

    Raises:
        AssertionError: A change is larger than `beta`, or a loss is not finite. The message has the datasets.
        InputError: An argument is invalid, or the estimator fails, is too slow, or cannot be seeded.

    Example:
        >>> import numpy as np
        >>> from stabsym.testing import assert_stable
        >>> def mean(X, y):
        ...     return lambda rows: np.full(len(rows), y.mean())
        >>> round(assert_stable(mean, "absolute", "2/m", examples=10), 3)
        1.0
    """
    __tracebackhide__ = True  # pytest then shows the caller's line.
    examples, seed = require_budget(examples, seed)
    require_positive(radius=radius, B=B)
    sizes, width = require_shape(min_size, max_size, features)
    user = UserFit.of(estimator, loss, _WHO, _CURE, require_tolerance(tolerance))
    if classify is None:
        classify = loss in FOR_CLASSES or is_classifier(estimator)
    source: Source
    if X is None and y is None:
        scales = Scale("kappa", radius, radius), *([] if classify else [Scale("B", B, B)])
        source = Shapes(BlackBox(user, _WHO, scales, sizes, sizes, width, classify, {}, classify))
    else:
        source = _OwnRows(user, sizes, X, y, classify)
    given = {"beta": claimed("beta", beta, source.axes[:2])}
    averaged = loss_bound is not None and user.takes_rng
    if loss_bound is not None:
        claimed("loss_bound", str(loss_bound), source.axes[:2])
    ceiling = None if loss_bound is None else parse_formula(str(loss_bound), _SYMBOLS)
    if averaged:
        adversary: Metered = OverSeeds(user, _WHO, source, ceiling, given)
    else:
        adversary = PairSearch(user, _WHO, source, REPLACEMENT, given, one_seed=True)
    outcome = asserted(adversary, examples, seed, ceiling, classify)
    if witness := outcome.witness:
        size, before, after = (witness.quantities[name] for name in ("m", "before", "after"))
        allowance = f" plus the tolerance {user.tolerance:g}" if user.tolerance else ""
        mean = f" The mean change is {outcome.simulation}. {PROMISE}" * averaged
        raise AssertionError(
            f"Not stable: replacing one of {size:.0f} rows moves a {'mean ' * averaged}loss from "
            f"{before:.9g} to {after:.9g}, which is more than beta = {witness.right:.9g}{allowance}.{mean}\n"
            + outcome.datasets
        )
    return outcome.tightness


def require_shape(min_size: object, max_size: object, features: object) -> tuple[tuple[int, int], Count]:
    """Return the range of m, and the axis of the number of features."""
    least = require_whole("min_size", min_size, 1, MAX_SIZE)
    usual = min(max(int(USUAL_SIZES.typical[1]), 2 * least), MAX_SIZE)
    most = usual if max_size is None else require_whole("max_size", max_size, least, MAX_SIZE)
    ends = FEATURES.typical if features is None else (require_whole("features", features, 1, MAX_WIDTH),) * 2
    return (least, most), Count(FEATURES.name, *ends)


def require_tolerance(tolerance: Any) -> Any:
    if tolerance is not None and not _is_size(tolerance):
        raise InputError(f"tolerance is {tolerance!r}. Give a finite number, 0 or more.")
    return tolerance


def _is_size(value: Any) -> bool:
    try:
        return bool(0 <= value < math.inf)
    except (TypeError, ValueError):
        return False


def claimed(name: str, given: Claimed, shape: tuple[Any, ...]) -> Callable[[dict[str, float]], float]:
    """Return a user's bound as a function of a case's quantities, which checks each of its values."""
    if isinstance(given, float) and not _is_size(given):
        raise InputError(f"{name} is {given}. It must be finite and at least 0.")
    formula: sp.Expr = None if callable(given) else parse_formula(str(given), _SYMBOLS)

    def bound(quantities: dict[str, float]) -> float:
        size, values = int(quantities["m"]), {key: np.array([quantities[key]], float) for key in _SYMBOLS}
        with np.errstate(all="ignore"):
            value = given(size) if callable(given) else evaluate(formula, values)[0]
        if not _is_size(value):
            raise InputError(
                f"{name} is {value} at m = {size}. It must be finite and at least 0 at every size."
            )
        return float(value)

    bound({axis.name: axis.low for axis in shape})
    return bound


def asserted(
    adversary: Metered, examples: int, seed: int, ceiling: sp.Expr | None = None, classes: bool = False
) -> Outcome:
    """Attack the claim that the left side is at most `beta`. Refuse a run that shows nothing."""
    __tracebackhide__ = True
    subject = Subject(adversary, definitions=() if ceiling is None else ((M, ceiling),))
    try:
        outcome = attack(Objective(_CLAIM, subject, adversary), examples, seed)
    except NotFinite as error:
        raise AssertionError(error.fault) from None
    if outcome.obstacle:
        raise InputError(outcome.obstacle)
    if not outcome.witness and outcome.evaluated < LEAST_SHARE:
        raise InputError(
            f"Only {outcome.evaluated:.1%} of the cases could be evaluated: too few to show anything. "
            + (
                "The others were lost in rounding, or lacked both classes. "
                if classes
                else "Rounding hid the others. "
            )
            + " ".join(outcome.notes)
        )
    if outcome.vacuous and not outcome.witness:
        raise InputError(
            "beta is never below loss_bound, so nothing could have failed. Sharpen it, or raise max_size."
        )
    for warning in outcome.warnings if not outcome.witness else ():
        warnings.warn(warning, stacklevel=3)
    return outcome


class _OwnRows(Source):
    """A sample of the user's rows, in which one is replaced by another of them. Every row is a test point.

    The two rows that change are named by their rank, the worst fitted first, so the search favours those.
    """

    def __init__(self, user: UserFit, sizes: tuple[int, int], X: Any, y: Any, classify: bool) -> None:
        self.X, self.y = _read_rows(X, y, classify, user.loss in FOR_CLASSES)
        self._user, self.needs_both_classes, rows = user, classify, len(self.y)
        if sizes[0] >= rows:
            raise InputError(
                f"X has {rows} rows. Samples of min_size = {sizes[0]} need one more, to replace a row with."
            )
        width = math.prod(self.X.shape[1:])
        self.axes = (
            Count("m", sizes[0], min(sizes[1], rows - 1)),
            Count(FEATURES.name, width, width),
            *(Count(name, 1, rows) for name in ("leaves", "enters")),
            Picks("shuffle", 1, tuple(range(_SHUFFLES))),
        )

    @cached_property
    def _ranked(self) -> Array:
        return np.argsort(-np.nan_to_num(self._user.training_losses(self.X, self.y, {}, 0)), kind="stable")

    def path(self, case: Case) -> Path:
        changing = [int(self._ranked[int(case.quantities[name]) - 1]) for name in ("leaves", "enters")]
        order = np.random.default_rng(int(case.data["shuffle"][0])).permutation(len(self.y))
        staying = order[~np.isin(order, changing)][: int(case.quantities["m"]) - 1].tolist()
        return _Sample(self, [(*staying, row) for row in changing])

    def shrunk(self, X: Any, y: Array, factor: float) -> tuple[Any, Array]:
        """Leave the inputs, since any of a user's columns may hold codes."""
        are_real = y.dtype.kind == "f" and not self.needs_both_classes and self._user.loss not in FOR_CLASSES
        return X, factor * y if are_real else y

    def ordinary(self, case: Case) -> Training | None:
        X, y = self.path(case).rows(Stage(0))
        return None if self.needs_both_classes and (y == y[0]).all() else (X, y, {})


class _Sample(Path):
    steps = 1

    def __init__(self, table: _OwnRows, samples: list[tuple[int, ...]]) -> None:
        self._table, self._samples, self.key, self.keywords = table, samples, hash(tuple(samples)), {}

    def rows(self, stage: Stage) -> tuple[Any, Array]:
        rows = list(self._samples[stage.step])
        return rows_of(self._table.X, rows), self._table.y[rows]

    def tests(self, step: int | None) -> tuple[Any, Array]:
        return self._table.X, self._table.y[:, None]

    def write(self, change: Change, script: Script) -> list[Point]:
        assert change.second is not None
        before, after = (self._samples[stage.step] for stage in (change.first, change.second))
        script.run(
            f"rows = {list(before)}  # positions in your X and y\n"
            f"rows_after = rows[:-1] + [{after[-1]}]\ntest_row = {change.test}"
        )
        first, second = (self.rows(stage) for stage in (change.first, change.second))
        names = "X", "y", "X_after", "y_after", "X_test", "y_test"
        script.bind(dict(zip(names, (*first, *second, change.X_test, change.y_test), strict=True)))
        return []


def _read_rows(X: Any, y: Any, classify: bool, signed: bool) -> tuple[Any, Array]:
    """Check the user's rows. For a `signed` loss, the class that sorts last becomes 1, and the other −1."""
    if X is None or y is None:
        raise InputError("Your own rows need both X and y. Give both, or neither.")
    try:
        inputs, labels = X if hasattr(X, "shape") else np.asarray(X), np.asarray(y)
    except ValueError as error:
        raise InputError(f"X and y must be tables with rows of one length: {error}") from error
    if labels.ndim != 1 or tuple(inputs.shape[:1]) != labels.shape:
        raise InputError(
            f"X has the shape {inputs.shape}, and y {labels.shape}. Give one label for each row."
        )
    if classify or signed:
        classes = set(labels.tolist())
        if len(classes) != 2:
            raise InputError(f"y has {len(classes)} classes. A classifier's one score needs exactly two.")
        labels = np.where(labels == max(classes), 1.0, -1.0) if signed else labels
    return inputs, labels
