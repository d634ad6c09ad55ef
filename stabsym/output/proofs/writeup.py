"""A checked derivation in words, for people to read, and its obligations for other solvers to recheck.

The words never say more than was checked: "proved" is kept for a derivation with no step on trust.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import sympy as sp

from stabsym.core.document import Columns, Document, Facts, Inline, Math, Paragraph, Strong
from stabsym.core.errors import InputError
from stabsym.core.files import write_atomically
from stabsym.core.markdown import inline, table, words
from stabsym.core.notation import latex, text
from stabsym.proof.checker import CheckedDerivation, Status
from stabsym.proof.derivation import Derivation, Rule, Step
from stabsym.theory.library import Library, builtin, proofs_of
from stabsym.theory.records import Learner
from stabsym.theory.statements import Statement
from stabsym.theory.trust import Standing, Trust, is_proved_in_coq, own_steps


@dataclass(frozen=True)
class CheckedStatement:
    """A formula of a bound or a learner, and whether its derivation concludes it."""

    statement: Statement
    link: CheckedDerivation | None
    """None if it has no derivation."""
    standing: Standing

    @property
    def reason(self) -> str | None:
        """Why the formula is unchecked, or None if its derivation concludes it."""
        if self.link is None:
            subject = self.statement.subject
            cure = "" if subject is None else f" One counts only if it ends with a bound on {text(subject)}."
            return f"No derivation concludes it.{cure if self.statement.proofs else ''}"
        link, proof = self.link, self.statement.proof
        assert proof is not None
        failed = [(s, v) for s, v in link.verdicts.items() if v.status in (Status.REFUTED, Status.UNKNOWN)]
        if not failed:
            return trouble(link)
        step, verdict = failed[0]
        if step.lemma and not verdict.obligation:
            return f"Its derivation, {proof.name}, fails."
        if verdict.status is Status.UNKNOWN:
            return f"Z3 could not decide whether {proof.name} gives it. End {proof.name} with that formula."
        example = f" They differ at {_listed(verdict.witness)}." if verdict.witness else ""
        if step.lemma:
            needs = "; ".join(map(text, step.obligations))
            return f"{proof.name} needs {needs}, which the record does not grant.{example}"
        return (
            step.why or f"{proof.name} concludes {text(proof.conclusion)}, which does not give it.{example}"
        )


def trust_of(checked: CheckedDerivation) -> Trust:
    """Return the trust of a derivation's own conclusion, apart from any record."""
    derivation = checked.derivation
    if not checked.holds or derivation.steps[-1].rule in (Rule.CITATION, Rule.ARGUMENT):
        return Trust.UNCHECKED
    if is_proved_in_coq(derivation):
        return Trust.COQ
    return Trust.CITED if own_steps(derivation) else Trust.ALGEBRA


def is_wholly_proved(checked: CheckedDerivation) -> bool:
    return checked.holds and not checked.derivation.on_trust


def verdict(checked: CheckedDerivation) -> str:
    """Sum up a check in a few words. They say "proved" only where nothing is on trust."""
    if is_wholly_proved(checked) or not checked.holds:
        return str(checked.status)
    if trust_of(checked) is Trust.UNCHECKED:
        return "its conclusion is on trust"
    count = len(checked.derivation.on_trust)
    return f"algebra checked, {count} step{'' if count == 1 else 's'} on trust"


def trouble(checked: CheckedDerivation) -> str | None:
    """Say why a derivation does not hold, or return None if it does."""
    if checked.consistency is Status.REFUTED:
        return "The hypotheses and cited steps contradict each other, so they would prove anything."
    for step, found in checked.verdicts.items():
        number = checked.derivation.steps.index(step) + 1
        if found.status is Status.REFUTED and found.witness:
            return f"Step {number} does not follow. It fails, or is undefined, at {_listed(found.witness)}."
        if found.status is Status.REFUTED:
            return f"Step {number} is false" + (
                f": its lemma {step.lemma.name} is refuted." if step.lemma else "."
            )
        if found.status is Status.UNKNOWN:
            return f"Step {number} is neither proved nor refuted. Split it, or raise the time limit."
    if checked.consistency is Status.UNKNOWN:
        return "The hypotheses could not be shown to be consistent. Simplify them, or raise the time limit."
    return None


