"""From a user's table and options to a method, a problem and a learner."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stabsym.certificate.builtin.learner import KernelLearner
from stabsym.certificate.doubts import (
    copied_rows,
    identifiers_among,
    repeating_identifiers,
)
from stabsym.certificate.learners.base import Learner
from stabsym.certificate.learners.finished import Finished
from stabsym.certificate.methods.staged import all_held_out, holdout_cuts, progressive_cuts
from stabsym.certificate.problem import Problem
from stabsym.certificate.wording import METHODS
from stabsym.core.errors import InputError, unknown_name
from stabsym.core.keywords import option
from stabsym.tables.formats.frames import index_columns
from stabsym.tables.labels import Labels, class_labels, listed, require_classes_to_learn, with_exact_classes
from stabsym.tables.options import Reading
from stabsym.tables.reading import Source, as_pandas, is_file, read_table
from stabsym.tables.split import Split, pilot_size, require_columns, split_table
from stabsym.tables.table import Column, Table, quoted
from stabsym.tables.totals import without_totals


@dataclass(frozen=True, eq=False)
class Data:
    """A table, and the part that each column plays."""

    table: Table
    target: str
    group: str | None = None
    prediction: str | None = None
    drop: Sequence[str] = ()
    own_table: Any = None
    """The same table as the user holds it, unless it came from a file."""
    own_features: Any = None
    """Or the features alone, in which case `table` has only those that it can hold."""
    own_labels: NDArray[Any] | None = None
    named: bool = True
    """Whether the columns' names are the user's, and so may show an identifier."""
    index: Mapping[str, Column] = field(default_factory=dict)
    """The named levels of a frame's index. They are no features, but may be identifiers too."""


@dataclass(frozen=True, eq=False)
class Options:
    loss: str
    delta: Fraction
    seed: int
    label_range: tuple[float, float] | None = None
    method: str | None = None
    estimator: Any = None
    jobs: int | None = None

    def __post_init__(self) -> None:
        if self.method is not None and (not isinstance(self.method, str) or self.method not in METHODS):
            raise unknown_name("method", self.method, METHODS)
        if self.jobs is not None and (not isinstance(self.jobs, Integral) or not self.jobs):
            raise InputError(
                f"The number of jobs is {self.jobs!r}. Give a whole number, or -1 for every core."
            )
        if self.estimator is not None:
            from stabsym.certificate.learners.estimator import require_estimator

            require_estimator(self.estimator, self.loss)


@dataclass(frozen=True, eq=False)
class Posed:
    method: str
    problem: Problem
    learner: Learner
    cuts: Callable[[int], list[int]]
    """From the number of units, where the stages begin and end. Theorem D has only the pilot's end."""


def read_data(
    source: Source,
    reading: Reading,
    target: str | int,
    *,
    loss: str = "absolute",
    group: str | int | None = None,
    prediction: str | int | None = None,
    drop: Sequence[str | int] = (),
) -> Data:
    table, index = read_table(source, reading), index_columns(source)
    if str(group) in index:
        table = replace(table, columns={**table.columns, str(group): index[str(group)]})

    def find(name: str | int) -> str:
        """An array's columns may be given by their places."""
        names = list(table.columns)
        placed = isinstance(source, np.ndarray) and isinstance(name, Integral)
        return names[int(name)] if placed and -len(names) <= int(name) < len(names) else table.find(str(name))

    data = Data(
        table if loss == "error" else without_totals(table, find(target)),
        find(target),
        None if group is None else find(group),
        None if prediction is None else find(prediction),
        [find(name) for name in ([drop] if isinstance(drop, str | int) else drop)],
    )
    if is_file(source):
        return data
    place = list(table.columns).index(data.target)
    labels = as_pandas(source).iloc[:, place].to_numpy(dtype=object) if loss == "error" else None
    return replace(data, own_table=source, own_labels=labels, index=index)


