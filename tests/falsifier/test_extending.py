"""A new thing to measure, or a new adversary, is one new piece and no edit elsewhere."""

import subprocess
import sys

import pytest

import stabsym
from stabsym.falsifier import adversaries
from stabsym.falsifier.claims import Claim, any_algorithm
from stabsym.falsifier.measurements import Distribution, Measurement, training_error
from stabsym.theory.kinds import Stability
from stabsym.theory.quantities import M, m

pytestmark = pytest.mark.usefixtures("brief")


def run_alone(witness):
    return subprocess.run([sys.executable, "-I", "-c", witness.python], capture_output=True, text=True).stdout


def variance_of_the_training_error(data):
    mean = data.mean(lambda counts: training_error(data, counts))
    return data.mean(lambda counts: (training_error(data, counts) - mean) ** 2)


def test_a_new_measurement_is_searched_confirmed_and_printed():
    measurement = Measurement(Distribution, variance_of_the_training_error, squared=True)
    claim = Claim("spread", "The variance", measurement, M**2 / m, (any_algorithm(Stability.REPLACE_ONE),))
    # With a tiny β the losses are fixed, and a mean of m of them has a variance of at most M²/(4m).
    options = {"claim": "C*M^2/m", "best": "C", "assume": ["beta <= 1e-9", "M >= 1"], "examples": 10}
    (found,) = stabsym.verify(claim, **options).claims
    assert found.best.at_least == pytest.approx(1 / 4, rel=1e-3)
    assert " > " in run_alone(found.witness)


NEW_ADVERSARY = """
import numpy as np

from stabsym.falsifier.adversaries import Adversary, Estimate
from stabsym.falsifier.cases import Count, Scale
from stabsym.falsifier.measurements import REPLACEMENT


def adversaries(claim, subject):
    if subject.fit is None and claim.measurement is REPLACEMENT:
        yield Switch()


class Switch(Adversary):
    title, method = "a loss that one point switches on", "exact law"
    axes = Count("m", 10**13, 10**15), Scale("M", 1, 10), Scale("beta", 1e-3, 1)

    def measure(self, batch):
        return Estimate(batch["beta"], np.zeros(len(batch)))

    def write(self, case, script):
        script.let("left", "q.beta")
        return []
"""


def test_a_new_adversary_is_one_new_file(tmp_path, monkeypatch):
    def finding():  # The claim is false only at sizes that no adversary of ours reaches.
        return stabsym.verify("mcdiarmid-risk", claim="beta*min(1, 1e12/m)", examples=10).claims[0]

    assert finding().verdict == "survived"
    (tmp_path / "switch.py").write_text(NEW_ADVERSARY)
    monkeypatch.setattr(adversaries, "__path__", [*adversaries.__path__, str(tmp_path)])
    witness = finding().witness
    assert witness.quantities["m"] >= 1e13 and " > " in run_alone(witness)
