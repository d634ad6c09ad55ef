"""What the caller owes for an answer to hold. stabsym cannot check these."""

from collections.abc import Iterable

import sympy as sp

from stabsym.core.sentences import marked
from stabsym.solving.question import OPTIMUM, Question
from stabsym.theory.kinds import REGULARISED, Gap
from stabsym.theory.quantities import B, M, lam
from stabsym.theory.records import Bound
from stabsym.theory.trust import Trust

_SAMPLE = marked(
    "The $m$ training points are independent draws from the distribution that the model will meet."
)
_FIXED = "The bound and every setting are chosen before the data is seen."


def assumptions(question: Question, bounds: Iterable[Bound] | None = None) -> tuple[str, ...]:
    """Those of some of the question's bounds, and by default of all that may give the answer."""
    own = (each for bound in bounds or question.contenders for each in _of_bound(question, bound))
    return (_SAMPLE, *dict.fromkeys(own), _FIXED)


def _of_bound(question: Question, bound: Bound) -> Iterable[str]:
    learner = question.learner_of(bound)
    if "B" in question.given or question.gap(bound).has(B):
        yield marked("Every label, in training and later, lies in $[−B, B]$.")
    formulas = sp.Tuple(bound.gap, question.gap_in_loss_bound(bound), *bound.conditions)
    if not question.derives_loss_bound and formulas.has(M):
        yield marked("Every loss lies in $[0, M]$, at any point and for any training set.")
    if question.unknown == OPTIMUM and not (learner and REGULARISED in learner.provides):
        yield marked("The learner minimises the mean loss plus $λ‖f‖²$.")
    if bound.measures is Gap.LEAVE_ONE_OUT and question.unresolved_gap(bound).has(lam):
        yield marked("Leaving points out keeps $α = mλ$ unchanged.")
    yield from learner.assumptions if learner else ()
    yield from bound.assumptions
    standing = question.standing(bound)
    if learner and standing.trust is not Trust.COQ:
        properties = (each for each in bound.requires if isinstance(each, str))
        yield from (f"It is taken as stated of {learner.name} that {each}." for each in properties)
    yield from standing.caveats
