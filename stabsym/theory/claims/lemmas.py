"""The claims that are steps of a proof."""

from collections.abc import Iterator, Sequence

import sympy as sp

from stabsym.theory.bounds import certificate
from stabsym.theory.claims.records import (
    Claim,
    Left,
    Subject,
    any_algorithm,
    gamma,
    gamma_fewer,
    subject_of,
    swap,
)
from stabsym.theory.concentration import mcdiarmid
from stabsym.theory.kinds import Solver, Stability
from stabsym.theory.learners.clipped_ridge import clipped_ridge
from stabsym.theory.learners.ridge import NORM_CHANGE, RIDGE
from stabsym.theory.lemmas import differences, leave_one_out, moments
from stabsym.theory.lemmas.geometry import CAPACITY, SHIFT, SLOPE, SPREAD, capacity, shift, spread
from stabsym.theory.lemmas.regularization import POINT_BOUND
from stabsym.theory.losses import LOSSES
from stabsym.theory.quantities import M, alpha, lam, m
from stabsym.theory.records import Learner

_LEVERAGE = ((leave_one_out.u, leave_one_out.LEVERAGE.xreplace({alpha: m * lam})),)


def clipped(piloted: bool = False) -> tuple[Subject, ...]:
    return tuple(
        Subject(
            RIDGE,
            (
                *subject_of(clipped_ridge(loss), Stability.MEAN_SQUARE).definitions,
                *_LEVERAGE,
                (leave_one_out.L, loss.L),
                (certificate.c, loss.c),
            ),
            clipped=loss,
            piloted=piloted,
        )
        for loss in LOSSES.values()
    )


def network_claims(learner: Learner) -> Iterator[Claim]:
    subjects = (subject_of(learner, Stability.IN_EXPECTATION),)
    yield Claim("eq8", "(8): the size of a prediction", Left.VALUE, POINT_BOUND, subjects)
    yield Claim("eq11", "(11): how far replacing one point moves f", Left.DISTANCE, NORM_CHANGE, subjects)


def general_claims(learner: Learner, bare: bool) -> Iterator[Claim]:
    """The lemmas that hold for any stable algorithm. `bare` also tries one that has only a β."""
    # fmt: off
    lemmas = {
        Stability.REPLACE_ONE: (
            ("mcdiarmid", "The change in the gap when one point is replaced",
             Left.GAP_CHANGE, differences.GAP_DIFFERENCE),
            ("mcdiarmid-risk", "The change in the risk when one point is replaced",
             Left.REPLACEMENT, differences.RISK_DIFFERENCE),
            ("mcdiarmid-empirical", "The change in the training error when one point is replaced",
             Left.ERROR_CHANGE, differences.EMPIRICAL_DIFFERENCE),
            ("mcdiarmid-inequality", "The (1 − δ)-quantile of the gap less its mean",
             Left.CENTRED_TAIL, mcdiarmid(differences.GAP_DIFFERENCE, sides=1)),
            ("gap-moment", "The second moment of the gap", Left.SECOND_MOMENT, moments.SECOND_MOMENT),
            ("paper-moment", "The second moment of the gap, against the paper's bound",
             Left.SECOND_MOMENT, moments.PAPER_SECOND_MOMENT),
        ),
        Stability.IN_EXPECTATION: (
            ("lemma1", "Lemma 1: the mean gap equals a fresh point's mean gain from joining the sample",
             Left.LEMMA1, swap),
        ),
        Stability.MEAN_SQUARE: (
            ("theorem-a-variance", "Theorem A: the variance of the centred leave-one-out gap",
             Left.LOO_VARIANCE, moments.average_variance(moments.popoviciu(M), gamma_fewer**2)),
            ("theorem-a-drift", "Theorem A: the second moment of the risk's change on leaving one out",
             Left.LOO_DRIFT, gamma**2),
        ),
    }
    # fmt: on
    for kind, rows in lemmas.items():
        # The others are identities, and lemmas about a measured stability: no user's formula is in them.
        stated = kind is Stability.REPLACE_ONE or isinstance(learner.fit, Solver)
        if stated and learner.stability(kind) is not None:
            least_m = 2 if kind is Stability.MEAN_SQUARE else 1
            subjects = (any_algorithm(kind), subject_of(learner, kind))[0 if bare else 1 :]
            yield from (Claim(*row, subjects, least_m) for row in rows)


def geometry_claims(learners: Sequence[Learner]) -> Iterator[Claim]:
    """The lemmas behind the bounds that ask how far f moves, on each learner that provides what they use."""
    # fmt: off
    rows = (
        ("shift", "How far f moves when one point's loss is dropped", Left.SHIFT, shift),
        ("spread", "m/d times the square of how far f moves when d points are replaced", Left.SPREAD, spread),
        ("capacity", "√m times the mean of the largest gap of any output", Left.CAPACITY, capacity),
    )
    # fmt: on
    for name, statement, left, right in rows:
        used = [each for each in (SLOPE, SHIFT, SPREAD, CAPACITY) if right.has(each.symbol)]
        subjects = tuple(
            subject_of(learner, Stability.REPLACE_ONE, used)
            for learner in learners
            if isinstance(learner.fit, Solver) and all(each.name in learner.provides for each in used)
        )
        if subjects:
            yield Claim(name, statement, left, right, subjects)


def certificate_claims() -> Iterator[Claim]:
    piloted = Subject(RIDGE, _LEVERAGE, piloted=True)
    # fmt: off
    rows = (
        ("lemma-b", "Lemma B: the summed squared changes of leave-one-out predictions", Left.PAIR_SUM,
         leave_one_out.PAIR_FACTOR * leave_one_out.residual_sum, (piloted,), 2),
        ("theorem-c", "Theorem C: the mean-square stability of clipped ridge", Left.STABILITY,
         leave_one_out.THEOREM_C.xreplace({leave_one_out.n: m}), clipped(), 1),
        ("theorem-d-variance", "Theorem D: the variance of the centred leave-one-out gap",
         Left.PILOTED_VARIANCE, certificate.VARIANCE, clipped(piloted=True), 2),
        ("theorem-d-drift", "Theorem D: the risk's mean change on leaving one out", Left.DRIFT,
         certificate.DRIFT, clipped(piloted=True), 1),
        ("certificate-coverage", "The (1 − δ)-quantile of a certified model's true risk", Left.COVERAGE,
         sp.Symbol("bound", positive=True), (), 1),
    )
    # fmt: on
    yield from (Claim(*row) for row in rows)
