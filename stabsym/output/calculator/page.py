"""The calculator: one offline HTML page whose formulas come from the library's expressions."""

from os import PathLike
from pathlib import Path

import jinja2

from stabsym import __version__
from stabsym.core.files import write_atomically
from stabsym.output.calculator.entries import Contents, mathml
from stabsym.output.code.functions import LARGEST, SMALLEST, SMALLEST_DELTA
from stabsym.theory.loading import Theory, load_library


def write_calculator(path: str | PathLike[str], *, theory: Theory = None) -> None:
    """Write the calculator page to `path`. `theory` is a file of your own bounds and learners."""
    write_atomically(Path(path), calculator_page(theory).encode())


def calculator_page(theory: Theory = None) -> str:
    contents = Contents(load_library(theory))
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("stabsym.output.calculator", "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return pages.get_template("calculator.html").render(
        data=contents.data(),
        mathematics=map(mathml, contents.formulas.places),
        limits={
            "smallest": float(SMALLEST),
            "largest": float(LARGEST),
            "smallestDelta": float(SMALLEST_DELTA),
        },
        version=__version__,
    )
