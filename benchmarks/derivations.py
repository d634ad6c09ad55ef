"""Losses, the time that each takes to derive, and each β and M against real fits.

The first table has the reference values of β, which come from a reach of √(cκ²/2λ), at κ = B = 1, λ = 1/8 and
m = 1,000. In the second, each ratio is the largest that real fits reach, at three settings of λ, m and B.
None may exceed 1 by more than the oracle's error. The lower bound may not exceed what real fits reach.

Of the ten losses that were written afterwards, nine derived at the first try. "logistic, in bits" did not,
and the checker was mended for it.
"""

import sys
from pathlib import Path
from time import process_time

import numpy as np
import sympy as sp
from numpy import exp, log, log1p, logaddexp, maximum, sqrt, where

import stabsym

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from real_fits import worst

PARAMETERS = {
    "tau": (stabsym.Quantity("tau", "a share", below_one=True), 0.9),
    "d": (stabsym.Quantity("d", "a width"), 0.5),
}
TAU, D = (value for _, value in PARAMETERS.values())

# Each loss has a formula for stabsym, its labels, and a function that was written apart, for the oracle.
# fmt: off
WHILE_WRITING = {
    "hinge": ("max(0, 1 - y*p)", "signs", lambda p, y: maximum(0, 1 - y * p)),
    "logistic": ("log(1 + exp(-y*p))", "signs", lambda p, y: logaddexp(0, -y * p)),
    "absolute": ("abs(p - y)", "real", lambda p, y: abs(p - y)),
    "pinball": ("max(tau*(y - p), (1 - tau)*(p - y))", "real", lambda p, y: (TAU - (y < p)) * (y - p)),
    "log cosh": ("log((exp(p - y) + exp(y - p))/2)", "real", lambda p, y: logaddexp(p - y, y - p) - log(2)),
    "squared hinge": ("max(0, 1 - y*p)^2", "signs", lambda p, y: maximum(0, 1 - y * p) ** 2),
    "exponential": ("exp(-y*p)", "signs", lambda p, y: exp(-y * p)),
    "Huber": ("min(abs(p - y), d)*(abs(p - y) - min(abs(p - y), d)/2)", "real",
              lambda p, y: where(abs(p - y) < D, (p - y) ** 2 / 2, D * abs(p - y) - D**2 / 2)),
    "pseudo-Huber": ("d^2*(sqrt(1 + ((p - y)/d)^2) - 1)", "real", lambda p, y: D * np.hypot(D, p - y) - D**2),
    "LINEX": ("exp(p - y) - (p - y) - 1", "real", lambda p, y: np.expm1(p - y) - p + y),
}
AFTERWARDS = {
    "modified Huber": ("min(2, max(0, 1 - y*p))*(2*max(0, 1 - y*p) - min(2, max(0, 1 - y*p)))", "signs",
                       lambda p, y: where(y * p < -1, -4 * y * p, maximum(0, 1 - y * p) ** 2)),
    "Matsushita": ("(sqrt(1 + p^2) - y*p)/2", "signs", lambda p, y: (sqrt(1 + p**2) - y * p) / 2),
    "double hinge": ("max(0, 1 - y*p, 1 - y*p/tau)", "signs",
                     lambda p, y: where(y * p < 0, 1 - y * p / TAU, maximum(0, 1 - y * p))),
    "cubed hinge": ("max(0, 1 - y*p)^3", "signs", lambda p, y: maximum(0, 1 - y * p) ** 3),
    "logistic, in bits": ("log2(1 + exp(d - y*p))", "signs", lambda p, y: logaddexp(0, D - y * p) / log(2)),
    "elastic": ("tau*abs(p - y) + (1 - tau)*(p - y)^2", "real",
                lambda p, y: TAU * abs(p - y) + (1 - TAU) * (p - y) ** 2),
    "reverse Huber": ("abs(p - y) + max(0, abs(p - y) - d)^2/(2*d)", "real",
                      lambda p, y: where(abs(p - y) < D, abs(p - y), ((p - y) ** 2 + D**2) / (2 * D))),
    "smooth pinball": ("tau*(y - p) + d*log(1 + exp((p - y)/d))", "real",
                       lambda p, y: TAU * (y - p) + D * logaddexp(0, (p - y) / D)),
    "cosh": ("(exp(p - y) + exp(y - p))/2 - 1", "real", lambda p, y: np.cosh(p - y) - 1),
    "entropic": ("(1 + abs(p - y))*log(1 + abs(p - y)) - abs(p - y)", "real",
                 lambda p, y: (1 + abs(p - y)) * log1p(abs(p - y)) - abs(p - y)),
}
# fmt: on
REFERENCE = {
    "hinge": 0.008,
    "logistic": 0.008,
    "absolute": 0.008,
    "pinball": 0.00648,
    "log cosh": 0.008,
    "squared hinge": 0.288,
    "exponential": 0.436786,
}
NOT_CONVEX = {
    "ramp": ("min(1, max(0, 1 - y*p))", "signs"),
    "Tukey's biweight": ("1 - max(0, 1 - (p - y)^2)^3", "real"),
    "sigmoid": ("1/(1 + exp(y*p))", "signs"),
}
SETTINGS = (
    {"lam": 1 / 8, "m": 1000, "B": 1.0},
    {"lam": 4, "m": 20, "B": 2.0},
    {"lam": 0.03, "m": 5, "B": 0.7},
)


