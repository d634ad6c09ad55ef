"""`learner=` a scikit-learn estimator: the learner is what it fits, and any other setting is refused."""

import json
import subprocess
import sys

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.ensemble import RandomForestRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV, Ridge, RidgeCV
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer, PolynomialFeatures, StandardScaler
from sklearn.svm import SVC, SVR, LinearSVC

import stabsym
from stabsym import InputError

TARGET = {"epsilon": 0.1, "delta": 0.05}
ROWS, WEIGHT = 14, 0.02
X = np.random.default_rng(0).uniform(0, 0.7, (ROWS, 2))
REAL = X @ [1.0, -0.6] + np.random.default_rng(1).uniform(0, 0.4, ROWS)
SIGNS = np.where(REAL > np.quantile(REAL, 0.35), 1.0, -1.0)
LINEAR, GAUSSIAN = X @ X.T, np.exp(-3 * cdist(X, X, "sqeuclidean"))
EXACTING = {"tol": 1e-10, "max_iter": 10**6}
BARE = {"fit_intercept": False}
RBF = KernelRidge(kernel="rbf")


def minimiser(loss, gram, y, has_intercept):
    """The predictions of the minimiser of the mean loss plus WEIGHT·‖f‖², by a general solver."""
    values, vectors = np.linalg.eigh(gram)
    features = (vectors * np.sqrt(abs(values)))[:, values > 1e-12]
    size = features.shape[1]

    def predicted(z):
        return features @ z[:size] + z[size] * has_intercept

    # Each row's loss is a variable, which must lie above these pieces.
    pieces = {
        "ridge": lambda f: [(f - y) ** 2],
        "svm": lambda f: [0 * f, 1 - y * f],
        "squared-hinge": lambda f: [np.maximum(0, 1 - y * f) ** 2],
        "svr": lambda f: [0 * f, f - y - 0.1, y - f - 0.1],
        "logistic": lambda f: [np.logaddexp(0, -y * f)],
    }[loss]
    found = minimize(
        lambda z: z[-ROWS:].mean() + WEIGHT * z[:size] @ z[:size],
        np.r_[np.zeros(size + 1), np.ones(ROWS)],
        constraints={"type": "ineq", "fun": lambda z: (z[-ROWS:] - np.array(pieces(predicted(z)))).ravel()},
        method="SLSQP",
        options={"ftol": 1e-13, "maxiter": 500},
    )
    return predicted(found.x)


FITS = [
    (Ridge(**BARE), LINEAR, "ridge"),
    (KernelRidge(kernel="rbf", gamma=3), GAUSSIAN, "ridge"),
    (LogisticRegression(**BARE, **EXACTING), LINEAR, "logistic"),
    (LogisticRegression(solver="liblinear", intercept_scaling=0.5, **EXACTING), LINEAR, "logistic"),
    (LogisticRegression(solver="liblinear", **EXACTING), LINEAR, "logistic"),
    (Ridge(), LINEAR, "ridge-intercept"),
    (LogisticRegression(**EXACTING), LINEAR, "logistic-intercept"),
    (LogisticRegression(solver="saga", random_state=0, **EXACTING), LINEAR, "logistic-intercept"),
    (SVC(gamma=3, tol=1e-9), GAUSSIAN, "svm-intercept"),
    (
        SVR(kernel="poly", gamma="auto", coef0=0.5, degree=2, tol=1e-9),
        (LINEAR / 2 + 0.5) ** 2,
        "svr-intercept",
    ),
    (LinearSVC(intercept_scaling=2, **EXACTING), LINEAR, "squared-hinge"),
    (LinearSVC(**BARE, **EXACTING), LINEAR, "squared-hinge"),
    (LinearSVC(loss="hinge", random_state=0, **EXACTING), LINEAR, "svm"),
]


