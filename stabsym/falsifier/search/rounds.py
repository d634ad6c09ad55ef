"""One round of attack on a claim. A round depends on its seed alone, so any worker can run it."""

from dataclasses import dataclass, field, replace

import numpy as np

from stabsym.core.binomial import lower_limit, upper_limit
from stabsym.falsifier.arithmetic import Array, Values, ratio
from stabsym.falsifier.experiments.samples import Simulated
from stabsym.falsifier.findings import CONFIDENCE, Ranges, Simulation, Witness, widest
from stabsym.falsifier.search.axes import Scale
from stabsym.falsifier.search.bench import Bench, Sides
from stabsym.falsifier.search.climb import EXCLUSIVE, Climber, Effort, draw
from stabsym.falsifier.search.space import Case, batch_of
from stabsym.falsifier.search.witnesses import simplified, witness
from stabsym.falsifier.trials.fitted import Fitted

DRAWS_PER_START = 25
SCOUTS = 16
SCOUTING_TRIALS = 60
TRIALS = 1000
_PROBES = 4
_FEWEST_BLIND_TRIES, _MOST_BLIND_TRIES = 2, 16


@dataclass(frozen=True)
class Round:
    examples: int = 0
    rejected: int = 0
    unevaluated: int = 0
    """Of the draws."""
    admitted: float = 1.0
    evaluated: float = 1.0
    """The shares of the space that are not rejected, and of those, that are not blind."""
    evaluations: int = 0
    searched: Ranges = field(default_factory=dict)
    tightness: float = 0.0
    constant: float = 0.0
    """Where one is sought: the value at which the witness breaks the claim."""
    witness: Witness | None = None
    simulation: Simulation | None = None
    obstacle: str = ""


class _Watched:
    """A bench's ratios, and the range of each symbol over the cases that were really evaluated."""

    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.searched: Ranges = {}
        scales = {axis.name for axis in bench.space.axes if isinstance(axis, Scale)}
        self._names = [name for name in bench.symbols if name in scales | bench.mentioned]

    def __call__(self, values: Values) -> Array:
        scores = self.bench.scores(values)
        if len(scores.seen.get("m", ())):
            ends = {
                name: (float(scores.seen[name].min()), float(scores.seen[name].max())) for name in self._names
            }
            self.searched = widest([self.searched, ends])
        return scores.heights


