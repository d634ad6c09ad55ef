"""LaTeX that fits the user's own document: its symbols, and its theorem numbers."""

from pathlib import Path

import pytest

import stabsym
from stabsym.output.latex.documents import publish
from stabsym.theory.loading import load_library

LIBRARY = load_library(sorted((Path(__file__).parents[2] / "docs" / "theories").glob("*.py")))
PACKAGES = r"\documentclass{article}\usepackage{amsmath,amssymb,amsthm,array,booktabs,graphicx,longtable}"
QUESTION = ["m", "--bound", "eq10", "--epsilon", "0.1", "--delta", "0.05", "--lambda", "1", "--kappa", "1"]


def compiled(preamble, body, folder):
    paper = rf"{PACKAGES}{preamble}\begin{{document}}{body}\end{{document}}"
    written = publish("paper", paper, "", {}, folder)
    assert written.warnings == ()
    return written.pdf


def test_every_record_compiles_as_a_theorem(tmp_path, program, pdf_text):
    program("pdflatex")
    records = [*LIBRARY.records, stabsym.Bound("<script> & $1%", "beta")]
    text = pdf_text(compiled("", "\n".join(map(stabsym.latex, records)), tmp_path))
    assert f"Theorem {len(records)} (<script> & $1%, unchecked)" in text


@pytest.mark.parametrize("name", ["theorem", "thm"])
def test_theorems_take_the_documents_own_numbers(name, tmp_path, program, pdf_text):
    program("pdflatex")
    solution = stabsym.solve("epsilon", m=100, delta=0.5, M=1, beta="1/m", bound="eq4")
    body = rf"\section{{A}}\section{{B}}\begin{{{name}}}Mine.\end{{{name}}}"
    body += stabsym.latex(LIBRARY.bound("eq5")) + stabsym.latex(solution)
    text = pdf_text(compiled(rf"\newtheorem{{{name}}}{{Satz}}[section]", body, tmp_path))
    assert "Satz 2.2 (eq5" in text and "Satz 2.3 (eq4" in text
    assert "stability that you gave is taken on trust" in text


def test_symbols_are_renamed_together_and_words_are_not():
    own = stabsym.Bound("mine", "beta + M/m + max(M, 1)*log(m)/delta")
    notation = {"m": "M", "M": "B_0", "β": r"\gamma"}
    source = str(stabsym.formula("epsilon", bound=own, beta="1/m", format="latex", notation=notation))
    assert r"\frac{{B_{0}}}{M}" in source and r"\max" in source and r"\ln M" in source
    assert r"stability ${\gamma}$" in stabsym.latex(own, notation=notation)


@pytest.mark.parametrize(
    ("notation", "message"),
    [
        ({"m": "M"}, "means something else"),
        ({"m": "n", "M": "n"}, "two quantities"),
        ({"mm": "n"}, "mm"),
        ({"m": r"\input{x}"}, "cannot be in a notation"),
        ("m=n", "dictionary"),
    ],
)
def test_a_notation_that_would_mislead_is_refused(notation, message):
    with pytest.raises(stabsym.InputError, match=message):
        stabsym.latex(LIBRARY.bound("eq5"), notation=notation)


def test_a_constant_keeps_its_letter():
    with pytest.raises(stabsym.InputError, match="e means something else"):
        stabsym.latex(stabsym.Bound("mine", "e*beta + M/m"), notation={"m": "e"})


def test_the_flag(cli, tmp_path):
    assert cli("formula", "m", "--bound", "eq10", "--format", "latex", "--notation", "m=n").stdout[0] == "n"
    assert cli("solve", *QUESTION, "--M", "1", "--notation", "m=n", "--report", tmp_path).returncode == 0
    source = (tmp_path / "solve-fragment.tex").read_text(encoding="utf-8")
    assert "R_n(f_S)" in source and "The $n$ training points" in source and "notation m=n" in source


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["solve", *QUESTION, "--M", "1", "--notation", "m=n"], "Add --report"),
        (["prove", "eq8", "--notation", "m"], "as in --notation m=n"),
        (["formula", "m", "--bound", "eq10", "--notation", "m=n"], "--format latex"),
    ],
)
def test_the_flag_where_it_would_do_nothing(arguments, message, cli):
    run = cli(*arguments)
    assert run.returncode == 2 and message in run.stderr and not run.stdout


def test_a_report_refuses_a_clash_before_the_work(tmp_path):
    stages = []
    with pytest.raises(stabsym.InputError, match="M means something else"):
        stabsym.report(directory=tmp_path, notation={"m": "M"}, progress=lambda *stage: stages.append(stage))
    assert stages == []


def test_a_logarithm_shows_where_its_argument_ends():
    assert r"\ln(2) \sigma" in stabsym.latex(stabsym.catalogue().learners["logistic"])
