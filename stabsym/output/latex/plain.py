"""Laying out a result for an author's own paper: theorems, proofs and a figure, with nothing of the tool.

Trust becomes a mathematician's words. What is checked is a theorem. What rests on its author's word is a
conditional one, whose proof says what it assumes. Anything else is a conjecture, or an assumption.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import singledispatch
from typing import Any

import sympy as sp

from stabsym.core.errors import InputError
from stabsym.falsifier.results import Verification
from stabsym.output.derive import LearnerTheorem
from stabsym.output.formula import Formula
from stabsym.output.latex.answers import figures_of, inverse_of
from stabsym.output.latex.render import Content, works_named
from stabsym.output.latex.theorems import Stated, stated
from stabsym.output.proofs.prove import Proofs
from stabsym.proof.derivation import Derivation, Rule, Step
from stabsym.solving.question import OPTIMUM, PosedBound
from stabsym.solving.solution import Solution
from stabsym.theory.derived import DerivedLearner
from stabsym.theory.lemmas import geometry, minimiser, two_runs
from stabsym.theory.library import builtin
from stabsym.theory.quantities import M, sigma
from stabsym.theory.records import Bound, Learner
from stabsym.theory.setting import MEANINGS
from stabsym.theory.setting import Theorem as Cited
from stabsym.theory.statements import Statement, kinds_among
from stabsym.theory.trust import Trust, own_steps, standing, without_coq


@dataclass(frozen=True)
class Theorem:
    """A record's theorem, with the statements that its proof must show."""

    stated: Stated
    statements: Sequence[Statement]
    is_premise: bool = False
    """Whether a corollary takes it as given, so that without a proof it is an assumption."""

    @property
    def trust(self) -> Trust:
        return standing(self.statements).trust

    @property
    def kind(self) -> str:
        if self.trust is not Trust.UNCHECKED:
            return "theorem"
        return "assumption" if self.is_premise else "conjecture"

    @property
    def credit(self) -> str:
        """The published result that it is, or the works that it follows."""
        record = self.stated.record
        if not builtin().holds(record):
            return "" if isinstance(record, DerivedLearner) or record.source == "the user" else record.source
        if isinstance(record, Learner) and not self.stated.kinds:  # Only its β is from the literature.
            return ""
        works = works_named(record.source)
        if works and record.source.startswith(works[0]):
            return record.source
        return f"after {' and '.join(works)}" if works else ""

    @property
    def comment(self) -> str:
        """Its source and its trust as stated, and any better trust that some learners have."""
        sentences = [f"{self.stated.record.name} ({self.stated.record.source})."]
        for scope in self.stated.scopes:
            whose = f" for {', '.join(scope.learners)}" if scope.learners else ""
            sentences.append(f"Trust{whose}: {scope.trust}; {scope.trust.phrase}.")
        return " ".join(sentences)

    @property
    def proofs(self) -> dict[Derivation, list[Statement]]:
        """Each derivation with the statements that it shows; none, unless every statement has one."""
        shown: dict[Derivation, list[Statement]] = {}
        for each in self.statements:
            if each.proof is None or without_coq(each).trust is Trust.UNCHECKED:
                return {}
            shown.setdefault(each.proof, []).append(each)
        return shown


_STANDARD: dict[str, str] = {
    Cited.MINIMISER: "minimiser",
    Cited.TWO_RUNS: "two_runs",
    Cited.SMOOTHING: "smoothing",
}
"""Our own lemmas that steps cite, each with its macro in standard-lemmas.tex."""


@dataclass(frozen=True)
class Argument:
    """The proofs of one fragment."""

    lemmas: list[Derivation]
    """The derivations that are written as lemmas, in order."""
    standard: list[str]
    """The standard lemmas that any step rests on."""

    one_step = two_runs

    @classmethod
    def behind(cls, proofs: Sequence[Derivation], as_lemmas: bool = False) -> "Argument":
        """Collect the lemmas that some proofs recall, but for the routine ones, and if asked the proofs."""
        recalled = (lemma for each in proofs for lemma in each.with_lemmas()[:-1] if not lemma.routine)
        lemmas = list(dict.fromkeys([*recalled, *(proofs if as_lemmas else ())]))
        used = {cls.standard_of(step) for each in (*lemmas, *proofs) for step in each.steps}
        return cls(lemmas, [name for name in _STANDARD.values() if name in used])

    @staticmethod
    def standard_of(step: Step) -> str | None:
        """Name the standard lemma that a step cites, by itself or in a routine lemma that restates it."""
        steps = step.lemma.steps if step.lemma and step.lemma.routine else [step]
        return next((_STANDARD[each.theorem] for each in steps if each.theorem in _STANDARD), None)

    @property
    def minimiser_limits(self) -> dict[str, sp.Expr]:
        r, c, s, w = sp.symbols("r c s w", positive=True)
        constants = minimiser.Constants(r, c, s, w, sigma, M)
        return {"reach": constants.reach, "removed": constants.limits[geometry.moved]}

    @staticmethod
    def meanings(derivation: Derivation, steps: Iterable[Step]) -> dict[sp.Symbol, str]:
        used = (symbol for step in steps for symbol in sp.ordered(step.statement.free_symbols))
        return {symbol: derivation.glossary[symbol] for symbol in used if symbol in derivation.glossary}

    @staticmethod
    def ranges(derivation: Derivation, steps: Iterable[Step]) -> list[sp.Basic]:
        """List the signs and domains of a lemma's own symbols, without which it may be false."""
        own = sp.Tuple(*(step.statement for step in steps)).free_symbols - MEANINGS.keys()
        return [each for symbol in sp.ordered(own) for each in derivation.range_of(symbol)]

    @staticmethod
    def steps(derivation: Derivation) -> list[Step]:
        """List the steps to write: none that is a hypothesis, is trivial, or only repeats the one before."""
        steps = [s for s in derivation.steps if s.rule is not Rule.HYPOTHESIS and s.statement is not sp.true]
        repeats = steps[1:] and steps[-2].statement == steps[-1].statement and steps[-2] in steps[-1].uses
        return steps[:-1] if repeats and not steps[-1].is_on_trust else steps

    assumed = staticmethod(own_steps)


