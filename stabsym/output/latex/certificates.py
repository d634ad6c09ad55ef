"""Laying out a certificate, and a plan for one."""

from functools import partial
from typing import Any

import sympy as sp

from stabsym.certificate import result, wording
from stabsym.certificate.planning import ROWS_FOR_GAP, Plan
from stabsym.certificate.result import Certificate
from stabsym.core.intervals import upper_float
from stabsym.output import plots
from stabsym.output.certificate_plot import HEIGHT, draw_certificate
from stabsym.output.latex import typesetting
from stabsym.output.latex.render import Content, content_of
from stabsym.output.latex.theorems import derivation_trust, progressive_trust
from stabsym.paper.appendix import shortened
from stabsym.theory.bounds import certificate as theorem
from stabsym.theory.quantities import delta, m


def certificate_values(certificate: Certificate) -> dict[str, Any]:
    """Return what the templates of a certificate need, in a short report or the full one."""
    shared = {"certificate": certificate, "sentences": result, "wording": wording, "theorem": theorem}
    shared["charge"] = shortened("charge")
    if not certificate.values:
        return shared | {"theorem_trust": progressive_trust()}
    v = sp.Symbol("v", positive=True)
    values = {**certificate.values, v: upper_float(theorem.TERM_VARIANCE, certificate.values)}
    values[m] = int(values[m])
    return shared | {
        "theorem_trust": derivation_trust(theorem.derive()),
        "short_gap": theorem.CERTIFICATE_GAP.xreplace({theorem.TERM_VARIANCE: v}),
        "numerals": {symbol: typesetting.number(values[symbol]) for symbol in sorted(values, key=str)},
        "pilot_delta": certificate.method_delta - values[delta],
    }


@content_of.register
def _certificate(certificate: Certificate) -> Content:
    values = certificate_values(certificate)
    drawn = {
        "certify-bound.pdf": partial(plots.rendered, partial(draw_certificate, certificate), height=HEIGHT)
    }
    title = "A certificate of a model's error"
    return Content("certify", title, "certificate.tex", values, certificate.command, certificate.seed, drawn)


@content_of.register
def _plan(plan: Plan) -> Content:
    shown = {symbol: typesetting.number(value) for symbol, value in plan.named_values.items()}
    values = {"plan": plan, "rows": ROWS_FOR_GAP, "numerals": shown}
    return Content("plan", "The rows that a certificate needs", "plan.tex", values, plan.command)
