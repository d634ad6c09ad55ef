"""A derivation: a chain of steps, each resting on the earlier ones that it names.

This file only records the steps, and what each one owes. `checker` decides whether they follow.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from typing import TypeAlias

import sympy as sp
from sympy.logic.boolalg import Boolean

from stabsym.core.errors import InputError, unknown_name
from stabsym.core.parsing import plain
from stabsym.proof.coq import CoqTheorem
from stabsym.proof.tails import TAILS, Statistics, statistics


class Rule(StrEnum):
    """How a step is justified."""

    HYPOTHESIS = "hypothesis"
    CITATION = "citation"
    APPLICATION = "application"
    ARGUMENT = "argument"
    IDENTITY = "identity"
    INEQUALITY = "inequality"
    LEMMA = "lemma"
    DEFINITION = "definition"
    INDUCTION = "induction"


@dataclass(frozen=True, eq=False)
class Step:
    """One statement of a derivation, with the earlier steps that it `uses`."""

    rule: Rule
    statement: Boolean
    uses: tuple[Step, ...]
    why: str
    theorem: str = ""
    lemma: Derivation | None = None
    obligations: tuple[Boolean, ...] = ()
    """What a lemma or a theorem asks for, which must follow from `uses`."""
    chances: tuple[sp.Expr, ...] = ()
    """The probability of each event, new in this step, on which it may fail."""
    where: Mapping[sp.Symbol, sp.Expr] = field(default_factory=dict)
    """What a lemma's symbols, or a theorem's m, are replaced by."""
    reinterpreted: tuple[sp.Symbol, ...] = ()
    """Those symbols of a lemma that are given a new meaning, for which nobody has checked what it cites."""
    domain: Mapping[sp.Symbol, Boolean | None] = field(default_factory=dict)
    """The lemma's, when it was recalled."""
    nonrandom: tuple[sp.Expr, ...] = ()
    """What a lemma or a theorem takes to be the same for every sample."""

    @property
    def is_on_trust(self) -> bool:
        return self.rule in (Rule.CITATION, Rule.APPLICATION, Rule.ARGUMENT) or bool(self.reinterpreted)

    @cached_property
    def symbols(self) -> set[sp.Symbol]:
        return {symbol for part in (self.statement, *self.chances) for symbol in part.free_symbols}

    @cached_property
    def events(self) -> dict[Step, tuple[sp.Expr, ...]]:
        """The failure probabilities of this step and all that it rests on, by step, so each counts once."""
        earlier = {step: chances for used in self.uses for step, chances in used.events.items()}
        return earlier | ({self: self.chances} if self.chances else {})

    @property
    def fails(self) -> sp.Expr:
        """By the union bound, the statement is false with at most this probability."""
        return sp.Add(*(chance for chances in self.events.values() for chance in chances))


Number: TypeAlias = sp.Expr | Fraction | float
_POINTS = sp.Symbol("m", positive=True)


