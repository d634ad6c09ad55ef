"""Figures, drawn at their size on the page so that labels come out at the size of the text."""

import io
import re
import textwrap
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import sympy as sp
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.text import Text

from stabsym.core.errors import InputError, unknown_name
from stabsym.core.files import write_atomically
from stabsym.core.floats import evaluate
from stabsym.core.intervals import is_met
from stabsym.core.notation import latex, letter, spelt
from stabsym.core.sentences import joined, parts_of
from stabsym.output.renaming import Notation, read_notation, renamed
from stabsym.solving.exact.optimum import objective
from stabsym.solving.floors.floor import Floor
from stabsym.solving.floors.search import hardest_gaps
from stabsym.solving.question import OPTIMUM, Condition
from stabsym.solving.solution import Solution, window_words
from stabsym.theory.quantities import KEYWORDS, N, Quantity, delta, epsilon, lam, m
from stabsym.theory.records import Bound

_STYLE = {
    "font.family": ["STIXGeneral", "DejaVu Sans"],
    "font.size": 9.5,
    "mathtext.fontset": "stix",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "0.92",
    "legend.frameon": False,
    "lines.linewidth": 1.3,
    "pdf.fonttype": 42,
    "svg.hashsalt": "stabsym",
}
# Without dates, the same figure gives the same file.
_METADATA: dict[str, dict[str, Any]] = {"pdf": {"CreationDate": None}, "png": {}, "svg": {"Date": None}}
# The Okabe–Ito colours, with dashes so that lines also differ in grey.
_COLOURS = ("#0072B2", "#D55E00", "#56B4E9", "#E69F00", "#009E73", "#CC79A7", "#000000", "#7A7A7A")
_DASHES = ("-", "-.", ":", "--")
AXIS_LABELS = {m: "sample size $m$", delta: r"failure probability $\delta$", lam: r"regularization $\lambda$"}
_SMALLEST, _LARGEST = 1e-100, 1e100
_BAND, _BAND_POINTS = "#882255", 30
_TITLE_WIDTH, _NAME_WIDTH = 80, 24
_PAGE, _COLUMN = 6.2, 3.2
"""Widths in inches. A column of a two-column paper is at least about this wide."""


def rendered(
    draw: Callable[[Figure], None],
    kind: str = "pdf",
    height: float = 2.7,
    width: float = _PAGE,
    notation: Mapping[str, str] | None = None,
) -> bytes:
    """Draw a figure, with the user's own symbols in the mathematics of its labels."""
    with style.context(["default", _STYLE]):
        figure = Figure(figsize=(width, height), layout="constrained")
        draw(figure)
        for label in figure.findobj(Text) if notation else ():
            label.set_text(renamed(label.get_text(), notation or {}, checked=False))
        file = io.BytesIO()
        figure.savefig(file, format=kind, dpi=200, metadata=_METADATA[kind])
    return file.getvalue()


def pen(place: int) -> dict[str, Any]:
    """Return the colour and dashes of a figure's first line, its second, and so on."""
    lap, colour = divmod(place, len(_COLOURS))
    return {"color": _COLOURS[colour], "linestyle": _DASHES[(colour + lap) % len(_DASHES)]}


def legend(figure: Figure, axes: Axes) -> None:
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", labelspacing=0.25)


def save_plot(
    solution: Solution,
    path: str | Path,
    against: str | None = None,
    *,
    notation: Notation = None,
    plain: bool = False,
) -> None:
    """Draw each bound's gap, and any floor, against one quantity.

    Args:
        solution: What `solve` or `optimize` returned for single values.
        path: The file to write. Its ending chooses PNG, PDF or SVG.
        against: The quantity on the horizontal axis. By default the unknown, or m where that is ε.
        notation: Your own symbols, by the names of ours, as in {"m": "n"}.
        plain: Whether to draw it for one column of a paper: with no title, and with only the best bound or
            those that you named.

    Raises:
        InputError: If the file cannot be written, the question has no such quantity, or a value is outside
            10⁻¹⁰⁰ to 10¹⁰⁰.

    Example:
        >>> from pathlib import Path
        >>> solution = stabsym.solve("epsilon", bound="eq9", m=10**6, delta=0.05, lam=0.1, kappa=1, M=1)
        >>> save_plot(solution, "gap.svg", against="lam")
        >>> Path("gap.svg").exists()
        True
    """
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in _METADATA:
        raise InputError(f"Cannot tell the format of {str(path)!r}. End the name with .png, .pdf or .svg.")
    if not isinstance(solution, Solution):
        raise InputError("A plot shows one question. Give a single value for each quantity.")
    variable = plot_variable(solution, against)
    drawn = plotted(solution, variable, kind, 3.7, notation=read_notation(notation), plain=plain)
    write_atomically(Path(path), drawn)


