import cmath
from fractions import Fraction

import pytest
import sympy as sp

from stabsym import Derivation, InputError, prove
from stabsym.proof.smtlib import Chords, laws

x, y = sp.symbols("x y", real=True)
p = sp.Symbol("p", positive=True)
k = sp.Symbol("k", integer=True)


def outcome(derivation, **options):
    return prove(derivation, **options).to_dict()["derivations"][0]


def showing(goal, *premises):
    d = Derivation("mine")
    d.show(goal, *map(d.assume, premises))
    return d


@pytest.mark.parametrize(
    ("goal", "premises"),
    [
        (x * y <= (x**2 + y**2) / 2, []),
        (p + 1 / p >= 2, []),
        (sp.sqrt(x * y) <= (x + y) / 2, [x >= 0, y >= 0]),
        (1 / x < 0, [x < 0]),
        (sp.log(1 + p) <= p, []),
        (sp.log(x) < sp.log(y), [x > 0, x < y]),
        (sp.Max(x, y) <= abs(x) + abs(y), []),
        (sp.Eq(10 * x, 1), [sp.Eq(x, 0.1)]),
        (sp.exp(x) - 1 <= 2 * x, [x >= 0, x <= 1]),
        (sp.log(8 / p) <= sp.log(1 / p) + 3, []),
        (sp.Eq(sp.log(4 * p), 2 * sp.log(2) + sp.log(p)), []),
        (sp.Eq(sp.log(x * y), sp.log(x) + sp.log(y)), [x > 0, y > 0]),
        (sp.log(p) <= p / 2, []),
        (sp.log(p) <= 2 * sp.sqrt(p), []),
        (sp.log(1 + p) >= p - p**2 / 2, []),
        (sp.exp(-p) <= 1 - p + p**2 / 2, []),
        (sp.exp(x) <= 1 + x + x**2, [x <= 1]),
        (sp.exp(-x) <= p, [x >= sp.log(1 / p)]),
        (sp.exp(2 * x) >= 2 * sp.exp(x) - 1, []),
    ],
)
def test_true_steps(goal, premises):
    assert outcome(showing(goal, *premises))["status"] == "proved"


@pytest.mark.parametrize(
    ("goal", "premises"),
    [
        (x * y <= sp.Rational(99, 200) * (x**2 + y**2), []),
        (1 / x > 0, [x <= 0, x < -1]),
        (sp.log(1 + p) <= p / 2, [p <= 1]),
        (sp.Min(x, y) >= x, []),
        (sp.exp(x) - 1 <= 1.7 * x, [x >= 0, x <= 1]),
        (sp.log(8 / p) <= sp.log(1 / p) + 2, []),
        (sp.log(p) <= 0.36 * p, []),
        (sp.exp(x) <= 1 + x + x**2, [x <= 2]),
    ],
)
def test_false_steps_come_with_a_witness(goal, premises):
    found = outcome(showing(goal, *premises))
    assert found["status"] == "refuted"
    witness = {s: sp.Rational(Fraction(found["steps"][-1]["witness"][s.name])) for s in goal.free_symbols}
    assert not goal.subs(witness) and all(premise.subs(witness) for premise in premises)


@pytest.mark.parametrize(
    "goal",
    [
        sp.Le(sp.sin(x), 1, evaluate=False),
        k**2 >= k,
    ],
    ids=str,
)
def test_a_true_step_that_z3_cannot_see_is_unknown_and_not_false(goal):
    assert outcome(showing(goal))["status"] == "unknown"


@pytest.mark.parametrize("at", ["-7/2", "-1/1000", "0", "1/1000", "9/10", "1", "11/10", "50"])
def test_every_fact_about_exp_and_log_is_true(at):
    terms = [sp.exp(x), sp.exp(3 * x), sp.exp(1 - x), sp.log(x), sp.log(6 * x**2 / p), sp.log(12)]
    chords = Chords()
    for fineness, seen in enumerate(map(sp.Rational, ("-3", "1/3", "7/3", "60"))):
        chords.near(terms, {x: seen, p: seen**2}, fineness)

    def holds(fact):
        if isinstance(fact, sp.Rel):
            left, right = (complex(side.subs({x: sp.Rational(at), p: 3}).evalf(40)) for side in fact.args)
            return fact.func(0 if cmath.isclose(left, right, abs_tol=1e-30) else (left - right).real, 0)
        if isinstance(fact, sp.Implies) and not holds(fact.args[0]):
            return sp.true
        return fact.func(*map(holds, fact.args)) if fact.args else fact

    facts = [*laws(terms), *chords.facts()]
    assert len(facts) > 50 and [fact for fact in facts if not holds(fact)] == []


def test_the_time_limit_gives_unknown():
    z = sp.symbols("z:8", positive=True)
    cyclic = sum(z[i] / (z[(i + 1) % 8] + z[(i + 2) % 8]) for i in range(8))
    assert outcome(showing(cyclic >= 4), timeout=0.05)["status"] == "unknown"


