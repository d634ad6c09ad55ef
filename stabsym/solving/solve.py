"""`solve` and `optimize`."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import sympy as sp

from stabsym.core.errors import InputError
from stabsym.core.keywords import switch
from stabsym.solving.advice import explained
from stabsym.solving.exact.answers import Answer, Outcome, Rank, answer
from stabsym.solving.exact.optimum import optimal_lambda
from stabsym.solving.posing import BoundChoice, ask, named_quantities
from stabsym.solving.question import OPTIMUM, Question
from stabsym.solving.solution import DEFAULT_DIGITS, Solution
from stabsym.theory.loading import Theory
from stabsym.theory.quantities import m
from stabsym.theory.records import Bound, Learner

if TYPE_CHECKING:
    from stabsym.solving.arrays.contest import Solutions

MAX_DIGITS = 1000


def solve(
    unknown: str,
    *,
    bound: BoundChoice = None,
    learner: str | Learner | None = None,
    beta: str | sp.Expr | None = None,
    loss: str | None = None,
    digits: int = DEFAULT_DIGITS,
    theory: Theory = None,
    floor: bool = False,
    all: bool = False,
    **quantities: Any,
) -> "Solution | Solutions":
    """Find one quantity, such as "m", "epsilon", "T" or "beta", from the others.

    The quantities are `m`, `epsilon`, `delta`, `lam` (or `alpha`), `kappa`, `M` (or `B`), and the
    learner's and the bound's own. Each is a number, text such as "1/3", an array, or a formula in the others
    such as "1/sqrt(m)"; a float means the decimal that it prints as. Scalars give a Solution, and arrays
    broadcast to Solutions. Without `bound`, every bound on the training gap that applies is tried.
    `theory` is a file of your own bounds and learners. `floor` also finds the m below which no bound can
    hold, and `all` prints every bound's answer.

    >>> solve("m", epsilon=0.1, delta=0.05, lam=0.1, kappa=1, M=1).value
    1152
    """
    if unknown == OPTIMUM:
        raise InputError("The optimal λ is found by optimize. Ask solve for a quantity.")
    given = named_quantities(quantities)
    return _run(ask(str(unknown), given, bound, learner, beta, loss, theory), given, digits, floor, all)


def optimize(
    *,
    norm: Any,
    bound: BoundChoice = None,
    learner: str | Learner | None = None,
    beta: str | sp.Expr | None = None,
    loss: str | None = None,
    digits: int = DEFAULT_DIGITS,
    theory: Theory = None,
    all: bool = False,
    **quantities: Any,
) -> "Solution | Solutions":
    """Find the λ that minimises λ·norm² + gap. The other arguments are those of `solve`.

    The risk is then at most that sum plus the training error of any function of that norm.
    """
    given = named_quantities({"norm": norm, **quantities})
    return _run(ask(OPTIMUM, given, bound, learner, beta, loss, theory), given, digits, False, all)


def solve_one(
    question: Question, given: Mapping[str, object], digits: int, floor: bool = False, shows_all: bool = False
) -> Solution:
    if not isinstance(digits, int) or not 1 <= digits <= MAX_DIGITS:
        raise InputError(f"digits is {digits!r}. Give a whole number from 1 to {MAX_DIGITS}.")
    for name, value in (("floor", floor), ("all", shows_all)):
        if value not in (True, False):
            raise InputError(f"{name} is {value!r}. Give True or False.")
    if floor and question.variable != m:
        raise InputError(f"A floor is a sample size. Solve for m, or leave out {switch('floor')}.")
    values = question.read(given)
    answers = tuple(_answer(question, bound, values, digits) for bound in question.bounds)
    solution = Solution(question, values, answers, digits, shows_all)
    if question.checked_at_answer and solution.best.safe and not solution.best.always:
        question.require_attainable(values, Fraction(solution.best.safe))
    return _with_floor(solution) if floor else solution


def _with_floor(solution: Solution) -> Solution:
    from stabsym.solving.floors.admissible import NoFloor
    from stabsym.solving.floors.search import find_floor  # SciPy would slow every command.

    try:
        return replace(solution, floor=find_floor(solution.question, solution.values))
    except NoFloor as reason:
        return replace(solution, no_floor=str(reason))


def _answer(question: Question, bound: Bound, values: dict[sp.Symbol, Fraction], digits: int) -> Answer:
    if breach := question.breach(bound, values):
        return Answer(bound, Rank(Outcome.INAPPLICABLE), reason=breach)
    if question.unknown == OPTIMUM:
        return optimal_lambda(question, bound, values, digits)
    return explained(question, answer(question, bound, values, digits), values)


def _run(
    question: Question, given: dict[str, object], digits: int, floor: bool, shows_all: bool
) -> "Solution | Solutions":
    if not any(isinstance(v, list | tuple | range) or getattr(v, "ndim", 0) for v in given.values()):
        return solve_one(question, given, digits, floor, shows_all)
    if floor:
        raise InputError(
            "A floor is for one question at a time. Give single values, or leave out floor=True."
        )
    from stabsym.solving.arrays.contest import solve_arrays  # NumPy would slow every scalar command.

    return solve_arrays(question, given, lambda one, values: _answer(question, one, values, DEFAULT_DIGITS))
