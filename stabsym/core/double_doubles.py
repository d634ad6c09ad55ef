"""Arrays of double-doubles with an error bound, for the few elements that intervals of doubles leave open.

A value is the sum of two doubles, which gives about 30 digits, and 19 after a log or exp. NumPy's
`longdouble` would not do: on Windows and Apple Silicon it is only a double. Sums and products are Dekker's.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import astuple, dataclass
from decimal import Context, Decimal
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any

import numpy as np
import sympy as sp

from stabsym.core.floats import Box, Floats, ceiling_of_log2
from stabsym.core.intervals import GUARD_BITS, Enclosure, Unsure, fraction, iv, slack
from stabsym.core.sums import Sum

_DOUBLE_ERROR, _PAIR_ERROR = 2.0**-50, 2.0**-100
"""Relative bounds on a few roundings of a double, and on those of a sum or product of two pairs."""
_SMALLEST, _LARGEST = 1e-130, 1e130
"""Within these, a product and its rounding error neither overflow nor underflow."""
_UNDERFLOW = 1e-300
_ROOTS = 5
"""A logarithm takes this many square roots first, so that its series is short."""


@dataclass(frozen=True)
class Ball:
    """Values within `radius` of `head + tail`. A radius of NaN says that nothing is known."""

    head: Floats
    tail: Floats
    radius: Floats

    @classmethod
    def exactly(cls, doubles: Any) -> "Ball":
        head = np.asarray(doubles, np.float64)
        return cls(head, np.zeros_like(head), np.where(_is_in_range(head), 0, np.nan))

    @classmethod
    def of_decimals(cls, doubles: Floats) -> "Ball":
        """Return the decimals that the doubles print as."""
        context = Context(prec=20)
        tails = [float(context.subtract(Decimal(repr(x)), Decimal.from_float(x))) for x in doubles.tolist()]
        return cls._with_tails(doubles, tails)

    @classmethod
    def of_fractions(cls, fractions: list[Fraction]) -> "Ball":
        held = [each if each == 0 or _SMALLEST < abs(each) < _LARGEST else None for each in fractions]
        heads = np.array([np.nan if each is None else float(each) for each in held])
        return cls._with_tails(heads, [float(each - Fraction(float(each))) if each else 0 for each in held])

    @classmethod
    def _with_tails(cls, heads: Floats, tails: list[float]) -> "Ball":
        tail = np.array(tails, np.float64)
        return cls(heads, tail, cls.exactly(heads).radius + _DOUBLE_ERROR * np.abs(tail))

    def __getitem__(self, rows: Any) -> "Ball":
        return self if self.head.size == 1 else Ball(self.head[rows], self.tail[rows], self.radius[rows])

    def box(self) -> Box:
        """Return the nearest doubles below and above the ball."""
        # The radius is itself computed in doubles, so it may be a few roundings short.
        reach = 1.001 * self.radius + _DOUBLE_ERROR * np.abs(self.tail)
        (low, under), (high, over) = (_two_sum(self.head, self.tail + side * reach) for side in (-1, 1))
        low = np.where(under < 0, np.nextafter(low, -np.inf), low)
        return np.array([low, np.where(over > 0, np.nextafter(high, np.inf), high)]).reshape(2, -1)

    def __neg__(self) -> "Ball":
        return Ball(-self.head, -self.tail, self.radius)

    def __add__(self, other: "Ball") -> "Ball":
        head, tail = _two_sum(self.head, other.head)
        rounding = _PAIR_ERROR * (np.abs(self.head) + np.abs(other.head))
        return _ball(head, tail + (self.tail + other.tail), self.radius + other.radius + rounding)

    def __sub__(self, other: "Ball") -> "Ball":
        return self + -other

    def __mul__(self, other: "Ball") -> "Ball":
        head, tail = _two_product(self.head, other.head)
        radius = (np.abs(self.head) + self.radius) * other.radius + np.abs(other.head) * self.radius
        tail = tail + (self.head * other.tail + self.tail * other.head)
        return _ball(head, tail, radius + _PAIR_ERROR * np.abs(head))

    def power(self, exponent: int) -> "Ball":
        if exponent < 0:
            return self.power(-exponent).reciprocal()
        if exponent == 1:
            return self
        half = self.power(exponent // 2)
        return half * half * self if exponent % 2 else half * half

    def reciprocal(self) -> "Ball":
        guess = 1 / self.head
        miss = _ONE - self * Ball.exactly(guess)
        return _corrected(guess, miss.head, miss.radius, slope=1)  # guess/(1 − t)

    def sqrt(self) -> "Ball":
        guess = Ball.exactly(np.sqrt(self.head))
        miss = self - guess * guess
        return _corrected(guess.head, miss.head / self.head, miss.radius / self.head, 0.5)  # guess·√(1 + t)

    def exp(self) -> "Ball":
        guess = np.exp(self.head)
        miss = self - Ball.exactly(guess).log()
        return _corrected(guess, miss.head, miss.radius, slope=1)  # guess·exp(t)

    def log(self) -> "Ball":
        """Return k·ln 2 + 64·atanh z, where z = (r − 1)/(r + 1) for the 32nd root r of the value over 2^k."""
        twos = np.nan_to_num(np.round(np.log2(self.head)), posinf=0, neginf=0)
        root = self * Ball.exactly(np.ldexp(1.0, -twos.astype(np.intc)))
        for _ in range(_ROOTS):
            root = root.sqrt()
        z = (root - _ONE) * (root + _ONE).reciprocal()
        square = z.head * z.head
        rest = z.head * square * (1 / 3 + square * (1 / 5 + square * (1 / 7 + square * (1 / 9))))
        error = np.where(square + z.radius < 4e-5, 2 * _DOUBLE_ERROR * np.abs(rest) + 1e-4 * z.radius, np.nan)
        series = (z + _ball(rest, np.zeros_like(rest), error)) * Ball.exactly(2 ** (_ROOTS + 1))
        return series + Ball.exactly(twos) * _constant(sp.log(2))

    def larger(self, other: "Ball") -> "Ball":
        difference = self - other
        chosen = _where(difference.head > 0, self, other)
        return Ball(chosen.head, chosen.tail, chosen.radius + difference.radius)


class Balls:
    """The values of expressions, while each symbol stays in its ball."""

    def __init__(self, known: Mapping[sp.Expr, Ball]) -> None:
        self._known: dict[sp.Expr, Ball] = dict(known)

    def __call__(self, expression: sp.Expr) -> Ball:
        if expression not in self._known:
            with np.errstate(all="ignore"):
                self._known[expression] = self._enclose(expression)
        return self._known[expression]

    def _enclose(self, expression: sp.Expr) -> Ball:
        parts: Iterator[Ball] = map(self, expression.args)
        match expression:
            case sp.Rational() | sp.NumberSymbol():
                return _constant(expression)
            case sp.Add():
                return reduce(Ball.__add__, parts)
            case sp.Mul():
                return reduce(Ball.__mul__, parts)
            case sp.Pow() if expression.exp.is_Rational and expression.exp.q <= 2:
                base = next(parts)
                return (base if expression.exp.q == 1 else base.sqrt()).power(int(expression.exp.p))
            case sp.Pow():
                return (self(expression.base).log() * self(expression.exp)).exp()
            case sp.log():
                return next(parts).log()
            case sp.exp():
                return next(parts).exp()
            case sp.Abs():
                inner = next(parts)
                return inner.larger(-inner)
            case sp.Max():
                return reduce(Ball.larger, parts)
            case sp.Min():
                return -reduce(Ball.larger, (-part for part in parts))
            case sp.ceiling() if isinstance(scaled := expression.args[0] * sp.log(2), sp.log):
                return _if_equal(ceiling_of_log2(self(scaled.args[0]).box()))
            case sp.ceiling():
                return _if_equal(np.ceil(next(parts).box()))
            case sp.floor():
                return _if_equal(np.floor(next(parts).box()))
            case Sum():
                return _series(expression, list(map(self, expression.args[1:])))
            case sp.Piecewise():
                return reduce(self._case, reversed(expression.args), _UNKNOWN)
        return _UNKNOWN

    def _case(self, otherwise: Ball, case: sp.Tuple) -> Ball:
        if not hasattr(case.cond, "gts"):
            return self(case.expr) if case.cond is sp.true else _UNKNOWN
        low, high = self(slack(case.cond)).box()
        return _where(low > 0, self(case.expr), _where(high < 0, otherwise, _UNKNOWN))


def _is_in_range(doubles: Floats) -> Any:
    size = np.abs(doubles)
    return (size < _LARGEST) & ((size > _SMALLEST) | (size == 0))


def _ball(head: Floats, tail: Floats, radius: Floats) -> Ball:
    head, tail = _two_sum(head, tail)
    return Ball(head, tail, np.where(_is_in_range(head), radius + _UNDERFLOW, np.nan))


def _corrected(guess: Floats, t: Floats, radius: Floats, slope: float) -> Ball:
    """Return guess·f(t), for an f that is within 2t² of 1 + slope·t while |t| ≤ 1/4."""
    size = np.abs(t) + radius
    error = np.where(size < 0.25, slope * radius + _DOUBLE_ERROR * size + 2 * size * size, np.nan)
    return _ball(guess, guess * (slope * t), np.abs(guess) * error)


def _where(condition: Any, yes: Ball, no: Ball) -> Ball:
    pairs = ((yes.head, no.head), (yes.tail, no.tail), (yes.radius, no.radius))
    return Ball(*(np.where(condition, *pair) for pair in pairs))


def _series(total: Sum, arguments: list[Ball]) -> Ball:
    """Enclose a sum in mpmath's intervals, once for each distinct row of its ends and parameters."""
    columns = np.broadcast_arrays(*(np.ravel(each) for ball in arguments for each in astuple(ball)))
    rows, places = np.unique(np.transpose(columns), axis=0, return_inverse=True)
    names = [sp.Dummy(real=True) for _ in arguments]
    held, iv.prec = Sum(total.args[0], *names), GUARD_BITS
    middles, radii = [Fraction(0)] * len(rows), np.full(len(rows), np.nan)
    for place in np.flatnonzero(np.isfinite(rows).all(axis=1)):
        ranges = (
            iv.mpf(head) + tail + iv.mpf([-2, 2]) * radius
            for head, tail, radius in rows[place].reshape(-1, 3).tolist()
        )
        with suppress(Unsure):
            value = Enclosure(dict(zip(names, ranges, strict=True)))(held)
            if abs(value).b < _LARGEST:
                middles[place] = fraction(value.a)
                radii[place] = float(value.delta.b) + _UNDERFLOW
    ball = Ball.of_fractions(middles)
    return Ball(ball.head, ball.tail, ball.radius + radii)[places.ravel()]


def _if_equal(box: Box) -> Ball:
    return Ball.exactly(np.where(box[0] == box[1], box[0], np.nan))


@lru_cache(maxsize=1024)
def _constant(number: sp.Expr) -> Ball:
    close = number if number.is_Rational else sp.Rational(number.n(60))
    return Ball.of_fractions([Fraction(int(close.p), int(close.q))])


def _two_sum(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Return the rounded sum and its exact error."""
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


def _two_product(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Return the rounded product and its exact error."""
    product, (a_high, a_low), (b_high, b_low) = a * b, _halves(a), _halves(b)
    return product, ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low


def _halves(a: Floats) -> tuple[Floats, Floats]:
    scaled = (2**27 + 1) * a
    high = scaled - (scaled - a)
    return high, a - high


_ONE, _UNKNOWN = Ball.exactly(1), Ball.exactly(np.nan)
