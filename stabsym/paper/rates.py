"""How fast each gap falls as m grows and λ shrinks, and the paper's section 4.3."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import sympy as sp

from stabsym.core.document import Columns, Document, Inline, Math, Paragraph
from stabsym.core.errors import InputError
from stabsym.core.intervals import slack
from stabsym.core.notation import latex, text
from stabsym.core.numbers import written
from stabsym.core.result import Result
from stabsym.core.sentences import marked
from stabsym.solving.exact.answers import decimals
from stabsym.solving.exact.search import Inequality, Undecided
from stabsym.solving.orders import Rate, fails_for_good, rate, within
from stabsym.solving.posing import BoundChoice, named_quantities, pose, require_no_surplus
from stabsym.solving.question import PosedBound, Question, flag
from stabsym.solving.schedules import formulas_among
from stabsym.theory.bounds.loo import LOO
from stabsym.theory.bounds.paper import EQ9, EQ10
from stabsym.theory.estimators import LearnerChoice, read_estimator
from stabsym.theory.learners.ridge import RIDGE
from stabsym.theory.loading import Theory, load_library
from stabsym.theory.pairing import gap_of
from stabsym.theory.quantities import QUANTITIES, M, delta, lam
from stabsym.theory.records import Bound
from stabsym.theory.trust import Trust

_DIGITS = 6
_USUAL = {"m": 10**6, "delta": "0.05", "lambda": "0.1", "kappa": 1}
_UNKNOWN = "not known"


@dataclass(frozen=True, eq=False)
class Rates(Result):
    rates: tuple[Rate, ...]
    trust: dict[str, Trust]
    """By the name of the rate."""
    in_lambda: bool
    """Whether any gap depends on λ. If none does, the exponents are numbers."""
    setting: str
    """The learner, what is held fixed and any conditions, in sentences."""
    given: dict[str, str]
    """Where (9) is compared with (10); empty if they are not among the bounds."""
    lambda_crossing: str | None
    """At the given m and δ, (9) is below (10) for every larger λ. None if it never is."""
    delta_crossing: str | None
    """At the given m and λ, (9) is below (10) for every smaller δ. None if (10) never wins."""
    command: tuple[str, ...]

    @property
    def crossings(self) -> list[str]:
        if not self.given:
            return []
        size, chance, weight, reach = self.given.values()
        by_lambda = (
            f"(9) beats (10) for λ above about ${self.lambda_crossing}$"
            if self.lambda_crossing
            else "(9) does not beat (10) at large λ"
        )
        by_delta = f"for δ below about ${self.delta_crossing}$" if self.delta_crossing else "for every δ"
        return [
            marked(f"At $m = {size}$, $κ = {reach}$ and $δ = {chance}$, {by_lambda}."),
            marked(f"At $m = {size}$, $κ = {reach}$ and $λ = {weight}$, (9) beats (10) {by_delta}."),
        ]

    def to_dict(self) -> dict[str, Any]:
        return {
            "rates": [
                {
                    "bound": each.name,
                    "exponent": None if each.exponent is None else text(each.exponent),
                    "logarithmic": each.logarithmic,
                    "converges_below": None if each.converges_below is None else text(each.converges_below),
                    "converges_at_ln_ln_m": None if each.slow_limit is None else each.slow_limit == 0,
                    "trust": str(self.trust[each.name]),
                }
                for each in self.rates
            ],
            "setting": self.setting,
            "given": self.given,
            "lambda_crossing": self.lambda_crossing,
            "delta_crossing": self.delta_crossing,
        }

    def cells(self, each: Rate) -> tuple[str, str, str]:
        """Return a rate's name, the a for which it tends to 0, and whether it converges at λm = ln ln m."""
        name = self.trust[each.name].flagged(each.name)
        if each.converges_below is None:
            return name, "", ""
        below = {sp.oo: "always", sp.S.Zero: "no a"}.get(
            each.converges_below, f"a < {text(each.converges_below)}"
        )
        return name, below, "converges" if each.slow_limit == 0 else "does not converge"

    def describe(self) -> Document:
        header = ("bound", "gap for λ ∝ m^(−a)", "tends to 0 if", "at λm = ln ln m")
        rows: list[tuple[Inline, ...]] = [header if self.in_lambda else ("bound", "gap", "as m grows")]
        for each in self.rates:
            name, *verdicts = self.cells(each)
            rows.append((name, _order(each), *verdicts[0 if self.in_lambda else 1 :]))
        return [Columns(rows), Paragraph(self.setting, wrap=False), Paragraph(*self.crossings, wrap=False)]


def _order(each: Rate) -> Inline:
    if each.exponent is None:
        return _UNKNOWN
    power = Math(f"m^({text(each.exponent)})", f"m^{{{latex(each.exponent)}}}")
    return power, ", up to log m" if each.logarithmic else ""


