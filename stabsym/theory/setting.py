"""The symbols, hypotheses and textbook theorems that the derivations share."""

from collections.abc import Mapping
from enum import StrEnum

import sympy as sp
from sympy.logic.boolalg import Boolean

from stabsym.core.errors import unknown_name
from stabsym.core.greek import spelt
from stabsym.core.sentences import marked
from stabsym.proof import derivation as plain
from stabsym.proof.steps import Step
from stabsym.proof.tails import Statistics, statistics
from stabsym.theory.quantities import DOMAIN, QUANTITIES, M, beta, beta_fewer, delta


class Theorem(StrEnum):
    """All that our derivations may cite."""

    BKZ = "the moment inequality of Bousquet, Klochkov and Zhivotovskiy (COLT 2020, Theorem 4)"
    CANTELLI = "Cantelli's inequality"
    CAUCHY_SCHWARZ = "the Cauchy–Schwarz inequality"
    CHEBYSHEV = "Chebyshev's inequality"
    COCOERCIVITY = "the Baillon–Haddad theorem"
    CONTRACTION = "the contraction lemma for Rademacher averages, with an offset"
    CONVEXITY = "monotonicity of the subgradients of a convex function"
    EXCHANGEABILITY = "exchangeability of i.i.d. points"
    FERMAT = "Fermat's rule at a minimum"
    HOEFFDING = "Hoeffding's inequality"
    HOEFFDING_LEMMA = "Hoeffding's lemma"
    HOELDER = "Hölder's inequality"
    INSTANCE = "universal instantiation"
    JENSEN = "Jensen's inequality"
    LINEARITY = "linearity"
    LOGARITHM = "the logarithm is increasing, and exp inverts it"
    MARKOV = "Markov's inequality"
    MCDIARMID = "McDiarmid's inequality"
    MCDIARMID_MOMENTS = "McDiarmid's bound on the moment generating function"
    MEAN_VALUE = "the mean value theorem"
    MINKOWSKI = "Minkowski's inequality"
    MONOTONICITY = "monotonicity of sums and expectations"
    PINELIS = "Pinelis's form of Bernstein's inequality, for vectors in a Hilbert space"
    POPOVICIU = "Popoviciu's inequality"
    REPRODUCING = "the reproducing property"
    STRONG_CONVEXITY = "the growth of a strongly convex function around its minimum"
    SYMMETRISATION = "symmetrisation by random signs"
    TOWER = "the tower rule"
    TRIANGLE = "the triangle inequality"
    VILLE = "Ville's inequality"


X, X_loo, mu_X = sp.symbols("X X_loo mu_X", real=True)
loss, replaced, removed = sp.symbols("ell Delta_rep Delta_rem", nonnegative=True)
averaged = sp.Symbol("Delta_mean", real=True)
mean_square, mean_square_fewer = sp.symbols("G_m G_fewer", nonnegative=True)
OUTCOMES = {
    **statistics(X),
    **statistics(X_loo),
    X: marked("$R(f_S) − R_m(f_S)$, the risk less the training error"),
    X_loo: marked("$R(f_S) − R_loo$, the risk less the leave-one-out error"),
    loss: marked("the loss of $f_S$ at $z$, for any sample $S$ and point $z$"),
    replaced: "the absolute change in a loss when one point is replaced, for any sample and points",
    removed: "the absolute change in a loss when one point is removed, for any sample and points",
    averaged: "the change in a loss when one point is replaced, averaged over the learner's randomness",
    mean_square: marked("the mean squared change in a fresh loss when one of $m$ points is removed"),
    mean_square_fewer: marked(
        "the mean squared change in a fresh loss when one of $m − 1$ points is removed"
    ),
}
"""What the learner and the distribution decide."""
_RANDOM = (
    X,
    X_loo,
    loss,
    replaced,
    removed,
    averaged,
    *(Statistics(*statistics(Y)).change for Y in (X, X_loo)),
)
MEANINGS = {
    **{quantity.symbol: quantity.meaning for quantity in QUANTITIES.values()},
    beta: "the stability",
    beta_fewer: marked("the stability on $m − 1$ points"),
    **OUTCOMES,
}
"""The symbols that mean the same in every derivation."""


class Derivation(plain.Derivation):
    """Build one step by step, then give it to `prove`. Its conclusion is its last step.

    Symbols are real numbers, and keep the signs that they were declared with.
    `domain` adds a condition to a symbol wherever it appears.
    """

    def __init__(self, name: str, title: str = "", domain: Mapping[sp.Symbol, Boolean] | None = None) -> None:
        super().__init__(name, title, domain)
        self._random |= {symbol.name for symbol in _RANDOM}

    def shared(self, names: str) -> tuple[sp.Symbol, ...]:
        """The built-in results' own symbols, with their meanings and domains: `shared("X m delta")`."""
        known = {symbol.name: symbol for symbol in MEANINGS}
        wanted = [spelt(name) for name in names.replace(",", " ").split()]
        if strange := [name for name in wanted if name not in known]:
            raise unknown_name("shared symbol", strange[0], known)
        self._know({known[name] for name in wanted})
        return tuple(known[name] for name in wanted)

    def recall(
        self, lemma: plain.Derivation | str, *uses: Step, where: Mapping[sp.Symbol, sp.Expr] | None = None
    ) -> Step:
        """Use the conclusion of a derivation, or of a built-in one by name, with `where` put in.

        With `uses`, they must imply the lemma's hypotheses. Without, they become hypotheses here.
        """
        if isinstance(lemma, str):
            from stabsym.theory.library import builtin  # It is made of these derivations.

            if lemma not in builtin().derivations:
                raise unknown_name("derivation", lemma, builtin().derivations)
            lemma = builtin().derivations[lemma]
        if isinstance(lemma, plain.Derivation):
            self._know({s for s in lemma.symbols if s in DOMAIN and lemma.domain.get(s) == DOMAIN[s]})
        return super().recall(lemma, *uses, where=where)

    def _add(self, step: Step) -> Step:
        if any(chance.has(delta) for chance in step.chances):
            self._know({delta})
        return super()._add(step)

    def _know(self, symbols: set[sp.Symbol]) -> None:
        self.glossary |= {symbol: MEANINGS[symbol] for symbol in MEANINGS if symbol in symbols}
        self.domain = {symbol: DOMAIN[symbol] for symbol in DOMAIN if symbol in symbols} | self.domain
        self.constants |= symbols & {delta}


def begin(name: str, title: str, generated: bool = False) -> Derivation:
    """Start a derivation that knows the quantities' domains and meanings."""
    derivation = Derivation(name, title)
    derivation.generated = generated
    derivation._know(set(MEANINGS))
    derivation.constants |= {beta, beta_fewer}
    return derivation


def assume_stable(derivation: plain.Derivation) -> Step:
    return derivation.assume(replaced <= beta, "The learner has replace-one uniform stability β.")


def assume_bounded(derivation: plain.Derivation) -> Step:
    return derivation.assume(loss <= M, marked("Every loss lies in $[0, M]$."))
