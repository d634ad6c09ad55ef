"""`assert_stable`: a claim about an estimator's replace-one stability, attacked as in `verify`."""

import math
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from reprlib import repr as shortened
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import _safe_indexing

from stabsym.core.errors import InputError
from stabsym.core.numbers import require_whole
from stabsym.core.parsing import parse_formula
from stabsym.falsifier.adversaries import Adversary, Estimate, Point, adversaries_for
from stabsym.falsifier.algorithms.base import FOR_CLASSES
from stabsym.falsifier.algorithms.black_box import (
    MAX_SIZE,
    ROUGHNESS,
    BlackBox,
    Loss,
    NotFinite,
    Training,
    UserFit,
)
from stabsym.falsifier.attack import LEAST_SHARE, Outcome, attack, require_budget
from stabsym.falsifier.cases import Array, Batch, Case, Count, Scale
from stabsym.falsifier.claims import Claim, Subject
from stabsym.falsifier.climb import Effort
from stabsym.falsifier.formulas import evaluate
from stabsym.falsifier.measurements import REPLACEMENT, loss_after, loss_before
from stabsym.falsifier.objective import Objective
from stabsym.falsifier.results import Witness
from stabsym.falsifier.scripts import Code, Script, number
from stabsym.falsifier.strategies import MAX_FEATURES
from stabsym.kernel.kernels import require_positive
from stabsym.theory import quantities

FINER = 1e-3
"""What each `tol` is multiplied by, to tell a solver's error from instability."""
_DRAWS_PER_START = 100
_SHUFFLES = 99
_WHO, _CURE = "The estimator", "If it needs more rows, raise min_size."
_LOSS_CHANGE = replace(REPLACEMENT, symbols={"before": loss_before, "after": loss_after})
_CLAIM = Claim("stable", "The replace-one stability of the estimator", _LOSS_CHANGE, quantities.beta, ())


