"""The falsifier's learners are scikit-learn's, without an intercept."""

import itertools

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, SGDRegressor
from sklearn.svm import LinearSVC, LinearSVR

from stabsym.falsifier.algorithms import algorithms_for
from stabsym.falsifier.cases import Batch, Case
from stabsym.falsifier.listing import claims_about
from stabsym.falsifier.scripts import Script
from stabsym.theory.library import builtin

COUNTS = np.array([2, 0, 3, 1, 0])
EXACTING = {"fit_intercept": False, "tol": 1e-10, "max_iter": 10**6, "random_state": 0}
PEERS = {
    "ridge": (lambda alpha, C: KernelRidge(alpha=alpha), lambda f, y: (f - y) ** 2),
    "svm": (lambda alpha, C: LinearSVC(C=C, loss="hinge", **EXACTING), lambda f, y: np.maximum(0, 1 - y * f)),
    "svr": (lambda alpha, C: LinearSVR(C=C, **EXACTING), lambda f, y: abs(f - y)),
    "logistic": (lambda alpha, C: LogisticRegression(C=C, **EXACTING), lambda f, y: np.logaddexp(0, -y * f)),
}


def points(generator, rank):
    x = np.zeros((5, 5))
    x[:, :rank] = generator.uniform(-1, 1, (5, rank)) / np.sqrt(rank)
    return x


def losses(name, x, y, **quantities):
    """By the fit that steers the search, and by the one that confirms a witness."""
    claim = claims_about(builtin(), builtin().learner(name))["beta"]
    algorithm = algorithms_for(claim, claim.subjects[0])[-1]
    case = Case(quantities | {"m": 6}, {"x": x.tolist(), "y": y.tolist()})
    script = Script(case.quantities)
    exact = script[script.let("fit", algorithm.exact_fit(case, script, 5))](COUNTS.tolist())
    fast = algorithm.fit(Batch.of(case), COUNTS[None, None].astype(float), 5)
    return np.array([fast.losses[0, 0], list(exact.losses)], float)


@pytest.mark.parametrize("name", PEERS)
def test_a_kernel_machine_has_the_losses_of_scikit_learns(name):
    build, loss = PEERS[name]
    generator = np.random.default_rng(0)
    for rank, weight in itertools.product((1, 2, 5), (0.01, 0.1, 1, 10)):
        x, sigma = points(generator, rank), 1 if name == "ridge" else 1.5
        y = np.array([1.0, 1, -1, 1, -1]) if name in ("svm", "logistic") else generator.uniform(-1, 1, 5)
        peer = build(6 * weight, sigma / (12 * weight))
        peer.fit(np.repeat(2 * x, COUNTS, axis=0), np.repeat(y, COUNTS))
        expected = sigma * loss(getattr(peer, "decision_function", peer.predict)(2 * x), y)
        found = losses(name, x=x, y=y, kappa=2, B=1, sigma=sigma, **{"lambda": weight})
        assert found == pytest.approx(np.array([expected, expected]), abs=1e-5)


def huber(residuals):
    """With slope L = 0.5 and curvature s = 1, as scikit-learn's has for epsilon = 0.5."""
    return np.where(abs(residuals) < 0.5, residuals**2 / 2, 0.5 * abs(residuals) - 0.125)


def one_step(weights, x, y):
    peer = SGDRegressor(
        loss="huber", epsilon=0.5, penalty=None, learning_rate="constant", eta0=1.5, fit_intercept=False
    )
    return peer.set_params(max_iter=1, tol=None).fit([x], [y], coef_init=weights.copy()).coef_


@pytest.mark.parametrize("name", ["gradient-descent", "sgd"])
def test_descent_takes_the_steps_of_scikit_learns_sgd(name):
    x, y, steps = points(np.random.default_rng(1), 2), np.array([0.2, 1.0, -0.9, 3.0, 0.1]), 3
    shares = {atom: count / 6 for atom, count in enumerate(COUNTS) if count}
    runs = [(1, np.zeros(5))]
    for _ in range(steps):
        runs = [(p * q, one_step(w, x[atom], y[atom])) for p, w in runs for atom, q in shares.items()]
        if name == "gradient-descent":
            runs = [(1, sum(p * w for p, w in runs))]
    expected = sum(p * huber(x @ w - y) for p, w in runs)
    found = losses(name, x=x, y=y / (10 * 0.5 * 1.5 * steps), L=0.5, eta=1.5, T=steps, s=1, eta_s=1.5)
    assert found == pytest.approx(np.array([expected, expected]))
