"""Adversaries that really fit the algorithm to a few distinct points, and run the claim's own measurement.

There is one for each kind of data: two neighbouring datasets, one dataset, and a distribution, whose samples
are either all enumerated or drawn at random.

In a batch, a number of a measurement is an array whose last axis runs over the cases. A distribution's mean,
quantile or maximum puts its samples on a new first axis, and then reduces that axis.
"""

import itertools
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import cache
from types import SimpleNamespace
from typing import Any

import numpy as np
from scipy import special

from stabsym.falsifier.adversaries import Adversary, Estimate, Point
from stabsym.falsifier.algorithms import algorithms_for
from stabsym.falsifier.algorithms.base import Algorithm
from stabsym.falsifier.algorithms.black_box import BlackBox
from stabsym.falsifier.cases import Array, Axis, Batch, Case, Count, Levels, Scale
from stabsym.falsifier.claims import Claim, Subject
from stabsym.falsifier.climb import Effort
from stabsym.falsifier.formulas import ROUNDING, ratio
from stabsym.falsifier.measurements import (
    Counts,
    Dataset,
    Distribution,
    Fit,
    Measurement,
    Neighbours,
    Number,
    Rounding,
    Samples,
    Statistic,
    broken_stick,
)
from stabsym.falsifier.results import Simulation
from stabsym.falsifier.scripts import Code, Script, mp, vector

SCOUTS = 16
SCOUTING_SAMPLES, FRESH_SAMPLES = 60, 1000


def adversaries(claim: Claim, subject: Subject) -> Iterator[Adversary]:
    measurement, algorithms = claim.measurement, algorithms_for(claim, subject)
    for algorithm in algorithms:
        if isinstance(algorithm, BlackBox) and measurement.test_point_only:
            continue  # `shapes` has these cases, and many more.
        if measurement.on is Neighbours:
            yield OnNeighbours(algorithm, measurement)
        elif measurement.on is Dataset:
            yield OnDataset(algorithm, measurement)
        elif algorithm.takes_ties:
            yield from (
                Enumeration(algorithm, measurement, *shape) for shape in _shapes(algorithm, measurement)
            )
    # Simulation is slow, so it is only for the first learner, and for the table of losses.
    first = next(each for each in claim.subjects if (each.fit is None) == (subject.fit is None))
    if measurement.quantile and subject is first and not (algorithms[0].roughness or claim.constant):
        yield Sampling(algorithms[0], measurement)


def _shapes(algorithm: Algorithm, measurement: Measurement) -> list[tuple[int, int]]:
    """Return the numbers of atoms, each with the largest m, at which every sample can be afforded."""
    if measurement.all_outputs:
        return [(2, 8)] if algorithm.cost > 1 else [(2, 16), (3, 3)]
    if algorithm.roughness:
        return [(2, min(algorithm.sizes[0] + 7, 60)), (3, 3)]
    return [(2, 10)] if algorithm.cost > 1 else [(2, 60), (3, 6)]


class _BatchFits:
    """An algorithm's fit to a batch, as the function of a dataset's counts that a measurement calls."""

    def __init__(self, algorithm: Algorithm, batch: Batch, scored: int) -> None:
        self._algorithm, self._batch, self._scored = algorithm, batch, scored
        self._fits: dict[object, Fit] = {}
        self._largest = {name: np.zeros(len(batch)) for name in ("losses", "function", "labels")}

    def __call__(self, counts: Counts) -> Fit:
        stacked = np.empty((len(counts), *np.broadcast(self._batch["m"], *counts).shape))  # (atom, ..., case)
        for atom, count in enumerate(counts):  # This is several times quicker than `np.broadcast_arrays`.
            stacked[atom] = count
        if (key := (stacked.shape, stacked.tobytes())) not in self._fits:
            datasets = stacked.reshape(len(counts), -1, len(self._batch)).T
            fit = self._algorithm.fit(self._batch, np.ascontiguousarray(datasets), self._scored)
            fields = {name: np.ascontiguousarray(v.T) for name, v in vars(fit).items() if v is not None}
            for name in self._largest.keys() & fields.keys():
                self._largest[name] = np.maximum(self._largest[name], abs(fields[name]).max(axis=(0, 1)))
            self._fits[key] = Fit(**{name: v.reshape(-1, *stacked.shape[1:]) for name, v in fields.items()})
        return self._fits[key]

    def rounding(self) -> Rounding:
        """Return what doubles can have added to the fits so far."""
        algorithm, largest = self._algorithm, self._largest
        loss = algorithm.loss_error(self._batch)
        if algorithm.roughness:
            loss = loss + algorithm.roughness * largest["losses"]
        share = ROUNDING * algorithm.conditioning(self._batch)
        return Rounding(loss, share * largest["labels"], 2 * share * largest["function"], self._batch["m"])


