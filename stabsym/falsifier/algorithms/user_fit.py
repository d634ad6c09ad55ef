"""A user's own fit and loss, run from outside: seeded, checked for randomness and for its precision.

Whatever either does wrong gets a clear message.
"""

import inspect
import math
import sys
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from reprlib import repr as shortened
from typing import Any

import numpy as np

from stabsym.core.errors import InputError, StabsymError, unknown_name
from stabsym.falsifier.algorithms.base import NAMED_LOSSES, Inconclusive, losses_of, written_loss
from stabsym.falsifier.cases import Array
from stabsym.falsifier.results import counted
from stabsym.falsifier.scripts import Script

Loss = Callable[[Any, Any], float]
Training = tuple[Any, Any, dict[str, Any]]
"""The arguments of one fit: inputs, labels and keywords."""

ROUGHNESS = 1e-9
"""The share of a loss that is put down to rounding in doubles."""
FINER = 1e-3
"""What each `tol` is multiplied by, to tell a solver's error from instability."""
_REFITS = 3


class FitFailed(InputError):
    """A fit raised an exception, or did not predict one value for each row."""

    def __init__(self, fault: str, cure: str = "") -> None:
        super().__init__(f"{fault} {cure}".rstrip())
        self.fault = fault


class NotFinite(FitFailed):
    """A fit gave a loss that is NaN or infinite."""


