"""The calculator: one offline HTML page, filled with the library's formulas as data."""

import re
from collections.abc import Hashable, Iterator
from contextlib import suppress
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any

import jinja2
import sympy as sp
from latex2mathml.converter import convert

from stabsym import __version__
from stabsym.core.errors import InputError
from stabsym.core.files import write_atomically
from stabsym.core.notation import abbreviated, latex, letter, text
from stabsym.core.sums import Sum
from stabsym.output.code.functions import LARGEST, SMALLEST, SMALLEST_DELTA
from stabsym.output.formula import Formula, closed_form
from stabsym.output.latex import typesetting
from stabsym.output.latex.breaking import COLUMN, Displays
from stabsym.solving.closed.monotone import levels, monotone, with_levels
from stabsym.solving.posing import pose
from stabsym.solving.question import Condition, PosedBound, Question, Role, flag
from stabsym.theory import averaging
from stabsym.theory.kinds import Gap, Stability
from stabsym.theory.library import Library, builtin
from stabsym.theory.loading import Theory, load_library
from stabsym.theory.losses import RAMP_NOTE
from stabsym.theory.pairing import grounds, why_no_beta
from stabsym.theory.quantities import BETA, QUANTITIES, M, Quantity, beta_fewer, delta, epsilon, m
from stabsym.theory.records import Bound, Learner
from stabsym.theory.references import JOURNAL_PAPER, PAPER
from stabsym.theory.trust import Trust

Data = dict[str, Any]
_NOTES = {Gap.AVERAGED: averaging.NOTE, Gap.ERROR_RATE: RAMP_NOTE}
_TYPED = Learner(
    "your β",
    replace_one=BETA.symbol,
    parameters=(BETA,),
    title="a learner with the replace-one stability that you give",
)
"""The page puts the formula that the user types in the place of β."""
_START = {"m": "1e6", "epsilon": "0.1", "delta": "0.05", "lambda": "0.1", "alpha": "1000"}
_START |= {"eta": "0.01", "T": "1000"}
_SIGNS = {"<=": "≤", ">=": "≥", "*": "·", "sqrt": "√", "log": "ln", " - ": " − ", "^2": "²"}
Tree = str | list[Any]
"""A quantity's name, or the name of one of the OPERATIONS in arithmetic.js and then its operands."""
_OPERATIONS = {
    sp.Add: "+",
    sp.Mul: "*",
    sp.Pow: "^",
    sp.exp: "exp",
    sp.log: "log",
    sp.Abs: "abs",
    sp.Min: "min",
    sp.Max: "max",
    sp.ceiling: "ceiling",
    sp.floor: "floor",
    type(sp.pi): "pi",
}
_INDEX = sp.Symbol("the index", real=True)
"""What arithmetic.js calls the index of a sum."""
_ORDERS = (sp.Lt, sp.Le, sp.Gt, sp.Ge)


def write_calculator(path: str | PathLike[str], *, theory: Theory = None) -> None:
    """Write the calculator, one HTML file that works offline.

    Args:
        path: The file to write. It is replaced whole, or not at all.
        theory: A file of your own bounds and learners, or several, to put on the page too.

    Raises:
        InputError: The theory cannot be loaded, or the file cannot be written.

    Example:
        The page takes a while to write, so the tests run it elsewhere.

        >>> write_calculator("calculator.html")  # doctest: +SKIP
    """
    write_atomically(Path(path), calculator_page(theory).encode())


def calculator_page(theory: Theory = None) -> str:
    contents = Contents(load_library(theory))
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("stabsym.output.calculator", "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return pages.get_template("calculator.html").render(
        data=contents.data(),
        mathematics=map(mathml, contents.formulas.places),
        limits={
            "smallest": float(SMALLEST),
            "largest": float(LARGEST),
            "smallestDelta": float(SMALLEST_DELTA),
        },
        theory_flags=_theory_flags(contents.library),
        trusts=reversed(Trust),
        paper=PAPER,
        journal=JOURNAL_PAPER,
        version=__version__,
    )


def _theory_flags(library: Library) -> list[str] | None:
    """Return the flags that give a command this library, or None if it was put together in Python.

    A page is passed around, so it names no folder of its author's.
    """
    if library is not builtin() and not library.files:
        return None
    return [word for file in library.files for word in ("--theory", Path(file).name)]


