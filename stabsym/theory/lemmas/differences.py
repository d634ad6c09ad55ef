"""How far the risk and the training error move when one point is replaced, and the mean of their gap."""

from functools import cache

import sympy as sp

from stabsym.proof.coq import CoqTheorem
from stabsym.proof.derivation import Derivation, Step
from stabsym.theory.quantities import M, beta, m
from stabsym.theory.references import PAPER
from stabsym.theory.setting import Theorem, assume_bounded, assume_stable, begin, mu_X

RISK_DIFFERENCE = beta
EMPIRICAL_DIFFERENCE = ((m - 1) * beta + M) / m
GAP_DIFFERENCE = RISK_DIFFERENCE + EMPIRICAL_DIFFERENCE
"""McDiarmid's constant for X. It is attained."""
PAPER_DIFFERENCE = RISK_DIFFERENCE + (beta + 2 * M / m)
"""The paper's constant: valid, and up to twice as large."""
MEAN_GAP = beta

risk_change, empirical_change, gap_change = sp.symbols("Delta_R Delta_emp Delta_X", real=True)


@cache
def risk_difference() -> Derivation:
    d = begin(
        "mcdiarmid-risk",
        "Replacing one point moves the risk by at most β",
        coq=CoqTheorem("constants", "beta"),
    )
    d.glossary[risk_change] = "the change in the risk R(f_S) when one point is replaced"
    stable = assume_stable(d)
    mean = d.symbol("mu_Delta", "the mean over z of the absolute change in the loss at z")
    inside = d.cite(Theorem.JENSEN, abs(risk_change) <= mean, why="The risk is a mean of losses.")
    small = d.cite(Theorem.MONOTONICITY, mean <= beta, stable)
    d.show(abs(risk_change) <= RISK_DIFFERENCE, inside, small)
    return d


@cache
def empirical_difference() -> Derivation:
    d = begin(
        "mcdiarmid-empirical",
        "How far replacing one point moves the training error",
        coq=CoqTheorem("constants", "M beta m"),
    )
    d.glossary[empirical_change] = "the change in the training error R_m(f_S) when one point is replaced"
    stable, bounded = assume_stable(d), assume_bounded(d)
    kept = d.symbol("Sigma", "the summed change in the losses at the m − 1 points that stay")
    old = d.symbol("ell_i", "the loss of f_S at the point that leaves", nonnegative=True)
    new = d.symbol("ellprime_i", "the loss of the new fit at the point that enters", nonnegative=True)
    split = d.cite(Theorem.LINEARITY, sp.Eq(empirical_change, (kept + old - new) / m))
    others = d.cite(Theorem.TRIANGLE, abs(kept) <= (m - 1) * beta, stable)
    ends = d.cite(Theorem.INSTANCE, (old <= M) & (new <= M), bounded)
    swapped = d.show(abs(old - new) <= M, ends, why="Two losses in [0, M] differ by at most M.")
    d.show(abs(empirical_change) <= EMPIRICAL_DIFFERENCE, split, others, swapped)
    return d


@cache
def gap_difference() -> Derivation:
    d = begin(
        "mcdiarmid-constant", "McDiarmid's constant for the gap X", coq=CoqTheorem("constants", "M beta m")
    )
    risk, empirical = d.recall(risk_difference()), d.recall(empirical_difference())
    split = d.cite(Theorem.LINEARITY, sp.Eq(gap_change, risk_change - empirical_change))
    d.show(abs(gap_change) <= GAP_DIFFERENCE, risk, empirical, split)
    return d


def swap(d: Derivation) -> Step:
    """Add the steps of the paper's Lemma 1. Each i is treated alone, so the learner need not be symmetric."""
    risk, empirical = d.symbol("mu_R", "the mean risk"), d.symbol("mu_emp", "the mean training error")
    fresh = d.symbol("mu_out", "the mean loss of f_S at a fresh point z′")
    seen = d.symbol("mu_in", "the mean loss at z′ once z′ has replaced the i-th point, averaged over i")
    split = d.cite(Theorem.LINEARITY, sp.Eq(mu_X, risk - empirical))
    tower = d.cite(Theorem.TOWER, sp.Eq(risk, fresh))
    renamed = d.cite(Theorem.EXCHANGEABILITY, sp.Eq(empirical, seen), why="Swap the names of z_i and z′.")
    return d.identity(mu_X, fresh - seen, split, tower, renamed, why=f"This is Lemma 1 of {PAPER.label}.")


@cache
def mean_gap() -> Derivation:
    d = begin("lemma1", "Lemma 1: the mean of the gap is at most β", coq=CoqTheorem("constants", "beta"))
    stable, swapped = assume_stable(d), swap(d)
    small = d.cite(Theorem.MONOTONICITY, abs(swapped.statement.rhs) <= beta, stable)
    d.show(abs(mu_X) <= MEAN_GAP, swapped, small)
    return d
