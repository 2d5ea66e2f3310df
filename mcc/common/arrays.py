"""Names for the array types in signatures, and checks of what a kernel will read."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def require(condition: Any) -> None:
    """Guard a kernel, which checks no bounds, against arrays from a damaged model file."""
    if not condition:
        raise ValueError("its arrays do not fit together")


def is_floats(array: Any, *shape: int) -> bool:
    """Say whether it is a float64 array of this shape, where -1 stands for any length."""
    fits = (wanted in (-1, size) for wanted, size in zip(shape, array.shape, strict=True))
    return array.dtype == np.float64 and array.ndim == len(shape) and all(fits)


def is_within(array: Any, low: int, high: int) -> bool:
    """Say whether it is a flat array of whole numbers in range(low, high)."""
    is_whole = array.ndim == 1 and array.dtype.kind in "iu"
    return is_whole and (not len(array) or (low <= int(array.min()) and int(array.max()) < high))


def is_bounds(array: Any, n_pieces: int, total: int) -> bool:
    """Say whether it divides `total` items into so many pieces, as `bounds_of` does."""
    is_whole = is_within(array, 0, total + 1) and len(array) == n_pieces + 1
    return is_whole and array[0] == 0 and array[-1] == total and (array[1:] >= array[:-1]).all()
