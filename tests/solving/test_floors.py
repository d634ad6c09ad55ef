"""Floors: each witness against an exact sum, and every bound against the floor."""

import json
import math
from fractions import Fraction as F

import numpy as np
import pytest
from least_sizes import CASES, ROWS
from scipy import stats

from stabsym import Bound, InputError, Learner, solve
from stabsym.core.floats import evaluate
from stabsym.solving.floors.search import hardest_gaps
from stabsym.theory.hard import three_types

USUAL = {"epsilon": 0.1, "delta": 0.05}
RIDGE = {"lam": 0.1, "kappa": 1, "M": 1, **USUAL}


def floor(**question):
    return solve("m", floor=True, **question)


def failure_chance(witness, gap):
    """Exactly, less the chance that an input repeats. `gap` gives X from p and the share of type 1."""
    size, p = witness.m, witness.parameters["p"]
    failing = [k for k in range(size + 1) if gap(p, F(k, size)) - F(size, witness.cloud) > F(1, 10)]
    chance = sum(math.comb(size, k) * p**k * (1 - p) ** (size - k) for k in failing)
    return chance - F(size**2, witness.cloud)


@pytest.mark.parametrize("row", ROWS[::8], ids=lambda row: " ".join(row[:3]))
def test_the_floors_of_the_table_are_reached(row):
    case, lam, delta, *sizes, known = row
    found = floor(bound="midpoint", epsilon=0.1, delta=delta, lam=lam, kappa=1, **CASES[case])
    assert int(known) <= found.floor.value <= min(int(size) for size in sizes if size != "-")


@pytest.mark.parametrize(("delta", "known"), [("0.05", 592), ("1e-3", 828), ("1e-6", 1201)])
def test_a_bare_beta_fails_as_its_witness_says(delta, known):
    found = floor(bound="midpoint", beta="40/m", M=1, epsilon=0.1, delta=delta).floor
    gain = F(40, found.witness.m)
    chance = failure_chance(found.witness, lambda p, q: gain + (1 - gain) * (p - q))
    assert found.value >= known and chance >= found.witness.probability > F(delta)


@pytest.mark.parametrize(
    ("question", "sure"),
    [
        ({"learner": "svm", "lam": 0.01, "delta": 0.7}, 500),  # One cloud has the gap 50/m.
        ({"M": 1, "lam": 0.1, "delta": 0.999999}, 185),  # One cloud has the gap 1 − 1/(1 + 10/m)².
        ({"B": 1, "lam": 0.1, "delta": 0.99}, 185),
    ],
)
def test_a_large_delta_has_the_floor_of_a_sure_gap(question, sure):
    found = floor(bound="midpoint", epsilon=0.1, kappa=1, **question)
    assert sure <= found.floor.value <= 1.05 * sure and found.floor.witness.probability > question["delta"]


@pytest.mark.parametrize("learner", [{"learner": "svm"}, {"learner": "svr", "B": 1}, {"B": 1}], ids=str)
def test_no_hard_gap_is_above_a_proved_bound_at_a_large_delta(learner):
    for chance in (0.55, 0.9, 1 - 1e-6):
        found = solve("epsilon", bound="midpoint", m=10**5, delta=chance, lam=0.1, kappa=1, **learner)
        (hardest,) = hardest_gaps(found.question, [{name: float(x) for name, x in found.values.items()}])
        assert 4.9e-5 < hardest <= found.value


def test_the_svm_with_an_intercept_fails_as_its_witness_says():
    found = floor(learner="svm-intercept", lam=0.1, kappa=1, **USUAL)
    witness, (p, r, *slopes) = found.floor.witness, map(float, found.floor.witness.parameters.values())
    assert 434 <= found.floor.value < found.value and "three" in witness.distribution
    size = witness.m
    values = {"m": size, "lambda": 0.1, "kappa": 1, "sigma": 1, "p": p, "r": r}
    values |= dict(zip(("s_0", "s_1", "s_2"), slopes, strict=True))
    k, j = np.ogrid[:40, 100:340]
    law = three_types.of_hinge_loss().law
    gaps = evaluate(law, {each: (values | {"K": k, "J": j})[each.name] for each in law.free_symbols})
    masses = stats.binom.pmf(k, size, p) * stats.binom.pmf(j, size - k, r)
    assert 0.05 < witness.probability <= masses[gaps > 0.1].sum() - size**2 / witness.cloud


def test_a_given_loss_bound_keeps_the_svm_with_an_intercept_to_two_clouds():
    found = floor(learner="svm-intercept", **RIDGE | {"M": 2})
    assert found.floor.witness.distribution == "clouds" and 350 < found.floor.value < found.value


def test_a_law_that_is_constant_has_a_floor():
    assert floor(bound="midpoint", beta="2*M", M=1, **USUAL).floor.value > 10**12


