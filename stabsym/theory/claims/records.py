"""What a claim is, and what it is tried on."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto

import sympy as sp

from stabsym.theory.kinds import DERIVED, Solver, Stability
from stabsym.theory.losses import Loss
from stabsym.theory.pairing import on_fewer_points
from stabsym.theory.quantities import M, Quantity, beta, beta_fewer
from stabsym.theory.records import Learner

gamma, gamma_fewer = sp.symbols("gamma gamma_fewer", positive=True)
"""The true mean-square stability on m and on m − 1 points, as measured."""
swap = sp.Symbol("swap", positive=True)
"""The size of the mean fall in a fresh point's loss when it replaces a training point, as measured."""
Definitions = tuple[tuple[sp.Symbol, sp.Expr], ...]
"""What symbols mean. Each may use the ones before."""


class Left(Enum):
    """What is measured. Each names an experiment."""

    VALUE = auto()
    DISTANCE = auto()
    LOSS = auto()
    REPLACEMENT = auto()
    REMOVAL = auto()
    ERROR_CHANGE = auto()
    GAP_CHANGE = auto()
    PAIR_SUM = auto()
    DRIFT = auto()
    LEMMA1 = auto()
    MEAN = auto()
    SECOND_MOMENT = auto()
    LOO_VARIANCE = auto()
    LOO_DRIFT = auto()
    STABILITY = auto()
    PILOTED_VARIANCE = auto()
    GAP_TAIL = auto()
    CENTRED_TAIL = auto()
    LOO_TAIL = auto()
    COVERAGE = auto()
    SHIFT = auto()
    SPREAD = auto()
    CAPACITY = auto()


TAILS = (Left.GAP_TAIL, Left.CENTRED_TAIL, Left.LOO_TAIL)
"""The quantiles of a gap."""


@dataclass(frozen=True)
class Subject:
    """An algorithm that a claim is tried on. Without a learner: any that has a β of that kind."""

    learner: Learner | None
    definitions: Definitions = ()
    """What the claim's symbols mean for it, when M is its own loss bound."""
    given_loss: Definitions = ()
    """The same, when M is any bound on the losses that occur."""
    kind: Stability = Stability.REPLACE_ONE
    clipped: Loss | None = None
    piloted: bool = False


@dataclass(frozen=True)
class Claim:
    """`left` is at most `right`, for each of the subjects, where the assumptions hold."""

    name: str
    statement: str
    left: Left
    right: sp.Expr
    subjects: tuple[Subject, ...]
    least_m: int = 1
    assumptions: tuple[sp.Rel, ...] = ()
    obstacle: str = ""
    """Why it cannot be attacked, if it has no subject."""
    by_user: bool = False
    constant: str | None = None
    """A symbol of the right side whose least value is sought."""


def any_algorithm(kind: Stability) -> Subject:
    same = ((beta_fewer, beta),)
    return Subject(None, same, same, kind)


def subject_of(learner: Learner, kind: Stability | None, provided: Iterable[Quantity | str] = ()) -> Subject:
    stability = kind and learner.stability(kind)
    stable = () if stability is None else ((beta, stability), (beta_fewer, on_fewer_points(stability)))
    given = [(each.symbol, learner.provides[each.name]) for each in provided if isinstance(each, Quantity)]
    derived = [(symbol, learner.provides.get(symbol.name + DERIVED, formula)) for symbol, formula in given]
    ceiling = () if learner.loss_bound is None else ((M, learner.loss_bound),)
    return Subject(learner, (*ceiling, *stable, *derived), (*stable, *given))


def cannot_run(learner: Learner) -> str:
    """Why `verify` cannot fit it, or nothing."""
    if learner.fit is None:
        return f"The learner {learner.name!r} has no fit. Give it fit= and loss=, or use assert_stable."
    if learner.loss is None and not isinstance(learner.fit, Solver):
        return f"The learner {learner.name!r} has a fit but no loss. Give one, such as loss='absolute'."
    return ""
