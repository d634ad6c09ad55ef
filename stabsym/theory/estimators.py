"""Reading a scikit-learn estimator as the learner that it is, or refusing the setting that makes it none.

`Ridge` and `KernelRidge` minimise Σ loss + alpha·‖w‖², and the others C·Σ loss + ‖w‖²/2. Ours minimise the
mean loss plus λ‖w‖². So alpha = mλ, and C = 1/(2mλ). scikit-learn is slow to load, so it is imported only
once an estimator has been given.
"""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from numbers import Real
from reprlib import repr as shortened
from typing import Any, Protocol, runtime_checkable

import sympy as sp

from stabsym.core.errors import InputError
from stabsym.core.numbers import exact, written
from stabsym.core.sentences import marked
from stabsym.theory.lemmas.geometry import INTERCEPT
from stabsym.theory.quantities import Quantity, alpha, kappa, lam, m, sigma
from stabsym.theory.records import Bound, Learner


@runtime_checkable
class ScikitEstimator(Protocol):
    def get_params(self, deep: bool = True) -> dict[str, Any]: ...


LearnerChoice = str | Learner | ScikitEstimator
"""What `learner=` takes."""

_INPUT_NORM = sp.Symbol("kappa_x", positive=True)
_LOSSES = {
    "ridge": "the squared error of predict",
    "svr": "the ε-insensitive loss of predict",
    "svm": "the hinge loss of decision_function",
    "squared-hinge": "the squared hinge loss of decision_function",
    "logistic": "the log loss of predict_proba",
}
_LEARNERS = {
    "Ridge": "ridge",
    "KernelRidge": "ridge",
    "LogisticRegression": "logistic",
    "SVC": "svm",
    "SVR": "svr",
    "LinearSVC": "svm",
}
_UNSET = "deprecated"
"""What scikit-learn holds in a parameter that is on its way out, until a user sets it."""
_SETTINGS = {
    ("alpha", True): (m * lam, "mλ"),
    ("alpha", False): (2 * m * lam, "2mλ"),  # LogisticRegression from scikit-learn 1.10, where it is 1/C.
    ("C", False): (1 / (2 * m * lam), "1/(2mλ)"),
}
"""By the penalty's name and whether the loss is squared, its value as a formula and as text."""
_READ = {"alpha", "C", "fit_intercept", "intercept_scaling", "kernel", "gamma", "degree", "coef0"}
_READ |= {"max_iter", "tol"}
_HARMLESS = {
    # These change how the minimiser is found, and not what it is.
    *("cache_size", "copy_X", "dual", "n_jobs", "random_state", "shrinking", "verbose", "warm_start"),
    # These act only on three classes or more, on SVC's own predict_proba, or on a kernel that is refused.
    *("break_ties", "decision_function_shape", "probability", "kernel_params"),
    "epsilon",  # The theorems hold for a tube of any width.
}
_DIRECT = ("svd", "cholesky")
_ITERATIVE = (
    "auto",
    "lsqr",
    "sparse_cg",
    "sag",
    "saga",
    "lbfgs",
    "liblinear",
    "newton-cg",
    "newton-cholesky",
)
_NOT_SQUARE = "The theorems need the penalty ‖w‖²."
_CHOICES: dict[str, tuple[tuple[object, ...], str]] = {
    "class_weight": ((None,), "The theorems weigh every row alike."),
    "penalty": (("l2", _UNSET), _NOT_SQUARE),
    "l1_ratio": ((0, None), _NOT_SQUARE),
    "positive": ((False,), "The theorems leave the weights free."),
    "multi_class": (("ovr", "auto", _UNSET), "It minimises another objective, even on two classes."),
    "loss": (("squared_hinge", "hinge"), "stabsym does not know that loss."),
    "solver": ((*_DIRECT, *_ITERATIVE), "stabsym does not know what that solver minimises."),
}
"""The values of a parameter that are covered, and why no other is."""
_UNIT_KERNELS = ("rbf", "laplacian", "chi2", "cosine")
"""They are positive semidefinite, and k(x, x) reaches 1 and no more."""
_ANY_MODEL = "For any model, certify(table, target, estimator=…) bounds the risk on your own rows."


