"""Bounds for predictions ⟨f, φ(x)⟩, from how far the fitted function itself moves. Model-derived.

They use no β. Each bounds the largest gap over a set of functions that holds the fit.
"""

from functools import cache

import sympy as sp

from stabsym.proof.coq import CoqTheorem
from stabsym.proof.derivation import Derivation
from stabsym.theory import references
from stabsym.theory.lemmas.geometry import (
    CAPACITY,
    MOMENT,
    SHIFT,
    SLOPE,
    SPREAD,
    begin_in_kernel_space,
    capacity,
    moment,
    shift,
    slope,
    squared,
    steepness,
    worst_mean,
)
from stabsym.theory.lemmas.localisation import (
    DEVIATION,
    LOG_FACTOR,
    RADIUS_BY_SHIFT,
    RADIUS_BY_SPREAD,
    begin_with_levels,
    by_shift,
    by_spread,
    conclude_local_gap,
    distance_level,
    largest_gap_tail,
    local_gap,
    offset_mean,
    radius,
)
from stabsym.theory.quantities import M, delta, kappa, m
from stabsym.theory.records import Bound
from stabsym.theory.setting import Theorem, X, assume_bounded


@cache
def derive_rademacher() -> Derivation:
    """Bound the largest gap of anything that the learner can return. This is the classical route."""
    d = begin_in_kernel_space("rademacher", "The Rademacher bound, with probability 1 − δ")
    small = d.assume(worst_mean <= capacity, "The outputs are few.")
    largest = d.symbol("G", "the largest value that R(f) − R_m(f) takes over the outputs f")
    tail = largest_gap_tail(d, largest, delta)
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
def derive_localised() -> Derivation:
    """Bound the gap by that of the functions near the mean fit, since the fit stays there."""
    return conclude_local_gap("localised", by_shift(), LOCALISED.gap)


LOCALISED = Bound(
    "localised",
    local_gap(RADIUS_BY_SHIFT),
    requires=(SLOPE, SHIFT),
    title="the largest gap near the mean fit",
    source=f"model-derived, after {references.LIU.label}",
    derive=derive_localised,
    coq=(
        CoqTheorem("localised", "M delta kappa lambda m", learners=("ridge",)),
        CoqTheorem("localised", "M delta kappa lambda m sigma", learners=("svm", "svr", "logistic")),
        CoqTheorem("kernel_descent", "M T delta eta kappa m sigma", learners=("kernel-descent",)),
    ),
)


@cache
def derive_regularised() -> Derivation:
    """Sharpen `localised` for a penalty, under which d points move the fit by only √d times a constant."""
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


_RATE = sp.log(1 / delta) / m
_moved, _rate = sp.symbols("c_b c_e", positive=True)
_weight, _above = sp.symbols("c_w X_p", nonnegative=True)


def _gap(moved: sp.Expr, rate: sp.Expr) -> sp.Expr:
    return moved + 4 * M * rate / 3 + sp.sqrt(2 * rate) * sp.sqrt(moment + M * (moved + M * rate))


def _unsolved(moved: sp.Expr, rate: sp.Expr) -> sp.Expr:
    return moved + (_weight + M / 3) * rate + (moment + M * _above) / (2 * _weight)


def _is_best_weight(moved: sp.Expr, rate: sp.Expr) -> sp.Basic:
    return sp.Eq(rate * (2 * _weight - M) ** 2, 2 * (moment + M * (moved + M * rate))) & (2 * _weight >= M)


def _begin(name: str, title: str) -> Derivation:
    d = begin_with_levels(name, title)
    d.glossary |= {_weight: "the weight w, which does not depend on the sample", _above: "max(X, 0)"}
    return d


