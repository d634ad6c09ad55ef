"""Which formula each statement of proofs/coq/Spec.v is about.

Spec.v names the formulas, and Formulas.v, printed here from the records, defines them. A formula's arguments
and its kinds of stability and gap are fixed below, so a record that changes them no longer fits its theorem.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import sympy as sp

from stabsym.core.errors import StabsymError
from stabsym.proof.coq_build import FORMULAS, build, sources
from stabsym.proof.coq_terms import definition
from stabsym.proof.derivation import Derivation
from stabsym.proof.digests import conclusion_digest, digest
from stabsym.theory.kinds import Gap, Stability
from stabsym.theory.lemmas.betting import CHARGE
from stabsym.theory.library import Library
from stabsym.theory.pairing import gap_of
from stabsym.theory.quantities import PENALTY
from stabsym.theory.records import Bound, Learner
from stabsym.theory.statements import LOSS_BOUND, Statement, behind, of_bound, of_learner
from stabsym.theory.trust import COQ_LEDGER

_USUAL = (Stability.REPLACE_ONE, Gap.TRAINING)
_KINDS = {
    "be2002": (Stability.REMOVE_ONE, Gap.TRAINING),
    "expectation": (Stability.IN_EXPECTATION, Gap.EXPECTED),
}
_STEPS = {
    "eq8": "kappa fnorm",
    "eq11": "M kappa lambda m",
    "lemma1": "beta",
    "mcdiarmid-risk": "beta",
    "mcdiarmid-empirical": "M beta m",
    "mcdiarmid-constant": "M beta m",
    "paper-moment": "M beta m",
}
"""Derivations that belong to no record, and the arguments of their conclusions."""
_ANY_LEARNER = ("eq4", "eq5", "mcdiarmid", "second-moment", "midpoint", "be2002", "expectation")
_MACHINE_BETAS: dict[str, str] = dict.fromkeys(
    (Stability.REPLACE_ONE, Stability.REMOVE_ONE), "kappa lambda m sigma"
)
_LEARNERS: dict[str, dict[str, str]] = {
    "ridge": {
        Stability.REPLACE_ONE: "M kappa lambda m",
        Stability.REMOVE_ONE: "M kappa lambda m",
        LOSS_BOUND: "B kappa lambda",
    },
    "svm": {**_MACHINE_BETAS, LOSS_BOUND: "kappa lambda sigma"},
    "svr": {**_MACHINE_BETAS, LOSS_BOUND: "B kappa lambda sigma"},
    "logistic": {**_MACHINE_BETAS, LOSS_BOUND: "kappa lambda sigma"},
    "gradient-descent": {Stability.REPLACE_ONE: "L T eta m"},
    "kernel-descent": {Stability.REPLACE_ONE: "T eta kappa m sigma"},
    "sgd": {Stability.IN_EXPECTATION: "L T eta m"},
}
_CONDITIONS = dict.fromkeys(("gradient-descent", "kernel-descent", "sgd"), "eta s")
"""The records whose conditions are hypotheses of their theorems."""
_RIDGE = {"ridge": "M delta kappa lambda m"}
_LABELS = {"ridge": "B M delta kappa lambda m"}
_MACHINES = dict.fromkeys(("svm", "svr", "logistic"), "M delta kappa lambda m sigma")
_PAIRINGS = {
    "eq9": _RIDGE,
    "eq10": _RIDGE,
    "localised": {**_RIDGE, **_MACHINES, "kernel-descent": "M T delta eta kappa m sigma"},
    "localised-variance": _MACHINES,
    "regularised": {**_RIDGE, **_MACHINES},
    "rademacher": {**_RIDGE, **_MACHINES},
    "ridge-local": _RIDGE,
    "ridge-moments": _LABELS,
}
"""Bounds that are proved for one learner at a time, with its formulas put in."""
_OWN_COSTS = {**_MACHINES, "svr": "B M delta kappa lambda m sigma"}
_DERIVED_PAIRINGS = {"rademacher": {**_LABELS, **_OWN_COSTS}, "localised-variance": _OWN_COSTS}
"""The same, where a bound has another formula if M is the learner's own."""
_RESTRICTIONS = {
    "ridge_remove_one": (
        "Ridge's remove-one stability needs M to bound the loss of the fits with a point removed, too, at "
        "the same α = mλ. The M that follows from B does."
    ),
    "expectation_gap": "The loss is bounded, by any number. Coq's proof of the expected gap needs that.",
}
_HEADER = """\
(** * The formulas that stabsym evaluates

    Printed from the SymPy expressions, by stabsym/theory/coq.py. Do not edit. *)
From Coq Require Export Reals.
#[global] Open Scope R_scope.
"""


