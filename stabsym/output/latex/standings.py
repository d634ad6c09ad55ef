"""The standing of a theorem as it is printed, which may be more general than what Coq has proved."""

from dataclasses import dataclass
from functools import cache

from stabsym.proof.derivation import Derivation
from stabsym.theory.lemmas.betting import CHARGE
from stabsym.theory.quantities import Quantity
from stabsym.theory.records import Bound
from stabsym.theory.statements import Statement
from stabsym.theory.trust import CHECK_SECONDS, Standing, Trust, coq_ledger, standing, without_coq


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
