"""Planning a study: the least table on which a certificate is likely enough to meet a target."""

from dataclasses import dataclass, field
from math import ceil
from typing import Any

import numpy as np
import sympy as sp

from stabsym.certificate.evidence import least_size
from stabsym.certificate.forecast import FEWEST_ROWS, forecaster
from stabsym.certificate.posing import Posed
from stabsym.certificate.stability import Values
from stabsym.certificate.wording import MEASURES, METHODS, confidence, figure, risk_figure
from stabsym.core.document import Document, Equation, Items, Paragraph
from stabsym.core.errors import InputError
from stabsym.core.notation import latex, text
from stabsym.core.numbers import exact
from stabsym.core.result import Progress, Result
from stabsym.tables.table import number_text
from stabsym.theory.bounds.certificate import CERTIFICATE_GAP, e_norm
from stabsym.theory.quantities import epsilon, m

_FEWEST_GROUPS = 20
_FINEST = 1e-6
_ODDS = 4
"""The range of sizes runs from odds of success this much worse than those asked for, to this much better."""

e_rms = sp.Symbol("e_rms", nonnegative=True)
"""The root mean square of the leave-one-out residuals, so that ‖e‖ = e_rms·√m."""
# With m − 1 read as m, the gap is a constant over √m, and the constant is its value at m = 1.
ROWS_FOR_GAP = (CERTIFICATE_GAP.xreplace({m - 1: 1, m: 1, e_norm: e_rms})) ** 2 / epsilon**2


@dataclass(frozen=True, eq=False)
class Plan(Result):
    """An estimate of the table that `certify` needs in order to reach a gap or a bound."""

    loss: str
    method: str
    gap: float
    """The target, or where that is a bound, the gap to expect."""
    bound: float | None
    delta: float
    rows: int | None
    """Labelled rows in all, or None if no table is expected to reach the target."""
    assurance: float
    """The estimated chance that a study of `rows` meets the target."""
    rows_range: tuple[int | None, int | None]
    """The rows for the two chances in `assurance_range`, or None where that is out of reach."""
    groups: int | None
    label_range: tuple[float, float] | None
    """The declared range, to which the study's labels are clipped."""
    expected_bound: float
    """The median bound on that many rows, or on a very large table if the target is out of reach."""
    standard_error: float
    """Roughly how far a study's bound strays from `expected_bound`."""
    notices: tuple[str, ...]
    values: Values = field(repr=False)
    """The value of each symbol in Theorem D's closed form. The other methods have none."""
    command: tuple[str, ...] = ()

    @property
    def assurance_range(self) -> tuple[float, float]:
        """A lower and a higher chance than `assurance`."""
        return _chances_around(self.assurance)

    @property
    def summary(self) -> tuple[str, ...]:
        """The plan in sentences."""
        ends = ", ".join(map(number_text, self.label_range or ()))
        goal = (
            f"a gap of {figure(self.gap)} in" if self.bound is None else f"a bound of {figure(self.bound)} on"
        )
        target = (
            f"Estimate: {goal} the {MEASURES[self.loss]}{ends and f', for labels clipped to [{ends}]'}, "
            f"with {confidence(self.delta)} confidence and by {METHODS[self.method]},"
        )
        spread = risk_figure(self.standard_error, "error" if self.loss == "error" else "absolute")
        expected = f"near {risk_figure(self.expected_bound, self.loss)}, give or take {spread}"
        low, high = (
            f"a chance of {chance:.0%} " + ("looks out of reach" if rows is None else f"needs {rows:,}")
            for chance, rows in zip(self.assurance_range, self.rows_range, strict=True)
        )
        chance = f"a chance of {figure(100 * self.assurance)}%"
        if self.rows is None:
            return (
                f"{target} looks out of reach from this file: no size has {chance}.",
                *([f"{low.capitalize()} rows."] if self.rows_range[0] else []),
                f"Extrapolated to a very large table, the bound is {expected}. Better features or another "
                "model may lower it, and a larger file may show that more rows do.",
            )
        groups = "" if self.groups is None else f", in {self.groups:,} groups like these,"
        return (
            f"{target} needs about {self.rows:,} rows{groups} for {chance} of meeting it.",
            f"{low.capitalize()}, and {high}.",
            f"Expect a bound {expected}. All this is extrapolated from this file, and is no guarantee.",
        )

    @property
    def named_values(self) -> dict[sp.Symbol, float]:
        symbols = sorted(ROWS_FOR_GAP.free_symbols, key=str) if self.values else []
        return {symbol: float(self.values[symbol]) for symbol in symbols}

    def describe(self) -> Document:
        yield Paragraph(*self.summary)
        if given := ", ".join(f"{symbol}={value:.4g}" for symbol, value in self.named_values.items()):
            lines = f"Rows outside the pilot:\n  m = {text(ROWS_FOR_GAP)}\n  with {given}"
            yield Equation(rf"m \approx {latex(ROWS_FOR_GAP)}", lines)
        yield Items("Notices", self.notices)

    def to_dict(self) -> dict[str, Any]:
        plain = {name: value for name, value in vars(self).items() if name != "command"}
        return (
            {"estimate": True}
            | plain
            | {
                "formula": text(ROWS_FOR_GAP) if self.values else None,
                "values": {str(symbol): value for symbol, value in self.named_values.items()} or None,
                "notices": list(self.notices),
                "rows_range": list(self.rows_range),
                "assurance_range": list(self.assurance_range),
                "label_range": self.label_range and list(self.label_range),
            }
        )


