"""An oracle for minimisers: real fits, in two dimensions. It imports nothing from stabsym.

A sample has three distinct points, with many copies of the first two and one of the third. The changed sample
has a fourth in place of the third, or nothing. Fits use only the loss's values, so no slope is shared with
what is checked.
"""

from typing import NamedTuple

import numpy as np

_GOLDEN = (5**0.5 - 1) / 2
_ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False)


class Worst(NamedTuple):
    replace_one: float
    remove_one: float
    loss: float


def _least(function, radius, shape, steps):
    """Minimise a convex function of one number on [−radius, radius], for a whole array at once."""
    low, high = np.full(shape, -radius), np.full(shape, radius)
    for _ in range(steps):
        width = _GOLDEN * (high - low)
        left, right = function(np.stack([high - width, low + width]))
        low, high = np.where(left < right, low, high - width), np.where(left < right, low + width, high)
    return (low + high) / 2


def _fit(loss, inputs, labels, counts, lam, m, steps):
    """Return the weights that minimise Σ count·loss/m + λ‖w‖². The last axis of the arrays is the point."""

    def objective(a, b):
        predictions = a[..., None] * inputs[0] + b[..., None] * inputs[1]
        return (counts * loss(predictions, labels)).sum(axis=-1) / m + lam * (a**2 + b**2)

    shape = counts.shape[:-1]
    radius = float(np.sqrt(objective(np.zeros(shape), np.zeros(shape)).max() / lam))

    def best_second(a):
        return _least(lambda b: objective(a, b), radius, a.shape, steps) if inputs[1].any() else 0 * a

    first = _least(lambda a: objective(a, best_second(a)), radius, shape, steps)
    return first, best_second(first)


def worst(loss, signs, *, lam, m, B=1.0, cases=300, plane=False, seed=0):
    """Return the largest changes in a loss, and the largest loss, over random samples with κ = 1."""
    rng = np.random.default_rng(seed)
    lengths = np.where(rng.random((cases, 4)) < [0.3, 0.3, 0.9, 0.9], 1, rng.random((cases, 4)))
    lengths[: cases // 10, :2] = 0
    angles = rng.choice(_ANGLES if plane else [0, np.pi], (cases, 4))
    inputs = lengths * np.cos(angles), lengths * np.sin(angles) * plane
    ends = [-1.0, 1.0] if signs else [-B, B]
    labels = rng.choice(ends if signs else [*ends, *ends, 0, B / 2], (cases, 4))
    # In the first two cases one point alone is not 0, and it only changes its side.
    inputs[0][:2], inputs[1][:2], labels[:2] = [0, 0, 1, -1], 0, np.array(ends)[:, None]
    many = np.where(rng.random(cases) < 0.7, m - 1, rng.integers(0, m, cases))
    counts = np.array(
        [
            np.stack([many, m - 1 - many, 0 * many + a, 0 * many + b], axis=-1)
            for a, b in ((1, 0), (0, 1), (0, 0))
        ]
    )
    with np.errstate(over="ignore"):
        a, b = _fit(loss, inputs, labels, counts, lam, m, steps=40)
    predictions = a[..., None] * np.cos(_ANGLES) + b[..., None] * np.sin(_ANGLES)
    before, replaced, removed = losses = np.stack([loss(predictions, y) for y in ends], axis=-1)
    return Worst(abs(replaced - before).max(), abs(removed - before).max(), losses.max())
