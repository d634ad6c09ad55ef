"""The adversaries that are known by a formula, against the algorithms that their descriptions give."""

import itertools
import math
from collections import Counter

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from stabsym import Descent, KernelMachine
from stabsym.theory.hard import bare
from stabsym.theory.kinds import Stability


def at(formula, **values):
    values["lambda"] = values.get("lam")
    return float(formula.subs({symbol: values[symbol.name] for symbol in formula.free_symbols}))


@pytest.mark.parametrize("lam", [0.01, 0.3, 10])
def test_a_single_cloud_gives_the_gap_of_scikit_learns_machines(lam):
    labels = np.resize([1.0, -1.0], 6)  # Negating both a point and its label changes no loss.
    X, options = 2 * np.diag(labels), {"C": 1.5 / (12 * lam), "fit_intercept": False, "tol": 1e-10}
    hinge, logistic = (
        labels * model.fit(X, labels).decision_function(X)
        for model in (LinearSVC(loss="hinge", **options), LogisticRegression(**options))
    )
    laws = [
        at(KernelMachine(s).gap_laws[-1].law, m=6, lam=lam, kappa=2, sigma=1.5) for s in ("hinge", "logistic")
    ]
    assert laws[0] == pytest.approx(1.5 * (1 - np.maximum(1 - hinge, 0).mean()))
    real = 1.5 * (math.log(2) - np.logaddexp(0, -logistic).mean())
    assert 0.8 * real < laws[1] <= real


def test_a_single_cloud_gives_the_mean_gap_of_stochastic_descent():
    L, s, eta, T, m = 0.7, 2, 0.9, 4, 3
    label, gaps = L * eta * T + L / s, []
    for run in itertools.product(range(m), repeat=T):
        w = np.zeros(m + 1)  # The last input is never seen.
        for i in run:
            w[i] -= eta * np.clip(s * (w[i] - label), -L, L)
        r = label - w
        losses = np.where(s * r <= L, s * r**2 / 2, L * r - L**2 / (2 * s))
        gaps.append(losses[m] - losses[:m].mean())
    assert at(Descent(batches="random").gap_laws[0].law, L=L, eta=eta, T=T, m=m) == pytest.approx(
        np.mean(gaps)
    )


def test_the_code_is_stable_and_has_its_gap_as_often_as_it_says():
    n, m, delta, beta = 7, 3, 0.1, 0.3  # So d = 2, and a codeword has a given sum.
    samples = list(itertools.combinations_with_replacement(range(n), m))
    codewords = [Counter(each) for each in samples if sum(each) % n == 0]
    loss = {
        each: [
            min(1, beta * min((Counter(each) - word).total() for word in codewords if word[z]))
            for z in range(n)
        ]
        for each in samples
    }
    for first, second in itertools.combinations(samples, 2):
        if (Counter(first) - Counter(second)).total() == 1:
            assert max(abs(np.subtract(loss[first], loss[second]))) <= beta + 1e-12
    least = at(bare.code_of(Stability.REPLACE_ONE).least, n=n, m=m, delta=delta, beta=beta, M=1)
    drawn = (tuple(sorted(each)) for each in itertools.product(range(n), repeat=m))
    gaps = np.array([np.mean(loss[each]) - np.mean([loss[each][z] for z in each]) for each in drawn])
    assert least > beta and np.mean(gaps >= least - 1e-12) > delta
