import csv
import json
import re
import shlex
import subprocess
import sys

import pytest

import stabsym
from stabsym.cli.app import COMMANDS

USUAL = "--epsilon 0.1 --delta 0.05 --lambda 0.1 --kappa 1 --M 1"


@pytest.fixture
def run(cli):
    return lambda line: cli(*shlex.split(line))


def test_solve_as_json(run):
    answer = json.loads(run(f"solve m {USUAL} --json").stdout)
    assert {key: answer[key] for key in ("bound", "value", "decimal", "vacuous")} == {
        "bound": "ridge-local", "value": 467, "decimal": "467", "vacuous": False,
    }  # fmt: skip
    assert {row["bound"]: row["value"] for row in answer["bounds"]}["eq9"] == 1429135


def test_exit_statuses(run):
    unattainable = run("solve lambda --bound eq9 --m 100 --epsilon 0.1 --delta 0.05 --kappa 1 --M 1 --json")
    assert unattainable.returncode == 1
    assert json.loads(unattainable.stdout)["value"] is None and json.loads(unattainable.stdout)["reason"]
    vacuous = run("solve epsilon --m 10 --delta 1/20 --lambda 0.1 --kappa 1 --M 1")
    assert vacuous.returncode == 0 and "vacuous" in vacuous.stdout


@pytest.mark.parametrize(
    ("line", "named"),
    [
        *(
            (f"solve m {USUAL.replace('0.05', bad)}", "delta")
            for bad in ("0", "1", "-0.1", "nan", "x", "0,05", "''")
        ),
        (f"solve m {USUAL} --m 5", "unknown"),
        (f"solve n {USUAL}", "'n'"),
        (f"solve m {USUAL} --bound eq99", "eq9"),
        (f"solve m {USUAL} --learner lasso", "lasso"),
        (f"solve m {USUAL} --digits 5000", "5000"),
        (f"solve m {USUAL} --csv --json", "not both"),
        (f"solve m {USUAL} --beta '9**9**9'", "exponent"),
        ("solve m --epsilon 0.1", "--delta"),
        ("solve epsilon --m 1.5 --delta 0.1 --beta 1/m --M 1", "whole"),
        ("solve epsilon --m 1,000,000 --delta 0.1 --beta 1/m --M 1", "comma"),
        ("solve lambda --m 10 --epsilon 1 --delta 0.1 --beta 1/m --M 1", "does not depend"),
        ("optimize --m 10 --delta 0.1 --kappa 1 --M 1", "--norm"),
        ("formula m --bound eq9 --format cobol", "cobol"),
        ("prove eq9 --timeout nan", "timeout"),
        ("rates --delta 2", "delta"),
        ("verify absent --json --plain", "--plain prints LaTeX"),
    ],
)
def test_bad_input(run, line, named):
    result = run(line)
    assert (result.returncode, result.stdout) == (2, "")
    assert named in result.stderr and result.stderr.count("\n") == 1


def test_lists_give_a_table(run):
    line = "solve m --bound eq9,eq10 --epsilon 0.1 --delta 0.05 --lambda 0.1 --kappa 1,2 --M 1"
    rows = list(csv.DictReader(run(f"{line} --csv").stdout.splitlines()))
    assert [(row["kappa"], row["m"], row["eq10"]) for row in rows] == [
        ("1", "1429135", "5136000"),
        ("2", "19846421", "20496000"),
    ]
    assert "19,846,421" in run(line).stdout
    assert len(json.loads(run(f"{line} --kappa 3 --json").stdout)["rows"]) == 3


def test_a_result_names_the_command_that_reproduces_it(cli):
    for result in (
        stabsym.solve("delta", beta="log(m)/m", bound="eq5", m=10**7, epsilon="1/3", M=0.25, digits=20),
        stabsym.optimize(norm=2, learner="svm", bound="eq4", m=1e5, delta=1e-30, kappa=1),
        stabsym.prove("eq8"),
    ):
        assert json.loads(cli(*result.command, "--json").stdout) == result.to_dict()
        assert "$" in result._repr_markdown_()


def test_prove(run, tmp_path):
    (derivation,) = json.loads(run(f"prove eq11 --json --write '{tmp_path}'").stdout)["derivations"]
    assert {step["status"] for step in derivation["steps"]} == {"proved", "cited"}
    assert "(check-sat)" in (tmp_path / "eq11.smt2").read_text()
    (tmp_path / "README.md").write_text("mine")
    assert run(f"prove eq8 --write '{tmp_path}'").returncode == 2
    assert (tmp_path / "README.md").read_text() == "mine"


def test_list(run):
    listed = json.loads(run("list --json").stdout)
    shown = run("list").stdout
    assert all(entry["name"] in shown for entries in listed.values() for entry in entries)
    assert {"eq8", "eq11", "beta", "loss-bound", "mcdiarmid"} <= {claim["name"] for claim in listed["claims"]}


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(run, command):
    assert re.search(rf"^ .*stabsym {command}\b", run(f"{command} --help").stdout, re.MULTILINE)


def test_solve_loads_no_heavy_library():
    line = [sys.executable, "-X", "importtime", "-m", "stabsym", "solve", "m", *USUAL.split()]
    loaded = {
        row.split("|")[-1].strip()
        for row in subprocess.run(line, capture_output=True, text=True, check=True).stderr.splitlines()
    }
    assert "sympy" in loaded and not loaded & {"numpy", "z3", "hypothesis", "pandas", "jinja2", "rich"}


def test_every_public_name_loads():
    assert all(callable(getattr(stabsym, name)) for name in stabsym.__all__)
    assert {name for names in stabsym._HOMES.values() for name in names} < set(stabsym.__all__)
