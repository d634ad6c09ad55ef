"""What version 1.0 promised. Programs depend on it, so this folder changes only with the changelog.

It uses public names, flags and JSON alone. It pins no default winner, verdict or prose, which may improve.
"""

import inspect
import json
import re
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sympy as sp

import stabsym
import stabsym.testing

RELEASED = json.loads(Path(__file__).with_name("version-1.0.json").read_text("utf-8"))
QUESTION = {"epsilon": 0.1, "delta": 0.05, "lam": 0.1, "kappa": 1, "M": 1}
FLAGS = "--epsilon 0.1 --delta 0.05 --lambda 0.1 --kappa 1 --M 1"


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    x = rng.uniform(size=200)
    return pd.DataFrame({"x": x, "y": 3 * x + rng.normal(size=200) / 10})


def paths(value, prefix=""):
    if isinstance(value, dict):
        return {
            path for key, item in value.items() for path in (prefix + key, *paths(item, f"{prefix}{key}."))
        }
    return {path for item in value for path in paths(item, prefix)} if isinstance(value, list) else set()


@pytest.mark.parametrize("name", RELEASED["signatures"])
def test_every_call_that_worked_still_binds(name):
    then = inspect.signature(eval(f"lambda {RELEASED['signatures'][name]}: None")).parameters
    now = dict(inspect.signature(reduce(getattr, name.split("."), stabsym)).parameters)
    now.pop("self", None)
    for place, old in enumerate(then.values()):
        if old.kind in (old.VAR_POSITIONAL, old.VAR_KEYWORD):
            assert old.kind in [new.kind for new in now.values()]
            continue
        new = now[old.name]
        if old.kind is old.POSITIONAL_OR_KEYWORD:
            assert (new.kind, list(now).index(old.name)) == (old.kind, place)
        if old.default is not old.empty:
            assert new.default is not new.empty and old.default in (..., new.default)
    added = (new for new in now.values() if new.name not in then)
    assert all(
        new.default is not new.empty or new.kind in (new.VAR_POSITIONAL, new.VAR_KEYWORD) for new in added
    )


@pytest.mark.parametrize("command", RELEASED["flags"])
def test_flags(cli, command):
    listed = re.findall(r"(?<![\w-])--?[\w-]+", cli(command, "--help").stdout)
    assert set(RELEASED["flags"][command].split()) <= set(listed)


@pytest.mark.parametrize(
    ("result", "command"),
    [
        ("solve", f"solve m --bound eq9 {FLAGS}"),
        ("optimize", "optimize --bound eq9 --m 1e6 --delta 0.05 --kappa 1 --M 1 --norm 1"),
        ("formula", "formula m --bound eq9"),
        ("rates", "rates"),
        ("list", "list"),
        ("prove", "prove eq8"),
        ("refutation", "verify beta --claim M/m --examples 20"),
        ("simulation", "verify eq9-failure --examples 10"),
        ("errata", "verify errata"),
        ("certify", "certify table.csv --target y --holdout"),
        ("plan", "certify table.csv --target y --plan 0.1 --method stability"),
    ],
)
def test_json_keys(cli, table, tmp_path, monkeypatch, result, command):
    monkeypatch.chdir(tmp_path)
    table.to_csv("table.csv", index=False)
    assert set(RELEASED["keys"][result].split()) <= paths(json.loads(cli(*command.split(), "--json").stdout))


def test_names():
    catalogue = stabsym.catalogue()
    assert set(RELEASED["claims"].split()) <= set(catalogue.claims)
    assert {"ridge", "svm", "svr", "logistic", "gradient-descent", "sgd"} <= set(catalogue.learners)
    assert issubclass(stabsym.InputError, stabsym.StabsymError) and issubclass(stabsym.InputError, ValueError)
    # To prove them all is slow, so tests/proof/test_derivations.py looks for the rest in its one run.
    names = RELEASED["derivations"].split()[::40]
    assert [d["name"] for d in stabsym.prove(*names).to_dict()["derivations"]] == names


@pytest.mark.parametrize(
    ("bound", "gap"),
    [
        ("eq9", "1.60206165263"),
        ("eq10", "3.03697217636"),
        ("eq4", "3.03697217636"),
        ("eq5", "1.57276442727"),
        ("mcdiarmid", "1.46176159723"),
        ("be2002", "1.4617623256"),
        ("second-moment", "0.0160746419078"),
        ("bkz2020", "4.14980918805"),
        ("loo", "0.0175146419078"),
        ("expectation", "0.00048"),
    ],
)
def test_a_named_bound_keeps_its_formula(bound, gap):
    chance = {} if bound == "expectation" else {"delta": 0.01}
    found = stabsym.solve("epsilon", bound=bound, m=10**6, lam=0.1, kappa=2, M=3, digits=12, **chance)
    assert found.decimal == gap


