"""Claims about means and tails, attacked by simulation on continuous distributions."""

import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats
from sklearn.neighbors import KNeighborsClassifier

import stabsym
from stabsym import Bound, Learner
from stabsym.falsifier import trials
from stabsym.falsifier.adversaries.continuous import failures_needed
from stabsym.falsifier.algorithms.neighbours import vote


def nearest(X, y):
    return lambda new: y[np.argmin((X**2).sum(axis=1) - 2 * new @ X.T, axis=1)]


def first(X, y):
    return lambda new: np.full(len(new), y[0])


def one_at_random(X, y, rng):
    return first(X, y[[rng.integers(len(y))]])


def fussy(X, y):
    if len(set(y)) < 2:
        raise ValueError("one class")
    return nearest(X, y)


def finding(name, fit=nearest, claim=None, examples=20, **fields):
    """Past m = 60 no sample is enumerated, so only the simulation runs."""
    fields = {"replace_one": "2*B", "loss_bound": "2*B", "loss": "absolute", "conditions": "m >= 61"} | fields
    return stabsym.verify(
        name, learner=Learner("mine", fit=fit, **fields), claim=claim, examples=examples
    ).claims[0]


def values(measure, fit, count, **given):
    setting = {"m": 10, "features": 3, "kappa": 1, "B": 1, "inputs": "ball", "labels": "coin", "row": 0}
    setting = SimpleNamespace(**setting | {"classes": True, "needs_both_classes": False, "least": -9} | given)
    losses = trials.losses_of_fit(fit, lambda p, y: p != y, setting.m, {}, False)
    return trials.run_trials(measure, losses, 0, range(count), setting)


@pytest.mark.parametrize(
    ("measure", "fit", "given", "mean"),
    [
        (trials.fresh_change, nearest, {"m": 40}, 1 / 80),
        (trials.fresh_change, first, {"m": 40}, 1 / 2),
        (trials.own_change, nearest, {}, 1 / 2),
        (trials.own_gain, first, {}, 1 / 2),
        (trials.own_gain, first, {"row": 9}, 0),
        (trials.gap, first, {"m": 2}, 1 / 4),
        (trials.gap, nearest, {"m": 40}, 1 / 2),
    ],
)
def test_each_trial_is_unbiased_on_coin_flips(measure, fit, given, mean):
    found = values(measure, fit, 500, **given)
    assert abs(found.mean() - mean) < 4 * stats.sem(found) < max(mean / 3, 0.1 * (mean == 0))


@pytest.mark.parametrize(("inputs", "labels"), trials.FAMILIES)
def test_rows_are_distinct_and_within_kappa_and_b(inputs, labels):
    setting = SimpleNamespace(m=200, features=1, kappa=3, B=2, inputs=inputs, labels=labels, classes=False)
    sample = trials.Sample(None, [0], setting)
    assert len(np.unique(sample.X)) == 200 and abs(sample.X).max() <= 3 and abs(sample.y).max() <= 2


def test_a_sample_that_the_fit_refuses_counts_as_the_least_value():
    found = values(trials.gap, fussy, 200, m=2, needs_both_classes=True)
    assert 70 < np.sum(found == -9) < 130 and found[found > -9].min() >= 0


def test_the_failures_that_refute_a_tail_are_that_unlikely():
    needed = failures_needed(400, 0.1)
    assert stats.binom.sf(needed - 1, 400, 0.105) <= 1e-12 < stats.binom.sf(needed - 2, 400, 0.105)
    assert failures_needed(5, 0.5) == 6


@pytest.mark.parametrize("k", [1, 3, 7])
def test_the_vote_is_scikit_learns_and_the_nearest_settles_a_tie(k):
    generator = np.random.default_rng(k)
    (X, new), y = generator.normal(size=(2, 30, 3)), generator.choice([-1.0, 1.0], 30)
    theirs = KNeighborsClassifier(k).fit(X, y).predict(new)
    assert (vote(X, y, k)(new) == theirs).all()
    assert (vote(X[:2], y[:2] * [1, -1], 2 * k)(new) == nearest(X[:2], y[:2] * [1, -1])(new)).all()


def test_the_mean_gap_of_one_neighbour_is_refuted_by_a_witness_that_runs_alone(tmp_path):
    found = finding("expectation", claim="4*B/sqrt(m)")
    assert found.verdict == "refuted" and "1 in 1,000,000" in str(found)
    assert found.witness.right < found.witness.left < found.witness.quantities["B"]  # The truth is at most B.
    script = found.witness.python
    done = subprocess.run([sys.executable, "-I", "-c", script], capture_output=True, text=True, cwd=tmp_path)
    assert " > " in done.stdout and "stabsym" not in script


