"""Checking a derivation: SymPy for identities, Z3 for everything that must follow from other steps."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import lru_cache

import sympy as sp
import z3
from sympy.logic.boolalg import Boolean

from stabsym.core.errors import InputError
from stabsym.proof.derivation import Derivation, Rule, Step
from stabsym.proof.smtlib import Chords, Problem, enclosure, laws

OWN_ARGUMENTS = "arguments in words"
_WITNESS_DIGITS = 40
_LARGEST_VALUE = 10**300
_REFINEMENTS = 10
_MOST_REMEMBERED = 1024
_MOST_QUESTIONS = 8192
_NARROWING_MILLISECONDS = 2000
_Model = Mapping[str, sp.Rational]


class Status(StrEnum):
    PROVED = "proved"
    CITED = "cited"
    REFUTED = "refuted"
    UNKNOWN = "unknown"


_OWN = dict.fromkeys((Rule.DEFINITION, Rule.INDUCTION), Status.PROVED)
"""The rules that need only their obligations."""


@dataclass(frozen=True)
class Verdict:
    """What the checker found of one step."""

    status: Status
    witness: dict[str, str] = field(default_factory=dict)
    """Values at which the steps used hold and the statement fails."""
    obligation: str = ""
    """The SMT-LIB script whose unsatisfiability proves the step."""
    facts: tuple[Boolean, ...] = ()
    """What that script was told about exp, log and the like."""


@dataclass(frozen=True)
class CheckedDerivation:
    """A derivation, with the verdict on each of its steps."""

    derivation: Derivation
    verdicts: dict[Step, Verdict]
    """For each step but the hypotheses."""
    consistency: Status
    """Whether the hypotheses and cited steps can all hold. If not, they would prove anything."""
    cited: tuple[str, ...]
    """The theorems taken on trust, here or in a lemma."""

    @property
    def status(self) -> Status:
        statuses = {self.consistency, *(verdict.status for verdict in self.verdicts.values())}
        worst = (status for status in (Status.REFUTED, Status.UNKNOWN) if status in statuses)
        return next(worst, self.verdicts[self.derivation.steps[-1]].status)

    @property
    def holds(self) -> bool:
        """Whether no step failed."""
        return self.status in (Status.PROVED, Status.CITED)


class Checker:
    """Decides derivations, and remembers those that it has checked. `seconds` limits each question to Z3."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._remembered = lru_cache(maxsize=_MOST_REMEMBERED)(self._check)

    def check(self, derivation: Derivation) -> CheckedDerivation:
        """Decide each step of a derivation, and whether its hypotheses and cited steps can all hold."""
        # A derivation that has changed since, or whose lemmas have, is checked afresh.
        state = tuple((*each.steps, *each.domain.items()) for each in derivation.with_lemmas())
        return self._remembered(derivation, state)

    def _check(self, derivation: Derivation, _state: object) -> CheckedDerivation:
        _ = derivation.conclusion  # Refuses one that concludes nothing.
        steps = derivation.steps
        verdicts = {step: self._step(derivation, step) for step in steps if step.rule is not Rule.HYPOTHESIS}
        cited = {step.theorem or OWN_ARGUMENTS for step in derivation.on_trust}
        return CheckedDerivation(
            derivation, verdicts, self._consistency(derivation, verdicts), tuple(sorted(map(str, cited)))
        )

    def _step(self, derivation: Derivation, step: Step) -> Verdict:
        premises = [used.statement for used in step.uses]
        if step.rule in (Rule.IDENTITY, Rule.INEQUALITY):
            if any(step.statement in sp.And.make_args(premise) for premise in premises):
                return Verdict(Status.PROVED)
            algebra = _by_algebra(derivation, step, premises)
            # The equations rarely bear on what is defined, and they make the obligation much harder.
            sides = [premise for premise in premises if premise not in algebra]
            if (
                algebra
                and (short := self._entails(derivation, sides, sp.true, algebra)).status is Status.PROVED
            ):
                return short
            instances = step.uses and all(map(_is_instance, step.uses))
            if instances and (bare := self._entails_barely(derivation, premises, step.statement)):
                return bare
            return self._entails(derivation, premises, step.statement, algebra)
        if step.lemma and any(step.lemma.domain.get(s) != then for s, then in step.domain.items()):
            raise InputError(
                f"The domain of {step.lemma.name!r} has changed since {derivation.name!r} recalled it. "
                "Finish a lemma before recalling it."
            )
        status = self.check(step.lemma).status if step.lemma else _OWN.get(step.rule, Status.CITED)
        if status in (Status.REFUTED, Status.UNKNOWN) or not step.obligations:
            return Verdict(status)
        obligations = self._entails(derivation, premises, sp.And(*step.obligations))
        return replace(obligations, status=status) if obligations.status is Status.PROVED else obligations

    def _entails(
        self, derivation: Derivation, premises: list[Boolean], goal: Boolean, algebra: Sequence[Boolean] = ()
    ) -> Verdict:
        """Ask Z3 whether the premises imply the goal, telling it more about exp and log until it can decide.

        If SymPy has reached the goal from the statements in `algebra`, Z3 need only show that they are
        defined.
        """
        problem = Problem()
        wanted, *_ = [problem.statement(statement) for statement in algebra or [goal]]
        if algebra:
            if not problem.defined:
                return Verdict(Status.PROVED)
            wanted = f"(and true {' '.join(problem.defined)})"
        premises = [*premises, *_ranges(derivation, [goal, *algebra, *premises])]
        assertions = [*map(problem.statement, premises), f"(not {wanted})"]
        symbols = list(sp.ordered(set().union(*(s.free_symbols for s in [goal, *premises]))))
        terms, chords, deadline = list(problem.opaque), Chords(), time.monotonic() + self.seconds
        learnt: list[Boolean] = []
        for fineness in range(_REFINEMENTS):
            known = [*map(problem.statement, learnt), *assertions]
            script = problem.script(known)
            answer, model = _ask(script, self.seconds, _own_names(problem))
            if answer == z3.unsat:
                named = (sp.Eq(term, term, evaluate=False) for term in terms)
                return Verdict(Status.PROVED, obligation=script, facts=(*named, *learnt))
            if answer != z3.sat:
                break
            if (witness := self._witness(problem, known, model, goal, symbols)) is not None:
                return Verdict(Status.REFUTED, witness, script)
            if not _elementary(terms) or time.monotonic() > deadline:
                break
            if learnt:
                chords.near(terms, _values(problem, model, symbols), fineness - 1)
            learnt = [sp.true, *laws(terms), *chords.facts()]
        return Verdict(Status.UNKNOWN, obligation=script)

    def _entails_barely(
        self, derivation: Derivation, premises: list[Boolean], goal: Boolean
    ) -> Verdict | None:
        """Try to prove the goal with each exp and log as a mere symbol.

        Where the premises say all that matters about those terms, more facts only slow Z3 down.
        """
        problem = Problem()
        denied = f"(not {problem.statement(goal)})"
        known = map(problem.statement, [*premises, *_ranges(derivation, [goal, *premises])])
        script = problem.script([*known, denied], bare=True)
        is_proved = problem.opaque and _ask(script, self.seconds)[0] == z3.unsat
        return Verdict(Status.PROVED, obligation=script) if is_proved else None

    def _witness(
        self, problem: Problem, assertions: list[str], model: _Model, goal: Boolean, symbols: list[sp.Symbol]
    ) -> dict[str, str] | None:
        """Find real values at which the goal fails, starting from Z3's model, or return None."""
        if problem.opaque:
            pinned = problem.script(assertions + _true_values(problem, model))
            answer, model = _ask(pinned, self.seconds, _own_names(problem))
            if answer != z3.sat:
                return None
        values = _values(problem, model, symbols)
        whole = all(value.is_integer for symbol, value in values.items() if symbol.is_integer)
        if whole and (not problem.opaque or _clearly_fails(goal, values)):
            return {symbol.name: _written(value) for symbol, value in values.items()}
        return None

    def _consistency(self, derivation: Derivation, verdicts: dict[Step, Verdict]) -> Status:
        """Decide whether the hypotheses and the steps on trust can all hold.

        The facts about exp and log that any step used are included, so that no step follows from a
        contradiction with those.
        """
        checked = (Rule.IDENTITY, Rule.INEQUALITY, *_OWN)
        trusted = [s.statement for s in derivation.steps if s.rule not in checked and not _is_instance(s)]
        if not trusted:
            return Status.PROVED
        problem = Problem()
        assertions = [*map(problem.statement, trusted), *problem.defined]
        facts = list(dict.fromkeys(fact for found in verdicts.values() for fact in found.facts))
        assertions += map(problem.statement, [*facts, *_ranges(derivation, [*trusted, *facts])])
        # Any one solution will do, and Z3 finds it far sooner among exps and logs if the constants are set.
        constants = [symbol for symbol in sp.ordered(problem.names) if symbol.is_positive]
        fractions = {symbol for symbol in constants if derivation.domain.get(symbol) == (symbol < 1)}
        own = [symbol for symbol in constants if symbol not in problem.facts]
        values = [problem.statement(sp.Eq(s * (1 + (s in fractions)), 1)) for s in own]
        if (
            _elementary(problem.opaque)
            and _ask(problem.script(assertions + values), self.seconds)[0] == z3.sat
        ):
            return Status.PROVED
        answer, _ = _ask(problem.script(assertions), self.seconds)
        return Status.PROVED if answer == z3.sat else Status.REFUTED if answer == z3.unsat else Status.UNKNOWN


