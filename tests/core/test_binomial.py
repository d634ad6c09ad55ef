"""Binomial confidence limits, against the tail summed term by term in high precision."""

import mpmath as mp
import pytest

from stabsym.core.binomial import lower_limit, upper_limit


def at_most(events, trials, rate):
    rate = mp.mpf(rate)
    term = total = (1 - rate) ** trials
    for count in range(events):
        term *= rate / (1 - rate) * (trials - count) / (count + 1)
        total += term
    return total


@pytest.mark.parametrize("delta", [0.3, 0.01, 1e-12, 1e-100])
@pytest.mark.parametrize(("events", "trials"), [(1, 500), (17, 200), (999, 35_504), (999, 10**9)])
def test_the_limits_are_safe_and_tight(events, trials, delta):
    low, high = lower_limit(events, trials, delta), upper_limit(events, trials, delta)
    with mp.workdps(150):
        assert at_most(events, trials, high) <= delta < at_most(events, trials, high * (1 - 1e-8))
        assert (
            1 - at_most(events - 1, trials, low) <= delta < 1 - at_most(events - 1, trials, low * (1 + 1e-8))
        )


def test_no_events_or_nothing_else_leave_one_side_open():
    assert (lower_limit(0, 10, 0.05), upper_limit(10, 10, 0.05)) == (0, 1)
    assert upper_limit(0, 10, 0.05) == pytest.approx(1 - 0.05**0.1)
