"""What `prove` returns."""

from dataclasses import dataclass
from typing import Any

from stabsym.core.markdown import words
from stabsym.core.notation import text
from stabsym.core.result import Result
from stabsym.core.terminal import columns, section
from stabsym.output.proofs.coq import CoqProofs
from stabsym.output.proofs.verdicts import CheckedStatement, is_wholly_proved, trouble, trust_of, verdict
from stabsym.output.proofs.writeup import markdown, plain_steps
from stabsym.proof.checker import CheckedDerivation, Status
from stabsym.proof.derivation import Rule
from stabsym.theory.trust import Trust, weakest

_DETAILED = 3
"""Up to this many derivations print with their steps."""
_LISTED = 12
"""Up to this many statements print with their standing. Of more, only the cited and unchecked do."""


@dataclass(frozen=True, eq=False)
class Proofs(Result):
    derivations: tuple[CheckedDerivation, ...]
    command: tuple[str, ...]
    coq: CoqProofs | None = None
    statements: tuple[CheckedStatement, ...] = ()
    """The formulas of the bounds and learners."""
    demanded: bool = False
    """Whether they were asked for by name, so that a missing derivation is a failure."""

    @property
    def proved(self) -> bool:
        """Whether no step failed, under hypotheses that can hold together. `trust` says what that is worth.

        A record's derivation must conclude its formula. If Coq ran, it must have accepted its proofs too.
        """
        linked = all(each.link.holds if each.link else not self.demanded for each in self.statements)
        return all(each.holds for each in self.derivations) and linked and (not self.coq or self.coq.proved)

    @property
    def trust(self) -> Trust:
        """That of the weakest result. A derivation of a record's formula is worth what that formula is."""
        of_records = {each.statement.proof for each in self.statements}
        levels = [each.standing.trust for each in self.statements]
        levels += [trust_of(c) for c in self.derivations if c.derivation not in of_records or not c.holds]
        return weakest([*levels, Trust.ALGEBRA if self.coq and not self.coq.proved else Trust.COQ])

    @property
    def cited(self) -> tuple[str, ...]:
        return tuple(
            sorted({name for checked in self.derivations for name in checked.cited}, key=str.casefold)
        )

    @property
    def shown_statements(self) -> list[CheckedStatement]:
        are_few = len(self.statements) <= _LISTED
        return [each for each in self.statements if are_few or not each.standing.trust.is_checked]

    def to_dict(self) -> dict[str, Any]:
        return {
            "trust": str(self.trust),
            "derivations": list(map(_record, self.derivations)),
            "statements": [
                {
                    "name": each.statement.name,
                    "formula": text(each.statement.formula),
                    "derivation": each.statement.proof and each.statement.proof.name,
                    "trust": str(each.standing.trust),
                    "reason": each.reason,
                    "caveats": list(each.standing.caveats),
                }
                for each in self.statements
            ],
            "cited": list(self.cited),
            "coq": self.coq and self.coq.to_dict(),
        }

    def __repr__(self) -> str:
        return f"<Proofs: {self.summary}>"

    def __str__(self) -> str:
        if len(self.derivations) <= _DETAILED:
            blocks = list(map(plain_steps, self.derivations))
        else:
            rows = [("derivation", "status", "trust", "")]
            rows += [
                (c.derivation.name, verdict(c), trust_of(c), c.derivation.title) for c in self.derivations
            ]
            blocks = [columns(rows), *(plain_steps(each) for each in self.derivations if trouble(each))]
        if self.cited:
            blocks.append(section("On trust, as is the way that each is used", self.cited))
        if self.shown_statements:
            blocks.append(section("Formulas", map(_standing, self.shown_statements)))
        return "\n\n".join([*blocks, self.summary, *([str(self.coq)] if self.coq else [])])

    def _repr_markdown_(self) -> str:
        closing = [*map(_standing, self.shown_statements), self.summary, self.coq.summary if self.coq else ""]
        return "\n\n".join([*map(markdown, self.derivations), *map(words, filter(None, closing))])

    @property
    def summary(self) -> str:
        whole = sum(map(is_wholly_proved, self.derivations))
        counts = {
            "proved": whole,
            "with the algebra checked and steps on trust": sum(c.holds for c in self.derivations) - whole,
            "refuted": sum(each.status is Status.REFUTED for each in self.derivations),
            "unknown": sum(each.status is Status.UNKNOWN for each in self.derivations),
        }
        listed = ", ".join(f"{number} {kind}" for kind, number in counts.items() if number)
        return f"Derivations: {listed or 'none'}. Trust: {self.trust}."


def count(checked: CheckedDerivation, status: Status) -> int:
    """Of its own steps, without the lemmas that it recalls."""
    return sum(found.status is status for step, found in checked.verdicts.items() if step.lemma is None)


def _standing(each: CheckedStatement) -> str:
    remarks = [each.reason] if each.reason else each.standing.caveats
    return " ".join([f"{each.statement.description}: {each.standing.trust}.", *remarks])


def _record(checked: CheckedDerivation) -> dict[str, Any]:
    derivation = checked.derivation
    number = {step: index for index, step in enumerate(derivation.steps, 1)}
    return {
        "name": derivation.name,
        "title": derivation.title,
        "status": str(checked.status),
        "trust": str(trust_of(checked)),
        "reason": trouble(checked),
        "conclusion": text(derivation.conclusion),
        "fails": text(derivation.fails),
        "on_trust": len(derivation.on_trust),
        "suppositions": list(derivation.suppositions),
        "hypotheses": [
            {"number": number[step], "statement": text(step.statement)}
            for step in derivation.steps
            if step.rule is Rule.HYPOTHESIS
        ],
        "steps": [
            {
                "number": number[step],
                "rule": str(step.rule),
                "statement": text(step.statement),
                "status": str(found.status),
                "uses": [number[used] for used in step.uses],
                "theorem": str(step.theorem) or None,
                "fails": text(step.fails),
                "witness": found.witness or None,
            }
            for step, found in checked.verdicts.items()
        ],
        "cited": list(checked.cited),
    }
