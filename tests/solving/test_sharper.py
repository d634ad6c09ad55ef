"""The bounds that use how far the fitted function moves."""

from dataclasses import replace

import oracle
import pytest
from least_sizes import BOUNDS, CASES, ROWS
from oracle import mp, number

from stabsym import InputError, catalogue, formula, solve

USUAL = {"epsilon": 0.1, "delta": 0.05, "kappa": 1}
POINT = {"m": 5000, "delta": 0.01, "kappa": 2, "digits": 30}
DESCENT = {"learner": "kernel-descent", "sigma": 3, "s": 4, "eta": 0.5, "T": 20, "M": 7}


def true_gap(name, case, m, lam, delta):
    if case != "svm":
        return oracle.gap(name, m=m, lam=lam, delta=delta, kappa=1, **CASES[case])
    t = 1 / number(lam)
    M = 1 + min(t / 2, mp.sqrt(t / 2))
    if name == "midpoint":
        return oracle.gap(name, m=m, delta=delta, M=M, beta=t / m)
    return oracle.sharper(name, m, number(delta), M, t, sigma=1, gamma=1, at_zero=1, omega=0.75)


def agrees(solution, expected):
    return abs(mp.mpf(solution.decimal) / expected - 1) < 1e-28


def tried(**question):
    found = solve("epsilon", **USUAL | {"m": 1000, "epsilon": None} | question)
    return {answer.bound.name for answer in found.answers}


@pytest.mark.parametrize("row", ROWS[::2], ids=lambda row: " ".join(row[:3]))
def test_least_sample_sizes(row):
    case, lam, delta, *sizes, _ = row
    expected = {name: int(size) for name, size in zip(BOUNDS, sizes, strict=True) if size != "-"}
    found = solve("m", epsilon=0.1, delta=delta, lam=lam, kappa=1, **CASES[case])
    sharper = [answer for answer in found.answers if answer.bound.name in BOUNDS]
    assert {answer.bound.name: answer.value for answer in sharper} == expected
    assert {found.to_dict()["trust"], *map(found.trust_of, sharper)} == {"coq"}
    for name, size in expected.items():
        assert (
            true_gap(name, case, size, lam, delta) <= number(0.1) < true_gap(name, case, size - 1, lam, delta)
        )


@pytest.mark.parametrize("row", ROWS[6:12:2], ids=lambda row: " ".join(row[:3]))
def test_the_second_moment_of_the_loss_beats_the_whole_table(row):
    case, lam, delta, *sizes, _ = row
    name = "ridge-moments"
    found = solve("m", bound=name, epsilon=0.1, delta=delta, lam=lam, kappa=1, **CASES[case])
    assert found.value < min(int(size) for size in sizes if size != "-") and found.trust == "coq"
    gaps = [true_gap(name, case, size, lam, delta) for size in (found.value, found.value - 1)]
    assert gaps[0] <= number(0.1) < gaps[1]


@pytest.mark.parametrize("lam", [0.01, 5, 300])
@pytest.mark.parametrize("name", oracle.SHARPER)
def test_ridge_with_labels_away_from_1(name, lam):
    found = solve("epsilon", bound=name, lam=lam, B=3, **POINT)
    assert agrees(found, oracle.gap(name, m=5000, delta=0.01, kappa=2, lam=lam, B=3))


@pytest.mark.parametrize("lam", [0.01, 300])
@pytest.mark.parametrize(("learner", "at_zero"), [("svm", 1), ("svr", 5), ("logistic", mp.log(2))])
def test_the_loss_at_zero_counts_only_with_the_learners_own_loss(learner, at_zero, lam):
    t, question = 4 / number(lam), {"learner": learner, "lam": lam, "sigma": 3, **POINT}
    M = 3 * at_zero + 3 * min(3 * t / 2, mp.sqrt(3 * at_zero * t / 2))
    omega = 1 if learner == "svr" else 0.75
    for name in ("rademacher", "regularised", "localised-variance"):
        derived = solve("epsilon", bound=name, B=5 if learner == "svr" else None, **question)
        assert agrees(derived, oracle.sharper(name, 5000, number(0.01), M, t, 3, 1, 3 * at_zero, omega=omega))
        given = solve("epsilon", bound=name, M=1000, **question)
        assert agrees(given, oracle.sharper(name, 5000, number(0.01), 1000, t, 3, 1, omega=omega))


