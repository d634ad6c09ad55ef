"""Update rules: the derived β against published values, PEPit and real runs; its proof; and bad rules."""

import math
import sys
from functools import cache

import pytest
import sympy as sp
from update_oracle import hardest_run, worst_case

import stabsym
from stabsym import InputError, Iteration, Quantity
from stabsym.core.notation import text
from stabsym.core.sums import Sum
from stabsym.proof.checker import Checker
from stabsym.proof.derivation import Derivation
from stabsym.proof.induction import Induction
from stabsym.theory.setting import Theorem
from stabsym.theory.trust import own_steps
from stabsym.theory.updates import distance, linear

PLAIN, SLOWING = "w - eta*grad(w)", "w - eta/t*grad(w)"
DECAY = "w - eta*(grad(w) + 2*lambda*w)"
HEAVY_BALL = "w - eta*grad(w) + 0.9*(w - previous)"
AHEAD = "w + (t - 1)/(t + 2)*(w - previous)"
NESTEROV = f"{AHEAD} - eta*grad({AHEAD})"
UNIT = {"L": 1, "s": 1, "m": 100, "T": 8, "eta": 1, "lam": 0.1, "gamma": 0.25}
ODD = {"L": 1.3, "s": 1.7, "m": 3, "T": 4, "eta": 0.6, "lam": 0.2, "gamma": 0.4}


@cache
def rule(update, **options):
    return Iteration("rule", update, **options)


def value(formula, values):
    numbers = {"lambda" if name == "lam" else name: sp.Rational(str(each)) for name, each in values.items()}
    number = formula.xreplace({symbol: numbers[symbol.name] for symbol in formula.free_symbols})
    number = number.xreplace({each: each.written_out() for each in number.atoms(Sum)})
    return bool(number) if isinstance(formula, sp.Rel) else float(number)


def beta(learner, values):
    assert all(value(each, values) for each in learner.conditions)
    return value(learner.replace_one or learner.in_expectation, values)


@pytest.mark.parametrize(
    ("update", "options", "upper", "lower"),
    [
        (PLAIN, {}, 0.16, 0.16),
        (f"prox({PLAIN})", {"iterate": "average"}, 0.09, 0.09),
        (SLOWING, {}, 0.05436, 0.05436),
        ("project(w - eta/sqrt(t)*grad(w))", {}, 0.08743, 0.08743),
        (DECAY, {}, 0.08322, 0.08322),
        (f"project({PLAIN})", {"losses": "strongly-convex"}, 0.08 * (1 - 0.75**8), None),
        (PLAIN, {"losses": "non-convex"}, 0.02 * (2**8 - 1), 0.16),
        (SLOWING, {"losses": "non-convex"}, 0.02 * 8, 0.05436),
        (PLAIN, {"losses": "non-smooth"}, 5.81685, 0.16),
        (HEAVY_BALL, {}, 3.7519, 0.57484),
    ],
)
def test_the_known_theorems_are_derived(update, options, upper, lower):
    learner = rule(update, **options)
    assert beta(learner, UNIT) == pytest.approx(upper, rel=1e-4)
    assert (learner.lower and value(learner.lower.formula, UNIT)) == (
        lower and pytest.approx(lower, rel=1e-4)
    )
    assert bool(learner.lower and learner.lower.exact) == (upper == lower)


def test_nesterovs_method_gets_both_sides():
    assert value(rule(NESTEROV).lower.formula, UNIT) == pytest.approx(0.3)
    assert beta(rule(NESTEROV), UNIT) > 0.31602


def test_weight_decay_needs_more_than_a_factor_of_at_most_one():
    (condition,) = rule(DECAY).conditions
    assert [value(condition, UNIT | {"eta": eta}) for eta in (1.428, 1.429, 1.666)] == [True, False, False]


@pytest.mark.parametrize(
    ("update", "condition", "eta", "expected"),
    [(PLAIN, "eta > 2/s", 2.5, 2.46289), (DECAY, "eta <= 2", 5 / 3, None), (DECAY, "eta <= 2", 1, 0.08322)],
)
def test_a_condition_of_ones_own_on_the_step_keeps_the_maximum(update, condition, eta, expected):
    found = beta(rule(update, conditions=condition), UNIT | {"eta": eta})
    assert found == pytest.approx(expected or 0.02 * eta * 8, rel=1e-4)


