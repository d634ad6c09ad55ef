"""What a formula's shape alone shows: its sign, whether it rises or falls, and where it may cancel."""

from collections.abc import Collection, Iterable, Iterator
from enum import IntEnum
from functools import cache, lru_cache, reduce

import sympy as sp

from stabsym.core.intervals import slack
from stabsym.core.rewriting import less_one
from stabsym.core.sums import BENDS, Sum
from stabsym.theory.quantities import LEVELS, beta, beta_fewer, beta_h, delta, m

_MAX_OPERATIONS = 30
_DEPTH = sp.log(1 / delta)
_ANY_POWER = (-sp.oo, sp.oo)
_HUGE = sp.Float(1e30)
_LEVELS, _ODDS = sp.Dummy(nonnegative=True), sp.Dummy(positive=True)


class Trend(IntEnum):
    """How a formula moves as a variable grows. Neither FALLS nor RISES is strict."""

    FALLS = -1
    STAYS = 0
    RISES = 1


@lru_cache(maxsize=4096)
def on_domain(formula: sp.Expr, whole: frozenset[sp.Symbol] = frozenset()) -> sp.Expr:
    """Rewrite a formula in symbols whose signs say that 0 < δ < 1, and that m and the `whole` are ≥ 1."""
    counts = {symbol: 1 + _more(symbol) for symbol in (m, *whole)}
    inside = formula.xreplace(
        counts | {LEVELS: _LEVELS, 1 - delta: _ODDS / (1 + _ODDS), delta: 1 / (1 + _ODDS)}
    )
    return inside.replace(lambda part: isinstance(part, sp.log), sp.expand_log)


@cache
def _more(_: sp.Symbol) -> sp.Dummy:
    return sp.Dummy(nonnegative=True)


@lru_cache(maxsize=4096)
def _is_plainly_positive(part: sp.Expr) -> bool:
    """Whether a formula is built from positive parts. On a long one this is far quicker than SymPy."""
    if part.is_Add or part.is_Mul:
        return all(map(_is_plainly_positive, part.args))
    if isinstance(part, sp.Max):
        return any(map(_is_plainly_positive, part.args))
    if part.is_Pow and part.exp.is_Rational:
        return _is_plainly_positive(part.base)
    return part == _DEPTH or bool(part.is_Atom and part.is_positive)


@lru_cache(maxsize=256)
def unsigned_divisors(formula: sp.Expr) -> tuple[sp.Expr, ...]:
    """Return the divisors that may change sign, each written to be positive on the right side of its pole.

    A gap such as β/(1 − β) means nothing past its pole. The right side is that of a tiny β. Failing that, it
    is that of a huge m for an even power, and otherwise the side on which the divisor is positive.
    """
    found = []
    for power in sp.ordered(formula.atoms(sp.Pow)):
        if not (power.exp.is_Integer and power.exp < 0) or _is_plainly_positive(power.base):
            continue
        if power.base.is_positive or (value := on_domain(power.base)).is_nonnegative or value.is_nonpositive:
            continue
        limit = dict.fromkeys((beta, beta_fewer, beta_h), 1 / _HUGE)
        limit |= {m: _HUGE} if power.exp.is_even else {}
        found.append(-power.base if power.base.xreplace(limit).is_negative else power.base)
    return tuple(found)


@lru_cache(maxsize=256)
def may_be_negative(formula: sp.Expr) -> bool:
    """Whether the shape leaves it open that a formula is below 0 somewhere that it is defined."""
    if (
        _is_plainly_positive(formula)
        or formula.is_nonnegative
        or (formula.is_Pow and not formula.exp.is_integer)
    ):
        return False
    by_parts = isinstance(formula, sp.Add | sp.Mul | sp.Min | sp.Max)
    if by_parts and not any(map(may_be_negative, formula.args)):
        return False
    return not on_domain(formula).is_nonnegative


@lru_cache(maxsize=256)
def ends_at_one(formula: sp.Expr) -> bool:
    """Whether δ enters only by ln(1/δ), which is negative past 1. A search for δ then ends there."""
    if formula == delta or not formula.has(delta):
        return bool(formula != delta)
    return formula == _DEPTH or all(map(ends_at_one, formula.args))


