"""A user's own algorithm, with the ranges to search it on, and run on rows that repeat a few atoms."""

import inspect
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import sympy as sp

from stabsym.core.errors import InputError
from stabsym.falsifier.algorithms.base import FOR_CLASSES, Algorithm, Inconclusive
from stabsym.falsifier.algorithms.user_fit import (
    ROUGHNESS,
    Loss,
    Training,
    UserFit,
    is_classifier,
    on_rows,
    ordinary_rows,
    predictor,
    rounding,
)
from stabsym.falsifier.cases import Array, Axis, Batch, Case, Count, Picks, Points, Scale, column, label_axis
from stabsym.falsifier.claims import names_in
from stabsym.falsifier.formulas import limits
from stabsym.falsifier.measurements import Counts, Fit
from stabsym.falsifier.scripts import Code, Script, mp
from stabsym.theory.kinds import Stability
from stabsym.theory.quantities import FEATURES, QUANTITIES, B, Quantity
from stabsym.theory.records import Learner

MAX_SIZE, MAX_WIDTH = 100_000, 2000
"""The most rows and features that a user can ask for."""
USUAL_SIZES = Quantity("m", "the sample size", (1, 4000), whole=True)
_ATOMS_SIZES = Quantity("m", "the sample size", (1, 200), whole=True)
_ORDERS = ([0, 1, 2, 3, 4], [0, 3, 1, 2, 4], [0, 3, 4, 1, 2])
"""Orders of the atoms of two neighbours: the row that changes comes first, in the middle or last."""
_REMEMBERED = 512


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
    """A user's fit on inputs in a ball of radius κ. `keywords` gives the quantity for each keyword.

    Its atoms have two features, or as near to that as `width` allows, and m within `sizes`. An adversary that
    makes its own rows takes any number of features in `width`, and m in `all_sizes`.
    """

    user: UserFit
    title: str
    scales: tuple[Scale, ...]
    sizes: tuple[int, int] = field()
    all_sizes: tuple[int, int]
    width: Count
    classifies: bool
    keywords: dict[str, str] = field(default_factory=dict)
    needs_both_classes: bool = False
    cost = 100
    roughness = ROUGHNESS

    def __post_init__(self) -> None:
        self.definitions = ((B, sp.S.One),) if self.classifies else ()
        self.features = int(np.clip(2, self.width.low, self.width.high))
        self.scales = *self.scales, Count(self.width.name, self.features, self.features)
        self._precision = 0.0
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
            held, (inputs, _, keywords) = counts[case, dataset] > 0, training(case, dataset)
            data = f": the inputs {X[case, held].tolist()}, with the labels {y[case, held].tolist()}"
            raise self.user.not_finite(inputs, keywords, data)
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

    def keywords_at(self, quantities: Mapping[str, Any]) -> dict[str, Any]:
        """Return the keywords that the fit is given, at one case's quantities."""
        whole = {scale.name for scale in self.scales if isinstance(scale, Count)}
        return {
            word: (int if name in whole else float)(quantities[name]) for word, name in self.keywords.items()
        }

    def _keywords(self, batch: Batch, case: int) -> dict[str, Any]:
        return self.keywords_at({name: batch[name][case] for name in self.keywords.values()})

    def exact_fit(self, case: Case, script: Script, scored: int) -> Code:
        batch, score = Batch.of(case), self.user.written_loss(script)
        x, y = (part[0].tolist() for part in _atoms(batch))
        shape = {"order": _order(batch, 0), "scored": scored, "m": int(batch["m"][0])}
        return script.call(
            repeated_rows, self.user.fit, score, x=x, y=y, **shape, keywords=self._keywords(batch, 0)
        )

    def point(self, case: Case, atom: int) -> dict[str, Any]:
        batch = Batch.of(case)
        x, y = (part[0, atom].tolist() for part in _atoms(batch))
        return {"x": x, "y": y} | ({"position": _order(batch, 0).index(atom)} if "order" in case.data else {})

    def loss_error(self, batch: Batch) -> Array:
        return np.asarray(
            rounding(0.0, self.user.scale(_atoms(batch)[1]).max(axis=1), self._precision, batch["m"])
        )

    def probe(self, batch: Batch, on_samples: bool) -> None:
        who, trainings = self.user.who, list(self._distinct_rows(batch))
        self.user.require_determinism(trainings, self.title)
        for training in trainings:
            self._precision = max(self._precision, self.user.precision(*training, self.classifies))
        self.roughness = rounding(1.0, 0.0, self._precision, self.sizes[1])
        if self.classifies and trainings and not self.needs_both_classes:
            self.needs_both_classes = self._refuses_one_class(*trainings[0])
        if on_samples and self.needs_both_classes:
            raise Inconclusive(f"{who} refuses a sample of one class, which every distribution can give.")
        if on_samples and self.user.takes_rng and any(self._heeds_seed(*each) for each in trainings):
            raise Inconclusive(f"{who} depends on its seed, and the search does not weigh every seed.")
        if on_samples and any(self._heeds_order(*training) for training in trainings):
            raise Inconclusive(
                f"{who} depends on the order of its rows, and the search does not weigh every order."
            )

    def _distinct_rows(self, batch: Batch) -> Iterator[Training]:
        """Yield, for each case, a dataset whose rows all differ. Randomness and order show best there."""
        for case in np.flatnonzero(batch["m"] > 1):
            X, y = ordinary_rows(int(batch["m"][case]), self.features, self.classifies)
            yield batch["kappa"][case] * X, batch["B"][case] * y, self._keywords(batch, int(case))

    def _refuses_one_class(self, X: Array, y: Array, keywords: dict[str, Any]) -> bool:
        try:
            self.user.predictions(X, abs(y), keywords, X)
        except InputError:
            return True
        return False

    def _heeds_seed(self, X: Array, y: Array, keywords: dict[str, Any]) -> bool:
        """Look between the rows, since a random tree fits its own rows alike on every seed."""
        new = np.linspace(X, X[::-1] / 2, 8).reshape(-1, X.shape[1])
        first, *others = (self.user.predictions(X, y, keywords, new, seed) for seed in range(4))
        return any(not np.array_equal(first, each) for each in others)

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
    assert loss is not None
    classifies = loss in FOR_CLASSES or is_classifier(fit)
    cure = "Mend it, or leave such cases out with a condition, such as 'm >= 5'. A removal fits m − 1 rows."
    user = UserFit.of(fit, loss, who, cure)
    formulas = (learner.loss_bound, *map(learner.stability, Stability))
    stated = names_in([*conditions, *(each for each in formulas if each is not None)])
    own = [each for each in learner.parameters if each is not FEATURES]
    settings = [*(["lambda"] if "lambda" in stated else []), *(each.name for each in own)]
    keywords = {} if user.is_estimator else _keywords_of(user.fit, settings, who)
    user = replace(user, takes_rng=False) if "rng" in keywords else user  # A user's own quantity wins.
    unheard = [name for name in settings if name not in keywords.values()]
    used = {"lambda": "lambda" in {*keywords.values(), *stated}, "kappa": True, "B": not classifies}
    quantities = (*(QUANTITIES[name] for name in used if used[name]), *own)

    def ends(quantity: Quantity, most: int) -> tuple[int, int]:
        whole = range_of(quantity, conditions, stretch=2)
        highest = min(whole.high, max(whole.low, limits(quantity.name, conditions)[1]))
        return int(min(whole.low, most)), int(min(highest, most))

    # A user's own quantity of that name wins.
    width = replace(FEATURES, symbol="n_features_") if FEATURES.name in settings else FEATURES
    return BlackBox(
        user,
        f"the given fit of {learner.name}" + (f", which takes no {' or '.join(unheard)}" if unheard else ""),
        tuple(range_of(each, conditions) for each in quantities),
        ends(_ATOMS_SIZES, MAX_SIZE),
        ends(USUAL_SIZES, MAX_SIZE),
        Count(width.name, *ends(width, MAX_WIDTH)),
        classifies,
        keywords,
    )


def _keywords_of(fit: Callable[..., Any], settings: list[str], who: str) -> dict[str, str]:
    """Match the keywords of a fit to quantities. `**keywords` takes the learner's own `settings`."""
    known = {name: name for name in ("kappa", "B", *settings) if name != "lambda"} | {"lam": "lambda"}
    asked = list(inspect.signature(fit).parameters.values())[2:]
    for each in asked:
        spread = each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
        if each.name not in (*known, "rng") and each.default is each.empty and not spread:
            raise InputError(
                f"{who} takes {each.name!r}, which is none of {', '.join(known)} and rng. "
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
