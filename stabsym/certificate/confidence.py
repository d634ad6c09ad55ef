"""Upper confidence bounds on the mean of independent losses in [0, cap]."""

from collections.abc import Callable
from math import log

import numpy as np
from scipy import optimize, special

from stabsym.tables.table import Floats

_LARGEST_BET = 0.99
_SLACK = 1e-9
"""Far above the root finder's tolerance and the rounding of the sums, and always added."""


def betting_bound(losses: Floats, cap: float, delta: float) -> float:
    """Waudby-Smith and Ramdas's bound. `losses` must be in an order that their values did not decide.

    At the true mean μ, the wealth Π (1 + bet_i (μ − x_i)) is a nonnegative martingale, because each bet
    depends on earlier losses only. By Ville's inequality it reaches 1/δ with probability at most δ.
    """
    shares = losses / cap
    seen = np.arange(2, len(shares) + 2)
    means = (0.5 + np.cumsum(shares)) / seen
    variances = (0.25 + np.cumsum(np.square(shares - means))) / seen
    before = np.concatenate([[0.25], variances[:-1]])
    bets = np.minimum(np.sqrt(-2 * log(delta) / (len(shares) * before)), _LARGEST_BET)
    return cap * _least_rejected(lambda mean: np.cumsum(np.log1p(bets * (mean - shares))).max(), 0, delta)


def relative_entropy_bound(losses: Floats, cap: float, delta: float) -> float:
    """Chernoff's bound: the largest μ with n·kl(mean ‖ μ) ≤ ln(1/δ)."""
    seen = float(np.mean(losses / cap))
    return cap * _least_rejected(
        lambda mean: len(losses) * (special.rel_entr(seen, mean) + special.rel_entr(1 - seen, 1 - mean)),
        seen,
        delta,
    )


def _least_rejected(evidence: Callable[[float], float], start: float, delta: float) -> float:
    """Where the evidence against a mean, which grows with it, reaches ln(1/δ); 1 if it never does."""
    end, needed = 1 - _SLACK, _SLACK - log(delta)
    if start >= end or evidence(end) <= needed:
        return 1.0
    root = optimize.brentq(
        lambda mean: evidence(mean) - needed, start, end, xtol=1e-300, rtol=1e-12, maxiter=2000
    )
    return min(float(root) * (1 + _SLACK), 1.0)
