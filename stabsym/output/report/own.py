"""What the report finds out about the bounds, learners and derivations of a user's theory files."""

from dataclasses import dataclass
from typing import Any

from stabsym.core.errors import InputError
from stabsym.core.greek import letter
from stabsym.falsifier.listing import claims_about
from stabsym.falsifier.results import Finding, Verification
from stabsym.output.proofs.prove import Proofs
from stabsym.output.proofs.writeup import verdict
from stabsym.proof.checker import CheckedDerivation
from stabsym.solving.posing import ask, pose
from stabsym.solving.solution import DEFAULT_DIGITS, Solution, shown_value
from stabsym.solving.solve import solve_one
from stabsym.theory.library import Library, builtin
from stabsym.theory.records import Bound, Learner
from stabsym.theory.trust import Trust, standing

USUAL = {"epsilon": "0.1", "delta": "0.05", "lambda": "0.1", "kappa": 1, "M": 1}


@dataclass(frozen=True)
class OwnRecord:
    record: Bound | Learner
    trust: Trust
    size: Solution | str
    """Its sample size in the usual setting, or why it has none there."""

    @property
    def outcome(self) -> str:
        if isinstance(self.size, str):
            return self.size
        if self.size.best.safe is None:
            return self.size.guarantee
        window = f", up to {self.size.window[1]:,}" if self.size.window else ""
        way = f" by {self.size.bound}" if isinstance(self.record, Learner) else ""
        way += f" for {self.size.learner.name}" if self.size.learner not in (None, self.record) else ""
        given = ", ".join(f"{letter(name)} = {value}" for name, value in self.size.given.items())
        return f"It needs {shown_value(self.size.best)} points{window}{way}, at {given}."


@dataclass(frozen=True)
class OwnTheory:
    records: tuple[OwnRecord, ...]
    claims: tuple[Finding, ...]
    derivations: tuple[CheckedDerivation, ...]

    def sentences(self) -> list[str]:
        verdicts = sorted({each.verdict for each in self.claims})
        claims = {word: ", ".join(c.name for c in self.claims if c.verdict == word) for word in verdicts}
        return [
            *(f"{each.record.name} ({each.trust}): {each.outcome}" for each in self.records),
            *(f"{word.capitalize()} in the search: {names}." for word, names in claims.items()),
            *(f"The derivation {each.derivation.name}: {verdict(each)}." for each in self.derivations),
        ]

    def to_dict(self) -> dict[str, Any]:
        return {
            "records": [
                {
                    "name": each.record.name,
                    "trust": str(each.trust),
                    "sample_size": None if isinstance(each.size, str) else each.size.to_dict(),
                    "reason": each.size if isinstance(each.size, str) else None,
                }
                for each in self.records
            ],
            "claims": [each.name for each in self.claims],
            "derivations": [each.derivation.name for each in self.derivations],
        }


def own_theory(library: Library, proofs: Proofs, verification: Verification) -> OwnTheory | None:
    """Gather the findings on the user's theory, or return None if there is only the built-in one."""
    if library is builtin():
        return None
    records: list[Bound | Learner] = [*library.bounds.values(), *library.learners.values()]
    claims = claims_about(library).keys() - claims_about(builtin()).keys()
    derivations = library.derivations.keys() - builtin().derivations.keys()
    return OwnTheory(
        tuple(
            OwnRecord(record, standing(library.statements_of(record)).trust, _size(record, library))
            for record in records
            if not builtin().holds(record)
        ),
        tuple(each for each in verification.claims if each.name in claims),
        tuple(each for each in proofs.derivations if each.derivation.name in derivations),
    )


def _size(record: Bound | Learner, library: Library) -> Solution | str:
    try:
        bound, learner = _pair(record, library)
        question = pose("m", USUAL, bound, learner, theory=library)
        defaults = {symbol.name for symbol in question.defaults()}
        if lacking := sorted(question.needed() - {"m", *USUAL, *defaults}):
            return f"Its sample size depends on {', '.join(lacking)}, which stabsym solve takes."
        given = {name: value for name, value in USUAL.items() if name in {*question.mentioned(), "M"}}
        return solve_one(ask("m", given, bound, learner, theory=library), given, DEFAULT_DIGITS)
    except InputError as error:
        return f"It has no sample size in this setting. {error}"


def _pair(record: Bound | Learner, library: Library) -> tuple[Bound | None, Learner | None]:
    """Pair a bound with the first learner that meets it, and a learner with None, for the best bound."""
    if isinstance(record, Learner):
        return None, record
    learners = library.learners_for(record)
    return record, learners[0] if learners and learners[0] is not library.learner() else None