@pytest.mark.parametrize(
    ("estimator", "gram", "name"), FITS, ids=lambda each: each if isinstance(each, str) else ""
)
def test_with_the_answers_penalty_the_estimator_fits_what_the_learner_does(estimator, gram, name):
    loss = name.removesuffix("-intercept")
    labels = {"B": 1} if loss in ("ridge", "svr") else {}
    found = stabsym.solve("epsilon", learner=estimator, m=ROWS, lam=WEIGHT, delta=0.05, kappa=1, **labels)
    assert found.learner.name == name
    # Whatever the answer's κ² has beyond the 1 that was given is a constant feature's square.
    constant = float(found.question.resolved(stabsym.symbols("kappa") ** 2).subs(found.values)) - 1
    y = REAL if labels else SIGNS
    fitted = clone(estimator).set_params(**found.params).fit(X, y)
    predictions = getattr(fitted, "decision_function", fitted.predict)(X)
    assert predictions == pytest.approx(minimiser(loss, gram + constant, y, name != loss), abs=1e-4)


@pytest.mark.parametrize(("estimator", "alpha"), [(Ridge(**BARE), 1), (LogisticRegression(**BARE), 0.5)])
def test_a_default_penalty_is_read_under_whichever_name_it_has(estimator, alpha):
    given = {"m": 10**4, "delta": 0.05, "kappa": 1, "M": 1, "bound": "midpoint"}
    found = stabsym.solve("epsilon", learner=estimator, **given)
    assert found.value == stabsym.solve("epsilon", learner=found.learner, alpha=alpha, **given).value


def test_its_own_penalty_fixes_alpha():
    given = {"m": 10**4, "delta": 0.05, "kappa": 1}
    found = stabsym.solve("epsilon", learner=LogisticRegression(C=0.001, **BARE), **given)
    assert found.value == stabsym.solve("epsilon", learner="logistic", alpha=500, **given).value
    assert found.params == {"C": 0.001}
    assert "does not vanish" in str(found) and "certify --plan" in str(found)


@pytest.mark.parametrize(("unknown", "size"), [("m", {}), ("delta", {"m": 10**4}), ("delta", {"m": 20})])
def test_the_lambda_that_it_advises_reaches_the_target(unknown, size):
    given = {name: value for name, value in TARGET.items() if name != unknown}
    missed = stabsym.solve(unknown, learner=RBF, M=1, bound="ridge-local", **given, **size)
    (advice,) = (note.replace(",", "").split() for note in missed.notes if note.startswith("lam="))
    weight, rows, alpha = advice[0].removeprefix("lam="), int(advice[-3]), float(advice[-1][6:-1])
    assert alpha == pytest.approx(rows * float(weight))
    assert (rows == size.get("m")) == (size == {"m": 10**4})
    gap = stabsym.solve("epsilon", m=rows, lam=weight, delta=0.05, kappa=1, M=1, bound="ridge-local")
    assert 0.099 < gap.value <= 0.1


def test_every_form_of_answer_gives_the_penalty():
    model, given = LinearSVC(loss="hinge", **BARE), {"kappa": 1, "bound": "mcdiarmid", "delta": 0.05}
    found = stabsym.solve("m", learner=model, lam=0.1, epsilon=0.1, **given)
    C = 5 / found.value
    assert found.params == json.loads(json.dumps(found.to_dict()))["params"] == {"C": pytest.approx(C)}
    assert f"C={C!r}" in str(found) and f"C={C!r}" in stabsym.latex(found).replace(r"\stabsymbreak{}", "")

    best = stabsym.optimize(learner=model, norm=1, m=10**6, **given)
    assert best.params["C"] == pytest.approx(1 / (2e6 * best.value))

    sizes = stabsym.solve("m", learner=model, lam=[[0.1], [1]], epsilon=[0.1, 0.2], **given)
    assert sizes.params["C"] == pytest.approx(1 / (2 * sizes.value * [[0.1], [1]]))
    weights = stabsym.solve("lambda", learner=model, m=[10, 10**6], epsilon=0.1, **given)
    assert weights.params["C"] == pytest.approx([np.nan, 1 / (2e6 * weights.value[1])], nan_ok=True)
    fixed = stabsym.solve("epsilon", learner=model, m=[10, 100], **given)
    assert fixed.params["C"].tolist() == [1, 1] and "does not vanish" in repr(fixed)


