"""Bisection to the last bit of a double, for many roots at once."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Doubles = NDArray[np.float64]


def bisect(is_below: Callable[[Doubles], Any], most: ArrayLike) -> tuple[Doubles, Doubles]:
    """Return the neighbouring doubles in [0, `most`] between which `is_below` turns false.

    Positive doubles are in the order of their bits, so halving those gives every digit in 63 steps.
    """
    high = np.array(most, np.float64).view(np.int64)
    low = np.zeros_like(high)
    while (high - low > 1).any():
        middle = np.asarray(low + (high - low) // 2)
        below = is_below(middle.view(np.float64))
        low, high = np.where(below, middle, low), np.where(below | (middle == low), high, middle)
    return low.view(np.float64), high.view(np.float64)
