"""Values at which a loss is undefined, negative or not convex. Floats find them, and intervals confirm."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import islice, product

import numpy as np
import sympy as sp

from stabsym.core.floats import evaluate
from stabsym.core.intervals import Undefined, Unsure, enclose, fraction, is_met
from stabsym.core.numbers import rounded, written
from stabsym.theory.losses import label, prediction
from stabsym.theory.minimiser.loss import Labels, Loss
from stabsym.theory.quantities import Quantity

Point = Mapping[sp.Symbol, Fraction]
_SIZES = [Fraction(each) for each in ("1", "2", "1/2", "3", "5", "10", "1/10", "100", "1/100")]
_NUMBERS = [Fraction(0), *(sign * size for size in _SIZES for sign in (1, -1))]
_MOST_SETTINGS = 100
_MOST_CONFIRMED = 5
_HALVINGS = 40


def on_a_grid(loss: Loss) -> str | None:
    """Say what is wrong with a loss at simple numbers, if anything is."""
    labels = _NUMBERS[1:3] if loss.labels is Labels.SIGNS else _NUMBERS[:5]
    symbols = [*(each.symbol for each in loss.parameters), label]
    settings = islice(product(*map(_simple_values, loss.parameters), labels), _MOST_SETTINGS)
    pairs = list(product(_NUMBERS, _SIZES))
    return next(
        (fault for each in settings if (fault := _among(loss, dict(zip(symbols, each, strict=True)), pairs))),
        None,
    )


def _simple_values(quantity: Quantity) -> list[Fraction]:
    if quantity.below_one:
        return [size for size in _SIZES if size < 1]
    return [size for size in _SIZES if size.denominator == 1 or not quantity.whole]


def near(loss: Loss, witness: Mapping[str, str]) -> str | None:
    """Say what is wrong with a loss near the values at which the checker refuted a step, if anything is."""
    found = {name: Fraction(value.rstrip("…")) for name, value in witness.items()}
    start = found.get(loss.u.name, Fraction(0))
    step = found.get(loss.symbol("v").name, start + 1) - start
    # A tangent that cuts the loss does so on the way to v. Three points on that way then show it.
    pairs = [(start + side * step / 2**k, abs(step) / 2**k) for k in range(_HALVINGS) for side in (0, 1)]
    setting = {each.symbol: found.get(each.name, Fraction(1, 1 + each.below_one)) for each in loss.parameters}
    labels = _NUMBERS[1:3] if loss.labels is Labels.SIGNS else [found.get(label.name, Fraction(0))]
    triples = [(start, start + step / 2**k, start + step) for k in range(1, _HALVINGS)]
    for point in (setting | {label: y} for y in labels):
        bent = (_bend(loss, point, sorted(each)) for each in triples if step)
        if fault := _among(loss, point, pairs) or next(filter(None, bent), None):
            return fault
    return None


def _among(loss: Loss, point: Point, pairs: Sequence[tuple[Fraction, Fraction]]) -> str | None:
    """Look at each pair's prediction, and at those that lie the pair's distance to either side."""
    centres, widths = np.array(pairs, dtype=float).T
    values = {symbol: float(value) for symbol, value in point.items()}
    with np.errstate(all="ignore"):
        left, middle, right = (
            evaluate(loss.formula, values | {prediction: centres + side * widths}) for side in (-1, 0, 1)
        )
        is_bent = middle - (left + right) / 2 > 1e-12 * abs(middle)

    def marked(flags: np.ndarray) -> Iterator[tuple[Fraction, Fraction]]:
        return (pairs[index] for index in np.flatnonzero(flags)[:_MOST_CONFIRMED])

    for p, _ in marked(~np.isfinite(middle)):
        if _is_undefined(loss, {**point, prediction: p}):
            return f"It is not a real number at {_listed(loss, {**point, prediction: p})}."
    for p, _ in marked(middle < 0):
        if is_met(sp.Lt(loss.formula, 0, evaluate=False), at := {**point, prediction: p}):
            return f"It can be negative: at {_listed(loss, at)} it is {_value(loss, at)}."
    return next(filter(None, (_bend(loss, point, (p - h, p, p + h)) for p, h in marked(is_bent))), None)


def _bend(loss: Loss, point: Point, predictions: Sequence[Fraction]) -> str | None:
    """Describe three rising predictions, if the loss at the second is surely above the others' chord."""
    low, middle, high = predictions
    share = sp.Rational((middle - low) / (high - low))
    symbols = [sp.Dummy(real=True) for _ in predictions]
    first, second, third = (loss.formula.xreplace({prediction: each}) for each in symbols)
    at = {**point, **dict(zip(symbols, predictions, strict=True))}
    if not is_met(sp.Gt(second, (1 - share) * first + share * third, evaluate=False), at):
        return None
    where = f"With {_listed(loss, point)}, it" if loss.formula.free_symbols - {prediction} else "It"
    values = ", ".join(_value(loss, {**point, prediction: p}) for p in predictions)
    return (
        f"It is not convex in p. {where} is {values} at p = {', '.join(map(written, predictions))}, "
        "and the second value lies above the line through the others."
    )


def _is_undefined(loss: Loss, point: Point) -> bool:
    try:
        enclose(loss.formula, point)
    except Undefined:
        return True
    except Unsure:
        value = loss.formula.xreplace({symbol: sp.Rational(each) for symbol, each in point.items()})
        return bool(value.has(sp.zoo, sp.nan, sp.I))
    return False


def _value(loss: Loss, point: Point) -> str:
    return f"{float(rounded(fraction(enclose(loss.formula, point).mid), 6)):g}"


def _listed(loss: Loss, point: Point) -> str:
    shown = sorted((s for s in point if loss.formula.has(s)), key=lambda s: (s != prediction, s != label))
    return ", ".join(f"{symbol} = {written(point[symbol])}" for symbol in shown)
