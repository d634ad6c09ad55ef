"""Gradient descent from 0 on Huber's loss of a linear model: convex, L-Lipschitz and s-smooth.

With a kernel, features of norm at most κ and a slope of σ in the prediction make L = σκ. The plain functions
confirm a witness, and are printed in it. The classes do the same for a batch.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import sympy as sp

from stabsym.falsifier.algorithms.base import Algorithm, product, used_columns
from stabsym.falsifier.cases import (
    Array,
    Axis,
    Batch,
    Case,
    Count,
    Features,
    Levels,
    Scale,
    column,
    label_axis,
)
from stabsym.falsifier.formulas import ROUNDING
from stabsym.falsifier.measurements import Counts, Fit
from stabsym.falsifier.scripts import Code, Script, expression, mp, vector, vectors
from stabsym.theory.fits import Descent
from stabsym.theory.quantities import L, M, T, eta, kappa, s, sigma

_REACH = 10
"""Labels go this many times as far as the weights can, so that a run can stay on Huber's straight part."""
_PACE = sp.Symbol("eta_s", positive=True)
"""The product ηs, which a short run searches in place of s."""


def huber_slope(q: Any, residual: Any) -> Any:
    return min(q.L, max(-q.L, q.s * residual))


def huber_losses(q: Any, w: Any, x: Any, y: Any) -> Any:
    residuals = [mp.fdot(w, row) - label for row, label in zip(x, y, strict=True)]
    return mp.matrix([huber_slope(q, r) * r - huber_slope(q, r) ** 2 / (2 * q.s) for r in residuals])


def gradient(q: Any, w: Any, row: Any, label: Any) -> Any:
    return huber_slope(q, mp.fdot(w, row) - label) * row


def full_batch_descent(q: Any, x: Any, y: Any) -> Callable[[Counts], Fit]:
    def fit(counts: Counts) -> Fit:
        w = 0 * x[0]
        for _ in range(int(q.T)):
            w -= q.eta / q.m * sum(c * gradient(q, w, x[i], y[i]) for i, c in enumerate(counts))
        return Fit(huber_losses(q, w, x, y), w)

    return fit


def stochastic_descent(q: Any, x: Any, y: Any) -> Callable[[Counts], Fit]:
    """Return a fit whose losses are exact means over every sequence of points that the steps can draw."""

    def mean_losses(counts: Counts, w: Any, steps: int) -> Any:
        if not steps:
            return huber_losses(q, w, x, y)
        after = ((c, w - q.eta * gradient(q, w, x[i], y[i])) for i, c in enumerate(counts) if c)
        return sum(c / q.m * mean_losses(counts, each, steps - 1) for c, each in after)

    return lambda counts: Fit(mean_losses(counts, 0 * x[0], int(q.T)))


def straight_descent(q: Any, x: Any, y: Any) -> Callable[[Counts], Fit]:
    """Return the fit to labels so far off that all T steps have the mean gradient of the first."""

    def fit(counts: Counts) -> Fit:
        w = -q.eta * q.T / q.m * sum(c * gradient(q, 0 * x[0], x[i], y[i]) for i, c in enumerate(counts))
        return Fit(huber_losses(q, w, x, y), w)

    return fit


class _Descent(Algorithm):
    """What the three kinds of run share. The data's labels are in units of `label_unit`."""

    exact: Callable[[Any, Any, Any], Callable[[Counts], Fit]]
    label_unit: sp.Expr

    def __init__(self, descent: Descent, manner: str, most_steps: int) -> None:
        kind = "kernel" if descent.kernel else "gradient" if descent.batches == "full" else "stochastic"
        self.name, self.title = f"{kind} descent", f"{kind} descent from 0 on Huber's loss{manner}"
        slope = [Scale("sigma", 1e-2, 1e2), Scale("kappa", 1e-2, 1e2)]
        self.scales = (
            *(slope if descent.kernel else [Scale("L", 1e-3, 1e3)]),
            Scale("eta", 1e-6, 1e3),
            Count("T", 1, most_steps),
        )
        self.definitions = ((L, sigma * kappa),) if descent.kernel else ()

    def exact_fit(self, case: Case, script: Script, scored: int) -> Code:
        labels = Code(f"({expression(self.label_unit)}) * {vector(case.data['y'])}")
        return script.call(self.exact, Code("q"), x=vectors(used_columns(case.data["x"])), y=labels)

    def point(self, case: Case, atom: int) -> dict[str, Any]:
        unit = self.label_unit.xreplace({each: case.quantities[each.name] for each in (L, eta, T, s)})
        return {"x": used_columns(case.data["x"])[atom], "y": product(float(unit), case.data["y"][atom])}

    def loss_error(self, batch: Batch) -> Array:
        return ROUNDING * batch["M"]


