"""A user's theory file: what it adds, for how long, and what goes wrong."""

import json
import math
from pathlib import Path

import pytest

import stabsym
from stabsym import Bound, InputError, Learner, Quantity, solve
from stabsym.theory.loading import load_library

THEORIES = Path(__file__).parents[2] / "docs" / "theories"
IMPORT = "from stabsym import Bound, Learner, Quantity\n"
PROOF = "from stabsym import Derivation\nd = Derivation({!r})\nd.recall('lemma1')\n"
USUAL = {"epsilon": 0.1, "delta": 0.05, "lam": 0.1, "kappa": 1, "M": 1}


@pytest.fixture
def theory(tmp_path):
    def write(source):
        (tmp_path / "mine.py").write_text(IMPORT + source, "utf-8")
        return tmp_path / "mine.py"

    return write


@pytest.mark.parametrize("command", ["list", "solve m", "formula m --bound eq9", "rates"])
@pytest.mark.parametrize(
    ("source", "said"),
    [
        (None, "no theory file"),
        ("x = 1\n1/0\n", "line 3: ZeroDivisionError"),
        ("x = (\n", "line 2: SyntaxError"),
        ("import sys\nsys.exit(0)\n", "line 3: SystemExit"),
        ("print('hello')\n", "defines no new"),
        ("\nb = Bound('eq9', 'beta')\n", "line 3: There is already a bound named 'eq9'"),
        ("a = Bound('x', 'beta')\nb = Bound('x', '2*beta')\n", "line 3: There is already"),
        (PROOF.format("eq4"), "line 3: There is already a derivation named 'eq4'"),
        (PROOF.format("a") + "e = Derivation('a')\n", "line 5: There is already a derivation named 'a'"),
        (PROOF.format("eq4") + "b = Bound('x', 'beta', derive=d)\ndel d\n", "line 5: There is already"),
        ("from stabsym import Derivation\nd = Derivation('a')\n", "line 3: The derivation 'a' concludes"),
        ("b = Bound('x', 'beta + q')\n", "line 2: There is no symbol"),
        ("b = Bound('x', 'exp(10^200)')\n", "line 2"),
        ("b = Bound('x', 'beta', source=None)\n", "line 2: The source"),
        ("b = Bound('x', 'beta', needs=False)\n", "line 2: There is no value of needs"),
        ("b = Bound('x', 'beta', requires=(1,))\n", "line 2: 'x' requires"),
        ("q = Quantity('d', None)\n", "line 2: The meaning"),
        ("a = Learner('x', replace_one='1/m', notes=('hi',))\n", "line 2: A note"),
    ],
)
def test_a_bad_file_gets_one_message(cli, theory, command, source, said):
    run = cli(*command.split(), "--theory", "missing.py" if source is None else theory(source))
    assert (run.returncode, run.stdout) == (2, "")
    assert said in run.stderr and run.stderr.count("Error: ") - said.count("Error") <= 1
    assert "Traceback" not in run.stderr


def test_a_file_is_run_once_and_counts_for_that_call_alone(cli, theory):
    file = theory("print('ran')\nb = Bound('x', 'k*beta', parameters=Quantity('k', 'a factor'))\n")
    run = cli(
        "solve", "epsilon", "--bound", "x", "--k", 3, "--beta", "1/m", "--m", 6, "--theory", file, "--json"
    )
    assert (json.loads(run.stdout)["value"], run.stderr) == (0.5, "ran\n")
    assert "x" not in stabsym.catalogue().bounds and "A factor." not in cli("solve", "--help").stdout
    assert "A factor." in cli("solve", "--theory", file, "--help").stdout


def test_each_built_in_derivation_is_found_by_its_name():
    every = load_library().derivations
    assert {name: load_library().derivation(name) for name in every} == every
    assert load_library().derivation("no-such-lemma") is None


def test_an_unchecked_bound_is_listed_but_answers_only_when_named(theory):
    file = theory("b = Bound('cheat', 'beta/100')\n")
    found = solve("m", theory=file, **USUAL)
    assert found.value == solve("m", **USUAL).value and found.trust != "unchecked"
    listed = {row["bound"]: (row["value"], row["trust"]) for row in found.to_dict()["bounds"]}
    assert listed["cheat"] == (4, "unchecked") and "cheat would do better" in str(found)
    assert solve("m", theory=file, **USUAL | {"epsilon": [0.1]}).value.tolist() == [found.value]
    named = solve("m", theory=file, bound="cheat,eq9", **USUAL)
    assert (named.value, named.trust) == (4, "unchecked")


def test_a_borrowed_proof_checks_nothing():
    eq5 = stabsym.catalogue().bounds["eq5"]
    assert solve("m", bound=Bound("same", eq5.gap, derive=eq5.derive), **USUAL).trust == "algebra"
    assert solve("m", bound=Bound("eq5", eq5.gap * 0.99, derive=eq5.derive), **USUAL).trust == "unchecked"


