import re
from fractions import Fraction

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from stabsym.core.sentences import marked
from stabsym.output.latex import typesetting
from stabsym.output.latex.typesetting import escape, formula, prose


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("If $k(x, x) ≤ κ²$, stop.", r"If $k(x, x) \le \kappa ^{2}$, stop."),
        ("A $β$-stable $f_S$ is a fit", r"A $\beta$-stable $f_{S}$ is a fit"),
        ("$√(2M/m)$ and $4*M*kappa^2$", r"$\sqrt{2M/m}$ and $4 M \kappa ^{2}$"),
        ("Theorem A, by (9)", "Theorem A, by (9)"),
        ("$m = 1000000$ or $δ = 1e-9$", r"$m = 1{,}000{,}000$ or $\delta = 10^{-9}$"),
        ("my_bound costs 5% & `a_b`", r"my\_bound costs 5\% \& \texttt{a\_b}"),
    ],
)
def test_marked_mathematics_goes_into_math_mode(sentence, expected):
    assert prose(marked(sentence)) == expected
    assert marked(sentence) == sentence.replace("$", "")


def test_text_that_nobody_marked_stays_text():
    assert prose("a_b = 1 costs $5 or $6") == r"a\_b = 1 costs \$5 or \$6"
    assert prose(marked("$m$ rows of {name}", name="$x$")) == r"$m$ rows of \$x\$"


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from([*"\\{}$%#&_^~`'\"[]()*-=√²λ x\n\0", r"\input", "^^5c"])).map("".join))
def test_no_text_becomes_a_command_a_comment_or_an_open_group(text):
    for source in (escape(text), prose(text), prose(marked(text))):
        assert r"\input" not in source and "^^" not in source and "\n" not in source
        bare = re.sub(r"\\[#$%&_{}]", "", source)
        assert not set(bare) & set("#%&")
        assert bare.count("{") == bare.count("}") and bare.count("$") % 2 == 0


def read_back(source):
    plain = source.replace("{,}", "").replace(r"\times", "*")
    return Fraction(str(sp.sympify(re.sub(r"\^\{(.*)\}", r"**(\1)", plain), rational=True)))


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.floats(1e-300, 1e300))
def test_bounds_are_rounded_to_their_own_side(value):
    exact = Fraction(repr(value))
    assert exact * Fraction(999, 1000) <= read_back(typesetting.down(value)) <= exact
    assert exact <= read_back(typesetting.up(value)) <= exact * Fraction(1001, 1000)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (typesetting.number(1429135), "1{,}429{,}135"),
        (typesetting.number(0.0), "0"),
        (typesetting.number(float("inf")), r"\infty"),
        (typesetting.given(Fraction(1, 3)), r"\frac{1}{3}"),
        (typesetting.given(Fraction(1, 10**9)), "10^{-9}"),
        (typesetting.literal("3.96e-28041"), r"3.96\times10^{-28041}"),
        (typesetting.answer("1" + "0" * 30 + "1"), r"1.00000000000001\times10^{31}"),
    ],
)
def test_numbers_read_as_in_print(written, expected):
    assert written == expected


def test_numbers_go_into_a_formula_unevaluated():
    m, lam = sp.symbols("m lambda", positive=True)
    assert (
        formula(4 * m / lam**2, {m: "10", lam: "10^{-6}"}) == r"\frac{4 \cdot 10}{\left(10^{-6}\right)^{2}}"
    )


def test_a_symbol_s_name_is_text():
    assert formula(sp.Symbol(r"\input{x}")) == r"\text{\textbackslash{}input\{x\}}"
