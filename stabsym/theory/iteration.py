"""A learner that is given by its update rule, from which stabsym derives its stability."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any

import sympy as sp

from stabsym.core.errors import InputError, unknown_name
from stabsym.core.notation import text
from stabsym.core.parsing import as_condition
from stabsym.core.sentences import marked, spelt_as
from stabsym.proof.checker import Status
from stabsym.proof.derivation import Derivation
from stabsym.theory.derived import DerivedLearner, LowerBound
from stabsym.theory.kinds import Stability
from stabsym.theory.quantities import GAMMA, LIPSCHITZ, SMOOTHNESS, STEPS, Quantity, T, eta, lam, m, s
from stabsym.theory.records import several
from stabsym.theory.setting import OUTCOMES, begin, declare
from stabsym.theory.statements import of_learner
from stabsym.theory.trust import shared_checker, without_coq
from stabsym.theory.updates.distance import derive_stability
from stabsym.theory.updates.linear import lower_bound
from stabsym.theory.updates.rule import (
    RESERVED,
    Batches,
    Iterate,
    Losses,
    Update,
    gamma,
    parse_update,
    previous,
    project,
    prox,
)
from stabsym.theory.updates.signs import Signs

_STEP_SIZE = Quantity(eta, "the step size", (1e-3, 0.1))
_LOSSES = {
    Losses.CONVEX: (
        (LIPSCHITZ, SMOOTHNESS),
        "The loss is convex, $L$-Lipschitz and $s$-smooth in the weights.",
    ),
    Losses.STRONGLY_CONVEX: (
        (LIPSCHITZ, SMOOTHNESS, GAMMA),
        "The loss is $γ$-strongly convex and $s$-smooth in the weights. It is $L$-Lipschitz on the set that "
        "$project$ maps into, which holds the start.",
    ),
    Losses.NON_CONVEX: ((LIPSCHITZ, SMOOTHNESS), "The loss is $L$-Lipschitz and $s$-smooth in the weights."),
    Losses.NON_SMOOTH: ((LIPSCHITZ,), "The loss is convex and $L$-Lipschitz in the weights."),
}
_BATCHES = {
    Batches.FULL: "$grad$ is the gradient of the mean loss on all the points.",
    Batches.RANDOM: "Each step draws a fresh batch of any fixed size, uniformly at random, and $grad$ is the "
    "gradient of the mean loss on it.",
    Batches.EPOCHS: "Each step takes one point, and $grad$ is the gradient of its loss. Each epoch takes "
    "every point once, in an order that does not depend on the data.",
}
_OUTPUTS = {
    Iterate.LAST: "The output is the last iterate.",
    Iterate.AVERAGE: "The output is the mean of the iterates after the start.",
}
_MEANINGS = {
    previous: "$previous$ is the iterate before $w$, and at the first step is the start.",
    project: "$project$ is the projection onto a closed convex set that does not depend on the data.",
    prox: "$prox$ is the proximal map of a convex function that does not depend on the data.",
}
_LINEAR = "The losses are linear, and the two points that differ have opposite gradients of norm $L$."


class Iteration(DerivedLearner):
    """A learner that runs T steps of an update rule. Its β is derived from the rule, and checked.

    Args:
        name: What `learner=` and `--learner` call it.
        update: The next `w`, as a formula that is linear in the vectors `w`, `previous`, `grad(…)`,
            `project(…)` and `prox(…)`. Their coefficients may use the step's number `t` from 1, `T`, `m`,
            `eta`, `lambda`, the quantities of the `losses`, and the `parameters`. It is parsed, never run.
        losses: "convex", "strongly-convex", "non-convex" or "non-smooth". Each has gradients of norm at most
            `L`. All but the last are `s`-smooth, and the second is `gamma`-strongly convex.
        batches: "full"; "random", which makes it stable in expectation; or "epochs" of one point a step.
        iterate: The output: the "last" iterate, or the "average" of the T iterates after the start.
        parameters: The rule's own quantities.
        conditions: Comparisons that the quantities meet. If one is about `eta`, no other is added, so
            "eta > 2/s" gives the theorem for long steps.
        title: What the output calls it.

    Raises:
        InputError: If the rule cannot be read, is not linear in its vectors, or takes a strongly convex
            loss's gradient outside the projected set; or if a step of the derivation cannot be decided.

    Example:
        >>> slowing = Iteration("slowing", "w - eta/t*grad(w)", batches="random")
        >>> slowing.conditions
        (eta <= 2/s,)
        >>> stabsym.solve("m", learner=slowing, epsilon=0.1, L=1, s=1, eta=1, T=1000).value
        150
    """

    fit: Update

    def __init__(
        self,
        name: str,
        update: str,
        *,
        losses: str = "convex",
        batches: str = "full",
        iterate: str = "last",
        parameters: Iterable[Quantity] = (),
        conditions: Iterable[sp.Rel | str] = (),
        title: str = "",
    ) -> None:
        if not isinstance(update, str):
            raise InputError(f"The update of {name!r} is {update!r}. Give it as text: 'w - eta*grad(w)'.")
        kind_of_loss = _member(Losses, "losses", losses)
        brought = (*_LOSSES[kind_of_loss][0], STEPS)
        own = _own_parameters(name, parameters, brought)
        quantities = {each.name: each for each in (*brought, _STEP_SIZE, *own)}
        scalars = {"m": m, "lambda": lam} | {key: each.symbol for key, each in quantities.items()}
        rule = Update(
            parse_update(update, scalars),
            kind_of_loss,
            _member(Batches, "batches", batches),
            _member(Iterate, "iterate", iterate),
        )
        given = [as_condition(each, scalars) for each in several(conditions)]
        given += [gamma <= s] if kind_of_loss is Losses.STRONGLY_CONVEX else []
        if not sp.Tuple(rule.formula, *given).has(eta):
            del quantities[eta.name]
        d = begin(f"{name}-beta", f"The stability of {name}", generated=True)
        declare(d, quantities.values())
        d.suppose(*_assumptions(rule, update))
        if not Signs(d, given).allows():
            raise InputError(f"The conditions of {name!r} can never hold: {', '.join(map(text, given))}.")
        recurrences = derive_stability(d, rule, given)
        beta = d.conclusion.rhs
        kind = Stability.IN_EXPECTATION if rule.is_random else Stability.REPLACE_ONE
        found = tuple(step.statement for step in d.hypotheses)
        stated: dict[str, Any] = {kind: beta}
        super().__init__(
            name,
            **stated,
            parameters=tuple(quantities.values()),
            conditions=found,
            fit=rule,
            title=title or marked("the update ${rule}$", rule=_spelt(rule, update)),
            assumptions=tuple(_assumptions(rule, update)),
            source="derived from its update rule",
            derivations=(lambda: d,),
            lower=_lower(rule, kind, beta, Signs(d, found, closed=True)),
            findings=tuple(("recurrence", each) for each in recurrences),
        )
        self._require_proved(kind, d)

    def _require_proved(self, kind: Stability, proof: Derivation) -> None:
        if without_coq(of_learner(self, kind)).trust.is_checked:
            return
        verdicts = shared_checker().check(proof).verdicts
        failed = (step for step, each in verdicts.items() if each.status in (Status.REFUTED, Status.UNKNOWN))
        step = next(failed, None)
        what = f"that {text(step.statement)}" if step else "that its steps can all hold"
        raise InputError(
            f"{self.name!r} has no β, since Z3 could not show {what}. "
            "Simplify the rule's coefficients, or give conditions on its parameters."
        )


def _member(kinds: type[StrEnum], option: str, given: object) -> Any:
    if given not in list(kinds):
        raise unknown_name(f"value of {option}", str(given), map(str, kinds))
    return kinds(str(given))


def _own_parameters(name: str, given: Iterable[Quantity], brought: tuple[Quantity, ...]) -> list[Quantity]:
    taken = [*RESERVED, *(each.name for each in (*brought, *OUTCOMES))]
    for each in (own := list(several(given))):
        if not isinstance(each, Quantity):
            raise InputError(f"{each!r} cannot be a parameter of {name!r}. Give a Quantity.")
        if each.name in taken:
            raise InputError(f"{each.name} has a meaning of its own in {name!r}. Rename the parameter.")
        taken.append(each.name)
    return own


def _spelt(rule: Update, written: str) -> str:
    return spelt_as(" ".join(written.split()), rule.formula)


def _assumptions(rule: Update, written: str) -> list[str]:
    return [
        marked(_LOSSES[rule.losses][1]),
        marked(
            "From a start that does not depend on the data, step $t$ of $T$ replaces $w$ by ${rule}$.",
            rule=_spelt(rule, written),
        ),
        marked(_BATCHES[rule.batches]),
        *(marked(sentence) for word, sentence in _MEANINGS.items() if rule.formula.has(word)),
        _OUTPUTS[rule.iterate],
    ]


def _lower(rule: Update, kind: Stability, beta: sp.Expr, signs: Signs) -> LowerBound | None:
    if (reached := lower_bound(rule, signs)) is None:
        return None
    # Formulas with different powers of T differ, and SymPy can take seconds to find that out.
    powers = [{each.base for each in side.atoms(sp.Pow) if each.exp.has(T)} for side in (reached, beta)]
    exact = powers[0] == powers[1] and bool(sp.cancel(sp.expand(reached - beta)) == 0)
    why = _LINEAR + " No projection or proximal map moves an iterate." * rule.formula.has(project, prox)
    why += " Each epoch takes them at the worst place." * (rule.batches is Batches.EPOCHS)
    return LowerBound(kind, beta if exact else reached, marked(why), exact)
