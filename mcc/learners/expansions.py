"""Binary models that are weighted sums of kernel values: SVMs, and the linear learners."""

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.jit import kernel_with
from mcc.learners.base import Models, Query
from mcc.learners.code import bounds_of
from mcc.learners.points import Kernel, Points

_ROWS_AT_ONCE = 64
"""So few that their kernel values stay in the cache while every model reads them."""


@kernel_with(fastmath={"contract"})
def _add_terms(
    bounds: Ints, terms: Ints, by: Floats, biases: Floats, basis: Floats, out: Floats, first: int
) -> None:
    width = np.uint64(basis.shape[1])
    for model in range(len(biases)):
        total, stop = out[model][first:], bounds[model + 1]
        for row in range(width):
            total[row] = biases[model]
        # Four terms at a time, since storing the totals costs more than adding to them.
        for at in range(bounds[model], stop - 3, 4):
            a, b, c, d = terms[at], terms[at + 1], terms[at + 2], terms[at + 3]
            p, q, r, s = by[at], by[at + 1], by[at + 2], by[at + 3]
            for row in range(width):
                pair = p * basis[a, row] + q * basis[b, row]
                total[row] += pair + (r * basis[c, row] + s * basis[d, row])
        for at in range(stop - (stop - bounds[model]) % 4, stop):
            a, p = terms[at], by[at]
            for row in range(width):
                total[row] += p * basis[a, row]


class Expansions(Models):
    """Each model's margin is a bias plus a weighted sum of terms.

    With n training rows, term t < n is the kernel's value at row t, and term n + c is column c.
    """

    def __init__(
        self, points: Points, kernel: Kernel, bounds: Ints, terms: Ints, by: Floats, biases: Floats
    ) -> None:
        """Model m has the `terms`, with the weights `by`, from bounds[m] to bounds[m + 1]."""
        training, kept = points.coordinates(kernel.kind), by != 0
        is_used = np.bincount(terms[kept], minlength=sum(training.shape)) > 0
        self._points, self._kernel, self._biases = points, kernel, biases
        self._rows, self._columns = map(np.flatnonzero, np.split(is_used, [len(training)]))
        self._bounds, self._by = bounds_of(kept)[bounds], by[kept]
        self._terms = (np.cumsum(is_used) - 1).astype(np.uint32)[terms[kept]]

    def outputs(self, query: Query) -> Floats:
        kind = self._kernel.kind
        rows, vectors = (
            self._points.coordinates(kind, query),
            self._points.coordinates(kind)[self._rows],
        )
        margins = np.empty((len(self._biases), len(rows)))
        for first in range(0, len(rows), _ROWS_AT_ONCE):
            block = rows[first : first + _ROWS_AT_ONCE]
            basis = np.empty((len(vectors) + len(self._columns), len(block)))
            basis[: len(vectors)] = self._kernel.between(vectors, block)
            basis[len(vectors) :] = block.T[self._columns]
            _add_terms(self._bounds, self._terms, self._by, self._biases, basis, margins, first)
        return margins[:, None]
