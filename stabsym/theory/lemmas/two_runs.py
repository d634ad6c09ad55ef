"""The lemma on two runs: how far one step of an update rule can part two runs on neighbouring samples.

The runs start together. Every loss has gradients of norm at most L, and curvature between γ and s. The point
that differs has the share h of the step's batch, and d bounds the distance between a vector's two values.

1. For y = Σ aᵢuᵢ − b·grad(Σ xᵢuᵢ) + z, the distance of y is at most Σ FACTOR(aᵢ, b·xᵢ)·dᵢ + PUSH + d_z.
2. A projection onto a closed convex set, and the proximal map of a convex function, do not expand.
3. With convex losses that need not be smooth, and a, b ≥ 0, the squared distance of a·x − b·grad(x) is at
   most ROUGH_SQUARE. For any a and b, 1 holds with γ = s = 0 and h = 1.
4. A loss changes by at most L times the output's distance, and an average's is at most the mean distance.
5. With random batches all this holds with h = 1/m: 1 for the mean of d, and 3 for its root mean square.
6. In epochs h is 1 once in each epoch, and otherwise 0. So a sum of h times weights that are not negative is
   at most the sum of each epoch's largest weight.
"""

import sympy as sp

a, b, gamma, s, d, h, L = sp.symbols("a b gamma s d h L", real=True)

FACTOR = sp.Max(sp.Abs(a - b * gamma), sp.Abs(a - b * s), evaluate=False)
PUSH = 2 * L * sp.Abs(b) * h
ROUGH_SQUARE = a**2 * d**2 + 4 * a * b * L * h * d + 4 * b**2 * L**2


def factor(kept: sp.Expr, step: sp.Expr, curvatures: tuple[sp.Expr, sp.Expr]) -> sp.Expr:
    """Return FACTOR for kept·x − step·grad(x)."""
    values = {a: kept, b: step, gamma: curvatures[0], s: curvatures[1]}
    return sp.Max(*(end.xreplace(values) for end in FACTOR.args), evaluate=False)


def push(step: sp.Expr, lipschitz: sp.Expr, share: sp.Expr) -> sp.Expr:
    return PUSH.xreplace({b: step, L: lipschitz, h: share})


def rough_square(kept: sp.Expr, step: sp.Expr, lipschitz: sp.Expr, share: sp.Expr, apart: sp.Expr) -> sp.Expr:
    return ROUGH_SQUARE.xreplace({a: kept, b: step, L: lipschitz, h: share, d: apart})