class _RealFits(Adversary):
    method = "search"

    def __init__(
        self, algorithm: Algorithm, measurement: Measurement, atoms: int, datasets: int, *layout: Axis
    ) -> None:
        """`layout` has the axes that say how the atoms make up the data, which is that many `datasets`."""
        self.algorithm, self.measurement = algorithm, measurement
        self.title, self.definitions = algorithm.title, algorithm.definitions
        self.axes = *layout, *algorithm.scales, *algorithm.data_axes(atoms)
        self.symbols, self.in_doubles = tuple(measurement.symbols), algorithm.roughness > 0
        self.work = algorithm.cost * datasets * measurement.fits
        self.atoms, self._scored = atoms, 1 if measurement.test_point_only else atoms

    @abstractmethod
    def _data(self, fit: _BatchFits, batch: Batch) -> Any:
        """Lay out a batch's data, as the measurement takes it."""

    @abstractmethod
    def _exact_data(self, fit: Code, case: Case, script: Script) -> tuple[Code, list[Point]]:
        """Write the same for one case, and say what part each atom plays."""

    def effort(self, examples: int) -> Effort:
        if isinstance(self.algorithm, BlackBox) and self.algorithm.user.is_estimator:
            return Effort(starts=1, sweep=30, steps=2)  # Each of its fits takes milliseconds.
        return super().effort(examples)

    def measure(self, batch: Batch) -> Estimate:
        return self._measure(batch)[0]

    def _measure(self, batch: Batch) -> tuple[Estimate, Any]:
        fits, measurement = _BatchFits(self.algorithm, batch, self._scored), self.measurement
        data = self._data(fits, batch)
        symbols = {name: np.reshape(each(data), len(batch)) for name, each in measurement.symbols.items()}
        left = np.reshape(measurement.left(data), len(batch))
        # Past a condition number of 10¹³, a fit in doubles is nothing but noise.
        left = np.where(self.algorithm.conditioning(batch) < 1e13, left, np.nan)
        error = measurement.error(fits.rounding()) + np.zeros(len(batch))
        return Estimate(left, error, measurement.squared, symbols), data

    def write(self, case: Case, script: Script) -> list[Point]:
        fit = script.let("fit", self.algorithm.exact_fit(case, script, self._scored))
        code, roles = self._exact_data(fit, case, script)
        data = script.let("data", code)
        script.let("left", script.call(self.measurement.left, data))
        for name, each in self.measurement.symbols.items():
            script.define(name, script.call(each, data))
        points = (
            {"point": atom, **role, **self.algorithm.point(case, atom)} for atom, role in enumerate(roles)
        )
        return [
            each for each in points if each.get("pilot") or 0 not in map(each.get, ("copies", "probability"))
        ]

    def probe(self, batch: Batch) -> None:
        self.algorithm.probe(batch, on_samples=self.measurement.on is Distribution)


def _split(total: Array, shares: Array) -> Counts:
    """Return whole numbers that add up to `total`. Each but the last takes its share of what remains."""
    rest, parts = total, []
    for share in shares.T:
        parts.append(np.round(share * rest))
        rest = rest - parts[-1]
    return *parts, rest


def _whole(counts: Counts) -> tuple[int, ...]:
    """Return the counts of a batch of one case."""
    return tuple(int(np.ravel(each)[0]) for each in counts)


