"""Kernel ridge regression with its predictions clipped to [−B, B]: the learner of Theorem C."""

from functools import cache

from stabsym.theory.learners.ridge import RIDGE
from stabsym.theory.lemmas.leave_one_out import LEVERAGE, THEOREM_C, L, n, u
from stabsym.theory.losses import Loss, rho
from stabsym.theory.quantities import Quantity, alpha, lam, m
from stabsym.theory.records import Learner

MARGIN = Quantity(rho, "the ramp's margin, at most 1 (--loss error)", (0.1, 1), default=1)


@cache
def clipped_ridge(loss: Loss) -> Learner:
    scored = "ramp loss, which bounds the error rate on labels ±1" if loss.L.has(rho) else f"{loss.name} loss"
    return Learner(
        "clipped ridge",
        mean_square=THEOREM_C.xreplace({L: loss.L, n: m, u: LEVERAGE.xreplace({alpha: m * lam})}),
        loss_bound=loss.M,
        parameters=(MARGIN,) if loss.L.has(rho) else (),
        conditions=loss.conditions,
        title=f"kernel ridge regression, clipped and scored by the {scored}",
        assumptions=(
            *RIDGE.assumptions,
            f"Predictions are clipped to [−B, B] and scored by the {scored}. Unclipped, the bound is false.",
        ),
        source="Theorem C, model-derived and not peer-reviewed",
    )
