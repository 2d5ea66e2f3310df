"""Random trees for any number of rows and classes.

A bag holds the entries of `sorting`, whose low half is the row's label and then a byte that says
how often it was drawn. A row that was drawn more often than that has several entries.
"""

from typing import NamedTuple

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.jit import INLINED, INNER, int64, kernel, kernel_with
from mcc.learners.trees.columns import midpoint, rows_in_use
from mcc.learners.trees.forest.nodes import LEAST_GAIN, NO_SPLIT, draw_column, impurity, push
from mcc.learners.trees.forest.sorting import HALF, LOW, Sorter, new_sorter, sort_keys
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

BYTE, MOST_TIMES = np.uint64(8), 255


class Workspace(NamedTuple):
    """The rows of one fit, and the scratch space of its trees."""

    values: Floats
    ranks: Ints
    """(rows, columns) like `values`, so that a small node's rows lie in few cache lines."""
    n_values: Ints
    table: Ints
    gini: bool
    counts: Ints
    part: Ints
    """Class counts, which are zero between uses."""
    frequencies: Floats
    candidates: Ints
    state: Ints
    stack: Ints
    branches: Ints
    moved: Ints


@kernel_with(**INLINED)
def _label_and_times(entry: np.uint64) -> tuple[np.uint64, int]:
    return (entry & LOW) >> BYTE, int64(entry) & MOST_TIMES


@kernel_with(**INLINED)
def _best_cut(work: Workspace, keys: Ints, n: int, terms: int) -> tuple[int, int]:
    """Return the least cost, and the first rank to the right of that cut."""
    table, part, counts, gini = work.table, work.part, work.counts, work.gini
    n_left, left_terms, best, best_rank, key = 0, 0, NO_SPLIT, 0, keys[0]
    for index in range(1, len(keys)):
        (label, times), following = _label_and_times(key), keys[np.uint64(index)]
        left, right = part[label], counts[label] - part[label]
        left_terms += table[np.uint64(left + times)] - table[np.uint64(left)]
        terms += table[np.uint64(right - times)] - table[np.uint64(right)]
        part[label], n_left = left + times, n_left + times
        cost = impurity(table, gini, n_left, left_terms) + impurity(table, gini, n - n_left, terms)
        # Arithmetic in place of conditions, which a processor could not predict.
        cost |= NO_SPLIT & -int64(key ^ following <= LOW)
        best_rank += (int64(following >> HALF) - best_rank) & -int64(cost < best)
        best, key = min(cost, best), following
    if len(keys) < len(part) // 4:
        for index in range(len(keys)):
            part[_label_and_times(keys[index])[0]] = 0
    else:
        for each in range(len(part)):
            part[each] = 0
    return best, best_rank


@kernel_with(**INLINED)
def _ends_run(keys: Ints, index: int) -> bool:
    return index + 1 == len(keys) or keys[index] ^ keys[index + 1] > LOW


@kernel_with(**INNER)
def _cost_of_branches(work: Workspace, keys: Ints) -> int:
    cost, start, n, terms = 0, 0, int64(0), int64(0)
    for index in range(len(keys)):
        label, times = _label_and_times(keys[index])
        terms += work.table[work.part[label] + times] - work.table[work.part[label]]
        work.part[label] += times
        n += times
        if _ends_run(keys, index):
            for each in range(start, index + 1):
                work.part[_label_and_times(keys[each])[0]] = 0
            cost += impurity(work.table, work.gini, n, terms)
            start, n, terms = index + 1, int64(0), int64(0)
    return cost


@kernel_with(**INLINED)
def _choose_split(work: Workspace, sorter: Sorter, entries: Ints, n_tried: int) -> tuple[int, int]:
    """Count the node's classes; return a column, or -1 for a leaf, and a rank."""
    n, terms, most = int64(0), int64(0), 0
    for each in range(len(work.counts)):
        work.counts[each] = 0
    for index in range(len(entries)):
        label, times = _label_and_times(entries[index])
        work.counts[label] += times
    for each in range(len(work.counts)):
        count = work.counts[each]
        n, terms, most = n + count, terms + work.table[np.uint64(count)], max(most, count)
    best, best_column, best_rank = impurity(work.table, work.gini, n, terms) - LEAST_GAIN, -1, 0
    keys = sorter.keys[: len(entries)]
    for n_drawn in range(len(work.candidates) if most < n else 0):
        if n_drawn >= n_tried and best_column >= 0:
            break
        column = draw_column(work.state, work.candidates, n_drawn)
        if not sort_keys(sorter, work.ranks, column, entries):
            continue
        if work.n_values[column]:
            cost, rank = _cost_of_branches(work, keys), 0
        else:
            cost, rank = _best_cut(work, keys, n, terms)
        if cost < best or (cost == best and column < best_column):
            best, best_column, best_rank = cost, column, rank
    return best_column, best_rank


