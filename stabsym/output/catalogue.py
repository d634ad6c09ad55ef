"""What stabsym knows: its bounds, learners and claims."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import sympy as sp

from stabsym.core.document import Document, Facts, Inline, Math
from stabsym.core.notation import text, with_definitions
from stabsym.core.result import Result
from stabsym.falsifier.listing import claims_about
from stabsym.theory.averaging import carries_over
from stabsym.theory.bounds import certificate
from stabsym.theory.kinds import Stability
from stabsym.theory.library import Library
from stabsym.theory.loading import Theory, load_library
from stabsym.theory.pairing import is_about_a_learner
from stabsym.theory.quantities import Quantity
from stabsym.theory.records import Bound, Learner
from stabsym.theory.statements import theorem_of
from stabsym.theory.trust import Trust, standing


@dataclass(frozen=True, eq=False)
class Catalogue(Result):
    bounds: dict[str, Bound]
    learners: dict[str, Learner]
    claims: dict[str, str]
    """What `verify` tests, by name."""
    _library: Library

    @property
    def command(self) -> tuple[str, ...]:  # type: ignore[override]
        return ("list", *self._library.flags)

    def to_dict(self) -> dict[str, Any]:
        return {
            "bounds": [
                {
                    "gap": text(bound.gap),
                    "needs": bound.needs and str(bound.needs),
                    "requires": _requirements(bound),
                    "measures": str(bound.measures),
                    "learners": [learner.name for learner in self._library.learners_for(bound)],
                }
                | self._shared(bound)
                for bound in self.bounds.values()
            ],
            "certificates": [
                {
                    "name": "theorem-d",
                    "title": certificate.TITLE,
                    "gap": text(certificate.CERTIFICATE_GAP),
                    "source": certificate.SOURCE,
                }
            ],
            "learners": [
                {
                    "stability": {
                        str(kind): text(formula) for kind, formula in _stabilities(learner).items()
                    },
                    "loss_bound": None if learner.loss_bound is None else text(learner.loss_bound),
                }
                | self._shared(learner)
                for learner in self.learners.values()
            ],
            "claims": [{"name": name, "statement": statement} for name, statement in self.claims.items()],
        }

    def describe(self) -> Document:
        bounds = [row for name, bound in self.bounds.items() for row in _rows(name, self._about_bound(bound))]
        bounds += _rows("theorem-d", [f"{certificate.TITLE}; see `stabsym certify`", certificate.SOURCE])
        learners = [
            row for name, each in self.learners.items() for row in _rows(name, self._about_learner(each))
        ]
        return [
            Facts(bounds, "Bounds, for --bound"),
            Facts(learners, "Learners, for --learner"),
            Facts(list(self.claims.items()), "Claims, for verify"),
        ]

    def _trust(self, record: Bound | Learner) -> Trust:
        return standing(self._library.statements_of(record)).trust

    def _shared(self, record: Bound | Learner) -> dict[str, Any]:
        return {
            "name": record.name,
            "title": record.title,
            "parameters": [parameter.name for parameter in record.parameters],
            "conditions": list(map(text, record.conditions)),
            "source": record.source,
            "trust": str(self._trust(record)),
        }

    def _about_bound(self, bound: Bound) -> Iterator[Inline]:
        gap, definitions = with_definitions(bound.gap)
        yield f"{bound.measures.phrase} ≤ ", Math.of(gap)
        yield from (("where ", Math.of(each)) for each in definitions)
        if bound.needs and is_about_a_learner(bound):
            yield f"beta is {bound.needs.phrase}" + (f" of {bound.only_for}" if bound.only_for else "")
            yield from (f"{name} is {kind.phrase}" for name, kind in list(bound.stabilities.items())[1:])
        if carries_over(bound):
            yield "with stability in expectation, it bounds that gap averaged over the learner's randomness"
        if bound.requires:
            names = [each.name for each in self._library.learners_for(bound)]
            yield f"for {', '.join(names) or 'no listed learner'}"
            yield from (
                f"{each.name} is {each.meaning}" for each in bound.requires if isinstance(each, Quantity)
            )
        yield from self._about_either(bound)

    def _about_learner(self, learner: Learner) -> Iterator[Inline]:
        yield from filter(None, [learner.title])
        yield from ((f"{kind.phrase}: ", Math.of(formula)) for kind, formula in _stabilities(learner).items())
        if learner.loss_bound is not None:
            yield "M = ", Math.of(learner.loss_bound)
        yield from self._about_either(learner)
        # Coq has a learner's slope, shift and the like only inside the bounds that use them.
        if (trust := standing(theorem_of(learner)).trust) != self._trust(learner):
            yield f"the formulas shown here have the trust {trust}"

    def _about_either(self, record: Bound | Learner) -> Iterator[Inline]:
        yield from (f"--{each.name} is {each.meaning}" for each in record.parameters)
        if record.conditions:
            yield f"if {' and '.join(map(text, record.conditions))}"
        yield f"{record.source}; trust: {self._trust(record)}"


def _stabilities(learner: Learner) -> dict[Stability, sp.Expr]:
    return {kind: getattr(learner, kind) for kind in Stability if getattr(learner, kind) is not None}


def _requirements(bound: Bound) -> list[str]:
    return [each.name if isinstance(each, Quantity) else each.meaning for each in bound.requires]


def _rows(name: str, lines: Iterable[Inline]) -> list[tuple[str, Inline]]:
    return [("" if place else name, line) for place, line in enumerate(lines)]


def catalogue(*, theory: Theory = None) -> Catalogue:
    """List the bounds, learners and claims, as `stabsym list` does.

    Args:
        theory: A theory file, or several, whose records are added to the built-in ones.

    Returns:
        A result whose `bounds`, `learners` and `claims` are dictionaries by name.

    Raises:
        InputError: If a theory file cannot be loaded.

    Example:
        >>> "eq9" in catalogue().bounds
        True
    """
    library = load_library(theory)
    claims = {name: claim.statement for name, claim in claims_about(library).items()}
    return Catalogue(dict(library.bounds), dict(library.learners), claims, library)
