"""`prove` checks derivations, and that those of a bound or a learner conclude its formulas."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from stabsym.core.document import Columns, Document, Items, Paragraph
from stabsym.core.errors import InputError, unknown_name
from stabsym.core.notation import text
from stabsym.core.result import Progress, Result, silent
from stabsym.output.proofs.writeup import (
    CheckedStatement,
    describe_steps,
    is_wholly_proved,
    trouble,
    trust_of,
    verdict,
)
from stabsym.proof.checker import CheckedDerivation, Checker, Status
from stabsym.proof.coq import STANDARD_AXIOMS, Build, build, require_coq, sources
from stabsym.proof.derivation import Derivation, Rule
from stabsym.solving.closed.obligations import inverse_derivations
from stabsym.theory import coq
from stabsym.theory.library import Library, builtin, proofs_of
from stabsym.theory.loading import Theory, load_library
from stabsym.theory.records import Bound, Learner, Proof
from stabsym.theory.statements import Statement, built
from stabsym.theory.trust import Standing, Trust, coq_ledger, standing, weakest


@dataclass(frozen=True)
class CoqProofs:
    """What Coq says of the built-in formulas as they are now."""

    build: Build
    formulas: tuple[str, ...]
    """Their names in Formulas.v."""
    left_out: tuple[str, ...]
    """The built-in statements that do not have the label `coq`."""

    @property
    def proved(self) -> bool:
        return self.build.failure is None

    @property
    def summary(self) -> str:
        return self.build.failure or (
            f"Coq {self.build.version} proves {len(self.build.theorems)} theorems from the definitions, "
            f"about {len(self.formulas)} formulas that were printed afresh. "
            "It assumes only axioms of its standard library."
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "proved": self.proved,
            "reason": self.build.failure,
            "version": self.build.version,
            "theorems": list(self.build.theorems),
            "formulas": list(self.formulas),
            "axioms": list(self.build.axioms),
            "left_out": list(self.left_out),
        }

    def describe(self) -> Document:
        yield Paragraph(self.summary)
        if self.proved:
            yield Items(
                "Axioms", [f"{name}: {STANDARD_AXIOMS[name]}" for name in self.build.axioms], wrap=False
            )
            yield Paragraph(f"Without the label coq: {', '.join(self.left_out) or 'nothing'}.")
            yield Paragraph(f"The definitions and statements: {sources() / 'Spec.v'}", wrap=False)


def prove_in_coq(progress: Progress) -> CoqProofs:
    """Print the built-in formulas afresh, and compile the Coq proofs against them."""
    printed = coq.formulas(builtin())
    compiled = build(sources(), coq.formulas_file(printed), progress)
    # What a bound takes from a learner is proved as part of that bound.
    carried = {statement for formula in printed for statement in formula.together_with}
    carried -= {formula.proves for formula in printed}
    left_out = (s.name for s in builtin().statements if s.digest not in coq_ledger() and s not in carried)
    return CoqProofs(compiled, tuple(formula.name for formula in printed), tuple(dict.fromkeys(left_out)))


_DETAILED = 3
"""Up to this many derivations print with their steps."""
_LISTED = 12
"""Up to this many statements print with their standing. Of more, only the cited and unchecked do."""


@dataclass(frozen=True, eq=False)
class Proofs(Result):
    """What `prove` returns: the checked derivations and formulas, and Coq's verdict if it ran."""

    derivations: tuple[CheckedDerivation, ...]
    command: tuple[str, ...]
    coq: CoqProofs | None = None
    statements: tuple[CheckedStatement, ...] = ()
    """The formulas of the bounds and learners."""
    demanded: bool = False
    """Whether they were asked for by name, so that a missing derivation is a failure."""

    @property
    def proved(self) -> bool:
        """Whether no step failed, under hypotheses that can hold together. `trust` says what that is worth.

        A record's derivation must conclude its formula. If Coq ran, it must have accepted its proofs too.
        """
        linked = all(each.link.holds if each.link else not self.demanded for each in self.statements)
        return all(each.holds for each in self.derivations) and linked and (not self.coq or self.coq.proved)

    @property
    def trust(self) -> Trust:
        """The weakest trust of any result. A derivation of a record's formula has that formula's trust."""
        of_records = {each.statement.proof for each in self.statements}
        levels = [each.standing.trust for each in self.statements]
        levels += [trust_of(c) for c in self.derivations if c.derivation not in of_records or not c.holds]
        return weakest([*levels, Trust.ALGEBRA if self.coq and not self.coq.proved else Trust.COQ])

    @property
    def cited(self) -> tuple[str, ...]:
        return tuple(
            sorted({name for checked in self.derivations for name in checked.cited}, key=str.casefold)
        )

    @property
    def shown_statements(self) -> list[CheckedStatement]:
        are_few = len(self.statements) <= _LISTED
        return [each for each in self.statements if are_few or not each.standing.trust.is_checked]

    def to_dict(self) -> dict[str, Any]:
        return {
            "trust": str(self.trust),
            "derivations": list(map(derivation_record, self.derivations)),
            "statements": [
                {
                    "name": each.statement.name,
                    "formula": text(each.statement.formula),
                    "derivation": each.statement.proof and each.statement.proof.name,
                    "trust": str(each.standing.trust),
                    "reason": each.reason,
                    "caveats": list(each.standing.caveats),
                }
                for each in self.statements
            ],
            "cited": list(self.cited),
            "coq": self.coq and self.coq.to_dict(),
        }

    def __repr__(self) -> str:
        return f"<Proofs: {self.summary}>"

    def describe(self) -> Document:
        are_few = len(self.derivations) <= _DETAILED
        if not are_few:
            rows = [
                (c.derivation.name, verdict(c), trust_of(c), c.derivation.title) for c in self.derivations
            ]
            yield Columns([("derivation", "status", "trust", ""), *rows])
        for each in self.derivations:
            if are_few or trouble(each):
                yield from describe_steps(each)
        yield Items("On trust, as is the way that each is used", self.cited, wrap=False)
        yield Items("Formulas", list(map(_standing, self.shown_statements)), wrap=False)
        yield Paragraph(self.summary, wrap=False)
        yield from self.coq.describe() if self.coq else ()

    @property
    def summary(self) -> str:
        whole = sum(map(is_wholly_proved, self.derivations))
        counts = {
            "proved": whole,
            "with the algebra checked and steps on trust": sum(c.holds for c in self.derivations) - whole,
            "refuted": sum(each.status is Status.REFUTED for each in self.derivations),
            "unknown": sum(each.status is Status.UNKNOWN for each in self.derivations),
        }
        listed = ", ".join(f"{number} {kind}" for kind, number in counts.items() if number)
        return f"Derivations: {listed or 'none'}. Trust: {self.trust}."


