"""The fit stays near its mean, so its gap is at most the largest gap of any output there. Model-derived.

An output is what the learner returns on any m points, and μ is the mean of the fit f_S over samples. The
first half of this file bounds ‖f_S − μ‖, and the second the largest gap of the outputs near μ, or of all.

Both use levels: Y has the level y if E exp(s(Y − y)) ≤ δ for some s > 0. Then Y exceeds y with probability
at most δ, and, unlike tail bounds, levels add at no cost in δ.
"""

from functools import cache, partial

import sympy as sp

from stabsym.proof.derivation import Derivation, Step
from stabsym.theory.concentration import mcdiarmid
from stabsym.theory.lemmas.geometry import (
    CAPACITY,
    SHIFT,
    SLOPE,
    SPREAD,
    apart,
    begin_in_kernel_space,
    derive_shift,
    moved,
    penalised_shift,
    shift,
    slope,
    spread,
    steepness,
    worst_mean,
)
from stabsym.theory.quantities import M, delta, kappa, m
from stabsym.theory.records import Proof
from stabsym.theory.setting import Theorem, X, assume_bounded

_LOG = sp.log(1 / delta)
DEVIATION = mcdiarmid(M / m, sides=1)
"""D: how far the level of a function with differences M/m lies above its mean."""
LOG_FACTOR = (2 * _LOG + sp.log(2 + 2 * _LOG)) * (2 + 2 * _LOG) / (1 + 2 * _LOG)
"""u, a little over 2 ln(1/δ)."""
RADIUS_BY_SHIFT = sp.sqrt(m) * shift * sp.sqrt(LOG_FACTOR)
RADIUS_BY_SPREAD = sp.sqrt(m) * shift + sp.sqrt(spread * DEVIATION / M)
"""Two bounds on `distance_level`. The second is less when λ is small."""

distance_level, fit_variance = sp.symbols("r_N V_N", nonnegative=True)
_MEANINGS = {
    distance_level: "the root of the least level of ‖f_S − μ‖², where μ is the mean of f_S over samples, "
    "and Y has the level y if E exp(s(Y − y)) ≤ δ for some s > 0",
    fit_variance: "E ‖f_S − μ‖²",
}


def begin_with_levels(name: str, title: str) -> Derivation:
    d = begin_in_kernel_space(name, title)
    d.glossary |= _MEANINGS
    d.varies_with[distance_level] = delta
    return d


def _small_increments(d: Derivation) -> tuple[sp.Symbol, Step]:
    near = d.assume(moved <= shift, "One point moves the fit little.")
    size = d.symbol("n_Z", "the norm of Z, the mean of f_S − g given the first i points", nonnegative=True)
    return size, d.cite(
        Theorem.JENSEN,
        size <= shift,
        near,
        why="Reveal the points in order. As g ignores the i-th, the i-th martingale increment of f_S is "
        "Z − v, where v is the mean of Z given the earlier points.",
    )


@cache
def variance() -> Derivation:
    d = begin_with_levels("stray-variance", "The variance of the fitted function")
    _, small = _small_increments(d)
    increment = d.symbol("V_i", "the mean over i of E ‖Z − v‖²", nonnegative=True)
    each = d.cite(Theorem.MONOTONICITY, increment <= shift**2, small, why="Centring lowers a second moment.")
    total = d.cite(Theorem.TOWER, sp.Eq(fit_variance, m * increment), why="The increments are orthogonal.")
    d.show(fit_variance <= m * shift**2, each, total)
    return d


@cache
def by_shift() -> Derivation:
    d = begin_with_levels("stray-by-shift", "The level of the fit's distance from its mean")
    _, small = _small_increments(d)
    rate = d.symbol("s", "any rate with 2s·shift² < 1", positive=True)
    before = d.symbol("n_x", "the norm of x, the sum of the earlier increments", nonnegative=True)
    centre = d.symbol("n_v", "the norm of v", nonnegative=True)
    between = d.symbol("n_d", "the norm of x − v", nonnegative=True)
    growth = d.symbol("K_i", "ln E exp(s‖x + Z − v‖²)/s, given the earlier points")
    share = 2 * rate * shift**2
    bounded = d.cite(
        Theorem.HOEFFDING_LEMMA,
        growth <= before**2 - centre**2 + shift**2 + rate * (4 * shift * between) ** 2 / 8,
        small,
        why="‖x + Z − v‖² ≤ ‖x − v‖² + 2⟨x − v, Z⟩ + shift². The right side has the mean "
        "‖x‖² − ‖v‖² + shift², and stays in an interval of length 4·shift·‖x − v‖.",
    )
    triangle = d.cite(Theorem.TRIANGLE, between <= before + centre)
    step = d.show(sp.Implies(share < 1, (growth - shift**2) * (1 - share) <= before**2), bounded, triangle)
    total = d.symbol("K", "ln E exp(s‖f_S − μ‖²), at the s for which 1/(1 − 2sm·shift²) = 2 + 2 ln(1/δ)")
    unrolled = d.argue(
        total <= sp.log(2 + 2 * _LOG) / 2,
        step,
        why="Go from the last increment to the first. After k of them s has become s/(1 − 2sk·shift²), and "
        "the sum of the terms s·shift² is below its integral, −ln(1 − 2sm·shift²)/2.",
    )
    chosen = (1 + 2 * _LOG) / (2 + 2 * _LOG) / (2 * m * shift**2)
    level = d.argue(distance_level**2 <= (total + _LOG) / chosen, why="This is what a level means.")
    d.show(
        distance_level <= RADIUS_BY_SHIFT, d.show(distance_level**2 <= RADIUS_BY_SHIFT**2, unrolled, level)
    )
    return d


