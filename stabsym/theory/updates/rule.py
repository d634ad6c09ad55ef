"""An update rule as a value: its formula, its class of losses, its batches and its output."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

import sympy as sp

from stabsym.core.errors import InputError
from stabsym.core.notation import text
from stabsym.core.parsing import parse_formula
from stabsym.theory.fits import KnownFit
from stabsym.theory.quantities import L, T, lam, m

gamma, t = sp.symbols("gamma t", positive=True)
w, previous = sp.symbols("w previous", real=True)
grad, project, prox = (sp.Function(name, real=True) for name in ("grad", "project", "prox"))
RESERVED = ("w", "previous", "t", "grad", "project", "prox")
step_size = sp.Function("eta", nonnegative=True)(t)
"""In a built-in rule: any schedule that stays at or below η."""

Combination = dict[sp.Expr, sp.Expr]
"""The coefficient of each vector: w, previous, or a call of grad, project or prox."""


class Losses(StrEnum):
    CONVEX = "convex"
    STRONGLY_CONVEX = "strongly-convex"
    NON_CONVEX = "non-convex"
    NON_SMOOTH = "non-smooth"


class Batches(StrEnum):
    FULL = "full"
    RANDOM = "random"
    EPOCHS = "epochs"


class Iterate(StrEnum):
    LAST = "last"
    AVERAGE = "average"


@dataclass(frozen=True)
class Update(KnownFit):
    """T steps, each of which replaces w by the `formula`. Before the first, `previous` is the start too."""

    formula: sp.Expr
    losses: Losses = Losses.CONVEX
    batches: Batches = Batches.FULL
    iterate: Iterate = Iterate.LAST

    @property
    def parameters(self) -> tuple[sp.Symbol, ...]:
        return tuple(sp.ordered({L, T, *self.formula.free_symbols} - {w, previous, t, m, lam}))

    @property
    def is_random(self) -> bool:
        return self.batches is Batches.RANDOM


def parse_update(written: str, scalars: Mapping[str, sp.Symbol]) -> sp.Expr:
    """Parse an update rule, and refuse one that is not linear in its vectors or that takes no gradient."""
    symbols = {"w": w, "previous": previous, "t": t, **scalars}
    formula = parse_formula(written, symbols, (grad, project, prox))
    if not any(vector.has(grad) for vector in vectors(formula)[formula]):
        raise InputError(
            f"The update {written!r} takes no gradient, so it never sees the data. "
            "Write one such as 'w - eta*grad(w)'."
        )
    return formula


def combination(vector: sp.Expr) -> Combination:
    """Write a vector as a linear combination, or raise InputError with the term that is not linear."""
    if vector in (w, previous) or isinstance(vector, grad | project | prox):
        return {vector: sp.S.One}
    if vector.is_Add:
        total: Combination = {}
        for term in sp.ordered(vector.args):
            for part, coefficient in combination(term).items():
                total[part] = total.get(part, sp.S.Zero) + coefficient
        return {part: sp.factor(each) for part, each in total.items() if sp.cancel(each) != 0}
    if vector == 0:
        return {}
    scalar, rest = vector.as_independent(w, previous, grad, project, prox, as_Add=False)
    if rest == 1:
        raise InputError(
            f"The term {text(vector)} of the update is a number, where a vector must be. "
            "Multiply it by w, previous, grad(…), project(…) or prox(…)."
        )
    if scalar == 1 or rest.is_Mul:
        raise InputError(
            f"The term {text(vector)} of the update is not linear in its vectors. Multiply each of w, "
            "previous, grad(…), project(…) and prox(…) only by numbers, t and parameters."
        )
    return {part: scalar * coefficient for part, coefficient in combination(rest).items()}


def vectors(formula: sp.Expr) -> dict[sp.Expr, Combination]:
    """Write a rule, and the argument of each call in it, as a linear combination."""
    arguments = (call.args[0] for call in sp.ordered(formula.atoms(grad, project, prox)))
    return {vector: combination(vector) for vector in (formula, *arguments)}
