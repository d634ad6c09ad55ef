"""What a family of datasets must offer to `pairs`: paths on which one row changes at a time."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from stabsym.falsifier.adversaries import Point
from stabsym.falsifier.algorithms.user_fit import Training, UserFit
from stabsym.falsifier.cases import Array, Axis, Case
from stabsym.falsifier.claims import Definitions
from stabsym.falsifier.scripts import Script


class Stage(NamedTuple):
    """A dataset of a path: after that many replacements, and perhaps without the next row to be replaced."""

    step: int
    removed: bool = False


class Path(ABC):
    """Datasets of one size, each of which differs from the last in one row."""

    steps: int
    keywords: dict[str, Any]
    key: Hashable
    """Paths with equal keys are the same."""

    @abstractmethod
    def rows(self, stage: Stage) -> tuple[Any, Array]:
        """Return X and y."""

    @abstractmethod
    def tests(self, step: int | None) -> tuple[Any, Array]:
        """Return test inputs, and a row of labels for each, that suit one step or else the whole path."""

    @abstractmethod
    def write(self, change: "Change", script: Script) -> list[Point]:
        """Write the lines that set X, y, X_after, y_after, X_test and y_test, and describe them."""


class Source(ABC):
    """A family of paths. Its first two axes are m and the number of features."""

    axes: tuple[Axis, ...]
    definitions: Definitions = ()
    needs_both_classes = False
    precision = 0.0
    """As `UserFit.precision` gives it."""
    omissions: tuple[str, ...] = ()

    @abstractmethod
    def path(self, case: Case) -> Path: ...

    @abstractmethod
    def ordinary(self, case: Case) -> Training | None:
        """Return plain rows at the case's quantities, on which the fit must work, if there are any."""

    def suited(self, user: UserFit, case: Case) -> Self:
        """Return the family, less whatever the fit turns out not to take."""
        return self

    @abstractmethod
    def shrunk(self, X: Any, y: Array, factor: float) -> tuple[Any, Array]:
        """Multiply the inputs, and the labels unless they are classes, as far as they are real numbers."""

    def excuses(self, case: Case) -> bool:
        """Return whether a fit may fail on the case, which then counts for nothing."""
        return False


@dataclass(frozen=True)
class Change:
    """Two datasets of a path, a test point, and what a loss there does."""

    first: Stage
    second: Stage | None
    X_test: Any
    y_test: Any
    before: float
    after: float
    error: float
    user: UserFit
    test: int = 0
    """The place of the test point among the path's."""
