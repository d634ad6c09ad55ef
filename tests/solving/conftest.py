import pytest

from stabsym.solving.arrays.contest import _Contest


@pytest.fixture
def floats_alone(monkeypatch):
    """Fail if an array leaves an element to the scalar search, which is a thousand times slower."""
    monkeypatch.setattr(_Contest, "enter", lambda *_: pytest.fail("A row took the scalar route."))
