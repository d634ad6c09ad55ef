"""The built-in model under progressive validation and the hold-out."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import QuantileRegressor, Ridge
from sklearn.svm import LinearSVC

from stabsym import certify, load_model
from stabsym.certificate.builtin import fitting
from stabsym.tables.reading import read_table


@pytest.mark.parametrize(
    ("loss", "method"), [("absolute", "progressive"), ("squared", "progressive"), ("error", "holdout")]
)
def test_it_learns_is_covered_and_is_saved(draw, loss, method, tmp_path):
    classes = ("no", "yes") if loss == "error" else None
    ends = (-3, 5) if loss == "squared" else None
    found = certify(draw(500, classes=classes), "y", loss=loss, method=method, label_range=ends)
    found.save(tmp_path / "model")
    fresh = draw(5_000, seed=1, classes=classes)
    predictions = load_model(tmp_path / "model").predict(fresh)
    np.testing.assert_array_equal(predictions, found.model.predict(fresh))
    errors = predictions != fresh.y if classes else abs(predictions - fresh.y) ** (1 + (loss == "squared"))
    best = {"absolute": 0.24, "squared": 0.09, "error": 0.047}[loss]
    assert errors.mean() < min(found.risk_bound, 1.5 * best)
    assert not found.vacuous


def test_it_fits_the_median_of_skewed_labels():
    """Here the true mean's absolute error is above the best constant's."""
    rng = np.random.default_rng(0)
    x = rng.uniform(size=6_000)
    table = pd.DataFrame({"x": x, "y": 4 * x + 60 * (rng.random(6_000) < 0.1)})
    model = certify(table[:600], "y", method="progressive", label_range=(0, 64)).model
    assert abs(model.predict(table) - 4 * x).mean() < 0.3


def test_each_stage_is_clipped_before_the_average(draw):
    table = draw(200)
    model = certify(table, "y", method="progressive", loss="squared", label_range=(-1, 1)).model
    points = model.encoder.features(model.encoder.read_new(read_table(table))[0]) @ model.projection
    stages = (
        model.offsets + 1 / (1 + ((points[:, None] - model.centres) ** 2).sum(axis=2)) @ model.coefficients
    )
    np.testing.assert_allclose(model.predict(table), stages.clip(-1, 1) @ model.weights)
    assert not np.allclose(model.predict(table), (stages @ model.weights).clip(-1, 1))


@pytest.mark.parametrize("held", [10**6, 7_500], ids=["held", "folded"])
@pytest.mark.parametrize("loss", ["squared", "absolute", "error"])
def test_the_fitter_agrees_with_scikit_learn(monkeypatch, loss, held):
    monkeypatch.setattr(fitting, "HELD_CELLS", held)
    rng = np.random.default_rng(0)
    features = np.column_stack([rng.normal(size=(2_000, 4)), np.ones(2_000)])
    labels = features @ [1, -1, 0.5, 0, -1] + rng.exponential(size=2_000)
    criterion, peer, targets = {
        "squared": (None, Ridge(0.5), labels),
        "absolute": (fitting.SmoothAbsolute(0.7), QuantileRegressor(alpha=0), labels),
        "error": (fitting.SquaredHinge(np.zeros(1)), LinearSVC(C=1), np.sign(labels)),
    }[loss]
    fitter = fitting.Fitter(5, 1, criterion, 0.5)
    for block in np.split(np.arange(2_000), 20):
        fitter.add(features[block], targets[block, None])
    expected = peer.set_params(fit_intercept=False).fit(features, targets).coef_.ravel()
    tolerance = 1e-9 if loss == "squared" else 0.02 if held > 10**5 else 0.06
    np.testing.assert_allclose(fitter.solve().ravel(), expected, atol=tolerance)
