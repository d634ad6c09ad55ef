from fractions import Fraction

import numpy as np
import oracle
import pytest

from stabsym import InputError, optimize, solve

RANGES = {
    "m": (2, 10),
    "epsilon": (-3, 0),
    "delta": (-9, -0.01),
    "lam": (-3, 2),
    "kappa": (-1, 0.5),
    "M": (-1, 1),
}


def queries(size, without, seed=0):
    random = np.random.default_rng(seed)
    drawn = {name: 10 ** random.uniform(*span, size) for name, span in RANGES.items()}
    drawn["m"] = np.round(drawn["m"])
    del drawn[without]
    return drawn


def row(arrays, index):
    return {name: float(array[index]) for name, array in arrays.items()}


@pytest.mark.parametrize("bound", oracle.BOUNDS)
def test_sample_sizes_are_least_below_the_limit_and_safe_above(bound):
    arrays = queries(40, "m")
    for index, m in enumerate(map(int, solve("m", bound=bound, **arrays).value)):
        assert oracle.holds(bound, m=m, **row(arrays, index))
        fewer = m - 1 if m < 10**12 else int(m * (1 - 1e-9))
        assert fewer < 2 or not oracle.holds(bound, m=fewer, **row(arrays, index))


@pytest.mark.parametrize("bound", ["eq9", "second-moment", "mcdiarmid"])
def test_round_trips_from_the_nearest_double(bound):
    """A gap that is right to the last bit leaves no room for a float ceiling."""
    arrays = queries(40, "epsilon", seed=1)
    sizes = arrays.pop("m")
    arrays["epsilon"] = np.array(
        [float(oracle.gap(bound, m=int(m), **row(arrays, i))) for i, m in enumerate(sizes)]
    )
    expected = [m + (not oracle.holds(bound, m=int(m), **row(arrays, i))) for i, m in enumerate(sizes)]
    assert solve("m", bound=bound, **arrays).value.tolist() == expected


@pytest.mark.parametrize("unknown", ["m", "epsilon", "lam"])
def test_the_best_of_all_bounds_agrees_with_scalars(unknown):
    arrays = queries(10, unknown, seed=2)
    together = solve(unknown, **arrays)
    kinds = zip(together.bound, together.vacuous, np.isinf(together.value), strict=True)
    for index in {kind: index for index, kind in enumerate(kinds)}.values():  # One row of each kind.
        value, alone = together.value[index], solve(unknown, **row(arrays, index))
        if alone.value is None:
            assert value == np.inf
        else:
            assert alone.value * (1 - 3e-16) <= value <= alone.value * (1 + 1e-11) + 1e-323
            assert together.vacuous[index] == alone.vacuous


def test_doubles_that_cannot_tell_two_sizes_apart_need_no_scalar_search(floats_alone):
    known = {"delta": 0.05, "lam": 0.1, "kappa": 1, "M": 1}
    for bound in ("eq9", "mcdiarmid"):
        sizes = [10**6 + step for step in range(8)]
        gaps = [float(oracle.gap(bound, m=m, **known)) for m in sizes]
        gaps = np.array([gap * (1 + side * 4e-16) for gap in gaps for side in (1, -1)])
        found = solve("m", bound=bound, epsilon=gaps, **known).value
        assert found.tolist() == [m + more for m in sizes for more in (0, 1)]


def test_ties_broadcasting_and_exact_elements():
    found = solve(
        "m",
        bound="eq10",
        epsilon=[[0.1], ["1/5"]],
        delta=0.05,
        lam=Fraction(1, 10),
        kappa=np.array([1, 2]),
        M=1,
    )
    assert np.asarray(found).tolist() == [[5136000, 20496000], [1284000, 5124000]]
    assert found.bound.shape == (2, 2)
    assert (
        solve("m", bound="eq10", epsilon=np.float32([0.1]), delta=0.05, lam=0.1, kappa=1, M=1).value
        == 5136000
    )
    assert solve("m", bound="eq10", epsilon=[], delta=0.05, lam=0.1, kappa=1, M=1).value.shape == (0,)


def test_a_cancelling_denominator_stays_safe():
    known = {"m": 10**6, "delta": 0.05, "kappa": 1, "M": 1}
    floor = float(oracle.gap("eq9", lam="1e300", **known))
    targets = floor * (1 + np.array([-1e-15, 1e-15, 1e-12, 1e-8]))
    found = solve("lambda", bound="eq9", epsilon=targets, **known).value
    assert found[0] == np.inf
    assert all(
        oracle.holds("eq9", e, lam=lam, **known) for e, lam in zip(targets[1:], found[1:], strict=True)
    )


def test_values_past_the_range_of_doubles():
    tiny = solve("delta", bound="eq9", m=[10**9], epsilon=0.5, lam=0.1, kappa=1, M=1)
    assert 0 < tiny.value[0] < 1e-300
    known = {"delta": 0.05, "lam": 1e-300, "kappa": 1e-170, "M": 1}
    assert (
        solve("m", bound="eq9", epsilon=np.array([0.1]), **known).value
        == solve("m", bound="eq9", epsilon=0.1, **known).value
    )


def test_an_answer_past_the_largest_double_is_inf_and_the_scalar_route_has_it():
    known = {"bound": "eq10", "delta": 0.05, "lam": 0.1, "kappa": 1, "M": 1}
    assert solve("m", epsilon=[1e-200], **known).value[0] == np.inf
    assert solve("m", epsilon=1e-200, **known).value == 51360 * 10**400


def test_one_underflowing_delta_leaves_the_others_accurate():
    known = {"bound": "eq9", "epsilon": 0.5, "lam": 0.1, "kappa": 1, "M": 1}
    sizes = [10**6, 10**7, 11_300_000, 10**12]
    for m, value in zip(sizes, solve("delta", m=sizes, **known).value, strict=True):
        alone = solve("delta", m=m, **known).value
        assert alone <= value <= alone * (1 + 1e-11) + 2e-323


def test_a_bounds_least_m_is_checked():
    with pytest.raises(InputError, match="needs 2"):
        solve("epsilon", bound="loo", m=np.array([2, 1]), lam=100, kappa=1, delta=0.5, M=1)


def test_windows_and_optima():
    found = solve("m", bound="mcdiarmid", epsilon=0.1, delta=0.05, alpha=[10**6, 10], kappa=1, M=1)
    assert found.value.tolist() == [151, np.inf]
    assert found.until[0] == 104056568
    for bound, expected in (("eq9", 0.104253595266), ("eq10", 0.108454318457)):
        assert optimize(norm=[1], bound=bound, m=10**6, delta=0.05, kappa=1, M=1).value == pytest.approx(
            [expected], rel=1e-11
        )


@pytest.mark.parametrize(
    "delta",
    [
        np.array([0.1, np.nan]),
        np.array([0.1, 1.0]),
        [0.1, "x"],
        [0.1, 0.2, 0.3],
        [[1], [1, 2]],
        [True, False],
        np.ma.array([0.1, 0.2], mask=[False, True]),
        [np.ma.array([0.1, 0.2], mask=[False, True])],
        np.ma.array(0.1, mask=True),
    ],
)
def test_bad_elements(delta):
    with pytest.raises(InputError):
        solve("m", epsilon=[0.1, 0.2], delta=delta, lam=0.1, kappa=1, M=1)


def test_a_learners_condition_is_checked_on_every_element():
    with pytest.raises(InputError, match="2/s"):
        solve("m", learner="sgd", epsilon=0.1, L=1, s=1, eta=np.array([1, 2.5]), T=10)
