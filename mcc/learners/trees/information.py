"""The entropy of every two-way split of weighted rows on one column.

With f(x) = x log2 x, a group of weight n holds f(n) - sum(f(class weight)) bits. A node's rows are
first merged into entries, one for each pair of a value and a class, by rising value.
"""

import math
from typing import NamedTuple

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.jit import ALLOCATING, INLINED, INNER, kernel_with
from mcc.learners.trees.bins import Bins, Ranking, list_filled, new_bins, rank_rows
from mcc.learners.trees.columns import Columns

STRANDS = 4
_ROOT_HALF = int(np.float64(math.sqrt(0.5)).view(np.int64))
_SERIES = tuple(2 / math.log(2) / power for power in range(15, 0, -2))


@kernel_with(**INLINED, fastmath={"contract"})
def x_log_x(x: float) -> float:
    """Return f to 13 digits, or 0 below 0. Unlike the C library's logarithm, this vectorises."""
    x = x if x > 0 else 0.0
    bits = np.float64(x).view(np.int64)
    exponent = (bits - _ROOT_HALF) >> 52
    mantissa = np.int64(bits - (exponent << 52)).view(np.float64)
    ratio = (mantissa - 1) / (mantissa + 1)
    series = 0.0
    for coefficient in _SERIES:  # log(m) = 2 artanh((m - 1) / (m + 1))
        series = series * (ratio * ratio) + coefficient
    return x * (np.int32(exponent) + ratio * series)


class Entries(NamedTuple):
    """One node's rows on one column, merged by value and class, with room for their splits."""

    ranking: Ranking
    bins: Bins
    sums: Floats
    """The weight in each bin, which is zero between uses."""
    values: Floats
    labels: Ints
    weights: Floats
    inside: Floats
    """The weight on the first side of the split that ends with each entry."""
    bits: Floats
    """What both sides of that split hold."""
    scratch: Floats
    class_scratch: Floats


@kernel_with(**ALLOCATING)
def new_entries(columns: Columns, rows: Ints, labels: Ints, n_classes: int) -> Entries:
    n = len(rows)
    return Entries(
        ranking=rank_rows(columns, rows, labels, n_classes),
        bins=new_bins(n),
        sums=np.zeros(n),
        values=np.empty(n),
        labels=np.empty(n, np.uint32),
        weights=np.empty(n),
        inside=np.empty(n),
        bits=np.empty(n),
        scratch=np.empty(n),
        class_scratch=np.empty(n_classes),
    )


@kernel_with(**INLINED)
def _sum_in_strands(
    entries: Entries, ranks: Ints, n_levels: int, rows: Ints, weights: Floats
) -> int:
    """Sum few bins over many rows, in several copies: each addition to one must await the last."""
    sums, count = entries.sums, 0
    for index in range(len(rows)):
        place = np.uint64(STRANDS * ranks[rows[index]] + (index & (STRANDS - 1)))
        sums[place] += weights[rows[index]]
    for rank in range(n_levels):
        total = 0.0
        for strand in range(STRANDS):
            total += sums[np.uint64(STRANDS * rank + strand)]
            sums[np.uint64(STRANDS * rank + strand)] = 0
        entries.bins.filled[np.uint64(count)], entries.weights[np.uint64(count)] = rank, total
        count += total > 0
    return count


@kernel_with(**INLINED)
def merge_rows(entries: Entries, column: int, rows: Ints, weights: Floats) -> int:
    """Fill the entries' values, labels and weights; return their number, or 0 for a lone value."""
    ranking, bins, n_levels = entries.ranking, entries.bins, entries.ranking.n_levels[column]
    ranks, levels, labels = ranking.ranks[column], ranking.levels[column], ranking.labels[column]
    if n_levels == 0:
        return 0
    if STRANDS * n_levels <= len(rows):
        count = _sum_in_strands(entries, ranks, n_levels, rows, weights)
    else:
        for index in range(len(rows)):
            rank = ranks[rows[index]]
            entries.sums[rank] += weights[rows[index]]
            bins.flags[rank] = -1
        count = list_filled(bins, ranks, n_levels, rows)
        for index in range(count):
            rank = bins.filled[index]
            entries.weights[index], entries.sums[rank] = entries.sums[rank], 0
    for index in range(count):
        rank = bins.filled[index]
        entries.values[index], entries.labels[index] = levels[rank], labels[rank]
    return count if entries.values[0] < entries.values[count - 1] else 0


@kernel_with(**INNER)
def class_terms(counts: Floats, terms: Floats) -> float:
    """Fill `terms` with f of each class's weight, and return their sum."""
    for label in range(len(counts)):
        terms[label] = x_log_x(counts[label])
    total = 0.0
    for term in terms:
        total += term
    return total


@kernel_with(**INNER)
def _both_sides(part: Floats, rest: Floats) -> None:
    for index in range(len(part)):
        part[index] = x_log_x(part[index]) + x_log_x(rest[index])


@kernel_with(**INLINED)
def weigh_cuts(entries: Entries, count: int, counts: Floats, terms: Floats, n: float) -> None:
    """Fill `inside` and `bits` for a cut after each entry, with the logarithms in vector loops."""
    by_class, moved, bits = entries.class_scratch, entries.weights, entries.bits
    left = 0.0
    for label in range(len(counts)):
        by_class[label] = 0
    for index in range(count):
        label = entries.labels[index]
        part, left = by_class[label] + moved[index], left + moved[index]
        entries.scratch[index] = counts[label] - part
        entries.inside[index], moved[index], by_class[label] = left, part, part
    _both_sides(moved[:count], entries.scratch)
    for index in range(count):
        bits[index], entries.scratch[index] = entries.inside[index], n - entries.inside[index]
    _both_sides(bits[:count], entries.scratch)
    total = 0.0
    for label in range(len(counts)):
        by_class[label] = terms[label]
        total += terms[label]
    for index in range(count):
        label = entries.labels[index]
        total += moved[index] - by_class[label]
        by_class[label] = moved[index]
        bits[index] -= total


@kernel_with(**INLINED)
def weigh_values(
    entries: Entries, count: int, counts: Floats, terms: Floats, n: float, two_way: bool
) -> int:
    """Leave one entry for each value, set apart from the rest, and return their number.

    `weights` then holds the bits of each value's own rows. Only `two_way` splits get `bits`.
    """
    whole = 0.0
    for term in terms:
        whole += term
    n_values, size, own, others = 0, 0.0, 0.0, whole
    for index in range(count):
        label, weight = entries.labels[index], entries.weights[index]
        size, own = size + weight, own + x_log_x(weight)
        if two_way:
            others += x_log_x(counts[label] - weight) - terms[label]
        if index + 1 == count or entries.values[index + 1] != entries.values[index]:
            entries.values[n_values], entries.inside[n_values] = entries.values[index], size
            entries.weights[n_values] = x_log_x(size) - own
            if two_way:
                entries.bits[n_values] = entries.weights[n_values] + x_log_x(n - size) - others
            n_values, size, own, others = n_values + 1, 0.0, 0.0, whole
    return n_values
