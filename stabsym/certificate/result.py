"""A certificate, and what it says: its claim, how it was reached, and what it assumes."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, is_dataclass
from math import ceil, sqrt
from os import PathLike
from typing import Any

import sympy as sp

from stabsym.certificate.builtin.model import Model, save_model
from stabsym.certificate.evidence import Holdout, Stage, roughly
from stabsym.certificate.wording import MEASURES, METHODS, confidence, figure, risk_figure, root_above
from stabsym.core.document import Document, Equation, Facts, Items, Paragraph, Strong
from stabsym.core.errors import InputError
from stabsym.core.notation import latex
from stabsym.core.result import Result
from stabsym.tables.labels import share_of_delta
from stabsym.tables.table import number_text, quoted
from stabsym.theory.bounds.certificate import CERTIFICATE_GAP, SOURCE

_NOT_IN_JSON = ("first_units", "values", "model", "command")
_CLASSES_SHOWN = 20


@dataclass(frozen=True)
class ClassError:
    """How the scored rows of one class fared. It is measured, and not certified."""

    label: str
    rows: int
    errors: int
    error_rate: float | None


@dataclass(frozen=True, eq=False)
class Certificate(Result):
    """With probability 1 − `delta`, the mean loss of `model` on new rows is at most `risk_bound`.

    With groups, it is the mean loss of a new group. A field that the method lacks is None.
    """

    target: str
    loss: str
    method: str
    learner: str
    risk_bound: float
    measured_risk: float
    """The mean loss on the scored rows. For Theorem D's error rate, it is the ramp loss at `margin`."""
    gap: float
    constant_risk: float
    """The error of the best constant, measured on the table."""
    delta: float
    alpha: float | None
    margin: float | None
    seed: int
    rows: int
    training_rows: int | None
    scored_rows: int
    pilot_rows: int | None
    dropped_rows: int
    repeated_rows: int | None
    clipped_rows: int
    group: str | None
    groups: int | None
    features: tuple[str, ...] | None
    label_range: tuple[float, float] | None
    range_declared: bool
    doublings: int | None
    """How often the first rows' range was doubled to hold every label, unless the range was declared."""
    population: str | None
    """Which new rows the bound covers, where the user has vouched for rows that do not look independent."""
    classes: tuple[str, ...] | None
    """The classes as text. The model has them in the labels' own type."""
    class_errors: tuple[ClassError, ...] | None
    only_class: str | None
    """The class, if the model predicts the same one for every scored row."""
    rows_needed: int | None
    """If the certificate is vacuous, an estimate of the table that would do."""
    stages: tuple[Stage, ...] | None
    holdout: Holdout | None
    notices: tuple[str, ...]
    first_units: int = field(repr=False)
    """How many rows or groups gave the label range, unless it was declared."""
    values: Mapping[sp.Symbol, float] = field(repr=False)
    """The value of each symbol in Theorem D's gap."""
    model: Any = field(repr=False)
    """The certified model, which has `predict`. It is None for finished predictions."""
    command: tuple[str, ...] = ()

    @property
    def vacuous(self) -> bool:
        """Whether the bound fails to beat predicting a constant."""
        return self.risk_bound >= self.constant_risk

    @property
    def method_delta(self) -> float:
        """The δ that the method ran at: `delta`, or the share of it that a doubled range has."""
        return self.delta * float(share_of_delta(self.doublings or 0))

    @property
    def rmse_bound(self) -> float | None:
        return root_above(self.risk_bound) if self.loss == "squared" else None

    @property
    def statement(self) -> str:
        """The guarantee, in one sentence that is true as it stands."""
        return _statement(self)

    @property
    def comparison(self) -> str:
        """How the bound compares with predicting a constant, and what to do if it is no better."""
        return _comparison(self)

    @property
    def assumptions(self) -> tuple[str, ...]:
        return _assumptions(self)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the built-in model and this certificate to one file, for `load_model` and `predict`."""
        if self.model is None:
            raise InputError("Finished predictions leave no model to save. Keep `to_dict()` as the record.")
        if not isinstance(self.model, Model):
            raise InputError(
                f"A model file never holds a pickle, so it cannot hold your {self.learner}. Store this "
                "certificate, model included, with pickle or joblib.dump, as you would any estimator."
            )
        save_model(self.model, self.to_dict(), path)

    def describe(self) -> Document:
        yield Paragraph(Strong(self.statement), self.comparison)
        if self.method == "stability":
            yield Equation(rf"R(f_S) \le R_{{\mathrm{{loo}}}} + {latex(CERTIFICATE_GAP)}")
        yield Facts(_facts(self))
        yield Items("Each class's error, measured and not certified", class_errors(self))
        yield Items("Assumptions", self.assumptions)
        yield Items("Notices", self.notices)

    def to_dict(self) -> dict[str, Any]:
        stored = (name for name in vars(self) if name not in _NOT_IN_JSON)
        return {
            name: _plain(getattr(self, name)) for name in (*stored, "rmse_bound", "vacuous", "assumptions")
        }


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(map(_plain, value))
    return asdict(value) if is_dataclass(value) and not isinstance(value, type) else value


def shows_signal(measured_risk: float, constant_risk: float) -> bool:
    """Return whether the model did clearly better than the best constant."""
    return measured_risk < 0.95 * constant_risk


def finds_rare_classes(class_errors: Sequence[ClassError]) -> bool:
    """Return whether the classes' errors, each counting the same, are clearly below those of any guess."""
    scored = [(each.errors / each.rows, each.rows) for each in class_errors if each.rows]
    # A guess that ignores the row is right on shares of the classes that sum to 1.
    surplus = sum(1 - rate for rate, _ in scored) - 1
    return surplus > max(0.1, 2 * sqrt(sum(rate * (1 - rate) / rows for rate, rows in scored)))


