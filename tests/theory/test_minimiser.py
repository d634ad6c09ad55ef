"""A learner from its loss: the derived formulas, against real fits, and what is refused."""

import json
import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import sympy as sp
from real_fits import worst

import stabsym
from stabsym import InputError, Minimiser, Quantity, derive
from stabsym.proof.checker import Checker
from stabsym.theory.minimiser.proofs import Minimisation

TAU = Quantity("tau", "the quantile", below_one=True)
LOSSES = {
    "pinball": ("max(tau*(y - p), (1 - tau)*(p - y))", "real", lambda p, y: (0.9 - (y < p)) * (y - p)),
    "log-cosh": ("log((exp(p - y) + exp(y - p))/2)", "real", lambda p, y: np.log(np.cosh(p - y))),
    "squared-hinge": ("max(0, 1 - y*p)^2", "signs", lambda p, y: np.maximum(0, 1 - y * p) ** 2),
    "exponential": ("exp(-y*p)", "signs", lambda p, y: np.exp(-y * p)),
    "squared": ("(p - y)^2", "real", lambda p, y: (p - y) ** 2),
    "weighted": ("(2 + y)*max(0, 1 - y*p)", "signs", lambda p, y: (2 + y) * np.maximum(0, 1 - y * p)),
    "real-hinge": ("max(0, 1 - y*p)", "real", lambda p, y: np.maximum(0, 1 - y * p)),
}
QUESTION = {"epsilon": 0.1, "delta": 0.05, "lam": 1, "kappa": 1}


@cache
def learner(name):
    formula, labels, _ = LOSSES[name]
    return Minimiser(name, formula, labels=labels, parameters=[TAU] * ("tau" in formula))


def value(formula, lam=1 / 8, m=1000, B=1):
    numbers = {"tau": 0.9, "kappa": 1, "sigma": 1, "lambda": lam, "m": m, "B": B}
    return formula.xreplace({symbol: sp.Float(numbers[symbol.name]) for symbol in formula.free_symbols})


@pytest.mark.parametrize(
    ("name", "slope"),
    [
        ("pinball", 0.9),
        ("log-cosh", 1),
        ("squared-hinge", 2 + 2 * 2**0.5),
        ("exponential", np.exp(2 / np.e**0.5)),
        ("weighted", 3),
    ],
)
def test_beta_is_the_square_of_the_slope_within_reach(name, slope):
    found = derive(learner(name))
    assert float(value(found.stability["replace_one"])) == pytest.approx(slope**2 * 0.008)
    assert float(value(found.stability["remove_one"])) == pytest.approx(slope**2 * 0.004)
    assert (found.trust, found.standing.caveats) == ("algebra", ())


def test_the_squared_loss_gets_the_least_m_of_ridge():
    ridge = stabsym.catalogue().learners["ridge"]
    assert value(learner("squared").loss_bound) == pytest.approx(value(ridge.loss_bound))


@pytest.mark.parametrize("name", LOSSES)
@pytest.mark.parametrize("setting", [{"lam": 0.1, "m": 200, "B": 1.5}, {"lam": 3, "m": 8, "B": 0.5}])
def test_real_fits_lie_between_the_lower_bound_and_the_theorem(name, setting):
    derived, (_, labels, function) = learner(name), LOSSES[name]
    found = worst(function, labels == "signs", **setting)
    limits = [
        value(each, **setting) for each in (derived.replace_one, derived.remove_one, derived.loss_bound)
    ]
    assert all(seen <= limit * 1.0001 for seen, limit in zip(found, limits, strict=True))
    assert all(value(each, **setting) for each in derived.lower.conditions)
    assert 0 < value(derived.lower.formula, **setting) <= found.replace_one * 1.0001
    assert derived.lower.exact == (found.replace_one > 0.999 * limits[0])


