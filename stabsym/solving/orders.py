"""How fast a gap falls as m grows and λ shrinks, from the rigorous order of its tail."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise

import sympy as sp

from stabsym.core.intervals import GUARD_BITS, Enclosure, Unsure, iv
from stabsym.core.sums import Sum
from stabsym.solving.exact.tails import Asymptotics, Order
from stabsym.theory.quantities import T, delta, lam, m

a = sp.Symbol("a", nonnegative=True)
SLOW_LAMBDA = sp.log(sp.log(m)) / m
_SLOW_ORDER = (sp.S.NegativeOne, sp.S.Zero, sp.S.One)
_PROBES = (*(sp.Rational(2 * k + 1, 24) for k in range(24)), *map(sp.Integer, (3, 10, 100)))
"""The values of a at which the order is found. It is linear between them, with at most one kink."""
_NUDGE = sp.Rational(1, 10**6)


@dataclass(frozen=True)
class Rate:
    """With λ ∝ m^(−a), the gap is of the order m^exponent, up to logarithms. None stands for "not known"."""

    name: str
    exponent: sp.Expr | None = None
    logarithmic: bool = False
    converges_below: sp.Expr | None = None
    """The gap tends to 0 while a is below this."""
    slow_limit: sp.Expr | None = None
    """The gap's limit at λm = ln ln m: 0, ∞, or 1 for any other."""


def rate(name: str, gap: sp.Expr) -> Rate:
    """Find how a gap's order in m depends on a, where λ = m^(−a) and every other quantity is fixed."""
    gap = gap.replace(lambda part: part.is_Add, _without_cancellation)
    constants = gap.free_symbols - {m, lam}
    if any(power.exp.free_symbols & constants and power.base.has(m, lam) for power in gap.atoms(sp.Pow)):
        return Rate(name)  # The order depends on a quantity that has no value.
    moving = [total for total in gap.atoms(Sum) if total.has(m, lam)]
    if any(_has_free_power(total, constants) for total in moving):
        return Rate(name)
    opened = sp.Tuple(gap, *(total.term for total in moving))
    if any(each.has(m, lam) or not each.is_positive for each in opened.atoms(sp.Min, sp.Max, sp.Piecewise)):
        return _rate(name, gap, _any_values(constants))
    # A formula such as (1 − ηγ)^T is a positive number only if its constants are small.
    found = _rate(name, gap, _some_values(constants))
    return found if found.exponent is not None else _rate(name, gap, _some_values(constants, small=True))


def _without_cancellation(total: sp.Expr) -> sp.Expr:
    """Replace 1 − (1 − cλ)^k, as weight decay gives, by kcλ, which has the same order as λ shrinks."""
    power = 1 - total
    if power.is_Pow and not power.exp.has(m, lam) and power.base.has(lam):
        fall = sp.cancel(1 - power.base)
        if not (slope := sp.cancel(fall / lam)).has(m) and slope.is_positive and not slope.has(lam):
            return power.exp * fall
    return total


def _rate(name: str, gap: sp.Expr, values: Enclosure) -> Rate:
    def order(of_lambda: Order) -> Order:
        growth = _far_out(values, {lam: of_lambda}).growth(gap)
        if not 0 < growth.factor.a <= growth.factor.b < iv.inf:
            raise Unsure
        return growth.order

    def at(power: sp.Rational) -> Order:
        return order((-power, sp.S.Zero, sp.S.Zero))

    try:
        lines: list[sp.Expr] = []
        fading = set()  # The lines on which a logarithm takes the gap down.
        logarithmic = False
        for probe in _PROBES if gap.has(lam) else _PROBES[:1]:
            exponent, *logarithms = at(probe)
            logarithmic |= any(logarithms)
            if not lines or lines[-1].subs(a, probe) != exponent:
                lines.append(exponent + (at(probe + _NUDGE)[0] - exponent) / _NUDGE * (a - probe))
            if tuple(logarithms) < (0, 0):
                fading.add(lines[-1])
        kinks = [next(iter(sp.roots(sp.Poly(one - other, a))), None) for one, other in pairwise(lines)]
        if any(
            kink is None or at(kink)[0] != line.subs(a, kink)
            for kink, line in zip(kinks, lines, strict=False)
        ):
            return Rate(name)
        slow = next((sp.oo if each > 0 else sp.S.Zero for each in order(_SLOW_ORDER) if each), sp.S.One)
    except Unsure:
        return Rate(name)
    return Rate(name, _joined(lines, kinks), logarithmic, _first_root(lines, kinks, fading), slow)


