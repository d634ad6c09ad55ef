"""What the templates need for the sections that a short report shares with the full one.

Each function imports what only it needs, since Hypothesis and pandas are slow to load.
"""

from typing import TYPE_CHECKING, Any

import sympy as sp

from stabsym.core.intervals import upper_float
from stabsym.output.latex import numerals
from stabsym.output.latex.standings import derivation_trust, progressive_trust
from stabsym.theory.quantities import delta, m

if TYPE_CHECKING:
    from stabsym.certificate.result import Certificate
    from stabsym.falsifier.results import Verification


def verification_values(verification: "Verification") -> dict[str, Any]:
    from stabsym.falsifier.results import CONFIDENCE, inwards

    return {
        "verification": verification,
        "caveat": verification.caveat,
        "simulation_confidence": CONFIDENCE,
        "inwards": inwards,
    }


def certificate_values(certificate: "Certificate") -> dict[str, Any]:
    from stabsym.certificate import result, wording
    from stabsym.paper.appendix import shortened
    from stabsym.theory.bounds import certificate as theorem

    shared = {"certificate": certificate, "sentences": result, "wording": wording, "theorem": theorem}
    shared["charge"] = shortened("charge")
    if not certificate.values:
        return shared | {"theorem_trust": progressive_trust()}
    v = sp.Symbol("v", positive=True)
    values = {**certificate.values, v: upper_float(theorem.TERM_VARIANCE, certificate.values)}
    values[m] = int(values[m])
    return shared | {
        "theorem_trust": derivation_trust(theorem.derive()),
        "short_gap": theorem.CERTIFICATE_GAP.xreplace({theorem.TERM_VARIANCE: v}),
        "numerals": {symbol: numerals.number(values[symbol]) for symbol in sorted(values, key=str)},
        "pilot_delta": certificate.method_delta - values[delta],
    }
