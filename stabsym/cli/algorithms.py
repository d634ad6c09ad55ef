"""`--minimises` and `--update`, which stand for `--learner` with no theory file."""

import inspect
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

import typer

from stabsym.cli.quantities import Command, flags_of
from stabsym.core.errors import InputError

if TYPE_CHECKING:
    from stabsym.theory.derived import DerivedLearner

_OPTIONS = {
    "minimises": ("FORMULA", "For a learner: a loss in p and y, whose mean plus lambda·‖f‖² is minimised."),
    "labels": ("NAME", "With --minimises: real, for [−B, B], or signs, for ±1.  [default: real]"),
    "update": ("FORMULA", "For a learner: the next w, such as 'w - eta/t*grad(w)'."),
    "losses": (
        "NAME",
        "With --update: convex, strongly-convex, non-convex or non-smooth.  [default: convex]",
    ),
    "batches": ("NAME", "With --update: full, random or epochs.  [default: full]"),
    "iterate": ("NAME", "With --update: last or average.  [default: last]"),
}
_GOES_WITH = {"labels": "minimises", "losses": "update", "batches": "update", "iterate": "update"}


def with_algorithms(command: Command) -> Command:
    """Give a command the flags that describe its `learner`. A theory's own quantity keeps its flag."""
    own = list(inspect.signature(command).parameters.values())
    taken = {flag for parameter in own for flag in flags_of(parameter)}
    added = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[str | None, typer.Option(f"--{name}", metavar=metavar, help=words)],
        )
        for name, (metavar, words) in _OPTIONS.items()
        if f"--{name}" not in taken
    ]

    @wraps(command)
    def run(learner: str | None, **given: Any) -> None:
        options = {each.name: value for each in added if (value := given.pop(each.name)) is not None}
        command(learner=_described(learner, options) if options else learner, **given)

    run.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    return run


def _described(name: str | None, options: dict[str, str]) -> "DerivedLearner":
    """Derive the learner that the flags describe."""
    for option, formula in _GOES_WITH.items():
        if option in options and formula not in options:
            raise InputError(f"--{option} goes with --{formula}. Add --{formula} FORMULA, or leave it out.")
    if name is not None or options.keys() >= {"minimises", "update"}:
        raise InputError("Give one learner: by its name, by --minimises or by --update.")
    settings: dict[str, Any] = {option: options[option] for option in _GOES_WITH if option in options}
    learner: DerivedLearner
    if "minimises" in options:
        from stabsym.theory.minimiser.learner import Minimiser

        learner = Minimiser("your-loss", options["minimises"], **settings)
    else:
        from stabsym.theory.iteration import Iteration

        learner = Iteration("your-update", options["update"], **settings)
    learner.remember(word for option, value in options.items() for word in (f"--{option}", value))
    return learner
