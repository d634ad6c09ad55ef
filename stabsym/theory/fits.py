"""The algorithms that stabsym knows, as values that a learner gives for its `fit`.

Such a value says exactly what the learner does. So it brings the properties that bounds may require, and the
hard distributions that give floors; and `verify` can run it at any sample size, in high precision.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass

import sympy as sp

from stabsym.core.errors import InputError, unknown_name
from stabsym.theory.hard import distributions as hard
from stabsym.theory.hard.distributions import GapLaw
from stabsym.theory.kinds import Property
from stabsym.theory.quantities import L, T, eta, s, sigma


class KnownFit(ABC):
    """An algorithm that the falsifier can fit by itself, and the facts that hold of it."""

    @property
    @abstractmethod
    def parameters(self) -> tuple[sp.Symbol, ...]:
        """The quantities that it uses, besides m, λ, κ and B. Its learner must declare them."""

    @property
    def gap_laws(self) -> tuple[GapLaw, ...]:
        """The law of its gap on each hard distribution that is known for it."""
        return ()

    @property
    def properties(self) -> tuple[Property, ...]:
        return ()

    @property
    def is_random(self) -> bool:
        return False


_MACHINE_LAWS = {
    "squared": hard.of_least_squares,
    "hinge": hard.of_hinge_loss,
    "absolute": hard.of_absolute_loss,
    "logistic": hard.of_logistic_loss,
}
_INTERCEPT_LAWS: dict[str, Callable[[], tuple[GapLaw, ...]]] = {
    "squared": hard.of_least_squares_with_intercept,
    "hinge": hard.of_hinge_loss_with_intercept,
}
"""An intercept changes the fit on every hard distribution, so none of those above carries over."""


@dataclass(frozen=True)
class KernelMachine(KnownFit):
    """A learner's `fit`: the exact minimiser of the mean loss plus λ‖f‖², with any kernel.

    The kernel has k(x, x) ≤ κ². Labels lie in [−B, B], or are ±1 for the hinge and logistic losses.

    Args:
        loss: "squared", "hinge", "absolute" or "logistic". The last three are multiplied by `sigma`, which
            the learner must have among its parameters.
        intercept: Whether the model is f + b, where the constant b is fitted too and is not penalised.

    Raises:
        InputError: If the loss is none of those, or `intercept` is not True or False.

    Example:
        >>> mine = stabsym.Learner("mine", replace_one="4*M*kappa^2/(m*lambda)", fit=KernelMachine("squared"))
        >>> given = {"epsilon": 0.1, "delta": 0.05, "lam": 0.1, "kappa": 1, "M": 1}
        >>> stabsym.solve("m", learner=mine, bound="ridge-local", **given).value
        467
    """

    loss: str
    _: KW_ONLY
    intercept: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.loss, str) or self.loss not in _MACHINE_LAWS:
            raise unknown_name("loss", str(self.loss), _MACHINE_LAWS)
        if not isinstance(self.intercept, bool):
            raise InputError(f"intercept is {self.intercept!r}. Give True or False.")

    @property
    def parameters(self) -> tuple[sp.Symbol, ...]:
        return () if self.loss == "squared" else (sigma,)

    @property
    def gap_laws(self) -> tuple[GapLaw, ...]:
        return (_INTERCEPT_LAWS if self.intercept else _MACHINE_LAWS).get(self.loss, tuple)()

    @property
    def properties(self) -> tuple[Property, ...]:
        objective, squares = (
            (Property.INTERCEPT, Property.LEAST_SQUARES_INTERCEPT)
            if self.intercept
            else (Property.REGULARISED, Property.LEAST_SQUARES)
        )
        return objective, Property.CONVEX, *([squares] if self.loss == "squared" else [])


@dataclass(frozen=True)
class Descent(KnownFit):
    """A learner's `fit`: T steps of gradient descent of size η, on a convex, L-Lipschitz and s-smooth loss.

    The learner must have `L`, `s`, `eta` and `T` among its parameters. `verify` runs it on Huber's loss.

    Args:
        batches: "full", or "random" for one point a step. Then only the mean loss over the runs is stable.
        kernel: Whether it predicts with features of norm at most κ, and its loss has the slope `sigma` in
            the prediction. That parameter then takes the place of `L`.

    Raises:
        InputError: If `batches` is neither of those.

    Example:
        >>> steps = [stabsym.Quantity(name, "as for sgd") for name in ("L", "s", "eta", "T")]
        >>> hasty = stabsym.Learner("hasty", replace_one="L^2*eta*T/m", parameters=steps, fit=Descent())
        >>> stabsym.verify("beta", learner=hasty, examples=5).claims[0].verdict
        'refuted'
    """

    _: KW_ONLY
    batches: str = "full"
    kernel: bool = False

    def __post_init__(self) -> None:
        if self.batches not in ("full", "random"):
            raise unknown_name("value of batches", str(self.batches), ("full", "random"))

    @property
    def parameters(self) -> tuple[sp.Symbol, ...]:
        return sigma if self.kernel else L, s, eta, T

    @property
    def gap_laws(self) -> tuple[GapLaw, ...]:
        if self.is_random:
            return () if self.kernel else hard.of_stochastic_descent()
        return hard.of_descent(self.kernel)

    @property
    def is_random(self) -> bool:
        return self.batches == "random"
