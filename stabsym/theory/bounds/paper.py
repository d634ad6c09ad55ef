"""The bounds of Bousquet and Elisseeff's paper of 2000, with κ² where it prints κ."""

from functools import cache

import sympy as sp

from stabsym.proof.coq import CoqTheorem
from stabsym.proof.derivation import Derivation
from stabsym.theory import references
from stabsym.theory.concentration import chebyshev, mcdiarmid
from stabsym.theory.kinds import Gap, Stability
from stabsym.theory.learners.ridge import RIDGE, stability
from stabsym.theory.lemmas.differences import (
    MEAN_GAP,
    PAPER_DIFFERENCE,
    gap_change,
    gap_difference,
    mean_gap,
    swap,
)
from stabsym.theory.lemmas.moments import PAPER_SECOND_MOMENT, paper_second_moment
from stabsym.theory.pairing import gap_of
from stabsym.theory.quantities import M, beta, delta, m
from stabsym.theory.records import Bound
from stabsym.theory.setting import Theorem, X, averaged, begin, mu_X

_PAPER_SLACK = 8


@cache
def derive_eq4() -> Derivation:
    """Derive (4), by Chebyshev's inequality on the second moment of the gap."""
    d = begin("eq4", "Equation (4), with probability 1 − δ")
    moment = d.recall(paper_second_moment())
    tail = d.apply("chebyshev", X, moment, fails=delta)
    d.show(X <= EQ4.gap, tail, why=f"The paper's failure probability is {_PAPER_SLACK} times Chebyshev's.")
    return d


EQ4 = Bound(
    "eq4",
    chebyshev((_PAPER_SLACK * m * PAPER_SECOND_MOMENT).expand() / m),
    title="the paper's polynomial bound",
    source=f"{references.PAPER.label}, (4)",
    derive=derive_eq4,
    coq=(CoqTheorem("eq4", "M beta delta m"),),
    from_the_paper=True,
)


@cache
def derive_eq5() -> Derivation:
    """Derive (5), by McDiarmid's inequality, two-sided, with the paper's constant."""
    d = begin("eq5", "Equation (5), with probability 1 − δ")
    mean = d.recall(mean_gap())
    constant = d.show(
        abs(gap_change) <= PAPER_DIFFERENCE, d.recall(gap_difference()), why="The paper's constant is looser."
    )
    tail = d.apply("mcdiarmid", X, constant, fails=delta, two_sided=True)
    d.show(X <= EQ5.gap, mean, tail)
    return d


EQ5 = Bound(
    "eq5",
    MEAN_GAP + mcdiarmid(PAPER_DIFFERENCE, sides=2),
    title="the paper's exponential bound",
    source=f"{references.PAPER.label}, (5)",
    derive=derive_eq5,
    coq=(CoqTheorem("eq5", "M beta delta m"),),
    from_the_paper=True,
)


@cache
def derive_eq9() -> Derivation:
    """Derive (9), which is (5) for the regularization network, weakened by putting 4M for M."""
    d = begin("eq9", "Equation (9), with probability 1 − δ")
    stable = d.recall(stability(Stability.REPLACE_ONE))
    general = d.recall(derive_eq5(), where={beta: stable.statement.rhs})
    d.show(X <= gap_of(EQ9, RIDGE), general, why="(9) is weaker than (5): it has 4M where (5) has M.")
    return d


EQ9 = Bound(
    "eq9",
    EQ5.gap.xreplace({M: 4 * M}),
    only_for=RIDGE.name,
    title="the paper's exponential bound for the network",
    source=f"{references.PAPER.label}, (9), {references.KAPPA_SQUARED}",
    derive=derive_eq9,
    coq=(CoqTheorem("eq9", "M delta kappa lambda m", learners=("ridge",)),),
    from_the_paper=True,
)


@cache
def derive_eq10() -> Derivation:
    """Derive (10), which is (4) for the regularization network."""
    d = begin("eq10", "Equation (10), with probability 1 − δ")
    stable = d.recall(stability(Stability.REPLACE_ONE))
    d.show(X <= gap_of(EQ10, RIDGE), d.recall(derive_eq4(), where={beta: stable.statement.rhs}))
    return d


EQ10 = Bound(
    "eq10",
    EQ4.gap,
    only_for=RIDGE.name,
    title="the paper's polynomial bound for the network",
    source=f"{references.PAPER.label}, (10), {references.KAPPA_SQUARED}",
    derive=derive_eq10,
    coq=(CoqTheorem("eq10", "M delta kappa lambda m", learners=("ridge",)),),
    from_the_paper=True,
)


@cache
def derive_expectation() -> Derivation:
    """Bound the mean of the gap, which is all that stability in expectation gives."""
    d = begin("expectation", "The expected gap, over the sample and the learner's randomness")
    stable = d.assume(sp.Le(abs(averaged), beta), "The learner is β-stable in expectation.")
    swapped = swap(d)
    small = d.cite(
        Theorem.MONOTONICITY,
        abs(swapped.statement.rhs) <= beta,
        stable,
        why="Average over the learner's randomness first.",
    )
    d.show(mu_X <= EXPECTATION.gap, swapped, small)
    return d


EXPECTATION = Bound(
    "expectation",
    MEAN_GAP,
    needs=Stability.IN_EXPECTATION,
    measures=Gap.EXPECTED,
    title="the expected gap",
    source=f"{references.PAPER.label}, Lemma 1",
    derive=derive_expectation,
    coq=(
        CoqTheorem(
            "expectation",
            "M beta delta m",
            restriction="The loss is bounded, by any number.",
        ),
    ),
    from_the_paper=True,
)
