from contextlib import contextmanager
from dataclasses import replace

import pytest

from stabsym.falsifier.adversaries import Adversary


@pytest.fixture(scope="session")
def briefly():
    """A context in which a search climbs from one start and leaves its witness as found."""

    @contextmanager
    def context():
        effort = Adversary.effort
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Adversary, "effort", lambda *given: replace(effort(*given), starts=1))
            for name in ("attack._simplified", "metered._Attack._simplified"):
                patch.setattr(f"stabsym.falsifier.{name}", lambda _, case, *rest, **more: case)
            yield

    return context


@pytest.fixture
def brief(briefly):
    with briefly():
        yield
