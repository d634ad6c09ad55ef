"""The regularization network (7), from one eigendecomposition of the Gram matrix.

With α = mλ and G = (K + αI)⁻¹, the minimiser is f = Σ c_j k(x_j, ·), where c = G y.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import linalg

from stabsym.core.errors import InputError
from stabsym.kernel.kernels import Array, Kernel, finite_array, labels_for, require_semidefinite

MAX_POINTS = 30_000
"""The eigendecomposition holds about four m × m matrices: 29 GB at this size."""

MAX_CONDITION = 1e13
"""Past this condition number of K + αI, doubles keep fewer than three digits."""


@dataclass(frozen=True, eq=False)
class Fit:
    """The minimiser of (7). For an array of λ, the leading axes of every field run over λ."""

    kernel: Kernel
    points: Array = field(repr=False)
    coefficients: Array = field(repr=False)
    residuals: Array = field(repr=False)
    """y_i − f_S(x_i)."""
    loo_residuals: Array = field(repr=False)
    """y_i − f_{S∖i}(x_i), where removing a point keeps α = mλ."""
    norm: Array
    """‖f_S‖ in the kernel's Hilbert space."""

    def predict(self, points: ArrayLike) -> Array:
        """Return f_S(x) for each point."""
        return self.coefficients @ self.kernel(self.points, points)


@dataclass(frozen=True, eq=False)
class Replacements:
    """The exact effect of each replacement, made alone. Row r belongs to replacement r."""

    kernel: Kernel
    points: Array = field(repr=False)
    new_points: Array = field(repr=False)
    coefficient_changes: Array = field(repr=False)
    new_coefficients: Array = field(repr=False)
    norm_changes: Array
    """‖f_{S^i} − f_S‖, the left side of (11)."""

    def prediction_changes(self, points: ArrayLike) -> Array:
        """Return f_{S^i}(x) − f_S(x), with a row for each replacement and a column for each x."""
        from_new = self.new_coefficients[:, None] * self.kernel(self.new_points, points)
        return self.coefficient_changes @ self.kernel(self.points, points) + from_new