def test_a_penalised_intercept_widens_kappa_whichever_is_the_unknown():
    model = LinearSVC(loss="hinge", intercept_scaling=4)
    given = {"lam": 1, "bound": "mcdiarmid", **TARGET}
    size = stabsym.solve("m", learner="svm", kappa=5, **given).value
    assert stabsym.solve("m", learner=model, kappa=3, **given).value == size
    assert stabsym.solve("m", learner=model, kappa=[3, 3], **given).value.tolist() == [size, size]
    assert stabsym.solve("kappa", learner=model, m=size, **given).value == pytest.approx(3, rel=1e-4)


def test_the_other_functions_take_an_estimator():
    model = KernelRidge(kernel="laplacian", alpha=8)
    assert stabsym.formula("epsilon", bound="expectation", learner=model).expression == (
        stabsym.symbols("M") / 2
    )
    assert stabsym.derive(model).stability == stabsym.derive("ridge").stability
    assert stabsym.rates(learner=model, bound="eq9").rates == stabsym.rates(bound="eq9").rates
    checked = stabsym.verify("eq8", learner=model, examples=2)
    assert checked.passed and "ridge" in checked.command


def test_a_pipeline_of_fixed_steps_is_its_last_step():
    model = make_pipeline(FrozenEstimator(StandardScaler().fit(X)), Normalizer(), Ridge(**BARE))
    given = {"lam": 0.1, "M": 1, "bound": "eq9", **TARGET}
    found = stabsym.solve("m", learner=model, **given)
    assert found.value == stabsym.solve("m", kappa=1, **given).value
    assert model.set_params(**found.params)[-1].alpha == pytest.approx(found.value / 10)


class Mine(Ridge):
    pass


def stopped_early():
    model = LogisticRegression().fit(X, SIGNS)
    model.n_iter_[:] = model.max_iter
    return model


REFUSED = [
    (LogisticRegression(class_weight="balanced"), "class_weight='balanced'.*class_weight=None"),
    (SVC(kernel="linear", class_weight={1: 2}), "class_weight"),
    (SVC(), "gamma='scale'.*a number"),
    (SVR(kernel="poly"), "gamma='scale'"),
    (KernelRidge(kernel="rbf", gamma=-1), "gamma=-1"),
    (SVC(kernel="sigmoid", gamma=1), "'sigmoid'.*not positive"),
    (KernelRidge(kernel="additive_chi2"), "not positive"),
    (SVC(kernel="poly", gamma=1, coef0=-1), "coef0=-1"),
    (KernelRidge(kernel="poly", degree=2.5), "degree=2.5"),
    (SVC(kernel="precomputed"), "learner='svm-intercept'"),
    (KernelRidge(kernel=np.dot), "learner='ridge'"),
    (LogisticRegression(l1_ratio=0.5, solver="saga"), "l1_ratio=0.5"),
    (LinearSVC(penalty="l1"), "penalty='l1'.*penalty='l2'"),
    (LinearSVC(multi_class="crammer_singer"), "crammer_singer"),
    (LinearSVC(intercept_scaling=0), "intercept_scaling=0"),
    (LogisticRegression(C=np.inf), "C=inf"),
    (LogisticRegression(solver="new"), "solver='new'"),
    (Ridge(alpha=0), "alpha=0"),
    (Ridge(alpha=[1, 2]), r"alpha=\[1, 2\]"),
    (Ridge(positive=True), "positive=False"),
    (Ridge(solver="sag", max_iter=5), "max_iter=5"),
    (LogisticRegression(max_iter=5), "max_iter=100"),
    (SVC(kernel="linear", max_iter=10**4), "max_iter=-1"),
    (LinearSVC(tol=0.1), "tol=0.1"),
    (stopped_early(), "unconverged"),
    (LogisticRegression().fit(X, np.arange(ROWS) % 3), "3 classes"),
    (Ridge().fit(X, X), "2 targets"),
    (KernelRidge().fit(X, X), "2 targets"),
    (make_pipeline(StandardScaler(), Ridge()), "StandardScaler.*FrozenEstimator"),
    (make_pipeline(Normalizer(), make_pipeline(FunctionTransformer(), Ridge())), "FunctionTransformer"),
    (RidgeCV(), "tunes itself"),
    (LogisticRegressionCV(), "tunes itself"),
    (GridSearchCV(Ridge(), {"alpha": [1]}), "tunes itself"),
    (Mine(), "subclass of Ridge"),
    (RandomForestRegressor(), "no theorem for RandomForestRegressor"),
    (Ridge, r"Ridge\(\)"),
]


