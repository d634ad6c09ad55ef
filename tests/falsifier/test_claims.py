"""True constants survive, with the slack that they are known to have; slightly smaller ones do not."""

import subprocess
import sys
from dataclasses import replace

import pytest

import stabsym
from stabsym.falsifier import coverage
from stabsym.falsifier.listing import claims_about
from stabsym.theory.library import builtin

BETA = "4*M*kappa^2/(m*lambda)"
ATTAINED = [
    *("eq8", "eq11", "beta", "beta-remove-one", "loss-bound"),
    *("svm-beta", "svm-beta-remove-one", "svr-beta", "svr-beta-remove-one"),
    *("gradient-descent-beta", "sgd-beta", "mcdiarmid", "mcdiarmid-risk", "mcdiarmid-empirical"),
    *("expectation", "kernel-descent-beta", "shift", "spread", "midpoint-failure"),
    *("lemma1", "lemma-b", "theorem-a-variance", "theorem-a-drift", "theorem-d-variance", "theorem-d-drift"),
]


@pytest.fixture(scope="module")
def everything(briefly):
    """The lemmas, and three bounds. The contract test attacks each bound, and `test_intercepts` the rest."""
    others = "-failure", "-coverage", "weights", "intercept"
    others += tuple(f"{each}-intercept-loss-bound" for each in ("svm", "svr", "logistic"))
    lemmas = (name for name in claims_about(builtin()) if not name.endswith(others))
    with briefly():
        return stabsym.verify(
            *lemmas, "eq9-failure", "eq5-failure", "midpoint-failure", "errata", examples=10
        )


def finding(*arguments, **options):
    (found,) = stabsym.verify(*arguments, **options).claims
    return found


def test_a_true_claim_survives_with_its_known_slack(everything):
    tightness = {claim.name: claim.tightness for claim in everything.claims}
    assert everything.passed
    assert all(0 < value <= 1 for value in tightness.values())
    assert {name for name in ATTAINED if tightness[name] < 0.999} == set()
    # A constant learner has the variance M²/(4m), and nothing does much worse.
    assert tightness["gap-moment"] == pytest.approx(1 / 4, rel=1e-2)
    assert tightness["eq9-failure"] < tightness["eq5-failure"] < tightness["midpoint-failure"]
    assert tightness["logistic-beta-remove-one"] > 0.99
    simulated = {claim.name for claim in everything.claims if claim.simulation}
    tails = {"mcdiarmid-inequality", "eq9-failure", "eq5-failure", "midpoint-failure"}
    assert simulated == {*tails, "knn-beta-hypothesis"}


@pytest.mark.parametrize("name", ["logistic-beta", "theorem-c"])
def test_the_whole_search_comes_near_where_one_climb_does_not(name):
    found = finding(name, examples=10)
    assert found.verdict == "survived" and 0.97 < found.tightness <= 1


def test_the_result_says_what_survival_is_worth(everything):
    assert "evidence, not proof" in str(everything)
    assert everything._repr_markdown_().count("| survived |") == len(everything.claims)


def test_the_errata_have_their_exact_values(everything):
    evidence = {each.erratum.name: each.evidence for each in everything.errata if each.reproduced}
    assert len(evidence) == 9
    assert "4/5 > 18/25" in evidence["beta-kappa"]
    assert "4/5 > 3/5" in evidence["eq11-kappa"]
    assert all(number in evidence["eq9-eq10-kappa"] for number in ("0.9999", "0.993", "0.970"))
    assert "9/4, 36, 2601" in evidence["loss-bound"]


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("eq8", "0.99*kappa*fnorm"),
        ("eq11", "0.99*2*sqrt(M)*kappa/(m*lambda)"),
        ("beta", f"0.99*{BETA}"),
        ("mcdiarmid", "0.99*(2 - 1/m)*beta + M/m"),
        ("mcdiarmid", "(2 - 1/m)*beta + 0.99*M/m"),
    ],
)
def test_a_one_percent_error_is_refuted(name, formula):
    found = finding(name, claim=formula, examples=25)
    assert found.verdict == "refuted"
    assert found.witness.right < found.witness.left <= found.witness.right / 0.99 * (1 + 1e-12)


@pytest.mark.parametrize("seed", [0, 64, 89])
def test_the_search_leaves_a_plateau_where_a_false_claim_is_tight(seed):
    # Where β is far below M/m, the two sides are equal to many digits.
    (found,) = stabsym.verify("mcdiarmid", claim="0.99*(2 - 1/m)*beta + M/m", seed=seed).claims
    assert found.verdict == "refuted"


