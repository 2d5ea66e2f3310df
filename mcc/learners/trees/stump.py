"""The decision stump (Iba & Langley 1992): the one two-way split with the least entropy.

A number is cut at a midpoint, and a nominal column sets one value apart from the rest. Each side
predicts its class frequencies. The first column and the lowest value win ties.
"""

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.data.features import Features
from mcc.jit import ALLOCATING, int64, kernel, kernel_with
from mcc.learners.base import Params, Trainer
from mcc.learners.trees.columns import (
    Columns,
    count_classes,
    midpoint,
    partition,
    rows_in_use,
    sort_columns,
)
from mcc.learners.trees.information import (
    class_terms,
    merge_rows,
    new_entries,
    weigh_cuts,
    weigh_values,
    x_log_x,
)
from mcc.learners.trees.model import Trees
from mcc.learners.trees.store import (
    LAST_ROOT,
    MIXTURES,
    TESTS,
    add_leaf,
    add_test,
    add_value_test,
    new_store,
    resized,
)

ROUNDING = 1e-9
"""In bits for each unit of weight: a split must be this much better to take over."""


@kernel_with(**ALLOCATING)
def _best_split(
    columns: Columns, labels: Ints, weights: Floats, rows: Ints, counts: Floats
) -> tuple[int, float]:
    """Count the classes; return a column, or -1 if no split gains, and its threshold or code."""
    entries, terms = new_entries(columns, rows, labels, len(counts)), np.empty(len(counts))
    n, values = count_classes(labels, weights, rows, counts), entries.values
    best, best_column, best_cut = x_log_x(n) - class_terms(counts, terms), -1, 0.0
    for column in range(len(columns.values)):
        nominal, count = columns.n_values[column] > 0, merge_rows(entries, column, rows, weights)
        if count == 0:
            continue
        if nominal:
            count = weigh_values(entries, count, counts, terms, n, nominal)
        else:
            weigh_cuts(entries, count, counts, terms, n)
        for index in range(count if nominal else count - 1):
            allowed = nominal or values[index] < values[index + 1]
            if allowed and entries.bits[index] < best - n * ROUNDING:
                best, best_column = entries.bits[index], column
                best_cut = values[index] if nominal else midpoint(values[index], values[index + 1])
    return best_column, best_cut


@kernel
def _fit_stump(
    sorted_columns: tuple, labels: Ints, weights: Floats, n_classes: int
) -> tuple[Ints, Ints, Floats, Ints, Floats]:
    columns, rows = Columns(*sorted_columns), rows_in_use(labels, weights)
    counts, store = np.empty(n_classes), new_store(int64(3), int64(3), n_classes)
    column, cut = _best_split(columns, labels, weights, rows, counts)
    link = add_leaf(store, counts)
    if column >= 0:
        if columns.n_values[column]:
            link, inside, outside = add_value_test(store, column, cut, link)
            middle = partition(columns.values[column], cut, cut + 1, rows)
        else:
            link = add_test(store, column, cut)
            inside, outside = 2 * link, 2 * link + 1
            middle = partition(columns.values[column], -np.inf, cut, rows)
        for slot, side in ((inside, rows[:middle]), (outside, rows[middle:])):
            count_classes(labels, weights, side, counts)
            store.links[slot] = add_leaf(store, counts)
    store.state[LAST_ROOT] = link
    store = resized(store, store.state[TESTS], store.state[MIXTURES])
    return store.state[LAST_ROOT:], store.columns, store.thresholds, store.links, store.mixtures


class StumpTrainer(Trainer):
    """A decision stump: the one two-way split with the least entropy."""

    citation = "Iba & Langley 1992"
    uses_seed = False

    def __init__(self, features: Features, weights: Floats | None = None) -> None:
        super().__init__(features, weights)
        self._columns = tuple(sort_columns(features))

    def fit(self, labels: Ints, n_classes: int, params: Params, seed: int) -> Trees:
        return self.fit_weighted(labels, self.weights, n_classes, params)

    def fit_weighted(self, labels: Ints, weights: Floats, n_classes: int, params: Params) -> Trees:
        """Fit with these weights in place of the trainer's, as an ensemble's member does."""
        labels = np.array(labels, np.int64)
        return Trees(*_fit_stump(self._columns, labels, weights, n_classes))