@pytest.mark.parametrize(
    "premises",
    [
        [x > 1, x < 0],
        [sp.Eq(sp.sqrt(x), y), x < 0],
        [sp.Eq(1 / x, y), sp.Eq(x, 0)],
        [p + 1 < 0],
        [1 / x >= 1, sp.Eq(x, 0)],
    ],
)
def test_contradictory_hypotheses_are_rejected(premises):
    found = outcome(showing(y**2 >= y - 1, *premises))
    assert found["status"] == "refuted" and "contradict" in found["reason"]


@pytest.mark.parametrize(
    "premise", [sp.exp(p) <= 2 * p, sp.log(p) >= p / 2, sp.exp(p) <= 1 + p + p**2 / 4], ids=str
)
def test_nothing_follows_from_a_false_hypothesis_about_exp_or_log(premise):
    found = outcome(showing(y <= 0, premise))
    assert found["status"] == "refuted" and "contradict" in found["reason"]


def test_a_lemma_cannot_be_narrowed_after_it_is_recalled():
    lemma, d = showing(x**2 <= 1), Derivation("user")
    d.recall(lemma)
    lemma.domain[x] = abs(x) <= 1
    with pytest.raises(InputError, match="Finish a lemma"):
        prove(d)


def test_a_contradictory_citation_is_rejected():
    d = Derivation("mine")
    d.show(x > 5, d.assume(x > 1), d.cite("a misread theorem", x < 0))
    assert outcome(d)["status"] == "refuted"


def test_a_step_sees_only_what_it_uses():
    d = Derivation("mine")
    d.assume(x > 1)
    d.show(x > 0)
    assert outcome(d)["status"] == "refuted"
    with pytest.raises(InputError, match="earlier step"):
        Derivation("other").show(x > 0, d.steps[0])


def test_algebra_does_not_divide_by_zero():
    d = Derivation("mine")
    d.identity((x**2 - 1) / (x - 1), x + 1)
    assert outcome(d)["steps"][0]["witness"] == {"x": "1"}
    d = Derivation("mine")
    d.identity((x**2 - 1) / (x - 1), x + 1, d.assume(x > 1))
    assert outcome(d)["status"] == "proved"
    d = Derivation("mine")
    same = d.assume(sp.Eq(x, y))
    d.show(sp.false, d.show(x / y <= 0, d.assume(sp.Eq(x, 0))), same)
    assert outcome(d)["status"] == "refuted"


def test_a_lemma_is_owed_its_hypotheses_and_signs():
    lemma = showing(p**2 >= p, p >= 1)
    for known, status in ((x >= 2, "proved"), (x >= 0, "refuted")):
        d = Derivation("mine")
        d.recall(lemma, d.assume(known), where={p: x})
        assert outcome(d)["status"] == status
    d = Derivation("mine")
    d.recall(showing(p + 1 / p >= 2), where={p: x})
    assert outcome(d)["status"] == "refuted"


def test_a_false_lemma_spoils_what_recalls_it():
    d = Derivation("mine")
    d.show(x > -1, d.recall(showing(x > 0)))
    assert outcome(d)["status"] == "refuted"


def test_a_cited_conclusion_is_not_called_proved():
    d = Derivation("mine")
    d.cite("Smith's theorem", x > 0)
    assert (outcome(d)["status"], outcome(d)["cited"]) == ("cited", ["Smith's theorem"])


def test_two_symbols_cannot_share_a_name():
    with pytest.raises(InputError, match="named x"):
        showing(x > 5, sp.Symbol("x", positive=True) > 5)


def test_what_a_lemma_is_given_must_be_defined():
    z = sp.Symbol("z", real=True)
    for lemma, where in (
        (showing(x**2 + z**2 >= 2 * x * z), {x: sp.sqrt(y), z: 0}),
        (showing(sp.Ne(z, 0), sp.Eq(x * z, 1)), {x: 1 / y, z: y}),
        (showing(sp.Ne(x, 0), x / z >= 1), {z: x}),
    ):
        assert outcome(lemma)["status"] == "proved"
        d = Derivation("mine")
        d.recall(lemma, where=where)
        assert outcome(d)["status"] == "refuted"
    with pytest.raises(InputError, match="symbol of the lemma"):
        Derivation("mine").recall(showing(abs(x) >= x), where={abs(x): y})


def test_a_logarithm_keeps_its_base():
    assert outcome(showing(sp.log(p, 2, evaluate=False) <= p - 1))["status"] != "proved"


def test_misuse():
    with pytest.raises(InputError, match="Eq"):
        Derivation("mine").show(x == y)
    with pytest.raises(InputError, match="concludes nothing"):
        prove(Derivation("mine"))
    with pytest.raises(InputError, match="Did you mean 'eq11'"):
        prove("eq111")
