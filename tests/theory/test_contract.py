"""What every bound and learner must do, whether it is built in or comes from a user's file."""

import inspect
import json
import re
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

import pytest
import sympy as sp
from matplotlib.figure import Figure
from page_engine import ask

import stabsym
from stabsym.output.plots import draw_solution, plot_variable
from stabsym.theory.loading import load_library
from stabsym.theory.pairing import is_superseded
from stabsym.theory.quantities import B

FILES = sorted((Path(__file__).parents[2] / "docs" / "theories").glob("*.py"))
LIBRARY = load_library(FILES)
NUMBERS = {"delta": 0.05, "lambda": 0.5, "kappa": 1, "M": 1, "B": 1, "d": 10, "k": 3, "sigma": 1}
NUMBERS |= {"L": 1, "s": 1, "gamma": 0.1, "eta": 0.01, "T": 100, "rho": 0.5}
SIZE = 10**6 + 1
FLAGS = ("unchecked", "cited")
PAIRS = dict.fromkeys(
    [(bound, next(iter(LIBRARY.learners_for(bound)), None)) for bound in LIBRARY.bounds.values()]
    + [(LIBRARY.bounds_for(learner)[0], learner) for learner in LIBRARY.learners.values()]
)
RECORDS = [*LIBRARY.bounds.values(), *LIBRARY.learners.values()]
EACH_RECORD = pytest.mark.parametrize("record", RECORDS, ids=lambda r: r.name)


class Case:
    """A bound with a learner, and its gap worked out from the two records alone."""

    def __init__(self, bound, learner):
        self.bound, self.learner = bound, learner
        self.choices = {"bound": bound.name, "learner": learner and learner.name, "theory": LIBRARY}
        taken = {}
        if learner:
            derived = bound.gap.has(B) or any(f.has(B) for f in learner.provides.values())
            taken = {symbol.name: learner.stability(kind) for symbol, kind in bound.stabilities.items()}
            taken |= {each.name: learner.formula_for(each, derived) for each in bound.required_quantities}
        taken["beta_fewer"] = taken.get("beta")
        self.gap = bound.gap.xreplace({s: taken[s.name] for s in bound.gap.free_symbols if s.name in taken})
        conditions = (*bound.conditions, *(learner.conditions if learner else ()))
        self.names = {symbol.name for symbol in sp.Tuple(self.gap, *conditions).free_symbols}
        if learner and learner.loss_bound is not None and {"B", "M"} <= self.names:
            self.gap = self.gap.xreplace({sp.Symbol("M", positive=True): learner.loss_bound})
            self.names.remove("M")
        self.given = {name: NUMBERS[name] for name in self.names - {"m"}}
        if learner and learner.has_intercept and learner.classifies and "M" in self.given:
            self.given["M"] = 16  # One point of the rarer class can lose about ln m.
        self.sized = {"m": SIZE} if "m" in self.names else {}

    def at(self, size):
        values = {name: sp.Float(str(value), 60) for name, value in (self.given | {"m": size}).items()}
        return self.gap.xreplace({symbol: values[symbol.name] for symbol in self.gap.free_symbols}).evalf(40)

    @cached_property
    def between(self):
        """An ε that is first met at SIZE + 6 points."""
        return (self.at(SIZE + 5) + self.at(SIZE + 6)) / 2

    @cached_property
    def found(self):
        return self.solve("epsilon", **self.sized)

    @property
    def questions(self):
        """What the calculator is asked: ε at SIZE, and m for `between`."""
        names = {"bound": self.bound.name} | ({"learner": self.learner.name} if self.learner else {})
        targets = [{"unknown": "m", "epsilon": self.between}] if self.sized else []
        return [names | self.given | each for each in (self.sized | {"unknown": "epsilon"}, *targets)]

    def solve(self, unknown, **more):
        return stabsym.solve(unknown, **self.choices, **self.given | more)


case_of = cache(Case)


@pytest.fixture(scope="module", params=PAIRS, ids=lambda pair: "/".join(r.name for r in pair if r))
def case(request):
    return case_of(*request.param)


def test_the_gap_and_the_sample_size_invert_each_other(case):
    found = case.found
    assert case.at(SIZE) <= sp.Float(found.best.safe, 40) * (1 + sp.Float("1e-35", 40))
    assert found.value == pytest.approx(float(case.at(SIZE)), rel=1e-14)
    if case.sized:
        assert case.solve("m", epsilon=str(case.between)).value == SIZE + 6
        assert case.solve("m", epsilon=[float(case.between)]).value.tolist() == [SIZE + 6]


def test_an_exported_function_runs_and_is_safe(case):
    unknown, given = "m" if case.sized else "epsilon", ["B"] if "B" in case.names else []
    arguments = case.given | {"epsilon": float(case.at(SIZE)) * 1.0001}
    namespace = {}
    exec(str(stabsym.formula(unknown, format="python", given=given, **case.choices)), namespace)
    function = namespace[f"stabsym_{case.bound.name}_{unknown}".replace("-", "_")]
    names = ["lambda" if name == "lam" else name for name in inspect.signature(function).parameters]
    exact = case.solve(unknown, **({"epsilon": arguments["epsilon"]} if case.sized else {})).value
    assert exact <= function(*(arguments[name] for name in names)) <= exact * (1 + 1e-5)


