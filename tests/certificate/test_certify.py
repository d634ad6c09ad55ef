import json
from dataclasses import replace
from importlib.resources import files
from math import sqrt

import numpy as np
import pandas as pd
import pytest

from stabsym.certificate.certify import certify
from stabsym.certificate.confidence import betting_bound
from stabsym.certificate.wording import confidence, figure, risk_figure
from stabsym.output.latex.documents import latex
from stabsym.tables.order import draw_order
from stabsym.tables.reading import read_table
from stabsym.tables.split import split_table

RANGE = (-3, 5)


def certify_draw(draw, loss, rows, **options):
    table = draw(rows, classes=("no", "yes") if loss == "error" else None)
    ends = None if loss == "error" else RANGE
    return table, certify(table, "y", loss=loss, label_range=ends, method="stability", **options)


def cauchy(left, right):
    return 1 / (1 + ((left[:, None] - right) ** 2).sum(axis=2))


@pytest.mark.parametrize("loss", ["absolute", "squared", "error"])
def test_the_bound_is_theorem_d_written_out_again(draw, route, loss):
    table, certificate = certify_draw(draw, loss, 400, delta=0.1)
    model, alpha, rho = certificate.model, certificate.alpha, certificate.margin
    signs = table.assign(y=np.where(table.y == "yes", 1, -1)) if loss == "error" else table
    split = split_table(read_table(signs), "y", label_range=certificate.label_range)
    pilot, others, labels = split.pilot, split.others, split.labels.values
    [offset] = model.offsets
    points = split.features(np.arange(400)) @ model.projection
    gram = cauchy(points, points)
    if route == "nystrom":
        marks = pilot[:12]
        gram = gram[:, marks] @ np.linalg.solve(gram[np.ix_(marks, marks)] + 1e-6 * np.eye(12), gram[marks])
    centred = labels - labels[pilot].mean()
    inverse = np.linalg.inv(gram + alpha * np.eye(400))
    e = (inverse @ centred / np.diag(inverse))[others]
    weights = np.linalg.solve(gram[np.ix_(pilot, pilot)] + alpha * np.eye(len(pilot)), centred[pilot])
    first = gram[:, pilot] @ weights
    reach = max(model.high - offset, offset - model.low) + sqrt(weights @ first[pilot])
    r0 = betting_bound((centred - first)[others] ** 2, reach**2, 0.01)

    y, half = labels[others], 4
    f = np.clip(y - e, model.low, model.high)
    losses, worst, slope, c = {
        "absolute": lambda: (abs(f - y), 2 * half, 1, 1),
        "squared": lambda: ((f - y) ** 2, 4 * half**2, 4 * half, 4 * half**2),
        "error": lambda: (np.clip(1 - y * f / rho, 0, 1), 1, 1 / rho, 1),
    }[loss]()
    m, u = len(others), 1 / alpha
    variance = min(worst**2 / 4, c * (1 + u) ** 2 * r0) / m + slope**2 * (1 + 2 * u) ** 2 * u * r0 / (
        4 * (m - 1)
    )
    expected = losses.mean() + slope * sqrt(u) * np.linalg.norm(e) / (2 * m) + sqrt(0.91 / 0.09 * variance)

    assert expected <= certificate.risk_bound <= expected * (1 + 1e-5)
    assert certificate.measured_risk == pytest.approx(losses.mean())
    fitted = np.clip(offset + gram @ inverse @ centred, model.low, model.high)
    np.testing.assert_allclose(model.scores(split.values), fitted, atol=1e-7)


