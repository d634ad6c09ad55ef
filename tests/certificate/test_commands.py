import json
from pathlib import Path

import pytest

from stabsym.certificate.builtin import ridge
from stabsym.certificate.certify import certify

pytestmark = pytest.mark.usefixtures("rough")


@pytest.fixture(autouse=True)
def folder(draw, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    draw(300).to_csv("rows.csv", index=False)


def test_the_recorded_command_reproduces_the_certificate(cli):
    options = {"loss": "squared", "delta": "1/30", "seed": 3, "drop": ["noise"], "holdout": True}
    certificate = certify("rows.csv", "y", label_range=(-3, 4.5), **options)
    printed = json.loads(cli(*certificate.command, "--json").stdout)
    assert printed == certificate.to_dict()
    assert {"risk_bound", "measured_risk", "delta", "rows", "alpha", "vacuous", "assumptions"} <= set(printed)
    assert printed["rmse_bound"] ** 2 == pytest.approx(printed["risk_bound"])


@pytest.mark.parametrize(
    "options", [{"method": "holdout", "group": "noise"}, {"prediction": "x", "label_range": (-3, 5)}]
)
def test_the_recorded_command_has_the_method(cli, options):
    certificate = certify("rows.csv", "y", **options)
    assert json.loads(cli(*certificate.command, "--json").stdout) == certificate.to_dict()


@pytest.mark.parametrize("method", ["stability", "progressive"])
def test_predict_prints_what_was_certified(cli, method):
    assert cli("certify", "rows.csv", "--target", "y", "--method", method, "--save", "model").returncode == 0
    header, *lines = cli("predict", "model", "rows.csv").stdout.splitlines()
    assert header == "prediction"
    assert (
        list(map(float, lines)) == certify("rows.csv", "y", method=method).model.predict("rows.csv").tolist()
    )


def test_a_predicted_class_is_no_formula(cli, draw):
    draw(300, classes=("=1+1", "-1")).to_csv("classes.csv", index=False)
    cli("certify", "classes.csv", "--target", "y", "--loss", "error", "--save", "model")
    assert set(cli("predict", "model", "rows.csv").stdout.split()) == {"prediction", "'=1+1", "-1"}


def test_plan(cli):
    printed = json.loads(cli("certify", "rows.csv", "--target", "y", "--plan", "0.05", "--json").stdout)
    assert printed["estimate"]
    assert printed["rows"] > 300


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--delta 1", "delta"),
        ("--delta nan", "delta"),
        ("--delta 1e-400", "at least 1e-100"),
        ("--loss absolut", "Did you mean 'absolute'"),
        ("--range 5 1", "lower one first"),
        ("--range nan 1", "finite"),
        ("--seed -1", "seed"),
        ("--decimal x", "decimal mark"),
        ("--dates ymd", "order of dates"),
        ("--save rows.csv", "overwrite"),
        ("--save absent/model", "absent/model"),
        ("--plan 0.1 --save model", "--plan"),
        ("--plan 0.1 --plan-bound 1", "not both"),
        ("--prediction x", "--range"),
        ("--prediction x --range 0 1 --save model", "--save"),
    ],
)
def test_bad_input_exits_with_two(cli, flags, cause):
    done = cli("certify", "rows.csv", "--target", "y", *flags.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_predict_with_its_arguments_swapped(cli):
    done = cli("predict", "rows.csv", "model")
    assert done.returncode == 2
    assert "not a stabsym model" in done.stderr


def test_an_interrupt_leaves_the_earlier_model(cli, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    Path("model").write_text(earlier := '{"format": "stabsym-model"}')
    monkeypatch.setattr(ridge, "similarity", interrupt)
    assert cli("certify", "rows.csv", "--target", "y", "--save", "model").returncode == 130
    assert Path("model").read_text() == earlier
    assert sorted(path.name for path in Path().iterdir()) == ["model", "rows.csv"]
