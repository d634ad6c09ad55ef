"""A user's learner gets all that a built-in one gets, from public values alone."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import stabsym
from stabsym import Bound, Descent, HardDistribution, InputError, KernelMachine, Learner, Property, Quantity
from stabsym.falsifier.listing import claims_about
from stabsym.theory.loading import load_library

MINE = {"theory": Path(__file__).parents[2] / "docs" / "theories" / "my_ridge.py", "learner": "my-ridge"}
QUESTION = {"epsilon": 0.1, "delta": 1e-6, "lam": 0.1, "kappa": 1}


@pytest.mark.parametrize("loss", [{"M": 1}, {"B": 1}, {"B": 1, "lam": 3}])
def test_restated_ridge_gets_the_built_in_sample_size_from_each_bound_that_is_named(loss):
    sizes = {
        each["bound"]: each["value"] for each in stabsym.solve("m", **QUESTION | loss).to_dict()["bounds"]
    }
    assert {"ridge-local", "rademacher", "regularised", "be2002"} <= sizes.keys()
    for name in sizes.keys() - {"eq9", "eq10", "loo"}:  # The paper's two are for `ridge` by name.
        assert stabsym.solve("m", bound=name, **MINE, **QUESTION | loss).value == sizes[name], name


def test_restated_ridge_gets_the_built_in_floor():
    found = stabsym.solve("m", bound="ridge-local", floor=True, **MINE, **QUESTION, M=1)
    assert (found.value, found.floor.value) == (1142, 749)


def test_restated_ridge_gets_the_built_in_claims_and_adversaries(brief_climbs):
    library = load_library(MINE["theory"])
    ours, theirs = (set(claims_about(library, library.learner(name))) for name in ("ridge", "my-ridge"))
    assert (ours - theirs, theirs - ours) == ({"eq9-failure", "eq10-failure"}, set())
    names = "loss-bound", "shift", "ridge-local"
    built_in, restated = (stabsym.verify(*names, examples=5, **who) for who in ({"learner": "ridge"}, MINE))
    assert restated.passed
    for first, second in zip(built_in.claims, restated.claims, strict=True):
        assert first.algorithms == second.algorithms
        assert second.tightness == pytest.approx(first.tightness, rel=0.02)


def test_what_a_fit_brings_follows_the_fit_and_not_the_name():
    machine = Learner("ridge", replace_one="4*M*kappa^2/(m*lambda)", fit=KernelMachine("squared"))
    assert stabsym.solve("m", learner=machine, bound="ridge-local", **QUESTION, M=1).value == 1142
    with pytest.raises(InputError, match="requires of a learner"):
        stabsym.solve("m", learner=replace(machine, fit=None), bound="ridge-local", **QUESTION, M=1)


@pytest.mark.parametrize(
    "fields", [{"properties": Property("it is fair")}, {"provides": {"it is fair": True}}]
)
@pytest.mark.parametrize("required", [Property("it is fair"), "it is fair"])
def test_a_property_is_a_value_or_its_meaning(fields, required):
    width = Quantity("width", "a width")
    bound = Bound("mine", "width/sqrt(m*delta)", requires=(required, width))
    fields = fields | {"provides": fields.get("provides", {}) | {width: "3"}}
    learner = Learner("fair", replace_one="1/m", **fields)
    assert stabsym.solve("m", bound=bound, learner=learner, epsilon=0.5, delta=0.25, M=1).value == 144


def predict_zero(X, y):
    return lambda new: np.zeros(len(new))


COIN = HardDistribution("coin", "Type 0 has the label 0, and type 1 the label B.", "B*(p - K/m)")
CONSTANT = Learner(
    "constant", replace_one="0", loss_bound="B", fit=predict_zero, loss="absolute", hard_distributions=COIN
)


def test_a_users_hard_distribution_gives_a_floor_that_an_exact_sum_confirms():
    floor = stabsym.solve("m", learner=CONSTANT, epsilon=0.1, delta=0.05, B=1, floor=True).floor
    size, p = floor.witness.m, floor.witness.parameters["p"]
    assert stats.binom.cdf(math.ceil(size * (p - 0.1)) - 1, size, float(p)) > 0.05
    assert 60 < floor.value < 150  # The normal approximation gives 68, and Hoeffding's bound 150.


def test_a_users_hard_distribution_refutes_a_bound_at_sizes_that_no_fit_reaches(brief_climbs):
    hasty = Bound("hasty", "M*sqrt(log(1/delta)/(2*m))*min(1, (1e6/m)^0.2)")
    assert stabsym.verify(hasty, learner=replace(CONSTANT, hard_distributions=()), examples=4).passed
    (found,) = stabsym.verify(hasty, learner=CONSTANT, examples=4).claims
    assert found.verdict == "refuted" and found.witness.quantities["m"] > 1e6


STEPS = [Quantity(name, "as for sgd") for name in ("L", "s", "eta", "T")]


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"fit": KernelMachine("hinge")}, "uses sigma"),
        ({"fit": KernelMachine("squared"), "loss": "absolute"}, "a loss of its own"),
        ({"fit": Descent(batches="random"), "parameters": STEPS}, "in_expectation or on_average"),
        ({"fit": "squared"}, "a KernelMachine"),
        ({"properties": [1]}, "A property is 1"),
        ({"sharper": {"capacity": "B"}}, "sharper capacity"),
        ({"hard_distributions": "coin"}, "must be a HardDistribution"),
        ({"hard_distributions": replace(COIN, gap="q - K/m")}, "'q'"),
        ({"hard_distributions": COIN, "parameters": Quantity("p", "a power")}, "name 'p'"),
    ],
)
def test_a_learner_whose_parts_do_not_fit_is_refused(fields, named):
    with pytest.raises(InputError, match=named):
        Learner("mine", replace_one="1/m", **fields)


def test_an_unknown_algorithm_is_refused():
    with pytest.raises(InputError, match="'hinge'"):
        KernelMachine("hing")
    with pytest.raises(InputError, match="'half'"):
        Descent(batches="half")