def loses_digits(formula: sp.Expr) -> bool:
    """Whether a formula, evaluated in doubles, can be off by far more than a few roundings."""
    return any(True for _ in fragile_parts(formula))


def fragile_parts(part: sp.Basic) -> Iterator[sp.Expr]:
    """Yield the parts whose error in doubles can be far more than a few roundings of their value."""
    if part.is_number or isinstance(part, sp.Rel):
        return
    if part.is_Add and (split := less_one(part)):
        # It is printed with expm1 and log1p, which do not cancel.
        inner = sp.Tuple(*split).replace(sp.log, lambda x: x - 1 if x.is_Add and 1 in x.args else sp.log(x))
        if not any(map(loses_digits, inner)):
            return
    if isinstance(part, sp.log) or (part.is_Add and not _is_plainly_positive(part)):
        terms = sp.Add.make_args(on_domain(part))
        if not (all(each.is_nonnegative for each in terms) or all(each.is_nonpositive for each in terms)):
            yield part
    elif isinstance(part, sp.ceiling | sp.floor | Sum):
        yield from [part] if part != LEVELS else []
    elif isinstance(part, sp.exp) or (part.is_Pow and not part.exp.is_Rational and not part.base.is_Symbol):
        yield part
    for each in part.args:
        yield from fragile_parts(each)


def trend(formula: sp.Expr, variable: sp.Symbol, known: Collection[sp.Rel] = ()) -> Trend | None:
    """Tell how a formula moves with a variable, where the `known` inequalities hold. None is "not shown"."""
    margins = [slack(each) for each in known]
    floors = [{each.gts: each.lts * (1 + sp.Dummy(nonnegative=True))} for each in known if _is_a_floor(each)]

    @cache
    def sign(part: sp.Expr) -> int | None:
        if part in margins or _is_plainly_positive(part):
            return 1
        for value in (
            on_domain(part),
            on_domain(reduce(lambda so_far, floor: so_far.xreplace(floor), floors, part)),
        ):
            if value.is_nonnegative or value.is_nonpositive:
                return 1 if value.is_nonnegative else -1
        return reduce(_times, map(sign, part.args)) if part.is_Mul else None

    def by_slope(factors: tuple[sp.Expr, ...]) -> int | None:
        """Find the trend of factors that pull both ways, as in log(m)/m, from their derivative."""
        if bent := [factor for factor in factors if factor.has(*BENDS)]:
            return _common(map(of, [*bent, sp.Mul(*(factor for factor in factors if factor not in bent))]))
        if sp.count_ops(sp.Mul(*factors)) > _MAX_OPERATIONS:
            return None
        slope = sp.factor(sp.together(sum(sp.diff(factor, variable) / factor for factor in factors)))
        return reduce(_times, (sign(part) or sign(_below_tangents(part)) for part in sp.Mul.make_args(slope)))

    def of_sum(total: Sum, factor: sp.Expr = sp.S.One) -> int | None:
        """Find the trend of a sum times a positive factor, from its terms and from its ends."""
        at = total.index if total.first.has(variable) else total.first + sp.Dummy(nonnegative=True)
        term = factor * total.at(at)
        terms = of(term)
        if terms is None and not term.has(*BENDS) and sp.count_ops(term) <= _MAX_OPERATIONS:
            terms = sign(sp.factor(sp.diff(term, variable)))
        gained = _common([of(total.last), _times(-1, of(total.first))])
        return _common([terms, gained and _times(sign(total), gained)])

    @cache
    def of(part: sp.Expr) -> int | None:
        if not part.has(variable):
            return 0
        match part:
            case sp.Symbol():
                return 1
            case sp.Add() | sp.Min() | sp.Max() | sp.log() | sp.exp() | sp.ceiling() | sp.floor():
                return _common(map(of, part.args))
            case Sum():
                return of_sum(part)
            case sp.Mul():
                constant, varying = part.as_independent(variable, as_Add=False)
                factors = sp.Mul.make_args(varying)
                if len(factors) == 1 or all(sign(factor) == 1 for factor in factors):
                    shown = _common(map(of, factors))
                    if shown is None and (total := next((f for f in factors if isinstance(f, Sum)), None)):
                        return _times(sign(constant), of_sum(total, varying / total))
                    return _times(
                        sign(constant), by_slope(factors) if shown is None and factors[1:] else shown
                    )
            case sp.Pow() if sign(part.base) == 1 and not part.exp.has(variable):
                return _times(sign(part.exp), of(part.base))
            case sp.Pow() if sign(part.base) == 1 and not part.base.has(variable):
                return _times(sign(part.base - 1), of(part.exp))
            case sp.Piecewise() if _is_continuous(part, variable):
                return _common(of(branch) for branch, _ in part.args)
        return None

    found = of(formula)
    if found is None:  # Multiplying out cancels m against 1/m.
        found = of(sp.expand_mul(formula, deep=False))
    if found is None:
        terms = sp.Add.make_args(formula)
        found = _common(_by_powers(each, variable) if of(each) is None else of(each) for each in terms)
    return None if found is None else Trend(found)


