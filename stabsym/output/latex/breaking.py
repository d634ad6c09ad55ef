"""Displaying a formula within the width of the line, at the size of the text.

A sum is broken between its terms. A term that is still too wide has its widest part named, and that part is
displayed in the same way under "where". Widths are estimated here, since TeX cannot name a part.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count

import sympy as sp
from sympy.core.function import AppliedUndef

from stabsym.core.notation import terms
from stabsym.core.rewriting import replaced
from stabsym.core.sums import Sum
from stabsym.output.latex.typesetting import Tex, formula
from stabsym.proof.stages import Staged

COLUMN, PAGE = 20.5, 39.0
"""The widths to fill, in ems. A column of a two-column paper has about 23, and a report's line 45."""
_INDENT = 2.5
"""What a line that continues a sum spends on its indent, its sign and a comma."""
_INLINE = 11.0
"""The widest formula that goes in a line of text."""
_WORTH_A_NAME = 6.0
"""The narrowest part that is named for being repeated."""

_TOKEN = re.compile(r"\\(?:begin|end)\{\w+\}|\\\\(?:\[\w+\])?|\\[A-Za-z]+|\\.|\S")
_WIDTHS = {
    1.35: r"= < > \le \ge \leq \geq \neq \in \to",
    1.25: r"+ - \times \wedge \vee",
    2.0: r"\min \max \exp \log \Rightarrow \Leftrightarrow \begin{cases}",
    1.7: r"\sum",
    1.1: r"\ln M W \quad \sqrt &",
    0.9: r"m \cdot",
    0.4: r", . | \, \ ",
    0.45: r"( ) [ ] \left \right",
    0.0: r"\text \mathrm \operatorname \mathbb \limits \end{cases}",
}
_WIDTH_OF = {token: ems for ems, tokens in _WIDTHS.items() for token in tokens.split()}


def width(source: str) -> float:
    """Estimate the width of displayed LaTeX in ems, a little on the wide side."""
    return _group_width(iter(_TOKEN.findall(source)))


def _group_width(tokens: Iterator[str]) -> float:
    """Measure up to the closing brace. Of several rows, the widest counts."""
    rows = [0.0]
    for token in tokens:
        if token in ("}", r"\end{cases}"):
            break
        if token.startswith("\\\\"):
            rows.append(0.0)
        else:
            rows[-1] += _token_width(token, tokens)
    return max(rows)


def _token_width(token: str, rest: Iterator[str]) -> float:
    if token in ("{", r"\begin{cases}"):
        return _WIDTH_OF.get(token, 0) + _group_width(rest)
    if token == r"\frac":
        return 0.3 + max(_token_width(next(rest), rest) for _ in range(2))
    if token in ("^", "_"):
        return 0.8 * _token_width(next(rest), rest)
    return _WIDTH_OF.get(token, 0.5 if token.isdigit() else 0.8 if token.isupper() else 0.58)


