"""Which bound goes with which learner, and the formulas that they give together."""

import sympy as sp

from stabsym.core.errors import InputError
from stabsym.theory.kinds import Stability
from stabsym.theory.quantities import B, beta, beta_fewer, kappa, lam, m
from stabsym.theory.records import Bound, Learner


def is_about_a_learner(bound: Bound) -> bool:
    """Whether a bound takes anything from a learner."""
    formulas = sp.Tuple(bound.gap, *bound.conditions)
    asks = bound.requires or bound.only_for or formulas.has(beta, beta_fewer, lam, kappa, B)
    return bound.needs is not None and bool(asks)


def objection(bound: Bound, learner: Learner) -> str | None:
    """Say why a learner does not give a bound what it requires, or return None if it does."""
    if bound.needs is None:
        return f"{bound.name} uses no stability, so it is not about {learner.name}."
    if learner.stability(bound.needs) is None:
        if learner.stability(Stability.REPLACE_ONE) is not None:
            return f"{bound.name} needs {bound.needs.phrase}, which replace-one stability does not imply."
        if learner.in_expectation is not None:
            return (
                f"{learner.name} is stable only in expectation over its randomness, which never gives "
                f"a bound such as {bound.name} on the gap of a single run."
            )
        return f"{bound.name} needs {bound.needs.phrase}, which {learner.name} does not have."
    if bound.only_for not in (None, learner.name):
        return f"{bound.name} holds for {bound.only_for} alone."
    for wanted in bound.required_properties:
        if wanted not in learner.all_properties:
            return f"{bound.name} requires of a learner that {wanted}, which is not known of {learner.name}."
    for quantity in bound.required_quantities:
        if quantity.name not in learner.provides:
            return f"{bound.name} requires {quantity.name}, {quantity.meaning}, which {learner.name} lacks."
    return None


def grounds(bound: Bound, learner: Learner) -> str:
    """Say why a bound applies to a learner, given that there is no `objection`."""
    assert bound.needs is not None
    reasons = [each.meaning for each in bound.required_properties]
    if known := [each.meaning for each in bound.required_quantities]:
        listed = " and on ".join(filter(None, [", on ".join(known[:-1]), known[-1]]))
        reasons.append(f"it provides a bound on {listed}")
    return f"to {learner.name}, since {'; '.join(reasons) or f'it has {bound.needs.phrase}'}"


def provided(bound: Bound, learner: Learner | None, derived: bool = False) -> dict[sp.Symbol, sp.Expr]:
    """Map each symbol that a bound leaves to the learner to that learner's formula.

    `derived` says that M is the learner's own loss bound, for which it may provide a sharper formula.
    """
    if learner is None or bound.needs is None:
        return {}
    if reason := objection(bound, learner):
        raise InputError(reason)
    stability: sp.Expr = learner.stability(bound.needs)
    others = {each.symbol: learner.formula_for(each.name, derived) for each in bound.required_quantities}
    return {beta: stability, beta_fewer: on_fewer_points(stability), **others}


def gap_of(bound: Bound, learner: Learner | None, derived: bool = False) -> sp.Expr:
    """Return a bound's gap with the learner's formulas put in. M stays a symbol."""
    return bound.gap.xreplace(provided(bound, learner, derived))


def on_fewer_points(stability: sp.Expr) -> sp.Expr:
    """Return a stability on m − 1 points, with α = mλ unchanged."""
    return stability.xreplace({m: m - 1, lam: m * lam / (m - 1)})
