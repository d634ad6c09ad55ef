"""The majority vote of the k nearest neighbours, among two classes."""

from dataclasses import dataclass
from functools import cache

import sympy as sp

from stabsym.core.sentences import marked
from stabsym.proof.derivation import Derivation
from stabsym.theory.fits import KnownFit
from stabsym.theory.quantities import M, Quantity, m
from stabsym.theory.records import Learner
from stabsym.theory.setting import Theorem, begin, declare, fresh_change, loss

k = sp.Symbol("k", positive=True)
_PARAMETERS = (Quantity(k, "the number of neighbours that vote", (1, 25), whole=True),)
_VOTE = marked(
    "The $k$ nearest points vote, or all if there are fewer, and the nearest one settles a tied vote. "
    "The loss is 1 for the wrong class, and otherwise 0."
)
_NO_TIES = "With probability 1, no two training inputs are equally far from a new input."


@dataclass(frozen=True)
class NeighbourVote(KnownFit):
    """The fit of `knn`."""

    @property
    def parameters(self) -> tuple[sp.Symbol, ...]:
        return (k,)


@cache
def stability() -> Derivation:
    d = begin("knn-beta", "The hypothesis stability of the vote of k neighbours")
    declare(d, _PARAMETERS)
    d.suppose(_VOTE, _NO_TIES)
    votes = d.symbol("P_i", "the largest chance, over i, that z_i votes on a fresh input")
    voters = d.symbol("n_v", "the number of points that vote, which is min(k, m)")
    changed = d.argue(
        fresh_change <= votes,
        why="Removing a point that does not vote leaves the voters and their ranks, and so the prediction. "
        "Otherwise the loss changes by at most 1.",
    )
    shared = d.cite(
        Theorem.EXCHANGEABILITY,
        sp.Eq(m * votes, voters) & (voters <= k),
        why="No distances tie, so the rank of z_i is uniform on 1, …, m.",
    )
    d.show(fresh_change <= KNN.hypothesis, changed, shared)
    return d


@cache
def loss_bound() -> Derivation:
    d = begin("knn-loss", "The largest loss of a vote")
    d.suppose(_VOTE)
    d.show(loss <= KNN.loss_bound, d.argue(sp.Eq(loss**2, loss), why="The loss is 0 or 1."))
    return d


KNN = Learner(
    "knn",
    hypothesis=k / m,
    loss_bound=sp.S.One,
    attainable_if=(M >= 1,),
    parameters=_PARAMETERS,
    fit=NeighbourVote(),
    title=marked("the majority vote of $k$ neighbours, among two classes"),
    assumptions=(_VOTE, _NO_TIES),
    source="a classical result, derived afresh",
    derivations=(stability, loss_bound),
)