class RegularizationNetwork:
    """Kernel ridge regression: the minimiser of (1/m) Σ (f(x_j) − y_j)² + λ‖f‖², for any λ.

    It is the function that scikit-learn's `KernelRidge(alpha=mλ)` fits. Building the network takes O(m³)
    time. After that, each λ and each replacement of a point takes O(m²).

    Args:
        kernel: A kernel such as `Gaussian()`.
        points: The m inputs, as rows. A flat list is points on a line.
        labels: A number for each point.

    Raises:
        InputError: If a value is not finite, a point is outside the kernel's domain, the shapes disagree, or
            there are more than 30,000 points.

    Example:
        >>> network = RegularizationNetwork(stabsym.Linear(radius=1), [1, -1], [1, -1])
        >>> network.fit(lam=1).predict([1]).round(6).tolist()
        [0.5]
        >>> network.replace_one(1, new_points=[1], new_labels=[-1]).norm_changes.round(6).tolist()
        [0.5]
    """

    def __init__(self, kernel: Kernel, points: ArrayLike, labels: ArrayLike) -> None:
        self.kernel = kernel
        self.points = kernel.points(points)
        self.labels = labels_for(self.points, labels)
        if len(self.labels) > MAX_POINTS:
            raise InputError(
                f"An exact network takes at most {MAX_POINTS:,} points, not {len(self.labels):,}. "
                "Take a sample, or use `certify`, whose time is linear in the rows."
            )
        gram = finite_array(kernel(self.points, self.points), "kernel's values")
        # The transpose is the same matrix in LAPACK's order, which saves a copy.
        eigenvalues, self._vectors = linalg.eigh(gram.T, driver="evd", overwrite_a=True, check_finite=False)
        require_semidefinite(eigenvalues)
        self._eigenvalues: Array = np.maximum(eigenvalues, 0)
        self._rotated_labels: Array = self.labels @ self._vectors

    def fit(self, lam: ArrayLike) -> Fit:
        """Find the minimiser for one λ, or for each of an array of them.

        Args:
            lam: The regularization λ, or an array of values.

        Returns:
            The fit, with `predict`, `coefficients`, `residuals`, `loo_residuals` and `norm`.

        Raises:
            InputError: If a λ is not positive, or is too small for doubles to solve the system.
        """
        alpha = self._alpha(lam)[..., None]
        inverse = 1 / (self._eigenvalues + alpha)
        rotated = inverse * self._rotated_labels
        coefficients = rotated @ self._vectors.T
        return Fit(
            kernel=self.kernel,
            points=self.points,
            coefficients=coefficients,
            residuals=alpha * coefficients,
            loo_residuals=coefficients / (inverse @ np.square(self._vectors).T),
            norm=np.linalg.norm(rotated * np.sqrt(self._eigenvalues), axis=-1),
        )

    def replace_one(
        self, lam: float, new_points: ArrayLike, new_labels: ArrayLike, indices: ArrayLike | None = None
    ) -> Replacements:
        """Find the exact effect on the minimiser of each replacement of one example, made alone.

        Args:
            lam: One value of the regularization λ.
            new_points: The inputs that are put in, one for each replacement.
            new_labels: Their labels.
            indices: The example that each one replaces. By default, new point r replaces example r.

        Returns:
            The changes, as `norm_changes` and `prediction_changes(points)`.

        Raises:
            InputError: If λ is not usable, or the points, labels and indices do not agree.
        """
        alpha = self._alpha(lam)
        if alpha.ndim:
            raise InputError("replace_one takes a single λ. Call it once for each.")
        arrivals = self.kernel.points(new_points)
        labels = labels_for(arrivals, new_labels)
        inverse = 1 / (self._eigenvalues + alpha)

        # In the eigenbasis, a row each: the new point's k′, its weights w = G k′, and column i of G.
        similarity = self.kernel(arrivals, self.points) @ self._vectors
        weights = similarity * inverse
        unit = self._vectors[self._indices(indices, len(arrivals))]
        column = unit * inverse
        g_ii, w_i, c_i = np.vecdot(column, unit), np.vecdot(weights, unit), column @ self._rotated_labels

        # Removing i and adding the new point are both rank-one updates, so with φ the feature map,
        # f_{S^i} − f_S = added · (φ′ − Φw) − removed · ΦG_i.
        unexplained = np.maximum(self.kernel.diagonal(arrivals) - np.vecdot(similarity, weights), 0)
        surprise = labels - weights @ self._rotated_labels + w_i * c_i / g_ii
        added = surprise / (alpha + unexplained + w_i**2 / g_ii)
        removed = (c_i - added * w_i) / g_ii
        within = added[:, None] * weights + removed[:, None] * column
        squared_norms = (
            added**2 * (unexplained - alpha * np.vecdot(weights, weights))
            - 2 * added * removed * alpha * np.vecdot(weights, column)
            + removed**2 * (np.square(column) @ self._eigenvalues)
        )
        return Replacements(
            kernel=self.kernel,
            points=self.points,
            new_points=arrivals,
            coefficient_changes=-(within @ self._vectors.T),
            new_coefficients=added,
            norm_changes=np.sqrt(np.maximum(squared_norms, 0)),
        )

    def _alpha(self, lam: ArrayLike) -> Array:
        values = finite_array(lam, "values of λ")
        if not values.size or values.min() <= 0:
            raise InputError(f"λ must be positive, not {values}.")
        alpha = len(self.labels) * values
        if self._eigenvalues[-1] + alpha.min() > MAX_CONDITION * (self._eigenvalues[0] + alpha.min()):
            raise InputError(
                f"λ = {values.min():.3g} is too small for double precision on these points: K + mλI has a "
                f"condition number above {MAX_CONDITION:.0e}. Raise λ, or use PreciseNetwork."
            )
        return np.asarray(alpha)

    def _indices(self, indices: ArrayLike | None, count: int) -> NDArray[np.intp]:
        chosen = np.arange(count) if indices is None else np.asarray(indices)
        if chosen.shape != (count,) or not np.isin(chosen, np.arange(len(self.labels))).all():
            raise InputError(
                f"Give one index from 0 to {len(self.labels) - 1} for each of the {count} new points."
            )
        return chosen.astype(np.intp)