@dataclass(frozen=True)
class Estimator:
    """What a scikit-learn estimator says about a question."""

    name: str
    learner: str | Learner
    key: str
    """The parameter that sets its penalty, as `set_params` takes it."""
    penalty: Fraction
    """That parameter's own value."""
    setting: sp.Expr
    """The value that it must have, in m and λ."""
    kernel: "_Kernel"
    constant_feature: Fraction
    """The feature that it appends for an intercept that is penalised, or else 0."""
    assumptions: tuple[str, ...]

    @property
    def bound_on_kernel(self) -> Quantity:
        """What a user's κ bounds: the kernel alone. Beside a constant feature, the learner's κ is larger."""
        return Quantity(_INPUT_NORM if self.constant_feature else kappa, self.kernel.meaning)

    @property
    def schedules(self) -> dict[str, sp.Expr]:
        widened = sp.sqrt(_INPUT_NORM**2 + sp.Rational(self.constant_feature) ** 2)
        return {kappa.name: widened} if self.constant_feature else {}

    @property
    def conditions(self) -> list[sp.Rel]:
        """What the kernel itself says of κ."""
        symbol, kernel = self.bound_on_kernel.symbol, self.kernel
        if kernel.is_unit:
            return [sp.Ge(symbol, 1)]
        if kernel.reached:
            return [sp.Ge(symbol**2, kernel.reached)]
        return [sp.Gt(symbol**2, kernel.at_zero)] if kernel.at_zero else []

    def require_suited(self, bounds: Iterable[Bound]) -> None:
        """Refuse a bound for a free intercept, if this estimator only seems to have one."""
        for bound in bounds:
            if self.constant_feature and INTERCEPT in bound.requires:
                raise InputError(
                    f"{bound.name} is for an intercept that is not penalised, and this {self.name} penalises "
                    "its own, as liblinear does. Use SVC(kernel='linear'), or LogisticRegression with its "
                    "default solver."
                )

    def own_name(self, name: str) -> str:
        """Return the name that a user's quantity has in a question about this estimator."""
        return self.bound_on_kernel.name if name == kappa.name else name

    def supplies(self, stated: Collection[str], learner: Learner) -> dict[sp.Symbol, Fraction]:
        """Return the values that it gives, where the quantities `stated` are given or unknown."""
        values = {each.symbol: Fraction(1) for each in learner.parameters if each.symbol == sigma}
        if values and sigma.name in stated:
            raise InputError(f"{self.name} does not scale its loss, so sigma is 1. Leave it out.")
        if not {lam.name, alpha.name} & set(stated):
            factor, power = self.setting.xreplace({lam: alpha / m}).as_coeff_exponent(alpha)
            values[alpha] = (self.penalty / Fraction(factor.p, factor.q)) ** int(power)
        if self.kernel.is_unit and self.bound_on_kernel.name not in stated:
            values[self.bound_on_kernel.symbol] = Fraction(1)
        return values


@dataclass(frozen=True)
class _Kernel:
    meaning: str
    """What κ is, in words that follow "kappa is"."""
    is_unit: bool = False
    """Whether the least κ is known to be 1."""
    at_zero: sp.Expr = sp.S.Zero
    """A value that k(x, x) exceeds at every input but 0."""
    reached: sp.Expr = sp.S.Zero
    """A value that k(x, x) can reach, after the pipeline's other steps."""


