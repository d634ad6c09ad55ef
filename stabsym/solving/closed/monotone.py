"""Whether a gap falls or rises with the unknown. Bisection needs that, and it is checked, never assumed.

The gap's shape settles most cases. Z3 gets the derivative of the rest.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import sympy as sp

from stabsym.core.errors import InputError
from stabsym.core.intervals import Unsure, enclose, slack
from stabsym.core.sums import BENDS
from stabsym.proof.derivation import Derivation
from stabsym.solving.closed.forms import Auxiliary
from stabsym.solving.question import UNKNOWNS, Direction, PosedBound
from stabsym.solving.signs import Trend, may_be_negative, on_domain, trend
from stabsym.theory.quantities import LEVELS, beta_fewer, m
from stabsym.theory.records import Bound
from stabsym.theory.setting import begin

levels = Auxiliary("levels", nonnegative=True)
"""Stands for LEVELS where it is computed from the bits of m."""
_scale = Auxiliary("m_beta", positive=True)
_SECONDS = 5


@dataclass(frozen=True)
class Monotone:
    """Where the `limits` hold and the gap is at most ε, both stay so in the `direction` of the answer.

    In m there is one exception: the gap may rise just past a power of two. From m = 3 each peak is lower,
    so a gap that is at most ε at m and at the next two peaks stays there for good.
    """

    direction: Direction
    limits: tuple[sp.Rel, ...]


def with_levels(expression: sp.Expr) -> sp.Expr:
    """Replace ⌈log₂ m⌉ by the symbol `levels`."""
    return expression.xreplace({LEVELS: levels})


@lru_cache(maxsize=256)
def monotone(posed: PosedBound) -> Monotone | None:
    """Show that the gap moves one way with the unknown, or return None."""
    question = posed.question
    variable, excess = question.variable, posed.excess
    limits = [limit.resolved for limit in posed.limits]
    known = [each.resolved for each in posed.preconditions if not each.resolved.is_Equality]
    known += [each.domain for each in question.quantities.values() if each.whole]
    sides = {trend(slack(limit), variable, known) for limit in limits}
    for formula in posed.signed:
        # Bisection stops where the gap is ε, before it is negative. A gap that is just β keeps β's guard.
        if not formula.has(variable) or (formula == posed.gap and may_be_negative(posed.bound.gap)):
            continue
        for factor in (each for each in sp.Mul.make_args(formula) if not on_domain(each).is_nonnegative):
            # It is enough that its base is positive. Bisection then starts from an end where that holds.
            limits.append(sp.Gt(base := factor.as_base_exp()[0], 0, evaluate=False))
            way = trend(base, variable, known)
            sides.add(way if way is None or variable.name in UNKNOWNS else Trend.STAYS)
    shown = trend(excess, variable, [*limits, *known])
    for wanted, direction in ((Trend.FALLS, Direction.LEAST), (Trend.RISES, Direction.LARGEST)):
        if variable.name in UNKNOWNS and direction is Direction.LARGEST:
            break
        if sides <= {Trend(-wanted), Trend.STAYS} and (
            shown in (wanted, Trend.STAYS)
            or (shown is None and _is_proved(_simplest(posed), variable, wanted, tuple(limits)))
        ):
            return Monotone(direction, tuple(limits))
    return None


def at_usual_rate(bound: Bound) -> sp.Expr:
    """Return the gap for any β that is proportional to 1/m."""
    return bound.gap.xreplace(dict.fromkeys((beta_fewer, *bound.stabilities), _scale / m))


def derive_trend(
    name: str,
    gap: sp.Expr,
    variable: sp.Symbol = m,
    wanted: Trend = Trend.FALLS,
    limits: Sequence[sp.Rel] = (),
) -> Derivation:
    """Derive, for Z3 to check, that the gap's slope has one sign and that each of its peaks is lower."""
    word = wanted.name.lower()
    usual = ", when β is proportional to 1/m" if gap.has(_scale) else ""
    d = begin(f"{name}-{word}", f"The gap of {name} {word} with {variable}{usual}")
    steps = Auxiliary("log_m", positive=True)
    d.glossary |= {
        _scale: "mβ, which does not depend on m",
        steps: "⌈log₂ m⌉, constant between powers of two",
    }
    gap = gap.xreplace({LEVELS: steps}) if variable == m else gap
    known = [d.assume(limit, "A condition.") for limit in limits]
    if variable == m:
        known.append(d.assume(m >= 2, "The first step, from m = 1, is evaluated directly."))
    claim = (sp.Le if wanted is Trend.FALLS else sp.Ge)(sp.diff(gap, variable), 0, evaluate=False)
    slope = d.show(claim, *known, why=f"This is the derivative in {variable}.")
    if gap.has(steps):
        peak = sp.Implies((m >= 3) & (steps >= 2), gap.xreplace({m: 2 * m - 1, steps: steps + 1}) <= gap)
        d.show(sp.And(claim, peak), slope, d.show(peak, why="After the peak at m, the next is at 2m − 1."))
    return d


def _simplest(posed: PosedBound) -> sp.Expr:
    """Return a formula with the trend of the excess. Z3 is quicker with one symbol for mβ."""
    question, bound = posed.question, posed.bound
    taken = {symbol: question.resolved(value) for symbol, value in posed.provided.items()}
    scaled = {m * taken.pop(symbol) for symbol in (beta_fewer, *bound.stabilities) if bound.gap.has(symbol)}
    others = (taken.get(symbol, question.resolved(symbol)) for symbol in bound.gap.free_symbols - {m})
    is_usual = len(scaled) == 1 and not sp.Tuple(*scaled, *others).has(m) and min(scaled).is_positive
    if question.variable == m and is_usual and "epsilon" not in question.scheduled:
        return at_usual_rate(bound)
    return posed.excess


def _is_seen_to_turn(gap: sp.Expr, variable: sp.Symbol, wanted: Trend) -> bool:
    """Whether the gap surely moves against `wanted`, at one ordinary setting of its other symbols."""
    values = {each: Fraction(2 if each == m else "1/2") for each in gap.free_symbols}
    places = (Fraction(10) ** (k if variable == m else -k) for k in (1, 9))
    try:
        low, high = (enclose(gap, values | {variable: place}) for place in sorted(places))
    except Unsure:
        return False
    return bool(low.b < high.a if wanted is Trend.FALLS else high.b < low.a)


@lru_cache(maxsize=256)
def _is_proved(gap: sp.Expr, variable: sp.Symbol, wanted: Trend, limits: tuple[sp.Rel, ...]) -> bool:
    from stabsym.proof.checker import Checker, Status  # Z3 would slow every command.

    bends = gap.atoms(*BENDS) - {LEVELS}
    if any(bend.has(variable) for bend in bends):
        return False
    if not (limits or gap.has(LEVELS)) and _is_seen_to_turn(gap, variable, wanted):
        return False  # Z3 can spend all its time in finding that.
    try:
        return (
            Checker(_SECONDS).check(derive_trend("gap", gap, variable, wanted, limits)).status
            is Status.PROVED
        )
    except InputError:
        return False
