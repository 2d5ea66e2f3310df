"""C4.5's choice of a test, by gain ratio with the MDL correction of release 8 (Quinlan 1996)."""

import math
from typing import NamedTuple

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.jit import ALLOCATING, INLINED, INNER, kernel_with
from mcc.learners.trees.columns import Columns, midpoint, new_marks
from mcc.learners.trees.information import (
    Entries,
    class_terms,
    merge_rows,
    new_entries,
    weigh_cuts,
    weigh_values,
    x_log_x,
)

TOLERANCE = 1e-6
LEAST_GAP = 2e-7
"""Numbers closer than this share of their column's spread are never separated."""
GAIN_SLACK = 1e-3
NO_OFFER = -1.0
LEAF = -1


class Sample(NamedTuple):
    """The rows of one fit, its settings, and its scratch space."""

    labels: Ints
    weights: Floats
    min_leaf: float
    binary_splits: bool
    counts: Floats
    """The class weights of the node in hand."""
    terms: Floats
    marks: Ints


class Search(NamedTuple):
    """The scratch space of growth."""

    entries: Entries
    offers: Floats
    """For each column: gain, ratio, and the values on either side of the cut."""
    gaps: Floats
    """For each column, the least gap in its own units."""


@kernel_with(**ALLOCATING)
def new_sample(
    labels: Ints, weights: Floats, n_classes: int, min_leaf: float, binary_splits: bool
) -> Sample:
    counts, terms, marks = np.empty(n_classes), np.empty(n_classes), new_marks(len(labels))
    return Sample(labels, weights, min_leaf, binary_splits, counts, terms, marks)


