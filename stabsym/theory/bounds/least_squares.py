"""The bounds for least squares, whose gap is an exact quadratic in the fit. Model-derived.

`ridge-local` expands it about the mean fit, and needs M. `ridge-moments` needs only bounded labels, and
expands it about ν, the fit to the whole distribution, whose residual is e. The gap then has three random
parts: the gap of ν itself, the noise ξ that moves the fit away from ν, and the error τ in the features'
second moments. The noise gets δ/2, and each of the others δ/4.
"""

from functools import cache

import sympy as sp

from stabsym.proof import tails
from stabsym.proof.coq import CoqTheorem
from stabsym.proof.derivation import Derivation
from stabsym.theory import references
from stabsym.theory.kinds import Property
from stabsym.theory.lemmas import least_squares as squares
from stabsym.theory.lemmas import localisation
from stabsym.theory.lemmas.geometry import begin_in_kernel_space, derive_shift, penalised_shift, shift, spread
from stabsym.theory.lemmas.least_squares import XI, T, centre_error
from stabsym.theory.lemmas.localisation import largest_gap_tail
from stabsym.theory.quantities import B, M, delta, kappa, lam, m
from stabsym.theory.records import Bound
from stabsym.theory.setting import Theorem, X, assume_bounded, begin

_CONSTANTS = {shift: penalised_shift(squares.SQUARED_SLOPE), spread: squares.SQUARED_SPREAD, delta: delta / 2}
_STRAYS = (localisation.RADIUS_BY_SHIFT, localisation.RADIUS_BY_SPREAD)
_RHO = sp.Min(
    *(sp.expand_mul(kappa / sp.sqrt(M) * each.xreplace(_CONSTANTS), deep=False) for each in _STRAYS),
    evaluate=False,
)
"""No prediction is further than ρ√M from its mean, except with probability δ/2."""


def _gap(rho: sp.Expr) -> sp.Expr:
    return localisation.DEVIATION.xreplace(_CONSTANTS) + M * squares.ball_gap(rho, sp.S.One) / sp.sqrt(m)


@cache
def derive_ridge_local() -> Derivation:
    """Derive `localised` again for least squares, with the exact gap near the mean fit."""
    d = begin_in_kernel_space("ridge-local", "The local bound for least squares, with probability 1 − δ")
    bounded = assume_bounded(d)
    moves = d.recall(derive_shift("squared", squares.derive_slope)), d.recall(squares.derive_spread())
    d.substitutable |= {shift, spread, squares.reach}
    likely = d.recall(localisation.tail(), *moves, where=_CONSTANTS)
    near = d.show(kappa * localisation.distance <= _RHO * sp.sqrt(M), likely)
    fits = d.cite(
        Theorem.JENSEN,
        squares.centre_error <= sp.sqrt(M),
        bounded,
        why="Take μ for the centre ν. It is a mean of outputs, whose residuals are at most √M.",
    )
    mean = d.recall(
        squares.in_a_ball(), fits, where={squares.reach: _RHO * sp.sqrt(M), squares.residual: sp.sqrt(M)}
    )
    largest = d.symbol("G", "the largest value of R(f) − R_m(f) over the outputs that are that near to μ")
    among = d.cite(Theorem.INSTANCE, X <= largest, near, why="f_S is one of them.")
    d.show(X <= RIDGE_LOCAL.gap, among, mean, largest_gap_tail(d, largest, delta / 2))
    return d


RIDGE_LOCAL = Bound(
    "ridge-local",
    _gap(_RHO),
    requires=(Property.LEAST_SQUARES,),
    title="the squared loss near the mean fit",
    source=f"model-derived, after {references.LIU.label}",
    derive=derive_ridge_local,
    coq=(CoqTheorem("ridge_local", "M delta kappa lambda m", learners=("ridge",)),),
)


