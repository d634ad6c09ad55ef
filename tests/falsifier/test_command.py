"""`stabsym verify` from outside: its output, its exit status, its workers and its interrupts."""

import json
import os
import signal
import subprocess
import sys
import time
from functools import partial

import joblib
import numpy as np
import pytest

import stabsym

PRINTED = "4*M*kappa/(m*lambda)"


def test_a_refutation_exits_with_1_and_its_json_holds_the_witness(brief, cli):
    done = cli("verify", "beta", "--claim", PRINTED, "--examples", "2e1", "--json")
    (claim,) = json.loads(done.stdout)["claims"]
    assert (done.returncode, claim["name"], claim["verdict"]) == (1, "beta", "refuted")
    assert claim["examples"] + claim["unevaluated"] == 20
    assert claim["tightness"] >= claim["witness"]["left"] / claim["witness"]["right"] > 1


def test_a_right_side_of_0_still_gives_json(brief, cli):
    (claim,) = json.loads(cli("verify", "beta", "--claim", "0", "--examples", "5", "--json").stdout)["claims"]
    assert claim["tightness"] == sys.float_info.max


def test_the_recorded_command_gives_the_same_result(brief, cli):
    result = stabsym.verify("beta", claim=PRINTED, assume="kappa = 1", seed=7, examples=5)
    done = cli(*result.command)
    assert (done.returncode, done.stdout) == (0, f"{result}\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["betta"], "Did you mean 'beta'"),
        (["--claim", "1"], "Name exactly one"),
        (["errata", "--assume", "m > 1"], "Name exactly one"),
        (["beta", "--claim", "__import__('os').getcwd()"], "cannot contain"),
        (["beta", "--claim", "delta"], "no symbol"),
        (["beta", "--claim", "sqrt(1 - m) + 1e40"], "too few to show anything"),
        (["beta", "--assume", "abs(lambda - kappa) < 1e-9*kappa"], "too few to show anything"),
        (["beta", "--assume", "m > 1e15"], "The search covers"),
        (["beta", "--assume", "1 < m < 5"], "one comparison"),
        (["beta", "--best", "C"], "a formula that holds C"),
        (["beta", "--best", "m", "--claim", "m"], "cannot name the constant"),
        (["beta", "--best", "C", "--claim", "beta/C"], "no least C"),
        (["beta", "--examples", "0"], "examples is '0'"),
        (["beta", "--examples", "nan"], "finite"),
        (["beta", "--seed", "-1"], "seed is -1"),
        (["beta", "--jobs", "0"], "jobs is 0"),
        (["beta", "--learner", "svn"], "no learner"),
        (["eq11", "--learner", "svm"], "not about svm"),
        (["eq5", "--learner", "sgd"], "only in expectation"),
        (["certificate-coverage", "--assume", "m > 1"], "takes no --assume"),
    ],
)
def test_bad_input_exits_with_2_and_one_line(brief, cli, arguments, message):
    done = cli("verify", *arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr


@pytest.mark.parametrize(
    ("name", "options", "reason"),
    [
        ("beta", {}, "has no fit"),
        ("beta", {"fit": lambda X, y: None}, "no loss"),
        ("mcdiarmid-risk", {"fit": stabsym.KernelMachine("squared")}, "needs M"),
    ],
)
def test_a_learner_that_cannot_be_run_is_inconclusive_whatever_its_name(name, options, reason):
    result = stabsym.verify(name, learner=stabsym.Learner("ridge", replace_one="M/m", **options))
    assert (result.claims[0].verdict, result.claims[0].adversaries, result.passed) == (
        "inconclusive",
        (),
        False,
    )
    assert reason in result.claims[0].reason


def campaigns(jobs):
    """One that runs to its end, one that a refutation cuts short, and one on a user's own fit."""

    def median(X, y):
        return lambda new: np.full(len(new), np.median(y))

    run = partial(stabsym.verify, examples=10, seed=5, jobs=jobs)
    own = stabsym.Learner("mine", replace_one="30*B/sqrt(m)", fit=median, loss="absolute")
    return run("expectation"), run("loss-bound", claim="0.99*M", examples=201), run("beta", learner=own)


@pytest.fixture(scope="module")
def alone():
    return campaigns(1)


def test_the_result_is_the_same_on_two_workers_which_leave_no_folder(alone, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert campaigns(2) == alone and "def median" in alone[2].claims[0].witness.python
    assert list(tmp_path.iterdir()) == []


def test_the_result_is_the_same_on_a_dask_cluster(alone):
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", scheduler_port=0, dashboard_address=None
    )
    with cluster, distributed.Client(cluster) as client, joblib.parallel_config(backend="dask"):
        assert campaigns(-1) == alone
        (searched,) = client.run(lambda: "stabsym.falsifier.attack" in sys.modules).values()
    assert searched


@pytest.mark.skipif(os.name != "posix", reason="It signals a process group.")
def test_an_interrupt_leaves_no_traceback_and_no_file(tmp_path):
    # The command runs as it is, except that it says when its workers have been started.
    code = (
        "import signal, sys, joblib; from stabsym.__main__ import main\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "start = joblib.Parallel.__call__\n"
        "def announced(*given):\n"
        "    outcomes = start(*given)\n"
        "    say = lambda: print(file=sys.__stdout__, flush=True)\n"
        "    return (outcome for _ in [0] if not say() for outcome in outcomes)\n"
        "joblib.Parallel.__call__ = announced\n"
        "main()"
    )
    command = [
        sys.executable,
        "-c",
        code,
        "verify",
        "beta",
        "--examples",
        "1e5",
        "--jobs",
        "2",
        "--report",
        "r",
    ]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, text=True, start_new_session=True, **pipes) as process:
        process.stdout.readline()
        time.sleep(0.5)  # By now the workers are importing.
        os.killpg(process.pid, signal.SIGINT)
        _, errors = process.communicate(timeout=60)
    assert (process.returncode, list(tmp_path.iterdir())) == (130, [])
    assert "Traceback" not in errors
