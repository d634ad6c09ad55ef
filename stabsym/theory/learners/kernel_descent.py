"""Gradient descent on kernel predictions. Unlike `gradient-descent`, it has a function that barely moves."""

from functools import cache

import sympy as sp

from stabsym.core.sentences import marked
from stabsym.proof.coq import CoqTheorem
from stabsym.proof.derivation import Derivation, Step
from stabsym.theory import references
from stabsym.theory.fits import Descent
from stabsym.theory.kinds import Stability
from stabsym.theory.learners import descent
from stabsym.theory.learners.descent import GRADIENT_DESCENT
from stabsym.theory.learners.lipschitz import SIGMA, derive_slope
from stabsym.theory.lemmas.geometry import SHIFT, SLOPE, begin_in_kernel_space, moved
from stabsym.theory.quantities import L, T, eta, kappa, m, sigma
from stabsym.theory.records import Learner
from stabsym.theory.setting import Theorem, declare

_IN_THE_WEIGHTS = {L: sigma * kappa}
_STEP = eta * sigma * kappa / m
"""How far one point's term moves f in one step."""
_PARAMETERS = (SIGMA, *(each for each in GRADIENT_DESCENT.parameters if each.symbol != L))
(_SMALL_STEPS,) = GRADIENT_DESCENT.conditions
_, _STEPS = GRADIENT_DESCENT.assumptions
_ASSUMPTIONS = (
    marked(
        "Predictions are $f(x) = ⟨f, φ(x)⟩$, with $‖φ(x)‖ ≤ κ$ for every input that can occur. "
        "An intercept counts as a feature."
    ),
    marked(
        "The loss is convex and $σ$-Lipschitz in the prediction, and $s$-smooth in $f$: "
        "$s$ is $κ²$ times a bound on its second derivative."
    ),
    _STEPS,
)


def _begin(name: str, title: str) -> Derivation:
    d = begin_in_kernel_space(name, title)
    declare(d, _PARAMETERS)
    d.suppose(*_ASSUMPTIONS)
    return d


def _gradient(d: Derivation) -> Step:
    gradient = d.symbol("G", "the norm of any gradient of the loss", nonnegative=True)
    steep = d.recall(derive_slope())
    return d.cite(Theorem.CAUCHY_SCHWARZ, gradient <= sigma * kappa, steep, why="It is the slope times φ(x).")


@cache
def stability() -> Derivation:
    from stabsym.theory.updates.distance import derive_stability  # Z3 would slow every command.

    d = _begin("kernel-descent-beta", "The stability of kernel-descent")
    derive_stability(d, descent.steps(), [_SMALL_STEPS], sigma * kappa, _gradient(d))
    return d


@cache
def derive_shift() -> Derivation:
    from stabsym.theory.updates.distance import derive_distance

    d = _begin("kernel-descent-shift", "How far one point moves a kernel-descent fit")
    # Leaving out a loss changes a gradient by half as much as replacing it can.
    apart = derive_distance(d, descent.steps(), [_SMALL_STEPS], sigma * kappa / 2, _gradient(d))
    why = "The second run leaves out the i-th loss."
    same = d.cite(Theorem.TWO_RUNS, moved <= apart.statement.lhs, why=why)
    d.show(moved <= KERNEL_DESCENT.provides[SHIFT.name], same, apart)
    return d


KERNEL_DESCENT = Learner(
    "kernel-descent",
    replace_one=sp.S(GRADIENT_DESCENT.replace_one).xreplace(_IN_THE_WEIGHTS),
    provides={SLOPE: sigma, SHIFT: T * _STEP},
    parameters=_PARAMETERS,
    conditions=(_SMALL_STEPS,),
    fit=Descent(kernel=True),
    title="full-batch gradient descent on linear or kernel predictions",
    assumptions=_ASSUMPTIONS,
    source=f"after {references.HARDT.label}; how far f moves is model-derived",
    derivations=(stability, derive_slope, derive_shift),
    coq=(
        CoqTheorem("kernel_descent", "eta s", "conditions"),
        CoqTheorem("kernel_descent", "T eta kappa m sigma", Stability.REPLACE_ONE),
    ),
)
