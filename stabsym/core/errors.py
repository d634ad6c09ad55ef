"""The exceptions and warnings that stabsym raises on purpose."""

import warnings
from collections.abc import Iterable
from difflib import get_close_matches

from stabsym.core.terminal import printable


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
