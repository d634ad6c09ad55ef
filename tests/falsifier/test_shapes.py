"""The search over the shape of a user's data, and over a random fit's seeds."""

import subprocess
import sys
import time

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import Ridge, SGDRegressor
from sklearn.pipeline import make_pipeline

import stabsym
from stabsym import Learner, Quantity
from stabsym.falsifier import meter
from stabsym.testing import assert_stable


def constant(value):
    return lambda new: np.full(len(new), value)


def mean(X, y):
    return constant(y.mean())


def median(X, y):
    return constant(np.median(y))


def neighbours(X, y):
    return lambda new: [y[np.argsort(((X - x) ** 2).sum(1), kind="stable")[:20]].mean() for x in new]


def one_pass(X, y):
    w = np.zeros(X.shape[1])
    for x, label in zip(X, y, strict=True):
        w -= 0.01 * np.sign(x @ w - label) * x
    return lambda new: new @ w


def signs(X, y):
    w = np.sign(X).T @ y / len(y)
    return lambda new: new @ w


def half(X, y, rng):
    return constant(y[rng.permutation(len(y))[: len(y) // 2]].mean())


def finding(fit, name="beta", examples=30, options=None, **fields):
    learner = Learner("mine", **{"loss": "absolute"} | fields, fit=fit)
    return stabsym.verify(name, learner=learner, examples=examples, **options or {}).claims[0]


def rerun(witness, folder):
    """Run a witness alone, and check from its own variables that its data is what the claim is about."""
    given = witness.quantities
    checks = f"""
assert len(y) == len(y_after) == {given["m"]} and X.shape[1] == {given["features"]}
assert ((X != X_after).any(axis=1) | (y != y_after)).sum() == 1
assert np.linalg.norm(np.vstack([X, X_after, X_test]), axis=1).max() <= {given["kappa"]} * (1 + 1e-12)
assert abs(np.r_[y, y_after, y_test]).max() <= {given["B"]}
"""
    assert "stabsym" not in witness.python
    command = [sys.executable, "-I", "-c", witness.python + checks]
    left, sign, right = subprocess.check_output(command, text=True, cwd=folder).split()
    assert (float(left), sign, float(right)) == (
        pytest.approx(witness.left),
        ">",
        pytest.approx(witness.right),
    )


@pytest.mark.parametrize(
    ("fit", "beta", "size", "least"),
    [
        (median, "80*B/sqrt(m)", "m", 1601),  # A tie, among more than 1,600 rows.
        (neighbours, "40*B/m", "m", 401),
        (signs, "12*B*kappa/m", "features", 37),  # A replacement moves w by up to 2B√features/m.
        (one_pass, "0.08*kappa^2", "features", 5),
    ],
)
def test_a_claim_that_fails_only_on_a_large_shape_is_refuted(fit, beta, size, least, tmp_path):
    found = finding(fit, replace_one=beta, conditions="m >= 20", examples=100)
    assert found.verdict == "refuted" and found.witness.quantities[size] >= least
    assert len(found.witness.python) < 6000
    rerun(found.witness, tmp_path)


def test_a_formula_may_count_the_features():
    learner = Learner("mine", replace_one="2*B*kappa*sqrt(features)/m", loss_bound="1")
    given = {"B": 1, "kappa": 1, "m": 100, "delta": 0.5, "bound": "mcdiarmid"}
    wide, narrow = (stabsym.solve("epsilon", learner=learner, features=d, **given).value for d in (16, 1))
    assert wide > narrow
    found = finding(signs, replace_one=learner.replace_one, examples=10)
    assert (found.verdict, found.tightness) == ("survived", pytest.approx(1, rel=1e-6))
    assert found.searched["features"][1] > 2


def test_a_condition_pins_the_shape_and_the_verdict_prints_it():
    found = finding(signs, replace_one="3*B*kappa/m", conditions=("features = 2", "m <= 9"), examples=4)
    assert (found.verdict, found.searched["features"], found.searched["m"]) == ("survived", (2, 2), (1, 9))
    assert "features = 2" in str(found)


@pytest.mark.parametrize("name", ["features", "rng", "before"])
def test_a_users_own_quantity_wins_over_a_name_of_the_search(brief, name):
    def scaled(X, y, **settings):
        return constant(y.mean() * settings[name])

    own = Quantity(name, "a factor", (0.25, 0.5))
    found = finding(scaled, replace_one=f"1.9*B*{name}/m", parameters=own, examples=5)
    assert found.verdict == "refuted" and 0.25 <= found.witness.quantities[name] <= 0.5


def test_a_fit_that_takes_two_features_is_searched_on_two_and_the_verdict_says_so():
    def planar(X, y):
        return constant((y + X @ [0, 0]).mean())

    found = finding(planar, replace_one="2*B/m", examples=5)
    assert (found.verdict, found.searched["features"]) == ("survived", (2, 2))
    assert "other numbers of features" in str(found)
    with pytest.warns(UserWarning, match="other numbers of features"):
        assert_stable(planar, "absolute", "2/m", examples=3)


def test_a_fit_that_fails_on_some_data_is_an_error_unless_the_claim_is_refuted(brief):
    def fussy(X, y):
        return constant(y.mean() * (1 // int(len(y) < 3 or np.ptp(y) > 0)))

    with pytest.raises(stabsym.InputError, match=r"failed on .* ZeroDivisionError"):
        finding(fussy, replace_one="2*B/m", examples=10)
    assert finding(fussy, replace_one="B/m", examples=10).verdict == "refuted"


@pytest.mark.parametrize("cast", [np.float32, float])
def test_rounding_in_single_precision_refutes_nothing(brief, cast):
    def single(X, y):
        return constant(1.0 * cast(y.astype(np.float32).cumsum()[-1] / np.float32(len(y))))

    found = finding(single, replace_one="2*B/m", examples=8)
    assert (found.verdict, found.tightness) == ("survived", pytest.approx(1, rel=1e-3))
    assert "single precision" in str(found)
    assert finding(single, replace_one="1.99*B/m", examples=5).verdict == "refuted"


def test_doubles_get_no_such_allowance(brief):
    assert finding(median, replace_one="(2 - 1e-7)*B", examples=5).verdict == "refuted"


def test_a_slow_fit_gets_a_clear_message(monkeypatch):
    def slow(X, y):
        time.sleep(0.005)
        return mean(X, y)

    monkeypatch.setattr(meter, "LEAST_PATIENCE", 0.1)
    found = finding(slow, replace_one="2*B/m", examples=1)
    assert found.verdict == "inconclusive" and "slow" in found.reason


def test_an_estimator_is_a_fit_and_its_witness_rebuilds_it(brief, tmp_path):
    model = make_pipeline(PCA(3), Ridge(alpha=2.0))
    found = finding(model, replace_one="B/m", conditions="m >= 4", examples=3)
    assert found.verdict == "refuted" and found.witness.quantities["features"] >= 3
    rerun(found.witness, tmp_path)


HALF = {"loss_bound": "2*B", "conditions": "m >= 2"}


def test_a_tight_claim_about_a_mean_over_seeds_survives():
    found = finding(half, in_expectation="2*B/m", examples=20, **HALF)
    assert found.verdict == "survived" and found.tightness > 0.85
    assert "1 in 1,000,000" in str(found)


def test_such_a_claim_is_refuted_when_a_fifth_too_small(tmp_path):
    found = finding(half, in_expectation="1.6*B/m", **HALF)
    given = found.witness.quantities
    assert (
        found.verdict == "refuted" and found.witness.right < found.witness.left < 2 * given["B"] / given["m"]
    )
    rerun(found.witness, tmp_path)


def test_changes_that_cancel_over_the_seeds_refute_only_a_claim_for_every_seed(brief):
    def tossed(X, y, rng):
        return constant(np.copysign(1, y[0]) * rng.choice([-1, 1]))

    assert finding(tossed, in_expectation="B/10", loss_bound="1 + B", examples=10).verdict == "survived"
    assert finding(tossed, replace_one="B/10", examples=5).verdict == "refuted"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [({}, "give loss_bound"), ({"loss_bound": "B/2"}, "not between 0 and the loss_bound")],
)
def test_a_mean_over_seeds_needs_a_true_range(fields, cause):
    found = finding(half, in_expectation="B/m", conditions="m >= 2", examples=5, **fields)
    assert found.verdict == "inconclusive" and cause in found.reason


def test_an_assertion_seeds_a_random_estimator(brief):
    model = SGDRegressor(max_iter=1, tol=None, eta0=0.3)

    def clipped(prediction, label):
        return min(abs(prediction - label), 2)

    with pytest.raises(AssertionError, match="mean loss"):
        assert_stable(model, clipped, 0.01, loss_bound=2, max_size=4, features=1, examples=5)
    with pytest.raises(stabsym.InputError, match="give loss_bound"):
        assert_stable(model, clipped, 0.01, examples=5)


def test_an_assertion_that_could_not_have_failed_is_refused():
    with pytest.raises(stabsym.InputError, match="nothing could have failed"):
        assert_stable(DummyRegressor(), "absolute", 3, loss_bound=2, examples=1)


def test_an_assertions_message_makes_many_distinct_rows_from_a_recipe():
    def distinct(X, y):
        return constant(y[0] * (len(np.unique(X, axis=0)) >= 100))

    with pytest.raises(AssertionError) as failure:
        assert_stable(distinct, "absolute", 0.5, examples=20)
    exec(str(failure.value).split("\n", 1)[1], case := {"np": np})
    fits = (distinct(case[f"X{when}"], case[f"y{when}"]) for when in ("", "_after"))
    before, after = (abs(fit(case["X_test"])[0] - case["y_test"]) for fit in fits)
    assert abs(before - after) > 0.5 and len(str(failure.value)) < 5000


def test_a_classifier_can_be_scored_by_its_errors(brief, tmp_path):
    def majority(X, y):
        return constant(y.sum())

    found = finding(majority, replace_one="10/m", loss="zero-one", loss_bound="1", examples=5)
    assert (found.verdict, found.witness.left) == ("refuted", 1)
    rerun(found.witness, tmp_path)


def kelvin(X, y):
    return constant(float((y + 273.15).astype(np.float32).mean()) - 273.15)


def nearly_singular(X, y):
    return constant(np.linalg.solve(np.ones((len(y), len(y))) + 1e-10 * np.eye(len(y)), y).sum())


@pytest.mark.parametrize("fit", [kelvin, nearly_singular])
def test_rounding_that_a_fit_magnifies_refutes_nothing(brief, fit):
    assert 0.9 < assert_stable(fit, "absolute", "2/m", max_size=100, examples=5) <= 1
    with pytest.raises(AssertionError):
        assert_stable(fit, "absolute", "1.9/m", max_size=100, examples=5)


@pytest.mark.parametrize(
    ("fit", "name", "kind"), [(mean, "beta-on-average", "on_average"), (half, "beta", "in_expectation")]
)
def test_trials_that_could_not_show_twice_the_right_side_are_inconclusive(fit, name, kind):
    found = finding(fit, name, 5, **{kind: "B/(10*m)"}, loss_bound="2*B", conditions="m >= 1000")
    assert found.verdict == "inconclusive" and "too few" in found.reason


def test_no_constant_is_guessed_where_it_grows_with_the_labels(brief):
    found = finding(mean, examples=5, replace_one="2*B/m", options={"claim": "C/m", "best": "C"})
    assert (found.verdict, found.best.guess, found.best.growth[0].size) == ("inconclusive", None, "B")
    assert found.searched["m"][0] <= found.witness.quantities["m"]


def test_a_count_of_one_is_no_open_end(brief):
    options = {"claim": "C*k*B/m", "best": "C", "assume": ["m <= 5", "features = 1"]}
    count = Quantity("k", "a count", (1, 8), whole=True)
    found = finding(mean, examples=5, replace_one="2*B/m", parameters=count, options=options)
    assert (found.witness.quantities["k"], found.verdict, found.best.guess) == (1, "survived", "2")


def test_a_constant_that_bends_over_is_given_no_other_rate(brief):
    def shrunk(X, y):
        return constant(y.sum() / (len(y) + 2000))

    found = finding(shrunk, examples=5, replace_one="2*B/m", options={"claim": "C*B/m", "best": "C"})
    assert [(each.size, each.rate) for each in found.best.growth] == [("m", None)]
