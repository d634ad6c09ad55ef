"""The algorithms that stabsym can fit by itself."""

from dataclasses import dataclass


@dataclass(frozen=True)
class KernelMachine:
    """The exact minimiser of the mean loss plus λ‖f‖², with no intercept."""

    loss: str


@dataclass(frozen=True)
class Descent:
    """Gradient descent from 0."""

    batches: str = "full"
    kernel: bool = False


KnownFit = KernelMachine | Descent
