"""Lipschitz losses, with and without an intercept, against their theorems typed again in mpmath."""

from dataclasses import replace

import numpy as np
import oracle
import pytest
from oracle import mp, number

from stabsym import Bound, InputError, KernelMachine, Learner, Minimiser, Quantity, catalogue, formula, solve

USUAL = {"epsilon": 0.1, "delta": 0.05, "lam": 0.1, "kappa": 1}
INTERCEPTS = ["svm-intercept", "svr-intercept", "logistic-intercept"]
COLUMNS = ["svm", "svr", "logistic", *INTERCEPTS, "ramp"]
# λ, δ, and the least m for each of COLUMNS, at ε = 0.1 with every other constant 1.
TABLE = [
    (0.1, 0.05, 1332, 1457, 965, 5333, 5825, 6301, 1105),
    (0.1, 1e-3, 2712, 2894, 1886, 8664, 9327, 9811, 1606),
    (0.1, 1e-6, 5060, 5312, 3422, 14297, 15181, 15853, 2349),
    (0.001, 0.05, 39241, 48679, 35131, 106293, 129108, 95094, 50515),
    (0.001, 1e-3, 63421, 77163, 55129, 155109, 186781, 136913, 70079),
    (0.001, 1e-6, 98918, 118242, 83706, 227556, 270811, 197821, 95022),
]


def true_gap(learner, m, delta, lam, kappa, sigma=1, B=1, M=None, rho=None):
    m, delta, lam, kappa, sigma, B = map(number, (m, delta, lam, kappa, sigma, B))
    loss, _, intercept = learner.partition("-")
    t, L, omega = kappa**2 / lam, mp.log(1 / delta), 1 if loss == "svr" else 0.75
    u = (2 * L + mp.log(2 + 2 * L)) * (2 + 2 * L) / (1 + 2 * L)
    c0 = sigma * (mp.log(2) if loss == "logistic" else B)
    N, cubic = min(sigma * t / 2, mp.sqrt(c0 * t / 2)), number(0.385) * c0 * sigma * mp.sqrt(c0 * t / 2)
    if not intercept:
        return oracle.localised(
            omega * sigma**2 * t * mp.sqrt(u) / m, L, m, c0 + sigma * N, c0**2 / 4 + cubic
        )
    b, own = (mp.log(m) + N, mp.log(m) + 2 * N) if loss == "logistic" else (B + N, 2 * B + 2 * N)
    if rho:
        grid = number(0.15) + mp.sqrt((L + mp.log(1 + 10 * b / number(rho))) / 2)
        return 1.5 * sigma * t * mp.sqrt(u) / (number(rho) * m) + grid / mp.sqrt(m)
    M, V = (number(M), number(M) ** 2 / 4) if M else (sigma * own, (sigma * B) ** 2 + 2 * cubic)
    eta = mp.sqrt(V) / (5 * sigma)
    c = 2 * omega * sigma * (sigma * t * mp.sqrt(u) / m + eta / mp.sqrt(m))
    return oracle.localised(c, L + mp.log(1 + b / eta), m, M, V)


def labels(learner, B=1):
    return {"learner": learner} | ({"B": B} if learner.startswith("svr") else {})


@pytest.mark.parametrize("row", TABLE, ids=lambda row: f"{row[0]} {row[1]}")
def test_least_sample_sizes(row):
    lam, delta, *sizes = row
    for column, size in zip(COLUMNS, sizes, strict=True):
        learner, more = ("svm-intercept", {"rho": 1}) if column == "ramp" else (column, {})
        bound = "ramp" if more else None if column in INTERCEPTS else "localised-variance"
        found = solve("m", bound=bound, **labels(learner), **USUAL | {"lam": lam, "delta": delta})
        assert (found.value, found.trust) == (size, "coq")
        at, before = (true_gap(learner, m, delta, lam, 1, **more) for m in (size, size - 1))
        assert at <= number(0.1) < before


@pytest.mark.parametrize("lam", [0.01, 300])
@pytest.mark.parametrize("learner", INTERCEPTS)
def test_gaps_away_from_1(learner, lam):
    point = {"m": 5000, "delta": 0.01, "lam": lam, "kappa": 2, "sigma": 3, **labels(learner, 5)}
    for more in ({}, {"M": 40}, *([] if "B" in point else [{"rho": 0.3}])):
        found = solve("epsilon", bound="ramp" if "rho" in more else None, digits=30, **point, **more)
        assert abs(mp.mpf(found.decimal) / true_gap(**point, **more) - 1) < 1e-28 and found.trust == "coq"


