"""The bounds, learners and derivations that a call can name: the built-in ones, and a user's."""

from __future__ import annotations

import math
import pkgutil
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from importlib import import_module
from typing import TypeVar

from stabsym.core.errors import InputError, unknown_name
from stabsym.proof.derivation import Derivation
from stabsym.theory import statements
from stabsym.theory.averaging import AveragedBound, for_learner, origin_of
from stabsym.theory.derived import DerivedLearner
from stabsym.theory.estimators import LearnerChoice, read_estimator
from stabsym.theory.fits import KernelMachine
from stabsym.theory.pairing import is_superseded, objection
from stabsym.theory.quantities import QUANTITIES, Quantity
from stabsym.theory.records import Bound, Learner, Proof
from stabsym.theory.statements import Statement
from stabsym.theory.trust import built_in_derivations

Record = TypeVar("Record", Bound, Learner)


@dataclass(frozen=True, eq=False)
class Library:
    """Bounds, learners and derivations by name. It never changes. The first learner is the default one."""

    bounds: Mapping[str, Bound] = field(default_factory=dict)
    learners: Mapping[str, Learner] = field(default_factory=dict)
    proofs: tuple[Proof, ...] = ()
    """The derivations that belong to no record."""
    files: tuple[str, ...] = ()
    """The theory files that it has read, as the user named them."""

    def including(self, item: Bound | Learner | Derivation) -> Library:
        """Return a library with the item added. It may be added again, but no other under its name."""
        if isinstance(item, Derivation):
            known = self.derivation(item.name)
            if _is_new(item, {item.name: known} if known else {}, "derivation"):
                return replace(self, proofs=(*self.proofs, lambda: item))
        elif isinstance(item, Learner):
            if _is_new(item, self.learners, "learner"):
                return replace(self, learners={**self.learners, item.name: item})
        elif "," in item.name:
            raise InputError(f"The name {item.name!r} has a comma, which separates bounds. Choose another.")
        elif _is_new(item, self.bounds, "bound"):
            return replace(self, bounds={**self.bounds, item.name: item})
        return self

    def bound(self, choice: str | Bound) -> Bound:
        return choice if isinstance(choice, Bound) else _look_up("bound", choice, self.bounds)

    def learner(self, choice: LearnerChoice | None = None) -> Learner:
        if estimator := read_estimator(choice):
            choice = estimator.learner
        if choice is None:
            return next(iter(self.learners.values()))
        chosen = choice if isinstance(choice, Learner) else _look_up("learner", choice, self.learners)
        _require_one_algorithm(chosen)
        return chosen

    def holds(self, record: Bound | Learner) -> bool:
        record = origin_of(record) if isinstance(record, Bound) else record
        return record in (*self.bounds.values(), *self.learners.values())

    def bounds_for(self, learner: Learner) -> list[Bound]:
        """List the bounds that a learner gets without naming them."""
        return [b for b in self.bounds.values() if not (objection(b, learner) or is_superseded(b, learner))]

    def averaged_for(self, learner: Learner) -> list[Bound]:
        """List the tail bounds that a learner which is stable in expectation gets, for its averaged gap."""
        forms = (for_learner(bound, learner) for bound in self.bounds.values())
        return [bound for bound in forms if isinstance(bound, AveragedBound)]

    def learners_for(self, bound: Bound) -> list[Learner]:
        return [learner for learner in self.learners.values() if objection(bound, learner) is None]

    @property
    def records(self) -> Iterator[Bound | Learner]:
        """Every learner and bound, and then the learners' variants."""
        yield from self.learners.values()
        yield from self.bounds.values()
        yield from (variant for learner in self.learners.values() for variant in learner.variants.values())

    @property
    def quantities(self) -> dict[str, Quantity]:
        """The shared quantities and every record's, by name. Of two with one name, a user's comes first."""
        records = sorted(self.records, key=set(builtin().records).__contains__)
        every = [*QUANTITIES.values(), *(each for record in records for each in record.parameters)]
        return {each.name: next(first for first in every if first.name == each.name) for each in every}

    @property
    def flags(self) -> tuple[str, ...]:
        """The flags that give a command this library."""
        return tuple(word for file in self.files for word in ("--theory", file))

    def flags_for(self, learner: Learner) -> tuple[str, ...] | None:
        """Return the flags that choose a learner in a command with this library, or None if none can."""
        if self.holds(learner):
            return "--learner", learner.name
        return learner.flags or None if isinstance(learner, DerivedLearner) else None

    def statements_of(self, record: Bound | Learner) -> list[Statement]:
        """List the formulas that a record claims: one for a bound, and several for a learner."""
        if isinstance(record, Learner):
            return list(statements.all_of_learner(record))
        owners = self.learners_for(record) if record.only_for else []
        return [statements.of_bound(origin_of(record), next(iter(owners), None))]

    @property
    def statements(self) -> list[Statement]:
        return [statement for record in self.records for statement in self.statements_of(record)]

    @cached_property
    def derivations(self) -> dict[str, Derivation]:
        """Every derivation by name, each after the lemmas that it recalls."""
        return _by_name(self._proofs(self.records))

    @cached_property
    def own_derivations(self) -> dict[str, Derivation]:
        """The user's derivations and their lemmas, by name. Raises InputError if two share a name."""
        ours = builtin()
        stock = ours._proofs(ours.records)
        found = _by_name(proof for proof in self._proofs(self.records) if proof not in stock)
        for name in found.keys() & built_in_derivations():
            _is_new(found[name], {name: ours.derivation(name)}, "derivation")
        return found

    def derivation(self, name: str) -> Derivation | None:
        """Find a derivation by name. To build every built-in one takes seconds, so the search stops at it."""
        if name not in built_in_derivations():
            return self.own_derivations.get(name)
        ours = builtin()
        # The other learners' proofs are the slowest, and are seldom recalled.
        proofs = ours._proofs((ours.learner(), *ours.bounds.values(), *ours.records))
        return next((each for proof in proofs for each in proof().with_lemmas() if each.name == name), None)

    def _proofs(self, records: Iterable[Bound | Learner]) -> tuple[Proof, ...]:
        return *(proof for record in records for proof in proofs_of(record)), *self.proofs


