"""`derive` gives a learner's theorem, with its proof."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import sympy as sp

from stabsym.core.document import Document, Facts, Inline, Items, Math, Paragraph, Strong
from stabsym.core.notation import text
from stabsym.core.result import Result
from stabsym.output.proofs.prove import derivation_record
from stabsym.output.proofs.writeup import describe_steps
from stabsym.proof.checker import CheckedDerivation
from stabsym.theory.derived import DerivedLearner, LowerBound
from stabsym.theory.estimators import LearnerChoice, read_estimator
from stabsym.theory.kinds import Stability
from stabsym.theory.loading import Theory, load_library
from stabsym.theory.quantities import QUANTITIES, M, beta
from stabsym.theory.records import Learner
from stabsym.theory.statements import Statement, conventions, theorem_of
from stabsym.theory.trust import Standing, Trust, shared_checker, standing


@dataclass(frozen=True, eq=False)
class LearnerTheorem(Result):
    """What `derive` returns: what is true of a learner, why, and how far that is checked."""

    learner: Learner
    statements: tuple[Statement, ...]
    """Each kind of stability that the learner states, and its M."""
    standing: Standing
    proof: tuple[CheckedDerivation, ...]
    """The derivations that are worth reading, each after its lemmas."""
    bounds: tuple[str, ...]
    """The names of the bounds that apply to it."""
    averaged_bounds: tuple[str, ...]
    """Those that apply only to its gap averaged over its own randomness."""
    command: tuple[str, ...]
    assumptions: tuple[str, ...]
    """The learner's, and those of a scikit-learn estimator that stood for it."""

    @property
    def stability(self) -> dict[str, sp.Expr]:
        """β for each kind of stability that the learner has, stated or implied."""
        every = {str(kind): self.learner.stability(kind) for kind in Stability}
        return {kind: formula for kind, formula in every.items() if formula is not None}

    @property
    def loss_bound(self) -> sp.Expr | None:
        return self.learner.loss_bound

    @property
    def conditions(self) -> tuple[sp.Rel, ...]:
        return self.learner.conditions

    @property
    def trust(self) -> Trust:
        return self.standing.trust

    @property
    def lower_bound(self) -> LowerBound | None:
        return self.learner.lower if isinstance(self.learner, DerivedLearner) else None

    @property
    def lower(self) -> sp.Expr | None:
        """A formula below which no β can lie, if one is known."""
        return self.lower_bound and self.lower_bound.formula

    @property
    def exact(self) -> bool:
        """Whether β meets the lower bound, where the conditions of that bound hold."""
        return bool(self.lower_bound and self.lower_bound.exact)

    @property
    def findings(self) -> tuple[tuple[str, sp.Basic], ...]:
        return self.learner.findings if isinstance(self.learner, DerivedLearner) else ()

    @property
    def meanings(self) -> dict[sp.Symbol, str]:
        """What each quantity in the theorem is."""
        used = sp.Tuple(*(each.formula for each in self.statements), *self.conditions).free_symbols
        known = (*QUANTITIES.values(), *self.learner.parameters)
        return {each.symbol: each.meaning for each in known if each.symbol in used}

    def to_dict(self) -> dict[str, Any]:
        lower = self.lower_bound
        return {
            "learner": self.learner.name,
            "stability": {kind: text(formula) for kind, formula in self.stability.items()},
            "loss_bound": None if self.loss_bound is None else text(self.loss_bound),
            "conditions": list(map(text, self.conditions)),
            "assumptions": list(self.assumptions),
            "trust": str(self.trust),
            "caveats": list(self.standing.caveats),
            "lower": lower and text(lower.formula),
            "lower_conditions": list(map(text, lower.conditions)) if lower else [],
            "exact": self.exact,
            "findings": [{"name": name, "formula": text(formula)} for name, formula in self.findings],
            "bounds": list(self.bounds),
            "averaged_bounds": list(self.averaged_bounds),
            "derivations": list(map(derivation_record, self.proof)),
        }

    def __repr__(self) -> str:
        return f"<LearnerTheorem {self.learner.name!r}: {self.trust}>"

    def describe(self) -> Document:
        learner = self.learner
        yield Paragraph((Strong(learner.name), f": {learner.title}" if learner.title else ""))
        results = [
            (
                each.phrase,
                Math.of(sp.Eq(M if each.phrase == "loss bound" else beta, each.formula, evaluate=False)),
            )
            for each in self.statements
        ]
        yield Facts([*results, *_listed("if", self.conditions)], "Theorem")
        yield Facts([(name, Math.of(formula)) for name, formula in self.findings], "On the way")
        if lower := self.lower_bound:
            at_least = (lower.kind.phrase, Math.of(sp.Ge(beta, lower.formula, evaluate=False)))
            yield Facts([at_least, *_listed("if", lower.conditions)], "From below")
            yield Paragraph(lower.why, "There the theorem is exact." if lower.exact else None)
        yield Items(
            "Where", [(Math.of(symbol), f" is {meaning}") for symbol, meaning in self.meanings.items()]
        )
        yield Items("Assumes", [*self.assumptions, *self.standing.caveats])
        yield Paragraph(
            f"Bounds that apply: {', '.join(self.bounds) or 'none'}.",
            f"For its gap averaged over its own randomness: {', '.join(self.averaged_bounds)}."
            if self.averaged_bounds
            else None,
            f"Trust: {self.trust}; {self.trust.phrase}.",
        )
        yield Paragraph(Strong("Proof:")) if self.proof else None
        for each in self.proof:
            yield from describe_steps(each)


def _listed(name: str, conditions: tuple[sp.Rel, ...]) -> Iterator[tuple[str, Inline]]:
    return ((name if place == 0 else "and", Math.of(each)) for place, each in enumerate(conditions))


def derive(learner: LearnerChoice, *, theory: Theory = None) -> LearnerTheorem:
    """Give a learner's theorem: each β, M and the conditions, with the proof and a lower bound.

    Args:
        learner: A `Minimiser`, an `Iteration` or any other learner, the name of one, or a scikit-learn
            estimator.
        theory: A theory file, or several, that defines more learners.

    Returns:
        A result with `stability`, which is a formula for each kind, and with `loss_bound`, `conditions` and
        `trust`. `lower` is a formula below which no β can lie, or None, and `exact` says that β meets it.
        Printed, it shows the theorem and each step of the proof. `latex` and `write_report` take it.

    Raises:
        InputError: If the name is unknown, or a theory file cannot be loaded.

    Example:
        >>> theorem = derive(stabsym.Minimiser("median", "abs(p - y)"))
        >>> theorem.stability["replace_one"], theorem.exact, str(theorem.trust)
        (kappa**2/(lambda*m), True, 'algebra')
    """
    library = load_library(theory)
    chosen = library.learner(learner)
    claimed = theorem_of(chosen)
    lemmas = (lemma for each in claimed if each.proof for lemma in each.proof.with_lemmas())
    flags, estimator = library.flags_for(chosen), read_estimator(learner)
    return LearnerTheorem(
        chosen,
        claimed,
        standing(claimed),
        tuple(shared_checker().check(each) for each in dict.fromkeys(lemmas) if not each.routine),
        tuple(bound.name for bound in library.bounds_for(chosen)),
        tuple(bound.name for bound in library.averaged_for(chosen)),
        () if flags is None else ("derive", *flags[library.holds(chosen) :], *library.flags),
        (*chosen.assumptions, *conventions(claimed), *(estimator.assumptions if estimator else ())),
    )
