"""What a record claims, and the derivation that ties a proof to that claim.

A proof counts only if it concludes the record's own formula, from hypotheses that the record grants.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

import sympy as sp
from sympy.logic.boolalg import Boolean

from stabsym.core.errors import InputError
from stabsym.core.notation import text
from stabsym.core.sentences import marked
from stabsym.proof.derivation import Derivation, Rule, Step
from stabsym.proof.digests import digest
from stabsym.theory import setting
from stabsym.theory.averaging import origin_of
from stabsym.theory.kinds import REMOVING, Gap, Stability
from stabsym.theory.lemmas.geometry import BOUNDED
from stabsym.theory.pairing import gap_of
from stabsym.theory.quantities import M, beta, beta_fewer, delta, lam, m
from stabsym.theory.records import Bound, Learner, Proof

LOSS_BOUND = "loss_bound"
GIVEN = "your β"
"""The name of the learner that is known only by a formula for β."""
REMOVAL = marked("Removing a point drops its term from the mean loss, and keeps the factor $1/m$.")
_SUBJECTS = {
    Gap.TRAINING: setting.X,
    Gap.LEAVE_ONE_OUT: setting.X_loo,
    Gap.EXPECTED: setting.mu_X,
    Gap.ERROR_RATE: setting.X_err,
    Stability.REPLACE_ONE: setting.replaced,
    Stability.REMOVE_ONE: setting.removed,
    Stability.MEAN_SQUARE: sp.sqrt(setting.mean_square),
    Stability.IN_EXPECTATION: abs(setting.averaged),
    Stability.HYPOTHESIS: setting.fresh_change,
    Stability.POINTWISE: setting.own_change,
    Stability.ON_AVERAGE: setting.own_gain,
    LOSS_BOUND: setting.loss,
}
_PROVIDED = {limit.name: bounded for limit, bounded in BOUNDED.items()}


@dataclass(frozen=True, eq=False)
class Statement:
    """If the `hypotheses` hold, `subject` is at most `formula`. Any of the `proofs` may show it."""

    name: str
    description: str
    """Such as "The loss bound of svm"."""
    record: Bound | Learner
    hypotheses: tuple[Boolean, ...]
    subject: sp.Expr | None
    """None for a quantity of the user's own that a learner provides, which has no symbol of ours."""
    formula: sp.Expr
    proofs: tuple[Proof, ...]
    in_words: tuple[str, ...] = ()
    """The hypotheses that are sentences."""
    fails: sp.Expr = sp.S.Zero
    """The probability with which it may be false."""
    phrase: str = ""
    """For a learner, what the formula is, such as "loss bound"."""
    needs_derived_loss_bound: bool = False
    """Whether the formula holds only where M is the learner's own loss bound."""

    @cached_property
    def digest(self) -> str:
        """A hash that changes with anything that the statement says."""
        record = self.record
        if isinstance(record, Bound):
            required = (each.symbol for each in record.required_quantities)
            terms: list[object] = [*required, record.only_for]
        else:
            terms = [sorted(record.provides.items()), sorted(record.sharper.items())]
        domains = [parameter.domain for parameter in record.parameters]
        claim = (self.subject, self.formula, self.fails)
        return digest(self.name, claim, self.hypotheses, domains, terms, self.in_words)

    @property
    def proof(self) -> Derivation | None:
        """The one of the `proofs` that bears on the statement."""
        return self._link.proof if self._link else None

    @property
    def link(self) -> Derivation | None:
        """The derivation that recalls the proof and concludes the statement; None if no proof bears on it."""
        return self._link.derivation if self._link else None

    @property
    def further_hypotheses(self) -> list[Step]:
        """What the proof assumes beyond the record. Nobody can check that but the user."""
        steps = self.link.hypotheses if self.link else []
        return [step for step in steps if step.statement not in self.hypotheses]

    @cached_property
    def _link(self) -> Link | None:
        links = [Link(self, built(proof)) for proof in self.proofs]
        if isinstance(self.record, Bound):  # Its one derivation is meant for it, whatever that concludes.
            return next(iter(links), None)
        bearing = (link for link in links if link.concluded is not None)
        return max(bearing, key=lambda link: link.is_exact, default=None)


def built(proof: Proof) -> Derivation:
    """Call a proof's function, and check that it returns a Derivation."""
    if not isinstance(derivation := proof(), Derivation):
        raise InputError(f"A proof gave {derivation!r}. Its function must return a Derivation.")
    return derivation


@lru_cache(maxsize=256)
def of_bound(bound: Bound, learner: Learner | None = None) -> Statement:
    """Return what a bound claims. If it is for one `learner` alone, that learner's formulas are put in."""
    hypotheses = [m >= bound.least_m, setting.loss <= M, *bound.conditions]
    if bound.needs is Stability.MEAN_SQUARE:
        hypotheses += [setting.mean_square <= beta**2, setting.mean_square_fewer <= beta_fewer**2]
    else:
        hypotheses += (_SUBJECTS[kind] <= symbol for symbol, kind in bound.stabilities.items())
    formula, proofs = gap_of(bound, learner), (bound.derive,) if bound.derive else ()
    properties = (each.meaning for each in bound.required_properties)
    return Statement(
        bound.name,
        f"The bound {bound.name}",
        bound,
        tuple(hypotheses),
        _SUBJECTS[bound.measures],
        formula,
        proofs,
        in_words=(*bound.assumptions, *properties, *(_in_words(learner) if learner else ())),
        fails=sp.S.Zero if bound.measures is Gap.EXPECTED else delta,
    )


