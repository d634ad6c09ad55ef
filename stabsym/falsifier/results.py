"""What `verify` finds out, about one claim and about many, and how that reads."""

import sys
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import sympy as sp

from stabsym.core.binomial import lower_limit, upper_limit
from stabsym.core.document import Columns, Document, Items, Math, Paragraph, Verbatim, as_text
from stabsym.core.notation import text
from stabsym.core.numbers import DOWN, UP, rounded
from stabsym.core.result import Result
from stabsym.falsifier.confidence import LEVEL, PROMISE
from stabsym.paper.errata import Reproduction

CAVEAT = (
    "Survival is evidence, not proof. Tightness is the largest left side over right side that was found: "
    "near 1 the constant cannot be improved, and far below 1 a smaller one would pass too."
)
BEST_CAVEAT = (
    "That is a bound from below: a case outside these ranges may need more. Only the rates in m and other "
    "whole numbers are checked. In another symbol, only a witness at the end of its range is noticed."
)
_FEW = 3
"""Up to this many claims are each described in full."""
Ranges = dict[str, tuple[float, float]]
"""The least and the greatest value of each symbol."""


def widest(parts: Iterable[Ranges]) -> Ranges:
    whole: Ranges = {}
    for part in parts:
        for name, (low, high) in part.items():
            ends = whole.get(name, (low, high))
            whole[name] = min(low, ends[0]), max(high, ends[1])
    return whole


def inwards(low: float, high: float) -> tuple[float, float]:
    """Round a range to two digits, without widening it, unless it is one of small whole numbers."""
    if not abs(low) + abs(high) < float("inf") or (low % 1 == high % 1 == 0 and high < 1e5):
        return low, high
    first, last = (float(rounded(f"{end:.12g}", 2, side)) for end, side in ((low, UP), (high, DOWN)))
    return (first, last) if first <= last else (low, high)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shown_ranges(ranges: Ranges) -> str:
    ends = ((name, *inwards(*pair)) for name, pair in ranges.items())
    return ", ".join(
        f"{name} = {low:g}" if low == high else f"{low:g} ≤ {name} ≤ {high:g}" for name, low, high in ends
    )


@dataclass(frozen=True)
class Witness:
    """A counterexample. `python` is the program that confirmed it, and runs without stabsym."""

    algorithm: str
    quantities: dict[str, float]
    points: tuple[dict[str, Any], ...]
    left: float
    right: float
    python: str

    def describe(self) -> Document:
        digits = next((n for n in range(6, 17) if f"{self.left:.{n}g}" != f"{self.right:.{n}g}"), 17)
        left, right = (f"{side:.{digits}g}" for side in (self.left, self.right))
        yield Paragraph(
            f"The left side is {left}, and the right side only {right}, for {self.algorithm}.",
            ", ".join(f"{name} = {value:.10g}" for name, value in self.quantities.items()),
        )
        if fields := list(dict.fromkeys(name for point in self.points for name in point)):
            yield Columns(
                [fields, *([_cell(point.get(name, "")) for name in fields] for point in self.points)]
            )
        yield Paragraph("To reproduce it:")
        yield Verbatim(self.python, "python")

    def __str__(self) -> str:
        return as_text(self.describe())


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return f"({', '.join(map(_cell, value))})"
    return value if isinstance(value, str) else f"{value:.15g}"


@dataclass(frozen=True)
class Simulation:
    """How often a bound failed on samples too large to enumerate."""

    m: int
    delta: float
    trials: int
    failures: int
    interval: tuple[float, float]
    """Around the probability of failure."""
    tightness: float

    @classmethod
    def of(cls, failures: int, trials: int, m: int, delta: float, tightness: float) -> "Simulation":
        """Put Clopper and Pearson's interval around a count."""
        interval = lower_limit(failures, trials, LEVEL), upper_limit(failures, trials, LEVEL)
        return cls(m, delta, trials, failures, interval, tightness)

    @property
    def refutes(self) -> bool:
        return self.interval[0] > self.delta

    def __str__(self) -> str:
        return (
            f"{self.failures} failures in {self.trials:,} at m = {self.m:,}: probability in "
            f"[{self.interval[0]:.3f}, {self.interval[1]:.3f}], δ = {self.delta:.3g}"
        )


@dataclass(frozen=True)
class SimulatedMean:
    """A left side that is a mean, as fresh samples estimate it. `at_least` is its lower confidence bound."""

    m: int
    trials: int
    estimate: float
    at_least: float
    right: float

    @property
    def refutes(self) -> bool:
        return self.at_least > self.right

    @property
    def tightness(self) -> float:
        return max(self.estimate, 0) / self.right if self.right > 0 else float("inf") if self.refutes else 0.0

    def __str__(self) -> str:
        return (
            f"about {self.estimate:.3g} and at least {rounded(self.at_least, 3, DOWN)} in {self.trials:,} "
            f"trials at m = {self.m:,}, against {self.right:.3g}"
        )


