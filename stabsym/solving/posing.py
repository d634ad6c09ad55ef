"""Turning a user's names and quantities into a question that makes sense, or saying why it does not."""

from collections.abc import Collection, Mapping, Sequence, Set
from dataclasses import replace

import sympy as sp

from stabsym.core.errors import InputError, option, unknown_name
from stabsym.core.notation import text
from stabsym.solving.question import OPTIMUM, Question, argument, competes
from stabsym.solving.schedules import formulas_among, read_schedule
from stabsym.theory.averaging import for_learner
from stabsym.theory.estimators import Estimator, LearnerChoice, read_estimator
from stabsym.theory.kinds import Gap, Stability
from stabsym.theory.library import Library
from stabsym.theory.loading import Theory, load_library
from stabsym.theory.pairing import is_about_a_learner, objection
from stabsym.theory.quantities import BETA, KEYWORDS, B, epsilon, lam, m
from stabsym.theory.records import Bound, Learner
from stabsym.theory.statements import GIVEN
from stabsym.theory.updates.rule import Update

BoundChoice = str | Bound | Sequence[str | Bound] | None


def named_quantities(arguments: Mapping[str, object]) -> dict[str, object]:
    """Rename Python's keywords to the quantities' own names, as `lam` to `lambda`, and drop any None."""
    given = [(KEYWORDS.get(name, name), value) for name, value in arguments.items() if value is not None]
    if len(dict(given)) < len(given):
        raise InputError(f"Two of {', '.join(arguments)} are the same quantity. Give it once.")
    return dict(given)


def renamed_for(estimator: Estimator | None, given: Mapping[str, object]) -> dict[str, object]:
    """Give a user's quantities the names that they have in a question about the estimator, if any."""
    renamed = {estimator.own_name(name) if estimator else name: value for name, value in given.items()}
    if len(renamed) < len(given):
        raise InputError(f"Two of {', '.join(given)} are the same quantity. Give it once.")
    return renamed


def ask(
    unknown: str,
    given: Mapping[str, object],
    bound: BoundChoice = None,
    learner: LearnerChoice | None = None,
    beta: str | sp.Expr | None = None,
    loss: str | None = None,
    theory: Theory = None,
) -> Question:
    """Pose a question for given numbers and schedules. Raise InputError if one is missing or left over."""
    library = load_library(theory)
    question = pose(unknown, given, bound, learner, beta, loss, library, formulas_among(given))
    require_no_surplus(question, question.given, library)
    if missing := _missing(question, question.bounds):
        wanted = {n: f"{argument(n)}, {q.meaning}" for n, q in question.quantities.items() if n in missing}
        if question.estimator and (own := question.estimator.bound_on_kernel).name in wanted:
            wanted[own.name] = f"{argument('kappa')}, {own.meaning}"
        cure = ""
        essential = question.bounds if question.named else question.contenders[:1]
        if "B" in wanted and loss is None and "B" not in _missing(_with_loss_bound(question), essential):
            wanted["B"] = f"{argument('M')}, the loss bound, or {argument('B')}, the label bound"
        elif "B" in wanted and "M" in question.given and _without_loss_bound(question).loss_bound.has(B):
            cure = f" Give {argument('B')} in place of {argument('M')}."
            if "M" in question.needed():
                cure = f" It is needed even if M is known, so give both, or {argument('B')} alone."
        # A guessed κ or M would make the answer too optimistic.
        raise InputError(f"Missing {'; '.join(wanted.values())}.{cure}")
    return question


