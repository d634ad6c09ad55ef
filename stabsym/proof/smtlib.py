"""SymPy statements as SMT-LIB polynomial arithmetic.

Each root, quotient, case split and transcendental term becomes a fresh variable with facts about it.
Outside its domain such a variable is left free, so an undefined term can never make a proof go through.

Where the simplest bounds on exp and log do not settle a step, the checker adds their `laws`. Then, wherever
Z3 still imagines a wrong value, it adds tangents and `Chords`.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations, pairwise, product

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean, BooleanAtom

from stabsym.core.errors import InputError
from stabsym.core.sums import Sum

_CONNECTIVES = {
    sp.And: "and",
    sp.Or: "or",
    sp.Not: "not",
    sp.Implies: "=>",
    sp.Equivalent: "=",
    sp.Xor: "xor",
}
_RELATIONS = {"==": "=", "!=": "distinct"}
_MAX_DEGREE = 200
_LARGEST = 10**1000


def enclosure(number: sp.Expr, digits: int) -> tuple[sp.Rational, sp.Rational]:
    """Return rationals on both sides of a real constant. Raise InputError if it is too large for that."""
    close = number.evalf(digits + 3)
    if abs(close) > _LARGEST:
        raise InputError(f"{number} is too large to check. Keep each constant below 1e+1000.")
    # Written out, exp(−10⁸) would have 43 million digits. The radius covers it.
    centre = sp.Rational(str(close)) if abs(close) * _LARGEST > 1 else sp.S.Zero
    radius = (abs(centre) + 1) / 10**digits
    return centre - radius, centre + radius


class Problem:
    """One question for a solver: it translates statements, and collects the declarations and facts needed."""

    def __init__(self) -> None:
        self.names: dict[sp.Symbol, str] = {}
        self.fresh: dict[sp.Expr, sp.Symbol] = {}
        self.opaque: dict[sp.Expr, sp.Symbol] = {}
        """Terms that are only bounded, not defined, by the facts."""
        self.facts: dict[sp.Symbol, list[str]] = {}
        self.defined: list[str] = []
        """What makes every translated term a real number."""

    def script(self, assertions: list[str], bare: bool = False) -> str:
        """Write the SMT-LIB script. If `bare`, it says of an exp or log of symbols only that exp is positive.

        Facts about a variable that nothing mentions are left out, since they only slow a solver.
        """
        lines = [*(() if bare else self._orderings()), *assertions]
        unknown = {variable for term, variable in self.opaque.items() if bare and not term.is_number}
        mentioned = _words(lines)
        # A variable's facts mention only variables that were made before it.
        for variable, facts in reversed(self.facts.items()):
            if self.names.get(variable) in mentioned:
                told = facts[: bool(variable.is_positive)] if variable in unknown else facts
                lines = [*told, *lines]
                mentioned |= _words(told)
        declarations = [f"(declare-const {name} Real)" for name in self.names.values() if name in mentioned]
        asserted = [f"(assert {line})" for line in dict.fromkeys(lines)]
        return "\n".join(["(set-logic QF_NRA)", *declarations, *asserted, "(check-sat)", ""])

    def statement(self, statement: Boolean) -> str:
        """Translate a statement into SMT-LIB, and note the facts about each fresh variable in it."""
        if isinstance(statement, BooleanAtom):
            return str(statement).lower()
        if type(statement) in _CONNECTIVES:
            parts = statement.args if isinstance(statement, sp.Implies) else sp.ordered(statement.args)
            return f"({_CONNECTIVES[type(statement)]} {' '.join(map(self.statement, parts))})"
        if not isinstance(statement, sp.Rel):
            raise InputError(f"Cannot check {statement}. Use comparisons joined by And, Or, Not and Implies.")
        return self._compare(self._pure(statement.lhs), statement.rel_op, self._pure(statement.rhs))

    def _compare(self, left: sp.Expr, relation: str, right: sp.Expr) -> str:
        # Only positive terms are left in denominators, so clearing them keeps the direction.
        (left_top, left_bottom), (right_top, right_bottom) = (sp.S(s).as_numer_denom() for s in (left, right))
        sides = self._term(left_top * right_bottom), self._term(right_top * left_bottom)
        return f"({_RELATIONS.get(relation, relation)} {' '.join(sides)})"

    def _term(self, term: sp.Expr) -> str:
        if term.is_Rational:
            size = f"{abs(term.p)}.0" if term.q == 1 else f"(/ {abs(term.p)}.0 {term.q}.0)"
            return f"(- {size})" if term < 0 else size
        if term.is_Symbol:
            if term not in self.names:
                # The number keeps names apart from each other and from SMT-LIB's own words.
                self.names[term] = f"v{len(self.names)}_{re.sub('[^A-Za-z0-9_]', '', term.name)}"
            return self.names[term]
        if term.is_Pow:
            return f"(* {' '.join([self._term(term.base)] * int(term.exp))})"
        return f"({'+' if term.is_Add else '*'} {' '.join(map(self._term, sp.ordered(term.args)))})"

    def _pure(self, term: sp.Expr) -> sp.Expr:
        """Rewrite a term as a polynomial over a positive denominator, with fresh variables for the rest."""
        if term.is_Rational or term.is_Symbol:
            return term
        if term.is_Add or term.is_Mul:
            return term.func(*map(self._pure, sp.ordered(term.args)))
        if term.is_Pow and term.exp.is_Rational and max(abs(term.exp.p), term.exp.q) <= _MAX_DEGREE:
            base = self._pure(term.base)
            root = base if term.exp.q == 1 else self._root(base, term.exp.q)
            return (
                root**term.exp.p if term.exp > 0 or _is_positive(root) else self._inverse(root) ** -term.exp.p
            )
        # SymPy writes (1/2)ⁿ as 2⁻ⁿ at times.
        if term.is_Pow and term.base.is_Rational and 0 < term.base < 1:
            term = sp.Pow(1 / term.base, -term.exp, evaluate=False)
        if term not in self.fresh:
            if isinstance(term, sp.Abs | sp.Min | sp.Max | sp.Piecewise):
                self._cases(term)
            elif isinstance(term, AppliedUndef):
                self._call(term)
            else:
                self._transcendental(term)
        return self.fresh[term]

    def _variable(self, key: object, kind: str, positive: bool = False) -> sp.Symbol:
        variable = self.fresh[key] = sp.Symbol(
            f"{kind}.{len(self.fresh)}", real=True, positive=positive or None
        )
        self.facts[variable] = [self._compare(variable, ">", 0)] if positive else []
        return variable

    def _where(self, variable: sp.Symbol, condition: str, *facts: str) -> None:
        self.defined.append(condition)
        self.facts[variable] += [f"(=> {condition} {fact})" for fact in facts]

    def _root(self, base: sp.Expr, order: int) -> sp.Symbol:
        if (base, order) not in self.fresh:
            root = self._variable((base, order), "root", _is_positive(base))
            power = self._compare(root**order, "==", base)
            if root.is_positive:
                self.facts[root].append(power)
            else:
                self._where(root, self._compare(base, ">=", 0), self._compare(root, ">=", 0), power)
        return self.fresh[base, order]

    def _inverse(self, base: sp.Expr) -> sp.Symbol:
        if (base, -1) not in self.fresh:
            inverse = self._variable((base, -1), "inverse")
            self._where(inverse, self._compare(base, "!=", 0), self._compare(inverse * base, "==", 1))
        return self.fresh[base, -1]

    def _cases(self, term: sp.Expr) -> None:
        if isinstance(term, sp.Piecewise):
            branches = [(self._pure(value), self.statement(condition)) for value, condition in term.args]
            variable, fact = self._variable(term, "case"), "true"
            for value, condition in reversed(branches):
                fact = f"(ite {condition} {self._compare(variable, '==', value)} {fact})"
            self.facts[variable].append(fact)
            return
        values = list(map(self._pure, sp.ordered(term.args)))
        if isinstance(term, sp.Abs):
            values.append(-values[0])
        is_positive = isinstance(term, sp.Max) and any(map(_is_positive, values))
        variable = self._variable(term, type(term).__name__.lower(), is_positive)
        self.facts[variable] += [
            self._compare(variable, "<=" if isinstance(term, sp.Min) else ">=", v) for v in values
        ]
        self.facts[variable].append(
            f"(or {' '.join(self._compare(variable, '==', value) for value in values)})"
        )

    def _call(self, term: AppliedUndef) -> None:
        """Make a variable for a term of an unknown sequence, which equals any other with the same index."""
        arguments = list(map(self._pure, term.args))
        earlier = [each for each in self.fresh if isinstance(each, term.func)]
        value = self._variable(term, term.name)
        self.facts[value] += [self._compare(value, ">=", 0)] if term.is_nonnegative else []
        for other in (each for each in earlier if not (each.args[0] - term.args[0]).is_nonzero):
            pairs = zip(arguments, map(self._pure, other.args), strict=True)
            same = " ".join(self._compare(ours, "==", theirs) for ours, theirs in pairs)
            self.facts[value].append(
                f"(=> (and true {same}) {self._compare(value, '==', self.fresh[other])})"
            )

    def _transcendental(self, term: sp.Expr) -> None:
        if term.is_number and not term.is_real:
            raise InputError(f"{term} is not a real number, so no step can use it.")
        known = isinstance(term, sp.log | sp.exp | sp.ceiling | sp.floor)
        argument = self._pure(term.args[0]) if known else term
        parts = list(map(self._pure, term.args)) if term.is_Pow and not term.is_number else []
        value = self.opaque[term] = self._variable(term, "term", isinstance(term, sp.exp))
        if term.is_number:
            low, high = enclosure(term, 12)
            self.facts[value] += [self._compare(low, "<", value), self._compare(value, "<", high)]
        elif isinstance(term, sp.log):
            upper = self._compare(value, "<=", argument - 1)
            lower = self._compare(value * argument, ">=", argument - 1)
            self._where(value, self._compare(argument, ">", 0), upper, lower)
        elif isinstance(term, sp.exp):
            self.facts[value].append(self._compare(value, ">=", 1 + argument))
        elif isinstance(term, sp.ceiling):
            self.facts[value] += [
                self._compare(value, ">=", argument),
                self._compare(value - 1, "<", argument),
                f"(=> {self._compare(argument, '>', 0)} {self._compare(value, '>=', 1)})",
            ]
        elif isinstance(term, sp.floor):
            self.facts[value] += [
                self._compare(value, "<=", argument),
                self._compare(value + 1, ">", argument),
                f"(=> {self._compare(argument, '>=', 0)} {self._compare(value, '>=', 0)})",
            ]
        elif isinstance(term, Sum) and term.is_nonnegative:
            self.facts[value].append(self._compare(value, ">" if term.is_positive else ">=", 0))
        elif parts:
            self.facts[value] += self._power_facts(parts[0], parts[1], value)

    def _power_facts(self, base: sp.Expr, exponent: sp.Expr, value: sp.Symbol) -> list[str]:
        """State a power's sign, and on which side of 1 it lies."""
        compare = self._compare
        real = f"(or {compare(base, '>', 0)} (and {compare(base, '==', 0)} {compare(exponent, '>=', 0)}))"
        facts = [f"(=> {compare(base, '>', 0)} {compare(value, '>', 0)})", compare(value, ">=", 0)]
        for of_base, of_exponent in product(("<=", ">="), repeat=2):
            side = compare(value, ">=" if of_base == of_exponent else "<=", 1)
            facts.append(f"(=> (and {compare(base, of_base, 1)} {compare(exponent, of_exponent, 0)}) {side})")
        return [f"(=> {real} {fact})" for fact in facts]

    def _orderings(self) -> Iterable[str]:
        """Yield the facts that log, exp, rounding and a fixed power are monotone."""
        for (one, first), (other, second) in combinations(self.opaque.items(), 2):
            if one.func == other.func and isinstance(one, sp.log | sp.exp):
                a, b = self._pure(one.args[0]), self._pure(other.args[0])
                same = " ".join(
                    f"(= {self._compare(a, r, b)} {self._compare(first, r, second)})" for r in "<>"
                )
                valid = [self._compare(x, ">", 0) for x in (a, b) if isinstance(one, sp.log)]
                yield f"(=> (and true true {' '.join(valid)}) (and {same}))"
            elif one.func == other.func and isinstance(one, sp.ceiling | sp.floor):
                a, b = self._pure(one.args[0]), self._pure(other.args[0])
                yield from (
                    f"(=> {self._compare(a, r, b)} {self._compare(first, r, second)})" for r in ("<=", ">=")
                )
            elif one.is_Pow and other.is_Pow and one.exp == other.exp and not one.exp.is_number:
                a, b, power = map(self._pure, (one.base, other.base, one.exp))
                positive = f"{self._compare(a, '>', 0)} {self._compare(b, '>', 0)}"
                rises = self._compare((a - b) * power * (first - second), ">=", 0)
                yield f"(=> (and {positive}) {rises})"