@kernel_with(**INLINED)
def _cut(work: Workspace, column: int, rank: int, entries: Ints) -> tuple[int, float]:
    """Move the entries below `rank` to the front; return their number, and the threshold."""
    n_left, n_right, below, above = np.uint64(0), np.uint64(0), ~np.uint64(0), ~np.uint64(0)
    for index in range(len(entries)):
        entry = entries[index]
        beyond = int64(work.ranks[entry >> HALF, np.uint64(column)]) - rank
        entries[n_left] = work.moved[n_right] = entry
        n_left, n_right = n_left + np.uint64(beyond < 0), n_right + np.uint64(beyond >= 0)
        # The nearest row on either side: a distance to the other side wraps to huge.
        below = min(below, (np.uint64(~beyond) << HALF) | (entry >> HALF))
        above = min(above, (np.uint64(beyond) << HALF) | (entry >> HALF))
    for index in range(n_right):
        entries[n_left + np.uint64(index)] = work.moved[index]
    low, high = work.values[below & LOW, column], work.values[above & LOW, column]
    return int64(n_left), midpoint(low, high)


@kernel_with(**INNER)
def _push_branches(
    work: Workspace, sorter: Sorter, column: int, entries: Ints, start: int, top: int
) -> int:
    """Sort the entries by nominal value, push a node for each value, and return how many."""
    for index in range(len(entries)):
        work.moved[index] = entries[index]
        entries[index] = (entries[index] & ~LOW) | np.uint64(index)
    sort_keys(sorter, work.ranks, column, entries)
    keys, first, count = sorter.keys[: len(entries)], start, 0
    for index in range(len(keys)):
        entries[index] = work.moved[keys[index] & LOW]
        if _ends_run(keys, index):
            work.branches[count] = work.values[entries[index] >> HALF, column]
            push(work.stack, top + count, first, start + index + 1, int64(ROOT))
            first, count = start + index + 1, count + 1
    return count


@kernel_with(**INNER)
def _add_frequencies(work: Workspace, store: TreeArrays) -> int:
    for label in range(len(work.counts)):
        work.frequencies[label] = work.counts[label]
    return add_leaf(store, work.frequencies)


@kernel_with(**INNER)
def _grow_tree(work: Workspace, sorter: Sorter, bag: Ints, n_tried: int, store: TreeArrays) -> None:
    stack = work.stack
    top = push(stack, int64(0), int64(0), len(bag), int64(ROOT))
    while top:
        top -= 1
        start, stop, slot = stack[top, 0], stack[top, 1], stack[top, 2]
        column, rank = _choose_split(work, sorter, bag[start:stop], n_tried)
        if column < 0:
            link = _add_frequencies(work, store)
        elif work.n_values[column]:
            count = _push_branches(work, sorter, column, bag[start:stop], start, top)
            link = add_branches(store, column, work.branches[:count], _add_frequencies(work, store))
            for index in range(count):
                stack[top + index, 2] = work.branches[index]
            top += count
        else:
            count, threshold = _cut(work, column, rank, bag[start:stop])
            link = add_test(store, column, threshold)
            top = push(stack, top, start, start + count, 2 * link)
            top = push(stack, top, start + count, stop, 2 * link + 1)
        set_link(store, slot, link)


@kernel
def grow_forest(
    columns: tuple,
    table: Ints,
    gini: bool,
    labels: Ints,
    weights: Floats,
    n_classes: int,
    trees: tuple[int, int],
    n_tried: int,
    seed: int,
) -> tuple[Ints, Ints, Floats, Ints, Floats]:
    """Grow the trees from one number up to another, and return the fields of `Trees`."""
    (values, ranks, n_values), rows = columns, rows_in_use(labels, weights)
    n, running = len(rows), running_weights(rows, weights)
    work = Workspace(
        values=values,
        ranks=ranks,
        n_values=n_values,
        table=table,
        gini=gini,
        counts=np.zeros(n_classes, np.int64),
        part=np.zeros(n_classes, np.int64),
        frequencies=np.empty(n_classes),
        candidates=np.empty(len(n_values), np.int64),
        state=np.zeros(1, np.uint64),
        stack=np.empty((n + 1, 3), np.int64),
        branches=np.empty(n, np.int64),
        moved=np.empty(n, np.uint64),
    )
    sorter, bag, drawn = new_sorter(n), np.empty(n, np.uint64), np.empty(len(labels), np.int64)
    store, roots = new_store(n, n, n_classes), np.empty(trees[1] - trees[0], np.int64)
    for place in range(len(roots)):
        start_stream(work.state, seed, trees[0] + place)
        draw_bootstrap(work.state, rows, running, drawn)
        size = 0
        for row in rows:
            entry, times = (np.uint64(row) << HALF) | (np.uint64(labels[row]) << BYTE), drawn[row]
            while times > 0:
                bag[size] = entry | np.uint64(min(times, MOST_TIMES))
                size, times = size + 1, times - MOST_TIMES
        for column in range(len(work.candidates)):
            work.candidates[column] = column
        if lacks_room(store, n):
            store = enlarged(store, n)
        _grow_tree(work, sorter, bag[:size], n_tried, store)
        roots[place] = store.state[LAST_ROOT]
    store = resized(store, store.state[TESTS], store.state[MIXTURES])
    return roots, store.columns, store.thresholds, store.links, store.mixtures
