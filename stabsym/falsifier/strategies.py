"""Hypothesis strategies for kernels, Gram matrices, datasets and neighbouring datasets.

Every draw is an integer below 100. Examples then come in round numbers, and depend on the seed
alone: into wider draws Hypothesis mixes the literals of whichever modules happen to be imported.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from hypothesis import strategies as st
from numpy.typing import NDArray

from stabsym.core.errors import InputError
from stabsym.kernel.kernels import Gaussian, Kernel, Laplacian, Linear, Matern, Polynomial, require_positive

Array = NDArray[np.float64]
MAX_ROWS = 99
MAX_FEATURES = 20

_SCALES = st.sampled_from([1.0, 0.5, 2.0, 0.1, 10.0, 0.01, 100.0])
# The ends come thrice, since worst cases lie there.
_SHARES = st.sampled_from([0.0, 1.0, -1.0] * 3 + [sign * n / 10 for n in range(1, 10) for sign in (1, -1)])


@dataclass(frozen=True)
class Dataset:
    """Inputs, one in each row of X, and their labels."""

    X: Array
    y: Array


@dataclass(frozen=True)
class NeighbouringDatasets:
    """Two datasets that differ at most in row `index`, and a point on which to compare their fits."""

    first: Dataset
    second: Dataset
    index: int
    test: Dataset


def kernels(radius: float = 1.0) -> st.SearchStrategy[Kernel]:
    """Draw linear, polynomial, Gaussian, Laplacian and Matérn kernels.

    Args:
        radius: Each kernel's `kappa` holds for inputs of at most this norm.

    Returns:
        A Hypothesis strategy of kernels.

    Raises:
        InputError: If the radius is not a positive number.

    Example:
        >>> from hypothesis import given, settings
        >>> @settings(max_examples=5, database=None, deadline=None)
        ... @given(kernels())
        ... def test_kappa(kernel):
        ...     assert kernel([[0.6, 0.8]], [[0.6, 0.8]])[0, 0] <= kernel.kappa**2 * (1 + 1e-12)
        >>> test_kappa()
    """
    require_positive(radius=radius)
    return st.one_of(
        st.just(Linear(radius)),
        st.builds(Polynomial, st.integers(1, 4), st.just(radius), st.sampled_from([1.0, 0.0, 0.5, 10.0])),
        st.builds(Gaussian, _SCALES, _SCALES),
        st.builds(Laplacian, _SCALES, _SCALES),
        st.builds(Matern, _SCALES, _SCALES, st.sampled_from([1.5, 0.5, 2.5])),
    )


@cache
def _points(features: int) -> st.SearchStrategy[Array]:
    """Draw a point of the unit ball."""
    coordinates = st.tuples(*[_SHARES] * features).map(np.array)
    # The factor keeps the norm from rounding to more than 1.
    return coordinates.map(lambda x: x if x @ x <= 1 else x / (np.linalg.norm(x) * (1 + 2**-50)))


@cache
def point_sets(rows: int, features: int) -> st.SearchStrategy[Array]:
    """Draw that many points of the unit ball, as the rows of a matrix."""
    return st.tuples(*[_points(features)] * rows).map(np.array)


def _require_sizes(least: int, most: int, features: int = 1) -> None:
    if not 1 <= least <= most <= MAX_ROWS:
        raise InputError(f"Sizes from {least} to {most} cannot be drawn. Stay within 1 to {MAX_ROWS}.")
    if not 1 <= features <= MAX_FEATURES:
        raise InputError(f"{features} features cannot be drawn. Stay within 1 to {MAX_FEATURES}.")


def gram_matrices(min_size: int = 1, max_size: int = 8) -> st.SearchStrategy[Array]:
    """Draw positive semidefinite matrices of any rank and scale, singular ones included.

    Args:
        min_size, max_size: The range of the number of rows.

    Returns:
        A Hypothesis strategy of square NumPy arrays.

    Raises:
        InputError: If the sizes are not within 1 to 99.

    Example:
        >>> from hypothesis import given, settings
        >>> @settings(max_examples=5, database=None, deadline=None)
        ... @given(gram_matrices(2, 4))
        ... def test_cauchy_schwarz(matrix):
        ...     assert matrix[0, 1] ** 2 <= matrix[0, 0] * matrix[1, 1] * (1 + 1e-12)
        >>> test_cauchy_schwarz()
    """
    _require_sizes(min_size, max_size)

    @st.composite
    def matrices(draw: st.DrawFn) -> Array:
        size = draw(st.integers(min_size, max_size))
        factor = draw(point_sets(size, draw(st.integers(1, min(size, MAX_FEATURES)))))
        return np.asarray(draw(_SCALES) ** 2 * (factor @ factor.T))

    return matrices()


def datasets(
    min_size: int = 1, max_size: int = 8, *, features: int = 2, radius: float = 1.0, B: float = 1.0
) -> st.SearchStrategy[Dataset]:
    """Draw datasets whose rows often repeat, and often lie on the boundary of their domain.

    Args:
        min_size, max_size: The range of the number of rows.
        features: The number of columns.
        radius: The greatest norm of a row.
        B: Labels lie in [−B, B].

    Returns:
        A Hypothesis strategy of datasets, each with the arrays `X` and `y`.

    Raises:
        InputError: If the sizes are not within 1 to 99, features is above 20, or a scale is not positive.

    Example:
        >>> from hypothesis import given, settings
        >>> @settings(max_examples=5, database=None, deadline=None)
        ... @given(datasets(features=3, B=5))
        ... def test_domain(data):
        ...     assert data.X.shape == (len(data.y), 3) and abs(data.y).max() <= 5
        >>> test_domain()
    """
    _require_sizes(min_size, max_size, features)
    require_positive(radius=radius, B=B)

    @st.composite
    def tables(draw: st.DrawFn) -> Dataset:
        size = draw(st.integers(min_size, max_size))
        rows = draw(point_sets(draw(st.integers(1, size)), features))
        labels = np.array([draw(_SHARES) for _ in range(size)])
        return Dataset(radius * np.resize(rows, (size, features)), B * labels)

    return tables()


def neighbouring_datasets(
    min_size: int = 1, max_size: int = 8, *, features: int = 2, radius: float = 1.0, B: float = 1.0
) -> st.SearchStrategy[NeighbouringDatasets]:
    """Draw a dataset, the same with one row replaced, and a test point.

    Args:
        min_size, max_size, features, radius, B: As for `datasets`.

    Returns:
        A Hypothesis strategy of pairs. Each has the datasets `first`, `second` and `test`, and the `index`
        of the row that is replaced.

    Raises:
        InputError: If `datasets` refuses the arguments.

    Example:
        >>> from hypothesis import given, settings
        >>> @settings(max_examples=5, database=None, deadline=None)
        ... @given(neighbouring_datasets())
        ... def test_mean(pair):
        ...     assert abs(pair.first.y.mean() - pair.second.y.mean()) <= 2 / len(pair.first.y) + 1e-12
        >>> test_mean()
    """
    whole = datasets(min_size, max_size, features=features, radius=radius, B=B)
    single = datasets(1, 1, features=features, radius=radius, B=B)

    @st.composite
    def pairs(draw: st.DrawFn) -> NeighbouringDatasets:
        first, new = draw(whole), draw(single)
        index = draw(st.integers(0, len(first.y) - 1))
        second = Dataset(first.X.copy(), first.y.copy())
        second.X[index], second.y[index] = new.X[0], new.y[0]
        return NeighbouringDatasets(first, second, index, draw(single))

    return pairs()
