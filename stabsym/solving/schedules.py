"""Quantities that are formulas in the others, such as λ = 1/√m, and putting them in."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from reprlib import repr as shortened

import sympy as sp

from stabsym.core.errors import InputError
from stabsym.core.notation import text
from stabsym.core.numbers import is_numeral
from stabsym.core.parsing import MAX_EXPONENT, as_formula, within_limits
from stabsym.core.rewriting import HeldExponent, replaced
from stabsym.theory.quantities import Quantity

_MAX_OPERATIONS = 2000
_SHORT_POWER = 4
"""A number to a power past this is left as a power."""


@dataclass(frozen=True)
class Schedule:
    """A quantity that is given as a formula in the others."""

    quantity: Quantity
    formula: sp.Expr
    written: str
    """As the user gave it."""

    @property
    def conditions(self) -> list[sp.Rel]:
        """The formula must stay among the quantity's values."""
        symbol = self.quantity.symbol
        below = [sp.Lt(symbol, 1, evaluate=False)] if self.quantity.below_one else []
        return [sp.Gt(symbol, 0, evaluate=False), *below]


def formulas_among(given: Mapping[str, object]) -> dict[str, object]:
    """Select the given values that are formulas, and not numbers or arrays."""
    return {
        name: value
        for name, value in given.items()
        if (isinstance(value, str) and not is_numeral(value))
        or (isinstance(value, sp.Expr) and not value.is_Number)
    }


def read_schedule(quantity: Quantity, given: object, quantities: Mapping[str, Quantity]) -> Schedule:
    """Parse a quantity's formula. For a whole quantity it is rounded up."""
    written = text(given) if isinstance(given, sp.Expr) else str(given).strip()
    try:
        formula = as_formula(given, {name: each.symbol for name, each in quantities.items()})
    except InputError as error:
        raise InputError(
            f"{quantity.name} is {shortened(written)}, which is neither a number such as 0.05, 1e6 or 1/3 "
            f"nor a formula in the other quantities. {error}"
        ) from None
    whole = {each.symbol: sp.Dummy(integer=True, positive=True) for each in quantities.values() if each.whole}
    if quantity.whole and not formula.xreplace(whole).is_integer:
        formula = sp.ceiling(formula)
    return Schedule(quantity, formula, written)


def substituted(formula: sp.Basic, definitions: Mapping[sp.Symbol, sp.Expr]) -> sp.Basic:
    """Put the definitions into a formula. A large power that they make is left unevaluated."""
    powers = {}
    for power in _symbolic_powers(formula) if definitions else ():
        if power.exp.has(*definitions) and (exponent := substituted(power.exp, definitions)).is_Rational:
            base, longest = substituted(power.base, definitions), max(abs(exponent.p), exponent.q)
            if longest > _SHORT_POWER if base.is_number else abs(exponent) > MAX_EXPONENT:
                powers[power] = base ** (sp.sign(exponent) * HeldExponent(abs(exponent)))
    return replaced(formula, {**definitions, **powers})


@lru_cache(maxsize=4096)
def _symbolic_powers(formula: sp.Basic) -> list[sp.Pow]:
    return [power for power in formula.atoms(sp.Pow) if not power.exp.is_number]


def expanded(definitions: Mapping[sp.Symbol, sp.Expr]) -> dict[sp.Symbol, sp.Expr]:
    """Put the definitions into each other. Raise InputError if they form a circle or grow too long."""
    graph = {symbol: formula.free_symbols & definitions.keys() for symbol, formula in definitions.items()}
    try:
        order = list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        cycle = " follows from ".join(map(str, reversed(error.args[1])))
        raise InputError(
            f"The quantities go round in a circle: {cycle}. Give one of them as a number."
        ) from None
    done: dict[sp.Symbol, sp.Expr] = {}
    for symbol in order:
        done[symbol] = substituted(definitions[symbol], done)
        if graph[symbol]:
            if sp.count_ops(done[symbol]) > _MAX_OPERATIONS:
                raise InputError(
                    f"Written out, {symbol} has over {_MAX_OPERATIONS:,} operations. Simplify it."
                )
            within_limits(done[symbol], str(symbol))
    return done