def derived(name, formula, labels):
    """Return the theorem, or the refusal, and the seconds that it took."""
    start = process_time()
    used = [each for key, (each, _) in PARAMETERS.items() if key in formula]
    try:
        found = stabsym.derive(stabsym.Minimiser(name, formula, labels=labels, parameters=used))
    except stabsym.InputError as error:
        found = error
    return found, process_time() - start


def value(formula, setting):
    numbers = {"tau": TAU, "d": D, "kappa": 1, "lambda": setting["lam"], **setting}
    return formula.xreplace({symbol: sp.Float(numbers[symbol.name]) for symbol in formula.free_symbols})


def ratios(theorem, function, signs):
    """Return the largest share of each β and of M that real fits reach, and the lower bound's of theirs."""
    claimed = (theorem.stability["replace_one"], theorem.stability["remove_one"], theorem.loss_bound)
    rows = []
    for setting in SETTINGS:
        found = np.max(
            [worst(function, signs, **setting), worst(function, signs, **setting, cases=60, plane=True)],
            axis=0,
        )
        lower = theorem.lower_bound
        applies = lower and all(value(each, setting) for each in lower.conditions)
        below = float(value(lower.formula, setting)) / found[0] if applies else 0
        rows.append([*(found / [float(value(each, setting)) for each in claimed]), below])
    return np.max(rows, axis=0)


def main():
    losses = WHILE_WRITING | AFTERWARDS
    results = {name: derived(name, formula, labels) for name, (formula, labels, _) in losses.items()}
    print("| loss | reference β | derived β | seconds |\n| --- | ---: | ---: | ---: |")
    for name, reference in REFERENCE.items():
        theorem, seconds = results[name]
        beta = float(value(theorem.stability["replace_one"], SETTINGS[0]))
        print(f"| {name} | {reference} | {beta:.6g} | {seconds:.1f} |")
    for name, row in NOT_CONVEX.items():
        refusal, seconds = derived(name, *row)
        print(
            f"| {name} | refused | {'refused' if 'not convex' in str(refusal) else 'WRONG'} | {seconds:.1f} |"
        )

    print("\n| loss | trust | seconds | fits / β | fits / remove-one β | fits / M | lower / fits |")
    print("| --- | --- | ---: | ---: | ---: | ---: | ---: |")
    is_sound = True
    for name, (theorem, seconds) in results.items():
        if isinstance(theorem, Exception):
            print(f"| {name} | no β | {seconds:.1f} | | | | |", flush=True)
            continue
        found = ratios(theorem, losses[name][2], losses[name][1] == "signs")
        is_sound &= bool((found <= 1.001).all())
        print(
            f"| {name} | {theorem.trust} | {seconds:.1f} | {' | '.join(f'{each:.3f}' for each in found)} |",
            flush=True,
        )
    for title, group in (("written with the code", WHILE_WRITING), ("written afterwards", AFTERWARDS)):
        count = sum(not isinstance(results[name][0], Exception) for name in group)
        print(f"\n{count} of the {len(group)} losses that were {title} derive.")
    sys.exit(0 if is_sound else "Real fits contradict a derived formula.")


if __name__ == "__main__":
    main()
