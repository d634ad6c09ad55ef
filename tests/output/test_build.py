import subprocess
import tempfile

import pytest

from stabsym.core.errors import InputError, StabsymError
from stabsym.output.latex.documents import publish


def page(body):
    return rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def earlier(tmp_path, monkeypatch, program):
    program("pdflatex")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    publish("r", page("first"), "first", {}, tmp_path / "out")
    return tmp_path / "out"


def test_a_failed_build_leaves_the_earlier_report_and_keeps_its_own_log(earlier):
    before = contents(earlier)
    with pytest.raises(StabsymError, match="Undefined control sequence"):
        publish("r", page(r"\nonsense"), "second", {"new.pdf": b""}, earlier)
    assert contents(earlier) == before and set(before) == {"r.tex", "r-fragment.tex", "r.pdf"}
    assert len(list(earlier.parent.glob("stabsym-failed-*/r.log"))) == 1


def test_an_interrupt_leaves_the_earlier_report_and_no_scratch(earlier, monkeypatch):
    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    before = contents(earlier)
    monkeypatch.setattr(subprocess, "run", interrupt)
    with pytest.raises(KeyboardInterrupt):
        publish("r", page("second"), "second", {}, earlier)
    assert contents(earlier) == before and list(earlier.parent.iterdir()) == [earlier]


def test_without_tex_one_line_says_how_to_compile_and_that_the_pdf_is_old(earlier, monkeypatch):
    monkeypatch.setenv("PATH", "")
    written = publish("r", page("second"), "second", {}, earlier)
    assert written.pdf is None and "second" in written.tex.read_text()
    assert "pdflatex r.tex" in str(written) and "earlier run" in str(written) and "\n" not in str(written)


def test_flaws_on_the_page_are_reported(tmp_path, program):
    program("pdflatex")
    written = publish(
        "r", page(r"\ref{lost}\par\rule{2\linewidth}{1pt}\par{\nullfont x}é\char200"), "", {}, tmp_path
    )
    for flaw in ("undefined", "Overfull", "Missing character"):
        assert flaw in str(written)


def test_shell_escape_is_off_whatever_the_installation_says(tmp_path, monkeypatch, program, pdf_text):
    program("pdflatex")
    monkeypatch.setenv("shell_escape", "t")
    assert "escape 0" in pdf_text(publish("r", page(r"escape \the\pdfshellescape"), "", {}, tmp_path).pdf)


def test_a_file_or_a_folder_in_the_way_is_refused_with_nothing_written(tmp_path):
    (tmp_path / "file").touch()
    (tmp_path / "r.tex").mkdir()
    for directory in (tmp_path / "file", tmp_path / "file" / "below", tmp_path):
        with pytest.raises(InputError, match="Cannot write"):
            publish("r", "", "", {}, directory, pdf=False)
    assert {path.name for path in tmp_path.iterdir()} == {"file", "r.tex"}
