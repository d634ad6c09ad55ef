import copy
import dataclasses
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import sympy as sp

from stabsym import catalogue, latex, prove
from stabsym.output.proofs.prove import Proofs
from stabsym.output.proofs.writeup import proof_files, readable_proofs, write_proofs
from stabsym.proof.checker import OWN_ARGUMENTS, Checker
from stabsym.proof.derivation import Rule
from stabsym.solving.closed.forms import invert, minimiser
from stabsym.solving.closed.obligations import inverse
from stabsym.theory.bounds.certificate import CERTIFICATE_GAP
from stabsym.theory.kinds import Stability
from stabsym.theory.library import builtin
from stabsym.theory.pairing import gap_of
from stabsym.theory.quantities import N, delta, epsilon, lam, m
from stabsym.theory.setting import Theorem
from stabsym.theory.trust import LEDGER, ledger_text

PROOFS = Path(__file__).parents[2] / "proofs"
RIDGE = catalogue().learners["ridge"]
SHAVED = sp.Rational(99, 100)


@pytest.fixture(scope="module")
def everything():
    return prove()


@pytest.fixture(scope="module")
def checked(everything):
    return {one.derivation.name: one for one in everything.derivations}


def concluding(derivation, statement):
    changed = copy.copy(derivation)
    changed.steps = [*derivation.steps[:-1], dataclasses.replace(derivation.steps[-1], statement=statement)]
    return changed


def test_everything_is_proved_from_named_theorems(checked):
    assert {name: one.status for name, one in checked.items() if one.status != "proved"} == {}
    assert {name for one in checked.values() for name in one.cited} <= {*Theorem, OWN_ARGUMENTS}


def test_every_derivation_that_was_released_keeps_its_name(checked):
    released = json.loads((Path(__file__).parents[1] / "released" / "version-1.0.json").read_text("utf-8"))
    assert set(released["derivations"].split()) <= checked.keys()


def test_a_tail_bound_is_applied_where_it_can_be_and_every_bound_says_what_it_spends(checked):
    cited = {s.theorem for d in builtin().derivations.values() for s in d.steps if s.rule is Rule.CITATION}
    assert not cited & {Theorem.CANTELLI, Theorem.CHEBYSHEV, Theorem.HOEFFDING, Theorem.MCDIARMID}
    for bound in builtin().bounds.values():
        assert checked[bound.name].derivation.fails == (delta if bound.gap.has(delta) else 0)


def test_the_word_proved_is_kept_for_what_cites_nothing(checked):
    for name in ("bkz2020", "lemma-b", "theorem-c", "theorem-d", "gradient-descent-beta"):
        result = Proofs((checked[name],), (), demanded=True)
        for printed in (str(result), result._repr_markdown_(), latex(result)):
            assert "proved" not in printed and "on trust" in printed
    assert str(Proofs((checked["absolute-loss"],), ())).startswith("absolute-loss: proved.")


def test_every_step_is_used_or_stands_for_a_reason():
    for derivation in builtin().derivations.values():
        used = {earlier for step in derivation.steps for earlier in step.uses}
        assert [step.statement for step in derivation.steps[:-1] if step not in used] == []


def test_the_ledger_is_current_and_holds_every_formula(everything):
    proved = [each.statement for each in everything.statements if each.link and each.link.status == "proved"]
    assert [each.digest for each in proved] == [each.digest for each in builtin().statements]
    assert LEDGER.read_text("utf-8") == ledger_text(proved, builtin().derivations.values()), "Run .ci/renew."


def test_nothing_built_in_counts_as_a_users_word(everything):
    found = everything.to_dict()
    assert {each["trust"] for each in (*found["derivations"], *found["statements"])} == {"algebra", "coq"}


def test_conclusions_are_what_the_calculator_evaluates(checked):
    def ends(name):
        return checked[name].derivation.conclusion

    for bound in builtin().bounds_for(RIDGE):
        gap = gap_of(bound, RIDGE)
        assert ends(bound.name).rhs == (gap if bound.only_for else bound.gap)
        for unknown in (m, delta, lam):
            if form := invert(gap, unknown):
                assert ends(f"{bound.name}-{unknown}") == sp.Equivalent(
                    gap <= epsilon, unknown >= form.expanded
                )
        if form := minimiser(gap):
            assert ends(f"{bound.name}-optimal-lambda").lhs == (lam * N**2 + gap).xreplace(
                {lam: form.expanded}
            )
    for learner in catalogue().learners.values():
        proved = {derive().conclusion.rhs for derive in learner.derivations}
        assert {getattr(learner, field) for field in (*Stability, "loss_bound")} - {None} <= proved
    assert ends("theorem-d").rhs == CERTIFICATE_GAP


