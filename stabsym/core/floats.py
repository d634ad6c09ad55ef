"""Formulas on arrays of doubles: rounded to the nearest (`evaluate`), or enclosed in intervals (`Boxes`).

`intervals` encloses one exact value to any precision, and `double_doubles` narrows what boxes leave open.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache, reduce
from typing import Any

import numpy as np
import sympy as sp
from numpy.typing import NDArray

from stabsym.core.sums import Sum, centre, size, taylor

Floats = NDArray[np.floating[Any]]
Box = Floats
"""A row of low ends over a row of high ends. A NaN at either end says that the value may be undefined."""
_LIBRARY_ERROR = 5
"""Units in the last place that a log, exp or general power may be off by, and one to spare."""
_WHOLE_BELOW = 2**53
_BLOCKS_PER_FOLD = 64
"""A sum starts from blocks that grow by one part in this many. That encloses Σ 1/t to about 1e-10."""
_LOOSE = 1e-11
"""A block is split while its enclosure is wider than this share of the sum."""
_FEW_TERMS = 32
_ROUNDS, _SPLIT_AT_ONCE, _PIECES = 12, 128, 16


def evaluate(expression: sp.Expr, values: Mapping[sp.Symbol, Any]) -> NDArray[np.float64]:
    """Evaluate an expression on arrays. The result may err to either side."""
    inputs, numbers, function = _compiled(expression)
    columns = (
        _middle(each, values) if isinstance(each, Sum) else np.asarray(values[each], np.float64)
        for each in inputs
    )
    return np.asarray(function(*columns, *numbers), np.float64)


def _middle(total: Sum, values: Mapping[sp.Symbol, Any]) -> Floats:
    columns = np.broadcast_arrays(*(evaluate(part, values) for part in total.args[1:]))
    with np.errstate(all="ignore"):
        first, last, *filling = np.ceil(columns[0]), np.floor(columns[1]), *columns[2:]
        if np.all(last - first < _FEW_TERMS):  # An enclosure takes a pass for each value of the parameters.
            term, slots = total.with_slots()
            steps = first[..., None] + np.arange(int(np.max(last - first, initial=0)) + 1)
            given = {slot: each[..., None] for slot, each in zip(slots, filling, strict=True)}
            terms = evaluate(term, given | {total.index: steps})
            return np.asarray(np.where(steps <= last[..., None], terms, 0).sum(axis=-1))
        box = enclose_sum(total, *(np.array([column.ravel()] * 2) for column in columns))
    return np.reshape(box[0] / 2 + box[1] / 2, columns[0].shape)


@lru_cache(maxsize=256)
def _compiled(expression: sp.Expr) -> tuple[list[sp.Expr], list[np.float64], Callable[..., Any]]:
    """Return a NumPy function of the symbols and sums, then the numbers: a huge literal would overflow."""
    constants: dict[sp.Expr, sp.Symbol] = {}
    sums: dict[Sum, sp.Symbol] = {}

    def typed(part: sp.Basic) -> sp.Basic:
        if isinstance(part, Sum):
            return sums.setdefault(part, sp.Dummy(real=True))
        if part.is_NumberSymbol or (part.is_Rational and (part.q != 1 or abs(part) >= 2**53)):
            return constants.setdefault(part, sp.Dummy(positive=bool(part > 0) or None))
        if part.is_Pow and part.exp.is_Rational and part.exp.q <= 2:
            if abs(part.exp.p) in (3, 4):  # Products are many times quicker than pow.
                root = sp.sqrt(whole(part.base), evaluate=False) if part.exp.q == 2 else whole(part.base)
                return sp.Function("cube" if abs(part.exp.p) == 3 else "fourth")(root) ** sp.sign(part.exp)
            return sp.Pow(whole(part.base), part.exp, evaluate=False)
        if isinstance(part, sp.ceiling) and isinstance(scaled := part.args[0] * sp.log(2), sp.log):
            return sp.Function("ceiling_of_log2")(typed(scaled.args[0]))
        if isinstance(part, sp.log):
            return sp.log(whole(part.args[0]), evaluate=False)
        if isinstance(part, sp.Min | sp.Max):  # SymPy would compare the arguments, which takes seconds.
            pick = sp.Function("minimum" if isinstance(part, sp.Min) else "maximum")
            return reduce(pick, map(typed, part.args))
        return part.func(*map(typed, part.args)) if part.args else part

    def whole(part: sp.Expr) -> sp.Basic:
        return constants.setdefault(part, sp.Dummy(positive=True)) if part.is_Integer else typed(part)

    rewritten = typed(expression)
    symbols = list(sp.ordered(expression.free_symbols))
    function = sp.lambdify(
        [*symbols, *sums.values(), *constants.values()],
        rewritten,
        [_FUNCTIONS, "numpy"],
        cse=True,
        dummify=True,
        docstring_limit=0,
    )
    return [*symbols, *sums], list(map(_nearest, constants)), function


@lru_cache(maxsize=1024)
def _nearest(constant: sp.Expr) -> np.float64:
    return np.float64(float(str(constant.n(40))))


def around(values: Floats) -> Box:
    """Enclose the decimals that doubles print as. Only a whole number surely equals its double."""
    box = np.array([np.ravel(values)] * 2, np.float64)
    is_whole = box[0] == np.floor(box[0])
    if not is_whole.any():
        return _outward(box)
    return np.where(is_whole & (np.abs(box[0]) < _WHOLE_BELOW), box, _outward(box.copy()))


def bracket(expression: sp.Expr, values: Mapping[sp.Symbol, Floats]) -> Box:
    """Return doubles below and above the expression's true values, or NaN where it may be undefined."""
    return Boxes.of(values)(expression)