def rates(
    *,
    m: object = _USUAL["m"],
    delta: object = _USUAL["delta"],
    lam: object = _USUAL["lambda"],
    kappa: object = _USUAL["kappa"],
    bound: BoundChoice = None,
    learner: LearnerChoice | None = None,
    beta: str | sp.Expr | None = None,
    loss: str | None = None,
    theory: Theory = None,
    **quantities: Any,
) -> Rates:
    """Find the order of each bound's gap as m grows, and where the paper's (9) beats its (10).

    Args:
        m: The sample size at which (9) is compared with (10).
        delta, lam, kappa: A number says where to compare (9) with (10). A formula in m, such as
            lam="1/sqrt(m)", is a schedule, and is put into every gap.
        bound: A bound or its name, or several. By default, all that apply to the learner.
        learner: A learner, its name, or a scikit-learn estimator. By default, ridge.
        beta: Your own replace-one stability, as a formula, in place of a learner.
        loss: The loss of the clipped prediction, for the bound `loo`.
        theory: A theory file, or several.
        **quantities: Values or schedules for any other quantities.

    Returns:
        A result whose `rates` give each gap's exponent of m, for λ ∝ m^(−a). `lambda_crossing` and
        `delta_crossing` say where (9) and (10) cross.

    Raises:
        InputError: If a name or value is bad, or a condition fails for every large m.

    Example:
        >>> rates(bound="mcdiarmid", beta="1/m").rates[0].exponent
        -1/2
    """
    library, place = load_library(theory), {"m": m, "delta": delta, "lambda": lam, "kappa": kappa}
    schedules = formulas_among({name: value for name, value in place.items() if name != "m"})
    values = {n: QUANTITIES[n].read(_USUAL[n] if n in schedules else v) for n, v in place.items()}
    schedules |= named_quantities(quantities)
    names = {*schedules, *(() if loss or "B" in schedules else ["M"])}
    estimator = read_estimator(learner)
    names |= {"lambda"} if estimator and "alpha" not in names else set()  # The table has every course of λ.
    asked = pose("epsilon", names, bound, learner, beta, loss, library, schedules)
    require_no_surplus(asked, schedules.keys(), library)
    bounds = asked.bounds if asked.named or not asked.learner else library.bounds_for(asked.learner)
    gaps = {each.name: (asked, each) for each in bounds}
    setting = [f"These are for {asked.learner.name}" if asked.learner else "These are for no learner"]
    setting += [f"{name} = {each.written}" for name, each in asked.scheduled.items()]
    held = f"{', with '.join(setting)}. Every other quantity is held fixed"
    held += "." if asked.derives_loss_bound else ", and so is M, or B for a bound that is written in B."
    if asked.learner is RIDGE and not (asked.named or schedules):
        gaps["loo, Theorem C"] = (pose("epsilon", (), LOO, loss="absolute"), LOO)
        held += " Theorem C holds B fixed instead."
    if estimator and not {"lambda", "alpha"} & schedules.keys():
        held += f" With a fixed {estimator.key}, {estimator.name} has a = 1."
    held = " ".join([held, *_provisos(asked, bounds)])
    compares = {EQ9, EQ10} <= set(asked.bounds) and not schedules
    given = {name: written(value) for name, value in values.items()} if compares else {}
    words = [
        word
        for name, value in (given | {n: s.written for n, s in asked.scheduled.items()}).items()
        for word in (flag(name), value)
    ]
    posed = {name: question.posed(each) for name, (question, each) in gaps.items()}
    return Rates(
        tuple(_rate_of(name, each) for name, each in posed.items()),
        {name: each.standing.trust for name, each in posed.items()},
        any(each.gap.has(QUANTITIES["lambda"].symbol) for each in posed.values()),
        held,
        given,
        *(_crossings(values) if compares else (None, None)),
        () if asked.choices is None else ("rates", *words, *asked.choices),
    )


def _rate_of(name: str, posed: PosedBound) -> Rate:
    conditions = (each.resolved for each in posed.question.on_given(posed.stated))
    return within(rate(name, posed.gap), [slack(each) for each in conditions if not isinstance(each, sp.Eq)])


def _provisos(question: Question, bounds: Sequence[Bound]) -> Iterator[str]:
    """Yield a sentence for each condition that the rates need, and refuse one that fails for all large m."""
    stated = (condition for bound in bounds for condition in question.posed(bound).stated)
    for condition in dict.fromkeys(question.on_given(stated)):
        needs = f"{condition.owner} needs {text(condition.stated)}"
        if not isinstance(condition.resolved, sp.Eq) and fails_for_good(slack(condition.resolved)):
            raise InputError(f"{needs}, which fails for every large m. Change that.")
        yield f"{needs}, and has no rate where that fails."


def _crossings(named: dict[str, Any]) -> tuple[str | None, str | None]:
    excess = (gap_of(EQ9, RIDGE) - gap_of(EQ10, RIDGE)).xreplace({M: 1})
    grid = decimals(_DIGITS)
    values = {QUANTITIES[name].symbol: value for name, value in named.items()}
    found = []
    for variable, start, end in ((lam, 400, -400), (delta, -400, 0)):
        others = {symbol: value for symbol, value in values.items() if symbol != variable}
        nine_wins = Inequality(excess, variable, grid, others)
        first = grid.power_of_ten(start)
        try:
            index = nine_wins.find(False, first, grid.power_of_ten(end))
        except Undecided:
            index = None
        found.append(None if index in (None, first) else grid.nearest(index, _DIGITS))
    return found[0], found[1]
