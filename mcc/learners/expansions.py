"""Binary models that are weighted sums of kernel values: SVMs, and the linear learners."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from mcc.common.arrays import Floats, Ints, is_bounds, is_floats, is_within, require
from mcc.common.threads import map_in_threads, thread_shares
from mcc.jit import kernel_with
from mcc.learners.base import Models, Query
from mcc.learners.code import bounds_of
from mcc.learners.points import Coordinates, Kernel, Points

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


@dataclass(frozen=True, eq=False)
class Expansions(Models):
    """Each model's margin is a bias plus a weighted sum of terms.

    The terms are the kernel's values at some `vectors`, and after those some `columns`. Model m has
    the `terms`, with the weights `by`, from bounds[m] to bounds[m + 1].
    """

    axes: Coordinates
    kernel: Kernel
    vectors: Floats
    columns: Ints
    bounds: Ints
    terms: Ints
    by: Floats
    biases: Floats

    @classmethod
    def of(
        cls, points: Points, kernel: Kernel, bounds: Ints, terms: Ints, by: Floats, biases: Floats
    ) -> "Expansions":
        """Keep what has weight. Of n training rows, term t < n is row t, and n + c is column c."""
        kept = by != 0
        is_used = np.bincount(terms[kept], minlength=sum(points.shape)) > 0
        rows, columns = map(np.flatnonzero, np.split(is_used, [points.shape[0]]))
        renumbered = (np.cumsum(is_used) - 1).astype(np.uint32)[terms[kept]]
        return cls(
            points.axes[kernel.kind], kernel, points.coordinates(kernel.kind, rows), columns,
            bounds_of(kept)[bounds], renumbered, by[kept], biases,
        )  # fmt: skip

    def check(self) -> None:
        require(is_floats(self.by, len(self.terms)) and is_floats(self.biases, -1))
        require(is_within(self.terms, 0, len(self.vectors) + len(self.columns)))
        require(is_bounds(self.bounds, len(self.biases), len(self.terms)))

    def trimmed(self) -> "Expansions":
        """A linear kernel's sum over rows becomes a weight for each column, and keeps no row."""
        if self.kernel.kind != "linear" or not len(self.vectors):
            return self
        n_models, (n_vectors, n_columns) = len(self.biases), self.vectors.shape
        by_term = sparse.csr_array(
            (self.by, self.terms, self.bounds), (n_models, n_vectors + len(self.columns))
        )
        weights = by_term[:, :n_vectors] @ self.vectors
        weights[:, self.columns] += by_term[:, n_vectors:].toarray()
        columns = np.arange(n_columns, dtype=np.uint32)
        return replace(
            self, vectors=self.vectors[:0], columns=columns, terms=np.tile(columns, n_models),
            bounds=np.arange(n_models + 1) * n_columns, by=weights.ravel(),
        )  # fmt: skip

    def outputs(self, query: Query) -> Floats:
        rows, vectors = self.axes(query), self.vectors
        margins = np.empty((len(self.biases), len(rows)))
        firsts = range(0, len(rows), _ROWS_AT_ONCE)

        def score(share: slice) -> None:
            for first in firsts[share]:
                block = rows[first : first + _ROWS_AT_ONCE]
                basis = np.empty((len(vectors) + len(self.columns), len(block)))
                basis[: len(vectors)] = self.kernel.between(vectors, block)
                basis[len(vectors) :] = block.T[self.columns]
                _add_terms(self.bounds, self.terms, self.by, self.biases, basis, margins, first)

        microseconds = len(rows) * (len(self.terms) + 20 * len(vectors)) / 5000
        map_in_threads(score, thread_shares(len(firsts), microseconds))
        return margins[:, None]
