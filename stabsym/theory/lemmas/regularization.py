"""Stability of minimising (1/m) Σ loss + λ‖f‖² in a reproducing kernel Hilbert space.

Equation numbers are those of Bousquet and Elisseeff (2000); their (8) is |f(x)| ≤ κ‖f‖. Removing a point
drops its loss from the sum, and keeps the factor 1/m.
"""

from functools import cache

import sympy as sp

from stabsym.core.sentences import marked
from stabsym.proof.coq import CoqTheorem
from stabsym.proof.derivation import Derivation, Step
from stabsym.theory.kinds import Stability
from stabsym.theory.quantities import kappa, lam, m
from stabsym.theory.setting import Theorem, begin, removed, replaced

f_x, g_x = sp.symbols("f_x g_x", real=True)
f_norm, g_norm = sp.symbols("fnorm gnorm", nonnegative=True)
POINT_BOUND = kappa * f_norm
"""The right side of (8)."""
KERNEL_ASSUMPTION = marked(
    "$k(x, x) ≤ κ²$ for every input that can occur, and there is no unpenalised intercept."
)
BOUNDED_KERNEL = marked("$k(x, x) ≤ κ²$ for every input that can occur.")
"""What a learner with an intercept assumes in its place."""
LEAST_SQUARES_ASSUMPTION = marked("The model minimises the mean squared error plus $λ‖f‖²$ exactly.")
LOSS_CHANGE = {Stability.REPLACE_ONE: replaced, Stability.REMOVE_ONE: removed}
"""The symbol for the change in a loss, under each kind of stability."""


def norm_change(slope: sp.Expr, kind: Stability) -> sp.Expr:
    """Bound how far f moves, if the loss's slope is at most `slope` at the points that leave or enter."""
    points = 2 if kind is Stability.REPLACE_ONE else 1
    return slope * kappa * points / (2 * m * lam)


def loss_change(slope: sp.Expr, kind: Stability) -> sp.Expr:
    """Return β, which is the slope times (8) applied to the change in f."""
    return slope * POINT_BOUND.xreplace({f_norm: norm_change(slope, kind)})


@cache
def point_bound() -> Derivation:
    d = begin(
        "eq8", "Equation (8): a function is at most κ times its norm", coq=CoqTheorem("eq8", "kappa fnorm")
    )
    d.glossary |= {f_x: "f(x), for any input x", f_norm: "the norm of f"}
    diagonal = d.symbol("k_xx", "k(x, x), for any input x")
    inner = d.symbol("p_x", "the inner product of f and k(x, ·)")
    section = d.symbol("knorm", "the norm of k(x, ·)", nonnegative=True)
    bounded = d.assume(diagonal <= kappa**2, "The kernel is bounded.")
    value = d.cite(Theorem.REPRODUCING, sp.Eq(f_x, inner) & sp.Eq(section**2, diagonal))
    product = d.cite(Theorem.CAUCHY_SCHWARZ, abs(inner) <= f_norm * section)
    d.show(abs(f_x) <= POINT_BOUND, bounded, value, product)
    return d


def change_at(d: Derivation, value: sp.Symbol) -> Step:
    """Apply (8) to g, the new minimiser less the old. `value` is the symbol that stands for g(x)."""
    d.glossary |= {g_norm: "the norm of g, the new minimiser less f_S", g_x: "g(x), for any input x"}
    d.substitutable |= {f_x, f_norm}
    return d.recall(point_bound(), where={f_x: value, f_norm: g_norm})


def conclude_norm_change(d: Derivation, slopes: list[sp.Expr], limit: sp.Expr, bounded: Step) -> Step:
    """Bound ‖g‖ from the two optimality conditions.

    `slopes` are the loss's slopes at the point that leaves and, for a replacement, the one that
    enters. The step `bounded` must keep each within `limit`.
    """
    values = [
        d.symbol("g_i", "g at the point that leaves"),
        d.symbol("gprime_i", "g at the point that enters"),
    ]
    kept = d.symbol("A", "Σ slope·g(x_j) over the points that stay, at f_S")
    growth = d.symbol("Q", "the growth of that sum from f_S to the new minimiser")
    inner = d.symbol("p", "the inner product of f_S and g")
    leaving, *entering = (slope * value for slope, value in zip(slopes, values, strict=False))
    old = d.cite(
        Theorem.FERMAT,
        sp.Eq((kept + leaving) / m + 2 * lam * inner, 0),
        why="The old objective is flat along g at f_S.",
    )
    new = d.cite(
        Theorem.FERMAT,
        sp.Eq((kept + growth + sum(entering)) / m + 2 * lam * (inner + g_norm**2), 0),
        why="The new objective is flat along g at f_S + g.",
    )
    convex = d.cite(Theorem.CONVEXITY, growth >= 0, why="For the squared loss, Q = 2 Σ g(x_j)².")
    energy = d.show(
        2 * m * lam * g_norm**2 <= leaving - sum(entering), old, new, convex, why="Subtract the conditions."
    )
    products = [
        d.show(abs(slope * value) <= limit * kappa * g_norm, bounded, change_at(d, value))
        for slope, value in zip(slopes, values, strict=False)
    ]
    kind = Stability.REPLACE_ONE if entering else Stability.REMOVE_ONE
    return d.show(g_norm <= norm_change(limit, kind), energy, *products)
