"""Algorithmic-stability bounds: derived, proved, inverted, attacked and applied to real tables.

The public interface is the names below and `stabsym.testing`. The submodules may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from stabsym.core.errors import InputError, StabsymError

__version__ = "2.0.0"

# Each name loads on first use, so that a command pays only for the libraries that it needs.
_HOMES = {
    "solving.solve": ("solve", "optimize"),
    "output.formula": ("formula",),
    "paper.rates": ("rates",),
    "output.catalogue": ("catalogue",),
    "output.calculator.page": ("write_calculator",),
    "theory.authoring": ("Bound", "Derivation", "Learner", "Quantity"),
    "theory.iteration": ("Iteration",),
    "theory.fits": ("KernelMachine", "Descent"),
    "theory.quantities": ("symbols",),
    "theory.kinds": ("Property",),
    "theory.hard.distributions": ("HardDistribution",),
    "theory.minimiser.learner": ("Minimiser",),
    "output.derive": ("derive",),
    "output.proofs.prove": ("prove",),
    "falsifier.verify": ("verify",),
    "kernel.kernels": ("Linear", "Polynomial", "Gaussian", "Laplacian", "Matern", "Gram"),
    "kernel.network": ("RegularizationNetwork",),
    "kernel.precise": ("PreciseNetwork",),
    "certificate.certify": ("certify", "plan"),
    "certificate.builtin.model": ("load_model",),
    "certificate.estimators": ("CertifiedRegressor", "CertifiedClassifier"),
    "output.plots": ("save_plot",),
    "output.report.run": ("report",),
    "output.latex.documents": ("write_report", "latex"),
}

if TYPE_CHECKING:
    from stabsym.certificate.builtin.model import load_model
    from stabsym.certificate.certify import certify, plan
    from stabsym.certificate.estimators import CertifiedClassifier, CertifiedRegressor
    from stabsym.falsifier.verify import verify
    from stabsym.kernel.kernels import Gaussian, Gram, Laplacian, Linear, Matern, Polynomial
    from stabsym.kernel.network import RegularizationNetwork
    from stabsym.kernel.precise import PreciseNetwork
    from stabsym.output.calculator.page import write_calculator
    from stabsym.output.catalogue import catalogue
    from stabsym.output.derive import derive
    from stabsym.output.formula import formula
    from stabsym.output.latex.documents import latex, write_report
    from stabsym.output.plots import save_plot
    from stabsym.output.proofs.prove import prove
    from stabsym.output.report.run import report
    from stabsym.paper.rates import rates
    from stabsym.solving.solve import optimize, solve
    from stabsym.theory.authoring import Bound, Derivation, Learner, Quantity
    from stabsym.theory.fits import Descent, KernelMachine
    from stabsym.theory.hard.distributions import HardDistribution
    from stabsym.theory.iteration import Iteration
    from stabsym.theory.kinds import Property
    from stabsym.theory.minimiser.learner import Minimiser
    from stabsym.theory.quantities import symbols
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
    "Descent",
    "Gaussian",
    "Gram",
    "HardDistribution",
    "InputError",
    "Iteration",
    "KernelMachine",
    "Laplacian",
    "Learner",
    "Linear",
    "Matern",
    "Minimiser",
    "Polynomial",
    "PreciseNetwork",
    "Property",
    "Quantity",
    "RegularizationNetwork",
    "StabsymError",
    "catalogue",
    "certify",
    "derive",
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
    "symbols",
    "verify",
    "write_calculator",
    "write_report",
]
