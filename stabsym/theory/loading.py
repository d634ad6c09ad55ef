"""A user's theory file. It is Python, and it is run, so it is read only when it is asked for."""

import ast
import runpy
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path

from stabsym.core.errors import InputError, StabsymError
from stabsym.proof.derivation import Derivation
from stabsym.theory.authoring import Bound, Learner
from stabsym.theory.library import Library, builtin, proofs_of

Theory = str | PathLike[str] | Sequence[str | PathLike[str]] | Library | None
"""What a `theory` keyword takes."""


def load_library(theory: Theory = None) -> Library:
    """Return the built-in theory, with the bounds, learners and derivations of each file added."""
    if isinstance(theory, Library):
        return theory
    library = builtin()
    for file in theory if isinstance(theory, list | tuple) else [] if theory is None else [theory]:
        if not isinstance(file, str | PathLike):
            raise InputError(f"theory is {file!r}. Give the path of a Python file.")
        library = _with_file(library, fspath(file))
    return library


def _with_file(library: Library, file: str) -> Library:
    if not Path(file).is_file():
        raise InputError(f"There is no theory file {file!r}. Give the path of a Python file.")
    before = library
    with _running(file):
        namespace = runpy.run_path(file, run_name="stabsym_theory")
    for variable, item in namespace.items():
        if isinstance(item, Bound | Learner | Derivation):
            with _running(file, variable):
                library = library.including(item)
                if isinstance(item, Derivation) or proofs_of(item):
                    _ = [derivation.conclusion for derivation in library.own_derivations.values()]
    if library is before:
        raise InputError(
            f"The theory file {file!r} defines no new Bound, Learner or Derivation. "
            "Assign each to a name at its top level, as in: mine = Bound(...)."
        )
    return replace(library, files=(*library.files, file))


@contextmanager
def _running(file: str, variable: str | None = None) -> Iterator[None]:
    """Run a file's code so that it can import its neighbours, and any error names its line.

    What it prints goes to standard error, to stay out of our output.
    """
    folder = str(Path(file).resolve().parent)
    sys.path.insert(0, folder)
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (Exception, SystemExit) as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file
        ]
        cause = str(error) if isinstance(error, StabsymError) else f"{type(error).__name__}: {error}"
        if isinstance(error, SyntaxError) and error.filename == file:
            lines, cause = [error.lineno], f"{type(error).__name__}: {error.msg}"
        line = lines[-1] if lines else variable and _line_of(variable, file)
        raise InputError(f"In the theory file {file!r}{f', line {line}' if line else ''}: {cause}") from error
    finally:
        sys.path.remove(folder)


def _line_of(variable: str, file: str) -> int | None:
    """Find the line at which a file last assigns to a variable."""
    names = (node for node in ast.walk(ast.parse(Path(file).read_bytes())) if isinstance(node, ast.Name))
    return max((n.lineno for n in names if n.id == variable and isinstance(n.ctx, ast.Store)), default=None)
