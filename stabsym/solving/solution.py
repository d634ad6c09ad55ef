"""The result of `solve` and `optimize`."""

import math
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import sympy as sp

from stabsym.core import markdown
from stabsym.core.abbreviation import abbreviated
from stabsym.core.errors import InputError
from stabsym.core.greek import letter
from stabsym.core.intervals import Unsure, enclose, fraction, is_met
from stabsym.core.keywords import switch
from stabsym.core.notation import latex, text
from stabsym.core.numbers import exact, written
from stabsym.core.result import Result
from stabsym.core.rounding import DOWN, rounded
from stabsym.core.terminal import columns, section, wrapped
from stabsym.solving.advice import convergence_notes, cure
from stabsym.solving.assumptions import assumptions
from stabsym.solving.exact.answers import Answer
from stabsym.solving.exact.optimum import objective, stationary_equation
from stabsym.solving.floors.floor import Floor
from stabsym.solving.question import OPTIMUM, Direction, Question, flag
from stabsym.theory.kinds import Gap
from stabsym.theory.library import builtin, is_the_papers
from stabsym.theory.pairing import grounds
from stabsym.theory.quantities import M, epsilon
from stabsym.theory.records import Learner
from stabsym.theory.trust import Trust

DEFAULT_DIGITS = 15
_BEST_FEW = 3


