"""Random trees for any number of rows and classes."""

from typing import NamedTuple

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.jit import INLINED, INNER, int64, kernel, kernel_with
from mcc.learners.trees.columns import (
    Columns,
    end_of_run,
    midpoint,
    new_marks,
    partition,
    rows_in_use,
    sort_rows,
)
from mcc.learners.trees.forest.nodes import LEAST_GAIN, NO_SPLIT, draw_column, impurity, push
from mcc.learners.trees.sampling import draw_bootstrap, running_weights, start_stream
from mcc.learners.trees.store import (
    LAST_ROOT,
    MIXTURES,
    ROOT,
    TESTS,
    TreeArrays,
    add_branches,
    add_leaf,
    add_test,
    enlarged,
    lacks_room,
    new_store,
    resized,
    set_link,
)


class Workspace(NamedTuple):
    """The labels of one fit, and the scratch space of its trees."""

    labels: Ints
    times: Ints
    """How often the bootstrap drew each row."""
    table: Ints
    gini: bool
    counts: Ints
    part: Ints
    frequencies: Floats
    ordered: Ints
    marks: Ints
    candidates: Ints
    state: Ints
    stack: Ints
    branches: Ints


@kernel_with(**INLINED)
def _best_cut(
    work: Workspace, values: Floats, rows: Ints, n: int, terms: int, gini: bool
) -> tuple[int, float]:
    table, part, counts = work.table, work.part, work.counts
    n_left, left_terms, best, best_index, value = 0, 0, NO_SPLIT, 0, values[rows[0]]
    for index in range(len(rows) - 1):
        row, following = rows[np.uint64(index)], values[rows[np.uint64(index + 1)]]
        moved, times = np.uint64(work.labels[row]), work.times[row]
        left, right = part[moved], counts[moved] - part[moved]
        left_terms += table[np.uint64(left + times)] - table[np.uint64(left)]
        terms += table[np.uint64(right - times)] - table[np.uint64(right)]
        part[moved], n_left = left + times, n_left + times
        cost = impurity(table, gini, n_left, left_terms) + impurity(table, gini, n - n_left, terms)
        # Arithmetic in place of conditions, which a processor could not predict.
        cost |= NO_SPLIT & -int64(value >= following)
        best_index += (index - best_index) & -int64(cost < best)
        best, value = min(cost, best), following
    if len(rows) < len(part) // 4:
        for row in rows:
            part[np.uint64(work.labels[row])] = 0
    else:
        for label in range(len(part)):
            part[label] = 0
    return best, midpoint(values[rows[best_index]], values[rows[best_index + 1]])


@kernel_with(**INNER)
def _cost_of_branches(work: Workspace, values: Floats, rows: Ints) -> int:
    cost, start = 0, int64(0)
    while start < len(rows):
        stop, n, terms = end_of_run(values, rows, start), int64(0), int64(0)
        for row in rows[start:stop]:
            work.part[work.labels[row]] += work.times[row]
            n += work.times[row]
        for row in rows[start:stop]:
            terms += work.table[work.part[work.labels[row]]]
            work.part[work.labels[row]] = 0
        cost += impurity(work.table, work.gini, n, terms)
        start = stop
    return cost


@kernel_with(**INNER)
def _choose_split(columns: Columns, work: Workspace, rows: Ints, n_tried: int) -> tuple[int, float]:
    """Count the node's classes; return a column, or -1 for a leaf, and a threshold."""
    n, terms = int64(0), int64(0)
    for label in range(len(work.counts)):
        work.counts[label] = 0
    for row in rows:
        work.counts[work.labels[row]] += work.times[row]
    for count in work.counts:
        n, terms = n + count, terms + work.table[count]
    if not len(rows) or work.counts[work.labels[rows[0]]] == n:
        return -1, 0.0
    best, best_column, best_threshold = (
        impurity(work.table, work.gini, n, terms) - LEAST_GAIN,
        -1,
        0.0,
    )
    ordered = work.ordered[: len(rows)]
    for n_drawn in range(len(work.candidates)):
        if n_drawn >= n_tried and best_column >= 0:
            break
        column = draw_column(work.state, work.candidates, n_drawn)
        values = columns.values[column]
        sort_rows(columns, column, rows, work.marks, ordered)
        if values[ordered[0]] == values[ordered[-1]]:
            continue
        if columns.n_values[column]:
            cost, threshold = _cost_of_branches(work, values, ordered), 0.0
        else:
            cost, threshold = _best_cut(work, values, ordered, n, terms, work.gini)
        if cost < best or (cost == best and column < best_column):
            best, best_column, best_threshold = cost, column, threshold
    return best_column, best_threshold


