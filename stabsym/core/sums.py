"""A sum over whole numbers as a SymPy value, and the formulas from which every route bounds one.

SymPy's own Sum shows its index to whatever walks a formula, and may try to add 10¹² terms. Ours is an opaque
function of its ends and parameters, so only the code that bounds a sum needs to know what is inside.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import count
from typing import Any

import sympy as sp

from stabsym.core.errors import InputError
from stabsym.core.rewriting import rebuilt

_ANY_INDEX, _POSITIVE_INDEX = sp.Dummy("t", real=True), sp.Dummy("t", positive=True)
_MOST_WRITTEN_OUT = 200
_MOST_OPERATIONS = 40
"""Of a term that is multiplied out or differentiated, since both can make it far longer."""

size, centre = sp.Dummy("n", positive=True), sp.Dummy("c", real=True)
"""Of a block of consecutive whole numbers: how many it holds, and their mean."""


class Shape(sp.Atom):  # type: ignore[misc]
    """A term with a slot in place of each part that lacks the index. As an atom, it hides the index."""

    __slots__ = ("form",)
    is_commutative = True

    def __new__(cls, form: sp.Expr) -> "Shape":
        shape: Shape = super().__new__(cls)
        shape.form = form
        return shape

    def _hashable_content(self) -> tuple[sp.Expr]:
        return (self.form,)

    __getnewargs__ = _hashable_content

    def _sympystr(self, _: object) -> str:
        return str(self.form)


class Sum(sp.Function):  # type: ignore[misc]
    """The sum of a term over the whole numbers from `first` to `last`. Build one with `summed`.

    Its arguments are the term's Shape, the two ends, and the `parameters` that fill the shape's slots.
    """

    @classmethod
    def eval(cls, shape: Shape, first: sp.Expr, last: sp.Expr, *parameters: sp.Expr) -> sp.Expr | None:
        if (last - first).is_negative:
            return sp.S.Zero
        if any(each.is_Rational for each in parameters):
            return summed(_filled(shape, _ANY_INDEX, parameters), _ANY_INDEX, first, last)
        return None

    @property
    def first(self) -> sp.Expr:
        return self.args[1]

    @property
    def last(self) -> sp.Expr:
        return self.args[2]

    @property
    def parameters(self) -> tuple[sp.Expr, ...]:
        return tuple(self.args[3:])

    @property
    def index(self) -> sp.Symbol:
        return _POSITIVE_INDEX if self.first.is_positive else _ANY_INDEX

    @property
    def term(self) -> sp.Expr:
        return self.at(self.index)

    def at(self, index: sp.Expr) -> sp.Expr:
        """Return the term at one value of the index."""
        return _filled(self.args[0], sp.S(index), self.parameters)

    def with_slots(self) -> tuple[sp.Expr, tuple[sp.Symbol, ...]]:
        """Return the term with a symbol in place of each parameter, and those symbols."""
        slots = tuple(_slot(place, bool(each.is_positive)) for place, each in enumerate(self.parameters))
        return _filled(self.args[0], self.index, slots), slots

    def named(self) -> tuple[sp.Expr, sp.Symbol]:
        """Return the term and its index, under a name that no quantity in the sum has."""
        taken = {symbol.name for symbol in self.free_symbols}
        name = next(name for n in count() for letter in "tijk" if (name := letter + "_" * n) not in taken)
        index = sp.Symbol(name, positive=self.index.is_positive)
        return self.at(index), index

    def written_out(self) -> sp.Expr:
        """Add the terms, if the ends are numbers and the terms are few and short."""
        if not (self.first.is_Rational and self.last.is_Rational):
            return self
        first, last = int(sp.ceiling(self.first)), int(sp.floor(self.last))
        exponents = sp.Tuple(first, last, *(power.exp for power in self.term.atoms(sp.Pow, sp.exp)))
        if any(max(abs(number.p), number.q) > _MOST_WRITTEN_OUT for number in exponents.atoms(sp.Rational)):
            return self
        return sp.Add(*map(self.at, range(first, last + 1)))

    def differentiated(self, symbol: sp.Symbol) -> sp.Expr:
        """Return the sum of the terms' derivatives, between the same ends."""
        return summed(_slope(self.term, symbol, []), self.index, self.first, self.last)

    def _signed(self) -> Iterator[sp.Expr]:
        """Yield the term, also in symbols whose signs say that the index lies between the ends."""
        yield self.term
        index, step = self.first + sp.Dummy(nonnegative=True), self.last.as_coeff_Add()[1]
        yield (term := self.at(index))
        if (
            step.is_Symbol
            and term.has(step)
            and not self.first.has(step)
            and sp.count_ops(term) < _MOST_OPERATIONS
        ):
            term = term.xreplace({step: index + sp.Dummy(nonnegative=True) - (self.last - step)})
            yield sp.together(term) if all(each.exp.is_Rational for each in term.atoms(sp.Pow)) else term

    def _eval_is_extended_real(self) -> bool:
        return True

    _eval_is_finite = _eval_is_extended_real

    def _eval_is_extended_nonnegative(self) -> bool | None:
        return any(term.is_nonnegative for term in self._signed()) or None

    def _eval_is_extended_positive(self) -> bool | None:
        has_a_term = self.first.is_integer and (self.last - self.first).is_nonnegative
        return (has_a_term and any(term.is_positive for term in self._signed())) or None

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr | None:
        return None if self.first.has(symbol) or self.last.has(symbol) else self.differentiated(symbol)

    def _eval_evalf(self, _: int) -> None:
        """Leave the sum alone: only an enclosure can say how many digits are right."""

    def _sympystr(self, printer: Any) -> str:
        return f"sum({', '.join(map(printer._print, (*self.named(), self.first, self.last)))})"

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        term, index = self.named()
        inside = rf"\left({printer._print(term)}\right)" if term.is_Add else printer._print(term)
        first, last = printer._print(self.first), printer._print(self.last)
        written = rf"\sum_{{{printer._print(index)}={first}}}^{{{last}}} {inside}"
        return written if exp is None else rf"\left({written}\right)^{{{exp}}}"


