"""Any quantity as the unknown, and any quantity on a schedule."""

import json
import math
from fractions import Fraction

import oracle
import pytest
from oracle import mp

from stabsym import Bound, InputError, Learner, Quantity, formula, optimize, rates, solve

USUAL = {"epsilon": 0.1, "delta": 0.05, "lam": 0.1, "kappa": 1, "M": 1}
SGD = {"learner": "sgd", "epsilon": 0.1, "L": 1, "s": 1}


def with_parameter(gap, conditions=(), **domain):
    return Bound("mine", gap, needs=None, parameters=Quantity("k", "", **domain), conditions=conditions)


@pytest.mark.parametrize("bound", ["eq5", "second-moment", "bkz2020"])
@pytest.mark.parametrize("unknown", ["kappa", "M", "B", "beta"])
def test_the_largest_value_is_rounded_down(bound, unknown):
    known = {name: value for name, value in (USUAL | {"m": 10**7}).items() if name != unknown}
    for name in {"B": ["M"], "beta": ["lam", "kappa"]}.get(unknown, []):
        del known[name]
    found = solve(unknown, bound=bound, digits=6, **known)

    def holds(value):
        return oracle.holds(bound, **known, **{unknown: oracle.number(value)})

    assert found.direction == found.to_dict()["direction"] == "largest"
    assert holds(found.best.safe) and holds(Fraction(found.value)) and holds(repr(found.value))
    assert not holds(Fraction(found.best.safe) * Fraction(100_002, 100_000))
    assert not holds(found.value * (1 + 1e-15))


def test_the_most_steps_in_scalars_arrays_and_tables(cli):
    assert solve("T", eta=0.01, m=1000, **SGD).value == 5000
    missed = solve("T", eta=1, m=10, **SGD)
    assert (missed.value, missed.direction) == (None, "largest") and "m to 20" in missed.reason
    many = solve("T", eta=1, m=[10, 1001], **SGD)
    assert (many.value.tolist(), many.direction.tolist()) == ([0, 50], ["largest"] * 2)
    line = "solve T --learner sgd --epsilon 0.1 --L 1 --s 1 --eta min(1,1/m),1 --m 100 --json"
    assert [row["value"] for row in json.loads(cli(*line.split()).stdout)["rows"]] == [500, 5]


@pytest.mark.parametrize(
    ("bound", "direction", "value", "window"),
    [
        (with_parameter("1/k"), "least", 10, None),
        (with_parameter("k"), "largest", 0.1, None),
        (with_parameter("k/100", "k >= 3", whole=True), "largest", 10, None),
        (with_parameter("k/100", "k < 5", whole=True), "largest", 4, None),
        (with_parameter("1/k", "k <= 50", whole=True), "least", 10, (10, 50)),
        (with_parameter("abs(k - 30)/100", whole=True), "least", 20, (20, 40)),
        (with_parameter("exp(-k)", whole=True), "least", 3, None),
        (with_parameter("2^k/1000", whole=True), "largest", 6, None),
        (with_parameter("k*0.9^k", whole=True), "least", 61, None),
        (with_parameter("k/(20*(1 + k))", whole=True), "least", 1, None),
    ],
    ids=lambda value: str(getattr(value, "gap", "")),
)
def test_directions(bound, direction, value, window):
    found = solve("k", bound=bound, epsilon=0.1)
    assert (found.direction, found.window) == (direction, window)
    assert found.value == pytest.approx(value, rel=1e-15)


def test_largest_is_not_said_where_tiny_values_fail():
    found = solve("k", bound=with_parameter("k + 1e-40/k"), epsilon=0.1)
    assert found.direction == "least" and found.window == pytest.approx((1e-39, 0.1))


@pytest.mark.parametrize("bound", ["eq10", "second-moment", "loo"])
def test_lambda_on_a_schedule(bound):
    least = solve("m", bound=bound, **USUAL | {"lam": "1/sqrt(m)"}).value
    verdicts = [oracle.holds(bound, m=m, **USUAL | {"lam": 1 / mp.sqrt(m)}) for m in (least - 1, least)]
    assert verdicts == [False, True]


def test_a_derived_loss_bound_follows_the_schedule():
    known = {"epsilon": 0.5, "delta": 0.05, "kappa": 1, "B": 1}
    least = solve("m", bound="second-moment", lam="m^-0.25", **known).value
    verdicts = [
        oracle.holds("second-moment", m=m, lam=mp.mpf(m) ** -0.25, **known) for m in (least - 1, least)
    ]
    assert verdicts == [False, True]


