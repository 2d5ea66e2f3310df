"""AdaBoost.M1 by reweighting (Freund & Schapire 1996), over C4.5 or stumps.

Boosting stops at a member with no errors, or with half the weight or more wrong, and keeps that
member only if it is the first. The paper defines no probabilities. Here they are the softmax of
the summed votes log((1 - e) / e), which for two classes is the logistic link of Friedman, Hastie
& Tibshirani (2000). A lone member gives its own frequencies.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.common.settings import Flag, PositiveCount, Settings
from mcc.learners.base import EnsembleTrainer, Model, Params, Query
from mcc.learners.trees.c45 import C45Trainer
from mcc.learners.trees.model import Trees
from mcc.learners.trees.stump import StumpTrainer

CHANCE = 0.5 - 1e-9
"""Reweighting leaves the last member's error at exactly 1/2, which rounding must not hide."""


@dataclass(eq=False)
class BoostedTrees(Model):
    """Trees that each vote for one class, with a weight."""

    first: Trees
    members: list[Trees]
    """With each leaf certain of its majority class."""
    votes: list[float]

    def probabilities(self, query: Query) -> Floats:
        if len(self.members) < 2:
            return self.first.probabilities(query)
        sums = self.first.no_frequencies(query)
        for member, vote in zip(self.members, self.votes, strict=True):
            member.add_frequencies(query, vote, sums)
        sums = np.ascontiguousarray(sums[0].T)
        odds = np.exp(sums - sums.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def prefix(self, n_estimators: int) -> "BoostedTrees":
        """Return the model that a fit with only this many rounds gives."""
        return replace(self, members=self.members[:n_estimators], votes=self.votes[:n_estimators])


class AdaBoostSettings(Settings):
    """The rounds of boosting and the learner that they boost."""

    n_estimators: PositiveCount = 10
    base: Literal["c45", "stump"] = "c45"
    binary_splits: Flag = False


class AdaBoostTrainer(EnsembleTrainer):
    """AdaBoost.M1 by reweighting, over C4.5 trees or stumps."""

    citation = "Freund & Schapire 1996"
    settings_model = AdaBoostSettings
    uses_seed, counts_weights = False, True

    @staticmethod
    def without_effect(settings: AdaBoostSettings) -> Sequence[str]:
        return ("binary_splits",) if settings.base == "stump" else ()

    @cached_property
    def _c45(self) -> C45Trainer:
        return C45Trainer(self.features)

    @cached_property
    def _stump(self) -> StumpTrainer:
        return StumpTrainer(self.features)

    def fit(self, labels: Ints, n_classes: int, params: Params, seed: int) -> BoostedTrees:
        settings = self.settings(params)
        base: C45Trainer | StumpTrainer
        if settings.base == "c45":
            base, base_params = self._c45, {"binary_splits": settings.binary_splits}
        else:
            base, base_params = self._stump, {}
        weights = np.array(self.weights, dtype=np.float64)
        rows = np.flatnonzero((labels >= 0) & (weights > 0))
        training, total = Query(self.features.take(rows)), weights[rows].sum()
        tree = base.fit_weighted(labels, weights, n_classes, base_params)
        model = BoostedTrees(tree, [], [])
        while len(rows):
            member = tree.with_certain_leaves()
            wrong = member.probabilities(training)[np.arange(len(rows)), labels[rows]] == 0
            error = float(weights[rows[wrong]].sum() / total)
            if not 0 < error < CHANCE:
                break
            model.members.append(member)
            model.votes.append(math.log1p(-error) - math.log(error))
            if len(model.members) == settings.n_estimators:
                break
            # The total stays as it was, since C4.5 reads weight as a number of rows.
            weights[rows] /= np.where(wrong, 2 * error, 2 * (1 - error))
            weights[rows] *= total / weights[rows].sum()
            tree = base.fit_weighted(labels, weights, n_classes, base_params)
        return model
