"""A proof counts only if it concludes the record's own formula, from what the record grants."""

import json
from dataclasses import replace

import pytest
import sympy as sp

from stabsym import Bound, Derivation, InputError, Learner, Quantity, catalogue, prove

BOUNDS, RIDGE = catalogue().bounds, catalogue().learners["ridge"]
X, X_loo, change, m, delta, beta, M, kappa = Derivation("").shared("X X_loo Delta_rep m delta beta M kappa")
GAP = BOUNDS["mcdiarmid"].gap


def recalled(name, **where):
    d = Derivation("mine")
    d.recall(name, where={d.shared(symbol)[0]: value for symbol, value in where.items()})
    return d


def from_citations(*chances, subject=X):
    d = Derivation("mine")
    parts = [d.symbol(f"A{index}", "a part of the gap") for index in range(len(chances))]
    whole = d.argue(subject <= sp.Max(*parts), why="The gap is one of its parts.")
    tails = [
        d.cite("a theorem", part <= GAP, fails=chance) for part, chance in zip(parts, chances, strict=True)
    ]
    d.show(subject <= GAP, whole, *tails)
    return d


def assuming(*hypotheses, domain=None):
    d = Derivation("mine", domain=domain)
    general = d.recall("mcdiarmid")
    d.show(X <= GAP.xreplace({beta: sp.Rational(1, 1000)}), general, *map(d.assume, hypotheses))
    return d


def on_one_point():
    d = Derivation("mine")
    d.show(X <= beta + (2 * beta + M / m) * sp.sqrt(sp.log(1 / delta)), d.recall("lemma1"),
           d.apply("mcdiarmid", X, d.recall("mcdiarmid-constant"), fails=delta, points=1))  # fmt: skip
    return d


def by_an_own_ingredient():
    d = Derivation("mine")
    c = d.symbol("c", "how far this sample's gap moves", positive=True)
    step = d.recall("mcdiarmid-constant").statement.rhs
    moves = d.argue(d.of(X).change <= c, why="By its definition.")
    tail = d.apply("mcdiarmid", X, moves, fails=delta)
    d.show(X <= GAP, d.recall("lemma1"), tail, d.cite("a theorem", c <= step))
    return d


def only_cited():
    d = Derivation("mine")
    d.cite("my theorem", X <= beta / 100, fails=delta)
    return d


def split_by_the_sample():
    share = sp.Symbol("w", positive=True) / (1 + sp.Symbol("w", positive=True))
    return from_citations(delta * share, delta * (1 - share))


def with_a_whole_beta():
    d, whole = Derivation("mine"), sp.Symbol("beta", integer=True, positive=True)
    d.show(X <= whole, d.cite("a theorem", X <= sp.ceiling(whole)))
    return d


t = sp.Symbol("t", positive=True)
SMALL = sp.Rational(1, 1000)
FOOLS = {
    "a smaller gap": (lambda: BOUNDS["eq5"].derive(), beta / 100, "does not give it"),
    "twice delta": (lambda: from_citations(delta, delta), None, "spends 2*delta"),
    "a larger delta": (lambda: recalled("second-moment", delta=2 * delta / (1 + delta)), None, "spends"),
    "a split that sees the sample": (split_by_the_sample, None, "depends on w"),
    "the wrong subject": (lambda: from_citations(delta, subject=X_loo), None, "does not give it"),
    "a bound on the mean": (lambda: BOUNDS["expectation"].derive(), beta, "the shared symbol X"),
    "another stability": (lambda: BOUNDS["be2002"].derive(), None, "Delta_rem <= beta"),
    "a smaller beta": (lambda: recalled("mcdiarmid", beta=beta / 100), None, "does not grant"),
    "an extra hypothesis": (lambda: assuming(beta <= SMALL), None, "does not grant"),
    "one in two halves": (lambda: assuming(beta <= t, t <= SMALL), None, "rule out cases"),
    "one about the learner": (
        lambda: assuming(beta <= t, t <= change + SMALL, sp.Eq(t, SMALL)), None, "rule out cases"
    ),
    "one in the domain": (lambda: assuming(domain={beta: beta <= SMALL}), None, "does not grant"),
    "a larger sample": (lambda: recalled("mcdiarmid", m=100 * m), None, "100*m for m"),
    "a learner that never moves": (
        lambda: recalled("mcdiarmid", Delta_rep=0, beta=beta / 100), None, "0 for Delta_rep"
    ),
    "an ingredient that may see the sample": (by_an_own_ingredient, None, "c may depend on the sample"),
    "one point": (on_one_point, None, "1 for m"),
    "ridge's theorem for everyone": (lambda: BOUNDS["eq9"].derive(), None, "supposes"),
    "nothing to check": (only_cited, None, "on trust"),
    "a whole beta": (with_a_whole_beta, beta, "special kind of number"),
}  # fmt: skip


