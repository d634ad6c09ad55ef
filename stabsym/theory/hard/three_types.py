"""Hard distributions for a model with an intercept, which have three types of point. Model-derived.

An intercept alone fits one common type, so two are needed to make the weights long, and a rare third leans
against them. A point has type 1 with probability p. Otherwise it has type 2 with probability r, and else
type 0. K training points have type 1, and J have type 2. The clouds are as in `distributions`.
Wherever a law here is positive, the gap is at least that.
"""

from functools import cache

import sympy as sp

from stabsym.core.sentences import marked
from stabsym.theory.hard.distributions import GapLaw, K, own_pulls, p
from stabsym.theory.quantities import B, kappa, lam, m, sigma

J, r = sp.symbols("J r", nonnegative=True)
SLOPES = sp.symbols("s_0:3", real=True)
_STEEP = 10**6
_CHANCES = ((1 - p) * (1 - r), p, (1 - p) * r)
_SHARES = (1 - (K + J) / m, K / m, J / m)


def with_intercept(loss: str) -> list[GapLaw]:
    """List the laws for a kernel machine with this loss. Only the search for a floor reads a law in J."""
    laws = {"squared": of_least_squares, "hinge": of_hinge_loss}
    return [laws[loss]()] if loss in laws else []


def _leaning(label: str, law: sp.Expr) -> GapLaw:
    told = marked(
        "A share $r$ of type 0 is a third type, 2. Type 0 has $y = {y}$, and the others $y = −{y}$. Type $j$ "
        "has $φ = κ(s_j·v + √(1 − s_j²)·cloud)$, for a unit vector $v$ that is orthogonal to every cloud.",
        y=label,
    )
    return GapLaw("three leaning clouds", told, law, None, (r, *SLOPES))


def _least(*parts: sp.Expr) -> sp.Expr:
    return sp.Min(*parts, evaluate=False)


@cache
def of_least_squares() -> GapLaw:
    """Solve a weighted ridge problem in the shared direction, since each cloud shrinks its own residuals."""
    t = kappa**2 / lam
    pulls, labels = own_pulls(t, SLOPES), (1, -1, -1)
    weights = [q / (1 + h) for q, h in zip(_SHARES, pulls, strict=True)]

    def total(values: list[sp.Expr]) -> sp.Expr:
        return sp.Add(*(weight * value for weight, value in zip(weights, values, strict=True)))

    xs, ys = ([each - total(list(part)) / sum(weights) for each in part] for part in (SLOPES, labels))
    w = total([x * y for x, y in zip(xs, labels, strict=True)]) / (1 / t + total([x**2 for x in xs]))
    types = zip(xs, ys, _CHANCES, _SHARES, pulls, strict=True)
    return _leaning("B", B**2 * sum((y - w * x) ** 2 * (c - q / (1 + h) ** 2) for x, y, c, q, h in types))


@cache
def of_hinge_loss() -> GapLaw:
    """Solve the dual, where type 1 is inside the margin and the intercept unique. Elsewhere give 0 or less.

    The dual weights of the two labels have one sum, so only that of type 2 is free. The commoner label's
    points then lie on the margin, which fixes the intercept.
    """
    t = sigma * kappa**2 / lam
    (s0, s1, s2), (q0, q1, q2), (h0, h1, h2) = SLOPES, _SHARES, own_pulls(t, SLOPES)
    near, far, soft = s0 - s2, s0 - s1, h0 / q0 + h2 / q2
    stiff, caps = t * near**2 + soft, (q2, q0 - q1)
    dual = _least((4 - t * near * far * q1 - h0 * q1 / q0) / stiff, *caps)
    # w rises with the dual weight. Each case is written out, so that intervals lose little to cancellation.
    free = (near * (4 - h0 * q1 / q0) + far * q1 * soft) / stiff
    w = t * _least(free, *(near * cap + far * q1 for cap in caps)) / 2
    on_margin = h0 * (dual + q1) / (2 * q0), 2 - w * near - h2 * dual / (2 * q2)
    first = sp.Piecewise((on_margin[0], 2 * (K + J) < m), (on_margin[1], True), evaluate=False)
    residuals = first, 2 - w * far - first, 2 - w * near - first
    losses = (sp.Max(0, each, evaluate=False) for each in residuals)
    types = zip(losses, _CHANCES, _SHARES, (h0, h1, h2), strict=True)
    gap = sum((chance - q) * loss + q * _least(loss, h / 2) for loss, chance, q, h in types)
    rooms = near, dual, residuals[1] - h1 / 2, abs(m - 2 * (K + J))
    return _leaning("1", sigma * _least(gap, *(_STEEP * each for each in rooms)))
