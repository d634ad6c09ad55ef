"""What a certificate, and a plan for one, put on the page."""

from functools import partial

from stabsym.certificate.planning import ROWS_FOR_GAP, Plan
from stabsym.certificate.result import Certificate
from stabsym.output import plots
from stabsym.output.certificate_plot import HEIGHT, draw_certificate
from stabsym.output.latex import typesetting
from stabsym.output.latex.render import Content, content_of
from stabsym.output.latex.sections import certificate_values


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
