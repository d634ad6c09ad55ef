"""The `stabsym` command: its subcommands."""

from typing import Annotated

import typer

from stabsym import __version__
from stabsym.cli import catalogue, certify, formula, prove, report, solve, verify

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"stabsym {__version__}")
        raise typer.Exit


@app.callback()
def stabsym(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Algorithmic-stability bounds: sample sizes, checked proofs, a falsifier and certificates."""


for command in (
    report.report,
    solve.solve,
    solve.optimize,
    formula.formula,
    formula.rates,
    formula.calculator,
    prove.prove,
    verify.verify,
    certify.certify,
    certify.predict,
):
    app.command()(command)
app.command("list")(catalogue.list_catalogue)