class Derivation:
    """A chain of steps whose conclusion is the last. `stabsym.Derivation` extends it, and has an example."""

    def __init__(self, name: str, title: str = "", domain: Mapping[sp.Symbol, Boolean] | None = None) -> None:
        self.name = name
        self.title = title
        self.domain = dict(domain or {})
        self.steps: list[Step] = []
        self.glossary: dict[sp.Symbol, str] = {}
        self.constants: set[sp.Symbol] = set()
        """Symbols that mean no more than a hypothesis or a failure probability says, so any value will do."""
        self.varies_with: dict[sp.Symbol, sp.Symbol] = {}
        """Symbols whose meaning depends on such a constant."""
        self.substitutable: set[sp.Symbol] = set()
        """Other symbols that a built-in proof replaces in its lemmas, which hold for those values too."""
        self.coq: CoqTheorem | None = None
        """Where Coq proves the conclusion, if this belongs to no record."""
        self.generated = False
        """Whether stabsym writes every step as it runs, so that no ledger lists it and none is a user's."""
        self.routine = False
        """Whether it only restates other derivations or a textbook fact, so that a write-up leaves it out."""
        self.random: set[str] = set()
        """The names of the symbols that depend on the sample."""
        self.suppositions: list[str] = []

    def __repr__(self) -> str:
        return f"<Derivation {self.name!r}, {len(self.steps)} steps>"

    @property
    def hypotheses(self) -> list[Step]:
        return [step for step in self.steps if step.rule is Rule.HYPOTHESIS]

    @property
    def conclusion(self) -> Boolean:
        if not self.steps or self.steps[-1].rule is Rule.HYPOTHESIS:
            raise InputError(f"The derivation {self.name!r} concludes nothing. End it with show(...).")
        return self.steps[-1].statement

    @property
    def fails(self) -> sp.Expr:
        """The conclusion is false with at most this probability."""
        return self.steps[-1].fails if self.steps else sp.S.Zero

    def with_lemmas(self) -> list[Derivation]:
        """List each lemma that this rests on, once and after its own lemmas, and then this derivation."""
        lemmas = (each for step in self.steps if step.lemma for each in step.lemma.with_lemmas())
        return [*dict.fromkeys(lemmas), self]

    @property
    def on_trust(self) -> list[Step]:
        """The steps that no solver checks, here or in a lemma."""
        return [step for each in self.with_lemmas() for step in each.steps if step.is_on_trust]

    def symbol(self, name: str, meaning: str, **signs: bool) -> sp.Symbol:
        """Make a real symbol with a glossary entry, as in `symbol("n", "a norm", nonnegative=True)`."""
        symbol = sp.Symbol(name, real=True, **signs)
        self.glossary[symbol] = meaning
        return symbol

    def of(self, quantity: sp.Symbol) -> Statistics:
        """Return the symbols for a random quantity's `mean`, `variance`, `change` and other statistics."""
        if not isinstance(quantity, sp.Symbol):
            raise InputError(f"{quantity!r} is not a symbol. Name the random quantity with symbol(...).")
        meanings = statistics(quantity)
        self.glossary = meanings | self.glossary
        self.random |= {quantity.name, Statistics(*meanings).change.name}
        return Statistics(*meanings)

    def assume(self, statement: Boolean, why: str = "") -> Step:
        """State a hypothesis."""
        return self._add(Step(Rule.HYPOTHESIS, _exact(statement), (), why))

    def suppose(self, *sentences: object) -> None:
        """State hypotheses in words, on which cited steps rely. Whatever recalls this inherits them."""
        self.suppositions = list(dict.fromkeys([*self.suppositions, *map(str, sentences)]))

    def cite(self, theorem: str, statement: Boolean, *uses: Step, why: str = "", fails: Number = 0) -> Step:
        """Take an instance of a named theorem on trust. It is false with probability at most `fails`."""
        return self._trust(Rule.CITATION, statement, uses, why, fails, theorem)

    def argue(self, statement: Boolean, *uses: Step, why: str, fails: Number = 0) -> Step:
        """Take on trust an argument of your own, given in `why`, which is no instance of a known theorem."""
        if not why:
            raise InputError(f"The argument for {statement} is empty. Give it in words, as `why`.")
        return self._trust(Rule.ARGUMENT, statement, uses, why, fails)

    def apply(
        self,
        theorem: str,
        quantity: sp.Symbol,
        ingredient: Step,
        *uses: Step,
        fails: Number,
        two_sided: bool = False,
        points: Number = _POINTS,
        why: str = "",
    ) -> Step:
        """Conclude how far `quantity` strays, except with probability `fails`.

        `ingredient` bounds one of `of(quantity)`: the mean for "markov", the variance for "cantelli", that or
        the second moment for "chebyshev", the width for "hoeffding", or the change for "mcdiarmid".
        The last two count `points` independent points. `uses` show what else the theorem asks.
        """
        if str(theorem).lower() not in TAILS:
            raise unknown_name("theorem to apply", str(theorem), TAILS)
        self._require_earlier((ingredient, *uses))
        _require_sure((ingredient, *uses), f"The ingredients of {theorem}")
        known, given = self.of(quantity), ingredient.statement
        tails = {getattr(known, tail.ingredient): tail for tail in TAILS[theorem.lower()]}
        bounded = given.lts if isinstance(given, sp.Le | sp.Lt | sp.Ge | sp.Gt) else None
        tail = next((tail for symbol, tail in tails.items() if bounded in (symbol, abs(symbol))), None)
        if tail is None:
            wanted = " or ".join(f"of({quantity}).{tail.ingredient}" for tail in tails.values())
            raise InputError(f"{theorem} needs a step that bounds {wanted} from above, and got {given}.")
        chance, count = _probability(fails), _number(points, "points")
        if chance.is_zero or count.is_positive is False:
            raise InputError(
                f"Cannot apply {theorem} with fails={fails} and points={points}. Give more than 0."
            )
        self._require_nonrandom([given.gts, chance, count], tail.theorem)
        if two_sided and not tail.centred and not tail.two_sided:
            raise InputError(f"{tail.theorem} has one side only. Leave out two_sided.")
        statement = _exact(tail.conclusion(quantity, given.gts, chance, count, two_sided))
        asked = [chance > 0, chance <= 1, given.gts >= 0, *defined(chance)]
        asked += [count > 0] if tail.counts_points else []
        asked += [quantity >= 0] if tail.nonnegative else []
        step = Step(
            Rule.APPLICATION,
            statement,
            (ingredient, *uses),
            why,
            theorem=tail.theorem,
            obligations=tuple(claim for claim in asked if claim is not sp.true),
            chances=(chance,),
            where={_POINTS: count} if tail.counts_points and str(count) != _POINTS.name else {},
            # A mean or a variance is one number, which a bound that holds for every sample cannot go below.
            nonrandom=(given.gts, count) if tail.counts_points else (),
        )
        return self._add(step)

    def identity(self, left: sp.Expr, right: sp.Expr, *uses: Step, why: str = "") -> Step:
        """Claim left = right, after putting in each used step of the form `Eq(symbol, value)`."""
        return self._add(Step(Rule.IDENTITY, _exact(sp.Eq(left, right, evaluate=False)), uses, why))

    def show(self, statement: Boolean, *uses: Step, why: str = "") -> Step:
        """Claim that `statement` follows from `uses`, by arithmetic or substitution into the first."""
        return self._add(Step(Rule.INEQUALITY, _exact(statement), uses, why))

    def recall(
        self, lemma: Derivation, *uses: Step, where: Mapping[sp.Symbol, sp.Expr] | None = None
    ) -> Step:
        """Use a lemma's conclusion, with `where` put in for its symbols.

        With `uses`, they must imply the lemma's hypotheses. Without, each hypothesis that is not
        yet a step here becomes a hypothesis here, and the lemma's domain is taken over.
        """
        if not isinstance(lemma, Derivation) or self in lemma.with_lemmas():
            raise InputError(f"Cannot recall {lemma!r}. Give a Derivation that does not rest on this one.")
        self._require_earlier(uses)
        values = {symbol: _number(value, f"The value of {symbol}") for symbol, value in (where or {}).items()}
        if not all(isinstance(symbol, sp.Symbol) for symbol in values):
            raise InputError(f"`where` has the keys {list(values)}. Each must be a symbol of the lemma.")
        wanted = {step.statement.xreplace(values): step.why for step in lemma.hypotheses}
        appearing = list(sp.ordered(lemma.symbols))
        if not uses:
            known = {step.statement: step for step in self.steps}
            uses = tuple(known.get(claim) or self.assume(claim, why) for claim, why in wanted.items())
            kept = (symbol for symbol in appearing if symbol in lemma.domain and symbol not in values)
            self.domain = {symbol: lemma.domain[symbol].xreplace(values) for symbol in kept} | self.domain
        reinterpreted, nonrandom = [], []
        if lemma.on_trust:  # What it cites may take a mean over samples, so no sample can be left out.
            _require_sure(uses, f"The hypotheses of {lemma.name}")
            changed = [s for s in appearing if s in values and str(values[s]) != s.name]
            reinterpreted = [symbol for symbol in changed if not lemma._is_constant(symbol)]
            nonrandom = [values[symbol] for symbol in changed if symbol not in reinterpreted]
            self._require_nonrandom(nonrandom, lemma.name)
        ranges = [
            condition.xreplace(values)
            for symbol in appearing
            for condition in lemma.range_of(symbol)
            if symbol in values or condition.xreplace(values) not in self.range_of(symbol)
        ]
        # SymPy cancels x/x as it substitutes, so whatever goes in or comes out must be defined.
        parts = [lemma.conclusion, *(step.statement for step in lemma.hypotheses)] if values else []
        ranges += [condition.xreplace(values) for part in parts for condition in defined(part)]
        ranges += [condition for value in values.values() for condition in defined(value)]
        given = {sp.true, *(step.statement for step in uses)}
        self.glossary = lemma.glossary | self.glossary
        self.varies_with |= lemma.varies_with
        self.suppose(*lemma.suppositions)
        step = Step(
            Rule.LEMMA,
            lemma.conclusion.xreplace(values),
            uses,
            lemma.title,
            lemma=lemma,
            obligations=tuple(claim for claim in dict.fromkeys([*wanted, *ranges]) if claim not in given),
            chances=tuple(c.xreplace(values) for each in lemma.steps[-1].events.values() for c in each),
            where=values,
            reinterpreted=tuple(reinterpreted),
            domain={symbol: lemma.domain.get(symbol) for symbol in appearing},
            nonrandom=tuple(nonrandom),
        )
        return self._add(step)

    @property
    def symbols(self) -> set[sp.Symbol]:
        return {symbol for step in self.steps for symbol in step.symbols}

    def range_of(self, symbol: sp.Symbol) -> list[Boolean]:
        """List what a symbol's sign and domain say of it, unevaluated: SymPy would fold `x > 0` to True."""
        signs = [
            (symbol.is_positive, sp.Gt),
            (symbol.is_negative, sp.Lt),
            (symbol.is_nonnegative, sp.Ge),
            (symbol.is_nonpositive, sp.Le),
            (symbol.is_nonzero, sp.Ne),
        ]
        known = [relation(symbol, 0, evaluate=False) for holds, relation in signs if holds][:1]
        return [*known, self.domain[symbol]] if symbol in self.domain else known

    def _is_constant(self, symbol: sp.Symbol) -> bool:
        """Whether this lemma holds for any value of a symbol, so that a recall may replace it.

        Any other symbol stands for something, such as the sample size, and the cited steps are about that
        thing.
        """
        hypotheses = sp.Tuple(*(step.statement for step in self.hypotheses))
        stated = hypotheses.free_symbols | self.conclusion.free_symbols
        return (
            symbol in self.constants
            and symbol in hypotheses.free_symbols | self.fails.free_symbols
            and symbol not in map(self.varies_with.get, stated)
        )

    def _require_nonrandom(self, values: list[sp.Expr], user: str) -> None:
        for value in values:
            if random := sorted(self.random & {symbol.name for symbol in value.free_symbols}):
                raise InputError(
                    f"{user} needs constants, but {value} depends on the sample, through {random[0]}. "
                    "Give a bound that is the same for every sample."
                )

    def _trust(
        self,
        rule: Rule,
        statement: Boolean,
        uses: tuple[Step, ...],
        why: str,
        fails: Number,
        theorem: str = "",
    ) -> Step:
        chance = _probability(fails)
        obligations = tuple(claim for claim in (chance >= 0, *defined(chance)) if claim is not sp.true)
        chances = () if chance.is_zero else (chance,)
        return self._add(
            Step(rule, _exact(statement), uses, why, theorem, obligations=obligations, chances=chances)
        )

    def _require_earlier(self, uses: tuple[Step, ...]) -> None:
        if not all(used in self.steps for used in uses):
            raise InputError(
                f"Step {len(self.steps) + 1} of {self.name!r} uses something that is not an earlier step "
                "of it. Pass what its assume, cite, argue, apply, identity, show and recall return."
            )

    def _add(self, step: Step) -> Step:
        self._require_earlier(step.uses)
        symbols = self.symbols | step.symbols
        names = [symbol.name for symbol in symbols]
        if twice := sorted({name for name in names if names.count(name) > 1}):
            raise InputError(f"Two different symbols in {self.name!r} are named {twice[0]}. Use one of them.")
        self.steps.append(step)
        return step


