"""`stabsym certify` and `stabsym predict`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from stabsym.cli.common import (
    DateOrder,
    DecimalMark,
    HeaderRow,
    Independent,
    JsonFlag,
    ReportDir,
    SheetName,
    Symbols,
    TextEncoding,
    finish,
    progress_bar,
)
from stabsym.core.errors import InputError

TableFile = Annotated[Path, typer.Argument(metavar="FILE", help="CSV or TSV (also .gz), Parquet or xlsx.")]


def certify(
    file: TableFile,
    target: Annotated[str, typer.Option(metavar="COLUMN", help="The column to predict.")],
    label_range: Annotated[
        tuple[float, float] | None,
        typer.Option(
            "--range",
            metavar="LO HI",
            help="Clip labels to this range, known before seeing the table. "
            "The squared loss needs it. Default: that of the first rows, doubled until it holds every label.",
        ),
    ] = None,
    loss: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="absolute, squared, or error for classes. Default: error for text labels, or else absolute.",
        ),
    ] = None,
    delta: Annotated[str, typer.Option(metavar="D", help="The probability that the bound fails.")] = "0.05",
    method: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="progressive (usually the lowest bound), holdout (for classes), or stability, which "
            "trains on every row. Default: the first that applies.",
        ),
    ] = None,
    prediction: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Fit nothing: bound the error of these finished predictions."),
    ] = None,
    group: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN", help="Its groups, such as patients, are independent, and rows are not."
        ),
    ] = None,
    independent: Independent = False,
    seed: Annotated[int, typer.Option(metavar="N", help="Draws the order of the rows.")] = 0,
    drop: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Leave a column out. Repeat for more.")
    ] = None,
    save: Annotated[Path | None, typer.Option(metavar="MODEL", help="Save the model for `predict`.")] = None,
    holdout: Annotated[bool, typer.Option("--holdout", help="Show a hold-out bound beside ours.")] = False,
    gap: Annotated[
        str | None,
        typer.Option(
            "--plan", metavar="GAP", help="Treat FILE as a pilot, and estimate the rows for this gap."
        ),
    ] = None,
    bound: Annotated[
        str | None,
        typer.Option(
            "--plan-bound", metavar="BOUND", help="Likewise, estimate the rows for this whole bound."
        ),
    ] = None,
    assurance: Annotated[
        str | None,
        typer.Option(metavar="P", help="The chance that a planned study meets its target. Default: 0.8."),
    ] = None,
    decimal: DecimalMark = None,
    dates: DateOrder = None,
    sheet: SheetName = None,
    encoding: TextEncoding = None,
    header: HeaderRow = None,
    as_json: JsonFlag = False,
    report: ReportDir = None,
    notation: Symbols = None,
) -> None:
    """Fit a model to a table, and bound its error on new rows.

    \b
    stabsym certify diamonds.csv.gz --target price --range 0 20000 --save model.json
    stabsym certify scored.csv --target diagnosis --prediction predicted --group patient
    """
    planning = gap is not None or bound is not None
    if gap is not None and bound is not None:
        raise InputError("Give --plan or --plan-bound, not both.")
    if assurance is not None and not planning:
        raise InputError("--assurance is for a plan. Add --plan or --plan-bound, or leave it out.")
    if planning and (save or holdout):
        raise InputError("--plan and --plan-bound fit no final model. Leave out --save and --holdout.")
    if prediction is not None and (save or holdout):
        raise InputError("--prediction fits no model. Leave out --save and --holdout.")

    from stabsym.certificate.builtin.model import require_model_place
    from stabsym.certificate.certify import certify, plan

    if save is not None:
        require_model_place(save)
    options: dict[str, Any] = {"label_range": label_range, "loss": loss, "delta": delta, "seed": seed}
    options |= {"drop": drop or (), "decimal": decimal, "dates": dates, "sheet": sheet, "encoding": encoding}
    options |= {"method": method, "prediction": prediction, "group": group, "header": header}
    options |= {"independent": independent} | ({} if assurance is None else {"assurance": assurance})
    if planning:
        with progress_bar() as progress:
            estimate = plan(file, target, gap, bound=bound, progress=progress, **options)
        return finish(estimate, as_json, report, notation, yes=estimate.rows is not None)
    with progress_bar() as progress:
        certificate = certify(file, target, holdout=holdout, progress=progress, **options)
    if save is not None:
        certificate.save(save)
        typer.echo(f"Saved the model to {save}.", err=True)
    return finish(certificate, as_json, report, notation)


def predict(
    model_file: Annotated[Path, typer.Argument(metavar="MODEL", help="Written by `certify --save`.")],
    file: TableFile,
    decimal: DecimalMark = None,
    dates: DateOrder = None,
    sheet: SheetName = None,
    encoding: TextEncoding = None,
    header: HeaderRow = None,
) -> None:
    """Print a certified model's predictions as CSV, a row for each row of FILE.

    \b
    stabsym predict model.json new-diamonds.csv > predictions.csv
    """
    from stabsym.certificate.builtin.model import load_model
    from stabsym.core.files import write_rows
    from stabsym.tables.reading import read_table
    from stabsym.tables.table import Reading

    model = load_model(model_file)
    with progress_bar() as progress:
        progress("Reading the table", 0, 1)
        table = read_table(file, Reading(decimal, dates, sheet, encoding, header))
        values, notices = model.encoder.read_new(table)
        predictions = model.answers(values, progress)
    for notice in notices:
        typer.echo(notice, err=True)
    write_rows(sys.stdout, [["prediction"], *table.lines(predictions)])
