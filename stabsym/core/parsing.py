"""Reading a user's formula or condition. Python's parser gives a tree, which is walked and never run."""

import ast
import keyword
import math
import operator
import re
from collections.abc import Callable, Collection, Mapping
from fractions import Fraction
from functools import reduce
from reprlib import repr as shortened

import sympy as sp

from stabsym.core.errors import InputError, unknown_name
from stabsym.core.intervals import Undefined, Unsure, enclose
from stabsym.core.notation import spelt
from stabsym.core.numbers import exact
from stabsym.core.sums import Sum, summed

MAX_LENGTH = 500
MAX_DEPTH = 40
MAX_EXPONENT = 100
MAX_BITS = 1024
"""Of a numerator or denominator: about 300 digits."""

Symbols = Mapping[str, sp.Symbol]
_CONSTANTS = {"e": sp.E, "pi": sp.pi}
_FUNCTIONS: dict[tuple[str, int], Callable[..., sp.Expr]] = {
    ("sqrt", 1): sp.sqrt,
    ("log", 1): sp.log,
    ("ln", 1): sp.log,
    ("log", 2): lambda x, base: sp.log(x, base) if base != 0 else sp.nan,
    ("log2", 1): lambda x: sp.log(x, 2),
    ("abs", 1): sp.Abs,
    ("ceil", 1): sp.ceiling,
    ("floor", 1): sp.floor,
}
"""By name and number of arguments."""
_YIELDING = ("sum", "ceil", "floor", "log2")
"""The functions whose names a user's quantity takes over."""
_EXTREMES = {"min": sp.Min, "max": sp.Max}
_ARITHMETIC: dict[type[ast.operator], Callable[[sp.Expr, sp.Expr], sp.Expr]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_COMPARISON = re.compile(r"(<=|>=|==|≤|≥|<|>|=)")
_RELATIONS = {"≤": "<=", "≥": ">=", "=": "=="}
_SIGNS = str.maketrans({"^": "**", "−": "-", "√": "~"})
"""Python's ~ binds as a root sign does: more tightly than a product."""
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_SUPERSCRIPT = re.compile(r"⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+(?!\s*(?:\*\*|[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]))")
_MARK = "ǂ"
"""Goes before a name such as `lambda` or `in`, which Python's parser would take for its own."""


def parse_formula(text: str, symbols: Symbols, calls: Collection[sp.FunctionClass] = ()) -> sp.Expr:
    """Parse a formula of `symbols`, numbers, + - * / ^ ** and a few functions. No code is run.

    `calls` are any further functions of one argument.
    """
    if len(text) > MAX_LENGTH:
        raise InputError(f"The formula has {len(text):,} characters. The limit is {MAX_LENGTH}.")
    source = " ".join(text.translate(_SIGNS).split())
    source = _SUPERSCRIPT.sub(lambda raised: f"**({raised[0].translate(_RAISED)})", source)
    source = re.sub(r"\w+", lambda word: _MARK + word[0] if keyword.iskeyword(word[0]) else word[0], source)
    try:
        if "#" in text or "~" in text:
            raise SyntaxError  # Python would drop the rest as a comment, and we would take ~ for a root.
        tree = ast.parse(source, mode="eval")
    except (SyntaxError, ValueError):
        raise InputError(
            f"Cannot read the formula {shortened(text)}. Write every product with *, as in 4*M/(lambda*m)."
        ) from None
    known = {**_CONSTANTS, **symbols}
    functions = _FUNCTIONS | {(each.name, 1): each for each in calls}

    def series(term: ast.expr, name: str, first: sp.Expr, last: sp.Expr, depth: int) -> sp.Expr:
        nonlocal known
        outside, index = known, sp.Dummy(name, real=True, positive=first.is_positive or None)
        known = {**outside, name: index}
        each = build(term, depth)
        known = outside
        return summed(each, index, first, last)

    def build(node: ast.expr, depth: int) -> sp.Expr:
        if depth > MAX_DEPTH:
            raise InputError(f"The formula is nested more than {MAX_DEPTH} operations deep. Simplify it.")
        written = (ast.get_source_segment(source, node) or "").replace(_MARK, "").replace("~", "√")
        match node:
            case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
                value = sp.Rational(exact(written, "A number in the formula"))
            case ast.Name(id=spelling):
                if (name := spelt(spelling.removeprefix(_MARK))) not in known:
                    raise unknown_name("symbol for this formula", name, symbols)
                value = known[name]
            case ast.UnaryOp(op=ast.UAdd() | ast.USub() as sign, operand=operand):
                value = build(operand, depth + 1) * (-1 if isinstance(sign, ast.USub) else 1)
            case ast.UnaryOp(op=ast.Invert(), operand=operand):
                value = sp.sqrt(build(operand, depth + 1))
            case ast.BinOp(left=left, op=ast.Pow(), right=right):
                value = _power(build(left, depth + 1), build(right, depth + 1), written)
            case ast.BinOp(left=left, op=operation, right=right) if type(operation) in _ARITHMETIC:
                value = _ARITHMETIC[type(operation)](build(left, depth + 1), build(right, depth + 1))
            case ast.Call(func=ast.Name(id="exp"), args=[argument], keywords=[]):
                value = _power(sp.E, build(argument, depth + 1), written)
            case ast.Call(func=ast.Name(id=name)) if name in symbols and name in _YIELDING:
                raise InputError(
                    f"{name} is a quantity here, so {shortened(written)} cannot call it. "
                    f"Write a product as {name}*(…), or give the quantity another name."
                )
            case ast.Call(func=ast.Name(id=name), args=given, keywords=[]) if (
                name,
                len(given),
            ) in functions:
                value = functions[name, len(given)](*(build(each, depth + 1) for each in given))
            case ast.Call(func=ast.Name(id=name), args=[_, *_] as given, keywords=[]) if name in _EXTREMES:
                value = _EXTREMES[name](*(build(each, depth + 1) for each in given), evaluate=False)
            case ast.Call(func=ast.Name(id="sum"), args=[term, ast.Name(id=index), left, right], keywords=[]):
                ends = build(left, depth + 1), build(right, depth + 1)
                value = series(term, spelt(index.removeprefix(_MARK)), *ends, depth + 1)
            case _:
                further = "".join(f"{each.name}(x), " for each in calls)
                raise InputError(
                    f"A formula cannot contain {shortened(written)}. Use numbers, e, pi, + - * / ^, sqrt(x), "
                    "exp(x), log(x), log2(x), log(x, base), abs(x), ceil(x), floor(x), min(x, y, …), "
                    f"max(x, y, …), {further}sum(TERM, t, FIRST, LAST) and the symbols {', '.join(symbols)}."
                )
        return within_limits(value, written)

    return build(tree.body, 0)


def parse_condition(text: str, symbols: Symbols) -> sp.Rel:
    """Parse one comparison of two formulas, and leave it unsimplified."""
    parts = _COMPARISON.split(text)
    if len(parts) != 3:
        raise InputError(
            f"The condition {shortened(text)} must hold one comparison, such as 'lambda >= kappa^2'. "
            "Give several one by one."
        )
    left, relation, right = parts
    sides = parse_formula(left, symbols), parse_formula(right, symbols)
    return sp.Rel(*sides, _RELATIONS.get(relation, relation), evaluate=False)


def as_formula(given: object, symbols: Symbols) -> sp.Expr:
    """Make a formula from text, a number or SymPy. Symbols match by name, so any Symbol("m") is our m."""
    if isinstance(given, sp.Expr):
        return _renamed(given, symbols)
    return parse_formula(str(given), symbols)


def as_condition(given: object, symbols: Symbols) -> sp.Rel:
    if isinstance(given, str):
        return parse_condition(given, symbols)
    if not isinstance(given, sp.Rel) or isinstance(given, sp.Ne):
        raise InputError(f"The condition {given!r} must be one inequality or equation, such as 'm >= 2*k'.")
    return given.func(*(_renamed(side, symbols) for side in given.args), evaluate=False)


def plain(expression: sp.Basic) -> sp.Basic:
    """Rewrite a user's SymPy object with exact decimals for floats, only natural logarithms, and our sums."""
    decimals = {number: sp.Rational(repr(float(number))) for number in expression.atoms(sp.Float)}
    natural = expression.xreplace(decimals).replace(
        lambda part: isinstance(part, sp.log) and len(part.args) == 2, lambda part: sp.log(*part.args)
    )
    return natural.replace(
        lambda part: isinstance(part, sp.Sum),
        lambda part: reduce(lambda term, limit: summed(term, *limit), part.limits, part.function),
    )


def _renamed(expression: sp.Expr, symbols: Symbols) -> sp.Expr:
    for symbol in expression.free_symbols:
        if symbol.name not in symbols:
            raise unknown_name("symbol for this formula", symbol.name, symbols)
    return plain(expression).xreplace(
        {symbol: symbols[symbol.name] for symbol in expression.free_symbols if symbol != symbols[symbol.name]}
    )


def _power(base: sp.Expr, exponent: sp.Expr, written: str) -> sp.Expr:
    if base is not sp.E:
        _check_exponent(exponent, written)
    for term in sp.Add.make_args(exponent):  # SymPy turns exp(k·log x) into x^k.
        if term.has(sp.log):
            _check_exponent(term.xreplace(dict.fromkeys(term.atoms(sp.log), sp.S.One)), written)
    return base**exponent


def _check_exponent(exponent: sp.Expr, written: str) -> None:
    if _size(exponent) > MAX_EXPONENT or (exponent.is_Rational and exponent.q > 10 * MAX_EXPONENT):
        raise InputError(
            f"The exponent in {shortened(written)} is too large or too fine. "
            f"Keep its numbers within ±{MAX_EXPONENT}, with at most three decimals."
        )


def _size(part: sp.Expr) -> sp.Expr:
    """Bound the largest number that multiplying out the expression can give."""
    if part.is_number:
        return abs(part.evalf(5, maxn=10)) if not part.is_Rational else abs(part)
    if part.is_Add or part.is_Mul:
        return part.func(*map(_size, part.args))
    return (
        _size(part.base) ** math.ceil(part.exp)
        if part.is_Pow and part.exp.is_Rational and part.exp > 0
        else 1
    )


def _is_undefined_at(total: Sum, index: sp.Integer) -> bool:
    constants = (part for part in total.term.atoms(sp.Pow, sp.log) if part.free_symbols == {total.index})
    try:
        for part in constants:
            enclose(part, {total.index: Fraction(int(index))})
    except Unsure as doubt:
        return isinstance(doubt, Undefined)
    return False


def within_limits(value: sp.Expr, written: str) -> sp.Expr:
    """Refuse a huge or unreal value. Checking every part keeps the work on the next one small."""
    unreal = InputError(f"{shortened(written)} is not a real number. Check its divisions, roots and logs.")
    if value.has(sp.zoo, sp.nan, sp.oo, sp.I):
        raise unreal
    try:
        constants = (part for part in value.atoms(sp.Pow, sp.exp) if part.is_number)
        sizes = [abs(enclose(constant, {})) for constant in constants]
    except Unsure:
        raise unreal from None
    bits = [max(abs(number.p), number.q).bit_length() for number in value.atoms(sp.Rational)]
    if max(bits, default=0) > MAX_BITS or not all(2.0**-MAX_BITS < s.b < 2**MAX_BITS for s in sizes):
        raise InputError(f"{shortened(written)} holds a number of more than 300 digits. Use a smaller one.")
    for power in value.atoms(sp.Pow):
        _check_exponent(power.exp, written)
    for total in value.atoms(Sum):
        if (
            total.first.is_Integer
            and abs(total.first) <= MAX_EXPONENT
            and _is_undefined_at(total, total.first)
        ):
            raise InputError(f"{shortened(written)} has no real term at {total.first}. Start the sum later.")
    if value.is_extended_real is False:
        raise unreal
    return value
