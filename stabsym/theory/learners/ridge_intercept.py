"""Ridge regression with an intercept that is not penalised, as scikit-learn's `Ridge`. It is model-derived.

The best intercept makes the mean residual 0, so the weights are those of ridge on the centred data. A centred
feature can be 2κ long, which is what the intercept costs.
"""

from functools import cache

import sympy as sp

from stabsym.core.sentences import marked
from stabsym.proof.coq import CoqTheorem
from stabsym.proof.derivation import Derivation
from stabsym.theory.fits import KernelMachine
from stabsym.theory.kinds import Property, Stability
from stabsym.theory.lemmas.regularization import BOUNDED_KERNEL
from stabsym.theory.quantities import B, M, kappa, lam, m
from stabsym.theory.records import Learner
from stabsym.theory.setting import Theorem, assume_bounded, begin, loss, replaced

_OBJECTIVE = marked(
    "The model $f + b$ minimises the mean squared error plus $λ‖f‖²$ exactly, and $b$ is not penalised."
)
_t = kappa**2 / lam
STABILITY = 4 * M * (1 + 4 * _t) / m
LOSS_BOUND = B**2 * (1 + sp.sqrt(1 + _t)) ** 2

mean_label, pull, rest = sp.symbols("ybar N_f n_g", nonnegative=True)
"""What `energy` is about."""


def _begin(name: str, title: str) -> Derivation:
    d = begin(name, title)
    d.suppose(Property.LEAST_SQUARES_INTERCEPT)
    return d


@cache
def energy() -> Derivation:
    d = _begin("centred-energy", "How large the weights can be, with an intercept")
    d.glossary |= {
        mean_label: "the size of the mean label, over B; means are over the sample, or the distribution",
        pull: "√λ‖f‖/B, for the fit to that",
        rest: "the root mean square of g/B, where g is half the centred label less the centred prediction",
    }
    labels = d.assume(abs(d.symbol("y", "any label")) <= B, "Labels are bounded.")
    variance = d.symbol("v_y", "the labels' variance, over B²")
    flat = d.cite(
        Theorem.FERMAT, sp.Eq(rest**2 + pull**2, variance / 4), why="The objective is flat along f and b."
    )
    narrow = d.cite(Theorem.MONOTONICITY, variance <= 1 - mean_label**2, labels)
    d.show(rest**2 + pull**2 <= (1 - mean_label**2) / 4, flat, narrow)
    return d


@cache
def loss_bound() -> Derivation:
    d = _begin(
        "ridge-intercept-loss", "The loss bound M that follows from labels in [−B, B], with an intercept"
    )
    known = d.recall(energy())
    size = d.symbol("e_f", "the size of any residual, over B", nonnegative=True)
    squared = d.cite(Theorem.INSTANCE, sp.Eq(loss, B**2 * size**2), why="The loss is the squared residual.")
    centred = d.cite(
        Theorem.TRIANGLE,
        size <= 1 + mean_label + 2 * sp.sqrt(_t) * pull,
        *d.hypotheses,
        why="A residual is the centred label less f at a centred feature, which is at most 2κ long.",
    )
    d.show(loss <= LOSS_BOUND, squared, d.show(size <= 1 + sp.sqrt(1 + _t), known, centred))
    return d


@cache
def stability() -> Derivation:
    d = _begin("ridge-intercept-beta", "The replace-one uniform stability of ridge with an intercept")
    bounded = assume_bounded(d)
    most = d.symbol("D", "the largest |Δ(x)|, where Δ is the change in the model", nonnegative=True)
    size = d.symbol("n_Delta", "the root mean square of Δ on the sample", nonnegative=True)
    norm = d.symbol("gnorm", "the norm of the change in f", nonnegative=True)
    normal = d.cite(
        Theorem.FERMAT,
        lam * norm**2 + size**2 <= 2 * sp.sqrt(M) * most / m,
        bounded,
        why="Subtract the two normal equations, and pair with Δ. The two points that differ remain, each "
        "with a residual of the new fit.",
    )
    centred = d.cite(
        Theorem.TRIANGLE,
        most <= size + 2 * kappa * norm,
        why="Δ is its mean on the sample, plus the change in f at a centred feature.",
    )
    joint = d.show(most**2 <= (1 + 4 * _t) * (lam * norm**2 + size**2), centred, why="By Cauchy–Schwarz.")
    moved = d.show(most <= 2 * sp.sqrt(M) * (1 + 4 * _t) / m, normal, joint)
    steep = d.cite(Theorem.MEAN_VALUE, replaced <= 2 * sp.sqrt(M) * most, bounded)
    d.show(replaced <= STABILITY, moved, steep)
    return d


RIDGE_INTERCEPT = Learner(
    "ridge-intercept",
    replace_one=STABILITY,
    loss_bound=LOSS_BOUND,
    loss_at_zero=B**2,
    fit=KernelMachine("squared", intercept=True),
    title="kernel ridge regression with an intercept",
    assumptions=(_OBJECTIVE, BOUNDED_KERNEL),
    source="model-derived",
    derivations=(stability, loss_bound),
    coq=(
        CoqTheorem("ridge_intercept", "M kappa lambda m", Stability.REPLACE_ONE),
        CoqTheorem("ridge_intercept", "B kappa lambda", "loss_bound"),
    ),
)