@dataclass(frozen=True, eq=False)
class Solution(Result):
    """Each bound's answer. The properties from `bound` to `assumptions` are those of the best."""

    question: Question
    values: dict[sp.Symbol, Fraction]
    answers: tuple[Answer, ...]
    digits: int
    shows_all: bool = False
    floor: Floor | None = None
    no_floor: str | None = None
    """Why there is no floor, if one was asked for."""

    @cached_property
    def best(self) -> Answer:
        contending = (answer for answer in self.answers if answer.bound in self.question.contenders)
        return min(contending, key=lambda answer: answer.rank)

    @property
    def bound(self) -> str:
        return self.best.bound.name

    @property
    def value(self) -> int | float | None:
        return self.best.value

    @property
    def decimal(self) -> str | None:
        return self.best.decimal

    @property
    def direction(self) -> str:
        return str(self.best.direction)

    @property
    def window(self) -> tuple[int, int] | tuple[float, float] | None:
        return self.best.window

    @property
    def vacuous(self) -> bool:
        return self.best.vacuous

    @property
    def reason(self) -> str | None:
        return self.best.reason

    @property
    def trust(self) -> Trust:
        return self.trust_of(self.best)

    @property
    def learner(self) -> Learner | None:
        return self.question.learner_of(self.best.bound)

    @property
    def assumptions(self) -> tuple[str, ...]:
        return assumptions(self.question, [self.best.bound])

    @cached_property
    def shown(self) -> list[Answer]:
        """Best first. Of the built-in bounds that nobody named, only the best few and the paper's own."""
        ranked = sorted(self.answers, key=lambda answer: answer.rank)
        if self.shows_all or self.question.named:
            return ranked
        ours = [answer for answer in ranked if builtin().holds(answer.bound)]
        hidden = [answer for answer in ours[_BEST_FEW:] if not is_the_papers(answer.bound)]
        return [answer for answer in ranked if answer not in hidden] if hidden[1:] else ranked

    @property
    def band(self) -> str | None:
        """The floor beside the answer, in words, if one was asked for."""
        if self.floor is None:
            return self.no_floor and f"No floor was found: {self.no_floor}."
        return self.floor.beside(int(self.value) if self.value and not self.window else None)

    @cached_property
    def warning(self) -> str | None:
        """That the answer is vacuous, and what would help."""
        if not self.vacuous:
            return None
        limit, zero = f"M{self._at_answer(M)}", self.question.loss_at_zero
        at_zero = None if zero is None else self._value_at_answer(zero)
        if at_zero and at_zero < (self._value_at_answer(self.question.loss_bound) or math.inf):
            limit = f"{written(at_zero)}, the most that predicting 0 loses,"
        says_nothing = f"This is vacuous: a gap of {limit} or more, or a δ of 1 or more, says nothing."
        return f"{says_nothing} {cure(self.question, self.values)}"

    def trust_of(self, answer: Answer) -> Trust:
        return self.question.standing(answer.bound).trust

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
        digits = () if self.digits == DEFAULT_DIGITS else ("--digits", str(self.digits))
        switches = (name for name, is_on in (("--floor", self.band), ("--all", self.shows_all)) if is_on)
        return (*verb, *quantities, *question.choices, *digits, *switches)

    @cached_property
    def equation(self) -> sp.Eq:
        """What the best answer solves."""
        question, best = self.question, self.best
        if best.binding:
            return sp.Eq(*best.binding.resolved.args, evaluate=False)
        if question.unknown == OPTIMUM and best.decimal:
            total = question.resolved(objective(question.unresolved_gap(best.bound)))
            return stationary_equation(total, self.values, str(best.value or best.decimal))
        return sp.Eq(question.resolved(epsilon), question.gap(best.bound), evaluate=False)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        question, notes = self.question, []
        if binding := self.best.binding:
            notes.append(f"The answer is set by a condition: {binding.owner} needs {text(binding.stated)}.")
        for condition, sentence in self.learner.notes if self.learner else ():
            sides = [question.resolved(side) for side in condition.args]
            resolved = condition.func(*sides, evaluate=False)
            if not resolved.free_symbols <= self.values.keys() or is_met(resolved, self.values):
                notes.append(sentence)
        rivals = [a.bound.name for a in self.answers if a.rank < self.best.rank and a.safe is not None]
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
            return f"No {self._letter} could be certified ({source})"
        if self.best.safe is None:
            return f"No {self._letter} reaches the target ({source})"
        return f"{self._letter} = {shown_value(self.best)} ({source})"

    @property
    def grounds(self) -> str | None:
        """Why the best bound applies, if it is about a learner."""
        bound, learner = self.best.bound, self.learner
        return f"It applies {grounds(bound, learner)}." if learner and bound.needs else None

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
        admissible = "admissible " if question.limits(best.bound) else ""
        if best.window:
            sentence += f", but this bound shows it {window_words(question, best.window)}"
        elif best.always:
            sentence += f", whatever {self._letter} is"
        elif best.direction is Direction.LARGEST:
            sentence += f", for this and every smaller {admissible}{self._letter}"
        elif question.unknown not in ("epsilon", "delta"):
            sentence += f", for this and every larger {self._letter}"
        return f"{sentence[0].upper()}{sentence[1:]}."

    def _risk_guarantee(self, chance: str) -> str:
        cost, measures = self.best.objective or "λN² + gap", self.best.bound.measures
        if measures is Gap.LEAVE_ONE_OUT:
            return "This λ minimises λN² plus the leave-one-out gap. That sum bounds no risk."
        if measures is Gap.EXPECTED:
            return f"The mean risk ≤ {cost} + the risk of any fixed f* of norm at most N."
        return f"{chance or 'The '}risk ≤ {cost} + the training error of any f* of norm at most N."

    def remark(self, answer: Answer) -> str:
        """What to say beside a bound's answer."""
        # If the learner is what is unchecked, the headline says so for all.
        trust = self.trust_of(answer)
        is_singled_out = not self.question.own_trust(answer.bound).is_checked or (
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
        return "; ".join(str(part) for part in remarks if part)

    def to_dict(self) -> dict[str, Any]:
        records = {
            answer: answer.to_dict() | {"trust": str(self.trust_of(answer))} for answer in self.answers
        }
        floor = {"floor": self.floor and self.floor.to_dict()} if self.band else {}
        return (
            records[self.best]
            | floor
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

    def __str__(self) -> str:
        blocks = ["\n".join([self.headline, self.guarantee, *self._warnings])]
        if len(self.answers) > 1:
            blocks.append("\n".join(filter(None, [columns(self._rows(), right={1}), self._rest])))
        blocks.append(columns(self._facts()))
        if self.floor:
            blocks.append(f"The hard distribution:\n{wrapped(str(self.floor.witness), '  ', '  ')}")
        return "\n\n".join([*blocks, section("Assumes", self.assumptions)])

    def _repr_markdown_(self) -> str:
        bound, words = self.best.bound, markdown.words
        gap, where = abbreviated(self.question.gap_in_loss_bound(bound))
        formula = rf"$${bound.measures.formula} \le {latex(gap)}$$"
        formula += "".join(f"\n\n$${latex(name)} = {latex(value)}$$" for name, value in where.items())
        if self.question.loss_bound != M:
            formula += f"\n\n$$M = {latex(self.question.loss_bound)}$$"
        header, *rows = ([words(cell) for cell in row] for row in self._rows())
        sentences = filter(None, [self.guarantee, *self._warnings, self.grounds])
        parts = [f"**{words(self.headline)}**", *map(words, sentences), formula]
        parts.append(markdown.table(header, rows))
        parts += (words(str(each)) for each in (self._rest, self.floor and self.floor.witness) if each)
        parts.append(f"Trust: **{self.trust}**; {self.trust.phrase}.")
        return "\n\n".join([*parts, words("Assumes: " + " ".join(self.assumptions))])

    @property
    def _letter(self) -> str:
        return letter(self.question.variable.name)

    @property
    def _warnings(self) -> list[str]:
        return [*filter(None, [self.band, self.warning]), *self.notes]

    @property
    def _rest(self) -> str | None:
        hidden = len(self.answers) - len(self.shown)
        return f"and {hidden} more, which {switch('all')} shows" if hidden else None

    def _rows(self) -> list[tuple[str, str, str]]:
        return [("bound", self._letter, "")] + [
            (a.bound.name, shown_value(a), self.remark(a)) for a in self.shown
        ]

    def _facts(self) -> list[tuple[str, str]]:
        best, question, learner = self.best, self.question, self.learner
        given = ", ".join(
            f"{letter(name)} = {value}{self._at_answer(question.quantities[name].symbol)}"
            for name, value in self.given.items()
        )
        gap, where = abbreviated(question.gap_in_loss_bound(best.bound))
        facts = [
            ("Learner", f"{learner.title or learner.name}; {given}") if learner else ("Given", given),
            ("Bound", ": ".join(filter(None, [best.bound.name, best.bound.title]))),
            *([("", self.grounds)] if self.grounds else []),
            ("Source", best.bound.source),
            ("Trust", f"{self.trust}: {self.trust.phrase}"),
            ("Gap", text(gap)),
            *(("", f"{name} = {text(value)}") for name, value in where.items()),
        ]
        if question.loss_bound != M:
            facts.append(("M", text(question.loss_bound) + self._at_answer(M)))
        if best.decimal and not best.binding:
            if question.unknown == OPTIMUM:
                facts.append(("Root", f"certified, of {text(self.equation)}"))
            elif question.unknown != "epsilon" and not isinstance(best.value, int):
                side = "up" if best.direction is Direction.LEAST else "down"
                facts.append(("Root", f"certified, of gap = epsilon, and rounded {side}"))
        return facts

    def _at_answer(self, symbol: sp.Symbol) -> str:
        """What a schedule or a derived M comes to, if a plain number can say it."""
        formula = self.question.resolved(symbol)
        value = None if formula == symbol else self._value_at_answer(formula)
        return "" if value is None else f" ≈ {written(value)}"

    def _value_at_answer(self, formula: sp.Expr) -> Fraction | None:
        values = dict(self.values)
        with suppress(Unsure, InputError):
            if self.best.safe and formula.has(self.question.variable):
                values[self.question.variable] = exact(self.best.safe, "The answer")
            if formula.free_symbols <= values.keys():
                return Fraction(rounded(fraction(enclose(formula, values).mid), 6))
        return None


def window_words(question: Question, window: tuple[float, float]) -> str:
    return f"only for {letter(question.variable.name)} from {window[0]:,} to {window_end(window)}"


def window_end(window: tuple[float, float]) -> str:
    """Write a window's upper end in full or, if it is astronomical, rounded down."""
    return f"{window[1]:,}" if window[1] < 10**30 else f"{rounded(window[1], 6, DOWN):e}"


def shown_value(answer: Answer) -> str:
    return f"{answer.value:,}" if isinstance(answer.value, int) else answer.safe or "none"
