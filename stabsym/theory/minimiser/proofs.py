"""The derivations of a minimiser: that its loss has the proposed constants, and all that follows."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from stabsym.core.notation import text
from stabsym.proof.derivation import Derivation, Step
from stabsym.theory.lemmas import geometry, localisation, tangents
from stabsym.theory.lemmas import minimiser as lemma
from stabsym.theory.lemmas.minimiser import Constants
from stabsym.theory.lemmas.regularization import LOSS_CHANGE, f_norm, g_norm
from stabsym.theory.losses import label
from stabsym.theory.minimiser.loss import Labels, Loss
from stabsym.theory.quantities import B, M
from stabsym.theory.setting import Theorem, assume_bounded, declare
from stabsym.theory.setting import loss as fitted_loss

_PEAKS = (sp.S.NegativeOne, sp.Rational(-5, 4))
"""The exponents near which the exponential and the logistic loss pull hardest."""
_PARTS = {
    **{f"{kind.replace('_', '-')}-stability": change for kind, change in LOSS_CHANGE.items()},
    "loss-bound": fitted_loss,
    "slope": geometry.steepness,
    "shift": geometry.moved,
    "capacity": geometry.worst_mean,
    "own-capacity": geometry.worst_mean,
    "own-variance": geometry.priced,
}
"""The end of each derivation's name, and what it bounds."""
_SHARED = (geometry.convex_spread, geometry.any_variance)


def begin(loss: Loss, name: str, title: str) -> Derivation:
    """Start a derivation that knows the symbols of a loss."""
    d = lemma.begin(name, title)
    declare(d, loss.parameters)
    d.glossary |= dict(loss.meanings)
    d.glossary |= {
        loss.u: f"any value of {text(loss.argument)}",
        loss.symbol("v"): "any other",
        label: "any label",
        loss.r: "any bound on the size of a prediction p",
    }
    return d


def convexity(loss: Loss, name: str) -> Derivation:
    """Show that the loss lies above each tangent. So it is convex, and the formula for its slope is right."""
    d = begin(loss, f"{name}-convex", f"The loss of {name} lies above its tangents")
    u, v = loss.u, loss.symbol("v")
    steps = [
        d.show(
            sp.Ge(value.xreplace({u: v}), value + slope * (v - u), evaluate=False),
            *tangents.recall_for(d, value, u, v),
            why="The loss is convex.",
        )
        for value, slope in loss.slopes.items()
    ]
    if len(steps) > 1:
        d.show(sp.And(*(step.statement for step in steps)), *steps)
    return d


def nonnegative(loss: Loss) -> Boolean:
    return sp.And(*(sp.Ge(value, 0, evaluate=False) for value in loss.slopes))


def show_pull(d: Derivation, loss: Loss, pull: sp.Expr) -> Step:
    """Claim that −p times the slope at p is at most `pull`."""
    claim = sp.And(*(sp.Le(each, pull, evaluate=False) for each in loss.pulls))
    powers = sp.ordered(each for each in sp.Tuple(*loss.pulls).atoms(sp.exp) if each.has(loss.u))
    hints = [tangents.recall_exp(d, power.args[0], peak) for power in powers for peak in _PEAKS]
    return d.show(
        sp.Implies(abs(label) <= B, claim) if loss.labels is Labels.REAL else claim,
        *hints,
        why="What pulls a fit away from 0, which is −p times the slope, is bounded.",
    )


def show_monotone(d: Derivation, loss: Loss) -> Step:
    """Claim that, for each label, no two slopes have opposite signs."""
    products = (each * each.xreplace({loss.u: loss.symbol("v")}) for each in loss.slopes.values())
    claim = sp.And(*(sp.Ge(each, 0, evaluate=False) for each in products))
    return d.show(claim, why="The loss only rises or only falls with the prediction.")


