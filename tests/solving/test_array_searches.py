"""Arrays where there is no closed form, against the scalar route and the oracle."""

from fractions import Fraction
from functools import partial

import numpy as np
import oracle
import pytest

from stabsym import Bound, InputError, Quantity, optimize, solve

USUAL = {"epsilon": (-2, 0), "delta": (-9, -0.1), "kappa": (-0.5, 0.5), "M": (-0.5, 0.5), "B": (-0.5, 0.5)}
USUAL |= {"m": (1, 9), "lam": (-4, 2), "alpha": (1, 6), "norm": (-2, 2)}
EXTREME = USUAL | {
    "epsilon": (-9, 3),
    "delta": (-200, -0.001),
    "kappa": (-5, 3),
    "m": (1, 25),
    "norm": (-9, 9),
}
WITH_B = [name for name in oracle.BOUNDS if name not in ("loo", "eq4", "eq5")] + ["ridge-moments"]


def queries(names, size, ranges=USUAL, seed=0):
    random = np.random.default_rng(seed)
    drawn = {name: 10 ** random.uniform(*ranges[name], size) for name in names.split()}
    return {name: np.round(values) if name == "m" else values for name, values in drawn.items()}


def row(arrays, index):
    return {name: Fraction(repr(float(array[index]))) for name, array in arrays.items()}


def assert_as_scalars(find, arrays, **fixed):
    together = find(**arrays, **fixed)
    for index, (value, until) in enumerate(
        zip(together.value.tolist(), together.until.tolist(), strict=True)
    ):
        best = find(**row(arrays, index), **fixed).best
        assert together.direction[index] == best.direction
        if best.value is None:
            assert value == (0 if best.direction == "largest" else np.inf)
            continue
        last = best.window[1] if best.window else np.inf
        if best.direction == "largest":
            assert best.value * (1 - 1e-12) <= value <= best.value * (1 + 3e-16) and until == np.inf
        elif isinstance(best.value, int):
            assert best.value <= int(value) <= best.value + (best.value >= 10**12) * best.value // 10**10
            assert until == last or (last >= 10**12 and min(last, 1e308) * (1 - 1e-10) <= until <= last)
        else:
            assert best.value * (1 - 3e-16) <= value <= best.value * (1 + 1e-12) + 2e-323
            assert last * (1 - 1e-12) <= until <= last * (1 + 3e-16)
        assert (together.bound[index], together.vacuous[index]) == (best.bound.name, best.vacuous)


def sizes(**given):
    return solve("m", **given)


def chances(**given):
    return solve("delta", **given)


def weights(**given):
    return solve("lambda", **given)


@pytest.mark.parametrize(
    ("find", "names"),
    [
        (weights, "m epsilon delta kappa B"),
        (sizes, "alpha epsilon delta kappa B"),
        (optimize, "m norm delta kappa M"),
    ],
)
def test_the_best_of_all_bounds_is_the_scalar_one(find, names, floats_alone):
    assert_as_scalars(find, queries(names, 2, seed=3))


def test_the_best_delta_from_above_one_to_far_below_the_least_double(floats_alone):
    arrays = {"m": np.array([20, 10**4, 10**12])}
    assert_as_scalars(chances, arrays, epsilon=0.1, lam=0.1, kappa=1, M=1)
    found = chances(**arrays, epsilon=0.1, lam=0.1, kappa=1, M=1).value
    assert found[0] > 1 > found[1] and found[2] == 5e-324


@pytest.mark.parametrize("bound", ["localised-variance", "ridge-local", "ridge-moments"])
def test_delta_with_no_closed_form_is_least(bound, floats_alone):
    arrays = queries("m delta lam kappa B", 24, USUAL | {"delta": (-320, 0)})
    arrays["delta"][:4] = 0.999, 0.5, 1e-3, 1e-310
    arrays["epsilon"] = np.array([float(oracle.gap(bound, **row(arrays, index))) for index in range(24)])
    del arrays["delta"]
    for index, delta in enumerate(map(Fraction, chances(bound=bound, **arrays).value)):
        assert oracle.holds(bound, delta=delta, **row(arrays, index))
        less = delta * Fraction(1 - 1e-12) - Fraction(2e-323)
        assert not oracle.holds(bound, delta=less, **row(arrays, index))


