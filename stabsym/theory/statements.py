"""What a record claims, and the derivation that ties a proof to that claim.

A proof counts only if it concludes the record's own formula, from hypotheses that the record grants.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

import sympy as sp
from sympy.logic.boolalg import Boolean

from stabsym.core.errors import InputError
from stabsym.proof.derivation import Derivation, Step
from stabsym.proof.digests import digest
from stabsym.theory import setting
from stabsym.theory.kinds import DERIVED, Gap, Stability
from stabsym.theory.lemmas.geometry import BOUNDED
from stabsym.theory.link import Link
from stabsym.theory.pairing import gap_of, parts_taken
from stabsym.theory.quantities import M, beta, beta_fewer, delta, m
from stabsym.theory.records import Bound, Learner, Proof

LOSS_BOUND = "loss_bound"
GIVEN = "your β"
"""The name of the learner that is known only by a formula for β."""
_SUBJECTS = {
    Gap.TRAINING: setting.X,
    Gap.LEAVE_ONE_OUT: setting.X_loo,
    Gap.EXPECTED: setting.mu_X,
    Stability.REPLACE_ONE: setting.replaced,
    Stability.REMOVE_ONE: setting.removed,
    Stability.MEAN_SQUARE: sp.sqrt(setting.mean_square),
    Stability.IN_EXPECTATION: abs(setting.averaged),
    LOSS_BOUND: setting.loss,
}
_PROVIDED = {limit.name + suffix: bounded for limit, bounded in BOUNDED.items() for suffix in ("", DERIVED)}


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

    @cached_property
    def digest(self) -> str:
        """A hash that changes with anything that the statement says."""
        record = self.record
        if isinstance(record, Bound):
            required = (each if isinstance(each, str) else each.symbol for each in record.requires)
            terms: list[object] = [*required, record.only_for]
        else:
            terms = [*sorted(record.provides.items())]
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
    if not isinstance(derivation := proof(), Derivation):
        raise InputError(f"A proof gave {derivation!r}. Its function must return a Derivation.")
    return derivation


@lru_cache(maxsize=256)
def of_bound(bound: Bound, learner: Learner | None = None) -> Statement:
    """For any learner or, where the bound is for one alone, with that learner's formulas put in."""
    hypotheses = [m >= bound.least_m, setting.loss <= M, *bound.conditions]
    if bound.needs is Stability.MEAN_SQUARE:
        hypotheses += [setting.mean_square <= beta**2, setting.mean_square_fewer <= beta_fewer**2]
    elif bound.needs is not None:
        hypotheses.append(_SUBJECTS[bound.needs] <= beta)
    formula, proofs = gap_of(bound, learner), (bound.derive,) if bound.derive else ()
    properties = (each for each in bound.requires if isinstance(each, str))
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
    return *learner.assumptions, *(name for name, value in learner.provides.items() if value is True)


@lru_cache(maxsize=256)
def of_learner(learner: Learner, part: str) -> Statement:
    """`part` is a kind of stability that it states, LOSS_BOUND, or the name of a formula that it provides."""
    formula = getattr(learner, part) if part in _SUBJECTS else learner.provides[part]
    hypotheses = (m >= 1, *(() if part == LOSS_BOUND else [setting.loss <= M]), *learner.conditions)
    name = f"{learner.name}-{part}".replace("_", "-")
    phrase = part.phrase if isinstance(part, Stability) else part.replace("_", " ")
    description = f"The {phrase} " + ("that you gave" if learner.name == GIVEN else f"of {learner.name}")
    subject, proofs = (_SUBJECTS | _PROVIDED).get(part), learner.derivations
    return Statement(
        name, description, learner, hypotheses, subject, formula, proofs, _in_words(learner), phrase=phrase
    )


def all_of_learner(learner: Learner) -> Iterator[Statement]:
    yield from (of_learner(learner, p) for p in (*Stability, LOSS_BOUND) if getattr(learner, p) is not None)
    yield from (of_learner(learner, name) for name, value in learner.provides.items() if value is not True)


def behind(bound: Bound, learner: Learner | None, derived: bool = False) -> Iterator[Statement]:
    """The bound, and each formula that it takes from the learner."""
    yield of_bound(bound, learner if bound.only_for else None)
    if learner and bound.needs and (stated := learner.stated(bound.needs)):
        yield of_learner(learner, stated[0])
        yield from (of_learner(learner, part) for part in parts_taken(bound, learner, derived).values())
