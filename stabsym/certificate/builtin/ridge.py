"""Kernel ridge regression, exact or on Nyström features, with its leave-one-out."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg
from scipy.linalg.blas import dgemm, dgemv, dsyrk, dtrmm
from scipy.spatial.distance import cdist
from threadpoolctl import ThreadpoolController

from stabsym.core.result import Progress
from stabsym.kernel.kernels import Kernel
from stabsym.kernel.network import RegularizationNetwork
from stabsym.tables.table import Floats, Rows

EXACT_ROWS = 2_000
LANDMARKS = 600
BLOCK_ROWS = 1_024
PATH = 2 ** np.arange(-14, 10.1, 0.5)
"""The values of α that a pilot is fitted with."""

# With the jitter on its diagonal, the Gram matrix of the landmarks and any x is positive definite in
# spite of rounding. Its Schur complement then gives ‖φ(x)‖² < 1 + jitter; the rest covers forming φ.
_JITTER = 1e-6
KAPPA_SQUARED = 1 + 2 * _JITTER

Points = Callable[[Rows], Floats]
"""Gives the kernel's inputs for some rows, so that they are never all held."""

_POOLS = ThreadpoolController()
"""Found once, since searching the loaded libraries takes longer than a small fit."""


def one_thread() -> AbstractContextManager[object]:
    """Limit work that alternates small NumPy and SciPy calls, whose thread pools would fight."""
    limit: AbstractContextManager[object] = _POOLS.limit(limits=1)
    return limit


def similarity(left: Floats, right: Floats) -> Floats:
    """Return the Cauchy kernel 1/(1 + ‖x − z‖²): a mixture of Gaussian kernels of all widths."""
    values = cdist(left, right, "sqeuclidean")
    values += 1
    return np.reciprocal(values, out=values)


class _Cauchy(Kernel):
    """`similarity` in the form that the exact network takes."""

    @property
    def kappa_squared(self) -> Fraction:
        return Fraction(1)

    def precise(self, x: Sequence[Any], z: Sequence[Any]) -> Any:
        return 1 / (1 + x[0].context.fsum((a - b for a, b in zip(x, z, strict=True)), squared=True))

    def _matrix(self, left: Floats, right: Floats) -> Floats:
        return similarity(left, right)

    def _check_domain(self, points: Floats) -> None:
        """Accept every point: the domain is the whole space."""


class Nystrom:
    """The features φ(x) = Wᵀk(landmarks, x). Their inner product is a kernel, so bounds hold exactly."""

    def __init__(self, pilot: Floats) -> None:
        self.landmarks = pilot[:LANDMARKS]
        self.whitener = inverse_root(similarity(self.landmarks, self.landmarks), _JITTER)

    def __call__(self, points: Floats) -> Floats:
        return _times_triangle(similarity(points, self.landmarks), self.whitener)


def inverse_root(matrix: Floats, shift: float) -> Floats:
    """Return the upper triangular W with W Wᵀ = (matrix + shift·I)⁻¹."""
    identity = np.eye(len(matrix))
    root = linalg.cholesky(matrix + shift * identity)
    return np.asfortranarray(linalg.solve_triangular(root, identity), dtype=np.float64)


def _times_triangle(block: Floats, upper: Floats) -> Floats:
    """Return block @ upper, in half the operations and in the block's own memory."""
    return np.asarray(dtrmm(1.0, upper, block.T, trans_a=1, overwrite_b=1).T)


def blocks(count: int, stage: str, progress: Progress) -> Iterator[slice]:
    for start in range(0, count, BLOCK_ROWS):
        progress(stage, start, count)
        yield slice(start, start + BLOCK_ROWS)


class PathFit(NamedTuple):
    """For each α on the path: the scored rows' residuals, with each left out and with it in; and ‖f‖."""

    left_out: Floats
    fitted: Floats
    norms: Floats