def read_estimator(choice: object) -> Estimator | None:
    """Read an estimator, alone or at the end of a pipeline. Return None for any other choice of learner."""
    if not isinstance(choice, ScikitEstimator):
        return None
    if isinstance(choice, type):
        raise InputError(f"The learner is the class {choice.__name__}. Give one: {choice.__name__}().")
    model, prefix, steps = _unwrapped(choice)
    name, params = _covered_name(model), model.get_params(deep=False)
    _require_covered_choices(name, params)
    _require_convergence(model, params)
    _require_one_output(model)
    keyword = "alpha" if params.get("C", _UNSET) == _UNSET else "C"
    setting, spelt = _SETTINGS[keyword, _LEARNERS[name] == "ridge"]
    penalty = _number(name, params, keyword, "The theorems need one finite penalty above 0.")
    # liblinear has no free intercept. It appends a constant feature, whose weight is penalised like the rest.
    has_intercept = params.get("fit_intercept", name != "KernelRidge")
    is_penalised = has_intercept and (name == "LinearSVC" or params.get("solver") == "liblinear")
    if params.get("intercept_scaling", _UNSET) == _UNSET:
        params["intercept_scaling"] = 1
    scaling = _number(name, params, "intercept_scaling", "It is a feature.") if is_penalised else Fraction(0)
    family = "squared-hinge" if params.get("loss") == "squared_hinge" else _LEARNERS[name]
    learner = f"{family}-intercept" if has_intercept and not is_penalised else family
    kernel = _kernel(name, params, steps)
    return Estimator(
        name,
        _squared_hinge() if family == "squared-hinge" else learner,
        prefix + keyword,
        penalty,
        setting,
        kernel,
        scaling,
        (*_assumptions(name, family, keyword, spelt, steps), _meaning_of_kappa(kernel, scaling)),
    )


@cache
def _squared_hinge() -> Learner:
    from stabsym.theory.minimiser.learner import Minimiser  # It loads Z3.

    title = "the support vector classifier with the squared hinge loss"
    return Minimiser("squared-hinge", "max(0, 1 - y*p)^2", labels="signs", title=title)


def _assumptions(name: str, family: str, keyword: str, setting: str, steps: list[Any]) -> Iterator[str]:
    from sklearn.frozen import FrozenEstimator

    yield marked(
        "{name} is fitted with {keyword} = ${setting}$ and no sample weights, {labels}.",
        name=name,
        keyword=keyword,
        setting=setting,
        labels="to one target" if family in ("ridge", "svr") else marked("to two classes, read as $±1$"),
    )
    yield (
        "Its solver reaches the exact minimiser. One that stops at tol only comes near, so keep tol small, "
        "and heed any ConvergenceWarning."
    )
    yield f"Unless the answer names another, the gap is in its own loss: {_LOSSES[family]}."
    if steps:
        yield f"An input is a row as it reaches {name}, after the pipeline's other steps."
    if any(isinstance(step, FrozenEstimator) for step in steps):
        yield "Each frozen step was fitted without the training rows, and maps each row on its own."


def _meaning_of_kappa(kernel: _Kernel, scaling: Fraction) -> str:
    if not scaling:
        return marked("Here $κ$ is {meaning}.", meaning=kernel.meaning)
    return marked(
        "Its intercept is the penalised weight of a constant feature of {size}. So it counts as a model with "
        "no intercept, and $κ²$ bounds $‖x‖² + {square}$.",
        size=written(scaling),
        square=written(scaling**2),
    )


def _unwrapped(model: Any) -> tuple[Any, str, list[Any]]:
    """Return a pipeline's last step, the prefix of its parameters, and the steps before it."""
    from sklearn.frozen import FrozenEstimator
    from sklearn.pipeline import Pipeline
    from sklearn.preprocessing import Normalizer, PolynomialFeatures

    prefix, steps = "", []
    while type(model) is Pipeline and model.steps:
        *earlier, (last, model) = model.steps
        prefix += f"{last}__"
        steps += [step for _, step in earlier if step not in (None, "passthrough")]
    for step in steps:
        if type(step) not in (FrozenEstimator, Normalizer, PolynomialFeatures):
            raise InputError(
                f"The pipeline's {type(step).__name__} may learn from the training rows. Then one row moves "
                "every input, which no theorem here allows. Use a map that is fixed in advance, or fit the "
                "step on other rows and wrap it in sklearn.frozen.FrozenEstimator."
            )
    return model, prefix, steps


