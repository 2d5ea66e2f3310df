"""Columns sorted once for each training set, so that no node compares values to sort its rows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.common.threads import map_in_threads
from mcc.data.features import Features
from mcc.jit import ALLOCATING, INNER, kernel, kernel_with
from mcc.learners.trees.bits import lowest_bit

_CELLS_AT_ONCE = 2**16


class Columns(NamedTuple):
    """All but `n_values` are (columns, rows). Unsigned indices spare numba a sign check."""

    values: Floats
    n_values: Ints
    order: Ints
    """The rows by rising value, and equal values by rising row."""
    place: Ints
    """The inverse of `order`."""


def _ranks(values: Floats) -> Ints:
    """Number the distinct values of each row of the array, from 0 in rising order."""
    places = np.argsort(values) + values.shape[1] * np.arange(len(values))[:, None]
    ordered, steps = values.take(places), np.zeros(values.shape, np.uint32)
    np.cumsum(ordered[:, 1:] != ordered[:, :-1], axis=1, dtype=np.uint32, out=steps[:, 1:])
    ranks = np.empty(values.size, np.uint32)
    ranks[places] = steps
    return ranks.reshape(values.shape)


def _in_parts(work: Callable[[slice], None], n_rows: int, n_columns: int) -> None:
    step = _CELLS_AT_ONCE // max(n_rows, 1) + 1
    map_in_threads(work, [slice(at, at + step) for at in range(0, n_columns, step)])


def rank_columns(features: Features) -> Ints:
    """Return (rows, columns) places of the values among their columns' distinct ones."""
    ranks = np.empty(features.values.shape, np.uint32)

    def rank(part: slice) -> None:
        ranks[:, part] = _ranks(np.ascontiguousarray(features.values[:, part].T)).T

    _in_parts(rank, *features.values.shape)
    return ranks


def sort_columns(features: Features) -> Columns:
    values = np.array(features.values.T, dtype=np.float64, order="C")
    (order, place), rows = np.empty((2, *values.shape), np.uint32), np.arange(len(features))

    def sort(part: slice) -> None:
        # Two of NumPy's vectorised sorts take less time than one stable sort.
        order[part] = np.sort(_ranks(values[part]).astype(np.int64) << 32 | rows)  # The low half.
        np.put_along_axis(place[part], order[part], rows, axis=1)

    _in_parts(sort, *features.values.shape)
    return Columns(values, np.array(features.n_values, dtype=np.int64), order, place)


@kernel
def rows_in_use(labels: Ints, weights: Floats) -> Ints:
    """Return the rows that are neither left out nor weightless."""
    rows = np.empty(len(labels), np.uint32)
    count = 0
    for row in range(len(labels)):
        rows[count] = row
        count += (labels[row] >= 0) & (weights[row] > 0)
    return rows[:count]


@kernel_with(**ALLOCATING)
def new_marks(n_rows: int) -> Ints:
    """Return the scratch space of `sort_rows`: a bit for each row, then one for each 64 rows."""
    return np.zeros(n_rows // 64 + n_rows // 4096 + 2, np.uint64)


@kernel_with(**INNER)
def sort_rows(columns: Columns, column: int, rows: Ints, marks: Ints, result: Ints) -> None:
    """Write `rows` in the column's order to `result`, which may be `rows` itself.

    Each row sets the bit of its place. A second level of bits names the words in use, so the
    cost follows the size of the node and not of the training set.
    """
    order, place = columns.order[column], columns.place[column]
    one, six, low = np.uint64(1), np.uint64(6), np.uint64(63)
    used = marks[len(order) // 64 + 1 :]
    for row in rows:
        word = np.uint64(place[row]) >> six
        marks[word] |= one << (np.uint64(place[row]) & low)
        used[word >> six] |= one << (word & low)
    count = np.uint64(0)
    for block in range(len(used)):
        words, used[block] = used[block], 0
        while words:
            word = (np.uint64(block) << six) + lowest_bit(words)
            words &= words - one
            bits, marks[word] = marks[word], 0
            while bits:
                result[count] = order[(word << six) + lowest_bit(bits)]
                count += one
                bits &= bits - one


@kernel_with(**INNER)
def end_of_run(values: Floats, rows: Ints, start: int) -> int:
    """Return where the run of equal values that begins at `rows[start]` stops."""
    stop = start + 1
    while stop < len(rows) and values[rows[stop]] == values[rows[start]]:
        stop += 1
    return stop


@kernel_with(**INNER)
def partition(values: Floats, low: float, high: float, rows: Ints) -> int:
    """Move the rows with low <= value < high to the front, and return their number."""
    count = np.uint64(0)
    for index in range(len(rows)):
        row = rows[index]
        rows[index] = rows[count]
        rows[count] = row
        count += np.uint64((low <= values[row]) & (values[row] < high))
    return int(np.int64(count))


@kernel_with(**INNER)
def midpoint(below: float, above: float) -> float:
    """Return a threshold with below < threshold <= above, even at the limits of float64."""
    middle = below / 2 + above / 2
    return middle if below < middle <= above else above


@kernel_with(**INNER)
def count_classes(labels: Ints, weights: Floats, rows: Ints, counts: Floats) -> float:
    """Fill `counts` with the weight of each class, and return their sum."""
    for label in range(len(counts)):
        counts[label] = 0
    total = 0.0
    for index in range(len(rows)):
        weight = weights[rows[index]]
        counts[np.uint64(labels[rows[index]])] += weight
        total += weight
    return total


@kernel_with(**INNER)
def majority(counts: Floats) -> int:
    """Return the heaviest class, and the first of equals."""
    best = 0
    for label in range(len(counts)):
        if counts[label] > counts[best]:
            best = label
    return best


@kernel_with(**ALLOCATING)
def turn_to(members: tuple, model: int, labels: Ints) -> Ints:
    """Move `labels` on to the next subproblem of a batch's `Members`, and return its rows.

    Only the first touches every row, so a small subproblem costs little in a large training set.
    """
    bounds, rows, its_labels = members
    for row in range(0 if model else len(labels)):
        labels[row] = -1
    for place in range(bounds[max(model - 1, 0)], bounds[model]):
        labels[rows[place]] = -1
    for place in range(bounds[model], bounds[model + 1]):
        labels[rows[place]] = its_labels[place]
    return rows[bounds[model] : bounds[model + 1]]


@kernel_with(**ALLOCATING)
def with_weight(rows: Ints, weights: Floats) -> Ints:
    kept, count = np.empty(len(rows), np.uint32), 0
    for row in rows:
        kept[count] = row
        count += weights[row] > 0
    return kept[:count]
