"""A learner with an intercept gets nothing that assumes there is none."""

import dataclasses

import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC, SVR, LinearSVC

import stabsym
from stabsym import InputError, KernelMachine, Learner, Property

GIVEN = {"epsilon": 0.1, "delta": 0.05, "lam": 0.1, "kappa": 1, "M": 1}
WITH_INTERCEPT = {
    "replace_one": "4*M*(1 + 4*kappa^2/lambda)/m",
    "fit": KernelMachine("squared", intercept=True),
}


@pytest.mark.parametrize(
    "bound", ["ridge-local", "ridge-moments", "localised-variance", "rademacher", "eq10"]
)
def test_a_bound_for_no_intercept_is_refused(bound):
    with pytest.raises(InputError, match=bound):
        stabsym.solve("m", learner=Learner("mine", **WITH_INTERCEPT), bound=bound, **GIVEN)


@pytest.mark.parametrize("bound", ["ramp", "localised-intercept"])
@pytest.mark.parametrize(
    ("learner", "cause"),
    [
        ("svm", "not penalised, and svm has none"),
        (LogisticRegression(fit_intercept=False), "not penalised, and logistic has none"),
        (LogisticRegression(solver="liblinear"), "this LogisticRegression penalises its own"),
        (LinearSVC(loss="hinge"), "this LinearSVC penalises its own"),
    ],
)
def test_a_bound_for_a_free_intercept_says_why_a_learner_has_none(bound, learner, cause):
    asked = GIVEN | {"M": None, "bound": bound}
    with pytest.raises(InputError, match=cause):
        stabsym.solve("m", learner=learner, **asked)


@pytest.mark.parametrize("learner", [SVC(kernel="linear"), LogisticRegression()])
def test_the_error_rate_is_bounded_without_a_loss_bound_and_refuses_one(learner):
    assert stabsym.solve("m", learner=learner, bound="ramp", **GIVEN | {"M": None}).value > 1000
    with pytest.raises(InputError, match="M= plays no part"):
        stabsym.solve("m", learner=learner, bound="ramp", **GIVEN)


def test_a_regression_with_an_intercept_needs_its_label_bound_even_beside_a_loss_bound():
    asked = GIVEN | {"learner": SVR(gamma=1), "M": 3}
    with pytest.raises(InputError, match="give both, or B= alone"):
        stabsym.solve("m", **asked)
    both, alone = (stabsym.solve("m", **asked | {"B": 1, "M": M}).value for M in (3, None))
    assert both != alone


@pytest.mark.parametrize("claimed", [Property.REGULARISED, Property.LEAST_SQUARES])
def test_a_learner_cannot_both_have_and_lack_an_intercept(claimed):
    with pytest.raises(InputError, match="has an intercept"):
        Learner("mine", **WITH_INTERCEPT, properties=claimed)


def test_an_intercept_is_true_or_false():
    with pytest.raises(InputError, match="'no'"):
        KernelMachine("squared", intercept="no")


@pytest.mark.parametrize(
    ("given", "refused", "accepted"),
    [
        ({"learner": "svm-intercept", "lam": 10, "kappa": 1}, 1.9, 2),
        ({"learner": "logistic-intercept", "lam": 10, "kappa": 1}, 6.8, 7),  # ln 1000 is 6.9.
        ({"learner": "knn", "k": 3}, 0.9, 1),
    ],
)
def test_a_loss_bound_that_one_point_of_the_rarer_class_breaks_is_refused(given, refused, accepted):
    assert stabsym.solve("epsilon", m=1000, delta=0.05, M=accepted, **given).value > 0
    with pytest.raises(stabsym.InputError, match="can meet"):
        stabsym.solve("epsilon", m=1000, delta=0.05, M=refused, **given)


@pytest.mark.parametrize(("learner", "excepted"), [("svm-intercept", True), ("svm", False)])
def test_the_optimum_bounds_no_risk_where_the_model_is_zero_for_want_of_a_label(learner, excepted):
    found = stabsym.optimize(learner=learner, m=10_000, delta=0.05, kappa=1, norm=1)
    assert ("at most N, unless the sample has only one label" in " ".join(str(found).split())) == excepted


@pytest.mark.parametrize(("name", "loss"), [("ridge", "squared"), ("svm-intercept", "logistic")])
def test_a_copy_with_another_fit_inherits_no_theorem(name, loss):
    original = stabsym.catalogue().learners[name]
    copy = dataclasses.replace(original, name="copy", fit=stabsym.KernelMachine(loss, intercept=True))
    with pytest.raises(stabsym.InputError, match=f"the assumptions of {name}"):
        stabsym.derive(copy)
