"""The trees of `general` for two classes, which is faster on few rows or few values.

Both classes' counts share one integer, a tally. A node adds its rows' tallies into a bin for each
distinct value of a column, so it never sorts, and it weighs one cut for each value, not each row.
"""

from typing import NamedTuple

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.jit import INLINED, INNER, int64, kernel, kernel_with
from mcc.learners import lanes
from mcc.learners.trees.bins import Bins, list_filled, new_bins, rank_rows
from mcc.learners.trees.columns import Columns, midpoint, turn_to, with_weight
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

SHIFT = 32
FIRST_CLASS = 2**SHIFT - 1
MOST_TABULATED = 700
"""In a fit of up to this many rows, a tally is an index into a table of all costs."""
RANK_BITS = 24
RANK_MASK = 2**RANK_BITS - 1
"""A cost and a rank share an integer too, so that one minimum finds both."""
MOST_ROWS = 30_000
"""Past this, the bins outgrow the cache, and `general` is quicker."""
FEW = 32
"""A node of up to this many rows compares them with each other, and fills no bins."""
SPARE_BINS = 8
"""A node visits all bins, and does not look for the filled, unless they pass its rows by this."""


class PairWorkspace(NamedTuple):
    """The ranked columns of one two-class fit, and the scratch space of its trees."""

    ranks: Ints
    levels: Floats
    n_levels: Ints
    n_values: Ints
    table: Ints
    gini: bool
    costs: Ints
    """Of every tally, or empty if the rows are too many."""
    stride: int
    """What a row of the second class adds to a tally."""
    tallies: Ints
    sums: Ints
    """The tally in each bin, which is zero between uses."""
    bins: Bins
    few: Floats
    """The ranks, the tallies and the left sides of FEW rows. float32 holds them exactly."""
    frequencies: Floats
    candidates: Ints
    state: Ints
    stack: Ints
    branches: Ints
    bag: Ints
    """Two halves. A split copies its rows to the same place in the other half."""


@kernel
def tabulate_costs(table: Ints, gini: bool) -> Ints:
    """Return the cost of each pair of counts, as (second class, first class)."""
    size = min(len(table), MOST_TABULATED + 1)
    costs = np.empty((size, size), np.int32)
    for second in range(size):
        for first in range(size - second):
            terms = table[first] + table[second]
            costs[second, first] = impurity(table, gini, first + second, terms)
    return costs


@kernel_with(**INLINED)
def _cost(work: PairWorkspace, tally: int) -> int:
    if len(work.costs):
        return int64(work.costs[np.uint64(tally)])
    first, second, table = tally & FIRST_CLASS, tally >> SHIFT, work.table
    return impurity(table, work.gini, first + second, table[first] + table[np.uint64(second)])


@kernel_with(**INLINED)
def _fill_bins(work: PairWorkspace, column: int, rows: Ints, total: int, dense: bool) -> int:
    """Add the rows to the column's bins, and return how many bins there are to visit."""
    ranks, n_levels, bins = work.ranks[column], work.n_levels[column], work.bins
    if n_levels == 2:  # A register spares the long chain of additions to one address.
        second = 0
        for index in range(len(rows)):
            second += work.tallies[rows[index]] * ranks[rows[index]]
        work.sums[0], work.sums[1] = total - second, second
        return n_levels
    if dense:
        for index in range(len(rows)):
            work.sums[ranks[rows[index]]] += work.tallies[rows[index]]
        return n_levels
    for index in range(len(rows)):
        rank = ranks[rows[index]]
        work.sums[rank] += work.tallies[rows[index]]
        bins.flags[rank] = -1
    return list_filled(bins, ranks, n_levels, rows)


@kernel_with(**INLINED)
def _best_cut(work: PairWorkspace, filled: Ints, total: int) -> tuple[int, int]:
    """Empty the bins; return the least cost, and the last rank to the left of that cut."""
    left, best = 0, NO_SPLIT
    for index in range(len(filled)):
        rank = filled[index]
        left += work.sums[rank]
        work.sums[rank] = 0
        cost = _cost(work, left) + _cost(work, total - left)
        best = min(best, (cost << RANK_BITS) | rank)
    return best >> RANK_BITS, best & RANK_MASK