def _is_positive(term: sp.Expr) -> bool:
    """Whether a term is positive by its form alone, so that any denominator that SymPy clears is too."""
    if term.is_Add or term.is_Mul:
        return all(map(_is_positive, term.args))
    return _is_positive(term.base) if term.is_Pow else bool(term.is_positive)


def _words(lines: list[str]) -> set[str]:
    return set(re.findall(r"\w+", " ".join(lines)))


_DIGITS = 12
_LARGEST_EXPONENT = 200


def laws(terms: Iterable[sp.Expr]) -> Iterator[Boolean]:
    """Yield the laws of these exp and log terms: for products, for inverses, and simple bounds on each."""
    known = list(terms)
    logarithms, powers = ([term for term in known if isinstance(term, kind)] for kind in (sp.log, sp.exp))
    for logarithm in logarithms:
        (x,) = logarithm.args
        factors = [part.as_base_exp() for part in sp.Mul.make_args(sp.factor(x))]
        if all(base.is_extended_positive is not False for base, _ in factors):
            split = sp.Add(*(exponent * sp.expand_log(sp.log(base)) for base, exponent in factors))
            yield sp.Implies(sp.And(*(base > 0 for base, _ in factors)), _equal(logarithm, split))
        if not x.is_number:
            yield sp.Implies(x > 0, sp.Ge((x - 1) * (logarithm * (x + 1) - 2 * (x - 1)), 0, evaluate=False))
            yield sp.Implies(x > 0, sp.Le((x - 1) * (2 * x * logarithm - (x**2 - 1)), 0, evaluate=False))
            yield sp.Implies(x > 0, sp.Le(logarithm, 2 * (sp.sqrt(x) - 1), evaluate=False))
    for power in powers:
        (x,) = power.args
        yield _equal(power, sp.Mul(*map(sp.exp, sp.Add.make_args(sp.expand(x))), evaluate=False))
        if not x.is_number:
            yield sp.Le(power * (1 - x), 1, evaluate=False)
            yield sp.Le(x * (power * (2 - x) - (2 + x)), 0, evaluate=False)
            yield sp.Ge(x * (power - 1 - x - x**2 / 2), 0, evaluate=False)
    for one, other in product(powers, repeat=2):
        if (ratio := sp.cancel(one.args[0] / other.args[0])).is_Integer and ratio != 1 and abs(ratio) <= 8:
            yield _equal(one, sp.Pow(other, ratio, evaluate=False))
    for logarithm, power in product(logarithms, powers):
        (x,), (y,) = logarithm.args, power.args
        for order, sign in product((sp.Lt, sp.Gt), (1, -1)):
            scaled = (x, power) if sign == 1 else (x * power, 1)
            same = sp.Equivalent(order(logarithm, sign * y, evaluate=False), order(*scaled, evaluate=False))
            yield sp.Implies(x > 0, same)


