"""A question: one unknown, what is given, and the bounds that compete for the answer.

`Question` holds what the bounds share. `PosedBound` is one bound in it, with its gap, conditions and trust.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from fractions import Fraction
from functools import cached_property, partial

import sympy as sp

from stabsym.core.errors import InputError, option
from stabsym.core.intervals import Unsure, enclose, is_met, slack
from stabsym.core.notation import text
from stabsym.core.numbers import written
from stabsym.core.rewriting import symbols_of
from stabsym.core.sentences import marked
from stabsym.solving.schedules import Schedule, expanded, substituted
from stabsym.solving.signs import may_be_negative, unsigned_divisors
from stabsym.theory import statements, trust
from stabsym.theory.estimators import Estimator
from stabsym.theory.kinds import Gap
from stabsym.theory.pairing import is_about_a_learner, provided
from stabsym.theory.quantities import BETA, PENALTY, QUANTITIES, B, M, N, Quantity, alpha, epsilon, lam, m
from stabsym.theory.records import Bound, Learner
from stabsym.theory.statements import Statement

UNKNOWNS = ("m", "epsilon", "delta", "lambda")
"""The usual unknowns, whose answer is as a rule a least value. Any other quantity can be one too."""
OPTIMUM = "optimal-lambda"
Values = Mapping[sp.Symbol, Fraction]
_SAMPLE = marked(
    "The $m$ training points are independent draws from the distribution that the model will meet."
)
_FIXED = "The bound and every setting are chosen before the data is seen."


class Direction(StrEnum):
    """Whether the target is met from the answer on, or up to it."""

    LEAST = "least"
    LARGEST = "largest"


class Role(Enum):
    """Where a condition comes from, which decides how it is enforced."""

    STATED = auto()
    """A bound, learner or schedule states it. If it holds the unknown, it limits the search."""
    SIGN = auto()
    """A user's formula, or a divisor in it, must not be negative. It limits the search too."""
    SIZE = auto()
    """m is at least the bound's `least_m`, where a search for m starts."""
    ATTAINABLE = auto()
    """Without it no problem keeps its losses within M. If it holds the unknown, the answer must meet it."""


@dataclass(frozen=True)
class Condition:
    """An inequality or equation that `owner`, a bound, a learner or a schedule, needs."""

    owner: str
    stated: sp.Rel
    resolved: sp.Rel
    """The same, in the given numbers and the unknown alone."""
    role: Role = Role.STATED

    @property
    def guard(self) -> sp.Expr:
        """A formula that is defined, and 0 or more, just where the condition holds."""
        margin = slack(self.resolved)
        return 1 / margin if isinstance(self.resolved, sp.Lt | sp.Gt) else margin

    def breach(self, values: Values) -> str | None:
        """Say how the values break the condition, or return None if they meet it."""
        if self.role is Role.SIGN:
            fault = f"{text(self.guard)} is negative or undefined here. Give a formula that is 0 or more."
            return fault if _is_negative(self.guard, values) else None
        if is_met(self.resolved, values):
            return None
        if self.role is Role.SIZE:
            return f"m is {values[m]}, and {self.owner} needs {self.stated.rhs} or more."
        found = ", ".join(f"{s} = {written(values[s])}" for s in sp.ordered(self.resolved.free_symbols))
        fault = f"but {found}" if found else "which fails"
        return f"{self.owner} needs {text(self.stated)}, {fault}. Change that."


