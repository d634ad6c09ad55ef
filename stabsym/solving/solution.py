"""The result of `solve` and `optimize` for one question: each bound's answer, and the words for the best."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import sympy as sp

from stabsym.core.document import Columns, Document, Facts, Inline, Items, Math, Paragraph, Strong
from stabsym.core.errors import switch
from stabsym.core.intervals import Unsure, enclose, fraction, is_met
from stabsym.core.notation import abbreviated, letter, text
from stabsym.core.numbers import DOWN, UP, rounded, written
from stabsym.core.result import Result
from stabsym.core.sentences import joined, marked
from stabsym.solving.advice import convergence_notes, cure, explained
from stabsym.solving.exact.answers import (
    TEXT_DIGITS,
    WHOLE_TOLERANCE,
    Answer,
    Estimate,
    Outcome,
    Rank,
    answer,
)
from stabsym.solving.exact.optimum import objective, optimal_lambda, stationary_equation
from stabsym.solving.floors.floor import Floor
from stabsym.solving.penalty import at_answer, params, penalty_notes
from stabsym.solving.question import OPTIMUM, Direction, PosedBound, Question, Values, flag
from stabsym.theory import averaging
from stabsym.theory.kinds import Gap
from stabsym.theory.library import builtin
from stabsym.theory.losses import RAMP_NOTE
from stabsym.theory.pairing import grounds
from stabsym.theory.quantities import M, epsilon
from stabsym.theory.records import Bound, Learner
from stabsym.theory.trust import Trust

_BEST_FEW = 3


def answer_of(
    posed: PosedBound, values: Values, digits: int | None, estimate: Estimate | None = None
) -> Answer:
    """Return one bound's certified answer, or the reason that it has none."""
    if breach := posed.breach(values):
        return Answer(posed.bound, Rank(Outcome.INAPPLICABLE), reason=breach)
    if posed.question.unknown == OPTIMUM:
        return optimal_lambda(posed, values, digits)
    return explained(posed.question, answer(posed, values, digits, estimate), values)


