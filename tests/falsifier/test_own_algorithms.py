"""A user's learner is attacked through its own fit."""

import json
import subprocess
import sys
from pathlib import Path

import mpmath
import numpy as np
import pytest

import stabsym
from stabsym import Learner, Quantity

pytestmark = pytest.mark.usefixtures("brief")
FILE = Path(__file__).parents[2] / "docs" / "theories" / "shrunk_mean.py"


def mean(X, y):
    return lambda new: np.full(len(new), y.mean())


def finding(name, fit=mean, options=None, called="mine", **fields):
    learner = Learner(called, **{"replace_one": "2*B/m", "loss": "absolute"} | fields, fit=fit)
    return stabsym.verify(name, learner=learner, examples=4, **options or {}).claims[0]


def test_the_command_finds_the_constant_and_its_witness_runs_alone(cli, tmp_path):
    arguments = "--learner", "shrunk-mean", "--claim", "C*B/(m*(1 + lambda))", "--best", "C", "--examples", 4
    (claim,) = json.loads(cli("verify", "beta", "--theory", FILE, *arguments, "--json").stdout)["claims"]
    assert (claim["best"]["at_least"], claim["best"]["guess"]) == (pytest.approx(2, rel=1e-3), "2")
    script = claim["witness"]["python"]
    done = subprocess.run([sys.executable, "-I", "-c", script], capture_output=True, text=True, cwd=tmp_path)
    assert " > " in done.stdout and "stabsym" not in script


@pytest.mark.parametrize(
    ("name", "field", "true"),
    [
        ("beta", "replace_one", "2*B/m"),
        ("beta-remove-one", "remove_one", "2*B/m"),
        ("beta-in-expectation", "in_expectation", "2*B/m"),
        ("beta-mean-square", "mean_square", "B/sqrt(m*(m - 1))"),
        ("loss-bound", "loss_bound", "2*B"),
    ],
)
def test_each_thing_that_it_states_is_attacked(name, field, true):
    found = finding(name, **{field: true})
    assert (found.verdict, found.tightness) == ("survived", pytest.approx(1, rel=1e-3))
    assert found.in_doubles
    assert finding(name, **{field: f"0.99*{true}"}).verdict == "refuted"


def test_its_parameters_are_searched_over_their_own_range():
    def repeated(X, y, T):
        return lambda new: np.full(len(new), sum(y.mean() for _ in range(T)))

    steps = Quantity("T", "the steps", (3, 40), whole=True)
    found = finding("beta", repeated, replace_one="2*B*min(T, 30)/m", parameters=steps)
    assert 30 < found.witness.quantities["T"] <= 40


def test_a_removal_keeps_alpha():
    def ridged(X, y, lam):
        return lambda new: np.full(len(new), y.sum() / (len(y) * lam))

    assert finding("beta-remove-one", ridged, remove_one="B/(m*lambda)").tightness == pytest.approx(
        1, rel=1e-6
    )


def test_a_learner_named_like_a_built_in_one_keeps_its_own_algorithm():
    found = finding("beta", called="svm")
    assert (found.verdict, found.algorithms) == ("survived", ("the given fit of svm",))


@pytest.mark.parametrize(
    ("fit", "message"),
    [
        (lambda X, y: 1 / 0, "failed on .* ZeroDivisionError"),
        (lambda X, y: sys.exit(), "SystemExit"),
        (lambda X, y: lambda new: np.full(len(new), np.nan), "not finite"),
        (lambda X, y: None, "must give a function"),
        (lambda X, y: lambda new: np.zeros((len(new), 2)), "one for each"),
        (lambda X, y: lambda new: [[0], [0, 1]], "failed on .* ValueError"),
        (lambda X, y: lambda new: np.full(len(new), 1j), "complex"),
        (lambda X, y, depth: None, "takes 'depth'"),
    ],
)
def test_a_broken_fit_gets_a_clear_message(fit, message):
    with pytest.raises(stabsym.InputError, match=message):
        finding("beta", fit)


def test_a_random_fit_is_inconclusive():
    generator = np.random.default_rng(0)
    found = finding("beta", lambda X, y: mean(X, y + generator.normal()), replace_one="1e9")
    assert found.verdict == "inconclusive" and "random" in found.reason


def test_a_fit_that_overwrites_one_model_is_refuted_like_any_other():
    state = {}

    def refit(X, y):
        state["mean"] = y.mean()
        return lambda new: np.full(len(new), state["mean"])

    assert finding("beta", refit, replace_one="1.9*B/m").verdict == "refuted"


