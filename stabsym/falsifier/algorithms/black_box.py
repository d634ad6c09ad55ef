"""A user's own algorithm, run from outside, in doubles, on rows that repeat a few atoms.

Whatever the user's fit or loss does wrong gets a clear message.
"""

import inspect
import math
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import redirect_stdout
from copy import deepcopy
from dataclasses import dataclass, field
from reprlib import repr as shortened
from typing import Any

import numpy as np
import sympy as sp

from stabsym.core.errors import InputError, StabsymError, unknown_name
from stabsym.falsifier.algorithms.base import (
    FOR_CLASSES,
    NAMED_LOSSES,
    Algorithm,
    Inconclusive,
    losses_of,
    written_loss,
)
from stabsym.falsifier.cases import Array, Axis, Batch, Case, Count, Picks, Points, Scale, column, label_axis
from stabsym.falsifier.claims import names_in
from stabsym.falsifier.formulas import limits
from stabsym.falsifier.measurements import Counts, Fit
from stabsym.falsifier.scripts import Code, Script, mp
from stabsym.theory.kinds import Stability
from stabsym.theory.quantities import QUANTITIES, B, Quantity
from stabsym.theory.records import Learner

Loss = Callable[[Any, Any], float]
Training = tuple[Any, Any, dict[str, Any]]
"""The arguments of one fit: inputs, labels and keywords."""

MAX_SIZE = 100_000
ROUGHNESS = 1e-9
"""The share of a loss that is put down to rounding."""
_USUAL_SIZES = Quantity("m", "the sample size", (1, 200), whole=True)
_ORDERS = ([0, 1, 2, 3, 4], [0, 3, 1, 2, 4], [0, 3, 4, 1, 2])
"""Orders of the atoms of two neighbours: the row that changes comes first, in the middle or last."""
_REMEMBERED = 512
_REFITS = 3


class NotFinite(InputError):
    """A loss is NaN or infinite."""


