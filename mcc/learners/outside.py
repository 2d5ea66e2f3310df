"""Any scikit-learn classifier as a learner. It gets one-hot numbers and the labels 0 to K - 1."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from mcc.arrays import Floats, Ints
from mcc.data.features import Features
from mcc.data.onehot import OneHot
from mcc.learners.base import LEFT_OUT, Model, Params, Query, Scores, Trainer
from mcc.learners.calibration import UNCALIBRATED


def weight_argument(estimator: Any) -> str | None:
    """Return the name under which `fit` takes row weights, if it does."""
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        inner = weight_argument(last)
        return inner and f"{name}__{inner}"
    return "sample_weight" if has_fit_parameter(estimator, "sample_weight") else None


@dataclass(frozen=True)
class OutsideModel(Model):
    estimator: Any
    one_hot: OneHot
    present: Ints
    n_classes: int

    def _numbers(self, query: Query) -> Floats:
        # A copy, since an estimator may scale its input in place.
        return query.shared(self.one_hot, lambda: self.one_hot.transform(query.features)).copy()

    def probabilities(self, query: Query) -> Floats:
        numbers = self._numbers(query)
        probabilities = np.zeros((len(numbers), self.n_classes))
        if hasattr(self.estimator, "predict_proba"):
            probabilities[:, self.present] = self.estimator.predict_proba(numbers)
        else:
            predicted = np.ravel(self.estimator.predict(numbers)).astype(np.intp)
            probabilities[np.arange(len(numbers)), self.present[predicted]] = 1.0
        return probabilities

    def scores(self, query: Query) -> Scores:
        if not hasattr(self.estimator, "decision_function"):
            return super().scores(query)
        margins = np.ravel(self.estimator.decision_function(self._numbers(query))).astype(float)
        if hasattr(self.estimator, "predict_proba"):
            return Scores(margins, self.probabilities(query)[:, 1])
        return Scores(margins, UNCALIBRATED(margins))


class OutsideTrainer(Trainer):
    """`params` are the estimator's own, as `set_params` takes them."""

    def __init__(
        self, features: Features, weights: Floats | None = None, *, estimator: Any
    ) -> None:
        super().__init__(features, weights)
        self._estimator = estimator
        self._is_weighted = weights is not None
        self._one_hot = OneHot(features)
        self._numbers = self._one_hot.transform(features)

    def fit(self, labels: Ints, n_classes: int, params: Params, seed: int) -> OutsideModel:
        estimator = clone(self._estimator).set_params(**clone(dict(params), safe=False))
        unseeded = [
            name
            for name, value in estimator.get_params().items()
            if value is None and name.rpartition("__")[2] == "random_state"
        ]
        estimator.set_params(**dict.fromkeys(unseeded, seed))
        used = labels != LEFT_OUT
        present, compact = np.unique(labels[used], return_inverse=True)
        weights = {str(weight_argument(estimator)): self.weights[used]} if self._is_weighted else {}
        estimator.fit(self._numbers[used], compact, **weights)
        return OutsideModel(estimator, self._one_hot, present, n_classes)
