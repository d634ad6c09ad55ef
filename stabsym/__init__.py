"""Algorithmic-stability bounds: derived, proved, inverted, attacked and applied to real tables.

The public interface is the names below and `stabsym.testing`. The submodules may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from stabsym.errors import InputError, StabsymError

__version__ = "1.0.0"

# Each name loads on first use, so that a command pays only for the libraries that it needs.
_HOMES = {
    "solving.api": ("solve", "optimize"),
    "solving.formula": ("formula",),
    "solving.rates": ("rates",),
    "listing": ("catalogue",),
    "export.calculator": ("write_calculator",),
    "theory.records": ("Bound", "Learner"),
    "theory.quantities": ("Quantity",),
    "proof.derivation": ("Derivation",),
    "proving.api": ("prove",),
    "falsifier.api": ("verify",),
    "kernel.kernels": ("Linear", "Polynomial", "Gaussian", "Laplacian", "Matern", "Gram"),
    "kernel.network": ("RegularizationNetwork",),
    "kernel.precise": ("PreciseNetwork",),
    "certificate.api": ("certify", "plan"),
    "certificate.model": ("load_model",),
    "certificate.estimators": ("CertifiedRegressor", "CertifiedClassifier"),
    "reporting.figures": ("save_plot",),
    "reporting.api": ("report",),
    "reporting.results": ("write_report", "latex"),
}

if TYPE_CHECKING:
    from stabsym.certificate.api import certify, plan
    from stabsym.certificate.estimators import CertifiedClassifier, CertifiedRegressor
    from stabsym.certificate.model import load_model
    from stabsym.export.calculator import write_calculator
    from stabsym.falsifier.api import verify
    from stabsym.kernel.kernels import Gaussian, Gram, Laplacian, Linear, Matern, Polynomial
    from stabsym.kernel.network import RegularizationNetwork
    from stabsym.kernel.precise import PreciseNetwork
    from stabsym.listing import catalogue
    from stabsym.proof.derivation import Derivation
    from stabsym.proving.api import prove
    from stabsym.reporting.api import report
    from stabsym.reporting.figures import save_plot
    from stabsym.reporting.results import latex, write_report
    from stabsym.solving.api import optimize, solve
    from stabsym.solving.formula import formula
    from stabsym.solving.rates import rates
    from stabsym.theory.quantities import Quantity
    from stabsym.theory.records import Bound, Learner
else:

    def __getattr__(name):
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"stabsym.{home}"), name)
        raise AttributeError(f"module 'stabsym' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


__all__ = [
    "Bound",
    "CertifiedClassifier",
    "CertifiedRegressor",
    "Derivation",
    "Gaussian",
    "Gram",
    "InputError",
    "Laplacian",
    "Learner",
    "Linear",
    "Matern",
    "Polynomial",
    "PreciseNetwork",
    "Quantity",
    "RegularizationNetwork",
    "StabsymError",
    "catalogue",
    "certify",
    "formula",
    "latex",
    "load_model",
    "optimize",
    "plan",
    "prove",
    "rates",
    "report",
    "save_plot",
    "solve",
    "verify",
    "write_calculator",
    "write_report",
]