def pose(
    unknown: str,
    given: Collection[str],
    bound: BoundChoice = None,
    learner: LearnerChoice | None = None,
    beta: str | sp.Expr | None = None,
    loss: str | None = None,
    theory: Theory = None,
    schedules: Mapping[str, object] | None = None,
) -> Question:
    """Choose a learner and bounds that go together, knowing only which quantities are given.

    `schedules` has the formulas of those that are not numbers. `ask` also checks that none is missing.
    """
    library, unknown = load_library(theory), KEYWORDS.get(unknown, unknown)
    chosen = _named_bounds(library, bound)
    supplied = {}
    if estimator := read_estimator(learner):
        estimator.require_suited(chosen)
        learner, unknown = estimator.learner, estimator.own_name(unknown)
        given = renamed_for(estimator, dict.fromkeys(given)).keys()
        stated = {*given, "lambda" if unknown == OPTIMUM else unknown}
        supplied = estimator.supplies(stated, library.learner(learner))
        schedules = renamed_for(estimator, schedules or {}) | estimator.schedules
        given = {*given, *schedules, *(symbol.name for symbol in supplied)}
    is_wanted = any(each is not None for each in (learner, beta, loss))
    if unknown == BETA.name:
        model: Learner | None = _any_learner(chosen, is_wanted)
    elif chosen and not _involves_a_learner(chosen, {*given, unknown}, is_wanted):
        model = None
    else:
        model = _learner(library, learner, beta, loss)
    bounds = _bounds(library, chosen, model, "delta" in {*given, unknown})
    _require_clipping(bounds[0], model, given, loss)
    picked = {
        "--bound": ",".join(each.name for each in chosen) or None,
        "--beta": text(beta) if isinstance(beta, sp.Expr) else beta,
        "--loss": loss,
    }
    named = () if learner is None else library.flags_for(library.learner(learner))
    words = [str(word) for pair in picked.items() if pair[1] is not None for word in pair]
    place = 2 * bool(chosen)  # After --bound.
    choices = (*library.flags, *words[:place], *(named or ()), *words[place:])
    has_names = all(map(library.holds, chosen)) and named is not None and estimator is None
    question = Question(
        unknown, model, bounds, frozenset(given), choices if has_names else None, bool(chosen)
    )
    question = replace(question, estimator=estimator, supplied=tuple(supplied.items()))
    _require_known_names(question, library)
    quantities = question.quantities
    read = (
        read_schedule(quantities[n], each, quantities)
        for n, each in (schedules or {}).items()
        if n in quantities
    )
    question = replace(question, schedules=tuple(read))
    return _with_unknown(question if chosen else _with_usable_bounds(question))


def with_estimators_numbers(question: Question) -> Question:
    """Put the numbers that an estimator supplies into the formulas, in place of their symbols."""
    quantities = question.quantities
    numbers = (read_schedule(quantities[s.name], sp.Rational(v), quantities) for s, v in question.supplied)
    return replace(question, schedules=(*question.schedules, *numbers))


def require_no_surplus(question: Question, given: Set[str], library: Library) -> None:
    """Refuse a given quantity that plays no part, since it is likely a mistake."""
    mentioned = question.mentioned() | {symbol.name for symbol, _ in question.supplied}
    if {"M", "B"} <= given and "B" not in mentioned and question.learner and question.learner.loss_bound:
        raise InputError(
            f"M follows from the label bound B, so give {argument('M')} or {argument('B')}, not both."
        )
    # M tells whether the answer is vacuous, unless that is an error rate.
    if surplus := sorted(given - mentioned - (set() if question.is_on_error_rate else {"M"})):
        subject = question.bounds[0].name if len(question.bounds) == 1 else "these bounds"
        subject += f" with {question.learner.name}" if question.learner else ""
        owners = [b.name for b in library.bounds.values() if surplus[0] in (p.name for p in b.parameters)]
        cure = f", or add {option('bound', owners[0])}" if owners and not question.named else ""
        raise InputError(
            f"{', '.join(map(argument, surplus))} plays no part in this question about {subject}. "
            f"Leave it out{cure}."
        )


def _missing(question: Question, bounds: Sequence[Bound]) -> set[str]:
    defaults = {symbol.name for symbol in question.defaults()}
    return question.needed(bounds) - question.given - defaults - {question.variable.name}


def _with_loss_bound(question: Question) -> Question:
    return replace(question, given=question.given | {"M"})


def _without_loss_bound(question: Question) -> Question:
    return replace(question, given=question.given - {"M"})


def _with_usable_bounds(question: Question) -> Question:
    """Leave out a bound that wants a quantity which the first does not, unless it was given."""
    # Beside a given M, a label bound is refused as a mistake.
    stated = replace(question, given=question.given - {"B"}) if "M" in question.given else question
    expected = _missing(stated, question.contenders[:1])
    return replace(question, bounds=tuple(b for b in question.bounds if _missing(stated, [b]) <= expected))


