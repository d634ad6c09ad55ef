"""Minimising Σ loss(features·w, target) + α‖w‖²/2 as rows arrive, in memory that does not grow with them.

The methods that use this score the result on other rows, so an inexact fit costs accuracy, never soundness.
"""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy import optimize
from scipy.linalg.blas import dgemm, dsyrk, ssyrk

from stabsym.certificate.builtin.ridge import inverse_root, one_thread
from stabsym.tables.table import Floats

HELD_CELLS = 40_000_000
_COPIES_OF_TARGETS = 10
_SMOOTHING = 0.05
_STEPS = 60


class Criterion(Protocol):
    """A convex loss of the scores, other than least squares. Its curvature is about 1 where it has any."""

    def value_and_slope(self, scores: Floats, targets: Floats) -> tuple[float, Floats]: ...

    def curvature(self, scores: Floats, targets: Floats) -> Floats: ...


@dataclass(frozen=True)
class SmoothAbsolute:
    """The absolute error, with its corner rounded."""

    scale: float
    """The size of a typical residual."""

    def value_and_slope(self, scores: Floats, targets: Floats) -> tuple[float, Floats]:
        sizes = self._sizes(scores, targets)
        return self.scale * float(sizes.sum()), self.scale * (scores - targets) / sizes

    def curvature(self, scores: Floats, targets: Floats) -> Floats:
        return self.scale**3 * _SMOOTHING**2 / self._sizes(scores, targets) ** 3

    def _sizes(self, scores: Floats, targets: Floats) -> Floats:
        return np.sqrt(np.square(scores - targets) + (_SMOOTHING * self.scale) ** 2)


@dataclass(frozen=True, eq=False)
class SquaredHinge:
    """The squared hinge, for targets of ±1 less `offsets`. It does not charge for being very right."""

    offsets: Floats

    def value_and_slope(self, scores: Floats, targets: Floats) -> tuple[float, Floats]:
        slope = (scores - targets) * self.curvature(scores, targets)
        return float(np.vdot(slope, slope)) / 2, slope

    def curvature(self, scores: Floats, targets: Floats) -> Floats:
        return ((scores - targets) * (targets + self.offsets) < 0).astype(np.float64)


class Fitter:
    """Fits a linear model to rows that arrive in blocks.

    Recent rows are held. Earlier ones are folded into a quadratic, wᵀ·curvature·w/2 − moment·w.
    For least squares, which is a criterion of None, folding is exact and no row is held.
    """

    def __init__(self, width: int, outputs: int, criterion: Criterion | None, alpha: float) -> None:
        self.criterion, self.alpha = criterion, alpha
        self.weights: Floats = np.zeros((width, outputs))
        # Of both matrices only the upper triangle is kept.
        self._curvature, self._scatter = np.zeros((2, width, width))
        self._moment = np.zeros((width, outputs))
        room = HELD_CELLS // (width + _COPIES_OF_TARGETS * outputs) if criterion else 0
        self._features, self._targets = np.empty((room, width), dtype=np.float32), np.empty((room, outputs))
        self._held = 0

    def add(self, features: Floats, targets: Floats) -> None:
        """Add a block of rows, which must be fewer than can be held."""
        if self.criterion is None:
            self._curvature += dsyrk(1.0, features.T)
            self._moment += dgemm(1.0, features.T, targets)
            return
        if self._held + len(features) > len(self._features):
            self._fold(self.criterion)
        block = slice(self._held, self._held + len(features))
        self._features[block], self._targets[block], self._held = features, targets, block.stop
        self._scatter += dsyrk(1.0, features.T)

    def solve(self) -> Floats:
        root = inverse_root(self._curvature + self._scatter, self.alpha)
        if self.criterion is None:
            self.weights = root @ (root.T @ self._moment)
        else:
            with one_thread():
                self.weights = self._descend(self.criterion, root)
        return self.weights

    def _descend(self, criterion: Criterion, root: Floats) -> Floats:
        """Run L-BFGS from the last solution, in coordinates where least squares would take one step."""
        features, targets = self._features[: self._held], self._targets[: self._held]
        quadratic = self._curvature + np.triu(self._curvature, 1).T + self.alpha * np.eye(len(root))
        start = self._scores(features, self.weights)
        pull = quadratic @ self.weights - self._moment

        def objective(step: Floats) -> tuple[float, Floats]:
            change = root @ step.reshape(self.weights.shape)
            value, slope = criterion.value_and_slope(start + self._scores(features, change), targets)
            bend = quadratic @ change
            gradient = (slope.T.astype(np.float32) @ features).T + pull + bend
            return value + float(np.vdot(change, pull + bend / 2)), (root.T @ gradient).ravel()

        options: Any = {"maxiter": _STEPS, "maxfun": 2 * _STEPS, "ftol": 1e-6, "gtol": 0}
        found = optimize.minimize(
            objective, np.zeros(self.weights.size), jac=True, method="L-BFGS-B", options=options
        )
        return self.weights + root @ found.x.reshape(self.weights.shape)

    def _fold(self, criterion: Criterion) -> None:
        """Replace the held rows by their second-order expansion at the best fit so far."""
        features, targets = self._features[: self._held], self._targets[: self._held]
        scores = self._scores(features, self.solve())
        bends = criterion.curvature(scores, targets).mean(axis=1, keepdims=True)
        pulls = bends * scores - criterion.value_and_slope(scores, targets)[1]
        self._moment += features.T @ pulls.astype(np.float32)
        features *= np.sqrt(bends)
        bent = ssyrk(1.0, features.T).astype(np.float64)
        # Single precision can leave it a little short of positive definite.
        stiffening = float(np.finfo(np.float32).eps) * np.trace(bent)
        self._curvature += bent + stiffening * np.eye(len(bent))
        self._moment += stiffening * self.weights
        self._scatter[:], self._held = 0, 0

    @staticmethod
    def _scores(features: NDArray[np.float32], weights: Floats) -> Floats:
        return (features @ weights.astype(np.float32)).astype(np.float64)
