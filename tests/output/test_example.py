from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.kernel_ridge import KernelRidge

from stabsym.paper.example import GRID, work_example
from stabsym.tables.reading import read_table
from stabsym.tables.split import split_table

DELTA = Fraction(1, 20)


def example_of(frame):
    return work_example(split_table(read_table(frame), "y"), DELTA)


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    x = rng.normal(size=200)
    return pd.DataFrame({"x": x, "kind": rng.choice(["a", "b"], 200), "y": 50 + 10 * np.sin(x)})


@pytest.fixture(scope="module")
def example(frame):
    return example_of(frame)


def test_the_bound_is_the_paper_s_on_scikit_learn_s_fit_and_pays_for_the_grid(frame, example):
    split, m, lams = example.split, example.fitted, np.array(GRID, dtype=float)
    pilot, rows = frame.y[split.pilot], split.others[:m]
    centre, ends = pilot.mean(), np.array([split.labels.low, split.labels.high])
    labels = (frame.y[rows].clip(*ends) - centre) / abs(ends - centre).max()
    points, gamma = split.features(rows), 1 / (2 * example.bandwidth**2)
    fits = (KernelRidge(alpha=m * lam, kernel="rbf", gamma=gamma).fit(points, labels) for lam in lams)
    errors = np.array([np.mean((fit.predict(points) - labels) ** 2) for fit in fits])
    M = (1 + np.where(lams <= 1, 0.5 / np.sqrt(lams), 1 / (1 + lams))) ** 2
    root = np.sqrt((2 / lams**2 + 4 / lams + 2) * np.log(2 * len(GRID) / 0.05) / m)
    expected = errors + 4 * M / (m * lams) + 4 * M * root
    (nine,) = (each for each in example.minima if each.bound.name == "eq9")
    assert_allclose(nine.errors, errors, rtol=1e-6)
    assert_allclose(nine.risks, expected, rtol=1e-9)
    assert nine.lam == GRID[expected.argmin()]


def test_what_is_measured_stays_within_each_bound(example):
    assert all((each.test_errors < each.risks).all() for each in example.minima)
    assert all(0 < max(s.by_new_rows, s.by_far_labels) <= s.allowed for s in example.shifts)
    assert example.shifts[-1].by_far_labels > example.shifts[-1].allowed / 2


def test_the_other_rows_change_no_choice(frame, example):
    changed = frame.copy()
    changed.loc[example.split.others, ["x", "y"]] *= 7
    other = example_of(changed)
    assert other.bandwidth == example.bandwidth
    assert other.split.labels.predictable == example.split.labels.predictable
    assert all((a.gaps == b.gaps).all() for a, b in zip(other.minima, example.minima, strict=True))
    assert not np.allclose(other.test_errors, example.test_errors)


def test_one_lopsided_binary_column_has_a_bandwidth():
    x = (np.arange(100) % 5 == 0).astype(int)
    assert example_of(pd.DataFrame({"x": x, "y": x * 3.0})).bandwidth == pytest.approx(np.sqrt(2))
