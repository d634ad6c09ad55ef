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
    power = d.symbol("Y", "|H/n_p|ᵖ", nonnegative=True)
    size = d.argue(abs(term) <= M, bounded, why="h_i is the difference of two means of losses.")
    difference = d.argue(abs(moved) <= _TERM_DIFFERENCE, stable, why="Each of the two moves by at most β.")
    moment = d.cite(
        Theorem.BKZ, norm <= _moment(difference.statement.rhs, size.statement.rhs), size, difference
    )
    scaled = d.argue(d.of(power).mean <= 1, why="This is what the norm means.")
    likely = d.apply("markov", power, scaled, fails=delta)
    tail = d.argue(H <= sp.E * norm, likely, why="Take p-th roots. That of 1/δ is at most e, as p ≥ ln(1/δ).")
    d.show(X <= BKZ2020.gap, close, moment, tail)
    return d


BKZ2020 = Bound(
    "bkz2020",
    CENTRING_ERROR + sp.E * _moment(_TERM_DIFFERENCE, M),
    title="the moment bound, for very small δ",
    source=f"{references.BKZ.label}, Theorem 4 (not rechecked)",
    derive=derive,
)
