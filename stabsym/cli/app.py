"""The `stabsym` command: its subcommands."""

import inspect
from collections.abc import Sequence
from typing import Annotated

import typer

from stabsym import __version__
from stabsym.cli import certify, questions, report, theory
from stabsym.cli.algorithms import with_algorithms
from stabsym.cli.common import keeping_output_clean
from stabsym.cli.quantities import Command, with_quantities


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"stabsym {__version__}")
        raise typer.Exit


def stabsym(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Algorithmic-stability bounds: sample sizes, checked proofs, a falsifier and certificates."""


COMMANDS: dict[str, Command] = {
    "report": report.report,
    "solve": questions.solve,
    "optimize": questions.optimize,
    "formula": questions.formula,
    "rates": questions.rates,
    "calculator": questions.calculator,
    "derive": theory.derive,
    "prove": theory.prove,
    "verify": theory.verify,
    "certify": certify.certify,
    "predict": certify.predict,
    "list": theory.list_catalogue,
}


def application(arguments: Sequence[str]) -> typer.Typer:
    """Build the application. Only the called command gets its flags, which can depend on a theory file."""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(stabsym)
    for name, command in COMMANDS.items():
        if name not in [word for word in arguments if word != "--"][:1]:
            app.command(name, help=inspect.getdoc(command))(lambda: None)
            continue
        if "lists" in inspect.signature(command).parameters:
            command = with_quantities(command, arguments)
        if "learner" in inspect.signature(command).parameters:
            command = with_algorithms(command)
        takes_theory = "theory" in inspect.signature(command).parameters
        app.command(name)(keeping_output_clean(command) if takes_theory else command)
    return app
