"""The entry point, and how errors, signals and a closed pipe leave it."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress

from stabsym.core.errors import StabsymError, on_command_line, printable

_FAILED, _INTERRUPTED, _PIPE_CLOSED, _TERMINATED = 2, 130, 141, 143


class _Terminated(KeyboardInterrupt):
    """SIGTERM unwinds as Ctrl-C does, which stops workers and removes unfinished files."""


def _terminate(*_: object) -> None:
    raise _Terminated


def main() -> None:
    if sys.stdout is None:  # As after `>&-`.
        sys.stdout = io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # A Windows pipe lacks ε and δ.
    previous = signal.signal(signal.SIGTERM, _terminate)
    try:
        _run()
    except _Terminated:
        sys.exit(_TERMINATED)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except BrokenPipeError:
        _drop_output()
        sys.exit(_PIPE_CLOSED)
    except StabsymError as error:
        _fail(str(error))
    except MemoryError:
        _fail("Out of memory. Free some, or give a smaller table or fewer values.")
    except OSError as error:
        _drop_output()
        _fail(f"Cannot finish: {error}.")
    finally:
        signal.signal(signal.SIGTERM, previous)
        gc.unfreeze()


def _load() -> Callable[..., object]:
    """Build the application with the garbage collector off. What start-up makes lives to the end anyway."""
    atexit.register(gc.freeze)
    gc.disable()
    try:
        from stabsym.cli.app import application  # Here, so that Ctrl-C during start-up is caught too.

        return application(sys.argv[1:])
    finally:
        gc.freeze()
        gc.enable()


def _run() -> None:
    try:
        with on_command_line():
            _load()(prog_name="stabsym")
    except SystemExit as stop:
        # Typer would give these the statuses of Ctrl-C and of the answer "no".
        cause = stop.__context__
        while cause is not None and not isinstance(cause, _Terminated | BrokenPipeError):
            cause = cause.__context__
        if cause is not None:
            raise cause from None
        sys.stdout.flush()
        raise


def _fail(message: str) -> None:
    with suppress(OSError):
        print("Error:", "\n".join(map(printable, message.split("\n"))), file=sys.stderr)
    sys.exit(_FAILED)


def _drop_output() -> None:
    """Discard standard output, or Python's last flush would report the same failure with a traceback."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


if __name__ == "__main__":
    main()
