"""Rigorous enclosures on a tail [start, ∞), which plain intervals cannot give for log(m)/m."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

import sympy as sp

from stabsym.core.intervals import (
    EVERYTHING,
    ZERO,
    Enclosure,
    Interval,
    Unsure,
    cached_by_precision,
    exponential,
    fraction,
    hull,
    interval,
    iv,
    logarithm,
    power,
    slack,
)
from stabsym.core.rewriting import less_one
from stabsym.core.sums import Sum, separated, summed

Order = tuple[sp.Rational, ...]
"""The exponents of x, ln x and ln ln x."""
_CONSTANT: Order = (sp.S.Zero,) * 3
_X, _LOG, _LOG_LOG = (tuple(sp.Integer(int(i == j)) for j in range(3)) for i in range(3))
_LEAST_POWER, _MOST_POWER = iv.mpf(2) ** -20, iv.mpf(1024)
_LEAST_START = 16
_LONGEST_HEAD = 2**64
"""Of a sum that grows without end: the most terms that are enclosed before the rest is integrated."""


@dataclass(frozen=True)
class Growth:
    """For every x in the tail, the value lies in `factor` times the powers that `order` gives."""

    factor: Interval
    order: Order = _CONSTANT


def _product(parts: list[Growth]) -> Growth:
    orders = zip(*(part.order for part in parts), strict=True)
    return Growth(iv.fprod(part.factor for part in parts), tuple(map(sum, orders)))


@cached_by_precision
def _range(order: Order, start: Interval) -> Interval:
    """Enclose the powers that an order gives, for every x from `start` on."""
    if order == _CONSTANT:
        return iv.mpf(1)
    scales = (start, logarithm(start), logarithm(logarithm(start)))
    # The logarithmic derivative, over its leading term's scale. One sign means monotone.
    first = next(index for index, exponent in enumerate(order) if exponent)
    trend, weight = interval(order[first]), iv.mpf(1)
    for exponent, scale in zip(order[first + 1 :], scales[first + 1 :], strict=True):
        weight = hull(ZERO, weight / scale)
        trend += interval(exponent) * weight
    at_start = iv.mpf(1)
    for scale, exponent in zip(scales, order, strict=True):
        at_start *= power(scale, exponent)
    return iv.mpf([at_start.a if trend.a > 0 else 0, at_start.b if trend.b < 0 else "inf"])


class Asymptotics:
    """Enclosures of expressions for every x from `start` on, by their order of growth in x.

    `start` must be at least 16, so that ln ln x > 1. `constants` encloses the other symbols, except for
    the `companions`, which move with x, each as the powers of its order.
    """

    def __init__(
        self,
        variable: sp.Symbol,
        start: Interval,
        constants: Enclosure,
        companions: Mapping[sp.Symbol, Order] | None = None,
    ) -> None:
        self.moving = {variable: _X, **(companions or {})}
        self.constants = constants
        self.start = start
        self._known: dict[sp.Expr, Growth] = {}

    def __call__(self, expression: sp.Expr) -> Interval:
        return self._values(self.growth(expression))

    def signed(self, expression: sp.Expr) -> Interval:
        """Return an interval with the expression's sign. That of −1/x excludes 0, unlike its values."""
        return self.growth(expression).factor

    def _values(self, growth: Growth) -> Interval:
        if growth.factor == ZERO:
            return ZERO
        return growth.factor * _range(growth.order, self.start)

    def _rescaled(self, parts: list[Growth]) -> tuple[list[Interval], Order]:
        top = max(part.order for part in parts)
        lowered = (tuple(own - most for own, most in zip(part.order, top, strict=True)) for part in parts)
        return [self._values(Growth(p.factor, order)) for p, order in zip(parts, lowered, strict=True)], top

    def _sum(self, parts: list[Growth]) -> Growth:
        factors, order = self._rescaled([part for part in parts if part.factor != ZERO] or parts)
        return Growth(sum(factors), order)

    def growth(self, expression: sp.Expr) -> Growth:
        if expression not in self._known:
            self._known[expression] = self._growth(expression)
        return self._known[expression]

    def _growth(self, expression: sp.Expr) -> Growth:
        if not expression.has(*self.moving):
            return Growth(self.constants(expression))
        if isinstance(expression, sp.Piecewise):
            return self._cases(expression)
        if isinstance(expression, Sum):
            return self._series(expression)
        if expression.is_Pow and not expression.exp.is_Rational:
            return self._exponential(
                self.growth(sp.Mul(expression.exp, sp.log(expression.base, evaluate=False)))
            )
        if expression.is_Add and (split := less_one(expression)):
            with suppress(Unsure):
                factor, small = map(self.growth, split)
                if small.order < _CONSTANT:  # exp(y) − 1 lies between y and y·exp(y).
                    scale = hull(iv.mpf(1), exponential(self._values(small)))
                    return _product([factor, small, Growth(scale)])
        parts = list(map(self.growth, expression.args))
        match expression:
            case sp.Symbol():
                return Growth(iv.mpf(1), self.moving[expression])
            case sp.Add():
                return self._sum(parts)
            case sp.Mul():
                return _product(parts)
            case sp.Pow():
                scaled = tuple(exponent * expression.exp for exponent in parts[0].order)
                return Growth(power(parts[0].factor, expression.exp), scaled)
            case sp.log() if (small := self.growth(expression.args[0] - 1)).order < _CONSTANT:
                # ln(1 + y) lies between y/(1 + y) and y.
                near_one = 1 + self._values(small)
                if near_one.a <= 0:
                    raise Unsure
                return Growth(small.factor * hull(iv.mpf(1), 1 / near_one), small.order)
            case sp.log():
                of_x, of_log, of_log_log = map(self.constants, parts[0].order)
                # 0 < ln ln ln x < ln ln x on the tail.
                slowest = of_log + of_log_log * iv.mpf([0, 1])
                return self._sum(
                    [Growth(logarithm(parts[0].factor)), Growth(of_x, _LOG), Growth(slowest, _LOG_LOG)]
                )
            case sp.exp():
                return self._exponential(parts[0])
            case sp.Abs():
                return Growth(abs(parts[0].factor), parts[0].order)
            case sp.ceiling() if parts[0].factor.a > 0 and self._values(parts[0]).b <= 1:
                return Growth(iv.mpf(1))
            case sp.ceiling():
                return self._sum([parts[0], Growth(iv.mpf([0, 1]))])
            case sp.floor():
                return self._sum([parts[0], Growth(iv.mpf([-1, 0]))])
            case sp.Min() | sp.Max():
                return self._extreme(parts, largest=isinstance(expression, sp.Max))
        return Growth(EVERYTHING)

    def _series(self, total: Sum) -> Growth:
        first, last = self(total.first), self(total.last)
        if abs(first).b > _LONGEST_HEAD:
            raise Unsure
        if last.b < _LONGEST_HEAD:
            return self._short_series(total, first, last)
        if total.first.has(*self.moving):
            raise Unsure
        parts = separated(total)
        return self._sum([_product([self.growth(c), self._long_series(total, part)]) for c, part in parts])

    def _short_series(self, total: Sum, first: Interval, last: Interval) -> Growth:
        """Find the growth of a sum whose ends stay bounded, from its parameters' ranges or block by block."""
        _, slots = total.with_slots()
        ends = sp.symbols("first last", real=True, cls=sp.Dummy)
        ranges = dict(zip((*ends, *slots), (first, last, *map(self, total.parameters)), strict=True))
        enclose, held = Enclosure(ranges), Sum(total.args[0], *ends, *slots)
        with suppress(Unsure):
            if 0 not in (value := enclose(held)) and abs(value).b < 2 * abs(value).a < iv.inf:
                return Growth(value)
        earliest, start, end, latest = enclose.ends(held)
        steps = [2**k for k in range(max(latest - earliest, 0).bit_length())]
        edges = {earliest, start, end + 1, latest + 1}
        edges |= {edge for step in steps for edge in (earliest + step, latest + 1 - step)}
        blocks = [Growth(ZERO)]
        for low, high in pairwise(sorted(edge for edge in edges if earliest <= edge <= latest + 1)):
            inside = self.constants.inside(total, low, high - 1)
            count = iv.mpf([high - low if start <= low <= end else 0, high - low])
            term = Asymptotics(next(iter(self.moving)), self.start, inside, self.moving).growth(total.term)
            blocks.append(_product([Growth(count), term]))
        return self._sum(blocks)

    def _long_series(self, total: Sum, term: sp.Expr) -> Growth:
        """Find the growth of Σ term as the last index goes to ∞: a head, and then an integral.

        Past the head the term is a bounded multiple of g = t^a·(ln t)^b. If g moves one way, its sum differs
        from its integral by at most its larger end.
        """
        t, last = total.index, total.last
        cut = math.isqrt(math.floor(fraction(max(min(self(last).a, iv.mpf(_LONGEST_HEAD**2)), ZERO))))
        if term.has(*self.moving) or cut < max(_LEAST_START, self.constants(total.first).b):
            raise Unsure
        growth = Asymptotics(t, iv.mpf(cut), self.constants).growth(term)
        (a, b, c), ln = growth.order, sp.log(t)
        drift = hull(ZERO, self.constants(b) / logarithm(iv.mpf(cut)))
        g, slope = t**a * ln**b, self.constants(a) + drift
        if a == -1:
            integral, scale = sp.log(ln) if b == -1 else ln ** (b + 1) / (b + 1), iv.mpf(1)
        else:  # The derivative of t·g is g·(a + 1 + b/ln t).
            integral, scale = t * g, 1 / (slope + 1)
        if c or (a and 0 in slope) or not abs(scale).b < iv.inf:
            raise Unsure
        at_cut, either = Enclosure({t: iv.mpf(cut)}), Growth(iv.mpf([-1, 1]))
        rest = [
            _product(
                [Growth(scale), self._sum([self.growth(integral.subs(t, last)), Growth(-at_cut(integral))])]
            ),
            _product([either, self.growth(g.subs(t, last))]),
            _product([either, Growth(at_cut(g))]),
        ]
        head = self.constants(summed(term, t, total.first, cut))
        return self._sum([Growth(head), _product([Growth(growth.factor), self._sum(rest)])])

    def _exponential(self, argument: Growth) -> Growth:
        """Bound exp(y) by a power of x, from above or below, since it is x to the power y/ln x."""
        exponent = self._values(_product([argument, Growth(iv.mpf(1), tuple(-each for each in _LOG))]))
        if exponent.b < -_LEAST_POWER:
            return Growth(
                iv.mpf([0, 1]), (sp.Rational(fraction(max(exponent.b, -_MOST_POWER))), *_CONSTANT[1:])
            )
        if exponent.a > _LEAST_POWER:
            return Growth(
                iv.mpf([1, "inf"]), (sp.Rational(fraction(min(exponent.a, _MOST_POWER))), *_CONSTANT[1:])
            )
        return Growth(exponential(self._values(argument)))

    def _extreme(self, parts: list[Growth], largest: bool) -> Growth:
        factors, order = self._rescaled(parts)
        pick = max if largest else min
        whole = iv.mpf([pick(factor.a for factor in factors), pick(factor.b for factor in factors)])
        live = [part for part, f in zip(parts, factors, strict=True) if f.a <= whole.b and f.b >= whole.a]
        return live[0] if len(live) == 1 else Growth(whole, order)

    def _cases(self, cases: sp.Piecewise) -> Growth:
        for branch, condition in cases.args:
            margin = iv.mpf(1) if condition is sp.true else self.growth(slack(condition)).factor
            if margin.a > 0:
                return self.growth(branch)
            if margin.b >= 0:
                break
        raise Unsure