def _in_words(learner: Learner) -> tuple[str, ...]:
    return *learner.assumptions, *(each.meaning for each in learner.all_properties)


@lru_cache(maxsize=256)
def of_learner(learner: Learner, part: str, derived: bool = False) -> Statement:
    """Return one of a learner's claims.

    `part` is a kind of stability that it states, LOSS_BOUND, or the name of a formula that it provides.
    With `derived`, it is the sharper formula, which holds where M is its own loss bound.
    """
    formula = getattr(learner, part) if part in _SUBJECTS else learner.formula_for(part, derived)
    hypotheses = (m >= 1, *(() if part == LOSS_BOUND else [setting.loss <= M]), *learner.conditions)
    name = f"{learner.name}-{part}{'-derived' * derived}".replace("_", "-")
    phrase = part.phrase if isinstance(part, Stability) else part.replace("_", " ")
    owner = "that you gave" if learner.name == GIVEN else f"of {learner.name}"
    description = f"The {phrase}{' derived' * derived} {owner}"
    subject, proofs = (_SUBJECTS | _PROVIDED).get(part), learner.derivations
    return Statement(
        name,
        description,
        learner,
        hypotheses,
        subject,
        formula,
        proofs,
        _in_words(learner),
        phrase=phrase,
        needs_derived_loss_bound=derived,
    )


def theorem_of(learner: Learner) -> tuple[Statement, ...]:
    """Return each kind of stability that a learner states, and its loss bound."""
    return tuple(of_learner(learner, p) for p in (*Stability, LOSS_BOUND) if getattr(learner, p) is not None)


def kinds_among(claimed: Iterable[Statement]) -> dict[Stability, Statement]:
    """Return those of a learner's statements that give a stability, by its kind."""
    return {kind: each for each in claimed for kind in Stability if each.subject == _SUBJECTS[kind]}


def conventions(claimed: Iterable[Statement]) -> tuple[str, ...]:
    """Say what a removal means, where a β depends on it. A mean over m − 1 points can move twice as far."""
    removals = (each for kind, each in kinds_among(claimed).items() if kind in REMOVING)
    return (REMOVAL,) if any(each.formula.has(lam) for each in removals) else ()


def all_of_learner(learner: Learner) -> Iterator[Statement]:
    yield from theorem_of(learner)
    for name in learner.provides:
        yield of_learner(learner, name)
        if name in learner.sharper:
            yield of_learner(learner, name, derived=True)


def behind(bound: Bound, learner: Learner | None, derived: bool = False) -> Iterator[Statement]:
    """Yield what an answer rests on: the bound's statement, and each that it takes from the learner."""
    yield of_bound(origin_of(bound), learner if bound.only_for else None)
    if learner:
        stated = (each for kind in bound.stabilities.values() for each in learner.stated(kind))
        yield from (of_learner(learner, each) for each in dict.fromkeys(stated))
        for name in (each.name for each in bound.required_quantities if each.name in learner.provides):
            sharper = derived and name in learner.sharper
            yield of_learner(learner, name, derived=True) if sharper else of_learner(learner, name)


_OUTCOMES = {symbol.name for symbol in setting.OUTCOMES}


