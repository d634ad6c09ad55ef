"""Kernel machines with a convex σ-Lipschitz loss: σ times the hinge, absolute or logistic loss."""

from collections.abc import Callable
from functools import cache, partial

import sympy as sp

from stabsym.core.sentences import marked
from stabsym.proof.coq import CoqTheorem
from stabsym.proof.derivation import Derivation
from stabsym.theory import references
from stabsym.theory.derived import DerivedLearner
from stabsym.theory.fits import KernelMachine
from stabsym.theory.kinds import Property, Stability
from stabsym.theory.lemmas import geometry
from stabsym.theory.lemmas import minimiser as lemma
from stabsym.theory.lemmas.minimiser import Constants
from stabsym.theory.lemmas.regularization import (
    KERNEL_ASSUMPTION,
    LOSS_CHANGE,
    change_at,
    conclude_norm_change,
    g_x,
    loss_change,
)
from stabsym.theory.losses import label, prediction
from stabsym.theory.minimiser import lower
from stabsym.theory.minimiser.loss import Labels, Loss
from stabsym.theory.minimiser.proofs import Minimisation
from stabsym.theory.quantities import B, M, Quantity, kappa, lam, sigma
from stabsym.theory.setting import Theorem

SIGMA = Quantity(sigma, "the loss's Lipschitz constant in the prediction", default=1)
_slope = sp.Symbol("a", real=True)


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


DERIVATIONS = (*(partial(stability, kind) for kind in LOSS_CHANGE), lemma.general)


def _machine(
    name: str,
    title: str,
    loss: Loss,
    loss_name: str,
    at_zero: sp.Expr,
    falls: Callable[[sp.Expr], tuple[sp.Expr, tuple[sp.Rel, ...]]],
    scored_by: str,
    *attainable_if: sp.Rel,
) -> DerivedLearner:
    """Make the minimiser of σ times a 1-Lipschitz loss that is at most `at_zero` at the prediction 0.

    Its constants are given, where a `Minimiser` searches for them, so that no command waits for that search.
    Its derivations check them in the same way. `falls` gives the rate at which the loss falls at a distance
    from 0, and the conditions for that.
    """
    zero, of_margin = sigma * at_zero, loss.labels is Labels.SIGNS
    constants = Constants(loss.r, zero, sigma, zero, sigma, sigma * (at_zero + loss.r), is_monotone=of_margin)
    objective = marked(
        "The model minimises the mean of $σ$ times {loss}, plus $λ‖f‖²$, exactly.", loss=loss_name
    )
    return DerivedLearner(
        name,
        **Minimisation(name, loss, constants, objective, sigma).fields(),
        attainable_if=attainable_if,
        parameters=(SIGMA,),
        fit=KernelMachine(scored_by),
        title=title,
        assumptions=(objective, KERNEL_ASSUMPTION),
        source=f"{references.JOURNAL_PAPER.label}; all but β is model-derived",
        coq=(
            *(CoqTheorem(name, "kappa lambda m sigma", kind) for kind in LOSS_CHANGE),
            CoqTheorem(
                name, "B kappa lambda sigma" if at_zero.has(B) else "kappa lambda sigma", "loss_bound"
            ),
        ),
        lower=lower.from_slope(constants, *falls(lower.step(constants))),
    )


# Any problem can draw m copies of one point. The fit's margin u there is largest if k(x, x) = κ², and
# then solves u = pull·|slope of the loss at u|. The loss at that margin is the least M of any problem.
_PULL = sigma * kappa**2 / (2 * lam)
_HINGE_ATTAINS = sp.Ge(M, sigma * (1 - _PULL))
_LOGISTIC_SLOPE = 1 - sp.exp(-M / sigma)
"""Its size where the logistic loss is M. The margin there is −M/σ − ln of this."""
_LOGISTIC_ATTAINS = sp.Ge(M / sigma + sp.log(_LOGISTIC_SLOPE) + _PULL * _LOGISTIC_SLOPE, 0)

_WIDTH = sp.Symbol("epsilon_0", nonnegative=True)
_INSENSITIVE = Loss(
    sigma * sp.Max(0, abs(prediction - label) - _WIDTH, evaluate=False),
    Labels.REAL,
    (SIGMA,),
    ((_WIDTH, "the size of an error that costs nothing; 0 for the absolute loss"),),
)

SVM = _machine(
    "svm",
    "the support vector classifier",
    Loss(sigma * sp.Max(0, 1 - label * prediction, evaluate=False), Labels.SIGNS, (SIGMA,)),
    "the hinge loss on labels ±1",
    sp.S.One,
    lambda h: (sigma, (sp.Lt(h, 1, evaluate=False),)),
    "hinge",
    _HINGE_ATTAINS,
)
SVR = _machine(
    "svr",
    "support vector regression",
    _INSENSITIVE,
    "the absolute or ε-insensitive loss",
    B,
    lambda h: (sigma, (sp.Lt(h, B, evaluate=False),)),
    "absolute",
)
LOGISTIC = _machine(
    "logistic",
    "kernel logistic regression",
    Loss(sigma * sp.log(1 + sp.exp(-label * prediction)), Labels.SIGNS, (SIGMA,)),
    "the logistic loss on labels ±1",
    sp.log(2),
    lambda h: (sigma / (1 + sp.exp(h)), ()),
    "logistic",
    _LOGISTIC_ATTAINS,
)
