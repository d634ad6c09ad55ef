import math
import re
from decimal import Decimal
from fractions import Fraction

import oracle
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import mp

from stabsym import Bound, InputError, Learner, Quantity, optimize, solve

USUAL = {"epsilon": 0.1, "delta": 0.05, "lam": 0.1, "kappa": 1, "M": 1}
seeded = settings(max_examples=6, derandomize=True, database=None, deadline=None)


def decimals(low, high):
    return st.builds(lambda digits, power: f"{digits}e{power}", st.integers(1, 99), st.integers(low, high))


@pytest.mark.parametrize("bound", oracle.BOUNDS)
@seeded
@given(epsilon=decimals(-60, -2), delta=decimals(-30, -2), lam=decimals(-8, 3), kappa=decimals(-3, 1))
def test_least_m_holds_and_one_fewer_fails(bound, epsilon, delta, lam, kappa):
    known = {"epsilon": epsilon, "delta": delta, "lam": lam, "kappa": kappa, "M": 1}
    least = solve("m", bound=bound, **known).value
    assert oracle.holds(bound, m=least, **known)
    assert least <= 2 or not oracle.holds(bound, m=least - 1, **known)


@pytest.mark.parametrize("bound", oracle.BOUNDS)
@pytest.mark.parametrize("unknown", ["epsilon", "delta", "lam"])
@pytest.mark.parametrize("loss", [{"M": 2}, {"B": 0.5}], ids=["M", "B"])
def test_real_answers_are_safe_and_have_fifty_right_digits(bound, unknown, loss):
    if bound == "loo" and "B" in loss:
        loss = {"M": 0.5}
    known = {"m": 3 * 10**7, "epsilon": 0.3, "delta": 0.01, "lam": 0.2, "kappa": 1.5, **loss}
    del known[unknown]
    solution = solve(unknown, bound=bound, digits=50, **known)

    def holds(value):
        return oracle.holds(bound, **known, **{unknown: value})

    half = mp.mpf(10) ** (Decimal(solution.decimal).adjusted() - 49) / 2
    assert holds(mp.mpf(solution.decimal) + half)
    assert not holds(mp.mpf(solution.decimal) - half)
    assert holds(Fraction(solution.value)) and holds(repr(solution.value))
    below = math.nextafter(solution.value, 0)
    assert below == 0 or not (holds(Fraction(below)) and holds(repr(below)))


def test_a_printed_gap_leads_back_to_its_sample_size():
    for m in range(1000, 1020):
        gap = solve("epsilon", bound="eq9", **USUAL | {"epsilon": None, "m": m}).value
        assert solve("m", bound="eq9", **USUAL | {"epsilon": gap}).value == m


def test_round_answers_are_exact():
    assert solve("delta", bound="eq10", m=10**6, **USUAL | {"delta": None}).best.safe == "0.2568"
    assert solve("lambda", bound="eq10", m=5136000, **USUAL | {"lam": None}).value == 0.1
    nudged = USUAL | {"epsilon": Fraction(1, 10) - Fraction(1, 10**400)}
    assert solve("m", bound="eq10", **nudged).value == 5136001


@pytest.mark.parametrize("power", [5, 20, 29, 70])
def test_the_least_m_lies_past_a_jump(power):
    """The gap is below ε at 2^k, and above it again at 2^k + 1."""
    known = {"delta": 0.05, "lam": Fraction(1, 2**power), "kappa": 1, "M": 1}
    before, after = (oracle.gap("bkz2020", m=2**power + step, **known) for step in (0, 1))
    epsilon = mp.nstr((before + after) / 2, 60)
    least = solve("m", bound="bkz2020", epsilon=epsilon, **known).value
    assert least > 2**power + 1
    assert oracle.holds("bkz2020", epsilon, m=least, **known)
    assert not oracle.holds("bkz2020", epsilon, m=least - 1, **known)


def test_a_gap_that_holds_at_one_and_fails_at_two():
    known = {"delta": "1e-3000", "lam": 0.001, "kappa": 1, "M": 1}
    one, two = (oracle.gap("mcdiarmid", m=m, **known) for m in (1, 2))
    assert one < two
    assert solve("m", bound="mcdiarmid", epsilon=mp.nstr((one + two) / 2, 20), **known).value == 3


