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
from stabsym.core.rewriting import replaced
from stabsym.proof.coq import CoqTheorem
from stabsym.proof.derivation import Derivation
from stabsym.proof.stages import Staged
from stabsym.theory.fits import KernelMachine, KnownFit
from stabsym.theory.hard.distributions import GapLaw, HardDistribution
from stabsym.theory.kinds import IMPLIED_BY, OF_THE_MEAN, Gap, Property, Stability
from stabsym.theory.quantities import (
    BETA,
    FEATURES,
    KEYWORDS,
    QUANTITIES,
    B,
    M,
    Quantity,
    Refinement,
    beta,
    beta_fewer,
    beta_h,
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

    def _read_shared(self, *symbols: sp.Symbol, spare: tuple[Quantity, ...] = ()) -> dict[str, sp.Symbol]:
        """Check the shared fields, and return the formulas' symbols. A parameter may take a `spare` name."""
        if not isinstance(self.name, str) or not self.name.strip():
            raise InputError(f"The name of a {type(self).__name__} is {self.name!r}. Give it as text.")
        for field_name in ("title", "source"):
            if not isinstance(words := getattr(self, field_name), str):
                raise InputError(f"The {field_name} of {self.name!r} is {words!r}. Give it as text.")
        self._set(parameters=several(self.parameters), assumptions=tuple(map(str, several(self.assumptions))))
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
        named = {each.name: each.symbol for each in spare} | named
        conditions = (as_condition(each, named) for each in several(self.conditions) if each is not sp.true)
        self._set(conditions=tuple(conditions))
        return named


@dataclass(frozen=True, eq=False, repr=False)
class Learner(_Record):
    """An algorithm: how stable it is, what else is true of it, and how to run it.

    A formula or a condition is text, which is parsed and never run, or a SymPy expression. It may use m,
    lambda, kappa, M, B, features and the learner's own `parameters`.

    Args:
        name: What `learner=` and `--learner` call it.
        replace_one, remove_one, mean_square, in_expectation, hypothesis, pointwise, on_average: Its β of
            each kind of stability that you know. Weaker kinds follow.
        loss_bound: The M that it guarantees. It is used when no M is given.
        loss_at_zero: The most that predicting 0 can lose. A gap that reaches it is vacuous.
        attainable_if: Conditions without which no problem keeps every loss within a given M.
        fit: The algorithm: a `KernelMachine` or a `Descent`, which brings its own properties and hard
            distributions, or, for `verify` to run, a scikit-learn estimator or your own function of X and y.
        loss: For your own function: "squared", "absolute", "hinge", "logistic", "zero-one", or a
            function of a prediction and a label.
        properties: Any other `Property` of it that a bound may require.
        provides: A formula for each quantity that a bound may require, by the `Quantity` or its name. The
            value True makes its key a property.
        sharper: Formulas that take the place of those where M is the learner's own `loss_bound`.
        hard_distributions: Any other `HardDistribution` for it.
        parameters: Its own quantities.
        conditions: Comparisons that must hold.
        title, assumptions, source: What the output says of it.
        derivations: Its proofs. A formula that none of them concludes is unchecked.
        variants: The same algorithm with its predictions clipped, by the name of the loss that scores it.
        notes: Pairs of a condition and a sentence, which an answer prints if the condition holds.
        coq: Where Coq proves a built-in learner. The label itself comes only from what Coq has accepted.
        from_the_paper: Whether it is Bousquet and Elisseeff's of 2000.

    Raises:
        InputError: If it has no stability and provides nothing, a formula cannot be read or has an unknown
            symbol, a parameter's name is taken, or `fit` does not suit its parameters, loss or stability.

    Example:
        >>> mean = Learner("mean", replace_one="2*B/m", loss_bound="2*B")
        >>> stabsym.solve("m", learner=mean, bound="mcdiarmid", epsilon=0.1, delta=0.05, B=1).value
        5432
    """

    name: str
    _: KW_ONLY
    replace_one: sp.Expr | str | None = None
    remove_one: sp.Expr | str | None = None
    mean_square: sp.Expr | str | None = None
    in_expectation: sp.Expr | str | None = None
    hypothesis: sp.Expr | str | None = None
    pointwise: sp.Expr | str | None = None
    on_average: sp.Expr | str | None = None
    loss_bound: sp.Expr | str | None = None
    loss_at_zero: sp.Expr | str | None = None
    attainable_if: tuple[sp.Rel | str, ...] = ()
    fit: KnownFit | Callable[..., Any] | None = None
    loss: str | Callable[[float, float], float] | None = None
    properties: tuple[Property, ...] = ()
    provides: Mapping[Any, sp.Expr] = field(default_factory=dict)
    sharper: Mapping[Any, sp.Expr] = field(default_factory=dict)
    hard_distributions: tuple[HardDistribution, ...] = ()
    parameters: tuple[Quantity, ...] = ()
    conditions: tuple[sp.Rel | str, ...] = ()
    title: str = ""
    assumptions: tuple[str, ...] = ()
    source: str = "the user"
    derivations: tuple[Proof, ...] = ()
    variants: Mapping[str, Learner] = field(default_factory=dict)
    notes: tuple[tuple[Boolean, str], ...] = ()
    coq: tuple[CoqTheorem, ...] = ()
    from_the_paper: bool = False
    _own_laws: tuple[GapLaw, ...] = field(init=False, default=())

    def __post_init__(self) -> None:
        symbols = self._read_shared(
            m, lam, kappa, M, B, spare=() if isinstance(self.fit, KnownFit) else (FEATURES,)
        )
        if not (self.is_stable or self.provides):
            raise InputError(
                f"The learner {self.name!r} has no stability. Give one of {', '.join(Stability)}."
            )
        for name in (*map(str, Stability), "loss_bound", "loss_at_zero"):
            if getattr(self, name) is not None:
                self._set(**{name: as_formula(getattr(self, name), symbols)})
        self._check_fit()
        self._read_provided(symbols)
        if self.has_intercept and {Property.REGULARISED, Property.LEAST_SQUARES} & {*self.all_properties}:
            raise InputError(
                f"{self.name!r} has an intercept, which Property.REGULARISED and Property.LEAST_SQUARES rule "
                "out. Leave those out."
            )
        if not isinstance(self.variants, Mapping) or not _all_of(Learner, self.variants.values()):
            raise InputError(f"The variants of {self.name!r} must be a dictionary of learners by loss.")
        self._set(attainable_if=tuple(as_condition(each, symbols) for each in several(self.attainable_if)))
        self._set(notes=tuple(_note(each, symbols) for each in several(self.notes)))
        self._set(derivations=tuple(map(_proof, several(self.derivations))))
        self._set(hard_distributions=several(self.hard_distributions))
        if not _all_of(HardDistribution, self.hard_distributions):
            raise InputError(f"Each hard distribution of {self.name!r} must be a HardDistribution.")
        self._set(_own_laws=tuple(each.law(symbols) for each in self.hard_distributions))
        if FEATURES.name not in (each.name for each in self.parameters) and self._mentions(FEATURES.symbol):
            self._set(parameters=(*self.parameters, FEATURES))

    def _mentions(self, symbol: sp.Symbol) -> bool:
        parts: tuple[Any, ...] = (
            *(getattr(self, name) for name in (*Stability, "loss_bound", "loss_at_zero")),
            *(*self.conditions, *self.attainable_if, *self.provides.values(), *self.sharper.values()),
            *(condition for condition, _ in self.notes),
        )
        return any(each is not None and each.has(symbol) for each in parts)

    @property
    def has_own_fit(self) -> bool:
        """Whether its fit is a function or an estimator, which can only be run from outside."""
        return not isinstance(self.fit, KnownFit) and (callable(self.fit) or hasattr(self.fit, "fit"))

    def _check_fit(self) -> None:
        fit = self.fit
        if not isinstance(fit, KnownFit):
            if fit is not None and not self.has_own_fit:
                raise InputError(
                    f"The fit of {self.name!r} is {fit!r}. "
                    "Give a function of X and y, an estimator, a KernelMachine or a Descent."
                )
            return
        declared = {each.symbol for each in self.parameters}
        if missing := [each.name for each in fit.parameters if each not in declared]:
            raise InputError(
                f"{fit} uses {', '.join(missing)}. Declare each in the parameters of {self.name!r}."
            )
        if self.loss is not None:
            raise InputError(f"{fit} has a loss of its own. Give {self.name!r} no loss.")
        if fit.is_random and any(getattr(self, k) is not None for k in Stability if k not in OF_THE_MEAN):
            raise InputError(
                f"{fit} is random. Give the stability of {self.name!r} as in_expectation or on_average."
            )

    def _read_provided(self, symbols: Mapping[str, sp.Symbol]) -> None:
        if not _all_of(Mapping, (self.provides, self.sharper)):
            raise InputError(f"What {self.name!r} provides must be a dictionary of formulas by name.")
        true = (key for key, value in self.provides.items() if value is True)
        self._set(properties=tuple(map(_property, (*several(self.properties), *true))))
        for name in ("provides", "sharper"):
            given = {k.name if isinstance(k, Quantity) else str(k): v for k, v in getattr(self, name).items()}
            self._set(**{name: {key: as_formula(v, symbols) for key, v in given.items() if v is not True}})
        if extra := sorted(self.sharper.keys() - self.provides.keys()):
            raise InputError(f"{self.name!r} has a sharper {extra[0]}. Give one for any M in provides too.")

    @property
    def all_properties(self) -> tuple[Property, ...]:
        """Those of its fit, and those that it was given."""
        return (*self.fit.properties, *self.properties) if isinstance(self.fit, KnownFit) else self.properties

    @property
    def is_stable(self) -> bool:
        """Whether it has a β of any kind."""
        return any(getattr(self, kind) is not None for kind in Stability)

    @property
    def has_intercept(self) -> bool:
        """Whether it fits a constant that is not penalised."""
        return bool({Property.INTERCEPT, Property.LEAST_SQUARES_INTERCEPT} & {*self.all_properties})

    @property
    def classifies(self) -> bool:
        """Whether it is known to predict labels of ±1."""
        by_its_loss = isinstance(self.fit, KernelMachine) and self.fit.loss in ("hinge", "logistic")
        return by_its_loss or Property.CLASSIFIER in self.all_properties

    @property
    def is_penalised(self) -> bool:
        """Whether it is known to minimise the mean loss plus λ‖f‖², with or without an intercept."""
        return self.has_intercept or Property.REGULARISED in self.all_properties

    @property
    def gap_laws(self) -> tuple[GapLaw, ...]:
        """The law of its gap on each hard distribution: its fit's, and those that it was given."""
        return (*self.fit.gap_laws, *self._own_laws) if isinstance(self.fit, KnownFit) else self._own_laws

    def formula_for(self, quantity: Quantity | str, derived: bool = False) -> sp.Expr:
        """Return the formula that it provides. With `derived`, M is its own loss bound."""
        name = quantity if isinstance(quantity, str) else quantity.name
        if isinstance(quantity, Refinement) and name not in self.provides:
            return quantity.otherwise
        return self.sharper[name] if derived and name in self.sharper else self.provides[name]

    def stated(self, kind: Stability) -> tuple[Stability, ...]:
        """Return the stated kinds of stability whose βs add up to that of `kind`, or none if it lacks it."""
        if getattr(self, kind) is not None:
            return (kind,)
        ways = (list(map(self.stated, way)) for way in IMPLIED_BY.get(kind, []))
        return next((sum(parts, ()) for parts in ways if all(parts)), ())

    def stability(self, kind: Stability) -> sp.Expr | None:
        """Return the β of that kind, stated or implied, or None if the learner lacks it."""
        found = self.stated(kind)
        return sp.Add(*(found.count(k) * getattr(self, k) for k in dict.fromkeys(found))) if found else None


@dataclass(frozen=True, eq=False, repr=False)
class Bound(_Record):
    """A theorem: with probability at least 1 − delta, a generalization gap is at most a formula.

    A formula or a condition is text, which is parsed and never run, or a SymPy expression.

    Args:
        name: What `bound=` and `--bound` call it.
        gap: A formula in m, delta, M, beta, the `parameters`, and any quantity that it `requires`.
        needs: The kind of stability that beta is: "replace_one", "remove_one", "mean_square",
            "in_expectation", "hypothesis", "pointwise" or "on_average". With "pointwise" the gap may also use
            beta_h, the hypothesis stability. With None it uses no β. If it requires nothing either, it is
            about no learner, and applies only when named.
        requires: What else a learner must provide: a `Quantity`, or a `Property`, or its meaning.
        measures: Which gap it bounds: "training", "leave-one-out", "expected" or "error-rate".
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
    requires: tuple[Quantity | Property, ...] = ()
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
    stages: Staged | None = field(init=False, default=None)
    """How a long built-in gap was written, for Coq and for the report."""

    @property
    def stabilities(self) -> dict[sp.Symbol, Stability]:
        """The kinds of stability that it takes from a learner, by their symbols."""
        if self.needs is Stability.POINTWISE and sp.Tuple(self.gap, *self.conditions).has(beta_h):
            return {beta: self.needs, beta_h: Stability.HYPOTHESIS}
        return {beta: self.needs} if self.needs else {}

    @property
    def takes_a_learner(self) -> bool:
        """Whether it asks a learner for β, or for anything else."""
        return self.needs is not None or bool(self.requires)

    def gap_with(self, formulas: Mapping[sp.Symbol, sp.Expr]) -> sp.Expr:
        """Return the gap, with a learner's formulas put in."""
        return replaced(self.gap, formulas)

    @property
    def required_properties(self) -> tuple[Property, ...]:
        return tuple(each for each in self.requires if isinstance(each, Property))

    @property
    def required_quantities(self) -> tuple[Quantity, ...]:
        return tuple(each for each in self.requires if isinstance(each, Quantity))

    def __post_init__(self) -> None:
        self._set(needs=None if self.needs is None else _member(Stability, "needs", self.needs))
        self._set(measures=_member(Gap, "measures", self.measures), requires=several(self.requires))
        if not _all_of(Quantity | Property | str, self.requires):
            raise InputError(
                f"{self.name!r} requires {self.requires!r}. Give each as a Quantity or a Property."
            )
        self._set(
            requires=tuple(each if isinstance(each, Quantity) else _property(each) for each in self.requires)
        )
        if self.only_for and not self.takes_a_learner:
            raise InputError(f"With needs=None, {self.name!r} is about no learner. Leave out only_for.")
        if self.measures is Gap.AVERAGED:
            raise InputError(
                f"State {self.name!r} for replace-one stability and the training gap. If it needs only those "
                "and M, a learner that is stable in expectation then gets it for the averaged gap."
            )
        if self.needs in OF_THE_MEAN and self.measures is not Gap.EXPECTED:
            raise InputError(
                f"The bound {self.name!r} cannot hold with high probability from {self.needs.phrase}. "
                "Set measures='expected'."
            )
        required = (each.symbol for each in self.required_quantities)
        stability = [beta, beta_fewer] if self.needs else []
        stability += [beta_h] if self.needs is Stability.POINTWISE else []
        symbols = self._read_shared(m, delta, M, *stability, lam, kappa, B, *required)
        if isinstance(self.gap, Staged):
            self._set(stages=self.gap, gap=self.gap.expanded)
        self._set(gap=as_formula(self.gap, symbols), least_m=int(QUANTITIES["m"].read(self.least_m)))
        self._set(derive=self.derive and _proof(self.derive))


def several(given: Any) -> tuple[Any, ...]:
    """Read one item as a tuple of one, whose comma is easily forgotten."""
    return tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)


def _all_of(kind: type | UnionType, items: Iterable[object]) -> bool:
    return all(isinstance(each, kind) for each in items)


def _property(given: Any) -> Property:
    return given if isinstance(given, Property) else Property(given)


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
