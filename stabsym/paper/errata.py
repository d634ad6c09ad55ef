"""Where the paper is wrong or loose, and a check in exact arithmetic that reproduces each erratum.

Each check gives its verdict and its evidence. `stabsym verify errata` runs them.
"""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

import sympy as sp

from stabsym.core.notation import text
from stabsym.core.sentences import marked
from stabsym.theory.kinds import Stability
from stabsym.theory.learners.ridge import LOSS_BOUND, NORM_CHANGE, RIDGE
from stabsym.theory.lemmas.differences import GAP_DIFFERENCE, PAPER_DIFFERENCE
from stabsym.theory.lemmas.moments import PAPER_SECOND_MOMENT
from stabsym.theory.lemmas.regularization import POINT_BOUND, f_norm
from stabsym.theory.library import builtin
from stabsym.theory.pairing import gap_of
from stabsym.theory.quantities import B, M, N, beta, delta, epsilon, kappa, lam, m
from stabsym.theory.references import JOURNAL_PAPER


@dataclass(frozen=True)
class Erratum:
    name: str
    item: str
    finding: str
    false: bool = False
    """Whether the printed statement is false, and not just loose or unclear."""


ERRATA = (
    Erratum(
        "beta-kappa",
        marked("$β = 4Mκ/(mλ)$"),
        marked(
            "False for $κ > 1$ when $k(x, x) ≤ κ²$. It needs $κ²$, which the authors have in Theorem 22 of "
            "their own later paper: {later}.",
            later=JOURNAL_PAPER.label,
        ),
        false=True,
    ),
    Erratum("eq9-eq10-kappa", "(9) and (10)", "False as printed: they inherit κ for κ² from β.", false=True),
    Erratum(
        "eq11-kappa",
        "(8) and (11)",
        marked("False for $κ < 1$ if $κ$ is read as the largest $k(x, x)$."),
        false=True,
    ),
    Erratum(
        "eq9-slack", "(9)", marked("Valid with $κ²$, but weaker than what (5) gives: it has $4M$ for $M$.")
    ),
    Erratum(
        "eq4-slack",
        "(4)",
        marked("Valid, with 8 times Chebyshev's failure probability. Its condition on $m$ is idle."),
    ),
    Erratum(
        "mcdiarmid-slack", "McDiarmid's constant", "Valid, and up to twice the constant that is attained."
    ),
    Erratum(
        "definition", "Definition 1", "It speaks of removing a point but replaces one, which can double β."
    ),
    Erratum(
        "loss-bound",
        marked("$(f(x) − y)² ≤ M$"),
        marked("$M$ is no constant: with bounded labels it grows as $λ$ falls."),
    ),
    Erratum(
        "choosing-lambda",
        "Choosing λ by the bound",
        "The gap alone falls for ever. It needs a bias term or data.",
    ),
)


@dataclass(frozen=True)
class Reproduction:
    """One of the paper's errata, recomputed exactly."""

    erratum: Erratum
    reproduced: bool
    evidence: str

    def to_dict(self) -> dict[str, Any]:
        return asdict(self.erratum) | {"reproduced": self.reproduced, "evidence": self.evidence}

    def __str__(self) -> str:
        outcome = "reproduced" if self.reproduced else "NOT REPRODUCED"
        return f"{self.erratum.item}: {outcome}. {self.erratum.finding} {self.evidence}"


Check = tuple[bool, str]
_w = sp.Symbol("w", real=True)


def _slope(x: sp.Expr, y: sp.Expr, weight: sp.Expr) -> sp.Expr:
    """Return the slope that linear ridge fits to a sample of the one point (x, y), with λ = `weight`."""
    curvature, pull = sp.Poly(sp.diff((_w * x - y) ** 2 + weight * _w**2, _w), _w).all_coeffs()
    return -pull / curvature


def _as_printed(expression: sp.Expr) -> sp.Expr:
    return expression.xreplace({kappa: sp.sqrt(kappa)})


