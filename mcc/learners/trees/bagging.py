"""Bagging (Breiman 1996) of pruned C4.5 trees, whose class frequencies are averaged.

Each bag is as large as the training set. Row weights set each row's chance of being drawn.
"""

from dataclasses import dataclass

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.common.settings import Flag, PositiveCount, Settings
from mcc.common.threads import map_in_threads
from mcc.data.features import Features
from mcc.learners.base import EnsembleTrainer, Model, Params, Query
from mcc.learners.trees.c45 import C45Trainer
from mcc.learners.trees.columns import rows_in_use
from mcc.learners.trees.model import Trees
from mcc.learners.trees.sampling import as_seed, bootstrap


@dataclass(eq=False)
class BaggedTrees(Model):
    """C4.5 trees whose class frequencies are averaged."""

    members: list[Trees]

    def probabilities(self, query: Query) -> Floats:
        sums = self.members[0].no_frequencies(query)
        for member in self.members:
            member.add_frequencies(query, 1.0, sums)
        return sums[0].T / len(self.members)

    def prefix(self, n_estimators: int) -> "BaggedTrees":
        """Return the model that a fit with only this many bags gives."""
        return BaggedTrees(self.members[:n_estimators])


class BaggingSettings(Settings):
    """The number of bags, and how their trees split nominal columns."""

    n_estimators: PositiveCount = 10
    binary_splits: Flag = False


class BaggingTrainer(EnsembleTrainer):
    """The mean of pruned C4.5 trees on bootstrap samples."""

    citation = "Breiman 1996"
    settings_model = BaggingSettings

    def __init__(self, features: Features, weights: Floats | None = None) -> None:
        super().__init__(features, weights)
        self._c45 = C45Trainer(features)

    def fit(self, labels: Ints, n_classes: int, params: Params, seed: int) -> BaggedTrees:
        settings = self.settings(params)
        tree_params = {"binary_splits": settings.binary_splits}
        labels = np.array(labels, np.int64)
        rows = rows_in_use(labels, self.weights)

        def fit_member(member: int) -> Trees:
            times = bootstrap(rows, self.weights, as_seed(seed), member).astype(np.float64)
            return self._c45.fit_weighted(labels, times, n_classes, tree_params)

        return BaggedTrees(map_in_threads(fit_member, range(settings.n_estimators), self.threads))
