"""C4.5 fits, from labels to stored trees."""

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.jit import ALLOCATING, INNER, int64, kernel, kernel_with
from mcc.learners.trees.c45.draft import (
    COLUMN,
    START,
    STOP,
    Draft,
    divide,
    grow,
    is_inner,
    new_draft,
    weigh,
)
from mcc.learners.trees.c45.pruning import (
    Confidence,
    collapse,
    count_held_errors,
    hold_out_third,
    prune,
)
from mcc.learners.trees.c45.splits import Sample, new_sample, new_search
from mcc.learners.trees.columns import Columns, turn_to, with_weight
from mcc.learners.trees.store import (
    LAST_ROOT,
    MIXTURES,
    ROOT,
    TESTS,
    TreeArrays,
    add_branches,
    add_leaf,
    add_test,
    add_value_test,
    enlarged,
    lacks_room,
    new_store,
    resized,
    set_link,
)

UNPRUNED, REDUCED_ERROR, ERROR_BASED, ERROR_BASED_WITH_RAISING = range(4)


@kernel_with(**INNER)
def _store_test(
    columns: Columns, sample: Sample, draft: Draft, node: int, store: TreeArrays, slots: Ints
) -> int:
    """Store a node's test and return its link. `slots` gets a slot for each of `draft.groups`."""
    column, cut = draft.nodes[node, COLUMN], draft.cuts[node]
    if not columns.n_values[column]:
        link = add_test(store, column, cut)
        slots[0], slots[1] = 2 * link, 2 * link + 1
        return link
    weigh(sample, draft, draft.nodes[node, START], draft.nodes[node, STOP])
    own_frequencies = add_leaf(store, sample.counts)
    if sample.binary_splits:
        link, slots[0], slots[1] = add_value_test(store, column, cut, own_frequencies)
        return link
    for index in range(len(slots)):
        slots[index] = draft.groups[index, 0]
    return add_branches(store, column, slots, own_frequencies)


@kernel_with(**ALLOCATING)
def _store_tree(columns: Columns, sample: Sample, draft: Draft, store: TreeArrays) -> int:
    """Add the finished tree to a store, and return its number of leaves with the empty ones."""
    n_rows, n_leaves = len(draft.rows), 1
    stack, slots = np.empty((n_rows + 1, 2), np.int64), np.empty(n_rows, np.int64)
    stack[0, 0], stack[0, 1], top = 0, ROOT, 1
    if not is_inner(draft, stack[0, 0]):
        weigh(sample, draft, draft.nodes[0, START], draft.nodes[0, STOP])
        store.state[LAST_ROOT], top = add_leaf(store, sample.counts), 0
    while top:
        top -= 1
        node, slot = stack[top, 0], stack[top, 1]
        n_groups = divide(columns, sample, draft, node)
        set_link(store, slot, _store_test(columns, sample, draft, node, store, slots[:n_groups]))
        n_values = columns.n_values[draft.nodes[node, COLUMN]]
        n_leaves += n_values - 1 if n_values and not sample.binary_splits else 1
        for index in range(n_groups):
            group = draft.groups[index]
            if is_inner(draft, group[1]):
                stack[top, 0], stack[top, 1] = group[1], slots[index]
                top += 1
            else:
                weigh(sample, draft, group[2], group[3])
                store.links[slots[index]] = add_leaf(store, sample.counts)
    return n_leaves


@kernel
def fit_trees(
    sorted_columns: tuple,
    members: tuple,
    row_weights: Floats,
    n_classes: int,
    min_leaf: float,
    binary_splits: bool,
    pruning: int,
    confidence: Confidence,
) -> tuple[Ints, Ints, Floats, Ints, Floats, int]:
    """Fit a tree to each subproblem, and return the fields of a `C45Tree` that holds them all.

    Plain tuples cross from Python faster than named ones.
    """
    columns, labels = Columns(*sorted_columns), np.empty(len(row_weights), np.int64)
    roots, n_leaves = np.empty(len(members[0]) - 1, np.int64), 0
    store = new_store(int64(0), int64(0), n_classes)
    for model in range(len(roots)):
        rows = turn_to(members, model, labels)
        held, weights = row_weights[:0], row_weights
        if pruning == REDUCED_ERROR:
            held, weights = hold_out_third(labels, row_weights, n_classes), np.empty(len(labels))
            for row in range(len(labels)):
                weights[row] = row_weights[row] - held[row]
        sample = new_sample(labels, weights, n_classes, min_leaf, binary_splits)
        draft = new_draft(with_weight(rows, weights))
        n_nodes = grow(columns, sample, new_search(columns, sample, draft.rows), draft)
        if pruning == REDUCED_ERROR:
            count_held_errors(columns, sample, draft, n_nodes, held)
        collapse(draft, n_nodes)
        if pruning >= ERROR_BASED:
            prune(columns, sample, draft, confidence, pruning == ERROR_BASED_WITH_RAISING)
        if lacks_room(store, len(draft.rows)):
            store = enlarged(store, len(draft.rows))
        n_leaves += _store_tree(columns, sample, draft, store)
        roots[model] = store.state[LAST_ROOT]
    store = resized(store, store.state[TESTS], store.state[MIXTURES])
    return roots, store.columns, store.thresholds, store.links, store.mixtures, n_leaves