def test_trust_is_the_same_wherever_it_is_printed(case):
    found = case.found
    has_proofs = case.bound.derive is not None and (case.learner is None or bool(case.learner.derivations))
    assert (found.trust != "unchecked") == has_proofs
    given = ["B"] if "B" in case.names else []
    formula = stabsym.formula("epsilon", given=given, **case.choices)
    rates = stabsym.rates(**case.choices)
    assert found.to_dict()["trust"] == found.to_dict()["bounds"][0]["trust"] == found.trust
    assert formula.to_dict()["trust"] == found.trust
    assert rates.to_dict()["rates"][0]["trust"] == found.trust
    code = stabsym.formula("epsilon", format="c", given=given, **case.choices)
    printed = [str(found), found._repr_markdown_(), str(formula), str(code), str(rates)]
    printed += [stabsym.latex(found), stabsym.latex(formula), stabsym.latex(rates)]
    for flag in FLAGS:
        assert {bool(re.search(rf"\b{flag}\b", page.lower())) for page in printed} == {found.trust == flag}


@pytest.fixture(scope="module")
def calculator_replies(program, tmp_path_factory):
    """Write one page for each learner, with only the bounds that it is paired with, and ask it everything."""

    @cache
    def of(learner):
        cases = [case_of(*pair) for pair in PAIRS if pair[1] is learner]
        bounds, learners = {c.bound.name: c.bound for c in cases}, {learner.name: learner} if learner else {}
        page = tmp_path_factory.mktemp("page") / "calculator.html"
        stabsym.write_calculator(page, theory=replace(LIBRARY, bounds=bounds, learners=learners))
        replies = iter(ask(program("node"), page, [question for c in cases for question in c.questions]))
        return {c: [next(replies) for _ in c.questions] for c in cases}

    return of


def test_the_calculator_agrees_with_solve(case, calculator_replies):
    replies = calculator_replies(case.learner)[case]
    if case.learner and is_superseded(case.bound, case.learner):  # The page offers only the better bounds.
        assert all(case.bound.name in reply["problem"] for reply in replies)
        return
    rows = [reply | reply["best"] for reply in replies]
    found = case.solve("epsilon", digits=6, **case.sized)
    assert (rows[0]["bound"], rows[0]["trust"]) == (case.bound.name, found.trust)
    assert float(rows[0]["text"]) == float(found.best.safe)
    assert all((flag in rows[0]["headline"]) == (found.trust == flag) for flag in FLAGS)
    assert [row["text"] for row in rows[1:]] == ([f"{SIZE + 6:,}"] if case.sized else [])


def test_verify_attacks_it_or_says_why_it_cannot(case, brief_climbs):
    (found,) = stabsym.verify(case.bound, learner=case.learner, theory=LIBRARY, examples=2).claims
    runs = case.learner is not None and case.learner.fit is not None
    verdict = "refuted" if case.bound.name == "hasty" else "survived"  # The README's false theorem.
    assert found.verdict == (verdict if runs else "inconclusive")
    assert (bool(found.adversaries), "m" in found.searched, found.reason is None) == (runs,) * 3


def test_the_command_that_it_names_reproduces_it(case, cli):
    assert json.loads(cli(*case.found.command, "--json").stdout) == case.found.to_dict()


@EACH_RECORD
def test_a_record_is_a_theorem_in_latex_with_its_trust(record, listed):
    source = stabsym.latex(record, notation={"m": "n"})
    assert source.count(r"\begin{theorem}") == 1 and rf"\textbf{{{listed[record.name]}}}" in source
    assert ("unchecked" in source) == (listed[record.name] == "unchecked")
    assert re.search(r"\$n[ $]", source) and not re.search(r"\$m[ $]|R_m", source)


# tests/proof proves every built-in record. These stand for each way in which one gets its trust.
PROVED = ("eq9", "midpoint", "ramp", "loo", "ridge", "svm", "sgd", "knn")


@pytest.mark.parametrize(
    "record", [r for r in RECORDS if r.name in PROVED or not load_library().holds(r)], ids=lambda r: r.name
)
def test_prove_passes_a_record_only_if_it_has_a_proof(record, listed):
    proofs = stabsym.prove(record.name, theory=LIBRARY)
    assert {each["trust"] for each in proofs.to_dict()["statements"]} >= {listed[record.name]}
    assert proofs.proved == (listed[record.name] != "unchecked")


def test_its_plot_shows_its_gap(case):
    if not case.sized:
        with pytest.raises(stabsym.InputError, match="no m to vary"):
            plot_variable(case.solve("epsilon"))
        return
    found, figure = case.found, Figure()
    draw_solution(found, plot_variable(found), figure)
    curve, mark = figure.axes[0].lines
    assert curve.get_label() == case.bound.name + (f" ({found.trust})" if found.trust in FLAGS else "")
    assert mark.get_xydata().tolist() == [[SIZE, pytest.approx(float(case.at(SIZE)))]]


@EACH_RECORD
def test_a_record_is_listed_and_shows_as_mathematics(record, listed):
    assert record.name in listed
    assert "$" in record._repr_markdown_() and f"**{listed[record.name]}**" in record._repr_markdown_()


@pytest.fixture(scope="module")
def listed():
    entries = stabsym.catalogue(theory=LIBRARY).to_dict()
    return {entry["name"]: entry["trust"] for entry in (*entries["bounds"], *entries["learners"])}
