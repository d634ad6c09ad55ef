"""What is to be certified: the rows in their order, a loss and a confidence."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
import sympy as sp

from stabsym.core.errors import InputError, unknown_name
from stabsym.core.floats import evaluate
from stabsym.core.intervals import upper_float
from stabsym.tables.labels import share_of_delta
from stabsym.tables.split import Split
from stabsym.tables.table import Floats, Rows
from stabsym.theory import losses, quantities
from stabsym.theory.losses import LOSSES

_SMALLEST_DELTA = Fraction(1, 10**100)


def read_loss(name: str) -> str:
    if not isinstance(name, str) or name not in LOSSES:
        raise unknown_name("loss", name, LOSSES)
    return name


def read_delta(given: object) -> Fraction:
    delta = quantities.QUANTITIES["delta"].read(given)
    if delta < _SMALLEST_DELTA:
        raise InputError(f"delta is {given}. Give at least {float(_SMALLEST_DELTA):g}.")
    return delta


def loss_constant(formula: sp.Expr, low: float, high: float, margin: float = 1.0) -> float:
    """Evaluate one of a loss's constants, rounded up, for labels in this range."""
    return upper_float(formula, {quantities.B: (Fraction(high) - Fraction(low)) / 2, losses.rho: margin})


def errors(loss: str, labels: Floats, predictions: Floats) -> Floats:
    """Return the loss of each prediction. Classes, true or predicted, are given by their indices."""
    if loss == "error":
        return np.not_equal(predictions, labels).astype(np.float64)
    return evaluate(LOSSES[loss].formula, {losses.prediction: predictions, losses.label: labels})


def constant_risk(loss: str, labels: Floats, weights: Floats | None = None) -> float:
    """Return the mean error, on these labels, of the best constant for them."""
    if loss == "error":
        classes, places = np.unique(labels, return_inverse=True)
        best = classes[np.bincount(places, weights).argmax()]
    elif loss == "squared":
        best = np.average(labels, weights=weights)
    else:
        best = np.quantile(labels, 0.5, weights=weights, method="inverted_cdf")
    return float(np.average(errors(loss, labels, np.full(len(labels), best)), weights=weights))


@dataclass(frozen=True, eq=False)
class Problem:
    """A table in its random order, with the loss to bound and the probability δ that the bound may fail."""

    split: Split
    loss: str
    delta: Fraction
    seed: int

    @property
    def method_delta(self) -> Fraction:
        """The δ that the method runs at: all of it, or the share of the range that the labels chose."""
        return self.delta * share_of_delta(self.split.labels.doublings)

    @cached_property
    def largest_loss(self) -> float:
        return loss_constant(LOSSES[self.loss].M, self.split.labels.low, self.split.labels.high)

    @cached_property
    def constant_risk(self) -> float:
        """The best constant's error on the table, with every group counting the same, as in the bound."""
        order = self.split.order
        weights = None if order.group is None else 1 / np.bincount(order.places)[order.places]
        return constant_risk(self.loss, self.split.labels.values[order.rows], weights)

    @property
    def rows_per_unit(self) -> float:
        return len(self.split.order.rows) / self.split.order.units

    def errors(self, rows: Rows, predictions: Floats) -> Floats:
        return errors(self.loss, self.split.labels.values[rows], predictions)

    def allowance(self, error: float) -> float:
        """Return how far the loss can move if a prediction is off by `error`."""
        return error * loss_constant(LOSSES[self.loss].L, self.split.labels.low, self.split.labels.high)
