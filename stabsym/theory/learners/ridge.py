"""The paper's regularization network (7): squared loss, with k(x, x) ≤ κ²."""

from functools import cache, partial

import sympy as sp

from stabsym.proof.coq import CoqTheorem
from stabsym.proof.derivation import Derivation
from stabsym.theory import references
from stabsym.theory.fits import KernelMachine
from stabsym.theory.kinds import Stability
from stabsym.theory.learners.clipped_ridge import clipped_ridge
from stabsym.theory.lemmas import least_squares as squares
from stabsym.theory.lemmas.geometry import CAPACITY, begin_in_kernel_space, worst_mean
from stabsym.theory.lemmas.localisation import penalised_proofs, penalised_provides
from stabsym.theory.lemmas.regularization import (
    KERNEL_ASSUMPTION,
    LEAST_SQUARES_ASSUMPTION,
    LOSS_CHANGE,
    POINT_BOUND,
    change_at,
    conclude_norm_change,
    f_norm,
    f_x,
    g_x,
    loss_change,
    norm_change,
    point_bound,
)
from stabsym.theory.losses import LOSSES
from stabsym.theory.quantities import B, M, kappa, lam, m
from stabsym.theory.records import Learner
from stabsym.theory.setting import Theorem, assume_bounded, begin, loss

_SLOPE = squares.SQUARED_SLOPE
NORM_CHANGE = norm_change(_SLOPE, Stability.REPLACE_ONE)
"""The right side of (11)."""
REACH = sp.Piecewise((kappa / (2 * sp.sqrt(lam)), lam <= kappa**2), (kappa**2 / (kappa**2 + lam), True))
"""The largest |f_S(x)|, in units of B."""
LOSS_BOUND = B**2 * (1 + REACH) ** 2
"""The least M for labels in [−B, B]."""
_CAPACITY = B**2 * squares.ball_gap(REACH, sp.S.One)
"""M − B², for that M, written so that nothing cancels."""
_REMOVAL_RESTRICTION = (
    "Ridge's remove-one stability needs M to bound the loss of the fits with a point removed, too, at "
    "the same α = mλ. The M that follows from B does."
)
_KAPPA_NOTE = "κ ≠ 1, so this differs from the printed paper, whose β, (9) and (10) have κ where κ² is right."


@cache
def shift(kind: Stability) -> Derivation:
    replacing = kind is Stability.REPLACE_ONE
    d = (
        begin(
            "eq11",
            "Equation (11): how far replacing one point moves the network",
            coq=CoqTheorem("eq11", "M kappa lambda m"),
        )
        if replacing
        else begin("eq11-remove-one", "How far removing one point moves the network")
    )
    d.suppose(LEAST_SQUARES_ASSUMPTION, KERNEL_ASSUMPTION)
    residuals = [d.symbol("r_i", "the residual of f_S at the point that leaves")]
    if replacing:
        residuals.append(d.symbol("rprime_i", "the residual of the new minimiser at the point that enters"))
    squares = d.cite(Theorem.INSTANCE, sp.And(*(r**2 <= M for r in residuals)), assume_bounded(d))
    slopes = [sp.diff(r**2, r) for r in residuals]
    bounded = d.show(sp.And(*(abs(slope) <= _SLOPE for slope in slopes)), squares)
    conclude_norm_change(d, slopes, _SLOPE, bounded)
    return d


@cache
def stability(kind: Stability) -> Derivation:
    name = "beta" if kind is Stability.REPLACE_ONE else "beta-remove-one"
    d = begin(name, f"The network's {kind.phrase}, with κ² where the paper has κ")
    bounded = assume_bounded(d)
    moved, pointwise = d.recall(shift(kind)), change_at(d, g_x)
    r = d.symbol("r", "the residual of f_S at any point")
    squares = d.cite(Theorem.INSTANCE, (r**2 <= M) & ((r + g_x) ** 2 <= M), bounded)
    change = d.cite(Theorem.LINEARITY, sp.Eq(LOSS_CHANGE[kind], abs((r + g_x) ** 2 - r**2)))
    steep = d.show(LOSS_CHANGE[kind] <= _SLOPE * abs(g_x), squares, change, why="A difference of squares.")
    value = d.show(abs(g_x) <= POINT_BOUND.xreplace({f_norm: norm_change(_SLOPE, kind)}), moved, pointwise)
    d.show(LOSS_CHANGE[kind] <= loss_change(_SLOPE, kind), steep, value)
    return d