def _squared_norm(steps: list[Any]) -> tuple[int, bool]:
    """Return a value that ‖x‖² can reach after these steps, and whether it is known to be the most."""
    from sklearn.preprocessing import Normalizer, PolynomialFeatures

    square, is_most = 0, False
    for step in steps:
        if type(step) is Normalizer:
            square, is_most = 1, step.norm != "max"
        elif type(step) is PolynomialFeatures:
            # The monomials of degree k have squares that add up to at most ‖x‖^(2k), and on an axis to that.
            low, high = step.degree if isinstance(step.degree, tuple | list) else (1, step.degree)
            square = step.include_bias + sum(square**k for k in range(max(low, 1), high + 1))
        else:
            square, is_most = 0, False
    return square, is_most


def _covered_name(model: Any) -> str:
    from sklearn.kernel_ridge import KernelRidge
    from sklearn.linear_model import LogisticRegression, Ridge
    from sklearn.svm import SVC, SVR, LinearSVC

    covered, name = (Ridge, KernelRidge, LogisticRegression, SVC, SVR, LinearSVC), type(model).__name__
    if type(model) in covered:
        return name
    choices = f"Give one of scikit-learn's {', '.join(_LEARNERS)}"
    if hasattr(model, "cv"):
        raise InputError(
            f"{name} tunes itself on the training rows, and the theorems need every setting fixed before. "
            f"{choices}, with settings that were chosen on other rows. {_ANY_MODEL}"
        )
    for parent in (each.__name__ for each in covered if isinstance(model, each)):
        raise InputError(f"{name} is a subclass of {parent}, and may fit otherwise. Give a {parent} itself.")
    raise InputError(f"stabsym has no theorem for {name}. {choices}. {_ANY_MODEL}")


def _refusal(name: str, params: Mapping[str, Any], key: str, why: str, cure: str) -> InputError:
    return InputError(f"{name} has {key}={shortened(params[key])}. {why} {cure}")


def _number(name: str, params: Mapping[str, Any], key: str, why: str, zero: bool = False) -> Fraction:
    """Read a parameter that must be one finite number: above 0, or with `zero` also 0."""
    value = params[key]
    if isinstance(value, Real) and 0 <= float(value) < math.inf and (zero or value):
        return exact(value, key)
    raise _refusal(name, params, key, why, f"Set {key} to a number {'of 0 or more' if zero else 'above 0'}.")


def _require_covered_choices(name: str, params: Mapping[str, Any]) -> None:
    for key in sorted(params.keys() - _READ - _HARMLESS):
        if key not in _CHOICES:
            why = "stabsym does not know that parameter, which may change the fit."
            raise _refusal(name, params, key, why, "Name the learner instead, if you know it.")
        allowed, why = _CHOICES[key]
        if params[key] not in allowed:
            cure = "Use the default." if key == "solver" else f"Set {key}={allowed[0]!r}."
            raise _refusal(name, params, key, why, cure)