def read_assurance(given: float | str) -> float:
    """Check the chance of success that a plan is asked for."""
    if not 0.01 <= (assurance := float(exact(given, "assurance"))) <= 0.99:
        raise InputError(f"The assurance is {given}. Give a probability from 0.01 to 0.99.")
    return assurance


def plan_size(posed: Posed, goal: str, given: float | str, assurance: float, progress: Progress) -> Plan:
    """Find the least size at which that share of the simulated studies meet a "gap" or a "bound"."""
    problem, order, labels = posed.problem, posed.problem.split.order, posed.problem.split.labels
    fewest, noun = (FEWEST_ROWS, "labelled rows") if order.group is None else (_FEWEST_GROUPS, "groups")
    if order.units < fewest:
        raise InputError(f"The file has {order.units} {noun}. Plan from {fewest} or more.")
    worst = problem.largest_loss
    if not _FINEST * worst <= exact(given, goal) < worst:
        raise InputError(
            f"The {goal} is {given}. Give one from {_FINEST * worst:g} up to the largest loss, {worst:g}."
        )
    wanted, forecast = float(exact(given, goal)), forecaster(posed, progress)

    def success(units: int) -> float:
        outlook = forecast(units)
        return float(np.mean(outlook.gaps + (outlook.risks if goal == "bound" else 0) <= wanted))

    def units_for(chance: float) -> int:
        return least_size(lambda units: success(units) >= chance, fewest)

    def rows_for(chance: float) -> int | None:
        units = units_for(chance)
        return ceil(units * problem.rows_per_unit) if success(units) >= chance else None

    units, rows = units_for(assurance), rows_for(assurance)
    outlook, (lower, higher) = forecast(units), _chances_around(assurance)
    low, middle, high = np.quantile(outlook.risks + outlook.gaps, [0.16, 0.5, 0.84]).tolist()
    values = outlook.values if rows else {}
    return Plan(
        loss=problem.loss,
        method=posed.method,
        gap=wanted if goal == "gap" else float(np.median(outlook.gaps)),
        bound=wanted if goal == "bound" else None,
        delta=float(problem.delta),
        rows=rows,
        assurance=assurance,
        rows_range=(rows_for(lower), rows_for(higher)),
        groups=units if rows and order.group is not None else None,
        label_range=(labels.low, labels.high) if labels.declared else None,
        expected_bound=min(middle, worst),
        standard_error=(high - low) / 2,
        notices=problem.split.notices,
        values=values and values | {e_rms: values[e_norm] / values[m] ** 0.5},
    )


def _chances_around(assurance: float) -> tuple[float, float]:
    odds = assurance / (1 - assurance)
    return odds / (odds + _ODDS), odds / (odds + 1 / _ODDS)