@cache
def solved() -> Derivation:
    d = _begin("self-bounding", "Solving for a gap that stands on both sides")
    d.glossary |= {_moved: "what the fit's straying costs", _rate: "ln(1/δ)/m"}
    best = d.assume(_is_best_weight(_moved, _rate), "The weight is the best one.")
    both = d.assume(_above <= _unsolved(_moved, _rate), "The gap bounds itself.")
    root = d.show(sp.Eq(_rate * (2 * _weight - M), _gap(_moved, _rate) - _moved - 4 * M * _rate / 3), best)
    linear = d.show(_above <= _moved + 4 * M * _rate / 3 + _rate * (2 * _weight - M), best, both)
    d.show(_above <= _gap(_moved, _rate), root, linear)
    return d


@cache
def near_the_mean() -> Derivation:
    d = _begin("local-variance-gap", "The gap from the loss's mean square, with probability 1 − δ")
    d.glossary[radius] = "a bound on r_N; the offset below has the weight a = slope·κ/(r√m)"
    d.constants.add(radius)
    bounded, steep = assume_bounded(d), d.assume(steepness <= slope, "The loss is Lipschitz.")
    light = d.assume(squared <= moment, "The loss has a small mean square.")
    near = d.assume(distance_level <= radius, "The fit stays near its mean.")
    price, moved = slope * kappa / (radius * sp.sqrt(m)), 2 * slope * kappa * radius / sp.sqrt(m)
    small = offset_mean(d, price, steep)
    mean = small.statement.lhs
    best = d.cite(Theorem.INSTANCE, _is_best_weight(moved, _RATE), why="Choose w so.")
    level = d.symbol("y_G", "the least level of that supremum, once each output also pays E loss²/(2w)")
    above = d.argue(
        level <= mean + (_weight + M / 3) * _RATE,
        bounded,
        best,
        why="Put s = 1/(w + M/3), and note w ≥ M. For one point z, let Y be s times the supremum. An output "
        "that scores y at z has s·loss(z′) ≥ y − Y(z′), so it pays at least K·E (y − Y)₊², with "
        "K = 1/(2 − 2sM/3). That has the mean K·Var Y, which cancels the variance term in Bernstein's "
        "inequality. Then average the points out one at a time. That mixes outputs, and a mixture pays less, "
        "by convexity.",
    )
    tail = d.cite(
        Theorem.MARKOV,
        _above <= level + price * distance_level**2 + (moment + M * _above) / (2 * _weight),
        light,
        fails=delta,
        why="Levels add, by Hölder's inequality.",
    )
    balanced = d.show(mean + price * distance_level**2 <= moved, small, near)
    both = d.show(_above <= _unsolved(moved, _RATE), tail, above, balanced)
    total = d.recall(solved(), best, both, where={_moved: moved, _rate: _RATE})
    d.show(X <= _gap(moved, _RATE), total, d.cite(Theorem.MONOTONICITY, X <= _above))
    return d


@cache
def derive_localised_variance() -> Derivation:
    """Sharpen `localised` with the loss's mean square in place of its range M.

    A fit with large losses has them rarely, since its risk is small. But the risk is the training error plus
    the gap, so the gap stands on both sides of the bound, and is solved for.
    """
    d = _begin("localised-variance", "The localised bound by variance, with probability 1 − δ")
    bounded, steep = assume_bounded(d), d.assume(steepness <= slope, "The loss is Lipschitz.")
    light = d.assume(squared <= moment, "The loss has a small mean square.")
    near = d.recall(by_shift())
    general = d.recall(near_the_mean(), bounded, steep, light, near, where={radius: RADIUS_BY_SHIFT})
    d.show(X <= LOCALISED_VARIANCE.gap, general)
    return d


LOCALISED_VARIANCE = Bound(
    "localised-variance",
    _gap(2 * slope * kappa * shift * sp.sqrt(LOG_FACTOR), _RATE),
    requires=(SLOPE, SHIFT, MOMENT),
    title="the largest gap near the mean fit, by the loss's variance",
    source=f"model-derived, after {references.LIU.label}",
    derive=derive_localised_variance,
    coq=(
        CoqTheorem("localised_variance", "M delta kappa lambda m sigma", learners=("svm", "svr", "logistic")),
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
