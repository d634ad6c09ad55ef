"""Kernels, each with the least κ for which k(x, x) ≤ κ² on its domain, and the checks of their inputs."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special
from scipy.spatial.distance import cdist

from stabsym.core.errors import InputError

Array = NDArray[np.float64]


def finite_array(values: ArrayLike, name: str) -> Array:
    """Copy `values` into finite doubles, so that a caller's later edits cannot change a fitted network."""
    try:
        array = np.asarray(values).astype(np.float64, casting="unsafe" if np.isrealobj(values) else "safe")
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"The {name} must be an array of real numbers: {error}.") from error
    if not np.isfinite(array).all():
        raise InputError(f"Found NaN or infinity in the {name}. Drop or fill those entries.")
    return array


def labels_for(points: Array, labels: ArrayLike) -> Array:
    array = finite_array(labels, "labels")
    if array.shape != (len(points),) or not len(points):
        raise InputError(
            f"Got {len(points)} points and labels of shape {array.shape}. "
            "Give at least one point, and a flat list with one label for each."
        )
    return array


def require_positive(**values: float) -> None:
    for name, value in values.items():
        if not 0 < value < math.inf:
            raise InputError(f"{name} must be a positive, finite number, not {value}.")


ROUNDING = 8 * np.finfo(np.float64).eps
"""The relative error, for each term of a sum, that is put down to rounding."""

MAX_SMOOTHNESS = 30


class Kernel(ABC):
    """A positive semidefinite kernel. Points are rows; a flat list is points on a line."""

    @property
    @abstractmethod
    def kappa_squared(self) -> Fraction:
        """The supremum of k(x, x) over the domain, exactly."""

    @property
    def kappa(self) -> float:
        """κ, rounded up."""
        root = math.sqrt(self.kappa_squared)
        while Fraction(root) ** 2 < self.kappa_squared:
            root = math.nextafter(root, math.inf)
        return root

    def __call__(self, left: ArrayLike, right: ArrayLike) -> Array:
        """Return the matrix of k(x, z), with a row for each x in `left` and a column for each z."""
        rows, columns = self.points(left), self.points(right)
        if rows.shape[1] != columns.shape[1]:
            raise InputError(
                f"Points with {rows.shape[1]} and {columns.shape[1]} coordinates cannot be compared. "
                "Give each point as a row, with the same columns throughout."
            )
        return self._matrix(rows, columns)

    def points(self, values: ArrayLike) -> Array:
        """Return `values` as rows. Refuse a point outside the domain, where κ would be false."""
        points = finite_array(values, "points")
        if points.ndim not in (1, 2):
            raise InputError(f"Points of shape {points.shape} are not a table. Give each point as a row.")
        points = points[:, None] if points.ndim == 1 else points
        self._check_domain(points)
        return points

    def diagonal(self, points: Array) -> Array:
        """Return k(x, x) for each row that `points` gave."""
        return np.array([self._matrix(row, row)[0, 0] for row in points[:, None]])

    @abstractmethod
    def precise(self, x: Sequence[Any], z: Sequence[Any]) -> Any:
        """Return k(x, z) for two points with mpmath coordinates, at the precision of their context."""

    @abstractmethod
    def _matrix(self, left: Array, right: Array) -> Array: ...

    @abstractmethod
    def _check_domain(self, points: Array) -> None: ...


def _check_ball(points: Array, radius: float) -> None:
    longest = np.linalg.norm(points / radius, axis=1).max(initial=0)
    if longest > 1 + ROUNDING:
        raise InputError(
            f"A point has norm {longest * radius:.17g}, outside the kernel's declared radius {radius}. "
            "Declare a larger radius, or scale the points."
        )


@dataclass(frozen=True)
class Linear(Kernel):
    """The linear kernel, k(x, z) = ⟨x, z⟩, on the ball ‖x‖ ≤ radius.

    Args:
        radius: The largest norm of a point. It is κ.

    Raises:
        InputError: If the radius is not positive, or the kernel is called on a point outside the ball.

    Example:
        >>> Linear(radius=5)([[3, 4]], [[1, 0], [0, 1]]).tolist()
        [[3.0, 4.0]]
    """

    radius: float

    def __post_init__(self) -> None:
        require_positive(radius=self.radius)

    @property
    def kappa_squared(self) -> Fraction:
        return Fraction(self.radius) ** 2

    def precise(self, x: Sequence[Any], z: Sequence[Any]) -> Any:
        return x[0].context.fdot(x, z)

    def _matrix(self, left: Array, right: Array) -> Array:
        return left @ right.T

    def _check_domain(self, points: Array) -> None:
        _check_ball(points, self.radius)


