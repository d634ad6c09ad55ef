"""What a check is worth, in words that never say more than was checked."""

from dataclasses import dataclass

import sympy as sp

from stabsym.core.notation import text
from stabsym.proof.checker import CheckedDerivation, Status
from stabsym.proof.derivation import Rule, Step
from stabsym.theory.statements import Statement
from stabsym.theory.trust import Standing, Trust, is_proved_in_coq, own_steps


@dataclass(frozen=True)
class CheckedStatement:
    """A formula of a bound or a learner, and whether its derivation concludes it."""

    statement: Statement
    link: CheckedDerivation | None
    """None if it has no derivation."""
    standing: Standing

    @property
    def reason(self) -> str | None:
        """Why it is unchecked, if it is."""
        if self.link is None:
            subject = self.statement.subject
            cure = "" if subject is None else f" One counts only if it ends with a bound on {text(subject)}."
            return f"No derivation concludes it.{cure if self.statement.proofs else ''}"
        link, proof = self.link, self.statement.proof
        assert proof is not None
        failed = [(s, v) for s, v in link.verdicts.items() if v.status in (Status.REFUTED, Status.UNKNOWN)]
        if not failed:
            return trouble(link)
        step, verdict = failed[0]
        if step.lemma and not verdict.obligation:
            return f"Its derivation, {proof.name}, fails."
        if verdict.status is Status.UNKNOWN:
            return f"Z3 could not decide whether {proof.name} gives it. End {proof.name} with that formula."
        example = f" They differ at {_listed(verdict.witness)}." if verdict.witness else ""
        if step.lemma:
            needs = "; ".join(map(text, step.owed))
            return f"{proof.name} needs {needs}, which the record does not grant.{example}"
        return (
            step.why or f"{proof.name} concludes {text(proof.conclusion)}, which does not give it.{example}"
        )


def trust_of(checked: CheckedDerivation) -> Trust:
    derivation = checked.derivation
    if not checked.holds or derivation.steps[-1].rule in (Rule.CITATION, Rule.ARGUMENT):
        return Trust.UNCHECKED
    if is_proved_in_coq(derivation):
        return Trust.COQ
    return Trust.CITED if own_steps(derivation) else Trust.ALGEBRA


def is_wholly_proved(checked: CheckedDerivation) -> bool:
    return checked.holds and not checked.derivation.on_trust


def verdict(checked: CheckedDerivation) -> str:
    """It says "proved" only where nothing is on trust."""
    if is_wholly_proved(checked) or not checked.holds:
        return str(checked.status)
    if trust_of(checked) is Trust.UNCHECKED:
        return "its conclusion is on trust"
    count = len(checked.derivation.on_trust)
    return f"algebra checked, {count} step{'' if count == 1 else 's'} on trust"


def trouble(checked: CheckedDerivation) -> str | None:
    """Why the derivation does not hold, if it does not."""
    if checked.consistency is Status.REFUTED:
        return "The hypotheses and cited steps contradict each other, so they would prove anything."
    for step, found in checked.verdicts.items():
        number = checked.derivation.steps.index(step) + 1
        if found.status is Status.REFUTED and found.witness:
            return f"Step {number} does not follow. It fails, or is undefined, at {_listed(found.witness)}."
        if found.status is Status.REFUTED:
            return f"Step {number} is false" + (
                f": its lemma {step.lemma.name} is refuted." if step.lemma else "."
            )
        if found.status is Status.UNKNOWN:
            return f"Step {number} is neither proved nor refuted. Split it, or raise the time limit."
    if checked.consistency is Status.UNKNOWN:
        return "The hypotheses could not be shown to be consistent. Simplify them, or raise the time limit."
    return None


def justification(checked: CheckedDerivation, step: Step) -> str:
    """Such as "checked, from 2, 5"."""
    if step.rule is Rule.HYPOTHESIS:
        return "hypothesis"
    status = checked.verdicts[step].status
    how = {
        Rule.CITATION: f"cited: {step.theorem}",
        Rule.APPLICATION: f"applied: {step.theorem}",
        Rule.ARGUMENT: "argued, not checked",
        Rule.LEMMA: f"recalled: {step.lemma and step.lemma.name}",
    }.get(step.rule, "checked")
    parts = [str(status) if status in (Status.REFUTED, Status.UNKNOWN) else how]
    parts += [f"on trust with {text(step.where[symbol])} for {symbol}" for symbol in step.reread]
    if step.rule is Rule.APPLICATION:
        parts += [f"on {text(count)} points" for count in step.where.values()]
    if used := sorted({checked.derivation.steps.index(earlier) + 1 for earlier in step.uses}):
        parts.append(f"from {', '.join(map(str, used))}")
    return ", ".join(parts) + (f"; fails with probability at most {text(step.fails)}" if step.events else "")


def conditions(checked: CheckedDerivation) -> list[sp.Basic]:
    """Those that the derivation's domain puts on its symbols."""
    derivation = checked.derivation
    return [derivation.domain[s] for s in sp.ordered(derivation.symbols) if s in derivation.domain]


def _listed(witness: dict[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in witness.items())