@pytest.mark.parametrize("loss", ["absolute", "squared", "error"])
@pytest.mark.usefixtures("rough")
def test_both_bounds_cover_the_error_on_new_rows(draw, loss):
    table, certificate = certify_draw(draw, loss, 2_500, holdout=True)
    fresh = draw(20_000, seed=1, classes=certificate.model.classes or None)
    predictions = certificate.model.predict(fresh)
    if loss == "error":
        risk, constant = np.mean(predictions != fresh.y), np.mean(table.y == "no")
    elif loss == "squared":
        risk, constant = np.mean((predictions - fresh.y.clip(*RANGE)) ** 2), table.y.clip(*RANGE).var(ddof=0)
    else:
        risk, constant = (
            np.mean(abs(predictions - fresh.y.clip(*RANGE))),
            abs(table.y - table.y.median()).mean(),
        )
    held = certificate.holdout
    assert risk < certificate.risk_bound < certificate.constant_risk == pytest.approx(constant, rel=1e-3)
    assert risk < min(held.betting_bound, held.relative_entropy_bound)
    assert held.held_risk == pytest.approx(risk, abs=0.04)
    assert (held.training_rows, held.held_rows, certificate.vacuous) == (2_000, 500, False)


@pytest.mark.parametrize("loss", ["absolute", "error"])
def test_the_other_rows_change_no_choice(draw, route, loss, tmp_path):
    table = draw(400, classes=("no", "yes") if loss == "error" else None).astype(object)
    others = draw_order(read_table(table), "y", None, 0).between(80, 400)
    changed = table.copy()
    changed.loc[others, "x"] = "1.234,5"
    changed.loc[others, "noise"] = [f"word {row}" for row in others]
    changed.loc[others, "kind"] = 7
    changed.loc[others, "y"] = "no" if loss == "error" else 1e6

    def choices(rows):
        rows.to_csv(tmp_path / "rows.csv", index=False)
        result = certify(
            tmp_path / "rows.csv",
            "y",
            loss=loss,
            method="stability",
            label_range=None if loss == "error" else RANGE,
        )
        model = result.model
        kernel = model.projection.tolist(), model.centres[:12].tolist()
        return (
            model.encoder,
            kernel,
            model.offsets.tolist(),
            result.label_range,
            result.alpha,
            result.margin,
            result.measured_risk,
        )

    before, after = choices(table), choices(changed)
    assert before[:-1] == after[:-1]
    assert before[-1] != after[-1]


@pytest.mark.usefixtures("rough")
def test_the_seed_decides_the_result(draw):
    bounds = [certify(draw(300), "y", seed=seed).risk_bound for seed in (1, 1, 2)]
    assert bounds[0] == bounds[1] != bounds[2]


def test_diamonds():
    diamonds = pd.read_csv(files("stabsym") / "data" / "diamonds.csv.gz")
    kept_back = diamonds.sample(frac=0.2, random_state=0)
    certificate = certify(diamonds.drop(kept_back.index), "price", label_range=(0, 20_000))
    assert abs(certificate.model.predict(kept_back) - kept_back.price).mean() < certificate.risk_bound < 320


def test_a_small_table_is_told_how_many_rows_would_do(draw):
    small = certify(draw(60), "y", label_range=RANGE, method="stability")
    assert small.vacuous
    assert f"roughly {small.rows_needed:,} rows" in small.comparison
    assert "The method 'progressive' usually" in small.comparison
    assert 60 < small.rows_needed < 1_000
    assert not certify(draw(2 * small.rows_needed), "y", label_range=RANGE, method="stability").vacuous


def test_labels_that_are_noise_are_never_certified_as_predictable(draw):
    certificate = certify(draw(600).drop(columns="y"), "noise", method="stability")
    assert certificate.vacuous
    assert "say little" in certificate.comparison


def range_for(loss, table):
    """The squared loss needs one."""
    reach = table.y.abs().max() or 1
    return (-reach, reach) if loss == "squared" else None


