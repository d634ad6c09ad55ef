import pytest
import sympy as sp

from stabsym.core.rewriting import replaced, with_powers_inside

x, y = sp.symbols("x y", positive=True)
LONG = sum(x**k / (y + k) for k in range(1, 13))


def test_a_long_minimum_keeps_its_value_and_every_argument():
    formula = 1 + sp.Min(LONG, LONG + y, evaluate=False)
    found = replaced(formula, {y: sp.S(2)})
    assert len(found.atoms(sp.Min).pop().args) == 2
    assert found.subs(x, 3) == 1 + LONG.subs({x: 3, y: 2})


def test_a_short_minimum_is_settled():
    assert replaced(sp.Min(x, y), {y: 2 * x}) == x


@pytest.mark.parametrize("end", [-1, 0, 1])
@pytest.mark.parametrize(
    "formula",
    [
        (x - 5) ** 3 / (x * (x - 2) ** 2),
        sp.sqrt(x + 1) * sp.cbrt(x + y) * sp.log(x) / x,
        (abs(x - 4) - sp.Min(x, 3) * sp.Max(x**2, y)) / sp.sqrt(x),
        x * sp.Piecewise((1 / x, x <= y), (1 - x, True)),
        (1 - (1 - x / 10) ** 7) / x,
        x * sp.sqrt(4 - x),
    ],
    ids=str,
)
def test_moving_powers_inside_changes_no_value_and_makes_none_real(formula, end):
    for point in ({x: sp.Rational(each, 7), y: 3} for each in (1, 20, 60)):
        moved, true = (complex(each.subs(point)) for each in (with_powers_inside(formula, x, end), formula))
        assert moved == pytest.approx(true, rel=1e-12)
