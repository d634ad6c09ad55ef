"""The search for a worst case: Hypothesis draws, SciPy climbs, Hypothesis shrinks."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from itertools import compress
from random import Random
from tempfile import TemporaryDirectory
from threading import RLock
from typing import Any

import hypothesis
import numpy as np
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir, storage_directory
from hypothesis.errors import NoSuchExample
from scipy import optimize

from stabsym.falsifier.cases import Array, Batch, Case, Space

Ratio = Callable[[Batch], Array]
"""Left side over right side, for a batch of cases; NaN where a case is rejected."""

_HUGE = 1e200

EXCLUSIVE = RLock()
"""Hypothesis's folder and the standard output are global, so the threads of a worker take turns."""


@dataclass(frozen=True)
class Effort:
    starts: int
    """How many draws the optimiser starts from."""
    sweep: int
    """How many random mutations of a case are tried between climbs."""
    steps: int
    """The most gradients taken in one climb."""
    pool: int = 0
    """How many uniformly random cases join the draws."""


@contextmanager
def _settings(examples: int, *phases: hypothesis.Phase) -> Iterator[hypothesis.settings]:
    """Give Hypothesis settings that no profile changes, and a scratch folder in place of `.hypothesis`."""
    with EXCLUSIVE, TemporaryDirectory() as scratch:
        home = storage_directory(intent_to_write=False)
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
            set_hypothesis_home_dir(getattr(home, "path", home))  # type: ignore[arg-type]  # It was a Path.


@lru_cache(maxsize=64)
def draw(space: Space, examples: int, seed: int) -> Array:
    """Draw the coordinates of that many cases. Drawing is slow, and many claims share a space."""
    drawn: list[Array] = []
    with _settings(examples, hypothesis.Phase.generate) as settings:

        @hypothesis.seed(seed)
        @settings
        @hypothesis.given(space.strategy())
        def collect(coordinates: Array) -> None:
            drawn.append(coordinates)

        collect()
    return np.asarray(np.clip(drawn[:examples], *space.box))


def _logarithm(ratios: Array) -> Array:
    """Return finite logarithms. A rejected case gets the least."""
    return np.asarray(np.log(np.fmin(np.fmax(ratios, 1 / _HUGE), _HUGE)))


