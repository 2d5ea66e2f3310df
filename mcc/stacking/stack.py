"""Members fitted to all rows, under a combiner that learned from their out-of-fold predictions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.common.identity import seed_of
from mcc.common.metrics import rectified_brier
from mcc.common.threads import map_in_threads
from mcc.data.folds import Folds
from mcc.learners.base import Model, Params, Query, Trainer
from mcc.learners.learner import Learner
from mcc.learners.outside import OutsideLearner
from mcc.learners.problem import Problem
from mcc.selection.fitting import multiclass_trainer
from mcc.stacking.combiners.base import Blend, Combination, Validation, as_support
from mcc.stacking.combiners.registry import Combiner

_PROBABILITIES_AT_ONCE = 2**22


class FittedMember(NamedTuple):
    """A member's model of all rows, its settings, and its out-of-fold probabilities."""

    model: Model
    params: Params
    out_of_fold: Floats


def _held_out_weights(problem: Problem, folds: Folds) -> Floats:
    """Return the weights of `folds.tested`, scaled to a mean of 1."""
    held = folds.tested
    weights = np.ones(len(held)) if problem.weights is None else problem.weights[held]
    return weights * len(weights) / weights.sum()


def _fit_member(learner: Learner, problem: Problem, folds: Folds, seed: int) -> FittedMember:
    """Of a learner with a search, keep the candidate with the best out-of-fold Brier score."""
    trainer, n_classes = multiclass_trainer(learner, problem), len(problem.counts)
    labels, weights = problem.labels[folds.tested], _held_out_weights(problem, folds)
    best = None
    for params in map(learner.params_of, learner.space.first):
        given = problem.labels, n_classes, params, seed
        out_of_fold = trainer.out_of_fold(*given, folds)
        score = weights @ rectified_brier(labels, labels, out_of_fold)
        if best is None or score > best:
            # Fitted at once, while the trainer still holds this candidate's kernel matrix.
            best, member = score, FittedMember(trainer.fit(*given), params, out_of_fold)
    return member


@dataclass(frozen=True, eq=False)
class Stack(Model):
    """The members' models, their settings, and their fitted combiner."""

    models: list[Model]
    settings: dict[str, Params]
    """By the members' names."""
    combination: Combination
    n_classes: int

    @classmethod
    def fit(
        cls, members: Mapping[str, tuple[Learner, int]], combiner: Combiner, problem: Problem,
        folds: Folds, threads: int,
    ) -> "Stack":  # fmt: skip
        """`members` holds a learner and its seed under each name."""

        def fit_member(member: tuple[Learner, int]) -> FittedMember:
            return _fit_member(member[0], problem, folds, member[1])

        fitted = map_in_threads(fit_member, list(members.values()), threads)
        validation = Validation(
            np.stack([each.out_of_fold for each in fitted], axis=1), problem.labels[folds.tested],
            folds.of_predictions(), problem.random_state, _held_out_weights(problem, folds),
        )  # fmt: skip
        settings = {name: each.params for name, each in zip(members, fitted, strict=True)}
        models = [each.model for each in fitted]
        return cls(models, settings, combiner(validation), len(problem.counts))

    def trimmed(self) -> "Stack":
        """Leave out the members that have no weight, and the record of how it was fitted."""
        if not isinstance(blend := self.combination, Blend):
            return replace(self, settings={})
        is_used = blend.weights.reshape(len(self.models), -1).any(axis=1)
        kept = np.flatnonzero(is_used).tolist() or [0]
        blend = replace(blend, weights=blend.weights[kept], info={})
        return Stack([self.models[place] for place in kept], {}, blend, self.n_classes)

    def probabilities(self, query: Query) -> Floats:
        step, blocks = max(_PROBABILITIES_AT_ONCE // (len(self.models) * self.n_classes), 1), []
        for start in range(0, len(query.features), step):
            block = Query(query.features.take(slice(start, start + step)))
            by_member = np.stack([model.probabilities(block) for model in self.models], axis=1)
            blocks.append(as_support(self.combination.scores(by_member)))
        support = np.concatenate(blocks)
        return support / support.sum(axis=1, keepdims=True)


class _StackTrainer(Trainer):
    """Fits a user's stack to the whole problem."""

    uses_seed = False

    def __init__(self, learner: "StackLearner", problem: Problem, threads: int) -> None:
        super().__init__(problem.features)
        self._learner, self._problem, self.threads = learner, problem, threads

    def fit(self, labels: Ints, n_classes: int, params: Params, seed: int) -> Stack:
        problem, seed = self._problem, self._problem.random_state
        members = {
            str(place): (
                each,
                seed_of(seed, place) if isinstance(each, OutsideLearner) else each.seed,
            )
            for place, each in enumerate(self._learner.members)
        }
        folds = problem.splitter.folds(problem.labels, seed)
        return Stack.fit(members, self._learner.combiner, problem, folds, self.threads)


@dataclass(frozen=True, kw_only=True)
class StackLearner(Learner):
    """Several learners and a combiner, as one learner for `Method.alone`."""

    members: Sequence[Learner]
    combiner: Combiner
    trainer: type[Trainer] = _StackTrainer

    @property
    def reads_table(self) -> bool:
        return any(each.reads_table for each in self.members)

    def bind(self, problem: Problem, threads: int = 1) -> Trainer:
        return _StackTrainer(self, problem, threads)