@kernel_with(**INLINED)
def _best_cut_of_few(work: PairWorkspace, column: int, rows: Ints, total: int) -> tuple[int, int]:
    """Like `_best_cut`, for rows whose tallies are in `work.few`."""
    ranks, few, best = work.ranks[column], work.few, NO_SPLIT
    for index in range(len(rows)):
        few[index] = np.int32(ranks[rows[index]])
    for start in range(0, len(rows), lanes.WIDTH):
        cuts = lanes.load(few, start)
        lefts = nothing = lanes.splat(0)
        for index in range(len(rows)):
            is_right = cuts < lanes.splat(few[index])
            lefts = lefts + lanes.where(is_right, nothing, lanes.splat(few[FEW + index]))
        lanes.store(few, 2 * FEW + start, lefts)
    for index in range(len(rows)):
        left = int64(few[2 * FEW + index])
        cost = int64(work.costs[np.uint64(left)] + work.costs[np.uint64(total - left)])
        best = min(best, (cost << RANK_BITS) | int64(few[index]))
    return best >> RANK_BITS, best & RANK_MASK


@kernel_with(**INLINED)
def _choose_split(work: PairWorkspace, rows: Ints, total: int, n_tried: int) -> tuple[int, int]:
    best, best_column, best_rank = _cost(work, total) - LEAST_GAIN, -1, 0
    are_few = len(rows) <= FEW and len(work.costs) > 0
    for index in range(len(rows) if are_few else 0):
        work.few[FEW + index] = work.tallies[rows[index]]
    for n_drawn in range(len(work.candidates)):
        if n_drawn >= n_tried and best_column >= 0:
            break
        column = draw_column(work.state, work.candidates, n_drawn)
        if work.n_levels[column] < 2 or (best == 0 and 0 <= best_column < column):
            continue
        dense = work.n_levels[column] <= len(rows) + SPARE_BINS
        cost, rank = 0, 0
        if are_few and not dense and not work.n_values[column]:
            cost, rank = _best_cut_of_few(work, column, rows, total)
        else:
            n_filled = _fill_bins(work, column, rows, total, dense)
            filled = (work.bins.every if dense else work.bins.filled)[:n_filled]
            if work.n_values[column]:
                for each in filled:
                    cost += _cost(work, work.sums[each])
                    work.sums[each] = 0
            else:
                cost, rank = _best_cut(work, filled, total)
        better = (cost < best) | ((cost == best) & (column < best_column))
        best_column, best_rank = (column, rank) if better else (best_column, best_rank)
        best = min(cost, best)
    return best_column, best_rank


@kernel_with(**INLINED)
def _cut(
    work: PairWorkspace, column: int, last_rank: int, rows: Ints, moved: Ints
) -> tuple[int, int, float]:
    """Copy the rows, left ones first; return the left's size and tally, and the threshold."""
    ranks, levels = work.ranks[column], work.levels[column]
    count, left, gap = 0, 0, np.uint32(FIRST_CLASS)
    for index in range(len(rows)):
        row = rows[index]
        moved[np.uint64(count)] = moved[np.uint64(len(rows) - 1 - index + count)] = row
        beyond = ranks[row] - last_rank - 1
        count += int64(beyond < 0)
        gap = min(gap, np.uint32(beyond))  # Wraps to huge on the left.
    for index in range(count):
        left += work.tallies[moved[index]]
    return count, left, midpoint(levels[last_rank], levels[last_rank + 1 + gap])


@kernel_with(**INLINED)
def _add_frequencies(work: PairWorkspace, store: TreeArrays, tally: int) -> int:
    work.frequencies[0], work.frequencies[1] = tally % work.stride, tally // work.stride
    return add_leaf(store, work.frequencies)


@kernel_with(**INLINED)
def _settle(
    work: PairWorkspace, store: TreeArrays, top: int, start: int, stop: int, slot: int, tally: int
) -> int:
    """Link a pure leaf to the slot, and push the node only if it is not one."""
    set_link(store, slot, ~int64(tally >= work.stride))
    push(work.stack, top, start, stop, slot)
    work.stack[top, 3] = tally
    return top + int64((tally >= work.stride) & (np.uint64(tally) % np.uint64(work.stride) > 0))


