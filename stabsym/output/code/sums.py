"""Exported helpers that bound a sum from above or below, in doubles and with no intervals.

A helper cuts the terms into blocks that grow away from both ends. Taylor's theorem bounds a block by a
derivative at its two ends, which is enough where that derivative is shown to move one way.
"""

from collections.abc import Iterator
from functools import lru_cache

import sympy as sp

from stabsym.core.sums import BENDS, Sum, centre, separated, size, taylor
from stabsym.output.code.languages import LANGUAGES, code, helper_name, identifier
from stabsym.output.code.roundoff import Bounded, padded
from stabsym.solving.closed.forms import Auxiliary
from stabsym.solving.signs import loses_digits, trend

_SINGLES = {4: 64, 2: 512, 0: 4096}
"""By the rule's order: the terms at each end that are added singly. Blocks grow by one part in so many."""
_MOST_TERMS = 10**6
"""Where no derivative is shown to move one way, a helper adds every term, and gives up past this many."""
_SLIP = "2.3e-16"
"""The rounding of one addition."""
_TERM_ROUNDINGS = 50
_EXACT = 10**15
"""Whole numbers up to this are exact in doubles."""
_NAMES = sp.symbols("first last low high size centre block total slip", real=True, cls=Auxiliary)
_first, _last, _low, _high, _size, _centre, _block, _total, _slip = _NAMES


def helpers(formulas: sp.Basic, language: str) -> Iterator[str]:
    """Define the function behind each bounded sum in some formulas."""
    yield from dict.fromkeys(_helper(each, language) for each in sp.ordered(formulas.atoms(Bounded)))


def _helper(bounded: Bounded, language: str) -> str:
    """Write a function that adds up `side` times the terms, rounding up, and undoes the sign at the end."""
    syntax, (total, side) = LANGUAGES[language], bounded.args
    slots = [
        Auxiliary(f"given_{k + 1}", real=True, positive=each.is_positive or None)
        for k, each in enumerate(total.parameters)
    ]
    start = total.first if total.first.is_Integer else sp.S.One if total.first.is_positive else _first
    held, sign = Sum(total.args[0], start, _last, *slots), "" if side > 0 else "-"
    first, last, low, _, count, _, block, added, slip = (identifier(name, language) for name in _NAMES)
    unbounded = syntax.give.format(sign + syntax.infinity)
    limits, step = _step(held, side, unbounded, language)
    step += [
        syntax.assign.format(added, f"{added} + {block}"),
        syntax.assign.format(slip, code(_slip + _TERM_ROUNDINGS * abs(_block) + abs(_total), language)),
        syntax.assign.format(low, f"{low} + {count}"),
    ]
    loop = syntax.block(syntax.loop.format(f"{low} <= {last}"), *step)
    return syntax.define(
        helper_name(bounded),
        [first, last, *(identifier(slot, language) for slot in slots)],
        f"{syntax.comment} A number {'above' if side > 0 else 'below'} a sum, or infinite if none is found.",
        syntax.unless([code(each, language) for each in limits], unbounded),
        syntax.let.format(added, "0.0"),
        syntax.let.format(slip, "0.0"),
        syntax.let.format(low, first),
        *syntax.attempt([loop], unbounded),
        syntax.unless([f"{slip} < {syntax.infinity}"], unbounded),
        syntax.give.format(f"{sign}({added} + {_SLIP} * {slip})"),
    )


