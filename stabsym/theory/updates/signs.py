"""Deciding the signs of a rule's coefficients at every step, and finding the condition on the step size.

What is decided here only guides the derivation, whose own steps are checked again.
"""

from collections.abc import Iterable, Iterator
from itertools import combinations

import sympy as sp
from sympy.logic.boolalg import Boolean

from stabsym.proof.checker import can_hold
from stabsym.proof.derivation import Derivation
from stabsym.theory.quantities import T, eta, m, s
from stabsym.theory.updates.rule import gamma, step_size, t

_SECONDS = 2
_SMALL = sp.Rational(1, 100)
_SMALL_STEPS = {eta: _SMALL**200, gamma: _SMALL / 2, t: sp.S(100), T: sp.S(1000), m: sp.S(1000)}
"""With every other quantity _SMALL: a late, short step. It shows which case of a maximum is the usual one."""


class Signs:
    """What holds at each step t from 1 to T, given the `conditions`, which grow as more are required.

    They do not grow if they are `closed`, or if one of them already limits η.
    """

    def __init__(self, ranges: Derivation, conditions: Iterable[sp.Rel], closed: bool = False) -> None:
        self._ranges = ranges
        self.conditions = list(conditions)
        self._given = tuple(self.conditions)
        self._may_add = not closed and not any(each.has(eta) for each in self._given)

    def allows(self, *claims: Boolean) -> bool:
        """Whether the claims can hold at some step. If Z3 cannot tell, they are taken to."""
        return self._can_hold([*self.conditions, *claims]) is not False

    def proves(self, claim: Boolean, *further: Boolean) -> bool:
        return claim is sp.true or (claim is not sp.false and not self.allows(sp.Not(claim), *further))

    def at_least(self, larger: sp.Expr, smaller: sp.Expr | int, *further: Boolean) -> bool:
        return self.proves(sp.expand(larger - smaller) >= 0, *further)

    def largest(self, cases: Iterable[sp.Expr]) -> sp.Expr:
        """Return the maximum of the cases, as one of them if a condition on the step can make it so."""
        kept = list(dict.fromkeys(map(sp.expand, cases)))
        for case in kept[::-1]:
            if any(self.at_least(other, case) for other in kept if other != case):
                kept.remove(case)
        usual = max(kept, key=_at_small_steps)
        if self.require(*(usual - other for other in kept if other != usual)):
            return usual
        return sp.Max(*kept, evaluate=False)

    def require(self, *values: sp.Expr, strict: bool = False) -> bool:
        """Add conditions without t that keep the values from being negative, if there are such conditions."""
        before, compare = list(self.conditions), sp.Gt if strict else sp.Ge
        for value in values:
            if self.proves(compare(value, 0)):
                continue
            found = (
                each for each in self._candidates(value, strict) if self._suffice(each, compare(value, 0))
            )
            if not self._may_add or (added := next(found, None)) is None:
                self.conditions = before
                return False
            self.conditions += added
        return True

    def prune(self) -> None:
        """Drop each added condition that the others imply."""
        for each in self.conditions[len(self._given) :]:
            others = [other for other in self.conditions if other != each]
            if self._can_hold([*others, sp.Not(each)]) is False:
                self.conditions = others

    def ceiling(self, value: sp.Expr) -> sp.Expr | None:
        """Return a bound without t on a value at every step, or None if none is found."""
        return next((end for end in _ends(value) if self.at_least(end, value)), None)

    def _suffice(self, added: list[sp.Rel], claim: Boolean) -> bool:
        # A condition that can only just hold, such as s ≤ γ, would leave a theorem about almost nothing.
        roomy = self._can_hold([*self.conditions, *(each.lts < each.gts for each in added)])
        return bool(roomy) and self.proves(claim, *added)

    def _candidates(self, value: sp.Expr, strict: bool) -> Iterator[list[sp.Rel]]:
        seen = []
        for end in _ends(value):
            if isinstance(condition := self._condition(end, strict), sp.Rel):
                seen.append(condition)
                yield [condition]
        yield from map(list, combinations(seen, 2))

    def _condition(self, value: sp.Expr, strict: bool) -> Boolean:
        """Write value ≥ 0 without its factors of known sign, and as a limit on η or s where it is one."""
        core, compare = sp.S.One, sp.Lt if strict else sp.Le
        for factor in sp.Mul.make_args(sp.factor(value)):
            core *= 1 if self.at_least(factor, 0) else -1 if self.at_least(sp.S.Zero, factor) else factor
        for symbol in (eta, s):
            slope = -sp.diff(core, symbol)
            if not slope.has(symbol) and self.proves(slope > 0):
                return compare(symbol, factored(core.xreplace({symbol: 0}) / slope))
        terms = sp.Add.make_args(sp.expand(core))
        taken = sp.Add(*(term for term in terms if term.could_extract_minus_sign()))
        return compare(-taken, sp.Add(*terms) - taken)

    def _can_hold(self, claims: list[Boolean]) -> bool | None:
        schedule = [step_size <= eta] if sp.Tuple(*claims).has(step_size) else []
        return can_hold(self._ranges, [t >= 1, t <= T, *schedule, *claims], _SECONDS)


def factored(value: sp.Expr) -> sp.Expr:
    """Factor a value, with 1 − λ for λ − 1 unless that leaves a minus sign in front."""
    plain = sp.factor(sp.cancel(value))
    factors = [each.as_base_exp() for each in sp.Mul.make_args(plain)]
    turned = [base.is_Add and power.is_Integer and _at_small_steps(base) < 0 for base, power in factors]
    pairs = list(zip(factors, turned, strict=True))
    sign = sp.Mul(*((-1) ** power for (_, power), turn in pairs if turn))
    better = sp.Mul(sign, *((-base if turn else base) ** power for (base, power), turn in pairs))
    return plain if better.as_coeff_Mul()[0] < 0 else better


def _at_small_steps(value: sp.Expr) -> sp.Expr:
    value = value.xreplace({step_size: eta})
    number = _at(value, dict.fromkeys(value.free_symbols, _SMALL) | _SMALL_STEPS)
    return close if number is not None and (close := number.evalf(1000)).is_comparable else sp.S.Zero


def _ends(value: sp.Expr) -> Iterator[sp.Expr]:
    """Yield the values without t at which a schedule is likely to be extreme."""
    value = value.xreplace({step_size: eta})
    if not value.has(t):
        yield value
        return
    extremes = [each for each in sp.ordered(value.atoms(sp.Min, sp.Max)) if each.has(t)]
    late = [value.xreplace({each: case}) for each in extremes[:1] for case in each.args] or [value]
    limits = [
        (sp.cancel(each.xreplace({t: 1 / t})), sp.S.Zero) for each in late if each.is_rational_function(t)
    ]
    for formula, step in ((value, sp.S.One), *limits, (value, sp.S.Zero), (value, T)):
        if (end := _at(formula, {t: step})) is not None:
            yield end


def _at(value: sp.Expr, point: dict[sp.Symbol, sp.Expr]) -> sp.Expr | None:
    """Return a formula's value at a point, or None where it has none."""
    try:
        found = value.xreplace(point).xreplace({sp.ceiling(1 / m): sp.S.One})
    except ValueError:  # Min and Max refuse 1/0.
        return None
    return None if found.has(sp.zoo, sp.nan, sp.oo, -sp.oo, sp.I) else found
