"""False alarms on true claims in a million cases, beside a check in doubles with a relative tolerance.

λ runs from 10⁻¹² to 10¹². A third of the cases repeat points, and one in twenty is built for equality.
"""

import falsifier_plain as plain
import numpy as np
from joblib import Parallel, delayed

from stabsym.falsifier.cases import Batch, Case
from stabsym.falsifier.formulas import evaluate
from stabsym.falsifier.listing import claims_about
from stabsym.falsifier.objective import objectives
from stabsym.theory.library import builtin

CLAIMS = claims_about(builtin())

NAMES = ("eq8", "eq11", "beta", "loss-bound", "mcdiarmid")
BATCHES, BATCH = 10, 20_000
NEAREST = 50
"""Cases of each batch that go to high precision although doubles see no violation in them."""


def batch(generator):
    def decades(low, high):
        return np.array([float(f"{value:.3g}") for value in 10 ** generator.uniform(low, high, BATCH)])

    x = (
        np.tril(np.trunc(100 * generator.uniform(-1, 1, (BATCH, 5, 5)) / np.sqrt(np.arange(1, 6))[:, None]))
        / 100
    )
    y = generator.uniform(-1, 1, (BATCH, 5)).round(2)
    repeated, equal = slice(0, BATCH // 3), slice(0, BATCH // 20)
    x[repeated, 1:] = x[repeated, 1:2]
    x[equal], y[equal] = np.eye(5)[0], (-1, 1, -1, 1, 1)
    scales = {"lambda": decades(-12, 12), "kappa": decades(-3, 3), "B": decades(-3, 3)}
    return Batch(
        scales | {"m": decades(0, 4).round()}, {"shares": generator.random((BATCH, 1)), "x": x, "y": y}
    )


def case(values, n):
    return Case(
        *({key: v[n].tolist() for key, v in part.items()} for part in (values.quantities, values.data))
    )


def counts(values):
    """The copies of each point, before and after the replacement."""
    first = np.round(values.data["shares"][:, 0] * (values["m"] - 1))
    staying = np.column_stack([0 * first, 0 * first, 0 * first, first, values["m"] - 1 - first])
    return staying[:, None] + np.eye(5)[1:3]


def alarms(name, seed):
    objective = next(each for each in objectives(CLAIMS[name]) if each.subject.learner)
    values = batch(np.random.default_rng(seed))
    ratios = objective.ratios(values)
    suspects = np.argsort(-ratios)[: np.sum(ratios > 1) + NEAREST]
    decided = [objective.sides(case(values, n)) for n in suspects]

    x, y = values["kappa"][:, None, None] * values.data["x"], values["B"][:, None] * values.data["y"]
    scales = (values[key] for key in ("m", "lambda", "kappa", "B"))
    lefts, quantities = plain.sides(x, y, counts(values), *scales)
    theirs = np.sum(lefts[name] > evaluate(CLAIMS[name].right, quantities) * (1 + plain.TOLERANCE))
    return (
        len(decided),
        sum(each.ratio == 1 for each in decided),
        sum(each.violated for each in decided),
        theirs,
    )


def main():
    print("| claim | cases | decided in high precision | of those, at equality | false alarms | in doubles |")
    print("| --- | --- | --- | --- | --- | --- |")
    for number, name in enumerate(NAMES):
        runs = Parallel(-1)(delayed(alarms)(name, [number, seed]) for seed in range(BATCHES))
        cells = [BATCHES * BATCH, *map(sum, zip(*runs, strict=True))]
        print(f"| `{name}` | " + " | ".join(f"{cell:,}" for cell in cells) + " |", flush=True)


if __name__ == "__main__":
    main()
