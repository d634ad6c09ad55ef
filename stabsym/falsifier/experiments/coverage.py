"""How often a certificate is wrong: the whole pipeline, run on fresh samples from known populations."""

import itertools
from dataclasses import replace
from functools import partial

import numpy as np
import sympy as sp
from scipy import special

from stabsym.certificate.certify import certify
from stabsym.core.errors import InputError, option
from stabsym.core.parsing import parse_formula
from stabsym.falsifier.arithmetic import Values, ratio
from stabsym.falsifier.evaluation import evaluate
from stabsym.falsifier.experiments.populations import POPULATIONS, TARGET, Population
from stabsym.falsifier.findings import Adversary, Finding, Simulation, Witness
from stabsym.falsifier.search.campaigns import Campaign, seeds
from stabsym.falsifier.search.rounds import tally
from stabsym.falsifier.selection import Restatement
from stabsym.theory.claims.records import Claim

DELTA = 0.05
TABLES_PER_TASK = 10
SYMBOLS = ("bound", "R_loo", "gap", "m")
_SUSPICIOUS = 0.01
"""Failures that a true claim would give less often than this are no pass."""
_FEWEST = next(count for count in itertools.count(1) if tally(count, count, 1, DELTA, 0).refutes)
"""With fewer samples from a population, no count of failures refutes anything."""


def trials(population: Population, count: int, seed: int) -> Values:
    """The true risk, and the certificate's numbers, for that many samples."""
    everyone, generator, rows = population.table(), np.random.default_rng(seed), []
    for _ in range(count):
        sample = everyone.iloc[generator.integers(len(everyone), size=population.rows)]
        found = certify(
            sample,
            TARGET,
            label_range=population.label_range,
            loss=population.loss,
            delta=DELTA,
            method="stability",
            independent=True,
        )
        risk = population.risk(everyone[TARGET].to_numpy(), found.model.predict(everyone), found.label_range)
        rows.append((risk, found.risk_bound, found.measured_risk, found.gap, found.scored_rows))
    return dict(zip(("risk", *SYMBOLS), np.array(rows).T, strict=True))


class Coverage(Campaign):
    outcomes: list[Values]

    def __init__(self, claim: Claim, restatement: Restatement, budget: int, seed: int) -> None:
        super().__init__()
        for keyword, given in (("assume", restatement.assumptions), ("best", restatement.constant)):
            if given:
                raise InputError(f"{claim.name} runs on fixed populations, so it takes no {option(keyword)}.")
        formula, symbols = restatement.formula, {name: sp.Symbol(name, positive=True) for name in SYMBOLS}
        self.claim = claim if formula is None else replace(claim, right=parse_formula(formula, symbols))
        self._call = f"stabsym.verify({claim.name!r}, claim={formula!r}, examples={budget}, seed={seed})"
        counts = {population: int(budget * population.share) for population in POPULATIONS}
        self._populations = [population for population, count in counts.items() if count >= _FEWEST]
        self._batches = [
            (population, min(TABLES_PER_TASK, counts[population] - start))
            for population in self._populations
            for start in range(0, counts[population], TABLES_PER_TASK)
        ]
        pairs = zip(self._batches, seeds(seed, len(self._batches)), strict=True)
        self.tasks = [partial(trials, *batch, own) for batch, own in pairs]

    def finding(self) -> Finding:
        judged = [self._judge(population) for population in self._populations]
        hardest, witness = max(
            judged, key=lambda pair: (pair[0].refutes, pair[0].failures, pair[0].trials), default=(None, None)
        )
        tables = sum(simulation.trials for simulation, _ in judged)
        return Finding(
            name=self.claim.name,
            statement=self.claim.statement,
            right=self.claim.right,
            assumptions=(),
            adversaries=tuple(
                Adversary(_title(each), "simulation", {"m": (each.rows, each.rows), "delta": (DELTA, DELTA)})
                for each in self._populations
            ),
            tightness=max((simulation.tightness for simulation, _ in judged), default=0.0),
            examples=tables,
            rejected=0,
            evaluations=tables,
            witness=witness if hardest and hardest.refutes else None,
            simulation=hardest,
            reason=_doubt(hardest),
        )

    def _judge(self, population: Population) -> tuple[Simulation, Witness]:
        """The failures on one population, and its worst sample."""
        own = [
            found for found, batch in zip(self.outcomes, self._batches, strict=True) if batch[0] is population
        ]
        values = {name: np.concatenate([found[name] for found in own]) for name in own[0]}
        with np.errstate(all="ignore"):
            right = evaluate(self.claim.right, values)
        if not np.isfinite(right).all():
            raise InputError(f"The formula has no real value on a sample from {population.title}.")
        ratios = ratio(values["risk"], right)
        tightness = float(np.quantile(ratios, 1 - DELTA, method="inverted_cdf"))
        worst = int(np.argmax(ratios))
        return tally(int(np.sum(ratios > 1)), len(ratios), population.rows, DELTA, tightness), Witness(
            algorithm=_title(population),
            quantities={name: float(values[name][worst]) for name in SYMBOLS},
            points=(),
            left=float(values["risk"][worst]),
            right=float(right[worst]),
            python=f"import stabsym\nprint({self._call})",
        )


def _doubt(hardest: Simulation | None) -> str | None:
    more = f"Raise {option('examples')} to decide."
    if hardest is None:
        return f"No count of failures in so few samples could refute it. {more}"
    if not hardest.refutes and special.bdtrc(hardest.failures - 1, hardest.trials, DELTA) < _SUSPICIOUS:
        return f"It failed far more often than δ allows, but in too few samples to refute it. {more}"
    return None


def _title(population: Population) -> str:
    return f"certify --loss {population.loss}, on {population.title}"