def test_kernel_descent():
    """β = 2σ²κ²ηT/m is that of a regularised learner with t = 2κ²ηT."""
    found = solve("epsilon", bound="localised-variance", **DESCENT, **POINT)
    assert agrees(found, oracle.sharper("localised-variance", 5000, number(0.01), 7, mp.mpf(80), 3, None))
    with pytest.raises(InputError, match="eta <= 2/s"):
        solve("epsilon", **DESCENT | {"s": 5}, **POINT)


def test_each_learner_gets_the_bounds_whose_hypotheses_it_has():
    for_all, kernel = {"midpoint"}, {"midpoint", "rademacher", "localised-variance", "regularised"}
    assert tried(beta="40/m", M=1, kappa=None) & {*BOUNDS} == for_all
    assert tried(learner="gradient-descent", L=1, s=1, eta=1, T=5, M=1, kappa=None) & {*BOUNDS} == for_all
    assert tried(**DESCENT) & {*BOUNDS} == {"midpoint", "localised-variance"}
    assert tried(learner="svr", lam=0.1, M=1) & {*BOUNDS} == kernel
    assert tried(lam=0.1, M=1) & {*BOUNDS} == kernel | {"ridge-local"}
    assert tried(lam=0.1, B=1) >= {*BOUNDS}


def test_the_variance_bound_asks_for_the_label_bound():
    with pytest.raises(InputError, match="label bound"):
        solve("m", bound="ridge-moments", lam=0.1, M=1, **USUAL)


def test_a_smaller_beta_does_not_sharpen_them():
    bolder = replace(catalogue().learners["ridge"], name="bolder", replace_one="M/m", derivations=())
    found = solve("m", learner=bolder, bound=["localised-variance", "regularised"], lam=0.1, M=1, **USUAL)
    assert [answer.value for answer in found.answers] == [1723, 1487]


def test_a_function_is_exported_with_the_learners_own_loss_bound():
    namespace, choices = {}, {"bound": "localised-variance", "learner": "svm", "given": "own-M"}
    exec(str(formula("m", format="python", **choices)), namespace)
    assert namespace["stabsym_localised_variance_m"](lam=0.1, sigma=1, **USUAL) == 1332
    with pytest.raises(InputError, match="not the learner's own"):
        formula("m", M=1, **choices)


def test_the_best_few_and_the_papers_are_printed_and_the_rest_on_request():
    def printed(**switch):
        found = solve("m", lam=0.1, M=1, **USUAL, **switch)
        assert len(found.to_dict()["bounds"]) == len(found.answers)
        return [line.split()[0] for line in str(found).split("\n\n")[1].splitlines()[1:]]

    assert printed() == ["ridge-local", "regularised", "midpoint", "eq5", "eq9", "eq4", "eq10", "and"]
    assert {*printed(all=True)} == tried(lam=0.1, M=1)


@pytest.mark.parametrize(
    ("unknown", "question", "target"),
    [("epsilon", {"m": 2, "delta": 0.05}, {"epsilon": 0.1}), ("delta", {"m": 100, "epsilon": 0.1}, {})],
)
def test_a_vacuous_answer_names_the_size_that_would_help(unknown, question, target):
    ridge = {"bound": ["eq9", "eq10"], "lam": 0.1, "kappa": 1, "B": 1}
    found, cured = solve(unknown, **ridge, **question), solve("m", **ridge | USUAL | target)
    assert found.vacuous and f"takes m = {cured.value:,}, by {cured.bound}." in str(found)