@kernel_with(**INLINED)
def _branch(
    work: PairWorkspace,
    store: TreeArrays,
    top: int,
    column: int,
    rows: Ints,
    start: int,
    total: int,
) -> tuple[int, int]:
    """Copy the rows to `start` of the bag, by nominal value; return the link and the new top."""
    ranks, places = work.ranks[column], work.bins.places
    for row in rows:
        work.sums[ranks[row]] += work.tallies[row]
        work.bins.flags[ranks[row]] = -1
        places[ranks[row]] += 1
    filled = work.bins.filled[: list_filled(work.bins, ranks, work.n_levels[column], rows)]
    branches, stop = work.branches[: len(filled)], start
    for index, rank in enumerate(filled):
        branches[index] = work.levels[column, rank]
        places[rank], stop = stop, stop + places[rank]
    for row in rows:
        work.bag[np.uint64(places[ranks[row]])] = row
        places[ranks[row]] += 1
    link = add_branches(store, column, branches, _add_frequencies(work, store, total))
    for index, rank in enumerate(filled):
        top = _settle(work, store, top, start, places[rank], branches[index], work.sums[rank])
        start, places[rank], work.sums[rank] = places[rank], 0, 0
    return link, top


@kernel_with(**INNER)
def _grow_tree(work: PairWorkspace, size: int, total: int, n_tried: int, store: TreeArrays) -> None:
    stack, half = work.stack, len(work.bag) // 2
    top = _settle(work, store, int64(0), int64(0), size, int64(ROOT), total)
    while top:
        top -= 1
        start, stop, slot, total = stack[top, 0], stack[top, 1], stack[top, 2], stack[top, 3]
        rows, start = work.bag[start:stop], start + half if start < half else start - half
        column, last_rank = _choose_split(work, rows, total, n_tried)
        if column < 0:
            link = _add_frequencies(work, store, total)
        elif work.n_values[column]:
            link, top = _branch(work, store, top, column, rows, start, total)
        else:
            count, left, threshold = _cut(work, column, last_rank, rows, work.bag[start:])
            link, stop = add_test(store, column, threshold), start + len(rows)
            top = _settle(work, store, top, start, start + count, 2 * link, left)
            top = _settle(work, store, top, start + count, stop, 2 * link + 1, total - left)
        set_link(store, slot, link)


@kernel
def grow_two_class_forests(
    sorted_columns: tuple,
    table: Ints,
    gini: bool,
    costs: Ints,
    members: tuple,
    weights: Floats,
    trees: tuple[int, int],
    n_tried: int,
    seeds: Ints,
) -> tuple[Ints, Ints, Floats, Ints, Floats]:
    """Grow the same range of trees for each subproblem, and return the fields of one `Trees`."""
    n_trees = trees[1] - trees[0]
    columns, labels = Columns(*sorted_columns), np.empty(len(weights), np.int64)
    roots, unlabelled = np.empty(len(seeds) * n_trees, np.int64), np.zeros(len(labels), np.int64)
    store = new_store(int64(0), int64(0), int64(2))
    for model in range(len(seeds)):
        rows = with_weight(turn_to(members, model, labels), weights)
        n, running = len(rows), running_weights(rows, weights)
        ranks, levels, _, n_levels = rank_rows(columns, rows, unlabelled, int64(1))
        n_costs, stride = (costs.size, len(costs)) if n < len(costs) else (0, FIRST_CLASS + 1)
        work = PairWorkspace(
            ranks=ranks,
            levels=levels,
            n_levels=n_levels,
            n_values=columns.n_values,
            table=table,
            gini=gini,
            costs=costs.ravel()[:n_costs],
            stride=stride,
            tallies=np.empty(len(labels), np.int64),
            sums=np.zeros(n, np.int64),
            bins=new_bins(n),
            few=np.zeros(3 * FEW, np.float32),
            frequencies=np.empty(2),
            candidates=np.empty(len(ranks), np.int64),
            state=np.zeros(1, np.uint64),
            stack=np.empty((n + 1, 4), np.int64),
            branches=np.empty(n, np.int64),
            bag=np.empty(2 * n, np.uint32),
        )
        for tree in range(n_trees):
            start_stream(work.state, seeds[model], trees[0] + tree)
            draw_bootstrap(work.state, rows, running, work.tallies)
            size, total = np.uint64(0), int64(0)
            for row in rows:
                work.bag[size] = row
                size += np.uint64(work.tallies[row] > 0)
                work.tallies[row] *= 1 + (work.stride - 1) * labels[row]
                total += work.tallies[row]
            for column in range(len(work.candidates)):
                work.candidates[column] = column
            if lacks_room(store, n):
                store = enlarged(store, n)
            _grow_tree(work, int64(size), total, n_tried, store)
            root = store.state[LAST_ROOT] if n else _add_frequencies(work, store, total)
            roots[model * n_trees + tree] = root
    store = resized(store, store.state[TESTS], store.state[MIXTURES])
    return roots, store.columns, store.thresholds, store.links, store.mixtures