def test_a_removal_keeps_the_schedules_alpha():
    known = {"bound": "loo", "loss": "absolute", "m": 100, "delta": 0.05, "kappa": 1, "B": 1}
    assert solve("epsilon", lam="1/sqrt(m)", **known).value == solve("epsilon", alpha=10, **known).value


def test_conditions_and_whole_numbers_follow_a_schedule():
    found = solve("m", **SGD | {"s": 100, "eta": "1/sqrt(m)", "T": 1})
    assert found.value == 2500 and "eta <= 2/s" in found.notes[0]
    assert solve("epsilon", **SGD | {"epsilon": None, "m": 10, "eta": 1, "T": "sqrt(m)"}).value == 0.8


def test_a_schedule_that_diverges_is_named():
    found = solve("m", bound="eq9", **USUAL | {"lam": "log(log(m))/m"})
    assert found.value is None and "never converges" in str(found)


def test_the_target_and_the_confidence_can_follow_m():
    least = solve("m", bound="eq5", beta="1/m", M=1, delta="1/m", epsilon="m^-0.25").value
    verdicts = [
        oracle.holds("eq5", mp.mpf(m) ** -0.25, m=m, delta=Fraction(1, m), M=1, beta=1 / mp.mpf(m))
        for m in (least - 1, least)
    ]
    assert verdicts == [False, True]
    assert solve("m", bound="eq5", beta="1/m", M=[1], delta="1/m", epsilon="m^-0.25").value.tolist() == [
        least
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"lam": "kappa", "kappa": "lambda"}, "circle"),
        ({"lam": "M/m", "M": None, "B": 1}, "circle"),
        ({"lam": "1/sqrt(n)"}, "lambda is '1/sqrt\\(n\\)'"),
        ({"lam": "1 - kappa"}, "needs lambda > 0"),
        ({"delta": "2*kappa"}, "needs delta < 1"),
        ({"lam": "2^100", "kappa": "lambda^100", "M": "kappa^100"}, "300 digits"),
        ({"lam": "__import__('os')"}, "cannot contain"),
    ],
)
def test_bad_schedules(change, message):
    with pytest.raises(InputError, match=message):
        solve("m", **USUAL | change)


@pytest.mark.parametrize(("condition", "value"), [("lambda >= 2*s/m", 0.5), ("lambda <= s/1e5", 0.00025)])
def test_an_optimum_names_the_condition_that_binds(condition, value):
    learner = Learner("mine", replace_one="1/(lambda*m)", parameters=Quantity("s", ""), conditions=condition)
    found = optimize(norm=1, learner=learner, bound="expectation", m=100, s=25)
    assert found.value == pytest.approx(value, rel=1e-15) and "mine needs" in found.notes[0]
    assert "certified" not in str(found)
    assert found.best.objective == pytest.approx(value + 1 / (100 * value))


def test_an_optimum_in_expectation_is_about_the_risk_of_the_comparator():
    assert "the risk of any fixed f*" in str(optimize(norm=1, bound="expectation", m=100, kappa=1, M=1))


def test_the_limit_on_m_is_named():
    assert "1e+4096" in solve("m", bound="eq9", **USUAL | {"epsilon": "1e-100000"}).reason


def test_a_symbolic_exponent():
    learner = Learner("mine", replace_one="m^-p", parameters=Quantity("p", "a rate"))
    assert solve("m", learner=learner, bound="expectation", p=0.5, epsilon=0.1).value == 100
    found = solve("p", learner=learner, bound="expectation", m=1000, epsilon=0.1)
    assert found.value == pytest.approx(1 / 3, rel=1e-15) and found.direction == "least"
    assert solve("m", beta="m^-pi", bound="expectation", epsilon=1e-3).value == math.ceil(
        1000 ** (1 / math.pi)
    )


def exported(unknown, bound, **quantities):
    namespace = {}
    exec(str(formula(unknown, bound=bound, format="python", **quantities)), namespace)
    return namespace[f"stabsym_{getattr(bound, 'name', bound)}_{unknown}"]


def in_x(gap):
    return Bound("b", gap, needs=None, parameters=(Quantity("x", "a parameter"),))


def test_no_route_steps_over_a_pole():
    bound = in_x("log(1/delta)/(m - x) + 1/sqrt(m)")
    least = next(m for m in range(1001, 2000) if math.log(20) / (m - 1000) + m**-0.5 <= 0.2)
    assert solve("m", bound=bound, x=1000, delta=0.05, epsilon=0.2).value == least
    assert solve("m", bound=bound, x=1000, delta=0.05, epsilon=[0.2]).value.tolist() == [least]
    assert exported("m", bound)(0.2, 0.05, 1000) == least


