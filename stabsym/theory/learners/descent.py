"""Gradient descent, full-batch and stochastic, on a convex, Lipschitz and smooth loss."""

from functools import cache, partial

import sympy as sp

from stabsym.core.sentences import marked
from stabsym.proof.coq import CoqTheorem
from stabsym.proof.derivation import Derivation
from stabsym.theory import references
from stabsym.theory.fits import Descent
from stabsym.theory.kinds import Stability
from stabsym.theory.quantities import L, Quantity, T, eta, m, s
from stabsym.theory.records import Learner
from stabsym.theory.setting import Theorem, averaged, begin, replaced

_PARAMETERS = (
    Quantity(L, "the loss's Lipschitz constant in the weights"),
    Quantity(s, "the loss's smoothness", (0.1, 1)),
    Quantity(eta, marked("the step size, or the largest if they vary; at most $2/s$"), (1e-3, 0.1)),
    Quantity(T, "the number of steps", (10, 1e5), whole=True),
)
_SMALL_STEPS = eta <= 2 / s
_DRIFT = 2 * L * eta * T / m
"""The distance between two runs whose samples differ in one point."""
_SOURCE = references.HARDT.label
_STEPS = marked(
    "The start and the $T$ step sizes, each at most $η ≤ 2/s$, are fixed before the data is seen."
)
_DRAWS = "Each step draws its point uniformly at random."
_ASSUMPTIONS = (marked("The loss is convex, $L$-Lipschitz and $s$-smooth in the weights."), _STEPS)


@cache
def stability(stochastic: bool) -> Derivation:
    name = "sgd" if stochastic else "gradient-descent"
    d = begin(f"{name}-beta", f"The stability of {name}" + (", in expectation" if stochastic else ""))
    d.glossary |= {parameter.symbol: parameter.meaning for parameter in _PARAMETERS}
    d.suppose(*_ASSUMPTIONS, *([_DRAWS] if stochastic else []))
    mean = "the mean of " if stochastic else ""
    gradient = d.symbol("G", "the norm of any gradient of the loss", nonnegative=True)
    apart = d.symbol("d", "the distance between the two runs before a step", nonnegative=True)
    shared = d.symbol("d_same", "their distance after a step on the same point", nonnegative=True)
    unshared = d.symbol("d_diff", "their distance after a step on the two different points")
    after = d.symbol("d_next", f"{mean}their distance after a step")
    final = d.symbol("d_T", f"{mean}their distance after T steps")
    difference = d.symbol("D", "the norm of the difference of the two gradients at one point")
    inner = d.symbol("p", "the inner product of that difference with the difference of the weights")
    small = d.assume(_SMALL_STEPS, "Steps are small.")
    lipschitz = d.assume(gradient <= L, "The loss is convex, s-smooth and L-Lipschitz.")
    square = d.cite(Theorem.LINEARITY, sp.Eq(shared**2, apart**2 - 2 * eta * inner + eta**2 * difference**2))
    aligned = d.cite(Theorem.COCOERCIVITY, inner >= difference**2 / s)
    contracts = d.show(shared <= apart, small, square, aligned, why="A shared step does not expand.")
    strays = d.argue(unshared <= apart + 2 * eta * L, lipschitz, why="A step moves each run by at most ηL.")
    mixed = d.argue(
        after <= ((m - 1) * shared + unshared) / m,
        why="Each step draws one of the m points."
        if stochastic
        else "A step is the mean of m one-point steps.",
    )
    one_step = d.show(after <= apart + _DRIFT / T, contracts, strays, mixed)
    drift = d.argue(final <= _DRIFT, one_step, why="The runs start together. Add up the T steps.")
    change = abs(averaged) if stochastic else replaced
    steep = d.cite(Theorem.MEAN_VALUE, change <= L * final, lipschitz)
    d.show(change <= L * _DRIFT, drift, steep)
    return d


GRADIENT_DESCENT = Learner(
    "gradient-descent",
    replace_one=L * _DRIFT,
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
    in_expectation=L * _DRIFT,
    parameters=_PARAMETERS,
    conditions=(_SMALL_STEPS,),
    fit=Descent(batches="random"),
    title="stochastic gradient descent on a convex loss",
    assumptions=(*_ASSUMPTIONS, _DRAWS),
    source=_SOURCE,
    derivations=(partial(stability, True),),
    coq=(CoqTheorem("sgd", "eta s", "conditions"), CoqTheorem("sgd", "L T eta m", Stability.IN_EXPECTATION)),
)
