"""Printing formulas as a mathematician writes them, in plain text and in LaTeX.

Each term has one root sign, small terms come in a usual order, and a long formula can name its repeated
parts. A Greek symbol is named as LaTeX spells it, and a user may type or see the letter.
"""

import re
from collections import Counter
from functools import lru_cache
from typing import Any

import sympy as sp
from sympy.printing.latex import LatexPrinter
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.str import StrPrinter

from stabsym.core.rewriting import replaced
from stabsym.core.sums import Sum

_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon "
    "phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
LETTERS = dict(zip(_NAMES.split(), "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ", strict=True))
_SPELLINGS = {sign: name for name, sign in LETTERS.items()}

_MOST_IN_A_LINE = 6
"""Statements that "and" joins."""


def letter(name: str) -> str:
    return LETTERS.get(name, name)


def spelt(name: str) -> str:
    return _SPELLINGS.get(name, name)


_FACTOR_ORDER = ("M", "B", "L", "sigma", "kappa", "m", "beta", "lambda", "delta", "epsilon")
LATEX_NAMES = {
    "epsilon": r"\varepsilon",
    "beta_fewer": r"\beta_{m-1}",
    "G_fewer": "G_{m-1}",
    "previous": r"w_{\mathrm{prev}}",
    "grad": r"\nabla F",
    "project": r"\Pi",
}


@lru_cache(maxsize=4096)
def latex(expression: sp.Basic) -> str:
    return str(_Latex({"ln_notation": True}).doprint(expression))


@lru_cache(maxsize=4096)
def text(expression: sp.Basic) -> str:
    """Print a formula as plain text, in the syntax of `--beta` and `--claim` where that has the functions."""
    return str(_Text().doprint(expression)).replace("**", "^")


def _is_root(factor: sp.Expr) -> bool:
    return bool(factor.is_Pow and abs(factor.exp) == sp.S.Half)


@lru_cache(maxsize=4096)
def _factor_rank(factor: sp.Expr) -> tuple[int, int, str]:
    base = factor.as_base_exp()[0]
    if factor.is_number:
        return (-2 if factor.is_Rational else -1, 0, str(factor))
    if base.is_Symbol and not _is_root(factor):
        return (0, _FACTOR_ORDER.index(base.name) if base.name in _FACTOR_ORDER else 99, base.name)
    if isinstance(base, Sum):
        return (4, 0, str(factor))
    return (3 if _is_root(factor) else 1 if base.is_Add else 2, sp.count_ops(factor), str(factor))


def terms(total: sp.Add) -> list[sp.Expr]:
    """Order a sum's terms: positive ones first, then those without a root, then the shorter.

    A long polynomial goes by degree.
    """
    if len(total.args) > 2 and len(symbols := total.free_symbols) == 1:
        return sorted(total.args, key=lambda term: (-term.as_coeff_exponent(*symbols)[1], str(term)))
    return sorted(total.args, key=_term_rank)


@lru_cache(maxsize=4096)
def _term_rank(term: sp.Expr) -> tuple[bool, bool, int, str]:
    has_root = any(_is_root(power) and not power.is_number for power in term.atoms(sp.Pow))
    return term.could_extract_minus_sign(), has_root, sp.count_ops(term), str(term)


def _layout(product: sp.Expr) -> tuple[str, list[sp.Expr], list[sp.Expr], sp.Expr | None]:
    """Split a product into its sign, numerator, denominator, and the radicand that its roots merge into."""
    coefficient, rest = product.as_coeff_Mul()
    factors = list(sp.Mul.make_args(rest))
    roots = [factor for factor in factors if _is_root(factor)]
    radicand = None
    if len(roots) > 1:
        factors = [factor for factor in factors if factor not in roots]
        inside = [root.base ** (2 * root.exp) for root in roots]
        for index, number in enumerate(inside):
            if number.is_Integer and coefficient.is_Rational and coefficient.q % number == 0:
                coefficient, inside[index] = coefficient * number, 1 / number
        radicand = sp.Mul(*inside, evaluate=False)
    return "-" if coefficient < 0 else "", *_fraction([abs(coefficient), *factors]), radicand


def _fraction(factors: list[sp.Expr]) -> tuple[list[sp.Expr], list[sp.Expr]]:
    top, bottom = [], []
    for factor in factors:
        if factor.is_Rational:
            top.append(sp.Integer(factor.p))
            bottom.append(sp.Integer(factor.q))
        elif factor.is_Pow and factor.exp.is_negative:
            bottom.append(factor.base**-factor.exp)
        else:
            top.append(factor)
    return tuple(sorted((f for f in side if f != 1), key=_factor_rank) for side in (top, bottom))  # type: ignore[return-value]


