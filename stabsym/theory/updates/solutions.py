"""Closed forms for x(t) ≤ factor(t)·x(t − 1) + push(t), from x(0) = 0.

These are only proposals. `distance` proves each by induction, and `solves` does where it must be exact.
"""

import sympy as sp

from stabsym.core.sums import Sum, summed
from stabsym.proof.induction import base_of, successors
from stabsym.theory.updates.recurrence import share
from stabsym.theory.updates.rule import t
from stabsym.theory.updates.signs import Signs, factored

_MOST_SHIFTS = 4
"""Nesterov's momentum (t − 1)/(t + 2) needs three."""


def solution(factor: sp.Expr, push: sp.Expr, n: sp.Symbol, signs: Signs) -> sp.Expr | None:
    """Solve the recurrence with equality after n steps, or return None if no closed form is known."""
    if factor == 1:
        return total(push, n)
    if (weight := telescoping(factor, signs)) is not None:
        added = total(sp.cancel(push * weight), n) / weight.xreplace({t: n})
        return added if added.has(Sum) else factored(added)
    sign = -1 if signs.at_least(factor, 1) else 1
    level = factored(sign * push / (1 - factor))
    is_steady = not level.has(t) and signs.proves(sp.Ne(sp.denom(level), 0))
    if is_steady and (not factor.has(t) or signs.require(factor, strict=True)):
        return level * (sign - sign * product(factor, n))
    return None if factor.has(t) else summed(sp.Pow(factor, n - t) * push, t, 1, n)


def telescoping(factor: sp.Expr, signs: Signs) -> sp.Expr | None:
    """Return a positive W(t) of which the factor is W(t − 1)/W(t), as t is for 1 − 1/t."""
    if not (factor.has(t) and factor.is_rational_function(t)):
        return None
    below = sp.factor(sp.denom(sp.cancel(factor))).as_independent(t, as_Add=False)[1]
    for count in range(1, _MOST_SHIFTS + 1):
        weight = sp.Mul(*(below.xreplace({t: t - shift}) for shift in range(count)))
        if sp.cancel(weight.xreplace({t: t - 1}) - factor * weight) == 0:
            return weight if signs.proves(weight > 0) else None
    return None


def growth(factor: sp.Expr, n: sp.Symbol, signs: Signs) -> sp.Expr:
    """Bound what any push grows by: the product of the first n factors, with 1 for any that is smaller."""
    if signs.at_least(sp.S.One, factor):
        return sp.S.One
    return product(factor if signs.at_least(factor, 1) else sp.Max(1, factor, evaluate=False), n)


def product(factor: sp.Expr, n: sp.Symbol) -> sp.Expr:
    return sp.exp(summed(sp.log(factor), t, 1, n)) if factor.has(t) else factor**n


def total(term: sp.Expr, n: sp.Symbol) -> sp.Expr:
    """Add a term for t from 1 to n, in closed form if it is a polynomial."""
    if not term.has(share) and term.is_polynomial(t):
        return factored(sp.summation(sp.expand(term), (t, 1, n)))
    return summed(term, t, 1, n)


def accumulated(value: sp.Expr, n: sp.Symbol, loosely: bool = False) -> sp.Expr | None:
    """Add a solution's values after 1 to n steps.

    Where that would need a sum within a sum, return None, or `loosely` take n times the last value.
    """
    scale, moving = value.as_independent(n, as_Add=False)
    if moving.is_Add:
        parts = [accumulated(term, n, loosely) for term in moving.args]
        return None if None in parts else scale * sp.factor_terms(sp.Add(*parts))
    if isinstance(moving, Sum) and not moving.term.has(n):
        return scale * ((n + 1) * moving - total(t * moving.at(t), n))
    if moving.is_Pow and (base := base_of(moving, n)) is not None:
        return scale * base * (1 - moving) / (1 - base)
    if moving.has(Sum):
        return n * value if loosely else None
    return scale * total(moving.xreplace({n: t}), n)


def gathered(value: sp.Expr) -> sp.Expr:
    """Draw the factors that its terms share out of a sum, and leave the inside of each factor as it is."""
    if not value.is_Add:
        return value
    terms = [set(sp.Mul.make_args(term)) for term in value.args]
    shared = sp.Mul(*set.intersection(*terms))
    return shared * sp.Add(*(term / shared for term in value.args))


def solves(value: sp.Expr, factor: sp.Expr, push: sp.Expr, n: sp.Symbol) -> bool:
    """Check by induction that a value solves the recurrence with equality, for every n from 1."""
    laws = {part: grown for part, (grown, _) in successors(sp.Tuple(value, push.xreplace({t: n})), n).items()}
    names = {part: sp.Dummy() for part in laws}
    laws = {part: grown.xreplace(names) for part, grown in laws.items()}

    def advanced(sequence: sp.Expr) -> sp.Expr:
        grown = {names[part]: each for part, each in laws.items()}
        return sequence.xreplace(names).xreplace(grown | {n: n + 1})

    added = advanced(push.xreplace({t: n}))
    step = advanced(value) - factor.xreplace({t: n + 1}) * value.xreplace(names) - added
    step = step.xreplace({name: part for part, name in names.items()})
    first = (value.xreplace({n: t}) - push).xreplace({t: 1})
    first = first.xreplace({each: each.written_out() for each in first.atoms(Sum)})
    return bool(sp.cancel(sp.expand(first)) == 0 and sp.cancel(sp.expand(step)) == 0)