@pytest.mark.parametrize(("estimator", "words"), REFUSED, ids=[words for _, words in REFUSED])
def test_a_setting_that_voids_the_theorem_is_refused_by_name(estimator, words):
    with pytest.raises(InputError, match=words):
        stabsym.solve("m", learner=estimator, lam=0.1, kappa=1, M=1, **TARGET)


def test_a_parameter_of_a_later_release_is_refused(monkeypatch):
    usual = Ridge().get_params()
    monkeypatch.setattr(Ridge, "get_params", lambda self, deep=True: usual | {"dropout": 0.5})
    with pytest.raises(InputError, match="dropout"):
        stabsym.derive(Ridge())


@pytest.mark.parametrize(
    ("estimator", "given", "words"),
    [
        (Ridge(**BARE), {}, "Missing kappa=.*‖x‖"),
        (LinearSVC(loss="hinge"), {}, "Missing kappa=.*‖x‖"),
        (make_pipeline(Normalizer(norm="max"), Ridge(**BARE)), {}, "Missing kappa="),
        (KernelRidge(kernel="poly"), {}, "Missing kappa="),
        (KernelRidge(kernel="poly", coef0=2), {"kappa": 2}, "kappa.2 > 8"),
        (RBF, {"kappa": 0.5}, "kappa >= 1"),
        (RBF, {"kappa": [1, 0.5]}, "kappa >= 1"),
        (LinearSVC(loss="hinge"), {"kappa": 1, "sigma": 2}, "sigma is 1"),
    ],
)
def test_kappa_is_asked_for_or_held_to_the_kernel(estimator, given, words):
    with pytest.raises(InputError, match=words):
        stabsym.solve("m", learner=estimator, lam=0.1, M=1, **TARGET, **given)


def test_a_plain_question_does_not_load_scikit_learn():
    question = "stabsym.solve('m', learner='svm', bound='eq4', epsilon=0.1, delta=0.05, lam=1, kappa=1)"
    program = f"import stabsym, sys; str({question}); sys.exit('sklearn' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(
    ("steps", "least"),
    [
        ((Normalizer(), SVC(kernel="poly", gamma=10, degree=3)), 1000),
        ((Normalizer(), SVC(kernel="poly", gamma=1, coef0=1, degree=3)), 8),
        ((Normalizer(), PolynomialFeatures(3), SVC(kernel="linear")), 4),
        ((PolynomialFeatures(3), SVC(kernel="linear")), 1),
        ((Normalizer("max"), SVC(kernel="linear")), 1),
    ],
)
def test_a_kappa_that_the_pipeline_exceeds_is_refused(steps, least):
    given = {"learner": make_pipeline(*steps), "m": 10**6, "delta": 0.05, "lam": 1}
    assert stabsym.solve("epsilon", kappa=least**0.5 * 1.001, **given).value > 0
    with pytest.raises(stabsym.InputError, match="kernel"):
        stabsym.solve("epsilon", kappa=least**0.5 * 0.999, **given)
