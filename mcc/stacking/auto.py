"""The learner `auto`: a log-linear pool of a small, varied library."""

from dataclasses import replace
from typing import Any

import numpy as np

from mcc.common.arrays import Ints
from mcc.common.identity import seed_of
from mcc.common.settings import Flag, Settings
from mcc.data.folds import Folds, Split
from mcc.learners.base import ConstantModel, Model, Params, Trainer, for_all_classes
from mcc.learners.batch import LEFT_OUT
from mcc.learners.boosting.learner import BoostingTrainer
from mcc.learners.problem import Problem
from mcc.stacking import auto_library
from mcc.stacking.combiners.registry import make_combiner
from mcc.stacking.stack import Stack


class AutoSettings(Settings):
    """Without `boosting`, a large table gets what it can of the library for small ones."""

    boosting: Flag = True


def _needed_folds(problem: Problem, enough_rows: float) -> Folds:
    """Test no more folds than the pool needs, and no class that lies within a single one."""
    folds, labels = problem.splitter.folds(problem.labels, problem.seed), problem.labels
    pairs, n_held = [], 0
    for train, test in folds:
        if n_held < enough_rows:
            is_lone = ~np.isin(labels[test], np.delete(labels, test))
            pairs.append(Split(np.union1d(train, test[is_lone]), test[~is_lone]))
        n_held += len(test)
    return Folds([pair for pair in pairs if len(pair.test)], folds.n_rows)


class AutoTrainer(Trainer):
    """A pool of boosting, forests, linear models and kernel machines; needs no settings."""

    citation = "mcc's own recipe"
    settings_model = AutoSettings

    @staticmethod
    def microseconds(settings: AutoSettings, n_rows: float, n_columns: int) -> float:
        svms = n_rows**2 / 3 * (n_rows <= auto_library.MOST_SVM_ROWS)
        if settings.boosting and auto_library.is_built_around_boosting(n_rows, 2):
            boosting = BoostingTrainer.microseconds(BoostingTrainer.settings({}), n_rows, n_columns)
            return 100_000 + boosting + 15 * n_rows * n_columns**0.5 + svms / 10
        ridges = n_rows**3 / 700 * (n_rows <= auto_library.MOST_KERNEL_RIDGE_ROWS)
        # Large tables hold out fewer folds.
        trees = min(n_rows, 5000 + n_rows / 4) * (500 + 120 * min(n_columns, 300) ** 0.5)
        return 100_000 + trees + svms + ridges

    @staticmethod
    def class_factor(settings: AutoSettings, n_classes: int, n_rows: int) -> float:
        if settings.boosting and auto_library.is_built_around_boosting(n_rows, n_classes):
            return max(n_classes / 3, 1)
        return 1 + min(n_classes, 100) / 40

    @staticmethod
    def model_bytes(settings: AutoSettings, n_rows: Ints, n_rarer: Ints) -> Ints:
        """Mostly the forests'."""
        return 10**6 + 24 * (40 if settings.boosting else 200) * n_rarer

    def fit(self, labels: Ints, n_classes: int, params: Params, seed: int) -> Model:
        problem, present = self.problem_of(np.where(self.weights > 0, labels, LEFT_OUT), seed)
        if len(present) < 2:
            known = np.isin(np.arange(n_classes), present) | (len(present) == 0)
            return ConstantModel(tuple(known / known.sum()))
        recipe = auto_library.recipe(problem, self.settings(params).boosting)
        members = {name: (each, seed_of(seed, name)) for name, each in recipe.members.items()}
        folds = _needed_folds(problem, recipe.enough_held_out_rows)
        pool = make_combiner("log-linear", {})
        stack = Stack.fit(members, pool, problem, folds, self.threads, recipe.least_share)
        if problem.splitter.times is not None:
            # Intercepts fit how the classes' shares changed in the past, which does not go on.
            blend: Any = stack.combination
            stack = replace(stack, combination=replace(blend, intercepts=0 * blend.intercepts))
        return for_all_classes(stack, present, n_classes)
