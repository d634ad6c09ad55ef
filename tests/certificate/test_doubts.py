"""Ways in which a true theorem could still give a user a false number."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from stabsym import CertifiedClassifier, CertifiedRegressor, InputError, certify

FALSE = "The bound may be false"


def draw(seed, rows=600):
    generator = np.random.default_rng(seed)
    a, b = generator.uniform(0, 100, rows), generator.uniform(0, 5, rows)
    return pd.DataFrame({"a": a, "b": b, "y": a / 2 + 3 * b + generator.normal(size=rows)})


def linear(table, target="y", **options):
    return certify(table, target, estimator=LinearRegression(), **{"label_range": (-10, 70)} | options)


def test_a_step_that_works_in_place_gets_its_own_rows():
    in_place = make_pipeline(StandardScaler(copy=False), LinearRegression())
    certificate, fresh = certify(draw(0).to_numpy(), 2, estimator=in_place, label_range=(-10, 70)), draw(1)
    predicted = certificate.model.predict(fresh[["a", "b"]].to_numpy(copy=True))
    assert abs(predicted - fresh.y).mean() < certificate.risk_bound < 3


def test_an_arrays_columns_are_found_by_their_names():
    certificate, fresh = linear(draw(0).to_numpy(), 2), draw(1)
    predicted = certificate.model.predict(pd.DataFrame({"x1": fresh.b, "x0": fresh.a}))
    assert abs(predicted - fresh.y).mean() < certificate.risk_bound


def test_the_headline_says_that_labels_or_predictions_were_clipped():
    table = draw(0)
    assert (
        f"[0, 20], as {(~table.y.between(0, 20)).sum()} of 600"
        in linear(table, label_range=(0, 20)).statement
    )
    assert "clipped" not in linear(table).statement
    assert FALSE in certify(table, "y", prediction="a", label_range=(-10, 70)).comparison


def test_copies_draw_a_warning_and_chance_repeats_do_not():
    assert FALSE in linear(pd.concat([draw(0)] * 2)).comparison
    coarse = linear(draw(0).div(10).round())
    assert coarse.repeated_rows > 300 and FALSE not in coarse.comparison


def test_an_index_can_name_the_groups():
    table = draw(0).assign(patient_id=np.arange(600) // 3).set_index("patient_id")
    assert FALSE in linear(table).comparison
    assert linear(table, group="patient_id").groups == 200
    with pytest.warns(UserWarning, match="patient_id"):
        CertifiedRegressor(LinearRegression()).fit(table[["a", "b"]], table.y)


@pytest.mark.parametrize(
    "groups",
    [
        [f"P{row // 2}" if row % 2 else f"p{row // 2} " for row in range(600)],
        [row // 2 if row % 2 else f"{row // 2:05}" for row in range(600)],
        np.arange(600) // 2 + 10**18,
        pd.DataFrame({"g": np.arange(600) // 2}),
    ],
)
def test_the_estimators_find_the_groups_however_they_are_given(groups):
    table = draw(0)
    fitted = CertifiedRegressor(LinearRegression()).fit(table[["a", "b"]], table.y, groups=groups)
    assert fitted.certificate_.groups == 300


def test_groups_are_not_merged_without_a_word():
    spelt_twice = linear(draw(0).assign(g=[f"{'aA'[row % 2]}x{row // 2}" for row in range(600)]), group="g")
    assert spelt_twice.groups == 300 and any(
        "one group: 'ax0' = 'Ax0'" in each for each in spelt_twice.notices
    )
    with pytest.raises(InputError, match="too many digits"):
        linear(draw(0).assign(g=np.arange(600) + 1e18), group="g")


@pytest.mark.parametrize("missing", [None, pd.NA])
def test_a_missing_class_is_named(missing):
    labels = np.array(["a", "b"] * 299 + [missing] * 2, dtype=object)
    with pytest.raises(InputError, match="in 2 rows"):
        CertifiedClassifier(LogisticRegression()).fit(draw(0), labels)
