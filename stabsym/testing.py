"""For your own test suite: Hypothesis strategies, and an assertion of stability for any estimator."""

from stabsym.falsifier.assertion import assert_stable
from stabsym.falsifier.strategies import datasets, gram_matrices, kernels, neighbouring_datasets

__all__ = ["assert_stable", "datasets", "gram_matrices", "kernels", "neighbouring_datasets"]
