"""The exceptions and warnings that stabsym raises on purpose, and the wording that their messages share.

A message names an option as its reader would write it: a flag on the command line, and a keyword in Python.
"""

import shlex
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from difflib import get_close_matches


class StabsymError(Exception):
    """The base of every exception that stabsym raises on purpose. The message is written for the user.

    Example:
        >>> try:
        ...     stabsym.Gaussian(bandwidth=0)
        ... except StabsymError as error:
        ...     print(error)
        bandwidth must be a positive, finite number, not 0.
    """


class InputError(StabsymError, ValueError):
    """Bad input. The message names the value and the cure. It is also a `ValueError`.

    The command prints the message, and exits with status 2.

    Example:
        >>> stabsym.Polynomial(degree=0, radius=1)
        Traceback (most recent call last):
        stabsym.core.errors.InputError: degree must be an integer of at least 1, not 0.
    """


def printable(text: str) -> str:
    """Spell out control characters, so that a user's text cannot command the terminal."""
    return "".join(sign if sign.isprintable() else repr(sign)[1:-1] for sign in text)


def warn(notices: Iterable[str], depth: int = 1) -> None:
    """Give notices as warnings, at the user's line, which is `depth` calls above the caller."""
    for notice in notices:
        warnings.warn(notice, UserWarning, stacklevel=depth + 2)


def unknown_name(kind: str, name: str, known: Iterable[str]) -> InputError:
    """Make the error for a misspelt name, which suggests the nearest right one."""
    names = list(known)
    folded = {candidate.casefold(): candidate for candidate in names}
    nearest = get_close_matches(str(name).casefold(), folded, n=1)
    hint = f" Did you mean {folded[nearest[0]]!r}?" if nearest else ""
    listed = printable(", ".join(names[:30])) + (", …" if len(names) > 30 else "")
    return InputError(f"There is no {kind} named {name!r}.{hint} Choose from: {listed}.")


_ON_COMMAND_LINE = ContextVar("on_command_line", default=False)


@contextmanager
def on_command_line() -> Iterator[None]:
    token = _ON_COMMAND_LINE.set(True)
    try:
        yield
    finally:
        _ON_COMMAND_LINE.reset(token)


def option(keyword: str, value: str | int | None = None, *, flag: str | None = None) -> str:
    """Write an option for a message: `--dates dmy` on the command line, and `dates='dmy'` in Python.

    `flag` is the flag's name, where that is not the keyword.
    """
    if not _ON_COMMAND_LINE.get():
        return f"{keyword}={'' if value is None else repr(value)}"
    name = f"--{flag or keyword.replace('_', '-')}"
    if value is None:
        return name
    return f"{name} {shlex.quote(value) if isinstance(value, str) and len(value) > 1 else repr(value)}"


def switch(keyword: str) -> str:
    """Write an option that takes no value: `--all` on the command line, and `all=True` in Python."""
    return option(keyword) if _ON_COMMAND_LINE.get() else f"{keyword}=True"
