"""Logistic regression, with scikit-learn's objective and a free intercept."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import softmax

from mcc.common.arrays import Floats, Ints
from mcc.common.errors import InputError
from mcc.common.limits import fits_in_memory
from mcc.common.settings import Positive, Settings
from mcc.data.features import Features
from mcc.learners.base import Model, Models, Params, Query, Trainer
from mcc.learners.batch import LEFT_OUT, Batch
from mcc.learners.code import bounds_of
from mcc.learners.expansions import Expansions
from mcc.learners.linear.newton import fit_each
from mcc.learners.points import Coordinates, Kernel, Points, Scaling

_MOST_NEWTON_WEIGHTS = 600
"""Past this many weights, a multinomial model's Hessian costs more than L-BFGS's many steps."""
_LARGEST_IN_GRAM = 1e6
"""The square of a larger value swamps the other columns' part in the products of two rows."""
_MOST_PRIMAL_COLUMNS = 2000


class LogisticSettings(Settings):
    """`C` weighs the log loss against half the squared weights."""

    C: Positive = 1.0
    standardize: Scaling = "numbers"


@dataclass(frozen=True)
class Multinomial(Model):
    """One model of all classes."""

    axes: Coordinates
    weights: Floats
    intercepts: Floats

    def probabilities(self, query: Query) -> Floats:
        return softmax(self.axes(query) @ self.weights.T + self.intercepts, axis=1)


class LogisticTrainer(Trainer):
    """Logistic regression with a ridge penalty."""

    citation = "Cox 1958"
    settings_model = LogisticSettings
    reads_nominal = uses_seed = False
    in_batches, search_bytes = True, 8
    fixed = ("standardize",)

    @staticmethod
    def microseconds(settings: LogisticSettings, n_rows: float, n_columns: int) -> float:
        return 5 + n_rows / 2 + n_rows * min(n_rows, n_columns) ** 2 / 2000

    def __init__(
        self, features: Features, weights: Floats | None = None, standardize: Scaling = False
    ) -> None:
        super().__init__(features, weights)
        # A sentinel such as -99999 would drag the mean far from all other rows.
        self._points = Points(features, standardize, np.mean if standardize else np.median)
        self._X = X = self._points.coordinates("linear")
        is_precise = max(X.max(initial=0), -X.min(initial=0)) < _LARGEST_IN_GRAM
        self._most_dual_rows = X.shape[1] if is_precise or X.shape[1] > _MOST_PRIMAL_COLUMNS else 0

    @cached_property
    def _gram(self) -> Floats:
        return self._X @ self._X.T

    def fit_batch(self, batch: Batch, params: Params) -> Models:
        if not batch.code.is_binary:
            return super().fit_batch(batch, params)
        members = (batch if self.weights.all() else batch.without(self.weights == 0)).members
        X, costs = self._X, self.settings(params).C * self.weights
        is_dual = members.sizes <= self._most_dual_rows
        shares_gram = is_dual.any() and fits_in_memory(16 * len(X) ** 2)
        gram = self._gram if shares_gram else np.empty((0, 0))
        bounds = bounds_of(np.where(is_dual, members.sizes, X.shape[1]))
        terms, by = np.empty(bounds[-1], np.int64), np.zeros(bounds[-1])
        biases = fit_each(X, gram, tuple(members), is_dual, costs, bounds, terms, by)
        if not np.isfinite(biases).all():
            raise InputError(
                "Logistic regression did not converge. Standardize the columns, turn sentinels "
                "such as 1e30 into gaps, or lower C."
            )
        return Expansions.of(self._points, Kernel(), bounds, terms, by, biases)

    def fit(self, labels: Ints, n_classes: int, params: Params, seed: int) -> Model:
        """One multinomial model has no subproblems to share work with, so scikit-learn fits it."""
        from sklearn.linear_model import LogisticRegression

        used, X = (labels != LEFT_OUT) & (self.weights > 0), self._X
        present = np.unique(labels[used])
        weights, intercepts = np.zeros((n_classes, X.shape[1])), np.full(n_classes, -np.inf)
        intercepts[present] = 0
        if len(present) > 1:
            solver = "newton-cholesky" if weights.size <= _MOST_NEWTON_WEIGHTS else "lbfgs"
            model = LogisticRegression(C=self.settings(params).C, solver=solver, max_iter=1000)
            model.set_params(tol=1e-8 if solver != "lbfgs" else 1e-5)
            model.fit(X[used], labels[used], sample_weight=self.weights[used])
            fitted = present[-len(model.coef_) :]
            weights[fitted], intercepts[fitted] = model.coef_, model.intercept_
        return Multinomial(self._points.axes["linear"], weights, intercepts)
