"""A certificate's figure: the bound beside its rivals, and the stages or classes behind it."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, PercentFormatter

from stabsym.certificate.result import Certificate
from stabsym.certificate.wording import MEASURES, figure, risk_figure

HEIGHT = 2.1
_MEASURED, _GAP, _RIVAL = "#0072B2", "#E69F00", "0.65"
_CLASSES_DRAWN = 8
_LONGEST_LABEL = 16


def draw_certificate(certificate: Certificate, canvas: Figure) -> None:
    staged = len(certificate.stages or ()) > 1
    if not (staged or certificate.class_errors):
        return _draw_bound(certificate, canvas.subplots())
    left, right = canvas.subplots(1, 2)
    _draw_bound(certificate, left)
    return _draw_stages(certificate, right) if staged else _draw_classes(certificate, right)


def _draw_bound(certificate: Certificate, axes: Axes) -> None:
    unit = "error" if certificate.loss == "error" else "absolute"
    measured, bound = certificate.measured_risk, certificate.risk_bound
    axes.barh("certified", measured, color=_MEASURED, height=0.6, label="measured")
    bar = axes.barh("certified", bound - measured, left=measured, color=_GAP, height=0.6, label="gap")
    axes.bar_label(bar, [risk_figure(bound, unit, up=True)], padding=3)
    rivals = {"hold-out bound": certificate.holdout.betting_bound} if certificate.holdout else {}
    for name, risk in (rivals | {"a constant": certificate.constant_risk}).items():
        bar = axes.barh(name, risk, color=_RIVAL, height=0.6)
        axes.bar_label(bar, [risk_figure(risk, unit, up=name in rivals)], padding=3)
    axes.set_xlim(0, 1.3 * max(bound, certificate.constant_risk, *rivals.values()))
    _finish_bars(axes, MEASURES[certificate.loss], certificate.loss)
    axes.legend(loc="lower left", bbox_to_anchor=(0, 0.97), ncols=2, handlelength=1, borderpad=0)


def _draw_stages(certificate: Certificate, axes: Axes) -> None:
    stages = certificate.stages or ()
    rows, risks = [stage.training_rows for stage in stages], [stage.risk for stage in stages]
    axes.plot(rows, risks, "o-", markersize=3.5, color=_MEASURED, label="each stage's error")
    axes.axhline(certificate.risk_bound, color=_GAP, linestyle="--", label="bound")
    axes.set_xlabel("training rows")
    axes.margins(y=0.15)
    axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(FuncFormatter(lambda value, _: figure(value, digits=6)))
    axes.legend(loc="lower left", bbox_to_anchor=(0, 0.97), ncols=2, borderpad=0)


def _draw_classes(certificate: Certificate, axes: Axes) -> None:
    scored = [each for each in certificate.class_errors or () if each.rows]
    worst = sorted(scored, key=lambda each: -each.errors / each.rows)[:_CLASSES_DRAWN]
    bars = axes.barh(
        range(len(worst)), [each.errors / each.rows for each in worst], color=_MEASURED, height=0.6
    )
    axes.bar_label(bars, [f"{each.errors:,}/{each.rows:,}" for each in worst], padding=3)
    axes.set_yticks(range(len(worst)), [_tick(each.label) for each in worst], parse_math=False)
    axes.set_xlim(0, 1.35 * worst[0].errors / worst[0].rows or 1)
    _finish_bars(axes, "error rate by class" + (", the worst" if len(worst) < len(scored) else ""), "error")


def _finish_bars(axes: Axes, title: str, loss: str) -> None:
    axes.invert_yaxis()
    axes.grid(visible=False, axis="y")
    axes.set(xlabel=title, axisbelow=True)
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    if loss == "error":
        axes.set_xticks([tick for tick in axes.get_xticks() if tick <= min(axes.get_xlim()[1], 1)])
    axes.xaxis.set_major_formatter(
        PercentFormatter(1) if loss == "error" else FuncFormatter(lambda value, _: figure(value))
    )


def _tick(label: str) -> str:
    """Shorten a class's name, with ? for letters that the fonts lack. The table has the whole name."""
    shown = "".join(sign if sign.isprintable() and ord(sign) < 0x460 else "?" for sign in label)
    return shown if len(shown) <= _LONGEST_LABEL else f"{shown[: _LONGEST_LABEL - 1]}…"
