"""Sums in the formula language, and their enclosures against mpmath's own summation."""

import pickle
import random
from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest
import sympy as sp

from stabsym.core.errors import InputError
from stabsym.core.floats import bracket, evaluate
from stabsym.core.intervals import Enclosure, Unsure, enclose, exactly, iv
from stabsym.core.notation import latex, text
from stabsym.core.parsing import as_formula, parse_formula
from stabsym.proof.digests import digest

T, p, m = sp.symbols("T p m", positive=True)
SYMBOLS = {"T": T, "p": p, "m": m}


def read(formula):
    return parse_formula(formula, SYMBOLS)


@pytest.fixture(autouse=True)
def _many_digits():
    with mp.workdps(60):
        yield


def powers(s, last, shift=0):
    return mp.zeta(s, 1 + shift) - mp.zeta(s, last + 1 + shift)


P = mp.mpf(3) / 4
CLOSED = {
    "sum(1/t, t, 1, T)": (mp.harmonic, 1e-25),
    "sum(1/sqrt(t), t, 1, T)": (lambda n: powers(0.5, n), 1e-25),
    "sum(t^(-p), t, 1, T)": (lambda n: powers(P, n), 1e-25),
    "sum(1/(2*t + p)^2, t, 1, T)": (lambda n: powers(2, n, P / 2) / 4, 1e-25),
    "sum((T - t + 1)/(T*t), t, 1, T)": (lambda n: (n + 1) * mp.harmonic(n) / n - 1, 1e-25),
    "sum(1/(T - t), t, 0, T - 1)": (mp.harmonic, 1e-25),
    "sum(t^2, t, -3, T)": (lambda n: 14 + n * (n + 1) * (2 * n + 1) // 6, 1e-9),
    "sum(log(t), t, 1, T)": (lambda n: mp.loggamma(n + 1), 1e-9),
    "sum(1/(t*(t + 1)), t, 1, T)": (lambda n: mp.mpf(n) / (n + 1), 1e-9),
    "sum(p^t, t, 1, T)": (lambda n: P * (1 - P**n) / (1 - P), 1e-9),
    "sum(p^(T - t), t, 1, T)": (lambda n: (1 - P**n) / (1 - P), 1e-9),
    "sum(min(1/500, 1/t), t, 1, T)": (
        lambda n: mp.mpf(n) / 500 if n < 500 else 1 + mp.harmonic(n) - mp.harmonic(500),
        1e-9,
    ),
}


@pytest.mark.parametrize("formula", CLOSED)
def test_a_sum_is_enclosed_tightly_in_intervals_and_in_doubles(formula):
    oracle, width = CLOSED[formula]
    sizes = [2, 31, 33, 34, 1000, 10**6, 10**12]
    boxes = bracket(read(formula), {T: np.array(sizes, float), p: np.array([0.75])})
    for last, (low, high) in zip(sizes, boxes.T, strict=True):
        truth, found = oracle(last), enclose(read(formula), {T: Fraction(last), p: Fraction(3, 4)})
        assert mp.mpf(found.a) <= truth * (1 + mp.mpf(10) ** -45)
        assert mp.mpf(found.b) >= truth * (1 - mp.mpf(10) ** -45)
        assert found.delta <= width * truth
        assert low <= truth <= high
        assert high - low <= max(width, 1e-9) * truth


def test_a_sum_of_powers_is_enclosed_far_past_the_doubles():
    found = enclose(read("sum(1/t, t, 1, T)"), {T: Fraction(10**1000)})
    assert mp.mpf(found.a) <= mp.harmonic(10**1000) <= mp.mpf(found.b) < mp.mpf(found.a) + 1e-20


TERMS = {
    "t^(-p)": lambda t, x: t**-x,
    "1/(t + p) - 1/50": lambda t, x: 1 / (t + x) - 1 / 50,
    "log(t/100)/t^p": lambda t, x: np.log(t / 100) / t**x,
    "abs(t - 150*p)/t": lambda t, x: abs(t - 150 * x) / t,
    "max(p/t, 1/200, t/50000)": lambda t, x: np.maximum(np.maximum(x / t, 1 / 200), t / 50000),
    "p/2^floor(t/64)": lambda t, x: x / 2 ** (t // 64),
    "exp(-(t - 333)^2*p)": lambda t, x: np.exp(-((t - 333) ** 2) * x),
}


@pytest.mark.parametrize("term", TERMS)
def test_a_box_of_ends_and_parameters_holds_every_sum_in_it(term):
    total, chance = read(f"sum({term}, t, m, T)"), random.Random(term)
    for _ in range(8):
        spans = [sorted(chance.uniform(0.5, top) for _ in "ab") for top in (chance.choice([3, 300]), 700, 2)]
        spans = [span if chance.random() < 0.5 else span[:1] * 2 for span in spans]
        iv.prec = 96
        found = Enclosure(dict(zip((m, T, p), map(iv.mpf, spans), strict=True)))(total)
        for _ in range(10):
            first, last, x = (chance.choice([*span, chance.uniform(*span)]) for span in spans)
            terms = TERMS[term](np.arange(np.ceil(first), np.floor(last) + 1), x)
            slip = 1e-14 * np.abs(terms).sum() + 1e-300
            assert found.a - slip <= terms.sum() <= found.b + slip


def test_arrays_of_sums_keep_their_shape():
    found = evaluate(read("sum(t^p, t, 1, T)"), {T: np.array([[3.0], [100.0]]), p: np.array([1.0, 2.0])})
    assert found == pytest.approx(np.array([[6, 14], [5050, 338350]]))


def test_a_sum_hides_its_index_and_never_expands():
    total = read("sum(p/t, t, 1, T)")
    assert total == p * read("sum(1/k, k, 1, T)") == as_formula(sp.Sum(p / m, (m, 1, T)), {"p": p, "T": T})
    assert total.free_symbols == {p, T}
    assert pickle.loads(pickle.dumps(total)) == total
    assert total.subs(T, 10**12) == read("sum(p/t, t, 1, 10^12)")
    assert read("sum(p^(T - t)/t, t, 1, T)").subs({T: 10**12, p: sp.Rational(9, 10)}).is_nonnegative
    assert read("sum(1/(t + p), t, 1, T)").subs(p, 2) == read("sum(1/(t + 2), t, 1, T)")
    assert exactly(total, {T: Fraction(4), p: Fraction(12)}) == 25
    assert digest(total) != digest(read("sum(p/t^2, t, 1, T)"))


@pytest.mark.parametrize("formula", [*CLOSED, "ceil(m/2) + floor(p)", "sum(sum(1/t, t, 1, m)/t, t, 1, T)^2"])
def test_a_printed_formula_parses_back(formula):
    assert read(text(read(formula))) == read(formula)


def test_a_sum_is_typeset_after_its_factors():
    assert latex(read("2*sum(p/t, t, 1, T)/m")) == r"\frac{2 p}{m} \sum_{t=1}^{T} \frac{1}{t}"


def test_a_sum_with_an_undefined_term_has_no_value():
    for last in (7, 1000, 10**9):
        with pytest.raises(Unsure):
            enclose(read(f"sum(1/(t - {last - 2})^2, t, 1, T)"), {T: Fraction(last)})


@pytest.mark.parametrize(
    ("formula", "meaning"),
    [
        ("p²/√m − 1", p**2 / sp.sqrt(m) - 1),
        ("√(p + 1)*m⁻¹", sp.sqrt(p + 1) / m),
        ("√log(m)/2", sp.sqrt(sp.log(m)) / 2),
        ("log2(8) + log(m, 10)", 3 + sp.log(m) / sp.log(10)),
        ("ceil(log2(m)) - floor(5/2)", sp.ceiling(sp.log(m) / sp.log(2)) - 2),
        ("min(m, p, T) + max(m)", sp.Min(m, p, T) + m),
    ],
)
def test_the_signs_and_functions_of_a_paper_are_read(formula, meaning):
    assert read(formula) == meaning


@pytest.mark.parametrize(
    "formula",
    [
        *("sum(1/t, t, 0, T)", "sum(1/t, 1, T)", "sum(1/t, t, 1, t)", "sum(1/t, t, 1, T) + t"),
        *(
            "sum(sum(1/k, k, 1, t), t, 1, T)",
            "~m",
            "m²^3",
            "2√m",
            "log(m, 1)",
            "log(m, 0)",
            "log(m, -2)",
            "min()",
        ),
    ],
)
def test_a_malformed_formula_is_refused(formula):
    with pytest.raises(InputError):
        read(formula)


def test_a_quantity_takes_a_new_name_over():
    floor = sp.Symbol("floor", positive=True)
    assert parse_formula("floor*(m + 1)", {"floor": floor, "m": m}) == floor * (m + 1)
    with pytest.raises(InputError, match="quantity"):
        parse_formula("floor(m + 1)", {"floor": floor, "m": m})


def test_the_floor_of_a_binary_logarithm_is_exact_at_a_power_of_two():
    found = [enclose(read("floor(log2(m))"), {m: Fraction(size)}) for size in (1023, 1024, 1025)]
    assert found == [9, 10, 10]
