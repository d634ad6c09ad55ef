"""From a user's table and options to a method, a problem and a learner."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stabsym.certificate.builtin.learner import KernelLearner
from stabsym.certificate.dependence import Sign, find_signs, refusal
from stabsym.certificate.learners import Finished, StagedLearner
from stabsym.certificate.problem import Problem, read_loss
from stabsym.certificate.staged import all_held_out, holdout_cuts, progressive_cuts
from stabsym.certificate.wording import METHODS
from stabsym.core.errors import InputError, option, unknown_name
from stabsym.tables.formats.frames import index_columns
from stabsym.tables.labels import (
    Labels,
    class_labels,
    is_text,
    listed,
    require_classes_to_learn,
    with_exact_classes,
)
from stabsym.tables.reading import Source, as_pandas, is_file, read_table
from stabsym.tables.split import Split, pilot_size, require_columns, split_table
from stabsym.tables.table import Column, Reading, Table, quoted
from stabsym.tables.totals import without_totals

WHOLE_ROW = "X"
"""The one column of a table that stands for an X with no columns to read, such as texts."""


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
    """The X that a wrapped estimator gets. `table` has its columns too, or else `WHOLE_ROW`."""
    own_labels: NDArray[Any] | None = None
    """The classes as the user holds them, unless they came from a file."""
    named: bool = True
    """Whether the columns' names are the user's, and so may show an identifier."""
    index: Mapping[str, Column] = field(default_factory=dict)
    """The named levels of a frame's index. They are no features, but may show units or time."""
    may_hold_totals: bool = True
    """Whether a row that sums up the others is to be looked for and left out."""


@dataclass(frozen=True, eq=False)
class Options:
    """What a user asks of a certificate. A `loss` or `method` of None is chosen from the labels."""

    loss: str | None
    delta: Fraction
    seed: int
    label_range: tuple[float, float] | None = None
    method: str | None = None
    estimator: Any = None
    jobs: int | None = None
    independent: bool = False

    def __post_init__(self) -> None:
        if self.loss is not None:
            read_loss(self.loss)
        if not isinstance(self.independent, bool | np.bool_):
            raise InputError(f"independent is {self.independent!r}. Give True or False.")
        if self.method is not None and (not isinstance(self.method, str) or self.method not in METHODS):
            raise unknown_name("method", self.method, METHODS)
        if self.jobs is not None and (not isinstance(self.jobs, Integral) or not self.jobs):
            raise InputError(
                f"The number of jobs is {self.jobs!r}. Give a whole number, or -1 for every core."
            )
        if self.estimator is not None:
            from stabsym.certificate.user_estimator import require_estimator

            require_estimator(self.estimator, self.loss)


@dataclass(frozen=True, eq=False)
class Posed:
    """A problem, with the method and the learner that will answer it."""

    method: str
    problem: Problem
    learner: StagedLearner
    cuts: Callable[[int], list[int]]
    """Gives, for a number of units, where the stages begin and end. For Theorem D the first is the pilot."""
    signs: Sequence[Sign] = ()
    """The signs of dependence in spite of which the user has vouched for the rows."""


def read_data(
    source: Source,
    reading: Reading,
    target: str | int,
    *,
    group: str | int | None = None,
    prediction: str | int | None = None,
    drop: Sequence[str | int] = (),
) -> Data:
    """Read a table, and find the columns that the user named."""
    table, index = read_table(source, reading), index_columns(source)
    if str(group) in index:
        table = replace(table, columns={**table.columns, str(group): index[str(group)]})

    def find(name: str | int) -> str:
        """Return a column's name. An array's columns may be given by their positions."""
        names = list(table.columns)
        placed = isinstance(source, np.ndarray) and isinstance(name, Integral)
        return names[int(name)] if placed and -len(names) <= int(name) < len(names) else table.find(str(name))

    data = Data(
        table,
        find(target),
        None if group is None else find(group),
        None if prediction is None else find(prediction),
        [find(name) for name in ([drop] if isinstance(drop, str | int) else drop)],
    )
    return data if is_file(source) else replace(data, own_table=source, index=index)