@dataclass(frozen=True)
class Question:
    """What is asked, before any number is put in. `posing` builds one from a user's arguments."""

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
    estimator: Estimator | None = None
    """The scikit-learn estimator that stood for the learner, if one did."""
    supplied: tuple[tuple[sp.Symbol, Fraction], ...] = ()
    """The given numbers that come from it."""

    @cached_property
    def quantities(self) -> dict[str, Quantity]:
        records = [*filter(None, [self.learner]), *self.bounds]
        own = [each for record in records for each in record.parameters]
        own += [self.estimator.bound_on_kernel] if self.estimator else []
        return QUANTITIES | {each.name: each for each in own}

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
        weak = [bound for bound in about if not self.posed(bound).takes_checked_formulas]
        # If none of the learner's formulas is checked, there is no better answer to protect.
        return tuple(bound for bound in competing if bound not in weak or weak == about)

    @property
    def is_on_error_rate(self) -> bool:
        """Whether the bounds score the model by its errors, and not by the loss that it was trained on."""
        return self.bounds[0].measures is Gap.ERROR_RATE

    @property
    def loss_bound(self) -> sp.Expr:
        """M, or the formula that stands for it."""
        return self.resolved(M)

    @cached_property
    def loss_at_zero(self) -> sp.Expr | None:
        """The most that predicting 0 can lose, if the learner and the question's numbers settle it."""
        if self.learner is None or self.learner.loss_at_zero is None or self.is_on_error_rate:
            return None
        most = self.resolved(self.learner.loss_at_zero)
        return most if {symbol.name for symbol in most.free_symbols} <= self.given | self.needed() else None

    @property
    def vacuous_from(self) -> sp.Expr:
        """The least gap that says nothing: M, or the loss of predicting 0 if that is less."""
        if self.is_on_error_rate:
            return sp.S.One
        zero = self.loss_at_zero
        return self.loss_bound if zero is None else sp.Min(self.loss_bound, zero, evaluate=False)

    @property
    def derives_loss_bound(self) -> bool:
        """Whether M is the one that the learner guarantees."""
        return (
            "M" not in {*self.given, self.unknown} and getattr(self.learner, "loss_bound", None) is not None
        )

    def resolved(self, expression: sp.Expr, keep_loss_bound: bool = False) -> sp.Expr:
        """Put the schedules, α and the learner's own M into a formula."""
        return substituted(
            expression, self._resolution_but_loss_bound if keep_loss_bound else self._resolution
        )

    def posed(self, bound: Bound) -> "PosedBound":
        """Return the record of a bound in this question. What it works out is kept."""
        return self._posed.setdefault(bound, PosedBound(self, bound))

    @cached_property
    def conditions(self) -> tuple[Condition, ...]:
        """The conditions that all bounds share: the learner's, the schedules' and the unknown's own."""
        learner, found = self.learner, []
        if learner:
            found += self.resolved_conditions(learner.name, learner.conditions)
        if self.estimator and self.estimator.bound_on_kernel.symbol not in dict(self.supplied):
            found += self.resolved_conditions(f"{self.estimator.name}'s kernel", self.estimator.conditions)
        if learner and not self.derives_loss_bound and any(each.gap.has(M) for each in self.bounds):
            owner = f"A loss bound that {learner.name} can meet"
            found += self.resolved_conditions(owner, learner.attainable_if, role=Role.ATTAINABLE)
        for each in self.schedules:
            found += self.resolved_conditions(f"{each.quantity.name} = {each.written}", each.conditions)
        if self.unknown not in (*UNKNOWNS, OPTIMUM) and self.quantities[self.unknown].below_one:
            found += self.resolved_conditions(self.unknown, [self.quantities[self.unknown].domain])
        return tuple(found)

    def on_given(self, conditions: Iterable[Condition]) -> list[Condition]:
        """Select the conditions that the given numbers settle."""
        return [each for each in conditions if not each.resolved.has(self.variable)]

    def on_unknown(self, conditions: Iterable[Condition], role: Role = Role.STATED) -> list[Condition]:
        """Select the conditions of one role that hold the unknown."""
        return [each for each in conditions if each.role is role and each.resolved.has(self.variable)]

    @cached_property
    def checked_at_answer(self) -> list[Condition]:
        """The conditions that limit no search, but refuse an answer that breaks them."""
        return self.on_unknown(self.conditions, Role.ATTAINABLE)

    def require_attainable(self, values: Values, answer: Fraction) -> None:
        for condition in self.checked_at_answer:
            if breach := condition.breach({**values, self.variable: answer}):
                raise InputError(f"At the answer, no problem meets the assumptions. {breach}")

    def needed(self, bounds: Iterable[Bound] | None = None) -> set[str]:
        """Return the names of the numbers that the answer depends on, the unknown among them."""
        posed = list(map(self.posed, self.bounds if bounds is None else bounds))
        conditions = [*self.conditions, *(each for one in posed for each in one.stated)]
        parts = [
            *(one.gap for one in posed),
            *(each.resolved for each in conditions),
            self.resolved(self.target),
        ]
        return {symbol.name for part in parts for symbol in symbols_of(part)}

    def mentioned(self) -> set[str]:
        """Return the names that play a part, even if they follow a schedule or cancel."""
        records = (*filter(None, [self.learner]), *self.bounds)
        parts = [*(self.posed(bound).unresolved_gap for bound in self.bounds), self.target]
        parts += [each for record in records for each in record.conditions]
        return {symbol.name for symbol in self.symbols_behind(parts)} | self.needed()

    def assumptions(self, bounds: Iterable[Bound] | None = None) -> tuple[str, ...]:
        """List what the user owes for some bounds to hold: by default, all that may give the answer."""
        own = (each for bound in bounds or self.contenders for each in self.posed(bound).assumptions)
        return (_SAMPLE, *dict.fromkeys(own), *self.setting)

    @property
    def setting(self) -> tuple[str, ...]:
        """What every bound in the question assumes, besides an independent sample."""
        return *(self.estimator.assumptions if self.estimator else ()), _FIXED

    def defaults(self) -> dict[sp.Symbol, Fraction]:
        stated = {*self.given, self.unknown}
        return dict(self.supplied) | {
            each.symbol: each.read(each.default)
            for each in self.quantities.values()
            if each.default is not None and each.name not in stated
        }

    def read(self, given: Mapping[str, object]) -> dict[sp.Symbol, Fraction]:
        """Read the given numbers exactly. Raise InputError if no bound that may answer applies to them."""
        quantities = (self.quantities[name] for name in given if name not in self.scheduled)
        values = self.defaults() | {each.symbol: each.read(given[each.name]) for each in quantities}
        for condition in self.on_given(self.conditions):
            if breach := condition.breach(values):
                raise InputError(breach)
        if all(self.posed(bound).breach(values) for bound in self.contenders):
            raise InputError(self.posed(self.contenders[0]).breach(values))
        return values

    @cached_property
    def scheduled(self) -> dict[str, Schedule]:
        return {schedule.quantity.name: schedule for schedule in self.schedules}

    @property
    def fixes_alpha(self) -> bool:
        """Whether α = mλ stands in the place of λ."""
        return "alpha" in {*self.given, self.unknown}

    @property
    def target(self) -> sp.Symbol:
        """The quantity that the gap is set against: ε, or for the optimal λ the norm."""
        return N if self.unknown == OPTIMUM else epsilon

    def resolved_conditions(
        self,
        owner: str,
        relations: Iterable[sp.Rel],
        formulas: Mapping[sp.Symbol, sp.Expr] | None = None,
        role: Role = Role.STATED,
    ) -> list[Condition]:
        """Put the learner's formulas and the schedules into relations, and drop those that always hold."""
        conditions = []
        for relation in relations:
            sides = [self.resolved(side.xreplace(formulas or {})) for side in relation.args]
            resolved = relation.func(*sides, evaluate=False)
            if isinstance(relation, sp.Eq) or not slack(resolved).is_positive:
                conditions.append(Condition(owner, relation, resolved, role))
        return conditions

    def symbols_behind(self, parts: Iterable[sp.Basic]) -> set[sp.Symbol]:
        """Return the formulas' symbols, and the symbols that those are defined by."""
        symbols = set().union(*map(symbols_of, parts))
        defined = [self._definitions[symbol] for symbol in symbols & self._definitions.keys()]
        return symbols | self.symbols_behind(defined) if defined else symbols

    @cached_property
    def _posed(self) -> dict[Bound, "PosedBound"]:
        return {}

    @cached_property
    def _definitions(self) -> dict[sp.Symbol, sp.Expr]:
        definitions = {lam: alpha / m} if self.fixes_alpha else {}
        if self.learner and self.derives_loss_bound:
            definitions[M] = self.learner.loss_bound
        return definitions | {schedule.quantity.symbol: schedule.formula for schedule in self.schedules}

    @cached_property
    def _resolution(self) -> dict[sp.Symbol, sp.Expr]:
        return expanded(self._definitions)

    @cached_property
    def _resolution_but_loss_bound(self) -> dict[sp.Symbol, sp.Expr]:
        return expanded({symbol: formula for symbol, formula in self._definitions.items() if symbol != M})


