"""Turning what callers pass into checked arrays."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from stabsym.core.errors import InputError

Array = NDArray[np.float64]


def finite_array(values: ArrayLike, name: str) -> Array:
    """Copy `values` into finite doubles, so that a caller's later edits cannot change a fitted network."""
    try:
        array = np.asarray(values).astype(np.float64, casting="unsafe" if np.isrealobj(values) else "safe")
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"The {name} must be an array of real numbers: {error}.") from error
    if not np.isfinite(array).all():
        raise InputError(f"Found NaN or infinity in the {name}. Drop or fill those entries.")
    return array


def labels_for(points: Array, labels: ArrayLike) -> Array:
    array = finite_array(labels, "labels")
    if array.shape != (len(points),) or not len(points):
        raise InputError(
            f"Got {len(points)} points and labels of shape {array.shape}. "
            "Give at least one point, and a flat list with one label for each."
        )
    return array


def require_positive(**values: float) -> None:
    for name, value in values.items():
        if not 0 < value < math.inf:
            raise InputError(f"{name} must be a positive, finite number, not {value}.")