class FullBatchDescent(_Descent):
    """A short run with any labels, step by step. Inside, lengths are in units of Lη."""

    cost = 3
    exact = staticmethod(full_batch_descent)

    def __init__(self, descent: Descent, large: bool, manner: str = "", most_steps: int = 16) -> None:
        """With `large`, η is above 2/s, and the labels lie on Huber's curved part, where steps expand."""
        super().__init__(descent, ", with steps above 2/s" * large + manner, most_steps)
        self._large, self.label_unit = large, L / s if large else _REACH * L * eta * T
        self.scales += (Scale(_PACE.name, *((2.0, 50.0) if large else (0.2, 2.0))),)
        self.definitions += ((s, _PACE / eta), (M, (_REACH + 1) * L**2 * eta * T))

    def data_axes(self, atoms: int) -> tuple[Axis, ...]:
        return Levels("y", atoms), Features("x", atoms, atoms)

    def fit(self, batch: Batch, counts: Array, scored: int) -> Fit:
        x, start = batch.data["x"], self._first_residuals(batch)
        weights = 0 * counts @ x
        for step in range(int(batch["T"].max())):
            shares = counts * column((step < batch["T"]) / batch["m"], 3)
            weights = weights - (shares * self._slopes(batch, start + weights @ x.swapaxes(1, 2))) @ x
        losses = self._huber(batch, start + weights @ x.swapaxes(1, 2))
        return Fit(losses, column(batch["L"] * batch["eta"], 3) * weights)

    def _first_residuals(self, batch: Batch) -> Array:
        unit = 1 / batch[_PACE.name] if self._large else _REACH * batch["T"]
        return np.asarray(-column(unit, 3) * batch.data["y"][:, None])

    def _slopes(self, batch: Batch, residuals: Array) -> Array:
        return np.asarray(np.clip(column(batch[_PACE.name], residuals.ndim) * residuals, -1, 1))

    def _huber(self, batch: Batch, residuals: Array) -> Array:
        slopes = self._slopes(batch, residuals)
        shape = slopes * residuals - slopes**2 / column(2 * batch[_PACE.name], residuals.ndim)
        return np.asarray(column(batch["L"] ** 2 * batch["eta"], residuals.ndim) * shape)


class StochasticDescent(FullBatchDescent):
    """A very short run with any labels. Its losses are means over every sequence of draws."""

    cost = 20
    capacity = 3
    exact = staticmethod(stochastic_descent)

    def __init__(self, descent: Descent, large: bool) -> None:
        super().__init__(descent, large, ", averaged over every run", most_steps=4)

    def fit(self, batch: Batch, counts: Array, scored: int) -> Fit:
        present, copies = self.held(counts)
        cases, datasets, atoms = counts.shape
        gram = batch.data["x"] @ batch.data["x"].swapaxes(1, 2)
        pulls = gram[np.arange(cases)[:, None, None], present][:, :, None]
        draws = (copies / column(batch["m"], 3))[:, :, None]
        # The third axis runs over the sequences so far.
        residuals = (self._first_residuals(batch) + 0 * counts)[:, :, None]
        chances = np.ones((cases, datasets, 1))
        for step in range(int(batch["T"].max())):
            slopes = self._slopes(batch, np.take_along_axis(residuals, present[:, :, None], axis=-1))
            moves = (slopes * column(step < batch["T"], 4))[..., None] * pulls
            residuals = (residuals[..., None, :] - moves).reshape(cases, datasets, -1, atoms)
            chances = (chances[..., None] * draws).reshape(cases, datasets, -1)
        return Fit((chances[..., None] * self._huber(batch, residuals)).sum(axis=2))


class LongDescent(_Descent):
    """A run of any length, in closed form. The labels are ±(LηT + L/s), which no run can come near.

    So each point pulls with the same force at every step, and its loss is linear in the weights. The mean
    loss of stochastic descent is then that of full-batch descent.
    """

    exact = staticmethod(straight_descent)
    label_unit = L * eta * T + L / s

    def __init__(self, descent: Descent) -> None:
        super().__init__(descent, ", with labels beyond its reach", most_steps=10**9)
        self.scales += (Scale("s", 1e-3, 1e6),)
        self.definitions += ((M, 2 * L**2 * eta * T + L**2 / (2 * s)),)

    def data_axes(self, atoms: int) -> tuple[Axis, ...]:
        return label_axis(atoms, classes=True), Features("x", atoms, atoms)

    def fit(self, batch: Batch, counts: Array, scored: int) -> Fit:
        x, signs, travel = batch.data["x"], batch.data["y"][:, None], batch["L"] * batch["eta"] * batch["T"]
        weights = column(travel / batch["m"], 3) * (counts * signs) @ x
        untrained = travel + batch["L"] / (2 * batch["s"])
        return Fit(
            column(batch["L"], 3) * (column(untrained, 3) - signs * (weights @ x.swapaxes(1, 2))), weights
        )
