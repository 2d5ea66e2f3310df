"""C4.5's choice of a test, by gain ratio with the MDL correction of release 8 (Quinlan 1996).

With f(x) = x log2 x, a group of weight n holds f(n) - sum(f(class weight)) bits.
"""

import math
from typing import NamedTuple

import numpy as np

from mcc.arrays import Floats, Ints
from mcc.jit import kernel
from mcc.learners.trees.columns import Columns, end_of_run, midpoint, new_marks, sort_rows
from mcc.learners.trees.compiled import inner, int64
from mcc.learners.trees.information import x_log_x

TOLERANCE = 1e-6
LEAST_GAP = 1e-5
"""Numbers closer than this are never separated."""
GAIN_SLACK = 1e-3
NO_OFFER = -1.0
LEAF = -1


class Sample(NamedTuple):
    """The rows of one fit, its settings, and its scratch space."""

    labels: Ints
    weights: Floats
    min_leaf: float
    binary_splits: bool
    table: Floats
    """f of the first whole numbers."""
    counts: Floats
    """The class weights of the node in hand."""
    part: Floats
    terms: Floats
    ordered: Ints
    marks: Ints
    offers: Floats
    """For each column: gain, ratio, and the values on either side of the cut."""


@kernel
def new_sample(
    columns: Columns,
    labels: Ints,
    weights: Floats,
    n_classes: int,
    min_leaf: float,
    binary_splits: bool,
    table: Floats,
) -> Sample:
    counts, part, terms = np.zeros(n_classes), np.zeros(n_classes), np.zeros(n_classes)
    ordered, marks = np.empty(len(labels), np.uint32), new_marks(len(labels))
    offers = np.empty((len(columns.values), 4))
    return Sample(
        labels, weights, min_leaf, binary_splits, table, counts, part, terms, ordered, marks, offers
    )


@inner
def _class_terms(sample: Sample) -> float:
    """Put the whole node on the right of a cut, and return sum(f(class weight))."""
    total = 0.0
    for label in range(len(sample.counts)):
        sample.terms[label] = x_log_x(sample.table, sample.counts[label])
        total += sample.terms[label]
    return total


@inner
def _offer_cut(sample: Sample, values: Floats, rows: Ints, n: float, offer: Floats) -> None:
    labels, weights, table = sample.labels, sample.weights, sample.table
    counts, part, terms = sample.counts, sample.part, sample.terms
    least = max(min(0.1 * n / len(counts), 25.0), sample.min_leaf) - TOLERANCE
    both_sides = _class_terms(sample)
    information = x_log_x(table, n) - both_sides
    left, best, best_left, n_candidates, settled = 0.0, 0.0, 0.0, 0, 0
    for index in range(len(rows) - 1):
        row = rows[index]
        part[labels[row]] += weights[row]
        left += weights[row]
        if values[row] + LEAST_GAP >= values[rows[index + 1]] or left < least:
            continue
        if n - left < least:
            break
        n_candidates += 1
        few_moved = index + 1 - settled < len(counts)
        for each in range(index + 1 - settled if few_moved else len(counts)):
            label = labels[rows[settled + each]] if few_moved else each
            term = x_log_x(table, part[label]) + x_log_x(table, counts[label] - part[label])
            both_sides += term - terms[label]
            terms[label] = term
        settled = index + 1
        gain = information - (x_log_x(table, left) + x_log_x(table, n - left) - both_sides)
        if gain > best + n * TOLERANCE:
            best, best_left = gain, left
            offer[2], offer[3] = values[row], values[rows[index + 1]]
    for label in range(len(part)):
        part[label] = 0
    gain = best - math.log2(float(max(n_candidates, 1)))
    if gain > n * TOLERANCE:
        _make_offer(
            offer,
            gain,
            x_log_x(table, n) - x_log_x(table, best_left) - x_log_x(table, n - best_left),
            n,
        )


@inner
def _make_offer(offer: Floats, gain: float, split_information: float, n: float) -> None:
    gain = gain if gain >= TOLERANCE else 0.0
    offer[0], offer[1] = gain / n, gain / split_information if split_information > 0 else 0.0


@inner
def _weigh_branch(sample: Sample, rows: Ints) -> tuple[float, float, float]:
    """Return a branch's weight, its sum of f, and what its removal adds to the node's sum."""
    size, inside, change = 0.0, 0.0, 0.0
    for row in rows:
        sample.part[sample.labels[row]] += sample.weights[row]
        size += sample.weights[row]
    few = len(rows) < len(sample.part)
    for each in range(len(rows) if few else len(sample.part)):
        label = sample.labels[rows[each]] if few else each
        weight, sample.part[label] = sample.part[label], 0
        inside += x_log_x(sample.table, weight)
        if sample.binary_splits:
            change += x_log_x(sample.table, sample.counts[label] - weight) - sample.terms[label]
    return size, inside, change


@inner
def _offer_values(sample: Sample, values: Floats, rows: Ints, n: float, offer: Floats) -> None:
    """Offer a branch for each value, or else the value with the best ratio against the rest."""
    table, least = sample.table, sample.min_leaf - TOLERANCE
    whole = _class_terms(sample)
    split_information, within, n_large, best_ratio = x_log_x(table, n), 0.0, 0, NO_OFFER
    start = int64(0)
    while start < len(rows):
        stop = end_of_run(values, rows, start)
        size, inside, change = _weigh_branch(sample, rows[start:stop])
        if not sample.binary_splits:
            split_information -= x_log_x(table, size)
            within += inside
            n_large += size >= least
        elif stop - start < len(rows) and min(size, n - size) >= least:
            sizes = x_log_x(table, n) - x_log_x(table, size) - x_log_x(table, n - size)
            gain = sizes + inside + change
            if sizes > 0 and gain / sizes > best_ratio + TOLERANCE:
                best_ratio, offer[2] = gain / sizes, values[rows[start]]
                _make_offer(offer, gain, sizes, n)
        start = stop
    if n_large >= 2:
        _make_offer(offer, split_information + within - whole, split_information, n)


@inner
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


@inner
def _threshold(columns: Columns, sample: Sample, column: int, below: float, above: float) -> float:
    """Lower a midpoint to just above the nearest value among all the rows of the fit."""
    values, order = columns.values[column], columns.order[column]
    limit = min(midpoint(below, above) + TOLERANCE, above)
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
    return min(max(nearest + TOLERANCE, np.nextafter(nearest, np.inf)), above)


@inner
def choose_test(
    columns: Columns, sample: Sample, rows: Ints, n: float, root_weight: float
) -> tuple[int, float]:
    """Return a column, or LEAF, and its threshold or code. `sample.counts` must be the node's."""
    ordered = sample.ordered[: len(rows)]
    for column in range(len(columns.values)):
        values, offer = columns.values[column], sample.offers[column]
        offer[0], offer[1], offer[2] = NO_OFFER, 0.0, 0.0
        sort_rows(columns, column, rows, sample.marks, ordered)
        if values[ordered[0]] == values[ordered[-1]]:
            continue
        if columns.n_values[column]:
            _offer_values(sample, values, ordered, n, offer)
        else:
            _offer_cut(sample, values, ordered, n, offer)
    many_values = np.inf if sample.binary_splits else 0.3 * root_weight - TOLERANCE
    best = _best_offer(sample.offers, columns.n_values, many_values)
    if best == LEAF:
        return best, 0.0
    below, above = sample.offers[best, 2], sample.offers[best, 3]
    return best, below if columns.n_values[best] else _threshold(
        columns, sample, best, below, above
    )
