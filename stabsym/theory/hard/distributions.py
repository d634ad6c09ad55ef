"""The hard distributions, and the law of the gap X = R(f_S) − R_m(f_S) on each.

A point has type 1 with probability p, and otherwise type 0. K of the m training points have type 1, so K
is Binomial(m, p). Each type draws its input from a cloud of its own: n equally likely orthonormal vectors.
A law gives X from K, in the limit of large n. On a finite cloud an input repeats with probability below
m²/n, and otherwise X is within m/n times the largest loss of its law.
"""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cache, cached_property

import sympy as sp

from stabsym.core.errors import InputError
from stabsym.core.parsing import as_condition, as_formula
from stabsym.core.sentences import joined, marked
from stabsym.theory.quantities import B, L, M, T, beta, eta, kappa, lam, m, s, sigma

K = sp.Symbol("K", nonnegative=True)
p = sp.Symbol("p", nonnegative=True)
SLOPES = sp.symbols("s_0 s_1", real=True)
"""Each type's overlap with a direction that both share. Both lie strictly between −1 and 1."""
_CHANCES = (1 - p, p)
_SHARES = (1 - K / m, K / m)
_t = kappa**2 / lam
_ABSOLUTE = "The loss is $σ$ times the absolute loss: this floor is not for an $ε$-insensitive one."


@dataclass(frozen=True)
class GapLaw:
    """The law of the gap on one hard distribution.

    `law` is X, in m, K, p, the `shape` and the learner's quantities, if the `conditions` hold.

    Every loss of every fit on it is at most `largest_loss`. Where that is None, the labels are at most B
    (a classifier's are ±1), and the learner's own loss bound is the M that is known to hold.
    `from_labels` is the M at which its labels reach B. A law with no K may be a bound from below.
    """

    name: str
    description: str
    law: sp.Expr
    largest_loss: sp.Expr | None = M
    shape: tuple[sp.Symbol, ...] = ()
    conditions: tuple[sp.Rel, ...] = ()
    from_labels: sp.Expr | None = None
    least_cloud: sp.Expr = sp.S.One
    mild: "GapLaw | None" = None
    """A case of it with smaller losses, for a given M that is below the learner's own."""

    @cached_property
    def is_linear(self) -> bool:
        """Whether the law has no shape and is linear in K, so that its moments follow from K's."""
        return not self.shape and not self.law.diff(K).has(K)


@dataclass(frozen=True)
class HardDistribution:
    """A distribution on which your learner generalises badly. It gives floors, and `verify` attacks with it.

    A point has type 1 with probability p, and otherwise type 0. Each type draws its input from a large cloud
    of its own, so that no input repeats. The search chooses p. Nothing checks the law against the algorithm.

    Args:
        name: What the output calls it.
        description: The inputs and labels of each type, in words.
        gap: The risk less the training error, when K of the m points have type 1: a formula in K, p and the
            learner's symbols. It should fall as K grows. If it or a condition has M, no loss may be above M.
            Otherwise the labels must be within B, and the learner's `loss_bound` applies.
        conditions: Comparisons under which that formula is right.

    Raises:
        InputError: From `Learner`, if a formula cannot be read or has an unknown symbol.

    Example:
        >>> coin = HardDistribution("coin", "The model predicts 0, and type 1 loses M.", "M*(p - K/m)")
        >>> constant = stabsym.Learner("constant", replace_one="0", hard_distributions=coin)
        >>> found = stabsym.solve("m", learner=constant, epsilon=0.1, delta=0.05, M=1, floor=True)
        >>> found.floor.value, found.value
        (78, 150)
    """

    name: str
    description: str
    gap: sp.Expr | str
    _: KW_ONLY
    conditions: Sequence[sp.Rel | str] | str = ()

    def law(self, symbols: Mapping[str, sp.Symbol]) -> "GapLaw":
        """Read the formulas, which may use these symbols of a learner."""
        if not isinstance(self.name, str) or not isinstance(self.description, str):
            raise InputError(f"The name and description of the distribution {self.name!r} must be text.")
        if taken := sorted({K.name, p.name} & symbols.keys()):
            raise InputError(f"A hard distribution needs the name {taken[0]!r}. Rename that parameter.")
        symbols = {**symbols, K.name: K, p.name: p}
        given = [self.conditions] if isinstance(self.conditions, str | sp.Rel) else self.conditions
        law = as_formula(self.gap, symbols)
        conditions = tuple(
            as_condition(each, {n: v for n, v in symbols.items() if v not in (K, p)}) for each in given
        )
        told = joined([self.description, "Its law is as its author states it, and is unchecked."])
        return GapLaw(
            self.name, told, law, M if sp.Tuple(law, *conditions).has(M) else None, conditions=conditions
        )


def _least(*parts: sp.Expr) -> sp.Expr:
    return sp.Min(*parts, evaluate=False)