@lru_cache(maxsize=_MOST_QUESTIONS)
def _ask(script: str, seconds: float, wanted: tuple[str, ...] = ()) -> tuple[z3.CheckSatResult, _Model]:
    """Run Z3 on a script, and return its answer, with values of the `wanted` names that satisfy it.

    A fresh context makes each answer independent of the questions before it. That takes longer than most
    answers do, and lemmas and rules repeat many questions, so the answers are kept.
    """
    solver = z3.SolverFor("QF_NRA", ctx=z3.Context())
    solver.set(timeout=max(1, round(1000 * seconds)))
    solver.from_string(script)
    answer = solver.check()
    if answer == z3.unknown and "interrupted" in solver.reason_unknown():
        raise KeyboardInterrupt  # Z3 catches Ctrl-C itself.
    model = solver.model() if wanted and answer == z3.sat else []
    return answer, {each.name(): _rational(model[each]) for each in model if each.name() in wanted}


def can_hold(derivation: Derivation, statements: list[Boolean], seconds: float) -> bool | None:
    """Decide whether statements can all hold in a derivation's domain. Return None if Z3 cannot tell.

    Only False is certain, since Z3 knows exp, log and their like by a few bounds.
    """
    problem = Problem()
    assertions = list(map(problem.statement, [*statements, *_ranges(derivation, statements)]))
    answer, _ = _ask(problem.script(assertions), seconds)
    return None if answer == z3.unknown else bool(answer == z3.sat)