@pytest.mark.parametrize(
    ("update", "options"),
    [
        (DECAY, {}),
        ("project(w - eta/sqrt(t)*grad(w))", {}),
        (f"project({PLAIN})", {"losses": "strongly-convex"}),
        (SLOWING, {"losses": "non-convex"}),
        (PLAIN, {"losses": "non-smooth"}),
        (NESTEROV, {}),
    ],
)
@pytest.mark.skipif(sys.version_info >= (3, 15), reason="PEPit cannot be installed")
def test_no_beta_is_below_the_exact_worst_case(update, options):
    learner, values = rule(update, **options), ODD | {"T": 3}
    worst = worst_case(update, values, **options)
    assert worst <= beta(learner, values) * (1 + 1e-4)
    if learner.lower:
        assert worst >= value(learner.lower.formula, values) * (1 - 1e-4)


@pytest.mark.parametrize(
    ("update", "options", "exact"),
    [
        (SLOWING, {"batches": "random"}, True),
        (PLAIN, {"batches": "random", "losses": "non-smooth"}, False),
        (SLOWING, {"batches": "epochs"}, True),
        (DECAY, {"batches": "epochs"}, True),
        (PLAIN, {"batches": "epochs", "iterate": "average"}, True),
        ("w - eta*t/T*grad(w)", {"batches": "epochs"}, True),
        (PLAIN, {"batches": "epochs", "losses": "non-convex"}, False),
        (PLAIN, {"batches": "epochs", "losses": "non-smooth"}, False),
        (HEAVY_BALL, {"batches": "epochs"}, False),
    ],
)
def test_no_real_run_exceeds_beta_and_linear_losses_reach_an_exact_one(update, options, exact):
    learner = rule(update, **options)
    values = ODD | {"T": 7 if options["batches"] == "epochs" else 3}
    ratio = hardest_run(update, values, trials=4, **options) / beta(learner, values)
    assert 0.01 < ratio <= 1 + 1e-9
    assert bool(learner.lower and learner.lower.exact) == exact == math.isclose(ratio, 1)


def test_pegasos_gets_its_known_rate():
    learner = rule("project((1 - 1/t)*w - grad(w)/(lambda*t))", losses="non-smooth")
    assert beta(learner, UNIT | {"T": 16}) == pytest.approx(20 * (1 / 4 + 1 / 100))


def test_a_number_as_a_factor_is_solved_too():
    learner = rule("w/2 - eta*grad(w)")
    assert (beta(learner, UNIT), learner.lower.exact) == (pytest.approx(0.04 * (1 - 2**-8)), True)


def test_steps_of_one_over_t_need_150_points():
    found = stabsym.solve("m", learner=rule(SLOWING, batches="random"), epsilon=0.1, L=1, s=1, eta=1, T=1000)
    assert (found.value, found.trust) == (150, "algebra")


@pytest.mark.parametrize("update", [DECAY, HEAVY_BALL])
def test_with_the_steps_fixed_the_mean_gap_falls_as_one_over_m(update):
    assert stabsym.rates(learner=rule(update), bound="expectation").rates[0].exponent == -1


def test_optimize_refuses_a_rule():
    with pytest.raises(InputError, match="exact minimiser"):
        stabsym.optimize(learner=rule(DECAY), norm=1, m=1000, delta=0.05, M=1, L=1, s=1, eta=1, T=10)


@pytest.mark.parametrize(
    ("update", "options"), [(SLOWING, {"batches": "random"}), (DECAY, {"batches": "epochs"})]
)
def test_an_exact_beta_survives_and_one_percent_less_does_not(update, options):
    learner = rule(update, **options)
    (true,) = stabsym.verify("beta", learner=learner, examples=3).claims
    assert (true.verdict, true.tightness) == ("survived", pytest.approx(1))
    cut = f"0.99*({text(learner.lower.formula)})"
    assert stabsym.verify("beta", learner=learner, claim=cut, examples=3).claims[0].verdict == "refuted"


def test_curved_losses_refute_the_lower_bound_as_a_beta_for_non_convex_losses():
    learner = rule(PLAIN, losses="non-convex")
    (claim,) = stabsym.verify("beta", learner=learner, claim="2*L^2*eta*T/m", examples=3).claims
    assert claim.verdict == "refuted"


def test_a_tail_bound_is_not_attacked_in_epochs_whose_samples_have_an_order():
    (claim,) = stabsym.verify("midpoint", learner=rule(DECAY, batches="epochs")).claims
    assert claim.verdict == "inconclusive"