def _statement(result: Certificate) -> str:
    bound = risk_figure(result.risk_bound, result.loss, up=True)
    return (
        f"With {confidence(result.delta)} confidence, this model's {MEASURES[result.loss]} in predicting "
        f"{quoted(result.target)} {population(result)} is at most {bound}{clipping(result)}."
    )


def population(result: Certificate) -> str:
    """Say what the error is a mean over."""
    where = "on new rows" if result.group is None else f"for a new {quoted(result.group)}"
    limits = [
        "each counting the same" if result.group is not None else "",
        "where there is a label" if result.dropped_rows else "",
        result.population,
    ]
    return f"{where} ({said})" if (said := "; ".join(filter(None, limits))) else where


def clipping(result: Certificate) -> str:
    """Say what is clipped to what. A fitted model clips its own predictions, and a finished one does not."""
    if result.label_range is None:
        return ""
    low, high = map(number_text, result.label_range)
    what = "labels and predictions" if result.model is None else "labels"
    count = f", as {result.clipped_rows:,} of {result.rows:,} labels were" if result.clipped_rows else ""
    return f", for {what} clipped to [{low}, {high}]{count}"


def _comparison(result: Certificate) -> str:
    common = "the commoner class" if len(result.classes or ()) <= 2 else "the commonest class"
    rival = f"predicting {common if result.classes else 'a constant'}"
    gives = f"gives {risk_figure(result.constant_risk, result.loss)} on this table."
    verdict = f"That is vacuous: always {rival} {gives}" if result.vacuous else f"Always {rival} {gives}"
    if result.only_class is not None:
        cure = (
            " The method 'holdout' may do better, as it fits more freely."
            if result.method == "stability"
            else ""
        )
        return (
            f"{verdict} The model is constant: it predicts one class only, {quoted(result.only_class)}, "
            f"for all {result.scored_rows:,} scored rows.{cure}"
        )
    if not result.vacuous:
        return verdict
    if result.method == "stability" and result.rows_needed is not None:
        freer = "holdout" if result.classes else "progressive"
        return f"{verdict} {_remedy(result)} The method {freer!r} usually gives a lower bound."
    return f"{verdict} {_remedy(result)}"


def _remedy(result: Certificate) -> str:
    if result.rows_needed is None and result.classes:
        return (
            "The model tells the classes apart, as their own errors show, but the error rate does not reward "
            "finding a rare class at the cost of false alarms. More rows may not change that."
        )
    if result.rows_needed is None:
        return "The labels do not vary within the range, so there is nothing to predict."
    size = f"{figure(float(result.rows_needed))} rows"
    if result.groups is not None:
        groups = roughly(ceil(result.rows_needed * result.groups / result.rows))
        size += f", in {figure(float(groups))} groups,"
    if shows_signal(result.measured_risk, result.constant_risk):
        return f"The table is too small: roughly {size} would beat that."
    cause = (
        "The table is too small, or its columns say little about the label."
        if result.method == "stability"
        else "The model does little or no better on the scored rows."
    )
    return f"{cause} Roughly {size} would certify a model that is a tenth better, if there is one."


def _facts(result: Certificate) -> list[tuple[str, str]]:
    measured = {
        "stability": "Leave-one-out error",
        "progressive": "Stages' error",
        "holdout": "Held-out error",
    }
    name = (
        measured[result.method]
        if result.margin is None
        else f"Leave-one-out ramp loss (margin {result.margin:g})"
    )
    found = [
        ("Method", _method(result)),
        (
            name,
            f"{risk_figure(result.measured_risk, result.loss)}, on {result.scored_rows:,} rows",
        ),
        (
            "Gap",
            risk_figure(result.gap, "error" if result.loss == "error" else "absolute", up=True),
        ),
        ("Training rows", _training(result)),
        ("Model", _model(result)),
    ]
    if result.group is not None:
        found.append(("Groups", f"{result.groups:,}, named by {quoted(result.group)}"))
    if result.holdout:
        bound = risk_figure(result.holdout.betting_bound, result.loss, up=True)
        found.append(
            (
                "Hold-out betting bound",
                f"{bound}, for another model, trained on {result.holdout.training_rows:,} rows",
            )
        )
    return found