def plotted(
    solution: Solution,
    variable: sp.Symbol,
    kind: str = "pdf",
    height: float = 2.7,
    *,
    notation: Mapping[str, str],
    plain: bool,
) -> bytes:
    """Draw a solution for a page, or if `plain` for a column."""
    # This refuses a notation that gives two of the quantities one symbol.
    renamed(" ".join(map(latex, (variable, *solution.values))), notation, all_math=True, excerpt=True)
    draw = partial(draw_solution, solution, variable, plain=plain, says_why=not notation)
    return rendered(draw, kind, *((2.6, _COLUMN) if plain else (height, _PAGE)), notation)


def plot_variable(solution: Solution, against: str | None = None) -> sp.Symbol:
    """Return the symbol for the horizontal axis, or refuse one that the solution cannot be drawn against."""
    question = solution.question
    axes = {
        name: each.symbol for name, each in question.quantities.items() if each.symbol not in (epsilon, N)
    }
    if against is not None and (against := KEYWORDS.get(against, against)) not in axes:
        raise unknown_name("quantity to plot against", str(against), axes)
    variable = axes[against] if against else question.variable
    variable = m if variable == epsilon else variable
    if variable != question.variable and variable not in solution.values:
        raise InputError(f"This question has no {variable} to vary. Plot it against another quantity.")
    needed: dict[sp.Symbol, Any] = dict(solution.values)
    if question.variable not in (variable, epsilon):
        if solution.value is None:
            raise InputError(
                f"No {question.variable} reaches the target, so plot against {question.variable}."
            )
        needed[question.variable] = solution.value
    for symbol, value in needed.items():
        if not _SMALLEST <= value <= _LARGEST:
            raise InputError(f"{symbol} is outside [{_SMALLEST:g}, {_LARGEST:g}], the range of a plot.")
    return variable


def draw_solution(
    solution: Solution, variable: sp.Symbol, figure: Figure, *, plain: bool = False, says_why: bool = True
) -> None:
    """Draw each bound's gap against `variable`, with a dot at its answer.

    The other quantities stay as given, and the unknown at its best value. With `says_why` the title says why
    the bound applies, in words that no notation can change.
    """
    question, axes = solution.question, figure.subplots()
    view = _View(solution, variable, plain)
    xs = view.xs
    axes.set(
        xscale="log",
        yscale="log",
        xlabel=AXIS_LABELS.get(variable) or _symbol(variable.name),
        ylabel=r"$\lambda N^2$ + gap" if question.unknown == OPTIMUM else "gap",
        xlim=(xs[0], xs[-1]),
    )
    _draw_bounds(view, axes)
    if "epsilon" in question.given:
        target = view.curve(question.resolved(epsilon), xs)
        axes.plot(xs, target, color="0.3", linewidth=0.6, label=r"target $\varepsilon$")
    if solution.floor:
        _draw_band(view, solution.floor, axes)
    if question.vacuous_from.free_symbols <= {variable, *view.fixed}:
        bottom, top = axes.get_ylim()
        limit = view.curve(question.vacuous_from, xs)
        axes.fill_between(xs, limit, _LARGEST**2, color="0.5", alpha=0.13, lw=0, label="vacuous")
        axes.set_ylim(bottom, top)
    if plain:
        handles, labels = axes.get_legend_handles_labels()
        figure.legend(handles, labels, loc="outside lower center", ncols=3 if len(labels) == 3 else 2)
    else:
        axes.set_title(_title(solution, says_why), loc="left", fontsize="medium")
        legend(figure, axes)