class Climber:
    """Pushes cases towards the largest ratio, and counts what that takes."""

    def __init__(self, space: Space, ratio: Ratio, effort: Effort, seed: int) -> None:
        self._space, self._ratio, self._effort = space, ratio, effort
        self._random = np.random.default_rng(seed)
        self.evaluations = self.accepted = self.rejected = 0

    def peaks(self, drawn: Array) -> Array:
        """Return the cases reached from the draws, best first.

        Half of the climbs start from the draws of the highest ratio. Those tend to lie where the claim is
        trivially tight, so the others start from low ratios, and first climb on the data alone.
        """
        ratios = self._ratios(drawn)
        self.rejected = int(np.isnan(ratios).sum())
        self.accepted = len(drawn) - self.rejected
        if self._effort.pool:
            pool = self.scattered(self._effort.pool)
            drawn, ratios = np.vstack([drawn, pool]), np.concatenate([ratios, self._ratios(pool)])
        heights = _logarithm(ratios)
        order = np.argsort(-heights, kind="stable")[: max(1, np.sum(heights > np.log(1 / _HUGE)))]
        poor = self._random.choice(order[2 * len(order) // 3 :], self._effort.starts // 2)
        starts = [*drawn[order[: self._effort.starts - len(poor)]], *map(self._climb_on_data, drawn[poor])]
        peaks = np.array([self._improve(self._climb(self._sweep(start))) for start in starts])
        ranked = peaks[np.argsort(-self._heights(peaks), kind="stable")]
        return np.vstack([self._improve(ranked[0]), ranked[1:]])

    def scattered(self, count: int) -> Array:
        return self._space.scattered(self._random, count)

    def _climb_on_data(self, start: Array) -> Array:
        """Climb on the data alone, with the quantities, such as m and λ, held fixed."""
        data = ~self._space.is_scale
        return self._climb(self._sweep(start, data), data)

    def _improve(self, peak: Array) -> Array:
        varied = self._sweep(peak)
        return peak if (varied == peak).all() else self._climb(varied)

    def _ratios(self, coordinates: Array) -> Array:
        self.evaluations += len(coordinates)
        return self._ratio(self._space.decode(coordinates))

    def _heights(self, coordinates: Array) -> Array:
        return _logarithm(self._ratios(coordinates))

    def _sweep(self, start: Array, movable: Array | bool = True) -> Array:
        """Return the best of many random mutations. Unlike a climb, they can change integers and signs."""
        low, high = self._space.box
        shape = (self._effort.sweep, len(start))
        anywhere = low + (high - low) * self._random.uniform(-0.15, 1.15, shape)
        strides = 10 ** self._random.uniform(-1.5, 0, (shape[0], 1)) * np.where(self._space.is_scale, 3, 0.6)
        nearby = start + strides * self._random.normal(size=shape)
        # Half of the variations keep the data as it is, since a dataset of a high ratio tends to keep it.
        data_rate = self._random.choice([0, 0, 0.1, 0.4], (shape[0], 1))
        changed = self._random.random(shape) < np.where(self._space.is_scale, 0.6, data_rate)
        proposed = np.where(self._random.random((shape[0], 1)) < 0.6, anywhere, nearby)
        variations = np.vstack([start, np.clip(np.where(changed & movable, proposed, start), low, high)])
        return np.asarray(variations[np.argmax(self._heights(variations))])

    def _climb(self, start: Array, movable: Array | bool = True) -> Array:
        """Run L-BFGS-B on the logarithm of the ratio. One batch gives a value and its gradient."""
        smooth = np.flatnonzero(self._space.is_smooth & movable)
        if not (self._effort.steps and len(smooth)):
            return start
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
            up, down = np.where(heights[1:] < heights[0] - 5, heights[0], heights[1:]).reshape(2, -1)
            spans = (around[1 : 1 + len(smooth)] - around[1 + len(smooth) :]).sum(axis=1)
            return -heights[0], (down - up) / spans

        optimize.minimize(
            descent,
            start[smooth],
            jac=True,
            method="L-BFGS-B",
            bounds=optimize.Bounds(*self._space.box[:, smooth]),
            options={"maxfun": self._effort.steps, "maxls": 8, "ftol": 1e-7, "gtol": 1e-6},
        )
        return best


def rounded(space: Space, case: Case, failing: Callable[[list[Case]], Iterable[bool]]) -> Case:
    """Round each entry of the case in turn, as far as it still fails. `failing` says which cases do."""
    for _ in range(2):  # One entry's rounding can free another's.
        roundings = space.roundings(case)
        entries = [options[-1] for options in roundings]
        for index, options in enumerate(roundings):
            if simpler := options[:-1]:
                cases = [space.assemble([*entries[:index], each, *entries[index + 1 :]]) for each in simpler]
                entries[index] = next(compress(simpler, failing(cases)), entries[index])
        case = space.assemble(entries)
    return case


def shrink(space: Space, case: Case, fails: Callable[[Case], bool], seed: int, examples: int = 1000) -> Case:
    """Find a case in rounder numbers that still fails.

    Hypothesis shrinks only what it has drawn. So it draws, for each entry, an index into its rounded
    alternatives, where most indices mean "unchanged". Such a draw soon violates the claim, and shrinking the
    indices rounds the case. Unlike `rounded`, it also changes several entries at once.
    """
    roundings = space.roundings(case)

    def pick(indices: tuple[int, ...]) -> Case:
        return space.assemble([options[index] for options, index in zip(roundings, indices, strict=True)])

    def index_into(options: list[Any]) -> st.SearchStrategy[int]:
        return st.integers(0, 99).map(partial(min, len(options) - 1)) if options[1:] else st.just(0)

    @cache  # Not on a lambda, which Hypothesis could not describe when it finds nothing.
    def failing(drawn: tuple[int, ...]) -> bool:
        return fails(pick(drawn))

    indices = st.tuples(*map(index_into, roundings))
    phases = hypothesis.Phase.generate, hypothesis.Phase.shrink
    with _settings(examples, *phases) as settings, suppress(NoSuchExample):
        return pick(hypothesis.find(indices, failing, settings=settings, random=Random(seed)))
    return case
