"""How far the fitted function moves and strays, and the largest gap of any output.

An output is the fit to any m of a distribution's atoms. M is the largest loss of an output at an atom.
"""

from collections.abc import Callable

import numpy as np

from stabsym.falsifier.algorithms.base import Algorithm
from stabsym.falsifier.arithmetic import Array, Values, column, divide, rounding, sqrt
from stabsym.falsifier.experiments.base import Design, Experiment, on_each, without_each
from stabsym.falsifier.experiments.moments import Samples
from stabsym.falsifier.experiments.samples import Distribution, Enumerated
from stabsym.falsifier.search.axes import Axis
from stabsym.theory.claims.records import Left


def length(vectors: Array) -> Array:
    return sqrt((vectors**2).sum(axis=-1))


class Outputs(Samples):
    def __init__(self, algorithm: Algorithm, design: Distribution, values: Values) -> None:
        super().__init__(algorithm, design, values)
        # A sample that only pads the batch takes the counts of the first, which is a real one.
        self.counts = np.where(self.counts.any(axis=-1, keepdims=True), self.counts, self.counts[:, :1])
        self.shares = self.counts / column(values["m"], 3)
        self.functions = algorithm.functions(values, self.counts)
        self.scores = self.losses()
        self.blur = (
            rounding(self.chances) * algorithm.conditioning(values) * length(self.functions).max(axis=1)
        )
        """What rounding can add to a distance."""

    def apart(self, first: Array, second: Array) -> Array:
        distances = length(first - second)
        return np.asarray(np.maximum(distances - column(self.blur, distances.ndim), 0))

    def largest_gaps(self, handicaps: Array) -> Array:
        """For each sample, the largest of the outputs' gaps on it, each less its handicap."""
        gaps = (self.probabilities[:, None] - self.shares) @ self.scores.swapaxes(1, 2)
        return np.asarray(
            (gaps - handicaps[:, None]).max(axis=-1) - column(self.algorithm.noise(self.values), 2)
        )


def _shift(outputs: Outputs) -> Values:
    counts, algorithm = without_each(outputs.counts), outputs.algorithm
    fewer = on_each(algorithm.functions, outputs.values, counts)
    return {"left": outputs.apart(outputs.functions[:, :, None], fewer).max(axis=(1, 2))}


def _spread(outputs: Outputs) -> Values:
    changed = abs(outputs.counts[:, :, None] - outputs.counts[:, None]).sum(axis=-1) / 2
    squares = outputs.apart(outputs.functions[:, :, None], outputs.functions[:, None]) ** 2
    return {"left": outputs.values["m"] * divide(squares, changed).max(axis=(1, 2))}


def _designs(algorithm: Algorithm) -> tuple[Design, ...]:
    """Small ones, since each sample meets each output."""
    return (Enumerated(2, 8),) if algorithm.cost > 1 else (Enumerated(2, 16), Enumerated(3, 3))


_OUTPUTS = """\
f = {n: fit(n) for n, _ in samples(m)}
score_of = {n: [loss(n, j) for j in range(len(P))] for n in f}
M, mu = max(map(max, score_of.values())), mean(f.get)
def gap(g, n): return sum((q - c / m) * v for q, c, v in zip(P, n, score_of[g]))
"""


def _experiment(
    measure: Callable[[Outputs], Values],
    script: str,
    symbols: tuple[str, ...] = (),
    axes: tuple[Axis, ...] = (),
) -> Experiment:
    def with_largest_loss(algorithm: Algorithm, design: Distribution, values: Values) -> Values:
        outputs = Outputs(algorithm, design, values)
        return measure(outputs) | {"M": outputs.scores.max(axis=(1, 2)) + algorithm.noise(values)}

    return Experiment(_designs, with_largest_loss, _OUTPUTS + script, 6, False, ("M", *symbols), axes)


EXPERIMENTS = {
    Left.SHIFT: _experiment(
        _shift, "left = max(norm(f[n] - fit(less(n, i))) for n in f for i in range(len(P)))"
    ),
    Left.SPREAD: _experiment(
        _spread,
        "left = max(2 * m * norm(f[a] - f[b])**2 / norm(matrix(a) - matrix(b), 1) "
        "for a in f for b in f if a != b)",
    ),
    Left.CAPACITY: _experiment(
        lambda outputs: {
            "left": sqrt(outputs.values["m"]) * outputs.mean(outputs.largest_gaps(0 * outputs.chances))
        },
        "left = sqrt(m) * mean(lambda n: max(gap(g, n) for g in f))",
    ),
}