@kernel_with(**ALLOCATING)
def new_search(columns: Columns, sample: Sample, rows: Ints) -> Search:
    entries = new_entries(columns, rows, sample.labels, len(sample.counts))
    gaps = np.zeros(len(columns.values))
    for column in range(len(gaps)):
        levels, last = entries.ranking.levels[column], entries.ranking.n_levels[column] - 1
        # The spread is that of the narrowest quarter of the values, which no outlier can widen.
        for quarter in range(4 if last > 0 else 0):
            low, high = levels[last * quarter // 4], levels[last * (quarter + 1) // 4]
            gap = LEAST_GAP * high - LEAST_GAP * low
            if gap > 0 and not 0 < gaps[column] < gap:
                gaps[column] = gap
    return Search(entries, np.empty((len(gaps), 4)), gaps)


@kernel_with(**INLINED)
def _make_offer(offer: Floats, gain: float, split_information: float, n: float) -> None:
    gain = gain if gain >= TOLERANCE else 0.0
    offer[0], offer[1] = gain / n, gain / split_information if split_information > 0 else 0.0


@kernel_with(**INLINED)
def _two_way_information(part: float, n: float) -> float:
    return x_log_x(n) - x_log_x(part) - x_log_x(n - part)


@kernel_with(**INLINED)
def _offer_cut(
    entries: Entries, count: int, least: float, gap: float, n: float, bits: float, offer: Floats
) -> None:
    values, left = entries.values, entries.inside
    n_candidates = 0
    for index in range(count - 1):
        allowed = values[index] + gap < values[index + 1]
        allowed &= (left[index] >= least) & (n - left[index] >= least)
        n_candidates += allowed
        entries.bits[index] += 0.0 if allowed else np.inf
    to_beat, best, index = bits - n * TOLERANCE, -1, 0
    while index < count - 1:
        # An inner loop compiles to a jump that is seldom taken; a condition would be a slow chain.
        while index < count - 1 and not entries.bits[np.uint64(index)] < to_beat:
            index += 1
        if index < count - 1:
            to_beat, best, index = entries.bits[index] - n * TOLERANCE, index, index + 1
    if best >= 0:
        gain = bits - entries.bits[best] - math.log2(float(n_candidates))
        if gain > n * TOLERANCE:
            _make_offer(offer, gain, _two_way_information(left[best], n), n)
            offer[2], offer[3] = values[best], values[best + 1]


@kernel_with(**INLINED)
def _offer_branches(
    entries: Entries, count: int, least: float, n: float, bits: float, offer: Floats
) -> None:
    split_information, n_large = x_log_x(n), 0
    for index in range(count):
        split_information -= x_log_x(entries.inside[index])
        bits -= entries.weights[index]
        n_large += entries.inside[index] >= least
    if n_large >= 2:
        _make_offer(offer, bits, split_information, n)


@kernel_with(**INLINED)
def _offer_value(
    entries: Entries, count: int, least: float, n: float, bits: float, offer: Floats
) -> None:
    """Offer the value with the best ratio against the rest."""
    best_ratio = NO_OFFER
    for index in range(count):
        size, gain = entries.inside[index], bits - entries.bits[index]
        sizes = _two_way_information(size, n)
        if min(size, n - size) >= least and sizes > 0 and gain / sizes > best_ratio + TOLERANCE:
            best_ratio, offer[2] = gain / sizes, entries.values[index]
            _make_offer(offer, gain, sizes, n)


@kernel_with(**INNER)
def _collect_offers(n_values: Ints, sample: Sample, search: Search, rows: Ints, n: float) -> None:
    entries, counts, terms = search.entries, sample.counts, sample.terms
    bits = x_log_x(n) - class_terms(counts, terms)
    least = sample.min_leaf - TOLERANCE
    least_beside_cut = max(min(0.1 * n / len(counts), 25.0) - TOLERANCE, least)
    for column in range(len(n_values)):
        offer = search.offers[column]
        offer[0], offer[1], offer[2] = NO_OFFER, 0.0, 0.0
        count = merge_rows(entries, column, rows, sample.weights)
        if count == 0:
            continue
        if not n_values[column]:
            weigh_cuts(entries, count, counts, terms, n)
            _offer_cut(entries, count, least_beside_cut, search.gaps[column], n, bits, offer)
            continue
        count = weigh_values(entries, count, counts, terms, n, sample.binary_splits)
        if sample.binary_splits:
            _offer_value(entries, count, least, n, bits, offer)
        else:
            _offer_branches(entries, count, least, n, bits, offer)


@kernel_with(**INNER)
def _best_offer(offers: Floats, n_values: Ints, many_values: float) -> int:
    """Take the best ratio among the offers of about average gain or more."""
    all_have_many = True
    for count in n_values:
        all_have_many &= count > 0 and count >= many_values
    total, n_averaged = 0.0, 0
    for column in range(len(offers)):
        has_many = n_values[column] > 0 and n_values[column] >= many_values
        if offers[column, 0] != NO_OFFER and (all_have_many or not has_many):
            total, n_averaged = total + offers[column, 0], n_averaged + 1
    best, best_ratio = LEAF, 0.0
    for column in range(len(offers) if n_averaged else 0):
        gain, ratio = offers[column, 0], offers[column, 1]
        if gain >= total / n_averaged - GAIN_SLACK and ratio > best_ratio + TOLERANCE:
            best, best_ratio = column, ratio
    return best


@kernel_with(**INNER)
def _threshold(
    columns: Columns, sample: Sample, column: int, below: float, above: float, slack: float
) -> float:
    """Lower a midpoint to just above the nearest value among all the rows of the fit."""
    values, order = columns.values[column], columns.order[column]
    limit = min(midpoint(below, above) + slack, above)
    low, high = 0, len(order) - 1
    while low < high:
        middle = (low + high + 1) // 2
        if values[order[middle]] < limit:
            low = middle
        else:
            high = middle - 1
    while sample.labels[order[low]] < 0 or sample.weights[order[low]] <= 0:
        low -= 1
    nearest = values[order[low]]
    return min(max(nearest + slack, np.nextafter(nearest, np.inf)), above)


@kernel_with(**INNER)
def choose_test(
    columns: Columns, sample: Sample, search: Search, rows: Ints, n: float, root_weight: float
) -> tuple[int, float]:
    """Return a column, or LEAF, and its threshold or code. `sample.counts` must be the node's."""
    _collect_offers(columns.n_values, sample, search, rows, n)
    many_values = np.inf if sample.binary_splits else 0.3 * root_weight - TOLERANCE
    best = _best_offer(search.offers, columns.n_values, many_values)
    if best == LEAF:
        return best, 0.0
    below, above = search.offers[best, 2], search.offers[best, 3]
    if columns.n_values[best]:
        return best, below
    return best, _threshold(columns, sample, best, below, above, search.gaps[best] / 10)
