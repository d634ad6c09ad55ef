"""The formula for an unknown: its closed form if there is one, and otherwise its defining equation."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import sympy as sp

from stabsym.core.errors import InputError, unknown_name
from stabsym.core.keywords import option
from stabsym.core.notation import latex, text
from stabsym.core.result import Result
from stabsym.output.latex.renaming import Notation, read_notation, renamed
from stabsym.solving.assumptions import assumptions
from stabsym.solving.closed.forms import ClosedForm, invert, minimiser
from stabsym.solving.closed.monotone import monotone
from stabsym.solving.exact.optimum import objective
from stabsym.solving.posing import named_quantities, pose, require_no_surplus
from stabsym.solving.question import OPTIMUM, UNKNOWNS, Condition, Direction, Question
from stabsym.theory.loading import Theory, load_library
from stabsym.theory.quantities import M, epsilon, lam, m
from stabsym.theory.records import Bound, Learner
from stabsym.theory.trust import Trust

FORMATS = ("text", "latex", "python", "c", "js", "r")
_OWN_M = "own-M"


@dataclass(frozen=True, eq=False)
class Formula(Result):
    question: Question
    form: ClosedForm | None
    format: str
    notation: Mapping[str, str] = field(default_factory=dict)
    command = ()

    @property
    def expression(self) -> sp.Expr | None:
        """The closed form in the given quantities alone; None if the unknown is a root."""
        if self.form is None or self.form.equation is not None:
            return None
        return self.form.expanded.xreplace({M: self.question.loss_bound})

    @property
    def condition(self) -> sp.Basic:
        """When the closed form holds: the target is within reach, and the bound applies."""
        own = sp.true if self.form is None else self.form.condition.xreplace(self.form.where)
        return self.question.resolved(
            sp.And(own, *(each.resolved for each in self._conditions), *self._enough)
        )

    @property
    def trust(self) -> Trust:
        return self.question.standing(self.question.bounds[0]).trust

    @property
    def direction(self) -> Direction | None:
        """None if the gap is not known to fall or rise, so that only `solve` can tell."""
        if self.form or self.question.unknown in (*UNKNOWNS, OPTIMUM):
            return self.form.direction if self.form else Direction.LEAST
        shown = monotone(self.question, self.question.bounds[0])
        return shown.direction if shown else None

    @property
    def _conditions(self) -> list[Condition]:
        question, bound = self.question, self.question.bounds[0]
        every = (*question.conditions(), *question.conditions(bound), *question.limits(bound))
        every += tuple(question.checked_at_answer)
        return [condition for condition in every if condition.resolved.free_symbols]

    @property
    def _enough(self) -> list[sp.Rel]:
        least = self.question.bounds[0].least_m
        return [m >= least] if least > 1 and "m" not in self.question.scheduled else []

    def lines(self) -> list[tuple[str, sp.Basic]]:
        """Statements, each with the words that lead up to it."""
        question, form = self.question, self.form
        unknown, gap = question.variable, question.gap_in_loss_bound(question.bounds[0])
        lines: list[tuple[str, sp.Basic]]
        if form is None and question.unknown == OPTIMUM:
            lines = [("the root of", sp.Eq(sp.Derivative(objective(gap), lam), 0, evaluate=False))]
        elif form is None:
            words = f"the {self.direction} value with" if self.direction else "a value with"
            lines = [(words, sp.Le(gap, epsilon, evaluate=False))]
        else:
            relation = sp.Ge if form.direction is Direction.LEAST else sp.Le
            relation = sp.Eq if question.unknown in (OPTIMUM, "epsilon") else relation
            lines = [("", relation(unknown, form.expression, evaluate=False))]
            lines += [] if form.condition is sp.true else [("if", form.condition)]
            lines += [("where", sp.Eq(name, value, evaluate=False)) for name, value in form.where.items()]
            lines += [] if form.equation is None else [("where", form.equation)]
        if question.loss_bound != M and gap.has(M):
            lines.append(("where", sp.Eq(M, question.loss_bound, evaluate=False)))
        return lines + [
            ("provided", each) for each in (*(c.resolved for c in self._conditions), *self._enough)
        ]

    def to_dict(self) -> dict[str, Any]:
        (bound,) = self.question.bounds
        learner = self.question.learner_of(bound)
        return {
            "unknown": self.question.unknown,
            "bound": bound.name,
            "learner": learner and learner.name,
            "closed_form": self.expression is not None,
            "direction": self.direction and str(self.direction),
            "trust": str(self.trust),
            "format": self.format,
            "formula": str(self),
            "assumptions": list(assumptions(self.question)),
        }

    def __repr__(self) -> str:
        return f"<Formula {self._text()}>"

    def __str__(self) -> str:
        if self.format == "text":
            return self._text()
        if self.format == "latex":
            return self._latex()
        from stabsym.output.code.functions import function_source

        return function_source(self.question, self.form, self.format)

    def _repr_markdown_(self) -> str:
        return f"$${self._latex()}$$"

    @property
    def _caveats(self) -> list[str]:
        caveats = self.question.standing(self.question.bounds[0]).caveats
        return [] if self.trust.is_checked else [f"{self.trust.capitalize()}. {' '.join(caveats)}"]

    def _text(self) -> str:
        written = [f"{words} {text(statement)}".strip() for words, statement in self.lines()]
        if self.form is None:
            written[0] = f"No compact closed form. {self.question.variable} is {written[0]}"
            written.append(
                f"stabsym {'optimize' if self.question.unknown == OPTIMUM else 'solve'} certifies it."
            )
        return "\n".join([*written, *self._caveats])

    def _latex(self) -> str:
        rows = [(words and rf"\text{{{words} }}") + latex(statement) for words, statement in self.lines()]
        if not self.trust.is_checked:
            rows.append(rf"\text{{({self.trust})}}")
        if self.form is None:
            rows[0] = rf"{latex(self.question.variable)}\text{{ is }}{rows[0]}"
        aligned = "\\begin{aligned}\n&" + " \\\\\n&".join(rows) + "\n\\end{aligned}"
        return renamed(rows[0] if len(rows) == 1 else aligned, self.notation, all_math=True)


def closed_form(question: Question, bound: Bound) -> ClosedForm | None:
    """M stays a symbol unless it depends on the unknown."""
    if {"epsilon", "N"} & question.scheduled.keys():
        return None
    unknown, quantities = question.variable, frozenset(question.quantities.values())
    gap = question.gap(bound) if question.loss_bound.has(unknown) else question.gap_in_loss_bound(bound)
    return minimiser(gap, quantities) if question.unknown == OPTIMUM else invert(gap, unknown, quantities)


def formula(
    unknown: str,
    *,
    bound: str | Bound,
    format: str = "text",
    learner: str | Learner | None = None,
    beta: str | sp.Expr | None = None,
    loss: str | None = None,
    given: Collection[str] = (),
    notation: Notation = None,
    theory: Theory = None,
    **quantities: Any,
) -> Formula:
    """The formula for any quantity, or for "optimal-lambda". `str()` gives it in `format`.

    It is written in M and lambda, unless `given` holds "B", "alpha" or "own-M", for the M that the learner
    guarantees. Each of the `quantities`, a number or a schedule such as lam="1/sqrt(m)", is put in. In LaTeX,
    `notation` gives your own symbols: {"m": "n"}.
    """
    if format not in FORMATS:
        raise unknown_name("format", format, FORMATS)
    if (own := read_notation(notation)) and format != "latex":
        raise InputError(
            f"{option('notation')} changes the symbols in LaTeX. Add {option('format', 'latex')}."
        )
    names = {given} if isinstance(given, str) else set(given)
    for name in sorted(names - {"B", "alpha", _OWN_M}):
        raise unknown_name("quantity to write the formula in", name, ("B", "alpha", _OWN_M))
    library, fixed = load_library(theory), named_quantities(quantities)
    for name in sorted({"epsilon", "N"} & fixed.keys()):
        raise InputError(f"A formula keeps {name} as a symbol. Leave it out, or use stabsym solve.")
    stated = {*names, *fixed, unknown}
    names = names - {_OWN_M} | (set() if {"B", "M", _OWN_M} & stated or loss else {"M"})
    question = pose(unknown, {*names, *fixed}, bound, learner, beta, loss, library, fixed)
    if len(question.bounds) > 1:
        raise InputError(f"A formula is for one bound. Name one with {option('bound')}.")
    if "B" in names and not (question.derives_loss_bound or "B" in question.needed()):
        raise InputError(f"Here M does not follow from B. Leave out {option('given', 'B')}.")
    if _OWN_M in stated and not question.derives_loss_bound:
        raise InputError(f"Here M is not the learner's own. Leave out {option('given', _OWN_M)}.")
    require_no_surplus(question, fixed.keys(), library)
    for condition in (*question.conditions(), *question.conditions(question.bounds[0])):
        if not condition.resolved.free_symbols and (breach := condition.breach({})):
            raise InputError(breach)
    return Formula(question, closed_form(question, question.bounds[0]), format, own)