class Boxes:
    """The values that expressions can take while each symbol stays in its box."""

    def __init__(self, known: Mapping[sp.Expr, Box]) -> None:
        self._known = dict(known)

    @classmethod
    def of(cls, values: Mapping[sp.Symbol, Floats]) -> "Boxes":
        return cls({symbol: around(column) for symbol, column in values.items()})

    def __call__(self, expression: sp.Expr) -> Box:
        with np.errstate(all="ignore"):
            box = self._of(expression)
        return np.where(_is_undefined(box), np.nan, box) if np.isnan(box).any() else box

    def _of(self, expression: sp.Expr) -> Box:
        if (box := self._known.get(expression)) is None:
            constant = _constant(expression)
            box = self._known[expression] = self._enclose(expression) if constant is None else constant
        return box

    def _enclose(self, expression: sp.Expr) -> Box:
        parts = map(self._of, expression.args)
        match expression:
            case sp.Rational() | sp.NumberSymbol():
                box = np.full((2, 1), _nearest(expression))
                return box if expression.is_Integer and abs(expression) < _WHOLE_BELOW else _outward(box)
            case sp.Add():
                return reduce(lambda total, term: _outward(total + term), parts)
            case sp.Mul():
                scale, rest = _factors(expression)
                return -self._of(rest)[::-1] if scale == -1 else _times(self._of(scale), self._of(rest))
            case sp.Pow() if expression.exp is sp.S.Half:
                return _outward(np.sqrt(next(parts)))
            case sp.Pow() if expression.exp.is_Integer:
                return self._power(expression, next(parts))
            case sp.Pow() if expression.exp.is_Rational and expression.exp.q in (2, 4):
                return self._power(expression, self._of(_root(expression)))
            case sp.Pow():
                return _exp(_times(self._log(expression.base), self._of(expression.exp)))
            case sp.log():
                return self._log(expression.args[0])
            case sp.exp():
                return _exp(next(parts))
            case sp.Abs():
                return _size(next(parts))
            case sp.ceiling() if isinstance(scaled := expression.args[0] * sp.log(2), sp.log):
                return ceiling_of_log2(self._of(scaled.args[0]))
            case sp.ceiling():
                return np.ceil(next(parts))
            case sp.floor():
                return np.floor(next(parts))
            case Sum():
                ends = map(self._end, (expression.first, expression.last))
                return enclose_sum(expression, *ends, *map(self._of, expression.parameters))
            case sp.Min() | sp.Max():
                return reduce(np.minimum if isinstance(expression, sp.Min) else np.maximum, parts)
            case sp.Piecewise():
                return reduce(self._case, reversed(expression.args), np.full((2, 1), np.nan))
        return np.full((2, 1), np.nan)

    def _end(self, end: sp.Expr) -> Box:
        """Enclose an end of a sum. Rounding T − 1 outwards would leave a whole term in doubt."""
        if not (end.is_Add or end.is_Mul):
            return self._of(end)
        parts = np.array(np.broadcast_arrays(*map(self._end, end.args)))
        value = parts.sum(axis=0) if end.is_Add else parts.prod(axis=0)
        is_whole = (parts[:, 0] == parts[:, 1]) & (parts[:, 0] == np.floor(parts[:, 0]))
        is_exact = is_whole.all(axis=0) & (np.abs(parts[:, 0]).sum(axis=0) + np.abs(value[0]) < _WHOLE_BELOW)
        return np.where(is_exact, value, self._of(end))

    def _power(self, power: sp.Pow, root: Box) -> Box:
        top = int(power.exp.p)
        box = _whole_power(root, abs(top))
        return box if top > 0 else _outward(1 / _without_zero(box, power.base)[::-1])

    def _log(self, argument: sp.Expr) -> Box:
        return _outward(np.log(_without_zero(self._of(argument), argument)), _LIBRARY_ERROR)

    def _case(self, otherwise: Box, case: sp.Tuple) -> Box:
        branch, condition = self._of(case.expr), case.cond
        if not hasattr(condition, "gts"):
            return branch if condition is sp.true else branch * np.nan
        margin = self(condition.gts - condition.lts)
        either = np.array([np.minimum(branch[0], otherwise[0]), np.maximum(branch[1], otherwise[1])])
        either = np.where(np.isnan(margin), np.nan, either)
        return np.where(margin[0] > 0, branch, np.where(margin[1] < 0, otherwise, either))


