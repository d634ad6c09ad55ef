"""Runs the examples in the README and the docs, each page in a folder of its own."""

import re
import shlex
import shutil
from importlib.resources import files
from pathlib import Path
from textwrap import dedent

import pytest

import stabsym

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=lambda page: page.name
)
def test_examples(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(files("stabsym") / "data" / "diamonds.csv.gz", tmp_path)
    shutil.copytree(ROOT / "docs" / "theories", tmp_path / "theories")
    for folder in ("docs/theories", "stabsym/data"):  # The README's examples run in a clone.
        shutil.copytree(ROOT / folder, tmp_path / folder)
    namespace = {"__name__": "example"}
    for language, block in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(compile(block, page.name, "exec"), namespace)
            continue
        for session in re.split(r"^\$ stabsym ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
            command, *shown = session.splitlines()
            # An example whose answer is no must show its exit status, as a user would ask for it.
            status = 2 if "".join(shown).startswith("Error") else 0
            if "$ echo $?" in shown:
                *shown, _, status = filter(None, shown)
            result = cli(*shlex.split(command))
            assert result.returncode == int(status), (command, result.stderr)
            printed = " ".join((result.stdout + result.stderr).split())
            for line in shown:
                assert all(" ".join(part.split()) in printed for part in line.split("…")), (command, line)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_example_of_adding_a_bound_is_checked():
    (source,) = re.findall(
        r"```python\n(.*?)   ```", (ROOT / "docs" / "architecture.md").read_text("utf-8"), re.DOTALL
    )
    exec(dedent(source), namespace := {})
    assert stabsym.prove(namespace["CHEBYSHEV"]).trust == "algebra"


def test_ci_runs_the_readmes_test_command():
    (command,) = (line for line in PAGES[0].read_text("utf-8").splitlines() if "bin/pytest" in line)
    assert command in (ROOT / ".ci" / "run").read_text()
