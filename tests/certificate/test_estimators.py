import pickle

import numpy as np
import polars as pl
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

from stabsym.certificate.certify import certify
from stabsym.certificate.estimators import CertifiedClassifier, CertifiedRegressor
from stabsym.core.errors import InputError

pytestmark = pytest.mark.usefixtures("rough")


@pytest.mark.parametrize(
    "estimator",
    [
        CertifiedRegressor(),
        CertifiedClassifier(),
        CertifiedRegressor(Ridge(), method="holdout"),
        CertifiedClassifier(DecisionTreeClassifier(random_state=0)),
    ],
    ids=repr,
)
def test_scikit_learn_accepts_it(estimator):
    results = check_estimator(estimator, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


def test_the_regressor_is_certify(draw):
    table, options = draw(300), {"loss": "squared", "label_range": (-3, 5), "delta": 0.1}
    regressor = CertifiedRegressor(random_state=4, **options).fit(table.drop(columns="y"), table.y)
    certificate = certify(table, "y", seed=4, **options)
    assert regressor.certificate_.to_dict() == certificate.to_dict()
    np.testing.assert_array_equal(
        regressor.predict(table.drop(columns="y")), certificate.model.predict(table)
    )


def test_the_classifier_keeps_classes_that_a_file_would_call_blank(draw):
    table = draw(600, classes=("NA", "EU"))
    rows = table.drop(columns="y")
    classifier = CertifiedClassifier().fit(rows, table.y)
    assert classifier.certificate_.rows == 600
    assert 1 - classifier.score(rows, table.y) < classifier.certificate_.risk_bound < 0.4
    assert classifier.certificate_.model.predict(rows).tolist() == classifier.predict(rows).tolist()


def test_an_array_keeps_a_column_that_counts():
    x = np.arange(300.0)
    assert CertifiedRegressor().fit(x[:, None], np.sqrt(x)).score(x[:, None], np.sqrt(x)) > 0.9


def test_the_regressor_refuses_the_error_rate():
    with pytest.raises(InputError, match="CertifiedClassifier"):
        CertifiedRegressor(loss="error").fit(np.eye(10), np.arange(10))


def test_groups_are_those_of_certify(draw):
    table = draw(200).drop(columns="kind").assign(team=[f"t{row % 40}" for row in range(200)])
    regressor = CertifiedRegressor(estimator=Ridge()).fit(table[["x", "noise"]], table.y, groups=table.team)
    assert regressor.certificate_.to_dict() == certify(table, "y", estimator=Ridge(), group="team").to_dict()
    with pytest.raises(InputError, match=r"'user_id'.*groups="):
        regressor.fit(table[["x"]].assign(user_id=np.arange(200) // 2), table.y)


@pytest.mark.parametrize("estimator", [None, DecisionTreeClassifier(random_state=0)], ids=repr)
def test_a_failed_refit_changes_nothing(draw, estimator):
    table = draw(60, classes=("no", "yes"))
    classifier = CertifiedClassifier(estimator).fit(table[["x"]], table.y)
    before = pickle.dumps(classifier)
    with pytest.raises(InputError, match="group"):
        classifier.fit(table[["x", "noise"]], table.kind, groups=[0] * 60)
    assert pickle.dumps(classifier) == before


def test_an_estimator_gets_texts_and_the_users_own_classes():
    texts, labels = ["good film", "bad film", "no film"] * 30, ["+", "-", "NA"] * 30
    pipeline = make_pipeline(CountVectorizer(), LogisticRegression(class_weight={"+": 2, "-": 1, "NA": 1}))
    classifier = CertifiedClassifier(pipeline).fit(texts, labels)
    assert classifier.predict(["so bad"]).tolist() == ["-"]
    assert classifier.classes_[classifier.predict_proba(["good"]).argmax()] == "+"
    assert classifier.certificate_.classes == ("+", "-", "NA")
    assert classifier.certificate_.risk_bound == pytest.approx(1 - 0.05 ** (1 / 18))


def test_polars_keeps_its_text(draw):
    table = draw(100)
    X = table.drop(columns="y")
    frame = pl.DataFrame(X.to_dict("list"))
    regressor = CertifiedRegressor(method="progressive").fit(frame, pl.Series("y", table.y.to_numpy()))
    np.testing.assert_array_equal(
        regressor.predict(frame), certify(table, "y", method="progressive").model.predict(X)
    )
