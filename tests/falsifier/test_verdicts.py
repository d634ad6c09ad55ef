"""False theorems about tails, means and long runs are refuted, and no verdict says more than was checked."""

import json
import math
import sys
import threading
from fractions import Fraction
from pathlib import Path

import mpmath
import numpy as np
import pytest

import stabsym
from stabsym import Bound

PRINTED = "4*M*kappa/(m*lambda)"
THEORIES = Path(__file__).parents[2] / "docs" / "theories"


def finding(*arguments, **options):
    (found,) = stabsym.verify(*arguments, **{"examples": 10} | options).claims
    return found


def rerun(witness):
    names = {}
    with mpmath.workdps(15):  # The script sets its own precision.
        exec(witness.python, names)
    return names["left"], names["right"]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        (Bound("free", "2*M*sqrt(log(2/delta)/m)"), {}),
        (Bound("b", "beta/4 + M/sqrt(m*delta)"), {}),
        (Bound("b", "beta + M*sqrt(log(1/delta)/(2*m))"), {}),
        (Bound("b", "beta + M/sqrt(m*delta)", needs="remove_one"), {}),
        (Bound("b", "9*(beta + M/sqrt(m))*log(2/delta)", needs="mean_square", measures="leave-one-out"), {}),
        (Bound("b", "9*beta + M/sqrt(m*delta)", measures="leave-one-out"), {}),
        ("expectation", {"claim": "0.51*beta"}),
        ("expectation", {"claim": "0.49*beta", "learner": "sgd", "assume": "m >= 1000"}),
        ("beta", {"claim": "4*L^2*eta*sqrt(T)/m", "learner": "sgd"}),
        ("beta", {"claim": "2*L^2*eta*min(T, 1e4)/m", "learner": "gradient-descent"}),
        ("beta", {"claim": "0", "assume": ["lambda <= 1e-10", "kappa >= 100"]}),
        ("mcdiarmid-risk", {"claim": "beta-1e-30"}),
        ("eq9", {"claim": f"{PRINTED} + (4*M + m*{PRINTED})*sqrt(2*log(2/delta)/m)"}),
        ("eq10", {"claim": f"sqrt((8*M^2 + 64*M*m*{PRINTED})/(m*delta))"}),
    ],
    ids=lambda each: str(getattr(each, "gap", each)),
)
def test_a_false_theorem_is_refuted_and_the_witness_runs_by_itself(brief, name, options):
    found = finding(name, **options)
    assert found.verdict == "refuted"
    left, right = rerun(found.witness)
    assert left > right and "stabsym" not in found.witness.python


def test_a_witness_about_a_tail_names_a_finite_distribution_on_which_the_bound_fails():
    witness = finding(Bound("b", "beta + 0.9*M*sqrt(log(1/delta)/(2*m))"), assume="m <= 2000").witness
    m, M, beta, delta = (Fraction(str(witness.quantities[name])) for name in ("m", "M", "beta", "delta"))
    m, g, p = int(m), min(M, beta), Fraction(str(witness.points[1]["probability"]))
    inputs = 10 ** int(witness.points[1]["inputs"].removeprefix("10^"))
    failing = [
        k for k in range(m + 1) if g * (1 - Fraction(m, inputs)) + (M - g) * (p - k / m) > witness.right
    ]
    assert "memoriser" in witness.algorithm
    assert sum(math.comb(m, k) * p**k * (1 - p) ** (m - k) for k in failing) > delta


def test_cases_that_could_not_be_evaluated_are_no_pass(brief):
    found = finding("beta", assume=["lambda <= 1e-10", "kappa >= 100"])
    assert (found.verdict, found.examples, found.unevaluated) == ("inconclusive", 0, 10)


@pytest.mark.parametrize(
    ("name", "options", "verdict"),
    [
        (Bound("b", "M*(2 + 1/m)"), {}, "inconclusive"),
        ("beta", {"assume": "m*lambda <= kappa^2"}, "inconclusive"),  # There β is at least 4M.
        ("gap-moment", {"claim": "1.1*M^2"}, "inconclusive"),
        ("mcdiarmid", {"claim": "1.1*M"}, "refuted"),  # The gap can move by more than M.
        ("mcdiarmid-risk", {"claim": "M"}, "survived"),  # It cannot fail, but it is attained.
    ],
    ids=str,
)
def test_a_right_side_above_every_possible_left_side_is_inconclusive(brief, name, options, verdict):
    found = finding(name, **options)
    assert found.verdict == verdict and bool(found.adversaries) == (verdict != "inconclusive")


def test_the_search_leaves_the_cases_that_cannot_fail():
    # Up to m = 10⁶ the right side is M, which is attained. Past that it is 1% too small.
    claim = "max(0.99*min(beta, M), M*min(1, max(0, 1e6 - m)))"
    assert {finding("mcdiarmid-risk", claim=claim, seed=seed).verdict for seed in range(3)} == {"refuted"}


def test_too_few_samples_to_refute_coverage_are_inconclusive():
    verdicts = [finding("certificate-coverage", claim="0", examples=n).verdict for n in (3, 4)]
    assert verdicts == ["inconclusive", "refuted"]