EDGES = {
    "four rows": lambda t: t[:4],
    "one binary column": lambda t: t[["y"]].assign(flag=t.x > 1.5),
    "constant label": lambda t: t.assign(y=7),
    "zero label": lambda t: t.assign(y=0),
    "constant columns": lambda t: t.assign(x=1, noise=np.nan, kind="a"),
    "identical rows": lambda t: t.iloc[[0] * 400],
    "a perfect column": lambda t: t.assign(x=t.y),
    "one rare label": lambda t: t.assign(y=1e6 * (t.index == 5)),
    "huge": lambda t: t.assign(x=t.x * 1e307, y=t.y * 1e58),
    "tiny": lambda t: t.assign(x=t.x * 1e-320, y=t.y * 1e-58),
    "far from zero": lambda t: t.assign(y=t.y + 1e15),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("loss", ["absolute", "squared"])
@pytest.mark.parametrize("edge", EDGES)
def test_degenerate_tables_get_an_answer(draw, route, edge, loss):
    table = EDGES[edge](draw(400))
    certificate = certify(table, "y", loss=loss, method="stability", label_range=range_for(loss, table))
    low, high = certificate.label_range
    assert (
        certificate.measured_risk
        <= certificate.risk_bound
        <= 1.001 * (high - low) ** (1 + (loss == "squared"))
    )
    assert np.isfinite(certificate.model.predict(table)).all()
    assert json.loads(json.dumps(certificate.to_dict(), allow_nan=False))["vacuous"] == (
        "vacuous" in str(certificate)
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("edge", EDGES)
def test_degenerate_tables_get_a_progressive_answer(draw, edge):
    table = EDGES[edge](draw(130))
    for loss in ("absolute", "squared"):
        certificate = certify(table, "y", loss=loss, holdout=True, label_range=range_for(loss, table))
        assert certificate.measured_risk <= certificate.risk_bound
        assert np.isfinite(certificate.model.predict(table)).all()
        assert json.loads(json.dumps(certificate.to_dict(), allow_nan=False))["method"] == "progressive"


def test_the_text_states_what_voids_the_bound(draw):
    table = draw(100).iloc[[*range(100)] * 2].reset_index(drop=True)
    table.loc[:2, "y"] = np.nan
    certificate = certify(
        table.rename(columns={"y": "<b>$y"}), "<b>$y", label_range=(-1, 1), independent=True
    )
    words = " ".join(str(certificate).split())
    clipped = (table.y.abs() > 1).sum()
    for fact in ("97 of 197 rows (49.2%)", f"[-1, 1]: {clipped} of 197", "none: 3", "model-derived", "δ/K"):
        assert fact in words
    assert r"&lt;b&gt;\$y" in certificate._repr_markdown_()


def test_printed_bounds_round_up():
    assert [figure(value, up=True) for value in (468.01, 469.0, 1234501.0, 1.00001e-9)] == [
        "468.1",
        "469",
        "1,235,000",
        "1.001e-9",
    ]
    assert risk_figure(0.123401, "error", up=True) == "12.35%"
    assert risk_figure(4.000001, "squared", up=True) == "4.001 (RMSE 2.001)"
    assert [confidence(delta) for delta in (0.05, 0.001, 1e-20)] == ["95%", "99.9%", "1 − 1e-20"]


def test_the_headline_rounds_up(draw):
    certificate = replace(certify(draw(20), "y", holdout=True), risk_bound=0.123401, gap=0.0123401)
    certificate = replace(certificate, holdout=replace(certificate.holdout, betting_bound=0.223401))
    assert "at most 0.1235," in certificate.statement
    for shown in (str(certificate), certificate._repr_markdown_(), latex(certificate)):
        assert all(figure in shown for figure in ("0.1235", "0.01235", "0.2235"))


@pytest.mark.parametrize("options", [{"holdout": True}, {"method": "holdout"}])
@pytest.mark.usefixtures("rough")
def test_a_hold_out_spends_its_delta_and_no_more(draw, options):
    """With no loss at all, the chance of 200 such rows under a risk of p is at most (1 − p)²⁰⁰."""
    table = draw(1_000).assign(y=0)
    certificate = certify(table, "y", label_range=(0, 1), delta=0.01, **options)
    bound = certificate.holdout.betting_bound if certificate.holdout else certificate.risk_bound
    assert 1 <= bound / (1 - 0.01 ** (1 / 200)) < 1.15


def test_the_attributes_are_the_json_fields(draw):
    certificate = certify(draw(20), "y", loss="squared", label_range=RANGE)
    assert all(hasattr(certificate, name) for name in certificate.to_dict())
    assert (certificate.classes, certificate.rmse_bound**2) == (None, pytest.approx(certificate.risk_bound))