@pytest.mark.parametrize("limit", ["M", "B"])
def test_a_floor_for_svr_names_its_loss(limit):
    found = floor(bound="midpoint", learner="svr", lam=0.1, kappa=1, **USUAL, **{limit: 1})
    assert "times the absolute loss" in found.floor.witness.description


def random_question(seed):
    rng = np.random.default_rng(seed)
    lam, kappa, size, sigma = (float(f"{x:.3g}") for x in np.exp(rng.uniform([-7, -1, -1, -1], [4, 1, 1, 1])))
    kernel, steps = {"lam": lam, "kappa": kappa}, {"s": 4, "eta": 0.5, "T": int(rng.integers(1, 99)), "M": 4}
    learners = [
        kernel | {"M": size},
        kernel | {"B": size},
        kernel | {"learner": "svm", "sigma": sigma},
        kernel | {"learner": "svr", "sigma": sigma, "M": size},
        kernel | {"learner": "svr", "sigma": sigma, "B": size},
        steps | {"learner": "kernel-descent", "sigma": sigma, "kappa": kappa},
        steps | {"learner": "gradient-descent", "L": sigma},
        {"beta": f"{lam}/m^{rng.choice(['0.6', '1', '2'])}", "M": size},
    ]
    target = {"epsilon": f"{10 ** rng.uniform(-3, -1):.3g}", "delta": f"{10 ** rng.uniform(-12, -0.5):.3g}"}
    return learners[seed % len(learners)] | target


@pytest.mark.parametrize("seed", range(8))
def test_no_lasting_bound_falls_below_the_floor(seed):
    found = floor(**random_question(seed))
    lasting = {
        answer.bound.name: answer.value for answer in found.answers if answer.value and not answer.window
    }
    assert lasting and {name: size for name, size in lasting.items() if size < found.floor.value} == {}


def test_a_given_loss_bound_admits_only_the_distributions_within_it():
    mild, full = (floor(bound="midpoint", learner="svm", **RIDGE | {"M": M}).floor for M in (1, 4))
    assert "one way" in mild.witness.distribution and 50 < mild.value < 378 <= full.value


def test_a_false_bound_is_called_false():
    found = floor(bound=Bound("bold", "beta/100 + M/m + sqrt(log(1/delta))/m"), **RIDGE)
    assert found.value < found.floor.value and "This answer is false" in str(found)


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ({"learner": "logistic", "lam": 0.1, "kappa": 1}, "no hard distribution is known for logistic"),
        ({"bound": "loo", "lam": 0.1, "kappa": 1, "M": 1}, "loo bounds something else"),
        ({"learner": "svm", "lam": 0.1, "kappa": 1, "M": 0.5}, "No floor was found"),
        (
            {"learner": Learner("svm", replace_one="1/m", assumptions=("It is mine.",)), "M": 1},
            "known for svm",
        ),
        ({"bound": Bound("free", "sqrt(log(1/delta)/m)", needs=None)}, "assumptions of its own"),
        ({"beta": "1/m", "M": 0.05}, "No floor was found: the search met no"),
    ],
)
def test_it_says_why_there_is_none(question, reason):
    found = floor(**USUAL, **question)
    assert found.to_dict()["floor"] is None and reason in str(found)


def test_labels_and_loss_bound_both_hold_on_the_witness():
    """With labels this small, no gap exceeds ε, however large M is."""
    assert floor(bound="ridge-moments", **RIDGE, B=0.01).floor is None


@pytest.mark.parametrize("learner", [{"beta": "1/2"}, {"alpha": 1, "kappa": 1}])
def test_a_learner_that_never_generalises_fails_at_every_size(learner):
    found = floor(bound="midpoint", M=1, **learner, **USUAL)
    assert found.value is None and found.floor.value > 10**12 and "The search ends there" in str(found)


def test_the_command_line(cli):
    question = ["solve", "m", "--bound", "ridge-local", "--epsilon", "0.1", "--lambda", "0.1", "--kappa", "1"]
    question += ["--M", "1", "--floor", "--delta"]
    record = json.loads(cli(*question, "1e-6", "--json").stdout)["floor"]
    assert record["value"] == record["witness"]["m"] + 1 >= 749
    words = f"1,142 are enough; with {record['witness']['m']} the promise fails"
    assert words in " ".join(cli(*question, "1e-6").stdout.split())
    assert cli(*question, "1e-6", "--csv").stdout.splitlines()[1].endswith(f",{record['value']}")


@pytest.mark.parametrize(
    ("unknown", "question", "message"),
    [
        ("epsilon", RIDGE | {"epsilon": None, "m": 9}, "Solve for m"),
        ("m", RIDGE | {"M": [1, 2]}, "one question at a time"),
    ],
)
def test_a_floor_is_for_one_sample_size(unknown, question, message):
    with pytest.raises(InputError, match=message):
        solve(unknown, floor=True, **question)
