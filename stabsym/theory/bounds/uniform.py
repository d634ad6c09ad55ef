"""Later bounds that need only uniform stability and a bounded loss, and so hold for any stable learner."""

from functools import cache

import sympy as sp

from stabsym.proof.coq import CoqTheorem
from stabsym.proof.derivation import Derivation
from stabsym.theory import references
from stabsym.theory.concentration import cantelli, mcdiarmid
from stabsym.theory.kinds import Stability
from stabsym.theory.lemmas.differences import GAP_DIFFERENCE, MEAN_GAP, gap_difference, mean_gap
from stabsym.theory.lemmas.moments import (
    CENTRED_VARIANCE,
    CENTRING_ERROR,
    H,
    centred,
    centred_variance,
    coupling,
    popoviciu,
    recall_average,
    split_gap,
    term_variance,
)
from stabsym.theory.quantities import LEVELS, M, beta, delta, m
from stabsym.theory.records import Bound
from stabsym.theory.setting import Theorem, X, assume_bounded, assume_stable, begin, removed, replaced


@cache
def derive_mcdiarmid() -> Derivation:
    """Apply McDiarmid's inequality, one-sided, with the constant that is attained."""
    d = begin("mcdiarmid", "The one-sided McDiarmid bound, with probability 1 − δ")
    mean, constant = d.recall(mean_gap()), d.recall(gap_difference())
    tail = d.apply("mcdiarmid", X, constant, fails=delta)
    d.show(X <= MCDIARMID.gap, mean, tail)
    return d


MCDIARMID = Bound(
    "mcdiarmid",
    MEAN_GAP + mcdiarmid(GAP_DIFFERENCE, sides=1),
    title="one-sided McDiarmid with the attained constant",
    source=f"{references.MCDIARMID.label}; the constant is model-derived",
    derive=derive_mcdiarmid,
    coq=(CoqTheorem("mcdiarmid", "M beta delta m"),),
)


@cache
def derive_be2002() -> Derivation:
    """Derive the journal version of the paper's exponential bound, for remove-one stability."""
    d = begin("be2002", "The bound of the journal paper, with probability 1 − δ")
    stable = d.assume(removed <= beta, "The learner has remove-one uniform stability β.")
    d.cite(Theorem.TRIANGLE, replaced <= 2 * beta, stable, why="Both samples are one removal from a third.")
    sharper = d.recall(derive_mcdiarmid(), where={beta: 2 * beta})
    d.show(X <= BE2002.gap, sharper, why="Round 2m − 1 up to 2m.")
    return d


BE2002 = Bound(
    "be2002",
    2 * beta + mcdiarmid(4 * beta + M / m, sides=1),
    needs=Stability.REMOVE_ONE,
    title="the journal paper's exponential bound",
    source=f"{references.JOURNAL_PAPER.label}, Theorem 12",
    derive=derive_be2002,
    coq=(CoqTheorem("be2002", "M beta delta m"),),
)


@cache
def derive_second_moment() -> Derivation:
    """Apply Cantelli's inequality to the centred part of the gap."""
    d = begin("second-moment", "The second-moment bound, with probability 1 − δ")
    close = split_gap(d, assume_stable(d))
    variance = d.recall(centred_variance())
    d.show(X <= SECOND_MOMENT.gap, close, centred(d), d.apply("cantelli", H, variance, fails=delta))
    return d


SECOND_MOMENT = Bound(
    "second-moment",
    CENTRING_ERROR + cantelli(CENTRED_VARIANCE),
    title="Cantelli on the centred gap",
    source=f"model-derived, after {references.FELDMAN.label}",
    derive=derive_second_moment,
    coq=(CoqTheorem("second_moment", "M beta delta m"),),
)


@cache
def derive_midpoint() -> Derivation:
    """Repeat `second-moment` with each loss centred at the midpoint of its range, to get β for 2β."""
    d = begin("midpoint", "The midpoint bound, with probability 1 − δ")
    stable, bounded = assume_stable(d), assume_bounded(d)
    d.glossary[H] = (
        "the mean of h_i = E_z c_i(z) − c_i(z_i), where c_i(z) is midway between the infimum and the "
        "supremum, over the i-th point, of the loss at z"
    )
    risk = d.symbol("a", "the mean over i of R less E_z c_i(z)")
    empirical = d.symbol("b", "the mean over i of c_i(z_i) less the loss of f_S at z_i")
    split = d.cite(Theorem.LINEARITY, sp.Eq(X, H + risk + empirical))
    close = d.argue(
        (abs(risk) <= beta / 2) & (abs(empirical) <= beta / 2),
        stable,
        why="As the i-th point varies, a loss stays in an interval of length β, whose midpoint is c_i.",
    )
    term = d.cite(Theorem.POPOVICIU, term_variance <= popoviciu(M), bounded, why="c_i lies in [0, M].")
    coupled = d.argue(
        coupling <= popoviciu(beta),
        stable,
        why="Take h_i^j = E_j h_i. As z_j varies, the infimum and the supremum each stay in an interval of "
        "length β, and so c_i(z_i) does.",
    )
    variance = d.show(d.of(H).variance <= CENTRED_VARIANCE, recall_average(d, term, coupled))
    d.show(X <= MIDPOINT.gap, split, close, centred(d), d.apply("cantelli", H, variance, fails=delta))
    return d


MIDPOINT = Bound(
    "midpoint",
    beta + cantelli(CENTRED_VARIANCE),
    title="Cantelli on the gap, centred at midpoints",
    source=f"model-derived, after {references.FELDMAN.label}",
    derive=derive_midpoint,
    coq=(CoqTheorem("midpoint", "M beta delta m"),),
)


_ORDER = sp.Max(2, sp.log(1 / delta), evaluate=False)
_TERM_DIFFERENCE = 2 * beta


def _moment(difference: sp.Expr, size: sp.Expr) -> sp.Expr:
    """Return the bound of Bousquet, Klochkov and Zhivotovskiy's Theorem 4, divided by m."""
    return 12 * sp.sqrt(2) * _ORDER * difference * LEVELS + 4 * size * sp.sqrt(_ORDER) / sp.sqrt(m)


@cache
def derive_bkz2020() -> Derivation:
    """Apply Markov's inequality to the moment bound of Bousquet, Klochkov and Zhivotovskiy."""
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
    derive=derive_bkz2020,
)
