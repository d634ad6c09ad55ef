"""`stabsym.testing`, used as another project's test suite would use it."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, Ridge, SGDRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

from stabsym import Gram, InputError, PreciseNetwork, RegularizationNetwork
from stabsym.testing import assert_stable, datasets, gram_matrices, kernels, neighbouring_datasets

quick = settings(
    max_examples=40, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
weights = st.sampled_from([1e-3, 0.1, 1.0, 30.0, 1e4])


@pytest.fixture(autouse=True)
def no_folder_in_the_checkout(tmp_path):
    set_hypothesis_home_dir(tmp_path)


@quick
@given(kernels(radius=3), datasets(2, 6, features=3, radius=3, B=5))
def test_datasets_stay_in_the_domain_of_the_kernels(kernel, data):
    assert data.X.shape == (len(data.y), 3)
    assert 2 <= len(data.y) <= 6
    assert abs(data.y).max() <= 5
    assert kernel(data.X, data.X).diagonal().max() <= kernel.kappa**2 * (1 + 1e-12)


def least_loss_bound(kappa, weight):
    return (1 + (kappa / (2 * weight**0.5) if weight <= kappa**2 else kappa**2 / (kappa**2 + weight))) ** 2


@quick
@given(kernels(), neighbouring_datasets(), weights)
def test_the_network_keeps_to_the_papers_inequalities_on_random_kernels(kernel, pair, weight):
    first, second, size = pair.first, pair.second, len(pair.first.y)
    differing = np.flatnonzero((first.X != second.X).any(axis=1) | (first.y != second.y))
    assert set(differing) <= {pair.index}
    fits = [RegularizationNetwork(kernel, data.X, data.y).fit(weight) for data in (first, second)]
    before, after = ((fit.predict(pair.test.X)[0] - pair.test.y[0]) ** 2 for fit in fits)
    kappa, M = kernel.kappa, least_loss_bound(kernel.kappa, weight)
    assert max(before, after) <= M * (1 + 1e-9)
    assert abs(before - after) <= 4 * M * kappa**2 / (size * weight)
    moved = PreciseNetwork(kernel, first.X, first.y, weight).distance(
        PreciseNetwork(kernel, second.X, second.y, weight)
    )
    assert moved <= 2 * M**0.5 * kappa / (size * weight)


@quick
@given(gram_matrices(2, 6), weights)
def test_the_network_keeps_to_the_loss_bound_on_random_gram_matrices(matrix, weight):
    kernel, rows = Gram(matrix), np.arange(len(matrix))
    predictions = RegularizationNetwork(kernel, rows[1:], np.ones(len(rows) - 1)).fit(weight).predict(rows)
    assert (abs(predictions).max() + 1) ** 2 <= least_loss_bound(kernel.kappa, weight) * (1 + 1e-9)


def test_kernel_ridge_survives():
    beta = "4*(1 + m/(m + 1000))^2/1000"
    assert 0.9 < assert_stable(KernelRidge(alpha=1000), "squared", beta, features=1, examples=4) <= 1


def test_svc_is_refuted_by_its_intercept_and_the_message_reproduces_it():
    with pytest.raises(AssertionError, match="Not stable") as failure:
        assert_stable(SVC(C=0.01, kernel="linear"), "hinge", 0.02, examples=30)
    case = {"np": np}
    exec(str(failure.value).split("\n", 1)[1], case)
    fits = [SVC(C=0.01, kernel="linear").fit(case[f"X{when}"], case[f"y{when}"]) for when in ("", "_after")]
    before, after = (max(0, 1 - case["y_test"] * fit.decision_function(case["X_test"])[0]) for fit in fits)
    assert abs(before - after) > 0.03
    assert np.sum((case["X"] != case["X_after"]).any(axis=1) | (case["y"] != case["y_after"])) == 1


def test_the_same_machine_survives_without_an_intercept():
    machine = LinearSVC(C=0.01, loss="hinge", fit_intercept=False, random_state=0)
    assert 0.9 < assert_stable(machine, "hinge", 0.02, features=1, examples=4) <= 1


def mean(X, y):
    return lambda rows: np.full(len(rows), y.mean())


def test_a_fit_function_attains_its_beta_and_a_one_percent_error_is_caught(brief):
    assert assert_stable(mean, "absolute", lambda m: 6 / m, B=3, examples=5) == pytest.approx(1)
    with pytest.raises(AssertionError):
        assert_stable(mean, lambda f, y: abs(f - y), "0.99*6/m", B=3, examples=20)


def test_a_solvers_tolerance_is_allowed_for(brief):
    class RoughMean:
        def get_params(self, deep=True):
            return {}

        def fit(self, X, y):
            self.predict = lambda rows: np.full(len(rows), 1.001 * y.mean())

    assert assert_stable(RoughMean(), "absolute", "2/m", tolerance=2e-3, examples=3) <= 1
    with pytest.raises(AssertionError):
        assert_stable(RoughMean(), "absolute", "2/m", examples=20)


@pytest.mark.parametrize("alpha", [1e4, 1e8])
def test_a_tol_that_the_solver_ignores_allows_nothing(brief, alpha):
    with pytest.raises(AssertionError, match="more than beta = 0"):
        assert_stable(Ridge(alpha=alpha, fit_intercept=False), "squared", 0, features=1, examples=2)


def test_the_users_own_rows_give_their_own_constant(brief):
    labels = np.array([0, 1, 7, 2, 3, -3, 1, 2.0])
    rows = {"X": np.zeros((8, 1)), "y": labels, "examples": 8}
    assert assert_stable(mean, "absolute", "10/m", **rows) == pytest.approx(1)
    with pytest.raises(AssertionError) as failure:
        assert_stable(mean, "absolute", "9.9/m", **rows)
    case = {}
    exec(str(failure.value).split("\n", 1)[1], case)
    before, after = (
        abs(labels[case[key]].mean() - labels[case["test_row"]]) for key in ("rows", "rows_after")
    )
    assert abs(before - after) > 9.9 / len(case["rows"])


def test_own_rows_may_be_a_data_frame_with_named_classes(brief):
    frame = pd.DataFrame({"size": [-2.0, -1, 0.5, 1, 2, 0], "note": list("abcdef")}, index=range(6, 0, -1))
    model = make_pipeline(make_column_transformer(("passthrough", ["size"])), LogisticRegression())
    with pytest.raises(AssertionError, match="positions in your X and y"):
        assert_stable(model, "logistic", 0.01, X=frame, y=["no", "no", "yes", "no", "yes", "yes"], examples=2)


def test_a_prediction_that_is_not_a_number_fails():
    with pytest.raises(AssertionError, match="not finite"):
        assert_stable(lambda X, y: lambda rows: [np.nan], "squared", 1, examples=1)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((KernelRidge, "squared", 1), {}, "cannot be fitted"),
        ((lambda X, y: None, "squared", 1), {}, "must give a function"),
        ((mean, "sqared", 1), {}, "Did you mean 'squared'"),
        ((mean, "squared", "1/(m - 2)"), {}, "at m = 2"),
        ((mean, "squared", float("nan")), {}, "nan"),
        ((mean, "squared", 1), {"min_size": 9, "max_size": 3}, "max_size is 3"),
        ((mean, "squared", 1), {"tolerance": -1}, "tolerance is -1"),
        ((mean, "squared", 1), {"tolerance": "1e-3"}, "tolerance is '1e-3'"),
        ((mean, "squared", lambda m: None), {}, "beta is None"),
        ((mean, "hinge", 1), {"min_size": 1, "max_size": 1}, "both classes"),
        ((SGDRegressor(max_iter=2, tol=None, eta0=0.5), "squared", 0), {"min_size": 20}, "random_state"),
        ((RandomForestRegressor(3), "absolute", 0.5), {"min_size": 10}, "random_state"),
        ((RandomForestRegressor(3), "absolute", 1e6), {}, "random_state"),
        ((GridSearchCV(Ridge(), {"alpha": [1, 2]}), "squared", 9), {}, "failed on 2 rows.*raise min_size"),
        ((mean, "squared", 1), {"X": [[1]]}, "both X and y"),
        ((mean, "squared", 1), {"X": [[1], [2]], "y": [1]}, "one label for each row"),
        ((mean, "squared", 1), {"X": [[1], [2]], "y": [1, 2]}, "need one more"),
        ((mean, "hinge", 1), {"X": [[1], [2], [3]], "y": [1, 2, 3]}, "3 classes"),
    ],
)
def test_bad_input_is_refused(arguments, options, message):
    with pytest.raises(InputError, match=message):
        assert_stable(*arguments, **options, examples=3)


def test_a_strategy_refuses_sizes_that_it_cannot_draw():
    with pytest.raises(InputError, match="1 to 99"):
        datasets(max_size=1000)
