"""Lemmas for the squared loss, whose gap is a quadratic in f. They are model-derived, by a language model.

The gap of f is X(f) = R(f) − R_m(f), its risk less its training error, and φ is the kernel's feature map.
Around a centre ν with the residual e, the gap of ν + Δ is X(ν) + 2⟨ξ, Δ⟩ + ⟨Δ, TΔ⟩. Here ξ is the sample mean
of eφ less its expectation, and T is the expectation of φ ⊗ φ less its sample mean.
"""

from functools import cache

import sympy as sp

from stabsym.proof.derivation import Derivation
from stabsym.theory.kinds import Property
from stabsym.theory.lemmas.geometry import apart, begin_in_kernel_space, steepness
from stabsym.theory.quantities import M, kappa, lam, m
from stabsym.theory.setting import Theorem, assume_bounded

SQUARED_SLOPE = 2 * sp.sqrt(M)
"""The largest derivative of the squared loss r², where r² ≤ M."""
SQUARED_SPREAD = M / (2 * lam)
"""For the squared loss, a bound on m‖f_S − f_S′‖²/d, where the samples differ in d points."""

mean_largest_gap = sp.Symbol("mu_G", real=True)
centre_error = sp.Symbol("n_e", nonnegative=True)
reach, residual = sp.symbols("p q", positive=True)
XI = "ξ is the sample mean of eφ less its expectation"
T = "T is the expectation of φ ⊗ φ less its sample mean"


@cache
def derive_slope() -> Derivation:
    d = begin_in_kernel_space("squared-slope", "The slope of the squared loss")
    d.suppose(Property.LEAST_SQUARES)
    r = d.symbol("r", "the residual of any output at any point")
    bounded = d.cite(Theorem.INSTANCE, r**2 <= M, assume_bounded(d))
    derivative = d.cite(Theorem.INSTANCE, sp.Eq(steepness, abs(sp.diff(r**2, r))), why="The loss is r².")
    d.show(steepness <= SQUARED_SLOPE, bounded, derivative)
    return d


@cache
def derive_spread() -> Derivation:
    d = begin_in_kernel_space("squared-spread", "How far several points move a least-squares fit")
    d.suppose(Property.LEAST_SQUARES)
    count = d.symbol("d", "the number of points in which S and S′ differ", positive=True)
    own = d.symbol("r", "at a point of one sample alone, the residual of that sample's fit")
    other = d.symbol("rprime", "the residual of the other fit there")
    shared = d.symbol("Q", "the sum over the shared points of (f_S − f_S′)²", nonnegative=True)
    unshared = d.symbol("U", "the sum of r(r′ − r) over the 2d other points")
    bounded = d.cite(Theorem.INSTANCE, other**2 <= M, assume_bounded(d))
    normal = d.cite(
        Theorem.FERMAT,
        sp.Eq(lam * apart * count, unshared - shared),
        why="Subtract the two normal equations, and pair with m(f_S − f_S′).",
    )
    each = d.show(own * (other - own) <= M / 4, bounded)
    summed = d.cite(Theorem.MONOTONICITY, unshared <= 2 * count * each.statement.rhs, each)
    d.show(apart <= SQUARED_SPREAD, normal, summed)
    return d


def ball_gap(reach: sp.Expr, residual: sp.Expr) -> sp.Expr:
    """Bound √m times the mean of the largest gap in a ball of functions.

    The ball has the radius `reach`/κ, and the root mean square residual of its centre is at most `residual`.
    """
    return reach * (2 * residual + reach)


@cache
def in_a_ball() -> Derivation:
    d = begin_in_kernel_space("ball-gap", "The mean of the largest gap near a fixed centre")
    d.glossary |= {
        mean_largest_gap: "the mean of G, the largest R(f) − R_m(f) among the outputs within p/κ "
        "of a centre ν",
        centre_error: "the root mean square of e, the residual of ν",
        reach: "κ times the radius",
        residual: "a bound on n_e",
    }
    d.suppose(Property.LEAST_SQUARES)
    d.constants.add(residual)
    fits = d.assume(centre_error <= residual, "The centre fits the labels this well.")
    xi_norm = d.symbol("mu_xi", f"E ‖ξ‖, where {XI}", nonnegative=True)
    T_norm = d.symbol("mu_T", f"E ‖T‖, where {T}", nonnegative=True)
    expanded = d.argue(
        mean_largest_gap <= 2 * reach / kappa * xi_norm + (reach / kappa) ** 2 * T_norm,
        why="The gap of ν + Δ is that of ν, which has mean 0, plus 2⟨ξ, Δ⟩ + ⟨Δ, TΔ⟩.",
    )
    moments = d.cite(
        Theorem.JENSEN,
        (xi_norm**2 <= kappa**2 * centre_error**2 / m) & (T_norm**2 <= kappa**4 / m),
        why="Each is a mean of m independent centred terms; T is measured in the Hilbert–Schmidt norm.",
    )
    first = d.show(xi_norm <= kappa * residual / sp.sqrt(m), moments, fits)
    second = d.show(T_norm <= kappa**2 / sp.sqrt(m), moments)
    d.show(mean_largest_gap <= ball_gap(reach, residual) / sp.sqrt(m), expanded, first, second)
    return d
