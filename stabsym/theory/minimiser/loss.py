"""A loss as a function of one variable, with its slope."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, reduce

import sympy as sp
from sympy.logic.boolalg import Boolean

from stabsym.core.errors import InputError
from stabsym.core.notation import text
from stabsym.theory.fits import KnownFit
from stabsym.theory.kinds import Property
from stabsym.theory.lemmas.minimiser import Constants
from stabsym.theory.losses import label, prediction
from stabsym.theory.quantities import B, Quantity


class Labels(StrEnum):
    """The labels that a loss is for: any in [−B, B], or ±1."""

    REAL = "real"
    SIGNS = "signs"


@dataclass(frozen=True, eq=False)
class Loss:
    """A formula in the prediction p, the label y and the `parameters`.

    Most losses depend only on the residual p − y or on the margin y·p. Proofs are about that one variable, u,
    which spares Z3 a dimension. For any other loss u is p.
    """

    formula: sp.Expr
    labels: Labels
    parameters: tuple[Quantity, ...] = ()
    meanings: tuple[tuple[sp.Symbol, str], ...] = ()
    """Of any other symbol in the formula, on which the learner's own formulas do not depend."""

    def symbol(self, name: str, **signs: bool) -> sp.Symbol:
        """Make a real symbol, with a prime if a parameter has that name."""
        if name in (each.name for each in self.parameters):
            return self.symbol(name + "prime", **signs)
        return sp.Symbol(name, real=True, **signs)

    @cached_property
    def u(self) -> sp.Symbol:
        return self.symbol("u")

    @cached_property
    def r(self) -> sp.Symbol:
        """A bound on the size of a prediction."""
        return self.symbol("r", nonnegative=True)

    @cached_property
    def argument(self) -> sp.Expr:
        """What u stands for."""
        if self.labels is Labels.SIGNS:
            mirrored = _is_same(self._at(self.u, 1), self._at(-self.u, -1))
            return label * prediction if mirrored else prediction
        shifted = _is_same(self._at(self.u + label, label), self._at(self.u, 0))
        return prediction - label if shifted and self.formula.has(label) else prediction

    @property
    def is_of_residual(self) -> bool:
        return bool(self.argument.is_Add)

    @cached_property
    def slopes(self) -> dict[sp.Expr, sp.Expr]:
        """Map the loss in u to its slope. There is one entry, or one for each of the labels ±1."""
        if self.labels is Labels.REAL:
            labels = [0 if self.is_of_residual else label]
        else:
            labels = [1, -1] if self.argument == prediction else [1]
        return {(each := self._at(self.u, y)): slope(each, self.u) for y in labels}

    @property
    def pulls(self) -> list[sp.Expr]:
        """−p times each slope."""
        return [-(self.u + label if self.is_of_residual else self.u) * each for each in self.slopes.values()]

    def extent(self, reach: sp.Expr) -> sp.Expr:
        """Return the largest |u| of a prediction within `reach` of 0."""
        return reach + B if self.is_of_residual else sp.S(reach)

    def within(self, reach: sp.Expr) -> Boolean:
        """Return what is known of u and y if the prediction is within `reach` of 0."""
        labels = abs(label) <= B if any(each.has(label) for each in self.slopes) else sp.true
        return sp.And(abs(self.u) <= self.extent(reach), labels)

    def _at(self, p: sp.Expr, y: sp.Expr | int) -> sp.Expr:
        return _with_exp(self.formula.xreplace({prediction: p, label: sp.S(y)}), self.u)


@dataclass(frozen=True)
class LossMinimiser(KnownFit):
    """The `fit` of a `Minimiser`. No hard distribution is known for a loss in general."""

    loss: Loss
    constants: Constants

    @property
    def parameters(self) -> tuple[sp.Symbol, ...]:
        return tuple(each.symbol for each in self.loss.parameters)

    @property
    def properties(self) -> tuple[Property, ...]:
        return Property.REGULARISED, Property.CONVEX


def _is_same(one: sp.Expr, other: sp.Expr) -> bool:
    """Whether two formulas agree, once the sums that are linear in their symbols are multiplied out."""

    def spread(formula: sp.Expr) -> sp.Expr:
        return formula.replace(
            lambda part: (part.is_Add or part.is_Mul) and not part.has(sp.Function, sp.Min, sp.Max),
            lambda part: sp.expand_mul(part, deep=False),
        )

    return bool(one == other or spread(one) == spread(other))


def _with_exp(formula: sp.Expr, u: sp.Symbol) -> sp.Expr:
    """Write a power such as 2^u with exp, which the checker knows."""
    return formula.replace(
        lambda part: part.is_Pow and part.exp.has(u) and part.base.is_positive,
        lambda power: sp.exp(power.exp * sp.log(power.base)),
    )


def slope(formula: sp.Expr, u: sp.Symbol) -> sp.Expr:
    """Return the derivative from the right. Unlike SymPy's, it has a value at each kink."""
    if not formula.has(u):
        return sp.S.Zero
    if isinstance(formula, sp.Abs):
        return _slope_of_extreme(sp.Max, formula.args[0], -formula.args[0], u)
    if isinstance(formula, sp.Max | sp.Min):
        first, *others = sp.ordered(formula.args)
        return _slope_of_extreme(type(formula), first, reduce(type(formula), others), u)
    if formula.is_Symbol:
        return sp.S.One
    if not isinstance(formula, sp.Add | sp.Mul | sp.Pow | sp.exp | sp.log):
        raise InputError(
            f"stabsym cannot find the slope of {text(formula)}. "
            "Write the loss with arithmetic, powers, exp, log, abs, min and max."
        )
    # The chain rule, with a stand-in for each argument that moves.
    inner = {sp.Dummy(real=True): each for each in formula.args if each.has(u)}
    stand_ins = iter(inner)
    outer = formula.func(*(next(stand_ins) if each.has(u) else each for each in formula.args))
    return sp.Add(*(sp.powsimp(outer.diff(x)).xreplace(inner) * slope(each, u) for x, each in inner.items()))


def _slope_of_extreme(kind: type, one: sp.Expr, other: sp.Expr, u: sp.Symbol) -> sp.Expr:
    """Where the two tie, the slope to the right is the larger of theirs for a maximum, or the smaller."""
    first, second = slope(one, u), slope(other, u)
    lead, gain = (one - other, first - second) if kind is sp.Max else (other - one, second - first)
    lead = sp.expand_mul(lead, deep=False)
    if gain.is_nonnegative:
        return sp.Piecewise((first, lead >= 0), (second, True))
    if gain.is_nonpositive:
        return sp.Piecewise((first, lead > 0), (second, True))
    return sp.Piecewise((first, lead > 0), (second, lead < 0), (kind(first, second, evaluate=False), True))