@dataclass(frozen=True)
class PosedBound:
    """One bound in one question. Every route to an answer, and every output, reads the bound from here."""

    question: Question
    bound: Bound

    @cached_property
    def provided(self) -> dict[sp.Symbol, sp.Expr]:
        """The learner's formula for each symbol that the bound leaves to it, such as β."""
        return provided(self.bound, self.question.learner, self.question.derives_loss_bound)

    @cached_property
    def unresolved_gap(self) -> sp.Expr:
        """The gap with the learner's formulas put in, and nothing else."""
        return self.bound.gap_with(self.provided)

    @cached_property
    def gap(self) -> sp.Expr:
        """The gap in the given numbers and the unknown."""
        return self.question.resolved(self.unresolved_gap)

    @cached_property
    def gap_in_loss_bound(self) -> sp.Expr:
        """The gap with M left as a symbol, which reads better."""
        return self.question.resolved(self.unresolved_gap, keep_loss_bound=True)

    @cached_property
    def excess(self) -> sp.Expr:
        """The gap less ε. The target is met where this is at most 0."""
        return self.gap - self.question.resolved(epsilon)

    @cached_property
    def conditions(self) -> tuple[Condition, ...]:
        """Everything that must hold for the bound to apply. The lists below are selections from it."""
        bound, question = self.bound, self.question
        role = Role.STATED if "m" in question.scheduled else Role.SIZE
        size = question.resolved_conditions(
            bound.name, [m >= bound.least_m] if bound.least_m > 1 else [], role=role
        )
        taken = [value for symbol, value in self.provided.items() if bound.gap.has(symbol)]
        taken += [divisor.xreplace(self.provided) for divisor in unsigned_divisors(bound.gap)]
        taken += [bound.gap.xreplace(self.provided)] if may_be_negative(bound.gap) else []
        formulas = dict.fromkeys(map(question.resolved, [*taken, *([M] if bound.gap.has(M) else [])]))
        relations = (sp.Ge(each, 0, evaluate=False) for each in formulas if not each.is_nonnegative)
        signs = (Condition(bound.name, each, each, Role.SIGN) for each in relations)
        own = question.resolved_conditions(bound.name, bound.conditions, self.provided)
        return (*question.conditions, *size, *signs, *own)

    @cached_property
    def stated(self) -> list[Condition]:
        """The conditions that are shown beside the gap."""
        return [each for each in self.conditions if each.role in (Role.STATED, Role.ATTAINABLE)]

    @cached_property
    def preconditions(self) -> list[Condition]:
        """The conditions on the given numbers alone."""
        return self.question.on_given(self.conditions)

    @cached_property
    def limits(self) -> list[Condition]:
        """The stated conditions on the unknown."""
        return self.question.on_unknown(self.conditions)

    @cached_property
    def signed(self) -> list[sp.Expr]:
        """The formulas that must not be negative, and whose shape does not show it."""
        return [each.guard for each in self.conditions if each.role is Role.SIGN]

    @cached_property
    def guards(self) -> tuple[sp.Expr, ...]:
        """Formulas in the unknown. A value of it is admissible where each is defined and 0 or more."""
        signs = self.question.on_unknown(self.conditions, Role.SIGN)
        return tuple(each.guard for each in (*self.limits, *signs))

    def breach(self, values: Values) -> str | None:
        """Say why this bound does not apply to numbers that meet the question's own conditions, if so."""
        own = (each for each in self.preconditions if each not in self.question.conditions)
        return next(filter(None, (each.breach(values) for each in own)), None)

    @cached_property
    def learner(self) -> Learner | None:
        """The question's learner, if what the bound says here is about it."""
        return self.question.learner if is_about_a_learner(self.bound) or self._uses_derived else None

    @cached_property
    def statements(self) -> list[Statement]:
        """The bound's statement, then the learner's that it takes. A given M, or an unknown β, has none."""
        question = self.question
        learner = None if question.unknown == BETA.name else self.learner
        behind = list(statements.behind(self.bound, learner, question.derives_loss_bound))
        if learner and self._uses_derived:
            behind.append(statements.of_learner(learner, statements.LOSS_BOUND))
        return behind

    @cached_property
    def standing(self) -> trust.Standing:
        """What the bound's answer rests on."""
        return trust.standing(self.statements, [PENALTY] if self.question.unknown == OPTIMUM else [])

    @cached_property
    def own_trust(self) -> trust.Trust:
        """The trust of the bound alone, whatever that of the learner's formulas."""
        return _own_trust(self.bound, self.question.learner)

    @cached_property
    def takes_checked_formulas(self) -> bool:
        behind = statements.behind(self.bound, self.question.learner, self.question.derives_loss_bound)
        return trust.standing(behind).trust.is_checked

    @cached_property
    def assumptions(self) -> tuple[str, ...]:
        """What the user owes for this bound, besides what every bound assumes. stabsym cannot check it."""
        return tuple(self._assumptions())

    def setting(self) -> Iterable[str]:
        """Yield what the question adds to the assumptions of the bound and the learner."""
        question, bound, learner = self.question, self.bound, self.learner
        if question.fixes_alpha:
            yield marked("The penalty is $λ = α/m$.")
        if "B" in question.given or self.gap.has(B):
            yield marked("Every label, in training and later, lies in $[−B, B]$.")
        formulas = sp.Tuple(bound.gap, self.gap_in_loss_bound, *bound.conditions)
        if not question.derives_loss_bound and formulas.has(M):
            yield marked("Every loss lies in $[0, M]$, at any point and for any training set.")
        if question.unknown == OPTIMUM and not (learner and learner.is_penalised):
            yield marked("The learner minimises the mean loss plus $λ‖f‖²$.")
        if bound.measures is Gap.LEAVE_ONE_OUT and self.unresolved_gap.has(lam):
            yield marked("Leaving points out keeps $α = mλ$ unchanged.")

    def _assumptions(self) -> Iterable[str]:
        bound, learner = self.bound, self.learner
        yield from self.setting()
        yield from learner.assumptions if learner else ()
        yield from bound.assumptions
        if learner and self.standing.trust is not trust.Trust.COQ:
            properties = (each.meaning for each in bound.required_properties)
            stated = partial(marked, "It is taken as stated of {name} that {fact}.", name=learner.name)
            yield from (stated(fact=each) for each in properties)
        yield from self.standing.caveats

    @property
    def _uses_derived(self) -> bool:
        parts = [self.unresolved_gap, *self.bound.conditions, self.question.target]
        return self.question.derives_loss_bound and M in self.question.symbols_behind(parts)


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
    """Return a quantity's option on the command line."""
    return "--norm" if name == "N" else f"--{name}"


def argument(name: str) -> str:
    """Name a quantity or a choice as the user gives it: as a flag, or in Python as a keyword."""
    return option({"lambda": "lam", "N": "norm"}.get(name, name), flag=flag(name).removeprefix("--"))
