"""Any scikit-learn classifier as a learner. It gets the labels 0 to K - 1."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from mcc.common.arrays import Floats, Ints
from mcc.common.errors import InputError
from mcc.data.scaling import OneHot
from mcc.learners.base import Model, Params, Query, Scores, Trainer
from mcc.learners.batch import LEFT_OUT
from mcc.learners.calibration import calibrated
from mcc.learners.learner import Learner
from mcc.learners.outside_input import Input, input_tags, on_table, takes_table
from mcc.learners.outside_weights import class_settings, recode, weight_arguments, weight_settings
from mcc.learners.problem import Problem


def configured(estimator: Any, params: Params) -> Any:
    """Return an unfitted copy with a search's candidate applied, as GridSearchCV makes it."""
    try:
        copy = clone(estimator)
    except RuntimeError:  # CatBoost copies its lists and dicts, which clone forbids.
        copy = deepcopy(estimator)
    return copy.set_params(**clone(dict(params), safe=False))


def check_reads_rows(estimator: Any) -> None:
    """Refuse a classifier whose X is not a table with a row for each case."""
    first = estimator
    while isinstance(first, Pipeline):
        first = next((step for _, step in first.steps if hasattr(step, "fit")), None)
    name, tags = type(first).__name__, input_tags(first)
    if tags.pairwise:
        raise InputError(
            f"{name} is set to a precomputed kernel or distance, which mcc cannot divide among "
            "subproblems. Give it the features, and the kernel or metric by name or as a function."
        )
    if tags.string and not tags.two_d_array:
        raise InputError(
            f"{name} reads raw text, but mcc gives a learner a table. Put the text in a column, "
            "and pick that with a ColumnTransformer."
        )


@dataclass(frozen=True)
class OutsideModel(Model):
    """A fitted scikit-learn classifier, whose label i stands for `present[i]`."""

    estimator: Any
    one_hot: OneHot | None
    """None if it reads the user's table."""
    present: Ints
    n_classes: int

    def _answer(self, method: Callable[[Any], Any], query: Query) -> Any:
        if (one_hot := self.one_hot) is None:
            return on_table(method, query.features)
        # A copy, since an estimator may scale its input in place.
        return method(query.shared(one_hot, lambda: one_hot.transform(query.features)).copy())

    def probabilities(self, query: Query) -> Floats:
        probabilities = np.zeros((len(query.features), self.n_classes))
        if hasattr(self.estimator, "predict_proba"):
            probabilities[:, self.present] = self._answer(self.estimator.predict_proba, query)
        else:
            predicted = np.ravel(self._answer(self.estimator.predict, query)).astype(np.intp)
            probabilities[np.arange(len(predicted)), self.present[predicted]] = 1.0
        return probabilities

    def scores(self, query: Query) -> Scores:
        if not hasattr(self.estimator, "decision_function"):
            return super().scores(query)
        margins = np.ravel(self._answer(self.estimator.decision_function, query)).astype(float)
        margins = -margins if self.present[0] else margins
        if hasattr(self.estimator, "predict_proba"):
            return Scores(margins, self.probabilities(query)[:, 1])
        return Scores(margins, calibrated(margins, None))


class OutsideTrainer(Trainer):
    """Fits clones of a scikit-learn classifier. `params` are as its `set_params` takes them."""

    reads_nominal = False

    @staticmethod
    def microseconds(settings: Any, n_rows: float, n_columns: int) -> float:
        return 2000 + n_rows * n_columns

    def __init__(self, learner: "OutsideLearner", problem: Problem) -> None:
        super().__init__(problem.features, learner.row_weights(problem))
        self._learner, self._problem = learner, problem
        self._classes = problem.classes or range(len(problem.counts))
        # Without `class_weight`, which each fit takes from its own candidate.
        self._given_weights = Learner.row_weights(learner, problem)
        self._one_hot = problem.one_hot

    @cached_property
    def _numbers(self) -> Floats:
        return self._one_hot.transform(self.features)

    def _seeded(self, params: Params, seed: int) -> Any:
        estimator = configured(self._learner.estimator, params)
        unseeded = [
            name
            for name, value in estimator.get_params().items()
            if value is None and name.rpartition("__")[2] == "random_state"
        ]
        return estimator.set_params(**dict.fromkeys(unseeded, seed))

    def _weigh(self, estimator: Any, rows: Ints, labels: Ints) -> dict[str, Floats]:
        """Recode the estimator's class weights, and return the row weights that `fit` needs."""
        classes = self._problem.labels[rows]
        sides = np.zeros((labels.max() + 1, len(self._classes)), bool)
        sides[labels, classes] = True
        weights = None if self._given_weights is None else self._given_weights[rows]
        purpose = "sample_weight or balanced classes"
        if (of_class := recode(estimator, self._classes, sides)) is not None:
            weights = of_class[classes] * (1 if weights is None else weights)
            purpose = "a class_weight dict, where one side of a subproblem has several classes"
        if weights is None:
            return {}
        return dict.fromkeys(weight_arguments(estimator, purpose), weights)

    def fit(self, labels: Ints, n_classes: int, params: Params, seed: int) -> OutsideModel:
        estimator, rows = self._seeded(params, seed), np.flatnonzero(labels != LEFT_OUT)
        check_reads_rows(estimator)
        present, compact = np.unique(labels[rows], return_inverse=True)
        if len(self._classes) == 2 and len(present) == 2:
            # Keep the user's positive class, which settings such as scale_pos_weight refer to.
            compact[:] = self._problem.labels[rows]
            present[compact] = labels[rows]
        weights = self._weigh(estimator, rows, compact)

        def fit(X: Any) -> None:
            estimator.fit(X, compact, **weights)

        reads_table = takes_table(self._learner.input, estimator)
        # `weights` has each step's own name for them, which routing would refuse.
        with config_context(enable_metadata_routing=False if weights else None):
            on_table(fit, self.features.take(rows)) if reads_table else fit(self._numbers[rows])
        return OutsideModel(estimator, None if reads_table else self._one_hot, present, n_classes)


@dataclass(frozen=True, kw_only=True)
class OutsideLearner(Learner):
    """A scikit-learn classifier, with its search and its calibration."""

    estimator: Any
    input: Input = "auto"
    trainer: type[Trainer] = OutsideTrainer

    @property
    def gives_probabilities(self) -> bool:
        gives_margins = hasattr(self.estimator, "decision_function")
        return hasattr(self.estimator, "predict_proba") or not gives_margins

    @property
    def settings(self) -> None:
        return None

    @property
    def reads_table(self) -> bool:
        return True

    def check_takes_weights(self, purpose: str) -> None:
        weight_arguments(self.estimator, purpose)

    def check(self, candidate: Params) -> None:
        """Only a fit can tell."""

    def row_weights(self, problem: Problem) -> Floats | None:
        """With a fixed `class_weight` dict, which calibration would otherwise undo."""
        weights, classes = super().row_weights(problem), problem.classes
        by_class = class_settings(
            self.estimator.get_params(), classes or range(len(problem.counts))
        )
        for name in weight_settings(self.estimator):
            if name in by_class and not any(name in each for each in self.space.candidates):
                weights = by_class[name][problem.labels] * (1 if weights is None else weights)
        return weights

    def bind(self, problem: Problem, threads: int = 1) -> Trainer:
        return OutsideTrainer(self, problem)
