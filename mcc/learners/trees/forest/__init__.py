"""The random forest (Breiman 2001), as Weka grows it.

Trees are unpruned, a nominal split has a branch for each value, and a node draws further columns
until one has a gain. The forest averages the leaves' class frequencies. Row weights set each
row's chance of being drawn.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal

import numpy as np
from pydantic import Field

from mcc.common.arrays import Floats, Ints
from mcc.common.settings import PositiveCount, Settings
from mcc.common.threads import Once, map_in_threads, thread_shares, using_threads
from mcc.data.features import Features
from mcc.learners.base import EnsembleTrainer, Models, Params
from mcc.learners.batch import LEFT_OUT, Batch, Members
from mcc.learners.trees.columns import rank_columns, sort_columns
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

    @staticmethod
    def model_bytes(settings: ForestSettings, n_rows: Ints, n_rarer: Ints) -> Ints:
        """A test takes 20 bytes, and even on noise a tree has only one for every two rows."""
        return 100 + settings.n_estimators * np.minimum(24 * n_rarer, 12 * n_rows)

    def __init__(self, features: Features, weights: Floats | None = None) -> None:
        super().__init__(features, weights)
        self._tables = {gini: tabulate(len(features), gini) for gini in (False, True)}
        self._shared = Once()

    def _ranked(self) -> tuple[Floats, Ints, Ints]:
        values = np.require(self.features.values, np.float64, ["C", "W"])
        return values, rank_columns(self.features), np.array(self.features.n_values, np.int64)

    def _in_threads(self, kernel: Callable[..., tuple], params: Params, seeds: Any) -> Trees:
        """Give a kernel its last arguments. The trees of a lone forest are shared among threads."""
        settings, (n_rows, n_columns) = self.settings(params), self.features.values.shape
        n_tried = settings.columns_to_try(n_columns)
        microseconds = self.microseconds(settings, n_rows, n_columns) if np.size(seeds) == 1 else 0
        parts = map_in_threads(
            lambda trees: Trees(*kernel((trees.start, trees.stop), n_tried, seeds)),
            thread_shares(settings.n_estimators, microseconds),
        )
        return Trees.joined(parts)

    def _grow_pairs(self, members: Members, params: Params, seeds: Sequence[int]) -> Trees:
        table = self._tables[gini := self.settings(params).criterion == "gini"]
        with using_threads(self.threads):
            columns = self._shared("sorted", lambda: tuple(sort_columns(self.features)))
            costs = self._shared(("costs", gini), lambda: tabulate_costs(table, gini))
            given = columns, table, gini, costs, tuple(members), self.weights
            kernel = partial(grow_two_class_forests, *given)
            return self._in_threads(kernel, params, np.array(seeds))

    def fit(self, labels: Ints, n_classes: int, params: Params, seed: int) -> Trees:
        if n_classes == 2 and np.count_nonzero(labels != LEFT_OUT) <= MOST_ROWS:
            return self._grow_pairs(Members.of_one(labels), params, [as_seed(seed)])
        table = self._tables[gini := self.settings(params).criterion == "gini"]
        rows = np.array(labels, np.int64), self.weights, n_classes
        with using_threads(self.threads):
            kernel = partial(grow_forest, self._shared("ranked", self._ranked), table, gini, *rows)
            return self._in_threads(kernel, params, as_seed(seed))

    def fit_batch(self, batch: Batch, params: Params) -> Models:
        if not batch.code.is_binary or batch.sizes.max(initial=0) > MOST_ROWS:
            return super().fit_batch(batch, params)
        seeds = [batch.seed_of(place) for place in range(len(batch))]
        return BinaryTrees(self._grow_pairs(batch.members, params, seeds), len(batch))
