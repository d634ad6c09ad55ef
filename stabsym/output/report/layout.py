"""Laying out the full report: the values that its templates print, and its figures."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from stabsym.output import plots
from stabsym.output.formula import formula
from stabsym.output.latex.appendix import appendix_values
from stabsym.output.latex.certificates import certificate_values
from stabsym.output.latex.checks import proof_values, verification_values
from stabsym.output.latex.render import Content, content_of, snippet
from stabsym.output.latex.theorems import stated
from stabsym.output.proofs.prove import Proofs
from stabsym.output.renaming import renamed
from stabsym.output.report.findings import DERIVED_CLAIM, RULE, TIGHT, Report, papers_answer
from stabsym.paper.example import GRID, PAPERS_BOUNDS, Example
from stabsym.solving.question import OPTIMUM
from stabsym.theory.learners import ridge
from stabsym.theory.lemmas.differences import PAPER_DIFFERENCE
from stabsym.theory.pairing import gap_of
from stabsym.theory.quantities import lam, m
from stabsym.theory.references import JOURNAL_PAPER


def refuse_clashes(notation: Mapping[str, str], complete: bool) -> None:
    """Refuse a bad notation before the work, by trying it on the appendix, which has nearly every symbol."""
    if notation:
        source = snippet("appendix/all.tex", {}, placement="H", **appendix_values(Proofs((), ()), complete))
        renamed(source, notation, excerpt=True)


@content_of.register
def full_content(report: Report) -> Content:
    own = report.own
    claims = {each.name: each for each in report.verification.claims}
    values = {
        "report": report,
        "example": report.example,
        **appendix_values(report.proofs, complete=own is not None),
        "own_theorems": [stated(each.record, report.library) for each in own.records] if own else [],
        "grid": GRID,
        "tight": TIGHT,
        "journal_paper": JOURNAL_PAPER.label,
        "ridge": ridge,
        "gap_of": gap_of,
        "papers_answer": papers_answer,
        "papers_difference": PAPER_DIFFERENCE,
        "rule": RULE,
        "searched": claims,
        "derived_claim": claims[DERIVED_CLAIM],
        "inverses": {
            name: {each: formula(each, bound=name).form for each in ("m", "delta", "lambda", OPTIMUM)}
            for name in PAPERS_BOUNDS
        },
        # A user's derivations are in no folder of ours, so they are written out.
        **proof_values(report.proofs, own.derivations if own else ()),
        **verification_values(report.verification),
        **certificate_values(report.certificate),
    }
    gaps = partial(plots.draw_solution, report.sample_sizes[0], m)
    return Content(
        "report",
        f"Generalization bounds on {report.table}"
        if report.table
        else "Algorithmic stability, corrected and put to work",
        "report.tex",
        values,
        report.command,
        report.verification.seed,
        {
            "report-bounds.pdf": partial(plots.rendered, gaps, height=3.5),
            "report-example.pdf": partial(plots.rendered, partial(_draw_example, report.example), height=2.2),
        },
    )


def _draw_example(example: Example, figure: Figure) -> None:
    risks, shifts = figure.subplots(1, 2)
    weights = np.array(GRID, dtype=float)
    for place, each in enumerate(dict.fromkeys([example.best, example.paper])):
        risks.loglog(weights, each.risks, label=each.bound.name, **plots.pen(place))
        risks.plot(float(each.lam), each.risk, "o", markersize=3.5, color=plots.pen(place)["color"])
    # An error of exactly 0, as with a constant label, has no place on a logarithmic axis.
    if example.test_errors.all() and example.constant_error:
        risks.loglog(weights, example.test_errors, color="k", label="test error")
        risks.axhline(example.constant_error, color="0.3", linewidth=0.6, label="a constant")
    risks.set(xlabel=plots.AXIS_LABELS[lam], ylabel="mean squared error")
    risks.set_ylim(top=1e4 * example.paper.risk)
    measured = np.array(
        [[s.lam, s.allowed, s.by_far_labels, s.by_new_rows] for s in example.shifts], dtype=float
    )
    measured[measured == 0] = np.nan
    shifts.loglog(measured[:, 0], measured[:, 1], color="k", label="the bound (11)")
    shifts.loglog(measured[:, 0], measured[:, 2], "o:", markersize=3, color="#D55E00", label="a far label")
    shifts.loglog(measured[:, 0], measured[:, 3], "s:", markersize=3, color="#0072B2", label="a new row")
    shifts.set(xlabel=plots.AXIS_LABELS[lam], ylabel=r"$\|f_{S^i} - f_S\|$")
    risks.legend(loc="best", labelspacing=0.2, frameon=True, edgecolor="none", framealpha=0.9)
    shifts.legend(loc="upper right", labelspacing=0.2)
