"""Which adversaries a claim meets on each of its subjects."""

from collections.abc import Iterator

import sympy as sp

from stabsym.falsifier.algorithms.base import Algorithm
from stabsym.falsifier.algorithms.descent import GradientDescent, LongDescent, StochasticDescent
from stabsym.falsifier.algorithms.lipschitz import Absolute, Hinge, Logistic
from stabsym.falsifier.algorithms.lookup import Lookup
from stabsym.falsifier.algorithms.plain import plain_algorithm
from stabsym.falsifier.algorithms.ridge import ClippedRidge, Ridge
from stabsym.falsifier.experiments import geometry, leave_one_out, moments, neighbours
from stabsym.falsifier.trials.base import Trial
from stabsym.falsifier.trials.binomial import Binomial
from stabsym.falsifier.trials.fitted import Fitted
from stabsym.falsifier.trials.planted import Moment, Quantile
from stabsym.theory.claims.records import Left, Subject
from stabsym.theory.hard import bare
from stabsym.theory.hard.distributions import Hard, K, hard_distributions
from stabsym.theory.hard.single import single_cloud
from stabsym.theory.kinds import Solver, Stability

SOLVERS: dict[Solver, tuple[Algorithm, ...]] = {
    Solver.LEAST_SQUARES: (Ridge(),),
    Solver.HINGE: (Hinge(),),
    Solver.ABSOLUTE: (Absolute(),),
    Solver.LOGISTIC: (Logistic(),),
    Solver.DESCENT: (LongDescent("gradient descent"), GradientDescent("gradient descent")),
    Solver.KERNEL_DESCENT: (
        LongDescent("kernel descent", kernel=True),
        GradientDescent("kernel descent", kernel=True),
    ),
    Solver.STOCHASTIC_DESCENT: (LongDescent("stochastic descent"), StochasticDescent("stochastic descent")),
}
EXPERIMENTS = {
    left: experiment
    for module in (geometry, leave_one_out, moments, neighbours)
    for left, experiment in module.EXPERIMENTS.items()
}
_AT_ONE_POINT = (Left.LOSS, Left.REPLACEMENT, Left.REMOVAL)
_POWERS = {Left.MEAN: 1, Left.SECOND_MOMENT: 2}


def trials(left: Left, subject: Subject, conditions: tuple[sp.Rel, ...], own_loss: bool) -> Iterator[Trial]:
    """The exact laws first, which reach farthest. `own_loss` allows an M that is not derived from B."""
    algorithms, experiment = _algorithms(left, subject, conditions), EXPERIMENTS[left]
    if subject.learner is None:
        yield from _bare(left, subject.kind)
    elif isinstance(subject.learner.fit, Solver) and not (subject.clipped or subject.piloted):
        for hard in (*hard_distributions(subject.learner), *single_cloud(subject.learner.fit)):
            own = hard.largest_loss is not None and (own_loss or hard.from_labels is None)
            yield from _on_clouds(left, hard, algorithms[0], own)
    for algorithm in algorithms:
        yield from (Fitted(algorithm, design, experiment) for design in experiment.designs(algorithm))


def _algorithms(left: Left, subject: Subject, conditions: tuple[sp.Rel, ...]) -> tuple[Algorithm, ...]:
    if subject.learner is None:
        return (Lookup(),)
    if subject.clipped:
        return (ClippedRidge(subject.clipped, subject.piloted),)
    if subject.piloted:
        return (Ridge(piloted=True),)
    if isinstance(subject.learner.fit, Solver):
        return SOLVERS[subject.learner.fit]
    return (plain_algorithm(subject.learner, conditions, test_only=left in _AT_ONE_POINT),)


def _on_clouds(left: Left, hard: Hard, algorithm: Algorithm, own_loss: bool) -> Iterator[Trial]:
    if left is Left.GAP_TAIL:
        yield Binomial(hard, algorithm, own_loss)
    elif left is Left.CENTRED_TAIL and hard.law.has(K) and not hard.shape:
        yield Binomial(bare.centred(hard), algorithm, own_loss)
    elif left in _POWERS and not hard.shape:
        yield Moment(hard, algorithm, own_loss, _POWERS[left])


def _bare(left: Left, kind: Stability) -> Iterator[Trial]:
    removing = kind in (Stability.REMOVE_ONE, Stability.MEAN_SQUARE)
    code = bare.code_of(Stability.REMOVE_ONE if removing else Stability.REPLACE_ONE)
    yield from _on_clouds(left, bare.memoriser_of(kind), Lookup(), own_loss=True)
    if left is Left.GAP_TAIL:
        yield Quantile(code)
    if left is Left.CENTRED_TAIL:
        yield from map(Quantile, (bare.FICKLE, bare.less_a_step(code)))
    if left is Left.LOO_TAIL:
        yield Binomial(bare.counter_of(kind), Lookup(), own_loss=True)
        if removing:
            yield Quantile(bare.less_a_step(code))
        if kind is Stability.MEAN_SQUARE:
            yield Quantile(bare.JUMP)
