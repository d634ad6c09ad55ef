"""Learners and bounds. A learner says what it provides, and a bound what it requires."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import singledispatch
from types import UnionType
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from stabsym.core.errors import InputError, unknown_name
from stabsym.core.parsing import as_condition, as_formula
from stabsym.proof.coq import CoqTheorem
from stabsym.proof.derivation import Derivation
from stabsym.theory.kinds import IMPLIED_BY, Gap, Solver, Stability
from stabsym.theory.quantities import (
    BETA,
    KEYWORDS,
    QUANTITIES,
    B,
    M,
    Quantity,
    beta,
    beta_fewer,
    delta,
    kappa,
    lam,
    m,
)

Proof = Callable[[], Derivation]
"""A derivation, built only when it is wanted."""
_TAKEN = {*QUANTITIES, *KEYWORDS, beta.name, beta_fewer.name}


@singledispatch
def as_markdown(record: object) -> str | None:
    """Show a record in a notebook. `authoring` registers how, since the view needs the record's trust."""
    return None


class _Record:
    """What learners and bounds share."""

    name: str
    title: str
    source: str
    parameters: tuple[Quantity, ...]
    conditions: tuple[sp.Rel, ...]
    assumptions: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r}>"

    def _repr_markdown_(self) -> str | None:
        return as_markdown(self)

    def _set(self, **values: object) -> None:
        for name, value in values.items():
            object.__setattr__(self, name, value)

    def _read_shared(self, *symbols: sp.Symbol) -> dict[str, sp.Symbol]:
        """Check the shared fields, and return the symbols that the record's formulas may use."""
        if not isinstance(self.name, str) or not self.name.strip():
            raise InputError(f"The name of a {type(self).__name__} is {self.name!r}. Give it as text.")
        for field_name in ("title", "source"):
            if not isinstance(words := getattr(self, field_name), str):
                raise InputError(f"The {field_name} of {self.name!r} is {words!r}. Give it as text.")
        self._set(
            parameters=_several(self.parameters), assumptions=tuple(map(str, _several(self.assumptions)))
        )
        named = {symbol.name: symbol for symbol in symbols}
        for parameter in self.parameters:
            name = parameter.name if isinstance(parameter, Quantity) else ""
            if parameter is not BETA and (
                name in {*_TAKEN, *named} or not (name.isascii() and name.isidentifier())
            ):
                raise InputError(
                    f"{name or parameter!r} cannot be a parameter of {self.name!r}. Give a Quantity whose "
                    "name has only letters, digits and _, and is none of "
                    f"{', '.join(sorted({*_TAKEN, *named}))}."
                )
            named[name] = parameter.symbol
        conditions = (as_condition(each, named) for each in _several(self.conditions) if each is not sp.true)
        self._set(conditions=tuple(conditions))
        return named


@dataclass(frozen=True, eq=False, repr=False)
class Learner(_Record):
    """An algorithm, known by its stability. A formula or condition is text or a SymPy expression.

    Formulas use m, lambda, kappa, M, B and the learner's own `parameters`. Give each kind of stability
    that you know; weaker kinds follow. `loss_bound` is the M that the learner guarantees. `provides` holds
    whatever else a bound may require of it: a formula by name, or True for a property in words.
    A formula that none of the `derivations` concludes is unchecked. `fit` and `loss` let `verify` run it.
    """

    name: str
    _: KW_ONLY
    replace_one: sp.Expr | str | None = None
    remove_one: sp.Expr | str | None = None
    mean_square: sp.Expr | str | None = None
    in_expectation: sp.Expr | str | None = None
    loss_bound: sp.Expr | str | None = None
    loss_at_zero: sp.Expr | str | None = None
    """The most that predicting 0 can lose. A gap that reaches it is vacuous."""
    attainable_if: tuple[sp.Rel | str, ...] = ()
    """Conditions without which no problem keeps every loss within a given M, so that it is refused."""
    provides: Mapping[str, sp.Expr | str | bool] = field(default_factory=dict)
    parameters: tuple[Quantity, ...] = ()
    conditions: tuple[sp.Rel | str, ...] = ()
    fit: Callable[..., Any] | Solver | None = None
    loss: str | Callable[[float, float], float] | None = None
    title: str = ""
    assumptions: tuple[str, ...] = ()
    source: str = "the user"
    derivations: tuple[Proof, ...] = ()
    variants: Mapping[str, Learner] = field(default_factory=dict)
    """The same algorithm with its predictions clipped, by the name of the loss that then scores it."""
    notes: tuple[tuple[Boolean, str], ...] = ()
    """Sentences for an answer, each with the condition on which it is printed."""
    coq: tuple[CoqTheorem, ...] = ()
    from_the_paper: bool = False

    def __post_init__(self) -> None:
        symbols = self._read_shared(m, lam, kappa, M, B)
        if all(getattr(self, kind) is None for kind in Stability):
            raise InputError(
                f"The learner {self.name!r} has no stability. Give one of {', '.join(Stability)}."
            )
        for name in (*map(str, Stability), "loss_bound", "loss_at_zero"):
            if getattr(self, name) is not None:
                self._set(**{name: as_formula(getattr(self, name), symbols)})
        if not (self.fit is None or callable(self.fit) or isinstance(self.fit, Solver)):
            raise InputError(f"The fit of {self.name!r} is {self.fit!r}. Give a function of X and y.")
        if not isinstance(self.provides, Mapping):
            raise InputError(f"What {self.name!r} provides must be a dictionary of formulas by name.")
        if not isinstance(self.variants, Mapping) or not _all_of(Learner, self.variants.values()):
            raise InputError(f"The variants of {self.name!r} must be a dictionary of learners by loss.")
        self._set(attainable_if=tuple(as_condition(each, symbols) for each in _several(self.attainable_if)))
        self._set(notes=tuple(_note(each, symbols) for each in _several(self.notes)))
        provided = {name: v if v is True else as_formula(v, symbols) for name, v in self.provides.items()}
        self._set(provides=provided, derivations=tuple(map(_proof, _several(self.derivations))))

    def stated(self, kind: Stability) -> tuple[Stability, int] | None:
        """The stated kind of stability that gives `kind`, and the factor between the two."""
        if getattr(self, kind) is not None:
            return kind, 1
        stronger, factor = IMPLIED_BY.get(kind, (None, 0))
        found = stronger and self.stated(stronger)
        return (found[0], factor * found[1]) if found else None

    def stability(self, kind: Stability) -> sp.Expr | None:
        """The β of that kind, stated or implied, or None if the learner lacks it."""
        found = self.stated(kind)
        return found and found[1] * getattr(self, found[0])


