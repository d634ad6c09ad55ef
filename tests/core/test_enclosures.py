"""Intervals, tails and rounding errors, each against SymPy's own evaluation."""

import math
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy as sp

from stabsym import solve
from stabsym.core.double_doubles import Ball, Balls
from stabsym.core.floats import Boxes, bracket
from stabsym.core.intervals import Enclosure, enclose, fraction, iv, upper_float
from stabsym.solving.exact.tails import Asymptotics
from stabsym.theory.quantities import LEVELS, M, m

EXPRESSIONS = [
    sp.log(m) / m,
    sp.log(m) ** 9 / m ** sp.Rational(1, 10),
    sp.log(sp.log(m)) / sp.log(m),
    sp.log(1 + sp.log(sp.log(m))),
    (m - 5) / (m + 7),
    sp.sqrt(m + 1) - sp.sqrt(m),
    sp.Min(1 / m, 30 / m**2) + sp.Max(2, sp.log(m)),
    abs(40 - m) / m**2,
    sp.Piecewise((1 / m, m <= 50), (50 / m**2, True)),
    LEVELS / sp.sqrt(m),
    sp.exp(1 / m),
]


def at(expression, point):
    return iv.mpf(str(expression.subs(m, point).evalf(60)))


@pytest.mark.parametrize("expression", EXPRESSIONS, ids=str)
def test_tails_hold_every_value(expression):
    iv.prec = 128
    tail = Asymptotics(m, iv.mpf(100), Enclosure({}))(expression)
    assert all(at(expression, point) in tail for point in (101, 129, 10**3, 10**9, 10**39))


@pytest.mark.parametrize("expression", EXPRESSIONS, ids=str)
@pytest.mark.parametrize(("low", "high"), [(17, 23), (29, 70), (1000, 1001)])
def test_slopes_hold_the_chord(expression, low, high):
    iv.prec = 128
    box = Enclosure({m: iv.mpf([low, high])})
    assert at(expression, low + sp.Rational(1, 3)) in box(expression)
    assert (at(expression, high) - at(expression, low)) / (high - low) in box.slope(expression, m)


@pytest.mark.parametrize("power", [0, 1, 3, 29, 64, 200])
def test_levels_are_exact_at_a_power_of_two(power):
    assert [enclose(LEVELS, {m: Fraction(2**power + step)}, 400) for step in (0, 1)] == [power, power + 1]


@pytest.mark.parametrize(
    "expression", [*EXPRESSIONS[:7], sp.exp(-m / 3), 1 / (m - sp.Rational(299, 10)), sp.log(m / 29)], ids=str
)
def test_floats_bracket_the_truth(expression):
    points = ["29.0001", "29.9001", "77.7", "1234.5"]
    for point, *ends in zip(points, *bracket(expression, {m: np.array(points, float)}), strict=True):
        assert (
            sp.Rational(ends[0]) <= expression.subs(m, sp.Rational(point)).evalf(60) <= sp.Rational(ends[1])
        )


@pytest.mark.parametrize(
    "expression",
    [m + M, m * M, 1 / m, m**2, m**3, m**4, m**7, sp.sqrt(m), sp.log(m), sp.exp(m), m**M, sp.pi, sp.S(1) / 3],
    ids=str,
)
def test_each_operation_on_exact_doubles_is_rounded_outwards(expression):
    """In a long formula, the widening of one step can hide that another has none."""
    points = np.random.default_rng(0).uniform(0.1, 9, (2, 12))
    box = Boxes({m: points[[0, 0]], M: points[[1, 1]]})(expression)
    for x, y, low, high in zip(*points, *np.broadcast_to(box, (2, 12)), strict=True):
        true = expression.subs({m: sp.Float(x, 50), M: sp.Float(y, 50)}).n(50)
        assert sp.Float(low, 50) <= true <= sp.Float(high, 50) and high - low < 1e-13 * abs(high)


@pytest.mark.parametrize("decimals", [["0.1", "0.3"], ["0.1", "0.3", "7", "1e23"]])
def test_a_double_stands_for_the_decimal_that_it_prints_as(decimals):
    for decimal, low, high in zip(decimals, *bracket(m, {m: np.array(decimals, float)}), strict=True):
        assert low <= Fraction(decimal) <= high and (low == high) == (decimal == "7")


def test_a_double_doubles_radius_covers_its_own_rounding():
    x = np.random.default_rng(0).uniform(1, 2, 50)
    found = Balls({m: Ball.exactly(x)})(m**5 + m**3)
    errors = [
        abs(Fraction(each) ** 5 + Fraction(each) ** 3 - Fraction(head) - Fraction(tail))
        for each, head, tail in zip(x, found.head, found.tail, strict=True)
    ]
    assert all(error <= radius < 1e-27 for error, radius in zip(errors, found.radius, strict=True)) and any(
        errors
    )


