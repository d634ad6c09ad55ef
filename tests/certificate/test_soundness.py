"""No fit and no choice sees a row that scores it, and bounds cover risks that are known exactly."""

from math import log, sqrt

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.base import BaseEstimator

from stabsym import certify
from stabsym.certificate import issuing
from stabsym.tables.order import draw_order
from stabsym.tables.reading import read_table


class Spy(BaseEstimator):
    def fit(self, X, y):
        assert not hasattr(self, "seen_"), "each stage needs a fresh clone"
        self.seen_, self.label_, self.asked_ = X.copy(), y[0], []
        return self

    def predict(self, X):
        self.asked_.append(X.copy())
        return np.full(len(X), self.label_)


@pytest.mark.parametrize("group", [None, "team"])
@pytest.mark.parametrize(
    ("loss", "method", "count"), [("absolute", None, 6), ("error", None, 1), ("squared", "holdout", 1)]
)
def test_no_stage_sees_a_row_that_scores_it(group, loss, method, count):
    rng = np.random.default_rng(0)
    teams = rng.integers(40, size=300)
    table = pd.DataFrame(
        {"row": np.arange(300) / 2, "copy": teams, "team": teams, "y": rng.integers(3, size=300)}
    )
    certificate = certify(
        table,
        "y",
        estimator=Spy(),
        loss=loss,
        method=method,
        group=group,
        label_range=None if loss == "error" else (0, 2),
    )
    spies, unit = certificate.model.estimators, "copy" if group else "row"
    assert len(spies) == count
    earlier = set(spies[0].seen_[unit])
    for spy, stage in zip(spies, certificate.stages, strict=True):
        [scored] = spy.asked_
        assert list(scored.columns) == ["row", "copy", *([] if group else ["team"])]
        assert set(spy.seen_[unit]) == earlier
        assert earlier.isdisjoint(scored[unit])
        assert (stage.training_rows, stage.scored_rows) == (len(spy.seen_), len(scored))
        earlier |= set(scored[unit])
    assert earlier == set(table[unit])


@pytest.mark.parametrize("group", [None, "team"])
@pytest.mark.parametrize(
    ("loss", "method", "tenths"),
    [
        ("absolute", "progressive", 4),
        ("squared", "progressive", 7),
        ("absolute", "holdout", 8),
        ("error", "holdout", 8),
    ],
)
@pytest.mark.usefixtures("rough")
def test_later_rows_change_nothing_in_an_earlier_stage(draw, group, loss, method, tenths):
    table = draw(200, classes=("no", "yes") if loss == "error" else None).assign(team=np.arange(200) % 50)
    order = draw_order(read_table(table), "y", group, 0)
    later = order.between(order.units * tenths // 10, order.units)
    changed = table.astype(object)
    changed.loc[later, ["x", "noise", "kind"]] = ["1.234,5", "a word", 7]
    changed.loc[later, "y"] = "a third class" if loss == "error" else 1e6
    options = {"loss": loss, "method": method, "group": group, "independent": True}
    options |= {"label_range": (-3, 5)} if loss == "squared" else {}
    before, after = (certify(rows, "y", **options) for rows in (table.astype(object), changed))
    untouched = tenths - 3 if method == "progressive" else 1

    def choices(model):
        arrays = model.projection, model.centres, model.coefficients[:, :untouched], model.offsets
        return model.encoder, model.low, model.high, model.classes, [array.tolist() for array in arrays]

    assert choices(before.model) == choices(after.model)
    assert before.measured_risk != after.measured_risk


def test_a_files_columns_are_typed_on_the_first_rows_alone(draw, tmp_path):
    table = draw(100).astype(object)
    table.to_csv(tmp_path / "before.csv", index=False)
    later = draw_order(read_table(table), "y", None, 0).between(40, 100)
    table.loc[later, ["x", "kind", "y"]] = ["a word", "new", 1e6]
    table.to_csv(tmp_path / "after.csv", index=False)
    before, after = (certify(tmp_path / name, "y", estimator=Spy()) for name in ("before.csv", "after.csv"))
    pd.testing.assert_frame_equal(before.model.estimators[0].seen_, after.model.estimators[0].seen_)
    assert (before.model.low, before.model.high) == (after.model.low, after.model.high)


def test_the_order_of_groups_does_not_know_their_sizes():
    table = read_table(pd.DataFrame({"team": [0] * 96 + [1, 2, 3, 4], "y": 1}))
    places = [draw_order(table, "y", "team", seed) for seed in range(100)]
    large = [order.places[order.rows == 0].item() for order in places]
    assert stats.chisquare(np.bincount(large, minlength=5)).pvalue > 0.001


@pytest.mark.parametrize("group", [None, "team"])
@pytest.mark.parametrize(("loss", "power"), [("absolute", 1), ("squared", 2)])
def test_the_bound_is_theorem_p_written_out_again(group, loss, power):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"row": np.arange(3_000) / 2, "team": rng.integers(900, size=3_000), "y": rng.normal(size=3_000)}
    )

    class Wild(Spy):
        def predict(self, X):
            return 3 * super().predict(X) + 2 * X.row.to_numpy() % 2

    found = certify(table, "y", estimator=Wild(), loss=loss, group=group, label_range=(-1, 1), delta=0.1)
    order = draw_order(read_table(table), "y", group, 0)
    table.loc[order.rows, "place"] = order.places
    shares, owners = [], []
    for number, stage in enumerate(found.model.estimators):
        rows = table.loc[2 * stage.asked_[0].row]
        losses = abs(stage.predict(rows).clip(-1, 1) - rows.y.clip(-1, 1)) ** power
        means = (losses / 2**power).groupby(rows.place).mean()
        shares, owners = [*shares, *means], [*owners, *[number] * len(means)]

    total, weights, n = log(10), np.zeros(6), len(shares)
    sum_seen, sum_of_squares = 0.5, 0.25
    for t, (x, owner) in enumerate(zip(shares, owners, strict=True)):
        centre, variance = sum_seen / (t + 1), sum_of_squares / (t + 1)
        bet = min(0.99, (0.4 + 1.2 * (t + 0.5) / n) * sqrt(2 * log(10) / (n * variance)))
        total += bet * centre - log(1 + bet * (centre - x))
        weights[owner] += bet
        sum_seen += x
        sum_of_squares += (x - sum_seen / (t + 2)) ** 2
    expected = 2**power * total / weights.sum()
    assert expected <= found.risk_bound <= expected + 1e-8

    clipped = [stage.predict(table).clip(-1, 1) for stage in found.model.estimators]
    np.testing.assert_allclose(found.model.predict(table), np.average(clipped, axis=0, weights=weights))


