"""A flag for each quantity of the theory, so that a new record's parameters need no code here."""

import argparse
import inspect
import re
from collections.abc import Callable, Sequence
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

import typer

from stabsym.cli.common import TheoryFiles
from stabsym.core.errors import InputError

if TYPE_CHECKING:
    from stabsym.theory.quantities import Quantity

Command = Callable[..., None]
Lists = dict[str, list[str]]
"""The values of each quantity that was given, from commas or a repeated flag."""
BoundNames = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="A bound from `stabsym list`, or several; all that apply by default."),
]
LearnerName = Annotated[
    str | None, typer.Option(metavar="NAME", help="A learner from `stabsym list`; ridge by default.")
]
BetaFormula = Annotated[
    str | None, typer.Option(metavar="FORMULA", help="Your own replace-one stability, such as 'log(m)/m'.")
]
LossName = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="absolute, squared or error: the loss of the clipped prediction, for loo with B."
    ),
]


def with_quantities(command: Command, arguments: Sequence[str]) -> Command:
    """Turn a command's `library` into --theory, and its `lists` into a flag for each quantity.

    The flags depend on the theory, so that is read first, from the command's own `arguments`.
    """
    from stabsym.solving.question import flag
    from stabsym.theory.loading import load_library
    from stabsym.theory.quantities import GAMMA  # Only --update brings a learner that has it.

    library = load_library(_theory_files(arguments))
    own = [p for p in inspect.signature(command).parameters.values() if p.name not in ("library", "lists")]
    taken = {"--help", "--theory", *(name for parameter in own for name in flags_of(parameter))}
    if clashes := [name for name in library.quantities if flag(name) in taken]:
        raise InputError(f"The parameter {clashes[0]} has the name of the option --{clashes[0]}. Rename it.")
    quantities = library.quantities | {GAMMA.name: library.quantities.get(GAMMA.name, GAMMA)}
    slots = {f"quantity_{place}": each for place, each in enumerate(quantities.values())}

    @wraps(command)
    def run(theory: TheoryFiles, **given: Any) -> None:
        flags = {each.name: given.pop(slot) for slot, each in slots.items()}
        command(**given, library=library, lists={n: _listed(flag(n), v) for n, v in flags.items() if v})

    added = {slot: _option(flag(each.name), each) for slot, each in slots.items()} | {"theory": TheoryFiles}
    flags = [
        inspect.Parameter(n, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=a)
        for n, a in added.items()
    ]
    positional = [p for p in own if p.kind is not p.KEYWORD_ONLY]
    run.__signature__ = inspect.Signature([*positional, *flags, *own[len(positional) :]])  # type: ignore[attr-defined]
    return run


def single(lists: Lists) -> dict[str, Any]:
    """Return each quantity's one value. Raise InputError for a list."""
    for name, values in lists.items():
        if len(values) > 1:
            raise InputError(f"{name} has several values, and only solve and optimize make tables. Give one.")
    return {name: values[0] for name, values in lists.items()}


def _theory_files(arguments: Sequence[str]) -> list[str]:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--theory", action="append", nargs="?", default=[])
    return [file for file in parser.parse_known_args(arguments)[0].theory if file is not None]


def flags_of(parameter: inspect.Parameter) -> list[str]:
    option = parameter.annotation.__metadata__[0]
    return [option.default] if isinstance(option.default, str) else [f"--{parameter.name}"]


def _option(name: str, quantity: "Quantity") -> Any:
    meaning = quantity.meaning.rstrip(".")
    return Annotated[
        list[str] | None, typer.Option(name, metavar="X", help=f"{meaning[:1].upper()}{meaning[1:]}.")
    ]


def _listed(name: str, given: list[str]) -> list[str]:
    """Split a flag's values at commas. One between brackets, as in min(1, m), belongs to a formula."""
    values, depth = [""], 0
    for sign in ",".join(given):
        depth += (sign == "(") - (sign == ")")
        if sign == "," and depth <= 0:
            values.append("")
        else:
            values[-1] += sign
    if len(values) > 1 and (values[0] == "0" or any(re.match(r"0\d", value) for value in values[1:])):
        raise InputError(
            f"{name} is {','.join(given)!r}, but a comma separates the values of a list. "
            "Write 0.05 with a point, and 1000000 as 1_000_000 or 1e6."
        )
    if re.fullmatch(r"\d{1,3}(,\d{3})+", given[0]):
        typer.echo(f"{name} {given[0]} is read as a list. For one number, drop the commas.", err=True)
    return values