@pytest.mark.parametrize("bits", [53, 96, 128])
def test_exp_is_enclosed_where_mpmath_misses_it(bits):
    """For many a small power of two, mpmath's own interval for exp ends just below the true value."""
    for power in range(1, bits):
        found = enclose(sp.exp(M), {M: Fraction(1, 2**power)}, bits)
        series = sum(Fraction(1, 2 ** (power * k) * math.factorial(k)) for k in range(40))
        assert fraction(found.a) < series < fraction(found.b)


@pytest.mark.parametrize(
    "expression",
    [
        *EXPRESSIONS,
        sp.log(m) - sp.log(M),
        m**M / sp.pi,
        sp.exp(-m / 3),
        (m - M) ** -3,
        m ** sp.Rational(-3, 7),
    ],
    ids=str,
)
def test_double_doubles_hold_the_decimals_value_to_nineteen_digits(expression):
    random = np.random.default_rng(0)
    given = {m: np.append(10 ** random.uniform(0.5, 2.8, 40), 64), M: random.uniform(0.1, 3, 41)}
    found = Balls({symbol: Ball.of_decimals(values) for symbol, values in given.items()})(expression)
    truth = sp.lambdify(
        [m, M], expression.subs(LEVELS, sp.ceiling(sp.log(m - sp.S("1/10") ** 40, 2))), "mpmath"
    )
    with mpmath.workdps(60):
        for row, (low, high) in enumerate(found.box().T):
            true, ball = truth(*(mpmath.mpf(str(each[row])) for each in given.values())), found[row]
            assert abs(true - ball.head - ball.tail) <= ball.radius + 1e-55 < 1e-19 * (1 + abs(true))
            assert low - 1e-55 <= true <= high + 1e-55 and high - low <= 2 * np.spacing(abs(high))


@pytest.mark.parametrize("expression", [1 / (m - 5), sp.log(m - 5), sp.sqrt(4 - m), m**200], ids=str)
def test_a_double_double_that_is_undefined_or_out_of_range_claims_nothing(expression):
    assert np.isnan(Balls({m: Ball.exactly([5])})(expression).box()).all()


@pytest.mark.parametrize(
    "expression",
    [
        *EXPRESSIONS,
        (m - 3) ** 3 * (M - 2),
        (m - M) ** 2 / (M - 1) ** 3,
        -(m**9) * M**-9,
        m ** sp.Rational(-3, 4) * sp.log(M),
        m / sp.Integer(10) ** 310,
    ],
    ids=str,
)
def test_boxes_hold_their_corners_past_overflow_and_underflow(expression):
    random = np.random.default_rng(0)
    ends = np.sort(10 ** (random.uniform(-1, 1, (2, 2, 24)) * np.repeat([2, 40, 300], 8)), axis=1)
    low, high = Boxes({m: ends[0], M: ends[1]})(expression)
    assert not np.isnan(low).all()
    for index in np.flatnonzero(~np.isnan(low)):
        for side in (0, 1):
            corner = {m: Fraction(ends[0, side, index]), M: Fraction(ends[1, index % 2, index])}
            truth = enclose(expression, corner, 3000)
            assert float(low[index]) <= truth.a and truth.b <= float(high[index])


@pytest.mark.parametrize("expression", [-1 / (m - 5) ** 2, sp.log(m - 5), sp.Min(1, sp.sqrt(m - 6))], ids=str)
def test_a_box_with_an_undefined_point_is_undefined(expression):
    assert np.isnan(Boxes({m: np.array([[5.0], [7.0]])})(expression)).all()


@pytest.mark.parametrize("undefined", [np.nan, -np.nan], ids=["nan", "-nan"])
@pytest.mark.parametrize("expression", [m + 1, -3 * m, 1 / m, sp.sqrt(m), sp.log(m), sp.exp(-m)], ids=str)
def test_undefined_stays_undefined_whatever_the_sign_of_its_nan(expression, undefined):
    # NumPy treats the end of an array apart from its whole vectors, so the length matters.
    for length in range(1, 34):
        assert np.isnan(Boxes({m: np.full((2, length), undefined)})(expression)).all()


def test_upper_float_rounds_up():
    assert Fraction(upper_float(1 / m, {m: 3})) > Fraction(1, 3) > Fraction(1 / 3)


def test_more_bits_give_a_narrower_enclosure_of_the_same_value():
    coarse, fine = (enclose(sp.log(m) / 7, {m: Fraction(11)}, bits) for bits in (53, 500))
    assert fine in coarse and fine.delta < 1e-145 and coarse.delta > 1e-20


def test_each_thread_has_its_own_precision():
    def gap(digits):
        return solve("epsilon", bound="eq5", m=1000, delta=0.05, lam=0.1, kappa=1, M=1, digits=digits).decimal

    wanted = [200, 3] * 8
    alone = {digits: gap(digits) for digits in set(wanted)}
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(gap, wanted)) == [alone[digits] for digits in wanted]