@dataclass(frozen=True, eq=False)
class Minimisation:
    """A loss with proposed constants. It gives a learner's formulas, and builds their proofs on demand."""

    name: str
    loss: Loss
    constants: Constants
    objective: str
    """The sentence that names the loss. It ties the proofs to the learner that assumes it."""
    scale: sp.Expr = sp.S.One
    """A factor of the whole loss, which formulas keep outside their brackets."""
    _parts: dict[str, Derivation] = field(default_factory=dict)

    def fields(self) -> dict[str, Any]:
        """Return the fields of the `Learner`: its formulas and their derivations."""
        limit = self.constants.limit
        return {
            **{str(kind): limit(change) for kind, change in LOSS_CHANGE.items()},
            "loss_bound": limit(fitted_loss),
            "loss_at_zero": self.constants.at_zero,
            "provides": {
                **localisation.penalised_provides(self._slope, geometry.CONVEX_SPREAD),
                **({geometry.OMEGA: geometry.MONOTONE} if self.constants.is_monotone else {}),
                geometry.VARIANCE: geometry.VARIANCE.otherwise,
            },
            "sharper": {
                geometry.CAPACITY: lemma.capacity_by_norm(self._slope, self.constants.norm),
                geometry.VARIANCE: self._variance,
            },
            "derivations": (
                *(partial(self._part, *each) for each in _PARTS.items()),
                *([lambda: self.monotone] if self.constants.is_monotone else []),
                *_SHARED,
            ),
            "findings": (
                ("loss", self.loss.formula),
                ("most lost at p = 0", self.constants.at_zero),
                ("reach r", self.constants.reach),
                ("slope within r", self.constants.slope),
                ("move of the fit, (11)", self.constants.limits[g_norm]),
            ),
        }

    @cached_property
    def convex(self) -> Derivation:
        return convexity(self.loss, self.name)

    @cached_property
    def monotone(self) -> Derivation:
        d = begin(self.loss, f"{self.name}-fit-omega", f"The loss of {self.name} is monotone")
        d.generated = d.routine = True
        d.suppose(self.objective)
        facts = d.recall(self.convex), show_monotone(d, self.loss)
        claim = geometry.monotony <= geometry.MONOTONE
        d.show(claim, d.cite(Theorem.MEAN_VALUE, claim, *facts))
        return d

    @cached_property
    def fit(self) -> Derivation:
        """The derivation that checks each hypothesis of the lemma on minimisers, and then recalls it."""
        loss, constants = self.loss, self.constants
        d = begin(loss, f"{self.name}-fit", f"How far a fit of {self.name} can reach, and can move")
        d.glossary[loss.r] += ", and in the end the reach of a fit"
        steps = [d.recall(self.convex), d.show(nonnegative(loss), why="The loss is never negative.")]
        steps += self._bounded(d, sp.S.Zero, constants.at_zero, constants.start, "at the prediction 0")
        if constants.pull != constants.at_zero:
            steps.append(show_pull(d, loss, constants.pull))
        steps += self._bounded(d, loss.r, constants.largest, constants.slope, "within r of 0")
        d.recall(self._lemma(steps), *steps)
        return d

    def _bounded(
        self, d: Derivation, reach: sp.Expr, largest: sp.Expr, steepest: sp.Expr, where: str
    ) -> Iterator[Step]:
        """Show that the loss and its slope are within their bounds, for predictions within `reach` of 0."""
        loss, end = self.loss, self.loss.extent(reach)
        hints = []
        if end != 0 and sp.Tuple(*loss.slopes).has(sp.log, sp.exp):
            # Z3 needs the tangents towards the points at which the bound takes the loss.
            at_ends = any(not each.is_number for each in largest.atoms(sp.log, sp.exp))
            points = (end, -end) if at_ends or loss.is_of_residual else (sp.S.Zero,)
            hints = [d.recall(self.convex, where={loss.symbol("v"): each}) for each in points]
            values = sp.Tuple(*(value.xreplace({loss.u: each}) for value in loss.slopes for each in points))
            hints += tangents.recall_without_overflow(d, values)
        point = {loss.u: sp.S.Zero} if end == 0 else {}
        given = loss.within(reach).xreplace(point)
        values = (sp.Le(each.xreplace(point), largest, evaluate=False) for each in loss.slopes)
        slopes = (
            sp.Le(sp.Abs(each.xreplace(point), evaluate=False), steepest, evaluate=False)
            for each in loss.slopes.values()
        )
        yield d.show(sp.Implies(given, sp.And(*values)), *hints, why=f"The loss {where} is bounded.")
        yield d.show(sp.Implies(given, sp.And(*slopes)), why=f"The slope {where} is bounded.")

    def _lemma(self, shown: list[Step]) -> Derivation:
        """Write the lemma on minimisers out for this loss."""
        d = begin(self.loss, f"{self.name}-lemma", lemma.TITLE)
        d.generated = d.routine = True
        d.suppose(self.objective)
        lemma.conclude(d, self.constants, *(d.assume(step.statement, step.why) for step in shown))
        return d

    @cached_property
    def _slope(self) -> sp.Expr:
        return self.constants.limit(geometry.steepness)

    @cached_property
    def _variance(self) -> sp.Expr:
        """The lemma's bound by the slope, or by M where the slope grows as fast as the loss."""
        if self.constants.slope.has(sp.exp):
            return M * self.constants.at_zero
        return lemma.variance_by_slope(self.constants.at_zero, self._slope, self.scale)

    def _part(self, suffix: str, bounded: sp.Symbol) -> Derivation:
        """Return the derivation that leads from the lemma to one of the learner's formulas."""
        if suffix in self._parts:
            return self._parts[suffix]
        # "-fit" keeps a learner named "squared" clear of the built-in derivation "squared-shift".
        name = f"{self.name}{'' if bounded == fitted_loss else '-fit'}-{suffix}"
        d = begin(self.loss, name, f"The {suffix.replace('-', ' ')} of {self.name}")
        d.routine = True
        constants, known = self.constants, d.recall(self.fit)

        @cache
        def taken(statement: Boolean) -> Step:
            return d.show(statement, known)

        def start() -> Step:
            return taken(sp.Le(lemma.idle, constants.at_zero, evaluate=False))

        def limit(symbol: sp.Symbol) -> Step:
            """Take one bound from the lemma, and write the reach out in it. `start` keeps its root real."""
            part = taken(sp.Le(symbol, constants.limits[symbol], evaluate=False))
            if not part.statement.has(constants.r):
                return part
            reach = taken(sp.Eq(constants.r, constants.reach, evaluate=False))
            return d.show(part.statement.xreplace({constants.r: constants.reach}), part, reach, start())

        if bounded in constants.limits:
            limit(bounded)
        else:
            general, constant, value = {
                "capacity": (lemma.capacity, M, M),
                "own-capacity": (lemma.own_capacity, lemma.largest_norm, constants.norm),
                "own-variance": (lemma.own_variance, lemma.at_zero, constants.at_zero),
            }[suffix]
            size = limit(f_norm) if constant == lemma.largest_norm else assume_bounded(d)
            where = {lemma.steepest: self._slope, constant: value}
            found = d.recall(general(), limit(geometry.steepness), size, start(), where=where)
            d.show(found.statement, found)
        return self._parts.setdefault(suffix, d)
