"""A user's fit on two neighbouring datasets, which are found along a path of replacements.

If a loss jumps anywhere on a path, as a median's does at a tie, bisection finds that step in a few fits. Each
fit is scored at many test points. A `Source` says where the paths come from.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

import numpy as np

from stabsym.core.errors import InputError
from stabsym.falsifier.adversaries import Estimate, Metered, Point
from stabsym.falsifier.adversaries.shapes.paths import Change, Path, Source, Stage
from stabsym.falsifier.algorithms.base import Inconclusive
from stabsym.falsifier.algorithms.user_fit import (
    FitFailed,
    Loss,
    Training,
    UserFit,
    counts_among,
    on_rows,
    predictor,
    random_fit,
    rounding,
    rows_of,
)
from stabsym.falsifier.cases import Array, Batch, Case, Picks
from stabsym.falsifier.measurements import LOSS, Measurement
from stabsym.falsifier.meter import TRACED_ROWS, Meter
from stabsym.falsifier.scripts import Code, Script, mp, number

_SEEDS = 99
_RESEEDS = 20
_NUDGES = np.array([0.11, 0.23, 0.41, 0.53, 0.71, 0.83, 0.97]) * 1e-3
"""The shares by which the data shrink, to show a fit's rounding."""
_NOISE = 8
"""So many times the rounding that they show is allowed for."""
NEEDS_A_RANGE = "is random, so the claim is about its mean over seeds. That needs a range: give loss_bound."


@dataclass
class _Record:
    """What one attack has met. Its quick and its careful adversary share this."""

    changes: dict[Hashable, Change | None] = field(default_factory=dict)
    failures: list[tuple[float, FitFailed]] = field(default_factory=list)
    excused: list[FitFailed] = field(default_factory=list)
    precision: float = 0.0


class _OneClass(Exception):
    """A dataset lacks a class, and the fit needs both."""


def loss_of(
    fit: Callable[..., Any], loss: Loss, X: Any, y: Any, X_test: Any, y_test: Any, keywords: Any, **rng: Any
) -> Any:
    prediction = np.ravel(predictor(fit(X.copy(), y.copy(), **keywords, **rng))(X_test.copy())).tolist()[0]
    return mp.mpf(float(loss(prediction, y_test)))