def test_a_bound_that_uses_no_stability_is_inconclusive_and_exits_with_1(cli):
    done = cli("verify", "vc", "--theory", THEORIES / "baselines.py", "--json")
    (claim,) = json.loads(done.stdout)["claims"]
    assert (done.returncode, claim["verdict"], claim["searched"]) == (1, "inconclusive", {})


def test_a_parameter_that_no_adversary_can_measure_is_inconclusive():
    found = finding(Bound("b", "beta/d", parameters=stabsym.Quantity("d", "a dimension")))
    assert found.verdict == "inconclusive" and "measure d" in found.reason


def test_a_verdict_gives_its_ranges_and_adversaries(brief):
    result = stabsym.verify("beta", learner="sgd", assume="m <= 500", examples=10)
    (claim,) = result.to_dict()["claims"]
    assert claim["searched"]["m"] == (1, 500) and claim["searched"]["T"][1] >= 10**4
    assert all(each in " ".join(str(result).split()) for each in ("1 ≤ m ≤ 500", *claim["algorithms"]))


@pytest.mark.parametrize(
    ("name", "formula", "least"),
    [
        ("beta", "C*M*kappa^2/(m*lambda)", 4),
        ("eq11", "C*sqrt(M)*kappa/(m*lambda)", 2),
        ("midpoint", "beta + sqrt((1 - delta)*(beta^2 + M^2/m)/delta)*C/8", 4),
    ],
)
def test_the_best_constant_is_found_from_below(brief, name, formula, least):
    found = finding(name, claim=formula, best="C")
    assert 0.999 * least <= found.best.at_least < least and found.best.guess == str(least)
    left, right = rerun(found.witness)
    assert left > right


@pytest.mark.parametrize(
    ("formula", "size", "power"),
    [("C*L^2*eta*T/m^1.5", "m", 0.5), ("C*L^2*eta*T^(1/3)/m", "T", 2 / 3)],
)
def test_a_constant_that_keeps_growing_gives_the_true_rate_and_no_guess(brief, formula, size, power):
    result = stabsym.verify("beta", learner="sgd", claim=formula, best="C", examples=5)
    (claim,) = json.loads(json.dumps(result.to_dict()))["claims"]
    (growth,) = claim["best"]["growth"]
    assert (claim["verdict"], claim["best"]["guess"], growth["size"]) == ("inconclusive", None, size)
    assert growth["power"] == pytest.approx(power, abs=0.02)
    assert sorted(growth["rate"].replace("/", "*/").split("*")) == ["/m", "C", "L^2", "T", "eta"]
    for shown in (str(result), stabsym.latex(result)):
        assert f"rate in {size} is wrong" in " ".join(shown.split()) and "guess" not in shown


@pytest.mark.parametrize(
    ("formula", "assume", "guess"),
    [("C*L^2*eta*(T + 1000)/m", (), "2"), ("C*L^2*eta*T/m^1.5", "m <= 100", "20")],
)
def test_a_constant_that_levels_off_or_whose_sizes_are_limited_is_guessed(brief, formula, assume, guess):
    found = finding("beta", learner="sgd", claim=formula, best="C", assume=assume, examples=5)
    assert (found.verdict, found.best.guess, found.best.growth) == ("survived", guess, ())


def test_no_constant_is_guessed_for_the_median_whose_change_does_not_fall_with_m():
    def median(X, y):
        return lambda new: np.full(len(new), np.median(y))

    learner = stabsym.Learner("median", replace_one="2*B", fit=median, loss="absolute")
    pinned = ["features = 1", "kappa = 1", "B = 1"]
    best = finding("beta", learner=learner, claim="C*B/sqrt(m)", best="C", assume=pinned, examples=4).best
    assert best.guess is None and best.growth[0].power == pytest.approx(0.5, abs=0.05)


def test_a_constant_that_only_starts_to_grow_gets_neither_a_rate_nor_a_guess(brief):
    best = finding("beta", learner="sgd", claim="C*L^2*eta*min(T, 1e8)/m", best="C", examples=5).best
    assert best.at_least == pytest.approx(20, rel=1e-3) and (best.guess, best.growth[0].rate) == (None, None)


def test_a_notebook_gets_valid_mathematics_and_no_live_html(brief):
    page = stabsym.verify("eq8", Bound("<script>", "1", needs=None), examples=2)._repr_markdown_()
    outside_code = "".join(page.split("```")[::2])
    assert "<script>" not in outside_code and "&lt;script&gt;" in outside_code
    assert "\\left\\\\" not in page and r"\Vert" in page


def test_another_threads_precision_changes_nothing():
    def work():
        network = stabsym.PreciseNetwork(stabsym.Matern(1, 1, 1.5), [[0], [1], [2]], [1, 0, 2], 0.1)
        return finding("loss-bound"), network.norm, network.loo_residuals

    def disturb():
        while not done.wait(1e-4):
            mpmath.mp.dps = 15

    alone, done, interval = work(), threading.Event(), sys.getswitchinterval()
    thread = threading.Thread(target=disturb)
    sys.setswitchinterval(1e-4)
    thread.start()
    try:
        assert work() == alone
    finally:
        done.set()
        thread.join()
        sys.setswitchinterval(interval)
