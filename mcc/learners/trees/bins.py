"""A bin for each distinct value of a column, and a quick way to find those that a node fills."""

from typing import NamedTuple

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.jit import ALLOCATING, INLINED, int64, kernel_with
from mcc.learners.trees.bits import WORD, list_bits, lowest_bit, take_flags
from mcc.learners.trees.columns import Columns, new_marks, sort_rows

FEW = 20
"""Under one row in this many, sorting a fit's rows beats picking them from all that are sorted."""


class Bins(NamedTuple):
    """Scratch space for listing the bins that a node's rows fill."""

    flags: Ints
    """The caller sets -1 for each bin that it fills."""
    words: Ints
    """Flags for the groups of 64 flags."""
    filled: Ints
    every: Ints
    """0, 1, 2 and so on."""
    places: Ints
    """Scratch space for a counting sort, which is zero between uses."""


@kernel_with(**ALLOCATING)
def new_bins(size: int) -> Bins:
    every = np.empty(size, np.uint32)
    for rank in range(size):
        every[rank] = rank
    flags, words = np.zeros(size + WORD, np.int8), np.zeros(size // WORD + WORD, np.int8)
    return Bins(flags, words, np.empty(size + WORD, np.uint32), every, np.zeros(size, np.int64))


class Ranking(NamedTuple):
    """The bins of one fit. Each array has a row for each column."""

    ranks: Ints
    """Each row's bin."""
    levels: Floats
    """Each bin's value, in rising order."""
    labels: Ints
    n_levels: Ints
    """0 for a column that is constant, whose other rows here are not filled in."""


@kernel_with(**ALLOCATING)
def rank_rows(columns: Columns, rows: Ints, labels: Ints, n_classes: int) -> Ranking:
    """Give a bin to each pair of a value and a label that occurs among `rows`."""
    n_columns, n_rows = columns.values.shape
    ranking = Ranking(
        np.empty((n_columns, n_rows), np.uint32),
        np.empty((n_columns, len(rows))),
        np.empty((n_columns, len(rows)), np.uint32),
        np.empty(n_columns, np.int64),
    )
    are_few = FEW * len(rows) < n_rows
    in_use, marks = np.zeros(0 if are_few else n_rows, np.uint8), new_marks(n_rows)
    kept, latest = np.empty(len(rows) + 1, np.uint32), np.empty(n_classes, np.int64)
    for index in range(0 if are_few else len(rows)):
        in_use[rows[index]] = 1
    for column in range(n_columns):
        order, values, count = columns.order[column], columns.values[column], np.uint64(0)
        if are_few:
            sort_rows(columns, column, rows, marks, kept)
        for index in range(len(in_use) if len(rows) < n_rows else 0):
            kept[count] = order[index]
            count += in_use[order[index]]
        order = kept if len(rows) < n_rows else order
        if not len(rows) or values[order[0]] == values[order[len(rows) - 1]]:
            ranking.n_levels[column] = 0
            continue
        for each in range(n_classes):
            latest[each] = -1
        n_levels, first_of_value, last = 0, 0, np.nan
        for index in range(len(rows)):
            row = order[index]
            value, label = values[row], np.uint64(labels[row])
            # Arithmetic in place of conditions, which a processor could not predict.
            first_of_value += (n_levels - first_of_value) & -int64(value != last)
            is_new = int64(latest[label] < first_of_value)
            latest[label] += (n_levels - latest[label]) & -is_new
            rank, n_levels, last = np.uint64(latest[label]), n_levels + is_new, value
            ranking.ranks[column, row] = rank
            ranking.levels[column, rank], ranking.labels[column, rank] = value, label
        ranking.n_levels[column] = n_levels
    return ranking


@kernel_with(**INLINED)
def _list_word(bins: Bins, word: int, count: int) -> int:
    return list_bits(bins.filled, count, take_flags(bins.flags, WORD * word), WORD * word)


@kernel_with(**INLINED)
def list_filled(bins: Bins, ranks: Ints, n_levels: int, rows: Ints) -> int:
    """Clear the flags that `rows` have set, list those bins in `bins.filled`, and count them."""
    count, n_words = int64(0), (n_levels + WORD - 1) // WORD
    if n_words <= len(rows) + 4:
        for word in range(n_words):
            count = _list_word(bins, word, count)
        return count
    for row in rows:
        bins.words[ranks[row] // WORD] = -1
    for start in range(0, n_words, WORD):
        words = take_flags(bins.words, start)
        while words:
            count = _list_word(bins, start + int64(lowest_bit(words)), count)
            words &= words - np.uint64(1)
    return count
