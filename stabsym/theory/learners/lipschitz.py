"""Kernel machines with a convex σ-Lipschitz loss: σ times the hinge, absolute or logistic loss."""

from functools import cache, partial

import sympy as sp

from stabsym.core.sentences import marked
from stabsym.proof.coq import CoqTheorem
from stabsym.proof.derivation import Derivation
from stabsym.theory import references
from stabsym.theory.fits import KernelMachine
from stabsym.theory.kinds import Property, Stability
from stabsym.theory.lemmas import geometry, localisation
from stabsym.theory.lemmas.regularization import (
    KERNEL_ASSUMPTION,
    LOSS_CHANGE,
    POINT_BOUND,
    change_at,
    conclude_norm_change,
    f_norm,
    f_x,
    g_x,
    loss_change,
    point_bound,
)
from stabsym.theory.quantities import B, M, Quantity, kappa, lam, sigma
from stabsym.theory.records import Learner
from stabsym.theory.setting import Theorem, assume_bounded, loss

SIGMA = Quantity(sigma, "the loss's Lipschitz constant in the prediction", default=1)
_slope = sp.Symbol("a", real=True)


@cache
def _largest_norm(at_zero: sp.Expr) -> sp.Expr:
    """For σ times a 1-Lipschitz loss that is at most `at_zero` where f = 0."""
    return sp.Min(sp.sqrt(sigma * at_zero / (2 * lam)), sigma * kappa / (2 * lam))


def _loss_bound(at_zero: sp.Expr) -> sp.Expr:
    return sigma * (at_zero + POINT_BOUND.xreplace({f_norm: _largest_norm(at_zero)}))


def _capacity(at_zero: sp.Expr) -> sp.Expr:
    return localisation.capacity_of(sigma, 2 * _largest_norm(at_zero))


def _moment(at_zero: sp.Expr) -> sp.Expr:
    return sigma**2 * at_zero * (at_zero + 2 * kappa * sp.sqrt(sigma * at_zero / (2 * lam)) / 5)


def _begin(name: str, title: str) -> Derivation:
    d = geometry.begin_in_kernel_space(name, title)
    d.glossary |= {sigma: "the loss's Lipschitz constant", _slope: "any slope of the loss in the prediction"}
    d.assume(abs(_slope) <= sigma, "The loss is convex and σ-Lipschitz in the prediction.")
    return d


@cache
def stability(kind: Stability) -> Derivation:
    name = "lipschitz-beta" if kind is Stability.REPLACE_ONE else "lipschitz-beta-remove-one"
    d = _begin(name, f"The {kind.phrase} of a kernel machine with a Lipschitz loss")
    d.suppose(Property.REGULARISED, Property.CONVEX, KERNEL_ASSUMPTION)
    (lipschitz,) = d.hypotheses
    slopes = [d.symbol("a_i", "the loss's slope at the point that leaves")]
    if kind is Stability.REPLACE_ONE:
        slopes.append(d.symbol("aprime_i", "the loss's slope at the point that enters"))
    bounded = d.cite(Theorem.INSTANCE, sp.And(*(abs(slope) <= sigma for slope in slopes)), lipschitz)
    moved = conclude_norm_change(d, slopes, sigma, bounded)
    steep = d.cite(Theorem.MEAN_VALUE, LOSS_CHANGE[kind] <= sigma * abs(g_x), lipschitz)
    d.show(LOSS_CHANGE[kind] <= loss_change(sigma, kind), moved, change_at(d, g_x), steep)
    return d


@cache
def derive_slope() -> Derivation:
    d = _begin("lipschitz-slope", "The slope of a Lipschitz loss")
    among = d.cite(Theorem.INSTANCE, sp.Eq(geometry.steepness, abs(_slope)))
    d.show(geometry.steepness <= sigma, *d.hypotheses, among)
    return d


@cache
def largest_norm(name: str, at_zero: sp.Expr) -> Derivation:
    d = _begin(f"{name}-norm", f"How large a fit of {name} can be")
    d.suppose(Property.REGULARISED, Property.CONVEX, KERNEL_ASSUMPTION)
    (lipschitz,) = d.hypotheses
    idle = d.symbol("ell_0", "the loss of the zero function at any point")
    pull = d.symbol("P", "the mean of −slope·f_S(x_j) on the sample")
    start = d.assume(idle <= sigma * at_zero, "The loss of predicting 0 is bounded.")
    pointwise = d.recall(point_bound())
    flat = d.cite(Theorem.FERMAT, sp.Eq(2 * lam * f_norm**2, pull), why="The objective is flat along f_S.")
    tangent = d.cite(
        Theorem.CONVEXITY, pull <= sigma * at_zero, start, why="At 0 each tangent lies below the loss."
    )
    steep = d.cite(Theorem.MONOTONICITY, pull <= sigma * POINT_BOUND, lipschitz, pointwise)
    d.show(f_norm <= _largest_norm(at_zero), flat, tangent, steep)
    return d


@cache
def loss_bound(name: str, at_zero: sp.Expr) -> Derivation:
    d = _begin(f"{name}-loss-bound", f"The loss bound M of {name}")
    short, pointwise = d.recall(largest_norm(name, at_zero)), d.recall(point_bound())
    lipschitz, start, _ = d.hypotheses
    grown = d.cite(Theorem.MEAN_VALUE, loss <= start.statement.lhs + sigma * abs(f_x), lipschitz)
    by_norm = d.show(loss <= sigma * (at_zero + POINT_BOUND), grown, start, pointwise)
    d.show(loss <= _loss_bound(at_zero), by_norm, short)
    return d


