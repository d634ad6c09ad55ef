import pytest
import sympy as sp
from markdown_it import MarkdownIt

from stabsym.core.document import (
    Columns,
    Equation,
    Facts,
    Items,
    Math,
    Paragraph,
    Strong,
    Verbatim,
    as_markdown,
    as_text,
)

DOCUMENT = [
    Paragraph(Strong("m = 5"), None, ("The gap is ", Math.of(sp.Symbol("m") ** 2), " here.")),
    None,
    Equation("a < b"),
    Columns([("bound", "m"), ("eq9", "1,000")], right={1}),
    Facts([("Trust", "coq"), ("", "checked")]),
    Items("Notices", []),
    Items("Assumes", ["one", "two"]),
]


def test_text():
    assert as_text(DOCUMENT).split("\n\n") == [
        "m = 5\nThe gap is m^2 here.",
        "bound      m\neq9    1,000",
        "Trust  coq\n       checked",
        "Assumes:\n  - one\n  - two",
    ]


def test_markdown():
    assert as_markdown(DOCUMENT).split("\n\n") == [
        "**m = 5**  \nThe gap is $m^{2}$ here.",
        "$$a < b$$",
        "| bound | m |\n| --- | --- |\n| eq9 | 1,000 |",
        "- **Trust**: coq\n  - checked",
        "Assumes:",
        "- one\n- two",
    ]


def blocks(words):
    return [
        Paragraph(words, Strong(words)),
        Items(words, [words]),
        Facts([(words, words)], words),
        Columns([(words,), (words,)]),
        Verbatim(words),
    ]


@pytest.mark.parametrize("words", ["<b>*a*</b> [a](b) `c` | $d$", "a\n```\n# b\x1b[2J", "a_b_ \\"])
def test_a_users_words_stay_words(words):
    def structure(document):
        tokens = MarkdownIt().enable("table").parse(as_markdown(document))
        return [part.type for token in tokens for part in token.children or [token] if part.type != "text"]

    assert structure(blocks(words)) == structure(blocks("plain"))
    assert as_text(blocks(words)).replace("\n", "").isprintable()
