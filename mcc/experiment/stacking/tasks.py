"""The work of a stacking experiment, as it is done in a worker."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.common.identity import seed_of
from mcc.config.build import function_or_name
from mcc.config.common import Spec
from mcc.config.user_code import UserCode
from mcc.data.features import Features
from mcc.data.folds import Folds, Split
from mcc.experiment.stacking.members import Member
from mcc.experiment.study import Failure, Finished
from mcc.learners.problem import Problem
from mcc.results.record import Outcome, Record, timing
from mcc.selection.clock import CLOCK
from mcc.stacking.combiners.base import Blend, Validation, decide
from mcc.stacking.combiners.registry import Combiner, make_combiner
from mcc.stacking.library import predict_batch


def build_combiner(spec: Spec, code: UserCode) -> Combiner:
    return make_combiner(function_or_name(spec.kind, code), spec.params)


@dataclass(frozen=True)
class LibraryTask:
    """Fits one batch of a library's models, and predicts the held-out rows."""

    batch: Sequence[Member]
    problem: Problem
    held_out: Features

    def __call__(self, threads: int, code: UserCode) -> Floats:
        seed = seed_of(self.problem.random_state, self.batch[0].batch_key)
        learners = [member.learner(code) for member in self.batch]
        return predict_batch(learners, replace(self.problem, random_state=seed), self.held_out)


@dataclass(frozen=True)
class CombinersTask:
    """Fits combiners to one split of the library's predictions, and tests them."""

    combiners: dict[str, Spec]
    """By method key."""
    predictions: Floats
    """(distinct models, held-out rows, classes)."""
    columns: Ints
    """Each member's place among the models."""
    split: Split
    labels: Ints
    """Of the rows that train the combiners, like `folds`."""
    folds: Folds
    precedence: Floats
    seed: int
    record: Record

    def _by_member(self, rows: Ints) -> Floats:
        return self.predictions.take(rows, axis=1)[self.columns].transpose(1, 0, 2)

    def _outcome(self, combiner: Combiner, validation: Validation, test: Floats) -> Outcome:
        with CLOCK.without_warm_up():
            started, fitted = CLOCK(), combiner(validation)
            with CLOCK.predicting():
                scores = fitted.scores(test)
            info: dict[str, Any] = timing(*(CLOCK() - started))
        errors = scores - np.eye(scores.shape[1])[self.record.labels]
        info["rmse"] = np.sqrt(np.square(errors).mean(axis=0)).tolist()
        outcome = Outcome(*decide(scores, self.precedence), info)
        if isinstance(fitted, Blend):
            outcome.info |= fitted.info
            outcome.arrays = {"weights": fitted.weights, "intercepts": fitted.intercepts}
        return outcome

    def __call__(self, threads: int, code: UserCode) -> Finished:
        known, test = (self._by_member(rows) for rows in self.split)
        validation = Validation(known, self.labels, self.folds, self.seed)
        failures = {}
        for key, spec in self.combiners.items():
            try:
                combiner = build_combiner(spec, code)
                self.record.outcomes[key] = self._outcome(combiner, validation, test)
            except Exception as error:
                failures[key] = Failure.of(error)
        return Finished(self.record, failures)


@dataclass(frozen=True)
class InTurn:
    """The tasks of runs that share a key, whose outcomes go into one record."""

    tasks: Sequence[Callable[..., Finished]]

    def __call__(self, *arguments: object) -> Finished:
        first, *others = (task(*arguments) for task in self.tasks)
        for record, failures in others:
            first.record.outcomes |= record.outcomes
            first.failures.update(failures)
        return first
