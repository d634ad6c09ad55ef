"""The machines of `lipschitz`, with an intercept b that is not penalised. Model-derived.

They have no β. With φ = 0 and labels split 501 to 500, one replacement moves the hinge loss's b from 1 to −1.
But the weights f are stable, and b stays within a known range, which is all that their bounds require.
"""

from dataclasses import dataclass
from functools import cache, cached_property, partial

import sympy as sp

from stabsym.core.sentences import marked
from stabsym.proof.coq import CoqTheorem
from stabsym.proof.derivation import Derivation, Step
from stabsym.theory.fits import KernelMachine
from stabsym.theory.kinds import Property
from stabsym.theory.learners.lipschitz import SIGMA, derive_slope
from stabsym.theory.lemmas import geometry, minimiser
from stabsym.theory.lemmas.geometry import INTERCEPT, OMEGA, SHIFT, SLOPE, VARIANCE, monotony, offset, priced
from stabsym.theory.lemmas.regularization import BOUNDED_KERNEL, POINT_BOUND, f_norm, g_norm
from stabsym.theory.quantities import B, M, kappa, lam, m, sigma
from stabsym.theory.records import Learner
from stabsym.theory.setting import Theorem, declare, loss

_ONE_LABEL = marked(
    "On a sample with only one label the model is 0. A solver that refuses such a sample keeps the "
    "guarantee: $δ$ then bounds the chance that both labels occur and the bound fails."
)
_INSIDE_THE_TUBE = marked(
    "If the fit is a constant with no training loss, it lies in $[−B, B]$, as in scikit-learn's SVR."
)
WEIGHT_SHIFT = sigma * kappa / (m * lam)
"""Twice that of a machine with no intercept."""
_RARITY = sp.Max(3, sp.log(m))
"""It bounds ln(1/q) for a label's share q. With ln m alone, a gap could rise with m until m = e³."""
_trained, _largest, _base = sp.symbols("R_m M_f b_0", nonnegative=True)


def _begin(name: str, title: str) -> Derivation:
    d = minimiser.begin(name, title)
    declare(d, [SIGMA])
    d.suppose(Property.INTERCEPT, Property.CONVEX, BOUNDED_KERNEL)
    return d


@cache
def derive_shift() -> Derivation:
    d = _begin("intercept-shift", "How far one point moves the weights of a machine with an intercept")
    d.glossary[g_norm] = "the distance from f, the fitted weights, to f′, the weights without the i-th loss"
    steep, reach = d.recall(derive_slope()), kappa * g_norm
    apart = d.symbol("d_b", "b′ − b, for any intercepts b of f and b′ of f′")
    change = d.symbol("d_x", "f′(x) − f(x), for any input x")
    small = d.cite(Theorem.CAUCHY_SCHWARZ, abs(change) <= reach)
    step = change + sp.Max(-reach, sp.Min(reach, apart))
    between = d.show(
        (step * (change + apart - step) >= 0) & (abs(step) <= 2 * reach),
        small,
        why="Give f′ the intercept nearest b′ that is within κ‖f − f′‖ of b. Its predictions then lie "
        "between those of f + b and f′ + b′, and near the first.",
    )
    rise = d.symbol("U", "how much higher the objective is at f′ than at f, each with its best intercept")
    other = d.symbol("Uprime", "the same without the i-th loss, and with f and f′ exchanged")
    swapped = d.argue(
        rise + other <= 2 * sigma * reach / m,
        between,
        steep,
        why="Give f the intercept that keeps the sum of the two predictions. By convexity a shared point's "
        "two losses add up to no more than before, so only the i-th loss can rise.",
    )
    convex = d.cite(Theorem.STRONG_CONVEXITY, (rise >= lam * g_norm**2) & (other >= lam * g_norm**2))
    ignores = d.argue(sp.Eq(geometry.moved, g_norm), why="f′ ignores the i-th point.")
    d.show(geometry.moved <= WEIGHT_SHIFT, swapped, convex, ignores)
    return d


