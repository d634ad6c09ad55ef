"""What a search for counterexamples puts on the page."""

from stabsym.falsifier.results import Verification
from stabsym.output.latex.render import Content, content_of
from stabsym.output.latex.sections import verification_values


@content_of.register
def _verification(verification: Verification) -> Content:
    values = verification_values(verification)
    title = "A search for counterexamples"
    return Content(
        "verify", title, "verification.tex", values, verification.command, verification.seed, cites_paper=True
    )
