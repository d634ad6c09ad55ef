"""The deviations that `Derivation.apply` concludes on m points at δ, for the gaps to be written in."""

import sympy as sp

from stabsym.proof import tails
from stabsym.theory.quantities import delta, m


def mcdiarmid(difference: sp.Expr, sides: int) -> sp.Expr:
    """Return the deviation of a function that moves by at most `difference` when one point is replaced."""
    return tails.mcdiarmid(difference, delta / sides, m)


def chebyshev(second_moment: sp.Expr) -> sp.Expr:
    return tails.chebyshev(second_moment, delta)


def cantelli(variance: sp.Expr) -> sp.Expr:
    return tails.cantelli(variance, delta)