@dataclass(frozen=True)
class Outcome:
    """What one attack found."""

    tightness: float = 0.0
    witness: Witness | None = None
    simulation: Simulation | SimulatedMean | None = None
    obstacle: str = ""
    """Why it could show nothing, if so."""
    doubt: str = ""
    """Why the claim must not pass, although it was not refuted."""
    examples: int = 0
    rejected: int = 0
    unevaluated: int = 0
    """The draws that were evaluated, that broke a condition, and that doubles could not evaluate."""
    admitted: float = 1.0
    evaluated: float = 1.0
    """The share of all cases that meet the conditions, and the share of those that can be evaluated."""
    evaluations: int = 0
    vacuous: bool = False
    """Whether no left side could have exceeded the right side, in any case that was evaluated."""
    searched: Ranges = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    """What else a reader of the verdict must know."""
    warnings: tuple[str, ...] = ()
    """Those notes that say what the search had to leave out."""
    growth: "tuple[Growth, ...]" = ()
    """The quantities at the end of whose range the witness lies, with a sought constant still growing."""
    datasets: str = ""
    """Python that makes the data of the witness, for an assertion's message."""


@dataclass(frozen=True)
class Tried:
    """An adversary, and the ranges of the cases that it really evaluated."""

    title: str
    method: str
    searched: Ranges
    in_doubles: bool = False

    @property
    def heading(self) -> str:
        return f"{self.title} ({self.method})"

    def __str__(self) -> str:
        return f"{self.heading}: {shown_ranges(self.searched)}"


@dataclass(frozen=True)
class Growth:
    """A constant that had not levelled off at the largest value of a `size`, such as m."""

    size: str
    needed: tuple[tuple[float, float], ...]
    """Values of the size, each with a constant at which the claim fails there."""
    power: float | None = None
    """The power of the size by which it last grew, if it grew steadily."""
    rate: str | None = None
    """If so, an estimate of the right side that the claim should have."""

    def __str__(self) -> str:
        needed = ", ".join(
            f"{float(rounded(c, 3, DOWN)):g} at {self.size} = {f'{n:,.0f}' if n >= 100 else f'{n:g}'}"
            for n, c in self.needed
        )
        if self.rate is None:
            return f"The constant had not levelled off in {self.size}: it must be above {needed}."
        return (
            f"The rate in {self.size} is wrong, as far as the search reached: the constant keeps growing, "
            f"and must be above {needed}. That suggests the right side {self.rate}."
        )


@dataclass(frozen=True)
class Best:
    """The claim fails with the constant at `at_least`, and no case was shown to need much more."""

    constant: str
    at_least: float
    guess: str | None
    growth: tuple[Growth, ...] = ()
    """The sizes with which it was still growing. If there are any, there is no guess."""
    simulated: bool = False
    """Whether `at_least` is only a confidence bound. Then there is no guess either."""

    def __str__(self) -> str:
        if self.growth:
            return f"{self.constant} must be above {self.at_least:g}, and perhaps no constant is enough."
        if self.simulated:
            return f"{self.constant} must be above {self.at_least:g}. A simulation cannot say by how much."
        guess = f"A guess: {self.guess}." if self.guess else "No simple number is within 0.1% above that."
        return f"{self.constant} must be above {self.at_least:g}. {guess}"


@dataclass(frozen=True)
class Finding:
    """The outcome for one claim: that what `statement` describes is at most `right`."""

    name: str
    statement: str
    right: sp.Expr
    assumptions: tuple[str, ...]
    adversaries: tuple[Tried, ...]
    """Those that could have refuted it."""
    tightness: float
    examples: int
    """Drawn, and neither rejected nor unevaluated."""
    rejected: int
    evaluations: int
    """Every case tried, the optimiser's included."""
    witness: Witness | None
    simulation: Simulation | SimulatedMean | None
    unevaluated: int = 0
    best: Best | None = None
    reason: str | None = None
    """Why the run is inconclusive."""
    notes: tuple[str, ...] = ()
    setting: tuple[str, ...] = ()
    """The learner that it is about, in sentences."""

    @property
    def verdict(self) -> Literal["survived", "refuted", "inconclusive"]:
        if self.reason:
            return "inconclusive"
        return "refuted" if self.witness and not self.best else "survived"

    @property
    def algorithms(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each.title for each in self.adversaries))

    @property
    def method(self) -> str:
        return " and ".join(dict.fromkeys(each.method for each in self.adversaries)) or "none"

    @property
    def searched(self) -> Ranges:
        return widest(each.searched for each in self.adversaries)

    @property
    def in_doubles(self) -> bool:
        return any(each.in_doubles for each in self.adversaries)

    @property
    def shown_tightness(self) -> str:
        if self.verdict == "inconclusive":
            return "–"
        return f"{self.tightness:.6f}" if 1e-3 <= self.tightness < 1e3 else f"{self.tightness:.2e}"

    def to_dict(self) -> dict[str, Any]:
        derived = {"algorithms": self.algorithms, "method": self.method, "searched": self.searched}
        fields = asdict(self) | {"right": text(self.right)} | derived
        return dict(_finite({"name": self.name, "verdict": self.verdict} | fields))

    def describe(self) -> Document:
        given = f", assuming {' and '.join(self.assumptions)}" if self.assumptions else ""
        outcome = f": {self.best}" if self.best else f" {self.verdict}."
        claimed = "It is claimed to be at most ", Math.of(self.right), f"{given}."
        yield Paragraph(f"{self.name}{outcome} {self.statement}", claimed, wrap=False)
        yield Paragraph(self.reason)
        yield Items("Tried on", list(map(str, self.adversaries)))
        rejected, unevaluated = counted(self.rejected, "draw"), counted(self.unevaluated, "draw")
        notes = {
            f"{rejected} broke a condition or left the formula undefined.": self.rejected,
            f"{unevaluated} could not be evaluated, and counted for nothing.": self.unevaluated,
            "This rests on doubles: a change within 1e-9 of a loss is put down to rounding.": self.in_doubles,
            f"Simulated: {self.simulation}. {PROMISE}": self.simulation,
        }
        yield Paragraph(
            *(note for note, applies in notes.items() if applies),
            *(each for each in self.notes if each != self.reason),
        )
        yield from self.witness.describe() if self.witness else ()

    def __str__(self) -> str:
        return as_text(self.describe())


