"""Whole recipes for small tables. docs/beyond.md says how they were chosen."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.common.identity import seed_of
from mcc.common.metrics import METRICS
from mcc.common.settings import Settings
from mcc.data.split import inner_folds
from mcc.learners.base import ConstantModel, Model, Params, Query, Trainer
from mcc.learners.batch import LEFT_OUT
from mcc.learners.learner import Learner
from mcc.learners.problem import Problem
from mcc.learners.space import make_space
from mcc.learners.svm.learner import SVMTrainer
from mcc.learners.trees.forest import ForestTrainer
from mcc.reductions.output_codes import OneAgainstAll
from mcc.reductions.wu_lin_weng import WuLinWeng
from mcc.selection.criterion import Criterion
from mcc.selection.fitting import fit_as_model, problem_of
from mcc.selection.method import Method
from mcc.stacking import auto_library
from mcc.stacking.combiners.base import Blend
from mcc.stacking.combiners.registry import make_combiner
from mcc.stacking.stack import Stack, fit_member

_SVM_GRID = make_space({"C": [1, 8, 64, 512], "gamma": [2**-9, 2**-7, 2**-5, 2**-3, 2**-1]})
_SVM = Learner(trainer=SVMTrainer, params={"standardize": True}, space=_SVM_GRID)
_AVERAGED = {
    "one-against-all forests": Method(Learner(trainer=ForestTrainer), OneAgainstAll()),
    "tuned svm": Method(_SVM, WuLinWeng(), "shared", Criterion(METRICS["rectified_brier"])),
}
_FOLDS = 5
_ENOUGH_HELD_OUT_ROWS = 3000


class AutoSettings(Settings):
    """The log-linear `pool` of a small library, or version 1.0's `average` of two models."""

    recipe: Literal["pool", "average"] = "pool"


class Member(NamedTuple):
    """What a fitted recipe shows of one of its models."""

    name: str
    weight: float
    params: Params


@dataclass(frozen=True)
class _Average(Model):
    """The mean of several models' probabilities."""

    members: list[Member]
    models: list[Model]

    def probabilities(self, query: Query) -> Floats:
        return np.mean([model.probabilities(query) for model in self.models], axis=0)


@dataclass(frozen=True)
class _Pool(Model):
    """A stack that knows only the classes `present`."""

    members: list[Member]
    stack: Stack
    present: Ints
    n_classes: int

    def probabilities(self, query: Query) -> Floats:
        probabilities = np.zeros((len(query.features), self.n_classes))
        probabilities[:, self.present] = self.stack.scores(query.features)
        return probabilities


def _with_folds(problem: Problem) -> Problem:
    """Hold out no more folds than the pool needs, and no class that would leave training whole."""
    folds = inner_folds(problem.labels, _FOLDS, problem.seed, problem.groups)
    sizes = np.bincount(folds)
    is_spare = np.cumsum(sizes) - sizes >= _ENOUGH_HELD_OUT_ROWS
    is_lone = replace(problem, cv=folds).lone_folds >= 0
    return replace(problem, cv=np.where(is_spare[folds] | is_lone[problem.labels], -1, folds))


class AutoTrainer(Trainer):
    """A pool of forests, discriminants and kernel machines; needs no settings."""

    citation = "mcc's own recipe"
    settings_model = AutoSettings

    @staticmethod
    def microseconds(settings: AutoSettings, n_rows: float, n_columns: int) -> float:
        if settings.recipe == "average":
            return 20_000 + n_rows**2 / 2
        svms = n_rows**2 / 3 * (n_rows <= auto_library.MOST_SVM_ROWS)
        ridges = n_rows**3 / 700 * (n_rows <= auto_library.MOST_KERNEL_RIDGE_ROWS)
        # Large tables hold out fewer folds.
        trees = min(n_rows, 5000 + n_rows / 4) * (500 + 120 * min(n_columns, 300) ** 0.5)
        return 100_000 + trees + svms + ridges

    @staticmethod
    def class_factor(settings: AutoSettings, n_classes: int) -> float:
        return 1 + min(n_classes, 100) / 40

    def fit(self, labels: Ints, n_classes: int, params: Params, seed: int) -> Model:
        if self.settings(params).recipe == "pool":
            return self._fit_pool(np.where(self.weights > 0, labels, LEFT_OUT), n_classes, seed)
        models = [fit_as_model(each, self, labels, n_classes, seed) for each in _AVERAGED.values()]
        return _Average([Member(name, 0.5, {}) for name in _AVERAGED], models)

    def _fit_pool(self, labels: Ints, n_classes: int, seed: int) -> Model:
        problem, present = problem_of(self, labels, seed)
        if len(present) < 2:
            known = np.isin(np.arange(n_classes), present) | (len(present) == 0)
            return ConstantModel(tuple(known / known.sum()))
        problem = _with_folds(problem)
        fitted = {
            name: fit_member(learner, problem, seed_of(seed, name))
            for name, learner in auto_library.members(problem.features, len(present))
        }
        stack = Stack.fit(list(fitted.values()), make_combiner("log-linear", {}), problem)
        assert isinstance(stack.combination, Blend)
        weights = stack.combination.weights[:, 0].tolist()
        members = list(map(Member, fitted, weights, (each.params for each in fitted.values())))
        return _Pool(members, stack, present, n_classes)
