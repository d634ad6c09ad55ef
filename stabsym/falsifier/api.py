"""`verify`: attack claims in seeded rounds, on any number of workers."""

import math
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from joblib import Parallel, delayed

from stabsym.errors import InputError
from stabsym.falsifier.bench import Bench
from stabsym.falsifier.claims import Claim
from stabsym.falsifier.errata import reproduce_errata
from stabsym.falsifier.experiments.samples import Distribution
from stabsym.falsifier.questions import ERRATA_NAME, find_claims, find_learner, restated, usable_benches
from stabsym.falsifier.results import Finding, Verification
from stabsym.falsifier.rounds import Round, attack, simulate, simulation_bench
from stabsym.falsifier.search import require_whole
from stabsym.result import Progress, silent
from stabsym.theory.notation import text
from stabsym.theory.records import Bound, Learner

DEFAULT_EXAMPLES = 100
MAX_EXAMPLES = 10**7
MAX_JOBS = 512
ROUND_SIZE = 100
LEAST_ACCEPTED = 0.1

Task = Callable[[], Round]


def verify(
    *names: str | Bound,
    claim: str | None = None,
    assume: str | Sequence[str] = (),
    learner: str | Learner | None = None,
    seed: int = 0,
    examples: int | None = None,
    jobs: int = 1,
    progress: Progress = silent,
) -> Verification:
    """Search for counterexamples to the named claims, and measure how tight each is.

    Without names, every claim is attacked and the paper's errata are reproduced. `claim` replaces the
    right side of one named claim, and `assume` restricts it, as in "lambda >= kappa^2". `examples` is the
    number of draws for each claim. The result depends on `seed`, and not on `jobs` (-1 for every core).
    Survival is evidence, not proof.
    """
    seed = require_whole("seed", seed, 0, 2**63 - 1)
    budget = require_whole("examples", DEFAULT_EXAMPLES if examples is None else examples, 1, MAX_EXAMPLES)
    jobs = -1 if jobs == -1 else require_whole("jobs", jobs, 1, MAX_JOBS)
    assumptions = [assume] if isinstance(assume, str) else list(assume)
    chosen = find_learner(learner)
    wanted = [name for name in names if name != ERRATA_NAME]
    claims = find_claims(wanted, chosen) if wanted or not names else []
    if claim is not None or assumptions:
        if len(names) != 1 or not wanted:
            raise InputError(
                "--claim and --assume restate one claim. Name exactly one, as in: "
                "stabsym verify beta --claim '4*M*kappa/(m*lambda)'"
            )
        claims = [restated(claims[0], None if claim is None else str(claim), assumptions)]

    findings = _campaign(claims, budget, seed, jobs, progress)
    errata = reproduce_errata() if ERRATA_NAME in names or not (names or learner) else ()
    flags = [("--claim", claim), *(("--assume", each) for each in assumptions), ("--learner", learner)]
    flags += [("--seed", str(seed)), ("--examples", None if examples is None else str(budget))]
    command = ("verify", *names, *(part for flag in flags if flag[1] is not None for part in flag))
    spelt = all(isinstance(part, str) for part in command)
    return Verification(findings, errata, seed, tuple(map(str, command)) if spelt else ())


def _campaign(
    claims: list[Claim], budget: int, seed: int, jobs: int, progress: Progress
) -> tuple[Finding, ...]:
    stages = [usable_benches(claim) for claim in claims]
    plans = [_plan(claim, stage, budget, seed) for claim, stage in zip(claims, stages, strict=True)]
    rounds: list[list[Round]] = [[] for _ in claims]

    def refuted(index: int) -> bool:
        return bool(rounds[index] and rounds[index][-1].witness)

    tasks = (
        delayed(_run)(index, task) for index, plan in enumerate(plans) for task in plan if not refuted(index)
    )
    for index, outcome in Parallel(jobs, return_as="generator", batch_size=1)(tasks):
        # Workers may have run ahead of a refutation. Dropping that keeps the result the same for any number.
        if not refuted(index):
            rounds[index].append(outcome)
        done = sum(map(len, plans[:index])) + len(rounds[index])
        progress(claims[index].name, done, sum(map(len, plans)))
    return tuple(map(_finding, claims, stages, rounds))


def _run(index: int, task: Task) -> tuple[int, Round]:
    return index, task()


def _plan(claim: Claim, benches: list[Bench], budget: int, seed: int) -> list[Task]:
    """The budget in rounds that go through the benches in turn, then a simulation for each subject."""
    firsts = list({bench.subject: bench for bench in reversed(benches)}.values())[::-1]
    count = max(math.ceil(budget / ROUND_SIZE), len(benches if budget >= DEFAULT_EXAMPLES else firsts))
    seeds = _seeds(claim, seed)
    tasks: list[Task] = [
        partial(attack, benches[n % len(benches)], max(1, (budget + n) // count), next(seeds))
        for n in range(count)
    ]
    for bench in firsts:
        if bench.experiment.deviation and simulation_bench(bench, 1, 0).narrowed_space:
            tasks.append(partial(simulate, bench, next(seeds)))
    return tasks


def _seeds(claim: Claim, seed: int) -> Iterator[int]:
    """They do not depend on which other claims are attacked."""
    generator = np.random.default_rng([seed, zlib.crc32(claim.name.encode())])
    while True:
        yield int(generator.integers(2**32))


def _finding(claim: Claim, benches: list[Bench], rounds: list[Round]) -> Finding:
    accepted, rejected = sum(each.examples for each in rounds), sum(each.rejected for each in rounds)
    witness = rounds[-1].witness
    if not witness and accepted < LEAST_ACCEPTED * (accepted + rejected):
        raise InputError(
            f"Only {accepted:,} of {accepted + rejected:,} draws for {claim.name} met the assumptions and gave "
            "the formula a real value, so survival would show nothing. Loosen the assumptions, or state limits "
            "on single symbols, such as --assume 'm <= 10', which narrow the search."
        )
    simulations = [each.simulation for each in rounds if each.simulation]
    hardest = max(simulations, key=lambda each: (each.refutes, each.tightness), default=None)
    method = "enumeration" if isinstance(benches[0].design, Distribution) else "search"
    return Finding(
        name=claim.name,
        statement=claim.statement,
        right=claim.right,
        assumptions=tuple(map(text, claim.assumptions)),
        algorithms=tuple(dict.fromkeys(bench.algorithm.title for bench in benches)),
        method=method + (" and simulation" if hardest else ""),
        tightness=max(each.tightness for each in rounds),
        examples=accepted,
        rejected=rejected,
        evaluations=sum(each.evaluations for each in rounds),
        witness=witness,
        simulation=hardest,
    )