@dataclass(frozen=True, eq=False)
class _Machine:
    """σ times a 1-Lipschitz loss that is at most `at_zero` at the prediction 0, on labels within `label`."""

    name: str
    scored_by: str
    loss_name: str
    at_zero: sp.Expr
    label: sp.Expr

    @property
    def classifies(self) -> bool:
        return self.scored_by != "absolute"

    @property
    def is_logistic(self) -> bool:
        return self.scored_by == "logistic"

    @cached_property
    def assumptions(self) -> tuple[str, ...]:
        objective = marked(
            "The model $f + b$ minimises the mean of $σ$ times {loss}, plus $λ‖f‖²$, exactly.",
            loss=self.loss_name,
        )
        return objective, BOUNDED_KERNEL, _ONE_LABEL if self.classifies else _INSIDE_THE_TUBE

    @cached_property
    def limits(self) -> dict[sp.Symbol, sp.Expr]:
        """Map each symbol that `fit` bounds to its bound."""
        zero = sigma * self.at_zero
        norm = sp.Min(minimiser.norm_by_pull(zero), minimiser.norm_by_slope(sigma), evaluate=False)
        base, flat = (_RARITY, _RARITY) if self.is_logistic else (self.label, 2 * self.label)
        return {
            f_norm: norm,
            offset: base + kappa * norm,
            loss: sigma * (flat + 2 * kappa * norm),
            priced: sigma**2 * (self.label**2 + 2 * kappa * minimiser.largest_product(zero) / sigma),
            monotony: geometry.MONOTONE if self.classifies else sp.S.One,
        }

    @cached_property
    def fit(self) -> Derivation:
        d = _begin(f"{self.name}-fit", f"How far a fit of {self.name} can reach")
        d.suppose(*self.assumptions)
        d.glossary |= {_trained: "the training error", _largest: "the largest loss of the fit, at any point"}
        zero, limits = sigma * self.at_zero, self.limits
        small = d.cite(
            Theorem.STRONG_CONVEXITY,
            _trained + 2 * lam * f_norm**2 <= zero,
            why="Compare the fit with the model 0.",
        )
        pulled = d.cite(
            Theorem.FERMAT,
            f_norm <= minimiser.norm_by_slope(sigma),
            why="2λf is a mean of φ(x_i) times slopes of the loss.",
        )
        short = d.show(f_norm <= limits[f_norm], small, pulled)
        reach = self._logistic_reach(d) if self.is_logistic else self._flat_reach(d)
        meant = d.cite(Theorem.INSTANCE, (loss <= _largest) & sp.Eq(priced, _trained * (_largest - _trained)))
        rising = d.show(priced <= sigma**2 * self.label**2 + 2 * sigma * POINT_BOUND * _trained, reach, meant)
        parts = [
            d.show(offset <= limits[offset], reach, short),
            d.show(loss <= limits[loss], reach, meant, short),
            d.show(priced <= limits[priced], rising, minimiser.show_product(d, _trained, zero, small)),
            d.cite(
                Theorem.INSTANCE,
                monotony <= limits[monotony],
                why="The loss falls as y·p grows." if self.classifies else "That is true of any loss.",
            ),
        ]
        d.show(sp.And(*(each.statement for each in parts)), *parts)
        return d

    def _flat_reach(self, d: Derivation) -> Step:
        reason = (
            "Lowering b then helps the points labelled −1, and costs the others nothing."
            if self.classifies
            else "Lowering b then helps, unless no point loses anything, and then the fit is a constant."
        )
        return d.argue(
            (offset <= self.label + POINT_BOUND) & (_largest <= sigma * (self.label + offset + POINT_BOUND)),
            why=f"A larger b puts every prediction above every label. {reason} Likewise for −b.",
        )

    def _logistic_reach(self, d: Derivation) -> Step:
        d.glossary[_base] = "ln(1/q), where q ≥ 1/m is the rarer label's share; ln 2 if only one label occurs"
        return d.argue(
            (offset <= _base + POINT_BOUND)
            & (_largest <= sigma * (_base + 2 * POINT_BOUND))
            & (_base <= _RARITY)
            & (_trained * _base <= sigma),
            why="The best b makes a label's mean fitted probability its share, so |b| ≤ κ‖f‖ + ln(1/q − 1). "
            "The best constant loses at most σq(1 + ln(1/q)), and 1/e + 4/e² < 1.",
        )

    @cache  # noqa: B019 (a machine lives as long as the module)
    def part(self, suffix: str, bounded: sp.Symbol) -> Derivation:
        d = _begin(f"{self.name}-own-{suffix}", f"The {suffix.replace('-', ' ')} of {self.name}")
        d.routine = True
        d.show(bounded <= self.limits[bounded], d.recall(self.fit))
        return d

    def learner(self, title: str) -> Learner:
        limits, zero = self.limits, sigma * self.at_zero
        parts = {"loss-bound": loss, OMEGA.name: monotony, VARIANCE.name: priced, INTERCEPT.name: offset}
        arguments = " ".join(sorted(each.name for each in limits[loss].free_symbols))
        # Two classes can give a sample with one point of the rarer. As m grows, its loss nears this.
        outlying = sigma * (sp.log(m + 1) if self.is_logistic else 2)
        return Learner(
            self.name,
            loss_bound=limits[loss],
            loss_at_zero=zero,
            attainable_if=(outlying <= M,) if self.classifies else (),
            fit=KernelMachine(self.scored_by, intercept=True),
            properties=(Property.CLASSIFIER,) if self.classifies else (),
            provides={
                SLOPE: sigma,
                SHIFT: WEIGHT_SHIFT,
                OMEGA: limits[monotony],
                VARIANCE: VARIANCE.otherwise,
                INTERCEPT: limits[offset],
            },
            sharper={VARIANCE: limits[priced]},
            parameters=(SIGMA,),
            title=f"{title}, with an intercept",
            assumptions=self.assumptions,
            source="model-derived",
            derivations=(
                derive_slope,
                derive_shift,
                geometry.any_variance,
                *(partial(self.part, *each) for each in parts.items()),
            ),
            coq=(CoqTheorem(self.name.replace("-", "_"), arguments, "loss_bound"),),
        )


SVM_INTERCEPT = _Machine("svm-intercept", "hinge", "the hinge loss on labels ±1", sp.S.One, sp.S.One).learner(
    "the support vector classifier"
)
SVR_INTERCEPT = _Machine("svr-intercept", "absolute", "the absolute or ε-insensitive loss", B, B).learner(
    "support vector regression"
)
LOGISTIC_INTERCEPT = _Machine(
    "logistic-intercept", "logistic", "the logistic loss on labels ±1", sp.log(2), sp.S.One
).learner("kernel logistic regression")
