"""Users' estimators, finished predictions, groups and classes."""

import json
import pickle

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeClassifier

from stabsym import InputError, certify, load_model


def words(result):
    return " ".join(str(result).split())


def test_a_pipeline_with_a_search_gets_the_users_own_columns(draw):
    encoder = make_column_transformer((OneHotEncoder(), ["kind"]), remainder="passthrough")
    estimator = make_pipeline(encoder, GridSearchCV(Ridge(), {"alpha": [0.1, 10]}, cv=2))
    found = certify(draw(1_000), "y", estimator=estimator, drop=["noise"], holdout=True)
    fresh = draw(5_000, seed=1)
    predictions = found.model.predict(fresh[["y", "kind", "x"]])
    assert abs(predictions - fresh.y).mean() < found.risk_bound < found.holdout.betting_bound
    assert (found.method, found.features, found.training_rows) == ("progressive", ("x", "kind"), 900)
    assert (found.alpha, found.pilot_rows, found.command) == (None, None, ())
    for fact in ("progressive validation", "900 of 1,000", "GridSearchCV pipeline", "refit", "first 400"):
        assert fact in words(found)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(found)).model.predict(fresh), predictions)
    with pytest.raises(InputError, match="no column named 'kind'"):
        found.model.predict(fresh[["x"]])


@pytest.mark.parametrize("estimator", [None, Ridge()], ids=["built-in", "ridge"])
def test_pandas_polars_and_numpy_agree(draw, estimator):
    table = draw(100)[["y", "x", "noise"]]
    expected = certify(table, "y", estimator=estimator)
    others = [
        (pl.DataFrame(dict(table.items())), "y"),
        (table.to_numpy(), 0),
        (table.to_records(index=False), "y"),
    ]
    for other, target in others:
        found = certify(other, target, estimator=estimator)
        assert found.risk_bound == pytest.approx(expected.risk_bound)
        np.testing.assert_allclose(found.model.predict(other), expected.model.predict(table))
    unlabelled = table.to_numpy()[:, 1:]
    from_array = certify(table.to_numpy(), "x0", estimator=estimator).model
    np.testing.assert_allclose(from_array.predict(unlabelled), expected.model.predict(table))


