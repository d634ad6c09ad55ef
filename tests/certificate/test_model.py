import json
from hashlib import sha256
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from stabsym.certificate.builtin.model import load_model
from stabsym.certificate.certify import certify
from stabsym.core.errors import InputError


@pytest.mark.filterwarnings("ignore:.*new categories")
@pytest.mark.parametrize("loss", ["absolute", "error"])
def test_a_loaded_model_predicts_the_same_bits(draw, route, loss, tmp_path):
    certificate = certify(draw(200, classes=("nö", "ja") if loss == "error" else None), "y", loss=loss)
    certificate.save(tmp_path / "model")
    fresh = draw(50, seed=1).assign(kind=["a", "new"] * 25)
    loaded = load_model(tmp_path / "model").predict(fresh[["kind", "x", "noise"]])
    np.testing.assert_array_equal(loaded, certificate.model.predict(fresh))
    assert json.loads((tmp_path / "model").read_text())["certificate"] == certificate.to_dict()


@pytest.mark.parametrize(
    ("version", "loss"), [(1, "absolute"), (1, "error"), (2, "absolute"), (2, "squared"), (2, "error")]
)
def test_released_model_files_still_predict_what_they_did(version, loss):
    """These files stand for what users have stored. Never write them again."""
    stored = Path(__file__).parent / f"format-{version}"
    rows = pd.read_csv(stored / "rows.csv")
    predictions = load_model(stored / f"{loss}.json").predict(stored / "rows.csv")
    assert predictions.tolist() == pytest.approx(rows[loss].tolist())


@pytest.mark.parametrize("method", ["holdout", "stability"])
def test_an_array_without_the_target_may_keep_a_dropped_column(draw, method, tmp_path):
    table = draw(60).assign(spare=0.5)[["y", "x", "noise", "spare"]].to_numpy()
    certify(table, 0, drop=[3], method=method).save(tmp_path / "model")
    model = load_model(tmp_path / "model")
    for rows in (table[:, 1:], table[:, 1:3]):
        np.testing.assert_array_equal(model.predict(rows), model.predict(table))


def edited(**changes):
    return lambda text: json.dumps(json.loads(text) | changes)


def resigned(**changes):
    """Change the model, and give it a good checksum."""

    def change(text):
        document = json.loads(text)
        document["model"] |= changes
        content = json.dumps({part: document[part] for part in ("certificate", "model")}, sort_keys=True)
        return json.dumps(document | {"sha256": sha256(content.encode()).hexdigest()})

    return change


def test_a_format_1_file_with_a_good_checksum_must_still_make_sense(tmp_path):
    text, path = (Path(__file__).parent / "format-1" / "error.json").read_text(), tmp_path / "model"
    path.write_text(resigned(classes=["up", "down"])(text))
    assert load_model(path).classes == ("up", "down")
    path.write_text(resigned(classes=["up"])(text))
    with pytest.raises(InputError, match="damaged"):
        load_model(path)


@pytest.fixture(scope="module")
def saved(draw, tmp_path_factory):
    certify(draw(30), "y").save(path := tmp_path_factory.mktemp("saved") / "model")
    return path.read_text()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: text.replace('"classes": []', '"classes": ""'), "damaged"),
        (lambda text: text.replace('"delta": 0.05', '"delta": 0.01'), "damaged"),
        (lambda text: "[" * 100_000, "damaged"),
        (lambda text: "[]", "not a stabsym model"),
        (edited(format="other"), "not a stabsym model"),
        (edited(version="1"), "damaged"),
        (edited(version=3), "version 3.*Upgrade"),
        (resigned(classes=["only"], low=-1, high=1), "damaged"),
        (resigned(classes=["twin", "twin"], low=-1, high=1), "damaged"),
        (resigned(classes=["a", "b", "c"], low=-1, high=1), "damaged"),
        (resigned(classes="ab", low=-1, high=1), "damaged"),
        (resigned(low=2, high=1), "damaged"),
        (resigned(weights=[0.5]), "damaged"),
        (resigned(offsets=[None]), "damaged"),
        (resigned(centres=[]), "damaged"),
        (resigned(columns=[1]), "damaged"),
        (resigned(all_but_target="xy"), "damaged"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(saved, tmp_path, damage, message):
    path = tmp_path / "model"
    path.write_text(damage(saved))
    with pytest.raises(InputError, match=message):
        load_model(path)


@pytest.mark.filterwarnings("ignore:.*Training had no such cell")
def test_new_rows_may_be_spelt_another_way(draw, tmp_path):
    days = np.datetime64("2024-01-01") + np.arange(200) * 7 % 90
    table = draw(200).assign(day=days).round({"x": 3})
    model = certify(table, "y", independent=True).model
    table.to_csv(tmp_path / "all.csv", sep=";", decimal=",", date_format="%m/%d/%Y", index=False)
    np.testing.assert_array_equal(model.predict(tmp_path / "all.csv"), model.predict(table))

    table[:2].to_csv(tmp_path / "two.csv", date_format="%m/%d/%Y", index=False)
    with pytest.raises(InputError, match="two ways"):
        model.predict(tmp_path / "two.csv")
    np.testing.assert_array_equal(model.predict(tmp_path / "two.csv", dates="mdy"), model.predict(table[:2]))
    with pytest.raises(InputError, match="needs dates"):
        model.predict(table.assign(day=45_000))