class Memoriser(BaseEstimator):
    """Perfect on every key that it has seen, and 0 elsewhere."""

    def fit(self, X, y):
        self.answers_ = np.zeros(KEYS, dtype=y.dtype)
        self.answers_[X[:, 0].astype(int)] = y
        return self

    def predict(self, X):
        return self.answers_[X[:, 0].astype(int)]


KEYS, TRIALS, DELTA = 20_000, 80, 0.1


def coins(rng):
    return np.arange(KEYS) % 2, rng.integers(KEYS, size=500), None


def rare_large_losses(rng):
    """So rare that the scored rows often hold none."""
    return np.arange(KEYS) < 48, rng.integers(KEYS, size=1_000), None


def groups(rng):
    """Each group repeats one key. The large groups are the easy ones."""
    labels, keys = np.arange(KEYS) < 48, rng.integers(KEYS, size=1_000)
    sizes = np.where(labels[keys], 1, 8)
    return labels, np.repeat(keys, sizes), np.repeat(np.arange(1_000), sizes)


def few_scored(rng):
    """Like `rare_large_losses`, for the 30 rows of a hold-out."""
    return np.arange(KEYS) < 900, rng.integers(KEYS, size=150), None


@pytest.mark.parametrize(
    ("population", "loss", "method", "sharp"),
    [
        (coins, "squared", "progressive", False),
        (rare_large_losses, "absolute", "progressive", True),
        (groups, "absolute", "progressive", True),
        (few_scored, "absolute", "holdout", True),
        (few_scored, "error", "holdout", True),
    ],
)
def test_coverage(monkeypatch, population, loss, method, sharp):
    """Where the population is `sharp`, the same trials refute half the gap."""
    monkeypatch.setattr(issuing, "_rows_needed", lambda *_: None)  # That advice costs more than the bound.
    rng, failures, halved = np.random.default_rng(0), 0, 0
    everyone = np.arange(KEYS)[:, None]
    for _ in range(TRIALS):
        labels, keys, teams = population(rng)
        table = np.column_stack([keys, labels[keys], *([] if teams is None else [teams])])
        found = certify(
            table,
            1,
            estimator=Memoriser(),
            loss=loss,
            method=method,
            delta=DELTA,
            label_range=None if loss == "error" else (0, 1),
            group=None if teams is None else 2,
        )
        risk = np.mean(abs(found.model.predict(everyone) - labels) ** (2 if loss == "squared" else 1))
        failures += risk > found.risk_bound
        halved += risk > found.risk_bound - found.gap / 2
    allowed = stats.binom.isf(0.05, TRIALS, DELTA)
    assert failures <= allowed
    assert halved > allowed or not sharp
