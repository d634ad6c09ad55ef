"""Sample-size queries beside SciPy's root finder, and start-up beside `import sympy`, in one run."""

import subprocess
import sys
from time import perf_counter

import numpy as np
from scipy.optimize.elementwise import find_root

import stabsym

QUERIES = 10**6
QUESTION = ["solve", "m", "--epsilon=0.1", "--delta=0.05", "--lambda=0.1", "--kappa=1", "--M=1"]


def fastest(*works, repeats):
    """The least time of each, taken in turns so that both see the same machine."""
    times = np.empty((repeats, len(works)))
    for turn in range(repeats):
        for index, work in enumerate(works):
            start = perf_counter()
            work()
            times[turn, index] = perf_counter() - start
    return times.min(axis=0)


def excess(m, epsilon, delta, lam, kappa, M):
    t = kappa**2 / lam
    return 4 * M * t / m + 4 * M * np.sqrt((2 * t**2 + 4 * t + 2) * np.log(2 / delta) / m) - epsilon


def process(*arguments):
    return lambda: subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)


def main():
    random = np.random.default_rng(0)
    exponents = {
        "epsilon": (-2, 0),
        "delta": (-6, -1),
        "lam": (-3, 1),
        "kappa": (-0.3, 0.3),
        "M": (-0.3, 0.3),
    }
    queries = {name: 10 ** random.uniform(*span, QUERIES) for name, span in exponents.items()}

    def ours():
        return stabsym.solve("m", bound="eq9", **queries).value

    def scipy():
        return find_root(excess, (1.0, 1e18), args=tuple(queries.values())).x

    np.testing.assert_allclose(ours(), scipy(), rtol=1e-11, atol=1)
    closed, peer = fastest(ours, scipy, repeats=3)
    sympy, one, every = fastest(
        process("-c", "import sympy"),
        process("-m", "stabsym", *QUESTION, "--bound=eq9"),
        process("-m", "stabsym", *QUESTION),
        repeats=10,
    )
    print("| task | peer | peer's time | ours | ratio | target |")
    print("| --- | --- | --- | --- | --- | --- |")
    task = "a million sample sizes from (9) | SciPy's `find_root`"
    print(f"| {task} | {peer:.1f} s | {closed:.2f} s | {peer / closed:.0f}× faster | 20× |")
    for command, time, target in (("`solve m --bound eq9`", one, 3), ("`solve m`, all bounds", every, 4)):
        task = f"{command}, whole process | `import sympy`"
        print(f"| {task} | {sympy:.2f} s | {time:.2f} s | {time / sympy:.1f}× as long | {target}× |")


if __name__ == "__main__":
    main()