def _by_powers(term: sp.Expr, variable: sp.Symbol) -> int | None:
    """Find the trend of a term whose factors pull both ways, from how hard each can pull."""
    low, high = _elasticity(term, variable)
    return -1 if high <= 0 else 1 if low >= 0 else None


@lru_cache(maxsize=1024)
def _elasticity(part: sp.Expr, variable: sp.Symbol) -> tuple[sp.Expr, sp.Expr]:
    """Bound d ln(part)/d ln(variable) from both sides. Both are infinite unless `part` is 0 or more."""
    if not part.has(variable):
        return _ANY_POWER if may_be_negative(part) else (sp.S.Zero, sp.S.Zero)
    if part == variable:
        return sp.S.One, sp.S.One
    inner, scale = part.args, (sp.S.One, sp.S.One)
    match part:
        case sp.Pow(base=base, exp=sp.Rational() as power):
            inner, scale = (base,), (power, power)
        case sp.log(args=(sp.Add(args=(sp.S.One, *rest)),)):  # As x/(1 + x) ≤ ln(1 + x).
            inner, scale = tuple(rest), (sp.S.Zero, sp.S.One)
        case sp.Max(args=(sp.Rational() as least, sp.log(args=inner))) if least > 0:
            scale = sp.S.Zero, 1 / least
        case _ if not isinstance(part, sp.Add | sp.Mul | sp.Min | sp.Max):
            return _ANY_POWER
    lows, highs = zip(*(_elasticity(each, variable) for each in inner), strict=True)
    if _ANY_POWER[0] in lows:
        return _ANY_POWER
    ends = (sum(lows), sum(highs)) if part.is_Mul else (min(lows), max(highs))
    scaled = [end * factor for end in ends for factor in scale]
    return min(scaled), max(scaled)


def _below_tangents(part: sp.Expr) -> sp.Expr:
    """Return a formula without logarithms that takes every value that `part` does.

    For y ≥ 1, ln y is (y − 1)/(1 + w) for some w ≥ 0.
    """

    @cache
    def without(argument: sp.Expr) -> sp.Expr:
        excess = argument - 1
        return excess / (1 + sp.Dummy(nonnegative=True)) if excess.is_nonnegative else sp.log(argument)

    top, bottom = on_domain(part).replace(sp.log, without).as_numer_denom()
    return sp.expand(top) / bottom


def _is_a_floor(known: sp.Rel) -> bool:
    return bool(known.gts.is_Symbol and known.lts.is_positive and not known.lts.has(known.gts))


def _common(trends: Iterable[int | None]) -> int | None:
    moving = set(trends) - {0}
    return None if len(moving) > 1 else next(iter(moving), 0)


def _times(one: int | None, other: int | None) -> int | None:
    return None if one is None or other is None else one * other


def _is_continuous(cases: sp.Piecewise, variable: sp.Symbol) -> bool:
    """Whether the cases never switch as the variable moves, or are two branches that meet where they do."""
    (first, condition), *others = cases.args
    if not any(when.has(variable) for _, when in cases.args):
        return True
    if len(others) != 1 or others[0].cond is not sp.true or not isinstance(condition, sp.Rel):
        return False
    margin = condition.lhs - condition.rhs
    meetings = sp.solve(margin, variable) if margin.is_rational_function(variable) else []
    return len(meetings) == 1 and sp.cancel((first - others[0].expr).subs(variable, meetings[0])) == 0