def justification(checked: CheckedDerivation, step: Step) -> str:
    """Say what a step rests on, as in "checked, from 2, 5"."""
    if step.rule is Rule.HYPOTHESIS:
        return "hypothesis"
    status = checked.verdicts[step].status
    how = {
        Rule.CITATION: f"cited: {step.theorem}",
        Rule.APPLICATION: f"applied: {step.theorem}",
        Rule.ARGUMENT: "argued, not checked",
        Rule.DEFINITION: "definition",
        Rule.LEMMA: f"recalled: {step.lemma and step.lemma.name}",
    }.get(step.rule, "checked")
    parts = [str(status) if status in (Status.REFUTED, Status.UNKNOWN) else how]
    parts += [f"on trust with {text(step.where[symbol])} for {symbol}" for symbol in step.reinterpreted]
    if step.rule is Rule.APPLICATION:
        parts += [f"on {text(count)} points" for count in step.where.values()]
    if used := sorted({checked.derivation.steps.index(earlier) + 1 for earlier in step.uses}):
        parts.append(f"from {', '.join(map(str, used))}")
    return ", ".join(parts) + (f"; fails with probability at most {text(step.fails)}" if step.events else "")


def conditions(checked: CheckedDerivation) -> list[sp.Basic]:
    """List the conditions that a derivation's domain puts on its symbols."""
    derivation = checked.derivation
    return [derivation.domain[s] for s in sp.ordered(derivation.symbols) if s in derivation.domain]