def _binary_logarithm(expression: sp.Expr) -> sp.Expr | None:
    scaled = expression * sp.log(2)
    return scaled.args[0] if isinstance(scaled, sp.log) else None


class _Latex(LatexPrinter):  # type: ignore[misc]
    def _as_ordered_terms(self, total: sp.Add, order: Any = None) -> list[sp.Expr]:
        return terms(total)

    def _print_Symbol(self, symbol: sp.Symbol, style: str = "plain") -> str:
        if symbol.name in LATEX_NAMES:
            return LATEX_NAMES[symbol.name]
        head, _, word = symbol.name.partition("_")
        written = str(super()._print_Symbol(symbol, style))
        if written == head and len(head) > 1:  # A word, which italics would make a product.
            return rf"\mathrm{{{head}}}"
        if len(word) > 2 and word.isalpha() and word != "ell" and word.islower():
            return rf"{self._print(sp.Symbol(head))}_{{\mathrm{{{word}}}}}"
        # A prime is a superscript already, so a power needs the braces.
        return f"{{{written}}}" if "'" in written else written

    def _hprint_Function(self, name: str) -> str:
        return LATEX_NAMES.get(name) or str(super()._hprint_Function(name))

    def _print_And(self, statement: sp.And) -> str:
        parts = list(map(self._print, sp.ordered(statement.args)))
        if len(parts) <= _MOST_IN_A_LINE:
            return r" \quad\text{and}\quad ".join(parts)
        lines = (r", \quad ".join(parts[first : first + 3]) for first in range(0, len(parts), 3))
        return r"\begin{gathered}" + r", \\ ".join(lines) + r"\end{gathered}"

    def _print_Piecewise(self, cases: sp.Piecewise) -> str:
        return str(super()._print_Piecewise(cases)).replace(r"\text{for}", r"\text{if}")

    def _product(self, factors: list[sp.Expr], bare: bool) -> str:
        written = [
            rf"\left({latex(f)}\right)"
            if (f.is_Add and not (bare and len(factors) == 1)) or (isinstance(f, Sum) and f != factors[-1])
            else latex(f)
            for f in factors
        ]
        # In ln 2 σ, the reader cannot tell where the argument ends.
        written[:-1] = [re.sub(r"^\\ln (.+)", r"\\ln(\1)", part) for part in written[:-1]]
        return "".join(
            (r" \cdot " if part[0].isdigit() or part.startswith(r"\mathrm") else " ") + part
            if index
            else part
            for index, part in enumerate(written)
        )

    def _print_Mul(self, product: sp.Mul) -> str:
        if argument := _binary_logarithm(product):
            return rf"\log_2 {self.parenthesize(argument, PRECEDENCE['Mul'])}"
        sign, top, bottom, radicand = _layout(product)
        root = "" if radicand is None else rf" \sqrt{{{self._print(radicand)}}}"
        # A bracket that holds a fraction stands beside the fraction bar, not above it.
        tall = [f for f in top if bottom and f.is_Add and r"\frac" in latex(f)]
        # A sum reaches as far as its product does, so it comes last. So does a vector, after its coefficient.
        sums = [f for f in top if isinstance(f, Sum) or type(f).__name__ in LATEX_NAMES]
        top = [f for f in top if f not in (*tall, *sums)]
        if bottom:
            front = rf"\frac{{{self._product(top, True) or 1}}}{{{self._product(bottom, True)}}}"
        else:
            front = self._product(top, False)
        written = f"{sign and '- '}{front} {self._product(tall, False)}".strip() + root
        return f"{written} {self._product(sums, False)}".strip()

    def _print_Pow(self, power: sp.Pow) -> str:
        return self._print_Mul(power) if power.exp.is_negative else str(super()._print_Pow(power))

    def _print_log(self, logarithm: sp.log, exp: str | None = None) -> str:
        top, bottom = sp.fraction(logarithm.args[0])
        if not (top.is_Atom and bottom.is_Atom):
            return str(super()._print_log(logarithm, exp))
        written = (
            rf"\ln {self._print(top)}" if bottom == 1 else rf"\ln({self._print(top)}/{self._print(bottom)})"
        )
        return written if exp is None else rf"\left({written}\right)^{{{exp}}}"

    def _print_exp(self, power: sp.exp, exp: str | None = None) -> str:
        return rf"\exp\left({self._print(power.args[0])}\right)" + (f"^{{{exp}}}" if exp else "")


