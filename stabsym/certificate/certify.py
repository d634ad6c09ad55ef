"""Certifying a model on a table, and planning the table's size."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike, fspath
from typing import Any

import numpy as np

from stabsym.certificate.issuing import issue
from stabsym.certificate.planning import Plan, plan_size, read_assurance
from stabsym.certificate.posing import Options, pose_problem, read_data
from stabsym.certificate.problem import read_delta
from stabsym.certificate.result import Certificate
from stabsym.core.errors import InputError
from stabsym.core.result import Progress, silent
from stabsym.tables.reading import Source
from stabsym.tables.table import Reading, number_text


def certify(
    table: Source,
    target: str | int,
    *,
    label_range: tuple[float, float] | None = None,
    loss: str | None = None,
    delta: float | str = 0.05,
    method: str | None = None,
    estimator: Any = None,
    prediction: str | int | None = None,
    group: str | int | None = None,
    independent: bool = False,
    seed: int = 0,
    drop: Sequence[str] = (),
    holdout: bool = False,
    jobs: int | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    header: int | None = None,
    progress: Progress = silent,
) -> Certificate:
    """Fit a model to a table, and bound its mean loss on new rows.

    Args:
        table: A file, a pandas or polars frame, or a NumPy array.
        target: The column to predict. An array's columns may be given by their places.
        label_range: The range to clip labels to, fixed before the table was seen. The squared loss and
            finished predictions need it. By default the first rows' range is doubled to hold every label.
        loss: "absolute", "squared", or "error" for classes. By default it is "error" for a classifier or
            text labels, and otherwise "absolute".
        delta: The probability that the bound is false.
        method: "progressive", "holdout" or "stability". By default it is the first of them that applies.
        estimator: A scikit-learn-style estimator, of which fresh clones are fitted. By default, the
            built-in kernel model.
        prediction: A column of a finished model's predictions. Nothing is then fitted.
        group: A column whose groups, and not the rows, are independent.
        independent: Vouch for the rows, although a column suggests groups, time order or copies.
        seed: Draws the order of the rows.
        drop: Columns that the model must not get.
        holdout: Also report what a plain hold-out would certify.
        jobs: How many of an estimator's stages to fit at once.
        decimal: "." or ",", for cells such as 1,234.
        dates: "dmy" or "mdy", for cells such as 01/02/2024.
        sheet: The name of a workbook's sheet.
        encoding: The encoding of a text file.
        header: The row of a file that names the columns, counted from 1.
        progress: Called with a stage's name, the units done and the units in all.

    Returns:
        The certificate, with the bound in `risk_bound` and the certified model in `model`.

    Raises:
        InputError: The table or an option cannot be used, the rows do not look independent, or the
            estimator fails or is already fitted.

    Example:
        >>> import numpy as np, stabsym
        >>> x, noise = np.random.default_rng(0).uniform(size=(2, 200))
        >>> certificate = stabsym.certify(np.column_stack([x, x + noise / 10]), 1, label_range=(0, 2))
        >>> certificate.method, certificate.risk_bound < 0.1
        ('progressive', True)
    """
    options = Options(loss, read_delta(delta), seed, label_range, method, estimator, jobs, independent)
    reading = Reading(decimal, dates, sheet, encoding, header)
    progress("Reading the table", 0, 1)
    # No name holds the table, so its memory is free again before the fit.
    posed = pose_problem(
        read_data(table, reading, target, group=group, prediction=prediction, drop=drop), options
    )
    certificate = issue(posed, holdout=holdout, progress=progress)
    flags: dict[str, Any] = {
        "target": target,
        "loss": loss,
        "delta": delta,
        "method": method,
        "prediction": prediction,
    }
    flags |= {"group": group, "independent": independent, "seed": seed, "holdout": holdout, **vars(reading)}
    return replace(certificate, command=_command(table, flags, options, drop))


def plan(
    table: Source,
    target: str | int,
    gap: float | str | None = None,
    *,
    bound: float | str | None = None,
    assurance: float | str = 0.8,
    label_range: tuple[float, float] | None = None,
    loss: str | None = None,
    delta: float | str = 0.05,
    method: str | None = None,
    estimator: Any = None,
    prediction: str | int | None = None,
    group: str | int | None = None,
    independent: bool = False,
    seed: int = 0,
    drop: Sequence[str] = (),
    jobs: int | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    header: int | None = None,
    progress: Progress = silent,
) -> Plan:
    """Estimate, from a small table, the rows that `certify` needs for a gap or for a whole bound.

    Args:
        table: The small table, with at least 100 labelled rows or 20 groups.
        target: The column to predict.
        gap: The largest acceptable distance from the measured error to the bound, in the loss's units.
        bound: Or the largest acceptable bound.
        assurance: The chance that a study of the planned size meets that target.
        label_range, loss, delta, method, estimator, prediction, group, independent: As for `certify`.
        seed, drop, jobs, decimal, dates, sheet, encoding, header, progress: As for `certify`.

    Returns:
        The plan. Its `rows` is None if no size seems to reach the target.

    Raises:
        InputError: As for `certify`, or the table is too small, or there is not exactly one target.

    Example:
        >>> import numpy as np, stabsym
        >>> x, noise = np.random.default_rng(0).uniform(size=(2, 200))
        >>> table = np.column_stack([x, x + noise / 10])
        >>> estimate = stabsym.plan(table, 1, gap=0.002, prediction=0, label_range=(0, 2))
        >>> estimate.rows_range[0] <= estimate.rows <= estimate.rows_range[1]
        True
    """
    goals = {name: given for name, given in (("gap", gap), ("bound", bound)) if given is not None}
    if len(goals) != 1:
        raise InputError("A plan aims at a gap or at a bound. Give exactly one of them.")
    chance = read_assurance(assurance)
    options = Options(loss, read_delta(delta), seed, label_range, method, estimator, jobs, independent)
    reading = Reading(decimal, dates, sheet, encoding, header)
    progress("Reading the table", 0, 1)
    data = read_data(table, reading, target, group=group, prediction=prediction, drop=drop)
    estimate = plan_size(pose_problem(data, options, planning=True), *goals.popitem(), chance, progress)
    flags = {
        "target": target,
        "plan": gap,
        "plan-bound": bound,
        "assurance": assurance,
        "loss": loss,
        "delta": delta,
        "method": method,
    }
    flags |= {
        "prediction": prediction,
        "group": group,
        "independent": independent,
        "seed": seed,
        **vars(reading),
    }
    return replace(estimate, command=_command(table, flags, options, drop))


def _command(table: Source, flags: dict[str, Any], options: Options, drop: Sequence[str]) -> tuple[str, ...]:
    """Return the command that repeats a call, or none if it had an estimator."""
    return (
        table_command("certify", table, flags, options.label_range, drop) if options.estimator is None else ()
    )


def table_command(
    verb: str,
    table: Source | None,
    options: dict[str, object],
    label_range: tuple[float, float] | None,
    drop: Sequence[str],
) -> tuple[str, ...]:
    """Return the arguments that repeat a call: none for a table in memory, and no file if `table` is None."""
    if not isinstance(table, str | PathLike | None):
        return ()
    flags = [*options.items(), *(("drop", name) for name in ([drop] if isinstance(drop, str) else drop))]
    words = []
    for flag, value in flags:
        if isinstance(value, bool | np.bool_):
            words += [f"--{flag}"] if value else []
        elif value is not None:
            words += [f"--{flag}", str(value)]
    ends = () if label_range is None else ("--range", *map(number_text, label_range))
    return (verb, *(() if table is None else (fspath(table),)), *words, *ends)