def _by_name(proofs: Iterable[Proof]) -> dict[str, Derivation]:
    found: dict[str, Derivation] = {}
    for proof in proofs:
        for each in statements.built(proof).with_lemmas():
            if _is_new(each, found, "derivation"):
                found[each.name] = each
    return found


def proofs_of(record: Bound | Learner) -> tuple[Proof, ...]:
    return record.derivations if isinstance(record, Learner) else tuple(filter(None, [record.derive]))


@cache
def builtin() -> Library:
    """Collect every record in the modules under learners/ and bounds/, the paper's own first.

    A module lists any derivation that no record needs in `DERIVATIONS`.
    """
    modules = [
        import_module(module.name)
        for package in ("stabsym.theory.learners", "stabsym.theory.bounds")
        for module in pkgutil.iter_modules(import_module(package).__path__, f"{package}.")
    ]
    records = [
        item for module in modules for item in vars(module).values() if isinstance(item, Bound | Learner)
    ]
    library = Library(
        proofs=tuple(proof for module in modules for proof in getattr(module, "DERIVATIONS", ()))
    )
    for record in sorted(records, key=_place):
        library = library.including(record)
    return library


def _place(record: Bound | Learner) -> tuple[float, str]:
    """Put the paper's records first, by length so that eq9 precedes eq10, and then the bounds by name."""
    rank = len(record.name) if record.from_the_paper else math.inf
    return rank, record.name if isinstance(record, Bound) else ""


def _is_new(item: Bound | Learner | Derivation, known: Mapping[str, object], kind: str) -> bool:
    if known.get(item.name, item) is not item:
        raise InputError(f"There is already a {kind} named {item.name!r}. Give yours another name.")
    return item.name not in known


def _require_one_algorithm(learner: Learner) -> None:
    """Refuse a copy of a built-in learner with another fit, which would inherit trust in false formulas."""
    machines = (each for each in builtin().learners.values() if isinstance(each.fit, KernelMachine))
    for ours in machines if isinstance(learner.fit, KernelMachine) else ():
        if ours.fit != learner.fit and {*ours.assumptions} <= {*learner.assumptions}:
            raise InputError(
                f"{learner.name!r} has the assumptions of {ours.name}, which describe {ours.fit}, and the "
                f"fit {learner.fit}. Start from the built-in learner with that fit, or write a new Learner."
            )


def _look_up(kind: str, name: object, records: Mapping[str, Record]) -> Record:
    if str(name) not in records:
        raise unknown_name(kind, str(name), records)
    return records[str(name)]