@cache
def by_spread() -> Derivation:
    d = begin_with_levels("stray-by-spread", "The same level, if several points move the fit little")
    mean = d.recall(variance())
    close = d.assume(apart <= spread, "Several points move the fit little.")
    excess = RADIUS_BY_SPREAD - sp.sqrt(m) * shift
    weight = excess / (sp.sqrt(m) * shift)
    hull = d.symbol(
        "y_Phi",
        "the least level of Φ(S), the infimum over S′ of (1 + w)‖f_S′ − μ‖² + (1 + 1/w)·spread·d/m, "
        "where S and S′ differ in d points, and w is the best weight",
    )
    above = d.argue(
        distance_level**2 <= hull,
        close,
        why="‖f_S − μ‖² ≤ Φ(S), since (p + q)² ≤ (1 + w)p² + (1 + 1/w)q².",
    )
    balanced = (1 + weight) * mean.statement.rhs + (1 + 1 / weight) * excess**2
    level = d.cite(
        Theorem.MCDIARMID_MOMENTS,
        hull <= balanced,
        mean,
        why="One point changes d by at most 1. S′ = S bounds the mean of Φ.",
    )
    square = d.show(hull <= RADIUS_BY_SPREAD**2, level, d.identity(balanced, RADIUS_BY_SPREAD**2))
    d.show(distance_level <= RADIUS_BY_SPREAD, above, square)
    return d


radius = sp.Symbol("r", positive=True)
diameter, signs = sp.symbols("W V_V", nonnegative=True)
any_slope = sp.Symbol("a_max", nonnegative=True)
"""Unlike `slope` it may be 0, as it is for a loss that is flat wherever a fit can reach."""
DIAMETER = {diameter: "the largest distance between two outputs"}


def local_gap(within: sp.Expr) -> sp.Expr:
    """Return the gap of a fit whose distance from the mean fit has a level of at most `within`."""
    return DEVIATION + sp.Add(*(2 * slope * kappa * term / sp.sqrt(m) for term in sp.Add.make_args(within)))


def largest_gap_tail(d: Derivation, largest: sp.Symbol) -> Step:
    """Apply McDiarmid's inequality to the supremum of the gap over a fixed set of outputs."""
    change = d.cite(
        Theorem.MONOTONICITY,
        abs(d.of(largest).change) <= M / m,
        assume_bounded(d),
        why="One point moves the gap of each output, and so their supremum, by at most M/m.",
    )
    return d.apply("mcdiarmid", largest, change, fails=delta)


def _random_signs(d: Derivation) -> Step:
    d.glossary[signs] = "E ‖V‖², where V is the mean of ±φ(x_i) with independent fair signs"
    return d.cite(Theorem.LINEARITY, signs <= kappa**2 / m, why="The cross terms have mean 0, and ‖φ‖ ≤ κ.")


def _contracted(d: Derivation, mean: sp.Expr, linear: sp.Expr, steep: Step) -> list[Step]:
    """Cite that the mean supremum of the gaps is at most `linear`, the same mean for linear functions."""
    signed = d.symbol("mu_pm", "the mean of that supremum, with (2/m) Σ ±loss for R(f) − R_m(f)")
    return [
        d.cite(Theorem.SYMMETRISATION, mean <= signed),
        d.cite(Theorem.CONTRACTION, signed <= linear, steep),
    ]


def offset_mean(d: Derivation, price: sp.Expr, steep: Step) -> Step:
    """Bound the mean of the largest gap, less `price` times each output's squared distance from μ."""
    mean = d.symbol("mu_G", "the mean of G, the supremum over outputs f of R(f) − R_m(f) − a‖f − μ‖²")
    linear = d.symbol("mu_lin", "the mean of the supremum of 2·slope·⟨f − μ, V⟩ − a‖f − μ‖²")
    size, length = d.symbol("n_V", "the norm of V"), d.symbol("n_f", "the norm of f − μ")
    contracted = _contracted(d, mean, linear, steep)
    square = d.show(2 * slope * size * length - price * length**2 <= slope**2 * size**2 / price)
    offset = d.cite(Theorem.CAUCHY_SCHWARZ, linear <= slope**2 * signs / price, square)
    return d.show(mean <= slope**2 * kappa**2 / (m * price), *contracted, offset, _random_signs(d))


