"""A self-contained function for an unknown, in Python, C, JavaScript or R."""

import math
import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace

import sympy as sp

from stabsym import __version__
from stabsym.core.errors import InputError, printable
from stabsym.core.intervals import slack
from stabsym.core.notation import VERY_LONG, abbreviated
from stabsym.core.sums import Sum
from stabsym.output.code.languages import HELPER, LANGUAGES, Language, code, identifier
from stabsym.output.code.roundoff import DECADES, Bounded, degrees, padded
from stabsym.output.code.sums import helpers
from stabsym.solving.closed.forms import Auxiliary, ClosedForm
from stabsym.solving.closed.monotone import Monotone, monotone
from stabsym.solving.question import OPTIMUM, Direction, PosedBound, Question, Role
from stabsym.solving.signs import loses_digits
from stabsym.theory.quantities import LEVELS, M, Quantity, delta, epsilon, lam, m

MARGIN = "1e-13"
"""ε shrinks by this share first. That is hundreds of roundings, and sound even where ε − c cancels."""
SMALLEST, LARGEST, SMALLEST_DELTA = "1e-30", "1e30", "1e-100"
"""The range of each argument, and of a search."""


def function_source(posed: PosedBound, form: ClosedForm | None, language: str) -> str:
    """Write the function under a comment that says what it assumes. It bisects unless `form` is safe."""
    syntax, method = LANGUAGES[language], _method(posed, form)
    comment = "\n".join(f"{syntax.comment} {line}" for line in _header(posed, method))
    definitions = "\n\n".join(_definitions(posed, method, language)).replace(HELPER, f"{_name(posed)}_sum_")
    return "\n".join(filter(None, [comment, syntax.preamble, definitions]))


def _name(posed: PosedBound) -> str:
    return re.sub(r"\W", "_", f"stabsym_{posed.bound.name}_{posed.question.unknown}", flags=re.ASCII)


def _method(posed: PosedBound, form: ClosedForm | None) -> ClosedForm | Monotone:
    """Choose between a closed form and bisection. Raise InputError if neither is safe."""
    question, name, unknown = posed.question, posed.bound.name, posed.question.variable
    if question.unknown == OPTIMUM:
        if form is None or form.equation is not None or posed.guards or posed.gap.has(Sum):
            raise InputError(f"The optimal λ of {name} has no closed form to export. Use stabsym optimize.")
        return form
    if form and unknown == epsilon:
        return replace(form, expression=_safe_gap(posed))
    if form and not posed.guards:
        # A closed form would lose the same digits as its gap, and only a gap can be padded.
        return _with_bounded_sums(posed, form) or Monotone(form.direction, ())
    # A δ or λ that meets the target is a true answer by itself. Any other unknown is read as a threshold.
    if unknown in (delta, lam) and not posed.guards:
        return Monotone(Direction.LEAST, ())
    if unknown != epsilon and (shown := monotone(posed)):
        return shown
    raise InputError(
        f"This gap of {name} is not known to move one way as {unknown} grows, so a simple function "
        "could be too optimistic. Export the formula for epsilon, or use stabsym solve."
    )


def _with_bounded_sums(posed: PosedBound, form: ClosedForm) -> ClosedForm | None:
    """Return the closed form of the padded gap, if all that is padded is sums, each to one side."""
    if not loses_digits(posed.gap):
        return form
    safe = _safe_gap(posed)
    sums = {bounded.args[0]: bounded for bounded in safe.atoms(Bounded)}
    if posed.question.loss_bound.has(Sum) or not sums or safe != posed.gap.xreplace(sums):
        return None
    where = {name: value.xreplace(sums) for name, value in form.where.items()}
    expression, condition = form.expression.xreplace(sums), form.condition.xreplace(sums)
    return replace(form, expression=expression, condition=condition, where=where)


def _cautious(question: Question, condition: sp.Rel) -> sp.Rel:
    """Tighten a condition that holds a sum or a rounding, so that doubles cannot meet it by mistake."""
    kinds = (Sum, sp.ceiling, sp.floor)
    if not condition.xreplace({LEVELS: m}).has(*kinds):
        return condition
    strict = isinstance(condition, sp.Lt | sp.Gt)
    return (sp.Lt if strict else sp.Le)(padded(-slack(condition), _whole(question), kinds), 0, evaluate=False)