class Pool:
    """A list that holds each value once. Most are shared by many entries, which hold only their places."""

    def __init__(self) -> None:
        self.places: dict[Any, int] = {}

    def place(self, value: Hashable) -> int:
        return self.places.setdefault(value, len(self.places))


class Contents:
    """What the page knows: each learner, each setting in which to ask about it, and each bound there."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self.quantities, self.sentences, self.formulas, self.displays = Pool(), Pool(), Pool(), Pool()
        self.learners = [self._learner(each) for each in (*library.learners.values(), _TYPED)]
        if not all(bound.takes_a_learner for bound in library.bounds.values()):
            self.learners.append(self._learner(None))

    def data(self) -> Data:
        common = [self.quantities.place(each) for each in QUANTITIES.values()]
        bounds, learners = self.library.bounds.values(), self.library.learners.values()
        quoted = [
            *self.sentences.places,
            *(words for each in bounds for words in (each.name, each.title, each.source)),
            *(each.title or each.name for each in learners),
        ]
        return {
            "learners": self.learners,
            "bounds": [_bound(each) for each in bounds],
            "common": common,
            "quantities": [_quantity(each) for each in self.quantities.places],
            "sentences": list(self.sentences.places),
            "formulas": [readable(each) for each in self.formulas.places],
            "displays": [displayed(each) for each in self.displays.places],
            "latex": [(each, _alone(typesetting.prose(each))) for each in dict.fromkeys(quoted)],
        }

    def _learner(self, learner: Learner | None) -> Data:
        settings = []
        for given in _ways_to_bound_the_loss(learner):
            settings.append(self._setting(learner, given))
            used = {place for entry in settings[-1]["entries"] for place in entry["fields"]}
            if learner is not _TYPED and self.quantities.place(QUANTITIES["lambda"]) in used:
                settings.append(self._setting(learner, given | {"alpha"}))
        return {
            "name": learner.name if learner else "no learner",
            "title": learner.title if learner else "bounds that use no stability",
            "kind": "typed" if learner is _TYPED else "named" if learner else "none",
            "notes": [(comparison(when), words) for when, words in (learner.notes if learner else ())],
            "whyNoBeta": why_no_beta(learner) if learner else "",
            "settings": settings,
        }

    def _setting(self, learner: Learner | None, given: set[str]) -> Data:
        """Describe a learner with M either given or derived, and with either λ or α."""
        ranked: tuple[Bound, ...] = ()
        contenders: tuple[Bound, ...] = ()
        problem = "Choose a bound."
        if learner is None:
            bounds = [bound for bound in self.library.bounds.values() if not bound.takes_a_learner]
        else:
            bounds = [*self.library.bounds_for(learner), *self.library.averaged_for(learner)]
            try:
                unnamed = pose("epsilon", given, learner=learner, theory=self.library)
                ranked, contenders = unnamed.bounds, unnamed.contenders
            except InputError as error:
                problem = str(error)
        entries = []
        for bound in bounds:
            with suppress(InputError):  # This way of asking does not suit the bound.
                question = pose("epsilon", given, bound, learner, theory=self.library)
                if not (learner is _TYPED and bound.gap.has(beta_fewer)):
                    roles = {"ranked": bound in ranked, "competes": bound in contenders}
                    entries.append(self._entry(question.posed(bound)) | roles)
        return {
            "derived": "M" not in given,
            "alpha": "alpha" in given,
            "entries": entries,
            "problem": problem,
        }

    def _entry(self, posed: PosedBound) -> Data:
        """Gather what the page needs of one bound in one setting."""
        question, bound, learner, trust = posed.question, posed.bound, posed.learner, posed.standing.trust
        needed = question.needed()
        # These only tell whether the answer is vacuous. The command refuses those that are `spare`.
        further = {each.name for each in question.loss_bound.free_symbols - {M}} - needed
        needed |= further

        def conditions(*roles: Role) -> list[tuple[tuple[str, Tree], str]]:
            return [
                (comparison(each.resolved), _needs(each)) for each in posed.conditions if each.role in roles
            ]

        gap, where = _abbreviated(posed.gap_in_loss_bound)
        lines = [("", sp.Le(gap, epsilon, evaluate=False))]
        lines += [("where", sp.Eq(name, value, evaluate=False)) for name, value in where.items()]
        if question.loss_bound != M and posed.gap_in_loss_bound.has(M):
            lines.append(("where", sp.Eq(M, question.loss_bound, evaluate=False)))
        lines += [("provided", each.resolved) for each in posed.stated]
        return {
            "bound": list(self.library.bounds).index(bound.name),
            "measures": self.sentences.place(bound.measures.phrase),
            "note": self.sentences.place(_note(bound, learner)),
            "fields": [self.quantities.place(q) for name, q in question.quantities.items() if name in needed],
            "spare": sorted(further and further - question.mentioned()),
            "gap": tree(posed.gap),
            "errorRate": question.is_on_error_rate,
            "lossBound": tree(sp.S.One if question.is_on_error_rate else question.loss_bound),
            "lossAtZero": None if question.loss_at_zero is None else tree(question.loss_at_zero),
            "conditions": conditions(Role.STATED, Role.SIGN),
            "attainability": conditions(Role.ATTAINABLE),
            "checked": posed.own_trust.is_checked,
            "label": posed.own_trust.flagged(bound.name),
            "trust": trust,
            "flag": "" if trust.is_checked else trust,
            "restsOn": self.sentences.place(trust.phrase),
            "caveats": list(map(self.sentences.place, posed.standing.caveats)),
            "applies": self.sentences.place(
                grounds(bound, learner) if learner and bound.takes_a_learner else ""
            ),
            "assumptions": list(map(self.sentences.place, question.assumptions())),
            **self._placed(lines),
            "unknowns": dict(self._unknowns(question, needed)),
        }

    def _unknowns(self, asked: Question, needed: set[str]) -> Iterator[tuple[str, Data]]:
        """Yield each unknown's closed form to show, and whether its gap is proved to fall for good."""
        if "alpha" in asked.given or asked.learner is _TYPED:
            return  # The gap can turn.
        (bound,) = asked.bounds
        for unknown in (name for name in ("m", "delta", "lambda") if name in needed):
            with suppress(InputError):  # It cannot be the unknown here.
                posed = pose(unknown, asked.given, bound, asked.learner, theory=self.library).posed(bound)
                form = None if posed.guards else closed_form(posed)
                lines = Formula(posed.question, form, "latex").lines() if form else []
                falls = bool(form or (unknown != "delta" and monotone(posed)))
                yield unknown, self._placed(lines) | {"falls": falls}

    def _placed(self, lines: list[tuple[str, sp.Basic]]) -> Data:
        return {
            "lines": [(words, self.formulas.place(statement)) for words, statement in lines],
            "display": self.displays.place(tuple(lines)),
        }