@cache
def near_the_mean() -> Derivation:
    d = begin_with_levels("local-gap", "The gap of a fit that stays near its mean, with probability 1 − δ")
    d.glossary[radius] = "a bound on r_N; the offset below has the weight a = slope·κ/(r√m)"
    d.constants.add(radius)
    bounded, steep = assume_bounded(d), d.assume(steepness <= slope, "The loss is Lipschitz.")
    near = d.assume(distance_level <= radius, "The fit stays near its mean.")
    price = slope * kappa / (radius * sp.sqrt(m))
    small = offset_mean(d, price, steep)
    mean = small.statement.lhs
    level = d.symbol("y_G", "the least level of G")
    whole = d.symbol("y_X", "the least level of X")
    above = d.cite(
        Theorem.MCDIARMID_MOMENTS,
        level <= mean + DEVIATION,
        bounded,
        why="One point moves the gap of each output, and so G, by at most M/m.",
    )
    added = d.cite(
        Theorem.HOELDER,
        whole <= level + price * distance_level**2,
        why="X ≤ G + a‖f_S − μ‖², and levels add.",
    )
    balanced = d.show(mean + price * distance_level**2 <= local_gap(radius) - DEVIATION, small, near)
    tail = d.cite(Theorem.MARKOV, X <= whole, fails=delta, why="Apply it to exp(sX).")
    d.show(X <= local_gap(radius), tail, added, above, balanced)
    return d


def conclude_local_gap(name: str, level: Derivation, gap: sp.Expr) -> Derivation:
    """Derive a bound from a lemma on how far the fit is from the mean fit."""
    d = begin_with_levels(name, f"The {name} bound, with probability 1 − δ")
    bounded, steep = assume_bounded(d), d.assume(steepness <= slope, "The loss is Lipschitz.")
    near = d.recall(level)
    general = d.recall(near_the_mean(), bounded, steep, near, where={radius: near.statement.rhs})
    d.show(X <= gap, general)
    return d


def capacity_of(steepest: sp.Expr, *widths: sp.Expr) -> sp.Expr:
    """Return the capacity of a learner whose outputs' diameter is at most each of the `widths`."""
    return steepest * kappa * (sp.Min(*widths, evaluate=False) if len(widths) > 1 else widths[0])


@cache
def by_diameter() -> Derivation:
    d = begin_in_kernel_space("diameter-capacity", "The mean of the largest gap, from the outputs' diameter")
    d.glossary |= DIAMETER | {any_slope: "any bound on the slope"}
    d.constants.add(any_slope)
    steep = d.assume(steepness <= any_slope, "The loss is Lipschitz.")
    linear = d.symbol("mu_lin", "the mean of the supremum over outputs of 2⟨f, V⟩")
    contracted = _contracted(d, worst_mean / sp.sqrt(m), any_slope * linear, steep)
    paired = d.argue(
        linear <= diameter * sp.sqrt(signs),
        why="V and −V have one law, so this is the mean of the supremum of ⟨f − f′, V⟩.",
    )
    d.show(worst_mean <= capacity_of(any_slope, diameter), *contracted, paired, _random_signs(d))
    return d


def recall_by_diameter(d: Derivation, steep: Step) -> Step:
    return d.recall(by_diameter(), steep, where={any_slope: steep.statement.rhs})


def penalised_provides(steepest: sp.Expr, widest: sp.Expr) -> dict[str, sp.Expr]:
    """Return what the minimiser of the mean loss plus λ‖f‖² provides, from its slope and its spread."""
    moves = penalised_shift(steepest)
    return {
        SLOPE.name: steepest,
        SHIFT.name: moves,
        SPREAD.name: widest,
        CAPACITY.name: capacity_of(steepest, 2 * m * moves, sp.sqrt(widest)),
    }


def penalised_proofs(family: str, derive_slope: Proof, derive_spread: Proof) -> tuple[Proof, ...]:
    """Return the derivations of the four formulas that `penalised_provides` gives."""
    moves = partial(derive_shift, family, derive_slope)
    return derive_slope, moves, derive_spread, partial(_capacity, family, derive_slope, derive_spread)


@cache
def _capacity(family: str, derive_slope: Proof, derive_spread: Proof) -> Derivation:
    d = begin_in_kernel_space(
        f"{family}-capacity", f"The mean of the largest gap of any fit with a {family} loss"
    )
    steep, near, close = map(d.recall, (derive_slope(), derive_shift(family, derive_slope), derive_spread()))
    general = recall_by_diameter(d, steep)
    chained = d.cite(
        Theorem.TRIANGLE,
        diameter <= 2 * m * near.statement.rhs,
        near,
        why="Replace the m points one at a time.",
    )
    whole = d.cite(Theorem.INSTANCE, diameter**2 <= close.statement.rhs, close, why="Take d = m.")
    provides = penalised_provides(steep.statement.rhs, close.statement.rhs)
    d.show(worst_mean <= provides[CAPACITY.name], general, chained, whole)
    return d
