"""Clopper and Pearson's confidence limits for a binomial rate.

They are found by bisection on the binomial tail itself. SciPy's inverse of that tail is not used, because
it can be far off: version 1.17 is, at 999 events.
"""

from collections.abc import Callable

import numpy as np
from scipy import special

_MARGIN = 1e-9
"""A limit is moved outwards by this share of itself, which is far above the tail's own rounding."""


def upper_limit(events: float, trials: float, delta: float) -> float:
    """Return the rate, rounded up, at which at most `events` in `trials` have probability `delta`."""
    if events >= trials:
        return 1.0
    rate = _least_rate(lambda rate: special.betaincc(events + 1, trials - events, rate) <= delta)
    return min(rate * (1 + _MARGIN), 1.0)


def lower_limit(events: float, trials: float, delta: float) -> float:
    """Return the rate, rounded down, at which at least `events` in `trials` have probability `delta`."""
    if events <= 0:
        return 0.0
    rate = _least_rate(lambda rate: not special.betainc(events, trials - events + 1, rate) <= delta)
    return rate * (1 - _MARGIN)


def _least_rate(holds: Callable[[float], object]) -> float:
    """Return the least double in (0, 1] that `holds`. Positive doubles are ordered as their bits are."""
    low, high = 0, int(np.float64(1).view(np.int64))
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(_double(middle)) else (middle, high)
    return _double(high)


def _double(bits: int) -> float:
    return float(np.int64(bits).view(np.float64))