def test_a_gap_means_nothing_past_its_pole():
    bound, largest = in_x("log(1/delta)/(m*(1 - x/2))"), pytest.approx(2 * (1 - math.log(20) / 10))
    found = solve("x", bound=bound, m=100, epsilon=0.1, delta=0.05)
    assert (found.direction, found.value) == ("largest", largest)
    assert exported("x", bound)(100, 0.1, 0.05) == largest
    with pytest.raises(InputError, match="1 - x/2 is negative"):
        solve("m", bound=bound, x=3, epsilon=0.1, delta=0.05)


@pytest.mark.parametrize("term", ["beta/log(beta)^2", "-beta/log(beta)"])
def test_the_side_of_a_pole_that_counts_is_that_of_a_small_beta(term):
    def gap(m):
        return math.sqrt(math.log(20) / m) + 40 / m / abs(math.log(40 / m)) ** (1 + ("^" in term))

    least = next(m for m in range(41, 2000) if gap(m) <= 0.1)
    assert solve("m", bound=Bound("b", f"M*sqrt(log(1/delta)/m) + {term}"), **USUAL).value == least
    assert least == 430 or "^" not in term


@pytest.mark.parametrize("steps", [10**4, 10**6])
def test_a_large_power_stays_a_power(steps):
    parameters = [Quantity("eta", "", below_one=True), Quantity("T", "", whole=True)]
    bound = Bound("b", "(1 - (1 - eta)^T)/(eta*m)", needs=None, parameters=parameters)
    true = (1 - (1 - mp.mpf(10) ** -7) ** steps) * 10**7 / oracle.number("0.001")
    found = formula("m", bound=bound, eta="1e-7", T=steps)
    assert f"(9999999/10000000)^{steps}" in str(found)
    assert float(found.expression.subs(*found.expression.free_symbols, "1/1000")) == pytest.approx(
        float(true)
    )
    assert exported("m", bound, eta="1e-7", T=steps)(0.001) == mp.ceil(true)


def test_a_function_runs_with_a_schedule_in_the_target():
    least = exported("m", "mcdiarmid", lam="epsilon")(0.1, 0.05, 1, 1)
    asked = {"delta": "0.05", "lam": "0.1", "kappa": 1, "M": 1}
    assert [oracle.holds("mcdiarmid", "0.1", m=m, **asked) for m in (least - 1, least)] == [False, True]


def test_a_learner_with_no_penalty_has_no_optimum():
    with pytest.raises(InputError, match="no penalty"):
        optimize(learner="sgd", eta="1/(1e9*lambda)", L=1, s=1, T=1, m=1e6, norm=1)


def test_a_gap_that_rises_with_lambda_has_a_largest():
    bound = Bound("b", "lambda/m")
    found = solve("lambda", bound=bound, m=400, epsilon=0.1)
    assert (found.direction, found.value) == ("largest", 40)
    assert solve("lambda", bound=bound, m=[400, 800], epsilon=0.1).value.tolist() == pytest.approx([40, 80])


def test_a_window_that_holds_no_double_is_no_answer():
    assert solve("x", bound=in_x("x + 1/(m*x)"), m=400, epsilon=0.1).value is None


def test_a_power_near_one_does_not_cancel():
    found = solve("x", bound=in_x("(1 - (1 - x/10)^100)/(x*m)"), m=500, epsilon=0.01)
    assert (1 - (1 - found.value / 10) ** 100) / (found.value * 500) == pytest.approx(0.01)
    least = solve("x", bound=in_x("x*(exp(1/x) - 1)"), epsilon=2).value
    assert least * math.expm1(1 / least) == pytest.approx(2)


@pytest.mark.parametrize(
    ("gap", "below"), [("1/m + max(0, 1 - x)", None), ("max(1/m, 1 - x)", None), ("beta + 1/log(m)", "1")]
)
def test_a_rate_holds_for_every_value_of_a_parameter(gap, below):
    (found,) = rates(bound=Bound("b", gap, parameters=(Quantity("x", "x"),))).to_dict()["rates"]
    assert found["converges_below"] == below


def test_a_rate_minds_the_conditions():
    assert "sgd needs eta <= 2/s" in str(rates(learner="sgd", eta="1/sqrt(m)"))
    with pytest.raises(InputError, match="fails for every large m"):
        rates(learner="sgd", eta="sqrt(m)")