_abbreviated = lru_cache(maxsize=2048)(abbreviated)
"""Many settings share a gap."""


def _alone(latex: str) -> str:
    """Do without the macros of stabsym's own documents, so that the LaTeX can be pasted anywhere."""
    return re.sub(r"\\stabsymglyph\{\w+\}", "", latex).replace(r"\stabsymbreak", r"\allowbreak")


@lru_cache(maxsize=2048)
def displayed(lines: tuple[tuple[str, sp.Basic], ...]) -> str:
    """Write a formula and its definitions as LaTeX that fits one column of a paper."""
    display = Displays(COLUMN)
    written = []
    for place, (words, statement) in enumerate(lines):
        is_repeated = place and words == lines[place - 1][0]
        written += [
            "and" if is_repeated else words,
            display(statement, stop="," if lines[place + 1 :] else "."),
        ]
    return _alone("\n".join(filter(None, written)))


@lru_cache(maxsize=2048)
def mathml(statement: sp.Basic) -> str:
    return convert(rf"\displaystyle {latex(statement)}")


@lru_cache(maxsize=2048)
def readable(statement: sp.Basic) -> str:
    """Write a formula on one line, which a browser can wrap and needs no mathematics font for."""
    parts = r"[A-Za-z_]\w*|[<>]=|\*| - |\^2(?!\d)"
    return re.sub(parts, lambda part: _SIGNS.get(part[0], letter(part[0])), text(statement))


