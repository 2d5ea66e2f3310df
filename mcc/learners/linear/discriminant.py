"""Linear discriminant analysis, with the covariance shrunk as in scikit-learn."""

import numpy as np
from pydantic import Field

from mcc.common.arrays import Floats, Ints
from mcc.common.settings import Number, Settings
from mcc.data.features import Features
from mcc.learners.base import Model, Params, Trainer
from mcc.learners.batch import LEFT_OUT
from mcc.learners.linear.logistic import Multinomial
from mcc.learners.points import Points


class DiscriminantSettings(Settings):
    """How far the covariance is drawn toward a multiple of the identity."""

    shrinkage: Number = Field(0.05, gt=0, le=1)


def _solve(A: Floats, ridge: float, B: Floats) -> Floats:
    """Return (A'A + ridge I)^-1 B, through the smaller of A'A and AA'."""
    identity = ridge * np.eye(min(A.shape))
    if len(A) >= A.shape[1]:
        return np.linalg.solve(A.T @ A + identity, B)
    return (B - A.T @ np.linalg.solve(A @ A.T + identity, A @ B)) / ridge


class DiscriminantTrainer(Trainer):
    """Linear discriminants on standardised columns, with a shrunk covariance."""

    citation = "Fisher 1936"
    settings_model = DiscriminantSettings
    reads_nominal = uses_seed = False

    @staticmethod
    def microseconds(settings: DiscriminantSettings, n_rows: float, n_columns: int) -> float:
        return 200 + n_rows * n_columns * (50 + min(n_rows, n_columns)) / 10_000

    def __init__(self, features: Features, weights: Floats | None = None) -> None:
        super().__init__(features, weights)
        self._points = Points(features, standardize=True)

    def fit(self, labels: Ints, n_classes: int, params: Params, seed: int) -> Model:
        used, shrinkage = labels != LEFT_OUT, self.settings(params).shrinkage
        X, labels = self._points.coordinates("linear")[used], labels[used]
        shares = self.weights[used, None] / (self.weights[used].sum() or 1)
        priors, means = (
            np.bincount(labels, shares[:, 0], n_classes),
            np.zeros((n_classes, X.shape[1])),
        )
        np.add.at(means, labels, shares * X)
        means /= np.where(priors > 0, priors, 1)[:, None]
        residuals = np.sqrt(shares) * (X - means[labels])
        # The floor serves classes that have no spread at all.
        ridge = max(shrinkage * np.square(residuals).sum() / X.shape[1], 1e-9)
        weights = _solve(np.sqrt(1 - shrinkage) * residuals, ridge, means.T).T
        with np.errstate(divide="ignore"):
            log_priors = np.log(priors if priors.any() else priors + 1)
        return Multinomial(
            self._points.axes["linear"], weights, log_priors - (weights * means).sum(axis=1) / 2
        )
