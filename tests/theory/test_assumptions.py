"""An assumption that no problem can meet is refused, and an answer that says nothing is vacuous."""

import math

import pytest
from scipy.optimize import minimize_scalar

import stabsym
from stabsym import Bound, InputError, Learner, solve

LOSSES = {"svm": lambda margin: max(0, 1 - margin), "logistic": lambda margin: math.log1p(math.exp(-margin))}


@pytest.mark.parametrize("learner", LOSSES)
@pytest.mark.parametrize(("lam", "kappa", "sigma"), [(1, 1, 1), (30, 2, 3), (0.4, 0.5, 2)])
def test_the_least_loss_bound_is_that_of_the_easiest_problem(learner, lam, kappa, sigma):
    def loss(weight):
        return sigma * LOSSES[learner](weight * kappa)

    least = loss(minimize_scalar(lambda weight: loss(weight) + lam * weight**2, tol=1e-12).x)
    asked = {"learner": learner, "bound": "midpoint", "lam": lam, "kappa": kappa, "sigma": sigma}
    asked |= {"epsilon": 0.01, "delta": 0.05}
    assert solve("m", M=least * 1.001, **asked).value > 0
    for too_small in (least * 0.999, [1e3, least * 0.999]):
        with pytest.raises(InputError, match="can meet"):
            solve("m", M=too_small, **asked)


def test_a_loss_bound_must_be_attainable_at_the_answer():
    choices = {"learner": "svm", "bound": "midpoint"}
    asked = {"epsilon": 0.01, "delta": 0.05, "kappa": 1, "sigma": 1, "M": 0.01}
    namespace = {}
    exec(str(stabsym.formula("lambda", format="python", **choices)), namespace)
    exported = namespace["stabsym_midpoint_lambda"]
    least = solve("lambda", m=1000, **choices, **asked).value
    assert least < 0.5 and exported(m=1000, **asked) == pytest.approx(least)
    for size in (100, [1000, 100]):
        with pytest.raises(InputError, match="can meet"):
            solve("lambda", m=size, **choices, **asked)
    with pytest.raises(ValueError):
        exported(m=100, **asked)
    assert exported(m=1, **asked) == math.inf


@pytest.mark.parametrize(
    ("asked", "predicting_zero"),
    [
        ({"B": 3}, 9),
        ({"learner": "svm", "sigma": 2}, 2),
        ({"learner": "svm", "M": 5}, 1),
        ({"learner": "svr", "B": 3}, 3),
        ({"learner": "logistic"}, math.log(2)),
        ({"bound": "loo", "loss": "absolute", "B": 3}, 3),
    ],
)
def test_a_gap_that_reaches_the_loss_of_predicting_zero_is_vacuous(asked, predicting_zero):
    asked = {"bound": "midpoint", "delta": 0.05, "lam": 0.01, "kappa": 1} | asked
    gaps = [predicting_zero * 0.999, predicting_zero * 1.001]
    assert [solve("m", epsilon=gap, **asked).vacuous for gap in gaps] == [False, True]
    assert solve("m", epsilon=gaps, **asked).vacuous.tolist() == [False, True]


def test_a_negative_gap_is_no_answer():
    asked = {"bound": Bound("mine", "M/sqrt(m) - 1/100"), "M": 1}
    assert solve("m", epsilon=0.09, **asked).window == (100, 10_000)
    assert solve("m", epsilon=[0.09], **asked).until.tolist() == [10_000]
    for size in (10**6, [10**6]):
        with pytest.raises(InputError, match="negative"):
            solve("epsilon", m=size, **asked)


@pytest.mark.parametrize(("stability", "more"), [("1/m", {}), ("1/(m*lambda)", {"lam": 1})])
def test_alpha_is_mentioned_only_for_a_learner_with_a_lambda(stability, more):
    found = solve("m", learner=Learner("mine", mean_square=stability), epsilon=0.1, delta=0.05, M=1, **more)
    assert any("α" in sentence for sentence in found.assumptions) == bool(more)