@pytest.mark.parametrize(
    ("name", "formula", "corner"),
    [
        ("beta", "4*M*kappa/(m*lambda)", lambda q: q["kappa"] > 1),
        ("eq11", "2*sqrt(M)*kappa^2/(m*lambda)", lambda q: q["kappa"] < 1),
        ("beta", "4*M*kappa^2/(m*(lambda + 1e-9))", lambda q: q["lambda"] < 1e-5),
        ("beta", f"{BETA}*min(1, 50/m)", lambda q: q["m"] > 50),
        ("loss-bound", "M/B", lambda q: q["B"] > 1),
        ("loss-bound", "min(M, 1e6*B^2)", lambda q: q["lambda"] < 1e-6 * q["kappa"] ** 2),
    ],
)
def test_a_claim_that_is_wrong_only_in_a_corner_is_refuted_there_in_round_numbers(name, formula, corner):
    quantities = finding(name, claim=formula, examples=25).witness.quantities
    assert corner(quantities)
    assert all(float(f"{quantities[key]:.1g}") == quantities[key] for key in ("m", "lambda", "kappa", "B"))


def test_the_beta_term_of_mcdiarmids_constant_needs_more_than_ridge():
    halved = "(1 - 1/(2*m))*beta + M/m"
    assert finding("mcdiarmid", claim=halved, learner="ridge", examples=25).verdict == "survived"
    assert "table of losses" in finding("mcdiarmid", claim=halved, examples=25).witness.algorithm


def test_assumptions_restrict_a_claim(brief):
    printed = finding("beta", claim="4*M*kappa/(m*lambda)", assume="1 >= kappa", examples=25)
    assert (printed.verdict, printed.rejected, printed.assumptions) == ("survived", 0, ("kappa <= 1",))
    related = finding("loss-bound", claim="4*B^2", assume=["lambda >= kappa^2/4", "m = 3"], examples=25)
    assert related.verdict == "survived"
    assert related.examples + related.rejected == 25 > related.examples


def test_a_parameter_that_a_user_leaves_out_has_its_default(brief):
    assert finding("beta", claim="kappa^2/(m*lambda)", learner="svm", examples=10).verdict == "survived"
    linear = finding("beta", claim="sigma*kappa^2/(m*lambda)", learner="svm", examples=10)
    assert linear.witness.quantities["sigma"] > 1


def test_a_users_bound_is_refuted_by_an_exact_law_at_any_size(brief):
    hasty = stabsym.Bound("hasty", "beta + M*sqrt(log(1/delta))/m^0.7")
    result = stabsym.verify(hasty, examples=10)
    assert (result.claims[0].method, result.passed, result.command) == ("exact law", False, ())
    assert finding(hasty, assume="m >= 1e9", examples=10).witness.quantities["m"] >= 1e9


def test_a_users_stability_for_a_known_learner_is_attacked(brief):
    optimistic = replace(builtin().learner("svr"), replace_one="sigma^2*kappa^2/(2*m*lambda)")
    assert finding("beta", learner=optimistic, examples=10).tightness == pytest.approx(2, rel=1e-3)


def test_a_new_bound_gets_its_claim_from_the_library(brief):
    library = builtin().including(stabsym.Bound("trivial", "M"))
    assert "trivial-failure" in claims_about(library)
    assert finding("trivial", theory=library, examples=10).verdict == "survived"


def test_stability_in_expectation_enters_no_probability_claim():
    assert list(claims_about(builtin(), builtin().learner("sgd"))) == ["beta", "lemma1", "expectation"]


def test_theorem_d_with_its_gap_cut_tenfold_is_no_certificate():
    found = finding("certificate-coverage", claim="R_loo + gap/10", examples=50)
    assert found.verdict == "refuted"
    assert found.witness.left > found.witness.quantities["R_loo"]


@pytest.mark.parametrize("population", coverage.POPULATIONS, ids=lambda each: each.title)
def test_a_sample_of_each_population_is_certified(population):
    found = coverage.certified(population, 1, seed=0)
    assert 0 < found["risk"] < found["bound"]


def test_listing_the_claims_loads_no_numerical_library():
    code = "import sys, stabsym.falsifier.listing; print({'numpy', 'hypothesis'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
