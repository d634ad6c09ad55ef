"""Advice for a target that is out of reach or an answer that is vacuous, and notes on gaps that never vanish.

A number is advised only once it is certain that, with it, the question has an answer that says something.
"""

import math
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

import sympy as sp

from stabsym.core.errors import InputError
from stabsym.core.intervals import EVERYTHING, GUARD_BITS, Interval, Unsure, enclose, fraction
from stabsym.core.notation import letter, text
from stabsym.core.numbers import DOWN, UP, rounded, written
from stabsym.solving.exact.answers import Answer, Outcome, answer, target
from stabsym.solving.exact.search import MAX_EXPONENT, Inequality, Integers, Undecided
from stabsym.solving.question import OPTIMUM, PosedBound, Question, Values
from stabsym.theory.quantities import delta, epsilon, lam, m

USUAL_DELTA = Fraction(1, 20)
_FAR = 10**9
"""At 10 to this power, a gap is as good as at its limit."""
_AT_LIMIT = Fraction(10) ** 300
"""Stands for the place of a least gap that is only a limit."""
_ROOM = Fraction(11, 10)
"""An ε is advised this many times above the least gap, at which the answer would be extreme."""


def explained(question: Question, found: Answer, values: Values) -> Answer:
    """Give an answer that missed the target its reason, its cure and the least gap, by which it is ranked."""
    if found.outcome not in (Outcome.UNDECIDED, Outcome.OUT_OF_REACH):
        return found
    posed, variable = question.posed(found.bound), question.variable
    inequality, name = target(posed, values), letter(variable.name)
    if found.undecided:
        return replace(found, reason=_why_undecided(inequality))
    if variable == epsilon:
        return replace(
            found, reason="The gap is undefined at these values, or above 1e+1000000. Check the formulas."
        )
    if "epsilon" in question.scheduled:
        return replace(found, reason=f"At no admissible {name} is the gap at most ε. Change its schedule.")
    gap = inequality.excess + epsilon
    place, least = _smallest_gap(inequality, gap)
    if least is EVERYTHING:
        conditions = "".join(f", with {text(limit.stated)}" for limit in posed.limits)
        reason = f"At no {name} in sight is the gap defined, and β 0 or more{conditions}. Check the formulas."
        if not conditions and posed.signed:
            raise InputError(reason)
        return replace(found, reason=reason)
    finding = f"At no admissible {name} does the gap get down to ε."
    if variable in (m, lam) and not posed.limits and _is_admissible_far_out(inequality):
        limit = _limit(inequality, gap)
        finding = f"As {name} grows the gap {_trend(limit)}"
        if 0 <= limit.a and limit.b <= least.b:
            finding, place, least = f"{finding}.", _AT_LIMIT, limit
        else:
            finding += ", and it never gets down to ε."
    cures = _cures(posed, values, place, least)
    return replace(found, reason=f"{finding} {cures}", rank=found.rank._replace(score=float(least.b)))


def _cures(posed: PosedBound, values: Values, place: Fraction, least: Interval) -> str:
    """Say what to raise, given the least gap in sight and the value of the unknown that has it."""
    cures, variable = [], posed.question.variable
    with suppress(Unsure):
        larger = Fraction(rounded(fraction(least.b) * (1 if variable == delta else _ROOM), 3, UP))
        if _is_useful(posed, {**values, epsilon: larger}, is_met=place != _AT_LIMIT):
            cures.append(f"ε to {written(larger)}")
    size = m in values and _lasting_size(posed, {**values, variable: place})
    if size and size > values[m]:
        cures.append(f"m to {size:,}")
    if variable == m and "alpha" in posed.question.given:
        cures.append("α")
    if not cures:
        return "Make the learner more stable."
    opening = f"For δ = {written(place)}, raise" if variable == delta else "Raise"
    return f"{opening} {', or '.join(cures)}."