@cache
def largest_prediction() -> Derivation:
    d = begin("largest-prediction", "How large the network can be, for labels in [−B, B]")
    d.suppose(LEAST_SQUARES_ASSUMPTION, KERNEL_ASSUMPTION)
    y = d.symbol("y", "any label")
    size = d.symbol("F", "the root mean square of f_S on the sample", nonnegative=True)
    overlap = d.symbol("P", "the mean of f_S(x_j)·y_j on the sample")
    labels = d.assume(abs(y) <= B, "Labels are bounded.")
    pointwise = d.recall(point_bound())
    flat = d.cite(
        Theorem.FERMAT, sp.Eq(lam * f_norm**2, overlap - size**2), why="The objective is flat along f_S."
    )
    product = d.cite(Theorem.CAUCHY_SCHWARZ, overlap <= size * B, labels)
    mean = d.cite(Theorem.MONOTONICITY, size <= POINT_BOUND, pointwise)
    energy = d.show(lam * f_norm**2 <= size * (B - size), flat, product)
    d.show(POINT_BOUND <= B * REACH, energy, mean, why="F(B − F) rises up to F = B/2.")
    return d


@cache
def loss_bound() -> Derivation:
    d = begin("loss-bound", "The loss bound M that follows from labels in [−B, B]")
    y = d.symbol("y", "any label")
    labels = d.assume(abs(y) <= B, "Labels are bounded.")
    reach, pointwise = d.recall(largest_prediction()), d.recall(point_bound())
    squared = d.cite(Theorem.INSTANCE, sp.Eq(loss, (f_x - y) ** 2), why="The loss is the squared residual.")
    residual = d.show(abs(f_x - y) <= B * (1 + REACH), reach, pointwise, labels)
    d.show(loss <= LOSS_BOUND, squared, residual)
    return d


@cache
def capacity_from_labels() -> Derivation:
    d = begin_in_kernel_space("ridge-labels-capacity", "The mean of the largest gap, for labels in [−B, B]")
    labels = d.assume(abs(d.symbol("y", "any label")) <= B, "Labels are bounded.")
    fits = d.cite(Theorem.MONOTONICITY, squares.centre_error <= B, labels, why="Take 0 for the centre ν.")
    d.substitutable.add(squares.reach)
    ball = d.recall(squares.in_a_ball(), fits, where={squares.reach: B * REACH, squares.residual: B})
    whole = d.cite(
        Theorem.INSTANCE,
        sp.Eq(worst_mean, sp.sqrt(m) * squares.mean_largest_gap),
        d.recall(largest_prediction()),
        why="Every output lies in that ball.",
    )
    d.show(worst_mean <= _CAPACITY, ball, whole)
    return d


@cache
def loss_bound_attained() -> Derivation:
    d = begin("loss-bound-attained", "No smaller M holds: a linear kernel on [−κ, κ] attains it")
    x = d.symbol("x", "the input of every training point; each has the label B", positive=True)
    w = d.symbol("w", "the fitted slope")
    placed = d.assume(sp.Eq(x, sp.Min(sp.sqrt(lam), kappa)), "The sample that attains the bound.")
    flat = d.cite(Theorem.FERMAT, sp.Eq(sp.diff((w * x - B) ** 2 + lam * w**2, w), 0))
    reach = d.show(sp.Eq(w * kappa, B * REACH), placed, flat)
    d.show(sp.Le(LOSS_BOUND, (w * kappa + B) ** 2), reach, why="This is the loss at the point (κ, −B).")
    return d


RIDGE = Learner(
    "ridge",
    replace_one=loss_change(_SLOPE, Stability.REPLACE_ONE),
    remove_one=loss_change(_SLOPE, Stability.REMOVE_ONE),
    loss_bound=LOSS_BOUND,
    loss_at_zero=B**2,
    fit=KernelMachine("squared"),
    provides=penalised_provides(_SLOPE, squares.SQUARED_SPREAD),
    sharper={CAPACITY: _CAPACITY},
    title="the regularization network: kernel ridge regression",
    assumptions=(LEAST_SQUARES_ASSUMPTION, KERNEL_ASSUMPTION),
    source=f"{references.PAPER.label}, Theorem 4, {references.KAPPA_SQUARED}; all but β is model-derived",
    derivations=(
        *(partial(derive, kind) for kind in LOSS_CHANGE for derive in (shift, stability)),
        loss_bound,
        loss_bound_attained,
        *penalised_proofs("squared", squares.derive_slope, squares.derive_spread),
        capacity_from_labels,
    ),
    variants={name: clipped_ridge(scored_by) for name, scored_by in LOSSES.items()},
    coq=(
        CoqTheorem("ridge", "M kappa lambda m", Stability.REPLACE_ONE),
        CoqTheorem("ridge", "M kappa lambda m", Stability.REMOVE_ONE, restriction=_REMOVAL_RESTRICTION),
        CoqTheorem("ridge", "B kappa lambda", "loss_bound"),
    ),
    from_the_paper=True,
    notes=((sp.Ne(kappa, 1), _KAPPA_NOTE),),
)
