"""Ways in which a true theorem could still give a user a false number."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import StackingRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.tree import DecisionTreeRegressor

from stabsym import CertifiedClassifier, CertifiedRegressor, InputError, StabsymError, certify, plan
from stabsym.certificate import staged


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


class Unfittable(BaseEstimator):
    """It shows that a run stopped before any fit."""

    def fit(self, X, y):
        raise AssertionError("fitted")

    def predict(self, X):
        raise AssertionError("asked")


def stop(table, **options):
    """The message that stops a run, or nothing if the run reaches a fit."""
    with pytest.raises(InputError) as caught:
        certify(table, "y", estimator=Unfittable(), **options)
    return "" if "fitted" in str(caught.value) else str(caught.value)


def test_the_headline_names_the_clipping_and_the_population():
    table = draw(0)
    outside = (~table.y.between(0, 20)).sum()
    assert f"[0, 20], as {outside} of 600" in linear(table, label_range=(0, 20)).statement
    assert linear(table).statement.endswith("for labels clipped to [-10, 70].")
    assert (
        "labels and predictions clipped" in certify(table, "y", prediction="a", label_range=(0, 9)).statement
    )
    assert "(where there is a label)" in linear(table.assign(y=table.y.where(table.a > 9))).statement
    assert "new 'g' (each counting the same)" in linear(table.assign(g=table.index // 2), group="g").statement


@pytest.mark.parametrize(("outlier", "doublings"), [(30, 1), (120, 2), (-400, 4)])
@pytest.mark.parametrize("method", ["progressive", "holdout", "stability"])
@pytest.mark.usefixtures("rough")
def test_an_undeclared_range_holds_every_label_and_pays_for_it(method, outlier, doublings):
    table = draw(0, 200)
    table.loc[np.random.default_rng(0).permutation(200)[-1], "y"] = outlier  # The last row to be scored.
    found = certify(table, "y", method=method)
    assert (found.doublings, found.clipped_rows, found.delta) == (doublings, 0, 0.05)
    assert found.label_range[0] <= table.y.min() and table.y.max() <= found.label_range[1]
    if method == "stability":
        declared = certify(
            table, "y", method=method, label_range=found.label_range, delta=0.05 / 2**doublings
        )
        assert found.risk_bound == declared.risk_bound
    else:
        # A constant model is the same whatever the range.
        options = {"method": method, "estimator": DecisionTreeRegressor(min_samples_split=10**6)}
        found = certify(table, "y", **options)
        declared = certify(table, "y", label_range=found.label_range, delta=0.05 / 2**doublings, **options)
        assert found.risk_bound == declared.risk_bound


def test_the_default_bound_covers_unclipped_errors_with_a_heavy_tail():
    """A Pareto label with the index 1.5 is on average 4/√(1 + c) − 2 + c from a constant c."""
    rng, covered = np.random.default_rng(0), 0
    for _ in range(60):
        table = np.column_stack([np.zeros(300), rng.pareto(1.5, 300)])
        found = certify(table, 1, estimator=LinearRegression())
        [constant] = found.model.predict(table[:1])
        covered += found.risk_bound >= 4 / np.sqrt(1 + constant) - 2 + constant
    assert covered >= 57


def test_the_squared_loss_needs_a_range():
    assert "label_range=" in stop(draw(0), loss="squared")


def test_the_labels_or_the_estimator_imply_the_loss_and_the_method():
    table = draw(0, 200)
    words, digits = table.assign(y=np.where(table.y > 30, "hi", "lo")), table.assign(y=1 * (table.y > 30))
    runs = certify(words, "y"), certify(digits, "y", estimator=LogisticRegression()), certify(digits, "y")
    assert [(each.loss, each.method) for each in runs] == [
        ("error", "holdout"),
        ("error", "holdout"),
        ("absolute", "progressive"),
    ]


def test_the_error_rate_where_scipys_inverse_is_wrong():
    table = pd.DataFrame({"y": np.arange(35_504) % 2})
    table["guess"] = np.where(table.index < 999, 1 - table.y, table.y)
    found = certify(table, "y", prediction="guess", loss="error", delta=0.01)
    assert found.risk_bound == pytest.approx(0.030246, abs=1e-6)


def test_a_bound_below_the_measured_error_is_an_error_and_no_answer(monkeypatch):
    monkeypatch.setattr(staged, "binomial_bound", lambda *_: 0.1)
    with pytest.raises(StabsymError, match="below the measured error"):
        certify(pd.DataFrame({"y": ["a", "b"] * 50, "guess": "a"}), "y", prediction="guess")


def test_finding_rare_classes_is_not_blamed_on_the_tables_size():
    labels = ["rare"] * 62 + ["common"] * 1_938
    guesses = ["rare"] * 60 + ["common"] * 1_700 + ["rare"] * 240
    found = certify(pd.DataFrame({"y": labels, "guess": guesses}), "y", prediction="guess")
    assert found.vacuous and found.rows_needed is None and "does not reward" in found.comparison


def in_units(names, effect):
    """Rows whose label has a part that belongs to their unit."""
    table, rng = draw(0), np.random.default_rng(1)
    units = rng.integers(100, size=len(table))
    return table.assign(c=np.asarray(names)[units], y=table.y + effect * rng.normal(size=100)[units])


@pytest.mark.parametrize(
    "names",
    [np.arange(100), np.arange(100) + 10**18, np.sqrt(np.arange(100)), [f"town {n}" for n in range(100)]],
    ids=["numbers", "long numbers", "a measure of the unit", "text"],
)
def test_units_are_found_by_their_labels_under_any_name(names):
    table = in_units(names, 20)
    for message in (stop(table), stop(table, drop=["c"]), stop(table.set_index("c"))):
        assert all(part in message for part in ("'c' (100 values)", "group='c'", "independent=True"))
    assert not any([stop(table, group="c"), stop(table, independent=True), stop(in_units(names, 0))])
    with pytest.raises(InputError, match="group='c'"):
        plan(table, "y", 1)


def test_vouching_for_the_rows_narrows_the_headline():
    options = {"independent": True, "drop": ["c"]}
    assert "same values of 'c' and not new ones" in linear(in_units(range(100), 15), **options).statement
    assert linear(in_units(range(100), 0), **options).population is None


def test_a_panel_is_found_although_growth_hides_its_units():
    rng, (unit, visit) = np.random.default_rng(0), np.divmod(np.arange(360), 12)
    table = pd.DataFrame({"c": unit, "y": visit + rng.normal(0, 1.4, 30)[unit] + rng.normal(size=360) / 3})
    assert "'c' (30 values)" in stop(table)


@pytest.mark.parametrize(
    ("name", "cells", "stops"),
    [
        ("patient_id", np.arange(600) // 2, True),
        ("CustomerID", np.arange(600) // 4, True),
        ("patient_id", np.arange(600), False),
        ("age", draw(0).a.round(), False),
        ("site", np.arange(600) % 3, False),
    ],
)
def test_a_repeating_identifier_is_known_by_its_name_and_an_age_is_spared(name, cells, stops):
    assert (name in stop(draw(0).assign(**{name: cells}))) == stops


def test_named_groups_do_not_excuse_larger_units():
    table = in_units(range(100), 30).assign(visit=np.arange(600) // 1.5)
    assert "across the groups of 'visit': 'c'" in stop(table, group="visit")


HOURS = pd.date_range("2024-01-01", periods=600, freq="h")


@pytest.mark.parametrize(
    "timed",
    [
        lambda table: table.assign(c=HOURS),
        lambda table: table.assign(c=HOURS.strftime("%d/%m/%Y %H:%M"))[::-1],
        lambda table: table.assign(c=HOURS).sample(frac=1, random_state=0),
        lambda table: table.assign(c=1_700_000_000 + 3_600 * np.arange(600)),
        lambda table: table.assign(week=np.arange(600) // 50),
        lambda table: table.set_axis(HOURS),
        lambda table: table.assign(c=HOURS.strftime("%d%b%Y:%H:%M:%S")),
        lambda table: table.assign(elapsed=np.arange(600) / 7),
    ],
    ids=["dates", "newest first", "shuffled", "Unix time", "named", "index", "unread dates", "fractions"],
)
def test_time_order_stops_the_run(timed):
    table = draw(0)
    table = timed(table.assign(y=table.y + 20 * np.sin(table.index / 40)))
    assert "later rows" in stop(table) and not stop(table, independent=True)


def test_dates_and_durations_that_order_nothing_are_features():
    table = draw(0).sort_values("a")
    born, wait = np.random.default_rng(0).permutation(HOURS), pd.to_timedelta(table.a, "h")
    assert not stop(table.assign(born=born, wait=wait))


def test_copies_stop_the_run_and_chance_repeats_do_not():
    twice = pd.concat([draw(0)] * 2)
    for table in (twice, twice.assign(line=range(1_200))):
        assert "600 rows are copies" in stop(table) and not stop(table, independent=True)
    assert linear(draw(0).div(10).round()).repeated_rows > 300


def test_copies_are_found_in_coarse_columns_texts_and_sparse_rows():
    rng = np.random.default_rng(0)
    answers, labels = rng.integers(5, size=(200, 12)), rng.integers(2, size=200)
    wide = csr_array((np.ones(200), (range(200), rng.permutation(5_000)[:200])), shape=(200, 5_000))
    texts = np.array([" ".join(map(str, row)) for row in answers], dtype=object)
    for X in (answers, csr_array(answers), wide, texts):
        thrice = np.tile(range(200), 3)
        with pytest.raises(InputError, match="400 rows are copies"):
            CertifiedClassifier(DummyClassifier()).fit(X[thrice], labels[thrice])
        assert CertifiedClassifier(DummyClassifier()).fit(X, labels).certificate_.repeated_rows == 0


def test_a_few_named_units_stop_the_run_if_their_labels_differ():
    table = draw(0).assign(patient_id=np.arange(600) % 5)
    assert "patient_id" in stop(table.assign(y=table.y + 20 * (table.patient_id % 2))) and not stop(table)


def test_a_measure_that_the_table_is_sorted_by_is_no_counter():
    table = draw(0).assign(a=lambda rows: (1e6 * rows.a).round()).sort_values("a")
    assert table.a.is_unique and linear(table).features == ("a", "b")


def test_an_estimator_may_show_its_predict_only_once_fitted():
    stack = StackingRegressor([("line", LinearRegression())], cv=2)
    assert certify(draw(0), "y", estimator=stack, method="holdout").risk_bound < 9


COUNTERS = {
    "with a gap": np.delete(np.arange(301), 150),
    "falling": np.arange(300, 0, -1),
    "in tens": np.arange(300) * 10,
    "sparse": np.cumsum(np.random.default_rng(0).integers(1, 500, 300)),
    "as text": [f"{row:04}" for row in range(300)],
    "with a prefix": [f"A-{row}" for row in range(300)],
}


@pytest.mark.parametrize("counter", COUNTERS)
@pytest.mark.parametrize("estimator", [None, DecisionTreeRegressor()], ids=["built-in", "tree"])
@pytest.mark.usefixtures("rough")
def test_a_row_counter_never_reaches_a_model(counter, estimator, tmp_path):
    table = draw(0, 300)[["a"]].assign(c=COUNTERS[counter], y=np.sort(draw(1, 300).y))
    table.to_csv(tmp_path / "rows.csv", index=False)
    for source in (table, tmp_path / "rows.csv"):
        found = certify(source, "y", estimator=estimator)
        assert found.features == ("a",) and found.vacuous and len(found.model.predict(table)) == 300


@pytest.mark.parametrize("held", [lambda X: X, np.asarray, csr_array, lambda X: X.to_numpy().tolist()])
def test_a_shuffled_counter_never_reaches_a_wrapped_estimator(held):
    table = draw(0, 300)[["a"]].assign(c=range(300), y=np.sort(draw(1, 300).y)).sample(frac=1, random_state=0)
    X = held(table[["c", "a"]])
    fitted = CertifiedClassifier(LogisticRegression()).fit(X, table.y > 30)
    assert fitted.certificate_.vacuous and fitted.certificate_.model.estimators[0].n_features_in_ == 1
    assert len(fitted.predict(X)) == len(fitted.predict_proba(X)) == len(fitted.decision_function(X)) == 300


@pytest.mark.parametrize(
    "holding",
    [
        FrozenEstimator,
        lambda tree: make_pipeline("passthrough", FrozenEstimator(tree)),
        lambda tree: GridSearchCV(make_pipeline(tree), {"decisiontreeregressor": [FrozenEstimator(tree)]}),
        lambda tree: make_pipeline(FunctionTransformer(tree.decision_path), LinearRegression()),
        lambda tree: make_pipeline(FunctionTransformer(lambda X: tree.decision_path(X)), LinearRegression()),
    ],
    ids=["frozen", "in a pipeline", "in a grid", "as a method", "in a closure"],
)
def test_an_estimator_that_is_already_fitted_stops_the_run(holding):
    table = draw(0)
    tree = DecisionTreeRegressor().fit(table[["a", "b"]], table.y)
    with pytest.raises(InputError, match=r"already fitted.*prediction="):
        certify(table, "y", estimator=holding(tree))


def test_a_fit_that_cloning_undoes_is_harmless():
    table = draw(0)
    pipeline = make_pipeline(make_column_transformer((StandardScaler(), ["a", "b"])), LinearRegression())
    fresh = certify(table, "y", estimator=pipeline).risk_bound
    assert certify(table, "y", estimator=pipeline.fit(table, table.y)).risk_bound == fresh


@pytest.mark.parametrize("top", [False, True], ids=["footer", "first row"])
def test_summaries_around_the_table_are_not_trained_on(top):
    table = draw(0, 100)
    rows = [table.agg(["sum"]), table] if top else [table, table.agg(["sum", "mean", "std", "max", "count"])]
    assert linear(pd.concat(rows, ignore_index=True)).risk_bound == linear(table).risk_bound


def test_sample_weights_are_refused_by_name():
    table = draw(0)
    with pytest.raises(InputError, match="no sample_weight"):
        CertifiedRegressor().fit(table[["a"]], table.y, sample_weight=table.b)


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
