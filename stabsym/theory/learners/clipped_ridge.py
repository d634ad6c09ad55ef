"""Kernel ridge regression with its predictions clipped to [−B, B]: the learner of Theorem C."""

from functools import cache, partial

import sympy as sp

from stabsym.proof.derivation import Derivation
from stabsym.theory import setting
from stabsym.theory.lemmas.leave_one_out import LEVERAGE, THEOREM_C, L, loss_shift, n, slope, theorem_c, u
from stabsym.theory.lemmas.regularization import KERNEL_ASSUMPTION, LEAST_SQUARES_ASSUMPTION
from stabsym.theory.losses import Loss, label, prediction, rho
from stabsym.theory.quantities import B, Quantity, alpha, lam, m
from stabsym.theory.records import Learner
from stabsym.theory.setting import Theorem, begin, mean_square

MARGIN = Quantity(rho, "the ramp's margin for the error rate, at most 1", (0.1, 1), default=1)


def _scored(loss: Loss) -> str:
    return "ramp loss, which bounds the error rate on labels ±1" if loss.L.has(rho) else f"{loss.name} loss"


def _clipping(loss: Loss) -> str:
    scored = _scored(loss)
    return f"Predictions are clipped to [−B, B] and scored by the {scored}. Unclipped, the bound is false."


def _constants(loss: Loss) -> dict[sp.Symbol, sp.Expr]:
    return {L: loss.L, n: m, u: LEVERAGE.xreplace({alpha: m * lam}), alpha: m * lam}


@cache
def stability(loss: Loss) -> Derivation:
    d = begin(f"clipped-{loss.name}-beta", f"Theorem C for the {loss.name} loss")
    d.suppose(_clipping(loss))
    labels = d.assume(abs(label) <= B, "Labels are bounded.")
    steep = d.assume(slope <= loss.L, f"The loss has the slope that {loss.name}-loss proves.")
    d.substitutable |= {*_constants(loss)}
    general = d.recall(theorem_c(), labels, steep, where=_constants(loss))
    same = d.cite(Theorem.INSTANCE, sp.Eq(mean_square, loss_shift), why="Take n = m and α = mλ.")
    d.show(sp.sqrt(mean_square) <= clipped_ridge(loss).mean_square, general, same)
    return d


@cache
def loss_bound(loss: Loss) -> Derivation:
    d = begin(f"clipped-{loss.name}-loss-bound", f"The loss bound M for the clipped {loss.name} loss")
    d.suppose(_clipping(loss))
    facts = d.recall(loss.derive())
    d.show(setting.loss <= loss.M, facts, d.cite(Theorem.INSTANCE, sp.Eq(setting.loss, loss.formula)))
    return d


@cache
def clipped_ridge(loss: Loss) -> Learner:
    return Learner(
        "clipped ridge",
        mean_square=THEOREM_C.xreplace(_constants(loss)),
        loss_bound=loss.M,
        loss_at_zero=loss.formula.subs({prediction: 0, label: B}),
        parameters=(MARGIN,) if loss.L.has(rho) else (),
        conditions=loss.conditions,
        title=f"kernel ridge regression, clipped and scored by the {_scored(loss)}",
        assumptions=(LEAST_SQUARES_ASSUMPTION, KERNEL_ASSUMPTION, _clipping(loss)),
        source="Theorem C, model-derived and not peer-reviewed",
        derivations=(partial(stability, loss), partial(loss_bound, loss)),
    )
