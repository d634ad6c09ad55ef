"""The hardest case of one distribution at one sample size, as doubles find it."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import sympy as sp
from numpy.typing import NDArray
from scipy.special import expit

from stabsym.theory.hard import tails
from stabsym.theory.hard.distributions import GapLaw, K, p
from stabsym.theory.quantities import m

_SMALLEST_CHANCE = 1e-290
_STEEPEST = 1 - 1e-6
_COARSE, _FINE = (21, 81, 5), (7, 33, 5)
"""Grid points for the count and each slope, at first and then in each zoom. A zoom halves the grid."""
_FEW, _MANY = 5, 200
"""At how many smaller counts the law is taken: for a whole grid, and for the point that wins on it."""


@dataclass(frozen=True)
class Proposal:
    gap: float
    """The law's least value at `count` and below, where K stays with the chance asked for."""
    count: int
    share: float
    shape: tuple[float, ...]


NOTHING = Proposal(-math.inf, 0, 0, ())


def propose(hard: GapLaw, known: dict[sp.Symbol, float], delta: float, spare: float, zooms: int) -> Proposal:
    """Find the largest gap that is reached with odds that are 1 + `spare` times those of δ."""
    if not delta < 1:
        return NOTHING
    chance = max(delta * (1 + spare) / (1 + delta * spare), _SMALLEST_CHANCE)
    grid = _Grid(hard, known, chance, chance * (1 - delta) * spare / (1 + spare))
    # The law at the count alone is quick to maximise, and right if the winner's law falls with K.
    hoped = grid.zoomed(zooms, 0)
    found = [grid.checked(hoped)]
    if found[0].gap < hoped.gap - 1e-12 * abs(hoped.gap):
        found.append(grid.checked(grid.zoomed(zooms, _FEW)))
    return max(found, key=lambda proposal: proposal.gap)


@dataclass(frozen=True)
class _Grid:
    hard: GapLaw
    known: dict[sp.Symbol, float]
    chance: float
    negligible: float
    """The least counts may be left out, up to this probability, and what remains is still δ."""

    def zoomed(self, zooms: int, below: int) -> Proposal:
        """Maximise over the count and the shape, on ever finer grids."""
        # The odds of type 1 and the first slope matter over many decades.
        reach = math.log(2 * self.known[m])
        ranges = [(-reach, reach), (-25.0, 15.0), (-1.0, 1.0)][: 1 + len(self.hard.shape)]
        axes = [np.linspace(*ends, points) for ends, points in zip(ranges, _COARSE, strict=False)]
        one_type, _ = self._best_on([np.array([np.inf]), *axes[1:]], below)
        widths = [reach / 2, 4, 2]
        for _zoom in range(zooms + 1):
            best, place = self._best_on(axes, below)
            widths = [width / 2 for width in widths]
            axes = [
                axis[at] + np.linspace(-width, width, points)
                for axis, at, width, points in zip(axes, place, widths, _FINE, strict=False)
            ]
        return max(best, one_type, key=lambda proposal: proposal.gap)

    def checked(self, proposal: Proposal) -> Proposal:
        return replace(
            proposal, gap=float(self._least(proposal.count, proposal.share, proposal.shape, _MANY))
        )

    def _best_on(self, axes: list[NDArray[np.float64]], below: int) -> tuple[Proposal, tuple[Any, ...]]:
        size = self.known[m]
        odds, *slopes = np.meshgrid(*axes, indexing="ij", sparse=True)
        counts = np.floor(size * expit(odds))
        # K is never above m, so at that count any p will do.
        shares = np.minimum(np.where(counts < size, tails.share(counts, size, self.chance), 1), 1 - 1e-15)
        shape = [np.clip(each, -_STEEPEST, _STEEPEST) for each in (*map(expit, slopes[:1]), *slopes[1:])]
        gaps = np.broadcast_to(self._least(counts, shares, shape, below), tuple(map(len, axes)))
        place = np.unravel_index(gaps.argmax(), gaps.shape)
        gap, count, share, *rest = (
            float(np.broadcast_to(each, gaps.shape)[place]) for each in (gaps, counts, shares, *shape)
        )
        return Proposal(gap, int(count), share, tuple(rest)), place

    def _least(self, count: Any, share: Any, shape: Any, below: int) -> NDArray[np.float64]:
        """Return the law's least value at the count, and at `below` smaller ones where K can be."""
        counts = [count]
        if below:
            mean, depth = self.known[m] * share, -np.log(self.negligible)
            # By Bernstein's inequality, K is this far under its mean with negligible probability.
            lowest = np.clip(
                np.ceil(mean - np.sqrt(2 * depth * mean * (1 - share)) - 2 * depth / 3), 0, count
            )
            # A law that turns does so near the mean, where the two types' losses cancel.
            counts.append(np.minimum(mean, count))
            counts += list(np.floor(count - np.multiply.outer(np.linspace(0, 1, below) ** 2, count - lowest)))
        values = {K: np.array(counts), p: share} | dict(zip(self.hard.shape, shape, strict=True))
        gaps = np.nan_to_num(tails.gap(self.hard, self.known | values), nan=-np.inf, posinf=-np.inf)
        return np.asarray(np.broadcast_arrays(gaps, values[K])[0].min(axis=0))
