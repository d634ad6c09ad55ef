from dataclasses import replace

import pytest

from stabsym.falsifier.adversaries import Adversary


@pytest.fixture
def brief_climbs(monkeypatch):
    """Let `verify` meet every adversary, but with fewer and shorter climbs than it takes at the least."""
    usual = Adversary.effort

    def brief(adversary, examples):
        effort = usual(adversary, examples)
        return replace(effort, starts=1, steps=min(effort.steps, 10), sweep=min(effort.sweep, 150))

    monkeypatch.setattr(Adversary, "effort", brief)