class OnNeighbours(_RealFits):
    """A test point, a point that leaves, one that enters, and m − 1 copies of two points that stay."""

    def __init__(self, algorithm: Algorithm, measurement: Measurement) -> None:
        super().__init__(algorithm, measurement, 5, 2, Count("m", *algorithm.sizes), Levels("shares", 1, 0.0))

    def _counts(self, batch: Batch) -> tuple[Counts, Counts]:
        staying = _split(batch["m"] - 1, batch.data["shares"])
        return (0, 1, 0, *staying), (0, 0, 0 if self.measurement.removes else 1, *staying)

    def _data(self, fit: _BatchFits, batch: Batch) -> Any:
        before, after = self._counts(batch)
        return SimpleNamespace(fit=fit, m=batch["m"], before=before, after=after)

    def _exact_data(self, fit: Code, case: Case, script: Script) -> tuple[Code, list[Point]]:
        before, after = map(_whole, self._counts(Batch.of(case)))
        parts = zip(("leaves", "enters", "stays", "stays"), before[1:], after[1:], strict=True)
        roles: list[Point] = [
            {"role": "test"},
            *({"role": role, "copies": max(both)} for role, *both in parts),
        ]
        return script.call(Neighbours, fit, Code("q.m"), before=before, after=after), roles


class OnDataset(_RealFits):
    """Copies of four points."""

    def __init__(self, algorithm: Algorithm, measurement: Measurement) -> None:
        sizes = Count("m", algorithm.sizes[0], min(algorithm.sizes[1], 10**6))
        super().__init__(algorithm, measurement, 4, 1, sizes, Levels("shares", 3, 0.0))

    def _data(self, fit: _BatchFits, batch: Batch) -> Any:
        return SimpleNamespace(fit=fit, m=batch["m"], counts=_split(batch["m"], batch.data["shares"]))

    def _exact_data(self, fit: Code, case: Case, script: Script) -> tuple[Code, list[Point]]:
        batch = Batch.of(case)
        counts = _whole(_split(batch["m"], batch.data["shares"]))
        return script.call(Dataset, fit, Code("q.m"), counts), [{"rows": count} for count in counts]


class _BatchDistribution:
    """What `Distribution` is for one case. `samples(size, probabilities)` gives their counts and chances."""

    def __init__(self, fit: _BatchFits, batch: Batch, samples: Callable[[Array, Array], tuple[Array, Array]]):
        self.fit, self.m, self._batch = fit, batch["m"], batch
        self.probabilities = np.array(broken_stick(batch.data["shares"].T))
        self._samples = cache(lambda fewer: samples(self.m - fewer, self.probabilities))
        self._depth = 0

    def _each(self, statistic: Statistic, fewer: int = 0) -> tuple[Array, Array, Array]:
        """Return the statistic on each sample, its chance, and whether it is real and not just padding."""
        counts, chances = self._samples(fewer)
        shape = (len(chances), *(1,) * self._depth, len(self.m))  # An enclosing mean keeps its own axis.
        self._depth += 1
        values = statistic(tuple(count.reshape(shape) for count in counts))
        self._depth -= 1
        return values, chances.reshape(shape), (counts.sum(axis=0) > 0).reshape(shape)

    def mean(self, statistic: Statistic, fewer: int = 0) -> Number:
        values, chances, real = self._each(statistic, fewer)
        return np.where(real, chances * values, 0).sum(axis=0)

    def largest(self, statistic: Statistic) -> Number:
        values, _, real = self._each(statistic)
        return np.where(real, values, -np.inf).max(axis=0)

    def quantile(self, statistic: Statistic) -> Number:
        values, chances, real = self._each(statistic)
        self.outcomes = np.where(real, values, -np.inf)
        order = np.argsort(-self.outcomes, axis=0)
        tails = np.cumsum(np.take_along_axis(chances, order, axis=0), axis=0)
        first, cases = np.argmax(tails > self._batch["delta"] * (1 + 1e-12), axis=0), np.arange(len(self.m))
        return self.outcomes[order[first, cases], cases]