def _one_input(k: sp.Expr, weight: int) -> tuple[dict[sp.Symbol, sp.Expr], sp.Expr, sp.Expr]:
    """Set up one input with k(x, x) = k and m = B = 1. Return the values, and the slopes for y = ±1."""
    given = {kappa: sp.sqrt(k), lam: sp.S(weight), m: sp.S.One, B: sp.S.One}
    first, second = (_slope(given[kappa], sp.S(label), given[lam]) for label in (1, -1))
    return given | {M: LOSS_BOUND.subs(given)}, first, second


def _beta_kappa() -> Check:
    given, first, second = _one_input(sp.S(4), 16)
    true = abs((first * given[kappa] - 1) ** 2 - (second * given[kappa] - 1) ** 2)
    corrected = sp.S(RIDGE.replace_one)
    printed, corrected = _as_printed(corrected).subs(given), corrected.subs(given)
    return bool(printed < true <= corrected), (
        marked(
            f"With one input, $k = 4$, $m = 1$, $λ = 16$ and $M = {given[M]}$, flipping a label of 1 changes "
            f"a loss by ${true} > {printed}$."
        )
    )


def _eq9_eq10_kappa() -> Check:
    inputs, given = 10**6, {kappa: sp.S(10**12), lam: sp.S(10**18), M: sp.S.One, delta: sp.S.Half}
    claimed, least = {}, {}
    for name, size in (("eq9", 45), ("eq10", 17)):
        claimed[name] = _as_printed(gap_of(builtin().bound(name), RIDGE)).subs(given | {m: size})
        # An unseen input is predicted as 0. A seen one is fitted worst when it was drawn only once.
        seen = (_slope(given[kappa], sp.S.One, size * given[lam]) * given[kappa] - 1) ** 2
        least[name] = 1 - sp.Rational(size, inputs) - seen
    floor = sp.floor(min(least.values()) * 10**4) / 10**4
    return all(claimed[name] < floor for name in claimed), (
        marked(
            "With $10⁶$ equally likely inputs, $k = 10²⁴$ on the diagonal and 0 off it, $λ = 10¹⁸$ "
            f"and $y = M = 1$, the gap always exceeds {float(floor)}. At $δ = ½$, (9) claims "
            f"{float(claimed['eq9']):.3f} for $m = 45$, and (10) claims {float(claimed['eq10']):.3f} "
            "for $m = 17$."
        )
    )


def _eq11_kappa() -> Check:
    k = sp.Rational(1, 4)
    given, first, second = _one_input(k, 1)
    misread = given | {kappa: k, f_norm: first}
    moved, allowed = first - second, NORM_CHANGE.subs(misread)
    value, limit = first * given[kappa], POINT_BOUND.subs(misread)
    return bool(allowed < moved <= NORM_CHANGE.subs(given) and value > limit), (
        marked(
            f"With one input, $k = {k}$, $m = λ = 1$ and $M = {given[M]}$, flipping a label of 1 "
            f"moves $f$ by ${moved} > {allowed}$, and $f(x) = {value} > {limit}$."
        )
    )


def _eq9_slack() -> Check:
    t = sp.Symbol("t", positive=True)

    def radicand(name: str) -> sp.Expr:
        deviation = gap_of(builtin().bound(name), RIDGE) - RIDGE.replace_one
        return sp.expand(
            sp.cancel((deviation**2 * m / (16 * M**2 * sp.log(2 / delta))).subs(lam, kappa**2 / t))
        )

    printed, derived = radicand("eq9"), radicand("eq5")
    return bool((printed - derived).is_positive), (
        marked(
            f"With $t = κ²/λ$, (5) puts ${text(derived)}$ under the root, where (9) has ${text(printed)}$."
        )
    )


def _eq4_slack() -> Check:
    factor = sp.cancel(builtin().bound("eq4").gap ** 2 * delta / PAPER_SECOND_MOMENT)
    failure = sp.cancel(builtin().bound("eq4").gap ** 2 * delta) / epsilon**2
    at_the_limit = sp.expand(failure.subs(m, 8 * M**2 / epsilon**2))
    return bool(factor == 8 and (at_the_limit - 1).is_positive), (
        marked(
            f"The ratio is {factor}, and at $m = 8M²/ε²$ or below the bound on the probability is at least "
            f"${text(at_the_limit)}$, which is above 1."
        )
    )


