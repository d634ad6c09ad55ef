"""The lower bound on β from linear losses, whose constant gradients make a rule a linear recurrence.

The two points that differ have opposite gradients of norm L. The set is the whole space, and the function
whose proximal map is taken is 0.
"""

import sympy as sp

from stabsym.theory.quantities import L, T, m
from stabsym.theory.updates import visits
from stabsym.theory.updates.recurrence import share, with_momentum
from stabsym.theory.updates.rule import Batches, Iterate, Losses, Update, grad, previous, project, prox, t, w
from stabsym.theory.updates.signs import Signs
from stabsym.theory.updates.solutions import accumulated, solution, solves

_N = sp.Dummy("n", integer=True, nonnegative=True)


def lower_bound(update: Update, signs: Signs) -> sp.Expr | None:
    """Return the change in a loss that linear losses reach, or None if it has no closed form here."""
    if update.losses is Losses.STRONGLY_CONVEX:
        return None
    straight = update.formula.replace(grad, lambda _: grad(w))
    parts = with_momentum(straight.replace(project, lambda x: x).replace(prox, lambda x: x))
    kept, momentum = (parts.get(each, sp.S.Zero) for each in (w, previous))
    push = -2 * L * parts.get(grad(w), sp.S.Zero) * (share(t) if update.batches is Batches.EPOCHS else 1 / m)
    push = -push if signs.at_least(-push, 0) else push  # Either of the two points may be the one that leaves.
    if momentum == 0:
        apart = _solved(sp.expand(kept), push, signs)
    else:  # If all of w is kept, the momentum has a recurrence of its own, and w is its running total.
        apart = _added(_solved(momentum, push, signs)) if kept == 1 else None
    if update.iterate is Iterate.AVERAGE and (apart := _added(apart)) is not None:
        apart /= T
    if apart is None:
        return None
    apart = apart.xreplace({_N: T})
    apart = visits.at_worst(apart, signs) if visits.are_in(apart) else apart
    return None if apart is None else L * apart


def _solved(factor: sp.Expr, push: sp.Expr, signs: Signs) -> sp.Expr | None:
    if not signs.at_least(factor, 0):
        return None
    value = solution(factor, push, _N, signs)
    return value if value is not None and solves(value, factor, push, _N) else None


def _added(value: sp.Expr | None) -> sp.Expr | None:
    total = None if value is None else accumulated(value, _N)
    if value is None or total is None:
        return None
    return total if solves(total, sp.S.One, value.xreplace({_N: t}), _N) else None
