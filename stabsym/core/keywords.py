"""Naming an option as the user would write it: a flag on the command line, and a keyword in Python."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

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