def _is_useful(posed: PosedBound, values: Values, is_met: bool) -> bool:
    """Whether the answer would not be vacuous. With `is_met`, some value is known to meet the target."""
    question, inequality = posed.question, target(posed, values)
    if question.vacuous_from.free_symbols <= {question.variable, *values}:
        lowest = 1 if isinstance(inequality.grid, Integers) else inequality.grid.power_of_ten(-MAX_EXPONENT)
        with suppress(Unsure):
            anywhere = inequality.at(lowest, inequality.grid.power_of_ten(MAX_EXPONENT), GUARD_BITS)
            room = anywhere(question.vacuous_from - epsilon)
            if room.b <= 0 or (room.a > 0 and is_met and not question.checked_at_answer):
                return bool(room.a > 0)
    found = answer(posed, values, 15)
    if found.safe is None or found.vacuous:
        return False
    at_answer = {**values, question.variable: Fraction(found.value or 1)}
    return not any(each.breach(at_answer) for each in question.checked_at_answer)


def cure(question: Question, values: Values) -> str:
    """Name a change to the question after which a vacuous answer says something."""
    limit = _vacuous_from(question, values)
    if question.unknown == OPTIMUM:
        return "Raise m, or lower the norm N."
    if question.unknown == "epsilon":
        if (tenth := usual_epsilon(question, values)) is None:
            return "Raise m."
        return _size_for(question, {**values, epsilon: tenth}, f"ε = {written(tenth)}")
    if question.unknown == "delta" and not (limit and values.get(epsilon, 0) >= limit):
        return _size_for(question, {**values, delta: USUAL_DELTA}, f"δ = {written(USUAL_DELTA)}")
    return f"Ask for an ε below {written(Fraction(rounded(limit, 4, DOWN))) if limit else 'that'}."


def usual_epsilon(question: Question, values: Values) -> Fraction | None:
    """Return a target for a question that has none: a tenth of the least gap that is vacuous."""
    limit = _vacuous_from(question, values)
    return limit and Fraction(rounded(limit / 10, 2, DOWN))


def _vacuous_from(question: Question, values: Values) -> Fraction | None:
    if not question.vacuous_from.free_symbols <= values.keys():
        return None
    try:
        known = question.vacuous_from
        return values[known] if isinstance(known, sp.Symbol) else fraction(enclose(known, values).a)
    except Unsure:
        return None


def _size_for(question: Question, values: Values, target: str) -> str:
    sizes = {
        size: bound
        for bound in reversed(question.contenders)
        if (size := _lasting_size(question.posed(bound), values)) is not None
    }
    if not sizes:
        return f"No sample size reaches {target}. Make the learner more stable."
    return f"Reaching {target} takes m = {min(sizes):,}, by {sizes[min(sizes)].name}."


def _why_undecided(inequality: Inequality) -> str:
    variable = inequality.variable
    tried = f"To try one {variable} at a time, give it and solve for ε."
    if variable not in (epsilon, delta) and not _has_tail(inequality):
        limit = _limit(inequality, inequality.excess)
        if limit.b < 0:
            return f"It takes {variable} beyond 1e+{MAX_EXPONENT}, the limit, if any does. Raise ε or δ."
        if limit.a > 0:
            return f"The search ends at {variable} = 1e+{MAX_EXPONENT}, where the gap has not yet passed ε."
        return (
            f"The gap's course as {variable} grows cannot be bounded, so no answer can be certified. {tried}"
        )
    return (
        "The gap stays too close to ε, or its formula cancels too finely, for an answer to be certified. "
        f"Raise ε a little, or simplify the formula. {tried if variable != epsilon else ''}".rstrip()
    )