@dataclass(frozen=True)
class Polynomial(Kernel):
    """The polynomial kernel, k(x, z) = (⟨x, z⟩ + offset)^degree, on the ball ‖x‖ ≤ radius.

    Args:
        degree: A whole number from 1 up.
        radius: The largest norm of a point.
        offset: At least 0, so that the kernel is positive semidefinite.

    Raises:
        InputError: If an argument is out of range, or the kernel is called on a point outside the ball.

    Example:
        >>> Polynomial(degree=2, radius=3).kappa
        10.0
    """

    degree: int
    radius: float
    offset: float = 1.0

    def __post_init__(self) -> None:
        require_positive(radius=self.radius)
        if not (isinstance(self.degree, int | np.integer) and self.degree >= 1):
            raise InputError(f"degree must be an integer of at least 1, not {self.degree}.")
        if not 0 <= self.offset < math.inf:
            raise InputError(
                f"offset must be finite and at least 0, not {self.offset}: "
                "a negative one gives a kernel that is not positive semidefinite."
            )

    @property
    def kappa_squared(self) -> Fraction:
        return (Fraction(self.radius) ** 2 + Fraction(self.offset)) ** int(self.degree)

    def precise(self, x: Sequence[Any], z: Sequence[Any]) -> Any:
        return (x[0].context.fdot(x, z) + self.offset) ** int(self.degree)

    def _matrix(self, left: Array, right: Array) -> Array:
        return (left @ right.T + self.offset) ** self.degree

    def _check_domain(self, points: Array) -> None:
        _check_ball(points, self.radius)


@dataclass(frozen=True)
class _Stationary(Kernel):
    """A function of x − z, so that k(x, x) = variance everywhere."""

    bandwidth: float = 1.0
    variance: float = 1.0

    def __post_init__(self) -> None:
        require_positive(bandwidth=self.bandwidth, variance=self.variance)

    @property
    def kappa_squared(self) -> Fraction:
        return Fraction(self.variance)

    def _check_domain(self, points: Array) -> None:
        """Accept every point, since the domain is the whole space."""

    def _precise_distance(self, x: Sequence[Any], z: Sequence[Any], order: int) -> Any:
        return x[0].context.norm([a - b for a, b in zip(x, z, strict=True)], order) / self.bandwidth


class Gaussian(_Stationary):
    """The Gaussian kernel, k(x, z) = variance · exp(−‖x − z‖²/(2 bandwidth²)).

    Args:
        bandwidth: The length scale.
        variance: The value of k(x, x), which is κ².

    Raises:
        InputError: If an argument is not a positive, finite number.

    Example:
        >>> Gaussian(bandwidth=1)([0], [0, 1]).round(4).tolist()
        [[1.0, 0.6065]]
    """

    def precise(self, x: Sequence[Any], z: Sequence[Any]) -> Any:
        return self.variance * x[0].context.exp(-(self._precise_distance(x, z, 2) ** 2) / 2)

    def _matrix(self, left: Array, right: Array) -> Array:
        # cdist subtracts before it squares, so repeated points are at distance exactly 0.
        return self.variance * np.exp(-0.5 * (cdist(left, right) / self.bandwidth) ** 2)


class Laplacian(_Stationary):
    """The Laplacian kernel, k(x, z) = variance · exp(−‖x − z‖₁/bandwidth), as in scikit-learn.

    Args:
        bandwidth: The length scale.
        variance: The value of k(x, x), which is κ².

    Raises:
        InputError: If an argument is not a positive, finite number.

    Example:
        >>> Laplacian(bandwidth=1)([0], [0, 1]).round(4).tolist()
        [[1.0, 0.3679]]
    """

    def precise(self, x: Sequence[Any], z: Sequence[Any]) -> Any:
        return self.variance * x[0].context.exp(-self._precise_distance(x, z, 1))

    def _matrix(self, left: Array, right: Array) -> Array:
        return self.variance * np.exp(-cdist(left, right, "cityblock") / self.bandwidth)


