"""Stating a bound or a learner as a theorem, with the trust of what is printed.

That statement may be more general than what Coq has proved, so its trust is given for each `Scope`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import sympy as sp

from stabsym.output.latex.render import snippet
from stabsym.proof.derivation import Derivation, Step
from stabsym.theory.kinds import Property, Stability
from stabsym.theory.lemmas.betting import CHARGE
from stabsym.theory.lemmas.geometry import INTERCEPT, SHIFT, SPREAD, TERMS
from stabsym.theory.library import Library, builtin
from stabsym.theory.pairing import gap_of
from stabsym.theory.quantities import QUANTITIES, B, M, Quantity, beta, beta_fewer, delta, kappa, lam, m
from stabsym.theory.records import Bound, Learner
from stabsym.theory.statements import GIVEN, Statement, conventions, kinds_among
from stabsym.theory.trust import CHECK_SECONDS, Standing, Trust, coq_ledger, standing, without_coq

_OF_INTERCEPTS = {INTERCEPT, Property.INTERCEPT, Property.LEAST_SQUARES_INTERCEPT}


@dataclass(frozen=True)
class Scope:
    """A trust, and whom it covers."""

    trust: Trust
    learners: tuple[str, ...] = ()
    """Empty if it covers all that the theorem is stated for."""


def scoped(statement: Statement, found: Standing) -> tuple[tuple[Scope, ...], Standing]:
    """Return a statement's scopes, the widest first, and a standing with the caveats that they leave unsaid.

    `found` is the standing of the statement alone. That is coq even if Coq has proved it for one learner.
    """
    learners = tuple(coq_ledger().get(statement.digest, {}).get("learners", ()))
    if found.trust is not Trust.COQ or not learners:
        return (Scope(found.trust),), found
    in_coq, record = Scope(Trust.COQ, learners), statement.record
    if not (isinstance(record, Bound) and any(isinstance(each, Quantity) for each in record.requires)):
        return (in_coq,), Standing(Trust.COQ)
    general = without_coq(statement)
    return (Scope(general.trust), in_coq), general


def progressive_trust() -> Trust:
    """Return the trust of Theorem P. It has no derivation, so the Coq ledger knows it by one of its terms."""
    return standing([], [CHARGE]).trust


@cache
def derivation_trust(derivation: Derivation) -> Trust:
    """Check a derivation that belongs to no record, and so is in no ledger, and return its trust."""
    from stabsym.output.proofs.writeup import trust_of  # Z3 would slow every other report.
    from stabsym.proof.checker import Checker

    return trust_of(Checker(CHECK_SECONDS).check(derivation))


@dataclass(frozen=True)
class Stated:
    """What the theorem of a record says."""

    record: Bound | Learner
    owner: Learner | None
    """The one learner that a bound is for, if any."""
    scopes: tuple[Scope, ...]
    """Its trust as it is stated, and then any better one that some learners have."""
    remarks: tuple[str, ...]
    """Why it is only cited or unchecked, if it is."""
    gap: sp.Expr | None
    """A bound's, with the formulas of the one learner that it is for."""
    parts: list[Statement]
    """A learner's formulas."""
    kinds: list[Stability]
    """The kinds of stability that it speaks of. terms.tex defines them."""
    terms: list[Quantity]
    """Those of our own constants of a learner that it uses. terms.tex defines them."""
    meanings: dict[sp.Symbol, str]
    """Of the other symbols that the theorem must explain."""
    conditions: tuple[sp.Rel, ...]
    assumptions: tuple[str, ...]
    further: list[Step]
    """The hypotheses that its proof adds, in symbols of its own."""
    properties: list[str]
    """What a bound requires of a learner, in words."""
    bounded: bool
    """Whether it supposes that the loss is at most M."""
    in_kernel_space: bool
    """Whether it must say that predictions are inner products."""
    squared: bool
    """Whether it must say that the loss is the squared error."""
    has_intercept: bool

    @property
    def is_anonymous(self) -> bool:
        """Whether it is about a learner that is known only by a formula for β."""
        return self.record.name == GIVEN


def stated(
    record: Bound | Learner,
    library: Library,
    statements: Sequence[Statement] = (),
    learner: Learner | None = None,
) -> Stated:
    """State a record's theorem, or only some `statements` of it. A bound may be for one `learner` alone."""
    statements = statements or library.statements_of(record)
    owner = None
    if isinstance(record, Bound) and record.only_for:
        owner = learner or next(iter(library.learners_for(record)), None)
    records = [record, *filter(None, [owner])]
    requires = record.requires if isinstance(record, Bound) and not owner else ()
    conditions = tuple(each for one in records for each in one.conditions)
    symbols = sp.Tuple(*(each.formula for each in statements), *conditions).free_symbols
    shared = [QUANTITIES[symbol.name] for symbol in (lam, kappa, B) if symbol in symbols]
    own = [each for one in records for each in one.parameters]
    parts = {each.phrase for each in statements}
    terms = [each for each in TERMS if each in requires or each.name in parts]
    # A proof says exactly what it takes a required quantity to bound.
    exact = proof.glossary if requires and (proof := statements[0].proof) else {}
    required = (each for each in requires if isinstance(each, Quantity) and each not in terms)
    meanings = {each.symbol: each.meaning for each in (*shared, *own)}
    meanings |= {each.symbol: exact.get(each.symbol, each.meaning) for each in required}
    assumptions = [*(each for one in records for each in one.assumptions), *conventions(statements)]
    if isinstance(record, Bound):
        kinds = [kind for symbol, kind in record.stabilities.items() if symbol in symbols]
    else:
        kinds = list(kinds_among(statements))
    named = {m, M, delta, beta, beta_fewer, *(each.symbol for each in terms)}

    squared = bool({Property.LEAST_SQUARES, Property.LEAST_SQUARES_INTERCEPT} & {*requires})
    further: dict[sp.Basic, Step] = {}
    remarks: list[str] = []
    for statement in statements:
        scopes, found = scoped(statement, standing([statement]))
        steps = [step for _, step in found.hypotheses]
        remarks += found.reasons
        assumptions += found.restrictions
        further |= {step.statement: step for step in steps}
        meanings |= _explained(statement, steps, {*named, *meanings}) if steps else {}
    return Stated(
        record,
        owner,
        scopes if isinstance(record, Bound) else (Scope(standing(statements).trust),),
        tuple(remarks),
        gap_of(record, owner) if isinstance(record, Bound) else None,
        list(statements) if isinstance(record, Learner) else [],
        kinds,
        terms,
        meanings,
        conditions,
        tuple(dict.fromkeys(assumptions)),
        list(further.values()),
        [each.meaning for each in requires if isinstance(each, Property)],
        M in symbols,
        squared or bool({SHIFT, SPREAD} & {*terms}),
        Property.LEAST_SQUARES in requires,
        record.has_intercept if isinstance(record, Learner) else bool(_OF_INTERCEPTS & {*requires}),
    )


def _explained(statement: Statement, steps: list[Step], known: set[sp.Symbol]) -> dict[sp.Symbol, str]:
    """Return the proof's meaning for each symbol in `steps` that is not among the `known`."""
    glossary = {s.name: words for s, words in statement.proof.glossary.items()} if statement.proof else {}
    new = sp.Tuple(*(step.statement for step in steps)).free_symbols - known
    return {symbol: glossary[symbol.name] for symbol in sp.ordered(new) if glossary.get(symbol.name)}


def theorem(record: Bound | Learner, notation: Mapping[str, str]) -> str:
    return snippet("theorem.tex", notation, stated=stated(record, builtin()))
