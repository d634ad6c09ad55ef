import numpy as np
import pandas as pd
import pytest

from stabsym.certificate.builtin import fitting, ridge, tuning


@pytest.fixture(scope="session")
def draw():
    """Independent rows from one distribution: a number `y`, or the class of its sign."""

    def rows(count, seed=0, classes=None):
        rng = np.random.default_rng(seed)
        x, noise = rng.uniform(-2, 2, size=(2, count))
        kind = rng.choice(["a", "b", "c"], count)
        y = 2 * np.sin(x) + (kind == "a") + rng.normal(scale=0.3, size=count)
        labels = y if classes is None else np.where(y > 0, classes[1], classes[0])
        return pd.DataFrame({"x": x, "noise": noise, "kind": kind, "y": labels})

    return rows


@pytest.fixture
def rough(monkeypatch):
    """Fit the built-in model with few landmarks and steps, for a test that does not need its best."""
    monkeypatch.setattr(ridge, "LANDMARKS", 40)
    monkeypatch.setattr(tuning, "_METRIC_LANDMARKS", 30)
    monkeypatch.setattr(tuning, "_STEPS", 8)
    monkeypatch.setattr(fitting, "_STEPS", 6)


@pytest.fixture(params=["exact", "nystrom"])
def route(request, monkeypatch):
    """Run a test both ways, with limits so low that a small table spans several blocks."""
    if request.param == "nystrom":
        for name, value in {"EXACT_ROWS": 0, "LANDMARKS": 12, "BLOCK_ROWS": 17}.items():
            monkeypatch.setattr(ridge, name, value)
    return request.param