def _with_unknown(question: Question) -> Question:
    """Keep the bounds that depend on the unknown. For m and ε, even a constant gap has an answer."""
    variable = question.variable
    for limit in (limit for bound in question.bounds for limit in question.posed(bound).limits):
        if isinstance(limit.resolved, sp.Eq):
            raise InputError(
                f"{limit.owner} needs {text(limit.stated)}, an equation in the unknown. Ask for another."
            )
    if variable in (m, epsilon):
        return question
    if question.unknown == OPTIMUM and question.is_on_error_rate:
        raise InputError(
            f"The optimal lambda is for the loss that a learner minimises, and {question.bounds[0].name} "
            "bounds the error rate. Solve for lambda instead."
        )
    if question.unknown == OPTIMUM and (learner := question.learner) and isinstance(learner.fit, Update):
        raise InputError(
            f"The optimal lambda is for an exact minimiser, and {learner.name} stops after T steps. "
            "Solve for lambda instead, or describe the learner as a Minimiser."
        )
    if question.unknown == OPTIMUM and (learner := question.learner) and not _has_penalty(learner):
        raise InputError(
            f"The stability of {learner.name} does not depend on lambda, so it has no penalty to optimise. "
            "Choose a regularised learner."
        )
    idle = [
        b for b in question.bounds if not (question.posed(b).excess.has(variable) or question.posed(b).limits)
    ]
    if idle and (question.named or set(question.contenders) <= set(idle)):
        subject = f"With {question.learner.name}, {idle[0].name}" if question.learner else idle[0].name
        raise InputError(f"{subject} does not depend on {variable}. Ask for another unknown.")
    return replace(question, bounds=tuple(bound for bound in question.bounds if bound not in idle))


def _has_penalty(learner: Learner) -> bool:
    stated = (getattr(learner, kind) for kind in Stability)
    return learner.is_penalised or any(each is not None and each.has(lam) for each in stated)


def _require_known_names(question: Question, library: Library) -> None:
    given, unknown = question.given, "lambda" if question.unknown == OPTIMUM else question.unknown
    if unknown not in question.quantities or unknown == "N":
        raise unknown_name(
            "unknown", unknown, dict.fromkeys([*(n for n in question.quantities if n != "N"), "beta"])
        )
    if unknown in given:
        raise InputError(f"{unknown} is the unknown, so leave out {argument(unknown)}.")
    if {"lambda", "alpha"} <= given:
        raise InputError(
            f"{argument('alpha')} is m·lambda, so give {argument('lambda')} or {argument('alpha')}, not both."
        )
    if {"lambda", "alpha"} <= {*given, unknown}:
        other = "alpha" if unknown == "lambda" else "lambda"
        raise InputError(f"{argument(other)} fixes {unknown}, which is the unknown. Leave it out.")
    for name in sorted(given - question.quantities.keys() - library.quantities.keys()):
        raise unknown_name("quantity", name, question.quantities)
    first: dict[str, tuple[str, object]] = {}
    for record in filter(None, (question.learner, *question.bounds)):
        for each in record.parameters:
            values = (each.allowed, each.default)
            owner, theirs = first.setdefault(each.name, (record.name, values))
            if theirs != values:
                raise InputError(
                    f"{owner} and {record.name} each have a parameter {each.name}, with different values or "
                    "defaults. Rename one, or declare both alike if they are the same quantity."
                )


def _require_clipping(
    bound: Bound, learner: Learner | None, given: Collection[str], loss: str | None
) -> None:
    if loss is not None and "M" in given:
        raise InputError(
            f"With {argument('loss')}, M follows from the label bound. "
            f"Give {argument('B')} in place of {argument('M')}."
        )
    if (
        learner
        and learner.variants
        and bound.measures is Gap.LEAVE_ONE_OUT
        and "B" in given
        and "M" not in given
    ):
        raise InputError(
            f"With {argument('B')}, {bound.name} covers the prediction clipped to [−B, B]. "
            f"Add {argument('loss')} ({', '.join(learner.variants)}), or give {argument('M')}."
        )


