"""What a learner with predictions f(x) = ⟨f, φ(x)⟩ can provide besides β: how far f itself moves.

An output is what the learner returns on any m points. With an intercept b it predicts f(x) + b, and distances
are still between the functions f. Everything here is model-derived.
"""

from functools import cache

import sympy as sp

from stabsym.core.sentences import marked
from stabsym.proof.derivation import Derivation
from stabsym.theory.kinds import Property, Stability
from stabsym.theory.lemmas.regularization import conclude_norm_change, g_norm, norm_change
from stabsym.theory.quantities import M, Quantity, Refinement, lam, m
from stabsym.theory.records import Proof
from stabsym.theory.setting import Theorem, assume_bounded, begin

SLOPE = Quantity(sp.Symbol("slope"), "the loss's slope in the prediction")
SHIFT = Quantity(sp.Symbol("shift"), "how far one point moves the fitted function")
SPREAD = Quantity(sp.Symbol("spread"), "how far several points move the fitted function")
CAPACITY = Quantity(sp.Symbol("capacity"), "how much any of its fits can overfit")
OMEGA = Refinement(sp.Symbol("omega"), "the share of overfitting that its loss allows", otherwise=sp.S.One)
VARIANCE = Refinement(sp.Symbol("variance"), "how much its loss can vary", otherwise=M**2 / 4)
INTERCEPT = Quantity(sp.Symbol("intercept"), "the size of its intercept")
TERMS = (SLOPE, SHIFT, SPREAD, CAPACITY, OMEGA, VARIANCE, INTERCEPT)
"""`_MEANINGS` says exactly what each bounds."""
_LIMITS = tuple(each.symbol for each in TERMS)
slope, shift, spread, capacity, omega, variance, intercept = _LIMITS
MONOTONE = sp.Rational(3, 4)
"""The omega of a loss that, at each point, only rises or only falls with the prediction."""

steepness, moved, apart = sp.symbols("a_f d_i d_S", nonnegative=True)
monotony, priced, offset = sp.symbols("omega_f V_f b_f", nonnegative=True)
worst_mean = sp.Symbol("C_X", real=True)
_MEANINGS = {
    steepness: "the size of the loss's slope in the prediction, for any output and any point",
    moved: marked(
        "the distance from $f_S$ to a function that ignores the $i$-th point, for any sample and $i$"
    ),
    apart: marked("$m‖f_S − f_S′‖²/d$, for any two samples that differ in $d$ points"),
    worst_mean: marked(
        "$√m$ times the mean of the largest value that $R(f) − R_m(f)$ takes over the outputs $f$"
    ),
    monotony: "3/4 if at each point the loss is monotone in the prediction, and otherwise 1",
    priced: marked("$R_m(f)·(M_f − R_m(f))$, for any fit $f$ with the largest loss $M_f$"),
    offset: "the size of the intercept of any output",
}
BOUNDED = dict(zip(_LIMITS, (steepness, moved, apart, worst_mean, monotony, priced, offset), strict=True))
"""For each quantity that a learner may provide, the symbol that its proof must bound."""
_MEANINGS |= {
    limit: marked("a bound on {what}", what=_MEANINGS[bounded]) for limit, bounded in BOUNDED.items()
}


def begin_in_kernel_space(name: str, title: str) -> Derivation:
    """Start a derivation that also knows the meanings of the symbols in this file."""
    d = begin(name, title)
    d.glossary |= _MEANINGS
    return d


def penalised_shift(steepest: sp.Expr) -> sp.Expr:
    """Return the shift of the minimiser of the mean loss plus λ‖f‖², for a loss with this slope."""
    return norm_change(steepest, Stability.REMOVE_ONE)


@cache
def derive_shift(family: str, derive_slope: Proof) -> Derivation:
    d = begin_in_kernel_space(f"{family}-shift", f"How far one point moves a fit with a {family} loss")
    d.glossary[g_norm] = "the norm of g, the minimiser without the i-th loss less f_S"
    steep = d.recall(derive_slope())
    if not d.suppositions:  # That the learner is least squares would say more.
        d.suppose(Property.REGULARISED, Property.CONVEX)
    limit, at_point = steep.statement.rhs, d.symbol("a_i", "the loss's slope at the point that leaves")
    bounded = d.cite(Theorem.INSTANCE, abs(at_point) <= limit, steep)
    near = conclude_norm_change(d, [at_point], limit, bounded)
    ignores = d.argue(sp.Eq(moved, g_norm), why="The minimiser without the i-th loss ignores that point.")
    d.show(moved <= penalised_shift(limit), near, ignores)
    return d


@cache
def any_variance() -> Derivation:
    d = begin_in_kernel_space("bounded-variance", "How much a bounded loss can vary")
    trained = d.symbol("R_m", "the training error", nonnegative=True)
    each = d.cite(Theorem.MONOTONICITY, priced <= trained * (M - trained), assume_bounded(d))
    d.show(priced <= VARIANCE.otherwise, each)
    return d


CONVEX_SPREAD = M / lam


@cache
def convex_spread() -> Derivation:
    d = begin_in_kernel_space("convex-spread", "How far several points move a fit with a convex loss")
    d.suppose(Property.REGULARISED, Property.CONVEX)
    bounded = assume_bounded(d)
    count = d.symbol("d", "the number of points in which S and S′ differ", positive=True)
    rise = d.symbol("U", "how much higher the objective of S is at f_S′ than at f_S")
    other = d.symbol("Uprime", "the same, with S and S′ exchanged")
    least = lam * apart * count / m
    convex = d.cite(Theorem.STRONG_CONVEXITY, (rise >= least) & (other >= least))
    summed = d.argue(
        rise + other <= 2 * count * M / m,
        bounded,
        why="The penalties and the shared points cancel, and each of the 2d others adds at most M/m.",
    )
    d.show(apart <= CONVEX_SPREAD, convex, summed)
    return d