def steepest(low: int, high: int, at: Callable[[int], Array], change: Callable[[Array, Array], float]) -> int:
    """Halve a stretch of a path towards the larger change of a value, down to one step."""
    left, right = at(low), at(high)
    while high - low > 1:
        centre = at(middle := (low + high) // 2)
        if change(left, centre) > change(centre, right):
            high, right = middle, centre
        else:
            low, left = middle, centre
    return low


class PairSearch(Metered):
    """Measures a loss, or its change. A random fit gets the same seed on both datasets, and any seed counts.

    `given` has more quantities, as functions of a case's. With `one_seed`, a fit must not depend on its seed.
    """

    _record: _Record

    def __init__(
        self,
        user: UserFit,
        title: str,
        source: Source,
        measurement: Measurement,
        given: Mapping[str, Callable[[dict[str, float]], float]] | None = None,
        one_seed: bool = False,
    ) -> None:
        self.user, self.title, self._measurement, self._one_seed = user, title, measurement, one_seed
        self._given, self.tolerance = given or {}, (user.finer or user).tolerance
        self.symbols, self.definitions = ("before", "after", *self._given) * bool(given), source.definitions
        self._use(source)

    def _use(self, source: Source) -> None:
        any_seed = self.user.takes_rng and not (self.averaged or self._one_seed)
        self._source = source
        self.axes = *source.axes, Picks("seed", 1, tuple(range(_SEEDS if any_seed else 1)))

    def prepared(self, batch: Batch, meter: Meter, seed: int) -> Self:
        other, user = super().prepared(batch, meter, seed), self.user
        other._record = _Record()
        if self._one_seed and user.takes_rng and not user.is_estimator:
            raise Inconclusive(f"{user.who} {NEEDS_A_RANGE}")
        if not len(batch):
            return other
        smallest, middling, large = (
            batch.case(int(np.argmin(abs(np.log(batch["m"] / size))))) for size in (1, 30, TRACED_ROWS)
        )
        source = self._source.suited(user, middling)
        other._use(source)
        other._record.precision = source.precision
        for training in filter(None, map(source.ordinary, (smallest, middling))):
            other._require_seeded(training, 0)
            other._predictions(user, *training, rows_of(training[0], [0]), 0)  # This sets the allowance.
        if many := source.ordinary(large):
            meter.weigh(partial(user.predictions, *many, rows_of(many[0], [0]), 0), len(many[1]))
        return other

    def _require_seeded(self, training: Training, seed: int, reseeds: int = 3) -> None:
        user = self.user
        user.require_determinism([training], self.title, seed)
        if self._one_seed and user.takes_rng:
            first = user.training_losses(*training, seed)
            if any(user.differ(first, user.training_losses(*training, seed + 1 + n)) for n in range(reseeds)):
                raise Inconclusive(f"{user.who} {NEEDS_A_RANGE} Or fix its random_state.")

    def probe(self, batch: Batch) -> None:
        """Check that a witness owes nothing to chance, which can show at its own size or ties only."""
        path, change = self._found(case := batch.case(0))
        assert change is not None
        stages, seed = [each for each in (change.first, change.second) if each], self._seeds(case)[0]
        for stage in stages if not self.averaged else ():
            self._require_seeded(self._training(path, stage), seed, 0)
            test = change.X_test, np.array([[change.y_test]])
            seeds = [seed, *range(1, _RESEEDS)] if self._one_seed and self.user.takes_rng else [seed] * 3
            first, *others = self._losses(self.user, path, stage, *test, seeds)
            if any(self.user.differ(first, each) for each in others):
                reason = Inconclusive(f"{self.user.who} {NEEDS_A_RANGE} Or fix its random_state.")
                raise reason if len(set(seeds)) > 1 else random_fit(self.title)

    def measure(self, batch: Batch) -> Estimate:
        cases = batch.cases()
        changes = [self._found(case)[1] for case in cases]
        before, after, error = np.array(
            [(c.before, c.after, c.error) if c else (np.nan,) * 3 for c in changes]
        ).T
        symbols = {name: np.array([each(c.quantities) for c in cases]) for name, each in self._given.items()}
        left = before if self._measurement is LOSS else abs(before - after)
        return Estimate(left, error, symbols=symbols | {"before": before, "after": after} if symbols else {})

    def _found(self, case: Case) -> tuple[Path, Change | None]:
        """Return the case's path, and the largest change on it, or None if it cannot be evaluated."""
        path, record = self._source.path(case), self._record
        key = path.key, case.data["seed"][0]
        try:
            if (key, False) not in record.changes:
                record.changes[key, False] = record.changes[key, True] = None
                record.changes[key, False] = self._largest(path, self._seeds(case))
                del record.changes[key, True]
            if self.careful and (key, True) not in record.changes and (rough := record.changes[key, False]):
                record.changes[key, True] = None
                record.changes[key, True] = self._checked(path, rough, self._seeds(case))
        except _OneClass:
            pass
        except FitFailed as error:
            if self._source.excuses(case):
                record.excused.append(error)
            else:
                record.failures.append((case.quantities["m"], error))
        return path, record.changes[key, self.careful]

    def _seeds(self, case: Case) -> list[Any]:
        return [int(case.data["seed"][0])]

    def _largest(self, path: Path, seeds: list[Any]) -> Change:
        pairs: list[tuple[Stage, Stage | None]]
        if self._measurement is LOSS:
            step, pairs = 0, [(Stage(0), None)]
        else:
            step = self._steepest(path, seeds)
            ends = Stage(step), Stage(step + 1)
            pairs = [(each, Stage(step, True)) for each in ends] if self._measurement.removes else [ends]
        new, labels = path.tests(step)
        stages = dict.fromkeys(stage for pair in pairs for stage in pair if stage)
        losses = {
            each: self._losses(self.user, path, each, new, labels, seeds).mean(axis=0) for each in stages
        }
        changes = []
        for first, second in pairs:
            before, after = losses[first], losses[second] if second else 0 * losses[first]
            errors = self._error(path, first, before, after, labels) + self.user.tolerance
            test, label = at = np.unravel_index(np.argmax(abs(before - after) - errors), labels.shape)
            sides = float(before[at]), float(after[at]), float(errors[at])
            y_test = labels[test].tolist()[label]
            changes.append(
                Change(first, second, rows_of(new, [int(test)]), y_test, *sides, self.user, int(test))
            )
        return max(changes, key=lambda each: abs(each.before - each.after) - each.error)

    def _steepest(self, path: Path, seeds: list[Any]) -> int:
        low, high = 0, path.steps
        if high > 2:
            low, high = low + self._lacks_a_class(path, low), high - self._lacks_a_class(path, high)
        if high - low <= 1:
            return low
        tests = path.tests(None)

        def at(step: int) -> Array:
            return np.asarray(self._losses(self.user, path, Stage(step), *tests, seeds).mean(axis=0))

        return steepest(low, high, at, lambda first, second: abs(first - second).max())

    def _lacks_a_class(self, path: Path, step: int) -> bool:
        return self._source.needs_both_classes and len(set(path.rows(Stage(step))[1].tolist())) < 2

    def _checked(self, path: Path, change: Change, seeds: list[Any]) -> Change:
        """Measure again as a witness will, at the one test point, and allow for the solver's tolerance."""
        plain = self._remeasured(self.user, path, change, seeds)
        if not self.user.finer:
            return plain
        finer = self._remeasured(self.user.finer, path, change, seeds)
        if (finer.before, finer.after) == (plain.before, plain.after):
            return plain  # A solver that ignores its tol gets no allowance.
        least = min(abs(each.before - each.after) - each.error for each in (plain, finer))
        return replace(finer, error=abs(finer.before - finer.after) - least)

    def _remeasured(self, user: UserFit, path: Path, change: Change, seeds: list[Any]) -> Change:
        before, after = (each.mean() for each in self._both(user, path, change, seeds))
        error = (
            self._error(path, change.first, before, after, np.array([change.y_test])).item() + user.tolerance
        )
        error += self._noise(user, path, change, seeds)
        return replace(change, before=float(before), after=float(after), error=error, user=user)

    def _noise(self, user: UserFit, path: Path, change: Change, seeds: list[Any]) -> float:
        """Measure the rounding that a fit magnifies: how its losses stray from a curve as the data shrink.

        The data itself is left out, so that a jump at its very edge still counts.
        """
        try:
            losses = np.array([np.ravel(self._both(user, path, change, seeds, 1 - n)) for n in _NUDGES])
        except FitFailed:
            return 0.0
        curve = np.vander(_NUDGES / _NUDGES[-1], 3)
        strays = abs(losses - curve @ np.linalg.lstsq(curve, losses)[0]).max(axis=0)
        size = max(float(abs(losses).max()), self._scale(np.array([change.y_test])))
        return min(_NOISE * float(strays.sum()), size / 100)  # More than that is a jump, and no rounding.

    def _both(
        self, user: UserFit, path: Path, change: Change, seeds: list[Any], shrink: float = 1
    ) -> tuple[Array, Array]:
        """Return the loss at the test point for each seed, on the first dataset and on the second."""
        test = change.X_test, np.array([[change.y_test]])
        before = self._losses(user, path, change.first, *test, seeds, shrink).ravel()
        if not change.second:
            return before, 0 * before
        return before, self._losses(user, path, change.second, *test, seeds, shrink).ravel()

    def _scale(self, labels: Array) -> float:
        return float(self.user.scale(labels).max()) if labels.dtype.kind in "fi" else 0.0

    def _error(self, path: Path, stage: Stage, before: Any, after: Any, labels: Array) -> Array:
        additions = len(path.rows(stage)[1]) + sum(counts_among(path.keywords))
        largest = np.maximum(abs(before), abs(after))
        return np.asarray(rounding(largest, self._scale(labels), self._record.precision, additions))

    def _training(self, path: Path, stage: Stage) -> Training:
        X, y = path.rows(stage)
        return X, y, on_rows(path.keywords, len(y) + stage.removed, len(y))

    def _losses(
        self,
        user: UserFit,
        path: Path,
        stage: Stage,
        new: Any,
        labels: Array,
        seeds: list[Any],
        shrink: float = 1,
    ) -> Array:
        """Return the losses, with the axes (seed, test point, label)."""
        X, y, keywords = self._training(path, stage)
        X, y = (X, y) if shrink == 1 else self._source.shrunk(X, y, shrink)
        if self._source.needs_both_classes and (y == y[0]).all():
            raise _OneClass
        predictions = np.array([self._predictions(user, X, y, keywords, new, seed) for seed in seeds])
        if predictions.dtype in (np.float16, np.float32):
            self._record.precision = max(self._record.precision, float(np.finfo(predictions.dtype).eps))
        losses = user.losses(*np.broadcast_arrays(predictions[:, :, None], labels))
        self.meter.spent += 2e-6 * losses.size * callable(user.loss)
        if not np.isfinite(losses).all():
            rows = f": the inputs {np.asarray(X).tolist()}, with the labels {y.tolist()}" * (X.size <= 24)
            raise user.not_finite(X, keywords, rows)
        return losses

    def _predictions(
        self, user: UserFit, X: Any, y: Any, keywords: dict[str, Any], new: Any, seed: Any
    ) -> Array:
        call = partial(user.predictions, X, y, keywords, new, seed)
        counts = new.shape[0] // 2, *counts_among(keywords)
        return self.meter.run(call, len(y), X.shape[1] if X.shape[1:] else 1, counts)

    def write(self, case: Case, script: Script) -> list[Point]:
        path, change = self._found(case)
        assert change is not None
        points, loss = path.write(change, script), change.user.written_loss(script)
        for name, stage in (("before", change.first), ("after", change.second)):
            if stage:
                data = [Code(each + "_after" * (name == "after")) for each in ("X", "y")]
                arguments = change.user.fit, loss, *data, Code("X_test"), Code("y_test")
                script.let(name, self._written_loss(case, script, *arguments, self._training(path, stage)[2]))
                if name in self.symbols:
                    script.define(name, f"mp.mpf(np.mean({name}))")
        script.let("left", self._written_left(script))
        for name, each in self._given.items():
            script.define(name, number(each(case.quantities)))
        return points

    def _written_loss(self, case: Case, script: Script, *arguments: Any) -> str:
        rng = Code(f"np.random.default_rng({self._seeds(case)[0]})")
        return script.call(loss_of, *arguments, **{"rng": rng} if self.user.takes_rng else {})

    def _written_left(self, script: Script) -> str:
        return "before" if self._measurement is LOSS else "abs(before - after)"

    def datasets(self, case: Case) -> str:
        path, change = self.taking_care()._found(case)
        assert change is not None
        path.write(change, script := Script({}))
        return script.excerpt()

    def notes(self) -> Iterator[str]:
        if self._record.precision:
            yield "The fit seems to round to single precision or less, and that rounding is allowed for."
        if self.user.takes_rng and not (self.averaged or self._one_seed):
            yield "The claim is taken to hold for every seed, which both datasets share."

    def omissions(self) -> Iterator[str]:
        yield from self._source.omissions
        if excused := self._record.excused:
            fault = excused[0].fault
            yield f"{len(excused):,} cases count for nothing, since the fit failed on them. {fault}"

    def failure(self) -> InputError | None:
        return min(self._record.failures, key=lambda each: each[0], default=(0, None))[1]