class _Text(StrPrinter):  # type: ignore[misc]
    def _as_ordered_terms(self, total: sp.Add, order: Any = None) -> list[sp.Expr]:
        return terms(total)

    def _print_Mul(self, product: sp.Mul) -> str:
        if argument := _binary_logarithm(product):
            return f"log({self._print(argument)})/log(2)"
        sign, top, bottom, radicand = _layout(product)
        above, below = ([self.parenthesize(f, PRECEDENCE["Mul"]) for f in side] for side in (top, bottom))
        if radicand is not None:
            above.append(f"sqrt({self._print(radicand)})")
        divisor = f"({'*'.join(below)})" if len(below) > 1 else "".join(below)
        return sign + ("*".join(above) or "1") + (divisor and f"/{divisor}")

    def _print_Pow(self, power: sp.Pow, rational: bool = False) -> str:
        return self._print_Mul(power) if power.exp.is_negative else str(super()._print_Pow(power))

    def _print_Exp1(self, _: sp.Expr) -> str:
        return "e"

    def _print_ceiling(self, value: sp.ceiling) -> str:
        return f"ceil({self._print(value.args[0])})"

    def _print_Abs(self, value: sp.Abs) -> str:
        return f"|{self._print(value.args[0])}|"

    def _print_Relational(self, relation: sp.Rel) -> str:
        return f"{self._print(relation.lhs)} {relation.rel_op.replace('==', '=')} {self._print(relation.rhs)}"

    def _print_And(self, statement: sp.And) -> str:
        return " and ".join(map(self._print, sp.ordered(statement.args)))

    def _print_Implies(self, statement: sp.Implies) -> str:
        return "if {} then {}".format(*map(self._print, statement.args))

    def _print_Equivalent(self, statement: sp.Equivalent) -> str:
        return " if and only if ".join(map(self._print, sp.ordered(statement.args)))

    def _print_Piecewise(self, cases: sp.Piecewise) -> str:
        parts = (
            self._print(v) if when == sp.true else f"{self._print(v)} if {self._print(when)}"
            for v, when in cases.args
        )
        return f"({' else '.join(parts)})"

    def _print_LatticeOp(self, extreme: sp.Expr) -> str:
        return f"{type(extreme).__name__.lower()}({', '.join(map(self._print, sp.ordered(extreme.args)))})"


_LONG = 30
"""Operations in a formula that is hard to read on one line."""
VERY_LONG, _LEAST_NAMED = 120, 5
"""In a formula this long, any repeated sum of so many operations gets a name too."""
_PARTS = (sp.log, sp.Min, sp.Max, sp.Piecewise)


def with_definitions(formula: sp.Expr) -> tuple[sp.Expr, list[sp.Eq]]:
    """Abbreviate a formula only if it is very long. Return it, and an equation for each name."""
    short, where = abbreviated(formula, VERY_LONG)
    return short, [sp.Eq(name, value, evaluate=False) for name, value in where.items()]


def abbreviated(formula: sp.Expr, from_length: int = _LONG) -> tuple[sp.Expr, dict[sp.Symbol, sp.Expr]]:
    """Return the formula with short names for its repeated parts, and the value of each name.

    A value may use the names that come after it.
    """
    taken = {symbol.name for symbol in formula.free_symbols}
    # A name has no sign, or SymPy would simplify a `max` that holds it.
    names = [sp.Symbol(name, real=True) for name in "abcdfghjkq" if name not in taken]
    lines, length = sp.Tuple(formula), sp.count_ops(formula)
    kinds = (*_PARTS, sp.Add) if length >= VERY_LONG else _PARTS
    for name in names if length >= from_length else ():
        counts = Counter(part for part in sp.preorder_traversal(lines) if isinstance(part, kinds))
        repeated = (part for part, count in counts.items() if count > 1)
        worth = [part for part in repeated if not part.is_Add or sp.count_ops(part) >= _LEAST_NAMED]
        if not worth:
            break
        *_, longest = sp.ordered(worth)
        lines = sp.Tuple(*replaced(lines, {longest: name}), longest)
    return lines[0], dict(zip(names, lines[1:], strict=False))