def _require_convergence(model: Any, params: Mapping[str, Any]) -> None:
    """Refuse a solver that is told to stop sooner than by default, or that did stop at its cap."""
    name, usual = type(model).__name__, type(model)().get_params()
    why = "The theorems are about the exact minimiser, and it may stop short of that."
    if getattr(model, "_skl_callbacks", None):
        raise InputError(f"{name} has callbacks. {why} Remove them with set_callbacks().")
    if "tol" not in params or params.get("solver") in _DIRECT:
        return
    if _number(name, params, "tol", why, zero=True) > exact(usual["tol"], "tol"):
        raise _refusal(name, params, "tol", why, f"Set tol={usual['tol']}, or less.")
    if params["max_iter"] in (None, -1):
        return
    if usual["max_iter"] == -1:
        raise _refusal(name, params, "max_iter", why, "Set max_iter=-1.")
    cap, least = _number(name, params, "max_iter", why), usual["max_iter"] or 1000  # Ridge's, for sag.
    if cap < least:
        raise _refusal(name, params, "max_iter", why, f"Set max_iter={least}, or more.")
    taken = getattr(model, "n_iter_", None)
    if taken is not None and max(getattr(taken, "flat", [taken])) >= cap:
        raise _refusal(name, params, "max_iter", "Its last fit stopped there, unconverged.", "Raise it.")


def _require_one_output(model: Any) -> None:
    """Refuse an estimator whose last fit shows that its problem has several outputs."""
    name = type(model).__name__
    if (classes := len(getattr(model, "classes_", ()))) > 2:
        raise InputError(
            f"{name} was fitted to {classes} classes, and the theorems are for two. Ask about one class "
            f"against the rest. {_ANY_MODEL}"
        )
    weights = vars(model).get("dual_coef_" if name == "KernelRidge" else "coef_")
    if weights is not None and weights.ndim > 1 and (targets := weights.shape[name == "KernelRidge"]) > 1:
        raise InputError(f"{name} was fitted to {targets} targets. Ask about one target at a time.")


def _kernel(name: str, params: Mapping[str, Any], steps: list[Any]) -> _Kernel:
    kernel, (square, is_most) = params.get("kernel", "linear"), _squared_norm(steps)
    after = ", after the pipeline's other steps" * bool(steps)
    if kernel == "linear":
        meaning = marked("a bound on $‖x‖$ for every input{after}", after=after)
        return _Kernel(meaning, is_unit=is_most and square == 1, reached=sp.Integer(square))
    if kernel in ("sigmoid", "additive_chi2"):
        why = "That kernel is not positive semidefinite, so the penalty is no norm."
        raise _refusal(name, params, "kernel", why, "Use 'rbf', 'poly' or 'linear'.")
    if kernel not in (*_UNIT_KERNELS, "poly", "polynomial"):
        learner = _LEARNERS[name] + "-intercept" * (name != "KernelRidge")
        why = "stabsym cannot tell that this kernel is positive semidefinite, and fixed in advance."
        raise _refusal(name, params, "kernel", why, f"If it is, give learner={learner!r} with its kappa.")
    if kernel != "cosine" and params["gamma"] not in ("auto", None):  # Those two mean 1/(number of columns).
        if params["gamma"] == "scale":
            why = "That takes the kernel from the variance of the training rows, so one row moves it."
            raise _refusal(name, params, "gamma", why, "Set gamma to a number, or to 'auto'.")
        _number(name, params, "gamma", "Any other kernel is not positive semidefinite.", zero=True)
    if kernel in _UNIT_KERNELS:
        return _Kernel(marked("the kernel bound, which is 1 for {kernel}", kernel=kernel), is_unit=True)
    why = "A polynomial kernel need not be positive semidefinite with that."
    offset, degree = (_number(name, params, key, why, zero=True) for key in ("coef0", "degree"))
    if degree.denominator != 1 or not 1 <= degree <= 100:
        raise _refusal(name, params, "degree", why, "Set degree to a whole number from 1 to 100.")
    meaning = marked(
        "the kernel bound: $(γ‖x‖² + {offset})^{degree} ≤ κ²$ for every input{after}",
        after=after,
        offset=written(offset),
        degree=degree,
    )
    gamma = 0 if params["gamma"] in ("auto", None) else exact(params["gamma"], "gamma")
    at_zero, reached = (sp.Rational(each + offset) ** int(degree) for each in (0, gamma * square))
    return _Kernel(meaning, at_zero=at_zero, reached=reached if gamma * square else sp.S.Zero)
