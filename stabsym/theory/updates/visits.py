"""Epochs: the most that the changed point can do, when each epoch takes it once, at the worst place."""

import sympy as sp

from stabsym.core.sums import Sum, summed
from stabsym.proof.induction import base_of
from stabsym.theory.quantities import T, m
from stabsym.theory.updates.recurrence import share
from stabsym.theory.updates.rule import t
from stabsym.theory.updates.signs import Signs

_EPOCHS = sp.ceiling(T / m)
_SUM = sp.Dummy(real=True)


def are_in(apart: sp.Expr) -> bool:
    """Whether a distance still depends on the steps at which the changed point is visited."""
    return bool(_visits(apart))


def weight_of(apart: sp.Expr) -> sp.Expr:
    """Return what a visit at step t adds to a distance that is linear in its sums over the T steps."""
    weights = (apart.xreplace({each: _SUM}).diff(_SUM) * each.at(t) for each in _visits(apart))
    return sp.factor_terms(sp.Add(*weights).xreplace({share(t): sp.S.One}))


def trends(weight: sp.Expr) -> dict[bool, sp.Basic]:
    """State, by whether it is the falling one, the two claims that a weight is monotone and not negative."""
    # A power b^(T − t) falls by the factor b at each step, which Z3 would not see.
    fading = {each: base for each in weight.atoms(sp.Pow) if (base := base_of(each, T - t)) is not None}
    rest = weight.xreplace(dict.fromkeys(fading, sp.S.One))
    now, later = rest * sp.Mul(*fading.values()), rest.xreplace({t: t + 1})
    signs = sp.And(rest >= 0, *(base >= 0 for base in fading.values()))
    return {
        True: signs & sp.Implies(t + 1 <= T, later <= now),
        False: signs & sp.Implies(t + 1 <= T, later >= now),
    }


def falls(weight: sp.Expr, signs: Signs) -> bool | None:
    """Decide whether a weight falls or rises with t. Return None if it is not shown to do either."""
    return next((falling for falling, claim in trends(weight).items() if signs.proves(claim)), None)


def at_worst(apart: sp.Expr, signs: Signs) -> sp.Expr | None:
    """Return a distance with each epoch's visit first if the weights fall, and last if they rise."""
    weight = weight_of(apart)
    falling = falls(weight, signs)
    if falling is None:
        return None
    unvisited = apart.xreplace(dict.fromkeys(_visits(apart), sp.S.Zero))
    if not weight.has(t):
        return unvisited + weight * _EPOCHS
    if falling:
        return unvisited + summed(weight.xreplace({t: m * t + 1}), t, 0, _EPOCHS - 1)
    return unvisited + weight.xreplace({t: T}) + summed(weight.xreplace({t: m * t}), t, 1, _EPOCHS - 1)


def _visits(apart: sp.Expr) -> list[Sum]:
    return [each for each in apart.atoms(Sum) if each.term.has(share)]
