"""Second moments of the gap, after Feldman and Vondrák (2018). The constants are model-derived."""

from functools import cache

import sympy as sp

from stabsym.proof.coq import CoqTheorem
from stabsym.proof.derivation import Derivation, Step
from stabsym.theory.quantities import M, beta, m
from stabsym.theory.setting import Theorem, X, assume_bounded, assume_stable, begin

H = sp.Symbol("H", real=True)
H_variance, X_moment = sp.symbols("V_H Q_X", nonnegative=True)
term_variance, coupling = sp.symbols("V_h V_c", nonnegative=True)
_term_limit, _coupling_limit = sp.symbols("v_h v_c", nonnegative=True)


def average_variance(term: sp.Expr, coupled: sp.Expr) -> sp.Expr:
    """Bound the variance of a mean of m centred terms.

    Each has a second moment of at most `term`, and any two a covariance of at most `coupled`.
    """
    return term / m + coupled


def popoviciu(length: sp.Expr) -> sp.Expr:
    """Return the largest variance of a quantity that stays in an interval of this length."""
    return length**2 / 4


CENTRED_VARIANCE = average_variance(popoviciu(M), popoviciu(beta))
CENTRING_ERROR = 2 * beta
SECOND_MOMENT = M**2 / m + 4 * beta**2
PAPER_SECOND_MOMENT = M**2 / m + 8 * M * beta


@cache
def average() -> Derivation:
    d = begin("average-variance", "The variance of a mean of weakly coupled terms")
    d.glossary |= {
        H_variance: "the variance of H, the mean of m terms h_i, each of mean 0 over its own z_i",
        term_variance: "the largest E h_i²",
        coupling: "the largest E (h_i − h_i^j)², where h_i^j has mean 0 over z_i and does not depend on z_j",
        _term_limit: "a bound on E h_i²",
        _coupling_limit: "a bound on E (h_i − h_i^j)²",
    }
    d.constants |= {_term_limit, _coupling_limit}
    small = d.assume(term_variance <= _term_limit, "Each term has a small second moment.")
    weak = d.assume(coupling <= _coupling_limit, "Each term depends little on any other point.")
    cross = d.symbol("C", "E h_i h_j, for the i ≠ j at which it is largest")
    coupled = d.symbol("C_0", "E (h_i − h_i^j)(h_j − h_j^i)")
    rest = [
        d.symbol(f"C_{index}", f"E {product}")
        for index, product in enumerate(("h_i^j h_j", "h_i h_j^i", "h_i^j h_j^i"), 1)
    ]
    expanded = d.cite(Theorem.LINEARITY, sp.Eq(coupled, cross - rest[0] - rest[1] + rest[2]))
    vanish = d.cite(
        Theorem.TOWER,
        sp.And(*(sp.Eq(term, 0) for term in rest)),
        why="In each, one factor has mean 0 over a point that the other does not depend on.",
    )
    product = d.cite(Theorem.CAUCHY_SCHWARZ, coupled <= coupling)
    covariance = d.show(cross <= _coupling_limit, expanded, vanish, product, weak)
    total = d.cite(Theorem.LINEARITY, H_variance <= (term_variance + (m - 1) * cross) / m)
    d.show(H_variance <= average_variance(_term_limit, _coupling_limit), total, small, covariance)
    return d


def recall_average(d: Derivation, term: Step, coupled: Step, *facts: Step) -> Step:
    """Bound E H² from a step that bounds `term_variance` and one that bounds `coupling`."""
    limits = {_term_limit: term.statement.rhs, _coupling_limit: coupled.statement.rhs}
    return d.recall(average(), term, coupled, *facts, where=limits)


def centred(d: Derivation) -> Step:
    return d.cite(Theorem.TOWER, sp.Eq(d.of(H).mean, 0), why="Each h_i has mean 0 over z_i.")


def split_gap(d: Derivation, stable: Step) -> Step:
    """Add the steps that write X as its centred part H plus two small terms, so that |X − H| ≤ 2β."""
    d.glossary[H] = (
        "the mean of h_i = E_z c_i(z) − c_i(z_i), where c_i(z) is the loss at z averaged over the i-th point"
    )
    risk = d.symbol("a", "the mean over i of R − E_i R, where E_i integrates out the i-th point")
    empirical = d.symbol("b", "the mean over i of c_i(z_i) less the loss of f_S at z_i")
    split = d.cite(Theorem.LINEARITY, sp.Eq(X, H + risk + empirical))
    small = d.argue(
        (abs(risk) <= beta) & (abs(empirical) <= beta),
        stable,
        why="Each is a mean of changes in a loss when the i-th point is replaced.",
    )
    return d.show(abs(X - H) <= CENTRING_ERROR, split, small)


@cache
def centred_variance() -> Derivation:
    d = begin("centred-variance", "The variance of the gap's centred part H")
    stable, bounded = assume_stable(d), assume_bounded(d)
    term = d.cite(
        Theorem.POPOVICIU,
        term_variance <= popoviciu(M),
        bounded,
        why="h_i centres c_i(z_i), the loss at z_i averaged over the i-th training point.",
    )
    coupled = d.argue(
        coupling <= popoviciu(beta),
        stable,
        why="Take h_i^j = E_j h_i, so that h_i − h_i^j = −(I − E_i)(I − E_j) c_i(z_i). As z_j varies, "
        "c_i(z_i) stays in an interval of length β. Popoviciu's inequality bounds (I − E_j) c_i(z_i), "
        "and the projection I − E_i can only shrink it.",
    )
    d.show(H_variance <= CENTRED_VARIANCE, recall_average(d, term, coupled))
    return d


@cache
def second_moment() -> Derivation:
    d = begin("gap-moment", "The second moment of the gap")
    stable = assume_stable(d)
    variance = d.recall(centred_variance())
    risk = d.symbol("n_R", "the largest L² norm of R − E_i R", nonnegative=True)
    empirical = d.symbol(
        "n_c", "the largest L² norm of c_i(z_i) less the loss of f_S at z_i", nonnegative=True
    )
    half = d.cite(Theorem.POPOVICIU, risk**2 <= popoviciu(beta), stable)
    whole = d.cite(Theorem.MONOTONICITY, empirical <= beta, stable)
    rest = d.show(risk + empirical <= 3 * beta / 2, half, whole, why="This bounds the L² norm of X − H.")
    norms = d.cite(Theorem.MINKOWSKI, X_moment <= (sp.sqrt(H_variance) + 3 * beta / 2) ** 2, rest)
    weighted = d.show(X_moment <= 4 * H_variance + 3 * beta**2, norms, why="(p + q)² ≤ 4p² + 4q²/3.")
    d.show(X_moment <= SECOND_MOMENT, weighted, variance)
    return d


@cache
def paper_second_moment() -> Derivation:
    d = begin(
        "paper-moment",
        "The second-moment claim that the paper sketches",
        coq=CoqTheorem("constants", "M beta m"),
    )
    bounded = assume_bounded(d)
    sharp = d.recall(second_moment())
    crude = d.cite(Theorem.MONOTONICITY, X_moment <= M**2, bounded, why="|X| ≤ M.")
    d.show(
        X_moment <= PAPER_SECOND_MOMENT, sharp, crude, why="The first serves for β ≤ 2M, the second beyond."
    )
    return d
