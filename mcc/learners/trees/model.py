"""Prediction with one tree, or with the mean of many, for 64 rows at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from mcc.common.arrays import Floats, Ints, is_floats, is_within, require
from mcc.common.threads import map_in_threads, thread_shares
from mcc.jit import INNER, int64, kernel, kernel_with
from mcc.learners.base import Model, Models, Query
from mcc.learners.trees.bits import WORD, add_where, which_below

RING = 2 * WORD
"""Room for the tests that wait: no two of them have a row in common."""


def _in_blocks(values: Floats) -> Floats:
    """Return (blocks, columns x 64): the rows in blocks of 64, each block column by column."""
    n_blocks, n_columns = -(-len(values) // WORD), values.shape[1]
    padded = np.zeros((n_blocks * WORD, n_columns))
    padded[: len(values)] = values
    blocks = padded.reshape(n_blocks, WORD, n_columns).transpose(0, 2, 1)
    return np.ascontiguousarray(blocks).reshape(n_blocks, n_columns * WORD)


@kernel_with(**INNER)
def _find_leaves(
    trees: tuple, root: int, block: Floats, rows: np.uint64, links: Ints, sets: Ints
) -> int:
    """Send a set of rows down a tree, and return how many leaves it reaches.

    `links` and `sets` hold a ring of waiting tests with their rows, and from RING on the leaves
    with theirs. Every child is written to both and kept in one, which spares unpredictable jumps.
    """
    _, columns, thresholds, children, _ = trees
    links[0], sets[0], links[RING], sets[RING] = root, rows, root, rows
    head, tail, end = 0, int64(root >= 0), RING + (root < 0)
    while head < tail:
        test, rows = np.uint64(links[head & (RING - 1)]), sets[head & (RING - 1)]
        head += 1
        below = which_below(block, WORD * columns[test], thresholds[test])
        for side in range(2):
            link = children[np.uint64(2 * int64(test) + side)]
            taken = rows & (~below if side else below)
            links[tail & (RING - 1)], sets[tail & (RING - 1)] = link, taken
            links[np.uint64(end)], sets[np.uint64(end)] = link, taken
            tail += (taken != 0) & (link >= 0)
            end += (taken != 0) & (link < 0)
    return end - RING


@kernel_with(**INNER)
def _add_leaves(
    links: Ints, sets: Ints, mixtures: Floats, weight: float, certain: Ints, sums: Floats
) -> None:
    """Add to (classes x 64) sums. `certain` gathers each class's rows, and is zero between uses."""
    n_classes = mixtures.shape[1]
    for index in range(len(links)):
        leaf = ~links[index]
        if leaf < n_classes:
            certain[np.uint64(leaf)] |= sets[index]
            continue
        for label in range(n_classes):
            if mixtures[leaf - n_classes, label]:
                add_where(
                    sums, WORD * label, sets[index], weight * mixtures[leaf - n_classes, label]
                )
    for label in range(n_classes):
        if certain[label]:
            add_where(sums, WORD * label, certain[label], weight)
            certain[label] = 0


@kernel
def _add_frequencies(
    trees: tuple, blocks: Floats, first: int, stop: int, weight: float, result: Floats
) -> None:
    """Add to (groups, classes, rows). Each group has an equal share of the trees, in order."""
    roots, _, _, _, mixtures = trees
    (n_groups, n_classes, n_rows), n_trees = result.shape, len(roots) // len(result)
    links, sets = np.empty(RING + WORD + 1, np.int64), np.empty(RING + WORD + 1, np.uint64)
    certain, sums = np.zeros(n_classes, np.uint64), np.zeros(n_classes * WORD)
    for group in range(n_groups):
        for block in range(first, stop):
            size = min(n_rows - WORD * block, WORD)
            rows = ~np.uint64(0) >> np.uint64(WORD - size)
            for root in roots[group * n_trees : (group + 1) * n_trees]:
                end = RING + _find_leaves(trees, root, blocks[block], rows, links, sets)
                _add_leaves(links[RING:end], sets[RING:end], mixtures, weight, certain, sums)
            for label in range(n_classes):
                for row in range(size):
                    result[group, label, WORD * block + row] += sums[WORD * label + row]
                    sums[WORD * label + row] = 0


