"""A differentially private learner is stable in expectation. The file brings its own proof."""

import sympy as sp

from stabsym import Derivation, Learner, Quantity

eta = sp.Symbol("eta", positive=True)

proof = Derivation("private-beta", "The stability of a differentially private learner")
M, change = proof.shared("M Delta_mean")
one, other = (proof.symbol(name, f"the mean loss at a point, trained on {name}") for name in ("S", "S_1"))
bounded = proof.cite("monotonicity of expectations", (0 <= one) & (one <= M) & (0 <= other) & (other <= M))
close = proof.cite("the definition of privacy", (one <= sp.exp(eta) * other) & (other <= sp.exp(eta) * one))
named = proof.cite("linearity", sp.Eq(change, one - other))
proof.show(abs(change) <= M * (sp.exp(eta) - 1), bounded, close, named)

private = Learner(
    "private",
    in_expectation="M*(exp(eta) - 1)",
    parameters=(Quantity("eta", "the privacy parameter", (1e-3, 1)),),
    title="a differentially private learner",
    assumptions=("Replacing one point changes the chance of any outcome by a factor of at most exp(η).",),
    derivations=(proof,),
)
