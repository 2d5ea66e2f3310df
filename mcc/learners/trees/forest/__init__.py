"""The random forest (Breiman 2001), as Weka grows it.

Trees are unpruned, a nominal split has a branch for each value, and a node draws further columns
until one has a gain. The forest averages the leaves' class frequencies. Row weights set each
row's chance of being drawn.
"""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import Field

from mcc.common.arrays import Floats, Ints
from mcc.common.settings import PositiveCount, Settings
from mcc.data.features import Features
from mcc.learners.base import EnsembleTrainer, Models, Params
from mcc.learners.batch import Batch, Members
from mcc.learners.trees.columns import sort_columns
from mcc.learners.trees.forest.general import grow_forest
from mcc.learners.trees.forest.nodes import tabulate
from mcc.learners.trees.forest.two_class import MOST_ROWS, grow_two_class_forests, tabulate_costs
from mcc.learners.trees.model import BinaryTrees, Trees
from mcc.learners.trees.sampling import as_seed


class ForestSettings(Settings):
    """The number of trees, and how a node chooses its split."""

    n_estimators: PositiveCount = 100
    max_features: PositiveCount | Literal["sqrt"] | None = Field(
        None, description="a whole number from 1, 'sqrt' or null"
    )
    criterion: Literal["entropy", "gini"] = "entropy"

    def columns_to_try(self, n_columns: int) -> int:
        if self.max_features == "sqrt":
            return max(math.isqrt(n_columns), 1)
        return self.max_features or (n_columns + 1).bit_length()  # floor(log2(d + 1)) + 1


class ForestTrainer(EnsembleTrainer):
    """A random forest of unpruned trees, as in Weka.

    Tree t depends only on the seed and t, so a small forest is a prefix of a larger one.
    """

    citation = "Breiman 2001"
    settings_model = ForestSettings
    in_batches = True

    @staticmethod
    def microseconds(settings: ForestSettings, n_rows: float, n_columns: int) -> float:
        return 50 + settings.n_estimators * n_rows * n_columns**0.5 / 50

    def __init__(self, features: Features, weights: Floats | None = None) -> None:
        super().__init__(features, weights)
        self._columns = tuple(sort_columns(features))
        self._tables = {gini: tabulate(len(features), gini) for gini in (False, True)}
        self._costs: dict[bool, Ints] = {}

    def _given(self, params: Params) -> tuple[tuple[tuple, Ints, bool], tuple[int, int]]:
        """Return the first arguments of either kernel, and the numbers of trees and columns."""
        settings = self.settings(params)
        gini, n_tried = settings.criterion == "gini", settings.columns_to_try(len(self._columns[1]))
        return (self._columns, self._tables[gini], gini), (settings.n_estimators, n_tried)

    def _grow_pairs(self, members: Members, params: Params, seeds: Sequence[int]) -> Trees:
        (columns, table, gini), sizes = self._given(params)
        if gini not in self._costs:
            self._costs[gini] = tabulate_costs(table, gini)
        given = columns, table, gini, self._costs[gini], tuple(members), self.weights
        return Trees(*grow_two_class_forests(*given, *sizes, np.array(seeds)))

    def fit(self, labels: Ints, n_classes: int, params: Params, seed: int) -> Trees:
        if n_classes == 2 and len(labels) < MOST_ROWS:
            return self._grow_pairs(Members.of_one(labels), params, [as_seed(seed)])
        (shared, sizes), rows = self._given(params), (np.array(labels, np.int64), self.weights)
        return Trees(*grow_forest(*shared, *rows, n_classes, *sizes, as_seed(seed)))

    def fit_batch(self, batch: Batch, params: Params) -> Models:
        if not batch.code.is_binary or len(self.features) >= MOST_ROWS:
            return super().fit_batch(batch, params)
        seeds = [batch.seed_of(place) for place in range(len(batch))]
        return BinaryTrees(self._grow_pairs(batch.members, params, seeds), len(batch))