def _has_free_power(total: Sum, constants: set[sp.Symbol]) -> bool:
    """Whether a sum's term has a power such as t^p or q^t, whose growth depends on a constant."""
    powers = (each for each in total.term.atoms(sp.Pow, sp.exp) if not each.exp.is_Rational)
    return any(power.has(total.index, m, lam) and power.free_symbols & constants for power in powers)


def fails_for_good(guard: sp.Expr, of_lambda: Order | None = None) -> bool:
    """Whether a guard is negative at every large m, with λ of that order and any other quantities."""
    companions = {lam: of_lambda} if of_lambda else {}
    try:
        values = _any_values(guard.free_symbols - {m, *companions})
        return bool(_far_out(values, companions).signed(guard).b < 0)
    except Unsure:
        return False


def within(found: Rate, guards: Iterable[sp.Expr]) -> Rate:
    """Take back what a rate says of convergence, if a λ that shrinks so fast breaks a guard."""
    if found.converges_below is None:
        return found
    orders = [(-probe, sp.S.Zero, sp.S.Zero) for probe in _PROBES if probe < found.converges_below]
    orders += [_SLOW_ORDER] if found.slow_limit == 0 else []
    is_broken = any(fails_for_good(guard, each) for guard in guards if guard.has(lam) for each in orders)
    return replace(found, converges_below=None, slow_limit=None) if is_broken else found


def _some_values(constants: set[sp.Symbol], small: bool = False) -> Enclosure:
    """Pick constants that are unlikely to cancel. With no branch, nothing else can change an order."""
    iv.prec = 2 * GUARD_BITS
    values = {symbol: iv.sqrt(iv.mpf(5 + 2 * place)) for place, symbol in enumerate(sp.ordered(constants))}
    if small:
        values = {symbol: iv.mpf(7) if symbol == T else 1 / (4 * value) for symbol, value in values.items()}
    return Enclosure(values | {delta: 1 / iv.sqrt(101)})


def _any_values(constants: set[sp.Symbol]) -> Enclosure:
    iv.prec = 2 * GUARD_BITS
    return Enclosure(
        dict.fromkeys(constants, iv.mpf(["1e-30", "1e30"])) | {delta: iv.mpf(["1e-30", "0.999"])}
    )


def _far_out(values: Enclosure, companions: dict[sp.Symbol, Order]) -> Asymptotics:
    return Asymptotics(m, (iv.mpf(10) ** 10**9).a, values, companions)


def _joined(lines: list[sp.Expr], kinks: list[sp.Expr]) -> sp.Expr:
    slopes = [line.coeff(a) for line in lines]
    if slopes in (sorted(slopes), sorted(slopes, reverse=True)):
        return (sp.Max if slopes == sorted(slopes) else sp.Min)(*lines)
    return sp.Piecewise(
        *((line, a <= kink) for line, kink in zip(lines, kinks, strict=False)), (lines[-1], True)
    )


def _first_root(lines: list[sp.Expr], kinks: list[sp.Expr], fading: set[sp.Expr]) -> sp.Expr:
    for line, (start, end) in zip(lines, pairwise([sp.S.Zero, *kinks, sp.oo]), strict=True):
        if line.subs(a, start) >= 0 and not (line == 0 and line in fading):
            return start
        if line.coeff(a) > 0 and (root := -line.subs(a, 0) / line.coeff(a)) <= end:
            return root
    return sp.oo
