"""The regularization network (7) in mpmath, for small problems where doubles cannot decide."""

import math
from fractions import Fraction
from typing import Any

import mpmath
import numpy as np

from stabsym.core.errors import InputError
from stabsym.kernel.kernels import Kernel, labels_for, require_positive

MAX_POINTS = 500
MAX_DIGITS = 10_000


class PreciseNetwork:
    """The fit of a `RegularizationNetwork` at one λ, in mpmath numbers of any precision.

    Arithmetic on the results runs at the caller's precision, so do it inside `mpmath.workdps`.

    Args:
        kernel: A kernel such as `Gaussian()`.
        points: Up to 500 inputs, as rows. Integers, fractions and doubles are taken exactly.
        labels: A number for each point.
        lam: The regularization λ.
        digits: The digits that the results must have right, up to 10,000. Guard digits are added.

    Raises:
        InputError: If a value is out of range, or the kernel is not positive semidefinite at this precision.

    Example:
        >>> import mpmath
        >>> network = PreciseNetwork(stabsym.Linear(radius=1), [1, -1], [1, -1], lam=2)
        >>> mpmath.nstr(network.predict([1])[0], 30)
        '0.333333333333333333333333333333'
    """

    def __init__(self, kernel: Kernel, points: Any, labels: Any, lam: Any, digits: int = 50) -> None:
        m = len(labels_for(kernel.points(points), labels))
        require_positive(lam=lam, digits=digits)
        if m > MAX_POINTS or digits > MAX_DIGITS:
            raise InputError(
                f"High precision takes at most {MAX_POINTS} points and {MAX_DIGITS:,} digits, "
                f"not {m} and {digits:,}. Use RegularizationNetwork for larger problems."
            )
        self.kernel, self.lam, self.digits = kernel, lam, digits
        self.points, self.labels = self._rows(points), np.asarray(labels, dtype=object).tolist()
        # The solve loses the digits of the condition number, at most 1 + κ²/λ, and a squared norm
        # loses as many again. A distance is the root of such a square, which doubles what it needs.
        lost = math.ceil(mpmath.log10(1 + mpmath.mpmathify(kernel.kappa_squared) / mpmath.mpmathify(lam)))
        self._working_digits = 2 * (digits + lost) + 10
        mp = self._context()
        system, alpha = self._system(mp)
        try:
            solution = mp.cholesky_solve(system / alpha, [_number(mp, label) for label in self.labels])
        except ValueError as error:
            raise InputError(
                "The kernel is not positive semidefinite at this precision. A Gram matrix in doubles "
                "can miss by rounding: give its features to a Linear kernel instead."
            ) from error
        self.residuals: list[Any] = list(map(_as_mpf, solution))
        """y_i − f_S(x_i)."""
        self.coefficients: list[Any] = list(map(_as_mpf, solution / alpha))

    def predict(self, points: Any) -> list[Any]:
        """Return f_S(x) for each point."""
        return list(map(_as_mpf, self._predictions(self._context(), points)))

    @property
    def norm(self) -> Any:
        """‖f_S‖ in the kernel's Hilbert space."""
        mp = self._context()
        return _as_mpf(mp.sqrt(abs(self._inner(mp, self))))

    @property
    def loo_residuals(self) -> list[Any]:
        """y_i − f_{S∖i}(x_i), where removing a point keeps α = mλ."""
        mp = self._context()
        inverse = mp.inverse(self._system(mp)[0])
        return [_as_mpf(mp.convert(c) / inverse[i, i]) for i, c in enumerate(self.coefficients)]

    def replaced(self, index: int, point: Any, label: Any) -> "PreciseNetwork":
        """Return the network trained with (point, label) in place of example `index`."""
        if index not in range(len(self.labels)):
            raise InputError(f"The index must be from 0 to {len(self.labels) - 1}, not {index}.")
        points, labels = list(self.points), list(self.labels)
        points[index], labels[index] = self._rows([point])[0], label
        return PreciseNetwork(self.kernel, points, labels, self.lam, self.digits)

    def distance(self, other: "PreciseNetwork") -> Any:
        """Return ‖f − g‖ to a network with the same kernel: the left side of (11), if one point differs."""
        if other.kernel != self.kernel:
            raise InputError("Networks with different kernels have no distance. Give both the same kernel.")
        mp = self._context()
        square = self._inner(mp, self) - 2 * self._inner(mp, other) + other._inner(mp, other)
        return _as_mpf(mp.sqrt(abs(square)))

    def _context(self) -> Any:
        """Make a new mpmath context, so that no other thread can change its precision."""
        mp = mpmath.MPContext()
        mp.dps = self._working_digits
        return mp

    def _system(self, mp: Any) -> tuple[Any, Any]:
        """Return the matrix K + αI, and α = mλ."""
        alpha = len(self.labels) * _number(mp, self.lam)
        return self._matrix(mp, self.points, self.points) + alpha * mp.eye(len(self.labels)), alpha

    def _predictions(self, mp: Any, points: Any) -> Any:
        self.kernel(self.points[:1], points)  # Refuses points outside the domain, or of another dimension.
        return self._matrix(mp, self._rows(points), self.points) * mp.matrix(self.coefficients)

    def _inner(self, mp: Any, other: "PreciseNetwork") -> Any:
        return mp.fdot(self._predictions(mp, other.points), map(mp.convert, other.coefficients))

    def _matrix(self, mp: Any, left: list[list[Any]], right: list[list[Any]]) -> Any:
        rows, columns = (
            [[_number(mp, entry) for entry in point] for point in side] for side in (left, right)
        )
        return mp.matrix([[self.kernel.precise(x, z) for z in columns] for x in rows])

    @staticmethod
    def _rows(points: Any) -> list[list[Any]]:
        rows: list[list[Any]] = np.asarray(points, dtype=object).reshape(len(points), -1).tolist()
        return rows


def _as_mpf(number: Any) -> Any:
    """Convert a number of a private context to an ordinary mpmath number, with every digit."""
    return mpmath.mp.make_mpf(number._mpf_)


def _number(mp: Any, value: Any) -> Any:
    """Convert `value` to the working precision. mpmath's own form of a fraction fails in its functions."""
    if isinstance(value, Fraction):
        return mp.mpf(value.numerator) / value.denominator
    return mp.convert(value)
