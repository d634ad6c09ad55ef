"""The quantities that bounds are written in. Each declares its symbol, domain and typical range once."""

import math
from dataclasses import dataclass
from fractions import Fraction
from numbers import Real
from reprlib import repr as shortened

import sympy as sp
from sympy.logic.boolalg import Boolean

from stabsym.core.errors import InputError
from stabsym.core.notation import spelt
from stabsym.core.numbers import exact
from stabsym.core.sentences import marked

m, epsilon, delta, lam, alpha, kappa, M, B, N = sp.symbols(
    "m epsilon delta lambda alpha kappa M B N", positive=True
)
beta = sp.Symbol("beta", positive=True)
"""In a bound: the learner's stability, of the kind that the bound needs."""
beta_fewer = sp.Symbol("beta_fewer", positive=True)
"""The same on m − 1 points, with α = mλ unchanged."""
beta_h = sp.Symbol("beta_h", positive=True)
"""In a bound that needs pointwise stability: the learner's hypothesis stability."""
sigma, L, s, eta, T = sp.symbols("sigma L s eta T", positive=True)
"""Parameters of the built-in algorithms: two Lipschitz constants, the smoothness, the step and the steps."""
PENALTY = lam * N**2
"""How far a regularised learner's training error can exceed that of a function of norm at most N."""
LEVELS = sp.ceiling(sp.log(m) / sp.log(2), evaluate=False)
"""⌈log₂ m⌉. Floats and intervals can both miss it at a power of two, so evaluators treat it apart."""


def symbols(names: str) -> sp.Symbol | tuple[sp.Symbol, ...]:
    """Return the SymPy symbols that stabsym's formulas hold, to substitute for or to build formulas with.

    Args:
        names: The names of quantities, built in or your own, with spaces or commas between them. A Greek
            letter can stand for its name, and `lam` for lambda.

    Returns:
        The symbol of a single name, and otherwise a tuple of symbols.

    Raises:
        InputError: If there is no name, or one has other signs than letters, digits and _.

    Example:
        >>> m, delta = symbols("m delta")
        >>> stabsym.formula("epsilon", bound="eq4").expression.subs({m: 8, delta: "1/4"}).has(m, delta)
        False
    """
    given = names.replace(",", " ").split() if isinstance(names, str) else []
    spellings = [KEYWORDS.get(name, spelt(name)) for name in given]
    if not spellings or not all(name.isascii() and name.isidentifier() for name in spellings):
        raise InputError(f"{shortened(names)} is no list of quantities. Give their names, as in 'm delta'.")
    found = tuple(sp.Symbol(name, positive=True) for name in spellings)
    return found if found[1:] else found[0]


@dataclass(frozen=True)
class Quantity:
    """A positive number that a user gives or asks for, such as a parameter of a bound or a learner.

    Args:
        symbol: Its name, which becomes a flag and a keyword, or a SymPy symbol of that name.
        meaning: What it is, in words that follow "NAME is".
        typical: The range that `verify` searches.
        below_one: Whether it must be below 1.
        whole: Whether it must be a whole number.
        default: The value that stands in when none is given.

    Raises:
        InputError: If `meaning` is not text, `typical` is not two rising numbers above 0, or the default is
            a value that the quantity cannot take.

    Example:
        >>> k = Quantity("k", "the number of models compared", whole=True)
        >>> holdout = stabsym.Bound("holdout", "sqrt(log(k/delta)/(2*m))", needs=None, parameters=(k,))
        >>> stabsym.solve("k", bound=holdout, m=500, epsilon=0.1, delta=0.05).value
        1101
    """

    symbol: sp.Symbol
    meaning: str
    typical: tuple[float, float] = (0.1, 10)
    below_one: bool = False
    whole: bool = False
    default: float | str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "symbol", sp.Symbol(spelt(str(self.symbol)), positive=True))
        if not isinstance(self.meaning, str):
            raise InputError(f"The meaning of {self.name} is {shortened(self.meaning)}. Give it as text.")
        ends = tuple(self.typical) if isinstance(self.typical, tuple | list) else ()
        if not (
            len(ends) == 2
            and all(isinstance(end, Real) for end in ends)
            and 0 < ends[0] <= ends[1] < math.inf
        ):
            raise InputError(
                f"The typical range of {self.name} is {shortened(self.typical)}. "
                "Give two numbers above 0, the smaller first."
            )
        object.__setattr__(self, "typical", ends)
        if self.default is not None:
            self.read(self.default)

    @property
    def name(self) -> str:
        return str(self.symbol.name)

    @property
    def domain(self) -> Boolean:
        """The condition on the quantity, apart from being positive."""
        return self.symbol < 1 if self.below_one else self.symbol >= 1 if self.whole else sp.true

    @property
    def allowed(self) -> str:
        if self.below_one:
            return "a number strictly between 0 and 1"
        return "a whole number, 1 or more" if self.whole else "a number above 0"

    def read(self, given: object) -> Fraction:
        """Read a user's value exactly, and refuse one that the quantity cannot take."""
        value = exact(given, self.name)
        if value <= 0 or (self.below_one and value >= 1) or (self.whole and value.denominator != 1):
            raise InputError(f"{self.name} is {shortened(str(given))}. Give {self.allowed}.")
        return value


@dataclass(frozen=True, kw_only=True)
class Refinement(Quantity):
    """What a learner need not provide, since the formula `otherwise` is true of every learner."""

    otherwise: sp.Expr


QUANTITIES = {
    quantity.name: quantity
    for quantity in (
        Quantity(m, "the sample size", (10, 1e9), whole=True),
        Quantity(epsilon, "the gap to guarantee", (1e-3, 1)),
        Quantity(delta, "the probability that the bound fails", (1e-9, 0.5), below_one=True),
        Quantity(lam, "the regularization weight on the mean loss", (1e-4, 1e2)),
        Quantity(
            alpha,
            marked("the product $m·lambda$, held fixed as $m$ grows"),
            (1e-2, 1e6),
        ),
        Quantity(kappa, marked("the kernel bound: $k(x, x) ≤ kappa²$")),
        Quantity(M, marked("the loss bound: every loss lies in $[0, M]$")),
        Quantity(B, marked("the label bound: $|y| ≤ B$")),
        Quantity(N, "the norm of a function that fits the data well"),
    )
}
BETA = Quantity(beta, "the learner's stability", (1e-9, 1))
"""β as a quantity of its own, for a question about any learner that is stable enough."""
LIPSCHITZ = Quantity(L, "the loss's Lipschitz constant in the weights")
SMOOTHNESS = Quantity(s, "the loss's smoothness", (0.1, 1))
STEPS = Quantity(T, "the number of steps", (10, 1e5), whole=True)
GAMMA = Quantity(sp.Symbol("gamma"), "the loss's strong convexity", (1e-3, 0.1))
"""An update rule on strongly convex losses has it, and no built-in learner does."""
FEATURES = Quantity(sp.Symbol("features"), "the number of columns of the inputs", (1, 256), whole=True)
"""It joins the parameters of any learner that mentions it."""
DOMAIN = {quantity.symbol: quantity.domain for quantity in QUANTITIES.values() if quantity.domain != sp.true}
KEYWORDS = {"lam": "lambda", "norm": "N"}
"""Python's keywords for the quantities that they do not spell."""