@dataclass(frozen=True, eq=False, repr=False)
class Bound(_Record):
    """A theorem: with probability at least 1 − delta, a generalization gap is at most a formula.

    A formula or a condition is text, which is parsed and never run, or a SymPy expression.

    Args:
        name: What `bound=` and `--bound` call it.
        gap: A formula in m, delta, M, beta, the `parameters`, and any quantity that it `requires`.
        needs: The kind of stability that beta is: "replace_one", "remove_one", "mean_square" or
            "in_expectation". With None the bound is about no learner, and applies only when named.
        requires: What else a learner must provide: a Quantity, or a property in words.
        measures: Which gap it bounds: "training", "leave-one-out" or "expected".
        parameters: Its own quantities.
        conditions: Comparisons that must hold.
        least_m: The least sample size at which it holds.
        only_for: The name of the one learner that it is about, if it is about just one.
        title, assumptions, source: What the output says of it.
        derive: A Derivation that concludes the gap, or a function that returns one. Without it the bound is
            unchecked, and answers only when named.
        coq: Where Coq proves a built-in bound. The label itself comes only from what Coq has accepted.
        from_the_paper: Whether it is one of Bousquet and Elisseeff's of 2000, which every answer lists.

    Raises:
        InputError: If a formula cannot be read or has an unknown symbol, a parameter's name is taken, or
            `needs` cannot give what it `measures`.

    Example:
        >>> mine = Bound("mine", "2*beta + M/sqrt(m*delta)")
        >>> found = stabsym.solve("m", bound=mine, beta="1/m", epsilon=0.1, delta=0.05, M=1)
        >>> found.value, str(found.trust)
        (2040, 'unchecked')
    """

    name: str
    gap: sp.Expr
    _: KW_ONLY
    needs: Stability | None = Stability.REPLACE_ONE
    requires: tuple[Quantity | str, ...] = ()
    measures: Gap = Gap.TRAINING
    parameters: tuple[Quantity, ...] = ()
    conditions: tuple[sp.Rel | str, ...] = ()
    least_m: int = 1
    only_for: str | None = None
    title: str = ""
    assumptions: tuple[str, ...] = ()
    source: str = "the user"
    derive: Proof | None = None
    coq: tuple[CoqTheorem, ...] = ()
    from_the_paper: bool = False

    def __post_init__(self) -> None:
        self._set(needs=None if self.needs is None else _member(Stability, "needs", self.needs))
        self._set(measures=_member(Gap, "measures", self.measures), requires=_several(self.requires))
        if not _all_of(Quantity | str, self.requires):
            raise InputError(
                f"{self.name!r} requires {self.requires!r}. Give each as a Quantity, or in words."
            )
        if self.needs is None and (self.requires or self.only_for):
            raise InputError(
                f"With needs=None, {self.name!r} is about no learner, so it can require nothing."
            )
        if self.needs is Stability.IN_EXPECTATION and self.measures is not Gap.EXPECTED:
            raise InputError(
                f"The bound {self.name!r} cannot hold with high probability from stability in expectation. "
                "Set measures='expected'."
            )
        required = (each.symbol for each in self.requires if isinstance(each, Quantity))
        stability = (beta, beta_fewer) if self.needs else ()
        symbols = self._read_shared(m, delta, M, *stability, lam, kappa, B, *required)
        self._set(gap=as_formula(self.gap, symbols), least_m=int(QUANTITIES["m"].read(self.least_m)))
        self._set(derive=self.derive and _proof(self.derive))


def _several(given: Any) -> tuple[Any, ...]:
    """A tuple of one is easily written without its comma."""
    return tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)


def _all_of(kind: type | UnionType, items: Iterable[object]) -> bool:
    return all(isinstance(each, kind) for each in items)


def _note(given: object, symbols: Mapping[str, sp.Symbol]) -> tuple[Boolean, str]:
    match given:
        case (sp.Rel() | str() as condition, str(sentence)):
            return as_condition(condition, symbols) if isinstance(condition, str) else condition, sentence
    raise InputError(f"A note is {given!r}. Give a pair: a condition, and the sentence to print if it holds.")


def _member(kinds: type[Stability] | type[Gap], field: str, given: str) -> Any:
    if given not in list(kinds):
        raise unknown_name(f"value of {field}", given, map(str, kinds))
    return kinds(given)


def _proof(given: Derivation | Proof) -> Proof:
    if isinstance(given, Derivation):
        return lambda: given
    if not callable(given):
        raise InputError(f"{given!r} is no proof. Give a Derivation, or a function that returns one.")
    return given
