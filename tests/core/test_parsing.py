from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp

from stabsym import InputError
from stabsym.core.numbers import exact
from stabsym.core.parsing import parse_formula

SYMBOLS = {name: sp.Symbol(name, positive=True) for name in ("m", "lambda", "beta", "N", "S")}
m, lam, beta, N, S = SYMBOLS.values()


@pytest.mark.parametrize(
    "given", [0.1, "0.1", " 1e-1 ", "1/10", "1_0/1_00", Decimal("0.10"), np.float32(0.1), sp.Rational(1, 10)]
)
def test_one_tenth(given):
    assert exact(given, "x") == Fraction(1, 10)


@pytest.mark.parametrize(
    "given", ["", "nan", "inf", float("nan"), "1/0", "1/2/3", "5%", "1e999999999", "9" * 3000, True, None, 1j]
)
def test_bad_numbers(given):
    with pytest.raises(InputError, match="width"):
        exact(given, "width")


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("1/(lambda*m)", 1 / (lam * m)),
        ("0.1*beta^2 + N**S**0", beta**2 / 10 + N),
        ("-m^2 + 2^-1", sp.S.Half - m**2),
        (" ln(m) /\n sqrt(λ)", sp.log(m) / sp.sqrt(lam)),
        ("1e-3*abs(m - 1_000)", abs(m - 1000) / 1000),
    ],
)
def test_formulas(written, expected):
    assert parse_formula(written, SYMBOLS) == expected


@pytest.mark.parametrize(
    "written",
    [
        "9**9**9",
        "exp(log(9)*999999999)",
        "((9^100)^100)^100",
        "((m^100)^100)^100",
        "2^(1000*m)",
        "exp(exp(exp(10)))",
        "1e99999",
        "1/0",
        "1/(m - m)",
        "sqrt(-1)",
        "sqrt(-m)",
        "(-8)^(1/3)",
        "log(0)",
        "E",
        "m.name",
        "[m]",
        "'m'",
        "True",
        "1j",
        "0x10",
        "m # /lambda",
        "4m",
        "",
        "m\0",
        "log(m, 2, 3)",
        "-" * 60 + "m",
        "(" * 240 + "m" + ")" * 240,
        "m+" * 300 + "m",
    ],
)
def test_bad_formulas(written):
    with pytest.raises(InputError):
        parse_formula(written, SYMBOLS)


def test_a_formula_is_never_run(tmp_path):
    with pytest.raises(InputError):
        parse_formula(f"open({str(tmp_path / 'made')!r}, 'w')", SYMBOLS)
    assert not list(tmp_path.iterdir())
