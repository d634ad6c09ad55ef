"""Compile the Coq proofs against a printed Formulas.v, and audit what they assume.

A project lists its files in _CoqProject, in the order to compile them. Each `NAME_statement` of its Spec.v
must be the type of a `NAME_proved` in its Theorems.v, and Spec.v must speak of every formula.
"""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from stabsym.core.errors import InputError
from stabsym.core.result import Progress, silent

FORMULAS = "Formulas.v"
STANDARD_AXIOMS = {
    "ClassicalDedekindReals.sig_forall_dec": "the real numbers are classical",
    "ClassicalDedekindReals.sig_not_dec": "the real numbers are classical",
    "Classical_Prop.classic": "every statement is true or false",
    "FunctionalExtensionality.functional_extensionality_dep": "functions with the same values are equal",
}
"""All that a proof may assume. Each is an axiom of Coq's standard library."""
_SECONDS_A_FILE = 300
_AUDIT = "Audit.v"
_INSTALL = (
    "Coq is not installed: the PATH has neither coqc nor rocq. Install it with `sudo apt install coq` "
    "(Debian, Ubuntu) or `opam install coq.8.16.1`. Only compiling the Coq proofs needs it."
)


@dataclass(frozen=True)
class Build:
    version: str
    theorems: tuple[str, ...]
    axioms: tuple[str, ...] = ()
    failure: str | None = None
    """Why the theorems are not proved, if they are not."""


def sources() -> Path:
    """proofs/coq/ of the repository, which a wheel carries as data."""
    package = Path(__file__).parents[1]
    shipped = package / "data" / "coq"
    return shipped if shipped.is_dir() else package.parent / "proofs" / "coq"


def listed(project: Path) -> list[str]:
    return [word for word in (project / "_CoqProject").read_text("utf-8").split() if word.endswith(".v")]


def require_coq() -> None:
    _compiler()


def _compiler() -> list[str]:
    """Rocq 9, as Coq is now named, may come without `coqc`."""
    for command in (["coqc"], ["rocq", "compile"]):
        if shutil.which(command[0]):
            return command
    raise InputError(_INSTALL)


def build(project: Path, formulas: str, progress: Progress = silent) -> Build:
    """Everything is compiled afresh in a temporary folder, up to the first failure."""
    require_coq()
    version = _coqc(project, "-print-version").stdout.partition(" ")[0]
    files = {name: (project / name).read_text("utf-8") for name in listed(project)} | {FORMULAS: formulas}
    theorems = tuple(re.findall(r"^Definition (\w+)_statement\b", files["Spec.v"], re.MULTILINE))
    spoken_of = set(re.findall(r"\w+", re.sub(r"(?s)\(\*.*?\*\)", "", files["Spec.v"])))
    if idle := sorted(set(re.findall(r"^Definition (\w+)", formulas, re.MULTILINE)) - spoken_of):
        return Build(version, theorems, failure=f"No statement of Spec.v is about {', '.join(idle)}.")
    output, failure = compile_files(files | {_AUDIT: _audit(theorems)}, progress)
    if failure:
        return Build(version, theorems, failure=failure)
    # A name starts its line, and its type follows or is indented.
    assumed = set(re.findall(r"^(?!Axioms:|Closed under the global context)\S+", output, re.MULTILINE))
    if foreign := sorted(assumed - STANDARD_AXIOMS.keys()):
        failure = f"The proofs assume {', '.join(foreign)}, beyond the axioms of Coq's standard library."
    return Build(version, theorems, tuple(sorted(assumed)), failure)


def compile_files(files: dict[str, str], progress: Progress = silent) -> tuple[str, str | None]:
    """What Coq printed for the last file that it read, and why that file failed, if it did."""
    output = ""
    with tempfile.TemporaryDirectory(prefix="stabsym-coq-") as scratch:
        for done, (name, source) in enumerate(files.items()):
            progress("Compiling in Coq", done, len(files))
            Path(scratch, name).write_text(source, "utf-8")
            try:
                run = _coqc(Path(scratch), "-q", "-noglob", "-R", ".", "Stabsym", name)
            except subprocess.TimeoutExpired:
                return "", f"Coq did not finish {name} in {_SECONDS_A_FILE} seconds."
            output = run.stdout
            if run.returncode:
                return output, _refusal(name, source, run.stderr)
    return output, None


def _audit(theorems: Sequence[str]) -> str:
    """Requiring without importing keeps every name in full, so that none can pass for another."""
    typed = ", ".join(f"(Theorems.{name}_proved : Spec.{name}_statement)" for name in theorems)
    return f"Require Spec Theorems.\nDefinition audited := ({typed}).\nPrint Assumptions audited.\n"


def _refusal(name: str, source: str, errors: str) -> str:
    """Coq's last error, with the lemma that it is in."""
    places = re.findall(r'^File ".*", line (\d+)', errors, re.MULTILINE)
    above = "\n".join(source.splitlines()[: int(places[-1])]) if places else ""
    lemmas = re.findall(r"^(?:Lemma|Theorem|Definition) (\w+)", above, re.MULTILINE)
    where = f"{lemmas[-1]} ({name}, line {places[-1]})" if lemmas else name
    reason = " ".join(errors.rpartition("Error:")[2].split())
    return f"Coq does not accept {where}: {reason[:300] or 'coqc stopped without a message.'}"


def _coqc(folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [*_compiler(), *arguments],
        cwd=folder,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=_SECONDS_A_FILE,
    )