def _whole(question: Question) -> tuple[sp.Symbol, ...]:
    return tuple(quantity.symbol for quantity in question.quantities.values() if quantity.whole)


def _definitions(posed: PosedBound, method: ClosedForm | Monotone, language: str) -> Iterator[str]:
    """Yield the helpers and then the function. They hold no text of a user's but identifiers."""
    question, unknown, syntax = posed.question, posed.question.variable, LANGUAGES[language]
    name, needed = _name(posed), question.needed() - {unknown.name}
    inputs = [quantity for quantity in question.quantities.values() if quantity.name in needed]
    arguments = [identifier(quantity.symbol, language) for quantity in inputs]
    worked = (
        sp.Tuple(method.expression, method.condition).xreplace(method.where)
        if isinstance(method, ClosedForm)
        else posed.gap
    )
    decades, without_overflow = _room(question.resolved(worked), unknown, language)

    checks = [_in_range(quantity, posed.bound.least_m, language) for quantity in inputs]
    given = (each.resolved for each in posed.preconditions if each.role is not Role.SIZE)
    conditions = [_cautious(question, each) for each in given if each.free_symbols]
    at_answer = [_cautious(question, each.resolved) for each in question.checked_at_answer]
    if isinstance(method, Monotone):
        method = replace(method, limits=tuple(_cautious(question, each) for each in method.limits))
    computed = [worked] if isinstance(method, ClosedForm) else [_safe_gap(posed), *method.limits]
    yield from helpers(sp.Tuple(*computed, *conditions, *at_answer), language)
    checks += [[code(condition, language)] for condition in conditions]
    body = [syntax.unless(check, syntax.invalid) for check in (*checks, without_overflow) if check]
    # A schedule that follows ε or δ must see it as it was given.
    followed = {symbol for each in question.schedules for symbol in each.formula.free_symbols}
    for symbol, share in ((epsilon, MARGIN), (delta, "1e-15")):
        if symbol.name in needed and symbol not in followed:
            body.append(syntax.assign.format(symbol, f"{symbol} * (1 - {share})"))

    if isinstance(method, ClosedForm):
        steps = _closed(question, method, language)
        may_overflow = any(not power.exp.is_Rational for power in worked.atoms(sp.Pow, sp.exp))
        body += syntax.attempt(steps, syntax.invalid) if may_overflow and unknown != delta else steps
    else:
        others = [argument for argument in arguments if argument != epsilon.name or epsilon in followed]
        yield syntax.define(
            f"{name}_gap", [identifier(unknown, language), *others], *_gap(posed, method, language)
        )
        target = f"epsilon * (1 - {MARGIN})" if epsilon in followed else "epsilon"
        holds_at = f"{name}_gap({', '.join(['{}', *others])}) <= {target}"
        climbs = any(total.last.has(unknown) for total in posed.gap.atoms(Sum))
        body += _bisection(syntax, question, method.direction, holds_at, decades, climbs)
    if attainable := [code(each, language) for each in at_answer]:
        yield syntax.define(f"{name}_root", arguments, *body)
        root = identifier(unknown, language)
        body = [
            syntax.let.format(root, f"{name}_root({', '.join(arguments)})"),
            syntax.unless([f"{root} > 0", f"{root} < {syntax.infinity}"], syntax.give.format(root)),
            syntax.unless(attainable, syntax.invalid),
            syntax.give.format(root),
        ]
    yield syntax.define(name, arguments, *body)


def _room(formula: sp.Basic, unknown: sp.Symbol, language: str) -> tuple[int, list[str]]:
    """Return the decades that a search may cover, and the check under which the formula cannot overflow."""
    powers = degrees(formula)
    own = powers.pop(unknown, 0)
    decades = min(_decades(unknown), int(DECADES / 2 / max(own, 1)))
    room = DECADES - powers.pop(sp.Integer(10), 0) - own * decades
    if sum(power * _decades(symbol) for symbol, power in powers.items()) <= room:
        return decades, []
    size = sp.Add(*(power * sp.Abs(sp.log(symbol), evaluate=False) for symbol, power in powers.items()))
    return decades, [f"{code(size, language)} < {math.floor(room * math.log(10))}"]