def enclose_sum(total: Sum, first: Box, last: Box, *parameters: Box) -> Box:
    """Enclose a sum from boxes of its ends and parameters. Elements that differ only in `last` share work."""
    first, last, *filling = np.broadcast_arrays(np.ceil(first), np.floor(last), *parameters)
    stop = np.where(np.abs(last) < _WHOLE_BELOW, last + 1, _outward(last.copy()))
    shared = np.concatenate([first, *filling])
    answer = np.full(stop.shape, np.nan)
    usable = np.flatnonzero(np.isfinite([*first, *stop]).all(axis=0) & ~np.isnan(shared).any(axis=0))
    rows, groups = np.unique(shared[:, usable], axis=1, return_inverse=True)
    for group, row in enumerate(rows.T):
        start, *boxes = row.reshape(-1, 2, 1)
        members = usable[groups.ravel() == group]
        answer[:, members] = _partial_sums(total, start[:, 0], stop[:, members], boxes)
    return answer


def _partial_sums(total: Sum, start: Floats, stops: Box, parameters: list[Box]) -> Box:
    """Enclose the sums from the box `start` up to, but not including, each of the `stops`."""
    stops = np.maximum(stops, start[0])
    folds = np.arange(0, np.log1p(stops.max() - start[0]), 1 / _BLOCKS_PER_FOLD)
    grid = np.minimum(start[0] + np.floor(np.exp(folds)), stops.max())
    edges = np.unique([*np.minimum(start, stops.max()), *grid, *stops.ravel()])
    sums, terms = _blocks(total, edges, parameters)
    is_thin = all(box[1, 0] - box[0, 0] <= _LOOSE * abs(box[0, 0]) for box in parameters)
    for _ in range(_ROUNDS if is_thin else 0):
        if not (cuts := _cuts(edges, sums, np.unique(stops))).size:
            break
        edges = np.union1d(edges, cuts)
        sums, terms = _blocks(total, edges, parameters)
    # Where an end is in doubt, any of a block's terms may be left out.
    optional = np.where(terms[0] >= 0, sums, terms * np.diff(edges) * (1 + _LOOSE))
    optional = np.array([np.minimum(optional[0], 0), np.maximum(optional[1], 0)])
    sure = _running(np.where(edges[:-1] < start[1], optional, sums))
    low, high = np.searchsorted(edges, stops)
    rest = _outward(_running(optional)[:, high] - _running(optional, -1)[:, low])
    return _outward(sure[:, low] + np.where(low == high, 0, rest))