class Chords:
    """Straight lines above and below each exp and log, between the points that have been looked at."""

    def __init__(self) -> None:
        self._points: dict[sp.Expr, set[sp.Rational]] = {}

    def near(self, terms: Iterable[sp.Expr], values: Mapping[sp.Symbol, sp.Rational], fineness: int) -> None:
        """Look at each term's argument where the symbols have those values, on a grid of that fineness."""
        for term in terms:
            if isinstance(term, sp.log | sp.exp) and not term.is_number:
                at = term.args[0].xreplace(values)
                if at.is_comparable and (at > 0 if isinstance(term, sp.log) else abs(at) < _LARGEST_EXPONENT):
                    step = sp.S(2) ** ((sp.floor(sp.log(at, 2).evalf()) if at > 0 else 0) - fineness)
                    nearest = {end(at.evalf(30) / step) * step for end in (sp.floor, sp.ceiling)}
                    exact = sp.S.One if isinstance(term, sp.log) else sp.S.Zero
                    self._points.setdefault(term, {exact}).update(nearest)

    def facts(self) -> Iterator[Boolean]:
        for term, points in self._points.items():
            (x,), convex = term.args, isinstance(term, sp.exp)
            ends = {point: _enclosed(term.func(point)) for point in sorted(points)}
            for point, (low, high) in ends.items():
                if convex:
                    yield sp.Ge(term, sp.Max(low, 0) * (1 + x - point), evaluate=False)
                else:
                    yield sp.Implies(x > 0, sp.Le(term, high + x / point - 1, evaluate=False))
            for left, right in pairwise(ends):
                start, stop = (ends[point][1 if convex else 0] for point in (left, right))
                chord = start + (stop - start) * (x - left) / (right - left)
                beside = (sp.Le if convex else sp.Ge)(term, chord, evaluate=False)
                yield sp.Implies(sp.And(left <= x, x <= right), beside)


def _equal(left: sp.Expr, right: sp.Expr) -> Boolean:
    return sp.Eq(left, right, evaluate=False)


def _enclosed(number: sp.Expr) -> tuple[sp.Rational, sp.Rational]:
    return (number, number) if number.is_Rational else enclosure(number, _DIGITS)
