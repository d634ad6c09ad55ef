"""The tangents and laws of exp and log, which Z3 cannot find alone. Nothing here is on trust."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain

import sympy as sp

from stabsym.proof.derivation import Derivation, Step

_start, _step, _end = sp.symbols("a h b", real=True)
_old, _new = sp.symbols("U V", positive=True)


def _begin(name: str, title: str) -> Derivation:
    d = Derivation(name, title)
    d.routine = True
    return d


@cache
def of_exp() -> Derivation:
    d = _begin("exp-tangent", "exp lies above its tangents")
    d.glossary |= {_start: "any number", _step: "any step"}
    line = d.show(sp.exp(_step) >= 1 + _step)
    product = d.identity(sp.exp(_start + _step), sp.exp(_start) * sp.exp(_step))
    d.show(sp.exp(_start + _step) >= sp.exp(_start) * (1 + _step), line, product)
    return d


@cache
def of_log() -> Derivation:
    d = _begin("log-tangent", "log lies below its tangents")
    d.glossary |= {_old: "any positive number", _new: "any other"}
    line = d.show(sp.log(_new / _old) <= _new / _old - 1)
    quotient = d.identity(sp.log(_new / _old), sp.log(_new) - sp.log(_old))
    d.show(_old * (sp.log(_new) - sp.log(_old)) <= _new - _old, line, quotient)
    return d


@cache
def _of_one_term() -> Derivation:
    d = _begin("term-tangent", "The tangent of log, between two multiples of exponentials")
    d.glossary |= {_start: "any exponent", _end: "any other"}
    first, second = _new * sp.exp(_start), _old * sp.exp(_end)
    line = d.recall(of_log(), where={_old: first, _new: second})
    change = _end - _start - sp.log(_new) + sp.log(_old)
    d.show(first * change <= second - first, line, d.identity(sp.log(second) - sp.log(first), change))
    return d


def _terms(count: int) -> list[tuple[sp.Symbol, ...]]:
    """Return, for each term of a sum of exponentials, its weight, its exponent and another exponent."""
    return [
        (sp.Symbol(f"w_{i}", positive=True), *sp.symbols(f"a_{i} b_{i}", real=True))
        for i in range(1, count + 1)
    ]


@cache
def of_log_sum(count: int) -> Derivation:
    d = _begin(f"log-sum-tangent-{count}", f"The log of a sum of {count} exponentials is convex")
    terms = _terms(count)
    for w, a, b in terms:
        d.glossary |= {w: "any positive weight", a: "any exponent", b: "any other"}
    old, new = sp.Add(*(w * sp.exp(a) for w, a, _ in terms)), sp.Add(*(w * sp.exp(b) for w, _, b in terms))
    steps = [d.recall(_of_one_term(), where={_start: a, _end: b, _old: old, _new: new}) for _, a, b in terms]
    change = sp.log(new) - sp.log(old)
    d.show(change * old >= sp.Add(*(w * sp.exp(a) * (b - a) for w, a, b in terms)), *steps)
    return d


@cache
def _shifting(count: int) -> Derivation:
    d = _begin(f"log-sum-shift-{count}", f"Taking a factor out of the log of {count} exponentials")
    terms = [(w, a) for w, a, _ in _terms(count)]
    d.glossary[_step] = "any exponent"
    whole, rest = (sp.Add(*(w * sp.exp(a - shift) for w, a in terms)) for shift in (0, _step))
    split = d.identity(sp.log(sp.exp(_step) * rest), _step + sp.log(rest))
    same = d.identity(sp.exp(_step) * rest, whole)
    d.show(split.statement.xreplace({same.statement.lhs: whole}), split, same)
    return d


def _shifts(formula: sp.Expr) -> Iterator[tuple[Derivation, dict[sp.Symbol, sp.Expr]]]:
    """Yield the lemma that takes the largest exponential out of each log of a sum of them, and its values."""
    for logarithm in sp.ordered(formula.atoms(sp.log)):
        terms = _exponentials(logarithm.args[0], *sp.Tuple(*logarithm.atoms(sp.exp)).free_symbols)
        largest = (a for _, a in terms if a != 0 and all((a - other).is_nonnegative for _, other in terms))
        if (exponent := next(largest, None)) is not None:
            symbols = chain(*((w, a) for w, a, _ in _terms(len(terms))))
            yield _shifting(len(terms)), dict(zip(symbols, chain(*terms), strict=True)) | {_step: exponent}


def without_overflow(formula: sp.Expr) -> sp.Expr:
    """Write log(1 + exp(r)) as r + log(1 + exp(−r)), which can be evaluated however large r is."""
    sides = ((each.xreplace(where) for each in lemma.conclusion.args) for lemma, where in _shifts(formula))
    return formula.xreplace(dict(map(tuple, sides)))


def recall_without_overflow(d: Derivation, formula: sp.Expr) -> list[Step]:
    """Recall that each rewriting in `without_overflow` keeps the value."""
    return [d.recall(lemma, where=where) for lemma, where in _shifts(formula)]


def recall_exp(d: Derivation, start: sp.Expr, end: sp.Expr) -> Step:
    """Recall that exp(end) lies above the tangent at `start`."""
    return d.recall(of_exp(), where={_start: start, _step: end - start})


def recall_for(d: Derivation, formula: sp.Expr, u: sp.Symbol, v: sp.Symbol) -> Iterator[Step]:
    """Recall the tangent, from u to v, of each exp and log in a formula."""
    if not formula.has(u):
        return
    inner: Sequence[sp.Expr] = formula.args
    if isinstance(formula, sp.exp):
        yield recall_exp(d, inner[0], inner[0].xreplace({u: v}))
    elif isinstance(formula, sp.log) and (terms := _exponentials(inner[0], u)):
        values = ((weight, exponent, exponent.xreplace({u: v})) for weight, exponent in terms)
        where = dict(zip(chain(*_terms(len(terms))), chain(*values), strict=True))
        yield d.recall(of_log_sum(len(terms)), where=where)
        inner = [exponent for _, exponent in terms]
    elif isinstance(formula, sp.log):
        ends = inner[0], inner[0].xreplace({u: v})
        yield from (d.recall(of_log(), where={_old: a, _new: b}) for a, b in (ends, ends[::-1]))
    for part in sp.ordered(inner):
        yield from recall_for(d, part, u, v)


def _exponentials(total: sp.Expr, *moving: sp.Symbol) -> list[tuple[sp.Expr, sp.Expr]]:
    """List the weight and exponent of each term of a sum, if each is a constant or a multiple of one exp."""
    found = []
    for term in sp.ordered(sp.Add.make_args(total)):
        weight, power = term.as_independent(*moving, as_Add=False)
        if not weight.is_positive or not (power == 1 or isinstance(power, sp.exp)):
            return []
        found.append((weight, sp.S.Zero if power == 1 else power.args[0]))
    return found
