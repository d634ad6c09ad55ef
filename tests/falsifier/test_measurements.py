"""Both sides of each claim, against independent routes to the same numbers."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest
from scipy import stats

from stabsym.falsifier.search.bench import benches
from stabsym.falsifier.search.rounds import judge, simulation_bench, tally
from stabsym.falsifier.search.space import batch_of
from stabsym.falsifier.search.witnesses import witness
from stabsym.falsifier.selection import Restatement, find_claims, restated
from stabsym.falsifier.trials.fitted import Fitted
from stabsym.theory.claims import claims_about
from stabsym.theory.claims.records import Left
from stabsym.theory.library import builtin

CLAIMS = claims_about(builtin())


def fitted(name):
    return [bench for bench in benches(CLAIMS[name]) if isinstance(bench.trial, Fitted)]


def moderate_case(bench, seed):
    """Small, and far from any extreme, with a left side that is not 0."""
    generator = np.random.default_rng(seed)
    low, high = bench.space.box
    for _ in range(5000):
        scales = np.clip(generator.uniform(-1, 1.3, len(low)), low, high)
        scales[[axis.name == "delta" for axis in bench.space.axes for _ in axis.box()]] -= 2 * (
            bench.trial.title == "the code"  # It spreads the gap only where δ is below 1/m.
        )
        case = bench.space.case(np.where(bench.space.scales, scales, generator.uniform(low, high)))
        if case["m"] > 1 and bench.ratios(batch_of(case))[0] > 1e-4:
            return case
    pytest.fail("No moderate case has a left side above 0.")


def run_script(bench, case):
    found, names = witness(bench, case, bench.sides(case)), {}
    with mpmath.workdps(15):  # The script sets its own precision.
        exec(found.python, names)
    assert "stabsym" not in found.python
    return found, float(names["left"]), float(names["right"])


def distinct_benches():
    every = [
        b
        for claim in find_claims(builtin(), (), None)
        if claim.left is not Left.COVERAGE
        for b in benches(claim)
    ]
    # Each experiment once, and each adversary once for each method.
    kept, met = [], set()
    for bench in every:
        trial = bench.trial
        parts = {(bench.claim.left, type(trial)), (trial.title, trial.method, "M" in trial.measures)}
        kept += [] if parts <= met else [bench]
        met |= parts
    return kept


@pytest.mark.parametrize("bench", distinct_benches(), ids=lambda bench: bench.claim.name)
def test_doubles_high_precision_and_the_printed_script_agree(bench):
    case = moderate_case(bench, 0)
    found, left, right = run_script(bench, case)
    close = 1e-5 if bench.claim.left.name.endswith("LEVEL") else 1e-8  # A level is found by halving.
    assert (left, right) == pytest.approx((found.left, found.right), rel=close)
    assert bench.ratios(batch_of(case))[0] == pytest.approx(left / right, rel=1e-3)


def test_the_script_of_a_simulation_draws_the_same_samples():
    bench = simulation_bench(fitted("eq5-failure")[1], 50, seed=3)
    found, left, _ = run_script(bench, moderate_case(bench, 0))
    assert left == pytest.approx(found.left, rel=1e-9)


def coin(name, **more):
    """A constant learner whose loss is 1 with probability 0.3, and else 0."""
    bench = next(b for b in fitted(name) if b.subject.learner is None)
    case = {"m": 20, "shares": [0.3], "M": 1.0, "beta": 0.1, "start": [1.0, 0.0], "drift": [0.0, 0.0]}
    return bench.sides(case | more)


def test_enumeration_gives_the_binomial_moment_and_quantile():
    assert coin("gap-moment").left == pytest.approx(0.3 * 0.7 / 20)
    for delta in (0.001, 0.05, 0.4):
        assert coin("eq5-failure", delta=delta).left == pytest.approx(
            0.3 - stats.binom.ppf(delta, 20, 0.3) / 20
        )


def test_a_failure_probability_of_exactly_delta_is_allowed():
    assert coin("eq5-failure", m=1, delta=0.7).left == pytest.approx(-0.7)
    assert coin("eq5-failure", m=1, delta=0.699999).left == pytest.approx(0.3)


def test_the_interval_for_no_failures_has_its_closed_form():
    assert tally(0, 1000, 10, 0.05, 0.5).interval == pytest.approx((0, 1 - 0.000005 ** (1 / 1000)))


def test_the_interval_for_999_failures_leaves_the_stated_chance_on_each_side():
    low, high = tally(999, 35_504, 10, 0.05, 0.5).interval
    outside = stats.binom.sf(998, 35_504, low), stats.binom.cdf(999, 35_504, high)
    assert outside == pytest.approx((5e-6, 5e-6), rel=1e-4)


def one_input(weight, size=1):
    along = [[1.0, 0.0, 0.0, 0.0, 0.0]] * 5
    scales = {"m": size, "lambda": weight, "kappa": 1.0, "B": 1.0}
    return scales | {"shares": [1.0], "y": [-1.0, 1.0, -1.0, 1.0, 1.0], "x": along}


@pytest.mark.parametrize("weight", [1.0, 16.0, 1e12])
def test_the_ratio_of_eq11_on_one_input_has_its_closed_form(weight):
    (bench,) = benches(CLAIMS["eq11"])
    assert bench.sides(one_input(weight, 7)).ratio == pytest.approx(
        float(1 / (1 + 2 / Fraction(weight))), rel=1e-15
    )


@pytest.mark.parametrize("name", ["eq8", "loss-bound"])
@pytest.mark.parametrize("weight", [1.0, 3.0, 1e12])
def test_exact_equality_is_no_violation_and_the_least_excess_is_one(name, weight):
    (bench,) = benches(CLAIMS[name])
    outcome = judge(bench, [one_input(weight, 7)], seed=0)
    assert (outcome.tightness, outcome.witness) == (1, None)
    formula = {"eq8": "kappa*fnorm", "loss-bound": "M"}[name]
    (smaller,) = benches(restated(CLAIMS[name], Restatement(f"(1 - 1e-30)*{formula}")))
    assert smaller.sides(one_input(weight, 7)).violated


def test_a_violation_in_doubles_alone_does_not_count():
    cancelling = Restatement("((1e20 + lambda) * (1 + 1/m) - 1e20*(1 + 1/m))*M")
    (bench,) = benches(restated(CLAIMS["loss-bound"], cancelling))
    case = one_input(2.0)
    assert bench.ratios(batch_of(case))[0] > 1
    assert judge(bench, [case], seed=0).witness is None


def test_a_plausible_constant_for_labels_from_0_to_b_is_false():
    (bench,) = benches(restated(CLAIMS["beta-remove-one"], Restatement("2*kappa^2*B^2/(lambda*m)")))
    inputs = [[x, 0.0, 0.0, 0.0, 0.0] for x in (1.0, 1.0, 0.0, 1 / 7, 0.0)]
    case = one_input(1.0, 10) | {"kappa": 7.0, "x": inputs, "y": [0.0, 0.0, 0.0, 1.0, 0.0]}
    sides = bench.sides(case)
    assert (sides.left, sides.right) == pytest.approx((49 * 81 * (1 / 19**2 - 1 / 68**2), 9.8))
    assert sides.violated


def test_the_absolute_loss_attains_its_beta_on_ten_equal_labels():
    (bench,) = benches(claims_about(builtin(), builtin().learner("svr"))["beta"])
    sides = bench.sides(one_input(1.0, 10) | {"sigma": 1.0})
    assert (sides.left, sides.right, sides.violated) == (0.1, 0.1, False)