@pytest.mark.parametrize(
    ("fit", "kind", "true", "false"),
    [
        (nearest, "mean_square", "B*sqrt(2/m)", "4*B/m"),
        (nearest, "pointwise", "2*B", "B/2"),
        (first, "on_average", "B", "B/4"),  # The mean gap is only B/m.
        (one_at_random, "hypothesis", "B", "B/20"),
    ],
)
def test_each_kind_is_attacked(fit, kind, true, false):
    name = f"beta-{kind.replace('_', '-')}"
    assert finding(name, fit, **{kind: false}, examples=50).verdict == "refuted"
    assert kind == "pointwise" or finding(name, fit, **{kind: true}, examples=10).verdict == "survived"


@pytest.mark.parametrize("measures", ["training", "leave-one-out"])
def test_a_tail_bound_on_a_fit_that_heeds_order_is_attacked(measures):
    false = Bound("false", "M/(10*m*sqrt(delta))", measures=measures)
    found = finding(false, first, examples=50, conditions="m >= 3")
    assert found.verdict == "refuted" and found.simulation.interval[0] > found.simulation.delta


def test_a_fit_that_refuses_one_class_is_attacked():
    assert finding("expectation", fussy, "4/sqrt(m)", loss="hinge", loss_bound="2").verdict == "refuted"


@pytest.mark.parametrize("loss_bound", [None, "B/2"])
def test_a_mean_without_a_true_range_for_the_loss_is_inconclusive(loss_bound):
    found = finding("expectation", claim="4*B/m", loss_bound=loss_bound)
    assert found.verdict == "inconclusive" and "loss_bound" in found.reason


def test_a_fit_that_takes_only_two_features_is_searched_on_two():
    found = finding("expectation", lambda X, y: nearest(X @ np.eye(2), y), "4*B/m")
    assert (found.verdict, found.searched["features"]) == ("refuted", (2, 2))


def test_knn_keeps_its_stability_and_no_tenth_of_it():
    (true,) = stabsym.verify("knn-beta-hypothesis", examples=20).claims
    assert true.verdict == "survived" and true.method == "simulation in doubles"
    (false,) = stabsym.verify("knn-beta-hypothesis", claim="k/(10*m)", examples=20).claims
    assert false.verdict == "refuted"
    assert stabsym.solve("m", learner="knn", k=3, epsilon=0.1, delta=0.05).value == (0.25 + 9) * 2000


def test_a_simulated_failure_that_no_script_confirms_is_no_survival(monkeypatch):
    monkeypatch.setattr("stabsym.falsifier.objective.Objective.witness", lambda *_: None)
    (found,) = stabsym.verify("eq9-failure", claim="M/(100*m)", examples=2).claims
    assert found.verdict == "inconclusive" and "no script" in found.reason


def test_a_constant_that_grows_with_k_is_not_put_down_to_m():
    # The votes of k neighbours change about √k/m of the time. With this seed, the hardest case has a large m.
    (found,) = stabsym.verify("knn-beta-hypothesis", claim="C/m", best="C", examples=10, seed=2).claims
    assert (found.verdict, [each.size for each in found.best.growth]) == ("inconclusive", ["k"])


@pytest.mark.parametrize(("claim", "growing"), [("C", ["B"]), ("C*B", [])])
def test_a_simulation_notices_a_missing_factor_and_guesses_no_constant(claim, growing, monkeypatch):
    monkeypatch.setattr("stabsym.falsifier.search.guess", str)  # As if a simple number were always near.
    stated = {"pointwise": "2*B", "loss_bound": "2*B", "conditions": ("m = 61", "features = 1")}
    learner = Learner("mine", fit=nearest, loss="absolute", **stated)
    (found,) = stabsym.verify("beta-pointwise", learner=learner, claim=claim, best="C", examples=10).claims
    assert ([each.size for each in found.best.growth], found.best.guess) == (growing, None)


def test_a_random_fit_that_interpolates_is_simulated_and_not_enumerated():
    def warped(X, y, rng):
        scales = rng.uniform(0.01, 1, X.shape[1]) ** 3
        return lambda new: nearest(X * scales, y)(new * scales)

    found = finding("expectation", warped, "B/4", conditions="m >= 5")
    assert (found.verdict, found.method) == ("refuted", "simulation in doubles")
