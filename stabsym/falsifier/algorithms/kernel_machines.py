"""Minimisers of (1/m) Σ loss + λ‖f‖² over a kernel's function space, with no intercept.

On finitely many points every kernel is a linear one, so the inputs are vectors of norm at most κ. The penalty
stays mλ whatever the counts add up to, so a removal keeps α = mλ.

The plain functions come first: they confirm a witness, and are printed in it. The classes do the same for a
batch, where an input is κ·x for x in the unit ball, and f(κ·x) = ⟨v, x⟩, so that ‖f‖ = ‖v‖/κ.
"""

import itertools
from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import sympy as sp

from stabsym.falsifier.algorithms.base import (
    FOR_CLASSES,
    NAMED_LOSSES,
    Algorithm,
    losses_of,
    product,
    used_columns,
    written_loss,
)
from stabsym.falsifier.cases import (
    Array,
    Axis,
    Batch,
    Case,
    Picks,
    RegularizedFeatures,
    Scale,
    column,
    label_axis,
)
from stabsym.falsifier.formulas import ROUNDING, evaluate
from stabsym.falsifier.measurements import Counts, Fit
from stabsym.falsifier.scripts import Code, Script, mp, vector, vectors
from stabsym.theory.losses import Loss, prediction, rho
from stabsym.theory.quantities import B, sigma

Rows = list[tuple[Any, Any, Any]]
"""A dataset in mpmath numbers: the copies, the input and the label of each atom."""


def kernel_machine(
    q: Any, minimiser: Callable[[Any, Rows], Any], loss: Any, inputs: Any, labels: Any, pilot: Any = None
) -> Callable[[Counts], Fit]:
    """Return the fit of a linear model to the inputs times κ and the labels times B, and any pilot rows."""
    x, y = [q.kappa * each for each in inputs], q.B * labels

    def fit(counts: Counts) -> Fit:
        w = minimiser(q, list(zip(mp.matrix(counts) + (0 if pilot is None else pilot), x, y, strict=True)))
        predictions = [mp.fdot(w, each) for each in x]
        return Fit([mp.mpf(each) for each in map(loss, predictions, y)], w, predictions, y)

    return fit


def least_squares(q: Any, rows: Rows) -> Any:
    matrix = sum((c * x * x.T for c, x, _ in rows if c), q.m * q.lam * mp.eye(len(rows[0][1])))
    return mp.lu_solve(matrix, sum(c * y * x for c, x, y in rows))


def least_logistic_loss(q: Any, rows: Rows) -> Any:
    """Run Newton's method until a step is far below any error that could matter."""
    w, penalty = 0 * rows[0][1], 2 * q.m * q.lam / q.sigma
    for _ in range(100):
        wrong = [(c, y * x, 1 / (1 + mp.exp(y * mp.fdot(w, x)))) for c, x, y in rows if c]
        hessian = sum((c * p * (1 - p) * z * z.T for c, z, p in wrong), penalty * mp.eye(len(w)))
        step = mp.lu_solve(hessian, penalty * w - sum(c * p * z for c, z, p in wrong))
        w -= step
        if q.kappa * mp.norm(step) < 1e-60:
            return w
    raise ArithmeticError("Newton's method did not converge.")


def least_hinge_loss(q: Any, rows: Rows) -> Any:
    return dual_solution(q, rows, lambda y: (min(y, 0), max(y, 0)))


def least_absolute_loss(q: Any, rows: Rows) -> Any:
    return dual_solution(q, rows, lambda y: (-1, 1))


def dual_solution(q: Any, rows: Rows, slopes: Callable[[Any], tuple[Any, Any]]) -> Any:
    """Solve exactly for w = Σ a·x. Each a is at one of its ends, or free; the best has no duality gap."""
    held = [(x, y, *(s * c * q.sigma / (2 * q.m * q.lam) for s in slopes(y))) for c, x, y in rows if c]
    gram = [[mp.fdot(x, other[0]) for other in held] for x, *_ in held]

    def candidates() -> Iterator[tuple[Any, Any]]:
        for ends in itertools.product(*((low, high, None) for _, _, low, high in held)):
            matrix, side = mp.eye(len(held)), mp.matrix([0 if end is None else end for end in ends])
            for i in (i for i, end in enumerate(ends) if end is None):
                matrix[i, :], side[i] = mp.matrix([gram[i]]), held[i][1]
            with suppress(ZeroDivisionError, TypeError):  # mpmath raises either for a singular matrix.
                solved = zip(mp.lu_solve(matrix, side), held, strict=True)
                terms = [(min(high, max(low, a)), x, y, low, high) for a, (x, y, low, high) in solved]
                w = sum(a * x for a, x, *_ in terms)
                yield sum(max((y - mp.fdot(w, x)) * (end - a) for end in box) for a, x, y, *box in terms), w

    return min(candidates(), key=lambda pair: pair[0])[1] if held else 0 * rows[0][1]


