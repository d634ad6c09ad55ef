"""The formulas of the report's appendix. Each is a record's own, or a derivation's conclusion.

A long one is shortened by putting names in for its parts, so what is printed always equals it.
"""

from functools import cache

import sympy as sp

from stabsym.proof.stages import Staged
from stabsym.theory.bounds import certificate
from stabsym.theory.learners import ridge
from stabsym.theory.lemmas import betting, geometry, leave_one_out, localisation, variance
from stabsym.theory.library import builtin
from stabsym.theory.quantities import PENALTY, delta, kappa, lam, m

_LETTERS = {
    geometry.slope: "sigma",
    geometry.shift: "b",
    geometry.spread: "Omega",
    geometry.capacity: "C",
    geometry.variance: "Q",
    geometry.intercept: "I",
    variance.cost: "c",
    variance.rate: "h",
    leave_one_out.n: m.name,
    betting.bet: "b_t",
    betting.centre: "c_t",
    betting.share: "x_t",
}
_PARTS = {
    "penalty": PENALTY,
    "charge": betting.CHARGE.rewrite(sp.log),
    "pair-factor": leave_one_out.PAIR_FACTOR,
    "D": localisation.DEVIATION,
    "U": localisation.LOG_FACTOR,
    "Lambda": sp.log(1 / delta),
    "cost": variance.terms(False)[variance.cost],
    "rate": variance.terms(False)[variance.rate],
    "intercept-cost": variance.terms(True)[variance.cost],
    "intercept-rate": variance.terms(True)[variance.rate],
    "rho_0": ridge.REACH,
    "t": kappa**2 / lam,
    "v": certificate.TERM_VARIANCE,
}
_EXTREMES = {"p": "bkz2020", "r_0": "svr-loss-bound", "r_3": "logistic-loss-bound"}
"""The parts that are the one minimum or maximum of a statement."""


@cache
def _formula(name: str) -> sp.Expr:
    """Return by name a part that is given a symbol, a statement, or else a derivation's conclusion."""
    if name in _PARTS:
        return _PARTS[name]
    if name in _EXTREMES:
        (found,) = _formula(_EXTREMES[name]).atoms(sp.Min, sp.Max)
        return found
    library = builtin()
    if stated := [each.formula for each in library.statements if each.name == name]:
        return stated[-1]
    derivation = library.derivation(name)
    assert derivation is not None
    return derivation.conclusion.rhs


def shortened(name: str, *parts: str) -> sp.Expr:
    """Return the formula of that name, with a symbol for each of the `parts`, in turn."""
    formula = _formula(name)
    for part in parts:
        formula = _with_symbol(formula, _formula(part), sp.Symbol(part, positive=True))
    return formula.xreplace({old: sp.Symbol(new, positive=True) for old, new in _LETTERS.items()})


def stages(name: str) -> Staged:
    """Return a bound in its stages. The one called n is χ here, since many authors have n for m."""
    staged = builtin().bounds[name].stages
    assert staged is not None
    letters = {old: sp.Symbol("chi", positive=True) for old in staged.where if old.name == "n"}
    where = {old.xreplace(letters): value.xreplace(letters) for old, value in staged.where.items()}
    return Staged(staged.short.xreplace(letters), where)


def _with_symbol(formula: sp.Expr, value: sp.Expr, symbol: sp.Symbol) -> sp.Expr:
    if not value.is_Mul:
        return formula.xreplace({value: symbol})
    # SymPy merges a product with its neighbours and splits its roots, so one factor is solved for instead.
    base, power = max((factor.as_base_exp() for factor in sp.ordered(value.args)), key=_weight)
    return formula.xreplace({base: (symbol * base**power / value) ** (1 / power)})


def _weight(factor: tuple[sp.Expr, sp.Expr]) -> tuple[int, sp.Expr]:
    return sp.count_ops(factor[0]), factor[1]
