"""A bound or a learner as a theorem."""

from collections.abc import Mapping
from dataclasses import dataclass

import sympy as sp

from stabsym.output.latex.render import snippet
from stabsym.output.latex.standings import Scope, scoped
from stabsym.proof.derivation import Step
from stabsym.theory.kinds import DERIVED
from stabsym.theory.lemmas.geometry import CAPACITY, MOMENT, SHIFT, SLOPE, SPREAD
from stabsym.theory.lemmas.least_squares import LEAST_SQUARES
from stabsym.theory.library import Library, builtin
from stabsym.theory.pairing import gap_of
from stabsym.theory.quantities import QUANTITIES, B, M, Quantity, beta, beta_fewer, delta, kappa, lam, m
from stabsym.theory.records import Bound, Learner
from stabsym.theory.statements import Statement
from stabsym.theory.trust import standing

_TERMS = (SLOPE, SHIFT, SPREAD, CAPACITY, MOMENT)
"""terms.tex defines these."""


@dataclass(frozen=True)
class Part:
    """One of a learner's formulas."""

    phrase: str
    formula: sp.Expr
    derived: bool
    """Whether it needs M to be the learner's own loss bound."""


@dataclass(frozen=True)
class Stated:
    """What the theorem of a record says."""

    record: Bound | Learner
    scopes: tuple[Scope, ...]
    """Its trust as it is stated, and then any better one that some learners have."""
    remarks: tuple[str, ...]
    """Why it is only cited or unchecked, if it is."""
    gap: sp.Expr | None
    """A bound's, with the formulas of the one learner that it is for."""
    parts: list[Part]
    terms: list[Quantity]
    """Those of our own constants of a learner that it uses."""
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


def stated(record: Bound | Learner, library: Library) -> Stated:
    statements = library.statements_of(record)
    owners = library.learners_for(record) if isinstance(record, Bound) and record.only_for else []
    owner = next(iter(owners), None)
    records = [record, *filter(None, [owner])]
    requires = record.requires if isinstance(record, Bound) and not owner else ()
    conditions = tuple(each for one in records for each in one.conditions)
    symbols = sp.Tuple(*(each.formula for each in statements), *conditions).free_symbols
    shared = [QUANTITIES[symbol.name] for symbol in (lam, kappa, B) if symbol in symbols]
    own = [each for one in records for each in one.parameters]
    provides = {name.removesuffix(DERIVED) for name in record.provides} if isinstance(record, Learner) else ()
    terms = [each for each in _TERMS if each in requires or each.name in provides]
    # A proof says exactly what it takes a required quantity to bound.
    exact = proof.glossary if requires and (proof := statements[0].proof) else {}
    required = (each for each in requires if isinstance(each, Quantity) and each not in terms)
    meanings = {each.symbol: each.meaning for each in (*shared, *own)}
    meanings |= {each.symbol: exact.get(each.symbol, each.meaning) for each in required}
    assumptions = [each for one in records for each in one.assumptions]
    named = {m, M, delta, beta, beta_fewer, *(each.symbol for each in terms)}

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
        scopes if isinstance(record, Bound) else (Scope(standing(statements).trust),),
        tuple(remarks),
        gap_of(record, owner) if isinstance(record, Bound) else None,
        [_part(each) for each in statements] if isinstance(record, Learner) else [],
        terms,
        meanings,
        conditions,
        tuple(dict.fromkeys(assumptions)),
        list(further.values()),
        [each for each in requires if isinstance(each, str)],
        M in symbols,
        LEAST_SQUARES in requires or bool({SHIFT, SPREAD} & {*terms}),
        LEAST_SQUARES in requires,
    )


def _part(statement: Statement) -> Part:
    phrase = statement.phrase.removesuffix(DERIVED.replace("_", " "))
    return Part(phrase, statement.formula, phrase != statement.phrase)


def _explained(statement: Statement, steps: list[Step], known: set[sp.Symbol]) -> dict[sp.Symbol, str]:
    """Return the proof's meaning for each symbol in `steps` that is not among the `known`."""
    glossary = {s.name: words for s, words in statement.proof.glossary.items()} if statement.proof else {}
    new = sp.Tuple(*(step.statement for step in steps)).free_symbols - known
    return {symbol: glossary[symbol.name] for symbol in sp.ordered(new) if glossary.get(symbol.name)}


def theorem(record: Bound | Learner, notation: Mapping[str, str]) -> str:
    return snippet("theorem.tex", notation, stated=stated(record, builtin()))
