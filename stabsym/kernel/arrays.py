"""Moved to `stabsym.kernel.kernels`. Import from there."""

from stabsym.kernel.kernels import Array, finite_array, labels_for, require_positive

__all__ = ["Array", "finite_array", "labels_for", "require_positive"]