def test_a_window_at_fixed_alpha():
    known = {"epsilon": 0.1, "delta": 0.05, "alpha": 10**6, "kappa": 1, "M": 1}
    solution = solve("m", bound="mcdiarmid", **known)
    first, last = solution.window
    assert solution.value == first == 151
    assert [oracle.holds("mcdiarmid", m=m, **known) for m in (first - 1, first, last, last + 1)] == [
        False,
        True,
        True,
        False,
    ]
    assert "mcdiarmid never converges" in str(solution)
    assert f"this bound shows it only for m from 151 to {last:,}" in solution.guarantee
    assert solve("m", **known).window is None, "an answer that lasts beats a window"


def test_a_window_that_ends_at_a_far_jump():
    known = {"epsilon": 0.5, "delta": 0.05, "alpha": 10**7, "kappa": 1, "M": 1}
    first, last = solve("m", bound="bkz2020", **known).window
    assert first == 1424 and last > 10**1000
    ends = (first - 1, first, last, last + 1)
    assert [oracle.holds("bkz2020", m=m, **known) for m in ends] == [False, True, True, False]


def test_a_window_that_ends_at_a_users_jump_ends_on_the_safe_side():
    steps = Bound("steps", sp.ceiling(sp.log(sp.Symbol("m"))) / 800, needs=None)
    last = solve("m", bound=steps, epsilon=1.0001).window[1]
    assert -1e-30 < mp.log(last) - 800 <= 0


@pytest.mark.parametrize(
    ("bound", "loss", "epsilon"),
    [("rademacher", {"M": 1}, 1.42), ("midpoint", {"learner": "svm"}, 3.67)],
)
def test_a_gap_that_levels_off_just_below_the_target(bound, loss, epsilon):
    def gap(m):
        if "M" in loss:
            return oracle.gap(bound, m=m, delta=0.05, alpha=1, kappa=1, M=1)
        return oracle.gap(bound, m=m, delta=0.05, beta=1, M=1 + mp.sqrt(mp.mpf(m) / 2))

    found = solve("m", bound=bound, epsilon=epsilon, delta=0.05, alpha=1, kappa=1, **loss)
    assert found.window is None and gap(found.value) <= oracle.number(epsilon) < gap(found.value - 1)


@pytest.mark.parametrize(
    ("unknown", "gap", "expected"),
    [
        ("m", "(m + 9)/(m + 1)", 79999),
        ("m", "sqrt(m + 1)*sqrt(m + 2)/m", 15000),
        ("m", "abs(m - 5)/m + 10/m", 50000),
        ("m", "(m + 1)^3/m^3", 30001),
        ("lambda", "min(lambda + 3, 2*lambda + 1)/lambda", 30000),
        ("lambda", "(lambda + 9)/(lambda + 1)", 79999),
        ("kappa", "(1 + 9*kappa)/(1 + kappa)", pytest.approx(1 / 79999, rel=1e-14)),
    ],
)
def test_a_users_gap_that_levels_off_just_below_the_target(unknown, gap, expected):
    assert solve(unknown, bound=Bound("level", gap, needs=None), epsilon=1.0001).value == expected


def test_alpha_with_a_label_bound():
    known = {"epsilon": 0.5, "delta": 0.05, "alpha": 10**5, "kappa": 1, "B": 1}
    first, last = solve("m", bound="second-moment", **known).window
    assert [oracle.holds("second-moment", m=m, **known) for m in (first - 1, first, last, last + 1)] == [
        False,
        True,
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("formula", "beta"),
    [
        ("log(m)/m", lambda m: mp.log(m) / m),
        ("log(log(m))/m", lambda m: mp.log(mp.log(m)) / m),
        ("1/m - 1/(m + 1)", lambda m: 1 / (m * (m + 1))),
        ("log(1 + 1/m)", lambda m: mp.log(1 + 1 / m)),
        ("1/m^0.75", lambda m: m ** mp.mpf(-0.75)),
        ("min(1/m, 1e-6)", lambda m: min(1 / m, oracle.number("1e-6"))),
        ("1/(m + 5) + 1/(1 + (m - 1e8)^2)", lambda m: 1 / (m + 5) + 1 / (1 + (m - 10**8) ** 2)),
    ],
)
def test_a_users_beta(formula, beta):
    least = solve("m", bound="eq5", beta=formula, epsilon=0.1, delta=0.05, M=1).value
    verdicts = [
        oracle.holds("eq5", 0.1, m=m, delta=0.05, M=1, beta=beta(mp.mpf(m))) for m in (least - 1, least)
    ]
    assert verdicts == [False, True]
    assert "1e8" not in formula or least > 10**8, "a narrow spike must not be stepped over"


