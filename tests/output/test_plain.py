"""Plain LaTeX goes into an author's paper untouched: it fits, keeps their notation, and claims no more."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
import sympy as sp
from sklearn.linear_model import Ridge

import stabsym
from stabsym import Bound, Iteration, Learner, Minimiser
from stabsym.output.latex.breaking import Displays
from stabsym.output.latex.documents import publish
from stabsym.theory.loading import load_library

THEORIES = Path(__file__).parents[2] / "docs" / "theories"
TARGET = {"epsilon": 0.1, "delta": 0.05, "lam": 0.1, "kappa": 1}
CLASSES = ("{article}", "{amsart}", "[twocolumn]{article}")


def mean_fit(X, y):
    return lambda new: np.full(len(new), y.mean())


@pytest.fixture(scope="module")
def results():
    mean = Learner("mean", replace_one="B/m", loss_bound="2*B", fit=mean_fit, loss="absolute")
    return {
        "minimiser": stabsym.derive(Minimiser("squared-hinge", "max(0, 1 - y*p)^2", labels="signs")),
        "iteration": stabsym.derive(Iteration("decay", "w - eta*(grad(w) + 2*lambda*w)", batches="random")),
        "ridge": stabsym.solve("m", M=1, **TARGET),
        "intercept": stabsym.solve("m", learner="svm-intercept", **TARGET),
        "estimator": stabsym.solve("m", learner=Ridge(), B=1, **TARGET),
        "inverse": stabsym.solve("m", bound="eq9", M=1, **TARGET),
        "built-in": stabsym.verify("eq11", claim="sqrt(M)*kappa/(9*m*lambda)", examples=5),
        "own fit": stabsym.verify("beta", learner=mean, examples=5),
    }


@pytest.fixture(scope="module")
def fragments(results):
    return {name: stabsym.latex(each, plain=True, notation={"m": "n"}) for name, each in results.items()}


def printed(source):
    return re.sub(r"(?m)^%.*\n", "", source)


def paper(kind, body):
    packages = r"\usepackage{amsmath,amssymb,amsthm,graphicx}"
    return rf"\documentclass{kind}{packages}\begin{{document}}{body}\end{{document}}"


@pytest.mark.parametrize("kind", CLASSES)
def test_fragments_fit_with_nothing_scaled(kind, fragments, tmp_path, program, pdf_text):
    program("pdflatex")
    body = "\n".join(fragments.values())
    assert not re.search(r"stabsym|resizebox|scalebox|\\(small|tiny|scriptsize|footnotesize)", printed(body))
    written = publish("paper", paper(kind, body), "", {}, tmp_path)
    assert written.warnings == ()
    text = pdf_text(written.pdf)
    assert not re.search(r"\bm\b|grad\(|\beta\b|lambda|True", text)
    assert text.count("a counterexample") == 2 and "Conjecture" not in text


def test_the_fragment_has_the_answer_its_inverse_and_the_trust_in_a_comment(results, fragments):
    source = fragments["inverse"]
    assert rf"n \ge {results['inverse'].value:,}".replace(",", "{,}") in source
    assert re.search(r"\\begin\{equation\}.*\nn \\ge \\frac", source) and r"\begin{proof}" in source
    assert re.search(rf"^% .*stabsym {stabsym.__version__}", source) and "Trust for ridge: coq" in source
    assert "Trust" not in printed(source)


@pytest.mark.parametrize(
    ("name", "lemma", "symbol"),
    [
        ("minimiser", "minimisers", r"\Delta_{\mathrm{rep}}"),
        ("iteration", "two runs", r"\Delta_{\mathrm{mean}}"),
        ("ridge", "smoothing", "X"),
    ],
)
def test_a_written_proof_stands_alone(name, lemma, symbol, results, tmp_path, monkeypatch):
    monkeypatch.setattr("stabsym.output.plots.rendered", lambda *_: b"")
    files = stabsym.write_report(results[name], tmp_path, pdf=False, plain=True)
    source = files.fragment.read_text("utf-8")
    assert source in files.tex.read_text("utf-8"), "The preview shows something else."
    assert f"${symbol}$ is " in source and rf"\begin{{lemma}}[{lemma}]" in source
    assert "lemma on" not in printed(source)


def plainly(result):
    return " ".join(printed(stabsym.latex(result, plain=True)).split())


def test_a_theorem_has_each_convention_without_which_it_is_false():
    svm = stabsym.derive("svm")
    for source in (plainly(svm), " ".join(str(svm).split())):
        assert "keeps the factor" in source
    assert r"\emph{remove-one uniform stability} bounds" in plainly(svm) and "JMLR 2002;" in plainly(svm)
    assert r"\lambda = \alpha /m" in plainly(stabsym.formula("m", bound="eq9", given=["alpha"]))
    assert "plus an intercept" in plainly(stabsym.catalogue().learners["svr-intercept"])


def test_a_conjecture_has_the_learner_and_the_conditions_under_which_it_was_searched():
    found = stabsym.verify("beta", learner=Iteration("mine", "w - eta*grad(w)"), examples=2)
    assert found.claims[0].assumptions == ("eta <= 2/s",) and "assuming eta <= 2/s" in str(found)
    assert all(part in plainly(found) for part in (r"\eta \le 2/s", "convex", r"\nabla F"))


def test_credit_and_trust_cover_only_what_they_are_for(results):
    capacity = stabsym.solve("epsilon", bound="rademacher", m=2, B=1, delta=0.05, lam=0.1, kappa=1)
    assert "Bousquet" not in plainly(capacity)
    comment = next(x for x in stabsym.latex(results["intercept"], plain=True).splitlines() if "Trust" in x)
    assert "Trust: algebra" in comment and re.search(r"Trust for [\w, -]*svm-intercept[\w, -]*: coq", comment)


def test_a_lemma_states_the_signs_that_it_needs():
    d = stabsym.Derivation("mine")
    x = d.symbol("x", "a number", positive=True)
    d.show(x + 1 / x >= 2)
    assert "Throughout, $x > 0$." in stabsym.latex(stabsym.prove(d), plain=True)


def test_what_is_not_proved_says_so():
    guess = printed(stabsym.latex(Bound("guess", "beta + M/m"), plain=True))
    assert r"\begin{conjecture}" in guess and not re.search(r"\\begin\{(theorem|proof)", guess)
    given = stabsym.solve("m", bound="mcdiarmid", beta="3/m", M=1, epsilon=0.1, delta=0.05)
    assert re.findall(r"\\begin\{(theorem|assumption|corollary)", stabsym.latex(given, plain=True)) == [
        "theorem", "assumption", "corollary",
    ]  # fmt: skip
    assert not re.search(r"\byou", printed(stabsym.latex(given, plain=True)))
    cited = stabsym.latex(load_library(THEORIES / "privacy.py").learners["private"], plain=True)
    assert r"\begin{theorem}[{conditional}]" in cited and cited.count("We assume without proof") >= 3
    survived = printed(stabsym.latex(stabsym.verify("lemma1", examples=2), plain=True))
    assert r"\begin{conjecture}" in survived


def test_a_number_is_not_displayed():
    source = stabsym.latex(Learner("votes", replace_one="1/m", loss_bound="1"))
    assert "$1$." in source and not re.search(r"\n1\.\n", source)


def test_named_parts_give_back_the_formula():
    m, lam, T = stabsym.symbols("m lambda T")
    wide = sp.log(lam / m) * (1 + lam + lam**2 / m + sp.sqrt(m + lam**3))
    formula = sp.Max(0, wide) * sp.sqrt(wide**2 + T) + sp.Min(T, wide)
    displays = Displays(9)
    assert r"\max" in displays(formula)
    values = {name: part for part, name in displays._names.items()}
    restored = displays._with_repeats_named(formula)
    assert restored.has(*values)
    while restored.has(*values):
        restored = restored.xreplace(values)
    at = {m: 7, lam: sp.Rational(1, 3), T: 5}
    assert float(restored.subs(at)) == pytest.approx(float(formula.subs(at)))


def test_the_figure_fits_a_column_in_the_authors_notation(results, tmp_path, program, pdf_text):
    program("pdflatex")
    stabsym.write_report(results["inverse"], tmp_path / "in", pdf=False, plain=True, notation={"m": "n"})
    figure = tmp_path / "in" / "solve-bounds.pdf"
    assert "sample size n" in pdf_text(figure)
    assert 225 < float(re.search(rb"MediaBox \[ 0 0 ([\d.]+)", figure.read_bytes())[1]) < 235
    (tmp_path / "paper.tex").write_text(paper(CLASSES[-1], r"\input{in/solve-fragment}"), encoding="utf-8")
    run = subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, capture_output=True)
    assert run.returncode == 0 and b"Overfull" not in run.stdout
    assert "sample size n" in pdf_text(tmp_path / "paper.pdf")


def test_a_report_keeps_the_notation_in_its_sentences_and_its_plot(results, tmp_path, program, pdf_text):
    assert "every larger $n$" in stabsym.latex(results["inverse"], notation={"m": "n"})
    stabsym.save_plot(results["inverse"], tmp_path / "gap.pdf", notation={"m": "n"})
    assert not re.search(r"\bm\b", pdf_text(tmp_path / "gap.pdf"))


def test_the_flag(cli):
    run = cli("formula", "m", "--bound", "eq10", "--notation", "m=n", "--plain")
    assert run.returncode == 0 and r"\begin{corollary}" in run.stdout and r"n \ge" in run.stdout
    with pytest.raises(stabsym.InputError, match="no plain form"):
        stabsym.latex(stabsym.plan, plain=True)


def test_a_formula_is_at_home_in_sympy():
    size = stabsym.formula("m", bound="expectation")
    M, kappa, lam, epsilon = stabsym.symbols("M kappa lambda epsilon")
    assert sp.sympify(size) == 4 * M * kappa**2 / (lam * epsilon)
    assert sp.diff(size, M) == 4 * kappa**2 / (lam * epsilon)
    assert sp.latex(size) == str(stabsym.formula("m", bound="expectation", format="latex"))


def test_text_has_six_digits_on_the_safe_side():
    asked = {"bound": "expectation", "m": 3, "lam": 1, "kappa": 1, "M": 1}
    gap = stabsym.solve("epsilon", **asked)
    assert str(gap).startswith("ε = 1.33334 ") and gap.decimal == "1.33333333333333"
    assert str(stabsym.solve("epsilon", digits=9, **asked)).startswith("ε = 1.33333334 ")
    largest = stabsym.solve("M", bound="expectation", m=8, lam=1, kappa=1, epsilon="1/3")
    assert str(largest).startswith("M = 0.666666 ")
