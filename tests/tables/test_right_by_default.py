"""Tables that are easy to misread: totals, look-alike labels, long identifiers and skipped rows."""

import io
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from table_rules import written

import stabsym
from stabsym import InputError
from stabsym.tables.labels import class_labels
from stabsym.tables.reading import read_table
from stabsym.tables.split import split_table
from stabsym.tables.totals import without_totals

RNG = np.random.default_rng(0)
SALES = pd.DataFrame(
    {
        "town": np.repeat(["Bath", "Leeds", "York"], 20),
        "area": RNG.uniform(50, 200, 60).round(1),
        "y": RNG.uniform(100, 900, 60).round(2),
    }
)


def below(table, *rows):
    return pd.concat([table, pd.DataFrame(rows, columns=table.columns)], ignore_index=True)


def subtotalled(mark):
    parts = (below(part, [mark(town), None, part.y.sum()]) for town, part in SALES.groupby("town"))
    return pd.concat(parts, ignore_index=True)


SUMS, MEANS = ([round(summary(SALES[name]), 1) for name in ("area", "y")] for summary in (np.sum, np.mean))
TOTALS = {
    "a bare sum": below(SALES, [None, None, SUMS[1]]),
    "a sum in German": below(SALES, ["Gesamt", *SUMS]),
    "a bare mean": below(SALES, [None, *MEANS]),
    "a sum and a mean": below(SALES, ["Σ", *SUMS], ["Ø", *MEANS]),
    "a total on top": pd.concat([below(SALES[:0], ["Total", *SUMS]), SALES]),
    "subtotals": subtotalled(lambda town: "Subtotal"),
    "named subtotals": below(subtotalled("{} Total".format), ["Grand Total", *SUMS]),
}
NO_TOTALS = {
    "an oil company": SALES.replace("Leeds", "Total").sample(frac=1, random_state=0),
    "a new year": SALES.assign(y=[2022] * 30 + [2023] * 28 + [2024] * 2),
    "a grade": SALES.assign(town=["Average", "Good"] * 30, y=[5] * 58 + [1, 9]),
    "a last row with the mean label": below(SALES, ["York", 60, MEANS[1]]),
    "a last row that is an outlier": below(SALES, [None, None, 1e6]),
}


@pytest.mark.parametrize("as_file", [False, True])
@pytest.mark.parametrize("name", [*TOTALS, *NO_TOTALS])
def test_totals_are_left_out_and_nothing_else(name, as_file):
    frame = (TOTALS | NO_TOTALS)[name]
    frame.to_csv("a.csv", index=False)
    table = without_totals(read_table("a.csv" if as_file else frame), "y")
    labels = table.columns["y"].numbers
    assert labels[~np.isnan(labels)].tolist() == (SALES if name in TOTALS else frame).y.tolist()
    assert bool(table.notices) == (name in TOTALS)


def test_a_sum_does_not_change_the_certificate():
    assert stabsym.certify(TOTALS["a bare sum"], "y").risk_bound == stabsym.certify(SALES, "y").risk_bound


def labelled(*labels):
    return written([["x", "y"], *([row % 7, labels[row % len(labels)]] for row in range(60))])


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["AA", "Aa", "aa"], ("AA", "Aa", "aa")),
        (["250.1", "250.10", "250", "250.0"], ("250", "250.0", "250.1", "250.10")),
        (["250.1", "250.10", "V45"], ("250.1", "250.10", "V45")),
        (["0.50", "10.25", "2.00"], (0.5, 2, 10.25)),
        (["1", "1.0", "2"], (1, 2)),
        (["No", "Yes", "YES", "NA"], ("No", "Yes")),
        ([10**18, 10**18 + 1], (str(10**18), str(10**18 + 1))),
    ],
)
def test_classes_go_by_their_spelling(labels, classes):
    assert class_labels(read_table(labelled(*labels)), "y").classes == classes


