"""Each law against real fits on a finite cloud, and the tails against exact sums."""

import math
import subprocess
import sys
from fractions import Fraction as F
from functools import cache, partial

import mpmath
import numpy as np
import pytest
from scipy import optimize, stats
from sklearn.linear_model import Ridge
from sklearn.svm import SVC

from stabsym.core.intervals import enclose
from stabsym.theory.hard import tails, three_types
from stabsym.theory.hard.distributions import K, memoriser, p
from stabsym.theory.library import builtin

SIZE = 7


def law(learner, name):
    known = builtin().learner(learner).gap_laws if learner else [memoriser()]
    (hard,) = (each for one in known for each in (one, one.mild) if each and each.name == name)
    return hard


@cache
def symbols_of(formula):
    return formula.free_symbols


def named(hard, **values):
    values["lambda"] = values.get("lam")
    return {symbol: values[symbol.name] for symbol in symbols_of(hard.law)}


def cloud_gap(fit, loss, slopes, lengths, labels, count, chance):
    """Train on distinct inputs. One unseen input of each type stands for the rest of its cloud."""
    types = np.array([1] * count + [0] * (SIZE - count) + [0, 1])
    shared, length, y = (np.array(each, float)[types] for each in (slopes, lengths, labels))
    x = length[:, None] * np.column_stack([shared, np.diag(np.sqrt(1 - shared**2))])
    losses = loss(x @ fit(x[:SIZE], y[:SIZE]), y)
    return losses[SIZE:] @ [1 - chance, chance] - losses[:SIZE].mean()


def ridge(lam):
    return lambda x, y: np.linalg.solve(x.T @ x + len(y) * lam * np.eye(x.shape[1]), x.T @ y)


def machine(lam, sigma, low):
    def fit(x, y):
        scale = sigma / (2 * len(y) * lam)
        # The dual, as bounded least squares: its objective is ½·scale·‖xᵀa‖² − a·y.
        root = np.linalg.cholesky(scale * x @ x.T)
        dual = optimize.lsq_linear(root.T, np.linalg.solve(root, y), (low, 1), "bvls", tol=1e-14)
        return scale * x.T @ dual.x

    return fit


def descent(slope, curvature, step, steps):
    def fit(x, y):
        w = np.zeros(x.shape[1])
        for _ in range(steps):
            w -= step * np.clip(curvature * (x @ w - y), -slope, slope) @ x / len(y)
        return w

    return fit