def _step(total: Sum, side: sp.Integer, unbounded: str, language: str) -> tuple[list[sp.Rel], list[str]]:
    """Return the limits on the ends, and the lines that choose the next block and bound its sum."""
    syntax, t = LANGUAGES[language], total.index
    term = padded(side * total.term, (t,))
    # Padding must not carry a divisor past 0.
    divisors = {each.base for each in total.term.atoms(sp.Pow) if not each.exp.is_positive}
    margins = [
        -padded(each, (t,)) * padded(-each, (t,)) for each in sp.ordered(divisors) if loses_digits(each)
    ]

    def written(name: sp.Symbol, value: sp.Expr, template: str = syntax.let) -> str:
        return template.format(identifier(name, language), code(value, language))

    def checked(*places: sp.Symbol) -> list[str]:
        checks = [f"{code(each.xreplace({t: at}), language)} > 0" for each in margins for at in places]
        return [syntax.unless(checks, unbounded)] if checks else []

    single = [*checked(_low), written(_block, term.xreplace({t: _low}))]
    if (found := _rule(total, side, term)) is None:
        return [_last - _first < _MOST_TERMS, abs(_last) < _EXACT], [written(_size, sp.S.One), *single]
    singles, rule = found
    # Past 2^53 a block must be long enough to move the index.
    length = 1 + sp.Min(_low - _first, _last - _low, evaluate=False) / singles + abs(_low) / _EXACT
    low, count = (identifier(name, language) for name in (_low, _size))
    several = [
        written(_high, _low + _size - 1),
        *([written(_centre, (_low + _high) / 2)] if rule.has(_centre) else []),
        *checked(_high),
        written(_block, rule, syntax.assign),
    ]
    return [abs(_last) + abs(_first) < _EXACT**10], [
        syntax.let.format(count, f"({low} + {syntax.prefix}floor({code(length, language)})) - {low}"),
        *single,
        syntax.block(syntax.when.format(f"{count} > 1"), *several),
    ]


def _rule(total: Sum, side: sp.Integer, term: sp.Expr) -> tuple[int, sp.Expr] | None:
    """Return the single terms and the upper bound on a block, by the best rule that is shown to be safe."""
    t = total.index

    def worst(value: sp.Expr) -> sp.Expr:
        return sp.Max(value.xreplace({t: _low}), value.xreplace({t: _high}), evaluate=False)

    for order in (4, 2) if not total.term.has(*BENDS) else ():
        parts = [(side * factor, part, taylor(part, t, order)) for factor, part in separated(total)]
        if all(rule.order == order and _is_steady(total, rule.derivative, order) for _, _, rule in parts):
            block = size * term.xreplace({t: centre})
            for factor, part, rule in parts:
                bend = sp.factor(rule.main - size * part.xreplace({t: centre}))
                block += factor * bend + rule.weight * worst(factor * sp.factor(rule.derivative))
            return _SINGLES[order], block.xreplace({size: _size, centre: _centre})
    return (_SINGLES[0], _size * worst(term)) if _is_steady(total, total.term, 0) else None


@lru_cache(maxsize=256)
def _is_steady(total: Sum, value: sp.Expr, order: int) -> bool:
    """Whether a value is shown to be finite and to move one way with the index, past the single terms."""
    if not total.first.is_Integer:
        return not value.has(total.index)
    t, start, past = total.index, total.first + _SINGLES[order], sp.Dummy(nonnegative=True)
    factors = (each.as_base_exp() for each in sp.Mul.make_args(sp.powsimp(value)) if each.has(t))
    if all(base.is_positive and not base.has(t) and not power.diff(t).has(t) for base, power in factors):
        return True  # As in q^t, for a q on either side of 1.
    varying = sp.factor(value).as_independent(t, as_Add=False)[1]
    base, power = varying.as_base_exp()
    if not power.has(t) and base.subs(t, start + past).is_positive:
        varying = base  # As in t^p, for a p of either sign.
    if trend(varying.subs(t, start + past), past) is not None:
        return True
    if varying.has(*BENDS):
        return False
    later = {sp.log(t): sp.log(start) + sp.Dummy(nonnegative=True)} if start > 0 else {}
    top, bottom = (
        sp.expand(each.xreplace(later | {t: start + past}))
        for each in sp.fraction(sp.factor(varying.diff(t)))
    )
    coefficients = top.as_poly(*sp.ordered(top.free_symbols)) if top.free_symbols else None
    terms = (
        coefficients.coeffs() if coefficients and all(s.is_nonnegative for s in top.free_symbols) else [top]
    )
    signs = [all(each.is_nonnegative for each in terms), all(each.is_nonpositive for each in terms)]
    return bool(
        any(signs) and (bottom.is_positive or bottom.is_negative) and varying.subs(t, start + past).is_real
    )
