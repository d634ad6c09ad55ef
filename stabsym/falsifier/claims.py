"""What a claim is, and what it is about. `listing` has the claims themselves."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import sympy as sp

from stabsym.core.sentences import joined, marked
from stabsym.falsifier.measurements import Measurement
from stabsym.theory.kinds import Stability
from stabsym.theory.losses import Loss
from stabsym.theory.pairing import on_fewer_points
from stabsym.theory.quantities import M, Quantity, beta, beta_fewer, beta_h, lam, m
from stabsym.theory.records import Learner
from stabsym.theory.statements import REMOVAL

Definitions = tuple[tuple[sp.Symbol, sp.Expr], ...]
"""What symbols mean. Each may use the ones before."""


@dataclass(frozen=True)
class RidgeVariant:
    """Ridge as the certificate fits it: `clipped` and scored by that loss, and with a pilot sample."""

    clipped: Loss | None
    piloted: bool


@dataclass(frozen=True)
class RampScored:
    """A classifier with an intercept that minimises this `loss`, and is scored by the ramp."""

    loss: str


@dataclass(frozen=True)
class Subject:
    """An algorithm that a claim is about, and what the claim's symbols mean for it."""

    fit: object
    """Whatever `algorithms.algorithms_for` can run. None stands for any algorithm with a β of that `kind`."""
    learner: Learner | None = None
    definitions: Definitions = ()
    """The symbols' meanings when M is the learner's own loss bound."""
    given_loss: Definitions = ()
    """Their meanings when M is any bound on the losses that occur."""
    kind: Stability = Stability.REPLACE_ONE


@dataclass(frozen=True)
class Claim:
    """The `measurement` is at most `right`, for each of the subjects, where the assumptions hold."""

    name: str
    statement: str
    measurement: Measurement
    right: sp.Expr
    subjects: tuple[Subject, ...]
    least_m: int = 1
    assumptions: tuple[sp.Rel, ...] = ()
    unread: tuple[str, ...] = ()
    """Its assumptions in words, which a case may break without the search knowing."""
    obstacle: str = ""
    """Why it cannot be attacked, if it has no subject."""
    by_user: bool = False
    """Whether `right` is a user's restatement."""
    constant: str | None = None
    """A symbol of the right side whose least value is sought."""

    def conditions(self, subject: Subject) -> tuple[sp.Rel, ...]:
        """Return all that a case must meet, each with any lone symbol on its left."""
        enough = (sp.Ge(m, self.least_m),) if self.least_m > 1 else ()
        own = subject.learner.conditions if subject.learner else ()
        return tuple(map(symbol_first, (*enough, *self.assumptions, *own)))

    @property
    def shared_conditions(self) -> tuple[sp.Rel, ...]:
        """The conditions that every case meets, whichever its subject."""
        first, *others = map(self.conditions, self.subjects or [Subject(None)])
        return tuple(each for each in dict.fromkeys(first) if all(each in other for other in others))

    @property
    def setting(self) -> tuple[str, ...]:
        """Say what learner it is about, for a reader who does not know that learner by its name."""
        if general := next((each for each in self.subjects if each.fit is None), None):
            kind = general.kind.phrase
            return (marked("Let a learner have {kind} $β$, and let every loss lie in $[0, M]$.", kind=kind),)
        learners = list(dict.fromkeys(each.learner for each in self.subjects if each.learner))
        if learners[1:]:
            titles = joined([each.title or each.name for each in learners], "; or ")
            return (marked("Let the learner be {titles}, with its own constants.", titles=titles),)
        named = [marked("Let {name} be {title}.", name=e.name, title=e.title) for e in learners if e.title]
        removal = [REMOVAL] if self.measurement.removes and self.right.has(lam) else []
        return *named, *(words for each in learners for words in each.assumptions), *removal

    def mentions(self, subject: Subject) -> set[str]:
        """Return the symbols of the right side and of the conditions."""
        return names_in([self.right, *self.conditions(subject)]) - {self.constant}


@dataclass(frozen=True)
class CoverageClaim:
    """A certified model's true risk is at most `right`, with probability 1 − δ. `coverage` tests it."""

    name: str = "certificate-coverage"
    statement: str = "The (1 − δ)-quantile of a certified model's true risk"
    right: sp.Expr = sp.Symbol("bound", positive=True)  # noqa: RUF009 (a symbol is immutable)


def any_algorithm(kind: Stability, *more: Stability) -> Subject:
    """Return any algorithm with a β of these kinds. Remove-one stability gives several with one β."""
    same = ((beta_fewer, beta), *([(beta_h, beta)] if more else []))
    return Subject(None, None, same, same, Stability.REMOVE_ONE if more else kind)


def subject_of(learner: Learner, kind: Stability | None, provided: Sequence[Quantity] = ()) -> Subject:
    """Return the learner as a subject, with β of that kind and its formula for each provided Quantity."""
    stability = kind and learner.stability(kind)
    stable = [] if stability is None else [(beta, stability), (beta_fewer, on_fewer_points(stability))]
    fresh = learner.stability(Stability.HYPOTHESIS) if kind is Stability.POINTWISE else None
    stable += [] if fresh is None else [(beta_h, fresh)]
    given, derived = (
        [(each.symbol, learner.formula_for(each, own)) for each in provided] for own in (False, True)
    )
    ceiling = () if learner.loss_bound is None else ((M, learner.loss_bound),)
    return Subject(
        learner.fit, learner, (*ceiling, *stable, *derived), (*stable, *given), kind or Subject.kind
    )


def symbol_first(relation: sp.Rel) -> sp.Rel:
    """Turn `1 >= kappa` into `kappa <= 1`, and `sqrt(lambda) = kappa` into `kappa = sqrt(lambda)`."""
    left, right = relation.lhs, relation.rhs
    turn = right.is_Symbol and (left.is_number or (relation.is_Equality and not left.is_Symbol))
    return relation.reversed if turn else relation


def names_in(formulas: Iterable[sp.Basic]) -> set[str]:
    return {symbol.name for formula in formulas for symbol in formula.free_symbols}


def needed(definitions: Definitions, names: set[str]) -> Definitions:
    """Return the definitions on which these symbols rest."""
    wanted, kept = set(names), []
    for symbol, formula in reversed(definitions):
        if symbol.name in wanted:
            wanted |= names_in([formula])
            kept.append((symbol, formula))
    return tuple(kept[::-1])


def resting_on(definitions: Definitions, names: set[str]) -> set[str]:
    """Return these symbols, and those that their definitions mention."""
    return names | names_in(formula for _, formula in needed(definitions, names))
