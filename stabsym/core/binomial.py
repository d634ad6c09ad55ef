"""Clopper and Pearson's confidence limits for a binomial rate.

They are found by bisection on the binomial tail itself. SciPy's inverse of that tail is not used, because
it can be far off: version 1.17 is, at 999 events.
"""

from scipy import special

from stabsym.core.bisection import bisect

_MARGIN = 1e-9
"""A limit is moved outwards by this share of itself, which is far above the tail's own rounding."""


def upper_limit(events: float, trials: float, delta: float) -> float:
    """Return the rate, rounded up, at which at most `events` in `trials` have probability `delta`."""
    if events >= trials:
        return 1.0
    _, rate = bisect(lambda rate: ~(special.betaincc(events + 1, trials - events, rate) <= delta), 1)
    return min(float(rate) * (1 + _MARGIN), 1.0)


def lower_limit(events: float, trials: float, delta: float) -> float:
    """Return the rate, rounded down, at which at least `events` in `trials` have probability `delta`."""
    if events <= 0:
        return 0.0
    rate, _ = bisect(lambda rate: special.betainc(events, trials - events + 1, rate) <= delta, 1)
    return float(rate) * (1 - _MARGIN)
