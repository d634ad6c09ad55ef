"""Gradient descent, full-batch and stochastic, on a convex, Lipschitz and smooth loss."""

from functools import cache, partial

from stabsym.core.sentences import marked
from stabsym.proof.coq import CoqTheorem
from stabsym.proof.derivation import Derivation
from stabsym.theory import references
from stabsym.theory.fits import Descent
from stabsym.theory.kinds import Stability
from stabsym.theory.quantities import LIPSCHITZ, SMOOTHNESS, STEPS, L, Quantity, T, eta, m, s
from stabsym.theory.records import Learner
from stabsym.theory.setting import begin, declare
from stabsym.theory.updates.rule import Batches, Update, grad, step_size, w

_PARAMETERS = (
    LIPSCHITZ,
    SMOOTHNESS,
    Quantity(eta, marked("the step size, or the largest if they vary; at most $2/s$"), (1e-3, 0.1)),
    STEPS,
)
_SMALL_STEPS = eta <= 2 / s
_BETA = 2 * L**2 * eta * T / m
"""What `stability` derives. It is stated too, so that no command waits for that."""
_SOURCE = references.HARDT.label
_STEPS = marked(
    "The start and the $T$ step sizes, each at most $η ≤ 2/s$, are fixed before the data is seen."
)
_DRAWS = "Each step draws its point uniformly at random."
_ASSUMPTIONS = (marked("The loss is convex, $L$-Lipschitz and $s$-smooth in the weights."), _STEPS)


def steps(batches: Batches = Batches.FULL) -> Update:
    """Return gradient descent with any step sizes of at most η."""
    return Update(w - step_size * grad(w), batches=batches)


@cache
def stability(stochastic: bool) -> Derivation:
    from stabsym.theory.updates.distance import derive_stability  # Z3 would slow every command.

    name = "sgd" if stochastic else "gradient-descent"
    d = begin(f"{name}-beta", f"The stability of {name}" + (", in expectation" if stochastic else ""))
    declare(d, _PARAMETERS)
    d.suppose(*_ASSUMPTIONS, *([_DRAWS] if stochastic else []))
    derive_stability(d, steps(Batches.RANDOM if stochastic else Batches.FULL), [_SMALL_STEPS])
    return d


GRADIENT_DESCENT = Learner(
    "gradient-descent",
    replace_one=_BETA,
    parameters=_PARAMETERS,
    conditions=(_SMALL_STEPS,),
    fit=Descent(),
    title="full-batch gradient descent on a convex loss",
    assumptions=_ASSUMPTIONS,
    source=f"after {_SOURCE}",
    derivations=(partial(stability, False),),
    coq=(
        CoqTheorem("gradient_descent", "eta s", "conditions"),
        CoqTheorem("gradient_descent", "L T eta m", Stability.REPLACE_ONE),
    ),
)
SGD = Learner(
    "sgd",
    in_expectation=_BETA,
    parameters=_PARAMETERS,
    conditions=(_SMALL_STEPS,),
    fit=Descent(batches="random"),
    title="stochastic gradient descent on a convex loss",
    assumptions=(*_ASSUMPTIONS, _DRAWS),
    source=_SOURCE,
    derivations=(partial(stability, True),),
    coq=(CoqTheorem("sgd", "eta s", "conditions"), CoqTheorem("sgd", "L T eta m", Stability.IN_EXPECTATION)),
)