@pytest.mark.parametrize("seed", range(40))
def test_each_law_is_the_gap_of_a_real_fit(seed):
    rng = np.random.default_rng(seed)
    lam, kappa, M, B, sigma, L, s = np.exp(rng.uniform([-5, *[-1] * 6], 1))
    slopes, count, chance = rng.uniform(-1, 1, 2), rng.integers(SIZE + 1), rng.uniform()
    eta, steps = rng.uniform(0, 2 / s), int(rng.integers(1, 20))
    given = dict(lam=lam, kappa=kappa, M=M, B=B, sigma=sigma, L=L, s=s, eta=eta, T=steps, m=SIZE)  # noqa: C408
    given |= {"s_0": slopes[0], "s_1": slopes[1], "K": count, "p": chance}

    def check(learner, name, fit, loss, slopes, lengths, labels, **changed):
        hard = law(learner, name)
        values = named(hard, **given | changed)
        real = cloud_gap(fit, loss, slopes, lengths, labels, count, chance)
        assert tails.gap(hard, values) == pytest.approx(real, rel=1e-7, abs=1e-9)
        precise = enclose(hard.law, {symbol: F(float(value)) for symbol, value in values.items()})
        assert float(precise.a) == pytest.approx(real, rel=1e-7, abs=1e-9)

    def squared(f, y):
        return (f - y) ** 2

    def absolute(f, y):
        return sigma * abs(f - y)

    def hinge(f, y):
        return sigma * np.maximum(1 - y * f, 0)

    def huber(f, y, L=L, s=s):
        return np.where(s * abs(f - y) <= L, s * (f - y) ** 2 / 2, L * abs(f - y) - L**2 / (2 * s))

    both, gain = (kappa, kappa), min(M, sigma**2 * kappa**2 / (2 * SIZE * lam))
    check("ridge", "cloud", ridge(lam), squared, (0, 0), (0, kappa), (0, M**0.5))
    check("ridge", "leaning clouds", ridge(lam), squared, slopes, both, (B, B))
    check("svm", "leaning clouds", machine(lam, sigma, 0), hinge, slopes, both, (1, 1))

    def mild_hinge(f, y):
        assert hinge(f, y).max() <= sigma * (1 + 1e-12)
        return hinge(f, y)

    check("svm", "clouds that lean one way", machine(lam, sigma, 0), mild_hinge, abs(slopes), both, (1, 1))
    check("svr", "leaning clouds", machine(lam, sigma, -1), absolute, slopes, both, (B, B))
    check("svr", "cloud", machine(lam, sigma, -1), absolute, (0, 0), both, (gain / sigma, M / sigma))
    M += L**2 * (eta * steps / SIZE + 1 / (2 * s))
    labels = L / s + L * eta * steps / SIZE, M / L + L / (2 * s)
    check("gradient-descent", "cloud", descent(L, s, eta, steps), huber, (0, 0), (1, 1), labels, M=M)
    M += (sigma * kappa) ** 2 * (eta * steps / SIZE + 1 / (2 * s))
    told = law("kernel-descent", "cloud").description
    assert "slope σ and curvature s/κ², of a linear model on φ = κ·cloud" in told
    assert "σκ²(1/s + ηT/m) and M/σ + σκ²/(2s)" in told
    labels = sigma * kappa**2 * (1 / s + eta * steps / SIZE), M / sigma + sigma * kappa**2 / (2 * s)
    fit, loss = descent(sigma, s / kappa**2, eta, steps), partial(huber, L=sigma, s=s / kappa**2)
    check("kernel-descent", "cloud", fit, loss, (0, 0), both, labels, M=M)


def intercept_gap(model, loss, slopes, labels, counts, chances, kappa):
    """Fit scikit-learn's model on distinct inputs, with one unseen input of each type."""
    size, types = sum(counts), np.append(np.repeat(range(len(counts)), counts), range(len(counts)))
    shared, y = np.array(slopes, float)[types], np.array(labels)[types]
    x = kappa * np.column_stack([shared, np.diag(np.sqrt(1 - shared**2))])
    model.fit(x[:size], y[:size])
    losses = loss(x @ np.ravel(model.coef_) + model.intercept_, y)
    return losses[size:] @ chances - losses[:size].mean()


def test_each_law_with_an_intercept_is_the_gap_of_scikit_learns_fit():
    rng, positive = np.random.default_rng(0), 0
    for _ in range(150):
        lam, kappa, B, sigma = np.exp(rng.uniform([-5, -1, -1, -1], 1))
        counts, (chance, share) = rng.integers([1, 0, 1], [12, 4, 12]), rng.uniform(size=2)
        size, (far, middle, rare) = counts.sum(), np.sort(rng.uniform(-1, 1, 3))
        given = dict(lam=lam, kappa=kappa, B=B, sigma=sigma, m=size, p=chance, r=share)  # noqa: C408
        given |= {"s_0": middle, "s_1": rare, "s_2": far, "K": counts[1], "J": counts[2]}
        svm = SVC(kernel="linear", C=sigma / (2 * size * lam), tol=1e-10)
        hinge = svm, lambda f, y, sigma=sigma: sigma * np.maximum(1 - y * f, 0)
        slopes, chances = (middle, rare, far), [(1 - chance) * (1 - share), chance, (1 - chance) * share]

        hard, squared = three_types.of_least_squares(), (Ridge(size * lam), lambda f, y: (f - y) ** 2)
        real = intercept_gap(*squared, slopes, (B, -B, -B), counts, chances, kappa)
        assert tails.gap(hard, named(hard, **given)) == pytest.approx(real, rel=1e-7, abs=1e-9)
        hard = three_types.of_hinge_loss()
        if (stated := tails.gap(hard, named(hard, **given))) > 0:
            real, positive = intercept_gap(*hinge, slopes, (1, -1, -1), counts, chances, kappa), positive + 1
            assert stated == pytest.approx(real, abs=1e-4)
        hard, two = law("svm-intercept", "clouds"), (counts[0], size - counts[0])
        real = intercept_gap(*hinge, (0, 0), (1, -1), two, [1 - chance, chance], kappa)
        assert tails.gap(hard, named(hard, **given | {"K": two[1]})) == pytest.approx(real, abs=1e-4)
    assert positive > 50


