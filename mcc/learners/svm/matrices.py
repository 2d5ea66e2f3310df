"""Kernel matrices in the form that the solver takes: flat, padded float32."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from mcc.common.arrays import Floats
from mcc.learners.exponential import decay_less_one
from mcc.learners.lanes import aligned_empty, padded
from mcc.learners.points import Kernel, squared_distances

_BLOCK = 2**16
"""How many values to compute at once in double precision: few enough to stay in the cache."""


class KernelMatrices:
    """The matrices between two sets of points, under any kernel of one kind.

    A Gaussian matrix holds k - 1, which keeps the precision that a tiny gamma would lose.
    """

    def __init__(self, rows: Floats, columns: Floats) -> None:
        self._rows, self._columns = rows, columns

    def empty(self) -> Floats:
        return aligned_empty(len(self._rows) * padded(len(self._columns)))

    def _filled(self, between: Callable[[Floats, Floats], Floats], flat: Floats) -> Floats:
        matrix, width = flat.reshape(len(self._rows), -1), len(self._columns)
        matrix[:, width:] = 0
        step = max(_BLOCK // width, 64)
        for start in range(0, len(matrix), step):
            block = slice(start, start + step)
            matrix[block, :width] = between(self._rows[block], self._columns)
        return flat

    @cached_property
    def _distances(self) -> Floats:
        distances = self._filled(squared_distances, self.empty())
        if self._rows is self._columns:
            np.fill_diagonal(distances.reshape(len(self._rows), -1), 0)
        return distances

    @cached_property
    def saturating_gamma(self) -> float:
        """The gamma from which k - 1 is -1 in float32 for all rows that differ."""
        return 18 / float(self._distances.min(initial=np.inf, where=self._distances > 0))

    def write(self, kernel: Kernel, out: Floats) -> Floats:
        if kernel.kind != "rbf":
            return self._filled(kernel.between, out)
        decay_less_one(self._distances, kernel.gamma, out)
        return out