def _theorem(record: Bound | Learner, statements: Sequence[Statement]) -> Theorem:
    return Theorem(stated(record, builtin(), statements), statements)


def _content(name: str, template: str, theorems: Sequence[Theorem], **values: Any) -> Content:
    argument = Argument.behind([proof for each in theorems for proof in each.proofs])
    comments = tuple(each.comment for each in theorems)
    values = {"theorems": theorems, "argument": argument} | values
    return Content(name, "", f"plain/{template}", values, (), comments=comments, plain=True)


@singledispatch
def plain_content(result: object) -> Content:
    """Return what a result, a bound or a learner puts in a paper."""
    raise InputError(
        f"A {type(result).__name__} has no plain form. Pass a bound, a learner, or the result of solve or "
        "optimize for single values, formula, derive, prove or verify; or leave out plain."
    )


@plain_content.register
def _record(record: Bound | Learner) -> Content:
    return _content("theorem", "theorem.tex", [_theorem(record, builtin().statements_of(record))], lower=None)


@plain_content.register
def _derived(result: LearnerTheorem) -> Content:
    theorem = _theorem(result.learner, result.statements)
    assumptions = tuple(dict.fromkeys((*theorem.stated.assumptions, *result.assumptions)))
    theorem = replace(theorem, stated=replace(theorem.stated, assumptions=assumptions))
    content = _content("derive", "theorem.tex", [theorem], lower=result.lower_bound)
    return replace(content, command=result.command)


def _corollary(name: str, posed: PosedBound, **values: Any) -> Content:
    """State the bound, then what it takes from the learner, and then what the two give together."""
    of_bound, *of_learner = posed.statements
    theorems = [Theorem(stated(posed.bound, builtin(), [of_bound], posed.learner), [of_bound])]
    gap = theorems[0].stated.gap
    assert gap is not None
    if not gap.has(*posed.bound.stabilities) and posed.standing.trust.is_checked:
        unused = kinds_among(of_learner).values()
        of_learner = [each for each in of_learner if each not in unused]
    if of_learner:
        theorems.append(replace(_theorem(of_learner[0].record, of_learner), is_premise=True))
    said = {each.formula for each in of_learner}
    implied = {
        symbol: value
        for symbol, value in posed.provided.items()
        if value != symbol and value not in said and gap.has(symbol)
    }
    optimum = posed.question.unknown == OPTIMUM
    return _content(name, "corollary.tex", theorems, posed=posed, implied=implied, optimum=optimum, **values)


@plain_content.register
def _solution(solution: Solution) -> Content:
    name = "optimize" if solution.question.unknown == OPTIMUM else "solve"
    posed = solution.question.posed(solution.best.bound)
    content = _corollary(name, posed, solution=solution, form=inverse_of(solution))
    return replace(content, command=solution.command, figures=figures_of(solution, name, plain=True))


@plain_content.register
def _formula(result: Formula) -> Content:
    content = _corollary("formula", result.posed, solution=None, form=result.form)
    return replace(content, notation=result.notation)


@plain_content.register
def _proofs(proofs: Proofs) -> Content:
    proved = [each.derivation for each in proofs.derivations if each.holds]
    argument = Argument.behind(proved, as_lemmas=True)
    unproved = [each.derivation for each in proofs.derivations if not each.holds]
    records = (each.statement for each in proofs.shown_statements if each.standing.trust is Trust.UNCHECKED)
    conjectures = [_theorem(each.record, [each]) for each in records]
    content = _content("prove", "lemmas.tex", conjectures, argument=argument, unproved=unproved)
    return replace(content, command=proofs.command, comments=(f"Trust: {proofs.trust}.",))


@plain_content.register
def _verification(result: Verification) -> Content:
    content = _content("verify", "counterexamples.tex", [], verification=result)
    verdicts = tuple(f"{claim.name}: {claim.verdict}." for claim in result.claims)
    return replace(content, command=result.command, seed=result.seed, comments=verdicts)
