"""Kinds of stability and of gap, and properties of an algorithm. Each is a type, so that none mix."""

from dataclasses import dataclass
from enum import StrEnum
from typing import ClassVar

from stabsym.core.errors import InputError
from stabsym.core.sentences import marked


class Stability(StrEnum):
    """The values are the names of a Learner's fields."""

    REPLACE_ONE = "replace_one"
    REMOVE_ONE = "remove_one"
    MEAN_SQUARE = "mean_square"
    IN_EXPECTATION = "in_expectation"
    HYPOTHESIS = "hypothesis"
    POINTWISE = "pointwise"
    ON_AVERAGE = "on_average"

    @property
    def phrase(self) -> str:
        return {
            Stability.REPLACE_ONE: "replace-one uniform stability",
            Stability.REMOVE_ONE: "remove-one uniform stability",
            Stability.MEAN_SQUARE: "remove-one stability in mean square",
            Stability.IN_EXPECTATION: "replace-one stability in expectation",
            Stability.HYPOTHESIS: "hypothesis stability",
            Stability.POINTWISE: "pointwise stability",
            Stability.ON_AVERAGE: "stability on average",
        }[self]


class Gap(StrEnum):
    """What a bound bounds. Bounds on different gaps are never ranked together."""

    TRAINING = "training"
    LEAVE_ONE_OUT = "leave-one-out"
    AVERAGED = "averaged"
    EXPECTED = "expected"
    ERROR_RATE = "error-rate"

    @property
    def formula(self) -> str:
        """In LaTeX."""
        return {
            Gap.TRAINING: r"R(f_S) - R_m(f_S)",
            Gap.LEAVE_ONE_OUT: r"R(f_S) - R_{\mathrm{loo}}",
            Gap.AVERAGED: r"\mathbb{E}\,[R(f_S) - R_m(f_S) \mid S]",
            Gap.EXPECTED: r"\mathbb{E}\,[R(f_S) - R_m(f_S)]",
            Gap.ERROR_RATE: r"R_{\mathrm{err}}(f_S) - R_{\mathrm{ramp}}",
        }[self]

    @property
    def phrase(self) -> str:
        return {
            Gap.TRAINING: "risk − training error",
            Gap.LEAVE_ONE_OUT: "risk − leave-one-out error",
            Gap.AVERAGED: "the average, over the learner's randomness, of risk − training error",
            Gap.EXPECTED: "the mean of risk − training error",
            Gap.ERROR_RATE: "error rate − training ramp loss",
        }[self]


IMPLIED_BY: dict[Stability, list[tuple[Stability, ...]]] = {
    # A replacement is a removal and an insertion.
    Stability.REPLACE_ONE: [(Stability.REMOVE_ONE, Stability.REMOVE_ONE)],
    Stability.MEAN_SQUARE: [(Stability.REMOVE_ONE,)],
    Stability.IN_EXPECTATION: [(Stability.REPLACE_ONE,)],
    Stability.HYPOTHESIS: [(Stability.MEAN_SQUARE,)],
    Stability.POINTWISE: [(Stability.REMOVE_ONE,)],
    # Go by way of the fit without z_i. The point is fresh for the fit in which it was replaced.
    Stability.ON_AVERAGE: [(Stability.IN_EXPECTATION,), (Stability.HYPOTHESIS, Stability.POINTWISE)],
}
"""The ways to get each kind from others, the preferred one first. Their βs add up to its β."""
WEAKEST = frozenset({Stability.HYPOTHESIS, Stability.POINTWISE, Stability.ON_AVERAGE})
"""The kinds that limit only a first moment, over the sample."""
REMOVING = frozenset({Stability.REMOVE_ONE, Stability.MEAN_SQUARE, Stability.HYPOTHESIS, Stability.POINTWISE})
"""The kinds that compare a fit with one on a point fewer."""
OF_THE_MEAN = (Stability.IN_EXPECTATION, Stability.ON_AVERAGE)
"""The kinds in which changes of either sign can cancel, so that they say nothing of a single run."""


@dataclass(frozen=True)
class Property:
    """A fact about an algorithm, which a learner has and a bound may require.

    The built-in bounds use `Property.REGULARISED`, `Property.CONVEX` and `Property.LEAST_SQUARES`. With an
    intercept that is not penalised, `Property.INTERCEPT` and `Property.LEAST_SQUARES_INTERCEPT` take the
    places of the first and the last.

    Args:
        meaning: The fact, as a clause about the learner. Two properties that say the same are equal.

    Raises:
        InputError: If the meaning is no text.

    Example:
        >>> symmetric = Property("it ignores the order of its rows")
        >>> bound = stabsym.Bound("mine", "beta + M/sqrt(m*delta)", requires=symmetric)
        >>> learner = stabsym.Learner("mean", replace_one="M/m", properties=symmetric)
        >>> stabsym.solve("m", bound=bound, learner=learner, epsilon=0.1, delta=0.05, M=1).value
        2020
    """

    meaning: str
    REGULARISED: ClassVar["Property"]
    """The optimal λ rests on it."""
    CONVEX: ClassVar["Property"]
    LEAST_SQUARES: ClassVar["Property"]
    CLASSIFIER: ClassVar["Property"]
    INTERCEPT: ClassVar["Property"]
    LEAST_SQUARES_INTERCEPT: ClassVar["Property"]

    def __post_init__(self) -> None:
        if not isinstance(self.meaning, str) or not self.meaning.strip():
            raise InputError(f"A property is {self.meaning!r}. Give a Property, or its meaning as text.")

    def __str__(self) -> str:
        return self.meaning


Property.REGULARISED = Property("it minimises the mean loss plus λ‖f‖²")
Property.CONVEX = Property("its loss is convex in the prediction")
Property.LEAST_SQUARES = Property(marked("it minimises the mean squared error plus $λ‖f‖²$"))
Property.CLASSIFIER = Property(marked("it predicts labels of $±1$ by its sign"))
Property.INTERCEPT = Property(marked("it minimises the mean loss of $f + b$ plus $λ‖f‖²$, with $b$ free"))
Property.LEAST_SQUARES_INTERCEPT = Property(
    marked("it minimises the mean squared error of $f + b$ plus $λ‖f‖²$, with $b$ free")
)