def _title(solution: Solution, says_why: bool) -> str:
    """Write a title that leaves room for the axes, whatever the names and the number of digits."""
    lines = [solution.headline, *([solution.grounds] if says_why and solution.grounds else [])]
    if solution.window:
        words = window_words(solution.question, solution.window)
        lines.insert(1, joined(["This bound shows it ", words, "."], ""))
    written = (
        "".join(_symbol(spelt(part)) if is_math else _plain(part) for part, is_math in parts_of(line))
        for line in lines
    )
    short = (re.sub(r"(\.\d{20})\d+", r"\1…", line) for line in written)
    named = (line.replace(_plain(solution.bound), _plain(_short(solution.bound))) for line in short)
    return "\n".join(textwrap.fill(line, _TITLE_WIDTH, max_lines=3, placeholder=" …") for line in named)


def _symbol(name: str) -> str:
    """Write a quantity's name: as mathematics if it is a letter, and so open to a notation."""
    is_letter = re.fullmatch(r"[^\W\d_](_[A-Za-z0-9])?", letter(name))
    return f"${latex(sp.Symbol(name))}$" if is_letter else _plain(_short(name))


class _View:
    """A solution along one axis."""

    def __init__(self, solution: Solution, variable: sp.Symbol, plain: bool) -> None:
        self.solution, self.variable, self.plain = solution, variable, plain
        self.shown = [solution.best] if plain and not solution.question.named else solution.shown
        question, is_unknown = solution.question, solution.question.variable == variable
        self.fixed: dict[sp.Symbol, Any] = {symbol: float(value) for symbol, value in solution.values.items()}
        if not is_unknown and solution.value is not None:
            self.fixed[question.variable] = solution.value
        places = {a.bound: a.value if is_unknown else self.fixed[variable] for a in self.shown}
        self.marks = {bound: float(x) for bound, x in places.items() if x and _SMALLEST <= x <= _LARGEST}
        ends = [a.window[1] for a in self.shown if a.window and is_unknown]
        ends += [solution.floor.value] if solution.floor and is_unknown else []
        sights = [float(x) for x in (*self.marks.values(), *ends) if x <= _LARGEST]
        self.xs = _span(question.quantities[variable.name], sights)

    def curve(self, expression: sp.Expr, x: Any) -> Any:
        with np.errstate(all="ignore"):
            ys = np.broadcast_to(evaluate(expression, self.fixed | {self.variable: x}), np.shape(x))
            return np.where((ys > _SMALLEST**2) & (ys < _LARGEST**2), ys, np.nan)

    def height(self, bound: Bound, x: Any) -> Any:
        question = self.solution.question
        gap = question.posed(bound).gap
        return self.curve(objective(gap) if question.unknown == OPTIMUM else gap, x)

    def line(self, bound: Bound) -> Any:
        """Return a bound's heights at `xs`, with NaN where it does not apply."""
        question, variable = self.solution.question, self.variable
        met = np.full(len(self.xs), not question.posed(bound).breach(self.solution.values))
        for need in self._needs(bound):
            if not need.resolved.has(variable):
                met &= self._is_met(need)
            elif need.resolved.is_Equality:
                met &= False  # It holds at single points.
            else:
                with np.errstate(all="ignore"):
                    met &= evaluate(need.guard, self.fixed | {variable: self.xs}) >= 0
        return np.where(met, self.height(bound, self.xs), np.nan)

    def mark(self, bound: Bound) -> float | None:
        """Return where a bound gets its dot, or None if it does not apply at the fixed values."""
        is_own = self.variable == self.solution.question.variable
        return self.marks.get(bound) if is_own or all(map(self._is_met, self._needs(bound))) else None

    def _needs(self, bound: Bound) -> list[Condition]:
        question = self.solution.question
        needs = [each for each in question.posed(bound).conditions if each not in question.checked_at_answer]
        return [need for need in needs if need.resolved.free_symbols <= {self.variable, *self.fixed}]

    def _is_met(self, need: Condition) -> bool:
        """Check a condition in exact arithmetic, since ties such as η = 2/s are common."""
        exact = {symbol: Fraction(value) for symbol, value in self.fixed.items()} | self.solution.values
        return is_met(need.resolved, exact)