@cache
def own_capacity(name: str, at_zero: sp.Expr) -> Derivation:
    d = _begin(f"{name}-own-capacity", f"The mean of the largest gap of any fit of {name}")
    general = localisation.recall_by_diameter(d, d.recall(derive_slope()))
    short = d.recall(largest_norm(name, at_zero))
    across = d.cite(Theorem.TRIANGLE, localisation.diameter <= 2 * short.statement.rhs, short)
    d.show(geometry.worst_mean <= _capacity(at_zero), general, across)
    return d


@cache
def any_moment() -> Derivation:
    d = geometry.begin_in_kernel_space("bounded-moment", "The mean square of a bounded loss")
    each = d.cite(Theorem.MONOTONICITY, geometry.squared <= M**2, assume_bounded(d))
    d.show(each.statement, each)
    return d


@cache
def own_moment(name: str, at_zero: sp.Expr) -> Derivation:
    d = _begin(f"{name}-own-moment", f"The mean square of the loss of {name}")
    d.suppose(Property.REGULARISED, Property.CONVEX, KERNEL_ASSUMPTION)
    (lipschitz,) = d.hypotheses
    idle = d.symbol("ell_0", "the loss of the zero function at any point")
    trained = d.symbol("R_m", "the training error", nonnegative=True)
    start = d.assume(idle <= sigma * at_zero, "The loss of predicting 0 is bounded.")
    small = d.cite(
        Theorem.STRONG_CONVEXITY,
        trained + 2 * lam * f_norm**2 <= sigma * at_zero,
        start,
        why="Compare f_S with the zero function.",
    )
    product = d.cite(
        Theorem.MONOTONICITY,
        geometry.squared <= sigma * (at_zero + POINT_BOUND) * trained,
        lipschitz,
        start,
        assume_bounded(d),
        d.recall(point_bound()),
        why="The mean square is at most the largest loss times the risk, R_m + X. The largest loss is "
        "at most M, and at most ell_0 + σκ‖f_S‖.",
    )
    reach = sp.sqrt(sigma * at_zero / (2 * lam))
    peak = d.show(f_norm * trained <= 2 * reach * sigma * at_zero / 5, small, why="x(1 − x²) ≤ 2/5.")
    d.show(geometry.squared <= _moment(at_zero), product, peak, d.show(trained <= sigma * at_zero, small))
    return d


def _machine(
    name: str, title: str, loss_name: str, at_zero: sp.Expr, scored_by: str, *attainable_if: sp.Rel
) -> Learner:
    return Learner(
        name,
        replace_one=loss_change(sigma, Stability.REPLACE_ONE),
        remove_one=loss_change(sigma, Stability.REMOVE_ONE),
        loss_bound=_loss_bound(at_zero),
        loss_at_zero=sigma * at_zero,
        attainable_if=attainable_if,
        parameters=(SIGMA,),
        fit=KernelMachine(scored_by),
        provides={**localisation.penalised_provides(sigma, geometry.CONVEX_SPREAD), geometry.MOMENT: M**2},
        sharper={geometry.CAPACITY: _capacity(at_zero), geometry.MOMENT: _moment(at_zero)},
        title=title,
        assumptions=(
            marked(
                "The model minimises the mean of $σ$ times {loss}, plus $λ‖f‖²$, exactly.", loss=loss_name
            ),
            KERNEL_ASSUMPTION,
        ),
        source=f"{references.JOURNAL_PAPER.label}; M is model-derived",
        coq=(
            *(CoqTheorem(name, "kappa lambda m sigma", kind) for kind in LOSS_CHANGE),
            CoqTheorem(
                name, "B kappa lambda sigma" if at_zero.has(B) else "kappa lambda sigma", "loss_bound"
            ),
        ),
        derivations=(
            *(partial(stability, kind) for kind in LOSS_CHANGE),
            partial(loss_bound, name, at_zero),
            *localisation.penalised_proofs("Lipschitz", derive_slope, geometry.convex_spread),
            partial(own_capacity, name, at_zero),
            any_moment,
            partial(own_moment, name, at_zero),
        ),
    )


# Any problem can draw m copies of one point. The fit's margin u there is largest if k(x, x) = κ², and
# then solves u = pull·|slope of the loss at u|. The loss at that margin is the least M of any problem.
_PULL = sigma * kappa**2 / (2 * lam)
_HINGE_ATTAINS = sp.Ge(M, sigma * (1 - _PULL))
_LOGISTIC_SLOPE = 1 - sp.exp(-M / sigma)
"""Its size where the logistic loss is M. The margin there is −M/σ − ln of this."""
_LOGISTIC_ATTAINS = sp.Ge(M / sigma + sp.log(_LOGISTIC_SLOPE) + _PULL * _LOGISTIC_SLOPE, 0)

SVM = _machine(
    "svm",
    "the support vector classifier",
    "the hinge loss on labels ±1",
    sp.S.One,
    "hinge",
    _HINGE_ATTAINS,
)
SVR = _machine("svr", "support vector regression", "the absolute or ε-insensitive loss", B, "absolute")
LOGISTIC = _machine(
    "logistic",
    "kernel logistic regression",
    "the logistic loss on labels ±1",
    sp.log(2),
    "logistic",
    _LOGISTIC_ATTAINS,
)
