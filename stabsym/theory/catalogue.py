"""Every bound and learner. A line here puts one in every command, report and page."""

from collections.abc import Callable
from functools import cache
from pkgutil import resolve_name
from typing import Any

from stabsym.proof.derivation import Derivation
from stabsym.theory.records import Bound, Learner

_BOUNDS = (
    "eq9:EQ9",
    "eq10:EQ10",
    "eq4:EQ4",
    "eq5:EQ5",
    "mcdiarmid:MCDIARMID",
    "be2002:BE2002",
    "second_moment:SECOND_MOMENT",
    "bkz2020:BKZ2020",
    "loo:LOO",
    "expectation:EXPECTATION",
)
_LEARNERS = (
    "ridge:RIDGE",
    "lipschitz:SVM",
    "lipschitz:SVR",
    "lipschitz:LOGISTIC",
    "descent:GRADIENT_DESCENT",
    "descent:SGD",
)


def _load(package: str, entries: tuple[str, ...]) -> dict[str, Any]:
    records = (resolve_name(f"stabsym.theory.{package}.{entry}") for entry in entries)
    return {record.name: record for record in records}


BOUNDS: dict[str, Bound] = _load("bounds", _BOUNDS)
LEARNERS: dict[str, Learner] = _load("learners", _LEARNERS)


@cache
def derivations() -> dict[str, Derivation]:
    """The derivations of the learners, the bounds and the certificate, each after the lemmas it recalls."""
    from stabsym.theory.bounds import certificate
    from stabsym.theory.lemmas.leave_one_out import theorem_c
    from stabsym.theory.losses import LOSSES

    builders: list[Callable[[], Derivation]] = [
        *(derive for learner in LEARNERS.values() for derive in learner.derivations),
        *(bound.derive for bound in BOUNDS.values() if bound.derive),
        *(loss.derive for loss in LOSSES.values()),
        theorem_c,
        certificate.derive,
    ]
    found: dict[str, Derivation] = {}

    def add(derivation: Derivation) -> None:
        for step in derivation.steps:
            if step.lemma:
                add(step.lemma)
        found[derivation.name] = derivation

    for build in builders:
        add(build())
    return found
