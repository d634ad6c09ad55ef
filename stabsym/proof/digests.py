"""Digests, by which a ledger recognises a formula or a derivation that was checked before.

They read an expression's tree and sort it themselves, because the way that SymPy prints and orders terms
changes between its releases.
"""

import hashlib
import json
from functools import lru_cache

import sympy as sp

from stabsym.core.sums import Shape
from stabsym.proof.derivation import Derivation

_UNORDERED = (sp.Add, sp.Mul, sp.Min, sp.Max, sp.And, sp.Or, sp.Equivalent, sp.Eq, sp.Ne)


def digest(*parts: object) -> str:
    """Hash expressions, text, numbers and nested lists of them."""
    return hashlib.sha256(json.dumps(parts, default=_canonical).encode()).hexdigest()[:16]


def conclusion_digest(derivation: Derivation) -> str:
    """Hash what a derivation claims: its conclusion, its failure probability and all that it assumes."""
    claim = [derivation.conclusion, derivation.fails, *(step.statement for step in derivation.hypotheses)]
    ranges = _ranges(derivation, sp.Tuple(*claim).free_symbols)
    return digest(derivation.name, claim, ranges, derivation.suppositions)


def steps_digest(derivation: Derivation) -> str:
    """Hash every step of a derivation. A lemma that it recalls has a digest of its own."""
    steps = [
        (
            step.rule,
            step.statement,
            step.chances,
            sorted(map(derivation.steps.index, step.uses)),
            step.lemma.name if step.lemma else step.theorem,
        )
        for step in derivation.steps
    ]
    constants = sorted(symbol.name for symbol in derivation.constants)
    ranges = _ranges(derivation, derivation.symbols)
    return digest(derivation.name, steps, ranges, constants, derivation.suppositions)


def _ranges(derivation: Derivation, symbols: set[sp.Symbol]) -> list[str]:
    return sorted(_canonical(each) for symbol in symbols for each in derivation.range_of(symbol))


@lru_cache(maxsize=8192)
def _canonical(expression: sp.Basic) -> str:
    if expression.is_Symbol:
        return json.dumps(expression.name)
    if expression.is_Number and expression.is_finite:
        exact = sp.Rational(expression)
        return f"{exact.p}/{exact.q}"
    parts = list(map(_canonical, [expression.form] if isinstance(expression, Shape) else expression.args))
    ordered = sorted(parts) if isinstance(expression, _UNORDERED) else parts
    return f"{type(expression).__name__}({','.join(ordered)})"