class LinearModel(Algorithm):
    """What the minimisers of every loss share."""

    def __init__(self, loss: sp.Expr, classifies: bool) -> None:
        self.loss, self.classifies = loss, classifies
        self.definitions = ((B, sp.S.One),) if classifies else ()
        self.scales = (
            *([Scale(sigma.name, 1e-2, 1e2)] if loss.has(sigma) else []),
            Scale("lambda", 1e-12, 1e12),
            Scale("kappa", 1e-8, 1e8),
            *([] if classifies else [Scale("B", 1e-6, 1e6)]),
            *([Scale(rho.name, 0.01, 1)] if loss.has(rho) else []),
        )

    @abstractmethod
    def weights(self, batch: Batch, counts: Array) -> Array:
        """Return v for each dataset."""

    @abstractmethod
    def written_minimiser(self, case: Case, script: Script) -> Callable[[Any, Rows], Any] | Code:
        """Return the plain function that does the same in high precision, or the code that gives it."""

    def data_axes(self, atoms: int) -> tuple[Axis, ...]:
        return label_axis(atoms, self.classifies), RegularizedFeatures("x", atoms, atoms)

    def fit(self, batch: Batch, counts: Array, scored: int) -> Fit:
        weights, labels = self.weights(batch, counts), labels_of(batch)
        predictions = weights @ batch.data["x"].swapaxes(1, 2)
        losses = losses_of(self.loss, predictions, labels, batch)
        return Fit(losses, weights / column(batch["kappa"], 3), predictions, labels + 0 * counts)

    def exact_fit(self, case: Case, script: Script, scored: int) -> Code:
        data = {"inputs": vectors(used_columns(case.data["x"])), "labels": vector(case.data["y"])}
        data |= {"pilot": vector(case.data["pilot"])} if "pilot" in case.data else {}
        minimiser = self.written_minimiser(case, script)
        return script.call(kernel_machine, Code("q"), minimiser, written_loss(self.loss, script), **data)

    def point(self, case: Case, atom: int) -> dict[str, Any]:
        x = [product(case.quantities["kappa"], entry) for entry in used_columns(case.data["x"])[atom]]
        pilot = {"pilot": case.data["pilot"][atom]} if "pilot" in case.data else {}
        return {"x": x, "y": product(case.quantities["B"], case.data["y"][atom])} | pilot

    def loss_error(self, batch: Batch) -> Array:
        return np.asarray(
            ROUNDING * batch["sigma"] * (batch["sigma"] * self.conditioning(batch) + batch["B"])
        )

    def conditioning(self, batch: Batch) -> Array:
        return np.asarray(1 + batch["kappa"] ** 2 / batch["lambda"])


class Ridge(LinearModel):
    """Least squares. It may be `clipped` to [−B, B] and scored by that loss, or also fitted to pilot rows."""

    name = "ridge regression"

    def __init__(self, clipped: Loss | None = None, piloted: bool = False) -> None:
        self.clipped, self.piloted = clipped, piloted
        self.title, loss = "ridge regression with a linear kernel", NAMED_LOSSES["squared"]
        if clipped:
            inside = sp.Min(B, sp.Max(-B, prediction, evaluate=False), evaluate=False)
            with sp.evaluate(False):
                loss = clipped.formula.xreplace({prediction: inside})
            self.title += f", clipped to [−B, B], with the {'ramp' if loss.has(rho) else clipped.name} loss"
        super().__init__(loss, classifies=loss.has(rho))

    def written_minimiser(self, case: Case, script: Script) -> Callable[[Any, Rows], Any]:
        return least_squares

    def data_axes(self, atoms: int) -> tuple[Axis, ...]:
        pilot = (Picks("pilot", atoms, (0, 1, 2, 5, 100)),) if self.piloted else ()
        return *super().data_axes(atoms), *pilot

    def weights(self, batch: Batch, counts: Array) -> Array:
        x, counts = batch.data["x"], counts + batch.data["pilot"][:, None] if self.piloted else counts
        return solve_all(weighted_squares(x, counts, penalty_of(batch)), (counts * labels_of(batch)) @ x)

    def loss_error(self, batch: Batch) -> Array:
        slope = evaluate(self.clipped.L, batch.quantities) if self.clipped else batch["B"]
        return np.asarray(ROUNDING * self.conditioning(batch) * batch["B"] * slope)