def pose_problem(data: Data, options: Options, *, planning: bool = False) -> Posed:
    """In planning nothing is certified, so every row may make choices."""
    if options.estimator is not None and data.own_table is not None and data.own_labels is not None:
        data = replace(data, table=with_exact_classes(data.table, data.target, data.own_labels))
    classes = class_labels(data.table, data.target, data.own_labels) if options.loss == "error" else None
    method = _method(data, options, classes)
    cuts = all_held_out if data.prediction is not None else _CUTS[method]
    in_memory = data.own_table is not None or data.own_features is not None
    split = split_table(
        data.table,
        data.target,
        label_range=options.label_range,
        classes=classes,
        group=data.group,
        seed=options.seed,
        drop=data.drop,
        # With finished predictions the range is declared, and the rows only show how numbers are spelt.
        size=lambda units: units if planning else cuts(units)[0] or units,
        encode=data.prediction is None and (options.estimator is None or not in_memory),
        find_identifiers=data.named,
    )
    if classes is not None and data.prediction is None:
        require_classes_to_learn(data.table, data.target, classes)
    named = {data.target, data.group, data.prediction}
    doubts = repeating_identifiers({**data.index, **data.table.columns}, split.order, named)
    if data.prediction is None:
        doubts += copied_rows(data.table, split)
    split = replace(split, notices=(*doubts, *split.notices))
    learner: Learner
    if data.prediction is not None:
        learner = finished = Finished.of(data.table, data.prediction, split)
        # Labels and predictions alone repeat all the time, which says nothing about the rows.
        repeated = split.repeated if set(split.columns) - {data.prediction} else None
        split = replace(split, notices=(*split.notices, *finished.notices), repeated=repeated)
    elif options.estimator is not None:
        learner = _estimator_learner(data, options, split)
        if in_memory and data.named:
            split = replace(split, notices=(*split.notices, *identifiers_among(data.table, split)))
    else:
        learner = KernelLearner(split, options.loss)
    return Posed(method, Problem(split, options.loss, options.delta, int(options.seed)), learner, cuts)


def _pilot_cuts(units: int) -> list[int]:
    return [pilot_size(units), units]


_CUTS = {"stability": _pilot_cuts, "progressive": progressive_cuts, "holdout": holdout_cuts}


def _method(data: Data, options: Options, classes: Labels | None) -> str:
    """The method asked for, if it is sound here; by default, the first that is."""
    if data.prediction is not None:
        if options.estimator is not None:
            raise InputError("Give an estimator to fit or a column of finished predictions, not both.")
        if classes is None and options.label_range is None:
            raise InputError(
                "Finished predictions need a declared label range, since no training rows can give one. "
                f"Give {option('label_range', flag='range')}, known before seeing this table; or for "
                f"classes, {option('loss', 'error')}."
            )
    obstacles = {method: _obstacle(method, data, options, classes) for method in METHODS}
    sound = [method for method, obstacle in obstacles.items() if obstacle is None]
    if options.method is None:
        return sound[0]
    if obstacle := obstacles[options.method]:
        cure = " or ".join(option("method", method) for method in sound)
        raise InputError(f"The method {options.method!r} {obstacle}. Use {cure}.")
    return options.method


def _obstacle(method: str, data: Data, options: Options, classes: Labels | None) -> str | None:
    if method == "holdout":
        return None
    if data.prediction is not None:
        return "fits a model, and these predictions are finished"
    if method == "progressive":
        return "averages models, which is not sound for the error rate" if classes else None
    if options.estimator is not None:
        return "holds only for the built-in model"
    if data.group is not None:
        return "needs independent rows, and has no form for groups"
    if classes and len(classes.names) > 2:
        found = f"{len(classes.names):,} classes ({listed(classes.names)})"
        return f"takes two classes, and {quoted(data.target)} has {found}"
    return None


def _estimator_learner(data: Data, options: Options, split: Split) -> Learner:
    # scikit-learn is slow to load, and the command never needs it.
    from stabsym.certificate.learners.columns import OwnColumns, ReadColumns
    from stabsym.certificate.learners.estimator import EstimatorLearner

    columns: OwnColumns | ReadColumns
    features = split.columns
    if data.own_features is not None:
        columns, rows = OwnColumns(), data.own_features
    elif data.own_table is not None:
        require_columns(features, split.target)
        columns = OwnColumns.of(data.own_table, [list(data.table.columns).index(name) for name in features])
        rows = columns.select(data.own_table, data.table.reading)
    else:
        columns = ReadColumns(split.encoder)
        rows = columns.frame(split.values)
        features = tuple(rows.columns)
    return EstimatorLearner(options.estimator, rows, columns, features or None, split.labels, options.jobs)
