import tracemalloc

import mpmath
import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.kernel_ridge import KernelRidge

from stabsym.certificate.builtin import ridge, tuning
from stabsym.core.result import silent

PILOT, OTHERS = np.arange(15), np.arange(15, 60)


def cauchy(left, right):
    return 1 / (1 + ((left[:, None] - right) ** 2).sum(axis=2))


def sample(scale=1.0):
    rng = np.random.default_rng(0)
    points = scale * rng.normal(size=(60, 2))
    points[1] = points[40] = points[0]
    return points, rng.normal(size=60)


def test_the_fit_agrees_with_refits(route):
    points, labels = sample()
    fit = ridge.fit_ridge(points.__getitem__, labels, PILOT, OTHERS, 0.5, silent)
    gram = cauchy(points, points)
    if route == "nystrom":
        gram = gram[:, :12] @ np.linalg.solve(gram[:12, :12] + 1e-6 * np.eye(12), gram[:12])

    def refit(rows):
        model = KernelRidge(alpha=0.5, kernel="precomputed").fit(gram[np.ix_(rows, rows)], labels[rows])
        return model.predict(gram[:, rows]), model.dual_coef_

    everything = np.arange(60)
    left_out = [labels[row] - refit(np.delete(everything, row))[0][row] for row in OTHERS]
    first, weights = refit(PILOT)
    np.testing.assert_allclose(
        cauchy(points, fit.centres) @ fit.coefficients, refit(everything)[0], atol=1e-8
    )
    np.testing.assert_allclose(fit.loo_residuals, left_out, atol=1e-8)
    np.testing.assert_allclose(fit.pilot_fit_residuals, (labels - first)[OTHERS], atol=1e-8)
    assert fit.pilot_fit_norm**2 == pytest.approx(weights @ first[PILOT])


@pytest.mark.parametrize("scale", [1e-3, 1.0])
def test_the_rounding_allowance_covers_the_real_error(route, scale):
    points, labels = (part[:30] for part in sample(scale))
    alpha = 2**-5
    fit = ridge.fit_ridge(points.__getitem__, labels, PILOT, OTHERS[:15], alpha, silent)
    with mpmath.workdps(40):
        rows = [[mpmath.mpf(value) for value in point] for point in points]
        gram = mpmath.matrix([[ridge._Cauchy().precise(x, z) for z in rows] for x in rows])
        if route == "nystrom":
            features = gram[:, :12] * mpmath.matrix(ridge.Nystrom(points).whitener.tolist())
            gram = features * features.T
        inverse = (gram + alpha * mpmath.eye(30)) ** -1
        weights = inverse * mpmath.matrix(labels.tolist())
        error = max(abs(weights[i] / inverse[i, i] - fit.loo_residuals[i - 15]) for i in range(15, 30))
    assert 0 < 10 * error < fit.rounding < 1e-6


@pytest.mark.parametrize("scale", [0, 1e-6, 1e-2, 1, 1e3])
def test_nystrom_features_stay_within_kappa(scale):
    points = scale * np.random.default_rng(0).normal(size=(900, 3))
    squares = np.square(ridge.Nystrom(points)(points)).sum(axis=1)
    assert 0.999 < squares.max() <= ridge.KAPPA_SQUARED


def test_no_rows_by_landmarks_matrix_is_held():
    rows, landmarks = 40_000, 200
    points = np.random.default_rng(0).normal(size=(rows, 2))
    tracemalloc.start()
    ridge.fit_ridge(points.__getitem__, points[:, 0], *np.split(np.arange(rows), [landmarks]), 1.0, silent)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * rows * landmarks / 5


def test_the_metric_has_the_right_gradient():
    points, labels = sample()
    objective = tuning._Objective(points, labels, 0.3)
    at = np.random.default_rng(1).normal(scale=0.3, size=len(objective.precision))
    numeric = approx_fprime(at, lambda parameters: objective(parameters)[0], 1e-6)
    np.testing.assert_allclose(objective(at)[1], numeric, rtol=1e-3, atol=1e-3)


def test_the_metric_finds_one_useful_column_among_many():
    features = np.random.default_rng(0).normal(size=(500, 50))
    lengths = np.linalg.norm(tuning.learn_metric(features, np.sin(features[:, 7]), 0.3, silent), axis=1)
    assert lengths[7] > 5 * np.delete(lengths, 7).max()