def _involves_a_learner(bounds: Sequence[Bound], names: Collection[str], is_wanted: bool) -> bool:
    """Whether the question needs a learner. A bound with no β does if its M must follow from B."""
    if not any(bound.takes_a_learner for bound in bounds):
        if is_wanted:
            raise InputError(f"{bounds[0].name} is about no learner. Leave out {_learner_arguments()}.")
        return False
    return is_wanted or "B" in names or any(map(is_about_a_learner, bounds))


def _learner_arguments() -> str:
    return f"{argument('learner')}, {argument('beta')} and {argument('loss')}"


def _any_learner(bounds: Sequence[Bound], is_wanted: bool) -> Learner:
    if is_wanted:
        raise InputError(f"beta is the unknown, so leave out {_learner_arguments()}.")
    kinds = next(
        (list(bound.stabilities.values()) for bound in bounds if bound.needs), [Stability.REPLACE_ONE]
    )
    title = f"any learner with {' and '.join(each.phrase for each in kinds)} β" + (
        ", also on m − 1 points" if Stability.MEAN_SQUARE in kinds else ""
    )
    stated = dict.fromkeys(map(str, kinds), BETA.symbol)
    return Learner("any learner", **stated, parameters=(BETA,), title=title)


def _learner(
    library: Library, learner: LearnerChoice | None, beta: str | sp.Expr | None, loss: str | None
) -> Learner:
    if beta is not None and learner is not None:
        raise InputError(
            f"Your β stands for a learner, so give {argument('beta')} or {argument('learner')}, not both."
        )
    if beta is not None:
        model = Learner(
            GIVEN, replace_one=beta, title="a learner with the replace-one stability that you gave"
        )
        model = replace(model, replace_one=_without_cancellation(model.replace_one))
    else:
        model = library.learner(learner)
    if loss is None:
        return model
    if not model.variants:
        raise InputError(
            f"{argument('loss')} scores clipped predictions, and {model.name} has no such form. Leave it out."
        )
    if loss not in model.variants:
        raise unknown_name("loss", loss, model.variants)
    return model.variants[loss]


def _named_bounds(library: Library, choice: BoundChoice) -> tuple[Bound, ...]:
    if choice is None:
        return ()
    listed = (
        choice.split(",") if isinstance(choice, str) else choice if isinstance(choice, Sequence) else [choice]
    )
    return tuple(dict.fromkeys(map(library.bound, listed or [""])))


def _bounds(
    library: Library, named: tuple[Bound, ...], learner: Learner | None, has_delta: bool
) -> tuple[Bound, ...]:
    """Choose the bounds that compete. Unless it is named, one on the averaged gap needs δ in the question."""
    chosen = tuple(for_learner(bound, learner) for bound in named)
    usable = library.bounds_for(learner) if learner else []
    usable += library.averaged_for(learner) if learner and (has_delta or chosen) else []
    if not chosen:
        gaps = [gap for gap in Gap if any(b.measures is gap and competes(b, learner) for b in usable)]
        if learner and not (gaps or learner.is_stable):
            raise InputError(f"No checked bound applies to {learner.name}. Give it a β, or name a bound.")
        if not gaps:
            raise InputError("Pointwise stability alone bounds no gap. State the hypothesis stability too.")
        return tuple(bound for bound in usable if bound.measures is gaps[0])
    for bound in chosen:
        if learner and bound.takes_a_learner and (reason := objection(bound, learner)):
            others = " or ".join(other.name for other in usable)
            raise InputError(f"{reason} Use the bound {others}." if others else reason)
        if bound.measures is not chosen[0].measures:
            raise InputError(
                f"{chosen[0].name} bounds {chosen[0].measures.phrase}, and {bound.name} bounds "
                f"{bound.measures.phrase}. They cannot be ranked together, so ask for each on its own."
            )
    return chosen


def _without_cancellation(stability: sp.Expr) -> sp.Expr:
    """Factor a short β that subtracts, since intervals cannot see that 1/m − 1/(m + 1) is small."""
    short = sp.count_ops(stability) <= 20 and all(
        power.exp.is_number and abs(power.exp) <= 3 for power in stability.atoms(sp.Pow)
    )
    return sp.factor(stability) if short and stability.is_Add and not stability.is_nonnegative else stability