@pytest.mark.parametrize(
    ("pairs", "error"),
    [
        ([("a", "A"), ("A", "A")], 0.5),
        ([("250.1", "250.10"), ("250.10", "250.10")], 0.5),
        ([("1", "1.0"), ("2", "2.0")], 0),
        ([("0.50", "0.5"), ("Cat", "cat")], 0),
    ],
)
def test_taking_one_class_for_its_look_alike_is_an_error(pairs, error):
    file = written([["y", "p"], *pairs * 200])
    assert error < stabsym.certify(file, "y", prediction="p", loss="error").risk_bound < error + 0.05


def test_north_america_is_not_dropped():
    with pytest.raises(InputError, match="'NA' in 20 rows"):
        stabsym.certify(labelled("EU", "NA", "APAC"), "y", loss="error")


def test_a_classifier_learns_classes_with_decimals():
    file = written([["x", "y"], *([x, 0.5 + (x > 0)] for x in RNG.normal(size=200).round(4))])
    model = stabsym.certify(file, "y", loss="error", estimator=LogisticRegression()).model
    assert model.predict(pd.DataFrame({"x": [-2, 2]})).tolist() == [0.5, 1.5]


def test_merged_categories_are_named():
    frame = SALES.assign(town=["AA", "Aa", "aa", "b"] * 15)
    assert "'AA' = 'Aa' = 'aa'" in split_table(read_table(frame), "y").notices[0]


@pytest.mark.parametrize("source", ["frame", "a.csv", "a.parquet"])
def test_long_identifiers_keep_their_digits(source):
    frame = SALES.assign(town=10**18 + np.arange(60) // 3)
    frame.to_csv("a.csv", index=False)
    duckdb.from_df(frame).write_parquet("a.parquet")
    assert (
        split_table(read_table(frame if source == "frame" else source), "y", group="town").order.units == 20
    )


def test_minutes_are_not_taken_for_hours():
    with pytest.raises(InputError, match="'57:04' may be hours or minutes"):
        split_table(read_table(SALES.assign(area=["57:04", "1:18:23", "25:26"] * 20)), "y")
    clock = split_table(read_table(SALES.assign(area=["12:00", "06:00:00", "18:00"] * 20)), "y")
    assert clock.values[:3, 1].tolist() == [0.5, 0.25, 0.75]
    assert "'12:00' in row 1 is read as hours" in clock.notices[0]


def test_a_column_in_two_date_orders_is_refused():
    days = [f"{day}/01/2024" for day in range(13, 28)] * 3 + ["01/13/2024", "01/14/2024", "01/02/2024"] * 5
    with pytest.raises(InputError, match="'01/02/2024' can be read in two ways"):
        split_table(read_table(SALES.assign(area=days)), "y")


@pytest.mark.filterwarnings("ignore:Left out")
def test_predictions_line_up_with_the_file(cli):
    sales = SALES.drop(columns="town").assign(rooms=np.arange(60) % 4)
    sales.to_csv("a.csv", index=False)
    certificate = stabsym.certify("a.csv", "y")
    certificate.save("model")
    Path("new.csv").write_text("area,rooms\n60,1\n,\n\n90,2\narea,rooms\n180,3\n```\n")
    first, second, third = certificate.model.predict(
        pd.DataFrame({"area": [60, 90, 180], "rooms": [1, 2, 3]})
    )
    printed = cli("predict", "model", "new.csv").stdout
    assert printed.splitlines() == ["prediction", str(first), '""', "", str(second), '""', str(third)]
    expected = [first, np.nan, second, np.nan, third]
    np.testing.assert_allclose(pd.read_csv(io.StringIO(printed)).prediction, expected)
    np.testing.assert_array_equal(certificate.model.predict("new.csv"), expected)
    own = stabsym.certify("a.csv", "y", estimator=Ridge()).model
    np.testing.assert_array_equal(np.isnan(own.predict("new.csv")), np.isnan(expected))
