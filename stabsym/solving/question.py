"""A question: one unknown, the bounds that compete for it, and what each needs, assumes and rests on."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from functools import cached_property

import sympy as sp

from stabsym.core.errors import InputError
from stabsym.core.intervals import Unsure, enclose, is_met, slack
from stabsym.core.keywords import option
from stabsym.core.notation import text
from stabsym.core.numbers import written
from stabsym.solving.schedules import Schedule, expanded, substituted
from stabsym.solving.signs import may_be_negative, unsigned_divisors
from stabsym.theory import statements, trust
from stabsym.theory.pairing import gap_of, is_about_a_learner, provided
from stabsym.theory.quantities import BETA, PENALTY, QUANTITIES, M, N, Quantity, alpha, epsilon, lam, m
from stabsym.theory.records import Bound, Learner

UNKNOWNS = ("m", "epsilon", "delta", "lambda")
"""Those whose answer is always a least value. Any other quantity can be the unknown too."""
OPTIMUM = "optimal-lambda"
Values = Mapping[sp.Symbol, Fraction]


class Direction(StrEnum):
    """Whether the target is met from the answer on, or up to it."""

    LEAST = "least"
    LARGEST = "largest"


@dataclass(frozen=True)
class Condition:
    """What `owner`, a bound, a learner or a schedule, needs."""

    owner: str
    stated: sp.Rel
    resolved: sp.Rel
    """In the given numbers and the unknown alone."""

    @property
    def guard(self) -> sp.Expr:
        """It is defined, and 0 or more, just where the condition holds."""
        margin = slack(self.resolved)
        return 1 / margin if isinstance(self.resolved, sp.Lt | sp.Gt) else margin

    def breach(self, values: Values) -> str | None:
        if is_met(self.resolved, values):
            return None
        found = ", ".join(f"{s} = {written(values[s])}" for s in sp.ordered(self.resolved.free_symbols))
        fault = f"but {found}" if found else "which fails"
        return f"{self.owner} needs {text(self.stated)}, {fault}. Change that."


@dataclass(frozen=True)
class Question:
    unknown: str
    """A quantity's name, or OPTIMUM."""
    learner: Learner | None
    """None if no bound takes anything from one."""
    bounds: tuple[Bound, ...]
    given: frozenset[str]
    """The names of the quantities that are given, as numbers or as schedules."""
    choices: tuple[str, ...] | None
    """The flags that choose this theory, learner and bounds; None if only Python can."""
    named: bool = True
    """Whether the user chose the bounds."""
    schedules: tuple[Schedule, ...] = ()

    @cached_property
    def quantities(self) -> dict[str, Quantity]:
        records = [*filter(None, [self.learner]), *self.bounds]
        return QUANTITIES | {each.name: each for record in records for each in record.parameters}

    @cached_property
    def variable(self) -> sp.Symbol:
        return lam if self.unknown == OPTIMUM else self.quantities[self.unknown].symbol

    @cached_property
    def contenders(self) -> tuple[Bound, ...]:
        """The bounds that may give the answer. One that rests on a user's word must be named for that."""
        if self.named:
            return self.bounds
        competing = [bound for bound in self.bounds if competes(bound, self.learner)]
        about = list(filter(is_about_a_learner, competing))
        weak = [bound for bound in about if not self._takes_checked_formulas(bound)]
        # If none of the learner's formulas is checked, there is no better answer to protect.
        return tuple(bound for bound in competing if bound not in weak or weak == about)

    @property
    def loss_bound(self) -> sp.Expr:
        """M, or the formula that stands for it."""
        return self.resolved(M)

    @cached_property
    def loss_at_zero(self) -> sp.Expr | None:
        """The most that predicting 0 can lose, if the learner and the question's numbers settle it."""
        if self.learner is None or self.learner.loss_at_zero is None:
            return None
        most = self.resolved(self.learner.loss_at_zero)
        return most if {symbol.name for symbol in most.free_symbols} <= self.given | self.needed() else None

    @property
    def vacuous_from(self) -> sp.Expr:
        """The least gap that says nothing: M, or the loss of predicting 0 if that is less."""
        zero = self.loss_at_zero
        return self.loss_bound if zero is None else sp.Min(self.loss_bound, zero, evaluate=False)

    @property
    def derives_loss_bound(self) -> bool:
        """Whether M is the one that the learner guarantees."""
        return (
            "M" not in {*self.given, self.unknown} and getattr(self.learner, "loss_bound", None) is not None
        )

    def resolved(self, expression: sp.Expr) -> sp.Expr:
        """With the schedules, α and the learner's M put in."""
        return substituted(expression, self._resolution)

    def provided(self, bound: Bound) -> dict[sp.Symbol, sp.Expr]:
        """The learner's formula for each symbol that the bound leaves to it."""
        return provided(bound, self.learner, self.derives_loss_bound)

    def unresolved_gap(self, bound: Bound) -> sp.Expr:
        """With those formulas put in, and nothing else."""
        return gap_of(bound, self.learner, self.derives_loss_bound)

    def gap(self, bound: Bound) -> sp.Expr:
        """The bound's gap in the given numbers and the unknown."""
        return self.resolved(self.unresolved_gap(bound))

    def gap_in_loss_bound(self, bound: Bound) -> sp.Expr:
        """The same with M left as a symbol, which reads better."""
        return substituted(self.unresolved_gap(bound), self._resolution_but_loss_bound)

    def excess(self, bound: Bound) -> sp.Expr:
        """The target is met where this is at most 0."""
        return self.gap(bound) - self.resolved(epsilon)

    def learner_of(self, bound: Bound) -> Learner | None:
        """The learner, if what the bound says here is about it."""
        return self.learner if is_about_a_learner(bound) or self._uses_derived(bound) else None

    def standing(self, bound: Bound) -> trust.Standing:
        """What the bound's answer rests on. A given M, or a β that is the unknown, is a hypothesis."""
        learner = None if self.unknown == BETA.name else self.learner_of(bound)
        behind = list(statements.behind(bound, learner, self.derives_loss_bound))
        if learner and self._uses_derived(bound):
            behind.append(statements.of_learner(learner, statements.LOSS_BOUND))
        return trust.standing(behind, [PENALTY] if self.unknown == OPTIMUM else [])

    def conditions(self, bound: Bound | None = None) -> list[Condition]:
        """Those on the given numbers alone: the bound's own, or else those that all bounds share."""
        own = self._shared if bound is None else self._own(bound)
        return [condition for condition in own if not condition.resolved.has(self.variable)]

    def limits(self, bound: Bound | None = None) -> list[Condition]:
        """The conditions on the unknown: those that all bounds share, and the bound's own."""
        own = self._own(bound) if bound else []
        return [each for each in (*self._shared, *own) if each.resolved.has(self.variable)]

    @cached_property
    def attainability(self) -> list[Condition]:
        """The conditions without which no problem keeps this learner's losses within a given M."""
        if not self.learner or self.derives_loss_bound or not any(each.gap.has(M) for each in self.bounds):
            return []
        return self._conditions(f"A loss bound that {self.learner.name} can meet", self.learner.attainable_if)

    @property
    def checked_at_answer(self) -> list[Condition]:
        """Those that hold the unknown. They limit no search, but refuse an answer that breaks them."""
        return [each for each in self.attainability if each.resolved.has(self.variable)]

    def require_attainable(self, values: Values, answer: Fraction) -> None:
        for condition in self.checked_at_answer:
            if breach := condition.breach({**values, self.variable: answer}):
                raise InputError(f"At the answer, no problem meets the assumptions. {breach}")

    def signed(self, bound: Bound) -> list[sp.Expr]:
        """What must not be negative for the bound to mean anything: a user's formulas can be."""
        formulas = self.provided(bound)
        taken = [value for symbol, value in formulas.items() if bound.gap.has(symbol)]
        taken += [divisor.xreplace(formulas) for divisor in unsigned_divisors(bound.gap)]
        taken += [bound.gap.xreplace(formulas)] if may_be_negative(bound.gap) else []
        resolved = map(self.resolved, [*taken, *([M] if bound.gap.has(M) else [])])
        return [formula for formula in dict.fromkeys(resolved) if not formula.is_nonnegative]

    def guards(self, bound: Bound) -> tuple[sp.Expr, ...]:
        """A value of the unknown is admissible where each is defined and 0 or more."""
        return (*(limit.guard for limit in self.limits(bound)), *self.signed(bound))

    def needed(self, bounds: Iterable[Bound] | None = None) -> set[str]:
        """The names of the numbers that the answer depends on, the unknown among them."""
        bounds = self.bounds if bounds is None else tuple(bounds)
        conditions = [
            *self._shared,
            *self.attainability,
            *(each for bound in bounds for each in self._own(bound)),
        ]
        parts = [*map(self.gap, bounds), *(each.resolved for each in conditions), self.resolved(self._target)]
        return {symbol.name for part in parts for symbol in part.free_symbols}

    def mentioned(self) -> set[str]:
        """The names that play a part, even if they follow a schedule or cancel."""
        parts = [*(self.unresolved_gap(bound) for bound in self.bounds), self._target]
        parts += [
            each for record in (*filter(None, [self.learner]), *self.bounds) for each in record.conditions
        ]
        return {symbol.name for symbol in self._reach(parts)} | self.needed()

    def defaults(self) -> dict[sp.Symbol, Fraction]:
        stated = {*self.given, self.unknown}
        return {
            each.symbol: each.read(each.default)
            for each in self.quantities.values()
            if each.default is not None and each.name not in stated
        }

    def read(self, given: Mapping[str, object]) -> dict[sp.Symbol, Fraction]:
        """The given numbers, exactly, once they have passed every check."""
        quantities = (self.quantities[name] for name in given if name not in self.scheduled)
        values = self.defaults() | {each.symbol: each.read(given[each.name]) for each in quantities}
        for condition in self.conditions():
            if breach := condition.breach(values):
                raise InputError(breach)
        if all(breaches := [self.breach(bound, values) for bound in self.contenders]):
            raise InputError(breaches[0])
        return values

    def breach(self, bound: Bound, values: Values) -> str | None:
        """Why the bound does not apply to these numbers, whatever the unknown is."""
        if values.get(m, bound.least_m) < bound.least_m:
            return f"m is {values[m]}, and {bound.name} needs {bound.least_m} or more."
        for formula in self.signed(bound):
            if not formula.has(self.variable) and _is_negative(formula, values):
                return f"{text(formula)} is negative or undefined here. Give a formula that is 0 or more."
        return next(filter(None, (condition.breach(values) for condition in self.conditions(bound))), None)

    @cached_property
    def scheduled(self) -> dict[str, Schedule]:
        return {schedule.quantity.name: schedule for schedule in self.schedules}

    @property
    def _target(self) -> sp.Symbol:
        return N if self.unknown == OPTIMUM else epsilon

    @cached_property
    def _definitions(self) -> dict[sp.Symbol, sp.Expr]:
        definitions = {lam: alpha / m} if "alpha" in {*self.given, self.unknown} else {}
        if self.learner and self.derives_loss_bound:
            definitions[M] = self.learner.loss_bound
        return definitions | {schedule.quantity.symbol: schedule.formula for schedule in self.schedules}

    @cached_property
    def _resolution(self) -> dict[sp.Symbol, sp.Expr]:
        return expanded(self._definitions)

    @cached_property
    def _resolution_but_loss_bound(self) -> dict[sp.Symbol, sp.Expr]:
        return expanded({symbol: formula for symbol, formula in self._definitions.items() if symbol != M})

    @cached_property
    def _shared(self) -> list[Condition]:
        conditions = self._conditions(self.learner.name, self.learner.conditions) if self.learner else []
        conditions += [each for each in self.attainability if each not in self.checked_at_answer]
        for each in self.schedules:
            conditions += self._conditions(f"{each.quantity.name} = {each.written}", each.conditions)
        if self.unknown not in (*UNKNOWNS, OPTIMUM) and self.quantities[self.unknown].below_one:
            conditions += self._conditions(self.unknown, [self.quantities[self.unknown].domain])
        return conditions

    def _own(self, bound: Bound) -> list[Condition]:
        enough = [sp.Ge(m, bound.least_m)] if bound.least_m > 1 and "m" in self.scheduled else []
        return self._conditions(bound.name, [*enough, *bound.conditions], self.provided(bound))

    def _conditions(
        self, owner: str, relations: Iterable[sp.Rel], formulas: Mapping[sp.Symbol, sp.Expr] | None = None
    ) -> list[Condition]:
        conditions = []
        for relation in relations:
            sides = [self.resolved(side.xreplace(formulas or {})) for side in relation.args]
            resolved = relation.func(*sides, evaluate=False)
            if isinstance(relation, sp.Eq) or not slack(resolved).is_positive:
                conditions.append(Condition(owner, relation, resolved))
        return conditions

    def _reach(self, parts: Iterable[sp.Basic]) -> set[sp.Symbol]:
        """Their symbols, and those that these are defined by."""
        symbols = set().union(*(part.free_symbols for part in parts))
        defined = [self._definitions[symbol] for symbol in symbols & self._definitions.keys()]
        return symbols | self._reach(defined) if defined else symbols

    def _uses_derived(self, bound: Bound) -> bool:
        parts = [self.unresolved_gap(bound), *bound.conditions, self._target]
        return self.derives_loss_bound and M in self._reach(parts)

    def own_trust(self, bound: Bound) -> trust.Trust:
        """The trust of the bound alone, whatever that of the learner's formulas."""
        return _own_trust(bound, self.learner)

    def _takes_checked_formulas(self, bound: Bound) -> bool:
        behind = statements.behind(bound, self.learner, self.derives_loss_bound)
        return trust.standing(behind).trust.is_checked


def competes(bound: Bound, learner: Learner | None) -> bool:
    """Whether a bound may answer unnamed: it is checked, and assumes only what the learner does."""
    granted = learner.assumptions if learner else ()
    return set(bound.assumptions) <= set(granted) and _own_trust(bound, learner).is_checked


def _own_trust(bound: Bound, learner: Learner | None) -> trust.Trust:
    return trust.standing([next(statements.behind(bound, learner))]).trust


def _is_negative(expression: sp.Expr, values: Values) -> bool:
    try:
        return bool(enclose(expression, values, 1024).b < 0)
    except Unsure:
        return True


def flag(name: str) -> str:
    return "--norm" if name == "N" else f"--{name}"


def argument(name: str) -> str:
    """For a message: a quantity's or a choice's flag, or in Python its keyword."""
    return option({"lambda": "lam", "N": "norm"}.get(name, name), flag=flag(name).removeprefix("--"))