# A tangent bounds no quantity, and a fit ends in a recall. tests/theory/test_minimiser.py shaves those.
# Z3 is too slow to refute ridge's long bounds. benchmarks/coq_mutants.py shaves each of their stages.
UNSHAVED = "tangent|-convex|-fit$|^ridge-(local|moments)(-in-stages)?$"


@pytest.mark.parametrize("name", [n for n in builtin().derivations if not re.search(UNSHAVED, n)])
def test_a_conclusion_one_percent_more_optimistic_breaks(name, checker=Checker(20)):  # noqa: B008
    derivation = builtin().derivations[name]
    parts = [part for part in sp.And.make_args(derivation.conclusion) if not isinstance(part, sp.Eq)]
    # These have known slack, so what their steps allow is shaved instead.
    allowed = derivation.steps[-1].uses[0].statement.rhs if name in ("eq4", "eq9") else None
    if allowed is not None:
        assert checker.check(concluding(derivation, derivation.conclusion.lhs <= allowed)).status == "proved"
    for part in parts:
        bolder = sp.Le(part.lts, SHAVED * (allowed or part.gts), evaluate=False)
        assert checker.check(concluding(derivation, bolder)).status == "refuted"


def test_an_inverse_one_percent_more_optimistic_breaks(checked):
    checker = Checker(0.02)  # A true last step is a substitution, which needs no search.
    for bound in builtin().bounds_for(RIDGE):
        gap = gap_of(bound, RIDGE)
        for unknown in (m, delta, lam):
            if form := invert(gap, unknown):
                bolder = sp.Equivalent(gap <= epsilon, unknown >= SHAVED * form.expanded)
                derivation = checked[f"{bound.name}-{unknown}"].derivation
                last = concluding(derivation, bolder)
                assert checked[derivation.name].verdicts[derivation.steps[-1]].status == "proved"
                assert checker._step(last, last.steps[-1]).status != "proved"


def test_a_wrong_root_fails_its_substitution(checked):
    for name in ("eq9-m", "eq9-delta", "eq10-lambda", "eq9-optimal-lambda", "eq10-optimal-lambda"):
        derivation = checked[name].derivation
        (back,) = (step for step in derivation.steps if step.why == "Substitute it back.")
        root, *rest = back.uses
        wrong = dataclasses.replace(root, statement=sp.Eq(root.statement.lhs, SHAVED * root.statement.rhs))
        assert (
            Checker(20)
            ._step(
                derivation,
                dataclasses.replace(back, uses=(wrong, *rest)),
            )
            .status
            == "refuted"
        )


@pytest.mark.parametrize("learner", ["svm", "gradient-descent"])
def test_the_inverses_of_other_learners(learner):
    gap = gap_of(catalogue().bounds["second-moment"], catalogue().learners[learner])
    assert prove(inverse(learner, gap, m), inverse(learner, gap, delta)).proved


def test_every_hypothesis_of_the_papers_theorem_is_a_stated_assumption(checked):
    stated = {str(step.statement) for step in checked["eq9"].derivation.steps if step.rule is Rule.HYPOTHESIS}
    assert stated == {"ell <= M", "k_xx <= kappa**2"}


def test_the_proofs_folder_is_current(checked):
    """Renew it with .ci/renew."""
    paths = (path for path in PROOFS.rglob("*.*") if path.relative_to(PROOFS).parts[0] != "coq")
    stored = {path.relative_to(PROOFS).as_posix(): path.read_text(encoding="utf-8") for path in paths}
    current = readable_proofs(checked.values())
    assert [name for name in stored | current if stored.get(name) != current.get(name)] == []


def test_cvc5_agrees_on_every_obligation(checked, tmp_path):
    write_proofs(proof_files(checked.values()), tmp_path)
    command = [sys.executable, Path(__file__).with_name("recheck.py"), *sorted(tmp_path.glob("*.smt2"))]
    run = subprocess.run(command, capture_output=True, text=True, timeout=300)
    answers = [line.split("\t") for line in run.stdout.splitlines()]
    assert run.returncode == 0, run.stderr
    obligations = [
        verdict for one in checked.values() for verdict in one.verdicts.values() if verdict.obligation
    ]
    assert len(answers) == len(obligations) > 0
    assert [answer for answer in answers if answer[-1] != "unsat"] == []


def test_writing_proofs_replaces_no_file_of_the_users(cli, tmp_path):
    (tmp_path / "eq8.md").write_text("My notes.")
    assert cli("prove", "eq8", "--write", tmp_path).returncode == 2
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("eq8.md", "My notes.")]
    assert [cli("prove", "eq8", "--write", tmp_path / "out").returncode for _ in range(2)] == [0, 0]
