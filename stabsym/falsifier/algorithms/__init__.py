"""The algorithms that the falsifier can run. Start with `base`."""

from stabsym.falsifier.algorithms.base import Algorithm, LossTable
from stabsym.falsifier.algorithms.black_box import black_box
from stabsym.falsifier.algorithms.convex_losses import ConvexLoss
from stabsym.falsifier.algorithms.descent import FullBatchDescent, LongDescent, StochasticDescent
from stabsym.falsifier.algorithms.kernel_machines import Logistic, PiecewiseLinear, Ridge
from stabsym.falsifier.algorithms.update import runs_of
from stabsym.falsifier.claims import Claim, RidgeVariant, Subject
from stabsym.falsifier.measurements import Neighbours
from stabsym.theory.fits import Descent, KernelMachine
from stabsym.theory.minimiser.loss import LossMinimiser
from stabsym.theory.updates.rule import Update


def algorithms_for(claim: Claim, subject: Subject) -> tuple[Algorithm, ...]:
    """Return the ways to run a subject's fit, the one with the widest ranges first."""
    match subject.fit:
        case None:
            return (LossTable(),)
        case Algorithm() as ready:
            return (ready,)
        case RidgeVariant(clipped, piloted):
            return (Ridge(clipped, piloted),)
        case KernelMachine("squared"):
            return (Ridge(),)
        case KernelMachine("logistic"):
            return (Logistic(),)
        case KernelMachine(loss):
            return (PiecewiseLinear(loss),)
        case LossMinimiser() as fit:
            return (ConvexLoss(fit),)
        case Descent() as descent:
            short = StochasticDescent if descent.is_random else FullBatchDescent
            return LongDescent(descent), short(descent)
        case Update() as rule if subject.learner:
            return runs_of(rule, subject.learner.parameters, claim.measurement.on is Neighbours)
    assert subject.learner is not None
    return (black_box(subject.learner, claim.conditions(subject)),)