def test_delta_up_to_where_the_gap_ends(floats_alone):
    known = {"m": 1000, "lam": 0.1, "kappa": 1, "B": 1}
    for bound in ("eq5", "ridge-moments", "ridge-local"):
        assert_as_scalars(chances, {"epsilon": np.array([0.5, 0.27, 0.04, 0.002])}, bound=bound, **known)
    assert 1.99 < chances(bound="eq5", epsilon=[0.27], **known).value[0] < 2
    assert chances(bound="localised-variance", epsilon=[1e-3], **known).value[0] == np.inf


@pytest.mark.parametrize("gap", ["(log(1/delta)^3 + log(5/delta))/m", "(log(1/delta) - 9)^2 + 1/m"])
def test_delta_of_a_users_bound_that_goes_on_past_one_or_rises(gap):
    arrays = {"m": np.array([1, 500, 10**11])}
    assert_as_scalars(chances, arrays, bound=Bound("mine", gap, needs=None), epsilon=0.5)


def test_a_scalar_delta_competes_by_its_exponent():
    closed = Bound("closed", "log(1/delta)/m", needs=None)
    guarded = Bound("guarded", "log(1/delta)/10^6", needs=None, conditions=("delta <= 1/2",))
    found = chances(bound=[closed, guarded], m=[10**5, 10**7], epsilon=0.1)
    assert found.bound.tolist() == ["guarded", "closed"]


@pytest.mark.parametrize(
    "gaps",
    [
        ["lambda/m"],
        ["lambda/m", "sqrt(lambda/m)/9"],
        ["lambda/m", "1/(lambda*m) + 10/m"],
        ["lambda/m + 20/m", "1/(lambda*m) + lambda/m"],
        ["lambda/m", "lambda/(1 + lambda)/sqrt(m)"],
    ],
    ids=str,
)
def test_a_gap_that_rises_with_lambda(gaps, floats_alone):
    bounds = [Bound(f"b{number}", gap, needs=None) for number, gap in enumerate(gaps)]
    assert_as_scalars(weights, {"m": np.array([3, 70, 10**5])}, bound=bounds, epsilon=0.1)


def test_a_schedule_that_makes_lambda_a_largest_value(floats_alone):
    known = {"bound": "eq9,midpoint", "kappa": "lambda", "epsilon": 0.1, "delta": 0.05, "M": 1}
    assert weights(m=[10**5], **known).direction[0] == "largest"
    assert_as_scalars(weights, {"m": np.array([10, 10**4, 10**7])}, **known)


@pytest.mark.parametrize(
    ("unknown", "fixed"),
    [
        ("T", {"learner": "gradient-descent", "L": 1, "s": 1, "eta": 0.013}),
        ("eta", {"learner": "gradient-descent", "L": 1, "s": 1, "T": 1000}),
        ("beta", {}),
        ("alpha", {"kappa": 1}),
    ],
)
def test_other_unknowns(unknown, fixed, floats_alone):
    arrays, known = {"m": np.array([10, 10**4, 10**7])}, {"epsilon": 0.1, "delta": 0.05, "M": 1}
    assert_as_scalars(partial(solve, unknown), arrays, bound="mcdiarmid,midpoint", **known, **fixed)


@pytest.mark.parametrize("conditions", [(), ("d >= 3",), ("d <= m/100",)])
def test_a_users_parameter_as_the_unknown(conditions):
    size = Quantity("d", "a size", whole=True)
    mine = Bound("mine", "sqrt(d/m)", needs=None, parameters=(size,), conditions=conditions)
    assert_as_scalars(partial(solve, "d"), {"m": np.array([5, 1234, 10**6 + 7])}, bound=mine, epsilon=0.3)