def narrows(
    derivation: Derivation, given: Sequence[Boolean], further: Sequence[Boolean], fixed: set[sp.Symbol]
) -> bool:
    """Decide whether the `further` hypotheses rule out values of the `fixed` symbols that `given` allows.

    It is False where Z3 finds no such values in its time.
    """
    problem, context = Problem(), z3.Context()
    ours = sp.ordered(fixed & set().union(*(each.free_symbols for each in (*given, *further))))
    # Naming a symbol here keeps it out of the quantifier.
    named = [sp.Eq(symbol, symbol, evaluate=False) for symbol in ours]
    outer = problem.script(list(map(problem.statement, [*given, *named, *_ranges(derivation, named)])))
    before = set(problem.names.values())
    assumed = list(map(problem.statement, [*further, *_ranges(derivation, further)]))

    def rules_out(facts: Iterable[Boolean]) -> bool:
        inner = problem.script([*assumed, *map(problem.statement, facts)])
        chosen = [z3.Real(name, context) for name in problem.names.values() if name not in before]
        solver = z3.SolverFor("NRA", ctx=context)
        solver.set(timeout=_NARROWING_MILLISECONDS)
        solver.from_string(outer)
        solver.add(z3.ForAll(chosen, z3.Not(z3.And(z3.parse_smt2_string(inner, ctx=context)))))
        return bool(solver.check() == z3.sat)

    terms = [term for term in _elementary(problem.opaque) if term.free_symbols - fixed]
    return rules_out([]) or (bool(terms) and rules_out(laws(terms)))


def _is_instance(step: Step) -> bool:
    """Whether a step recalls, with no hypothesis, a lemma that takes nothing on trust."""
    return step.lemma is not None and not step.uses and not step.lemma.on_trust