def _note(bound: Bound, learner: Learner | None) -> str:
    """Return what a reader might otherwise mistake the gap for."""
    if learner and learner.classifies and learner.is_penalised and bound.measures not in _NOTES:
        return "That gap is in the loss that the model minimises, and not in its error rate."
    return _NOTES.get(bound.measures, "")


def _needs(condition: Condition) -> str:
    if condition.role is Role.SIGN:
        return f"{readable(condition.guard)} must be 0 or more."
    return f"{condition.owner} needs {readable(condition.stated)}."


def _ways_to_bound_the_loss(learner: Learner | None) -> list[set[str]]:
    """List the ways to get M, the usual one first: a given M if β holds it, or else the learner's own."""
    if learner is None or learner.loss_bound is None:
        return [{"M"}]
    own: sp.Expr = learner.loss_bound
    derived = {symbol.name for symbol in own.free_symbols} & {"B"}
    stabilities = sp.Tuple(*(each for kind in Stability if (each := learner.stability(kind)) is not None))
    return [{"M"}, derived] if stabilities.has(M) else [derived, {"M"}]


def _bound(bound: Bound) -> Data:
    return {
        "name": bound.name,
        "title": bound.title,
        "source": bound.source,
        "leastM": bound.least_m,
        "alwaysListed": bound.from_the_paper or not builtin().holds(bound),
    }


def _quantity(quantity: Quantity) -> Data:
    usual = "0.1" if quantity.below_one else "1"
    return {
        "name": quantity.name,
        "letter": letter(quantity.name),
        "symbol": _alone(typesetting.formula(quantity.symbol)),
        "flag": flag(quantity.name),
        "meaning": re.sub(r"kappa|lambda", lambda name: letter(name[0]), quantity.meaning),
        "meaningInLatex": _alone(typesetting.prose(quantity.meaning)),
        "allowed": quantity.allowed,
        "whole": quantity.whole,
        "belowOne": quantity.below_one,
        "start": str(quantity.default or _START.get(quantity.name, usual)),
    }


def tree(formula: sp.Expr) -> Tree:
    """Turn a formula into data, which the page evaluates in intervals and, at a tie, exactly."""
    return _tree(with_levels(formula))


def comparison(relation: sp.Rel) -> tuple[str, Tree]:
    """Return a relation as its sign and the tree that it compares with 0."""
    return relation.rel_op, ["+", tree(relation.lhs), ["*", ["number", "-1"], tree(relation.rhs)]]


def _tree(part: sp.Expr) -> Tree:
    if part == levels:
        return ["levels", "m"]
    if part.is_Symbol:
        return str(part.name)
    if part.is_Rational:
        return ["number", str(part)]
    if part is sp.E:
        return ["exp", ["number", "1"]]
    if isinstance(part, sp.log) and part.has(delta):
        # With ln δ as a quantity of its own, δ can be far below the least double.
        factor, power = part.args[0].as_coeff_exponent(delta)
        if power and not factor.has(delta):
            return ["+", _tree(sp.log(factor)), ["*", _tree(power), "ln δ"]]
    if isinstance(part, sp.Piecewise) and isinstance(part.args[0].cond, _ORDERS) and part.args[1:]:
        (first, when), *others = part.args
        return ["if", _tree(when.gts - when.lts), _tree(first), _tree(sp.Piecewise(*others))]
    if part.is_Mul and (extreme := next((f for f in part.args if isinstance(f, sp.Min | sp.Max)), None)):
        # Intervals would not see m cancel in min(m, √m)/√m, and could settle only very short spans.
        power = next((f for f in part.args if f.as_base_exp()[0] == m), None)
        if power is not None and extreme.has(m):
            inside = [_OPERATIONS[type(extreme)], *(_tree(power * each) for each in extreme.args)]
            return ["*", inside, *(_tree(f) for f in part.args if f not in (extreme, power))]
    if isinstance(part, Sum):
        return ["sum", *map(_tree, (part.at(_INDEX), part.first, part.last))]
    if type(part) not in _OPERATIONS:
        return ["undefined"]
    return [_OPERATIONS[type(part)], *map(_tree, part.args)]
