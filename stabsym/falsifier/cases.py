"""Cases, and the space that the search draws them from.

A case has two namespaces. Its `quantities` are the numbers that a formula can mention, such as m and λ. Its
`data` are lists, such as the atoms' inputs. An axis says how one of either is drawn, moved and rounded.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_DOWN, Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from hypothesis import strategies as st
from numpy.typing import NDArray

from stabsym.falsifier.strategies import kernels, point_sets
from stabsym.kernel.kernels import Kernel

Array = NDArray[Any]
Values = dict[str, Array]
"""Arrays by name. The first axis of each runs over the cases of a batch."""
PRECISIONS = (1, 2, 3, 4, 6, 9, 14)
"""The numbers of digits that rounding tries."""


@dataclass(frozen=True)
class Case:
    """One setting of an adversary's axes. A float means the decimal that it prints as."""

    quantities: dict[str, float]
    data: dict[str, list[Any]]


@dataclass(frozen=True)
class Batch:
    """Many cases in doubles, which NumPy evaluates together. `batch["m"]` is a quantity."""

    quantities: Values
    data: Values

    @classmethod
    def of(cls, *cases: Case) -> "Batch":
        def stacked(parts: Sequence[dict[str, Any]]) -> Values:
            return {name: np.array([part[name] for part in parts], float) for name in parts[0]}

        return cls(stacked([case.quantities for case in cases]), stacked([case.data for case in cases]))

    def __len__(self) -> int:
        return len(self.quantities["m"])

    def __getitem__(self, name: str) -> Array:
        return self.quantities[name]

    def case(self, index: int) -> Case:
        parts = self.quantities, self.data
        return Case(*({name: values[index].tolist() for name, values in part.items()} for part in parts))

    def cases(self) -> list[Case]:
        return [self.case(index) for index in range(len(self))]

    def select(self, which: Array) -> "Batch":
        return Batch(*({name: v[which] for name, v in part.items()} for part in (self.quantities, self.data)))


def column(per_case: Array, dimensions: int) -> Array:
    """Shape one number for each case, so that it broadcasts against an array with that many dimensions."""
    return per_case.reshape((-1,) + (1,) * (dimensions - 1))


@dataclass(frozen=True)
class Axis(ABC):
    """One named part of a case. The optimiser sees it as coordinates in a box."""

    name: str

    @abstractmethod
    def box(self) -> list[tuple[float, float]]:
        """Return the range of each of its coordinates."""

    @abstractmethod
    def decode(self, coordinates: Array, earlier: Values) -> Array:
        """Turn a batch's coordinates into values, given the quantities of the axes before."""

    @abstractmethod
    def strategy(self) -> st.SearchStrategy[Any]:
        """Return the Hypothesis strategy for one case's coordinates."""

    @abstractmethod
    def roundings(self, value: Any) -> list[Any]:
        """Return admissible stand-ins for one entry, from the simplest to the most faithful."""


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

    def decode(self, coordinates: Array, earlier: Values) -> Array:
        return np.asarray(np.minimum(np.maximum(np.exp(coordinates[:, 0]), self.low), self.high))

    def strategy(self) -> st.SearchStrategy[Any]:
        low, high = self.box()[0]
        # Half of the draws stay near 1, where most claims change from loose to tight.
        centre = min(max(0, low), high)
        return st.tuples(_grid(low, high) | _grid(max(low, centre - 3), min(high, centre + 3)))

    def roundings(self, value: float) -> list[Any]:
        decade = round(math.log10(value))
        powers = [10.0**n for n in sorted(range(min(decade, 0) - 1, max(decade, 0) + 2), key=abs)]
        rounded = [float(f"{value:.{digits}g}") for digits in PRECISIONS]
        return [number for number in [*powers, *rounded] if self.low <= number <= self.high] + [value]


class Count(Scale):
    """A positive integer."""

    def decode(self, coordinates: Array, earlier: Values) -> Array:
        return np.round(super().decode(coordinates, earlier))

    def roundings(self, value: float) -> list[Any]:
        small = [n for n in (1, 2, 3, 4, 5) if self.low <= n <= min(value, self.high)]
        return small + [round(number) for number in super().roundings(value)]


class Width(Count):
    """A number of features. A second coordinate can tie it to m, where least squares is at its worst."""

    def box(self) -> list[tuple[float, float]]:
        return [*super().box(), (0.0, 20.0)]

    def decode(self, coordinates: Array, earlier: Values) -> Array:
        offset = np.round(coordinates[:, 1]) - 1
        tied = (offset <= 1) & (earlier["m"] <= self.high)
        return np.where(
            tied, np.clip(earlier["m"] + offset, self.low, self.high), super().decode(coordinates, {})
        )

    def strategy(self) -> st.SearchStrategy[Any]:
        return st.tuples(super().strategy(), st.integers(0, 20)).map(lambda pair: (*pair[0], 20 - pair[1]))