def _require_sure(steps: tuple[Step, ...], what: str) -> None:
    for step in steps:
        if step.events:
            raise InputError(
                f"{what} must hold for every sample, "
                f"but {step.statement} fails with probability {step.fails}."
            )


def _number(given: object, name: str) -> sp.Expr:
    if isinstance(given, bool) or not isinstance(given, sp.Expr | Fraction | int | float):
        raise InputError(f"{name} is {given!r}. Give a number or a SymPy expression.")
    value = sp.sympify(given, strict=True)
    if value.has(sp.nan, sp.oo, -sp.oo, sp.zoo, sp.I):
        raise InputError(f"{name} is {given!r}. Give a real number.")
    return plain(value)


def _probability(given: object) -> sp.Expr:
    chance = _number(given, "fails")
    if chance.is_negative:
        raise InputError(f"fails is {given!r}. Give a probability, such as delta/2.")
    return chance


def _exact(statement: Boolean) -> Boolean:
    if not isinstance(statement, Boolean) or isinstance(statement, sp.Symbol):
        raise InputError(
            f"{statement!r} is not a SymPy statement. Write x <= y, sympy.Eq(x, y) or sympy.And(...); "
            "Python's == gives a plain bool."
        )
    return plain(statement)


def defined(expression: sp.Basic) -> list[Boolean]:
    """List the conditions that keep each root, quotient and logarithm in an expression a real number."""
    conditions = [sp.Gt(logarithm.args[0], 0) for logarithm in sp.ordered(expression.atoms(sp.log))]
    for power in sp.ordered(expression.atoms(sp.Pow)):
        if not power.exp.is_integer:
            conditions.append(sp.Ge(power.base, 0))
        if not power.exp.is_nonnegative:
            conditions.append(sp.Ne(power.base, 0))
    return conditions