@pytest.mark.parametrize("name", ["svm", "svr", "logistic"])
def test_a_built_in_machine_keeps_its_label_and_has_a_true_lower_bound(name):
    function = {"svm": LOSSES["real-hinge"][2], "svr": lambda p, y: abs(p - y)}.get(
        name, lambda p, y: np.logaddexp(0, -y * p)
    )
    theorem, found = derive(name), worst(function, name != "svr", lam=0.5, m=10)
    assert (theorem.trust, theorem.exact) == ("coq", name != "logistic")
    assert 0.9 * found.replace_one / 4 < value(theorem.lower, lam=0.5, m=10) <= found.replace_one * 1.0001


@pytest.mark.parametrize("name", ["squared-hinge", "pinball"])
@pytest.mark.parametrize("constant", ["at_zero", "start", "pull", "slope", "largest"])
def test_each_constant_is_checked(name, constant):
    fit = learner(name).fit
    shaved = replace(fit.constants, **{constant: getattr(fit.constants, constant) * 99 / 100})
    assert Checker(20).check(Minimisation(name, fit.loss, shaved, "").fit).status == "refuted"


@pytest.mark.parametrize("name", ["log-cosh", "squared"])
def test_every_formula_is_checked_and_only_built_in_lemmas_are_on_trust(name):
    proofs = stabsym.prove(learner(name))
    assert proofs.proved and {each.standing.trust for each in proofs.statements} == {"algebra"}
    assert [step for each in proofs.derivations for step in each.derivation.steps if step.is_on_trust] == [
        step for each in proofs.derivations[-2:] for step in each.derivation.steps if step.is_on_trust
    ]
    assert {theorem for each in derive(learner(name)).proof for theorem in each.cited} == {
        "the lemma on minimisers"
    }


def test_its_proofs_do_not_serve_another_loss():
    mild = learner("pinball")
    borrowed = stabsym.Learner(
        "borrowed",
        replace_one=mild.replace_one,
        parameters=mild.parameters,
        properties=mild.all_properties,
        assumptions=learner("squared").assumptions,
        derivations=mild.derivations,
    )
    assert derive(borrowed).trust == "unchecked"


@pytest.mark.parametrize(
    ("loss", "labels", "function"),
    [
        ("min(1, max(0, 1 - y*p))", "signs", lambda p, y: min(1, max(0, 1 - y * p))),
        ("1 - max(0, 1 - (p - y)^2)^3", "real", lambda p, y: 1 - max(0, 1 - (p - y) ** 2) ** 3),
        ("1/(1 + exp(y*p))", "signs", lambda p, y: 1 / (1 + np.exp(y * p))),
        ("min(abs(p - y), 12345)", "real", lambda p, y: min(abs(p - y), 12345)),  # No grid reaches its bend.
    ],
)
def test_a_loss_that_is_not_convex_is_refused_with_three_predictions(loss, labels, function):
    with pytest.raises(InputError, match="not convex") as refusal:
        Minimiser("bent", loss, labels=labels)
    y, *predictions = map(
        float, re.search(r"y = (\S+), .* p = (\S+), (\S+), (\S+),", str(refusal.value)).groups()
    )
    low, middle, high = predictions
    assert function(middle, y) > np.interp(middle, [low, high], [function(low, y), function(high, y)])


@pytest.mark.parametrize(
    ("loss", "options", "words"),
    [
        ("(p - y)^2 - 1e-30", {}, "negative: at p = 0, y = 0 it is -1e-30"),
        ("max(tau*(y - p), (1 - tau)*(p - y))", {"parameters": Quantity("tau", "any")}, "tau = 2 it is -1"),
        ("-log(p)", {}, "not a real number at p = 0"),
        ("abs(p - y)^(1 + tau)", {"parameters": TAU}, "cannot decide this step: The loss is convex"),
        ("y^2", {}, "has no p"),
        ("p^2", {}, "every fit is 0"),
        ("__import__('os')", {}, "cannot contain"),
        ("(p - y)^2", {"labels": "classes"}, "real, signs"),
        ("(p - y)^2", {"parameters": Quantity("y", "taken")}, "cannot be a parameter"),
    ],
)
def test_a_bad_loss_is_refused_with_its_cause(loss, options, words):
    with pytest.raises(InputError, match=words):
        Minimiser("bad", loss, **options)