class Chance(Scale):
    """A probability below 1, searched through ln ln(1/δ), so that ½ and 10⁻¹⁰⁰ both come up often."""

    def box(self) -> list[tuple[float, float]]:
        return [(-math.log(-math.log(self.low)), -math.log(-math.log(self.high)))]

    def decode(self, coordinates: Array, earlier: Values) -> Array:
        return super().decode(-np.exp(-coordinates), earlier)


@dataclass(frozen=True)
class Levels(Axis):
    """A list of numbers in an interval."""

    size: int
    low: float = -1.0
    high: float = 1.0

    def box(self) -> list[tuple[float, float]]:
        return [(self.low, self.high)] * self.size

    def decode(self, coordinates: Array, earlier: Values) -> Array:
        return coordinates

    def strategy(self) -> st.SearchStrategy[Any]:
        return st.tuples(*[_grid(self.low, self.high)] * self.size)

    def roundings(self, value: float) -> list[Any]:
        simple = [0.0, self.high, self.low, 1.0, 0.5, -0.5]
        rounded = [float(f"{value:.{digits}g}") for digits in PRECISIONS]
        return [number for number in [*simple, *rounded] if self.low <= number <= self.high] + [value]


@dataclass(frozen=True)
class Quantiles(Levels):
    """A list of three-digit numbers with these evenly spaced quantiles. A repeated one is drawn often."""

    quantiles: tuple[float, ...] = ()

    @classmethod
    def of(cls, name: str, size: int, quantiles: tuple[float, ...]) -> "Quantiles":
        return cls(name, size, quantiles[0], quantiles[-1], quantiles)

    def box(self) -> list[tuple[float, float]]:
        return [(0.0, len(self.quantiles) - 1.0)] * self.size

    def decode(self, coordinates: Array, earlier: Values) -> Array:
        values = np.interp(coordinates, range(len(self.quantiles)), self.quantiles)
        return np.reshape([float(f"{each:.3g}") for each in values.ravel().tolist()], values.shape)

    def strategy(self) -> st.SearchStrategy[Any]:
        return st.tuples(
            *[st.integers(0, 2 * len(self.quantiles) - 2).map(lambda half: half / 2)] * self.size
        )

    def roundings(self, value: float) -> list[Any]:
        commonest = sorted(dict.fromkeys(self.quantiles), key=lambda each: -self.quantiles.count(each))
        return [*map(float, commonest[:3]), *(float(f"{value:.{digits}g}") for digits in (1, 2)), value]


@dataclass(frozen=True)
class Picks(Axis):
    """A list of numbers, each one of a few."""

    size: int
    options: tuple[float, ...]

    def box(self) -> list[tuple[float, float]]:
        return [(-0.49, len(self.options) - 0.51)] * self.size

    def decode(self, coordinates: Array, earlier: Values) -> Array:
        return np.asarray(np.array(self.options, dtype=float)[np.round(coordinates).astype(int)])

    def strategy(self) -> st.SearchStrategy[Any]:
        return st.tuples(*[st.integers(0, len(self.options) - 1)] * self.size)

    def roundings(self, value: float) -> list[Any]:
        return list(dict.fromkeys(self.options))


def label_axis(atoms: int, classes: bool) -> Axis:
    """Return the axis of the atoms' labels: the classes ±1, or else shares of B."""
    return Picks("y", atoms, (1, -1)) if classes else Levels("y", atoms)


@dataclass(frozen=True)
class Points(Axis):
    """Points of the unit ball.

    The ball is folded by a sine, so that its surface, where worst cases lie, is smooth to the optimiser.
    """

    size: int
    dimension: int

    @cached_property
    def _free(self) -> Array:
        return np.ones((self.size, self.dimension), dtype=bool)

    def box(self) -> list[tuple[float, float]]:
        return [(-2.0, 2.0)] * int(self._free.sum())

    def decode(self, coordinates: Array, earlier: Values) -> Array:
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
        rounded = [[round(entry, digits) + 0.0 for entry in value] for digits in (0, *PRECISIONS)]
        inside = [row for row in rounded if sum(Fraction(repr(entry)) ** 2 for entry in row) <= 1]
        cut = [[_cut(entry, digits) for entry in value] for digits in PRECISIONS]
        short = sorted([*inside, *cut[:-1]], key=lambda row: len(repr(row)))
        return [zero, *on_an_axis, *short, cut[-1]]


def _cut(number: float, digits: int) -> float:
    """Round a coordinate towards 0, so that a point of the ball stays in it."""
    return float(Decimal(number * (1 - 1e-15)).quantize(Decimal(10) ** -digits, ROUND_DOWN)) + 0.0