def test_a_fit_is_given_its_settings_or_the_verdict_says_that_it_is_not():
    def shrunk(X, y, **settings):
        return mean(X, y / (1 + settings["lam"]))

    true = {"replace_one": "2*B/(m*(1 + lambda))"}
    assert finding("beta", shrunk, **true).verdict == "survived"
    assert finding("beta", **true).witness.algorithm.endswith("which takes no lambda")


@pytest.mark.parametrize("sizes", [range(1, 99), [7]])
def test_a_true_claim_about_a_fit_that_heeds_order_is_not_refuted(sizes):
    def middle(X, y):
        return mean(X, y[len(y) // 2] if len(y) in sizes else y)

    assert finding("expectation", middle, {"claim": "2*B/m"}).verdict != "refuted"


def test_a_least_size_moves_the_samples_that_are_tried():
    found = finding("expectation", conditions="m >= 20")
    assert found.verdict == "survived" and found.searched["m"][0] >= 20


def test_a_case_that_may_break_an_assumption_in_words_refutes_nothing():
    # The claim is true for labels in [0, B], and the search also tries negative ones.
    found = finding("beta", replace_one="B/m", assumptions="No label is negative.")
    assert found.verdict == "inconclusive" and "No label is negative." in found.reason
    assert min(point["y"] for point in found.witness.points) < 0
    assert finding("beta", assumptions="No label is negative.").verdict == "survived"


def test_an_assumption_in_words_counts_for_a_known_algorithm_too():
    machine = {"fit": stabsym.KernelMachine("squared"), "loss": None, "loss_bound": "B^2"}
    assert finding("loss-bound", **machine).verdict == "refuted"
    assert finding("loss-bound", **machine, assumptions="Every label is 0.").verdict == "inconclusive"


@pytest.mark.parametrize("name", ["x", "left", "fit", "q", "mp"])
def test_a_parameter_may_have_a_name_that_the_search_uses_itself(name):
    def scaled(X, y, **settings):
        return lambda new: np.full(len(new), y.mean() * settings[name])

    found = finding("beta", scaled, replace_one=f"1.9*B*{name}/m", parameters=Quantity(name, "a factor"))
    names = {}
    with mpmath.workdps(15):  # The script sets its own precision.
        exec(found.witness.python, names)
    assert names["left"] / names["right"] == pytest.approx(found.witness.left / found.witness.right)


def test_a_witness_keeps_two_closures_from_one_factory_apart(capsys):
    def scaled(k):
        def inner(y):
            return k * y.mean()

        return inner

    one, three, k = scaled(1), scaled(3), 5

    def fit(X, y):
        return lambda new: np.full(len(new), k * (three(y) - one(y)))

    witness = finding("beta", fit).witness
    exec(witness.python, names := {})
    assert (names["left"], names["right"]) == pytest.approx((witness.left, witness.right))
    assert " > " in capsys.readouterr().out


def test_a_theorem_on_descent_that_forgets_its_small_steps_is_refuted():
    steps = [Quantity(name, "as for sgd") for name in ("L", "s", "eta", "T")]
    found = finding("beta", stabsym.Descent(), loss=None, replace_one="2*L^2*eta*T/m", parameters=steps)
    assert found.verdict == "refuted" and found.witness.quantities["eta_s"] > 2


def test_a_sharper_formula_is_attacked_beside_the_general_one():
    ridge = {"fit": stabsym.KernelMachine("squared"), "loss": None, "replace_one": "4*M*kappa^2/(m*lambda)"}
    ridge |= {"loss_bound": "B^2*(1 + kappa/sqrt(lambda))^2", "provides": {"capacity": "4*M*sqrt(m)"}}
    assert finding("capacity", **ridge).verdict == "survived"
    assert finding("capacity", **ridge, sharper={"capacity": "B^2/1000"}).verdict == "refuted"


@pytest.mark.parametrize(("slope", "verdict"), [("sigma", "survived"), ("min(sigma, 100*c)", "refuted")])
def test_a_known_algorithm_is_searched_on_the_learners_own_ranges(slope, verdict):
    own = Quantity("sigma", "the slope", typical=(200, 1000)), Quantity("c", "a factor", typical=(1, 2))
    stated = {"replace_one": f"{slope}^2*kappa^2/(m*lambda)", "parameters": own}
    assert finding("beta", stabsym.KernelMachine("hinge"), loss=None, **stated).verdict == verdict