@dataclass(frozen=True, eq=False)
class UserFit:
    """A user's fit and loss. `who` names the fit in a message, and `cure` ends the message."""

    fit: Callable[..., Any]
    loss: str | Loss
    who: str
    cure: str
    tolerance: float = 0.0
    """What an inexact solver may add to a loss."""

    def __post_init__(self) -> None:
        if not callable(self.loss) and not (isinstance(self.loss, str) and self.loss in NAMED_LOSSES):
            raise unknown_name("loss", str(self.loss), NAMED_LOSSES)

    def predictions(self, X: Any, y: Any, keywords: dict[str, Any], new: Any) -> Array:
        """Fit, and predict one value for each new row."""
        where = _where(len(y), keywords)
        model = self._run(lambda: self.fit(deepcopy(X), y.copy(), **keywords), where)
        if not callable(predict := predictor(model)):
            raise InputError(
                f"{self.who} gave {shortened(model)}. It must give a function, or a model to predict."
            )
        found: Array = self._run(lambda: np.asarray(predict(new)), where)
        if np.iscomplexobj(found):
            raise InputError(f"{self.who} gave complex predictions {where}. Give real ones.")
        if found.size not in (1, new.shape[0]):
            raise InputError(
                f"{self.who} gave {found.size} predictions for {_rows(new.shape[0])}. "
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

    def training_losses(self, X: Any, y: Any, keywords: dict[str, Any]) -> Array:
        return self.losses(self.predictions(X, y, keywords, X), np.asarray(y))

    def differ(self, first: Array, second: Array) -> bool:
        allowed = self.tolerance + ROUGHNESS * np.maximum(abs(first), abs(second)).max()
        return bool((abs(first - second) > allowed).any())

    def require_determinism(self, trainings: Iterable[Training], title: str) -> None:
        for training in trainings:
            first = self.training_losses(*training)
            if any(self.differ(first, self.training_losses(*training)) for _ in range(_REFITS)):
                raise random_fit(title)

    def _run(self, call: Callable[[], Any], where: str) -> Any:
        try:
            with redirect_stdout(sys.stderr):  # What it prints must stay out of our JSON.
                return call()
        except StabsymError:
            raise
        except (Exception, SystemExit) as error:
            cause = " ".join(f"{type(error).__name__}: {error}".split())[:400].removesuffix(".")
            raise InputError(f"{self.who} failed {where}: {cause}. {self.cure}") from error


def random_fit(title: str) -> Inconclusive:
    return Inconclusive(
        f"Two runs of {title} on the same rows differ, so it is random. Fix its seed. If the claim "
        "is about the mean over seeds, that would change it, and verify cannot test it."
    )


def _where(size: int, keywords: dict[str, Any]) -> str:
    given = ", ".join(f"{name} = {value:g}" for name, value in keywords.items())
    return f"on {_rows(size)}" + (f", with {given}" if given else "")


def _rows(count: int) -> str:
    return f"{count} row{'' if count == 1 else 's'}"


def predictor(model: Any) -> Any:
    return getattr(model, "decision_function", getattr(model, "predict", model))


def on_rows(keywords: dict[str, Any], m: int, rows: int) -> dict[str, Any]:
    """Scale `lam` to the number of rows, so that a removal keeps α = mλ."""
    return {word: value * (m / rows) if word == "lam" else value for word, value in keywords.items()}


def repeated_rows(
    train: Callable[..., Any],
    loss: Loss,
    x: Any,
    y: Any,
    order: list[int],
    scored: int,
    m: int,
    keywords: Any,
) -> Callable[[Counts], Fit]:
    """Return the fit to copies of the atoms (x, y), in that order. It scores the first few atoms."""

    def fit(counts: Counts) -> Fit:
        rows = [atom for atom in order for _ in range(counts[atom])]
        model = train(np.array(x)[rows], np.array(y)[rows], **on_rows(keywords, m, len(rows)))
        predictions = np.resize(predictor(model)(np.array(x[:scored])), scored).astype(float).tolist()
        return Fit([mp.mpf(float(each)) for each in map(loss, predictions, y)])

    return fit


@dataclass(eq=False)
class BlackBox(Algorithm):
    """A user's fit on inputs in a ball of radius κ. `keywords` gives the quantity for each keyword."""

    user: UserFit
    title: str
    scales: tuple[Scale, ...]
    sizes: tuple[int, int] = field()
    classifies: bool
    keywords: dict[str, str] = field(default_factory=dict)
    features: int = 2
    needs_both_classes: bool = False
    cost = 100
    roughness = ROUGHNESS

    def __post_init__(self) -> None:
        self.definitions = ((B, sp.S.One),) if self.classifies else ()
        self._predicted: dict[object, Array] = {}

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_predicted": {}}

    def data_axes(self, atoms: int) -> tuple[Axis, ...]:
        order = (Picks("order", 1, tuple(range(len(_ORDERS)))),) if atoms == len(_ORDERS[0]) else ()
        return *order, label_axis(atoms, self.classifies), Points("x", atoms, self.features)

    def fit(self, batch: Batch, counts: Array, scored: int) -> Fit:
        X, y = _atoms(batch)
        predictions, fitted = np.zeros((*counts.shape[:2], scored)), counts.sum(axis=-1) > 0
        losses = np.zeros(counts.shape)

        def training(case: int, dataset: int) -> Training:
            order = _order(batch, case)
            rows = np.repeat(order, counts[case, dataset, order].astype(int))
            keywords = on_rows(self._keywords(batch, case), int(batch["m"][case]), len(rows))
            return X[case, rows], y[case, rows], keywords

        for case, dataset in np.argwhere(fitted):
            inputs, labels, keywords = training(case, dataset)
            if self.needs_both_classes and np.ptp(labels) == 0:
                fitted[case, dataset], losses[case, dataset] = False, np.nan
            else:
                predictions[case, dataset] = self._predict(inputs, labels, keywords, X[case, :scored].copy())
        losses[fitted, :scored] = self.user.losses(predictions[fitted], y[np.nonzero(fitted)[0], :scored])
        for case, dataset in np.argwhere(fitted & ~np.isfinite(losses).all(axis=-1))[:1]:
            held, (_, labels, keywords) = counts[case, dataset] > 0, training(case, dataset)
            raise NotFinite(
                f"{self.user.who} gave a loss that is not finite {_where(len(labels), keywords)}: the inputs "
                f"{X[case, held].tolist()}, with the labels {y[case, held].tolist()}. {self.user.cure}"
            )
        return Fit(losses)

    def _predict(self, X: Array, y: Array, keywords: dict[str, Any], new: Array) -> Array:
        """Remember predictions, since most moves of the optimiser leave one of the datasets as it was.

        The model itself is not kept, since the next fit may overwrite it.
        """
        key = hash((X.tobytes(), y.tobytes(), new.tobytes())), *keywords.values()
        if key not in self._predicted:
            if len(self._predicted) >= _REMEMBERED:
                self._predicted.clear()
            self._predicted[key] = self.user.predictions(X, y, keywords, new)
        return self._predicted[key]

    def _keywords(self, batch: Batch, case: int) -> dict[str, Any]:
        whole = {scale.name for scale in self.scales if isinstance(scale, Count)}
        return {
            word: (int if name in whole else float)(batch[name][case]) for word, name in self.keywords.items()
        }

    def exact_fit(self, case: Case, script: Script, scored: int) -> Code:
        batch, loss = Batch.of(case), self.user.loss
        x, y = (part[0].tolist() for part in _atoms(batch))
        score = loss if callable(loss) else written_loss(NAMED_LOSSES[loss], script)
        shape = {"order": _order(batch, 0), "scored": scored, "m": int(batch["m"][0])}
        return script.call(
            repeated_rows, self.user.fit, score, x=x, y=y, **shape, keywords=self._keywords(batch, 0)
        )

    def point(self, case: Case, atom: int) -> dict[str, Any]:
        batch = Batch.of(case)
        x, y = (part[0, atom].tolist() for part in _atoms(batch))
        return {"x": x, "y": y} | ({"position": _order(batch, 0).index(atom)} if "order" in case.data else {})

    def loss_error(self, batch: Batch) -> Array:
        _, labels = _atoms(batch)
        try:
            sizes = abs(self.user.losses(-labels, labels))
        except InputError:  # A user's loss need not take such predictions.
            sizes = abs(labels)
        return np.asarray(1e-12 * np.nan_to_num(sizes, posinf=0).max(axis=1))

    def probe(self, batch: Batch, on_samples: bool) -> None:
        who, trainings = self.user.who, list(self._distinct_rows(batch))
        self.user.require_determinism(trainings, self.title)
        if self.classifies and trainings and not self.needs_both_classes:
            self.needs_both_classes = self._refuses_one_class(*trainings[0])
        if on_samples and self.needs_both_classes:
            raise Inconclusive(f"{who} refuses a sample of one class, which every distribution can give.")
        if on_samples and any(self._heeds_order(*training) for training in trainings):
            raise Inconclusive(
                f"{who} depends on the order of its rows, and the search does not weigh every order."
            )

    def _distinct_rows(self, batch: Batch) -> Iterator[Training]:
        """Yield, for each case, a dataset whose rows all differ. Randomness and order show best there."""
        generator = np.random.default_rng(0)
        for case in np.flatnonzero(batch["m"] > 1):
            size = int(batch["m"][case])
            X = generator.uniform(-1, 1, (size, self.features)) / math.sqrt(self.features)
            y = np.resize([1.0, -1.0], size) * (1 if self.classifies else generator.random(size))
            yield batch["kappa"][case] * X, batch["B"][case] * y, self._keywords(batch, int(case))

    def _refuses_one_class(self, X: Array, y: Array, keywords: dict[str, Any]) -> bool:
        try:
            self.user.predictions(X, abs(y), keywords, X)
        except InputError:
            return True
        return False

    def _heeds_order(self, X: Array, y: Array, keywords: dict[str, Any]) -> bool:
        """Try the rows reversed, rotated, which moves every row, and shuffled, which parts neighbours."""
        places, losses = np.arange(len(y)), self.user.training_losses(X, y, keywords)
        return any(
            self.user.differ(losses[order], self.user.training_losses(X[order], y[order], keywords))
            for order in (places[::-1], np.roll(places, 1), np.random.default_rng(0).permutation(places))
        )


def _atoms(batch: Batch) -> tuple[Array, Array]:
    return column(batch["kappa"], 3) * batch.data["x"], column(batch["B"], 2) * batch.data["y"]


def _order(batch: Batch, case: int) -> list[int]:
    if "order" in batch.data:
        return _ORDERS[int(batch.data["order"][case, 0])]
    return list(range(batch.data["y"].shape[1]))


def black_box(learner: Learner, conditions: tuple[sp.Rel, ...]) -> BlackBox:
    """Set up a learner's own `fit` and `loss`, over the typical range of each quantity."""
    fit, loss, who = learner.fit, learner.loss, f"The fit of {learner.name!r}"
    assert callable(fit) and loss is not None
    cure = "Mend it, or leave such cases out with a condition, such as 'm >= 5'. A removal fits m − 1 rows."
    formulas = (learner.loss_bound, *map(learner.stability, Stability))
    stated = names_in([*conditions, *(each for each in formulas if each is not None)])
    settings = [*(["lambda"] if "lambda" in stated else []), *(each.name for each in learner.parameters)]
    keywords = _keywords_of(fit, settings, who)
    unheard = [name for name in settings if name not in keywords.values()]
    used = {"lambda": "lambda" in {*keywords.values(), *stated}, "kappa": True, "B": loss not in FOR_CLASSES}
    quantities = (*(QUANTITIES[name] for name in used if used[name]), *learner.parameters)
    sizes = range_of(_USUAL_SIZES, conditions, stretch=2)
    return BlackBox(
        UserFit(fit, loss, who, cure),
        f"your fit of {learner.name}" + (f", which takes no {' or '.join(unheard)}" if unheard else ""),
        tuple(range_of(each, conditions) for each in quantities),
        (int(min(sizes.low, MAX_SIZE)), int(min(sizes.high, MAX_SIZE))),
        loss in FOR_CLASSES,
        keywords,
    )


def _keywords_of(fit: Callable[..., Any], settings: list[str], who: str) -> dict[str, str]:
    """Match the keywords of a fit to quantities. `**keywords` takes the learner's own `settings`."""
    known = {name: name for name in ("kappa", "B", *settings) if name != "lambda"} | {"lam": "lambda"}
    asked = list(inspect.signature(fit).parameters.values())[2:]
    for each in asked:
        spread = each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
        if each.name not in known and each.default is each.empty and not spread:
            raise InputError(
                f"{who} takes {each.name!r}, which is none of {', '.join(known)}. "
                "Declare it in parameters, or give it a default."
            )
    taken = {each.name: known[each.name] for each in asked if each.name in known}
    if any(each.kind is each.VAR_KEYWORD for each in asked):
        taken |= {
            "lam" if name == "lambda" else name: name for name in settings if name not in taken.values()
        }
    return taken


def range_of(quantity: Quantity, conditions: tuple[sp.Rel, ...], stretch: float = 100) -> Scale:
    """Return the quantity's typical range, or the nearest one that the conditions leave."""
    low, high = map(float, quantity.typical)
    least, most = limits(quantity.name, conditions)
    if least >= high:
        high = stretch * least
    if 0 < most <= low:
        low = most / stretch
    low = max(low, least)
    if quantity.below_one:
        low, high = min(low, 0.999), min(high, 0.999)
    if quantity.whole:
        return Count(quantity.name, math.ceil(low), max(math.ceil(low), math.floor(high)))
    return Scale(quantity.name, low, high)
