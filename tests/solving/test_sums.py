"""Questions whose β holds a sum, against mpmath's special functions and root finder."""

import mpmath as mp
import numpy as np
import pytest
import sympy as sp

from stabsym import Learner, Quantity, formula, optimize, rates, solve

QUANTITIES = (Quantity("T", "the steps", whole=True), Quantity("p", "a power"), Quantity("eta", "the step"))


@pytest.fixture(autouse=True)
def _many_digits():
    with mp.workdps(40):
        yield


def learner(stability):
    return Learner(
        "slow", in_expectation=stability, parameters=[q for q in QUANTITIES if q.name in stability]
    )


def powers(p, last):
    return mp.harmonic(last) if p == 1 else mp.zeta(p) - mp.zeta(p, last + 1)


SLOW = learner("2*eta*sum(t^(-p), t, 1, T)/m")


def test_steps_of_one_over_t_need_150_points():
    assert solve("m", learner=SLOW, eta=1, p=1, T=1000, epsilon=0.1).value == 150


@pytest.mark.parametrize(("p", "steps"), [(1, 10**12), (0.5, 10**12), (0.75, 10**30), (2, 37)])
def test_the_sample_size_is_the_least(p, steps):
    found = solve("m", learner=SLOW, eta=1, p=p, T=steps, epsilon=0.001).value
    assert found == mp.ceil(2000 * powers(p, steps))


@pytest.mark.parametrize(("p", "size"), [(1, 150), (1, 600), (1, 1500), (0.5, 10**8)])
def test_the_number_of_steps_is_the_largest(p, size):
    found = solve("T", learner=SLOW, eta=1, p=p, m=size, epsilon=0.1).value
    assert powers(p, found) <= mp.mpf(size) / 20 < powers(p, found + 1)


@pytest.mark.parametrize(
    ("stability", "value"),
    [
        ("sum(log(t), t, 1, T)/m", lambda n: mp.loggamma(n + 1) / 1000),
        ("sum(0.999^(T - t), t, 1, T)/m", lambda n: 1 - mp.mpf("0.999") ** n),
        ("sum(min(1/20, 1/t), t, 1, T)/m*50", lambda n: (1 + mp.harmonic(n) - mp.harmonic(20)) / 20),
        ("sum(1/t, t, 1, ceil(T/m))/20", lambda n: mp.harmonic(mp.ceil(mp.mpf(n) / 1000)) / 20),
    ],
)
def test_the_number_of_steps_is_found_for_other_terms(stability, value):
    found = solve("T", learner=learner(stability), m=1000, epsilon=0.5).value
    assert value(found) <= 0.5 < value(found + 1)


def test_a_sum_that_converges_below_the_target_allows_any_number_of_steps():
    def asked(size):
        return solve("T", learner=SLOW, eta=1, p=2, m=size, epsilon=0.1).best

    assert asked(33).always  # 2·ζ(2)/33 is 0.0997.
    assert powers(2, asked(32).value) <= 1.6 < powers(2, asked(32).value + 1)


def test_a_power_in_the_term_is_found_to_every_digit():
    found = solve("p", learner=SLOW, eta=1, T=10**12, m=1000, epsilon=0.1, digits=20)
    truth = mp.findroot(lambda p: powers(p, 10**12) - 50, 0.96)
    assert found.best.decimal == mp.nstr(truth, 20) and found.value >= truth


def test_an_answer_has_no_more_digits_than_its_sum():
    found = solve("p", learner=learner("sum(log(1 + p/t), t, 1, T)/m"), T=10**6, m=100, epsilon=0.1)
    truth = mp.findroot(
        lambda p: mp.loggamma(10**6 + 1 + p) - mp.loggamma(10**6 + 1) - mp.loggamma(1 + p) - 10, 1
    )
    digits = len(found.best.decimal.lstrip("0."))
    assert 5 <= digits < 15 and found.value <= truth
    assert abs(mp.mpf(found.best.decimal) - truth) < 10.0**-digits


def test_the_sample_size_can_be_the_last_index():
    found = solve("m", bound="expectation", beta="sum(1/t, t, 1, m)/m", epsilon=1e-9).value
    assert mp.harmonic(found) / found <= mp.mpf("1e-9") < mp.harmonic(found - 1) / (found - 1)


def test_a_sum_counts_as_failing_from_its_undefined_term_on():
    found = solve("T", learner=learner("sum(1/(t - 5)^2, t, 1, T)/m"), m=1000, epsilon=0.1)
    assert found.value == 4


def test_an_exact_tie_is_met():
    assert solve("m", learner=SLOW, eta=1, p=1, T=4, epsilon="1/12").value == 50


def test_arrays_agree_with_the_oracle():
    steps = [1, 10, 1000, 10**6, 10**12]
    sizes = solve("m", learner=SLOW, eta=1, p=0.5, T=np.array(steps), epsilon=0.007).value
    assert list(sizes) == [mp.ceil(2 * powers(0.5, each) / mp.mpf("0.007")) for each in steps]
    gaps = solve("epsilon", learner=SLOW, eta=1, p=1, T=np.array(steps), m=100).value
    assert all(0 <= gap / (mp.harmonic(n) / 50) - 1 < 1e-12 for gap, n in zip(gaps, steps, strict=True))
    assert list(solve("T", learner=SLOW, eta=1, p=1, m=np.array([20, 150]), epsilon=0.1).value) == [1, 1014]


def test_a_sum_is_a_coefficient_of_a_closed_form():
    assert "sum(1/t^p, t, 1, T)" in str(formula("m", bound="expectation", learner=SLOW))


@pytest.mark.parametrize(
    ("term", "exponent", "logarithmic"),
    [("1/t", -1, True), ("1/sqrt(t)", "-1/2", False), ("1/t^2", -1, False), ("log(t)/t^(1/4)", "-1/4", True)],
)
def test_the_rate_of_a_sum_up_to_m(term, exponent, logarithmic):
    (rate,) = rates(bound="expectation", beta=f"sum({term}, t, 1, m)/m").rates
    assert (rate.exponent, rate.logarithmic) == (sp.S(exponent), logarithmic)


def test_a_rate_that_depends_on_a_parameter_is_not_given():
    (rate,) = rates(bound="expectation", learner=learner("sum(t^(-p), t, 1, m)/m")).rates
    assert rate.exponent is None


def test_the_optimal_weight_can_stand_in_the_term():
    found = optimize(bound="expectation", beta="sum(1/(t + lambda), t, 1, 10^9)/(m*lambda)", m=1000, norm=1)
    truth = mp.findroot(
        lambda x: mp.diff(lambda y: y + (mp.psi(0, 10**9 + 1 + y) - mp.psi(0, 1 + y)) / (1000 * y), x), 0.14
    )
    assert found.value == pytest.approx(float(truth), rel=1e-13)
    assert str(found)
