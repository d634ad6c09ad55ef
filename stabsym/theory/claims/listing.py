"""The claims of a library's learners and bounds, and the list of all."""

from collections.abc import Iterator
from dataclasses import replace

from stabsym.theory.claims import lemmas
from stabsym.theory.claims.records import Claim, Left, Subject, any_algorithm, cannot_run, subject_of
from stabsym.theory.kinds import Gap, Solver, Stability
from stabsym.theory.learners.clipped_ridge import clipped_ridge
from stabsym.theory.learners.ridge import RIDGE
from stabsym.theory.library import Library
from stabsym.theory.losses import LOSSES
from stabsym.theory.pairing import objection
from stabsym.theory.quantities import BETA
from stabsym.theory.records import Bound, Learner

_GAPS = {Gap.TRAINING: Left.GAP_TAIL, Gap.LEAVE_ONE_OUT: Left.LOO_TAIL, Gap.EXPECTED: Left.MEAN}
_UNREAD = ", ignoring its assumptions in words"
_REMOVING = (Left.REMOVAL, Left.STABILITY, Left.LOO_TAIL)


def _runnable(claim: Claim) -> Claim:
    """Without the subjects that cannot be fitted. A user's fit is never given an empty sample."""
    reasons = {subject: cannot_run(subject.learner) if subject.learner else "" for subject in claim.subjects}
    kept = tuple(subject for subject, reason in reasons.items() if not reason)
    plain = any(subject.learner and callable(subject.learner.fit) for subject in kept)
    return replace(
        claim,
        subjects=kept,
        least_m=max(claim.least_m, 2 if plain and claim.left in _REMOVING else 1),
        obstacle="" if kept else next(iter(reasons.values()), claim.obstacle),
    )


def _own_claims(learner: Learner) -> Iterator[Claim]:
    who = learner.name + (_UNREAD if learner.assumptions and callable(learner.fit) else "")
    averaged = "beta" if learner.replace_one is None else "beta-in-expectation"
    for name, left, kind in (
        ("beta", Left.REPLACEMENT, Stability.REPLACE_ONE),
        (averaged, Left.REPLACEMENT, Stability.IN_EXPECTATION),
        ("beta-remove-one", Left.REMOVAL, Stability.REMOVE_ONE),
        ("beta-mean-square", Left.STABILITY, Stability.MEAN_SQUARE),
    ):
        if (stated := getattr(learner, kind)) is not None:
            yield Claim(name, f"The {kind.phrase} of {who}", left, stated, (subject_of(learner, kind),))
    if learner.loss_bound is not None:
        subjects = (subject_of(learner, None),)
        yield Claim("loss-bound", f"The largest loss of {who}", Left.LOSS, learner.loss_bound, subjects)


def _bound_claim(bound: Bound, subjects: tuple[Subject, ...], variant: str = "", obstacle: str = "") -> Claim:
    if bound.measures is Gap.EXPECTED:
        name, statement = bound.name + variant, bound.measures.phrase.capitalize()
    else:
        name = f"{bound.name}{variant}-failure"
        statement = f"The (1 − δ)-quantile of {bound.measures.phrase}, against {bound.name}"
    statement += (", for clipped ridge" if variant else "") + (
        _UNREAD if bound.assumptions and subjects else ""
    )
    left = _GAPS[bound.measures]
    return _runnable(
        Claim(name, statement, left, bound.gap, subjects, bound.least_m, bound.conditions, obstacle)
    )


def bound_claim(library: Library, bound: Bound, learner: Learner | None) -> Claim:
    """That the bound fails with probability at most δ.

    Without a learner, a bound that asks only for β meets algorithms that have nothing else, and ridge. One
    that asks for more meets each learner that provides it.
    """
    if bound.needs is None:
        reason = f"{bound.name} uses no stability. No adversary is known to meet whatever it assumes instead."
        return _bound_claim(bound, (), obstacle=reason)
    own = {each.name for each in bound.parameters if each is not BETA}
    general = learner is None and not (bound.requires or bound.only_for or own)
    learners = [learner or RIDGE] if learner or general else library.learners_for(bound)
    subjects = [any_algorithm(bound.needs)] if general else []
    subjects += (
        subject_of(each, bound.needs, bound.requires)
        for each in learners
        if own <= {parameter.name for parameter in each.parameters}
    )
    reason = f"No adversary can measure {', '.join(sorted(own))}, which {bound.name} rests on."
    return _bound_claim(
        bound, tuple(subjects), obstacle=reason if learners else f"No learner meets {bound.name}."
    )


def claims_about(library: Library, learner: Learner | None = None) -> dict[str, Claim]:
    """Every claim that applies to a learner. Without one: ridge's, other learners' own, and all bounds'."""
    chosen = learner or RIDGE
    squares = chosen.fit is Solver.LEAST_SQUARES
    others = [] if learner else [other for other in library.learners.values() if other is not RIDGE]
    claims = [*lemmas.network_claims(chosen)] if squares else []
    claims += _own_claims(chosen)
    for other in others:
        claims += (replace(claim, name=f"{other.name}-{claim.name}") for claim in _own_claims(other))
    claims += lemmas.general_claims(chosen, bare=learner is None)
    bounds = library.bounds_for(learner) if learner else library.bounds.values()
    claims += (bound_claim(library, bound, learner) for bound in bounds)
    claims += lemmas.geometry_claims([chosen, *others])
    if squares:
        clippable = (
            b for b in library.bounds.values() if not objection(b, clipped_ridge(LOSSES["absolute"]))
        )
        claims += (
            _bound_claim(bound, lemmas.clipped(), "-clipped") for bound in clippable if not bound.parameters
        )
        claims += lemmas.certificate_claims()
    named: dict[str, Claim] = {}
    for claim in map(_runnable, claims):
        while claim.name in named:  # A user's bound on the mean may be called what a lemma is.
            claim = replace(claim, name=f"{claim.name}-too")
        named[claim.name] = claim
    return named
