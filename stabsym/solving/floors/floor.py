"""A floor, and the failure that shows it."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from stabsym.core.numbers import DOWN, rounded, written
from stabsym.core.sentences import joined, marked

LARGEST_SIZE = 10**12
"""The search is in doubles, whose binomial quantiles can be trusted up to here."""
_CLOUDS = marked(
    "A point has type 1 with probability $p$, and otherwise type 0. Each type draws its input from a cloud "
    "of its own, made of equally likely orthonormal vectors."
)


@dataclass(frozen=True)
class HardCase:
    """On this distribution, with `m` points, the gap exceeds ε with at least this `probability`, above δ."""

    m: int
    distribution: str
    description: str
    parameters: dict[str, Fraction]
    """p, and whatever else the description names."""
    cloud: int
    probability: Fraction
    counts: tuple[int, int]
    """The least and the largest number of type-1 points at which the failure was confirmed."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "m": self.m,
            "distribution": self.distribution,
            "description": f"{_CLOUDS} {self.description}",
            "parameters": {name: written(value) for name, value in self.parameters.items()},
            "cloud": self._cloud,
            "probability": written(self.probability),
            "counts": list(self.counts),
        }

    def __str__(self) -> str:
        values = ", ".join(f"${name} = {written(value)}$" for name, value in self.parameters.items())
        failure = marked(
            f"With {values} and ${self._cloud}$ vectors in a cloud, the gap exceeds $ε$ with "
            f"probability at least {written(self.probability)}, as interval arithmetic confirms."
        )
        return joined([_CLOUDS, self.description, failure])

    @property
    def _cloud(self) -> str:
        return f"1e{len(str(self.cloud)) - 1}"


@dataclass(frozen=True)
class Floor:
    """No valid bound holds for good from a sample size below `value`."""

    witness: HardCase

    @property
    def value(self) -> int:
        return self.witness.m + 1

    def to_dict(self) -> dict[str, Any]:
        return {"value": self.value, "witness": self.witness.to_dict()}

    def beside(self, enough: int | None) -> str:
        """Compare the floor, in words, with the size from which the best bound holds for good, if any."""
        failing = f"with {self.witness.m:,} the promise fails on the distribution below"
        if enough is not None and enough < self.value:
            return f"This answer is false: {failing}. Check the formulas that are cited or unchecked."
        if self.witness.m == LARGEST_SIZE:
            return f"Even {failing}. The search ends there."
        if enough is None:
            return f"No bound can hold for good from fewer than {self.value:,} points: {failing}."
        ratio = rounded(Fraction(enough, self.value), 2)
        band = f"The floor is {self.value:,}, and the answer {ratio:f} times that."
        return f"{enough:,} are enough; {failing}. {band}"


def shortest_above(probability: Fraction, delta: Fraction) -> Fraction:
    """Round a probability down to as few digits as still show that it is above δ."""
    shorter = (Fraction(rounded(probability, digits, DOWN)) for digits in range(3, 60))
    return next((each for each in shorter if each > delta), probability)
