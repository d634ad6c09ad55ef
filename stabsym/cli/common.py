"""The flags and the output that the commands share."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from contextvars import ContextVar
from functools import wraps
from pathlib import Path
from typing import Annotated, TextIO

import typer

from stabsym.core.errors import InputError
from stabsym.core.files import require_folder, require_writable
from stabsym.core.result import Progress, Result, silent

_RESULTS: ContextVar[TextIO | None] = ContextVar("results", default=None)
"""The real standard output, while `sys.stdout` is diverted."""


def checked_file(path: Path | None) -> Path | None:
    """Check an option that names a file to write, so that a bad place is refused before the work."""
    if path is not None:
        require_writable(path)
    return path


def checked_folder(directory: Path | None) -> Path | None:
    if directory is not None:
        require_folder(directory)
    return directory


def notation_of(pairs: list[str] | None) -> dict[str, str]:
    from stabsym.output.renaming import read_notation

    return read_notation(pairs)


def _checked_notation(context: typer.Context, pairs: list[str] | None) -> list[str] | None:
    is_typeset = context.params.get("report", "always") or any(map(context.params.get, ("plain", "plot")))
    if pairs and notation_of(pairs) and not is_typeset:
        raise InputError("--notation changes the symbols in LaTeX. Add --report DIR, or leave it out.")
    return pairs


def _checked_json(context: typer.Context, as_json: bool) -> bool:
    if as_json and context.params.get("plain") and not context.params.get("report"):
        raise InputError("--plain prints LaTeX, and --json prints JSON. Give one, or add --report DIR.")
    return as_json


JsonFlag = Annotated[bool, typer.Option("--json", callback=_checked_json, help="Print one JSON object.")]
Independent = Annotated[
    bool,
    typer.Option(
        "--independent", help="The rows are independent, although a column suggests groups or time."
    ),
]
TheoryFiles = Annotated[
    list[str] | None,
    typer.Option(
        metavar="FILE.py", help="Run this file, and add its bounds, learners and derivations. Repeatable."
    ),
]
ReportDir = Annotated[
    Path | None,
    typer.Option(
        "--report",
        metavar="DIR",
        callback=checked_folder,
        is_eager=True,  # --notation and --json look for it.
        help="Write a LaTeX report and a fragment to \\input.",
    ),
]
Plain = Annotated[
    bool,
    typer.Option(
        "--plain",
        is_eager=True,  # --notation and --json look for it.
        help="Print only the mathematics, as LaTeX for a paper. With --report, write that.",
    ),
]
Symbols = Annotated[
    list[str] | None,
    typer.Option(
        "--notation",
        metavar="OURS=YOURS",
        callback=_checked_notation,
        help="Your symbol in LaTeX, as in m=n. Repeatable.",
    ),
]
DecimalMark = Annotated[
    str | None, typer.Option(metavar=".|,", help="The decimal mark, where 1,234 could be read in two ways.")
]
DateOrder = Annotated[
    str | None, typer.Option(metavar="dmy|mdy", help="The order, where 01/02/2024 could be read in two ways.")
]
SheetName = Annotated[str | None, typer.Option(metavar="NAME", help="The workbook's sheet to read.")]
TextEncoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="A text file's encoding, such as cp1250 or shift-jis.")
]
HeaderRow = Annotated[
    int | None, typer.Option(metavar="ROW", help="The row that names the columns, counted from 1.")
]


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Show a bar on standard error that disappears when the work ends."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import console, progress

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        console=console.Console(stderr=True),
        transient=True,
    ) as bar:
        task = bar.add_task("", total=None)
        yield lambda stage, done, total: bar.update(task, description=stage, completed=done, total=total)


def keeping_output_clean(command: Callable[..., None]) -> Callable[..., None]:
    """Send whatever a user's theory prints while a command runs to standard error, away from the results."""

    @wraps(command)
    def run(**given: object) -> None:
        token = _RESULTS.set(sys.stdout)
        try:
            with redirect_stdout(sys.stderr):
                command(**given)
        finally:
            _RESULTS.reset(token)

    return run


def print_result(text: str, *, newline: bool = True) -> None:
    typer.echo(text, file=_RESULTS.get(), nl=newline)


def finish(
    result: Result,
    as_json: bool,
    report: Path | None = None,
    notation: list[str] | None = None,
    *,
    plain: bool = False,
    yes: bool = True,
) -> None:
    """Print a result, write its report, and exit with 1 where the answer is no."""
    if report is not None:
        from stabsym.output.latex.documents import write_report

        typer.echo(write_report(result, report, notation=notation_of(notation), plain=plain), err=True)
    if plain and report is None:
        from stabsym.output.latex.documents import latex

        print_result(latex(result, notation=notation_of(notation), plain=True), newline=False)
    else:
        print_result(json.dumps(result.to_dict(), indent=2, allow_nan=False) if as_json else str(result))
    if not yes:
        raise typer.Exit(1)