def assert_stable(
    estimator: Any,
    loss: str | Loss,
    beta: float | str | Callable[[int], float],
    *,
    min_size: int = 2,
    max_size: int = 50,
    features: int = 2,
    radius: float = 1.0,
    B: float = 1.0,
    classify: bool | None = None,
    tolerance: float | None = None,
    examples: int = 100,
    seed: int = 0,
    X: Any = None,
    y: Any = None,
) -> float:
    """Assert that replacing one training row changes no loss by more than `beta`.

    Passing is evidence, not proof.

    Args:
        estimator: A scikit-learn estimator, or a function from X and y to a predicting function or a fitted
            model. Its `decision_function` is scored where it has one.
        loss: "squared", "absolute", "hinge", "logistic", or a function of a prediction and a label.
        beta: A number, a formula in m, or a function of m.
        min_size: The least number of training rows, m.
        max_size: The greatest.
        features: The number of columns of the inputs.
        radius: The greatest norm of an input.
        B: Labels lie in [−B, B].
        classify: Whether the labels are ±1 instead, with both in every dataset. By default they are for a
            classifier, and for the hinge and logistic losses.
        tolerance: What an inexact solver may add to a change. Without it, a violation counts only if it
            stays when every `tol` of the estimator is cut a thousandfold.
        examples: The number of cases that are drawn, before the worst is pushed further.
        seed: The same seed gives the same result.
        X: Your own rows, from which the datasets are then drawn. It may be a data frame.
        y: Their labels.

    Returns:
        The tightness: the largest change that was found, less the tolerance, over `beta`.

    Raises:
        AssertionError: A change is larger than `beta`, or a loss is not finite. The message has the datasets.
        InputError: An argument is invalid, or the estimator fails or is random.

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
    smallest = require_whole("min_size", min_size, 1, MAX_SIZE)
    sizes = smallest, require_whole("max_size", max_size, smallest, MAX_SIZE)
    features = require_whole("features", features, 1, MAX_FEATURES)
    if tolerance is not None and not _is_size(tolerance):
        raise InputError(f"tolerance is {tolerance!r}. Give a finite number, 0 or more.")
    user = UserFit(_plain_fit(estimator), loss, _WHO, _CURE, tolerance or 0.0)
    if classify is None:
        classify = loss in FOR_CLASSES or (
            hasattr(estimator, "__sklearn_tags__") and is_classifier(estimator)
        )
    finer = _with_finer_tol(user, estimator) if tolerance is None else None
    own_rows = X is not None or y is not None

    def adversaries(fit: UserFit) -> list[Adversary]:
        if own_rows:
            return [_OwnRows(fit, sizes, X, y, classify)]
        scales = Scale("kappa", radius, radius), *([] if classify else [Scale("B", B, B)])
        subject = Subject(BlackBox(fit, _WHO, scales, sizes, classify, {}, features, classify))
        return list(adversaries_for(replace(_CLAIM, subjects=(subject,)), subject))

    coarse, claimed, tightness = adversaries(user), _claimed(beta), 0.0
    for first, last in zip(coarse, adversaries(finer) if finer else coarse, strict=True):
        objective = Objective(
            _CLAIM, Subject(user), _WithTolerance(first, last, (finer or user).tolerance, claimed)
        )
        try:
            outcome = attack(objective, examples, seed)
        except NotFinite as error:
            raise AssertionError(str(error).removesuffix(f" {_CURE}")) from None
        if outcome.witness:
            datasets = _own_rows_code if own_rows else _datasets_code
            raise AssertionError(f"{_refutation(outcome.witness, user)}\n{datasets(outcome.witness.points)}")
        _require_conclusive(outcome)
        tightness = max(tightness, outcome.tightness)
    return tightness


def _require_conclusive(outcome: Outcome) -> None:
    if outcome.obstacle:
        raise InputError(
            "Two fits to the same data differ by more than the tolerance, so a change in the loss "
            "shows nothing. Fix the estimator's random_state, or raise tolerance."
        )
    if (share := outcome.examples / (outcome.examples + outcome.unevaluated)) < LEAST_SHARE:
        raise InputError(
            f"Only {share:.1%} of the cases have both classes before and after: too few to show anything. "
            "Raise max_size or examples."
        )


def _refutation(witness: Witness, user: UserFit) -> str:
    size, before, after = (witness.quantities[name] for name in ("m", "before", "after"))
    allowance = f" plus the tolerance {user.tolerance:g}" if user.tolerance else ""
    return (
        f"Not stable: replacing one of {size:.0f} rows moves a loss from {before:.9g} to {after:.9g}, "
        f"which is more than beta = {witness.right:.9g}{allowance}."
    )


def _datasets_code(points: tuple[Point, ...]) -> str:
    test, *atoms = sorted(points, key=lambda point: point["position"])
    lines = []
    for suffix, absent in (("", "enters"), ("_after", "leaves")):
        X, y, copies = ([a[key] for a in atoms if a["role"] != absent] for key in ("x", "y", "copies"))
        lines += [f"X{suffix} = np.repeat({X}, {copies}, axis=0)", f"y{suffix} = np.repeat({y}, {copies})"]
    return "\n".join([*lines, f"X_test, y_test = {[test['x']]}, {test['y']}"])


def _own_rows_code(points: tuple[Point, ...]) -> str:
    (point,) = points
    return (
        f"rows = {point['rows']}  # positions in your X and y\n"
        f"rows_after = rows[:-1] + [{point['enters']}]\ntest_row = {point['test']}"
    )


def _is_size(value: Any) -> bool:
    try:
        return bool(0 <= value < math.inf)
    except (TypeError, ValueError):
        return False


def _claimed(beta: float | str | Callable[[int], float]) -> Callable[[int], float]:
    """Return β as a function of m, which checks each of its values."""
    formula = None if callable(beta) else parse_formula(str(beta), {"m": quantities.m})

    def claimed(size: int) -> float:
        value = beta(size) if callable(beta) else evaluate(formula, {"m": np.array([float(size)])})[0]
        if not _is_size(value):
            raise InputError(
                f"beta is {value} at m = {size}. It must be finite and at least 0 at every size."
            )
        return float(value)

    return claimed


def _plain_fit(estimator: Any) -> Callable[..., Any]:
    if isinstance(estimator, type) or not (hasattr(estimator, "fit") or callable(estimator)):
        raise InputError(
            f"{shortened(estimator)} cannot be fitted. Give an estimator, such as KernelRidge(), "
            "or a function of X and y."
        )
    return partial(_fitted, estimator) if hasattr(estimator, "fit") else estimator


def _with_finer_tol(user: UserFit, estimator: Any) -> UserFit | None:
    """Cut every `tol` of the estimator, a pipeline's included. Return None if it has none."""
    parameters = estimator.get_params() if hasattr(estimator, "set_params") else {}
    finer = {name: FINER * tol for name, tol in parameters.items() if name.split("__")[-1] == "tol" and tol}
    if not finer:
        return None
    fit = partial(_quietly_fitted, clone(estimator, safe=False).set_params(**finer))
    return replace(user, fit=fit, tolerance=10 * max(finer.values()))


def _fitted(estimator: Any, X: Any, y: Any) -> Any:
    model = clone(estimator, safe=False)
    model.fit(X, y)
    return model


