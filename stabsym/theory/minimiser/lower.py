"""A lower bound on a minimiser's β, from a sample in which only one point matters. Model-derived.

Every other input is 0. The one point has the input κ, and is replaced by one with −κ and the same label, so
the prediction at κ turns from some q into −q. Here q = |slope at q|·κ²/(2λm), which is at most the `step` h
that the slope at 0 would give. So q is at least |slope at h|·κ²/(2λm), and by convexity the loss changes by
at least 2q·|slope at h|. That is the formula for β, with the slope at h for σ.
"""

from collections.abc import Iterable
from fractions import Fraction
from itertools import product

import sympy as sp

from stabsym.core.intervals import is_met
from stabsym.core.sentences import marked
from stabsym.theory.derived import LowerBound
from stabsym.theory.kinds import Stability
from stabsym.theory.lemmas.minimiser import Constants
from stabsym.theory.lemmas.regularization import loss_change, norm_change
from stabsym.theory.losses import label
from stabsym.theory.minimiser.loss import Loss
from stabsym.theory.quantities import B, kappa

_WHY = marked(
    "Take a linear kernel, and let every input be 0 but one. Move that one from $κ$ to $−κ$, with the same "
    "label. The prediction there changes its sign, and convexity bounds the change in its loss from below."
)


def step(constants: Constants) -> sp.Expr:
    """Return the furthest that one point alone can move a prediction from 0."""
    return kappa * norm_change(constants.start, Stability.REMOVE_ONE)


def from_slope(constants: Constants, slope: sp.Expr, conditions: Iterable[sp.Rel] = ()) -> LowerBound:
    """Return the lower bound of a loss that, for some label, still falls at this rate one `step` from 0."""
    kind = Stability.REPLACE_ONE
    return LowerBound(kind, loss_change(slope, kind), _WHY, slope == constants.slope, tuple(conditions))


def of_loss(loss: Loss, constants: Constants) -> LowerBound | None:
    """Return the lower bound for the labels at the ends of their range, if the loss falls from 0 there."""
    h = sp.Dummy(positive=True)
    # These values only choose the branches. The conditions say where that choice is right.
    typical = {each.symbol: Fraction(1, 3) + each.whole for each in loss.parameters}
    typical |= {B: Fraction(1), h: Fraction(1, 10**6)}
    rates, conditions = set(), []
    for (value, slope), y, side in product(loss.slopes.items(), (B, -B), (1, -1)):
        if side < 0 and value.xreplace({loss.u: -loss.u}) == value:
            continue  # It mirrors the other side.
        at = {loss.u: side * h - (y if loss.is_of_residual else 0), label: y}
        rate, needs = _branch(-side * slope.xreplace(at), typical)
        if is_met(sp.Gt(rate, 0, evaluate=False), typical):
            rates.add(rate)
            conditions += needs
    if not rates:
        return None
    steepest = sp.Max(*rates)
    if steepest != constants.slope and not steepest.is_nonnegative:
        steepest = sp.Max(0, *rates, evaluate=False)
    written = {h: step(constants)}
    stated = sp.ordered({_strict(each).xreplace(written) for each in conditions} - {sp.true})
    return from_slope(constants, steepest.xreplace(written), stated)


def _strict(condition: sp.Rel) -> sp.Rel:
    """Write a condition as a < b with no negative term, so that two forms of one condition become one."""
    terms = sp.Add.make_args(sp.expand_mul(condition.gts - condition.lts))
    negative = sp.Add(*(term for term in terms if term.could_extract_minus_sign()))
    return sp.Lt(-negative, sp.Add(*terms) - negative)


def _branch(formula: sp.Expr, point: dict[sp.Symbol, Fraction]) -> tuple[sp.Expr, list[sp.Rel]]:
    """Settle each case split as it goes at a point, and return the conditions under which it goes so."""
    cases = next((part for part in sp.preorder_traversal(formula) if isinstance(part, sp.Piecewise)), None)
    if cases is None:
        return formula, []
    conditions = []
    for value, condition in cases.args:  # noqa: B007 (the last value is the one that is used)
        if condition is sp.true:
            break
        if is_met(condition, point):
            conditions.append(condition)
            break
        conditions.append(condition.negated)
    settled, further = _branch(formula.xreplace({cases: value}), point)
    return settled, [*conditions, *further]
