"""How a command ends when it is stopped or cannot write, and what it does to the files that it replaces."""

import errno
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

import stabsym

pytestmark = pytest.mark.skipif(os.name != "posix", reason="It needs signals, modes and links.")

STABSYM = [sys.executable, "-m", "stabsym"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = np.random.default_rng(0).normal(size=(30, 2))
    pd.DataFrame(rows, columns=["x", "y"]).to_csv("rows.csv", index=False)


def names():
    return sorted(path.name for path in Path().iterdir())


def has_a_worker(process):
    children = (each.as_dict(["cmdline", "num_threads"]) for each in psutil.Process(process.pid).children())
    return any("LokyProcess" in str(child["cmdline"]) and child["num_threads"] > 1 for child in children)


def save(cli, path):
    return cli("certify", "rows.csv", "--target", "y", "--save", path)


@pytest.mark.parametrize(
    ("command", "stop", "status"),
    [
        ("verify beta --examples 1e5 --jobs 2", signal.SIGTERM, 143),
        ("verify beta --examples 1e5 --jobs 2", signal.SIGKILL, -signal.SIGKILL),
    ],
)
def test_a_stopped_command_leaves_no_worker(command, stop, status):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*STABSYM, *command.split()], start_new_session=True, **pipes) as process:
        try:
            while not has_a_worker(process):
                assert process.poll() is None
                time.sleep(0.1)
            process.send_signal(stop)
            # Every worker holds the pipes, so they close only when the last one has gone.
            _, errors = process.communicate(timeout=60)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    assert process.returncode == status
    assert stop == signal.SIGKILL or b"Traceback" not in errors
    assert names() == ["rows.csv"]


def test_a_closed_pipe_is_not_the_answer_no():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*STABSYM, "--version"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_predict_without_an_output_stream(cli, monkeypatch):
    save(cli, "model")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", None)
        assert cli("predict", "model", "rows.csv").returncode == 0


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="There is no full device.")
def test_output_to_a_full_disk_is_an_error_in_one_line():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*STABSYM, "--version"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "No space left" in done.stderr


def test_saving_to_a_full_disk_keeps_the_earlier_model(cli, monkeypatch):
    def fill(path, content):
        path.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    save(cli, "model")
    earlier = Path("model").read_bytes()
    monkeypatch.setattr(Path, "write_bytes", fill)
    assert "No space left on device. Make room" in save(cli, "model").stderr
    assert (Path("model").read_bytes(), names()) == (earlier, ["model", "rows.csv"])


def test_saving_keeps_the_mode_and_the_link(cli):
    Path("private").touch(0o600)
    Path("link").symlink_to("private")
    assert save(cli, "link").returncode == save(cli, "link").returncode == 0
    assert Path("link").is_symlink()
    assert Path("private").stat().st_mode & 0o777 == 0o600
    assert len(stabsym.load_model("private").predict("rows.csv")) == 30


def test_saving_replaces_nothing_but_a_model(cli):
    Path("other.csv").write_text("a,b\n1,2\n")
    os.mkfifo("pipe")
    assert "not a model" in save(cli, "other.csv").stderr
    assert "not an ordinary file" in save(cli, "pipe").stderr
    with pytest.raises(stabsym.InputError, match="not a model"):
        stabsym.certify("rows.csv", "y").save("other.csv")
    assert Path("other.csv").read_text() == "a,b\n1,2\n"
    assert Path("pipe").is_fifo()


@pytest.mark.parametrize(
    "command",
    [
        "certify absent.csv --target y --save",
        "certify absent.csv --target y --report",
        "report absent.csv --target y -o",
        "verify absent --report",
        "prove absent --write",
        "solve absent --plot",
    ],
)
def test_a_bad_output_path_is_refused_before_the_input_is_read(cli, command):
    done = cli(*command.split(), "rows.csv/out.png")
    assert done.returncode == 2
    assert "Cannot write" in done.stderr


def test_escape_codes_do_not_reach_the_terminal(cli):
    Path("codes.csv").write_text("\x1b[2Jx,y\n" + "1,2\n1,3\n" * 9)
    for target in ("y", "absent"):
        done = cli("certify", "codes.csv", "--target", target)
        assert "\x1b" not in done.stdout + done.stderr
        assert "\\x1b[2Jx" in done.stdout + done.stderr
