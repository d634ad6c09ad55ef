"""How far a statement has been checked, and what it still takes on trust.

Checking takes Z3 and some time, so ledger.json remembers the built-in statements that have been checked, and
the built-in derivations, whose cited steps are ours and not a user's. It knows each by its digest, so one
that has changed is checked afresh. In the same way coq-ledger.json remembers what Coq has accepted, so that
nobody needs Coq to see that label.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sympy as sp

from stabsym.core.notation import text
from stabsym.proof.derivation import Derivation, Rule, Step
from stabsym.proof.digests import conclusion_digest, digest, steps_digest
from stabsym.theory.quantities import beta, beta_fewer, delta
from stabsym.theory.records import Bound, Learner
from stabsym.theory.statements import Statement

if TYPE_CHECKING:
    from stabsym.proof.checker import Checker

LEDGER = Path(__file__).with_name("ledger.json")
COQ_LEDGER = LEDGER.with_name("coq-ledger.json")
CHECK_SECONDS = 20


class Trust(StrEnum):
    """How far a result is checked. The members go from the weakest to the strongest."""

    UNCHECKED = "unchecked"
    CITED = "cited"
    ALGEBRA = "algebra"
    COQ = "coq"

    @property
    def is_checked(self) -> bool:
        """Whether nothing rests on the user's own word."""
        return self in (Trust.ALGEBRA, Trust.COQ)

    def flagged(self, name: str) -> str:
        """Return a result's name, with this trust beside it unless it is checked."""
        return name if self.is_checked else f"{name} ({self})"

    @property
    def phrase(self) -> str:
        return {
            Trust.UNCHECKED: "it rests on a formula that stabsym has not checked",
            Trust.CITED: "the algebra is checked, but some steps are only its author's word",
            Trust.ALGEBRA: "the algebra is checked, and the other steps are those of built-in lemmas",
            Trust.COQ: "proved from the definitions, in Coq",
        }[self]


def weakest(levels: Iterable[Trust]) -> Trust:
    return min(levels, key=list(Trust).index)


@dataclass(frozen=True)
class Standing:
    """A trust, with what a reader must be told beside it."""

    trust: Trust
    reasons: tuple[str, ...] = ()
    """Why it is only `cited` or `unchecked`: a sentence for each formula or step that is someone's word."""
    restrictions: tuple[str, ...] = ()
    """What Coq's proof needs beyond the statement, in words."""
    hypotheses: tuple[tuple[str, Step], ...] = ()
    """What a derivation assumes beyond the statement, each with that statement's name."""

    @property
    def caveats(self) -> tuple[str, ...]:
        """The reasons, restrictions and hypotheses, as sentences for an answer."""
        assumed = (
            f"The proof of {name} assumes {text(step.statement)}. {step.why}".strip()
            for name, step in self.hypotheses
        )
        return tuple(dict.fromkeys((*self.reasons, *self.restrictions, *assumed)))


def standing(statements: Iterable[Statement], terms: Iterable[sp.Expr] = ()) -> Standing:
    """Return the weakest trust among the statements, with all their caveats.

    Pass all that an answer rests on at once: Coq proves some bounds only together with a learner's formulas.
    `terms` are what the answer adds to the gap. They belong to no record, and only Coq checks them.
    """
    given = list(statements)
    in_coq = dict(_in_coq(given))
    each = [in_coq.get(statement.digest) or without_coq(statement) for statement in given]
    each += map(_of_term, terms)
    return Standing(
        weakest(one.trust for one in each),
        tuple(dict.fromkeys(chain(*(one.reasons for one in each)))),
        tuple(dict.fromkeys(chain(*(one.restrictions for one in each)))),
        tuple(dict.fromkeys(chain(*(one.hypotheses for one in each)))),
    )


@lru_cache(maxsize=1024)
def without_coq(statement: Statement) -> Standing:
    """Return the standing that a statement's derivation gives it, from the ledger or the checker."""
    if statement.proofs and statement.digest in _ledger()["statements"]:
        return Standing(Trust.ALGEBRA)
    return check(statement)


@cache
def shared_checker() -> "Checker":
    """Return one checker for every statement, so that a lemma that several of them recall is checked once."""
    from stabsym.proof.checker import Checker

    return Checker(CHECK_SECONDS)


def check(statement: Statement, checker: "Checker | None" = None) -> Standing:
    """Run the checker on a statement's derivation, whatever the ledger says."""
    link, proof = statement.link, statement.proof
    if link is None or proof is None:
        reason = f"{statement.description} is taken on trust; stabsym has not checked it."
        return Standing(Trust.UNCHECKED, (reason,))
    from stabsym.proof.checker import Status  # Z3 would slow every command.

    if (checker or shared_checker()).check(link).status is not Status.PROVED:
        reason = (
            f"{statement.description} is taken on trust. Its derivation does not prove that formula: "
            f"see `stabsym prove {statement.record.name}`."
        )
        return Standing(Trust.UNCHECKED, (reason,))
    words = dict.fromkeys(_own_words(statement, proof))
    reasons = tuple(f"The proof of {statement.name} takes on its author's word {each}" for each in words)
    hypotheses = tuple((statement.name, step) for step in statement.further_hypotheses)
    return Standing(Trust.CITED if reasons else Trust.ALGEBRA, reasons, hypotheses=hypotheses)


