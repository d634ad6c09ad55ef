"""Filling the templates. One body serves both a whole document and a fragment to \\input."""

import hashlib
import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, partial, singledispatch
from typing import Any

import jinja2

from stabsym import __version__
from stabsym.core.errors import printable
from stabsym.core.result import Result
from stabsym.core.sentences import Marked, parts_of, with_parts
from stabsym.output.latex import typesetting
from stabsym.output.latex.breaking import COLUMN, PAGE, Displays
from stabsym.output.latex.typesetting import GLYPH, Tex, code, escape, formula, prose, symbol
from stabsym.output.renaming import flags_of, renamed
from stabsym.proof.stages import Staged
from stabsym.theory.references import PAPER, REFERENCES

_LABEL = "stabsym:LABEL:"
_BY_LABEL = {reference.label: reference for reference in REFERENCES}
_MENTION = re.compile("(" + "|".join(map(re.escape, _BY_LABEL)) + ")")


@dataclass(frozen=True)
class Content:
    """What a result puts on the page."""

    name: str
    """The stem of its files."""
    title: str
    template: str
    values: Mapping[str, Any]
    command: tuple[str, ...]
    seed: int | None = None
    figures: Mapping[str, Callable[..., bytes]] = field(default_factory=dict)
    """PDFs by file name, drawn in a `notation` only when files are written. Only a plain fragment has any."""
    notation: Mapping[str, str] = field(default_factory=dict)
    cites_paper: bool = False
    """Whether to end by saying what "the paper" and its equation numbers are."""
    plain: bool = False
    """Whether it is for an author's paper, and so names the tool only in comments."""
    comments: tuple[str, ...] = ()


@singledispatch
def content_of(result: Result) -> Content | None:
    """Return what a result puts on the page. The module that lays out a kind of result registers it here."""
    return None


def document(content: Content) -> str:
    if content.plain:
        return _render("plain/document.tex", content, body=Tex(fragment(content)))
    body = _body(content, whole=True).replace(_LABEL, "")
    cited = dict.fromkeys(re.findall(r"\\cite\{ref(\d+)\}", body))
    bibliography = {index: REFERENCES[int(index)] for index in cited}
    title = Tex(renamed(prose(content.title), content.notation, checked=False))
    return _render("document.tex", content, title=title, body=Tex(body), bibliography=bibliography)


def fragment(content: Content) -> str:
    body = _body(content, whole=False)
    # Labels of their own let several fragments share a document.
    body = body.replace(_LABEL, f"{content.name}-{hashlib.sha256(body.encode()).hexdigest()[:6]}:")
    return (
        _plain_fragment(content, body) if content.plain else _render("fragment.tex", content, body=Tex(body))
    )


def _plain_fragment(content: Content, body: str) -> str:
    """Put comments before a body, and no macro of ours in it unless an alphabet needs one."""
    body = re.sub(rf"{re.escape(GLYPH)}\{{00[C-F].\}}", "", body.replace(r"\stabsymbreak", r"\allowbreak"))
    arguments = ("stabsym", *content.command, *flags_of(content.notation), "--plain")
    command = [f"To write it again: {shlex.join(arguments)}"] if content.command else []
    comments = (f"Written by stabsym {__version__}.", *content.comments, *command)
    lines = [" ".join(printable(line).split()) for line in comments]
    return _render("plain/fragment.tex", content, body=Tex(body), comments=lines, needs_macros=GLYPH in body)


def works_named(source: str) -> list[str]:
    """List the labels of the references that a source names."""
    return _MENTION.findall(source)


def snippet(template: str, notation: Mapping[str, str], **values: Any) -> str:
    """Fill a template as LaTeX to paste, with our macros only if it needs them."""
    body = renamed(_render(template, None, whole=False, **values), notation)
    return (_render("macros.tex", None) if r"\stabsym" in body else _render("environment.tex", None)) + body


def _body(content: Content, *, whole: bool) -> str:
    # A short report is too short for floats: they would land after its references.
    placement = "H" if whole and content.name != "report" else "!htbp"
    body = _render(content.template, content, whole=whole, placement=placement, **content.values)
    if content.cites_paper:
        body += "\n" + _render("the-paper.tex", content, whole=whole)
    return renamed(body, content.notation)


def _render(template: str, content: Content | None, *, whole: bool = True, **values: Any) -> str:
    text = (
        _environment(whole, bool(content and content.plain))
        .get_template(template)
        .render(content=content, **values)
    )
    return re.sub(r"\n{3,}", "\n\n", text).strip() + "\n"


def _cited(words: str) -> str:
    """Escape text, and turn each work that it names into a citation."""
    return "".join(_citation(part) if part in _BY_LABEL else escape(part) for part in _MENTION.split(words))


def _clause(sentence: str) -> str:
    """Make a sentence fit inside another, with no capital and no full stop."""
    parts = list(parts_of(sentence))
    if parts and not parts[0][1]:
        parts[0] = (re.sub(r"^(An?|[A-Z][a-z]+)(?= )", lambda word: word[0].lower(), parts[0][0]), False)
    if parts and not parts[-1][1]:
        parts[-1] = (parts[-1][0].rstrip("."), False)
    return with_parts(parts) if isinstance(sentence, Marked) else "".join(part for part, _ in parts)


def _citation(label: str) -> str:
    authors = re.sub(r"(, \w+)? \d{4}$", "", label)
    return rf"{escape(authors)}~\cite{{ref{REFERENCES.index(_BY_LABEL[label])}}}"


@cache
def _environment(whole: bool, plain: bool) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("stabsym.output.latex"),
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<",
        variable_end_string=">>",
        comment_start_string="<#",
        comment_end_string="#>",
        trim_blocks=True,
        lstrip_blocks=True,
        extensions=["jinja2.ext.do"],
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: value if isinstance(value, Tex) else escape(str(value)),
    )
    environment.filters |= {
        "tex": Tex,
        "code": code,
        "escaped": escape,
        "prose": partial(prose, words=_cited) if whole else prose,
        "formula": formula,
        "symbol": symbol,
        "apart": typesetting.apart,
        "answer": typesetting.answer,
        "ratio": typesetting.ratio,
        "number": typesetting.number,
        "up": typesetting.up,
        "down": typesetting.down,
        "given": typesetting.given,
        "literal": typesetting.literal,
        "breakable": typesetting.breakable,
        "shell": shlex.join,
        "sentence": str.capitalize,
        "clause": _clause,
        "as_math": lambda words: with_parts([(words, True)]),
        "named": lambda name: prose(with_parts([(name, len(name) < 3)])),
        "flags": flags_of,
    }
    if plain:
        environment.filters["prose"] = lambda sentence: prose(typesetting.with_symbols(sentence))
    environment.globals |= {
        "version": __version__,
        "whole": whole,
        "staged": Staged,
        "displays": partial(Displays, PAGE if whole else COLUMN),
        "paper": PAPER.label,
        "label": lambda name: Tex(rf"\label{{{_LABEL}{name}}}"),
        "ref": lambda name: Tex(rf"\ref{{{_LABEL}{name}}}"),
        "eqref": lambda name: Tex(rf"\eqref{{{_LABEL}{name}}}"),
    }
    return environment
