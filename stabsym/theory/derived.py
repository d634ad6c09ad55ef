"""What learners share whose formulas stabsym derives from their algorithm."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass

import sympy as sp

from stabsym.theory.kinds import Stability
from stabsym.theory.records import Learner


@dataclass(frozen=True)
class LowerBound:
    """On some problem that the learner allows, one point changes a loss by `formula`. No β is less."""

    kind: Stability
    formula: sp.Expr
    why: str
    """The problem, in a sentence or two."""
    exact: bool = False
    """Whether it equals the learner's β of that kind, where the `conditions` hold."""
    conditions: tuple[sp.Rel, ...] = ()
    """What it needs beyond the learner's own conditions."""


@dataclass(frozen=True, eq=False, repr=False)
class DerivedLearner(Learner):
    """A learner whose stability was derived from its algorithm, with what `derive` says beside β."""

    _: KW_ONLY
    lower: LowerBound | None = None
    findings: tuple[tuple[str, sp.Basic], ...] = ()
    """What the derivation found on the way, each under a short name, such as the reach."""
    flags: tuple[str, ...] = ()
    """The flags that stand for it in a command, if a command's flags made it."""

    def remember(self, flags: Iterable[str]) -> None:
        """Keep the flags that made it, so that a result can say how to reproduce it."""
        self._set(flags=tuple(flags))
