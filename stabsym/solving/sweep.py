"""A table of certified answers, one row for each combination of the listed values."""

import io
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from stabsym.core.document import Columns, Document, Items, Paragraph
from stabsym.core.errors import InputError
from stabsym.core.files import write_rows
from stabsym.core.notation import letter
from stabsym.core.result import Progress, Result, silent
from stabsym.solving.exact.answers import Estimate
from stabsym.solving.question import Direction, Question, flag
from stabsym.solving.schedules import formulas_among
from stabsym.solving.solution import Solution, shown_value
from stabsym.theory.records import Bound

MAX_ROWS = 10_000
_FEW_ROWS = 3
"""Up to this many, searching each row is quicker than deriving the arrays' formulas."""


@dataclass(frozen=True, eq=False)
class Sweep(Result):
    """The answers for lists of values on the command line."""

    solutions: tuple[Solution, ...]
    varying: tuple[str, ...]
    """The names of the quantities that have several values."""

    @property
    def command(self) -> tuple[str, ...]:  # type: ignore[override]
        words = list(self.solutions[0].command)
        for name in self.varying if words else ():
            values = dict.fromkeys(solution.given[name] for solution in self.solutions)
            words[words.index(flag(name)) + 1] = ",".join(values)
        return tuple(words)

    @property
    def assumptions(self) -> tuple[str, ...]:
        """The assumptions of every row's answer."""
        return tuple(dict.fromkeys(each for solution in self.solutions for each in solution.assumptions))

    @property
    def _floor_column(self) -> list[str]:
        return ["floor"] if self.solutions[0].band else []

    def rows(self) -> list[list[str]]:
        """Return the header and the rows, as shown."""
        names = [*self.varying, self.solutions[0].question.variable.name, *self._floor_column]
        return [[*map(letter, names), "bound", ""]] + [
            [
                *(s.given[name] for name in self.varying),
                shown_value(s.best),
                *_floor_cell(s, ","),
                s.bound,
                _remark(s),
            ]
            for s in self.solutions
        ]

    def to_dict(self) -> dict[str, Any]:
        return {"rows": [solution.to_dict() for solution in self.solutions]}

    def to_csv(self) -> str:
        """Write the best answer, each bound's own and the best's trust, all rounded to the safe side."""
        first = self.solutions[0]
        competitors = list(dict.fromkeys(answer.bound for s in self.solutions for answer in s.answers))
        rivals = {
            a.bound: first.trust_of(a) for a in first.answers if a.bound not in first.question.contenders
        }
        # Programs know a named bound's column by its name alone.
        names = [rivals[b].flagged(b.name) if b in rivals else b.name for b in competitors]
        header = [*first.given, first.question.variable.name, "bound", "until", "vacuous", "reason"]
        rows: list[list[object]] = [[*header, *names, "trust", "direction", *self._floor_column]]
        for s in self.solutions:
            own = {
                a.bound: a.safe if a.window is None else f"{a.window[0]} to {a.window[1]}" for a in s.answers
            }
            best = [s.best.safe, s.bound, s.window and s.window[1], str(s.vacuous).lower(), s.reason]
            rows.append(
                [*s.given.values(), *best, *map(own.get, competitors), s.trust, s.direction, *_floor_cell(s)]
            )
        sheet = io.StringIO()
        write_rows(sheet, rows)
        return sheet.getvalue()

    def describe(self) -> Document:
        rows = self.rows()
        yield Columns(rows, right=range(len(rows[0]) - 2))
        yield Paragraph(*dict.fromkeys(note for each in self.solutions for note in _notes(each)), wrap=False)
        yield Items("Assumes", self.assumptions, wrap=False)


def _floor_cell(solution: Solution, style: str = "") -> list[str]:
    if solution.floor:
        return [format(solution.floor.value, style)]
    return ["none" if style else ""] if solution.no_floor else []


def _notes(solution: Solution) -> list[str]:
    return [*solution.notes, *([str(solution.band)] if solution.no_floor else [])]


def _remark(solution: Solution) -> str:
    largest = "or less" if solution.best.safe and solution.best.direction is Direction.LARGEST else ""
    trust = "" if solution.trust.is_checked else str(solution.trust)
    remarks = [largest, trust, *solution.remarks(solution.best)]
    return "; ".join(filter(None, dict.fromkeys(remarks)))


def tabulate(
    asking: Callable[[Mapping[str, object]], Question],
    solving: Callable[..., Solution],
    lists: Mapping[str, Sequence[str]],
    progress: Progress = silent,
) -> Sweep:
    """Answer every combination of the listed values.

    `asking` poses the question for a row, and rows with the same schedules share one. Arrays estimate all
    their answers at once, and `solving`, which is `solve_one`, then gives each row its exact digits.
    """
    total = math.prod(map(len, lists.values()))
    if total > MAX_ROWS:
        raise InputError(
            f"The lists give {total:,} rows, and the limit is {MAX_ROWS:,}. Use arrays from Python."
        )
    rows = [dict(zip(lists, values, strict=True)) for values in product(*lists.values())]
    groups: dict[object, tuple[Question, list[int]]] = {}
    for place, row in enumerate(rows):
        if (schedules := tuple(formulas_among(row).items())) not in groups:
            groups[schedules] = asking(row), []
        groups[schedules][0].read(row)  # Bad input should not wait for the rows before it.
        groups[schedules][1].append(place)
    found: dict[int, Solution] = {}
    for question, places in groups.values():
        for place, estimates in zip(
            places, _estimates(question, [rows[each] for each in places]), strict=True
        ):
            progress("Solving", len(found), total)
            found[place] = solving(question, rows[place], estimates=estimates)
    solutions = [found[place] for place in range(total)]
    return Sweep(tuple(solutions), tuple(name for name, values in lists.items() if len(values) > 1))


def _estimates(question: Question, rows: list[dict[str, str]]) -> list[dict[Bound, Estimate]]:
    if len(rows) <= _FEW_ROWS:
        return [{} for _ in rows]
    from stabsym.solving.arrays.solutions import estimates  # NumPy would slow a short table.

    return estimates(question, {name: [row[name] for row in rows] for name in rows[0]})
