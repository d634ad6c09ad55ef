import numpy as np
import pandas as pd
import pytest

from stabsym.core.errors import InputError
from stabsym.tables.encoding import Category, Measure
from stabsym.tables.labels import class_labels, require_classes_to_learn
from stabsym.tables.reading import read_table
from stabsym.tables.split import split_table

ROWS = 200


def frame(**columns):
    rng = np.random.default_rng(0)
    return pd.DataFrame({"x": rng.normal(size=ROWS), "y": rng.normal(size=ROWS)} | columns)


def split(table, target="y", classify=False, **options):
    table = read_table(table)
    classes = class_labels(table, target) if classify else None
    if classes:
        require_classes_to_learn(table, target, classes)
    return split_table(table, target, classes=classes, **options)


def test_features_are_standardised_on_the_pilot():
    table = frame()
    parts = split(table)
    pilot = table.x[parts.pilot]
    expected = (table.x.clip(pilot.min(), pilot.max()) - pilot.mean()) / pilot.std(ddof=0)
    np.testing.assert_allclose(parts.features(np.arange(ROWS))[:, 0], expected, atol=1e-12)
    assert sorted([*parts.pilot, *parts.others]) == list(range(ROWS))


@pytest.mark.parametrize("place", ["pilot", "others"])
def test_one_stray_word_leaves_a_column_numeric_and_is_reported(place):
    table = frame().astype({"x": object})
    row = getattr(split(table), place)[0]
    table.loc[row, "x"] = "ask Bob"
    parts = split(table)
    assert isinstance(parts.encoder.fields[0], Measure)
    assert f"'ask Bob' in row {row + 1}" in parts.notices[0]


def test_numbers_with_units_are_not_silently_categories():
    parts = split(frame(weight=[f"{row % 7} kg" for row in range(ROWS)]))
    assert isinstance(parts.encoder.fields[1], Category)
    assert "'weight' is not read as numbers" in parts.notices[0]


def test_identifiers_and_constants_are_left_out():
    shuffled = np.random.default_rng(1).permutation(ROWS)
    table = frame(
        n=np.arange(ROWS),
        name=[f"p{row}" for row in shuffled],
        userId=shuffled,
        paid=shuffled * 7,
        price_index=shuffled / 7,
        one=1.5,
    )
    parts = split(table)
    assert [field.name for field in parts.encoder.fields] == ["x", "paid", "price_index"]
    assert "identifiers: 'n', 'name', 'userId'" in parts.notices[0]
    assert "'one'" in parts.notices[1]


def test_a_category_new_to_the_pilot_sets_no_indicator():
    table = frame(kind=["a", "B ", "b", "A"] * (ROWS // 4))
    row = split(table).others[:1]
    table.loc[row, "kind"] = "new"
    assert split(table).features(row)[0, 1:].tolist() == [0, 0]


def test_dropped_clipped_and_repeated_rows_are_counted():
    table = frame()
    table.loc[:9, "y"] = np.nan
    table.loc[20:24, ["x", "y"]] = 0.5
    parts = split(table, label_range=(-1, 1))
    assert (parts.dropped, parts.repeated, parts.labels.clipped) == (10, 4, (table.y.abs() > 1).sum())
    assert sorted([*parts.pilot, *parts.others]) == list(range(10, ROWS))


def test_the_default_range_is_the_pilots_rounded_outwards_and_doubled():
    table = frame()
    parts = split(table)
    low, high = parts.labels.predictable
    assert 0 <= table.y[parts.pilot].min() - low < 1e-4
    assert 0 <= high - table.y[parts.pilot].max() < 1e-4
    assert high == round(high, 4)
    assert parts.labels.high - parts.labels.low == pytest.approx(2 * (high - low))


def test_extreme_features_stay_finite():
    parts = split(frame(x=[1.7e308, -1.7e308, np.inf, 5e-324] * (ROWS // 4)))
    assert np.isfinite(parts.features(parts.others)).all()


def test_yes_and_no_ignore_case_and_keep_their_spelling():
    parts = split(frame(y=["Yes", "No", "yes ", None] * (ROWS // 4)), classify=True)
    assert parts.labels.classes == ("No", "Yes")
    np.testing.assert_array_equal(parts.labels.values[:4], [1, 0, 1, np.nan])


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"price": 1}, {"target": "pirce"}, "Did you mean 'price'"),
        ({}, {"drop": ["z"]}, "no column named 'z'"),
        ({}, {"drop": ["y"]}, "is the target"),
        ({}, {"drop": ["x"]}, "No column is left"),
        ({}, {"seed": -1}, "seed"),
        ({}, {"label_range": (1, 1)}, "lower one first"),
        ({}, {"label_range": (0, np.inf)}, "finite"),
        ({}, {"label_range": (0, 1e300)}, "Rescale"),
        ({}, {"label_range": 5}, "two numbers"),
        ({}, {"classify": True}, "200 classes"),
        ({"y": [0, 1] * 100}, {"classify": True, "label_range": (0, 1)}, "no range"),
        ({"y": [2.0**60, 2.0**61, 5, 5] * 50}, {"classify": True}, "too many digits"),
        ({"y": "a"}, {"classify": True}, "only one class"),
        ({"y": ["a", "b"] * 100}, {}, "loss='error'"),
        ({"y": [*range(199), "tbd"]}, {}, "row 200: the label 'tbd'"),
        ({"y": [*range(199), np.inf]}, {}, "not a finite number"),
        ({"y": [1, 2, 3] + [None] * 197}, {}, "only 3 of 200"),
    ],
)
def test_bad_input(columns, options, message):
    with pytest.raises(InputError, match=message):
        split(frame(**columns), **options)
