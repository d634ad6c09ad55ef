"""What the search makes large: a claim's left side over its right side, on one adversary's cases."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import sympy as sp

from stabsym.core.rewriting import symbols_of
from stabsym.falsifier.adversaries import Adversary, Estimate, Point, adversaries_for
from stabsym.falsifier.algorithms.user_fit import random_fit
from stabsym.falsifier.cases import Array, Batch, Case, Count, Scale, Space, Values
from stabsym.falsifier.claims import Claim, Definitions, Subject, names_in, needed, resting_on
from stabsym.falsifier.formulas import (
    EXACT_ROUNDING,
    ROUNDING,
    enclose,
    evaluate,
    is_computed,
    least_constant,
    limits,
    ratio,
    satisfied,
    satisfied_exactly,
    shortened_constant,
)
from stabsym.falsifier.results import Ranges, Witness, widest
from stabsym.falsifier.scripts import Script, expression, mp, number
from stabsym.theory.quantities import M

MARGIN, MARGIN_IN_DOUBLES = 1e-50, 1e-9
"""A violation must be larger than this share of the right side, so that exact equality is none."""
_DISCOUNT = 1e-3
"""The weight of a case that could not have failed. It keeps their order, in case there are no others."""


@dataclass(frozen=True)
class Scores:
    """A batch of cases, judged in doubles."""

    ratios: Array
    """NaN if a case breaks a condition; 0 if doubles cannot evaluate it. Where a constant is sought, it is
    the constant that the case needs. It is discounted if the case is vacuous."""
    unevaluated: Array
    """Which cases doubles cannot evaluate."""
    quantities: Values
    right: Array
    """The quantities and right sides of the cases that meet the conditions and could be evaluated."""
    vacuous: int = 0
    """How many of those have a right side that no left side could exceed."""

    @property
    def evaluated(self) -> int:
        return len(self.right)


@dataclass(frozen=True)
class Sides:
    """One case, judged by its script."""

    left: float
    right: float
    ratio: float
    violated: bool
    quantities: dict[str, float]
    points: list[Point]
    script: Script


@dataclass(frozen=True)
class Objective:
    claim: Claim
    subject: Subject
    adversary: Adversary

    @cached_property
    def conditions(self) -> tuple[sp.Rel, ...]:
        return self.claim.conditions(self.subject)

    @cached_property
    def mentioned(self) -> set[str]:
        return self.claim.mentions(self.subject)

    @cached_property
    def whole_space(self) -> Space:
        return Space(self.adversary.axes)

    @cached_property
    def _offered(self) -> Definitions:
        """The subject's definitions. An adversary that searches or measures M overrules the learner's M."""
        own = M.name in (*self.adversary.symbols, *self.whole_space.scales)
        return self.subject.given_loss if own else self.subject.definitions

    @cached_property
    def symbols(self) -> list[str]:
        """The names that a formula can use here."""
        implied, offered = ([s.name for s, _ in each] for each in (self.adversary.definitions, self._offered))
        return list(dict.fromkeys([*self.whole_space.scales, *implied, *self.adversary.symbols, *offered]))

    @cached_property
    def _shown(self) -> list[str]:
        """The symbols whose ranges a verdict lists."""
        return [name for name in self.symbols if name in {*self.space.scales, *self.mentioned}]

    @cached_property
    def _definitions(self) -> Definitions:
        return needed(self._offered, self.mentioned)

    @property
    def undefined(self) -> set[str]:
        """The symbols that the claim rests on, and that have no meaning here."""
        return resting_on(self._offered, self.mentioned) - set(self.symbols)

    @cached_property
    def _computed(self) -> Definitions:
        """The scales that a condition such as `lambda = kappa^2` computes from the others."""
        scales = self.whole_space.scales
        real = {name for name, scale in scales.items() if not isinstance(scale, Count)}
        return tuple(
            (each.lhs, each.rhs)
            for each in filter(is_computed, self.conditions)
            if str(each.lhs) in real and names_in([each.rhs]) <= scales.keys() - {str(each.lhs)}
        )

    @cached_property
    def _stages(self) -> list[tuple[Definitions, list[sp.Rel]]]:
        """The definitions and conditions that need no measurement, and then those that do."""
        late = set(self.adversary.symbols)
        for symbol, formula in self._definitions:
            late |= {symbol.name} if names_in([formula]) & late else set()
        return [
            (
                tuple(each for each in self._definitions if (each[0].name in late) == measured),
                [each for each in self.conditions if bool(names_in([each]) & late) == measured],
            )
            for measured in (False, True)
        ]

    @cached_property
    def space(self) -> Space:
        """The adversary's cases, without those that a limit on one symbol rules out."""
        # A user who leaves out a parameter that has a default, such as σ, means that default.
        learner = self.subject.learner if self.claim.by_user else None
        defaults = [
            sp.Eq(parameter.symbol, sp.Rational(parameter.read(parameter.default)))
            for parameter in (learner.parameters if learner else ())
            if parameter.default is not None and parameter.name not in self.mentioned
        ]

        def narrowed(scale: Scale) -> Scale:
            low, high = limits(scale.name, (*defaults, *self.conditions))
            low, high = max(scale.low, low), min(scale.high, high)
            if isinstance(scale, Count):
                low, high = float(np.ceil(low)), float(np.floor(high))
            return replace(scale, low=low, high=high)

        return Space(
            tuple(narrowed(axis) if isinstance(axis, Scale) else axis for axis in self.adversary.axes)
        )

    @property
    def has_cases(self) -> bool:
        return all(scale.low <= scale.high for scale in self.space.scales.values())

    def admitted(self, batch: Batch) -> tuple[Array, Batch]:
        """Return which cases meet the conditions that need no measurement, and those cases, completed."""
        definitions, conditions = self._stages[0]
        with np.errstate(all="ignore"):
            values = _defined(batch.quantities, (*self._computed, *self.adversary.definitions, *definitions))
            kept = satisfied(conditions, values)
            for scale in (self.whole_space.scales[symbol.name] for symbol, _ in self._computed):
                kept &= (scale.low <= values[scale.name]) & (values[scale.name] <= scale.high)
        batch = Batch(values, batch.data)
        return kept, batch if kept.all() else batch.select(kept)

    def scores(self, batch: Batch) -> Scores:
        kept, batch = self.admitted(batch)
        ratios, unevaluated = np.full(len(kept), np.nan), np.zeros(len(kept), bool)
        if not kept.any():
            return Scores(ratios, unevaluated, {}, np.zeros(0))
        (definitions, conditions), constant = self._stages[1], self.claim.constant
        with np.errstate(all="ignore"):
            estimate = self.adversary.measure(batch)
            left = estimate.less_error(estimate.left)
            values = _defined(batch.quantities | estimate.symbols, definitions)
            if constant:
                values[constant] = least_constant(self.claim.right, constant, values, left)
            right = np.where(satisfied(conditions, values), evaluate(self.claim.right, values), np.nan)
            found = np.minimum(ratio(left, right), 1) * values[constant] if constant else ratio(left, right)
            # Where rounding alone is above the right side, a left side of 0 shows nothing.
            hidden = (left <= 0) & (estimate.error ** (1 + estimate.squared) > right) & (right > 0)
            hidden |= (left <= 0) & (estimate.left > right) & self.adversary.in_doubles
        # A right side that rests on a failed measurement is NaN, though the case broke no condition.
        real = ~np.isnan(right) | bool(definitions or self.mentioned & estimate.symbols.keys())
        lost = ~np.isfinite(left) & real | hidden & (not constant)
        seen, vacuous = ~lost & ~np.isnan(right), self._vacuous(left, right, values)
        ratios[kept], unevaluated[kept] = np.where(lost, 0, found * np.where(vacuous, _DISCOUNT, 1)), lost
        quantities = {name: value[seen] for name, value in values.items()}
        return Scores(ratios, unevaluated, quantities, right[seen], int(np.sum(seen & vacuous)))

    def widened(self, searched: Ranges, scores: Scores) -> Ranges:
        """Return the ranges that were searched, with the cases of these scores added."""
        if not scores.evaluated:
            return searched
        seen = scores.quantities
        return widest([searched, {n: (float(seen[n].min()), float(seen[n].max())) for n in self._shown}])

    def _vacuous(self, left: Array, right: Array, values: Values) -> Array:
        """Return which cases have a right side of at least the most that the loss bound lets the left be."""
        measurement = self.claim.measurement
        bound = M if M.name in values else dict(self.subject.definitions).get(M)
        known = bound is not None and all(each.name in values for each in symbols_of(bound))
        if not (measurement.ceiling and known) or self.claim.constant:
            return np.zeros(len(left), bool)
        with np.errstate(all="ignore"):
            ceiling = (measurement.ceiling * evaluate(bound, values)) ** (1 + measurement.squared)
        # A user's loss bound is a claim too, and a left side may break it.
        return np.asarray((right >= ceiling * (1 - ROUNDING)) & (left <= np.minimum(right, ceiling)))

    def ratios(self, batch: Batch) -> Array:
        return self.scores(batch).ratios

    def ratio(self, case: Case) -> float:
        return float(self.ratios(Batch.of(case))[0])

    def sides(self, case: Case) -> Sides | None:
        """Run the case's script. Return None if the case breaks a condition, or cannot be decided."""
        kept, batch = self.admitted(Batch.of(case))
        if not kept[0]:
            return None
        with np.errstate(all="ignore"):
            estimate = self.adversary.measure(batch)
            if (written := self._written(case, estimate)) is None:
                return None
            script, points = written
            share = 1 if self.adversary.in_doubles else EXACT_ROUNDING / ROUNDING
            left = estimate.less_error(np.array([mp.mpf(script["left"])]), share)[0]
            # The right side is enclosed, so that no cancellation in a user's formula can lower it.
            values = dict(script.values)
            for symbol, formula in self._definitions:
                values[symbol.name] = enclose(formula, values)[1]
            if name := self.claim.constant:
                doubles = {key: np.array([float(value)]) for key, value in values.items()}
                least = least_constant(self.claim.right, name, doubles, np.array([float(left)]))
                script.define(name, number(shortened_constant(float(least[0]))))
                values[name] = script.values[name]
        right = enclose(self.claim.right, values)[1]
        if not (mp.isfinite(left) and mp.isfinite(right) and satisfied_exactly(self.conditions, values)):
            return None
        violated = bool(
            left > right + (MARGIN_IN_DOUBLES if self.adversary.in_doubles else MARGIN) * abs(right)
        )
        quotient = max(float(left / right), 0) if right > 0 else math.inf if violated else 0.0
        quantities = {key: float(values[key]) for key in (*self.symbols, name or "") if key in values}
        return Sides(float(script["left"]), float(right), quotient, violated, quantities, points, script)

    def _written(self, case: Case, estimate: Estimate) -> tuple[Script, list[Point]] | None:
        """Write and run the lines that measure the case."""
        adversary, script = self.adversary, Script(case.quantities)
        if adversary.in_doubles and np.isnan(estimate.left[0]):
            return None
        try:
            for symbol, formula in (*self._computed, *adversary.definitions):
                script.define(symbol.name, expression(formula))
            completed = Case({name: float(value) for name, value in script.values.items()}, case.data)
            points = adversary.write(completed, script)
        except Exception as error:
            if adversary.in_doubles:  # It has just succeeded on these very rows.
                raise random_fit(adversary.title) from error
            if isinstance(error, ArithmeticError):
                return None
            raise
        allowed = estimate.error[0] + 2 * adversary.tolerance
        if adversary.in_doubles and not np.isclose(float(script["left"]), estimate.left[0], 1e-6, allowed):
            raise random_fit(adversary.title)
        return script, points

    def witness(self, sides: Sides) -> Witness | None:
        """Finish and run the script of a violation. Return None unless it, too, shows the violation."""
        script, adversary = sides.script, self.adversary
        if not script.passes_its_checks():
            return None
        for symbol, formula in self._definitions:
            script.define(symbol.name, expression(formula))
        if not script["left"] > script[script.let("right", expression(self.claim.right))]:
            return None
        algorithm = f"{adversary.title}. {adversary.description}".strip().removesuffix(".")
        ending = 'print(mp.nstr(left, 12), ">" if left > right else "<=", mp.nstr(right, 12))'
        python = f"{script.source()}\n{ending}"
        return Witness(algorithm, sides.quantities, tuple(sides.points), sides.left, sides.right, python)


def _defined(values: Values, definitions: Definitions) -> Values:
    values = dict(values)
    for symbol, formula in definitions:
        values[symbol.name] = evaluate(formula, values)
    return values


def objectives(claim: Claim) -> Iterator[Objective]:
    """Yield each subject's first adversary, then each subject's second, and so on."""
    each = [[Objective(claim, one, a) for a in adversaries_for(claim, one)] for one in claim.subjects]
    for rank in range(max(map(len, each), default=0)):
        yield from (own[rank] for own in each if rank < len(own))
