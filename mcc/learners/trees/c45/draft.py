"""A C4.5 tree while it is grown and pruned.

A branch has a node only if a row took it during growth. Any other is a leaf, so a split on a
column with thousands of values costs no more than its rows do.
"""

from typing import NamedTuple

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.jit import ALLOCATING, INNER, int64, kernel_with
from mcc.learners.trees.c45.splits import LEAF, TOLERANCE, Sample, Search, choose_test
from mcc.learners.trees.columns import (
    Columns,
    count_classes,
    end_of_run,
    majority,
    partition,
    sort_rows,
)

COLUMN, PARENT, BRANCH, FIRST_CHILD, END_CHILD, START, STOP, MAJORITY = range(8)
NO_NODE = -1


class Draft(NamedTuple):
    """The nodes of a tree that is being grown or pruned."""

    nodes: Ints
    """A row for each node. Children are adjacent, by rising BRANCH, and follow their parent."""
    cuts: Floats
    """Each node's threshold, or the code that a binary split sets apart."""
    rows: Ints
    """Kept so that the rows of the node in hand lie from its START to its STOP."""
    groups: Ints
    """The output of `divide`: a branch, its node or NO_NODE, and its rows' start and stop."""
    leaf_errors: Floats
    """What each node would get wrong as a leaf."""
    tree_errors: Floats
    """What the leaves below each node get wrong."""


@kernel_with(**ALLOCATING)
def new_draft(rows: Ints) -> Draft:
    size = 2 * len(rows) + 1
    nodes, groups = np.empty((size, 8), np.int64), np.empty((len(rows) + 2, 4), np.int64)
    return Draft(nodes, np.empty(size), rows, groups, np.empty(size), np.empty(size))


@kernel_with(**INNER)
def is_inner(draft: Draft, node: int) -> bool:
    return node != NO_NODE and draft.nodes[node, COLUMN] != LEAF


@kernel_with(**INNER)
def find_child(draft: Draft, node: int, branch: int) -> int:
    low, high = draft.nodes[node, FIRST_CHILD], draft.nodes[node, END_CHILD]
    while low < high:
        middle = (low + high) // 2
        if draft.nodes[middle, BRANCH] == branch:
            return middle
        if draft.nodes[middle, BRANCH] < branch:
            low = middle + 1
        else:
            high = middle
    return NO_NODE


@kernel_with(**INNER)
def divide(columns: Columns, sample: Sample, draft: Draft, node: int) -> int:
    """Sort a node's rows into `draft.groups`, hand them to its children, and count the groups."""
    column, start, cut = draft.nodes[node, COLUMN], draft.nodes[node, START], draft.cuts[node]
    rows, values = draft.rows[start : draft.nodes[node, STOP]], columns.values[column]
    nominal = columns.n_values[column] > 0
    multiway, middle = nominal and not sample.binary_splits, 0
    if multiway:
        sort_rows(columns, column, rows, sample.marks, rows)
    else:
        middle = partition(values, cut if nominal else -np.inf, cut + 1 if nominal else cut, rows)
    count, first = int64(0), int64(0)
    while first < len(rows):
        if multiway:
            branch, last = int(values[rows[first]]), end_of_run(values, rows, first)
        else:
            branch, last = count, len(rows) if count else middle
        child, group = find_child(draft, node, branch), draft.groups[count]
        group[0], group[1], group[2], group[3] = branch, child, start + first, start + last
        if child != NO_NODE:
            draft.nodes[child, START], draft.nodes[child, STOP] = start + first, start + last
            draft.nodes[child, PARENT] = node
        count, first = count + 1, last
    return count


@kernel_with(**INNER)
def weigh(sample: Sample, draft: Draft, start: int, stop: int) -> tuple[float, float]:
    """Fill `sample.counts`; return the rows' weight, and how much is outside the majority."""
    n = count_classes(sample.labels, sample.weights, draft.rows[start:stop], sample.counts)
    return n, max(n - sample.counts[majority(sample.counts)], 0.0)


@kernel_with(**INNER)
def grow(columns: Columns, sample: Sample, search: Search, draft: Draft) -> int:
    """Grow the whole tree, breadth first, and return its number of nodes."""
    nodes = draft.nodes
    nodes[0, PARENT], nodes[0, START], nodes[0, STOP] = NO_NODE, 0, len(draft.rows)
    node, n_nodes, root_weight = int64(0), int64(1), 0.0
    while node < n_nodes:
        start, stop = nodes[node, START], nodes[node, STOP]
        n, errors = weigh(sample, draft, start, stop)
        root_weight = max(root_weight, n)
        draft.leaf_errors[node], draft.tree_errors[node] = errors, 0.0
        nodes[node, COLUMN], nodes[node, MAJORITY] = LEAF, majority(sample.counts)
        nodes[node, FIRST_CHILD] = nodes[node, END_CHILD] = n_nodes
        if errors > TOLERANCE and n >= 2 * sample.min_leaf - TOLERANCE:
            test = choose_test(columns, sample, search, draft.rows[start:stop], n, root_weight)
            nodes[node, COLUMN], draft.cuts[node] = test
        if is_inner(draft, node):
            for index in range(divide(columns, sample, draft, node)):
                group, child = draft.groups[index], nodes[n_nodes]
                child[PARENT], child[BRANCH] = node, group[0]
                child[START], child[STOP] = group[2], group[3]
                n_nodes += 1
            nodes[node, END_CHILD] = n_nodes
        node += 1
    return n_nodes
