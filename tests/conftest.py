import gc
import os
import shutil
import subprocess
import sys

import pytest

# The test workers fill the cores already, and BLAS threads that wait for one burn it.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# A worker keeps millions of SymPy nodes, which each full collection walks.
gc.set_threshold(50_000, 20, 20)


@pytest.fixture(scope="session")
def program():
    """Find a program on PATH. A user's machine may lack it; CI may not."""

    def find(name):
        path = shutil.which(name)
        if path is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
        return path

    return find


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run the command in this process, and return its exit status and output."""
    from stabsym.__main__ import main

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["stabsym", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return subprocess.CompletedProcess(arguments, stop.value.code or 0, *capsys.readouterr())

    return run
