"""How often a wrong constant is refuted with the default budget, beside plain Hypothesis.

python benchmarks/falsifier_mutants.py constants [SEEDS]    each right side times 0.99, and its tightness
python benchmarks/falsifier_mutants.py corners [SEEDS]      claims that are wrong only in a corner
"""

import sys
import time
from tempfile import TemporaryDirectory

import falsifier_plain as plain
import sympy as sp
from joblib import Parallel, delayed

import stabsym
from stabsym.core.parsing import parse_formula
from stabsym.falsifier.formulas import evaluate

PLAIN_EXAMPLES = 200
SYMBOLS = {
    name: sp.Symbol(name, positive=True) for name in ("m", "lambda", "kappa", "B", "M", "beta", "fnorm")
}
MUTANTS = {
    "constants": [
        ("(8) × 0.99", "eq8", "0.99*kappa*fnorm"),
        ("(11) × 0.99", "eq11", "0.99*2*sqrt(M)*kappa/(m*lambda)"),
        ("β × 0.99", "beta", "0.99*beta"),
        ("loss bound × 0.99", "loss-bound", "0.99*M"),
        ("McDiarmid's M term × 0.99", "mcdiarmid", "(2 - 1/m)*beta + 0.99*M/m"),
        ("McDiarmid's β term × 0.99", "mcdiarmid", "0.99*(2 - 1/m)*beta + M/m"),
    ],
    "corners": [
        ("β as printed (κ > 1)", "beta", "4*M*kappa/(m*lambda)"),
        ("(11) with κ² (κ < 1)", "eq11", "2*sqrt(M)*kappa^2/(m*lambda)"),
        ("β, for λ below about 10⁻⁶", "beta", "4*M*kappa^2/(m*(lambda + 1e-9))"),
        ("M, for λ below κ²/10⁶", "loss-bound", "min(M, 501^2*B^2)"),
        ("β, 2% low past m = 50", "beta", "beta*(1 - 0.02*min(1, max(0, m - 50)))"),
        ("β, for B ≠ 1", "beta", "beta/(1 + 0.01*abs(log(B)))"),
    ],
}


def one_seed(name, formula, seed):
    """For stabsym and then for plain Hypothesis: whether it refuted, and the seconds taken."""
    start = time.process_time()
    (found,) = stabsym.verify(name, claim=formula, seed=seed).claims
    middle = time.process_time()
    right = parse_formula(formula, SYMBOLS)
    with TemporaryDirectory() as scratch:
        ratios = plain.ratios(name, lambda values: evaluate(right, values), PLAIN_EXAMPLES, seed, scratch)
    refuted = ratios.max() > 1 + plain.TOLERANCE
    return found.verdict == "refuted", middle - start, refuted, time.process_time() - middle


def main(group, seeds):
    print("| mutant | stabsym: refuted | seconds each | plain Hypothesis: refuted | seconds each |")
    print("| --- | --- | --- | --- | --- |")
    for title, name, formula in MUTANTS[group]:
        runs = Parallel(-1)(delayed(one_seed)(name, formula, seed) for seed in range(seeds))
        ours, our_time, theirs, their_time = map(sum, zip(*runs, strict=True))
        print(
            f"| {title} | {ours} of {seeds} | {our_time / seeds:.1f} "
            f"| {theirs} of {seeds} | {their_time / seeds:.1f} |",
            flush=True,
        )
    if group == "constants":
        print("\n| claim | tightness |\n| --- | --- |")
        for found in stabsym.verify(*dict.fromkeys(name for _, name, _ in MUTANTS[group])).claims:
            print(f"| `{found.name}` | {found.tightness:.7f} |")


if __name__ == "__main__":
    if sys.argv[1:2] not in ([group] for group in MUTANTS):
        sys.exit(__doc__)
    main(sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 20)
