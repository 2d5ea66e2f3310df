"""Small positive definite systems, for which a call to LAPACK costs more than the work."""

import numpy as np

from mcc.common.arrays import Floats
from mcc.jit import INLINED, INNER, kernel_with

ANY_ORDER = {"reassoc", "contract"}
"""Lets a sum be taken in vectors."""


@kernel_with(**INLINED, fastmath=ANY_ORDER)
def dot(a: Floats, b: Floats, size: int) -> float:
    total = 0.0
    for place in range(np.uint64(size)):
        total += a[place] * b[place]
    return total


@kernel_with(**INNER, fastmath=ANY_ORDER)
def factorise(matrix: Floats, size: int, least_pivot: float) -> None:
    """Overwrite the lower triangle with its factor, whose diagonal is stored inverted."""
    for b in range(size):
        done = matrix[b]
        done[b] = 1 / np.sqrt(max(done[b] - dot(done, done, b), least_pivot))
        for a in range(b + 1, size):
            matrix[a, b] = (matrix[a, b] - dot(matrix[a], done, b)) * done[b]


@kernel_with(**INNER, fastmath=ANY_ORDER)
def solve_in_place(factor: Floats, size: int, vector: Floats) -> None:
    for a in range(size):
        vector[a] = (vector[a] - dot(factor[a], vector, a)) * factor[a, a]
    for a in range(size - 1, -1, -1):
        vector[a] = value = vector[a] * factor[a, a]
        for b in range(np.uint64(a)):
            vector[b] -= factor[a, b] * value