@pytest.mark.parametrize(
    ("question", "gap"),
    [
        ({"learner": "ridge", "lam": 0.1, "kappa": 2, "B": 3}, "75.9731089692"),
        ({"learner": "svm", "lam": 0.1, "kappa": 2}, "0.129737677208"),
        ({"learner": "svr", "lam": 0.1, "kappa": 2, "B": 3, "sigma": 2}, "0.528086164117"),
        ({"learner": "logistic", "lam": 0.1, "kappa": 2}, "0.128135742492"),
        ({"learner": "gradient-descent", "L": 2, "s": 1, "eta": 0.1, "T": 100, "M": 3}, "0.247420500696"),
        ({"bound": "loo", "loss": "absolute", "alpha": 5, "kappa": 2, "B": 1}, "0.0268869156534"),
        ({"bound": "loo", "loss": "squared", "alpha": 5, "kappa": 2, "B": 1}, "0.0968845143397"),
        ({"bound": "loo", "loss": "error", "alpha": 5, "kappa": 2, "B": 1}, "0.0242211285849"),
    ],
)
def test_a_named_learner_keeps_its_formulas(question, gap):
    asked = {"bound": "mcdiarmid", "m": 10**6, "delta": 0.01, "digits": 12} | question
    assert stabsym.solve("epsilon", **asked).decimal == gap


def test_a_solutions_attributes():
    found = stabsym.solve("m", bound="eq9", **QUESTION)
    assert (found.bound, found.value, found.decimal) == ("eq9", 1_429_135, "1429135")
    assert (found.window, found.vacuous, found.reason, found.notes) == (None, False, None, ())
    assert all(isinstance(sentence, str) for sentence in found.assumptions)
    window = stabsym.solve("m", bound="mcdiarmid", **QUESTION | {"lam": None, "alpha": 1e6})
    assert (window.value, window.window) == (151, (151, 104_056_568))
    assert (
        stabsym.solve("lam", bound="eq9", m=10**6, digits=6, **QUESTION | {"lam": None}).decimal == "0.121936"
    )
    best = stabsym.optimize(norm=1, bound="eq9", m=10**6, delta=0.05, kappa=1, M=1, digits=6)
    assert best.decimal == "0.104254"


def test_arrays():
    found = stabsym.solve("m", bound="eq9", **QUESTION | {"kappa": np.array([1, 2])})
    assert found.value.tolist() == np.asarray(found).tolist() == [1_429_135, 19_846_421]
    assert (found.until.tolist(), found.vacuous.tolist()) == ([np.inf] * 2, [False] * 2)
    assert found.bound.tolist() == ["eq9"] * 2


def test_tables_and_exit_statuses(cli):
    rows = json.loads(cli("solve", "m", "--bound", "eq9", *FLAGS.split(), "--kappa", "2", "--json").stdout)
    assert [row["value"] for row in rows["rows"]] == [1_429_135, 19_846_421]
    header, row = cli("solve", "m", "--bound", "eq9,eq10", *FLAGS.split(), "--csv").stdout.splitlines()
    assert header.startswith("epsilon,delta,lambda,kappa,M,m,bound,until,vacuous,reason,eq9,eq10")
    assert row.startswith("0.1,0.05,0.1,1,1,1429135,eq9,,false,,1429135,5136000")
    unreachable = "solve lambda --bound eq9 --m 100 --epsilon 0.1 --delta 0.05 --kappa 1 --M 1"
    assert [cli(*command.split()).returncode for command in ("list", unreachable, "solve m")] == [0, 1, 2]


def test_formulas_and_exported_functions():
    found = stabsym.formula("m", bound="eq10")
    values = {"epsilon": sp.Rational(1, 10), "delta": sp.Rational(1, 20), "lambda": sp.Rational(1, 10)}
    assert (
        found.expression.subs({s: values.get(s.name, 1) for s in found.expression.free_symbols}) == 5_136_000
    )
    assert found.condition == sp.true
    namespace = {}
    exec(str(stabsym.formula("m", bound="eq9", format="python")), namespace)
    assert namespace["stabsym_eq9_m"](0.1, 0.05, 0.1, 1, 1) == 1_429_135
    assert namespace["stabsym_eq9_m"](**QUESTION) == 1_429_135


def test_a_users_own_records():
    k = stabsym.Quantity("k", "the window")
    smoother = stabsym.Learner(
        "smoother",
        remove_one="k*M/m",
        parameters=(k,),
        conditions=(sp.Symbol("k") >= 1,),
        title="a smoother",
        assumptions=("It smooths.",),
        source="us",
    )
    chebyshev = stabsym.Bound("chebyshev", "sqrt((M^2/m + 4*beta^2)/delta)", needs="replace_one", least_m=2)
    asked = {"epsilon": 0.1, "delta": 0.05, "M": 1}
    assert stabsym.solve("m", bound=[chebyshev, "eq4"], learner=smoother, k=5, **asked).value == 2342
    assert stabsym.solve("m", bound="second-moment", beta="log(m)/m", **asked).value == 744
    with pytest.raises(stabsym.InputError):
        stabsym.solve("m", learner=smoother, k=0.5, **asked)


def test_a_users_own_derivation():
    x, y = sp.symbols("x y", positive=True)
    d = stabsym.Derivation("mine")
    d.show(x <= 2 * y, d.cite("a theorem", x <= y))
    assert (stabsym.prove(d).proved, stabsym.prove(d).cited) == (True, ("a theorem",))


def test_theorem_d_is_there_on_request(table, tmp_path):
    certificate = stabsym.certify(table, "y", method="stability")
    assert certificate.risk_bound == pytest.approx(certificate.measured_risk + certificate.gap)
    assert (certificate.rows, certificate.pilot_rows, certificate.alpha > 0) == (200, 50, True)
    certificate.save(tmp_path / "model.json")
    assert (
        stabsym.load_model(tmp_path / "model.json").predict(table) == certificate.model.predict(table)
    ).all()