def _mcdiarmid_slack() -> Check:
    def gap(last: str) -> sp.Expr:
        """On the sample (a, …, a, last), when every fresh point is w."""
        is_marked = int(last == "b′")
        losses = {"a": beta * is_marked, "b": sp.S.Zero, "b′": M, "w": beta * (1 - is_marked)}
        return losses["w"] - ((m - 1) * losses["a"] + losses[last]) / m

    attained = gap("b") - gap("b′")
    looseness = sp.cancel(PAPER_DIFFERENCE / attained).subs(beta, 0)
    return bool(sp.cancel(attained - GAP_DIFFERENCE) == 0 and looseness == 2), (
        marked(
            f"A $β$-stable table of losses on four points moves the gap by exactly ${text(GAP_DIFFERENCE)}$. "
            f"The paper's constant over that tends to {looseness} as $β$ falls."
        )
    )


def _definition() -> Check:
    size, learner = 10, builtin().learner("svr")

    def fit(labels: list[int]) -> sp.Expr:
        """For k = λ = 1 and labels ±1. Between the labels, |w − y| is 1 − yw."""
        (slope,) = sp.solve(sp.diff(sum(1 - label * _w for label in labels) / size + _w**2, _w))
        return slope

    rest = [1] * (size - 1)
    replaced, removed = fit([*rest, 1]) - fit([*rest, -1]), fit([*rest, 1]) - fit(rest)
    given = {parameter.symbol: parameter.default for parameter in learner.parameters} | {
        m: size,
        lam: 1,
        kappa: 1,
    }
    stated = [
        sp.S(learner.stability(kind)).subs(given) for kind in (Stability.REPLACE_ONE, Stability.REMOVE_ONE)
    ]
    return bool([replaced, removed] == stated and replaced == 2 * removed), (
        marked(
            f"With the absolute loss, $k = λ = 1$ and {size} labels of 1, removing one (at the same $mλ$) "
            f"changes a loss by {removed}, and flipping one by {replaced}. Both are the most possible."
        )
    )


def _loss_bound() -> Check:
    weights = [sp.Rational(1, 100**n) for n in range(3)]
    losses = [(_slope(sp.sqrt(weight), sp.S.One, weight) + 1) ** 2 for weight in weights]
    return losses == [LOSS_BOUND.subs({lam: weight, kappa: 1, B: 1}) for weight in weights], (
        marked(
            "With $κ = B = 1$ and a linear kernel, a sample at $(√λ, 1)$ has the loss "
            f"{', '.join(map(str, losses))} at $(1, −1)$, for $λ = {', '.join(map(str, weights))}$."
        )
    )


def _choosing_lambda() -> Check:
    gaps = [gap_of(builtin().bound(name), RIDGE).subs(delta, sp.Rational(1, 20)) for name in ("eq9", "eq10")]
    falling = all(sp.diff(gap, lam).is_negative for gap in gaps)
    turning = all(sp.diff(gap + lam * N**2, lam).subs(lam, sp.oo) == N**2 for gap in gaps)
    return falling and turning, (
        marked(
            "The slopes of (9) and (10) in $λ$ are always negative. "
            "With the bias $λN²$ they tend to $N² > 0$."
        )
    )


_CHECKS: dict[str, Callable[[], Check]] = {
    "beta-kappa": _beta_kappa,
    "eq9-eq10-kappa": _eq9_eq10_kappa,
    "eq11-kappa": _eq11_kappa,
    "eq9-slack": _eq9_slack,
    "eq4-slack": _eq4_slack,
    "mcdiarmid-slack": _mcdiarmid_slack,
    "definition": _definition,
    "loss-bound": _loss_bound,
    "choosing-lambda": _choosing_lambda,
}


def reproduce_errata() -> tuple[Reproduction, ...]:
    return tuple(Reproduction(erratum, *_CHECKS[erratum.name]()) for erratum in ERRATA)