def _draw_bounds(view: _View, axes: Axes) -> None:
    """Draw the bounds that the answer prints, best first. The rest are faint, and do not stretch the axes."""
    solution, question = view.solution, view.solution.question
    for place, answer in enumerate(view.shown):
        bound = answer.bound
        if question.posed(bound).breach(solution.values):
            continue
        look = pen(place)
        look |= {"linewidth": 2.2, "zorder": 3} if answer is solution.best else {"zorder": 2}
        name = solution.trust_of(answer).flagged(_short(bound.name))
        if view.plain:
            name = _short(bound.name) if view.shown[1:] else "bound"
            name += "" if solution.trust_of(answer).is_checked else " (not proved)"
        label = _plain(textwrap.fill(name, _NAME_WIDTH + 2, break_on_hyphens=False))
        axes.plot(view.xs, view.line(bound), label=label, **look)
        if mark := view.mark(bound):
            axes.plot(mark, view.height(bound, mark), "o", ms=4, color=look["color"], zorder=look["zorder"])
    if rest := [answer.bound for answer in solution.answers if not (view.plain or answer in view.shown)]:
        lines = [np.column_stack([view.xs, view.line(bound)]) for bound in rest]
        faint = LineCollection(lines, colors="0.75", linewidths=0.5, zorder=1.8, label=f"{len(rest)} more")
        axes.add_collection(faint, autolim=False)


def _draw_band(view: _View, floor: Floor, axes: Axes) -> None:
    """Shade the band that holds the worst case: from the hard distribution's gap to the least bound."""
    question, variable = view.solution.question, view.variable
    least = np.fmin.reduce([view.line(bound) for bound in question.contenders])
    nodes = np.unique(np.linspace(0, len(view.xs) - 1, _BAND_POINTS).astype(int))
    points = [view.fixed | {variable: view.xs[node]} for node in nodes]
    with np.errstate(all="ignore"):
        gaps = hardest_gaps(question, points)
        between: Callable[[Any], Any] = partial(np.interp, np.log(view.xs), np.log(view.xs[nodes]))
        hardest = np.exp(between(np.log(gaps)))
    # A chord must not cross a bound that both its ends lie under. A false bound still shows as false.
    is_above = np.greater(gaps, least[nodes]).astype(float)
    hardest = np.where(between(is_above) > 0, hardest, np.minimum(hardest, least))
    hardest = np.where(np.isfinite(least) & (hardest > 0), hardest, np.nan)
    axes.plot(view.xs, hardest, color=_BAND, linewidth=1, label="hard distribution")
    look: dict[str, Any] = {"color": _BAND, "alpha": 0.15, "lw": 0, "label": "worst case lies here"}
    axes.fill_between(view.xs, hardest, least, where=hardest <= least, **look)
    if variable == m:
        target = view.curve(question.resolved(epsilon), float(floor.value))
        axes.plot(floor.value, target, "s", markersize=4, color=_BAND, label=f"floor, {floor.value:,}")


def _span(quantity: Quantity, marks: list[float]) -> Any:
    variable = quantity.symbol
    low, high = (min(marks) / 30, max(marks) * 30) if marks else {m: (1, 1e12)}.get(variable, (1e-9, 1e3))
    if quantity.whole:
        return np.unique(np.round(np.geomspace(max(low, 1), high, 600)))
    if variable == delta:
        return np.geomspace(min(low, 1e-12), 0.9 if high < 27 else 0.999, 600)
    return np.geomspace(low, high, 600)


def _short(name: str) -> str:
    """Shorten a long name to its two ends, since either may tell it from another."""
    half = _NAME_WIDTH // 2
    return name if len(name) <= _NAME_WIDTH else f"{name[: half - 1]}…{name[-half:]}"


def _plain(name: str) -> str:
    """Escape a label. Matplotlib reads $ as mathematics, and hides a label that starts with an underscore."""
    return " " * name.startswith("_") + name.replace("$", r"\$")
