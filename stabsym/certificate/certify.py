"""Certifying a model on a table, and planning the table's size."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike, fspath
from typing import Any

from stabsym.certificate.issuing import issue
from stabsym.certificate.planning.result import Plan
from stabsym.certificate.planning.search import plan_size
from stabsym.certificate.posing import Options, pose_problem, read_data
from stabsym.certificate.problem import read_delta, read_loss
from stabsym.certificate.result import Certificate
from stabsym.core.errors import InputError
from stabsym.core.result import Progress, silent
from stabsym.tables.options import Reading
from stabsym.tables.reading import Source
from stabsym.tables.table import number_text


def certify(
    table: Source,
    target: str | int,
    *,
    label_range: tuple[float, float] | None = None,
    loss: str = "absolute",
    delta: float | str = 0.05,
    method: str | None = None,
    estimator: Any = None,
    prediction: str | int | None = None,
    group: str | int | None = None,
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
    """Fit a model to a file, data frame or array, and bound its mean loss on new rows.

    The model is a scikit-learn-style `estimator`, or else the built-in one. With `prediction`, that column
    holds a finished model's predictions and nothing is fitted. `loss` is "absolute", "squared", or "error"
    for classes. `method` is "stability", "progressive" or "holdout", by default the first that applies.
    `group` names a column whose groups, and not rows, are independent.

    Labels are clipped to `label_range`, which must not be read from this table; the default is that of the
    first training rows. `seed` orders the rows. `holdout` adds a hold-out bound for comparison. `jobs` fits
    so many of an estimator's stages at once.

    `decimal` ("." or ",") and `dates` ("dmy" or "mdy") settle cells that can be read in two ways. `sheet`
    names a workbook's sheet, `encoding` a text file's encoding, and `header` the row that names the columns.
    """
    options = Options(read_loss(loss), read_delta(delta), seed, label_range, method, estimator, jobs)
    reading = Reading(decimal, dates, sheet, encoding, header)
    progress("Reading the table", 0, 1)
    # No name holds the table, so its memory is free again before the fit.
    posed = pose_problem(
        read_data(table, reading, target, loss=loss, group=group, prediction=prediction, drop=drop), options
    )
    certificate = issue(posed, holdout=holdout, progress=progress)
    flags = {"target": target, "loss": loss, "delta": delta, "method": method, "prediction": prediction}
    command = _command(table, flags | {"group": group, "seed": seed, **vars(reading)}, options, drop)
    return replace(certificate, command=(*command, "--holdout") if command and holdout else command)


def plan(
    table: Source,
    target: str | int,
    gap: float | str | None = None,
    *,
    bound: float | str | None = None,
    label_range: tuple[float, float] | None = None,
    loss: str = "absolute",
    delta: float | str = 0.05,
    method: str | None = None,
    estimator: Any = None,
    prediction: str | int | None = None,
    group: str | int | None = None,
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
    """Estimate, from a small table, the rows that `certify` needs for a `gap` or for a whole `bound`.

    Both are in the loss's own units. The other arguments are those of `certify`.
    """
    goals = {name: given for name, given in (("gap", gap), ("bound", bound)) if given is not None}
    if len(goals) != 1:
        raise InputError("A plan aims at a gap or at a bound. Give exactly one of them.")
    options = Options(read_loss(loss), read_delta(delta), seed, label_range, method, estimator, jobs)
    reading = Reading(decimal, dates, sheet, encoding, header)
    progress("Reading the table", 0, 1)
    data = read_data(table, reading, target, loss=loss, group=group, prediction=prediction, drop=drop)
    estimate = plan_size(pose_problem(data, options, planning=True), *goals.popitem(), progress)
    flags = {
        "target": target,
        "plan": gap,
        "plan-bound": bound,
        "loss": loss,
        "delta": delta,
        "method": method,
    }
    flags |= {"prediction": prediction, "group": group, "seed": seed, **vars(reading)}
    return replace(estimate, command=_command(table, flags, options, drop))


def _command(table: Source, flags: dict[str, Any], options: Options, drop: Sequence[str]) -> tuple[str, ...]:
    """No command takes an estimator."""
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
    """The arguments that repeat a call: none for a table in memory, and no file where `table` is None."""
    if not isinstance(table, str | PathLike | None):
        return ()
    flags = [*options.items(), *(("drop", name) for name in ([drop] if isinstance(drop, str) else drop))]
    words = [word for flag, value in flags if value is not None for word in (f"--{flag}", str(value))]
    ends = () if label_range is None else ("--range", *map(number_text, label_range))
    return (verb, *(() if table is None else (fspath(table),)), *words, *ends)
