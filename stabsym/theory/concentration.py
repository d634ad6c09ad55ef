"""Textbook tail bounds, each solved for the deviation at which the tail equals δ."""

import sympy as sp

from stabsym.theory.quantities import beta, delta, m

_t, _spread, _level = sp.symbols("t spread level", positive=True)


def _deviation(equation: sp.Expr) -> sp.Expr:
    """The positive t at which `equation` vanishes. Each is a pure quadratic, and `solve` is slow to start."""
    leading, _, constant = sp.Poly(equation.as_numer_denom()[0], _t).all_coeffs()
    return sp.sqrt(sp.factor_terms(-constant / leading))


# P(F − E F > t) ≤ exp(−2t²/Σc²), for m differences of c = spread/m each; `level` names −ln of the tail.
_MCDIARMID = _deviation(2 * _t**2 / (m * (_spread / m) ** 2) - _level)
# P(|Y| > t) ≤ E Y²/t²
_CHEBYSHEV = _deviation(_spread / _t**2 - delta)
# P(Y − E Y > t) ≤ v/(v + t²)
_CANTELLI = _deviation(_spread / (_spread + _t**2) - delta)


def mcdiarmid(difference: sp.Expr, sides: int) -> sp.Expr:
    """For a function of m points that moves by at most `difference` when one is replaced."""
    spread = sp.factor_terms(sp.collect(sp.expand(m * difference), beta))
    return _MCDIARMID.xreplace({_spread: spread, _level: sp.log(sides / delta)})


def chebyshev(second_moment: sp.Expr) -> sp.Expr:
    return _CHEBYSHEV.xreplace({_spread: second_moment})


def cantelli(variance: sp.Expr) -> sp.Expr:
    scale, rest = sp.S(variance).primitive()
    return sp.sqrt(scale) * _CANTELLI.xreplace({_spread: 1}) * sp.sqrt(rest)