def _elementary(terms: Iterable[sp.Expr]) -> list[sp.Expr]:
    return [term for term in terms if isinstance(term, sp.log | sp.exp)]


def _ranges(derivation: Derivation, statements: Sequence[Boolean]) -> list[Boolean]:
    symbols = set().union(*(statement.free_symbols for statement in statements))
    return [condition for symbol in sp.ordered(symbols) for condition in derivation.range_of(symbol)]


def _by_algebra(derivation: Derivation, step: Step, premises: list[Boolean]) -> list[Boolean]:
    """Return the statements from which SymPy alone gets an identity or a substitution, or else none."""
    if step.rule is Rule.IDENTITY:
        equations = [premise for premise in premises if isinstance(premise, sp.Eq) and premise.lhs.is_Symbol]
        difference = step.statement.lhs - step.statement.rhs
        for _ in equations:
            difference = difference.xreplace({equation.lhs: equation.rhs for equation in equations})
        return [step.statement, *equations] if _vanishes(difference, derivation) else []
    equations = [premise for premise in premises[1:] if isinstance(premise, sp.Eq)]
    try:
        substituted = equations and premises[0].xreplace(
            {equation.lhs: equation.rhs for equation in equations}
        )
    except TypeError:  # SymPy refuses to compare 1/0.
        return []
    return [premises[0], *equations] if substituted == step.statement else []


def _vanishes(difference: sp.Expr, derivation: Derivation) -> bool:
    # SymPy cannot know that δ < 1, but it can split the roots of 1/(1 + t) and t/(1 + t).
    fractions = [s for s, condition in derivation.domain.items() if s.is_positive and condition == (s < 1)]
    difference = difference.xreplace({symbol: 1 / (1 + sp.Dummy(positive=True)) for symbol in fractions})
    split = difference.replace(lambda part: part.is_Pow, lambda power: sp.factor(power.base) ** power.exp)
    return bool(sp.cancel(sp.expand(split)) == 0)


def _own_names(problem: Problem) -> tuple[str, ...]:
    """Return the solver's names for the statements' own symbols, without the fresh variables."""
    return tuple(name for symbol, name in problem.names.items() if symbol not in problem.facts)


def _values(problem: Problem, model: _Model, symbols: Iterable[sp.Symbol]) -> dict[sp.Symbol, sp.Rational]:
    return {symbol: model.get(problem.names.get(symbol, ""), sp.S.One) for symbol in symbols}


def _rational(value: z3.ExprRef) -> sp.Rational:
    return sp.Rational(
        (value.approx(_WITNESS_DIGITS) if z3.is_algebraic_value(value) else value).as_fraction()
    )


def _written(value: sp.Rational) -> str:
    return str(value) if value.q < 10**12 else f"{value.evalf(12)}…"


def _true_values(problem: Problem, model: _Model) -> list[str]:
    """Pin each logarithm and exponential to its real value at the model. Z3 knows only bounds on them."""
    values = _values(problem, model, sp.ordered(set().union(*(term.free_symbols for term in problem.opaque))))
    pinned = [sp.Eq(symbol, value, evaluate=False) for symbol, value in values.items()]
    for term, variable in problem.opaque.items():
        number = term.xreplace(values)
        if not number.is_comparable or abs(number.evalf(5)) > _LARGEST_VALUE:
            return ["false"]
        low, high = (number, number) if number.is_Rational else enclosure(number, _WITNESS_DIGITS)
        pinned += [sp.Le(low, variable, evaluate=False), sp.Le(variable, high, evaluate=False)]
    return list(map(problem.statement, pinned))


def _clearly_fails(goal: Boolean, values: dict[sp.Symbol, sp.Rational]) -> bool:
    """Whether the goal is false by more than the width of those real values' enclosures."""
    truth = {}
    for relation in goal.atoms(sp.Rel):
        difference = (relation.lhs - relation.rhs).xreplace(values).evalf(2 * _WITNESS_DIGITS)
        if difference.is_comparable and abs(difference) > sp.Rational(1, 10 ** (_WITNESS_DIGITS // 2)):
            truth[relation] = relation.func(difference, 0)
    return goal.xreplace(truth) is sp.false
