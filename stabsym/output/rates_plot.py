"""The figure of the paper's section 4.3: where (9) and (10) cross, and their course at λm = ln ln m."""

from fractions import Fraction

import numpy as np
from matplotlib.figure import Figure

from stabsym.core.floats import evaluate
from stabsym.output import plots
from stabsym.paper.rates import Rates
from stabsym.solving.orders import SLOW_LAMBDA
from stabsym.theory.bounds.loo import LOO
from stabsym.theory.bounds.paper import EQ9, EQ10
from stabsym.theory.learners.clipped_ridge import clipped_ridge
from stabsym.theory.learners.ridge import RIDGE
from stabsym.theory.losses import LOSSES
from stabsym.theory.pairing import gap_of
from stabsym.theory.quantities import QUANTITIES, B, M, lam, m

_FURTHEST = 10**30


def can_draw(rates: Rates) -> bool:
    """Tell whether (9) was compared with (10), at values whose gaps are well within doubles."""
    values = [Fraction(each) for each in rates.given.values()]
    return bool(values) and all(Fraction(1, _FURTHEST) <= each <= _FURTHEST for each in values)


def draw_rates(rates: Rates, figure: Figure) -> None:
    crossing, slow = figure.subplots(1, 2)
    given = {QUANTITIES[name].symbol: float(Fraction(value)) for name, value in rates.given.items()}
    given |= {M: 1.0, B: 0.5}
    weights, sizes = np.geomspace(1e-4, 1e2, 200), np.geomspace(1e2, 1e12, 200)
    for place, (bound, name) in enumerate(((EQ9, "(9)"), (EQ10, "(10)"))):
        gap = gap_of(bound, RIDGE)
        crossing.loglog(weights, evaluate(gap, given | {lam: weights}), label=name, **plots.pen(place))
        slow.loglog(
            sizes,
            evaluate(gap.xreplace({lam: SLOW_LAMBDA}), given | {m: sizes}),
            label=name,
            **plots.pen(place),
        )
    theorem_c = gap_of(LOO, clipped_ridge(LOSSES["absolute"])).xreplace({lam: SLOW_LAMBDA})
    slow.loglog(sizes, evaluate(theorem_c, given | {m: sizes}), label="Theorem C", color="k", linestyle="--")
    if rates.lambda_crossing:
        crossing.axvline(float(rates.lambda_crossing), color="0.3", linewidth=0.6)
    crossing.set(xlabel=plots.AXIS_LABELS[lam], ylabel="gap")
    slow.set(xlabel=plots.AXIS_LABELS[m] + r", with $\lambda m = \ln\,\ln\,m$")
    plots.legend(figure, slow)