def test_a_beta_of_unknown_sign_keeps_the_closed_form(floats_alone):
    known = {"beta": "(1 - kappa)/m", "bound": "midpoint", "m": 100, "delta": 0.05, "M": 1}
    assert_as_scalars(partial(solve, "epsilon"), {"kappa": np.array([0.2, 0.5])}, **known)


@pytest.mark.parametrize("bound", WITH_B)
def test_lambda_with_a_label_bound_is_least(bound, floats_alone):
    arrays = queries("m epsilon delta kappa B", 8, EXTREME)
    for index, lam in enumerate(weights(bound=bound, **arrays).value):
        given = row(arrays, index)
        assert lam == np.inf or oracle.holds(bound, lam=lam, **given)
        assert not oracle.holds(bound, lam=min(lam * (1 - 1e-12), 1e200), **given)


@pytest.mark.parametrize("bound", ["mcdiarmid", "bkz2020", "regularised", "ridge-local"])
def test_sample_sizes_of_any_magnitude(bound, floats_alone):
    arrays = queries("lam epsilon delta kappa M", 30, EXTREME | {"epsilon": (-5, 3), "kappa": (-5, 1)})
    for index, m in enumerate(map(int, sizes(bound=bound, **arrays).value)):
        peak = 2 ** (m - 1).bit_length() + 1
        assert all(oracle.holds(bound, m=size, **row(arrays, index)) for size in (m, peak))
        assert m == 1 or not oracle.holds(bound, m=m - 1 - (m >= 10**12) * m // 10**10, **row(arrays, index))


@pytest.mark.parametrize("loss", ["M", "B"])
@pytest.mark.parametrize("bound", ["eq9", "mcdiarmid", "bkz2020", "rademacher", "ridge-local"])
def test_both_ends_of_a_window(bound, loss, floats_alone):
    arrays = queries(f"alpha epsilon delta kappa {loss}", 12, USUAL | {"alpha": (3, 6), "epsilon": (-1, 0)})
    found = sizes(bound=bound, **arrays)
    assert np.isfinite(found.value).any()
    for index, (first, last) in enumerate(zip(found.value, found.until, strict=True)):

        def holds(m, index=index):
            return m >= 1 and oracle.holds(bound, m=int(m), **row(arrays, index))

        if first == np.inf:
            assert not any(holds(30**power) for power in range(7))
            continue
        assert holds(first) and not holds(first - 1) and holds(min(last, 1e308))
        assert last > 1e300 or not holds(last + 1 if last < 1e12 else last * (1 + 1e-10))


@pytest.mark.parametrize("bound", ["eq10", "midpoint", "rademacher", "ridge-moments"])
def test_the_optimum_beats_its_neighbours_and_a_grid(bound, floats_alone):
    arrays = queries("m norm delta kappa B", 4, EXTREME | {"delta": (-9, -1), "norm": (-4, 4)})
    for index, best in enumerate(optimize(bound=bound, **arrays).value):
        given = row(arrays, index)
        norm = oracle.number(given.pop("norm"))
        places = [best, *(best * factor for factor in (1 - 3e-12, 1 + 1e-12, 1e-4, 0.1, 0.5, 2, 10, 1e4))]
        costs = [oracle.number(lam) * norm**2 + oracle.gap(bound, lam=lam, **given) for lam in places]
        assert costs[0] == min(costs)


@pytest.mark.parametrize(
    ("bound", "names"), [("ridge-local", "lam"), ("bkz2020", "lam"), ("mcdiarmid", "alpha"), ("eq9", "alpha")]
)
def test_a_target_that_is_a_gap_to_the_last_bit(bound, names):
    arrays = queries(f"m delta kappa B {names}", 4, seed=1)
    arrays["epsilon"] = np.array([float(oracle.gap(bound, **row(arrays, index))) for index in range(4)])
    del arrays["m"]
    assert_as_scalars(sizes, arrays, bound=bound)


def test_the_optimum_with_a_root_that_vanishes_with_lambda(floats_alone):
    known = {"learner": "svr", "bound": "localised-variance", "norm": 1, "delta": 0.05, "kappa": 1, "M": 1}
    assert_as_scalars(optimize, {"m": np.array([1000, 10**6])}, **known)


def test_a_target_next_to_the_floor_or_the_kink():
    known = {"m": 10**4, "delta": 0.05, "kappa": 1, "B": 1}
    gaps = [float(oracle.gap("localised-variance", lam=lam, **known)) for lam in ("1e300", 1)]
    targets = np.outer(gaps, 1 + np.array([-1e-15, 0, 1e-15, 1e-9, 1e-4])).ravel()
    assert_as_scalars(weights, {"epsilon": targets}, bound="localised-variance", **known)


def test_a_window_about_to_close():
    known = {"delta": 0.05, "kappa": 1, "M": 1, "alpha": 10**4}
    least = float(oracle.gap("eq9", m=10**4, **known))
    targets = least * (1 + np.array([-1e-3, -1e-15, 1e-15, 1e-7, 1e-3]))
    assert_as_scalars(sizes, {"epsilon": targets}, bound="eq9", **known)


def test_a_fraction_next_to_a_whole_number_is_not_that_number():
    plain = Bound("plain", "M/m", needs=None, conditions=("m >= M",))
    assert sizes(bound=plain, epsilon=9, M=[5, Fraction(5 * 10**30 + 1, 10**30)]).value.tolist() == [5, 6]


@pytest.mark.parametrize(
    ("gap", "conditions"),
    [
        ("1/sqrt(m) + d/(1 + (m - 3000000)^2)", ()),
        ("1/sqrt(m) - d/(m - 5000)^2", ()),
        ("sqrt(2*d*log(e*m/d)/m)", ("m >= d",)),
        ("d/m", ("m <= 1000*d",)),
        ("d/sqrt(m) + exp(-(m - 100000)^2/50)", ()),
        ("d^(1/3)/m^(1/3) + exp(-m/d)", ()),
    ],
)
def test_a_users_bound_with_a_bump_a_pole_or_a_condition(gap, conditions):
    mine = Bound("mine", gap, needs=None, parameters=(Quantity("d", "a size"),), conditions=conditions)
    assert_as_scalars(sizes, {"epsilon": np.array([0.1, 0.03, 2]), "d": np.array([1, 7, 30.5])}, bound=mine)


@pytest.mark.parametrize(
    "fixed",
    [{"lam": "1/sqrt(m)", "kappa": 1}, {"lam": "1/m^(3/4)", "kappa": 0.01}, {"beta": "log(m)/m"}],
    ids=str,
)
def test_schedules_and_a_users_beta(fixed):
    arrays = {"epsilon": np.array([0.1, 0.5]), "M": np.array([1, 2])}
    assert_as_scalars(sizes, arrays, bound="mcdiarmid,midpoint", delta=0.05, **fixed)


def test_a_beta_with_a_logarithm(floats_alone):
    arrays = {"epsilon": np.array([1e-3, 0.5])}
    assert_as_scalars(sizes, arrays, bound="eq4,mcdiarmid,bkz2020", beta="log(m)/m", delta=0.05, M=1)


def test_a_negative_beta_is_refused_as_for_a_scalar():
    with pytest.raises(InputError, match="0 or more"):
        sizes(beta="(1 - kappa)/m", bound="midpoint", epsilon=0.1, delta=0.05, M=1, kappa=[0.5, 2])


def test_many_blocks_give_the_least_of_each_bound_alone():
    arrays, names = (
        queries("lam epsilon delta kappa M", 40_000),
        ["eq9", "rademacher", "regularised", "localised-variance"],
    )
    alone = np.array([sizes(bound=name, **arrays).value for name in names])
    best = sizes(bound=names, **arrays)
    assert (best.value == alone.min(axis=0)).all()
    assert (best.bound == np.array(names)[alone.argmin(axis=0)]).all()
