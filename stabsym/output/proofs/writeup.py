"""A checked derivation for people to read, and its obligations for other solvers to recheck."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from urllib.parse import quote

import sympy as sp

from stabsym.core.errors import InputError
from stabsym.core.files import write_atomically
from stabsym.core.markdown import inline, table, words
from stabsym.core.notation import latex, text
from stabsym.core.terminal import columns
from stabsym.output.proofs.verdicts import conditions, justification, trouble, trust_of, verdict
from stabsym.proof.checker import CheckedDerivation
from stabsym.proof.derivation import Derivation
from stabsym.theory.library import Library, builtin, proofs_of
from stabsym.theory.records import Learner
from stabsym.theory.trust import Trust

_IN_COQ = "Coq proves the conclusion from the definitions, by steps of its own."
_INDEX = """\
# Proofs

Each result has a derivation to read. `stabsym prove --write DIR` writes these pages, with each derivation's
SMT-LIB obligations. The derivations are model-derived and not peer-reviewed. The trust `coq` means that
Coq proves the conclusion too, with nothing cited."""


def plain_steps(checked: CheckedDerivation) -> str:
    derivation = checked.derivation
    lines = [f"{derivation.name}: {verdict(checked)}. {derivation.title}".rstrip()]
    lines += [f"  Suppose: {sentence}" for sentence in derivation.suppositions]
    for number, step in enumerate(derivation.steps, 1):
        lines += [
            f"{number:>3}. {text(step.statement)}",
            f"       [{justification(checked, step)}] {step.why}".rstrip(),
        ]
    if meanings := _meanings(derivation):
        lines += ["  where", columns([("    ", str(symbol), meaning) for symbol, meaning in meanings])]
    if domain := conditions(checked):
        lines.append(f"  Throughout, {' and '.join(map(text, domain))}.")
    return "\n".join([*lines, *_closing(checked)])


def markdown(checked: CheckedDerivation) -> str:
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
    """Independent problems with `(reset)` between them. A step is proved if its problem is unsat."""
    return "(reset)\n".join(
        f"; step {checked.derivation.steps.index(step) + 1}\n{found.obligation}"
        for step, found in checked.verdicts.items()
        if found.obligation
    )


def folders_of(library: Library) -> dict[str, str]:
    """Where each of a library's derivations belongs, by name."""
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
    written = (each for each in derivations if each.derivation.name in folders)
    return proof_files(written, folders, obligations=False)


def write_proofs(files: Mapping[str, str], directory: Path) -> None:
    """Write the files. Any that are there already are replaced only in a folder that was written so."""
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