def _greatest(*parts: sp.Expr) -> sp.Expr:
    return sp.Max(*parts, evaluate=False)


def memorised(gain: sp.Expr, ceiling: sp.Expr) -> sp.Expr:
    """Return X where a seen point's loss is lower by `gain`, and the types' losses differ by what is left."""
    return gain + (ceiling - gain) * (p - _SHARES[1])


@cache
def memoriser() -> GapLaw:
    """Return an algorithm that has only its β, which is uniform whether a point is replaced or removed."""
    return GapLaw(
        "memoriser",
        marked("The loss is $g·1$[the input is unseen] $+ (M − g)·type$, with $g = min(M, β)$."),
        memorised(_least(M, beta), M),
    )


def _ridge_cloud() -> GapLaw:
    return GapLaw(
        "cloud",
        marked("Type 0 has $φ = 0$ and $y = 0$. Type 1 has $φ = κ·cloud$ and $y = √M$."),
        M * (p - _SHARES[1] / (1 + _t / m) ** 2),
        from_labels=B**2,
    )


def _absolute_cloud() -> GapLaw:
    return GapLaw(
        "cloud",
        marked(
            "Both types have $φ = κ·cloud$. The labels are $g/σ$ and $M/σ$, with $g = min(M, σ²κ²/(2mλ))$. "
            + _ABSOLUTE
        ),
        memorised(_least(M, sigma**2 * _t / (2 * m)), M),
        from_labels=sigma * B,
    )


def _descent_cloud(slope: sp.Expr, model: str) -> GapLaw:
    """A seen input's residual falls on the straight part of Huber's loss alone. `slope` is in the weights."""
    gain, bend = slope**2 * eta * T / m, slope**2 / (2 * s)
    return GapLaw(
        "cloud",
        marked(f"Descent starts at 0 on Huber's loss, {model}"),
        memorised(gain, M - bend),
        conditions=(gain + bend <= M, eta <= 2 / s),
    )


_PLAIN_MODEL = (
    "with slope $L$ and curvature $s$, of a linear model on the cloud. "
    "The labels are $L/s + LηT/m$ and $M/L + L/(2s)$."
)
_KERNEL_MODEL = (
    "with slope $σ$ and curvature $s/κ²$, of a linear model on $φ = κ·cloud$. "
    "The labels are $σκ²(1/s + ηT/m)$ and $M/σ + σκ²/(2s)$."
)


def _leaning(label: str, law: sp.Expr, loss: str = "") -> GapLaw:
    return GapLaw(
        "leaning clouds",
        marked(
            f"Type $j$ has $y = {label}$ and $φ = κ(s_j·v + √(1 − s_j²)·cloud)$, for a unit vector $v$ "
            f"that is orthogonal to both clouds. {loss}".rstrip()
        ),
        law,
        None,
        SLOPES,
    )


def own_pulls(t: sp.Expr, slopes: Sequence[sp.Expr] = SLOPES) -> list[sp.Expr]:
    """Return how far each type's point moves its own prediction through the cloud, per unit of residual."""
    return [(1 - slope**2) * t / m for slope in slopes]


def _ridge_leaning() -> GapLaw:
    types = list(zip(SLOPES, _CHANCES, _SHARES, own_pulls(_t), strict=True))
    w = sum(q * slope / (1 + h) for slope, _, q, h in types) / (
        1 / _t + sum(q * slope**2 / (1 + h) for slope, _, q, h in types)
    )
    gap = sum((1 - w * slope) ** 2 * (chance - q / (1 + h) ** 2) for slope, chance, q, h in types)
    return _leaning("B", B**2 * gap)


def _clipped_root(offset: sp.Expr, rise: sp.Expr, terms: list[tuple[sp.Expr, ...]]) -> sp.Expr:
    """Return the w at which offset + rise·w + Σ clip(a + b·w, low, high) is 0, for rise > 0 and each b ≥ 0.

    Among increasing functions, the root of a maximum is the least root, and that of a minimum the greatest.
    """
    if not terms:
        return -offset / rise
    (a, b, low, high), *rest = terms
    free, at_low, at_high = (
        _clipped_root(offset + c, rise + d, rest) for c, d in ((a, b), (low, 0), (high, 0))
    )
    return _least(at_low, _greatest(free, at_high))