def test_a_parameter_may_have_the_name_of_a_symbol_of_the_proof():
    found = derive(
        Minimiser(
            "names", "r*abs(p - y) + u*max(0, p - y - v)", parameters=[Quantity(n, "any") for n in "ruv"]
        )
    )
    assert (found.to_dict()["stability"]["replace_one"], found.trust) == (
        "kappa^2*(r + u)^2/(m*lambda)",
        "algebra",
    )


def test_the_hinge_loss_gets_the_answers_of_svm():
    hinge = Minimiser("hinge", "max(0, 1 - y*p)", labels="signs")
    ours, built_in = (
        stabsym.solve("m", learner=each, **QUESTION).to_dict()["bounds"] for each in (hinge, "svm")
    )
    assert [(each["bound"], each["value"]) for each in ours] == [
        (each["bound"], each["value"]) for each in built_in
    ]
    with pytest.raises(InputError, match="M"):
        stabsym.solve("m", learner=hinge, M=0.4, **QUESTION)


@pytest.mark.parametrize("name", ["exponential", "log-cosh"])
def test_the_optimal_lambda_is_found_although_exp_overflows(name):
    given = {"learner": learner(name), "bound": "eq4", "m": 10**5, "delta": 0.05, "kappa": 1}
    given |= {"B": 1} if name == "log-cosh" else {}
    best = stabsym.optimize(norm=1, **given).value
    costs = [lam + stabsym.solve("epsilon", lam=lam, **given).value for lam in (best * 0.9, best, best * 1.1)]
    assert costs[1] == min(costs)


@pytest.mark.parametrize(("share", "verdict"), [("1", "survived"), ("0.99", "refuted")])
def test_verify_fits_the_formula(share, verdict):
    claim = f"{share}*max(tau, 1 - tau)^2*kappa^2/(m*lambda)"
    assert (
        stabsym.verify("beta", learner=learner("pinball"), claim=claim, examples=5).claims[0].verdict
        == verdict
    )


def test_a_formula_stands_for_a_learner_on_the_command_line(cli):
    loss = ("--minimises", "max(0, 1 - y*p)^2", "--labels", "signs")
    printed = json.loads(cli("derive", *loss, "--json").stdout)
    assert printed["stability"] == derive(learner("squared-hinge")).to_dict()["stability"]
    assert (printed["trust"], printed["exact"], printed["conditions"]) == ("algebra", False, [])
    rule = ("--update", "project(w - eta*grad(w))", "--losses", "strongly-convex", "--batches", "random")
    given = ("--L", "1", "--s", "1", "--gamma", "0.5", "--eta", "1", "--T", "2", "--epsilon", "0.1")
    assert json.loads(cli("solve", "m", *rule, *given, "--json").stdout)["value"] == 30


@pytest.mark.parametrize(
    "arguments",
    [
        ("derive",),
        ("derive", "svm", "--minimises", "abs(p - y)"),
        ("rates", "--minimises", "abs(p - y)", "--update", "w - eta*grad(w)"),
        ("verify", "beta", "--batches", "random"),
    ],
)
def test_a_command_takes_exactly_one_learner(cli, arguments):
    result = cli(*arguments)
    assert (result.returncode, result.stdout) == (2, "")


def test_the_report_of_a_theorem_compiles_and_says_how_to_reproduce_it(cli, tmp_path, program):
    program("pdflatex")
    result = cli("derive", "--minimises", "max(0, abs(p - y) - 1/2)^1.5", "--report", str(tmp_path))
    assert "Warning" not in result.stderr and (tmp_path / "derive.pdf").exists()
    assert "minimises" in (tmp_path / "derive.tex").read_text("utf-8")
