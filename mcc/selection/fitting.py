"""The one function that fits a method. The runner and every estimator call it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.common.limits import block_bytes
from mcc.data.features import Features
from mcc.learners.base import Model, Params, Query, Scores, Trainer
from mcc.learners.batch import LEFT_OUT
from mcc.learners.code import Code
from mcc.learners.learner import Learner
from mcc.learners.problem import Problem
from mcc.reductions.decoding import FittedDecoder
from mcc.reductions.training import Scorer
from mcc.reductions.wu_lin_weng import WuLinWeng
from mcc.selection.decomposition import Decomposition
from mcc.selection.fit_cache import grouped
from mcc.selection.memo import Memo
from mcc.selection.memory import SCORE_BYTES, check_memory, keeps_test_scores
from mcc.selection.method import Method
from mcc.selection.strategies import Selected, select


@dataclass(frozen=True)
class FittedMethod:
    """The binary models of a method, their decoder, and what the search chose."""

    scorer: Scorer | Scores
    """The models or, in a run, only their scores for its test rows."""
    decoder: FittedDecoder
    code: Code
    selected: Selected
    candidates: Sequence[tuple[Ints, Sequence[Params]]]
    """Each learner's columns, and what their choices stand for."""

    def predict(self, features: Features) -> tuple[Ints, Floats]:
        """Return each row's class, and (rows, classes) probabilities."""
        if isinstance(self.scorer, Scores):
            return self.decoder(self.scorer, features)
        row_bytes = SCORE_BYTES * max(self.code.width, 1)
        # Few enough rows for the cache, yet enough to repay a pass over all the models.
        step = max(min(max(2**24 // row_bytes, 64), 2 * block_bytes() // row_bytes), 1)
        blocks = (features.take(slice(at, at + step)) for at in range(0, len(features), step))
        predicted, shares = zip(*(self.decoder(self.scorer(x), x) for x in blocks), strict=True)
        return np.concatenate(predicted), np.concatenate(shares)

    def describe(self, classes: Sequence[object]) -> list[dict[str, Any]]:
        """Say which classes each model serves, and which hyperparameters it got."""

        def side(column: int, sign: int) -> list[object]:
            return [classes[c] for c in np.flatnonzero(self.code.column(column) == sign).tolist()]

        choices = self.selected.choices
        return [
            {"positive": side(at, 1), "negative": side(at, -1), "params": {**params[choices[at]]}}
            for columns, params in self.candidates
            for at in columns
        ]

    def tally(self) -> list[dict[str, Any]]:
        """Say how many models got each setting."""
        return [
            {"models": len(its), "params": {**params[choice]}}
            for columns, params in self.candidates
            for choice, its in grouped(self.selected.choices[columns])
        ]


def fit_method(
    method: Method, problem: Problem, memo: Memo | None = None, threads: int = 1
) -> FittedMethod:
    """Choose the hyperparameters, fit the binary models, and fit the decoder.

    Methods that are given the same problem and `memo` share their fits. If the problem has test
    rows, the result is for those alone: where their scores fit in memory, no model is kept.
    """
    parts = Decomposition(method, problem, memo or Memo(), threads)
    code, n_test = parts.code, len(problem.test[0]) if problem.test else None
    check_memory(method, code, problem.counts, n_test)
    selected = select(parts)
    keeps_scores = n_test is not None and keeps_test_scores(code, n_test)
    choices = selected.choices
    scorer = parts.test_scores(choices) if keeps_scores else parts.committee(choices)
    candidates = [(columns, cache.learner.space.candidates) for cache, columns, _ in parts.shares]
    return FittedMethod(scorer, parts.decoder(choices), code, selected, candidates)


@dataclass(frozen=True)
class _MethodModel(Model):
    """A fitted method, which knows only the classes `present`."""

    fitted: FittedMethod
    present: Ints
    n_classes: int

    def probabilities(self, query: Query) -> Floats:
        probabilities = np.zeros((len(query.features), self.n_classes))
        probabilities[:, self.present] = self.fitted.predict(query.features)[1]
        return probabilities


def problem_of(owner: Trainer, labels: Ints, seed: int) -> tuple[Problem, Ints]:
    """Return the rows of a trainer that are not LEFT_OUT, and the labels present among them."""
    used = labels != LEFT_OUT
    present, compact = np.unique(labels[used], return_inverse=True)
    problem = Problem(
        owner.features.take(used),
        compact,
        seed,
        groups=None if owner.groups is None else owner.groups[used],
        weights=owner.weights[used] if owner.is_weighted else None,
    )
    return problem, present


def fit_as_model(method: Method, owner: Trainer, labels: Ints, n_classes: int, seed: int) -> Model:
    """Fit a method to the rows of a trainer, as that trainer's `fit` would."""
    problem, present = problem_of(owner, labels, seed)
    return _MethodModel(fit_method(method, problem), present, n_classes)


class _CoupledPairs(Trainer):
    """Gives a two-class learner a multiclass form: its pairs, calibrated and coupled."""

    def __init__(self, learner: Learner, problem: Problem) -> None:
        super().__init__(problem.features, learner.row_weights(problem))
        self._trainer, self.groups = learner.trainer, problem.groups

    def fit(self, labels: Ints, n_classes: int, params: Params, seed: int) -> Model:
        method = Method(Learner(trainer=self._trainer, params=params), WuLinWeng())
        return fit_as_model(method, self, labels, n_classes, seed)


def multiclass_trainer(learner: Learner, problem: Problem) -> Trainer:
    """Bind any learner so that its models give probabilities for all classes, as stacking needs."""
    return learner.bind(problem) if learner.trainer.multiclass else _CoupledPairs(learner, problem)