def _finite(value: Any) -> Any:
    """Replace infinity, which JSON lacks, and which is the tightness of a right side of 0 or less."""
    if isinstance(value, dict):
        return {key: _finite(part) for key, part in value.items()}
    if isinstance(value, tuple | list):
        return type(value)(map(_finite, value))
    return min(max(value, -sys.float_info.max), sys.float_info.max) if isinstance(value, float) else value


@dataclass(frozen=True)
class Verification(Result):
    """What `verify` returns: a finding for each claim, and any errata that were recomputed."""

    claims: tuple[Finding, ...]
    errata: tuple[Reproduction, ...]
    seed: int
    command: tuple[str, ...]

    @property
    def passed(self) -> bool:
        """Whether every claim survived and every erratum was reproduced."""
        return self.unrefuted and not self.having("inconclusive")

    @property
    def unrefuted(self) -> bool:
        """Whether no claim was refuted and every erratum was reproduced. A claim may be inconclusive."""
        return not self.having("refuted") and all(each.reproduced for each in self.errata)

    @property
    def caveat(self) -> str:
        return BEST_CAVEAT if any(claim.best for claim in self.claims) else CAVEAT

    def having(self, verdict: str) -> list[Finding]:
        return [claim for claim in self.claims if claim.verdict == verdict]

    @property
    def adversaries(self) -> list[Tried]:
        """Each adversary once, with the ranges that it covered for every claim that it met."""
        met: dict[str, list[Tried]] = {}
        for each in (each for claim in self.claims for each in claim.adversaries):
            met.setdefault(each.heading, []).append(each)
        return [_narrowest(same) for same in met.values()]

    def to_dict(self) -> dict[str, Any]:
        return {
            "claims": [claim.to_dict() for claim in self.claims],
            "errata": [erratum.to_dict() for erratum in self.errata],
            "seed": self.seed,
        }

    def describe(self) -> Document:
        many, sought = len(self.claims) > _FEW, any(claim.best for claim in self.claims)
        if self.claims and not sought:
            yield self._table(many)
        if many:
            yield Items(
                "The adversaries, and what they covered", list(map(str, self.adversaries)), numbered=True
            )
            simulated = [f"{claim.name}: {claim.simulation}" for claim in self.claims if claim.simulation]
            yield Items("Simulated", simulated, wrap=False)
            yield Paragraph(PROMISE if simulated else None)
        yield Items("The paper's errata, in exact arithmetic", list(map(str, self.errata)))
        for claim in self.claims:
            yield from claim.describe() if not many or claim.verdict != "survived" else ()
        if survivors := len(self.having("survived")):
            count = "" if sought else f"{survivors} of {len(self.claims)} survived with seed {self.seed}. "
            yield Paragraph(count + self.caveat)

    def _table(self, many: bool) -> Columns:
        numbers = {each.heading: number for number, each in enumerate(self.adversaries, 1)}
        rows = [
            (
                *(c.name, c.verdict, c.shown_tightness, f"{c.examples:,}", f"{c.evaluations:,}"),
                " ".join(map(str, sorted(numbers[a.heading] for a in c.adversaries))) if many else c.method,
            )
            for c in self.claims
        ]
        header = "claim", "verdict", "tightness", "draws", "cases", "adversaries" if many else "method"
        return Columns([header, *rows], right=(2, 3, 4))


def _narrowest(same: list[Tried]) -> Tried:
    """Intersect the ranges that one adversary covered for several claims."""
    ranges: Ranges = {}
    for name in (name for name in same[0].searched if all(name in each.searched for each in same)):
        lows, highs = zip(*(each.searched[name] for each in same), strict=True)
        ranges |= {name: (max(lows), min(highs))} if max(lows) <= min(highs) else {}
    return Tried(same[0].title, same[0].method, ranges, same[0].in_doubles)
