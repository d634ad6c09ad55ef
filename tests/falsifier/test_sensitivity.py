"""`assert_sensitivity`, against statistics whose sensitivity is known."""

import numpy as np
import pandas as pd
import pytest

from stabsym import InputError
from stabsym.testing import assert_sensitivity

LINE, UNIT = {"domain": (-np.inf, np.inf)}, {"domain": (0, 1)}
ONE, REMOVE = {"features": 1}, {"neighbours": "add-remove"}


def check(statistic, bound, examples=4, **options):
    return assert_sensitivity(statistic, bound, examples=examples, **{"max_size": 40} | options)


def witness(statistic, bound, **options):
    """Run the datasets of the failure's message, with NumPy alone."""
    with pytest.raises(AssertionError) as failure:
        check(statistic, bound, examples=30, **options)
    exec(str(failure.value).split("\n", 1)[1], variables := {"np": np})
    X, X_after = variables["X"], variables["X_after"]
    if options.get("neighbours") == "add-remove":
        assert any(np.array_equal(np.delete(X, row, axis=0), X_after) for row in range(len(X)))
    else:
        assert (X != X_after).any(axis=1).sum() == 1
    low, high = options.get("domain", LINE["domain"])
    assert all((np.isfinite(each) & (low <= each) & (each <= high)).all() for each in (X, X_after))
    return X, X_after


def in_ball(X):
    return X / np.maximum(np.linalg.norm(X, axis=1, keepdims=True), 1)


def total(X):
    return X.sum(axis=0)


TIGHT = {
    "mean": (lambda X: np.clip(X, 0, 1).mean(axis=0), lambda m: 3**0.5 / m, LINE | {"features": 3}),
    "sum": (total, lambda m: 9, {"domain": ([-2, 0], [5, 2]), "norm": 1}),
    "sum, in the 3-norm": (total, lambda m: 133 ** (1 / 3), {"domain": (-2, [5, 2]), "norm": 3} | REMOVE),
    "sum of ages": (lambda X: total(np.clip(X, 18, 90)), lambda m: 90, LINE | REMOVE | {"norm": np.inf}),
    "mean, with m the larger size": (np.mean, lambda m: 1 / m, UNIT | REMOVE),
    "variance": (np.var, lambda m: (m - 1) / m**2, UNIT | ONE),
    "histogram": (lambda X: np.histogram(X[:, 0], 5, (0, 1))[0], lambda m: 2, UNIT | {"norm": 1}),
    "median": (np.median, lambda m: 1, UNIT | ONE | {"min_size": 21}),
    "single precision": (lambda X: float(X.astype("f").sum()), lambda m: 0.1, ONE | {"domain": (0, 0.1)}),
    "a large offset": (
        lambda X: X.sum() - 1e9 * len(X),
        lambda m: 0.625,
        ONE | {"domain": (1e9 + 0.1, 1e9 + 0.725)},
    ),
}


@pytest.mark.parametrize(("statistic", "bound", "options"), TIGHT.values(), ids=TIGHT)
def test_a_tight_bound_passes_and_one_percent_less_fails(brief, statistic, bound, options):
    assert 0 < check(statistic, bound, **options) <= 1
    X, X_after = witness(statistic, lambda m: 0.99 * bound(m), **options)
    change = np.linalg.norm(np.ravel(statistic(X) - statistic(X_after)), options.get("norm", 2))
    assert change > 0.99 * bound(len(X))


def unused_clipping(X):
    np.clip(X, -1000, 1000)
    return X.mean()


def microbatches(X):
    return total(in_ball(np.array([total(X[start::2]) for start in range(2)])))


def closed_bins(X):
    return [((X >= low) & (X <= low + 1)).sum() for low in (-1, 0)]


FAULTS = {
    "a lower limit used twice": (lambda X: (np.clip(X, -1, 3) ** 2).sum(), 1, LINE | ONE),
    "clipped data that is never used": (unused_clipping, 1000, LINE),
    "clipped on one side": (lambda X: np.minimum(X, 1).sum(), 1e6, LINE | ONE),
    "microbatches": (microbatches, 1.5, {"domain": (-100, 100), "max_size": 3} | REMOVE),
    "right only for numbers": (total, 1, UNIT),
    "right only for replacing": (total, 1, {"domain": (10, 11)} | ONE | REMOVE),
    "an edge counted twice": (closed_bins, 1, LINE | ONE | REMOVE | {"norm": 1}),
    "said to be constant": (np.max, 0, UNIT),
    "only when large": (lambda X: X[:, 0].sum() * (1 + (len(X) > 300)), 1, UNIT | {"max_size": 1000}),
    "only for many distinct rows": (
        lambda X: X.sum() * (len(np.unique(X)) > 90),
        1,
        UNIT | ONE | {"max_size": 200},
    ),
}


