from fractions import Fraction
from itertools import product
from math import comb, log

import numpy as np
import pytest
from scipy import optimize

from stabsym import StabsymError
from stabsym.certificate.confidence import (
    betting_bound,
    binomial_bound,
    progressive_bound,
    relative_entropy_bound,
)

BOUNDS = [betting_bound, relative_entropy_bound]


@pytest.mark.parametrize("bound", BOUNDS)
def test_coverage_by_exact_enumeration(bound):
    """For every coin, the chance of a bound below its mean is at most δ, and is not far less."""
    tosses = np.array(list(product([0.0, 1.0], repeat=9)))
    bounds, heads = np.array([bound(3 * row, 3, 0.2) / 3 for row in tosses]), tosses.sum(axis=1)
    failures = [
        np.sum((bounds < mean) * mean**heads * (1 - mean) ** (9 - heads)) for mean in np.linspace(0, 1, 500)
    ]
    assert 0.1 < max(failures) <= 0.2


def test_relative_entropy_solves_its_equation():
    upper = relative_entropy_bound(np.tile([0, 0, 0, 2.0], 50), 2, 0.05) / 2
    assert 200 * (0.25 * log(0.25 / upper) + 0.75 * log(0.75 / (1 - upper))) == pytest.approx(log(20))


@pytest.mark.parametrize("bound", BOUNDS)
def test_the_ends_of_the_range(bound):
    least_valid = 1 - 0.05 ** (1 / 10_000)
    assert least_valid <= bound(np.zeros(10_000), 1, 0.05) < 1.1 * least_valid
    assert bound(np.full(50, 7.0), 7, 0.05) == bound(np.zeros(1), 7, 1e-90) == 7


def test_a_lucky_start_gives_no_bound_below_the_measured_error():
    losses = np.repeat([0.0, 1.0], 100)
    assert betting_bound(losses, 1, 0.05) == relative_entropy_bound(losses, 1, 0.05) > 0.55


def test_a_wrong_root_is_an_error_and_no_answer(monkeypatch):
    monkeypatch.setattr(optimize, "brentq", lambda *_, **__: 0.26)
    with pytest.raises(StabsymError, match="fault in stabsym"):
        betting_bound(np.tile([0, 0, 0, 1.0], 50), 1, 0.05)


def test_betting_gains_from_a_small_variance():
    losses = np.random.default_rng(0).uniform(0.29, 0.31, 5_000)
    assert 0.3 < betting_bound(losses, 1, 0.05) < 0.302 < relative_entropy_bound(losses, 1, 0.05)


def test_bets_cover_rare_losses():
    samples = np.random.default_rng(0).random((600, 200)) < 0.02
    assert 0.1 < np.mean([betting_bound(1.0 * losses, 1, 0.5) < 0.02 for losses in samples]) <= 0.5


@pytest.mark.parametrize("delta", [0.05, 0.5, 0.95])
def test_progressive_coverage_by_exact_enumeration(delta):
    """The risk changes with the earlier losses, as a learner's does. The proof needs a mean wealth of 1."""
    tosses = np.array(list(product([0.0, 1.0], repeat=9)))
    bounds, bets = map(np.array, zip(*(progressive_bound(2 * row, 2, delta) for row in tosses), strict=True))
    for first in (0.05, 0.3, 0.6):
        risks = first / (1 + np.cumsum(tosses, axis=1) - tosses)
        chances = np.where(tosses, risks, 1 - risks).prod(axis=1)
        shortfalls = np.vecdot(bets, risks - bounds[:, None] / 2)
        assert chances @ (shortfalls > 0) <= delta
        assert (chances @ (np.exp(shortfalls) * (bounds < 2))) / delta <= 1


@pytest.mark.parametrize(
    ("errors", "trials", "delta"), [(0, 30, 0.05), (7, 50, 0.001), (49, 50, 0.5), (3, 900, 1e-90)]
)
def test_the_binomial_bound_is_exact(errors, trials, delta):
    def tail(rate):
        return sum(comb(trials, k) * rate**k * (1 - rate) ** (trials - k) for k in range(errors + 1))

    bound = Fraction(binomial_bound(errors, trials, delta))
    assert tail(bound) <= delta < tail(bound - Fraction(1, 10**8))
    assert binomial_bound(trials, trials, delta) == 1
