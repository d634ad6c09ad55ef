"""A short report, and a fragment, for any result; and a theorem for any bound or learner."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path

from stabsym.core.errors import InputError
from stabsym.core.result import Result
from stabsym.output.latex.compiling import Written, publish
from stabsym.output.latex.records import theorem
from stabsym.output.latex.renaming import Notation, read_notation
from stabsym.output.latex.render import Content, content_of, document, fragment
from stabsym.theory.records import Bound, Learner

_LAYOUTS = (
    "latex.answers",
    "latex.derivations",
    "latex.certificates",
    "latex.verification",
    "report.content",
)
"""The modules that register results with `content_of`. The later ones load Z3, pandas and Hypothesis."""


def write_report(
    result: Result, directory: str | Path, *, pdf: bool = True, notation: Notation = None
) -> Written:
    r"""Write a LaTeX report of a result, a fragment to `\input`, and a PDF if TeX is installed.

    Args:
        result: What `solve`, `optimize`, `formula`, `rates`, `prove`, `verify`, `certify`, `plan` or `report`
            returned. Answers to array questions have no report.
        directory: The folder to write in, which is made if need be. The files are named after the command.
        pdf: Whether to run TeX.
        notation: Your own symbols, by the names of ours, as in {"m": "n"}.

    Returns:
        The paths `tex`, `fragment` and `pdf` (None if there is none), and any `warnings` from TeX.

    Raises:
        InputError: If the result has no report, the notation clashes, or the folder cannot be written.
        StabsymError: If TeX fails. An earlier report is then untouched.

    Example:
        >>> files = write_report(stabsym.formula("m", bound="eq9"), "review", pdf=False)
        >>> files.tex.name, files.fragment.name
        ('formula.tex', 'formula-fragment.tex')
    """
    content = _content(result, notation)
    whole, part = document(content), fragment(content)
    figures = {file: draw() for file, draw in content.figures.items()}
    return publish(content.name, whole, part, figures, Path(directory), pdf=pdf)


def latex(result: Result | Bound | Learner, *, notation: Notation = None) -> str:
    r"""Write a result as LaTeX to `\input`, with no preamble or figure. It takes your theorem numbers.

    Args:
        result: Any result that `write_report` takes; or a bound or a learner, which gives one theorem.
        notation: Your own symbols, by the names of ours, as in {"m": "n"}.

    Returns:
        The LaTeX source.

    Raises:
        InputError: If the result has no report, or the notation clashes.

    Example:
        >>> "R_n(f_S)" in latex(stabsym.catalogue().bounds["mcdiarmid"], notation={"m": "n"})
        True
    """
    if isinstance(result, Bound | Learner):
        return theorem(result, read_notation(notation))
    return fragment(_content(result, notation))


def _content(result: Result, notation: Notation) -> Content:
    own = read_notation(notation)
    for module in _LAYOUTS if isinstance(result, Result) else ():
        import_module(f"stabsym.output.{module}")
        if content := content_of(result):
            return replace(content, notation=own or content.notation)
    raise InputError(
        f"A {type(result).__name__} has no report. Pass what solve or optimize returns for single "
        "values, or the result of formula, rates, prove, verify, certify, plan or report."
    )