@pytest.mark.parametrize("beta", [0.2, 3])
def test_the_memoriser_on_a_finite_cloud_is_near_its_law(beta):
    hard, cloud, M, chance, gain = law(None, "memoriser"), 500, 2, 0.3, min(beta, 2)
    sample = {(kind, index) for index, kind in enumerate([1, 1, 0, 0, 0, 0, 0])}

    def loss(point):
        return gain * (point not in sample) + (M - gain) * point[0]

    risk = sum((1 - chance, chance)[kind] * loss((kind, i)) / cloud for kind in (0, 1) for i in range(cloud))
    limit = tails.gap(hard, named(hard, M=M, beta=beta, m=SIZE, K=2, p=chance))
    assert 0 < limit - (risk - sum(map(loss, sample)) / SIZE) <= M * SIZE / cloud


def test_ridge_fails_at_398_points():
    hard = law("ridge", "leaning clouds")
    shape = {"s_0": F("0.40899"), "s_1": F("-0.999"), "K": F(20), "p": F("0.072185279")}
    values = named(hard, m=F(398), lam=F(1, 10), kappa=F(1), B=F(1), **shape)
    failure = tails.confirm(hard, values, F(1, 10), F(1, 20), F(7))
    exact = sum(math.comb(398, k) * values[p] ** k * (1 - values[p]) ** (398 - k) for k in range(21))
    assert F(1, 20) < failure.chance <= exact - F(398**2, failure.cloud)
    assert tails.confirm(hard, values, F("0.101"), F(1, 20), F(7)) is None
    assert tails.confirm(hard, values, F(1, 10), exact, F(7)) is None


@pytest.mark.parametrize(
    ("size", "count", "delta"), [(10**12, 10**11, 1e-30), (10**6, 499_000, 0.3), (9, 0, 0.01)]
)
def test_the_tail_is_bounded_from_below_and_closely(size, count, delta):
    hard, chance = law(None, "memoriser"), float(tails.share(count, size, delta))
    assert stats.binom.cdf(count, size, chance) == pytest.approx(delta, rel=5e-5, abs=0)
    values = named(hard, M=F(1), beta=F(1, size), m=F(size), K=F(count), p=F(chance))
    level = F(1, size) + (1 - F(1, size)) * (values[p] - values[K] / size)
    under = level - F(1, 10**20)
    assert tails.confirm(hard, values, under, F(delta * 0.999), F(1))
    assert tails.confirm(hard, values, under, F(delta * 1.0001), F(1)) is None
    assert tails.confirm(hard, values, level + F(2 * math.isqrt(size), size), F(delta * 0.999), F(1)) is None


@pytest.mark.parametrize(
    ("count", "size", "chance"), [(999, 35_504, 0.01), (999, 10**6, 0.5), (12, 10**6, 1e-290), (3, 9, 0.2)]
)
def test_a_share_gives_its_count_the_chance_that_was_asked(count, size, chance):
    with mpmath.workdps(30):
        share = mpmath.mpf(float(tails.share(count, size, chance)))
        tail = sum(mpmath.binomial(size, k) * share**k * (1 - share) ** (size - k) for k in range(count + 1))
    assert float(tail) == pytest.approx(chance, rel=1e-6, abs=0)


def test_the_laws_load_neither_numpy_nor_scipy():
    code = "import sys, stabsym.theory.hard.distributions; print({'numpy', 'scipy'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
