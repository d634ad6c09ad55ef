"""Sums in exported functions, on the calculator page and in a report, against mpmath."""

import math
from functools import reduce

import mpmath as mp
import pytest
from exported import run
from page_engine import ask
from page_engine import run as run_on_page

from stabsym import Learner, Quantity, formula, solve, verify, write_calculator
from stabsym.theory.library import Library, builtin

QUANTITIES = (Quantity("T", "the steps", whole=True), Quantity("p", "a parameter"))
P = 0.75
SUMS = {
    "sum(1/t, t, 1, T)": (mp.harmonic, 1e-9),
    "sum(t^(-p), t, 1, T)": (lambda n: mp.zeta(P) - mp.zeta(P, n + 1), 1e-9),
    "sum(1 - t/T, t, 1, T)": (lambda n: mp.mpf(n - 1) / 2, 1e-9),
    "sum(p^(T - t), t, 1, T)": (lambda n: 4 - 4 * mp.mpf(P) ** n, 1e-2),
    "sum(log(t), t, 1, T)": (lambda n: mp.loggamma(n + 1), 1e-8),
    "50 - sum(1/(t + p), t, 1, T)": (lambda n: 50 - mp.psi(0, n + 1 + P) + mp.psi(0, 1 + P), 1e-9),
    "sum(min(1/5, 1/t), t, 1, T/2)": (lambda n: 1 + mp.harmonic(n // 2) - mp.harmonic(5), 2e-2),
}
"""Each with its value, and how far above that an exported function may be."""
STEPS = (11, 1001, 10**6 + 1, 10**12 + 1)


def learner(total):
    return Learner(
        "slow", in_expectation=f"({total})/m", parameters=[q for q in QUANTITIES if q.name in total]
    )


def source(unknown, total, language, name):
    written = formula(unknown, bound="expectation", learner=learner(total), format=language)
    return str(written).replace(f"stabsym_expectation_{unknown}", name)


@pytest.mark.parametrize("language", ["python", "c", "js", "r"])
def test_an_exported_sum_is_close_and_on_the_safe_side(language, tmp_path, program):
    sources = [source("epsilon", total, language, f"f{k}") for k, total in enumerate(SUMS)]
    sources += [source(unknown, "2*sum(t^(-p), t, 1, T)", language, f"g{unknown}") for unknown in "mTp"]
    calls = [f"f{k}(1, {n}.0{f', {P}' * ('p' in total)})" for k, total in enumerate(SUMS) for n in STEPS]
    calls += ["gm(0.1, 1000, 1)", "gT(150, 0.1, 1)", "gp(150, 0.1, 1000)"]
    *gaps, size, steps, power = run(language, "\n".join(sources), calls, tmp_path, program)
    with mp.workdps(40):
        expected = [(oracle(n), excess) for oracle, excess in SUMS.values() for n in STEPS]
        for call, gap, (truth, excess) in zip(calls, gaps, expected, strict=False):
            assert truth <= gap <= truth * (1 + excess), call
        truth = mp.findroot(lambda p: mp.zeta(p) - mp.zeta(p, 1001) - 7.5, 0.99)
    assert (size, steps) == (150, 1014) and truth <= power <= truth * (1 + 1e-9)


def test_an_exported_function_gives_up_rather_than_guess():
    """A pole among the terms allows no blocks, and rounding must not carry a divisor past 0."""
    exec(source("epsilon", "sum(1/(t - p)^2, t, 1, T)", "python", "gap"), names := {})
    truth = math.fsum((t - 500.5) ** -2 for t in range(1, 1001))
    assert truth <= names["gap"](1, 1000, 500.5) <= truth * (1 + 1e-9)
    for steps, pole in ((10**9, 500.5), (1000, 500 + 1e-13)):
        with pytest.raises(ValueError, match="out of range"):
            names["gap"](1, steps, pole)


@pytest.fixture(scope="module")
def calculator(tmp_path_factory):
    """A small page, which is quick to write."""
    records = [learner("2*sum(t^(-p), t, 1, T)"), *map(builtin().bound, ("midpoint", "expectation"))]
    path = tmp_path_factory.mktemp("sums") / "calculator.html"
    write_calculator(path, theory=reduce(Library.including, records, Library()))
    return path


def test_the_page_encloses_a_sum(program, calculator):
    typed = [total.replace("p", str(P)).replace("T", str(n)) for total in SUMS for n in STEPS]
    script = (
        f"console.log(JSON.stringify({typed}.map((text) => evaluate(readFormula(text), new Map()).range)));"
    )
    ranges = run_on_page(program("node"), calculator, script)
    with mp.workdps(40):
        truths = [oracle(n) for oracle, _ in SUMS.values() for n in STEPS]
    for text, (low, high), truth in zip(typed, ranges, truths, strict=True):
        assert low <= truth <= high < low + (1e-1 if "^(1000000000001" in text else 1e-5) * truth, text


def test_the_page_answers_as_solve_does(program, calculator):
    shared = {"bound": "midpoint", "epsilon": "0.1", "delta": "0.05", "M": "1"}
    questions = [
        {"unknown": "m", "beta": "2*sum(1/√t, t, 1, 10^6)/m"},
        {"unknown": "m", "beta": "sum(log2(k)/k, k, 1, m)/m"},
        {"unknown": "m", "beta": "ceil(log(m, 10))²/floor(m/2) + min(1, 2, 1/m) − 1/(2*m)"},
        {"unknown": "lambda", "beta": "sum(1/(t + lambda), t, 1, 5000)/lambda/m", "m": "10000"},
    ]
    replies = ask(program("node"), calculator, [shared | each for each in questions])
    for question, reply in zip(questions, replies, strict=True):
        least = solve(question.pop("unknown"), **shared, **question).value
        assert least <= float(reply["best"]["text"].replace(",", "")) <= least * (1 + 1e-5), question


def test_the_page_takes_a_learner_with_a_sum(program, calculator):
    (reply,) = ask(program("node"), calculator, [{"learner": "slow", "epsilon": 0.1, "T": 1000, "p": 1}])
    assert (reply["best"]["text"], reply["best"]["exact"]) == ("150", True)


def test_the_page_gives_that_learner_a_bound_on_its_averaged_gap(program, calculator):
    given = {"bound": "midpoint", "epsilon": 0.1, "delta": 0.05, "M": 1, "T": 1000, "p": 1}
    (reply,) = ask(program("node"), calculator, [given | {"learner": "slow"}])
    solution = solve("m", learner=learner("2*sum(t^(-p), t, 1, T)"), **given)
    assert reply["best"]["text"] == f"{solution.value:,}"
    assert (
        solution.guarantee.replace("every larger m.", "") in reply["words"]
        and solution.notes[0] in reply["words"]
    )


def test_a_claim_with_a_sum_is_refuted_by_a_script_that_stands_alone():
    claim = "sum(1/t^2, t, 1, 1000*m)*M*kappa^2/(m*lambda)/100"
    (finding,) = verify("beta", claim=claim, examples=1).claims
    exec(finding.witness.python, names := {})
    q = names["q"]
    truth = (mp.zeta(2) - mp.zeta(2, 1000 * q.m + 1)) * q.M * q.kappa**2 / (100 * q.m * q.lam)
    assert names["left"] > names["right"] and abs(names["right"] / truth - 1) < 1e-12
    assert abs(names["add_terms"](lambda t: 1 / t, 1, 10**12) - mp.harmonic(10**12)) < 1e-12