def test_only_the_lemma_is_on_trust():
    for learner in (rule(HEAVY_BALL), rule(DECAY, batches="epochs"), rule(PLAIN, losses="non-smooth")):
        proof = learner.derivations[0]()
        assert {step.theorem for step in proof.on_trust} == {Theorem.TWO_RUNS}
        assert own_steps(proof) == []
    assert stabsym.prove(rule(DECAY)).to_dict()["statements"][0]["trust"] == "algebra"


@pytest.mark.parametrize("update", [PLAIN, SLOWING, DECAY])
def test_a_wrong_solution_of_the_recurrence_gives_no_beta(update, monkeypatch):
    right = distance.solution
    monkeypatch.setattr(distance, "solution", lambda *given: right(*given) * sp.Rational(99, 100))
    with pytest.raises(InputError, match=r"no β, since Z3 could not show that .*d\(n\)"):
        Iteration("wrong", update)


def test_a_wrong_solution_for_linear_losses_gives_no_lower_bound(monkeypatch):
    right = linear.solution
    monkeypatch.setattr(linear, "solution", lambda *given: right(*given) * sp.Rational(101, 100))
    assert Iteration("wrong", SLOWING).lower is None


@pytest.mark.parametrize(("start", "growth", "holds"), [(0, 1, True), (1, 1, False), (0, 2, False)])
def test_an_induction_needs_its_start_and_its_step(start, growth, holds):
    n, T = sp.Symbol("n", integer=True, nonnegative=True), sp.Symbol("T", positive=True)
    d = Derivation("counting", domain={T: T >= 1})
    induction = Induction(d, n, T)
    x, definition = induction.recurse("x", lambda term: term + growth)
    induction.conclude(x + start <= n, [definition], [definition])
    assert Checker(5).check(d).holds == holds


def test_a_parameter_may_have_a_name_that_the_proof_uses():
    own = [Quantity(name, "a factor", below_one=True) for name in ("n", "k", "rho", "c")]
    learner = Iteration("named", "w - n*c*grad(w) + k*rho*(w - previous)", parameters=own)
    values = UNIT | {"s": 4, "n": 0.5, "c": 0.5, "k": 0.96, "rho": 0.9375}
    assert beta(learner, values) == pytest.approx(3.7519 / 4, rel=1e-4)


@pytest.mark.parametrize(
    ("update", "options", "words"),
    [
        ("w - eta*grad(w)/abs(grad(w))", {}, r"eta\*grad\(w\)/\|grad\(w\)\|.* not linear"),
        ("w - eta*grad(w^2)", {}, r"w\^2 .* not linear"),
        ("w - eta*w*grad(w)", {}, "not linear"),
        ("w - eta*grad(w) + 1", {}, "term 1 .* is a number"),
        ("w/2", {}, "takes no gradient"),
        ("w - rate*grad(w)", {}, "rate"),
        ("__import__('os').getcwd()", {}, "cannot contain"),
        ("w - eta/(t - 1)*grad(w)", {}, "real number at every step"),
        (PLAIN, {"losses": "strongly-convex"}, "may leave the set"),
        ("project(w - eta*grad(2*w - previous))", {"losses": "strongly-convex"}, "may leave the set"),
        ("w - eta*grad(w) + abs(t - 5)/t^2*(t - 1)*(w - previous)", {}, "Cannot solve the recurrence"),
        (PLAIN, {"losses": "concave"}, "concave"),
        (PLAIN, {"batches": 32}, "32"),
        (PLAIN, {"parameters": [Quantity("t", "a time")]}, "t has a meaning"),
        (PLAIN, {"conditions": ["eta > 1", "eta < 1"]}, "never hold"),
        (None, {}, "Give it as text"),
    ],
)
def test_a_bad_rule_is_refused_with_its_cause(update, options, words):
    with pytest.raises(InputError, match=words):
        Iteration("bad", update, **options)


@pytest.mark.parametrize(("update", "below"), [("w - grad(w)/(lambda*T)", None), (DECAY, sp.oo)])
def test_no_convergence_is_claimed_where_a_shrinking_lambda_makes_the_step_too_long(update, below):
    (found,) = stabsym.rates(bound="expectation", learner=rule(update)).rates
    assert found.exponent is not None and found.converges_below == below


def test_a_gap_with_no_known_course_says_how_to_go_on():
    given = {"L": 1, "s": 1, "eta": 0.03, "lam": 0.5, "m": 20}
    asked = {"learner": rule(DECAY, batches="epochs"), "bound": "expectation", **given}
    assert "give it and solve for ε" in stabsym.solve("T", epsilon=0.11, **asked).reason
    assert stabsym.solve("epsilon", T=20, **asked).value == pytest.approx(0.06)