@dataclass(frozen=True, eq=False)
class Solution(Result):
    """The answer to one question, which `solve` and `optimize` return when no quantity is an array.

    The properties from `bound` to `assumptions` are those of the best bound. `str()` gives the text that the
    command prints, and `to_dict()` its JSON, which has every bound's answer.

    Attributes:
        floor: With `floor=True`, the sample size below which no bound can hold, or None if none was found.
        no_floor: Why none was found.

    Example:
        >>> from stabsym import solve
        >>> gap = solve("epsilon", bound="eq10", m=5_136_000, delta=0.05, lam=0.1, kappa=1, M=1)
        >>> gap.value, gap.bound, str(gap.trust), gap.vacuous
        (0.1, 'eq10', 'coq', False)
    """

    question: Question
    values: dict[sp.Symbol, Fraction]
    digits: int | None
    shows_all: bool = False
    floor: Floor | None = None
    no_floor: str | None = None
    estimates: Mapping[Bound, Estimate] = field(default_factory=dict)
    """What arrays found for this row of a table. A bound that they show to lose is searched only if asked."""
    _found: dict[Bound, Answer] = field(default_factory=dict)

    @cached_property
    def answers(self) -> tuple[Answer, ...]:
        """Every bound's answer, in the question's order."""
        return tuple(map(self._answer, self.question.bounds))

    @cached_property
    def best(self) -> Answer:
        """The answer of the best rank, among the bounds that may give it."""
        for bounds in (self._finalists(), self.question.contenders):
            if (best := min(map(self._answer, bounds), key=lambda each: each.rank)).safe is not None:
                break
        return best

    @property
    def bound(self) -> str:
        """The name of the best bound."""
        return self.best.bound.name

    @property
    def value(self) -> int | float | None:
        """An integer, or the nearest double on the safe side. None if there is none; see `reason`."""
        return self.best.value

    @property
    def decimal(self) -> str | None:
        """The answer to `digits` or 15 digits, rounded to the nearest. It can pass the range of doubles."""
        return self.best.decimal

    @property
    def direction(self) -> str:
        """Whether the answer is the "least" or the "largest" value that meets the target."""
        return str(self.best.direction)

    @property
    def window(self) -> tuple[int, int] | tuple[float, float] | None:
        """Both ends of the values that meet the target, if the bound holds only for a while."""
        return self.best.window

    @property
    def vacuous(self) -> bool:
        """Whether δ reaches 1, or the gap reaches M or the most that predicting 0 loses."""
        return self.best.vacuous

    @property
    def reason(self) -> str | None:
        """Why there is no value, and what would help."""
        return self.best.reason

    @property
    def trust(self) -> Trust:
        """What the answer rests on, from "coq" to "unchecked"."""
        return self.trust_of(self.best)

    @property
    def learner(self) -> Learner | None:
        """The learner that the answer is about, if any."""
        return self.question.posed(self.best.bound).learner

    @property
    def assumptions(self) -> tuple[str, ...]:
        """What the user owes for the answer to hold, in sentences."""
        return self.question.assumptions([self.best.bound])

    @property
    def params(self) -> dict[str, float]:
        """For a scikit-learn estimator, the `alpha` or `C` to use at this m, as `set_params` takes it."""
        in_full = replace(self.best, safe=repr(self.value)) if self.value else self.best
        return params(self.question, at_answer(self.question, self.values, in_full))

    @cached_property
    def shown(self) -> list[Answer]:
        """The answers to print, best first: of unnamed built-in bounds, only the best few and the paper's."""
        ranked = sorted(self.answers, key=lambda answer: answer.rank)
        if self.shows_all or self.question.named:
            return ranked
        ours = [answer for answer in ranked if builtin().holds(answer.bound)]
        hidden = [answer for answer in ours[_BEST_FEW:] if not answer.bound.from_the_paper]
        return [answer for answer in ranked if answer not in hidden] if hidden[1:] else ranked

    @property
    def band(self) -> str | None:
        """The floor beside the answer, in words, if one was asked for."""
        if self.floor is None:
            return self.no_floor and f"No floor was found: {self.no_floor}."
        return self.floor.beside(int(self.value) if self.value and not self.window else None)

    @cached_property
    def warning(self) -> str | None:
        """The sentences that say why the answer is vacuous and what would help, if it is."""
        if not self.vacuous:
            return None
        limit, zero = f"the loss bound M{self._at_answer(M)}", self.question.loss_at_zero
        at_zero = None if zero is None else self._value_at_answer(zero)
        if at_zero and at_zero < (self._value_at_answer(self.question.loss_bound) or math.inf):
            limit = f"{written(at_zero)}, the most that predicting 0 loses"
        limit = "1" if self.question.is_on_error_rate else limit
        chance = ", or δ reaches 1" if self.question.unknown == "delta" else ""
        says_nothing = f"This is vacuous: a gap says nothing once it reaches {limit}{chance}."
        return f"{says_nothing} {cure(self.question, self.values)}"

    def trust_of(self, answer: Answer) -> Trust:
        return self.question.posed(answer.bound).standing.trust

    @cached_property
    def given(self) -> dict[str, str]:
        """Each number or schedule, as text that reads back."""
        scheduled = self.question.scheduled
        return {
            name: scheduled[name].written if name in scheduled else written(self.values[quantity.symbol])
            for name, quantity in self.question.quantities.items()
            if name in scheduled or quantity.symbol in self.values
        }

    @property
    def command(self) -> tuple[str, ...]:  # type: ignore[override]
        question = self.question
        if question.choices is None:
            return ()
        verb = ("optimize",) if question.unknown == OPTIMUM else ("solve", question.unknown)
        quantities = (word for name, value in self.given.items() for word in (flag(name), value))
        digits = () if self.digits is None else ("--digits", str(self.digits))
        switches = (name for name, is_on in (("--floor", self.band), ("--all", self.shows_all)) if is_on)
        return (*verb, *quantities, *question.choices, *digits, *switches)

    @cached_property
    def equation(self) -> sp.Eq:
        """The equation that the best answer solves."""
        question, best = self.question, self.best
        if best.binding:
            return sp.Eq(*best.binding.resolved.args, evaluate=False)
        if question.unknown == OPTIMUM and best.decimal:
            total = question.resolved(objective(question.posed(best.bound).unresolved_gap))
            return stationary_equation(total, self.values, str(best.value or best.decimal))
        return sp.Eq(question.resolved(epsilon), question.posed(best.bound).gap, evaluate=False)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        question = self.question
        notes = list(penalty_notes(question, self.values, self.best))
        if self.floor and question.estimator:
            notes.append("The floor is for the worst kernel with this κ. This estimator may need fewer rows.")
        if binding := self.best.binding:
            notes.append(f"The answer is set by a condition: {binding.owner} needs {text(binding.stated)}.")
        if self.best.bound.measures is Gap.AVERAGED:
            notes.append(averaging.NOTE)
        if question.is_on_error_rate:
            notes.append(RAMP_NOTE)
        for condition, sentence in self.learner.notes if self.learner else ():
            sides = [question.resolved(side) for side in condition.args]
            resolved = condition.func(*sides, evaluate=False)
            if not resolved.free_symbols <= self.values.keys() or is_met(resolved, self.values):
                notes.append(sentence)
        others = (self._answer(bound) for bound in question.bounds if bound not in question.contenders)
        rivals = [a.bound.name for a in others if a.rank < self.best.rank and a.safe is not None]
        if rivals:
            notes.append(
                f"{', '.join(rivals)} would do better, but a bound that is cited or unchecked, "
                "or has assumptions of its own, answers only when named."
            )
        return (*notes, *convergence_notes(question, self.values))

    @property
    def headline(self) -> str:
        count = len(self.question.contenders)
        source = self.bound + ("" if self.trust.is_checked else f", {self.trust}")
        source += f", the best of {count} bounds" if count > 1 else ""
        if self.best.undecided:
            return marked("No ${x}$ could be certified ({source})", x=self._letter, source=source)
        if self.best.safe is None:
            return marked("No ${x}$ reaches the target ({source})", x=self._letter, source=source)
        return marked(
            "${x}$ = {value} ({source})", x=self._letter, value=shown_value(self.best), source=source
        )

    @property
    def grounds(self) -> str | None:
        """Why the best bound applies, if it is about a learner."""
        bound, learner = self.best.bound, self.learner
        return f"It applies {grounds(bound, learner)}." if learner and bound.takes_a_learner else None

    @property
    def guarantee(self) -> str:
        """The best answer, in words."""
        best, question = self.best, self.question
        if best.safe is None:
            return str(best.reason) if best.undecided else f"Out of reach. {best.reason}"
        if question.unknown == "delta" and not (best.value and best.value < 1):
            return "The failure probability is not below 1."
        shown = self.given | {question.variable.name: best.safe}
        if "delta" in question.scheduled and question.scheduled["delta"].formula.is_Add:
            shown["delta"] = f"({shown['delta']})"
        is_likely = "delta" in shown and best.bound.measures is not Gap.EXPECTED
        chance = f"With probability at least 1 − {shown['delta']}, " if is_likely else ""
        if question.unknown == OPTIMUM:
            return self._risk_guarantee(chance)
        sentence = f"{chance}{best.bound.measures.phrase} ≤ {shown['epsilon']}"
        admissible = "admissible " if question.posed(best.bound).limits else ""
        if best.window:
            reach = joined([", but this bound shows it", window_words(question, best.window)])
        elif best.always:
            reach = marked(", whatever ${x}$ is", x=self._letter)
        elif best.direction is Direction.LARGEST:
            reach = marked(", for this and every smaller {which}${x}$", which=admissible, x=self._letter)
        else:
            is_size = question.unknown not in ("epsilon", "delta")
            reach = marked(", for this and every larger ${x}$" * is_size, x=self._letter)
        return joined([sentence[0].upper(), sentence[1:], reach, "."], "")

    def _risk_guarantee(self, chance: str) -> str:
        least, measures = self.best.objective, self.best.bound.measures
        cost = written(Fraction(rounded(least, self.digits or TEXT_DIGITS, UP))) if least else "λN² + gap"
        if measures is Gap.LEAVE_ONE_OUT:
            return "This λ minimises λN² plus the leave-one-out gap. That sum bounds no risk."
        if measures is Gap.AVERAGED:
            risk = "risk, averaged over the learner's randomness,"
            return f"{chance}the {risk} is at most {cost} + the training error of any f* of norm at most N."
        if measures is Gap.EXPECTED:
            return f"The mean risk ≤ {cost} + the risk of any fixed f* of norm at most N."
        # On one label such a classifier is 0, which is no minimiser.
        is_excepted = self.learner and self.learner.has_intercept and self.learner.classifies
        unless = ", unless the sample has only one label" if is_excepted else ""
        return f"{chance or 'The '}risk ≤ {cost} + the training error of any f* of norm at most N{unless}."

    def remarks(self, answer: Answer) -> list[str]:
        """List what to say beside a bound's answer."""
        # If the learner is what is unchecked, the headline says so for all.
        trust = self.trust_of(answer)
        is_singled_out = not self.question.posed(answer.bound).own_trust.is_checked or (
            not trust.is_checked and trust is not self.trust
        )
        remarks = [
            is_singled_out and str(trust),
            answer.objective and f"λN² + gap ≈ {answer.objective:.4g}",
            answer.safe and answer.direction is not self.best.direction and f"the {answer.direction} value",
            answer.window and f"only up to {window_end(answer.window)}",
            answer.vacuous and "vacuous",
            answer.decimal is None and answer.reason,
        ]
        return [str(part) for part in remarks if part]

    def to_dict(self) -> dict[str, Any]:
        records = {
            answer: answer.to_dict() | {"trust": str(self.trust_of(answer))} for answer in self.answers
        }
        estimator = self.question.estimator
        floor = {"floor": self.floor and self.floor.to_dict()} if self.band else {}
        return (
            records[self.best]
            | floor
            | ({"estimator": estimator.name, "params": self.params} if estimator else {})
            | {
                "unknown": self.question.unknown,
                "learner": self.learner and self.learner.name,
                "measures": str(self.best.bound.measures),
                "given": self.given,
                "equation": text(self.equation),
                "bounds": list(records.values()),
                "assumptions": list(self.assumptions),
                "notes": [*self.notes, *filter(None, [self.warning, self.band])],
            }
        )

    def __repr__(self) -> str:
        return f"<Solution {self.headline}>"

    def describe(self) -> Document:
        band_and_notes = (self.band, self.warning, *self.notes)
        yield Paragraph(Strong(self.headline), self.guarantee, *band_and_notes, wrap=False)
        if len(self.answers) > 1:
            rows = [(a.bound.name, shown_value(a), "; ".join(self.remarks(a))) for a in self.shown]
            hidden = len(self.answers) - len(self.shown)
            rest = f"and {hidden} more, which {switch('all')} shows" if hidden else ""
            yield Columns([("bound", self._letter, ""), *rows], right={1}, footer=rest)
        yield Facts(self._facts())
        if self.floor:
            yield Paragraph("The hard distribution:", str(self.floor.witness))
        yield Items("Assumes", self.assumptions, wrap=False)

    def _answer(self, bound: Bound) -> Answer:
        if bound not in self._found:
            estimate = self.estimates.get(bound)
            self._found[bound] = answer_of(self.question.posed(bound), self.values, self.digits, estimate)
        return self._found[bound]

    def _finalists(self) -> list[Bound]:
        """List the bounds that the estimates, which are only nearly exact, leave a chance to be the best."""
        ranks = {bound: each.rank for bound, each in self.estimates.items()}
        outcome, score, _ = min(ranks.values(), default=Rank(Outcome.OUT_OF_REACH))
        near = Rank(outcome, score + 10 * WHOLE_TOLERANCE * max(abs(score), 1), math.inf)
        return [bound for bound in self.question.contenders if ranks.get(bound, near) <= near]

    @property
    def _letter(self) -> str:
        return letter(self.question.variable.name)

    def _facts(self) -> list[tuple[str, Inline]]:
        best, question, learner = self.best, self.question, self.learner
        given = ", ".join(
            f"{letter(name)} = {value}{self._at_answer(question.quantities[name].symbol)}"
            for name, value in self.given.items()
        )
        gap, where = abbreviated(question.posed(best.bound).gap_in_loss_bound)
        facts: list[tuple[str, Inline]] = [
            ("Learner", f"{learner.title or learner.name}; {given}") if learner else ("Given", given),
            ("Bound", ": ".join(filter(None, [best.bound.name, best.bound.title]))),
            *([("", self.grounds)] if self.grounds else []),
            ("Source", best.bound.source),
            ("Trust", f"{self.trust}: {self.trust.phrase}"),
            ("Gap", Math.of(gap)),
            *(("", Math.of(sp.Eq(name, value, evaluate=False))) for name, value in where.items()),
        ]
        if question.loss_bound != M and (gap.has(M) or not question.is_on_error_rate):
            facts.append(("M", (Math.of(question.loss_bound), self._at_answer(M))))
        if best.decimal and not best.binding:
            if question.unknown == OPTIMUM and self.equation.has(sp.Derivative):
                facts.append(("Root", "certified, of the derivative of lambda*N^2 + gap"))
            elif question.unknown == OPTIMUM:
                facts.append(("Root", ("certified, of ", Math.of(self.equation))))
            elif question.unknown != "epsilon" and not isinstance(best.value, int):
                side = "up" if best.direction is Direction.LEAST else "down"
                facts.append(("Root", f"certified, of gap = epsilon, and rounded {side}"))
        return facts

    def _at_answer(self, symbol: sp.Symbol) -> str:
        """Say what a schedule or a derived M comes to, if a plain number can say it."""
        formula = self.question.resolved(symbol)
        value = None if formula == symbol else self._value_at_answer(formula)
        return "" if value is None else f" ≈ {written(value)}"

    def _value_at_answer(self, formula: sp.Expr) -> Fraction | None:
        values = at_answer(self.question, self.values, self.best)
        with suppress(Unsure):
            if formula.free_symbols <= values.keys():
                return Fraction(rounded(fraction(enclose(formula, values).mid), 6))
        return None


def window_words(question: Question, window: tuple[float, float]) -> str:
    """Say for which values of the unknown a bound holds."""
    ends = f"{window[0]:,} to {window_end(window)}"
    return marked("only for ${x}$ from {ends}", x=letter(question.variable.name), ends=ends)


def window_end(window: tuple[float, float]) -> str:
    """Write a window's upper end in full or, if it is astronomical, rounded down."""
    return f"{window[1]:,}" if window[1] < 10**30 else f"{rounded(window[1], 6, DOWN):e}"


def shown_value(answer: Answer) -> str:
    """Write an answer's value for people, rounded to the safe side."""
    return f"{answer.value:,}" if isinstance(answer.value, int) else answer.safe or "none"
