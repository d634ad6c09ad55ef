"""`certify` on large tables: `speed` races scikit-learn, and `memory` reads two million rows."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import pandas as pd
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import RidgeCV

from stabsym.certificate.builtin.ridge import LANDMARKS
from stabsym.certificate.certify import certify

ROWS, COLUMNS = 200_000, 10


def table(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(ROWS, COLUMNS))
    y = np.sin(x[:, 0]) + x[:, 1] * x[:, 2] / 4 + rng.normal(scale=0.3, size=ROWS)
    return pd.DataFrame(x).add_prefix("x").assign(y=y)


def speed():
    rows = table(0)
    start = perf_counter()
    certify(rows, "y", label_range=(-5, 5), method="stability")
    ours = perf_counter() - start
    start = perf_counter()
    features = Nystroem(n_components=LANDMARKS, random_state=0).fit_transform(rows.drop(columns="y"))
    RidgeCV(alphas=np.geomspace(1e-2, 1e3, 30)).fit(features, rows["y"])
    peer = perf_counter() - start
    print("| rows | landmarks | `certify`, tuning included | `Nystroem` + `RidgeCV` | ratio |")
    print("|" + " ---: |" * 5)
    print(f"| {ROWS:,} | {LANDMARKS} | {ours:.1f} s | {peer:.0f} s | {peer / ours:.1f}× |")


def run_command(path, flags):
    """CPU seconds and peak gigabytes of a whole process."""
    command = [
        sys.executable,
        "-m",
        "stabsym",
        "certify",
        path,
        "--target",
        "y",
        "--range",
        "-5",
        "5",
        *flags,
    ]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit("certify failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def memory():
    print("| two million rows of CSV | CPU time | ratio | peak memory |")
    print("| --- |" + " ---: |" * 3)
    with TemporaryDirectory() as folder:
        path, times = Path(folder, "large.csv"), []
        for part in range(10):
            table(part).to_csv(path, index=False, float_format="%.6f", mode="a", header=part == 0)
        for method, loss in (
            ("stability", "squared"),
            ("progressive", "squared"),
            ("progressive", "absolute"),
        ):
            seconds, gigabytes = run_command(path, ["--method", method, "--loss", loss])
            times.append(seconds)
            ratio = seconds / times[0]
            print(f"| `{method}`, {loss} | {seconds:.0f} s | {ratio:.2f}× | {gigabytes:.2f} GB |", flush=True)


if __name__ == "__main__":
    for name in sys.argv[1:] or ["speed", "memory"]:
        {"speed": speed, "memory": memory}[name]()
