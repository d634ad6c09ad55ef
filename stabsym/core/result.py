"""What every result offers, and how long work reports its progress."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from stabsym.core.document import Document, as_markdown, as_text

Progress = Callable[[str, int, int], None]
"""Called with the name of a stage, the units done and the units in all."""


def silent(stage: str, done: int, total: int) -> None:
    """Ignore a report of progress. This is the default callback, since library code prints nothing."""


class Result(ABC):
    """A frozen answer. `str(result)` is the text that the command prints."""

    command: tuple[str, ...]
    """The arguments of the `stabsym` command that reproduces it; empty if only Python can."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Return the object that `--json` prints."""

    @abstractmethod
    def describe(self) -> Document:
        """Return the blocks that the terminal and a notebook both show."""

    def __str__(self) -> str:
        return as_text(self.describe())

    def _repr_markdown_(self) -> str:
        return as_markdown(self.describe())