def test_an_estimator_on_a_file(draw, tmp_path):
    table = draw(400)
    table.to_csv(tmp_path / "rows.csv", sep=";", decimal=",", index=False)
    found = certify(tmp_path / "rows.csv", "y", estimator=HistGradientBoostingRegressor(max_iter=10))
    assert not found.vacuous
    np.testing.assert_array_equal(found.model.predict(tmp_path / "rows.csv"), found.model.predict(table))
    with pytest.raises(InputError, match="never holds a pickle"):
        found.save(tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_stages_run_through_joblib(draw):
    class Counting(joblib.parallel.ThreadingBackend):
        batches = 0

        def submit(self, *arguments, **options):
            Counting.batches += 1
            return super().submit(*arguments, **options)

    table = draw(100).drop(columns="kind")
    with joblib.parallel_config(Counting()):
        spread = certify(table, "y", estimator=Ridge(), jobs=2)
    assert Counting.batches == 6
    assert spread.to_dict() == certify(table, "y", estimator=Ridge()).to_dict()


class Faulty(BaseEstimator):
    def __init__(self, answer):
        self.answer = answer

    def fit(self, X, y):
        return self

    def predict(self, X):
        return self.answer(len(X))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"estimator": Ridge()}, "Ridge failed to fit the first 20 rows. It raised ValueError"),
        ({"estimator": Faulty(lambda n: 1 / 0)}, "failed to predict.*ZeroDivisionError"),
        ({"estimator": Faulty(lambda n: np.full(n, np.nan))}, "predicted nan"),
        ({"estimator": Faulty(lambda n: np.full(n, np.inf))}, "predicted inf"),
        ({"estimator": Faulty(lambda n: np.full(n, 1j))}, "other than labels"),
        ({"estimator": Faulty(lambda n: ["a"] * n)}, "other than labels"),
        ({"estimator": Faulty(lambda n: np.zeros((n, 2)))}, r"shape \(5, 2\) for 5 rows"),
        ({"estimator": Faulty(lambda n: 0.5)}, r"shape \(\)"),
        ({"estimator": Faulty(np.zeros), "target": "kind", "loss": "error"}, "one of the classes"),
        ({"estimator": Ridge}, r"Pass an instance: Ridge\(\)"),
        ({"estimator": "lightgbm"}, "has no fit"),
        ({"estimator": SVR(kernel="precomputed")}, "precomputed"),
        ({"estimator": LogisticRegression(), "loss": "absolute"}, "is a classifier"),
        ({"estimator": Ridge(), "target": "kind", "loss": "error"}, "is a regressor"),
        (
            {"estimator": Ridge(), "method": "stability"},
            "built-in model. Use method='progressive' or method='holdout'",
        ),
        ({"estimator": Ridge(), "prediction": "x"}, "not both"),
        ({"estimator": Ridge(), "jobs": 0}, "number of jobs"),
        ({"estimator": Ridge(), "drop": ["x", "noise", "kind"]}, "No column is left"),
        ({"method": "progresive"}, "Did you mean 'progressive'"),
        ({"method": "holdout", "holdout": True}, "hold-out already"),
        ({"method": "progressive", "target": "kind", "loss": "error"}, "not sound for the error rate"),
        ({"method": "stability", "target": "kind", "loss": "error"}, "has 3 classes"),
        ({"method": "stability", "group": "x"}, "no form for groups"),
        ({"loss": "error"}, "50 classes in 50 rows"),
        ({"group": "kind"}, "only 3 group"),
        ({"group": "y"}, "cannot name the groups"),
        ({"prediction": "x"}, "declared label range"),
        ({"prediction": "y", "label_range": (0, 1)}, "holds the labels"),
        ({"prediction": "kind", "label_range": (0, 1)}, "row 1: the prediction '.' is not a finite number"),
        ({"prediction": "x", "label_range": (0, 1), "method": "progressive"}, "are finished"),
        ({"prediction": "x", "target": "kind", "loss": "error"}, "Give predicted classes"),
    ],
)
def test_bad_input(draw, options, message):
    with pytest.raises(InputError, match=message):
        certify(draw(50), **{"target": "y"} | options)


@pytest.mark.parametrize("role", ["group", "prediction"])
def test_a_missing_group_or_prediction_is_not_dropped(draw, role):
    table = draw(50)
    table.loc[[6, 9], "x"] = np.nan
    with pytest.raises(InputError, match=r"row 7: .* Labelled rows with none: 2"):
        certify(table, "y", label_range=(-3, 5), **{role: "x"})


def test_finished_numbers_are_clipped_and_all_scored(tmp_path):
    table = pd.DataFrame({"y": [1.0, 2.0, 3.0, None] * 500, "guess": [1.5, 2.0, 9.0, None] * 500})
    found = certify(table, "y", prediction="guess", label_range=(0, 4))
    assert found.measured_risk == 0.5 < found.risk_bound < 0.54
    assert (found.method, found.scored_rows, found.training_rows, found.model) == (
        "holdout",
        1_500,
        None,
        None,
    )
    assert found.repeated_rows is None and "no part in tuning or choosing it." in words(found)
    assert "labels and predictions clipped to [0, 4]" in found.statement
    with pytest.raises(InputError, match="no model to save"):
        found.save(tmp_path / "model")


def test_finished_classes_get_the_exact_binomial_bound():
    labels = ["cat"] * 50 + ["dog"] * 30 + ["eel"] * 20
    guesses = ["Cat"] * 48 + ["fox"] * 2 + ["dog"] * 30 + ["dog"] * 5 + ["eel"] * 15
    found = certify(pd.DataFrame({"y": labels, "p": guesses}), "y", prediction="p", loss="error", delta=0.01)
    assert found.risk_bound == pytest.approx(stats.beta.ppf(0.99, 8, 93))
    assert [(each.label, each.errors, each.rows) for each in found.class_errors] == [
        ("cat", 2, 50),
        ("dog", 0, 30),
        ("eel", 5, 20),
    ]
    assert "'eel': 25.0%" in words(found) and "such as 'fox' in row 49" in words(found)
    assert found.constant_risk == 0.5


def test_every_group_counts_the_same():
    """Nine rows in ten are in groups with no errors, but only half the groups are."""
    teams = np.repeat(np.arange(400), [9, 1] * 200)
    table = pd.DataFrame({"team": teams, "y": teams % 2, "guess": 0})
    found = certify(table, "y", prediction="guess", loss="error", group="team")
    assert (found.groups, found.measured_risk, found.constant_risk) == (400, 0.5, pytest.approx(0.5))
    assert found.risk_bound > stats.beta.ppf(0.95, 201, 200)
    assert "for a new 'team'" in found.statement and "betting" in words(found)


@pytest.mark.parametrize(
    "classes", [(0, 1), (False, True), ("01", "02"), (0.5, 2.0), (2, 10, 33), ("x", 7, 8)]
)
def test_predicted_classes_keep_their_type(draw, classes, tmp_path):
    table = draw(120)
    table["y"] = pd.Series([classes[place] for place in pd.qcut(table.x, len(classes), labels=False)])
    found = certify(table, "y", loss="error")
    assert found.method == "holdout"
    assert list(found.classes) == found.to_dict()["classes"]
    found.save(tmp_path / "model")
    for model in (found.model, load_model(tmp_path / "model")):
        predictions = model.predict(table)
        assert set(map(repr, predictions.tolist())) == set(map(repr, classes))
        assert np.mean(predictions == table.y) > 0.8


@pytest.mark.parametrize(("cells", "classes"), [(("01", "02"), ("01", "02")), (("0", "1"), (0, 1))])
def test_a_files_classes(draw, tmp_path, cells, classes):
    draw(40, classes=cells).to_csv(tmp_path / "rows.csv", index=False)
    assert certify(tmp_path / "rows.csv", "y", loss="error").model.classes == classes


def test_an_estimator_with_many_classes(draw):
    table = draw(1_000).assign(y=lambda rows: (3 * rows.x).round().astype(int))[["x", "y"]]
    found = certify(table, "y", loss="error", estimator=DecisionTreeClassifier(max_depth=3, random_state=0))
    errors = sum(each.errors for each in found.class_errors)
    assert found.classes == tuple(map(str, range(-6, 7)))
    assert found.risk_bound == pytest.approx(stats.beta.ppf(0.95, errors + 1, 200 - errors))
    assert json.loads(json.dumps(found.to_dict()))["class_errors"][0]["label"] == "-6"


@pytest.mark.parametrize(
    "options", [{"method": "stability"}, {"estimator": DummyClassifier()}], ids=["stability", "holdout"]
)
def test_a_constant_model_is_called_that(draw, options):
    table = draw(400).assign(y=["No"] * 388 + ["Yes"] * 12)
    found = certify(table, "y", loss="error", **options)
    assert found.only_class == "No"
    assert "predicts one class only, 'No'" in found.comparison and "say little" not in found.comparison


@pytest.mark.parametrize("classes", [("a", "A"), ("250.1", "250.10"), ("NA", "none"), (2**60, 2**60 + 1)])
def test_an_estimator_is_judged_on_the_users_own_classes(classes):
    """The labels are coin tosses, so merging the first two would halve the error."""
    labels = np.random.default_rng(0).choice(np.array([*classes, 7, None], dtype=object), 400)
    table = pd.DataFrame({"x": 0.0, "y": labels})
    always = Faulty(lambda count: np.full(count, classes[0], dtype=object))
    found = certify(table, "y", loss="error", estimator=always)
    assert set(found.model.classes) == {*classes, 7}
    assert found.risk_bound > 2 / 3 and found.dropped_rows == table.y.isna().sum()


def test_spellings_of_a_finished_class_stay_apart():
    table = pd.DataFrame({"y": ["a", "A", "b"] * 10, "guess": ["a", "a", "b"] * 10})
    found = certify(table, "y", loss="error", prediction="guess")
    assert found.measured_risk == pytest.approx(1 / 3) and "'a' and 'A'" in words(found)


def test_a_list_is_no_class():
    with pytest.raises(InputError, match="one class a row"):
        certify(pd.DataFrame({"x": range(9), "y": [[1]] * 9}), "y", loss="error", estimator=DummyClassifier())