@kernel_with(**INNER)
def _add_frequencies(work: Workspace, store: TreeArrays) -> int:
    for label in range(len(work.counts)):
        work.frequencies[label] = work.counts[label]
    return add_leaf(store, work.frequencies)


@kernel_with(**INNER)
def _grow_tree(
    columns: Columns, work: Workspace, bag: Ints, n_tried: int, store: TreeArrays
) -> None:
    stack, branches = work.stack, work.branches
    top = push(stack, int64(0), int64(0), len(bag), int64(ROOT))
    while top:
        top -= 1
        start, stop, slot = stack[top, 0], stack[top, 1], stack[top, 2]
        rows = bag[start:stop]
        column, threshold = _choose_split(columns, work, rows, n_tried)
        if column < 0:
            link = _add_frequencies(work, store)
        elif columns.n_values[column]:
            sort_rows(columns, column, rows, work.marks, rows)
            first, count = int64(0), 0
            while first < len(rows):
                last = end_of_run(columns.values[column], rows, first)
                branches[count] = columns.values[column, rows[first]]
                top = push(stack, top, start + first, start + last, slot)
                first, count = last, count + 1
            link = add_branches(store, column, branches[:count], _add_frequencies(work, store))
            for index in range(count):
                stack[top - count + index, 2] = branches[index]
        else:
            middle = start + partition(columns.values[column], -np.inf, threshold, rows)
            link = add_test(store, column, threshold)
            top = push(stack, top, start, middle, 2 * link)
            top = push(stack, top, middle, stop, 2 * link + 1)
        set_link(store, slot, link)


@kernel
def grow_forest(
    sorted_columns: tuple,
    table: Ints,
    gini: bool,
    labels: Ints,
    weights: Floats,
    n_classes: int,
    n_trees: int,
    n_tried: int,
    seed: int,
) -> tuple[Ints, Ints, Floats, Ints, Floats]:
    """Return the fields of `Trees`."""
    columns, rows = Columns(*sorted_columns), rows_in_use(labels, weights)
    n, running = len(rows), running_weights(rows, weights)
    work = Workspace(
        labels=labels,
        times=np.zeros(len(labels), np.int64),
        table=table,
        gini=gini,
        counts=np.zeros(n_classes, np.int64),
        part=np.zeros(n_classes, np.int64),
        frequencies=np.empty(n_classes),
        ordered=np.empty(n, np.uint32),
        marks=new_marks(len(labels)),
        candidates=np.empty(len(columns.values), np.int64),
        state=np.zeros(1, np.uint64),
        stack=np.empty((n + 1, 3), np.int64),
        branches=np.empty(n, np.int64),
    )
    bag, roots = np.empty(n, np.uint32), np.empty(n_trees, np.int64)
    store = new_store(n, n, n_classes)
    for tree in range(n_trees):
        start_stream(work.state, seed, tree)
        draw_bootstrap(work.state, rows, running, work.times)
        size = 0
        for row in rows:
            bag[size] = row
            size += work.times[row] > 0
        for column in range(len(work.candidates)):
            work.candidates[column] = column
        if lacks_room(store, n):
            store = enlarged(store, n)
        _grow_tree(columns, work, bag[:size], n_tried, store)
        roots[tree] = store.state[LAST_ROOT]
    store = resized(store, store.state[TESTS], store.state[MIXTURES])
    return roots, store.columns, store.thresholds, store.links, store.mixtures
