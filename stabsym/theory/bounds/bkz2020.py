"""The moment bound of Bousquet, Klochkov and Zhivotovskiy, with Markov's inequality."""

from functools import cache

import sympy as sp

from stabsym.proof.derivation import Derivation
from stabsym.theory import references
from stabsym.theory.lemmas.moments import CENTRING_ERROR, H, split_gap
from stabsym.theory.quantities import LEVELS, M, beta, delta, m
from stabsym.theory.records import Bound
from stabsym.theory.setting import Theorem, X, assume_bounded, assume_stable, begin

_ORDER = sp.Max(2, sp.log(1 / delta), evaluate=False)
_TERM_DIFFERENCE = 2 * beta


def _moment(difference: sp.Expr, size: sp.Expr) -> sp.Expr:
    """Their Theorem 4, divided by m."""
    return 12 * sp.sqrt(2) * _ORDER * difference * LEVELS + 4 * size * sp.sqrt(_ORDER) / sp.sqrt(m)


@cache
def derive() -> Derivation:
    d = begin("bkz2020", "The bound of Bousquet, Klochkov and Zhivotovskiy, with probability 1 − δ")
    stable, bounded = assume_stable(d), assume_bounded(d)
    close = split_gap(d, stable)
    term = d.symbol("h_i", "one term of H, which has mean 0 over z_i")
    moved = d.symbol("Delta_h", "the change in h_i when another point is replaced")
    norm = d.symbol("n_p", "the Lᵖ norm of H, for p = max(2, ln(1/δ))", nonnegative=True)
    size = d.cite(Theorem.MONOTONICITY, abs(term) <= M, bounded)
    difference = d.cite(Theorem.TRIANGLE, abs(moved) <= _TERM_DIFFERENCE, stable)
    moment = d.cite(
        Theorem.BKZ, norm <= _moment(difference.statement.rhs, size.statement.rhs), size, difference
    )
    tail = d.cite(Theorem.MARKOV, H <= sp.E * norm, why="It fails with probability at most exp(−p) ≤ δ.")
    d.show(X <= BKZ2020.gap, close, moment, tail)
    return d


BKZ2020 = Bound(
    "bkz2020",
    CENTRING_ERROR + sp.E * _moment(_TERM_DIFFERENCE, M),
    title="the moment bound, for very small δ",
    source=f"{references.BKZ.label}, Theorem 4 (cited, not rechecked)",
    derive=derive,
)