def _quietly_fitted(estimator: Any, X: Any, y: Any) -> Any:
    """Fit without a warning that the solver missed a tolerance, which the user did not ask for."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return _fitted(estimator, X, y)


class _WithTolerance(Adversary):
    """An adversary on the estimator, with the claimed β as a quantity and an allowance for the solver.

    `final` has the last word on a change above β, and may err by `tolerance`. It is `first` itself, or the
    same adversary on the estimator with a finer `tol`.
    """

    in_doubles = True

    def __init__(
        self, first: Adversary, final: Adversary, tolerance: float, beta: Callable[[int], float]
    ) -> None:
        self._first, self._final, self._beta, self.tolerance = first, final, beta, tolerance
        self.title, self.method, self.work = first.title, first.method, first.work
        self.axes, self.definitions, self.symbols = first.axes, first.definitions, (*first.symbols, "beta")

    def effort(self, examples: int) -> Effort:
        # An estimator's fits are slow, so a draw that already fails is not pushed further.
        return Effort(starts=max(1, examples // _DRAWS_PER_START), sweep=60, steps=8, enough=1)

    def probe(self, batch: Batch) -> None:
        self._final.probe(batch)

    def measure(self, batch: Batch) -> Estimate:
        found, beta = self._first.measure(batch), np.array([self._beta(int(size)) for size in batch["m"]])
        left, error = found.left.copy(), found.error + (self.tolerance if self._final is self._first else 0)
        if self._final is not self._first and (over := left - error > beta).any():
            finer = self._final.measure(batch.select(over))
            # A solver that ignores its tol gives the same losses, and gets no allowance.
            same = np.all(
                [finer.symbols[name] == losses[over] for name, losses in found.symbols.items()], axis=0
            )
            change = np.minimum((left - error)[over], finer.left - finer.error - self.tolerance * ~same)
            left[over], error[over] = finer.left, finer.left - change
        return Estimate(left, error, symbols=found.symbols | {"beta": beta})

    def write(self, case: Case, script: Script) -> list[Point]:
        beta = self._beta(int(case.quantities["m"]))
        found = self._first.measure(Batch.of(case))
        script.define("beta", number(beta))
        return (self._final if found.less_error(found.left)[0] > beta else self._first).write(case, script)


class _OwnRows(Adversary):
    """A sample of the user's rows, in which one is replaced by another of them. Every row is a test point.

    The two rows that change are named by their rank, the worst fitted first, so the search favours those.
    """

    title, method, work, symbols = _WHO, "search", 200, tuple(_LOSS_CHANGE.symbols)

    def __init__(self, user: UserFit, sizes: tuple[int, int], X: Any, y: Any, classify: bool) -> None:
        self._X, self._y = _read_rows(X, y, classify, user.loss in FOR_CLASSES)
        self._user, self._classify, rows = user, classify, len(self._y)
        if sizes[0] >= rows:
            raise InputError(
                f"X has {rows} rows. Samples of min_size = {sizes[0]} need one more, to replace a row with."
            )
        self._remembered = lru_cache(64)(self._losses)
        ranks = (Count(name, 1, rows) for name in ("leaves", "enters"))
        self.axes = Count("m", sizes[0], min(sizes[1], rows - 1)), Count("shuffle", 1, _SHUFFLES), *ranks

    @cached_property
    def _ranked(self) -> Array:
        return np.argsort(-self._losses(tuple(range(len(self._y)))), kind="stable")

    def _training(self, rows: tuple[int, ...]) -> Training | None:
        """Return the arguments of a fit to these rows, or None if they lack a class."""
        if self._classify and len(set(self._y[list(rows)])) < 2:
            return None
        return _safe_indexing(self._X, list(rows)), self._y[list(rows)], {}

    def _losses(self, rows: tuple[int, ...]) -> Array:
        """Return the loss at every row of the fit to these rows."""
        if (training := self._training(rows)) is None:
            return np.full(len(self._y), np.nan)
        losses = self._user.losses(self._user.predictions(*training, self._X), self._y)
        for row in np.flatnonzero(~np.isfinite(losses))[:1]:
            raise NotFinite(f"{_WHO} gave a loss that is not finite at row {row}, on {len(rows)} rows.")
        return losses

    def _samples(self, batch: Batch, case: int) -> list[tuple[int, ...]]:
        changing = [int(self._ranked[int(batch[name][case]) - 1]) for name in ("leaves", "enters")]
        order = np.random.default_rng(int(batch["shuffle"][case])).permutation(len(self._y))
        staying = order[~np.isin(order, changing)][: int(batch["m"][case]) - 1].tolist()
        return [(*staying, row) for row in changing]

    def _worst(self, batch: Batch, case: int) -> tuple[int, Array]:
        """Return the row whose loss changes most, and that loss before and after."""
        both = np.array([self._remembered(rows) for rows in self._samples(batch, case)])
        test = int(np.argmax(abs(both[0] - both[1])))
        return test, both[:, test]

    def probe(self, batch: Batch) -> None:
        trainings = (self._training(self._samples(batch, case)[0]) for case in range(len(batch)))
        self._user.require_determinism(filter(None, trainings), self.title)

    def measure(self, batch: Batch) -> Estimate:
        before, after = np.array([self._worst(batch, case)[1] for case in range(len(batch))]).T
        error = ROUGHNESS * np.maximum(abs(before), abs(after))
        return Estimate(abs(before - after), error, symbols={"before": before, "after": after})

    def write(self, case: Case, script: Script) -> list[Point]:
        before, after = self._samples(Batch.of(case), 0)
        point = {"rows": list(before), "enters": after[-1], "test": self._worst(Batch.of(case), 0)[0]}
        script.run(_own_rows_code((point,)))
        for name, rows in (("before", "rows"), ("after", "rows_after")):
            script.define(name, f"mp.mpf({script.call(self._losses, Code(rows))}[test_row])")
        script.let("left", "abs(q.before - q.after)")
        return [point]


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