def _running(boxes: Box, side: int = 1) -> Box:
    """Add boxes up from 0, and allow for the rounding: outwards, or with the side −1 inwards."""
    padded = np.pad(boxes, ((0, 0), (1, 0)))
    slip = np.cumsum(np.abs(padded), axis=1) * np.arange(padded.shape[1]) * np.finfo(float).eps
    return np.asarray(np.cumsum(padded, axis=1) + np.where(np.isinf(slip), 0, slip) * [[-side], [side]])


def _blocks(total: Sum, edges: Floats, parameters: list[Box]) -> tuple[Box, Box]:
    """Enclose the sum over each block, which runs from one edge up to the next, and the terms in it."""
    term, slots = total.with_slots()
    rule, low, high = taylor(term, total.index), edges[:-1], edges[1:]
    middle: Box = np.array([low / 2 + (high - 1) / 2] * 2)
    middle = np.where(np.abs(low) + np.abs(high) < _WHOLE_BELOW, middle, _outward(middle.copy(), 2))
    box = {total.index: np.array([low, np.where(np.abs(high) < _WHOLE_BELOW, high - 1, high)])}
    box |= {size: _outward(np.array([high - low] * 2)), centre: middle}
    boxes = Boxes(box | dict(zip(slots, parameters, strict=True)))
    terms = np.broadcast_to(boxes(term), middle.shape)
    plain = _times(boxes(size), terms)
    fine: Box = boxes(rule.main) + _times(boxes(rule.weight), boxes(rule.derivative))
    for kink in map(boxes, rule.kinks):
        fine = np.where((kink[0] > 0) | (kink[1] < 0), fine, np.nan)
    fine = _outward(np.where(_is_undefined(fine), plain, fine))
    return np.array([np.maximum(plain[0], fine[0]), np.minimum(plain[1], fine[1])]), terms


def _cuts(edges: Floats, sums: Box, stops: Floats) -> Floats:
    """Choose new edges inside the blocks that most widen the first sum to which they belong."""
    sizes = np.cumsum(np.nan_to_num(np.abs(sums).max(axis=0), posinf=0))
    reach = np.searchsorted(edges, stops[np.searchsorted(stops, edges[1:])]) - 1
    shares = np.nan_to_num((sums[1] - sums[0]) / (sizes[reach] + np.finfo(float).tiny / _LOOSE), nan=np.inf)
    shares[np.diff(edges) == 1] = 0
    worst = np.argsort(-shares, kind="stable")[:_SPLIT_AT_ONCE]
    worst = worst[shares[worst] > _LOOSE]
    return np.setdiff1d(np.floor(np.linspace(edges[worst], edges[worst + 1], _PIECES + 1)), edges)


def ceiling_of_log2(values: Floats) -> Floats:
    """Read ⌈log₂ x⌉ from the bits, since no precision separates log(2^k)/log(2) from k."""
    mantissa, exponent = np.frexp(values)
    return np.where(values > 0, np.where(np.isinf(values), values, exponent - (mantissa == 0.5)), np.nan)


_FUNCTIONS = {
    "ceiling_of_log2": ceiling_of_log2,
    "cube": lambda x: x * x * x,
    "fourth": lambda x: np.square(x * x),
    "select": lambda cases, values, default: reduce(
        lambda rest, case: np.where(case[0], case[1], rest),
        zip(cases[::-1], values[::-1], strict=True),
        default,
    ),
}
"""What `evaluate` calls: exact where NumPy's own way is not, and otherwise quicker."""


