"""What the page knows: each learner, each way to put a question about it, and each bound's part in that."""

import re
from collections.abc import Hashable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

import sympy as sp
from latex2mathml.converter import convert

from stabsym.core.abbreviation import abbreviated
from stabsym.core.errors import InputError
from stabsym.core.greek import letter
from stabsym.core.notation import latex, text
from stabsym.output.calculator.trees import comparison, tree
from stabsym.output.formula import Formula, closed_form
from stabsym.solving.assumptions import assumptions
from stabsym.solving.closed.monotone import monotone
from stabsym.solving.posing import pose
from stabsym.solving.question import Question
from stabsym.theory.kinds import Stability
from stabsym.theory.library import Library, builtin, is_the_papers
from stabsym.theory.pairing import grounds
from stabsym.theory.quantities import BETA, QUANTITIES, M, Quantity, beta_fewer, epsilon
from stabsym.theory.records import Bound, Learner

Data = dict[str, Any]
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


class Pool:
    """Each value once. Most are shared by many entries, which hold their places here."""

    def __init__(self) -> None:
        self.places: dict[Any, int] = {}

    def place(self, value: Hashable) -> int:
        return self.places.setdefault(value, len(self.places))


class Contents:
    def __init__(self, library: Library) -> None:
        self.library = library
        self.quantities, self.sentences, self.formulas = Pool(), Pool(), Pool()
        self.learners = [self._learner(each) for each in (*library.learners.values(), _TYPED)]
        if any(bound.needs is None for bound in library.bounds.values()):
            self.learners.append(self._learner(None))

    def data(self) -> Data:
        common = [self.quantities.place(each) for each in QUANTITIES.values()]
        return {
            "learners": self.learners,
            "bounds": [_bound(each) for each in self.library.bounds.values()],
            "common": common,
            "quantities": [_quantity(each) for each in self.quantities.places],
            "sentences": list(self.sentences.places),
            "formulas": [readable(each) for each in self.formulas.places],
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
            "settings": settings,
        }

    def _setting(self, learner: Learner | None, given: set[str]) -> Data:
        """A learner, with M either given or derived, and with either λ or α."""
        ranked: tuple[Bound, ...] = ()
        contenders: tuple[Bound, ...] = ()
        problem = "Choose a bound."
        if learner is None:
            bounds = [bound for bound in self.library.bounds.values() if bound.needs is None]
        else:
            bounds = self.library.bounds_for(learner)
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
                    entries.append(self._entry(question, bound) | roles)
        return {
            "derived": "M" not in given,
            "alpha": "alpha" in given,
            "entries": entries,
            "problem": problem,
        }

    def _entry(self, question: Question, bound: Bound) -> Data:
        learner, trust = question.learner_of(bound), question.standing(bound).trust
        needed = question.needed() | {each.name for each in question.loss_bound.free_symbols - {M}}
        every = (*question.conditions(), *question.conditions(bound), *question.limits(bound))
        needs = {each: f"{each.owner} needs {readable(each.stated)}." for each in every}
        conditions = [(each.resolved, needs[each]) for each in every if each not in question.attainability]
        for each in question.signed(bound):
            conditions.append((sp.Ge(each, 0, evaluate=False), f"{readable(each)} must be 0 or more."))
        gap, where = abbreviated(question.gap_in_loss_bound(bound))
        lines = [("", sp.Le(gap, epsilon, evaluate=False))]
        lines += [("where", sp.Eq(name, value, evaluate=False)) for name, value in where.items()]
        if question.loss_bound != M and question.gap_in_loss_bound(bound).has(M):
            lines.append(("where", sp.Eq(M, question.loss_bound, evaluate=False)))
        lines += [("provided", each.resolved) for each in every]
        return {
            "bound": list(self.library.bounds).index(bound.name),
            "fields": [self.quantities.place(q) for name, q in question.quantities.items() if name in needed],
            "gap": tree(question.gap(bound)),
            "lossBound": tree(question.loss_bound),
            "lossAtZero": None if question.loss_at_zero is None else tree(question.loss_at_zero),
            "conditions": [(comparison(relation), words) for relation, words in conditions],
            "attainability": [(comparison(each.resolved), needs[each]) for each in question.attainability],
            "checked": question.own_trust(bound).is_checked,
            "label": question.own_trust(bound).flagged(bound.name),
            "trust": trust,
            "flag": "" if trust.is_checked else trust,
            "restsOn": self.sentences.place(trust.phrase),
            "caveats": list(map(self.sentences.place, question.standing(bound).caveats)),
            "applies": self.sentences.place(grounds(bound, learner) if learner and bound.needs else ""),
            "assumptions": list(map(self.sentences.place, assumptions(question))),
            "lines": self._placed(lines),
            "unknowns": dict(self._unknowns(question, needed)),
        }

    def _unknowns(self, asked: Question, needed: set[str]) -> Iterator[tuple[str, Data]]:
        """Yield each unknown's closed form to show, and whether its gap is proved to fall for good."""
        if "alpha" in asked.given or asked.learner is _TYPED:
            return  # The gap can turn.
        (bound,) = asked.bounds
        for unknown in (name for name in ("m", "delta", "lambda") if name in needed):
            with suppress(InputError):  # It cannot be the unknown here.
                question = pose(unknown, asked.given, bound, asked.learner, theory=self.library)
                form = None if question.guards(bound) else closed_form(question, bound)
                lines = Formula(question, form, "latex").lines() if form else []
                falls = bool(form or (unknown != "delta" and monotone(question, bound)))
                yield unknown, {"lines": self._placed(lines), "falls": falls}

    def _placed(self, lines: list[tuple[str, sp.Basic]]) -> list[tuple[str, int]]:
        return [(words, self.formulas.place(statement)) for words, statement in lines]


@lru_cache(maxsize=2048)
def mathml(statement: sp.Basic) -> str:
    return convert(rf"\displaystyle {latex(statement)}")


@lru_cache(maxsize=2048)
def readable(statement: sp.Basic) -> str:
    """On one line, which a browser can wrap and needs no mathematics font for."""
    parts = r"[A-Za-z_]\w*|[<>]=|\*| - |\^2(?!\d)"
    return re.sub(parts, lambda part: _SIGNS.get(part[0], letter(part[0])), text(statement))


def _ways_to_bound_the_loss(learner: Learner | None) -> list[set[str]]:
    """The usual one first: a given M where β is written in it, and otherwise the learner's own."""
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
        "measures": bound.measures.phrase,
        "leastM": bound.least_m,
        "alwaysListed": is_the_papers(bound) or not builtin().holds(bound),
    }


def _quantity(quantity: Quantity) -> Data:
    usual = "0.1" if quantity.below_one else "1"
    return {
        "name": quantity.name,
        "letter": letter(quantity.name),
        "meaning": re.sub(r"kappa|lambda", lambda name: letter(name[0]), quantity.meaning),
        "allowed": quantity.allowed,
        "whole": quantity.whole,
        "belowOne": quantity.below_one,
        "start": str(quantity.default or _START.get(quantity.name, usual)),
    }
