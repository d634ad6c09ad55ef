"""What the page's buttons copy: the sentence is read, the LaTeX compiled, and the command run."""

import re
import subprocess

import pytest
from page_engine import ask

from stabsym import catalogue

QUESTIONS = {
    "derived": {"learner": "ridge", "epsilon": "0.07", "delta": "1/30", "lambda": "2e-1", "kappa": 3, "B": 5},
    "vacuous": {"unknown": "epsilon", "m": "1,001", "delta": " 1 / 20", "alpha": "1_0", "kappa": 7, "M": 2},
    "typed": {"beta": "√κ * m⁻¹ − 1/(2*m^2)", "unknown": "delta", "m": 900, "kappa": 4},
    "ramp": {"learner": "svm-intercept", "bound": "ramp", "unknown": "lambda", "m": 4000, "rho": 0.5},
    "averaged": {"learner": "sgd", "bound": "midpoint"},
    "window": {"alpha": "1e4", "bound": "mcdiarmid"},
    "miss": {"alpha": 1, "bound": "midpoint"},
    "spare": {"learner": "svr", "bound": "expectation", "B": 2},
    "hinge": {"learner": "svm"},
    "knn": {"learner": "knn", "k": 3},
}


@pytest.fixture(scope="module")
def replies(program, calculator, awkward_calculator):
    node, markup = program("node"), awkward_calculator.markup
    (awkward,) = ask(node, awkward_calculator.path, [{"learner": markup, "bound": f"b{markup}"}])
    return dict(zip(QUESTIONS, ask(node, calculator, QUESTIONS.values()), strict=True)) | {"awkward": awkward}


def test_the_sentence_has_the_learner_every_input_the_bound_and_its_source(replies):
    sentence, best = replies["derived"]["sentence"], replies["derived"]["best"]
    stated = dict(re.findall(r"(\w) = ([\d.,/e-]*\d)", sentence))
    assert stated == {"m": best["text"], "ε": "0.07", "δ": "1/30", "λ": "2e-1", "κ": "3", "B": "5"}
    bound = catalogue().bounds[best["bound"]]
    assert all(part in sentence for part in (catalogue().learners["ridge"].title, bound.name, bound.source))


def test_the_sentence_and_the_latex_keep_every_warning(replies):
    warnings = {
        "vacuous": ["vacuous"],
        "unchecked": ["typed", "awkward"],
        "not the loss that the model was trained on": ["ramp"],
        "not in its error rate": ["hinge"],
        "over the learner": ["averaged"],
        "shows it only for": ["window"],
        "was found": ["miss"],
        "leave-one-out error": ["knn"],
    }
    for form in ("sentence", "latex"):
        assert {words: [n for n in replies if words in replies[n][form]] for words in warnings} == warnings


@pytest.mark.parametrize("name", [*QUESTIONS, "awkward"])
def test_the_command_gives_the_same_answer(name, replies, awkward_calculator, program, cli, monkeypatch):
    script = f"""stabsym() {{ printf '%s\\0' "$@"; }}; {replies[name]["command"]}"""
    words = subprocess.run([program("sh"), "-c", script], capture_output=True, check=True).stdout.decode()
    monkeypatch.chdir(awkward_calculator.folder)
    ran, best = cli(*words.split("\0")[:-1]), replies[name]["best"]
    found = re.match(r"\w = ([\d.,e-]*\d)", ran.stdout)
    assert (found and found[1]) == best.get("text"), ran
    assert f"({best['bound']}" in ran.stdout.splitlines()[0]


def test_the_page_names_no_folder_of_its_authors(awkward_calculator):
    assert str(awkward_calculator.folder) not in awkward_calculator.path.read_text("utf-8")


def test_the_latex_fits_a_column_and_a_users_text_stays_text(replies, program, pdf_text, tmp_path):
    preamble = (
        r"\documentclass[twocolumn]{article}\usepackage[T1]{fontenc}\usepackage{lmodern,amsmath}\sloppy"
    )
    body = "\n".join(reply["latex"] for reply in replies.values())
    (tmp_path / "paper.tex").write_text(f"{preamble}\\begin{{document}}\n{body}\\end{{document}}", "utf-8")
    command = [program("pdflatex"), "-interaction=nonstopmode", "-no-shell-escape", "paper.tex"]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="latin-1", check=False)
    assert ran.returncode == 0 and "Overfull" not in ran.stdout, ran.stdout
    printed = pdf_text(tmp_path / "paper.pdf").replace(" ", "")
    assert "undefined{%é" in printed and "$(exit)" in printed and "1/(2*m^2)" in printed
    assert f"m={replies['derived']['best']['text']}" in printed