class PiecewiseLinear(LinearModel):
    """σ times the hinge or the absolute loss, solved as `dual_solution` does."""

    cost = 10
    capacity = 3

    def __init__(self, loss: str) -> None:
        hinge = loss in FOR_CLASSES
        super().__init__(sigma * NAMED_LOSSES[loss], hinge)
        self.name = "the support vector classifier" if hinge else "support vector regression"
        self.title = (
            f"{self.name} with {'' if hinge else 'the absolute loss, '}a linear kernel and no intercept"
        )

    def written_minimiser(self, case: Case, script: Script) -> Callable[[Any, Rows], Any]:
        return least_hinge_loss if self.classifies else least_absolute_loss

    def weights(self, batch: Batch, counts: Array) -> Array:
        present, copies = self.held(counts)
        cases = np.arange(len(counts))[:, None, None]
        points, labels = batch.data["x"][cases, present], labels_of(batch)[cases, 0, present][:, :, None]
        reach = (copies / column(2 * penalty_of(batch) / batch["sigma"], 3))[:, :, None]
        slopes = (np.minimum(labels, 0), np.maximum(labels, 0)) if self.classifies else (-1, 1)
        low, high = (reach * slope for slope in slopes)
        gram = points @ points.swapaxes(-1, -2)

        size = present.shape[-1]
        patterns = np.array(list(itertools.product((-1, 1, 0), repeat=size)))
        free = patterns == 0
        matrices = np.where(free[..., None], gram[:, :, None], np.eye(size))
        sides = np.where(free, labels, np.where(patterns < 0, low, high))
        candidates = np.clip(solve_all(matrices, sides), low, high)

        residuals = labels - candidates @ gram
        gaps = np.maximum(residuals * (high - candidates), residuals * (low - candidates)).sum(axis=-1)
        best = np.take_along_axis(candidates, np.argmin(gaps, axis=-1)[..., None, None], axis=-2)
        return np.asarray((best @ points)[:, :, 0])


class Logistic(LinearModel):
    """σ times the logistic loss, by Newton's method. A case on which that does not converge gets NaN."""

    title = "logistic regression with a linear kernel and no intercept"
    name = "logistic regression"
    cost = 10

    def __init__(self) -> None:
        super().__init__(sigma * NAMED_LOSSES["logistic"], classifies=True)

    def written_minimiser(self, case: Case, script: Script) -> Callable[[Any, Rows], Any]:
        return least_logistic_loss

    def weights(self, batch: Batch, counts: Array) -> Array:
        signed, penalty = batch.data["x"] * batch.data["y"][..., None], 2 * penalty_of(batch) / batch["sigma"]
        hopeful = column(batch["m"] < 1e5 * penalty, 2)  # Nearly separable cases would hold up the batch.
        weights = 0 * (counts @ signed)
        for _ in range(20):
            wrong = 1 / (1 + np.exp(weights @ signed.swapaxes(1, 2)))
            gradient = column(penalty, 3) * weights - (counts * wrong) @ signed
            step = solve_all(weighted_squares(signed, counts * wrong * (1 - wrong), penalty), gradient)
            weights = weights - step
            converged = abs(step).max(axis=-1) <= 1e-8
            if (converged | ~hopeful).all():
                break
        return np.where((converged & hopeful)[..., None], weights, np.nan)


def labels_of(batch: Batch) -> Array:
    return np.asarray(column(batch["B"], 3) * batch.data["y"][:, None])


def penalty_of(batch: Batch) -> Array:
    """Return the factor of ‖v‖² beside the sum of the losses."""
    return np.asarray(batch["m"] * batch["lambda"] / batch["kappa"] ** 2)


def weighted_squares(points: Array, weights: Array, diagonal: Array | None = None) -> Array:
    """Return Σ weight·x xᵀ + diagonal·I, for each dataset."""
    cases, atoms, size = points.shape
    squares = (points[..., :, None] * points[..., None, :]).reshape(cases, atoms, size * size)
    sums = (weights @ squares).reshape(cases, -1, size, size)
    return np.asarray(sums if diagonal is None else sums + column(diagonal, 4) * np.eye(size))


def solve_all(matrices: Array, sides: Array) -> Array:
    """Solve a stack of small systems that need no pivoting. LAPACK would raise for all if one is singular."""
    size = sides.shape[-1]
    rows = np.empty((size, size + 1, sides.size // size))  # The systems lie on the last axis, for speed.
    rows[:, :size], rows[:, size] = (
        matrices.reshape(-1, size, size).transpose(1, 2, 0),
        sides.reshape(-1, size).T,
    )
    for k in range(size):
        rows[k, k + 1 :] /= np.where(rows[k, k] == 0, 1, rows[k, k])
        rows[k + 1 :, k + 1 :] -= rows[k + 1 :, k, None] * rows[k, k + 1 :]
    for k in range(size - 1, 0, -1):
        rows[:k, size] -= rows[:k, k] * rows[k, size]
    return rows[:, size].T.reshape(sides.shape)