BENDS = (sp.Abs, sp.Min, sp.Max, sp.Piecewise, sp.ceiling, sp.floor, Sum)
"""The functions that may have a kink or a jump."""


def summed(term: sp.Expr, index: sp.Symbol, first: sp.Expr | int, last: sp.Expr | int) -> sp.Expr:
    """Return the sum of a term over the whole numbers from `first` to `last`, which is 0 if there are none.

    Factors without the index come out in front.
    """
    term, ends = sp.S(term), sp.Tuple(first, last)
    if ends.has(index):
        raise InputError(
            f"The ends of the sum over {index} hold {index} itself. Give the index another name."
        )
    if ends.has(sp.oo, -sp.oo):
        raise InputError(f"The sum over {index} has no end. Give it a first and a last term.")
    if any(inner.has(index) for inner in term.atoms(Sum)):
        raise InputError(f"A sum inside the sum over {index} depends on {index}. Write the two as one sum.")
    factor, varying = term.as_independent(index, as_Add=False)
    if factor == 0:
        return sp.S.Zero
    slots: dict[sp.Expr, sp.Symbol] = {}

    def shaped(part: sp.Basic) -> sp.Basic:
        if part == index:
            return _ANY_INDEX
        if isinstance(part, sp.Expr) and not part.has(index):
            return part if part.is_Rational else slots.setdefault(part, _slot(len(slots)))
        if part.is_Add or part.is_Mul:
            constant, rest = part.as_independent(index, as_Add=part.is_Add)
            number, constant = constant.as_coeff_Add() if part.is_Add else constant.as_coeff_Mul()
            return part.func(number, shaped(constant), *map(shaped, _in_order(part.make_args(rest), index)))
        return rebuilt(part, map(shaped, part.args))

    return factor * Sum(Shape(shaped(varying)), *ends, *slots)


def _in_order(parts: tuple[sp.Expr, ...], index: sp.Symbol) -> list[sp.Expr]:
    """Sort parts in a way that the index's name does not affect."""
    return sorted(parts, key=lambda part: sp.default_sort_key(part.xreplace({index: _ANY_INDEX})))


@cache
def _slot(place: int, positive: bool = False) -> sp.Symbol:
    return sp.Symbol(f"slot.{place}", real=True, positive=positive or None)


@lru_cache(maxsize=4096)
def _filled(shape: Shape, index: sp.Expr, parameters: tuple[sp.Expr, ...]) -> sp.Expr:
    return shape.form.xreplace({_ANY_INDEX: index} | {_slot(k): each for k, each in enumerate(parameters)})


@lru_cache(maxsize=1024)
def separated(total: Sum) -> tuple[tuple[sp.Expr, sp.Expr], ...]:
    """Multiply the term out, into pairs of a factor without the index and a factor with it."""

    def parts(term: sp.Expr) -> list[sp.Expr]:
        if term.is_Add and term.has(total.index):
            return [part for each in term.args for part in parts(each)]
        if term.is_Mul:
            head, tail = map(parts, term.as_two_terms())
            return [one * other for one in head for other in tail]
        return [term]

    factors: dict[sp.Expr, sp.Expr] = {}
    for part in parts(total.term) if sp.count_ops(total.args[0].form) <= _MOST_OPERATIONS else [total.term]:
        factor, varying = part.as_independent(total.index, as_Add=False)
        varying = sp.powsimp(varying, combine="exp")
        factors[varying] = factors.get(varying, sp.S.Zero) + factor
    return tuple((factor, varying) for varying, factor in factors.items())


