"""What would help, when the best answer says nothing."""

from fractions import Fraction

import sympy as sp

from stabsym.core.intervals import Unsure, enclose, fraction
from stabsym.core.numbers import written
from stabsym.core.rounding import DOWN, rounded
from stabsym.solving.exact.shortfall import USUAL_DELTA, lasting_size
from stabsym.solving.question import OPTIMUM, Question, Values
from stabsym.theory.quantities import delta, epsilon


def cure(question: Question, values: Values) -> str:
    """For a vacuous answer: a change to the question after which it is not."""
    limit = _vacuous_from(question, values)
    if question.unknown == OPTIMUM:
        return "Raise m, or lower the norm N."
    if question.unknown == "epsilon":
        if limit is None:
            return "Raise m."
        tenth = Fraction(rounded(limit / 10, 2, DOWN))
        return _size_for(question, {**values, epsilon: tenth}, f"ε = {written(tenth)}, a tenth of that,")
    if question.unknown == "delta" and not (limit and values.get(epsilon, 0) >= limit):
        return _size_for(question, {**values, delta: USUAL_DELTA}, f"δ = {written(USUAL_DELTA)}")
    return f"Ask for an ε below {written(Fraction(rounded(limit, 4, DOWN))) if limit else 'that'}."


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
        if (size := lasting_size(question, bound, values)) is not None
    }
    if not sizes:
        return f"No sample size reaches {target.rstrip(',')}. Make the learner more stable."
    return f"Reaching {target} takes m = {min(sizes):,}, by {sizes[min(sizes)].name}."