def test_a_negative_beta_never_gives_an_answer():
    with pytest.raises(InputError, match="At no m"):
        solve("m", beta="-1/m", epsilon=0.1, delta=0.05, M=1)
    assert solve("m", bound="eq5", beta="1/m - 1e-6", epsilon=0.1, delta=0.05, M=1).window[1] == 10**6
    with pytest.raises(InputError, match="negative"):
        solve("epsilon", beta="1/m - 1", m=10, delta=0.05, M=1)


@pytest.mark.parametrize(("loss", "M", "L"), [("absolute", 6, 1), ("squared", 36, 12)])
def test_theorem_c(loss, M, L):
    u, m, delta = 4 / 5, 1000, 0.05

    def gamma(n):
        return L * 3 * (1 + 2 * u) * math.sqrt(u / (4 * n))

    expected = math.sqrt((1 - delta) / delta * (M**2 / (4 * m) + gamma(m - 1) ** 2)) + gamma(m) / math.sqrt(
        delta
    )
    solution = solve("epsilon", bound="loo", loss=loss, B=3, kappa=2, alpha=5, m=m, delta=delta)
    assert solution.value == pytest.approx(expected, rel=1e-14)
    assert any("clipped" in assumption for assumption in solution.assumptions)


def test_a_learners_conditions_bind_the_unknown_and_the_given():
    size, k = sp.symbols("m k")
    learner = Learner(
        "mine",
        replace_one="k/m",
        parameters=(Quantity("k", "width"),),
        conditions=(size >= 10000 * k, k <= 6),
    )
    known = {"learner": learner, "delta": 0.05, "M": 1}
    assert solve("m", epsilon=0.1, k=5, **known).value == 50000
    assert solve("m", epsilon=0.1, k=[5, 6], **known).value.tolist() == [50000, 60000]
    for wrong in ({"m": 10, "k": 5}, {"m": 10**6, "k": 7}, {"m": [10**6, 10], "k": 5}):
        with pytest.raises(InputError, match="mine needs"):
            solve("epsilon", **wrong, **known)
    with pytest.raises(InputError, match="cannot be a parameter"):
        Learner("mine", replace_one="1/m", parameters=(Quantity("kappa", "taken"),))


def test_a_gap_that_does_not_depend_on_m_can_tie():
    assert solve("m", bound="expectation", alpha=40, kappa=1, M=1, epsilon=0.1).value == 1


def test_giving_up_is_not_called_out_of_reach():
    solution = solve("m", bound="eq5", beta="log(m + 1) - log(m)", epsilon=0.1, delta=0.05, M=1)
    assert (
        solution.value is None
        and "could be certified" in str(solution)
        and "Out of reach" not in str(solution)
    )


def test_the_risk_at_the_optimum_is_printed_to_six_digits_and_rounded_up():
    solution = optimize(norm=1, bound="eq9", m=10**6, delta=0.05, kappa=1, M=1)
    assert 0.219372 < solution.best.objective < 0.2193721 and "risk ≤ 0.219373 +" in solution.guarantee


def test_an_optimum_at_a_kink():
    solution = optimize(norm=0.01, bound="eq5", beta="max(1/(lambda*m), 0.01)", m=100, delta=0.05, M=1)
    assert solution.decimal == "1" and solution.equation.subs(
        {s: 1 if s.name == "lambda" else 100 for s in solution.equation.free_symbols}
    )


def test_other_learners():
    svm = solve("epsilon", learner="svm", bound="eq5", m=1000, delta=0.05, lam=0.02, kappa=1)
    assert svm.value == pytest.approx(float(oracle.gap("eq5", m=1000, delta=0.05, M=6, beta=mp.mpf(1) / 20)))
    descent = {"L": 2, "s": 1, "eta": 0.5, "T": 10}
    assert solve("m", learner="sgd", epsilon=0.1, **descent).value == 400
    full = solve("epsilon", learner="gradient-descent", bound="eq4", m=400, delta=0.5, M=1, **descent)
    assert full.value == pytest.approx(float(oracle.gap("eq4", m=400, delta=0.5, M=1, beta=mp.mpf(1) / 10)))


def test_a_users_own_bound_and_learner():
    size = sp.Symbol("k", positive=True)
    learner = Learner("mine", remove_one=size / sp.Symbol("m"), parameters=(Quantity(size, "neighbours"),))
    bound = Bound("twice", "2*beta + M/sqrt(m*delta)")
    solution = solve("epsilon", learner=learner, bound=bound, k=3, m=400, delta=0.25, M=1)
    assert solution.decimal == "0.13"
    assert solution.command == ()


