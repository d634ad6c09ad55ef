from importlib.resources import files
from math import sqrt

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsRegressor

from stabsym import InputError, certify, plan
from stabsym.certificate import forecast

RANGE = {"label_range": (-3, 5)}


@pytest.fixture(autouse=True)
def few_studies(monkeypatch):
    monkeypatch.setattr(forecast, "_STUDIES", 100)


def scored(draw, count, seed):
    table = draw(count, seed)
    return table.assign(guess=2 * np.sin(table.x))


def in_teams(draw, count, seed):
    table = scored(draw, count, seed).assign(team=np.arange(count) // 5)
    return table.assign(y=table.y + np.random.default_rng([1, seed]).normal(size=count)[table.team] / 3)


def plain(draw, count, seed):
    return draw(count, seed)


def numeric(draw, count, seed):
    return draw(count, seed)[["x", "noise", "y"]]


def classes(draw, count, seed):
    return draw(count, seed, classes=(0, 1))[["x", "y"]]


CASES = {
    "stability": (plain, 0.45, RANGE | {"method": "stability"}),
    "built-in, progressive": (plain, 0.3, RANGE),
    "estimator": (numeric, 0.5, RANGE | {"estimator": KNeighborsRegressor(15)}),
    "estimator, hold-out": (
        numeric,
        0.55,
        RANGE | {"estimator": KNeighborsRegressor(15), "method": "holdout"},
    ),
    "error rate": (classes, 0.12, {"loss": "error", "estimator": LogisticRegression()}),
    "finished": (scored, 0.55, RANGE | {"prediction": "guess"}),
    "groups": (in_teams, 0.65, RANGE | {"prediction": "guess", "group": "team"}),
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.usefixtures("rough")
def test_a_planned_bound_comes_true(draw, case):
    rows, bound, options = CASES[case]
    estimate = plan(rows(draw, 600, 0), "y", bound=bound, **options)
    found = certify(rows(draw, estimate.rows, 1), "y", **options)
    assert estimate.method == found.method
    assert estimate.expected_bound <= bound
    assert found.risk_bound == pytest.approx(estimate.expected_bound, abs=3 * estimate.standard_error)
    assert found.gap == pytest.approx(estimate.gap, rel=0.4)
    assert estimate.groups == found.groups


@pytest.mark.parametrize("gap", [0.15, 0.8], ids=["larger than the file", "smaller than the file"])
@pytest.mark.usefixtures("rough")
def test_a_planned_gap_comes_true(draw, gap):
    estimate = plan(draw(600), "y", gap, method="stability", **RANGE)
    found = certify(draw(estimate.rows, seed=1), "y", method="stability", **RANGE)
    assert found.gap == pytest.approx(gap, rel=0.3)
    assert gap < estimate.expected_bound == pytest.approx(found.risk_bound, rel=0.25)
    assert str(estimate).startswith("Estimate")


def test_a_plan_allows_for_the_small_pilot_of_a_small_table():
    """Fifty rows learn a much worse kernel than the whole file does."""
    diamonds, known = (
        pd.read_csv(files("stabsym") / "data" / "diamonds.csv.gz"),
        {"label_range": (0, 20_000), "method": "stability"},
    )
    estimate = plan(diamonds.sample(1_000, random_state=0), "price", 1_500, assurance=0.5, **known)
    found = [certify(diamonds.sample(estimate.rows, random_state=k), "price", **known) for k in range(1, 7)]
    assert np.mean([each.gap for each in found]) == pytest.approx(1_500, rel=0.1)
    assert np.mean([each.risk_bound for each in found]) == pytest.approx(estimate.expected_bound, rel=0.1)


def test_a_bound_below_the_noise_is_out_of_reach(draw, cli, tmp_path):
    scored(draw, 300, 0).to_csv(tmp_path / "rows.csv", index=False)
    estimate = plan(tmp_path / "rows.csv", "y", bound=0.2, prediction="guess", **RANGE)
    assert estimate.rows is None and estimate.expected_bound > 0.3
    done = cli(*estimate.command)
    assert (done.returncode, done.stdout.strip()) == (1, str(estimate))
    assert "out of reach" in " ".join(done.stdout.split())


def heavy(count, seed):
    """A finished model whose errors have a Pareto tail, which a small file mostly misses."""
    rng = np.random.default_rng(seed)
    guess = rng.uniform(size=count)
    return pd.DataFrame({"guess": guess, "y": guess + rng.pareto(3, count)})


@pytest.mark.parametrize(("assurance", "least", "most"), [(0.05, 0, 20), (0.8, 28, 40)])
def test_planned_studies_succeed_as_often_as_assured(assurance, least, most):
    options, met = {"prediction": "guess", "label_range": (0, 12), "loss": "squared"}, 0
    for seed in range(8):
        estimate = plan(heavy(500, seed), "y", 0.12, assurance=assurance, **options)
        assert estimate.rows_range[0] <= estimate.rows <= estimate.rows_range[1]
        studies = (heavy(estimate.rows, [seed, study, 1]) for study in range(5))
        met += sum(certify(rows, "y", **options).gap <= 0.12 for rows in studies)
    assert least <= met <= most


def test_a_plan_allows_for_a_range_that_grows_with_the_table():
    options = {"estimator": LinearRegression()}
    sizes = [plan(heavy(500, seed), "y", 0.05, **options).rows for seed in range(10)]
    gaps = [certify(heavy(rows, [seed, 1]), "y", **options).gap for seed, rows in enumerate(sizes)]
    assert sum(gap <= 0.05 for gap in gaps) >= 7 and np.median(gaps) > 0.01


@pytest.mark.parametrize(
    ("options", "cause"), [({"assurance": 80}, "assurance is 80"), ({"loss": "squared"}, "label_range")]
)
def test_a_plan_names_what_it_cannot_use(draw, options, cause):
    with pytest.raises(InputError, match=cause):
        plan(draw(200), "y", 0.1, **options)


def test_a_plan_follows_its_closed_form(draw):
    estimate = plan(draw(300), "y", "1/1000", method="stability", **RANGE).to_dict()
    u, r0, e = (estimate["values"][name] for name in ("u", "R_0", "e_rms"))
    constant = sqrt(u) * e / 2 + sqrt(0.955 / 0.045 * r0 * ((1 + u) ** 2 + (1 + 2 * u) ** 2 * u / 4))
    assert 1 <= estimate["rows"] / ((constant / estimate["values"]["epsilon"]) ** 2 + 4_000) < 1.1
    assert estimate["values"]["epsilon"] <= 0.001


@pytest.mark.parametrize(
    ("rows", "gap"), [(50, 0.1), (200, 0), (200, "nan"), (200, 100), (200, "1e-400"), (200, None)]
)
def test_a_bad_plan_is_refused(draw, rows, gap):
    with pytest.raises(InputError):
        plan(draw(rows), "y", gap)
