"""The result of `report`: all that it found, and the summary that the command prints.

`OwnTheory` is the part about the bounds, learners and derivations of a user's theory files.
"""

from dataclasses import dataclass, replace
from typing import Any

from stabsym.certificate.result import Certificate
from stabsym.certificate.wording import figure
from stabsym.core.document import Document, Facts, Paragraph
from stabsym.core.errors import InputError
from stabsym.core.notation import letter, text
from stabsym.core.result import Result
from stabsym.falsifier.listing import claims_about
from stabsym.falsifier.results import Finding, Verification
from stabsym.output.derive import LearnerTheorem
from stabsym.output.latex.documents import Written
from stabsym.output.latex.theorems import scoped
from stabsym.output.proofs.prove import Proofs, count
from stabsym.output.proofs.writeup import trust_of, verdict
from stabsym.paper.example import PAPERS_BOUNDS, Example
from stabsym.paper.rates import Rates, rates
from stabsym.proof.checker import CheckedDerivation, Status
from stabsym.solving.exact.answers import Answer
from stabsym.solving.posing import ask, pose
from stabsym.solving.solution import Solution, shown_value
from stabsym.solving.solve import solve_one
from stabsym.theory.learners.ridge import RIDGE
from stabsym.theory.library import Library, builtin
from stabsym.theory.records import Bound, Learner
from stabsym.theory.trust import Trust, built_in_derivations, standing

USUAL = {"epsilon": "0.1", "delta": "0.05", "lambda": "0.1", "kappa": 1, "M": 1}
RULE = "w - eta*(grad(w) + 2*lambda*w)"
DERIVED_CLAIM = "weight-decay-stability"
"""The name of the claim about the report's derived algorithm. No claim about a user's learner ends so."""


@dataclass(frozen=True)
class OwnRecord:
    record: Bound | Learner
    trust: Trust
    size: Solution | str
    """Its sample size in the usual setting, or why it has none there."""

    @property
    def outcome(self) -> str:
        if isinstance(self.size, str):
            return self.size
        if self.size.best.safe is None:
            return self.size.guarantee
        window = f", up to {self.size.window[1]:,}" if self.size.window else ""
        way = f" by {self.size.bound}" if isinstance(self.record, Learner) else ""
        way += f" for {self.size.learner.name}" if self.size.learner not in (None, self.record) else ""
        given = ", ".join(f"{letter(name)} = {value}" for name, value in self.size.given.items())
        return f"It needs {shown_value(self.size.best)} points{window}{way}, at {given}."


@dataclass(frozen=True)
class OwnTheory:
    records: tuple[OwnRecord, ...]
    claims: tuple[Finding, ...]
    derivations: tuple[CheckedDerivation, ...]
    rates: Rates | None
    """Of their bounds that apply to ridge, beside the paper's. None if none does."""

    def sentences(self) -> list[str]:
        verdicts = sorted({each.verdict for each in self.claims})
        claims = {word: ", ".join(c.name for c in self.claims if c.verdict == word) for word in verdicts}
        return [
            *(f"{each.record.name} ({each.trust}): {each.outcome}" for each in self.records),
            *(f"{word.capitalize()} in the search: {names}." for word, names in claims.items()),
            *(f"The derivation {each.derivation.name}: {verdict(each)}." for each in self.derivations),
        ]

    def to_dict(self) -> dict[str, Any]:
        return {
            "records": [
                {
                    "name": each.record.name,
                    "trust": str(each.trust),
                    "sample_size": None if isinstance(each.size, str) else each.size.to_dict(),
                    "reason": each.size if isinstance(each.size, str) else None,
                }
                for each in self.records
            ],
            "claims": [each.name for each in self.claims],
            "derivations": [each.derivation.name for each in self.derivations],
        }


