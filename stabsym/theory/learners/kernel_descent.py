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
from stabsym.theory.quantities import L, T, eta, kappa, m, s, sigma
from stabsym.theory.records import Learner
from stabsym.theory.setting import Theorem, replaced

_IN_THE_WEIGHTS = {L: sigma * kappa}
_STEP = eta * sigma * kappa / m
"""How far one point's term moves f in one step."""
_PARAMETERS = (SIGMA, *(each for each in GRADIENT_DESCENT.parameters if each.symbol != L))
(_SMALL_STEPS,) = GRADIENT_DESCENT.conditions
_CONVEX_IN_THE_WEIGHTS, _STEPS = GRADIENT_DESCENT.assumptions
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
    d.glossary |= {parameter.symbol: parameter.meaning for parameter in _PARAMETERS}
    d.suppose(*_ASSUMPTIONS)
    return d


def _gradient(d: Derivation) -> Step:
    gradient = d.symbol("G", "the norm of any gradient of the loss", nonnegative=True)
    steep = d.recall(derive_slope())
    return d.cite(Theorem.CAUCHY_SCHWARZ, gradient <= sigma * kappa, steep, why="It is the slope times φ(x).")


@cache
def stability() -> Derivation:
    d = _begin("kernel-descent-beta", "The stability of kernel-descent")
    small = d.assume(_SMALL_STEPS, "Steps are small.")
    d.substitutable.add(L)
    general = d.recall(descent.stability(False), small, _gradient(d), where=_IN_THE_WEIGHTS)
    d.suppositions.remove(_CONVEX_IN_THE_WEIGHTS)  # With L = σκ, it follows from those that are left.
    d.show(replaced <= KERNEL_DESCENT.replace_one, general)
    return d


@cache
def derive_shift() -> Derivation:
    d = _begin("kernel-descent-shift", "How far one point moves a kernel-descent fit")
    small = d.assume(_SMALL_STEPS, "Steps are small.")
    before = d.symbol("d", "the distance, before a step, to the run without the i-th loss", nonnegative=True)
    shared = d.symbol("d_same", "their distance after a step on the losses that they share", nonnegative=True)
    after = d.symbol("d_next", "their distance after the whole step")
    difference = d.symbol("D", "the norm of the difference of the two gradients of the shared losses")
    inner = d.symbol("p", "the inner product of that difference with the difference of the two functions")
    square = d.cite(Theorem.LINEARITY, sp.Eq(shared**2, before**2 - 2 * eta * inner + eta**2 * difference**2))
    aligned = d.cite(Theorem.COCOERCIVITY, inner >= difference**2 / s)
    contracts = d.show(shared <= before, small, square, aligned, why="A shared step does not expand.")
    strays = d.cite(Theorem.TRIANGLE, after <= shared + _STEP, _gradient(d))
    one_step = d.show(after <= before + _STEP, contracts, strays)
    total = d.argue(moved <= T * _STEP, one_step, why="The runs start together.")
    d.show(moved <= KERNEL_DESCENT.provides[SHIFT.name], total)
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