class _OnDistribution(_RealFits):
    least_delta: float

    def __init__(
        self, algorithm: Algorithm, measurement: Measurement, atoms: int, samples: int, sizes: Count
    ) -> None:
        super().__init__(algorithm, measurement, atoms, samples, sizes, Levels("shares", atoms - 1, 0.0))
        self.axes += (Scale("delta", self.least_delta, 0.9),) if measurement.quantile else ()

    @abstractmethod
    def _samples(self, size: Array, probabilities: Array) -> tuple[Array, Array]:
        """Return counts with the axes (atom, sample, case), and each sample's chance."""

    def _data(self, fit: _BatchFits, batch: Batch) -> Any:
        return _BatchDistribution(fit, batch, self._samples)

    def _exact_data(self, fit: Code, case: Case, script: Script, **more: Code) -> tuple[Code, list[Point]]:
        shares = case.data["shares"]
        more |= {"delta": Code("q.delta")} if self.measurement.quantile else {}
        roles = [{"probability": float(each)} for each in broken_stick(mp.mpf(str(v)) for v in shares)]
        return script.call(Distribution, fit, Code("q.m"), shares=vector(shares), **more), roles


class Enumeration(_OnDistribution):
    """A distribution on two or three points, with every sample weighed by its probability."""

    method = "enumeration"
    least_delta = 1e-6

    def __init__(self, algorithm: Algorithm, measurement: Measurement, atoms: int, largest: int) -> None:
        heads = itertools.product(range(largest + 1), repeat=atoms - 1)
        self._heads = np.array([head for head in heads if sum(head) <= largest], dtype=float).T
        """The possible counts of all atoms but the last."""
        super().__init__(algorithm, measurement, atoms, self._heads.shape[1], Count("m", 1, largest))

    def _samples(self, size: Array, probabilities: Array) -> tuple[Array, Array]:
        heads = self._heads[:, self._heads.sum(axis=0) <= size.max(), None]
        last = size - heads.sum(axis=0)
        # A batch mixes sizes, so the smaller ones are padded with empty samples of probability 0.
        counts = np.concatenate([heads * (last >= 0), np.maximum(last, 0)[None]])
        terms = probabilities[:, None] ** counts / special.gamma(counts + 1)
        return counts, (last >= 0) * special.gamma(size + 1) * terms.prod(axis=0)


def random_samples(seed: int, count: int) -> Callable[[Sequence[Number], int], Samples]:
    """Return a function that draws that many samples, and gives each the same weight."""

    def samples(probabilities: Sequence[Number], size: int) -> Samples:
        drawn = np.random.default_rng(seed).multinomial(size, np.array(probabilities, float), count)
        return [(tuple(counts), mp.one / count) for counts in drawn.tolist()]

    return samples


class Sampling(_OnDistribution):
    """A distribution on up to six points, with m too large to enumerate.

    A few short simulations pick a hard one. The failures on it are then counted in a fresh, long one.
    """

    method = "simulation"
    simulated = True
    least_delta = 0.02

    def __init__(self, algorithm: Algorithm, measurement: Measurement) -> None:
        super().__init__(algorithm, measurement, algorithm.capacity, SCOUTING_SAMPLES, Count("m", 50, 10**5))
        self._seed, self._count = 0, SCOUTING_SAMPLES

    def seeded(self, seed: int, count: int = SCOUTING_SAMPLES) -> "Sampling":
        other = copy(self)
        other._seed, other._count = seed, count
        return other

    def effort(self, examples: int) -> Effort:
        return Effort(starts=1, sweep=SCOUTS, steps=0, pool=SCOUTS)

    def _samples(self, size: Array, probabilities: Array) -> tuple[Array, Array]:
        cases = zip(size.astype(int), probabilities.T, strict=True)
        counts = [np.random.default_rng(self._seed).multinomial(*case, self._count) for case in cases]
        return np.array(counts, dtype=float).T, np.full((self._count, len(size)), 1 / self._count)

    def count_failures(self, batch: Batch, right: float) -> Simulation:
        estimate, data = self.seeded(self._seed + 1, FRESH_SAMPLES)._measure(batch)
        failures = int(np.sum(estimate.less_error(data.outcomes) > right))
        tightness = max(0.0, float(ratio(estimate.less_error(estimate.left), np.array(right))[0]))
        return Simulation.of(failures, FRESH_SAMPLES, int(batch["m"][0]), float(batch["delta"][0]), tightness)

    def _exact_data(self, fit: Code, case: Case, script: Script, **more: Code) -> tuple[Code, list[Point]]:
        fresh = script.call(random_samples, seed=self._seed + 1, count=FRESH_SAMPLES)
        return super()._exact_data(fit, case, script, samples=fresh)
