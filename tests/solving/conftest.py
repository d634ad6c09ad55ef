import pytest

from stabsym.solving.arrays.solutions import _Best


@pytest.fixture
def floats_alone(monkeypatch):
    """Fail if an array leaves an element to the scalar search, which is a thousand times slower."""
    monkeypatch.setattr(_Best, "enter", lambda *_: pytest.fail("A row took the scalar route."))
