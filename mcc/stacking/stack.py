"""Members fitted to all rows, under a combiner that learned from their out-of-fold predictions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.common.identity import seed_of
from mcc.common.metrics import rectified_brier
from mcc.common.threads import map_in_threads
from mcc.data.folds import Folds
from mcc.learners.base import Model, Params, Query, Trainer
from mcc.learners.boosting.learner import BoostingTrainer
from mcc.learners.learner import Learner
from mcc.learners.outside import OutsideLearner
from mcc.learners.problem import Problem
from mcc.selection.fitting import multiclass_trainer
from mcc.stacking.combiners.base import Blend, Combination, Validation, as_support
from mcc.stacking.combiners.registry import Combiner

_PROBABILITIES_AT_ONCE = 2**22
_MANY_ROWS = 6000

Member = tuple[Learner, int]
"""A learner and its seed."""


class _Validated(NamedTuple):
    """A member's chosen settings, and its out-of-fold probabilities under them."""

    params: Params
    out_of_fold: Floats


def _held_out_weights(problem: Problem, folds: Folds) -> Floats:
    """Return the weights of `folds.tested`, scaled to a mean of 1."""
    held = folds.tested
    weights = np.ones(len(held)) if problem.weights is None else problem.weights[held]
    return weights * len(weights) / weights.sum()


def _validated(trainer: Trainer, member: Member, problem: Problem, folds: Folds) -> _Validated:
    """Of a learner with a search, keep the candidate with the best out-of-fold Brier score."""
    (learner, seed), n_classes = member, len(problem.counts)
    labels, weights = problem.labels[folds.tested], _held_out_weights(problem, folds)

    def tried(params: Params) -> _Validated:
        if isinstance(trainer, BoostingTrainer) and trainer.settings(params).patience:
            return _Validated(*trainer.stopped_on(problem.labels, params, seed, folds))
        return _Validated(
            params, trainer.out_of_fold(problem.labels, n_classes, params, seed, folds)
        )

    each = map(tried, map(learner.params_of, learner.space.first))
    return max(each, key=lambda it: weights @ rectified_brier(labels, labels, it.out_of_fold))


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
        cls, members: Mapping[str, Member], combiner: Combiner, problem: Problem, folds: Folds,
        threads: int, least_share: float = 0,
    ) -> "Stack":  # fmt: skip
        """A member with under `least_share` of a blend's weight is never fitted to all rows."""
        n_classes = len(problem.counts)
        # On many rows one member takes most of the time, so each in turn gets all the threads.
        at_once = threads if len(problem.labels) < _MANY_ROWS else 1

        def trainer_of(name: str) -> Trainer:
            trainer = multiclass_trainer(members[name][0], problem)
            trainer.threads = threads
            return trainer

        def validate(name: str) -> _Validated:
            return _validated(trainer_of(name), members[name], problem, folds)

        def fit(name: str) -> Model:
            params, seed = validated[name].params, members[name][1]
            return trainer_of(name).fit(problem.labels, n_classes, params, seed)

        def combined(names: Sequence[str]) -> Any:
            held_out = np.stack([validated[name].out_of_fold for name in names], axis=1)
            labels, weights = problem.labels[folds.tested], _held_out_weights(problem, folds)
            inner = folds.of_predictions()
            return combiner(Validation(held_out, labels, inner, problem.random_state, weights))

        names = list(members)
        validated = dict(zip(names, map_in_threads(validate, names, at_once), strict=True))
        if least_share:
            weights = combined(names).weights.sum(axis=1)
            names = list(compress(names, weights >= least_share * weights.sum()))
        settings = {name: validated[name].params for name in names}
        return cls(map_in_threads(fit, names, at_once), settings, combined(names), n_classes)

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