def _method(result: Certificate) -> str:
    if result.method != "holdout":
        return METHODS[result.method]
    return f"{METHODS['holdout']}, with {'the exact binomial' if is_binomial(result) else 'a betting'} bound"


def is_binomial(result: Certificate) -> bool:
    return result.loss == "error" and result.group is None


def _training(result: Certificate) -> str:
    if result.stages is None:
        return f"{result.rows:,}, of which a pilot of {result.pilot_rows:,} made every choice"
    if result.training_rows is None:
        return "none of this table's"
    used = f"{result.training_rows:,} of {result.rows:,}, in random order"
    return (
        used if len(result.stages) == 1 else f"{used}; the first stage had {result.stages[0].training_rows:,}"
    )


def _model(result: Certificate) -> str:
    name = result.learner
    if result.alpha is not None:
        name += f", {len(result.model.centres):,} centres, alpha = {figure(result.alpha, digits=3)}"
    return (
        f"{name}; the average of {len(result.stages)} stages"
        if result.stages and len(result.stages) > 1
        else name
    )


def class_errors(result: Certificate) -> tuple[str, ...]:
    """Describe each class's error, or only the worst if there are too many."""
    errors = result.class_errors or ()
    shown = errors
    if len(errors) > _CLASSES_SHOWN:
        shown = tuple(sorted(errors, key=lambda each: -(each.error_rate or 0))[:_CLASSES_SHOWN])
    lines = [
        f"{quoted(each.label)}: no scored rows"
        if each.error_rate is None
        else f"{quoted(each.label)}: {each.error_rate:.1%}, or {each.errors:,} of {each.rows:,} rows"
        for each in shown
    ]
    if len(shown) < len(errors):
        lines.append(f"The JSON has the other {len(errors) - len(shown):,}, none of which did worse.")
    return tuple(lines)


def _assumptions(result: Certificate) -> tuple[str, ...]:
    labelled = f"The bound is for labelled rows. Rows dropped for having none: {result.dropped_rows:,}."
    sentences = (
        _independence(result),
        _labels(result),
        labelled,
        _no_earlier_use(result),
        _certified(result),
        _standing(result),
    )
    return tuple(filter(None, sentences))


def _independence(result: Certificate) -> str:
    if result.group is not None:
        return (
            f"The {result.groups:,} groups, and the new groups, are independent draws from one distribution. "
            "Rows within a group may depend on each other, but groups that are linked, or ordered in time, "
            "void the bound. It is on a group's mean loss, averaged over groups, so a small group counts "
            "as much as a large one."
        )
    sentence = (
        "The rows, and the new rows, are independent draws from one distribution. Rows that are "
        "clustered, duplicated or ordered in time void the bound, and shuffling does not help."
    )
    if result.repeated_rows is None:
        return sentence
    repeats = f"{result.repeated_rows:,} of {result.rows:,} rows ({result.repeated_rows / result.rows:.1%})"
    return f"{sentence} Here {repeats} repeat an earlier row exactly."


def _labels(result: Certificate) -> str:
    if result.label_range is None:
        if result.method == "stability":
            return f"Every label is {' or '.join(map(quoted, result.classes or ()))}."
        return "The error rate is over all the classes together, and changes if their shares do."
    low, high = map(number_text, result.label_range)
    measured = f"The error is measured against labels clipped to [{low}, {high}]"
    if result.doublings is None:
        return (
            f"{measured}: {result.clipped_rows:,} of {result.rows:,} were clipped. That range was fixed in "
            "advance, not read from this table."
        )
    units = "rows" if result.group is None else "groups"
    source = (
        "the pilot" if result.method == "stability" else f"the first {result.first_units:,} training {units}"
    )
    widening = 2**result.doublings
    return (
        f"{measured}, which holds every label here. It is the range of {source}, made {widening:,} times as "
        f"wide, and to pay for that choice the method ran at δ/{widening:,}. No table can bound the error on "
        "rare labels beyond it."
    )


def _no_earlier_use(result: Certificate) -> str:
    untouched = (
        "The model never saw these rows, and they played no part in tuning or choosing it."
        if result.model is None
        else "Nothing was fitted or chosen on these rows beforehand: no scaler, column selection or search."
    )
    return (
        f"{untouched} The confidence is over the table and the seed together. To keep the best of K runs "
        "(seeds, options, models), give each δ/K."
    )


def _certified(result: Certificate) -> str:
    if result.method == "stability" or result.model is None:
        return ""
    this = "this average of clipped stages" if result.method == "progressive" else "this fit"
    alone = "" if result.alpha is not None else " The estimator predicts each row from that row alone."
    return f"The bound is for {this}. A refit on all the rows is not certified.{alone}"


def _standing(result: Certificate) -> str:
    if result.method == "holdout":
        authors = "Clopper and Pearson" if is_binomial(result) else "Waudby-Smith and Ramdas"
        return f"The bound is {authors}'s."
    return f"The bound is Theorem {'D' if result.method == 'stability' else 'P'}, which is {SOURCE}."