def _lipschitz_leaning(y: sp.Expr, overshoot: int, slopes: Sequence[sp.Expr] = SLOPES) -> GapLaw:
    """The loss of a residual r is σ·max(r, overshoot·r): the hinge at 0, and the absolute loss at −1."""
    t = sigma * _t
    types = list(zip(slopes, _CHANCES, _SHARES, own_pulls(t, slopes), strict=True))
    # w solves 2w/t = Σ q·s·clip(2(y − w·s)/h, overshoot, 1).
    terms = []
    for slope, _, q, h in types:
        ends = -q * slope, -q * slope * overshoot
        terms.append((-2 * q * slope * y / h, 2 * q * slope**2 / h, _least(*ends), _greatest(*ends)))
    w = _clipped_root(sp.S.Zero, 2 / t, terms)
    gap = sp.S.Zero
    for slope, chance, q, h in types:
        fresh = _greatest(y - w * slope, overshoot * (y - w * slope))
        gap += chance * fresh - q * _greatest(fresh - h / 2, sp.S.Zero)
    return _leaning(str(y), sigma * gap, _ABSOLUTE if overshoot else "")


def _hinge_leaning() -> GapLaw:
    """If no slope is negative then no prediction is, and so no loss is above σ."""
    hard = _lipschitz_leaning(sp.S.One, 0)
    mild = GapLaw(
        "clouds that lean one way",
        marked("{law} Here $s_j$ stands for $|s_j|$.", law=hard.description),
        _lipschitz_leaning(sp.S.One, 0, [abs(slope) for slope in SLOPES]).law,
        sigma,
        SLOPES,
        (sigma <= M,),
    )
    return replace(hard, mild=mild)


# With one cloud and one label, every training point's loss falls alike, so the gap is a constant.
_SINGLE, _SINGLE_POINTS = "single cloud", "Every point has φ = κ·cloud and y = 1."
_PULL = sigma * kappa**2 / (2 * m * lam)
"""A training point's own prediction there, for each unit of its loss's slope."""


@cache
def of_least_squares() -> tuple[GapLaw, ...]:
    return _ridge_cloud(), _ridge_leaning()


@cache
def of_least_squares_with_intercept() -> tuple[GapLaw, ...]:
    """The intercept is the mean label. Every prediction is an average of labels, so no loss is above M."""
    share = _SHARES[1]
    fresh = p * (1 - share) ** 2 + (1 - p) * share**2
    told = marked("Both types have $φ = κ·cloud$. The labels are $−√M/2$ and $√M/2$.")
    law = M * (fresh - share * (1 - share) / (1 + _t / m) ** 2)
    return (GapLaw("clouds", told, law, from_labels=4 * B**2),)


@cache
def of_hinge_loss() -> tuple[GapLaw, ...]:
    return _hinge_leaning(), GapLaw(
        _SINGLE, _SINGLE_POINTS, sigma * _least(1, _PULL), conditions=(sigma <= M,)
    )


@cache
def of_hinge_loss_with_intercept() -> tuple[GapLaw, ...]:
    """The commoner label's points lie on the margin, and the two types' fresh losses add up to 2σ."""
    pull, (fewer, more) = sigma * _t / m, (pick(*_SHARES) for pick in (_least, _greatest))
    near = fewer * _least(pull / (2 * more), 2)
    first = sp.Piecewise((near, 4 * K < 2 * m - 1), (2 - near, 4 * K > 2 * m + 1), (1, True), evaluate=False)
    types = zip((first, 2 - first), _CHANCES, _SHARES, strict=True)
    gap = sum(chance * each - q * _greatest(each - pull / 2, sp.S.Zero) for each, chance, q in types)
    told = marked("Both types have $φ = κ·cloud$. The labels are $1$ and $−1$.")
    # With one label the model is 0, and so is the gap.
    law = sigma * gap * _least(1, K, m - K)
    return (GapLaw("clouds", told, law, conditions=(2 * sigma <= M,)),)


@cache
def of_absolute_loss() -> tuple[GapLaw, ...]:
    return _absolute_cloud(), _lipschitz_leaning(B, -1)


@cache
def of_logistic_loss() -> tuple[GapLaw, ...]:
    # A training point's prediction a solves a = pull/(1 + exp(a)), and 1/(1 + exp(a)) ≥ ½ − a/4.
    law = sigma * sp.log(2 / (1 + sp.exp(-2 * _PULL / (4 + _PULL))))
    told = f"{_SINGLE_POINTS} The gap is at least what is shown."
    return (GapLaw(_SINGLE, told, law, conditions=(sigma * sp.log(2) <= M,)),)


@cache
def of_descent(kernel: bool) -> tuple[GapLaw, ...]:
    return (_descent_cloud(sigma * kappa, _KERNEL_MODEL) if kernel else _descent_cloud(L, _PLAIN_MODEL),)


@cache
def of_stochastic_descent() -> tuple[GapLaw, ...]:
    """Average the loss over the runs, in which a point is drawn T/m times on average."""
    told = (
        "Descent starts at 0 on Huber's loss, with slope L and curvature s, of a linear model on the cloud. "
        "Every label is LηT + L/s, which no run comes near."
    )
    conditions = L**2 * (eta * T + 1 / (2 * s)) <= M, eta <= 2 / s
    return (GapLaw(_SINGLE, told, L**2 * eta * T / m, conditions=conditions),)