@dataclass(eq=False)
class Trees(Model):
    """The mean of the class frequencies at the leaves. `store` describes the arrays."""

    roots: Ints
    columns: Ints
    thresholds: Floats
    links: Ints
    mixtures: Floats

    @staticmethod
    def joined(parts: Sequence["Trees"]) -> "Trees":
        """Return all the parts' trees in one set of arrays. It renumbers the parts' own links."""
        if len(parts) == 1:
            return parts[0]
        n_tests, n_mixtures = 0, 0
        for part in parts:
            for links in (part.roots, part.links):
                links[links < -part.mixtures.shape[1]] -= n_mixtures
                links += (links >= 0) * np.int32(n_tests)
            n_tests, n_mixtures = n_tests + len(part.columns), n_mixtures + len(part.mixtures)
        return Trees(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(Trees)))

    def check(self) -> None:
        n_tests, (n_mixtures, n_classes) = len(self.columns), self.mixtures.shape
        links = np.concatenate([self.roots, self.links])
        require(is_floats(self.thresholds, n_tests) and is_floats(self.mixtures, -1, -1))
        require(len(self.links) == 2 * n_tests and is_within(self.columns, 0, 2**24))
        require(is_within(links, -n_classes - n_mixtures, n_tests) and len(self.roots))
        inner = np.flatnonzero(self.links >= 0)
        edges = np.ones(len(inner)), (inner // 2, self.links[inner])
        graph = sparse.csr_array(edges, (n_tests, n_tests))
        # A row would never leave a cycle of tests.
        n_parts = csgraph.connected_components(graph, connection="strong", return_labels=False)
        require(n_parts == n_tests and not graph.diagonal().any())

    @cached_property
    def _n_columns(self) -> int:
        return int(self.columns.max()) + 1 if len(self.columns) else 0

    def probabilities(self, query: Query) -> Floats:
        sums = self.no_frequencies(query)
        self.add_frequencies(query, 1.0, sums)
        return sums[0].T / len(self.roots)

    def no_frequencies(self, query: Query, n_groups: int = 1) -> Floats:
        return np.zeros((n_groups, self.mixtures.shape[1], len(query.features)))

    def add_frequencies(self, query: Query, weight: float, sums: Floats) -> None:
        """Add `weight` times every tree's frequencies to the (groups, classes, rows) `sums`."""
        require(self._n_columns <= query.features.values.shape[1])
        require(len(sums) and sums.shape[1] == self.mixtures.shape[1])
        trees = self.roots, self.columns, self.thresholds, self.links, self.mixtures
        blocks = query.shared("rows in blocks", lambda: _in_blocks(query.features.values))
        map_in_threads(
            lambda its: _add_frequencies(trees, blocks, its.start, its.stop, weight, sums),
            thread_shares(len(blocks), 2 * len(blocks) * len(self.roots)),
        )

    def with_certain_leaves(self) -> "Trees":
        """Return trees that give all the probability to each leaf's first most frequent class."""
        classes = np.r_[np.arange(self.mixtures.shape[1]), self.mixtures.argmax(axis=1)]
        roots, links = self.roots.copy(), self.links.copy()
        for each in (roots, links):
            each[each < 0] = ~classes[~each[each < 0]]
        return Trees(roots, self.columns, self.thresholds, links, self.mixtures[:0].copy())

    def prefix(self, n_estimators: int) -> "Trees":
        """Return the model that a fit with only this many trees gives."""
        return replace(self, roots=self.roots[:n_estimators])


@dataclass(frozen=True)
class BinaryTrees(Models):
    """Many two-class models in one set of arrays, each with as many trees."""

    trees: Trees
    n_models: int

    def check(self) -> None:
        require(self.n_models > 0 and len(self.trees.roots) % self.n_models == 0)

    def outputs(self, query: Query) -> Floats:
        outputs = self.trees.no_frequencies(query, self.n_models)
        self.trees.add_frequencies(query, 1.0, outputs)
        outputs[:, 1] /= len(self.trees.roots) // self.n_models
        outputs[:, 0] = 2 * outputs[:, 1] - 1
        return outputs