def convergence_notes(question: Question, values: Values) -> list[str]:
    """Name the bounds whose gap does not tend to 0, where a quantity follows m."""
    following = [each.formula.has(m) for each in question.schedules if each.quantity.symbol != epsilon]
    if "m" in question.scheduled or not ("alpha" in question.given or any(following)):
        return []
    fixed = {symbol: value for symbol, value in {delta: USUAL_DELTA, **values}.items() if symbol != m}
    trends: dict[str, list[str]] = {}
    for bound in question.bounds:
        gap = question.posed(bound).gap
        if gap.free_symbols <= {m, *fixed} and (limit := _limit_in_m(gap, tuple(fixed.items()))).a > 0:
            trend = "grows without limit" if _diverges(limit) else "levels off above 0"
            trends.setdefault(trend, []).append(bound.name)
    setting = "On this schedule" if any(following) else "At fixed α"
    return [
        f"{setting}, {', '.join(names)} never converge{'' if names[1:] else 's'}: as m grows the gap {trend}."
        for trend, names in trends.items()
    ]


@lru_cache(maxsize=256)
def _limit_in_m(gap: sp.Expr, values: tuple[tuple[sp.Symbol, Fraction], ...]) -> Interval:
    inequality = Inequality(gap, m, Integers(), dict(values))
    return _limit(inequality, inequality.excess)


def _has_tail(inequality: Inequality) -> bool:
    try:
        inequality.tail()
    except Undecided:
        return False
    return True


def _limit(inequality: Inequality, expression: sp.Expr) -> Interval:
    try:
        return inequality.beyond(_FAR)(expression)
    except Unsure:
        return EVERYTHING


def _is_admissible_far_out(inequality: Inequality) -> bool:
    try:
        return all(inequality.beyond(_FAR).signed(guard).a >= 0 for guard in inequality.guards)
    except Unsure:
        return False


def _diverges(limit: Interval) -> bool:
    return bool(limit.b == math.inf)


def _trend(limit: Interval) -> str:
    if limit.a == -math.inf:
        return "is undefined"
    return "grows without limit" if _diverges(limit) else f"levels off at {_upward(limit)}"


def _value(inequality: Inequality, gap: sp.Expr, index: int) -> Interval:
    enclose = inequality.at(index, index)
    try:
        return EVERYTHING if any(enclose(guard).a < 0 for guard in inequality.guards) else enclose(gap)
    except Unsure:
        return EVERYTHING


def _smallest_gap(inequality: Inequality, gap: sp.Expr) -> tuple[Fraction, Interval]:
    """Return the place and size of the least gap, among two points a decade. A δ above 0.05 is of no use."""
    grid = inequality.grid
    decades = [grid.power_of_ten(k) for k in range(0 if isinstance(grid, Integers) else -12, 25)]
    points = [low + (high - low) * step // 9 for low, high in pairwise(decades) for step in (0, 2)]
    if inequality.variable == delta:
        usual = grid.power_of_ten(-2) + grid.power_of_ten(1) * 4 // 9  # The index of 5·10⁻².
        points = [usual, *(index for index in points if index < usual)]
    gaps = {index: _value(inequality, gap, index) for index in points[inequality.variable == m :]}
    place = min(gaps, key=lambda index: gaps[index].b)
    return grid.exact(place) or Fraction(1), gaps[place]


def _lasting_size(posed: PosedBound, values: Values) -> int | None:
    """Return the m from which the target is met for good, with the unknown fixed as in `values`."""
    if m not in values:
        return None
    others = {symbol: value for symbol, value in values.items() if symbol != m}
    question = posed.question
    asked = replace(question, unknown="m", given=question.given - {"m"} | {question.unknown}).posed(
        posed.bound
    )
    if any(isinstance(limit.resolved, sp.Eq) for limit in asked.limits):
        return None
    inequality = target(asked, others)
    try:
        start, for_good = inequality.tail()
        failing = inequality.find(False, start, posed.bound.least_m) if for_good else None
    except Undecided:
        return None
    return None if failing is None else failing + 1


def _upward(value: Interval) -> str:
    """Write four digits, rounded up."""
    if value is EVERYTHING:
        return "undefined"
    try:
        short = rounded(fraction(value.b), 4, UP)
    except Unsure:
        return "about 0" if abs(value).b < 1 else "an astronomical size"
    return f"{short:f}" if 0 <= short.adjusted() < 6 else f"{short:g}"