_SHARE = delta / 4
_LOG = sp.log(1 / _SHARE)
_ROOT_T = kappa / sp.sqrt(lam)
_LARGEST_RESIDUAL = 1 + _ROOT_T / 2
_FOURTH_MOMENT = 1 + _ROOT_T / 8
"""These bound |e|/B and √(E e⁴)/B²."""
_LARGEST_TERM = 1 + _LARGEST_RESIDUAL
ZETA = sp.sqrt(2 * _LOG) + _LARGEST_TERM * _LOG / (3 * sp.sqrt(m))
_AT_CENTRE = _FOURTH_MOMENT * sp.sqrt(2 * _LOG / m)
_BEND = (1 + sp.sqrt(m) * tails.hoeffding(sp.S.One, _SHARE, m)) / sp.sqrt(m)
"""The three parts are at most κB·ZETA/√m, B²·_AT_CENTRE and κ²·_BEND."""

_largest, n_4, n_xi = sp.symbols("e_max n_4 n_xi", nonnegative=True)
_LIMITS = sp.symbols("c_nu c_xi c_tau", nonnegative=True)
_away = sp.Symbol("n_Delta", nonnegative=True)
_at_centre, _bend = sp.symbols("X_nu tau", real=True)

_NEAR = lam * _away <= n_xi
_EXPANDED = X <= _at_centre + 2 * n_xi * _away + _bend * _away**2


def _begin(name: str, title: str) -> Derivation:
    d = begin(name, title)
    d.suppose(Property.LEAST_SQUARES)
    d.glossary |= {
        centre_error: "the root mean square of e, the residual of ν, which minimises R(f) + λ‖f‖²",
        _largest: "|e| at any point",
        n_4: "the root of E e⁴",
        n_xi: f"‖ξ‖, where {XI}",
        _away: "the norm of Δ = f_S − ν",
        _at_centre: "R(ν) − R_m(ν)",
        _bend: f"the supremum of ⟨g, Tg⟩ over ‖g‖ ≤ 1, where {T}",
    }
    return d


@cache
def residuals() -> Derivation:
    d = _begin("population-residuals", "The residuals of the fit to the whole distribution")
    labels = d.assume(abs(d.symbol("y", "any label")) <= B, "Labels are bounded.")
    norm, overlap = d.symbol("n_nu", "the norm of ν", nonnegative=True), d.symbol("P", "E ey")
    flat = d.cite(
        Theorem.FERMAT, sp.Eq(lam * norm**2, overlap - centre_error**2), why="The objective is flat along ν."
    )
    product = d.cite(Theorem.CAUCHY_SCHWARZ, overlap <= B * centre_error, labels)
    energy = d.show(lam * norm**2 <= centre_error * (B - centre_error), flat, product)
    point = d.cite(Theorem.CAUCHY_SCHWARZ, _largest <= B + kappa * norm, labels, why="This is (8).")
    small = d.show(centre_error <= B, energy)
    short = d.show(norm <= B / (2 * sp.sqrt(lam)), energy)
    largest = d.show(_largest <= B * _LARGEST_RESIDUAL, point, short)
    d.show(small.statement & largest.statement, small, largest)
    return d


@cache
def fourth_moment() -> Derivation:
    d = _begin("population-fourth-moment", "The fourth moment of the residuals of ν")
    labels = d.assume(abs(d.symbol("y", "any label")) <= B, "Labels are bounded.")
    norm = d.symbol("n_nu", "the norm of ν", nonnegative=True)
    rest = d.symbol("n_g", "the root mean square of g = e − y/2", nonnegative=True)
    energy = d.cite(
        Theorem.FERMAT,
        lam * norm**2 + rest**2 <= B**2 / 4,
        labels,
        why="The objective is flat along ν, so λ‖ν‖² = E e(y − e) = E y²/4 − E g².",
    )
    fourth = d.cite(
        Theorem.MINKOWSKI,
        n_4 <= (kappa * norm + 3 * B / 2) * rest + B**2 / 4,
        labels,
        why="e² = g² + gy + y²/4, and |g| ≤ κ‖ν‖ + B/2 by (8).",
    )
    small = d.show(rest <= B / 2, energy)
    joint = d.show(norm * rest <= B**2 / (8 * sp.sqrt(lam)), energy, why="2ab ≤ a² + b².")
    d.show(n_4 <= B**2 * _FOURTH_MOMENT, fourth, small, joint)
    return d


