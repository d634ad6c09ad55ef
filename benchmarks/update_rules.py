"""Thirty update rules: whether each derives, how long that takes, and how its β compares with the truth.

With full batches the truth is PEPit's exact worst case, at every T up to 8 and on random parameters. Other
batches are run on hard losses. `--verify` instead attacks each β, and each exact one cut by 1%. The exit
status is 1 if a β is below the truth or refuted, or an exact one is not reached.
"""

import argparse
import random
import sys
from pathlib import Path
from time import process_time

import sympy as sp

import stabsym
from stabsym.core.notation import text
from stabsym.core.sums import Sum

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from update_oracle import hardest_run, worst_case

OWN = {name: stabsym.Quantity(name, "a factor", (0.1, 0.95), below_one=True) for name in ("mu", "q")}
AHEAD = "w + (t - 1)/(t + 2)*(w - previous)"
EARLY = [
    ("w - eta*grad(w)", {}),
    ("prox(w - eta*grad(w))", {"iterate": "average"}),
    ("w - eta/t*grad(w)", {}),
    ("project(w - eta/sqrt(t)*grad(w))", {}),
    ("w - eta*(grad(w) + 2*lambda*w)", {}),
    ("project(w - eta*grad(w))", {"losses": "strongly-convex"}),
    ("w - eta*grad(w)", {"losses": "non-convex"}),
    ("w - eta/t*grad(w)", {"losses": "non-convex"}),
    ("w - eta*grad(w)", {"losses": "non-smooth"}),
    ("w - 2.5/s*grad(w)", {}),
    ("w - eta*grad(w) + mu*(w - previous)", {}),
    (f"{AHEAD} - eta*grad({AHEAD})", {}),
    ("w - eta/t*grad(w)", {"batches": "random"}),
    ("w - eta*(grad(w) + 2*lambda*w)", {"batches": "epochs"}),
    ("w - eta/t*grad(w)", {"batches": "epochs", "losses": "non-smooth"}),
]
LATE = [
    ("w - eta/(1 + lambda*eta*t)*(grad(w) + lambda*w)", {"batches": "random"}),
    ("(w - eta*grad(w))/(1 + 2*eta*lambda)", {}),
    ("project(w - 2/(s + gamma)*grad(w))", {"losses": "strongly-convex"}),
    ("project(w - grad(w)/(s + gamma*t))", {"losses": "strongly-convex", "iterate": "average"}),
    ("(1 - q)*w + q*project(w - eta*grad(w))", {}),
    ("w - eta*q^floor(t/3)*grad(w)", {}),
    ("w - eta*min(t/4, 2/sqrt(t))*grad(w)", {"batches": "random"}),
    ("w - eta/t^(2/3)*grad(w)", {"iterate": "average", "batches": "random"}),
    ("w + mu*(w - previous) - eta*grad(w + mu*(w - previous))", {}),
    ("prox(w + max(t - 2, 0)/(t + 1)*(w - previous) - grad(w + max(t - 2, 0)/(t + 1)*(w - previous))/s)", {}),
    ("w - eta*(1 - mu)*grad(w) + mu*(w - previous) - eta*lambda*w", {"batches": "random"}),
    ("project(w - eta/(L*sqrt(t))*grad(w))", {"losses": "non-smooth", "iterate": "average"}),
    ("project((1 - 1/t)*w - grad(w)/(lambda*t))", {"losses": "non-smooth", "batches": "random"}),
    ("w - eta/ceil(t/m)*grad(w)", {"batches": "epochs"}),
    ("w - eta*exp(-t/T)*grad(w)", {"losses": "non-convex"}),
]
"""These were written after the code was finished."""
TOLERANCE = 1e-4


def value(formula, values):
    numbers = {"lambda" if name == "lam" else name: sp.Rational(str(each)) for name, each in values.items()}
    number = formula.xreplace({symbol: numbers[symbol.name] for symbol in formula.free_symbols})
    number = number.xreplace({each: each.written_out() for each in number.atoms(Sum)})
    return bool(number) if isinstance(formula, sp.Rel) else float(number)


def admissible(learner, rng, T, sizes):
    """Draw parameters until they meet the learner's conditions."""
    while True:
        ranges = {"L": (0.5, 2), "s": (0.5, 2), "eta": (0.1, 2), "gamma": (0.05, 1), "lam": (0.02, 0.5)}
        ranges |= {name: each.typical for name, each in OWN.items()}
        values = {name: round(rng.uniform(*ends), 2) for name, ends in ranges.items()}
        values |= {"T": T, "m": rng.choice(sizes)}
        if all(value(each, values) for each in learner.conditions):
            return values


def ratios(learner, update, options, rng, steps):
    """Yield the truth over β, for each T."""
    batches = options.get("batches", "full")
    for T in range(1, 1 + {"full": steps, "random": 4, "epochs": 7}[batches]):
        values = admissible(learner, rng, T, (2, 3, 5, 10) if batches == "full" else (2, 3))
        truth = (worst_case if batches == "full" else hardest_run)(update, values, **options)
        if beta := value(learner.replace_one or learner.in_expectation, values):
            yield truth / beta


def attacked(learner, claim=None):
    return str(stabsym.verify("beta", learner=learner, claim=claim, examples=10).claims[0].verdict)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rules", nargs="*", type=int, default=range(1, len(EARLY + LATE) + 1))
    parser.add_argument("--steps", type=int, default=8, help="the largest T for PEPit")
    parser.add_argument("--verify", action="store_true")
    arguments, faults = parser.parse_args(), 0
    print(f"| | rule | options | seconds | exact | {'verdict' if arguments.verify else 'truth/β'} |")
    print("| ---: | --- | --- | ---: | --- | --- |")
    for number in arguments.rules:
        update, options = (EARLY + LATE)[number - 1]
        row, start = f"| {number} | `{update}` | {', '.join(options.values())} |", process_time()
        try:
            own = [each for name, each in OWN.items() if name in update.replace("sqrt", "")]
            learner = stabsym.Iteration("rule", update, parameters=own, **options)
        except stabsym.InputError as refusal:
            print(row, f"refused: {refusal} |", flush=True)
            continue
        seconds, exact = process_time() - start, bool(learner.lower and learner.lower.exact)
        if arguments.verify:
            claims = [None, *([f"0.99*({text(learner.lower.formula)})"] if exact else [])]
            verdicts = [attacked(learner, claim) for claim in claims]
            faults += verdicts != ["survived", "refuted"][: len(verdicts)]
            outcome = "; cut by 1%, ".join(verdicts)
        else:
            found = list(ratios(learner, update, options, random.Random(number), arguments.steps))
            faults += max(found) > 1 + TOLERANCE or (exact and min(found) < 1 - TOLERANCE)
            outcome = f"{min(found):.5f} to {max(found):.5f}"
        print(row, f"{seconds:.1f} | {'yes' * exact} | {outcome} |", flush=True)
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()