def own_steps(derivation: Derivation) -> list[Step]:
    """List the steps, here or in a lemma, that are on trust and only their author's word.

    That is every step on trust outside the built-in lemmas, but for a concentration theorem that is applied,
    on the m points, to what such a lemma concludes.
    """
    own: list[Step] = []
    for lemma in (each for each in derivation.with_lemmas() if not is_built_in(each)):
        for step in lemma.steps:
            if step.rule is Rule.APPLICATION:
                grounds = _grounds(step.uses[0])
                from_a_lemma = any(each.lemma and is_built_in(each.lemma) for each in grounds)
                is_own = bool(step.where) or not from_a_lemma or not grounds.isdisjoint(own)
            else:
                is_own = step.is_on_trust or _replaces_a_declared_constant(step)
            own += [step] if is_own else []
    return own


def is_built_in(derivation: Derivation) -> bool:
    """Whether stabsym wrote every step. A built-in derivation that someone has extended is no longer ours."""
    return derivation.generated or steps_digest(derivation) in _ledger()["derivations"]


@cache
def built_in_derivations() -> frozenset[str]:
    """Name the built-in derivations, without building them."""
    return frozenset(_ledger()["derivations"].values())


def is_proved_in_coq(derivation: Derivation) -> bool:
    """Whether Coq has proved a derivation's conclusion, by steps of its own."""
    return conclusion_digest(derivation) in coq_ledger()


def _grounds(step: Step) -> set[Step]:
    """Collect the step and all that it rests on, in its lemmas too."""
    found, waiting = set(), [step]
    while waiting:
        if (each := waiting.pop()) not in found:
            found.add(each)
            waiting += [*each.uses, *(each.lemma.steps[-1:] if each.lemma else ())]
    return found


def _replaces_a_declared_constant(step: Step) -> bool:
    """Whether a recall relies on a user's claim that a lemma holds for any value of a symbol, such as m."""
    if step.lemma is None or is_built_in(step.lemma) or not step.lemma.on_trust:
        return False
    replaced = {symbol for symbol, value in step.where.items() if str(value) != symbol.name}
    return bool(replaced - {delta, beta, beta_fewer})


def _own_words(statement: Statement, proof: Derivation) -> Iterator[str]:
    """Say what a proof asks its reader to believe, in phrases that follow "takes on its author's word"."""
    steps = own_steps(proof)
    for step in steps:
        source = step.lemma.name + " with other values" if step.lemma else step.theorem or step.why
        yield f"that {text(step.statement)} ({source.rstrip('.')})."
    if steps and statement.formula.has(delta) and not proof.steps[-1].events:
        yield "that each cited step holds for every sample, since none says how often it fails."
    lemmas = filter(is_built_in, proof.with_lemmas())
    ours = {
        digest(part)
        for lemma in lemmas
        for step in lemma.hypotheses
        for part in sp.And.make_args(step.statement)
    }
    # A hypothesis about a learner's parameter describes that learner. Nothing ties a bound's to the problem.
    record = statement.record
    free = [parameter.symbol for parameter in record.parameters] if isinstance(record, Bound) else []
    for step in statement.further_hypotheses:
        if digest(step.statement) not in ours or step.statement.has(*free):
            yield f"that {text(step.statement)} (a hypothesis of its own)."
    if statement.subject is None:
        yield f"that its {text(proof.conclusion.lts)} is the {statement.phrase}."


def _in_coq(statements: list[Statement]) -> Iterator[tuple[str, Standing]]:
    """Find, by digest, the statements that Coq proves. A bound carries what it takes from its learner."""
    of_learners = {each.digest for each in statements if isinstance(each.record, Learner)}
    for statement in statements:
        entry = coq_ledger().get(statement.digest)
        if entry is None or not statement.proofs:
            continue
        if "learners" not in entry:
            yield statement.digest, Standing(Trust.COQ, restrictions=tuple(entry.get("restrictions", ())))
        elif not of_learners:
            scope = f"Coq proves {statement.name} for {', '.join(entry['learners'])}."
            yield statement.digest, Standing(Trust.COQ, restrictions=(scope,))
        for taken in filter(of_learners.issuperset, chain(*entry.get("learners", {}).values())):
            yield from ((each, Standing(Trust.COQ)) for each in (statement.digest, *taken))


@cache
def _of_term(term: sp.Expr) -> Standing:
    if digest(term) in coq_ledger():
        return Standing(Trust.COQ)
    return Standing(
        Trust.UNCHECKED, (f"The term {text(term)} is taken on trust; stabsym has not checked it.",)
    )


def ledger_text(proved: Iterable[Statement], derivations: Iterable[Derivation]) -> str:
    """Return what ledger.json should hold, given the built-in statements that the checker accepts."""
    entries = {
        "statements": {each.digest: each.name for each in proved},
        "derivations": {steps_digest(each): each.name for each in derivations},
    }
    return json.dumps(entries, indent=1) + "\n"


def renew_ledger(statements: Iterable[Statement], derivations: Iterable[Derivation]) -> None:
    """Check the built-in statements afresh, and rewrite ledger.json."""
    from stabsym.proof.checker import Checker

    checker = Checker(CHECK_SECONDS)
    proved = (each for each in statements if check(each, checker).trust is not Trust.UNCHECKED)
    LEDGER.write_text(ledger_text(proved, derivations), "utf-8")


@cache
def coq_ledger() -> dict[str, dict[str, Any]]:
    """Read, by digest, a name, any `restrictions`, and any `learners` that alone are covered."""
    return dict(json.loads(COQ_LEDGER.read_bytes()))


@cache
def _ledger() -> dict[str, dict[str, str]]:
    return dict(json.loads(LEDGER.read_bytes()))
