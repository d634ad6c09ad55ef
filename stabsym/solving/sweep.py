"""A table of certified answers, one row for each combination of the listed values."""

import io
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from stabsym.core import markdown
from stabsym.core.errors import InputError
from stabsym.core.greek import letter
from stabsym.core.result import Progress, Result, silent
from stabsym.core.spreadsheet import write_rows
from stabsym.core.terminal import columns, section
from stabsym.solving.question import Direction, Question, flag
from stabsym.solving.schedules import formulas_among
from stabsym.solving.solution import Solution, shown_value

MAX_ROWS = 10_000


@dataclass(frozen=True, eq=False)
class Table(Result):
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
        """Those of every row's answer."""
        return tuple(dict.fromkeys(each for solution in self.solutions for each in solution.assumptions))

    @property
    def _floor_column(self) -> list[str]:
        return ["floor"] if self.solutions[0].band else []

    def rows(self) -> list[list[str]]:
        """The header and the rows, as shown."""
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
        """The best answer, each bound's own, and what the best rests on. All are rounded to the safe side."""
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

    def __str__(self) -> str:
        notes = "\n".join(dict.fromkeys(note for solution in self.solutions for note in _notes(solution)))
        table = columns(self.rows(), right=range(len(self.rows()[0]) - 2))
        return "\n\n".join(filter(None, [table, notes, section("Assumes", self.assumptions)]))

    def _repr_markdown_(self) -> str:
        header, *rows = ([markdown.words(cell) for cell in row] for row in self.rows())
        return "\n\n".join(
            [markdown.table(header, rows), markdown.words(f"Assumes: {' '.join(self.assumptions)}")]
        )


def _floor_cell(solution: Solution, style: str = "") -> list[str]:
    if solution.floor:
        return [format(solution.floor.value, style)]
    return ["none" if style else ""] if solution.no_floor else []


def _notes(solution: Solution) -> list[str]:
    return [*solution.notes, *([str(solution.band)] if solution.no_floor else [])]


def _remark(solution: Solution) -> str:
    largest = "or less" if solution.best.safe and solution.best.direction is Direction.LARGEST else ""
    trust = "" if solution.trust.is_checked else str(solution.trust)
    remarks = [largest, trust, *solution.remark(solution.best).split("; ")]
    return "; ".join(filter(None, dict.fromkeys(remarks)))


def tabulate(
    asking: Callable[[Mapping[str, object]], Question],
    solving: Callable[[Question, Mapping[str, object]], Solution],
    lists: Mapping[str, Sequence[str]],
    progress: Progress = silent,
) -> Table:
    """`asking` gives the question for a row. Rows with the same schedules share one."""
    total = math.prod(map(len, lists.values()))
    if total > MAX_ROWS:
        raise InputError(
            f"The lists give {total:,} rows, and the limit is {MAX_ROWS:,}. Use arrays from Python."
        )
    questions: dict[object, Question] = {}
    rows = []
    for values in product(*lists.values()):
        row = dict(zip(lists, values, strict=True))
        if (schedules := tuple(formulas_among(row).items())) not in questions:
            questions[schedules] = asking(row)
        questions[schedules].read(row)  # Bad input should not wait for the rows before it.
        rows.append((questions[schedules], row))
    solutions: list[Solution] = []
    for question, row in rows:
        progress("Solving", len(solutions), total)
        solutions.append(solving(question, row))
    return Table(tuple(solutions), tuple(name for name, values in lists.items() if len(values) > 1))