@dataclass(frozen=True)
class UserFit:
    """A user's fit and loss. `who` names the fit in a message, and `cure` ends the message."""

    fit: Callable[..., Any]
    loss: str | Loss
    who: str
    cure: str
    tolerance: float = 0.0
    """What an inexact solver may add to a loss."""
    finer: "UserFit | None" = None
    """The same estimator with every `tol` cut, if it has one and the user gave no tolerance."""
    takes_rng: bool = False
    is_estimator: bool = False
    """An estimator's `random_state` often goes unused, where a function's `rng` says that it is random."""

    def __post_init__(self) -> None:
        if not callable(self.loss) and not (isinstance(self.loss, str) and self.loss in NAMED_LOSSES):
            raise unknown_name("loss", str(self.loss), NAMED_LOSSES)

    @classmethod
    def of(
        cls, given: Any, loss: str | Loss, who: str, cure: str, tolerance: float | None = None
    ) -> "UserFit":
        """Take a function of X and y, or an estimator, which is seeded wherever it has no `random_state`."""
        if isinstance(given, type) or not (hasattr(given, "fit") or callable(given)):
            raise InputError(
                f"{shortened(given)} cannot be fitted. Give an estimator, such as KernelRidge(), "
                "or a function of X and y."
            )
        if not hasattr(given, "fit"):
            return cls(given, loss, who, cure, tolerance or 0.0, takes_rng=names_rng(given))
        settings = given.get_params() if hasattr(given, "set_params") else {}
        last = {name: name.split("__")[-1] for name in settings}
        unseeded = [name for name in settings if last[name] == "random_state" and settings[name] is None]
        tols = {name: FINER * tol for name, tol in settings.items() if last[name] == "tol" and tol}

        def fit(**changes: Any) -> Callable[..., Any]:
            from sklearn.base import clone  # It is slow to import, and a plain function does not need it.

            model = clone(given, safe=False)
            if changes:
                model.set_params(**changes)
            return partial(seeded, model, unseeded) if unseeded else partial(fitted, model)

        user = cls(fit(), loss, who, cure, tolerance or 0.0, takes_rng=bool(unseeded), is_estimator=True)
        if tolerance is not None or not tols:
            return user
        return replace(user, finer=replace(user, fit=fit(**tols), tolerance=10 * max(tols.values())))

    def predictions(self, X: Any, y: Any, keywords: dict[str, Any], new: Any, seed: Any = None) -> Array:
        """Fit, and predict one value for each new row. A fit that names `rng` gets one with that seed."""
        given = keywords | {"rng": np.random.default_rng(seed)} if self.takes_rng else keywords
        model = self._run(lambda: self.fit(deepcopy(X), y.copy(), **given), X, keywords)
        if not callable(predict := predictor(model)):
            raise FitFailed(
                f"{self.who} gave {shortened(model)}. It must give a function, or a model to predict."
            )
        found: Array = self._run(lambda: np.asarray(predict(deepcopy(new))), X, keywords)
        if np.iscomplexobj(found):
            raise FitFailed(f"{self.who} gave complex predictions {where(X, keywords)}. Give real ones.")
        if found.size not in (1, new.shape[0]):
            raise FitFailed(
                f"{self.who} gave {found.size} predictions for {counted(new.shape[0], 'row')}. "
                "It must give one for each."
            )
        return np.resize(found, new.shape[0])

    def losses(self, predictions: Array, labels: Array) -> Array:
        try:
            with np.errstate(all="ignore"):
                if callable(self.loss):
                    each = map(self.loss, predictions.ravel().tolist(), labels.ravel().tolist())
                    return np.array(list(each), float).reshape(labels.shape)
                return losses_of(NAMED_LOSSES[self.loss], predictions.astype(float), labels.astype(float))
        except Exception as error:
            raise InputError(
                f"The loss cannot score {shortened(predictions.ravel().tolist())} against the labels "
                f"{shortened(labels.ravel().tolist())}: {type(error).__name__}: {error}"
            ) from error

    def written_loss(self, script: Script) -> Any:
        """Return the loss, as an argument of a call in a witness."""
        return self.loss if callable(self.loss) else written_loss(NAMED_LOSSES[self.loss], script)

    def training_losses(self, X: Any, y: Any, keywords: dict[str, Any], seed: Any = None) -> Array:
        return self.losses(self.predictions(X, y, keywords, X, seed), np.asarray(y))

    def differ(self, first: Array, second: Array) -> bool:
        allowed = self.tolerance + ROUGHNESS * np.maximum(abs(first), abs(second)).max()
        return bool((abs(first - second) > allowed).any())

    def require_determinism(self, trainings: Iterable[Training], title: str, seed: Any = None) -> None:
        """Raise Inconclusive if refits differ. With no seed, each gets a new one."""
        for training in trainings:
            first = self.training_losses(*training, seed)
            if any(self.differ(first, self.training_losses(*training, seed)) for _ in range(_REFITS)):
                raise random_fit(title)

    def precision(self, X: Array, y: Array, keywords: dict[str, Any], classes: bool) -> float:
        """Return the fit's `precision_of`, in its inputs or in its labels."""
        in_inputs = precision_of(lambda inputs: self.predictions(inputs, y, keywords, X, 0), X)
        if in_inputs or classes:
            return in_inputs
        return precision_of(lambda labels: self.predictions(X, labels, keywords, X, 0), y)

    def scale(self, labels: Array) -> Array:
        """Return the size of an ordinary loss at each label, which rounding is measured against."""
        try:
            sizes = abs(self.losses(-labels, labels))
        except InputError:  # A user's loss need not take such predictions.
            sizes = abs(labels)
        return np.asarray(np.nan_to_num(sizes, posinf=0))

    def not_finite(self, X: Any, keywords: dict[str, Any], data: str = "") -> NotFinite:
        return NotFinite(f"{self.who} gave a loss that is not finite {where(X, keywords)}{data}.", self.cure)

    def _run(self, call: Callable[[], Any], X: Any, keywords: dict[str, Any]) -> Any:
        return guarded(call, self.who, lambda: where(X, keywords), self.cure)


def guarded(call: Callable[[], Any], who: str, place: Callable[[], str], cure: str) -> Any:
    """Run a user's code, and turn whatever it raises into a message."""
    try:
        with redirect_stdout(sys.stderr):  # What it prints must stay out of our JSON.
            return call()
    except StabsymError:
        raise
    except (Exception, SystemExit) as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:400].removesuffix(".")
        raise FitFailed(f"{who} failed {place()}: {cause}.", cure) from error