def pose_problem(
    data: Data, options: Options, *, planning: bool = False, way_to_group: str | None = None
) -> Posed:
    """Choose the loss, the method and the learner, and stop at any sign that the rows are not independent.

    In planning nothing is certified, so every row may make choices. `way_to_group` is for `refusal`.
    """
    loss = options.loss or _implied_loss(data, options)
    if loss == "squared" and options.label_range is None:
        raise InputError(
            "The squared loss needs a declared label range: one label beyond those seen can outweigh all the "
            f"rest. Give {option('label_range', flag='range')}, known before seeing this table."
        )
    data = _with_labels_for(loss, data, options)
    classes = class_labels(data.table, data.target, data.own_labels) if loss == "error" else None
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
        find_counters=data.prediction is None,
        named=data.named,
    )
    if classes is not None and data.prediction is None:
        require_classes_to_learn(data.table, data.target, classes)
    learner: StagedLearner
    if data.prediction is not None:
        learner = finished = Finished.of(data.table, data.prediction, split)
        # Labels and predictions alone repeat all the time, which says nothing about the rows.
        copies = split.copies if set(split.columns) - {data.prediction} else None
        split = replace(split, notices=(*split.notices, *finished.notices), copies=copies)
    elif options.estimator is not None:
        learner = _estimator_learner(data, options, split)
    else:
        learner = KernelLearner(split, loss)
    signs = find_signs({**data.index, **data.table.columns}, split, data.prediction)
    if signs and not options.independent:
        raise refusal(signs, data.group, way_to_group=way_to_group)
    return Posed(method, Problem(split, loss, options.delta, int(options.seed)), learner, cuts, signs)


def _implied_loss(data: Data, options: Options) -> str:
    """Return the error rate for a classifier or for text labels, and otherwise the absolute error."""
    if options.estimator is not None:
        from stabsym.certificate.user_estimator import kind_of

        if kind := kind_of(options.estimator):
            return "error" if kind == "classifier" else "absolute"
    return "error" if options.label_range is None and is_text(data.table.columns[data.target]) else "absolute"


def _with_labels_for(loss: str, data: Data, options: Options) -> Data:
    """Leave totals out of numbers, and give classes from a table in memory their own types."""
    if loss != "error":
        return replace(data, table=without_totals(data.table, data.target)) if data.may_hold_totals else data
    if data.own_table is None:
        return data
    own = (
        as_pandas(data.own_table).iloc[:, list(data.table.columns).index(data.target)].to_numpy(dtype=object)
    )
    table = data.table if options.estimator is None else with_exact_classes(data.table, data.target, own)
    return replace(data, table=table, own_labels=own)


def _pilot_cuts(units: int) -> list[int]:
    return [pilot_size(units), units]


_CUTS = {"progressive": progressive_cuts, "holdout": holdout_cuts, "stability": _pilot_cuts}
"""In the order of preference."""


def _method(data: Data, options: Options, classes: Labels | None) -> str:
    """Return the method asked for, if it is sound here, or by default the first that is."""
    if data.prediction is not None:
        if options.estimator is not None:
            raise InputError("Give an estimator to fit or a column of finished predictions, not both.")
        if classes is None and options.label_range is None:
            raise InputError(
                "Finished predictions need a declared label range, since no training rows can give one. "
                f"Give {option('label_range', flag='range')}, known before seeing this table; or for "
                f"classes, {option('loss', 'error')}."
            )
    obstacles = {method: _obstacle(method, data, options, classes) for method in _CUTS}
    sound = [method for method, obstacle in obstacles.items() if obstacle is None]
    if options.method is None:
        return sound[0]
    if obstacle := obstacles[options.method]:
        cure = " or ".join(option("method", method) for method in sound)
        raise InputError(f"The method {options.method!r} {obstacle}. Use {cure}.")
    return options.method


def _obstacle(method: str, data: Data, options: Options, classes: Labels | None) -> str | None:
    """Return why a method cannot be used here, to follow its name in a message, or None if it can."""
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


def _estimator_learner(data: Data, options: Options, split: Split) -> StagedLearner:
    """Pair the estimator with its features: the user's own columns, or a file's as they were read."""
    # scikit-learn is slow to load, and the command never needs it.
    from stabsym.certificate.user_estimator import EstimatorLearner, OwnColumns, ReadColumns

    columns: OwnColumns | ReadColumns
    features, own = split.used, data.own_table if data.own_features is None else data.own_features
    if data.own_features is not None and features == split.columns:
        columns, rows = OwnColumns(), own
        features = () if features == (WHOLE_ROW,) else features
    elif own is not None:
        require_columns(features, split.target)
        columns = OwnColumns.of(own, [list(data.table.columns).index(name) for name in features])
        rows = columns.select(own)
    else:
        columns = ReadColumns(split.encoder)
        rows = columns.frame(split.values)
    return EstimatorLearner(options.estimator, rows, columns, features or None, split.labels, options.jobs)
