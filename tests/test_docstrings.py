"""Every public function and class explains its arguments and result, and has an example that works."""

import doctest
import inspect
import re

import pytest

import stabsym
import stabsym.testing

PUBLIC = {name: getattr(home, name) for home in (stabsym, stabsym.testing) for name in home.__all__}


def section(docstring, *titles):
    found = re.search(rf"^(?:{'|'.join(titles)}):\n((?:    .*\n|\n)+)", docstring + "\n", re.MULTILINE)
    return found[1] if found else ""


@pytest.mark.parametrize("name", PUBLIC)
def test_a_docstring_has_the_arguments_the_result_and_an_example(name):
    public = PUBLIC[name]
    docstring = inspect.cleandoc(public.__doc__ or "")
    is_error = inspect.isclass(public) and issubclass(public, Exception)
    arguments = [] if is_error else [each for each in inspect.signature(public).parameters if each[0] != "_"]
    # Arguments with one meaning may share a line: "decimal, dates: As for `certify`."
    entries = re.findall(r"^    (\S[^:\n]*):", section(docstring, "Args"), re.MULTILINE)
    assert set(arguments) <= set(re.findall(r"\w+", " ".join(entries)))
    if not inspect.isclass(public) and inspect.signature(public).return_annotation not in (None, "None"):
        assert section(docstring, "Returns", "Yields").strip()
    assert ">>> " in section(docstring, "Example", "Examples")


@pytest.mark.parametrize("name", PUBLIC)
def test_the_examples_in_a_docstring(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    # An example may use `stabsym` and its own subject without importing them.
    known = {"stabsym": stabsym, name: PUBLIC[name]}
    failures = []
    for examples in doctest.DocTestFinder().find(PUBLIC[name], name, globs=known):
        runner.run(examples, out=failures.append)
    assert not failures, "".join(failures)