def count(checked: CheckedDerivation, status: Status) -> int:
    """Count a derivation's own steps that have a status, without the lemmas that it recalls."""
    return sum(found.status is status for step, found in checked.verdicts.items() if step.lemma is None)


def _standing(each: CheckedStatement) -> str:
    remarks = [each.reason] if each.reason else each.standing.caveats
    return " ".join([f"{each.statement.description}: {each.standing.trust}.", *remarks])


def derivation_record(checked: CheckedDerivation) -> dict[str, Any]:
    """Return a checked derivation as the JSON holds it."""
    derivation = checked.derivation
    number = {step: index for index, step in enumerate(derivation.steps, 1)}
    return {
        "name": derivation.name,
        "title": derivation.title,
        "status": str(checked.status),
        "trust": str(trust_of(checked)),
        "reason": trouble(checked),
        "conclusion": text(derivation.conclusion),
        "fails": text(derivation.fails),
        "on_trust": len(derivation.on_trust),
        "suppositions": list(derivation.suppositions),
        "hypotheses": [
            {"number": number[step], "statement": text(step.statement)}
            for step in derivation.steps
            if step.rule is Rule.HYPOTHESIS
        ],
        "steps": [
            {
                "number": number[step],
                "rule": str(step.rule),
                "statement": text(step.statement),
                "status": str(found.status),
                "uses": [number[used] for used in step.uses],
                "theorem": str(step.theorem) or None,
                "fails": text(step.fails),
                "witness": found.witness or None,
            }
            for step, found in checked.verdicts.items()
        ],
        "cited": list(checked.cited),
    }


DEFAULT_TIMEOUT = 20.0
_MAX_TIMEOUT = 86_400
Choice = str | Derivation | Bound | Learner


