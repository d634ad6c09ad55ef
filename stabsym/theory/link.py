"""The derivation that leads from a proof to a record's own formula.

It assumes what the record grants, recalls the proof, adds up its failure probabilities and concludes the
formula. Whatever else would let a proof say less than the record does becomes a step that is plainly false.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import sympy as sp
from sympy.logic.boolalg import Boolean

from stabsym.core.notation import text
from stabsym.proof.derivation import Derivation, Rule, Step
from stabsym.theory import setting
from stabsym.theory.quantities import m

if TYPE_CHECKING:
    from stabsym.theory.statements import Statement

_OUTCOMES = {symbol.name for symbol in setting.OUTCOMES}


@dataclass(frozen=True)
class Link:
    statement: "Statement"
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
        """Hypotheses in the proof's own symbols. Any other must follow from what the record grants."""
        return {
            part: step.why
            for step in self.proof.hypotheses
            for part in sp.ordered(sp.And.make_args(step.statement.xreplace(self._renaming)))
            if part.free_symbols - set(self._fixed.values()) and not part.has(*self._subject.free_symbols)
        }

    def _objections(self) -> Iterator[str]:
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
                yield from (f"In {lemma.name}, {each}" for each in self._misuses(step, lemma.vouched))
        chances = sp.Tuple(*(each for chances in proof.steps[-1].events.values() for each in chances))
        for name in self._unsteady(chances):
            yield f"A failure probability depends on {name}, which may depend on the sample."
        if self._further and self._narrows():
            listed = ", ".join(map(text, self._further))
            yield f"The hypotheses {listed} together rule out cases that the record allows."

    def _misuses(self, step: Step, vouched: set[sp.Symbol]) -> Iterator[str]:
        """Where a result is given out as one about another size, learner or quantity."""
        source = step.lemma.name if step.lemma else step.theorem
        replaced = [symbol for symbol in step.reread if symbol not in vouched]
        if step.rule is Rule.APPLICATION and _OUTCOMES & {s.name for s in step.statement.free_symbols}:
            replaced += step.where
        for symbol in replaced:
            value = text(step.where[symbol])
            yield f"{source} is used with {value} for {symbol.name}, which is not ours to choose."
        for name in self._unsteady(sp.Tuple(*step.steady)):
            yield f"{source} needs a constant, and {name} may depend on the sample. Use the record's symbols."

    def _unsteady(self, values: sp.Tuple) -> list[str]:
        """Only the record's own quantities are known to be the same for every sample."""
        return sorted(s.name for s in values.free_symbols if s.name in _OUTCOMES or s.name not in self._fixed)

    def _narrows(self) -> bool:
        """As `beta <= t` and `t <= 1/1000` do, though each has a symbol of the proof's own."""
        from stabsym.proof.checker import narrows  # Z3 would slow every command.

        ranges = setting.begin("", "")
        ranges.domain |= {p.symbol: p.domain for p in self.statement.record.parameters}
        return narrows(ranges, self.statement.hypotheses, list(self._further), set(self._fixed.values()))