def precision_of(run: Callable[[Array], Array], rows: Array) -> float:
    """Return the relative spacing of the numbers that a user's code computes in, or 0 if they are doubles.

    Single precision shows as results that use its last digits and no more, or as deafness to a nudge that
    doubles would feel. Whole numbers show neither, since a count is exact and deaf in any precision.
    """
    if (found := run(rows)).dtype in (np.float16, np.float32):
        return float(np.finfo(found.dtype).eps)
    if found.dtype != float or (found == found.round()).all():
        return 0.0
    digits = np.frexp(found)[0] * 2**24
    rounded = (digits % 1 == 0).all() and (digits % 64).any()
    single = rounded or (feels(run, rows, 4e-6) and not feels(run, rows))
    return float(np.finfo(np.float32).eps) if single else 0.0


def feels(run: Callable[[Array], Array], rows: Array, size: float = 1e-10) -> bool:
    """Return whether a result changes when rows that are exact in single precision shrink by that share."""
    exact = rows.astype(np.float32).astype(float)
    return not np.array_equal(run(exact), run((exact.T * (1 - size * np.linspace(0.1, 1, len(rows)))).T))


def is_classifier(fit: Any) -> bool:
    return hasattr(fit, "__sklearn_tags__") and fit.__sklearn_tags__().estimator_type == "classifier"


def names_rng(fit: Callable[..., Any]) -> bool:
    try:
        return "rng" in inspect.signature(fit).parameters
    except ValueError:  # A compiled function may have no signature.
        return False


def rounding(loss: Any, scale: Any, precision: float, additions: Any) -> Any:
    """Return how much of a loss is put down to rounding. Below doubles, each addition may add its own."""
    return ROUGHNESS * loss + 1e-12 * scale + precision * (16 + additions) * np.maximum(loss, scale)


def ordinary_rows(size: int, features: int, classes: bool) -> tuple[Array, Array]:
    """Return distinct rows in the unit ball, with labels of both signs, on which any fit should work."""
    generator = np.random.default_rng(0)
    X = generator.uniform(-1, 1, (size, features)) / math.sqrt(features)
    return X, np.resize([1.0, -1.0], size) * (1 if classes else generator.random(size))


def counts_among(keywords: dict[str, Any]) -> list[int]:
    """Return the whole numbers among a fit's keywords, such as its steps, with which its work may grow."""
    return [each for each in keywords.values() if isinstance(each, int)]


def rows_of(X: Any, places: list[int]) -> Any:
    """Return some rows of an array, a sparse matrix or a data frame."""
    return getattr(X, "iloc", X)[places]


def random_fit(title: str) -> Inconclusive:
    return Inconclusive(
        f"Two runs of {title[0].lower()}{title[1:]} on the same rows differ, so it is random. Draw all that "
        "is random from an argument named rng, which is then a seeded Generator, or fix every random_state."
    )


def where(X: Any, keywords: dict[str, Any]) -> str:
    given = ", ".join(f"{name} = {value:g}" for name, value in keywords.items())
    shape = " of ".join(map(counted, X.shape, ("row", "feature")))
    return f"on {shape}" + (f", with {given}" if given else "")


def predictor(model: Any) -> Any:
    return getattr(model, "decision_function", getattr(model, "predict", model))


def on_rows(keywords: dict[str, Any], m: int, rows: int) -> dict[str, Any]:
    """Scale `lam` to the number of rows, so that a removal keeps α = mλ."""
    return {word: value * (m / rows) if word == "lam" else value for word, value in keywords.items()}


def fitted(estimator: Any, X: Any, y: Any, **settings: Any) -> Any:
    model = deepcopy(estimator)
    if settings:
        model.set_params(**settings)
    model.fit(X, y)
    return model


def seeded(estimator: Any, unseeded: list[str], X: Any, y: Any, rng: Any) -> Any:
    return fitted(estimator, X, y, **{name: int(rng.integers(2**32)) for name in unseeded})
