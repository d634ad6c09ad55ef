"""What the falsifier needs from a learning algorithm, the losses that it knows, and the simplest algorithm.

An algorithm fits in two ways. `fit` takes a whole batch in doubles, and only steers the search. `exact_fit`
writes the call of a high-precision function of one dataset, which decides a verdict and is printed in its
witness. That function gets the quantities as `q`, as in `q.m`.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np
import sympy as sp

from stabsym.core.rewriting import symbols_of
from stabsym.falsifier.cases import Array, Axis, Batch, Case, Levels, Scale, column
from stabsym.falsifier.claims import Definitions
from stabsym.falsifier.formulas import ROUNDING, evaluate
from stabsym.falsifier.measurements import Counts, Fit
from stabsym.falsifier.scripts import Code, Script, function, mp, vector
from stabsym.theory.losses import LOSSES, label, prediction

_MARGIN = label * prediction
NAMED_LOSSES: dict[str, sp.Expr] = {
    "squared": LOSSES["squared"].formula,
    "absolute": LOSSES["absolute"].formula,
    "hinge": sp.Max(0, 1 - _MARGIN, evaluate=False),
    # Written so that exp cannot overflow.
    "logistic": sp.Max(0, -_MARGIN, evaluate=False) + sp.log(1 + sp.exp(-abs(_MARGIN))),
    "zero-one": sp.Piecewise((0, _MARGIN > 0), (1, True)),
}
FOR_CLASSES = ("hinge", "logistic", "zero-one")
"""The losses whose labels are ±1."""


class Inconclusive(Exception):
    """An algorithm cannot show anything about a claim. The message says why."""


class Algorithm(ABC):
    """A learner on a few distinct points, the atoms. A dataset is a count for each."""

    title: str
    name = ""
    """Its short name, for the title of an adversary that knows its gap without fitting it."""
    scales: tuple[Scale, ...]
    """Its parameters, with the ranges that are searched."""
    definitions: Definitions = ()
    """The quantities that follow from those."""
    sizes = (1, 10**10)
    """The range of m, for a claim about given datasets. One about a distribution has its own."""
    capacity = 6
    """The most distinct points in one training set."""
    cost = 1
    """The work of a fit, in ridge fits."""
    roughness = 0.0
    """The relative error that is allowed in a loss. It is above 0 for a fit that has no precise version."""
    takes_ties = True
    """Whether a claim about a distribution covers those on a few points, whose inputs repeat."""

    @abstractmethod
    def data_axes(self, atoms: int) -> tuple[Axis, ...]:
        """Return the search axes for the inputs and labels of that many atoms."""

    @abstractmethod
    def fit(self, batch: Batch, counts: Array, scored: int) -> Fit:
        """Fit each dataset. `counts`, and each field of the result, has the axes (case, dataset, atom).

        Only the losses of the first `scored` atoms are read. NaN marks a dataset that could not be fitted.
        """

    @abstractmethod
    def exact_fit(self, case: Case, script: Script, scored: int) -> Code:
        """Write the call that gives this case's fit, as a function from a dataset's counts to a Fit.

        That function raises ArithmeticError if it cannot reach high precision.
        """

    @abstractmethod
    def point(self, case: Case, atom: int) -> dict[str, Any]:
        """Describe an atom for a reader."""

    @abstractmethod
    def loss_error(self, batch: Batch) -> Array:
        """Bound the rounding error of a loss in doubles, for each case."""

    def conditioning(self, batch: Batch) -> Array:
        """Return how much a fit magnifies rounding, for each case."""
        return np.ones(len(batch))

    def probe(self, batch: Batch, on_samples: bool) -> None:  # noqa: B027 (our own algorithms need no probe)
        """Raise Inconclusive if it is random or, for a claim `on_samples` of a distribution, heeds order."""

    def held(self, counts: Array) -> tuple[Array, Array]:
        """Return the atoms that each dataset holds, padded to the capacity, and their counts."""
        atoms = np.argsort(-counts, axis=-1, kind="stable")[..., : self.capacity]
        return atoms, np.take_along_axis(counts, atoms, axis=-1)


def losses_of(loss: sp.Expr, predictions: Array, labels: Array, batch: Batch | None = None) -> Array:
    """Evaluate a loss formula. The batch has any symbols that it holds besides the prediction and label."""
    others = symbols_of(loss) - {prediction, label}
    given = {each.name: column(batch[each.name], predictions.ndim) for each in others} if batch else {}
    return evaluate(loss, {prediction.name: predictions, label.name: labels} | given)


def written_loss(loss: sp.Expr, script: Script) -> Code:
    script.run(function("loss", loss, (prediction, label)))
    return Code("loss")


def product(*numbers: float) -> float:
    """Multiply decimals, free of binary rounding: 0.1 times 3 is 0.3."""
    return float(math.prod(Decimal(repr(number)) for number in numbers)) + 0.0


def used_columns(rows: list[list[float]]) -> list[list[float]]:
    """Drop the columns that hold only zeros."""
    used = [n for n in range(len(rows[0])) if any(row[n] for row in rows)] or [0]
    return [[row[n] for n in used] for row in rows]


def loss_table(q: Any, start: Any, drift: Any) -> Callable[[Counts], Fit]:
    """Return a fit whose losses start in [0, M], and move by at most β with each copy of atom 1."""

    def fit(counts: Counts) -> Fit:
        losses = (q.M * a + q.beta * b * counts[1] for a, b in zip(start, drift, strict=True))
        return Fit([min(q.M, max(mp.zero, loss)) for loss in losses])

    return fit


class LossTable(Algorithm):
    """A made-up β-stable algorithm. It reaches the worst cases of the general lemmas, as no real one does."""

    title = "a β-stable table of losses: start + drift × (copies of point 1), clipped to [0, M]"
    scales = Scale("M", 1e-3, 1e3), Scale("beta", 1e-12, 1e3)

    def data_axes(self, atoms: int) -> tuple[Axis, ...]:
        return Levels("start", atoms, 0.0), Levels("drift", atoms)

    def fit(self, batch: Batch, counts: Array, scored: int) -> Fit:
        ceiling = column(batch["M"], 3)
        moved = column(batch["beta"], 3) * batch.data["drift"][:, None] * counts[..., [1]]
        return Fit(np.clip(ceiling * batch.data["start"][:, None] + moved, 0, ceiling))

    def exact_fit(self, case: Case, script: Script, scored: int) -> Code:
        return script.call(
            loss_table, Code("q"), **{name: vector(case.data[name]) for name in ("start", "drift")}
        )

    def point(self, case: Case, atom: int) -> dict[str, Any]:
        return {
            "start": product(case.quantities["M"], case.data["start"][atom]),
            "drift": product(case.quantities["beta"], case.data["drift"][atom]),
        }

    def loss_error(self, batch: Batch) -> Array:
        return ROUNDING * batch["M"]
