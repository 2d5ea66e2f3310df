"""Members fitted to all rows, under a combiner that learned from their out-of-fold predictions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mcc.common.arrays import Floats
from mcc.common.metrics import rectified_brier
from mcc.data.features import Features
from mcc.learners.base import Model, Params, Query
from mcc.learners.learner import Learner
from mcc.learners.problem import Problem
from mcc.selection.fitting import multiclass_trainer
from mcc.stacking.combiners.base import Combination, Validation
from mcc.stacking.combiners.registry import Combiner

_PROBABILITIES_AT_ONCE = 2**22


class FittedMember(NamedTuple):
    """A member's model of all rows, its settings, and its out-of-fold probabilities."""

    model: Model
    params: Params
    out_of_fold: Floats


def _held_out_weights(problem: Problem) -> Floats:
    """Return the weights of the rows that have a fold, scaled to a mean of 1."""
    held = problem.folds >= 0
    weights = np.ones(held.sum()) if problem.weights is None else problem.weights[held]
    return weights * len(weights) / weights.sum()


def fit_member(learner: Learner, problem: Problem, seed: int) -> FittedMember:
    """Of a learner with a search, keep the candidate with the best out-of-fold Brier score."""
    trainer, n_classes = multiclass_trainer(learner, problem), len(problem.counts)
    labels, weights = problem.labels[problem.folds >= 0], _held_out_weights(problem)
    best = None
    for params in map(learner.params_of, learner.space.first):
        given = problem.labels, n_classes, params, seed
        out_of_fold = trainer.out_of_fold(*given, problem.folds)
        score = weights @ rectified_brier(labels, labels, out_of_fold)
        if best is None or score > best:
            # Fitted at once, while the trainer still holds this candidate's kernel matrix.
            best, member = score, FittedMember(trainer.fit(*given), params, out_of_fold)
    return member


@dataclass(frozen=True)
class Stack:
    """The members' models, and their fitted combiner."""

    models: Sequence[Model]
    combination: Combination
    n_classes: int

    @classmethod
    def fit(cls, members: Sequence[FittedMember], combiner: Combiner, problem: Problem) -> "Stack":
        held = problem.folds >= 0
        validation = Validation(
            np.stack([each.out_of_fold for each in members], axis=1), problem.labels[held],
            problem.folds[held], problem.random_state, _held_out_weights(problem),
        )  # fmt: skip
        return cls([each.model for each in members], combiner(validation), len(problem.counts))

    def scores(self, features: Features) -> Floats:
        """Return the combiner's (rows, classes) scores."""
        step, blocks = max(_PROBABILITIES_AT_ONCE // (len(self.models) * self.n_classes), 1), []
        for start in range(0, len(features), step):
            query = Query(features.take(slice(start, start + step)))
            by_member = np.stack([model.probabilities(query) for model in self.models], axis=1)
            blocks.append(self.combination.scores(by_member))
        return np.concatenate(blocks)
