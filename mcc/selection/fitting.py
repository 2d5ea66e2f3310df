"""The one function that fits a method. The runner, every estimator and `mcc fit` call it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.common.limits import block_bytes
from mcc.learners.base import Model, Params, Query, Scores, Trainer, for_all_classes
from mcc.learners.code import Code
from mcc.learners.learner import Learner
from mcc.learners.problem import Problem
from mcc.reductions.decoding import FittedDecoder
from mcc.selection.committee import Committees
from mcc.selection.decomposition import Decomposition
from mcc.selection.fit_cache import grouped
from mcc.selection.memo import Memo
from mcc.selection.memory import SCORE_BYTES, check_memory, keeps_test_scores
from mcc.selection.method import Method
from mcc.selection.objective import Objective
from mcc.selection.resources import Resources
from mcc.selection.strategies import Selected, is_oracle, select


@dataclass(frozen=True, eq=False)
class DecodedModel(Model):
    """The models of a method's subproblems, under their decoder."""

    scorer: Committees
    decoder: FittedDecoder
    width: int
    """The number of scores for each row."""

    def probabilities(self, query: Query) -> Floats:
        features, row_bytes = query.features, SCORE_BYTES * max(self.width, 1)
        # Few enough rows for the cache, yet enough to repay a pass over all the models.
        step = max(min(max(2**24 // row_bytes, 64), 2 * block_bytes() // row_bytes), 1)
        blocks = (features.take(slice(at, at + step)) for at in range(0, len(features), step))
        return np.concatenate([self.decoder(self.scorer(x), x)[1] for x in blocks])


@dataclass(frozen=True)
class Tuning:
    """A method's subproblems, and the hyperparameters that its search chose for them."""

    code: Code
    selected: Selected
    candidates: Sequence[tuple[Ints, Sequence[Params]]]
    """Each learner's columns, and what their choices stand for."""
    reduction_params: dict[str, Any]
    """What the reduction's own search chose."""
    reduction_scores: Sequence[tuple[Params, float]]
    """Each setting that it tried, with its validation score."""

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


class FittedMethod(NamedTuple):
    """A model whose most probable class is its prediction, ties included, and its tuning."""

    model: Model
    tuning: Tuning


@dataclass(frozen=True)
class _TestScores(Model):
    """Stands in for a run's models, of which only the scores for its test rows were kept."""

    kept: Scores
    decoder: FittedDecoder

    def probabilities(self, query: Query) -> Floats:
        return self.decoder(self.kept, query.features)[1]


class _Trial(NamedTuple):
    """One setting of the reduction, with the hyperparameters that the strategy chooses under it.

    Trials share the fits of whatever columns their codes have in common.
    """

    settings: Params
    parts: Decomposition
    selected: Selected

    @classmethod
    def of(cls, settings: Params, method: Method, problem: Problem, resources: Resources) -> Self:
        parts = Decomposition(method, problem, resources)
        check_memory(method, parts.code, problem.counts, problem.test and len(problem.test[0]))
        return cls(settings, parts, select(parts))

    def curve(self) -> Floats:
        objective = Objective(self.parts, 0, is_oracle(self.parts.method.selection))
        return objective.of_choices(self.selected.choices)


def fit_method(
    method: Method, problem: Problem, resources: Resources | None = None
) -> FittedMethod:
    """Choose the hyperparameters, fit the subproblems' models, and fit the decoder.

    Methods that are given the same problem and resources share their fits. If the problem has test
    rows, the result is for those alone: where their scores fit in memory, no model is kept.
    """
    resources, n_test = resources or Resources(Memo()), problem.test and len(problem.test[0])
    trials = [_Trial.of(*each, problem, resources) for each in method.candidates]
    tried: list[tuple[Params, float]] = []
    settings, parts, selected = trials[0]
    if method.search is not None:
        curve = np.hstack([trial.curve() for trial in trials])
        best = method.criterion.best(curve)
        settings, parts, selected = trials[best]
        selected.validation = curve[0, best]
        tried = [(trial.settings, score) for trial, score in zip(trials, curve[0], strict=True)]
    code = parts.code
    choices = selected.choices
    candidates = [(columns, cache.learner.space.candidates) for cache, columns, _ in parts.shares]
    model: Model
    if n_test is not None and keeps_test_scores(code, n_test):
        model = _TestScores(parts.test_scores(choices), parts.decoder(choices))
    else:
        model = DecodedModel(parts.committee(choices), parts.decoder(choices), code.width)
    return FittedMethod(model, Tuning(code, selected, candidates, dict(settings), tried))


class _CoupledPairs(Trainer):
    """Gives a two-class learner a multiclass form, for a stack."""

    def __init__(self, learner: Learner, problem: Problem) -> None:
        super().__init__(problem.features, learner.row_weights(problem))
        self._trainer, self.splitter = learner.trainer, problem.splitter

    def fit(self, labels: Ints, n_classes: int, params: Params, seed: int) -> Model:
        problem, present = self.problem_of(labels, seed)
        method = Method.alone(Learner(trainer=self._trainer, params=params))
        return for_all_classes(fit_method(method, problem).model, present, n_classes)


def multiclass_trainer(learner: Learner, problem: Problem) -> Trainer:
    """Bind any learner so that its models give probabilities for all classes, as stacking needs."""
    return learner.bind(problem) if learner.trainer.multiclass else _CoupledPairs(learner, problem)
