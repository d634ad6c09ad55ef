"""The built-in model in stages. They share a kernel from the pilot, so one pass fits them all."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from stabsym.certificate.builtin.fitting import Fitter
from stabsym.certificate.builtin.model import Model
from stabsym.certificate.builtin.ridge import Nystrom, blocks, one_thread
from stabsym.certificate.builtin.tuning import METRIC_SHARE, tune
from stabsym.certificate.learners import Fits
from stabsym.core.errors import InputError
from stabsym.core.result import Progress
from stabsym.tables.order import Order
from stabsym.tables.split import LARGEST_PILOT, Split
from stabsym.tables.table import Floats, Rows, quoted

MOST_CLASSES = 1_000


@dataclass(frozen=True, eq=False)
class _Targets:
    """What the kernel fits: a number, one sign for two classes, or one for each class; less offsets."""

    labels: Floats
    classes: Rows
    """The indices of the classes that the model may predict."""
    offsets: Floats
    scale: float = 1.0

    def __call__(self, rows: Rows) -> Floats:
        values = self.labels[rows, None]
        if len(self.classes):
            values = np.where(values == (self.classes[1:] if len(self.classes) == 2 else self.classes), 1, -1)
        return (values - self.offsets) / self.scale


@dataclass(frozen=True, eq=False)
class KernelLearner:
    """The built-in model as a `StagedLearner`."""

    split: Split
    loss: str

    @property
    def name(self) -> str:
        return "built-in kernel model"

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(field.name for field in self.split.encoder.fields)

    def fit(self, order: Order, cuts: Sequence[int], progress: Progress) -> Fits:
        split, (pilot, learnt) = self.split, _pilot(order, cuts[0])
        targets, features = self._targets(order.between(0, cuts[0]), pilot), split.features(pilot)
        grouped = order.group is not None
        with one_thread():
            setting = tune(features, targets(pilot), learnt, targets.offsets, self.loss, grouped, progress)
        nystrom = Nystrom(features @ setting.projection)
        fitter = Fitter(len(nystrom.landmarks), len(targets.offsets), setting.criterion, setting.alpha)
        stages, predictions = [], []
        for number, (last, (start, stop)) in enumerate(zip((0, *cuts), pairwise(cuts), strict=False), 1):
            title = f"stage {number} of {len(cuts) - 1}"
            new = order.between(last, start)
            for block in blocks(len(new), f"Fitting {title}", progress):
                fitter.add(nystrom(split.features(new[block]) @ setting.projection), targets(new[block]))
            stage = Model(
                encoder=split.encoder,
                columns=split.columns,
                all_but_target=split.all_but_target,
                projection=setting.projection,
                centres=nystrom.landmarks,
                coefficients=targets.scale * (nystrom.whitener @ fitter.solve()),
                offsets=targets.offsets,
                low=split.labels.predictable[0],
                high=split.labels.predictable[1],
                classes=tuple(split.labels.classes[place] for place in targets.classes),
            )
            found = stage.decisions(split.values[order.between(start, stop)], progress, f"Scoring {title}")
            stages.append(stage)
            predictions.append(targets.classes[found].astype(np.float64) if stage.classes else found)
        return Fits(predictions, lambda weights: _average(stages, weights), setting.alpha)

    def _targets(self, early: Rows, pilot: Rows) -> _Targets:
        labels = self.split.labels
        if not labels.classes:
            values = labels.values[pilot]
            offset = np.median(values) if self.loss == "absolute" else values.mean()
            scale = float(np.abs(values - offset).mean()) or labels.high - labels.low
            return _Targets(labels.values, np.empty(0, dtype=np.intp), np.array([offset]), scale)
        if len(labels.classes) > MOST_CLASSES:
            raise InputError(
                f"Column {quoted(self.split.target)} has {len(labels.classes):,} classes, and the built-in "
                f"model takes {MOST_CLASSES:,}. Merge some, or certify a model of your own."
            )
        seen = np.unique(labels.values[early]).astype(np.intp)
        if len(seen) == 1:  # Any other class serves as the one that is never predicted.
            seen = np.union1d(seen, [0 if seen[0] else 1])
        signs = _Targets(labels.values, seen, np.zeros(1))
        return replace(signs, offsets=signs(pilot).mean(axis=0))


def _pilot(order: Order, first: int) -> tuple[Rows, int]:
    """Return rows of the first units, in two parts that share no unit, and the size of the first part."""
    cut = max(int(METRIC_SHARE * first), 1)
    learnt = order.between(0, cut)[: int(METRIC_SHARE * LARGEST_PILOT)]
    return np.concatenate([learnt, order.between(cut, first)])[:LARGEST_PILOT], len(learnt)


def _average(stages: list[Model], weights: Floats) -> Model:
    if len(stages) == 1:
        return stages[0]
    return replace(
        stages[0],
        coefficients=np.hstack([stage.coefficients for stage in stages]),
        offsets=np.concatenate([stage.offsets for stage in stages]),
        weights=tuple(weights.tolist()),
    )
