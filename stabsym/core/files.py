"""Writing output safely: a file whole or not at all, and CSV that a spreadsheet will not run.

A bad place for a file is refused before the work that would fill it.
"""

import csv
import errno
import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from stabsym.core.errors import InputError, printable


def write_atomically(path: Path, content: bytes) -> None:
    """Replace `path` in one step, so that a failure or an interrupt leaves the earlier file intact.

    The file keeps its mode, and a symbolic link keeps pointing at it.
    """
    with _draft_for(path) as (draft, target):
        draft.write_bytes(content)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


def require_writable(path: Path) -> None:
    """Refuse, before any long work, a place where a file cannot go. Creates nothing."""
    with _draft_for(path):
        pass


def require_folder(directory: Path) -> None:
    """Refuse, before any long work, a folder that cannot be made or written in. Creates nothing."""
    try:
        places = (directory, *directory.absolute().parents)
        nearest = next(place for place in places if place.exists() or place.is_symlink())
        with _scratch_file(nearest, 0o600):
            pass
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot write in {str(directory)!r}: {getattr(error, 'strerror', error)}. "
            "Name a folder that you can write to."
        ) from error


@contextmanager
def _draft_for(path: Path) -> Iterator[tuple[Path, Path]]:
    """Yield a scratch file beside the file that `path` leads to, and that file."""
    try:
        target = Path(os.path.realpath(path))
        with suppress(FileNotFoundError):
            target.lstat()  # It raises if the system does not allow the name.
        if os.path.lexists(target) and not target.is_file():
            raise OSError(errno.EINVAL, "it is a folder" if target.is_dir() else "it is not an ordinary file")
        if target.exists() and not os.access(target, os.W_OK):
            raise OSError(errno.EACCES, "it is read-only")
        # The file that is replaced may be private, so its draft is until it gets that file's mode.
        with _scratch_file(target.parent, 0o600 if target.exists() else 0o666) as draft:
            yield draft, target
    except (OSError, ValueError) as error:
        full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        cure = "Make room, or name another place" if full else "Name a file in a folder that you can write to"
        raise InputError(
            f"Cannot write {str(path)!r}: {getattr(error, 'strerror', error)}. {cure}."
        ) from error


@contextmanager
def _scratch_file(folder: Path, mode: int) -> Iterator[Path]:
    """Create an empty file with the folder's usual permissions, and remove it if it is still there after.

    On Windows, `tempfile` retries billions of times in a denied folder, and what it makes stays private.
    """
    scratch = folder / f".stabsym-{secrets.token_hex(8)}"
    scratch.touch(mode, exist_ok=False)
    try:
        yield scratch
    finally:
        scratch.unlink(missing_ok=True)


_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def write_rows(stream: TextIO, rows: Iterable[Iterable[object]]) -> None:
    shown = printable if stream.isatty() else str
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerows(
        [shown(_as_text(cell)) if isinstance(cell, str) else cell for cell in row] for row in rows
    )


def _as_text(cell: str) -> str:
    """Put an apostrophe before a cell that a spreadsheet would otherwise run as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell
