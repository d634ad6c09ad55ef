"""The search for a worst case: Hypothesis draws, SciPy climbs, Hypothesis shrinks."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from random import Random
from reprlib import repr as shortened
from tempfile import TemporaryDirectory
from threading import RLock

import hypothesis
import numpy as np
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.errors import NoSuchExample
from scipy import optimize

from stabsym.errors import InputError
from stabsym.falsifier.arithmetic import Array, Values
from stabsym.falsifier.space import Case, Space

Ratio = Callable[[Values], Array]
"""Left side over right side, for a batch of cases; NaN where a case is rejected."""

EXCLUSIVE = RLock()
"""Hypothesis's folder and mpmath's precision are global, so the threads of a worker take turns."""


@dataclass(frozen=True)
class Effort:
    starts: int
    """How many draws the optimiser starts from."""
    sweep: int
    """How many variations of a case are tried between climbs."""
    steps: int
    """The most gradients taken in one climb."""


def require_whole(name: str, given: object, least: int, most: int) -> int:
    if isinstance(given, bool) or not isinstance(given, int | np.integer) or not least <= int(given) <= most:
        raise InputError(f"{name} is {shortened(given)}. Give a whole number from {least} to {most:,}.")
    return int(given)


@contextmanager
def _settings(examples: int, *phases: hypothesis.Phase) -> Iterator[hypothesis.settings]:
    """Settings that no profile changes, and a scratch folder in place of `.hypothesis`."""
    with EXCLUSIVE, TemporaryDirectory() as scratch:
        set_hypothesis_home_dir(scratch)
        try:
            yield hypothesis.settings(
                hypothesis.settings.get_profile("default"),
                max_examples=examples,
                phases=phases,
                database=None,
                deadline=None,
                derandomize=False,
                suppress_health_check=list(hypothesis.HealthCheck),
                verbosity=hypothesis.Verbosity.quiet,
            )
        finally:
            set_hypothesis_home_dir(None)


def draw(space: Space, examples: int, seed: int) -> Array:
    """The coordinates of that many cases."""
    drawn: list[Array] = []
    with _settings(examples, hypothesis.Phase.generate) as settings:

        @hypothesis.seed(seed)
        @settings
        @hypothesis.given(space.strategy())
        def collect(coordinates: Array) -> None:
            drawn.append(coordinates)

        collect()
    return np.asarray(np.clip(drawn[:examples], *space.box))


class Climber:
    """Pushes cases towards the largest ratio, and counts what that takes."""

    def __init__(self, space: Space, ratio: Ratio, effort: Effort, seed: int) -> None:
        self._space, self._ratio, self._effort = space, ratio, effort
        self._random = np.random.default_rng(seed)
        self.evaluations = 0

    def peaks(self, drawn: Array) -> Array:
        """The cases reached from the best draws, best first."""
        starts = drawn[np.argsort(-self._heights(drawn), kind="stable")[: self._effort.starts]]
        peaks = np.array([self._climb(self._sweep(self._climb(self._sweep(start)))) for start in starts])
        ranked = peaks[np.argsort(-self._heights(peaks), kind="stable")]
        return np.vstack([self._climb(self._sweep(ranked[0])), ranked[1:]])

    def _heights(self, coordinates: Array) -> Array:
        self.evaluations += len(coordinates)
        ratios = self._ratio(self._space.decode(coordinates))
        return np.asarray(np.log(np.clip(np.nan_to_num(ratios, nan=0), 1e-200, 1e200)))

    def _sweep(self, start: Array) -> Array:
        """The best of many variations, which reach integers, other signs and the corners of the scales."""
        low, high = self._space.box
        shape = (self._effort.sweep, len(start))
        anywhere = low + (high - low) * self._random.uniform(-0.15, 1.15, shape)
        nearby = start + self._random.normal(size=shape) * np.where(self._space.scales, 2, 0.3)
        # Half of the variations keep the data as it is, since a worst dataset tends to stay one.
        data_rate = self._random.choice([0, 0, 0.1, 0.4], (shape[0], 1))
        changed = self._random.random(shape) < np.where(self._space.scales, 0.6, data_rate)
        proposed = np.where(self._random.random((shape[0], 1)) < 0.7, anywhere, nearby)
        variations = np.vstack([start, np.clip(np.where(changed, proposed, start), low, high)])
        return np.asarray(variations[np.argmax(self._heights(variations))])

    def _climb(self, start: Array) -> Array:
        if not self._effort.steps:
            return start
        smooth = np.flatnonzero(self._space.smooth)
        nudges = 1e-4 * np.eye(len(start))[smooth]
        stencil = np.vstack([np.zeros_like(start), nudges, -nudges])
        best, best_height = start, -np.inf

        def descent(moved: Array) -> tuple[float, Array]:
            nonlocal best, best_height
            centre = start.copy()
            centre[smooth] = moved
            around = np.clip(centre + stencil, *self._space.box)
            heights = self._heights(around)
            if heights[0] > best_height:
                best, best_height = around[0], heights[0]
            # A neighbour far below lies over a cliff, such as an assumption's edge, and gives no slope.
            up, down = np.split(np.where(heights[1:] < heights[0] - 5, heights[0], heights[1:]), 2)
            spans = np.subtract(*np.split(around[1:], 2)).sum(axis=1)
            return -heights[0], (down - up) / spans

        optimize.minimize(
            descent,
            start[smooth],
            jac=True,
            method="L-BFGS-B",
            bounds=self._space.box.T[smooth],
            options={"maxfun": self._effort.steps, "maxls": 8, "ftol": 1e-9, "gtol": 1e-7},
        )
        return best


def shrink(space: Space, case: Case, fails: Callable[[Case], bool], seed: int) -> Case:
    """A case in rounder numbers that still fails.

    Hypothesis shrinks only what it has drawn. So it draws, for each entry, an index into its stand-ins,
    where most indices mean "unchanged". That soon fails, and shrinking the indices rounds the case.
    """
    roundings = space.roundings(case)

    def pick(indices: tuple[int, ...]) -> Case:
        pairs = zip(roundings, indices, strict=True)
        return space.assemble([options[min(index, len(options) - 1)] for options, index in pairs])

    cases = st.tuples(*[st.integers(0, 99)] * len(roundings)).map(pick)
    phases = hypothesis.Phase.generate, hypothesis.Phase.shrink
    with _settings(1000, *phases) as settings, suppress(NoSuchExample):
        return hypothesis.find(cases, fails, settings=settings, random=Random(seed))
    return case
