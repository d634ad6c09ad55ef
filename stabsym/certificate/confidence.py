"""Upper confidence bounds on the mean of losses in [0, cap]."""

from collections.abc import Callable
from math import log

import numpy as np
import sympy as sp
from scipy import optimize, special

from stabsym.core.binomial import upper_limit
from stabsym.core.errors import StabsymError
from stabsym.tables.table import Floats
from stabsym.theory.lemmas import betting

_LARGEST_BET = 0.99
_TILT = 0.6
"""Later stages know more, so progressive bets grow from 1 − this to 1 + this times the usual."""
_SLACK = 1e-9
"""Far above the root finder's tolerance and the rounding of the sums, and always added."""
_FORECAST_POINTS = 12
_LATE_SQUARES = np.pi**2 / 6 - 1
"""Σ 1/t² from t = 2: how much the starting mean adds to the running sum of squares."""
_charges = sp.lambdify((betting.share, betting.centre, betting.bet), betting.CHARGE, {"log1p": np.log1p})


def betting_bound(losses: Floats, cap: float, delta: float) -> float:
    """Return Waudby-Smith and Ramdas's bound, for independent losses in an order that they did not decide.

    At the true mean μ, the wealth Π (1 + bet_i (μ − x_i)) is a nonnegative martingale, because each bet
    depends on earlier losses only. By Ville's inequality it reaches 1/δ with probability at most δ.
    """
    shares = losses / cap
    bets = _bets(_earlier_moments(shares)[1], len(shares), delta, 1.0)
    bound = _least_rejected(lambda mean: np.cumsum(np.log1p(bets * (mean - shares))).max(), 0, delta)
    # A lucky start can win the bet against a mean that later losses exceed. Any larger bound is valid too.
    return cap * bound if bound >= shares.mean() else relative_entropy_bound(losses, cap, delta)


def progressive_bound(losses: Floats, cap: float, delta: float) -> tuple[float, Floats]:
    """Return Theorem P's bound on the mean of the losses' expectations, weighted by the bets; and the bets.

    Each loss may come from its own model, if that was fitted to earlier rows only.
    """
    shares, count = losses / cap, len(losses)
    centres, variances = _earlier_moments(shares)
    bets = _bets(variances, count, delta, _tilt((np.arange(count) + 0.5) / count))
    total = _charges(shares, centres, bets).sum() - log(delta)
    return cap * min(float(total / bets.sum()) + _SLACK, 1.0), bets


def binomial_bound(errors: float, trials: float, delta: float) -> float:
    """Return Clopper and Pearson's bound. With δ above 1/2 it could be below the measured rate."""
    return upper_limit(errors, trials, min(delta, 0.5))


def relative_entropy_bound(losses: Floats, cap: float, delta: float) -> float:
    """Return Chernoff's bound: the largest μ with n·kl(mean ‖ μ) ≤ ln(1/δ)."""
    seen = float(np.mean(losses / cap))
    return cap * _least_rejected(
        lambda mean: len(losses) * (special.rel_entr(seen, mean) + special.rel_entr(1 - seen, 1 - mean)),
        seen,
        delta,
    )


def expected_gap(shares: Floats, weights: Floats, count: float, delta: Floats, *, tilted: bool) -> Floats:
    """Forecast how far above their mean the bets would put `count` losses in [0, 1].

    Each row of `shares` and `weights` is one distribution of the loss, and has its own δ.
    """
    means = np.vecdot(weights, shares)[:, None]
    variances = np.vecdot(weights, np.square(shares - means))[:, None]
    # The first bets start from a fair coin's mean and variance. They get finer spans.
    edges = np.union1d(
        np.geomspace(1, count + 1, _FORECAST_POINTS).round() - 1, np.linspace(0, count, _FORECAST_POINTS)
    )
    spans, seen = np.diff(edges) / count, np.sqrt((edges[:-1] + 1) * edges[1:])
    centres = means + (0.5 - means) / seen
    variances = (
        variances + (0.25 + _LATE_SQUARES * (1 - 1 / seen) * np.square(0.5 - means) - variances) / seen
    )
    bets = _bets(variances, count, delta[:, None], _tilt(seen / count) if tilted else 1.0)
    charges = [
        np.vecdot(weights, _charges(shares, centre[:, None], bet[:, None]))
        for centre, bet in zip(centres.T, bets.T, strict=True)
    ]
    return np.asarray(
        np.minimum((spans @ charges - np.log(delta) / count) / (bets @ spans), 1.0) - means[:, 0]
    )


def _earlier_moments(shares: Floats) -> tuple[Floats, Floats]:
    """Return, for each loss, the mean and variance of those before it, starting from a fair coin's."""
    seen = np.arange(1, len(shares) + 2)
    means = np.cumsum(np.concatenate([[0.5], shares])) / seen
    variances = np.cumsum(np.concatenate([[0.25], np.square(shares - means[1:])])) / seen
    return means[:-1], variances[:-1]


def _bets(variances: Floats, count: float, delta: Floats | float, scale: Floats | float) -> Floats:
    return np.asarray(np.minimum(scale * np.sqrt(-2 * np.log(delta) / (count * variances)), _LARGEST_BET))


def _tilt(along: Floats) -> Floats:
    return 1 + _TILT * (2 * along - 1)


def _least_rejected(evidence: Callable[[float], float], start: float, delta: float) -> float:
    """Return the mean at which the evidence against it, which grows with it, reaches ln(1/δ), or else 1."""
    end, needed = 1 - _SLACK, _SLACK - log(delta)
    if start >= end or evidence(end) <= needed:
        return 1.0
    root = optimize.brentq(
        lambda mean: evidence(mean) - needed, start, end, xtol=1e-300, rtol=1e-12, maxiter=2000
    )
    bound = float(root) * (1 + _SLACK)
    if bound < end and not evidence(bound) >= -log(delta):
        raise contradiction(f"SciPy's root finder gave the bound {bound!r}, which the losses do not support")
    return min(bound, 1.0)


def contradiction(what: str) -> StabsymError:
    """Return the error for a computed bound that fails its own check. It is never turned into an answer."""
    return StabsymError(
        f"{what}. That is a fault in stabsym or a library, and not in your table. Please report it."
    )
