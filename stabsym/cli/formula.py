"""`stabsym formula`, `stabsym rates` and `stabsym calculator`."""

from pathlib import Path
from typing import Annotated

import typer

from stabsym.cli.common import (
    JsonFlag,
    ReportDir,
    Symbols,
    TheoryFiles,
    checked_file,
    finish,
    notation_of,
    print_result,
)
from stabsym.cli.quantities import BetaFormula, BoundNames, LearnerName, Lists, LossName, single
from stabsym.theory.library import Library


def formula(
    unknown: Annotated[
        str,
        typer.Argument(metavar="UNKNOWN", help="Any quantity, such as m, or optimal-lambda."),
    ],
    *,
    bound: Annotated[str, typer.Option(metavar="NAME", help="A bound from `stabsym list`.")],
    format: Annotated[str, typer.Option(metavar="NAME", help="text, latex, python, c, js or r.")] = "text",
    learner: LearnerName = None,
    beta: BetaFormula = None,
    loss: LossName = None,
    given: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Write it in B or own-M for M, or in alpha for lambda."),
    ] = None,
    notation: Symbols = None,
    as_json: JsonFlag = False,
    library: Library,
    lists: Lists,
) -> None:
    """Print the formula for an unknown, as text, LaTeX or a self-contained function.

    A quantity that you give, as a number or a schedule, is put in.

    \b
    Example:
      stabsym formula m --bound eq9 --format python
    """
    from stabsym.output.formula import formula

    names = [name for listed in given or () for name in listed.split(",")]
    found = formula(
        unknown,
        bound=bound,
        format=format,
        learner=learner,
        beta=beta,
        loss=loss,
        given=names,
        notation=notation_of(notation),
        theory=library,
        **single(lists),
    )
    finish(found, as_json)


def rates(
    *,
    bound: BoundNames = None,
    learner: LearnerName = None,
    beta: BetaFormula = None,
    loss: LossName = None,
    as_json: JsonFlag = False,
    report: ReportDir = None,
    notation: Symbols = None,
    library: Library,
    lists: Lists,
) -> None:
    """Show how fast each gap falls when lambda shrinks with m, and where (9) and (10) cross.

    Schedules are put in. Numbers for m, delta, lambda and kappa say where to compare (9) with (10).

    \b
    Example:
      stabsym rates --delta 0.01
    """
    from stabsym.paper.rates import rates

    given = {"lam" if name == "lambda" else name: value for name, value in single(lists).items()}
    finish(
        rates(bound=bound, learner=learner, beta=beta, loss=loss, theory=library, **given),
        as_json,
        report,
        notation,
    )


def calculator(
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="FILE", callback=checked_file, help="The HTML file to write."),
    ] = Path("stabsym-calculator.html"),
    theory: TheoryFiles = None,
) -> None:
    """Write a calculator as one HTML file that works offline.

    \b
    Example:
      stabsym calculator -o calculator.html
    """
    from stabsym.output.calculator.page import write_calculator

    write_calculator(output, theory=theory)
    print_result(f"Wrote {output}. Open it in a browser.")
