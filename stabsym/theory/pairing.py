"""Which bound goes with which learner, and the formulas that they give together."""

import sympy as sp

from stabsym.core.errors import InputError
from stabsym.theory.kinds import WEAKEST, Stability
from stabsym.theory.lemmas.geometry import INTERCEPT, SHIFT
from stabsym.theory.quantities import B, Refinement, beta, beta_fewer, kappa, lam, m
from stabsym.theory.records import Bound, Learner


def is_about_a_learner(bound: Bound) -> bool:
    """Whether a bound takes anything from a learner."""
    formulas = sp.Tuple(bound.gap, *bound.conditions)
    asks = bound.requires or bound.only_for or formulas.has(beta, beta_fewer, lam, kappa, B)
    return bound.takes_a_learner and bool(asks or formulas.has(*bound.stabilities))


def why_no_beta(learner: Learner) -> str:
    """Say why a learner has no β, if an intercept is the reason."""
    if learner.is_stable or not learner.has_intercept:
        return ""
    return "Only its weights are stable: one point can move its intercept far, however large m is."


def objection(bound: Bound, learner: Learner) -> str | None:
    """Say why a learner does not give a bound what it requires, or return None if it does."""
    if not bound.takes_a_learner:
        return f"{bound.name} uses no stability, so it is not about {learner.name}."
    for kind in (each for each in bound.stabilities.values() if not learner.stated(each)):
        if reason := why_no_beta(learner):
            return f"{bound.name} needs {kind.phrase}, which {learner.name} does not have. {reason}"
        if learner.stability(Stability.REPLACE_ONE) is not None:
            return f"{bound.name} needs {kind.phrase}, which replace-one stability does not imply."
        if learner.in_expectation is not None:
            return (
                f"{learner.name} is stable only in expectation over its randomness, which never gives "
                f"a bound such as {bound.name} on the gap of a single run."
            )
        return f"{bound.name} needs {kind.phrase}, which {learner.name} does not have."
    if bound.only_for not in (None, learner.name):
        return f"{bound.name} holds for {bound.only_for} alone."
    if INTERCEPT in bound.requires and not (learner.has_intercept or INTERCEPT.name in learner.provides):
        return f"{bound.name} is for an intercept that is not penalised, and {learner.name} has none."
    for wanted in bound.required_properties:
        if wanted not in learner.all_properties:
            return f"{bound.name} requires of a learner that {wanted}, which is not known of {learner.name}."
    for quantity in bound.required_quantities:
        if quantity.name not in learner.provides and not isinstance(quantity, Refinement):
            return f"{bound.name} requires {quantity.name}, {quantity.meaning}, which {learner.name} lacks."
    if learner.has_intercept and SHIFT in bound.requires and INTERCEPT not in bound.requires:
        return f"{bound.name} is for a model with no intercept, and {learner.name} has one."
    return None


def is_superseded(bound: Bound, learner: Learner) -> bool:
    """Whether a bound takes only the weakest kinds of stability, from a learner that states none of those.

    The stronger kinds that they then follow from have bounds of their own.
    """
    kinds = bound.stabilities.values()
    is_weak = bool(kinds) and WEAKEST.issuperset(kinds)
    return is_weak and not any(WEAKEST.intersection(learner.stated(k)) for k in kinds)


def grounds(bound: Bound, learner: Learner) -> str:
    """Say why a bound applies to a learner, given that there is no `objection`."""
    reasons = [each.meaning for each in bound.required_properties]
    if known := [each.meaning for each in bound.required_quantities if each.name in learner.provides]:
        listed = " and on ".join(filter(None, [", on ".join(known[:-1]), known[-1]]))
        reasons.append(f"it provides a bound on {listed}")
    kinds = " and ".join(each.phrase for each in bound.stabilities.values())
    return f"to {learner.name}, since {'; '.join(reasons) or f'it has {kinds}'}"


def provided(bound: Bound, learner: Learner | None, derived: bool = False) -> dict[sp.Symbol, sp.Expr]:
    """Map each symbol that a bound leaves to the learner to that learner's formula.

    `derived` says that M is the learner's own loss bound, for which it may provide a sharper formula.
    """
    if learner is None or not bound.takes_a_learner:
        return {}
    if reason := objection(bound, learner):
        raise InputError(reason)
    betas: dict[sp.Symbol, sp.Expr] = {each: learner.stability(k) for each, k in bound.stabilities.items()}
    others = {each.symbol: learner.formula_for(each, derived) for each in bound.required_quantities}
    return betas | ({beta_fewer: on_fewer_points(betas[beta])} if betas else {}) | others


def gap_of(bound: Bound, learner: Learner | None, derived: bool = False) -> sp.Expr:
    """Return a bound's gap with the learner's formulas put in. M stays a symbol."""
    return bound.gap_with(provided(bound, learner, derived))


def on_fewer_points(stability: sp.Expr) -> sp.Expr:
    """Return a stability on m − 1 points, with α = mλ unchanged."""
    return stability.xreplace({m: m - 1, lam: m * lam / (m - 1)})
