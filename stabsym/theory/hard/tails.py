"""How likely a hard distribution is to give a large gap. Doubles propose, and intervals confirm."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike, NDArray
from scipy import special

from stabsym.core.bisection import bisect
from stabsym.core.floats import evaluate
from stabsym.core.intervals import (
    GUARD_BITS,
    Enclosure,
    Interval,
    exponential,
    fraction,
    interval,
    is_met,
    iv,
    logarithm,
)
from stabsym.theory.hard.distributions import GapLaw, K, p
from stabsym.theory.quantities import m

_MOST_BLOCKS = 2000
_FINENESS = 50
"""A block spans this fraction of the way on which the terms fall by e. The sum loses about 1 in 10,000."""


def share(count: ArrayLike, size: ArrayLike, chance: ArrayLike) -> NDArray[np.float64]:
    """Return the p at which P(K ≤ count) is `chance`, for a count below the size.

    SciPy's inverse is quick, but far off at some counts and for tiny chances. So the tail itself must
    confirm that the root is next to each answer. Where it does not, bisection finds the root.
    """
    given = np.array(np.broadcast_arrays(count, size, chance), np.float64)
    # A search that varies other quantities repeats these three, and each root takes tens of microseconds.
    (k, n, level), places = np.unique(given.reshape(3, -1), axis=1, return_inverse=True)
    found = np.array(special.betainccinv(k + 1, n - k, level), np.float64)
    below, above = (special.betaincc(k + 1, n - k, np.minimum(found * (1 + e), 1)) for e in (-1e-9, 1e-9))
    wrong = (k < n) & ~((below >= level) & (level >= above))
    if wrong.any():
        k, n, level = k[wrong], n[wrong], level[wrong]
        found[wrong], _ = bisect(lambda rate: special.betaincc(k + 1, n - k, rate) >= level, np.ones(len(k)))
    return found[places].reshape(given.shape[1:])


def gap(hard: GapLaw, values: Mapping[sp.Symbol, Any]) -> NDArray[np.float64]:
    """Evaluate the law in doubles, on arrays of K, p and its other symbols."""
    return evaluate(hard.law, values)


@dataclass(frozen=True)
class Failure:
    """With `cloud` inputs of each type, X > ε with probability at least `chance`, which is above δ.

    The `spans` are the ranges of K, ends included, that show it.
    """

    chance: Fraction
    cloud: int
    spans: tuple[tuple[int, int], ...]


def confirm(
    hard: GapLaw,
    values: Mapping[sp.Symbol, Fraction],
    epsilon: Fraction,
    delta: Fraction,
    largest_loss: Fraction,
) -> Failure | None:
    """Prove that P(X > ε) > δ on a finite cloud, from the counts up to `values[K]`, or return None.

    `values` also holds m, p, the shape and the learner's quantities. Nothing is assumed about how the law
    moves with K: a count at which it is not surely above ε is left out.
    """
    size = int(values[m])
    spans: list[tuple[int, int]] = []
    if not 0 < values[p] < 1 or not all(is_met(condition, values) for condition in hard.conditions):
        return None
    iv.prec = 2 * GUARD_BITS + 2 * size.bit_length()
    total, margin, target = iv.mpf(0), iv.inf, interval(delta).b
    for low, high, excess, chance in _blocks(hard, values, epsilon):
        spans.append((low, spans.pop()[1] if spans and spans[-1][0] == high + 1 else high))
        total, margin = total + chance, min(margin, excess)
        if total.a > target:
            spare = fraction(total.a) - delta
            needed = max(2 * size**2 / spare, largest_loss * size / fraction(margin))
            return Failure(delta + spare / 2, 10 ** _digits(needed), tuple(spans))
    return None


def _digits(number: Fraction) -> int:
    """Return the exponent of a power of ten that is above the number."""
    return math.ceil(math.ceil(number).bit_length() * math.log10(2))


def _blocks(
    hard: GapLaw, values: Mapping[sp.Symbol, Fraction], epsilon: Fraction
) -> Iterator[tuple[int, int, Interval, Interval]]:
    """Yield ranges of K on which X > ε, from the top, each with X's least excess and its least chance."""
    size, top = int(values[m]), int(values[K])
    box = {symbol: interval(value) for symbol, value in values.items()}
    one, zero, whole = logarithm(box[p]), logarithm(interval(1 - values[p])), iv.loggamma(size + 1)

    @cache
    def log_chance(k: int) -> Interval:
        return whole - iv.loggamma(k + 1) - iv.loggamma(size - k + 1) + k * one + (size - k) * zero

    spread = math.sqrt(size * values[p] * (1 - values[p]))
    reach = spread / (1 + abs(size * values[p] - top) / spread)
    high, width = top, size
    for _ in range(_MOST_BLOCKS):
        if high < 0:
            return
        width = max(1, min(width, high + 1, int((top - high + reach) / _FINENESS)))
        low = high - width + 1
        excess = (Enclosure(box | {K: iv.mpf([low, high])})(hard.law) - interval(epsilon)).a
        if excess > 0:
            # The terms are log-concave, so their mean is at least the geometric mean of the two ends.
            yield low, high, excess, width * exponential((log_chance(low) + log_chance(high)) / 2)
        if excess > 0 or width == 1:
            high, width = low - 1, 2 * width
        else:
            width //= 4