class RidgePath:
    """Least squares on a pilot, for every α at once. With `apart`, no scored row is fitted at all."""

    def __init__(self, points: Floats, scored: slice, *, apart: bool = False) -> None:
        mapped = Nystrom(points)(points)
        self._scored, self._fitted = scored, slice(scored.start if apart else None)
        self._mapped = mapped[self._fitted]
        eigenvalues, self._axes = np.linalg.eigh(self._mapped.T @ self._mapped)
        self._inverse = 1 / (eigenvalues + PATH[:, None])
        self._rotated = mapped[scored] @ self._axes
        self._leverages = 0 if apart else self._inverse @ np.square(self._rotated).T

    def fit(self, labels: Floats) -> PathFit:
        weights = self._inverse * (labels[self._fitted] @ self._mapped @ self._axes)
        fitted = labels[self._scored] - weights @ self._rotated.T
        return PathFit(fitted / (1 - self._leverages), fitted, np.linalg.norm(weights, axis=1))


@dataclass(frozen=True, eq=False)
class RidgeFit:
    """f = Σ coefficients_j k(centres_j, ·), and what Theorem D needs from the rows outside the pilot."""

    centres: Floats
    coefficients: Floats
    loo_residuals: Floats
    pilot_fit_residuals: Floats
    pilot_fit_norm: float
    rounding: float
    """An allowance for floating-point error in any one prediction, residual or norm."""


def fit_ridge(
    points: Points, labels: Floats, pilot: Rows, others: Rows, alpha: float, progress: Progress
) -> RidgeFit:
    """Minimise Σ (f(x) − y)² + α‖f‖² over both sets of rows, and over the pilot alone."""
    if len(pilot) + len(others) <= EXACT_ROWS:
        return _fit_exact(points, labels, pilot, others, alpha)
    return _fit_in_blocks(points, labels, pilot, others, alpha, progress)


def _fit_exact(points: Points, labels: Floats, pilot: Rows, others: Rows, alpha: float) -> RidgeFit:
    everything = np.concatenate([pilot, others])
    first, final = (
        RegularizationNetwork(_Cauchy(), points(rows), labels[rows]).fit(alpha / len(rows))
        for rows in (pilot, everything)
    )
    return RidgeFit(
        final.points,
        final.coefficients,
        final.loo_residuals[len(pilot) :],
        labels[others] - first.predict(points(others)),
        float(first.norm),
        _rounding(labels[everything], alpha, first.norm + final.norm, final.coefficients),
    )


def _fit_in_blocks(
    points: Points, labels: Floats, pilot: Rows, others: Rows, alpha: float, progress: Progress
) -> RidgeFit:
    """Fit in two passes: one sums the normal equations, and one finds each row's leverage and residuals."""
    pilot_points = points(pilot)
    nystrom = Nystrom(pilot_points)
    features = nystrom(pilot_points)
    scatter, moment = features.T @ features, labels[pilot] @ features
    root = inverse_root(scatter, alpha)
    first = root @ (moment @ root)
    # NumPy and SciPy each bring a BLAS whose idle threads spin, so both passes keep to SciPy's.
    for block in blocks(len(others), "Fitting", progress):
        features = nystrom(points(others[block]))
        scatter += dsyrk(1.0, features.T)  # Only the upper triangle, which is all that is read.
        moment += dgemv(1.0, features.T, labels[others[block]])
    root = inverse_root(scatter, alpha)
    final = root @ (moment @ root)

    coefficients = nystrom.whitener @ np.column_stack([final, first])
    to_leverage = np.asfortranarray(nystrom.whitener @ root)
    residuals = np.empty((len(others), 2))
    for block in blocks(len(others), "Leaving each row out", progress):
        near = similarity(points(others[block]), nystrom.landmarks)
        residuals[block] = labels[others[block], None] - dgemm(1.0, near.T, coefficients, trans_a=1)
        spread = _times_triangle(near, to_leverage)
        residuals[block, 0] /= 1 - np.vecdot(spread, spread)
    norms = np.linalg.norm([first, final], axis=1)
    rounding = _rounding(labels[np.concatenate([pilot, others])], alpha, norms.sum(), coefficients)
    left_out, of_first = residuals.T
    return RidgeFit(
        nystrom.landmarks, coefficients[:, 0].copy(), left_out, of_first, float(norms[0]), rounding
    )


def _rounding(labels: Floats, alpha: float, norms: Floats | float, coefficients: Floats) -> float:
    """Estimate, with a wide margin, the rounding error of solving, summing a prediction and leaving out."""
    solving = 64 * (1 + len(labels) / alpha) * (np.abs(labels).max() + norms)
    summing = len(coefficients) * np.abs(coefficients).sum()
    return float(np.finfo(np.float64).eps * (solving + summing) * (1 + 1 / alpha))