def _effort(bench: Bench, examples: int) -> Effort:
    work = bench.trial.work
    sweep = int(np.clip(12_000 // work, 40, 800))
    is_cheap = work < 10
    # With two starts only one is a poor draw, and it too can end where the claim is tight but true.
    starts = max(4, examples // DRAWS_PER_START) if is_cheap else max(2, examples // (2 * DRAWS_PER_START))
    return Effort(
        starts,
        sweep,
        steps=40 if work < 100 else 20 if work < 1000 else 10,
        pool=sweep * (4 if is_cheap else 1),
    )


def attack(bench: Bench, examples: int, seed: int) -> Round:
    """Draw, climb from the best draws, and decide the highest cases in high precision."""
    with EXCLUSIVE:
        watched = _Watched(bench)
        climber = Climber(bench.space, watched, _effort(bench, examples), seed)
        if obstacle := _obstacle(bench, climber):
            return Round(obstacle=obstacle)
        drawn = draw(bench.space, examples, seed)
        peaks = climber.peaks(drawn)
        blind = _blind(bench, drawn)
        found = judge(bench, [bench.space.case(peak) for peak in peaks], seed)
        if len(blind) and not found.witness and not bench.trial.in_doubles:
            # What doubles cannot see, high precision may. Draws favour ties, in which nothing changes.
            tries = max(_FEWEST_BLIND_TRIES, _MOST_BLIND_TRIES * len(blind) // len(drawn))
            unseen = _blind(bench, climber.scattered(10 * tries))[:tries]
            hidden = (judge(bench, [bench.space.case(each)], seed) for each in unseen)
            found = next((each for each in hidden if each.witness), found)
        return replace(
            _counted(found, climber, watched), examples=climber.accepted - len(blind), unevaluated=len(blind)
        )


def _blind(bench: Bench, cases: Array) -> Array:
    return np.asarray(cases[bench.scores(bench.space.decode(cases)).blind])


def _obstacle(bench: Bench, climber: Climber) -> str:
    if not bench.trial.in_doubles:
        return ""
    _, values = bench.prepared(bench.space.decode(climber.scattered(200)))
    spread = np.argsort(values["m"])[:: -max(1, len(values["m"]) // _PROBES)]
    return bench.trial.obstacle({name: value[spread] for name, value in values.items()})


def judge(bench: Bench, cases: list[Case], seed: int) -> Round:
    """The verdict of high precision on cases that come best first."""
    tightness = 0.0
    for case in cases:
        if tightness and float(bench.ratios(batch_of(case))[0]) <= min(tightness, 1):
            continue
        if (sides := bench.sides(case)) is None:
            continue
        tightness = max(tightness, sides.ratio)
        if sides.violated:
            small = simplified(bench, case, seed)
            if (confirmed := bench.sides(small)) and confirmed.violated:
                case, sides = small, confirmed
            return _refuted(bench, case, sides, max(tightness, sides.ratio))
    return Round(tightness=tightness)


def _refuted(bench: Bench, case: Case, sides: Sides, tightness: float) -> Round:
    if isinstance(bench.trial, Fitted) and bench.trial.in_doubles:
        # A fit can be random on a few datasets only.
        bench.trial.algorithm.forget()
        again = bench.sides(case)
        if again is None or not np.isclose(again.left, sides.left, rtol=1e-6, atol=0):
            return Round(obstacle=bench.trial.algorithm.randomness)
        # Or it can depend on the order of its rows at this size only.
        if obstacle := bench.trial.obstacle(bench.prepared(batch_of(case))[1]):
            return Round(obstacle=obstacle)
    constant = sides.quantities[bench.claim.constant] if bench.claim.constant else 0.0
    return Round(tightness=tightness, constant=constant, witness=witness(bench, case, sides))


def simulation_bench(bench: Bench, trials: int, seed: int) -> Bench:
    fitted = bench.trial
    assert isinstance(fitted, Fitted)
    design = Simulated(fitted.algorithm.capacity, trials, seed)
    return replace(bench, trial=Fitted(fitted.algorithm, design, fitted.experiment))


def simulate(bench: Bench, seed: int) -> Round:
    """Find a hard distribution with short simulations, then count failures on it in a fresh, long one."""
    scout, final = simulation_bench(bench, SCOUTING_TRIALS, seed), simulation_bench(bench, TRIALS, seed + 1)
    with EXCLUSIVE:
        watched = _Watched(scout)
        climber = Climber(scout.space, watched, Effort(starts=1, sweep=SCOUTS, steps=0), seed)
        case = scout.space.case(climber.peaks(climber.scattered(SCOUTS))[0])
        if scout.ratios(batch_of(case))[0] > 1:
            case = simplified(scout, case, seed, excess=2)  # Only a wide violation shows in a count.
        return _counted(_count_failures(final, case), climber, watched)


def _count_failures(bench: Bench, case: Case) -> Round:
    kept, measured = bench.measured(batch_of(case))
    if not kept[0] or np.isnan(measured["right"][0] + measured["left"][0]):
        return Round()
    failures = int(np.sum(measured["deviations"] > measured["right"]))
    tightness = max(float(ratio(measured["left"], measured["right"])[0]), 0)
    simulation = tally(failures, TRIALS, case["m"], case["delta"], tightness)
    if simulation.refutes and (sides := bench.sides(case)) and sides.violated:
        return Round(tightness=sides.ratio, witness=witness(bench, case, sides), simulation=simulation)
    return Round(simulation=simulation)


def _counted(found: Round, climber: Climber, watched: _Watched) -> Round:
    """The draws favour ties, so the shares come from cases that are scattered evenly."""
    bench = watched.bench
    scores = bench.scores(bench.space.decode(climber.scattered(200 if bench.trial.work < 100 else 30)))
    admitted = ~np.isnan(scores.heights)
    return replace(
        found,
        examples=climber.accepted,
        rejected=climber.rejected,
        admitted=float(np.mean(admitted)),
        evaluated=1 - float(scores.blind.sum() / max(1, admitted.sum())),
        evaluations=climber.evaluations,
        searched=watched.searched,
    )


def tally(failures: int, trials: int, m: int, delta: float, tightness: float) -> Simulation:
    """With Clopper and Pearson's interval."""
    side = (1 - CONFIDENCE) / 2
    interval = lower_limit(failures, trials, side), upper_limit(failures, trials, side)
    return Simulation(m, delta, trials, failures, interval, tightness)
