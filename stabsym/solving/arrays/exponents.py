"""δ as top·exp(−1/x). Floats hold x long after δ underflows, and a gap is nearly a power of it."""

from dataclasses import dataclass

import numpy as np
import sympy as sp

from stabsym.core.double_doubles import Ball
from stabsym.core.floats import Floats
from stabsym.solving.arrays.batch import Columns
from stabsym.solving.arrays.inequalities import FAILS, FAR, Inequalities, Template, rebuilt
from stabsym.solving.arrays.searches import TOLERANCE, confirmed, secants
from stabsym.solving.signs import Trend, trend
from stabsym.theory.quantities import delta

_x = sp.Dummy("x", positive=True)
UNDERFLOW = 745
"""Where ln δ is below minus this, the answer is the least double, and ln δ only ranks the bounds."""


@dataclass(frozen=True)
class Exponent:
    """A target whose gap is proved to fall with δ, up to δ = `top`, or else up to 1."""

    template: Template
    top: sp.Expr | None
    """Past it the gap is undefined."""

    def least(self, columns: Columns) -> Floats:
        """ln δ, rounded up: inf where no δ will do, and NaN where the floats leave it open."""
        target, top = Inequalities(self.template, columns), self.top or 1
        guess = secants(target, np.full(target.size, 1 / FAR), np.ones(target.size))
        # A relative error in x is one 1/x times as large in δ.
        spare = TOLERANCE / 3 * np.where(1 / guess > UNDERFLOW + 1 + float(sp.log(top)), 1, guess)
        root = confirmed(target, guess, np.minimum(spare, 0.5))
        at_root = Columns({_x: root}, columns.fine and {_x: Ball.exactly(root)})
        logarithm = at_root.bracket(sp.log(top) - 1 / _x)[1]
        if self.top is None or not np.isnan(root).any():
            return np.asarray(logarithm)
        return np.where(target.beyond(1) == FAILS, np.inf, logarithm)


def exponent(gap: sp.Expr, target: sp.Expr) -> Exponent | None:
    """None unless the shape shows that the gap falls."""
    top = min(_tops(gap), default=None)
    left, right = (_in_x(side, top or sp.S.One) for side in (gap, target))
    if trend(left - right, _x) is not Trend.FALLS:
        return None
    return Exponent(Template(left, right, (), _x, whole=False), top)


def _tops(part: sp.Basic) -> list[sp.Expr]:
    """Each number c with a root of ln(c/δ). A case that is not taken may be undefined at no cost."""
    is_root = part.is_Pow and part.exp.is_Rational and not part.exp.is_Integer
    if is_root and isinstance(part.base, sp.log) and (top := part.base.args[0] * delta).is_number:
        return [top]
    return [] if isinstance(part, sp.Piecewise) else [top for each in part.args for top in _tops(each)]


def _in_x(part: sp.Basic, top: sp.Expr) -> sp.Basic:
    if not part.has(delta):
        return part
    if part == delta:
        return top * sp.exp(-1 / _x)
    if isinstance(part, sp.log) and not (scale := part.args[0] * delta).has(delta):
        return 1 / _x + sp.log(scale / top)
    return rebuilt(part, (_in_x(each, top) for each in part.args))