@lru_cache(maxsize=1024)
def as_power(term: sp.Expr, index: sp.Symbol) -> tuple[sp.Expr, sp.Expr, sp.Expr] | None:
    """Return a, b and q if a term is (a·index + b)^q."""
    if term == 1:
        return sp.S.One, sp.S.Zero, sp.S.Zero
    base, exponent = term.as_base_exp()
    shift, moving = base.as_independent(index, as_Add=True)
    scale, rest = moving.as_independent(index, as_Add=False)
    return (scale, shift, exponent) if rest == index and not exponent.has(index) else None


@lru_cache(maxsize=256)
def in_closed_form(total: Sum, whole: frozenset[sp.Symbol]) -> tuple[sp.Expr, sp.Expr] | None:
    """Return a geometric sum's value, which holds unless its ratio is 1, and that ratio.

    The `whole` symbols, which are 1 or more, must show that the ends are whole and in order.
    """
    at_least_one = {symbol: sp.Dummy(integer=True, positive=True) for symbol in whole}
    count = (total.last - total.first + 1).xreplace(at_least_one)
    if not (total.first.is_Integer and count.is_integer and count.is_nonnegative):
        return None
    factors = [each.as_base_exp() for each in sp.Mul.make_args(total.term)]
    ratio = sp.Mul(*(base ** exponent.diff(total.index) for base, exponent in factors))
    if ratio.has(total.index) or any(base.has(total.index) for base, _ in factors):
        return None
    if any(
        abs(number) > _MOST_WRITTEN_OUT
        for number in sp.Tuple(total.first, total.last, *(power for _, power in factors)).atoms(sp.Integer)
    ):
        return None  # SymPy would write the power out.
    return (total.at(total.last + 1) - total.at(total.first)) / (ratio - 1), ratio


@dataclass(frozen=True)
class Taylor:
    """The sum of a term over a block, by Taylor's theorem about the block's `centre`.

    It is `main` plus `weight` times a value that `derivative` takes in the block. That holds if each of the
    `kinks` keeps one strict sign there.
    """

    order: int
    main: sp.Expr
    weight: sp.Expr
    derivative: sp.Expr
    kinks: tuple[sp.Expr, ...] = ()


_MOMENTS = (size, size * (size**2 - 1) / 12, size * (size**2 - 1) * (3 * size**2 - 7) / 240)
"""The sums of (t − centre)^k over a block, for k = 0, 2 and 4. Those of odd powers are 0."""


@lru_cache(maxsize=256)
def taylor(term: sp.Expr, index: sp.Symbol, order: int = 4) -> Taylor:
    """Expand a block's sum to the order 0, 2 or 4. A term that jumps, or is long, gets the order 0."""
    jumps = any(part.has(index) for part in term.atoms(sp.floor, sp.ceiling, sp.Piecewise))
    if order == 0 or jumps or sp.count_ops(term) > _MOST_OPERATIONS:
        return Taylor(0, sp.S.Zero, size, term)
    kinks: list[sp.Expr] = []
    derivatives = [term]
    while len(derivatives) <= order:
        if sp.count_ops(derivatives[-1]) > 10 * _MOST_OPERATIONS:
            return taylor(term, index, order - 2)
        derivatives.append(_slope(derivatives[-1], index, kinks))
    weights = [moment / sp.factorial(2 * k) for k, moment in enumerate(_MOMENTS)]
    main = sp.Add(*(weights[k // 2] * derivatives[k].xreplace({index: centre}) for k in range(0, order, 2)))
    return Taylor(order, main, weights[order // 2], derivatives[order], tuple(dict.fromkeys(kinks)))


def _slope(part: sp.Expr, variable: sp.Symbol, kinks: list[sp.Expr]) -> sp.Expr:
    """Differentiate, and add to `kinks` what must not be 0. SymPy's own rules bring Heaviside's function."""
    if not part.has(variable):
        return sp.S.Zero
    if isinstance(part, sp.Abs):
        kinks.append(inner := part.args[0])
        return part / inner * _slope(inner, variable, kinks)
    if isinstance(part, sp.Min | sp.Max):
        one, other = part.args[0], part.func(*part.args[1:], evaluate=False)
        bend = _slope(sp.Abs(one - other, evaluate=False), variable, kinks)
        return (_slope(one + other, variable, kinks) + (bend if isinstance(part, sp.Max) else -bend)) / 2
    if part.is_Pow and not part.exp.has(variable):
        return part.exp * part.base ** (part.exp - 1) * _slope(part.base, variable, kinks)
    if not (part.is_Add or part.is_Mul or isinstance(part, sp.Pow | sp.exp | sp.log)):
        return part.diff(variable)
    places = {sp.Dummy(): each for each in part.args}
    return sp.Add(
        *(
            part.func(*places).diff(place).xreplace(places) * _slope(each, variable, kinks)
            for place, each in places.items()
            if each.has(variable)
        )
    )
