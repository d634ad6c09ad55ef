"""Theorem D: a leave-one-out bound that pays for the real residuals. Model-derived.

With probability 1 − δ − δ₀, R(f_S) ≤ R_loo + CERTIFICATE_GAP, where `delta` is the share δ₁ of the
failure probability, m counts the rows outside the pilot, and R_0 bounds the pilot fit's unclipped
mean squared error, except with probability δ₀.
"""

from functools import cache

import sympy as sp

from stabsym.proof.derivation import Derivation
from stabsym.theory.bounds.loo import centred_part
from stabsym.theory.concentration import cantelli
from stabsym.theory.lemmas.leave_one_out import (
    R_0,
    SQUARED_STABILITY,
    WEIGHT_BOUND,
    L,
    n,
    residual_mean,
    slope,
    squared_stability,
    u,
    weights,
)
from stabsym.theory.lemmas.moments import H, average_variance, centred, popoviciu, term_variance
from stabsym.theory.quantities import M, delta, m
from stabsym.theory.setting import Theorem, X_loo, assume_bounded, begin

c = sp.Symbol("c", positive=True)
"""The loss's square is at most c·(f − y)²."""
e_norm = sp.Symbol("enorm", nonnegative=True)
"""The Euclidean norm of the m unclipped leave-one-out residuals."""

pilot_delta = sp.Symbol("delta_0", positive=True)

TITLE = "Theorem D: the certificate for clipped kernel ridge regression"
SOURCE = "model-derived and not peer-reviewed"
DRIFT = L * sp.sqrt(WEIGHT_BOUND) * e_norm / m
_GROWTH = c * (1 + u) ** 2 * R_0
TERM_VARIANCE = sp.Min(popoviciu(M), _GROWTH, evaluate=False)
"""s²."""
VARIANCE = average_variance(TERM_VARIANCE, SQUARED_STABILITY.xreplace({n: m - 1}))
CERTIFICATE_GAP = DRIFT + cantelli(VARIANCE)


@cache
def derive() -> Derivation:
    d = begin("theorem-d", f"{TITLE}, with probability 1 − δ − δ₀, given the pilot")
    d.glossary |= {
        c: "the loss's square is at most c·(f − y)²",
        e_norm: "the norm of the m unclipped leave-one-out residuals e_i",
        R_0: "the upper confidence bound on R_true, at level δ₀",
        pilot_delta: "the probability that R_0 is too small",
    }
    true_risk = d.symbol("R_true", "the unclipped mean squared error of the pilot's fit f₀", positive=True)
    own = d.symbol("mu_fit", "the mean squared training residual at a row outside the pilot")
    left_out = d.symbol("mu_e", "the mean squared leave-one-out residual at such a row")
    squared_loss = d.symbol("mu_ell", "the mean squared leave-one-out loss at such a row")
    drift = d.symbol("D", "the mean over i of R(f_S) − R(f without i)")
    enough = d.assume(m >= 2, "At least two rows lie outside the pilot.")
    bounded = assume_bounded(d)
    lipschitz = d.assume(slope <= L, "The loss is L-Lipschitz in the prediction.")
    growth = d.assume(squared_loss <= c * left_out, "The loss's square is at most c·(f − y)².")
    thin = d.recall(weights())
    named = d.hypotheses[-1]

    objective = d.symbol("J", "the mean of the pilot's part of the objective, at f_S")
    least = d.symbol("J_0", "the pilot's part of the objective at f₀")
    compared = d.argue(
        (least <= objective) & (objective + m * own <= least + m * true_risk),
        why="f₀ minimises the pilot's part, and f_S the whole objective.",
    )
    small = d.show(own <= true_risk, compared)
    total = d.cite(Theorem.EXCHANGEABILITY, sp.Eq(residual_mean, m * own))
    d.substitutable.add(n)
    stable = d.recall(
        squared_stability(), enough, lipschitz, named, small, total, where={n: m - 1, R_0: true_risk}
    )
    inflated = d.argue(
        left_out <= (1 + u) ** 2 * own,
        named,
        why="e_i is the training residual times 1 + v/α, where v ≤ κ² is the posterior variance at x_i.",
    )
    by_range = d.cite(Theorem.POPOVICIU, term_variance <= popoviciu(M), bounded)
    by_size = d.cite(
        Theorem.JENSEN, term_variance <= squared_loss, why="A variance is at most a second moment."
    )
    truly = {R_0: true_risk}
    term = d.show(term_variance <= TERM_VARIANCE.xreplace(truly), by_range, by_size, growth, inflated, small)
    variance = centred_part(d, term, stable, enough)
    tail = d.show(
        H <= cantelli(VARIANCE.xreplace(truly)),
        d.apply("cantelli", H, variance, enough, fails=delta),
        centred(d),
        enough,
    )
    covered = d.cite(
        Theorem.VILLE,
        true_risk <= R_0,
        why="R_0 is a betting bound.",
        fails=pilot_delta,
    )
    larger = d.show(VARIANCE.xreplace(truly) <= VARIANCE, covered, enough)
    positive = d.show(VARIANCE.xreplace(truly) >= 0, enough)
    likely = d.show(H <= cantelli(VARIANCE), tail, larger, positive)
    moved = d.argue(
        m * drift <= L * sp.sqrt(thin.statement.rhs) * e_norm,
        thin,
        lipschitz,
        why="Removing row i changes the prediction at x by w_i(x)·e_i. Sum, by Cauchy–Schwarz.",
    )
    split = d.cite(Theorem.LINEARITY, sp.Eq(X_loo, H + drift))
    d.show(X_loo <= CERTIFICATE_GAP, split, likely, moved)
    return d


DERIVATIONS = (derive,)
