"""Bounds for predictions ⟨f, φ(x)⟩, from how far the fitted function itself moves. Model-derived.

They use no β. Each bounds the largest gap over a set of functions that holds the fit.
"""

from functools import cache

import sympy as sp

from stabsym.proof.coq import CoqTheorem
from stabsym.proof.derivation import Derivation
from stabsym.theory import references
from stabsym.theory.lemmas import variance
from stabsym.theory.lemmas.geometry import (
    CAPACITY,
    OMEGA,
    SHIFT,
    SLOPE,
    SPREAD,
    VARIANCE,
    begin_in_kernel_space,
    capacity,
    worst_mean,
)
from stabsym.theory.lemmas.localisation import (
    DEVIATION,
    RADIUS_BY_SPREAD,
    by_spread,
    conclude_local_gap,
    largest_gap_tail,
    local_gap,
)
from stabsym.theory.quantities import m
from stabsym.theory.records import Bound
from stabsym.theory.setting import Theorem, X


@cache
def derive_rademacher() -> Derivation:
    """Bound the largest gap of anything that the learner can return. This is the classical route."""
    d = begin_in_kernel_space("rademacher", "The Rademacher bound, with probability 1 − δ")
    small = d.assume(worst_mean <= capacity, "The outputs are few.")
    largest = d.symbol("G", "the largest value that R(f) − R_m(f) takes over the outputs f")
    tail = largest_gap_tail(d, largest)
    mean = d.cite(Theorem.INSTANCE, sp.Eq(d.of(largest).mean, worst_mean / sp.sqrt(m)))
    among = d.cite(Theorem.INSTANCE, X <= largest, why="f_S is an output.")
    d.show(X <= RADEMACHER.gap, tail, mean, among, small)
    return d


RADEMACHER = Bound(
    "rademacher",
    DEVIATION + capacity / sp.sqrt(m),
    requires=(CAPACITY,),
    title="the largest gap of any fit",
    source=f"after {references.BARTLETT.label} (not opened); the constants are model-derived",
    derive=derive_rademacher,
    coq=(
        CoqTheorem("rademacher", "M delta kappa lambda m", learners=("ridge",)),
        CoqTheorem("rademacher", "M delta kappa lambda m sigma", learners=("svm", "svr", "logistic")),
        CoqTheorem("rademacher_derived", "B M delta kappa lambda m", learners=("ridge",), derived=True),
        CoqTheorem(
            "rademacher_derived", "M delta kappa lambda m sigma", learners=("svm", "logistic"), derived=True
        ),
        CoqTheorem("rademacher_derived", "B M delta kappa lambda m sigma", learners=("svr",), derived=True),
    ),
)


@cache
def derive_regularised() -> Derivation:
    """Localise the gap for a penalty, under which d points move the fit by only √d times a constant."""
    return conclude_local_gap("regularised", by_spread(), REGULARISED.gap)


REGULARISED = Bound(
    "regularised",
    local_gap(RADIUS_BY_SPREAD),
    requires=(SLOPE, SHIFT, SPREAD),
    title="the largest gap near the mean fit, for small λ",
    source=f"model-derived, after {references.LIU.label}",
    derive=derive_regularised,
    coq=(
        CoqTheorem("regularised", "M delta kappa lambda m", learners=("ridge",)),
        CoqTheorem("regularised", "M delta kappa lambda m sigma", learners=("svm", "svr", "logistic")),
    ),
)


@cache
def derive_localised_variance() -> Derivation:
    """Bound the gap by that of the functions near the mean fit, since the fit stays there.

    A fit with large losses has them rarely, since its risk is small. But the risk is the training error plus
    the gap, so the gap stands on both sides of the bound by variance, and is solved for.
    """
    return variance.conclude(LOCALISED_VARIANCE.name, with_intercept=False)


LOCALISED_VARIANCE = variance.VarianceBound(
    "localised-variance",
    variance.gap(with_intercept=False),
    requires=(SLOPE, SHIFT, OMEGA, VARIANCE),
    title="the largest gap near the mean fit",
    source=f"model-derived, after {references.LIU.label}",
    derive=derive_localised_variance,
    coq=(
        CoqTheorem("localised_variance", "M delta kappa lambda m", learners=("ridge",)),
        CoqTheorem("localised_variance", "M delta kappa lambda m sigma", learners=("svm", "svr", "logistic")),
        CoqTheorem("kernel_descent", "M T delta eta kappa m sigma", learners=("kernel-descent",)),
        CoqTheorem(
            "localised_variance_derived",
            "M delta kappa lambda m sigma",
            learners=("svm", "logistic"),
            derived=True,
        ),
        CoqTheorem(
            "localised_variance_derived", "B M delta kappa lambda m sigma", learners=("svr",), derived=True
        ),
    ),
)