@pytest.mark.parametrize("case", FOOLS)
def test_a_proof_of_something_else_leaves_the_bound_unchecked(case):
    derive, gap, reason = FOOLS[case]
    derivation = derive()
    result = prove(Bound("mine", derivation.conclusion.gts if gap is None else gap, derive=derivation))
    found = result.to_dict()
    assert found["derivations"][0]["reason"] is None, "The derivation itself holds."
    assert (result.proved, found["trust"]) == (False, "unchecked")
    assert reason in found["statements"][0]["reason"]


def test_two_halves_of_delta_may_be_spent():
    bound = Bound("mine", GAP, derive=from_citations(delta / 2, delta / 2))
    assert (prove(bound).proved, prove(bound).trust) == (True, "cited")
    assert prove(Bound("looser", 2 * GAP, derive=recalled("mcdiarmid"))).proved


def test_a_condition_of_the_record_is_granted():
    derivation = assuming(beta <= SMALL)
    assert prove(
        Bound("mine", derivation.conclusion.gts, conditions="beta <= 1e-3", derive=derivation)
    ).proved


def test_a_mean_or_a_stability_may_spend_nothing():
    for subject, record in (
        (Derivation("").of(X).mean, lambda d: Bound("mine", "M/m", measures="expected", derive=d)),
        (change, lambda d: Learner("mine", replace_one="M/m", derivations=d)),
    ):
        for chance in (0, 0.01):
            d = Derivation("mine")
            d.show(subject <= M / m, d.cite("a theorem", subject <= M / (2 * m), fails=chance))
            assert prove(record(d)).proved == (chance == 0)


def test_a_learner_cannot_borrow_a_proof_with_other_parameters_or_assumptions():
    descent = catalogue().learners["gradient-descent"]
    steps = Quantity("T", "the number of steps", whole=True).symbol
    for shorter, assumptions, right in (
        (1, descent.assumptions, True),
        (1, (), False),
        (100, descent.assumptions, False),
    ):
        d = Derivation("mine", domain={steps: steps >= 1})
        d.recall("gradient-descent-beta", where={steps: (steps + shorter - 1) / shorter})
        shared = {"parameters": descent.parameters, "conditions": descent.conditions}
        learner = Learner(
            "mine", replace_one=d.conclusion.gts, assumptions=assumptions, derivations=d, **shared
        )
        assert prove(learner).proved == right


@pytest.mark.parametrize("shrunk", [1, 1000])
def test_a_learner_cannot_borrow_a_proof_for_a_smaller_kernel(shrunk):
    svr, d = catalogue().learners["svr"], Derivation("mine")
    d.recall("lipschitz-beta", where={kappa: kappa / shrunk})
    mine = replace(svr, name="mine", replace_one=d.conclusion.gts, derivations=(d, *svr.derivations))
    (stability,) = (s for s in prove(mine).to_dict()["statements"] if s["name"] == "mine-replace-one")
    assert (stability["trust"] == "algebra") == (shrunk == 1)


def test_what_cannot_be_checked_is_printed():
    d = Derivation("mine")
    d.show(X <= GAP, d.cite("a theorem", X <= GAP - t), d.assume(t <= 1, "It is small."))
    printed = " ".join(str(prove(Bound("mine", GAP, derive=d))).split())
    for caveat in ("t <= 1", "(a theorem)", "none says how often it fails"):
        assert caveat in printed


THEORY = """
from stabsym import Bound, Derivation, Learner, catalogue
d = Derivation("../doubled")
X, = d.shared("X")
step = d.recall("mcdiarmid")
d.show(X <= 2 * step.statement.rhs, step)
doubled = Bound("doubled", d.conclusion.rhs, derive=d)
tiny = Bound("tiny", "beta/100", derive=catalogue().bounds["eq5"].derive)
bare = Learner("bare", replace_one="1/m")
"""


@pytest.mark.parametrize(
    ("name", "status", "trust"),
    [("doubled", 0, "algebra"), ("tiny", 1, "unchecked"), ("bare", 1, "unchecked"), ("eq5", 0, "coq")],
)
def test_the_command_takes_a_theory_file(name, status, trust, cli, tmp_path):
    (tmp_path / "mine.py").write_text(THEORY)
    run = cli(
        "prove", name, "--theory", str(tmp_path / "mine.py"), "--json", "--write", str(tmp_path / "out")
    )
    found = json.loads(run.stdout)
    assert (run.returncode, found["trust"], found["statements"][0]["trust"]) == (status, trust, trust)
    assert all(each["trust"] in ("algebra", "coq") for each in found["derivations"])
    assert {path.name for path in tmp_path.iterdir()} <= {"mine.py", "out", "__pycache__"}


def test_a_built_in_learner_by_name_and_what_cannot_be_proved():
    assert prove("sgd").to_dict()["statements"][0]["name"] == "sgd-in-expectation"
    with pytest.raises(InputError, match="Give a Derivation, a Bound"):
        prove(["eq5"])
