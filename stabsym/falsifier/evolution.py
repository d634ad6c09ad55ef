"""The search for a worst case where each case is costly, as when it runs a user's own fit.

It keeps the best case of each size, in rows and in features. A size gets a share of the budget that grows
with its best ratio. Its case is varied, or replaced by a fresh one, or enlarged while that raises the ratio.
"""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from stabsym.falsifier.cases import Array, Count, Space
from stabsym.falsifier.meter import Meter

Size = tuple[int, ...]
FEWEST_CASES = 10
"""So many are tried whatever they cost."""
_OVERHEAD = 7e-4
"""The price of making and scoring a case, apart from its fits."""


@dataclass(frozen=True)
class Peak:
    ratio: float
    coordinates: Array


class Evolution:
    """`ratio(coordinates, rival)` scores one case, and takes more care where it would beat the rival ratio.

    A case takes about `runs` runs of the user's code. The first two scales of the space are m and the number
    of features. Once a case is `enough`, the search goes on only briefly, for a smaller one.
    """

    def __init__(
        self,
        space: Space,
        ratio: Callable[[Array, float], float],
        meter: Meter,
        enough: Callable[[Peak], bool],
        seed: int,
        runs: int,
    ) -> None:
        self._space, self._ratio, self._meter, self._enough = space, ratio, meter, enough
        self._random, (self._low, self._high) = np.random.default_rng(seed), space.box
        self._counts = [space.start(name) for name, each in space.scales.items() if isinstance(each, Count)]
        self._shape = self._counts[:2]
        # An axis with few coordinates, such as the order of the rows, decides more with each of them.
        weights = (self._low < self._high) * [
            len(axis.box()) ** -0.7 for axis in space.axes for _ in axis.box()
        ]
        self._weights = weights / weights.sum()
        self._runs = runs
        self._shapes = Space(space.axes[:2])
        self._peaks: dict[Size, Peak] = {}
        self._spent: dict[Size, float] = defaultdict(float)
        self._last = math.inf
        """The spending, in allowances, at which the search ends early."""
        self.evaluations = 0

    def draws(self, drawn: Array) -> list[float]:
        """Score the drawn cases, until they have taken a third of the budget."""
        ratios: list[float] = []
        for each in drawn:
            if self._meter.timed_out:
                break
            if len(ratios) >= FEWEST_CASES and not self._within(0.3):
                break
            ratios.append(self._try(self._smaller(each) if len(ratios) % 8 < 7 else each).ratio)
        return ratios

    def peaks(self, allowances: float) -> list[Peak]:
        """Search until so much is spent, and return the best case of each size, the highest first."""
        top = 0.0
        while self._within(allowances):
            if not self._peaks:
                self._try(self._smaller(self._fresh()))
                continue
            leader = max(self._peaks.values(), key=lambda peak: peak.ratio)
            if leader.ratio > 1.1 * top:  # A new kind of case has come up, so see which way it grows.
                for sizes in ([0], [1], [0, 1]):
                    self._grow(leader, sizes, 3)
            top = max(peak.ratio for peak in self._peaks.values())
            size = min(self._peaks, key=lambda each: self._spent[each] / self._share(each, top or 1))
            before, own = self._meter.spent, self._spent[size]
            self._move(self._peaks[size])
            self._spent[size] = own + self._meter.spent - before  # It pays for cases of other sizes too.
        return sorted(self._peaks.values(), key=lambda peak: -peak.ratio)

    def _fresh(self) -> Array:
        return np.asarray(self._space.scattered(self._random, 1)[0])

    def _share(self, size: Size, top: float) -> float:
        """Favour a high ratio, and also few features, where most kinds of case can already be found."""
        return float((0.1 + self._peaks[size].ratio / top) ** 1.5 / (1 + size[1]))

    def _within(self, allowances: float) -> bool:
        return self._meter.within(min(allowances, self._last))

    def _move(self, peak: Peak) -> None:
        chance, fresh = self._random.random(), self._fresh()
        if chance < 0.4:
            fresh[self._shape] = peak.coordinates[self._shape] + self._random.uniform(-0.7, 0.7, 2)
            if (newcomer := self._try(fresh)).ratio > peak.ratio / 3:
                self._grow_anyhow(newcomer)  # A case that is poor at this size may be the worst at another.
        elif chance < 0.48:
            self._grow_anyhow(peak)
        elif chance < 0.55:
            others = list(self._peaks.values())
            other = others[self._random.integers(len(others))].coordinates.copy()
            other[self._shape] = peak.coordinates[self._shape]
            self._try(other)
        else:
            self._try(self._varied(peak.coordinates, fresh))

    def _varied(self, start: Array, fresh: Array) -> Array:
        """Change a few coordinates: to fresh values, to an end of their range, or by a small step."""
        random, widths = self._random, self._high - self._low
        changed = random.random(len(start)) < random.choice([2, 4, 8]) * self._weights
        nearby = start + widths * 10 ** random.uniform(-2, -0.7) * random.normal(size=len(start))
        ends = np.where(random.random(len(start)) < 0.5, self._low, self._high)
        kind = random.random(len(start))
        proposed = np.where(kind < 0.55, fresh, np.where(kind < 0.7, ends, nearby))
        proposed[self._shape] = start[self._shape] + random.normal(0, 0.3, 2)
        return np.where(changed, proposed, start)

    def _grow_anyhow(self, peak: Peak) -> None:
        options = [[0], [0], [0], [1], [0, 1], *([each] for each in range(2, len(self._counts)))]
        factor = self._random.choice([2, 3, 5, 0.5], p=[0.25, 0.35, 0.25, 0.15])
        self._grow(peak, options[self._random.integers(len(options))], factor)

    def _grow(self, peak: Peak, counts: list[int], factor: float) -> None:
        """Multiply some counts, of which m is 0 and the features are 1, for as long as the ratio rises."""
        stride = np.zeros(len(self._low))
        stride[[self._counts[each] for each in counts]] = math.log(factor)
        while self._within(1):
            larger = self._try(peak.coordinates + stride)
            if not larger.ratio > 1.05 * peak.ratio:
                return
            peak = larger

    def _smaller(self, coordinates: Array) -> Array:
        """Move a case towards few rows and features, where most of the drawn cases should be."""
        smaller, shape = coordinates.copy(), self._shape
        reach = np.minimum((self._high - self._low)[shape], np.log([150, 8]))
        smaller[shape] = self._low[shape] + reach * self._random.random(2)
        return smaller

    def _affordable(self, coordinates: Array) -> tuple[Array, float, float]:
        """Take rows and features away until a case costs a small part of the budget, and count them."""
        coordinates, shape, meter = np.clip(coordinates, self._low, self._high), self._shape, self._meter
        while True:
            rows, features = self._shapes.decode(coordinates[None]).case(0).quantities.values()
            if (
                meter.size_price(rows, features) * self._runs < meter.allowance / 8
                or (coordinates <= self._low)[shape].all()
            ):
                return coordinates, rows, features
            coordinates[shape] = np.maximum(coordinates[shape] - 0.3, self._low[shape])

    def _try(self, coordinates: Array) -> Peak:
        coordinates, rows, features = self._affordable(coordinates)
        size = math.ceil(math.log(rows / self._space.scales["m"].low, 4)), int(math.log(features, 7.9))
        rival = self._peaks[size].ratio if size in self._peaks else 0.0
        self.evaluations, before = self.evaluations + 1, self._meter.spent
        self._meter.spent += _OVERHEAD + 3e-8 * rows * features
        peak = Peak(self._ratio(coordinates, rival), coordinates)
        self._spent[size] += self._meter.spent - before
        if peak.ratio >= rival:  # An equal case takes over too, so that the search drifts across a plateau.
            self._peaks[size] = peak
            if self._enough(peak):
                self._last = min(self._last, self._meter.spent / self._meter.allowance + 0.05)
        return peak