def own_theory(library: Library, proofs: Proofs, verification: Verification) -> OwnTheory | None:
    """Gather the findings on the user's theory, or return None if there is only the built-in one."""
    if library is builtin():
        return None
    records: list[Bound | Learner] = [*library.bounds.values(), *library.learners.values()]
    claims = claims_about(library).keys() - claims_about(builtin()).keys()
    derivations = {
        each for name, each in library.own_derivations.items() if name not in built_in_derivations()
    }
    own = (each for each in proofs.derivations if each.derivation in derivations)
    rated = {bound.name: bound for bound in library.bounds_for(RIDGE) if not builtin().holds(bound)}
    papers = {name: library.bounds[name] for name in PAPERS_BOUNDS}
    return OwnTheory(
        tuple(
            OwnRecord(record, standing(library.statements_of(record)).trust, _size(record, library))
            for record in records
            if not builtin().holds(record)
        ),
        tuple(each for each in verification.claims if each.name in claims),
        tuple(each for each in own if not (each.derivation.routine and each.holds)),
        rates(theory=replace(library, bounds=papers | rated)) if rated else None,
    )


def _size(record: Bound | Learner, library: Library) -> Solution | str:
    try:
        bound, learner = _pair(record, library)
        question = pose("m", USUAL, bound, learner, theory=library)
        defaults = {symbol.name for symbol in question.defaults()}
        if lacking := sorted(question.needed() - {"m", *USUAL, *defaults}):
            return f"Its sample size depends on {', '.join(lacking)}, which stabsym solve takes."
        given = {name: value for name, value in USUAL.items() if name in {*question.mentioned(), "M"}}
        return solve_one(ask("m", given, bound, learner, theory=library), given)
    except InputError as error:
        return f"It has no sample size in this setting. {error}"


def _pair(record: Bound | Learner, library: Library) -> tuple[Bound | None, Learner | None]:
    """Pair a bound with the first learner that meets it, and a learner with None, for the best bound."""
    if isinstance(record, Learner):
        return None, record
    learners = library.learners_for(record)
    return record, learners[0] if learners and learners[0] is not library.learner() else None


TIGHT = 0.999


def papers_answer(solution: Solution) -> Answer:
    """Return the better of the answers from (9) and (10)."""
    return min(
        (answer for answer in solution.answers if answer.bound.name in PAPERS_BOUNDS), key=lambda a: a.rank
    )


@dataclass(frozen=True, eq=False, repr=False)
class Checks:
    """What the report finds that does not depend on its table."""

    sample_sizes: tuple[Solution, ...]
    derived: LearnerTheorem
    """The theorem of an algorithm that was given only by its rule."""
    derived_size: Solution
    proofs: Proofs
    verification: Verification
    own: OwnTheory | None
    """What was found about the user's own theory, if any was given."""