def test_a_derived_loss_bound_counts_and_a_given_one_does_not():
    svm = stabsym.catalogue().learners["svm"]
    fields = {"replace_one": svm.replace_one, "parameters": svm.parameters, "derivations": svm.derivations}
    mine = Learner(
        "mine", loss_bound="1", assumptions=svm.assumptions, properties=svm.all_properties, **fields
    )
    assert solve("m", learner=mine, bound="eq5", **USUAL).trust == "algebra"
    assert solve("m", learner=mine, bound="eq5", **USUAL | {"M": None}).trust == "unchecked"


@pytest.mark.parametrize("needs", ["replace_one", None])
def test_a_bound_without_beta_is_about_no_learner(needs):
    hoeffding = Bound("hoeffding", "M*sqrt(log(1/delta)/(2*m))", needs=needs)
    found = solve("m", bound=hoeffding, epsilon=0.1, delta=0.05, M=1)
    assert (found.value, found.trust, found.to_dict()["learner"]) == (150, "unchecked", None)
    assert "ridge" not in str(found) and "κ" not in str(found)


def test_a_condition_that_fails_removes_one_bound_or_is_an_error():
    asked = USUAL | {"M": 2, "theory": THEORIES / "feldman_vondrak.py"}
    _, row = solve("m", bound="eq9,fv", **asked).to_dict()["bounds"]
    assert row["value"] is None and "M <= 1" in row["reason"]
    assert solve("m", bound="eq9,fv", **asked | {"M": [1, 2]}).bound.tolist() == ["eq9", "eq9"]
    sharp = asked | {"lam": 1e-4, "bound": "eq9,fv"}
    assert solve("m", **sharp | {"M": [1, 2]}).bound.tolist() == ["fv", "eq9"]
    for loss_bound in (2, [1, 2]):
        with pytest.raises(InputError, match="fv needs M <= 1, but M = 2"):
            solve("m", bound="fv", **asked | {"M": loss_bound})


@pytest.mark.parametrize(
    ("file", "unknown", "asked", "expected"),
    [
        (
            "feldman_vondrak",
            "m",
            {"bound": "fv", "beta": "2/m", "delta": 0.05},
            math.ceil(32_000 * math.log(160)),
        ),
        ("baselines", "m", {"bound": "holdout", "k": 10, "delta": 0.05}, math.ceil(50 * math.log(200))),
        ("baselines", "k", {"bound": "holdout", "m": 500, "delta": 0.05}, math.floor(math.exp(10) / 20)),
        ("privacy", "eta", {"learner": "private"}, pytest.approx(math.log(1.1), rel=1e-15)),
        (
            "strongly_convex",
            "T",
            {"learner": "strongly-convex-sgd", "L": 1, "s": 1, "gamma": 0.001, "eta": 0.1, "m": 1000},
            math.floor(math.log(0.95) / math.log(0.9999)),
        ),
    ],
)
def test_the_manuals_theories(file, unknown, asked, expected):
    assert solve(unknown, theory=THEORIES / f"{file}.py", epsilon=0.1, M=1, **asked).value == expected


def test_the_vc_bound_from_both_sides():
    def holds(m, d):
        return math.sqrt(2 * d * math.log(math.e * m / d) / m) + math.sqrt(math.log(20) / (2 * m)) <= 0.1

    asked = {"theory": THEORIES / "baselines.py", "bound": "vc", "epsilon": 0.1, "delta": 0.05, "M": 1}
    m, d = solve("m", d=10, **asked).value, solve("d", m=10**5, **asked).value
    assert (holds(m, 10), holds(m - 1, 10), holds(10**5, d), holds(10**5, d + 1)) == (
        True,
        False,
        True,
        False,
    )


def test_a_users_words_stay_words(cli, theory):
    bound = Bound("<script>", "beta", title="a|b", source="<img src=x>", assumptions="<b>")
    found = solve("m", bound=bound, **USUAL | {"delta": None})
    assert all("<" not in each._repr_markdown_() for each in (bound, found))
    file = theory("b = Bound('=cmd()', 'beta')\n")
    sheet = cli(
        "solve", "epsilon", "--theory", file, "--bound", "=cmd()", "--beta", "1/m", "--m", 2, "--csv"
    ).stdout
    assert sheet.count("'=cmd()") == sheet.count("=cmd()") == 2


def test_a_parameter_cannot_mean_two_things():
    learner = Learner("mine", replace_one="k/m", parameters=Quantity("k", "a width"))
    bound = Bound("mine", "k*beta", parameters=Quantity("k", "a count", whole=True))
    with pytest.raises(InputError, match="each have a parameter k"):
        solve("m", learner=learner, bound=bound, k=2, epsilon=0.1)


def test_a_users_own_pi_wins():
    own = Bound("own", "pi/m", needs=None, parameters=Quantity("pi", "a prior"))
    assert solve("epsilon", bound=own, pi=3, m=6).value == 0.5
    assert solve("epsilon", bound=Bound("circle", "pi/m"), m=1).value == pytest.approx(math.pi, rel=1e-15)