@pytest.mark.parametrize("bound", ["eq9", "eq10", "second-moment"])
@pytest.mark.parametrize("norm", [1, 0.01])
def test_the_optimum_with_a_label_bound(bound, norm):
    known = {"m": 10**6, "delta": 0.05, "kappa": 1, "B": 1}
    solution = optimize(norm=norm, bound=bound, digits=30, **known)
    best = Fraction(solution.decimal)

    def cost(lam):
        return oracle.number(lam) * oracle.number(norm) ** 2 + oracle.gap(bound, lam=lam, **known)

    assert all(cost(best) < cost(best * (1 + Fraction(side, 10**25))) for side in (-1, 1))
    assert cost(best) <= solution.best.objective <= cost(best) * (1 + 1e-14)
    (lam,) = solution.equation.free_symbols
    assert solution.equation.lhs.subs(lam, best * 0.999) * solution.equation.lhs.subs(lam, best * 1.001) < 0


@pytest.mark.parametrize(("bound", "degree"), [("eq9", 6), ("eq10", 12)])
def test_the_degree_of_the_stationary_equation(bound, degree):
    equation = optimize(norm=1, bound=bound, m=10**6, delta=0.05, kappa=1, B=1).equation
    root = sp.Symbol("s", positive=True)
    assert sp.degree(equation.lhs.subs(*equation.free_symbols, root**2), root) == degree


@pytest.mark.parametrize(
    ("unknown", "known", "advised"),
    [
        ("lambda", {"bound": "eq9", "m": 100, "lam": None}, ["m"]),
        ("lambda", {"bound": "eq9", "m": 1000, "lam": None}, ["epsilon", "m"]),
        (
            "delta",
            {"bound": "localised-variance", "m": 1000, "epsilon": 0.001, "delta": None},
            ["epsilon", "m"],
        ),
        ("delta", {"bound": "localised-variance", "m": 20, "delta": None}, ["m"]),
        ("m", {"bound": "midpoint", "alpha": 1, "lam": None}, []),
        ("m", {"bound": "rademacher", "alpha": 100, "lam": None, "M": None, "B": 1}, ["epsilon"]),
        ("kappa", {"bound": "eq9", "m": 100, "kappa": None}, ["m"]),
    ],
)
def test_advice_gives_a_useful_answer_when_followed(unknown, known, advised):
    found = re.findall(r"(ε|m) to ([\d,]*\.?\d+)", solve(unknown, **USUAL | known).reason)
    changes = {{"ε": "epsilon"}.get(name, name): value.replace(",", "") for name, value in found}
    assert list(changes) == advised
    for name, value in changes.items():
        followed = solve(unknown, **USUAL | known | {name: value})
        assert followed.value and not followed.vacuous and (unknown != "delta" or followed.value <= 0.0501)


def test_a_floor_that_equals_the_target_is_not_reached():
    assert solve("lambda", bound="eq10", m=16000, **USUAL | {"lam": None}).value is None


def test_vacuous_answers_and_the_note_on_kappa():
    assert solve("delta", bound="eq10", m=100, **USUAL | {"delta": None}).vacuous
    assert solve("m", **USUAL | {"epsilon": 1}).vacuous
    plain = solve("m", **USUAL | {"epsilon": 0.999})
    assert not plain.vacuous and not plain.notes
    assert "printed paper" in solve("m", **USUAL | {"kappa": 2}).notes[0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"learner": "sgd", "bound": "be2002"}, "only in expectation"),
        ({"bound": "eq9,loo"}, "cannot be ranked"),
        ({"beta": "1/m", "bound": "be2002"}, "remove-one"),
        ({"beta": "1/m", "bound": "loo"}, "remove-one"),
        ({"learner": "svm", "bound": "eq9"}, "ridge alone"),
        ({"bound": "loo", "M": None, "B": 1}, "loss="),
        ({"bound": "eq9", "loss": "absolute", "M": None, "B": 1}, "the bound loo"),
        ({"bound": "loo", "loss": "error", "M": None, "B": 2}, "B = 1"),
        (
            {"learner": "sgd", "lam": None, "kappa": None, "delta": None, "L": 1, "s": 1, "eta": 3, "T": 1},
            "2/s",
        ),
        ({"kappa": None}, "Missing kappa="),
        ({"M": None}, "Missing M=, the loss bound, or B="),
        ({"alpha": 1}, "not both"),
        ({"B": 1}, "not both"),
        ({"bound": "ridge-moments"}, "Give B= in place of M="),
        ({"m": 5}, "is the unknown"),
        ({"sigma": 1}, "plays no part"),
        ({"kapa": 1}, "Did you mean 'kappa'"),
        ({"digits": 0}, "digits"),
    ],
)
def test_refusals(change, message):
    with pytest.raises(InputError, match=message):
        solve("m", **USUAL | change)