class Features(Points):
    """The rows of a Gram matrix's triangular factor.

    On finitely many points every kernel is the linear kernel of such rows, so they reach every kernel,
    and a counterexample is positive semidefinite however it is rounded.
    """

    @cached_property
    def _free(self) -> Array:
        return np.tri(self.size, self.dimension, dtype=bool)

    def strategy(self) -> st.SearchStrategy[Any]:
        from_kernels = st.builds(_unit_gram, kernels(), point_sets(self.size, 2))
        from_factors = st.one_of([point_sets(self.size, rank) for rank in (1, 2, self.size)])
        return (from_factors.map(lambda rows: rows @ rows.T) | from_kernels).map(self._factor)

    def _factor(self, gram: Array) -> Array:
        eigenvalues, vectors = np.linalg.eigh(gram)
        return self._encode(np.linalg.qr((vectors * np.sqrt(np.maximum(eigenvalues, 0))).T).R.T)


class RegularizedFeatures(Features):
    """Each row is also shortened by a power of λ/κ², where that is below 1.

    For small λ the worst points have a length near √λ. This way a worst dataset stays one as λ moves.
    """

    def box(self) -> list[tuple[float, float]]:
        return super().box() + [(-0.5, 1.0)] * self.size

    def decode(self, coordinates: Array, earlier: Values) -> Array:
        unit = np.minimum(earlier["lambda"] / earlier["kappa"] ** 2, 1)[:, None]
        lengths = unit ** np.maximum(coordinates[:, -self.size :], 0)
        return np.asarray(super().decode(coordinates[:, : -self.size], earlier) * lengths[..., None])

    def strategy(self) -> st.SearchStrategy[Any]:
        # The first row keeps its length, since it is the test point.
        powers = st.sampled_from([0.0, 0.5]).map(lambda power: [0.0] + [power] * (self.size - 1))
        return st.tuples(super().strategy(), powers).map(np.concatenate)


def _unit_gram(kernel: Kernel, rows: Array) -> Array:
    return kernel(rows, rows) / float(kernel.kappa_squared)


@dataclass(frozen=True)
class Space:
    """All cases of some axes. Each Scale is a quantity of a case, and each other axis a list in its data."""

    axes: tuple[Axis, ...]

    @cached_property
    def scales(self) -> dict[str, Scale]:
        return {axis.name: axis for axis in self.axes if isinstance(axis, Scale)}

    @cached_property
    def box(self) -> Array:
        """The lower and the upper end of each coordinate, as two rows."""
        return np.array([ends for axis in self.axes for ends in axis.box()]).T

    @cached_property
    def is_smooth(self) -> Array:
        """Which coordinates have a gradient."""
        continuous = [not isinstance(axis, Count | Picks) for axis in self.axes for _ in axis.box()]
        return np.asarray(continuous & (self.box[0] < self.box[1]))

    @cached_property
    def is_scale(self) -> Array:
        """Which coordinates belong to a quantity."""
        return np.array([isinstance(axis, Scale) for axis in self.axes for _ in axis.box()])

    @cached_property
    def _slices(self) -> list[slice]:
        ends = np.cumsum([0] + [len(axis.box()) for axis in self.axes])
        return [slice(ends[n], ends[n + 1]) for n in range(len(self.axes))]

    def start(self, name: str) -> int:
        """Return the place of a quantity's first coordinate."""
        return int(self._slices[self.axes.index(self.scales[name])].start)

    def strategy(self) -> st.SearchStrategy[Array]:
        return st.tuples(*(axis.strategy() for axis in self.axes)).map(np.concatenate)

    def scattered(self, random: np.random.Generator, count: int) -> Array:
        """Draw the coordinates of that many cases uniformly. Hypothesis's own draws favour the edges."""
        low, high = self.box
        return random.uniform(low, high, (count, len(low)))

    def decode(self, coordinates: Array) -> Batch:
        batch = Batch({}, {})
        for axis, part in zip(self.axes, self._slices, strict=True):
            values = batch.quantities if isinstance(axis, Scale) else batch.data
            values[axis.name] = axis.decode(coordinates[:, part], batch.quantities)
        return batch

    def case(self, coordinates: Array) -> Case:
        """Return the admissible case that is nearest to these coordinates."""
        decoded = self.decode(coordinates[None]).case(0)
        return self.assemble([options[-1] for options in self.roundings(decoded)])

    def roundings(self, case: Case) -> list[list[Any]]:
        """Return the stand-ins for each entry of the case, up to the entry itself."""
        found = []
        for axis in self.axes:
            for entry in [case.quantities[axis.name]] if isinstance(axis, Scale) else case.data[axis.name]:
                options = axis.roundings(entry)
                found.append(options[: options.index(entry) + 1] if entry in options else options)
        return found

    def assemble(self, entries: list[Any]) -> Case:
        """Build a case from its entries, in the order of `roundings`."""
        rest, case = iter(entries), Case({}, {})
        for axis in self.axes:
            if isinstance(axis, Levels | Picks | Points):
                case.data[axis.name] = [next(rest) for _ in range(axis.size)]
            else:
                case.quantities[axis.name] = next(rest)
        return case
