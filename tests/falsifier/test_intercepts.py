"""What is stated of the learners with an intercept survives, and what holds only without one does not."""

import subprocess
import sys

import numpy as np
import pytest
from sklearn.svm import SVC, SVR

import stabsym

pytestmark = pytest.mark.usefixtures("brief")
LIPSCHITZ = ("svm-intercept", "svr-intercept", "logistic-intercept")


def refutation(name, claim, learner, *assume):
    (found,) = stabsym.verify(name, claim=claim, learner=learner, assume=assume, examples=10).claims
    assert found.verdict == "refuted"
    return found.witness


@pytest.mark.parametrize("learner", LIPSCHITZ)
def test_every_statement_survives_and_the_exact_ones_are_attained(learner):
    result = stabsym.verify(learner=learner, examples=10)
    tightness = {claim.name: claim.tightness for claim in result.claims}
    assert result.passed
    assert min(tightness[name] for name in ("loss-bound", "weights", "intercept")) > 0.99
    assert min(tightness["variance"], tightness["localised-intercept-failure"]) > 0.4
    assert ("ramp-failure" in tightness) == (learner != "svr-intercept")


@pytest.mark.parametrize(
    ("learner", "beta"),
    [
        ("ridge-intercept", "4*M*kappa^2/(m*lambda)"),
        *((each, "sigma^2*kappa^2/(m*lambda)") for each in LIPSCHITZ),
    ],
)
def test_the_stability_with_no_intercept_is_refuted_by_a_script_that_stands_alone(learner, beta):
    witness = refutation("beta", beta, learner, "m >= 1000")
    printed = subprocess.run([sys.executable, "-c", witness.python], capture_output=True, text=True).stdout
    left, sign, right = printed.split()
    assert (float(left), sign, float(right)) == (
        pytest.approx(witness.left),
        ">",
        pytest.approx(witness.right),
    )


@pytest.mark.parametrize("name", ["weights", "intercept", "variance"])
def test_a_one_percent_error_is_refuted(name):
    refutation(name, f"0.99*{name.replace('weights', 'shift')}", "svm-intercept")


def test_an_error_rate_that_ignores_memorising_is_refuted_as_scikit_learn_confirms():
    claim = "sigma*kappa/(m*sqrt(lambda)) + sqrt(log(2/delta)/m)"
    assert refutation("ramp-failure", claim, "svm-intercept").left <= 0.5
    # At the edge of the law's condition, C = 2, all seen points have the margin 1 and the rest one sign.
    inputs, labels = np.eye(11), np.array([1] * 3 + [-1] * 7)
    fitted = SVC(kernel="linear", C=2, tol=1e-9).fit(inputs[:10], labels)
    assert fitted.decision_function(inputs) == pytest.approx([*labels, 2 * 3 / 10 - 1], abs=1e-6)


def test_the_statements_hold_of_scikit_learns_svr_with_a_tube():
    """The falsifier fits only the absolute loss. Here m = 6 and κ = B = σ = 1, so C = 1/(12λ)."""
    learner, generator = stabsym.catalogue().learners["svr-intercept"], np.random.default_rng(0)
    for weight in (0.05, 1, 20):
        values = dict(zip(stabsym.symbols("m lambda kappa B sigma"), (6, weight, 1, 1, 1), strict=True))
        limits = [learner.formula_for(name, True) for name in ("shift", "intercept", "variance")]
        limits = np.array([each.subs(values) for each in (*limits, learner.loss_bound)], float)
        for tube in generator.uniform(0, 2.5, 40):
            x, y = generator.choice([-1, -0.3, 0.5, 1], (6, 1)), generator.choice([-1, 0.2, 1], 6)
            model = SVR(kernel="linear", C=1 / (12 * weight), epsilon=tube, tol=1e-9)
            without = model.fit(x[1:], y[1:]).coef_.item()
            w, b = model.fit(x, y).coef_.item(), model.intercept_.item()
            trained = np.maximum(0, abs(model.predict(x) - y) - tube).mean()
            largest = max(0, abs(w) + abs(b) + 1 - tube)
            assert ([abs(w - without), abs(b), trained * (largest - trained), largest] <= limits + 1e-6).all()