def _decades(symbol: sp.Symbol) -> int:
    return -round(math.log10(float(SMALLEST_DELTA if symbol == delta else SMALLEST)))


def _safe_gap(posed: PosedBound) -> sp.Expr:
    return padded(posed.gap, _whole(posed.question)) if loses_digits(posed.gap) else posed.gap_in_loss_bound


def _header(posed: PosedBound, method: ClosedForm | Monotone) -> list[str]:
    question, bound, learner, trust = posed.question, posed.bound, posed.learner, posed.standing.trust
    least = method.direction is Direction.LEAST
    paragraphs = [
        f"{'' if least else 'The largest '}{question.unknown} from the bound {bound.name}"
        f"{f', for {learner.name}' if learner else ''}. Written by stabsym {__version__}. "
        f"Source: {bound.source}. Trust: {trust}; {trust.phrase}.",
        *(f"Here {each.quantity.name} = {each.written}." for each in question.schedules),
        f"It bounds {bound.measures.phrase}. It rounds to the safe side, by about {MARGIN} of epsilon, so an "
        f"exact tie is not met. It returns {'infinity' if least else '0'} if no value in its range meets "
        "the target. A gap that reaches M or the loss of predicting 0 is vacuous, as is a delta of 1. "
        "It assumes:",
        *(f"- {assumption}" for assumption in question.assumptions()),
    ]
    if isinstance(method, Monotone) and question.variable == lam and not monotone(posed):
        paragraphs.insert(
            1, "The bound holds at the value returned. It is not known to hold at every larger one."
        )
    if posed.gap.has(Sum):
        paragraphs.insert(1, "Each sum is bounded on the safe side, in blocks, which can cost more digits.")
    # A backslash, or its trigraph, at the end of a C comment would swallow the next line.
    lines = (line for each in paragraphs for line in textwrap.wrap(printable(" ".join(each.split())), 96))
    return [line.replace("??/", "?/").rstrip("\\ ") for line in lines]


def _gap(posed: PosedBound, search: Monotone, language: str) -> list[str]:
    """Write the body of a function for the gap, which is infinite where a condition fails."""
    syntax, gap = LANGUAGES[language], _safe_gap(posed)
    never = syntax.give.format(syntax.infinity)
    steps = _prelude(posed.question, sp.Tuple(gap, *search.limits), language)
    steps += [syntax.unless([code(limit, language)], never) for limit in search.limits]
    parts, value = _in_parts(gap, language)
    steps += [*parts, syntax.give.format(value)]
    return syntax.attempt(steps, never)


def _in_parts(formula: sp.Expr, language: str) -> tuple[list[str], str]:
    """Return lines that work out the repeated parts of a very long formula, and the code for the rest."""
    short, where = abbreviated(formula, VERY_LONG)
    ours = {name: Auxiliary(f"{name}_0", positive=True) for name in where}
    lines = [
        LANGUAGES[language].let.format(identifier(ours[name], language), code(value.xreplace(ours), language))
        for name, value in reversed(where.items())
    ]
    return lines, code(short.xreplace(ours), language)


def _in_range(quantity: Quantity, least_m: int, language: str) -> list[str]:
    name = identifier(quantity.symbol, language)
    if quantity.below_one:
        return [f"{name} >= {SMALLEST_DELTA}", f"{name} < 1"]
    low = least_m if quantity.symbol == m else 1 if quantity.whole else SMALLEST
    return [f"{name} >= {low}", f"{name} <= {LARGEST}"]


def _power_of_two(syntax: Language, size: str, counting: bool) -> list[str]:
    """Define `peak`, the least power of two that is at least `size`, and if `counting` its exponent."""
    start, step = [syntax.let.format("peak", "1.0")], [syntax.assign.format("peak", "2 * peak")]
    if counting:
        start.append(syntax.let.format("levels", "0.0"))
        step.append(syntax.assign.format("levels", "levels + 1"))
    return [*start, syntax.block(syntax.loop.format(f"peak < {size}"), *step)]