@dataclass
class Displays:
    """The displays of one theorem or proof. A part that one of them names keeps that name in the rest."""

    line: float
    numerals: Mapping[sp.Symbol, str] = field(default_factory=dict)
    """What to print in place of some symbols."""
    _taken: set[str] = field(default_factory=set)
    _names: dict[sp.Basic, sp.Expr] = field(default_factory=dict)
    _indices: set[sp.Symbol] = field(default_factory=set)
    _undefined: list[tuple[sp.Expr, sp.Basic]] = field(default_factory=list)

    def __call__(
        self,
        shown: sp.Basic | Staged,
        left: str = "",
        right: str = "",
        stop: str = ".",
        *,
        label: str | None = None,
        inline: bool = False,
    ) -> Tex:
        """Write a formula between the LaTeX `left` and `right`, then any names that it uses, then `stop`.

        It is numbered if it has a `label`, even an empty one. A lone number or symbol stays in the line of
        text, and with `inline` so does any short formula.
        """
        short, where = (shown.short, shown.where) if isinstance(shown, Staged) else (shown, {})
        if not where and (inline or (short.is_Atom and isinstance(short, sp.Expr) and not left)):
            in_line = f"{left} {formula(short, self.numerals, inline=True)} {right}".strip()
            if width(in_line) <= _INLINE and len(re.findall(r"\\frac|\\sum|cases", in_line)) < 2:
                return Tex(f"${in_line}${stop}")
        self._taken |= {symbol.name for symbol in sp.Tuple(short, *where, *where.values()).free_symbols}
        rows, given = self._statement(short, left, right), list(where.items())
        definitions = []
        while waiting := self._undefined or given:
            name, value = waiting.pop(0)
            definitions.append(self._statement(value, f"{self._source(name)} =", ""))
        body = r" \\ &".join(rows) + ("," if definitions else stop)
        body = rf"\begin{{aligned}}&{body}\end{{aligned}}" if rows[1:] else body
        kind = "equation*" if label is None else "equation"
        source = f"\\begin{{{kind}}}{label or ''}\n{body}\n\\end{{{kind}}}"
        return Tex(f"{source}\nwhere\n{self._listed(definitions, stop)}" if definitions else source)

    def _listed(self, definitions: list[list[str]], stop: str) -> str:
        """Display definitions, the short ones side by side. The page may break between rows."""
        packed = [definitions[0]]
        for rows in definitions[1:]:
            beside = rf"{packed[-1][0]}, \quad {rows[0]}"
            if len(packed[-1] + rows) == 2 and width(beside) < self.line:
                packed[-1] = [beside]
            else:
                packed.append(rows)
        body = ",\\displaybreak[0]\\\\\n&".join("\\\\\n&".join(rows) for rows in packed)
        return f"\\begin{{align*}}\n&{body}{stop}\n\\end{{align*}}"

    def _source(self, part: sp.Basic) -> str:
        return formula(part, self.numerals)

    def _statement(self, shown: sp.Basic, left: str, right: str) -> list[str]:
        """Break a formula or a statement into rows that fit."""
        whole = f"{left} {self._source(shown)} {right}".strip()
        if width(whole) < self.line and r"\begin{gathered}" not in whole:
            return [whole]
        rows = [left] if left else []
        for piece in (*self._pieces(self._with_repeats_named(shown)), *filter(None, [right])):
            if piece.startswith(tuple(_CONNECTIVES.values())):
                rows.append(piece)
            elif rows and width(f"{rows[-1]} {piece}") < self.line:
                rows[-1] += f" {piece}"
            else:
                rows.append(rf"\quad {{}}{piece}" if rows else piece)
        return rows

    def _pieces(self, shown: sp.Basic) -> Iterator[str]:
        """Yield the stretches between the places where a line may break. Each fits on a line."""
        if isinstance(shown, sp.Ge) and shown.rhs.is_Symbol and not shown.lhs.is_Symbol:
            shown = shown.reversed  # Python turns `X <= gap` round.
        if isinstance(shown, sp.Expr) and width(source := self._source(shown)) <= self.line - _INDENT:
            yield source
            return
        if isinstance(shown, sp.Expr):
            for place, term in enumerate(terms(shown) if shown.is_Add else [shown]):
                source = self._fitted(term)
                yield f"+ {source}" if place and not source.startswith("-") else source
            return
        if type(shown) not in _JOINTS:
            yield self._source(shown)
            return
        in_order = sp.ordered(shown.args) if isinstance(shown, sp.And | sp.Or) else shown.args
        for place, side in enumerate(in_order):
            pieces = list(self._pieces(side))
            if type(side) in _CONNECTIVES:
                pieces[0] = rf"\bigl({pieces[0]}"
                pieces[-1] += r"\bigr)"
            yield f"{_JOINTS[type(shown)]} {pieces[0]}" if place else pieces[0]
            yield from pieces[1:]

    def _fitted(self, term: sp.Expr) -> str:
        """Write a term, with as few of its parts named as let it fit."""
        while width(source := self._source(term)) > self.line - _INDENT:
            if isinstance(term, Sum):
                summand, index = term.named()
                self._indices.add(index)
                term = sp.Sum(self._name(summand), (index, term.first, term.last))
            elif parts := [] if isinstance(term, sp.Sum) else list(_parts(term)):
                widest = max(parts, key=lambda part: width(self._source(part)))
                term = replaced(term, {widest: self._name(widest)})
            else:
                break
        return f"\\left({source}\\right)" if term.is_Add else source

    def _with_repeats_named(self, shown: sp.Basic) -> sp.Basic:
        """Put in the names given so far, and name each wide part that comes more than once."""
        if not isinstance(shown, sp.Expr):
            if type(shown) not in _JOINTS or type(shown) in _CONNECTIVES:
                return shown
            return shown.func(*map(self._with_repeats_named, shown.args), evaluate=False)
        shown = replaced(shown, {part: name for part, name in self._names.items() if part != shown})
        while True:
            seen = Counter(_nested_parts(shown))
            repeated = {part: width(self._source(part)) for part, times in seen.items() if times > 1}
            widest = max(repeated, key=repeated.__getitem__, default=None)
            if widest is None or repeated[widest] < _WORTH_A_NAME:
                return shown
            shown = replaced(shown, {widest: self._name(widest)})

    def _name(self, part: sp.Expr) -> sp.Expr:
        """Name a part. The name has no sign, or SymPy would simplify a `max` that holds it."""
        if part not in self._names:
            name = next(name for number in count(1) if (name := f"Q_{number}") not in self._taken)
            indices = list(sp.ordered(part.free_symbols & self._indices))
            self._taken.add(name)
            self._names[part] = (
                sp.Function(name, real=True)(*indices) if indices else sp.Symbol(name, real=True)
            )
            self._undefined.append((self._names[part], part))
        return self._names[part]


_CONNECTIVES = {
    sp.And: r"\text{and}\;",
    sp.Or: r"\text{or}\;",
    sp.Implies: r"\Rightarrow",
    sp.Equivalent: r"\Leftrightarrow",
}
_JOINTS = _CONNECTIVES | {sp.Eq: "=", sp.Ne: r"\neq", sp.Le: r"\leq", sp.Lt: "<", sp.Ge: r"\geq", sp.Gt: ">"}


def _parts(whole: sp.Basic) -> Iterator[sp.Expr]:
    """Yield the largest parts that could take a name. A power keeps its exponent, so a root stays a root."""
    for part in () if isinstance(whole, Sum) else whole.args:
        if not isinstance(part, sp.Expr) or (part.is_Pow and (whole.is_Mul or part.base.is_Atom)):
            yield from _parts(part)
        elif not part.is_Atom and (list(_parts(part)) or not isinstance(part, AppliedUndef)):
            yield part


def _nested_parts(whole: sp.Basic) -> Iterator[sp.Expr]:
    for part in _parts(whole):
        yield part
        yield from _nested_parts(part)