def prove(
    *chosen: Choice,
    timeout: float = DEFAULT_TIMEOUT,
    coq: bool = False,
    theory: Theory = None,
    progress: Progress = silent,
) -> Proofs:
    """Check derivations step by step, and that those of a bound or a learner conclude its formulas.

    Args:
        *chosen: Derivations, bounds and learners, as objects or by name. With none, everything is checked.
        timeout: The seconds that Z3 has for one step. A step that runs out of them is unknown.
        coq: Whether to compile all the Coq proofs too, against the built-in formulas as they are now.
        theory: A theory file, or several, that defines more derivations, bounds and learners.
        progress: A function that is called with a stage's name, the steps done and their total.

    Returns:
        A result whose `proved` says that no step failed, and whose `trust` says what that is worth: "coq",
        "algebra", "cited" or "unchecked". Printed, it shows the steps, and a witness for any that is refuted.

    Raises:
        InputError: If a name is unknown, a derivation concludes nothing, `timeout` is not a number of
            seconds above 0, a theory file cannot be loaded, or `coq` is true and Coq is not installed.

    Example:
        >>> result = prove("mcdiarmid")
        >>> result.proved, str(result.trust)
        (True, 'coq')
        >>> prove(stabsym.Bound("mine", "beta/2")).proved
        False
    """
    if not (isinstance(timeout, int | float) and math.isfinite(timeout) and 0 < timeout <= _MAX_TIMEOUT):
        raise InputError(f"timeout is {timeout!r}. Give a number of seconds above 0, up to {_MAX_TIMEOUT:,}.")
    if coq:
        require_coq()
    library = load_library(theory)
    if chosen:
        records = list(dict.fromkeys(record for choice in chosen for record in _records(choice, library)))
        proofs = [proof for choice in chosen for proof in _proofs(choice, library)]
    else:
        records, proofs = list(library.records), [proof for _, proof in _named_proofs(library)]
    in_coq = prove_in_coq(progress) if coq else None
    checker, checked = Checker(timeout), {}
    for done, proof in enumerate(proofs):
        progress("Proving", done, len(proofs))
        derivation = built(proof)
        checked[derivation] = checker.check(derivation)
    statements = [_checked(each, checker) for record in records for each in library.statements_of(record)]
    names = [name for name in chosen if isinstance(name, str)]
    limit = () if timeout == DEFAULT_TIMEOUT else ("--timeout", str(timeout))
    command = ("prove", *names, *library.flags, *limit, *(["--coq"] if coq else []))
    reproducible = len(names) == len(chosen)
    return Proofs(
        tuple(checked.values()), command if reproducible else (), in_coq, tuple(statements), bool(chosen)
    )


def _checked(statement: Statement, checker: Checker) -> CheckedStatement:
    link = checker.check(statement.link) if statement.link else None
    return CheckedStatement(
        statement, link, standing([statement]) if link and link.holds else Standing(Trust.UNCHECKED)
    )


def _named_proofs(library: Library) -> Iterator[tuple[str, Callable[[], Derivation]]]:
    """Yield every derivation's name and builder. The closed forms are slow to find, so come last."""
    yield from ((name, partial(library.derivations.__getitem__, name)) for name in library.derivations)
    yield from inverse_derivations().items()


def _records(choice: Choice, library: Library) -> list[Bound | Learner]:
    if not isinstance(choice, Choice):
        raise InputError(
            f"Cannot prove {choice!r}. Give a Derivation, a Bound, a Learner, or the name of one."
        )
    return (
        [choice] if isinstance(choice, Bound | Learner) else [r for r in library.records if r.name == choice]
    )


def _proofs(choice: Choice, library: Library) -> list[Proof]:
    if isinstance(choice, Derivation):
        return [lambda: choice]
    records = _records(choice, library)
    namesake = library.derivation(choice) if isinstance(choice, str) else None
    if records or namesake:
        return [*([lambda: namesake] if namesake else []), *(p for each in records for p in proofs_of(each))]
    if proof := inverse_derivations().get(str(choice)):
        return [proof]
    known = [*(record.name for record in library.records), *dict(_named_proofs(library))]
    raise unknown_name("derivation, bound or learner", str(choice), dict.fromkeys(known))
