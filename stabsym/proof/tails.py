"""The textbook tail bounds that a derivation can apply. Each writes its own conclusion."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import sympy as sp
from sympy.logic.boolalg import Boolean


class Statistics(NamedTuple):
    """The symbols in which the ingredients of a tail bound for one random quantity are stated."""

    mean: sp.Symbol
    variance: sp.Symbol
    second_moment: sp.Symbol
    change: sp.Symbol
    width: sp.Symbol


def statistics(quantity: sp.Symbol) -> dict[sp.Symbol, str]:
    """Map the symbols for a quantity's statistics to their meanings, in the order of `Statistics`."""
    name = quantity.name
    return {
        sp.Symbol(f"mu_{name}", real=True): f"the mean of {name}",
        sp.Symbol(f"V_{name}", nonnegative=True): f"the variance of {name}",
        sp.Symbol(f"Q_{name}", nonnegative=True): f"the mean of the square of {name}",
        sp.Symbol(f"Delta_{name}", real=True): f"the change in {name} when any one point is replaced",
        sp.Symbol(f"W_{name}", nonnegative=True): (
            f"the length of an interval that holds each of the independent terms whose mean is {name}"
        ),
    }


def markov(mean: sp.Expr, fails: sp.Expr) -> sp.Expr:
    """Return the t at which P(Y > t) ≤ E Y/t is `fails`, for Y ≥ 0."""
    return mean / fails


def chebyshev(second_moment: sp.Expr, fails: sp.Expr) -> sp.Expr:
    """Return the t at which P(|Y| > t) ≤ E Y²/t² is `fails`."""
    return sp.sqrt(second_moment) / sp.sqrt(fails)


def cantelli(variance: sp.Expr, fails: sp.Expr) -> sp.Expr:
    """Return the t at which P(Y − E Y > t) ≤ v/(v + t²) is `fails`."""
    scale, rest = sp.S(variance).primitive()
    return sp.sqrt(scale) * sp.sqrt((1 - fails) / fails) * sp.sqrt(rest)


def hoeffding(width: sp.Expr, fails: sp.Expr, points: sp.Expr) -> sp.Expr:
    """Return the t at which P(Y − E Y > t) ≤ exp(−2nt²/w²) is `fails`.

    Y is the mean of n independent terms, each in an interval of length w.
    """
    return width * sp.sqrt(sp.log(1 / fails)) / sp.sqrt(2 * points)


def mcdiarmid(difference: sp.Expr, fails: sp.Expr, points: sp.Expr) -> sp.Expr:
    """Return that t for a function of n independent points that any one moves by at most `difference`."""
    return hoeffding(_tidied(points * difference), fails, points)


def _tidied(total: sp.Expr) -> sp.Expr:
    """Factor out each symbol that two terms share, as in (2m − 1)β + M."""
    expanded = sp.expand(total)
    return sp.factor_terms(sp.collect(expanded, list(sp.ordered(expanded.free_symbols))))


@dataclass(frozen=True)
class Tail:
    """One way to apply a theorem. It takes a bound on the statistic named `ingredient`."""

    theorem: str
    ingredient: str
    deviation: Callable[..., sp.Expr]
    centred: bool = True
    two_sided: bool = False
    counts_points: bool = False
    nonnegative: bool = False

    def conclusion(
        self, quantity: sp.Symbol, limit: sp.Expr, fails: sp.Expr, points: sp.Expr, two_sided: bool
    ) -> Boolean:
        left = quantity - Statistics(*statistics(quantity)).mean if self.centred else quantity
        share = fails / 2 if two_sided and not self.two_sided else fails
        right = self.deviation(limit, share, points) if self.counts_points else self.deviation(limit, share)
        return sp.Le(abs(left) if two_sided or self.two_sided else left, right, evaluate=False)


_CHEBYSHEV = "Chebyshev's inequality"
TAILS = {
    "markov": (Tail("Markov's inequality", "mean", markov, centred=False, nonnegative=True),),
    "chebyshev": (
        Tail(_CHEBYSHEV, "variance", chebyshev, two_sided=True),
        Tail(_CHEBYSHEV, "second_moment", chebyshev, centred=False, two_sided=True),
    ),
    "cantelli": (Tail("Cantelli's inequality", "variance", cantelli),),
    "hoeffding": (Tail("Hoeffding's inequality", "width", hoeffding, counts_points=True),),
    "mcdiarmid": (Tail("McDiarmid's inequality", "change", mcdiarmid, counts_points=True),),
}
