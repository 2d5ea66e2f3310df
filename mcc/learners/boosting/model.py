"""Prediction with boosted trees, which needs no other library."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from mcc.common.arrays import Floats, Ints, is_floats, is_within, require
from mcc.common.threads import map_in_threads, thread_shares
from mcc.jit import kernel
from mcc.learners.base import Model, Query
from mcc.learners.boosting.bins import GAP, Coding

SET_BYTES = (GAP + 1) // 8
_ROWS_AT_ONCE = 128


@kernel
def _add_leaves(trees: tuple, values: Floats, codes: Ints, margins: Floats) -> None:
    """Add to (outputs, rows) margins. Rows descend side by side, so that no jump depends on one."""
    roots, columns, numbers, set_of, lefts, sets = trees
    n_rows, n_columns = values.shape
    values, codes, sets = values.ravel(), codes.ravel(), sets.ravel()
    nodes, rows = np.empty(_ROWS_AT_ONCE, np.uint32), np.empty(_ROWS_AT_ONCE, np.uint32)
    for start in range(0, n_rows, _ROWS_AT_ONCE):
        size = min(n_rows - start, _ROWS_AT_ONCE)
        for tree in range(len(roots)):
            for row in range(size):
                nodes[row], rows[row] = roots[tree], row
            n_waiting = size if lefts[roots[tree]] else 0
            while n_waiting:
                n_tested, n_waiting = n_waiting, 0
                for place in range(n_tested):
                    row = rows[place]
                    node = nodes[row]
                    cell = np.uint64((start + row) * n_columns + columns[node])
                    code = codes[cell]
                    in_set = sets[np.uint64(set_of[node] * SET_BYTES + (code >> 3))] >> (code & 7)
                    child = np.uint32(lefts[node] + ((values[cell] >= numbers[node]) | in_set & 1))
                    nodes[row], rows[np.uint64(n_waiting)] = child, row
                    n_waiting += lefts[child] != 0
            sums = margins[tree % len(margins), start:]
            for row in range(size):
                sums[row] += numbers[nodes[row]]


@dataclass(frozen=True, eq=False)
class GradientTrees(Model):
    """Tree t adds to output t mod outputs. Two classes have one output, and more have one each.

    A row goes to a node's right child if its value reaches the threshold, or if its code is in the
    node's set. The arrays from `columns` to `lefts` have an entry for each node.
    """

    coding: Coding
    intercepts: Floats
    roots: Ints
    columns: Ints
    numbers: Floats
    """A test's threshold, or a leaf's value."""
    set_of: Ints
    lefts: Ints
    """The left child, which the right one follows; 0 at a leaf."""
    sets: Ints
    """(sets, SET_BYTES): a bit for each code, the lowest first."""

    def check(self) -> None:
        n_nodes, tests = len(self.lefts), np.flatnonzero(self.lefts)
        require(is_floats(self.numbers, n_nodes) and is_floats(self.intercepts, -1))
        require(len(self.intercepts) and len(self.columns) == len(self.set_of) == n_nodes)
        require(self.sets.dtype == np.uint8 and self.sets.shape[1:] == (SET_BYTES,))
        require(is_within(self.roots, 0, n_nodes) and is_within(self.set_of, 0, len(self.sets)))
        require(is_within(self.columns, 0, len(self.coding.had_gaps)))
        # Children come after their parent, so every row reaches a leaf.
        require(is_within(self.lefts, 0, max(n_nodes - 1, 1)) and (self.lefts[tests] > tests).all())

    @property
    def n_rounds(self) -> int:
        return len(self.roots) // len(self.intercepts)

    def _cells(self, query: Query) -> tuple[Floats, Ints]:
        codes = self.coding.codes(query.features)
        return np.where(codes == GAP, np.nan, query.features.values), codes

    def probabilities(self, query: Query) -> Floats:
        require(query.features.values.shape[1] == len(self.coding.had_gaps))
        values, codes = query.shared(self.coding, lambda: self._cells(query))
        trees = self.roots, self.columns, self.numbers, self.set_of, self.lefts, self.sets

        def margins_of(rows: slice) -> Floats:
            margins = np.repeat(self.intercepts[:, None], len(values[rows]), axis=1)
            _add_leaves(trees, values[rows], codes[rows], margins)
            return margins.T

        shares = thread_shares(len(values), len(values) * len(self.roots) / 70)
        margins = np.ascontiguousarray(np.concatenate(map_in_threads(margins_of, shares)))
        return expit(margins * [-1, 1]) if len(self.intercepts) == 1 else softmax(margins, axis=1)