@dataclass(frozen=True)
class Matern(_Stationary):
    """The Matérn kernel, k(x, z) = variance · 2 (r/2)^ν K_ν(r)/Γ(ν), where r = √(2ν) ‖x − z‖/bandwidth.

    Args:
        bandwidth: The length scale.
        variance: The value of k(x, x), which is κ².
        nu: The smoothness ν. At 0.5 the kernel is exponential, and it tends to `Gaussian` as ν grows.

    Raises:
        InputError: If an argument is not a positive, finite number, or `nu` is above 30.

    Example:
        >>> Matern(nu=0.5)([0], [0, 1]).round(4).tolist()
        [[1.0, 0.3679]]
    """

    nu: float = 1.5

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < self.nu <= MAX_SMOOTHNESS:
            raise InputError(
                f"nu must be above 0 and at most {MAX_SMOOTHNESS}, not {self.nu}. "
                "For a smoother kernel use Gaussian, its limit."
            )

    def precise(self, x: Sequence[Any], z: Sequence[Any]) -> Any:
        mp = x[0].context
        nu = mp.mpf(self.nu)
        r = mp.sqrt(2 * nu) * self._precise_distance(x, z, 2)
        shape = 2 * (r / 2) ** nu * mp.besselk(nu, r) / mp.gamma(nu) if r else mp.mpf(1)
        return self.variance * shape

    def _matrix(self, left: Array, right: Array) -> Array:
        r = math.sqrt(2 * self.nu) * cdist(left, right) / self.bandwidth
        with np.errstate(invalid="ignore", over="ignore"):
            shape = 2 * (r / 2) ** self.nu * special.kv(self.nu, r) / math.gamma(self.nu)
        # The product is 0·∞ at both ends: its limit is 1 as r → 0, and 0 as r → ∞.
        return self.variance * np.where(np.isfinite(shape), np.minimum(shape, 1), r < 1)


def require_semidefinite(eigenvalues: NDArray[np.floating[Any]]) -> None:
    """Refuse a Gram matrix whose least eigenvalue is more negative than rounding explains."""
    if eigenvalues.min() < -ROUNDING * len(eigenvalues) * np.abs(eigenvalues).max():
        raise InputError(
            f"The kernel is not positive semidefinite: its Gram matrix has the eigenvalue "
            f"{eigenvalues.min():.3g}, so no stability bound applies. Use a matrix of inner products."
        )


class Gram(Kernel):
    """A kernel given by its values, k(i, j) = matrix[i, j]. The points are the rows' indices, from 0.

    Args:
        matrix: A symmetric, positive semidefinite matrix. Its largest diagonal entry is κ².

    Raises:
        InputError: If the matrix is not such a one, by more than rounding explains.

    Example:
        >>> kernel = Gram([[4, 1], [1, 2]])
        >>> kernel([0], [0, 1]).tolist(), kernel.kappa
        ([[4.0, 1.0]], 2.0)
    """

    def __init__(self, matrix: ArrayLike) -> None:
        given = finite_array(matrix, "Gram matrix")
        if given.ndim != 2 or given.shape[0] != given.shape[1] or not given.size:
            raise InputError(f"A Gram matrix must be square and not empty; this one has shape {given.shape}.")
        if np.abs(given - given.T).max() > ROUNDING * len(given) * np.abs(given).max():
            raise InputError("The Gram matrix is not symmetric. Give k(x_i, x_j) for one list of points.")
        self.matrix: Array = given / 2 + given.T / 2
        self.matrix.flags.writeable = False
        require_semidefinite(np.linalg.eigvalsh(self.matrix))

    def __repr__(self) -> str:
        return f"Gram({self.matrix.tolist()})"

    @property
    def kappa_squared(self) -> Fraction:
        return Fraction(self.matrix.diagonal().max())

    def precise(self, x: Sequence[Any], z: Sequence[Any]) -> Any:
        return x[0].context.mpf(self.matrix[int(x[0]), int(z[0])])

    def _matrix(self, left: Array, right: Array) -> Array:
        return np.asarray(self.matrix[np.ix_(left[:, 0].astype(int), right[:, 0].astype(int))])

    def _check_domain(self, points: Array) -> None:
        if points.shape[1] != 1 or not np.isin(points, np.arange(len(self.matrix))).all():
            raise InputError(
                f"The points of this Gram kernel are its row indices, 0 to {len(self.matrix) - 1}. "
                "Pass a flat list of those."
            )
