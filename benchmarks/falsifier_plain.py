"""The peer of the falsifier benchmarks: the claims about ridge, as plain Hypothesis would test them."""

import numpy as np
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.extra.numpy import arrays

TOLERANCE = 1e-9


def sides(x, y, counts, m, lam, kappa, B):
    """The left side of each claim, and the quantities of its right side, for a batch of cases in doubles.

    Row 0 of x and y is the test point, and `counts` holds each row's copies before and after a replacement.
    """
    weighted = counts[..., None] * x[:, None]
    matrices = weighted.swapaxes(-1, -2) @ x[:, None] + (m * lam)[:, None, None, None] * np.eye(x.shape[-1])
    w = (np.linalg.pinv(matrices, hermitian=True) @ (weighted.swapaxes(-1, -2) @ y[:, None, :, None]))[..., 0]
    f = w @ x.swapaxes(1, 2)
    losses = (f - y[:, None]) ** 2
    gaps = losses[..., 0] - (counts * losses).sum(axis=-1) / m[:, None]
    M = B**2 * (1 + np.where(lam <= kappa**2, kappa / (2 * np.sqrt(lam)), kappa**2 / (kappa**2 + lam))) ** 2
    lefts = {
        "eq8": abs(f[:, 0, 0]),
        "eq11": np.linalg.norm(w[:, 0] - w[:, 1], axis=-1),
        "beta": abs(losses[:, 0, 0] - losses[:, 1, 0]),
        "loss-bound": losses[:, 0, 0],
        "mcdiarmid": abs(gaps[:, 0] - gaps[:, 1]),
    }
    quantities = {"m": m, "lambda": lam, "kappa": kappa, "B": B, "M": M, "beta": 4 * M * kappa**2 / (m * lam)}
    return lefts, quantities | {"fnorm": np.linalg.norm(w[:, 0], axis=-1)}


@st.composite
def cases(draw):
    m, features = draw(st.integers(1, 100)), draw(st.integers(1, 3))
    lam, kappa, B = draw(st.floats(1e-12, 1e12)), draw(st.floats(1e-3, 1e3)), draw(st.floats(1e-3, 1e3))
    x = draw(arrays(float, (m + 2, features), elements=st.floats(-1, 1)))
    y = draw(arrays(float, m + 2, elements=st.floats(-1, 1)))
    counts = np.array([[0, 1, 0] + [1] * (m - 1), [0, 0, 1] + [1] * (m - 1)])
    x = kappa * x / np.maximum(1, np.linalg.norm(x, axis=1, keepdims=True))
    return [np.array([part], dtype=float) for part in (x, B * y, counts, m, lam, kappa, B)]


def ratios(name, right, examples, run_seed, scratch):
    """Left over right for each draw. A right side near the rounding of the left is skipped, as is usual."""
    set_hypothesis_home_dir(scratch)
    found = []

    @seed(run_seed)
    @settings(
        max_examples=examples,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(cases())
    def measure(case):
        lefts, quantities = sides(*case)
        bound = right(quantities)[0]
        found.append(lefts[name][0] / bound if bound > TOLERANCE * max(1, quantities["B"][0] ** 2) else 0)

    measure()
    return np.array(found)