@pytest.mark.parametrize("unknown", ["m", "delta", "lam"])
def test_scalars_arrays_and_code_invert_the_gap_whose_M_grows_with_m(unknown):
    choices = {"learner": "logistic-intercept", "bound": "localised-intercept"}
    known = {name: value for name, value in (USUAL | {"m": 9000, "sigma": 1}).items() if name != unknown}
    namespace = {}
    exec(str(formula(unknown, format="python", given="own-M", **choices)), namespace)
    exported = namespace[f"stabsym_localised_intercept_{unknown.replace('lam', 'lambda')}"](**known)
    in_array = solve(unknown, **choices, **known | {"epsilon": [0.1, 0.2]}).value[0]
    del known["epsilon"]
    for found in (solve(unknown, epsilon=0.1, **choices, **known).value, in_array, exported):
        less = found - 1 if unknown == "m" else found * (1 - 1e-7)
        at, before = (true_gap(choices["learner"], **known, **{unknown: each}) for each in (found, less))
        assert at <= number(0.1) < before


@pytest.mark.parametrize("lam", [1e-3, 1, 1e3])
def test_the_logistic_gap_falls_from_the_first_point(lam):
    sizes = np.arange(1, 60)
    gaps = solve("epsilon", learner="logistic-intercept", m=sizes, delta=0.9, lam=lam, kappa=1).value
    assert (np.diff(gaps) < 0).all()


@pytest.mark.parametrize("learner", INTERCEPTS)
def test_a_machine_with_an_intercept_gets_no_bound_that_needs_beta(learner):
    for given in ({}, {"M": 12}):
        found = solve("m", **labels(learner), **USUAL, **given)
        assert [answer.bound.name for answer in found.answers] == ["localised-intercept"]
    for bound in (each for each in catalogue().bounds.values() if each.needs):
        with pytest.raises(InputError, match="Only its weights are stable"):
            solve("m", bound=bound, M=3, **labels(learner), **USUAL)


def test_a_stated_beta_gives_an_intercept_no_bound_that_ignores_it():
    hasty = replace(catalogue().learners["svm-intercept"], name="hasty", replace_one="1/m")
    with pytest.raises(InputError, match="for a model with no intercept"):
        solve("m", learner=hasty, bound="localised-variance", **USUAL)


def test_the_error_rate_is_ranked_apart_and_is_at_most_1():
    question = {"learner": "logistic-intercept", "bound": "ramp", "delta": 0.05, "lam": 0.1, "kappa": 1}
    below, above = (solve("epsilon", m=m, **question) for m in (75, 50))
    assert np.log(2) < below.value < 1 < above.value and (below.vacuous, above.vacuous) == (False, True)
    assert "error rate − training ramp loss" in below.guarantee
    for wrong, reason in (
        ({"bound": ["ramp", "localised-intercept"]}, "cannot be ranked together"),
        ({"learner": "svr-intercept", "B": 1}, "labels of ±1"),
    ):
        with pytest.raises(InputError, match=reason):
            solve("epsilon", m=100, **question | wrong)


@pytest.mark.parametrize(
    ("loss", "kind", "omega"),
    [("max(0, 1 - y*p)", "signs", 0.75), ("max(0, y - p)", "real", 0.75), ("abs(p - y)", "real", 1)],
)
def test_a_minimiser_gets_three_quarters_only_for_a_monotone_loss(loss, kind, omega):
    known = {"learner": Minimiser("mine", loss, labels=kind), "B": 1 if kind == "real" else None}
    found = solve("m", bound="localised-variance", **known, **USUAL)
    assert (found.value, found.trust) == (1332 if omega < 1 else 1457, "algebra")


def test_a_learner_with_no_beta_needs_a_bound_that_takes_none():
    size = Quantity("size", "the number of models that it can return")
    finite = Learner("finite", provides={size: 100})
    union = Bound("union", "M*sqrt(log(size/delta)/(2*m))", needs=None, requires=size)
    assert solve("m", learner=finite, bound=union, epsilon=0.1, delta=0.05, M=1).value == 381
    with pytest.raises(InputError, match="No checked bound applies to finite"):
        solve("m", learner=finite, epsilon=0.1, delta=0.05, M=1)
    with pytest.raises(InputError, match="has no stability"):
        Learner("bare", fit=KernelMachine("squared"))