@dataclass(frozen=True, eq=False, repr=False)
class Report(Checks, Result):
    table: str | None
    """The table's file name; None for the shipped diamonds."""
    example: Example
    certificate: Certificate
    command: tuple[str, ...]
    library: Library
    files: Written | None = None

    @property
    def passed(self) -> bool:
        """Whether every derivation went through, no claim was refuted and every erratum was reproduced."""
        return self.proofs.proved and self.verification.unrefuted

    @property
    def in_coq(self) -> str:
        """How many of the report's built-in bounds Coq has proved, and how far, in a sentence."""
        ours = [each for each in self.proofs.statements if each.statement.record in builtin().bounds.values()]
        scopes = (scope for each in ours for scope in scoped(each.statement, each.standing)[0])
        proved = [scope for scope in scopes if scope.trust is Trust.COQ]
        named = sum(bool(scope.learners) for scope in proved)
        limit = f", {named} of them for named learners only" if named else ""
        return f"Coq has proved {len(proved)} of the report's {len(ours)} built-in bounds{limit}."

    def to_dict(self) -> dict[str, Any]:
        example, files = self.example, self.files
        return {
            "passed": self.passed,
            "tex": files and str(files.tex),
            "pdf": files and files.pdf and str(files.pdf),
            "sample_sizes": [solution.to_dict() for solution in self.sample_sizes],
            "derivations": [
                {"name": c.derivation.name, "status": str(c.status), "trust": str(trust_of(c))}
                for c in self.proofs.derivations
            ],
            "claims": self.verification.to_dict()["claims"],
            "example": {
                "m": example.fitted,
                "constant_error": example.constant_error,
                "bounds": [
                    {
                        "bound": each.bound.name,
                        "checked": each.trust.is_checked,
                        "lambda": float(each.lam),
                        "risk_bound": each.risk,
                        "test_error": float(each.test_errors[each.index]),
                    }
                    for each in example.minima
                ],
            },
            "certificate": self.certificate.to_dict(),
            "theory": self.own and self.own.to_dict(),
        }

    def __repr__(self) -> str:
        return f"<Report on {self.table or 'the diamonds table'}>"

    def describe(self) -> Document:
        written = str(self.files).splitlines() if self.files else []
        return [Facts(self._summary(), wrap=True), Paragraph(*written, wrap=False)]

    def _summary(self) -> list[tuple[str, str]]:
        """Return each topic with its sentence. A user's own table comes first, and then their theory."""
        own = [("Your theory", sentence) for sentence in self.own.sentences()] if self.own else []
        table, theory = self._of_the_table(), self._of_the_theory()
        return [*table, *own, *theory] if self.table else [*own, *theory, *table]

    def _of_the_theory(self) -> list[tuple[str, str]]:
        errata, sizes, derivations = self.verification.errata, self.sample_sizes[0], self.proofs.derivations
        given = ", ".join(f"{letter(name)} = {value}" for name, value in sizes.given.items())
        floor = f" No bound can hold for good from fewer than {sizes.floor.value:,}." if sizes.floor else ""
        checked, cited = (
            sum(count(c, status) for c in derivations) for status in (Status.PROVED, Status.CITED)
        )
        derived = self.derived.statements[0].formula
        unlinked = [each for each in self.proofs.statements if each.link and each.reason]
        return [
            (
                "The paper",
                "Its β, (9) and (10) need κ² where it prints κ, as the authors' own 2002 paper has it. "
                f"{sum(each.reproduced for each in errata)} of {len(errata)} errata were reproduced exactly.",
            ),
            (
                "Sample size",
                f"For {given}, (9) and (10) need at least {shown_value(papers_answer(sizes))} points, and "
                f"{sizes.bound} needs {shown_value(sizes.best)}.{floor}",
            ),
            (
                "Derived",
                f"From its rule alone, gradient descent with weight decay has β = {text(derived)}.",
            ),
            (
                "Proofs",
                f"{self.in_coq} "
                f"{sum(each.holds for each in derivations)} of {len(derivations)} derivations hold: "
                f"{checked} steps checked, {cited} on trust.",
            ),
            *(("Failed", f"{each.statement.description}: {each.reason}") for each in unlinked),
            ("Falsifier", self._of_the_search()),
        ]

    def _of_the_search(self) -> str:
        survivors = self.verification.having("survived")
        tight = sum(claim.tightness >= TIGHT for claim in survivors)
        sentence = (
            f"{len(survivors)} of {len(self.verification.claims)} claims survived, "
            f"{tight} of them within {1 - TIGHT:.1%} of equality."
        )
        for outcome in ("refuted", "inconclusive"):
            if claims := self.verification.having(outcome):
                sentence += f" {outcome.capitalize()}: {', '.join(claim.name for claim in claims)}."
        return sentence

    def _of_the_table(self) -> list[tuple[str, str]]:
        example = self.example
        verdict = "say nothing" if example.paper.risk >= example.constant_error else "are informative"
        return [
            (
                "Certificate",
                f"{self.certificate.statement} {self.certificate.comparison} "
                "The rows must be independent draws; the report lists the other assumptions.",
            ),
            *(("Notice", notice) for notice in self.certificate.notices),
            (
                "Example",
                f"At m = {example.fitted:,}, with labels scaled into [−1, 1], (9) and (10) {verdict}: "
                f"they allow a squared error of {figure(example.paper.risk, up=True, digits=3)}, "
                f"and a constant gives {figure(example.constant_error, digits=3)}.",
            ),
        ]
