"""The decision stump (Iba & Langley 1992): the one two-way split with the least entropy.

A number is cut at a midpoint, and a nominal column sets one value apart from the rest. Each side
predicts its class frequencies. The first column and the lowest value win ties.
"""

from typing import ClassVar

import numpy as np

from mcc.arrays import Floats, Ints
from mcc.data.features import Features
from mcc.jit import kernel
from mcc.learners.base import Params, Trainer
from mcc.learners.trees.columns import (
    Columns,
    count_classes,
    end_of_run,
    midpoint,
    new_marks,
    partition,
    rows_in_use,
    sort_columns,
    sort_rows,
)
from mcc.learners.trees.compiled import inner, int64
from mcc.learners.trees.information import tabulate, x_log_x
from mcc.learners.trees.model import Trees
from mcc.learners.trees.settings import with_defaults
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


@inner
def _entropy_of_sides(table: Floats, part: Floats, counts: Floats) -> float:
    inside, outside, bits = 0.0, 0.0, 0.0
    for label in range(len(counts)):
        rest = counts[label] - part[label]
        inside, outside = inside + part[label], outside + rest
        bits -= x_log_x(table, part[label]) + x_log_x(table, rest)
    return bits + x_log_x(table, inside) + x_log_x(table, outside)


@kernel
def _best_split(
    columns: Columns, table: Floats, labels: Ints, weights: Floats, rows: Ints, counts: Floats
) -> tuple[int, float]:
    """Return a column, or -1 if no split gains, and its threshold or code. Sorts `rows`."""
    part, marks = np.zeros(len(counts)), new_marks(len(labels))
    margin = ROUNDING * count_classes(labels, weights, rows, counts)
    best, best_column, best_cut = _entropy_of_sides(table, part, counts), -1, 0.0
    for column in range(len(columns.values)):
        values, nominal = columns.values[column], columns.n_values[column] > 0
        sort_rows(columns, column, rows, marks, rows)
        start = int64(0)
        while start < len(rows):
            stop = end_of_run(values, rows, start)
            for label in range(len(part) if nominal or start == 0 else 0):
                part[label] = 0
            for row in rows[start:stop]:
                part[labels[row]] += weights[row]
            bits = _entropy_of_sides(table, part, counts)
            if bits < best - margin and (stop < len(rows) or (nominal and start > 0)):
                best, best_column, best_cut = bits, column, values[rows[start]]
                if not nominal:
                    best_cut = midpoint(best_cut, values[rows[stop]])
            start = stop
    return best_column, best_cut


@kernel
def _fit_stump(
    sorted_columns: tuple, table: Floats, labels: Ints, weights: Floats, n_classes: int
) -> tuple[Ints, Ints, Floats, Ints, Floats]:
    columns, rows = Columns(*sorted_columns), rows_in_use(labels, weights)
    counts, store = np.empty(n_classes), new_store(int64(3), int64(3), n_classes)
    column, cut = _best_split(columns, table, labels, weights, rows, counts)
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
    defaults: ClassVar[Params] = {}

    def __init__(self, features: Features, weights: Floats | None = None) -> None:
        super().__init__(features, weights)
        self.weights = np.array(self.weights, dtype=np.float64)
        self._columns = tuple(sort_columns(features))
        self._table = tabulate(len(features))

    def fit(self, labels: Ints, n_classes: int, params: Params, seed: int) -> Trees:
        return self.fit_weighted(labels, self.weights, n_classes, params)

    def fit_weighted(self, labels: Ints, weights: Floats, n_classes: int, params: Params) -> Trees:
        """Fit with these weights in place of the trainer's, as an ensemble's member does."""
        with_defaults(self.defaults, params)
        labels = np.ascontiguousarray(labels, np.int64)
        return Trees(*_fit_stump(self._columns, self._table, labels, weights, n_classes))