def _prelude(question: Question, parts: sp.Basic, language: str) -> list[str]:
    lines = _power_of_two(LANGUAGES[language], "m", counting=True) if parts.has(LEVELS) else []
    if parts.has(M) and question.loss_bound != M:
        lines.append(LANGUAGES[language].let.format("M", code(question.loss_bound, language)))
    return lines


def _closed(question: Question, form: ClosedForm, language: str) -> list[str]:
    syntax, least = LANGUAGES[language], form.direction is Direction.LEAST
    never = syntax.give.format(syntax.infinity if least else "0.0")
    lines = _prelude(question, sp.Tuple(form.expression, form.condition, *form.where.values()), language)
    lines += [
        syntax.let.format(identifier(n, language), code(value, language)) for n, value in form.where.items()
    ]
    if form.condition is not sp.true:
        lines.append(syntax.unless([code(form.condition, language)], never))
    parts, value = _in_parts(form.expression, language)
    lines += [*parts, syntax.let.format("answer", f"({value}) * (1 {'+' if least else '-'} {MARGIN})")]
    whole = question.quantities[question.variable.name].whole
    if least:
        # A δ that underflows must not become 0.
        lowest = question.bounds[0].least_m if question.variable == m else 1 if whole else "1e-300"
        lines.append(syntax.unless([f"answer < {syntax.infinity}"], never))
        if question.variable == epsilon:
            lines.append(syntax.unless(["answer >= 0"], never))
        lines.append(syntax.block(syntax.when.format(f"answer < {lowest}"), syntax.give.format(lowest)))
    else:
        lines.append(syntax.unless(["answer >= 0"], never))
        lines.append(syntax.block(syntax.when.format(f"answer > {LARGEST}"), syntax.give.format(LARGEST)))
    rounding = syntax.prefix + (syntax.ceiling if least else "floor")
    return [*lines, syntax.give.format(f"{rounding}(answer)" if whole else "answer")]


def _bisection(
    syntax: Language, question: Question, direction: Direction, holds_at: str, decades: int, climbs: bool
) -> list[str]:
    """Write a bisection. One end always meets the target, so stopping early is safe.

    One that `climbs` comes from below, since a long sum is slow.
    """
    unknown, least = question.variable, direction is Direction.LEAST
    good, bad = ("high", "low") if least else ("low", "high")
    points, more = ["middle"], [f"high - low > {MARGIN} * high"]
    if question.quantities[unknown.name].whole:
        first = question.bounds[0].least_m if unknown == m else 1
        low, high = f"{first - least}.0", f"1e{decades}"
        more.append("high - low > 1")
        step = [syntax.let.format("middle", f"{syntax.prefix}floor((low + high) / 2)")]
        if climbs:
            short = syntax.assign.format("middle", "2 * low + 1")
            step.append(syntax.block(syntax.when.format("middle > 2 * low + 1"), short))
    else:
        low, high = f"1e-{decades}", "1.0" if unknown == delta else f"1e{decades}"
        step = [syntax.let.format("middle", f"{syntax.prefix}sqrt(low * high)")]
    if unknown == m:
        points += ["peak + 1", "2 * peak + 1"]
        step.append(f"{syntax.comment} A gap can rise just past a power of two, and later peaks are lower.")
        step += _power_of_two(syntax, "middle", counting=False)
    step += [
        syntax.let.format("holds", syntax.truth.format(syntax.both.join(map(holds_at.format, points)))),
        syntax.block(syntax.when.format("holds"), syntax.assign.format(good, "middle")),
        syntax.unless(["holds"], syntax.assign.format(bad, "middle")),
    ]
    return [
        syntax.let.format("low", low),
        syntax.let.format("high", high),
        syntax.unless([holds_at.format(good)], syntax.give.format(syntax.infinity if least else "0.0")),
        syntax.block(syntax.loop.format(syntax.both.join(more)), *step),
        syntax.give.format(good),
    ]