def _listed(witness: dict[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in witness.items())


_IN_COQ = "Coq proves the conclusion from the definitions, by steps of its own."
_INDEX = """\
# Proofs

Each result has a derivation to read. `stabsym prove --write DIR` writes these pages, with each derivation's
SMT-LIB obligations. The derivations are model-derived and not peer-reviewed. The trust `coq` means that
Coq proves the conclusion too, with nothing cited."""


def describe_steps(checked: CheckedDerivation) -> Document:
    """Describe a checked derivation, step by step, for the terminal or a notebook."""
    derivation = checked.derivation
    heading = Strong(derivation.name), f": {verdict(checked)}. {derivation.title}".rstrip()
    yield Paragraph(heading, *(f"Suppose: {sentence}" for sentence in derivation.suppositions), wrap=False)
    steps: list[tuple[str, Inline]] = []
    for number, step in enumerate(derivation.steps, 1):
        steps += [
            (f"{number:>3}", Math.of(step.statement)),
            ("", f"[{justification(checked, step)}] {step.why}"),
        ]
    yield Facts(steps)
    if meanings := _meanings(derivation):
        yield Columns([("symbol", "meaning"), *((Math.of(symbol), meaning) for symbol, meaning in meanings)])
    if domain := conditions(checked):
        yield Paragraph(("Throughout, ", Math.of(sp.And(*domain, evaluate=False)), "."), wrap=False)
    yield Paragraph(*_closing(checked), wrap=False)


def markdown(checked: CheckedDerivation) -> str:
    """Write a checked derivation out as a Markdown page."""
    derivation = checked.derivation
    heading = f"{words(derivation.title)}. **Status: {verdict(checked)}.**".lstrip(". ")
    parts = [f"# {words(derivation.name)}", heading, *map(words, _closing(checked))]
    parts += [f"Suppose: {words(sentence)}" for sentence in derivation.suppositions]
    if domain := conditions(checked):
        parts.append(f"Throughout, {' and '.join(map(inline, domain))}.")
    if meanings := _meanings(derivation):
        parts.append(table(("symbol", "meaning"), ((inline(s), words(meaning)) for s, meaning in meanings)))
    for number, step in enumerate(derivation.steps, 1):
        parts.append(f"**{number}.** ({words(justification(checked, step))}) {words(step.why)}".rstrip())
        parts.append(f"$$\n{latex(step.statement)}\n$$")
    if checked.cited:
        parts.append(f"On trust here or in a lemma: {words('; '.join(checked.cited))}.")
    return "\n\n".join(parts) + "\n"


def smtlib(checked: CheckedDerivation) -> str:
    """Write each step's problem, with `(reset)` between them. A step is proved if its problem is unsat."""
    return "(reset)\n".join(
        f"; step {checked.derivation.steps.index(step) + 1}\n{found.obligation}"
        for step, found in checked.verdicts.items()
        if found.obligation
    )


def folders_of(library: Library) -> dict[str, str]:
    """Map the name of each of a library's derivations to the folder for its subject."""
    owned = {
        proof().name: "learners" if isinstance(record, Learner) else "bounds"
        for record in library.records
        for proof in proofs_of(record)
    }
    loose = {proof().name: "others" for proof in library.proofs}
    return dict.fromkeys(library.derivations, "lemmas") | loose | owned


def proof_files(
    derivations: Iterable[CheckedDerivation],
    folders: Mapping[str, str] | None = None,
    obligations: bool = True,
) -> dict[str, str]:
    """Return the contents of a proofs folder, by path. What `folders` does not place is a closed form."""
    files: dict[str, str] = {}
    rows: dict[str, list[list[str]]] = {}
    for checked in derivations:
        name, title = checked.derivation.name, words(checked.derivation.title)
        folder = "" if folders is None else folders.get(name, "closed-forms")
        path = f"{folder}/{quote(name, safe=' ')}".lstrip("/")  # A name cannot lead out of the folder.
        files[f"{path}.md"] = markdown(checked)
        row = [f"[{words(name)}]({quote(path)}.md)", title, verdict(checked), trust_of(checked)]
        if obligations:
            files[f"{path}.smt2"] = smtlib(checked)
            row.append(f"[SMT-LIB]({quote(path)}.smt2)")
        rows.setdefault(folder, []).append(row)
    header = ["derivation", "result", "status", "trust", *(["obligations"] if obligations else [])]
    index = [_INDEX]
    for folder, listed in sorted(rows.items()):
        index += [f"## {folder}"] if folder else []
        index.append(table(header, listed))
    return files | {"README.md": "\n\n".join(index) + "\n"}


def readable_proofs(derivations: Iterable[CheckedDerivation]) -> dict[str, str]:
    """Return what the repository's proofs/ holds: the derivations that were written for people to read."""
    folders = folders_of(builtin())
    written = (
        each for each in derivations if each.derivation.name in folders and not each.derivation.routine
    )
    return proof_files(written, folders, obligations=False)


def write_proofs(files: Mapping[str, str], directory: Path) -> None:
    """Write the files. Existing ones are replaced only in a folder that this function wrote before."""
    readme = directory / "README.md"
    try:
        is_ours = readme.exists() and readme.read_bytes().startswith(b"# Proofs\n")
        for path in (directory / name for name in files if not is_ours and (directory / name).exists()):
            raise InputError(f"Writing proofs would replace {str(path)!r}. Name a folder of their own.")
        for name in files:
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot use the folder {str(directory)!r}: {error.strerror}. Name another."
        ) from error
    for name, content in files.items():
        write_atomically(directory / name, content.encode())


def _closing(checked: CheckedDerivation) -> list[str]:
    if failure := trouble(checked):
        return [failure]
    return [_IN_COQ] if trust_of(checked) is Trust.COQ else []


def _meanings(derivation: Derivation) -> list[tuple[sp.Symbol, str]]:
    appearing = dict.fromkeys(s for step in derivation.steps for s in sp.ordered(step.statement.free_symbols))
    return [(symbol, derivation.glossary[symbol]) for symbol in appearing if symbol in derivation.glossary]
