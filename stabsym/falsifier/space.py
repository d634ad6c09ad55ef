"""The space of cases: how each part of a case is drawn, moved by the optimiser, and rounded."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from decimal import ROUND_DOWN, Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from hypothesis import strategies as st

from stabsym.falsifier.arithmetic import Array, Values
from stabsym.falsifier.strategies import kernels, point_sets
from stabsym.kernel.kernels import Kernel

Case = dict[str, Any]
"""Named numbers and lists of numbers. A float means the decimal that it prints as."""

_DIGITS = (1, 2, 3, 4, 6, 9, 14)


@dataclass(frozen=True)
class Axis(ABC):
    """One named part of a case. The optimiser sees it as coordinates in a box."""

    name: str

    @abstractmethod
    def box(self) -> list[tuple[float, float]]: ...

    @abstractmethod
    def decode(self, coordinates: Array) -> Array:
        """Values from coordinates, for a batch."""

    @abstractmethod
    def strategy(self) -> st.SearchStrategy[Any]:
        """Coordinates of one case."""

    @abstractmethod
    def roundings(self, value: Any) -> list[Any]:
        """Admissible stand-ins for one entry of this part, from the simplest to the most faithful."""


def _grid(low: float, high: float) -> st.SearchStrategy[float]:
    ends = [low, high] * 4
    return st.sampled_from([(low + high) / 2, *ends, *np.linspace(low, high, 25).tolist()])


@dataclass(frozen=True)
class Scale(Axis):
    """A positive number, searched through its logarithm."""

    low: float
    high: float

    def box(self) -> list[tuple[float, float]]:
        return [(math.log(self.low), math.log(self.high))]

    def decode(self, coordinates: Array) -> Array:
        return np.asarray(np.clip(np.exp(coordinates[:, 0]), self.low, self.high))

    def strategy(self) -> st.SearchStrategy[Any]:
        low, high = self.box()[0]
        # Half of the draws stay near 1, where most claims change from loose to tight.
        centre = min(max(0, low), high)
        return st.tuples(_grid(low, high) | _grid(max(low, centre - 3), min(high, centre + 3)))

    def roundings(self, value: float) -> list[Any]:
        decade = round(math.log10(value))
        powers = [10.0**n for n in sorted(range(min(decade, 0) - 1, max(decade, 0) + 2), key=abs)]
        rounded = [float(f"{value:.{digits}g}") for digits in _DIGITS]
        return [number for number in [*powers, *rounded] if self.low <= number <= self.high] + [value]


class Count(Scale):
    """A positive integer."""

    def decode(self, coordinates: Array) -> Array:
        return np.round(super().decode(coordinates))

    def roundings(self, value: float) -> list[Any]:
        small = [n for n in (1, 2, 3, 4, 5) if self.low <= n <= min(value, self.high)]
        return small + [round(number) for number in super().roundings(value)]


@dataclass(frozen=True)
class Levels(Axis):
    """A list of numbers in an interval."""

    size: int
    low: float = -1.0
    high: float = 1.0

    def box(self) -> list[tuple[float, float]]:
        return [(self.low, self.high)] * self.size

    def decode(self, coordinates: Array) -> Array:
        return coordinates

    def strategy(self) -> st.SearchStrategy[Any]:
        return st.tuples(*[_grid(self.low, self.high)] * self.size)

    def roundings(self, value: float) -> list[Any]:
        simple = [0.0, self.high, self.low, 1.0, 0.5, -0.5]
        rounded = [float(f"{value:.{digits}g}") for digits in _DIGITS]
        return [number for number in [*simple, *rounded] if self.low <= number <= self.high] + [value]


@dataclass(frozen=True)
class Picks(Axis):
    """A list of numbers, each one of a few."""

    size: int
    options: tuple[float, ...]

    def box(self) -> list[tuple[float, float]]:
        return [(-0.49, len(self.options) - 0.51)] * self.size

    def decode(self, coordinates: Array) -> Array:
        return np.asarray(np.array(self.options, dtype=float)[np.round(coordinates).astype(int)])

    def strategy(self) -> st.SearchStrategy[Any]:
        return st.tuples(*[st.integers(0, len(self.options) - 1)] * self.size)

    def roundings(self, value: float) -> list[Any]:
        return list(self.options[: self.options.index(value) + 1])


@dataclass(frozen=True)
class Points(Axis):
    """Points of the unit ball.

    The ball is folded by a sine, so that its surface, where worst cases lie, is smooth to the optimiser.
    """

    size: int
    dimension: int

    @property
    def _free(self) -> Array:
        return np.ones((self.size, self.dimension), dtype=bool)

    def box(self) -> list[tuple[float, float]]:
        return [(-2.0, 2.0)] * int(self._free.sum())

    def decode(self, coordinates: Array) -> Array:
        rows = np.zeros((len(coordinates), self.size, self.dimension))
        rows[:, self._free] = coordinates
        return np.asarray(rows * np.sinc(np.linalg.norm(rows, axis=-1, keepdims=True) / np.pi))

    def _encode(self, rows: Array) -> Array:
        lengths = np.minimum(np.linalg.norm(rows, axis=-1, keepdims=True), 1)
        return np.asarray((rows / np.sinc(np.arcsin(lengths) / np.pi))[self._free])

    def strategy(self) -> st.SearchStrategy[Any]:
        return point_sets(self.size, self.dimension).map(self._encode)

    def roundings(self, value: list[float]) -> list[Any]:
        zero = [0.0] * self.dimension
        on_an_axis = [[first, *zero[1:]] for first in (1.0, -1.0, 0.5, -0.5)]
        rounded = [[round(entry, digits) + 0.0 for entry in value] for digits in (0, *_DIGITS)]
        inside = [row for row in rounded if sum(Fraction(repr(entry)) ** 2 for entry in row) <= 1]
        cut = [[_cut(entry, digits) for entry in value] for digits in _DIGITS]
        short = sorted([*inside, *cut[:-1]], key=lambda row: len(repr(row)))
        return [zero, *on_an_axis, *short, cut[-1]]


def _cut(number: float, digits: int) -> float:
    """Rounded towards 0 and then some, so that a point of the ball stays in it."""
    return float(Decimal(number * (1 - 1e-15)).quantize(Decimal(10) ** -digits, ROUND_DOWN)) + 0.0


class Features(Points):
    """The rows of a Gram matrix's triangular factor.

    On finitely many points every kernel is the linear kernel of such rows, so they reach every kernel,
    and a counterexample is positive semidefinite however it is rounded.
    """

    @property
    def _free(self) -> Array:
        return np.tri(self.size, self.dimension, dtype=bool)

    def strategy(self) -> st.SearchStrategy[Any]:
        from_kernels = st.builds(_unit_gram, kernels(), point_sets(self.size, 2))
        from_factors = st.one_of(point_sets(self.size, rank) for rank in (1, 2, self.size))
        return (from_factors.map(lambda rows: rows @ rows.T) | from_kernels).map(self._factor)

    def _factor(self, gram: Array) -> Array:
        eigenvalues, vectors = np.linalg.eigh(gram)
        triangle = np.linalg.qr((vectors * np.sqrt(np.maximum(eigenvalues, 0))).T, mode="r")
        return self._encode(triangle.T)


def _unit_gram(kernel: Kernel, rows: Array) -> Array:
    return kernel(rows, rows) / float(kernel.kappa_squared)


@dataclass(frozen=True)
class Space:
    axes: tuple[Axis, ...]

    @cached_property
    def box(self) -> Array:
        """The lower and the upper end of each coordinate, as two rows."""
        return np.array([ends for axis in self.axes for ends in axis.box()]).T

    @cached_property
    def _owners(self) -> list[Axis]:
        return [axis for axis in self.axes for _ in axis.box()]

    @cached_property
    def _slices(self) -> list[slice]:
        ends = np.cumsum([0] + [len(axis.box()) for axis in self.axes])
        return [slice(ends[n], ends[n + 1]) for n in range(len(self.axes))]

    @cached_property
    def smooth(self) -> Array:
        """Which coordinates have a gradient."""
        continuous = np.array([not isinstance(axis, Count | Picks) for axis in self._owners])
        return np.asarray(continuous & (self.box[0] < self.box[1]))

    @cached_property
    def scales(self) -> Array:
        """Which coordinates a formula can mention."""
        return np.array([isinstance(axis, Scale) for axis in self._owners])

    def decode(self, coordinates: Array) -> Values:
        parts = zip(self.axes, self._slices, strict=True)
        return {axis.name: axis.decode(coordinates[:, part]) for axis, part in parts}

    def strategy(self) -> st.SearchStrategy[Array]:
        return st.tuples(*(axis.strategy() for axis in self.axes)).map(np.concatenate)

    def case(self, coordinates: Array) -> Case:
        """The admissible case nearest to these coordinates."""
        decoded = {name: value[0].tolist() for name, value in self.decode(coordinates[None]).items()}
        return self.assemble([options[-1] for options in self.roundings(decoded)])

    def roundings(self, case: Case) -> list[list[Any]]:
        """The stand-ins for each entry of the case."""
        return [
            axis.roundings(entry)
            for axis in self.axes
            for entry in ([case[axis.name]] if isinstance(axis, Scale) else case[axis.name])
        ]

    def assemble(self, entries: list[Any]) -> Case:
        """A case from its entries, in the order of `roundings`."""
        rest = iter(entries)
        return {
            axis.name: [next(rest) for _ in range(axis.size)]
            if isinstance(axis, Levels | Picks | Points)
            else next(rest)
            for axis in self.axes
        }


def batch_of(case: Case) -> Values:
    return {name: np.array([value], dtype=float) for name, value in case.items()}