@pytest.mark.parametrize(("statistic", "bound", "options"), FAULTS.values(), ids=FAULTS)
def test_a_known_kind_of_fault_is_found(brief, statistic, bound, options):
    X, X_after = witness(statistic, bound, **options)
    change = np.subtract(statistic(X), statistic(X_after))
    with np.errstate(over="ignore"):  # A witness may be as large as a double can be.
        assert np.linalg.norm(np.ravel(change), options.get("norm", 2)) > bound


@pytest.mark.parametrize(
    ("statistic", "bound", "options"),
    [
        (lambda X: (X**2).mean() - X.mean() ** 2, "(m - 1)/m^2", {"domain": (1e4 + 0.1, 1e4 + 1.1)} | ONE),
        (lambda X: (X - (X - np.clip(X, 0, 0.7))).sum(), 0.7, LINE | ONE),
        (lambda X: X.astype("f").astype(float).mean(), "10.6/m", {"domain": (20.1, 30.7)} | ONE),
        (lambda X: total(in_ball(X)), 2, LINE),
    ],
)
def test_rounding_and_harmless_overflow_refute_nothing(statistic, bound, options):
    assert 0.99 < check(statistic, bound, **options) <= 1


def test_a_statistic_that_overflows_has_no_bound():
    def logistic(X):
        return (np.exp(X) / (1 + np.exp(X))).mean()

    with np.errstate(all="ignore"):
        assert np.isnan([logistic(each) for each in witness(logistic, "1/m", **LINE)]).any()
    assert check(logistic, "1/m", domain=(-700, 700)) == pytest.approx(1)


def test_a_norm_may_be_a_function_and_a_tolerance_is_allowed_for():
    spectral = {"norm": lambda change: np.linalg.norm(change, 2), "features": 3} | UNIT | REMOVE
    assert check(lambda X: X.T @ X, "features", **spectral) == pytest.approx(1)
    assert check(np.sum, 0.9, tolerance=0.1, **UNIT, **ONE) == pytest.approx(1)


def test_the_empty_dataset_is_a_neighbour_only_from_a_size_of_one():
    assert check(lambda X: len(X) > 0, 0, **UNIT, **REMOVE) == 0
    assert len(witness(lambda X: len(X) > 0, 0, min_size=1, **UNIT, **REMOVE)[1]) == 0


def test_both_datasets_share_a_seed():
    def sampled(X, rng):
        return X[rng.random(len(X)) < 0.5, 0].sum() + rng.normal()

    assert check(sampled, 1, **UNIT) == pytest.approx(1)
    witness(sampled, 0.9, **UNIT)


def test_own_rows_change_among_themselves_or_within_the_domain():
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 2)))
    diameter = np.linalg.norm(rows.values[:, None] - rows.values, axis=2).max()
    assert check(total, diameter, X=rows) == pytest.approx(1)
    assert all(np.isin(each, rows).all() for each in witness(total, 0.99 * diameter, X=rows))
    X, _ = witness(total, diameter, X=rows, domain=(-9, 9), min_size=5)
    assert np.isin(X, rows).all(axis=1).sum() >= len(X) - 1


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"domain": None}, "domain is None"),
        ({"domain": (1, 0)}, r"\(1, 0\)"),
        ({"domain": (0, np.nan)}, "nan"),
        ({"domain": ([0, 0], [1, 1, 1])}, "domain is"),
        ({"domain": (0, [1, 1]), "features": 3}, "2 columns"),
        ({"norm": 0.5}, "0.5"),
        ({"norm": "fro"}, "fro"),
        ({"norm": lambda change: -1}, "-1"),
        ({"neighbours": "add"}, "add-remove"),
        ({"bound": -1}, "-1"),
        ({"X": [[0.5], [2]]}, "Row 1"),
        ({"X": [[0.5]]}, "min_size"),
        ({"X": [["a"]]}, "numbers"),
        ({"statistic": 3}, "statistic is 3"),
        ({"statistic": lambda X: None}, "gave None"),
        ({"statistic": lambda X: X[:, 1].mean()}, "IndexError.*features"),
        ({"statistic": lambda X: np.zeros(len(X))} | REMOVE, "shape"),
        ({"statistic": lambda X: np.random.default_rng().normal()}, "rng"),
    ],
)
def test_bad_input_is_named(changes, named):
    with pytest.raises(InputError, match=named):
        check(**{"statistic": np.mean, "bound": 1, "examples": 1} | UNIT | changes)


def test_whole_numbers_are_not_taken_for_single_precision():
    years = np.random.default_rng(0).integers(2000, 2026, (600, 1))
    with pytest.raises(AssertionError):
        assert_sensitivity(np.sum, 20, X=years, min_size=500, examples=5)
    with pytest.raises(AssertionError):
        assert_sensitivity(lambda X: np.round(X[:, 0]).sum() + 1e7, 0, domain=(0, 1), examples=5)


def test_a_run_in_which_rounding_hides_every_change_does_not_pass():
    with pytest.raises(InputError, match="too few to show anything"):
        assert_sensitivity(
            lambda X: X.astype("f4").sum(), 0, domain=(1e4, 1e4 + 1), features=1, min_size=1000, examples=3
        )