@cache
def noise() -> Derivation:
    d = _begin("population-noise-tail", "The size of ξ, with probability 1 − δ/2")
    tail = d.cite(
        Theorem.PINELIS,
        n_xi <= kappa * B * sp.sqrt(2 * _LOG / m) + kappa * B * _LARGEST_TERM * _LOG / (3 * m),
        d.recall(residuals()),
        fails=2 * _SHARE,
        why="ξ is the mean of m independent vectors eφ − E eφ. Each has mean square length at most "
        "v² = κ²B², and length at most a = κB(2 + κ/(2√λ)). So ‖ξ‖ > v√(2l/m) + al/(3m) has probability "
        "at most 2 exp(−l).",
    )
    d.show(n_xi <= kappa * B * ZETA / sp.sqrt(m), tail)
    return d


@cache
def covariance() -> Derivation:
    d = _begin("covariance-tail", "The error in the features' second moments, with probability 1 − δ/4")
    mean = d.cite(
        Theorem.JENSEN,
        d.of(_bend).mean <= kappa**2 / sp.sqrt(m),
        why="τ is at most the Hilbert–Schmidt norm of T, a mean of m centred terms.",
    )
    change = d.cite(Theorem.MONOTONICITY, abs(d.of(_bend).change) <= kappa**2 / m, why="0 ≤ ⟨g, φ⟩² ≤ κ².")
    d.show(_bend <= kappa**2 * _BEND, mean, d.apply("mcdiarmid", _bend, change, fails=_SHARE))
    return d


@cache
def three_parts() -> Derivation:
    """Add up the parts. Z3 needs short names for their three limits."""
    d = _begin("three-parts", "The gap of least squares, from its three random parts")
    parts = dict(zip(_LIMITS, (_at_centre, n_xi, _bend), strict=True))
    d.glossary |= {limit: f"a bound on {part}" for limit, part in parts.items()}
    limited = [d.assume(part <= limit, "One of the three parts.") for limit, part in parts.items()]
    known = d.assume(_NEAR, "The fit is near ν."), d.assume(_EXPANDED, "The gap is a quadratic in Δ.")
    centre, size, most = _LIMITS
    d.show(X <= centre + size**2 / lam * (2 + most / lam), *limited, *known)
    return d


@cache
def derive_ridge_moments() -> Derivation:
    """Bound the three random parts, and add them up."""
    d = _begin("ridge-moments", "The moment bound for least squares, with probability 1 − δ")
    known, noisy, bent = map(d.recall, (fourth_moment(), noise(), covariance()))
    centre = d.argue(
        _at_centre <= B**2 * _AT_CENTRE,
        known,
        fails=_SHARE,
        why="exp(−x) ≤ 1 − x + x²/2 for x ≥ 0, so ln E exp(s·X_nu) ≤ s² E e⁴/(2m). Now use Markov.",
    )
    near = d.argue(
        _NEAR,
        why="The two normal equations give (λ + C)Δ = ξ, where C, the sample mean of φ ⊗ φ, is not negative.",
    )
    expanded = d.argue(
        _EXPANDED,
        why="The gap of ν + Δ is that of ν, plus 2⟨ξ, Δ⟩ + ⟨Δ, TΔ⟩.",
    )
    parts = centre, noisy, bent
    limits = {limit: part.statement.rhs for limit, part in zip(_LIMITS, parts, strict=True)}
    total = d.recall(three_parts(), *parts, near, expanded, where=limits)
    d.show(X <= RIDGE_MOMENTS.gap, total, d.identity(total.statement.rhs, RIDGE_MOMENTS.gap))
    return d


RIDGE_MOMENTS = Bound(
    "ridge-moments",
    B**2 * (_AT_CENTRE + _ROOT_T**2 * ZETA**2 / m * (2 + _ROOT_T**2 * _BEND)),
    requires=(Property.LEAST_SQUARES,),
    title="the squared loss by its moments, for bounded labels",
    source=f"model-derived, after {references.SMALE.label} (not opened)",
    derive=derive_ridge_moments,
    coq=(CoqTheorem("ridge_moments", "B M delta kappa lambda m", learners=("ridge",)),),
)