@lru_cache(maxsize=4096)
def _factors(product: sp.Mul) -> tuple[sp.Expr, sp.Expr]:
    """Split a product in two so that products share parts: take off the sign, the number or one factor."""
    if product.args[0].is_Rational and product.args[0] < 0:
        number = [] if product.args[0] == -1 else [-product.args[0]]
        return sp.S.NegativeOne, sp.Mul(*number, *product.args[1:], evaluate=False)
    numbers = [factor for factor in product.args if factor.is_number]
    others = [factor for factor in product.args if not factor.is_number]
    halves = (numbers, others) if numbers and others else (product.args[-1:], product.args[:-1])
    return sp.Mul(*halves[0], evaluate=False), sp.Mul(*halves[1], evaluate=False)


@lru_cache(maxsize=4096)
def _root(power: sp.Pow) -> sp.Expr:
    """Return the square root or fourth root of a power's base, as its exponent needs."""
    root = sp.sqrt(power.base, evaluate=False)
    return root if power.exp.q == 2 else sp.sqrt(root, evaluate=False)


@lru_cache(maxsize=4096)
def _constant(expression: sp.Expr) -> Box | None:
    return None if expression.free_symbols else Boxes({})._enclose(expression)


def _outward(box: Box, units: int = 1) -> Box:
    """Widen a result past its rounding error, in place if possible."""
    floats, low = np.finfo(box.dtype), box[0]
    if floats.tiny < low.min(initial=1) and low.max(initial=1) < floats.max:
        low *= 1 - units * floats.eps
        box[1] *= 1 + units * floats.eps
        return box
    spare = np.array([[-units], [units]], box.dtype)
    # An overflow is only known to be past the largest float. An underflow keeps its sign.
    with np.errstate(all="ignore"):
        box = np.array([np.minimum(box[0], floats.max), np.maximum(box[1], -floats.max)])
        wide = box + spare * (np.abs(box) * floats.eps + floats.smallest_subnormal)
    # The sign of a NaN means nothing, and differs between processors and versions of NumPy.
    return np.where(np.isnan(wide) | (np.signbit(wide) == np.signbit(box)), wide, np.copysign(0, box))


def _is_undefined(box: Box) -> NDArray[np.bool_]:
    return np.asarray(np.isnan(box[0]) | np.isnan(box[1]))


def _times(one: Box, other: Box) -> Box:
    if not (np.count_nonzero(np.signbit(one[0])) or np.count_nonzero(np.signbit(other[0]))):
        return _outward(one * other)
    corners = np.concatenate([one * other, one * other[::-1]])
    corners[np.isnan(corners)] = 0  # An infinite end is never reached, so 0 times it is 0.
    box = np.array([corners.min(axis=0), corners.max(axis=0)])
    # Among zeros of both signs NumPy picks either, and the sign of an underflow matters.
    box = np.copysign(box, 0.5 - np.array([np.signbit(corners).any(axis=0), np.signbit(corners).all(axis=0)]))
    return _outward(np.where(_is_undefined(one) | _is_undefined(other), np.nan, box))


def _size(box: Box) -> Box:
    return np.abs([np.maximum(np.maximum(box[0], -box[1]), 0), np.maximum(box[1], -box[0])])


def _without_zero(box: Box, expression: sp.Expr) -> Box:
    """Mark a divisor as undefined where it may be 0. One that is known to be positive only comes close."""
    if box[0].min(initial=1) > 0:
        return box
    may_vanish = (box[0] <= 0) & (box[1] >= 0)
    if may_vanish.any() and expression.is_positive:
        return np.maximum(box, 0) + 0.0  # The sum turns −0 into 0.
    return np.where(may_vanish | _is_undefined(box), np.nan, box)


def _whole_power(box: Box, exponent: int) -> Box:
    if exponent == 1:
        return box
    if exponent % 2 == 0 and (box[0] < 0).any():
        box = _size(box)
    if exponent <= 4:  # Products are many times quicker than pow.
        square = box * box
        return _outward(
            square if exponent == 2 else square * (box if exponent == 3 else square), exponent - 1
        )
    return _outward(box**exponent, _LIBRARY_ERROR)


def _exp(box: Box) -> Box:
    return _outward(np.exp(box), _LIBRARY_ERROR)