@dataclass(frozen=True)
class Formula:
    name: str
    arguments: str
    body: sp.Basic
    proves: Statement | Derivation | sp.Expr | None = None
    together_with: tuple[Statement, ...] = ()
    """What a bound takes from the one learner that it is proved for."""


def formulas(library: Library) -> list[Formula]:
    pairings = (*_pairings(library, derived=False), *_pairings(library, derived=True))
    terms = (
        Formula("penalty", "N lambda", PENALTY, PENALTY),
        Formula("progressive_charge", "b c x", CHARGE.rewrite(sp.log), CHARGE),
    )
    return [*terms, *_steps(library), *_bounds(library), *_learners(library), *pairings]


def formulas_file(printed: Iterable[Formula]) -> str:
    return "\n".join([_HEADER, *(definition(f.name, f.arguments, f.body) for f in printed)]) + "\n"


def ledger_entries(printed: Iterable[Formula]) -> dict[str, dict[str, Any]]:
    """What the Coq ledger may hold once Coq has accepted these formulas."""
    entries: dict[str, dict[str, Any]] = {}
    for formula in printed:
        entries |= {conclusion_digest(each): {"name": each.name} for each in _derivations(formula)}
        if isinstance(formula.proves, sp.Expr):
            entries[digest(formula.proves)] = {"name": formula.name}
        if isinstance(formula.proves, Statement):
            entry = entries.setdefault(formula.proves.digest, {"name": formula.proves.name})
            if formula.name in _RESTRICTIONS:
                entry["restrictions"] = [_RESTRICTIONS[formula.name]]
            if taken := formula.together_with:
                ways = entry.setdefault("learners", {}).setdefault(taken[0].record.name, [])
                ways.append([statement.digest for statement in taken])
    return entries


def renew(library: Library) -> None:
    """Rewrite Formulas.v and the Coq ledger. Coq runs only if a formula has changed, and must accept it."""
    printed, stored = formulas(library), sources() / FORMULAS
    current = formulas_file(printed)
    if current != stored.read_text("utf-8"):
        if failure := build(sources(), current).failure:
            raise StabsymError(failure)
        stored.write_text(current, "utf-8")
    COQ_LEDGER.write_text(json.dumps(ledger_entries(printed), indent=1) + "\n", "utf-8")


def _derivations(formula: Formula) -> list[Derivation]:
    """Those that conclude this very formula, and nothing more general."""
    proved = formula.proves
    if isinstance(proved, Statement):
        recalled = (step.lemma for step in proved.link.steps if step.lemma) if proved.link else ()
        return [each for each in recalled if each.conclusion.gts == formula.body]
    return [proved] if isinstance(proved, Derivation) else []


def _steps(library: Library) -> Iterator[Formula]:
    for name, arguments in _STEPS.items():
        derivation = library.derivations[name]
        yield Formula(_coq(name, "bound"), arguments, derivation.conclusion.gts, derivation)


def _bounds(library: Library) -> Iterator[Formula]:
    for bound in filter(_fits_its_theorem, map(library.bound, _ANY_LEARNER)):
        yield Formula(_coq(bound.name, "gap"), "M beta delta m", bound.gap, of_bound(bound))


def _learners(library: Library) -> Iterator[Formula]:
    for name, parts in _LEARNERS.items():
        learner = library.learner(name)
        yield from _conditions(learner)
        for part, arguments in parts.items():
            statement = of_learner(learner, part)
            yield Formula(_coq(name, part), arguments, statement.formula, statement)


def _pairings(library: Library, derived: bool) -> Iterator[Formula]:
    table, suffix = (_DERIVED_PAIRINGS, "derived_gap") if derived else (_PAIRINGS, "gap")
    for bound in filter(_fits_its_theorem, map(library.bound, table)):
        for name, arguments in table[bound.name].items():
            learner = library.learner(name)
            own, *taken = behind(bound, learner, derived)
            gap = gap_of(bound, learner, derived)
            yield Formula(_coq(bound.name, name, suffix), arguments, gap, own, tuple(taken))


def _conditions(record: Bound | Learner) -> Iterator[Formula]:
    if record.name in _CONDITIONS:
        yield Formula(_coq(record.name, "conditions"), _CONDITIONS[record.name], sp.And(*record.conditions))


def _fits_its_theorem(bound: Bound) -> bool:
    """One that does not is left out, and Coq then misses its formula."""
    return (bound.needs, bound.measures) == _KINDS.get(bound.name, _USUAL)


def _coq(*words: str) -> str:
    return "_".join(words).replace("-", "_")