@dataclass(frozen=True)
class Link:
    """The derivation that leads from a proof to a statement's own formula.

    It assumes what the record grants, recalls the proof, adds up its failure probabilities and concludes the
    formula. Whatever else would let a proof say less than the record does becomes a plainly false step.
    """

    statement: Statement
    proof: Derivation

    @cached_property
    def concluded(self) -> sp.Expr | None:
        """What the proof bounds, if that can be the statement's subject."""
        conclusion = self.proof.conclusion.xreplace(self._renaming)
        if not isinstance(conclusion, sp.Le | sp.Lt | sp.Ge | sp.Gt):
            return None
        left, ours = conclusion.lts, self.statement.subject
        if ours is not None:
            return ours if left.free_symbols == ours.free_symbols else None
        bare = left.args[0] if isinstance(left, sp.Abs) else left
        return left if bare.is_Symbol and bare.name not in self._fixed and self.is_exact else None

    @cached_property
    def is_exact(self) -> bool:
        """Whether the proof ends in the statement's very formula."""
        limit = self.proof.conclusion.xreplace(self._renaming).gts
        return bool(limit == self.statement.formula or sp.expand(limit - self.statement.formula) == 0)

    @cached_property
    def derivation(self) -> Derivation:
        statement, proof = self.statement, self.proof
        d = setting.begin(
            f"{statement.name}-formula", f"That {proof.name} proves the formula of {statement.name}"
        )
        if objection := next(self._objections(), None):
            d.show(sp.false, why=objection)
            return d
        d.domain |= {p.symbol: p.domain for p in statement.record.parameters if p.domain != sp.true}
        granted = [d.assume(each, f"Part of {statement.name}.") for each in statement.hypotheses]
        granted += [d.assume(each, why) for each, why in self._further.items()]
        recalled = d.recall(proof, *granted, where=self._renaming)
        if recalled.events:
            why = (
                f"The proof spends {text(recalled.fails)}, and the statement allows {text(statement.fails)}."
            )
            d.show(sp.Le(recalled.fails, statement.fails, evaluate=False), *granted, why=why)
        d.show(sp.Le(self._subject, statement.formula, evaluate=False), recalled, *granted)
        return d

    @cached_property
    def _fixed(self) -> dict[str, sp.Symbol]:
        """The symbols whose meaning the proof cannot choose, by name."""
        own = (parameter.symbol for parameter in self.statement.record.parameters)
        stated = sp.Tuple(self.statement.formula, self.statement.subject or 0).free_symbols
        return {s.name: s for s in (*setting.MEANINGS, *stated, *own)}

    @cached_property
    def _renaming(self) -> dict[sp.Symbol, sp.Symbol]:
        return {s: self._fixed[s.name] for s in self.proof.symbols if self._fixed.get(s.name, s) != s}

    @property
    def _subject(self) -> sp.Expr:
        return self.statement.subject if self.concluded is None else self.concluded

    @cached_property
    def _further(self) -> dict[Boolean, str]:
        """The proof's hypotheses in its own symbols, with reasons. The record must grant any other."""
        return {
            part: step.why
            for step in self.proof.hypotheses
            for part in sp.ordered(sp.And.make_args(step.statement.xreplace(self._renaming)))
            if part.free_symbols - set(self._fixed.values()) and not part.has(*self._subject.free_symbols)
        }

    def _objections(self) -> Iterator[str]:
        """Yield each reason why the proof says less than the statement does, however sound its steps."""
        statement, proof = self.statement, self.proof
        for parameter in statement.record.parameters:
            if parameter.name in _OUTCOMES:
                yield f"In a proof, {parameter.name} has a meaning of its own. Rename the parameter."
        if proof.steps[-1].rule in (Rule.CITATION, Rule.ARGUMENT):
            yield f"{proof.name} takes its conclusion on trust, so there is nothing to check."
        if self.concluded is None:
            yield (
                f"{proof.name} concludes {text(proof.conclusion)}, which does not give it. "
                f"End with a bound on the shared symbol {text(statement.subject)}."
            )
        for sentence in proof.suppositions:
            if sentence not in statement.in_words:
                yield f"{proof.name} supposes {sentence!r}. Add that to the assumptions of the record."
        whole = {m, *(parameter.symbol for parameter in statement.record.parameters if parameter.whole)}
        for symbol, ours in self._renaming.items():
            if symbol.is_even is not None or symbol.is_prime or (symbol.is_rational and ours not in whole):
                yield f"{proof.name} declares {symbol.name} to be a special kind of number. Make it real."
        for lemma in proof.with_lemmas():
            for step in lemma.steps:
                yield from (f"In {lemma.name}, {each}" for each in self._misuses(step, lemma.substitutable))
        chances = sp.Tuple(*(each for chances in proof.steps[-1].events.values() for each in chances))
        for name in self._possibly_random(chances):
            yield f"A failure probability depends on {name}, which may depend on the sample."
        if self._further and self._narrows():
            listed = ", ".join(map(text, self._further))
            yield f"The hypotheses {listed} together rule out cases that the record allows."

    def _misuses(self, step: Step, substitutable: set[sp.Symbol]) -> Iterator[str]:
        """Yield each way in which a step passes a result off as one about another size or learner."""
        source = step.lemma.name if step.lemma else step.theorem
        replaced = [symbol for symbol in step.reinterpreted if symbol not in substitutable]
        if step.rule is Rule.APPLICATION and _OUTCOMES & {s.name for s in step.statement.free_symbols}:
            replaced += step.where
        for symbol in replaced:
            value = text(step.where[symbol])
            yield f"{source} is used with {value} for {symbol.name}, which is not ours to choose."
        for name in self._possibly_random(sp.Tuple(*step.nonrandom)):
            yield f"{source} needs a constant, and {name} may depend on the sample. Use the record's symbols."

    def _possibly_random(self, values: sp.Tuple) -> list[str]:
        """Name the symbols that may depend on the sample: all but the record's own quantities."""
        return sorted(s.name for s in values.free_symbols if s.name in _OUTCOMES or s.name not in self._fixed)

    def _narrows(self) -> bool:
        """Whether the further hypotheses rule out cases of the record's, as `beta <= t` and `t <= 1` do."""
        from stabsym.proof.checker import narrows  # Z3 would slow every command.

        ranges = setting.begin("", "")
        ranges.domain |= {p.symbol: p.domain for p in self.statement.record.parameters}
        return narrows(ranges, self.statement.hypotheses, list(self._further), set(self._fixed.values()))
