"""The log-linear pool: a weighted geometric mean of the members' probabilities."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from mcc.common.arrays import Floats
from mcc.stacking.combiners.base import Blend, Validation

_FLOOR = 0.01
"""Spread over the classes of every prediction, so that no member's zero is a veto."""


def _logs(probabilities: Floats) -> Floats:
    return np.log(probabilities + _FLOOR / probabilities.shape[2], dtype=np.float64)


class LogLinearPool(Blend):
    """The softmax of an intercept plus a weighted sum of the members' log probabilities."""

    def scores(self, probabilities: Floats) -> Floats:
        return softmax(super().scores(_logs(probabilities)), axis=1)


def log_linear(validation: Validation, penalty: float) -> LogLinearPool:
    """Minimise the summed log loss + penalty |w - 1/M|^2 + |intercepts|^2, with w >= 0.

    The M weights need not add up to 1, so the pool can be surer than its members, or less sure.
    """
    n_rows, n_members, n_classes = validation.probabilities.shape
    logs = _logs(validation.probabilities).transpose(1, 0, 2).reshape(n_members, n_rows * n_classes)
    targets = validation.indicators
    row_weights = (
        np.ones((n_rows, 1)) if validation.weights is None else validation.weights[:, None]
    )
    start = np.repeat([1 / n_members, 0], [n_members, n_classes])
    penalties = np.repeat([penalty, 1], [n_members, n_classes])

    def loss(values: Floats) -> tuple[float, Floats]:
        weights, intercepts = np.split(values, [n_members])
        pooled = log_softmax((weights @ logs).reshape(targets.shape) + intercepts, axis=1)
        errors, pull = row_weights * (np.exp(pooled) - targets), penalties * (values - start)
        gradient = np.concatenate([logs @ errors.ravel(), errors.sum(axis=0)]) + 2 * pull
        return pull @ (values - start) - np.vdot(row_weights * targets, pooled), gradient

    bounds = [(0, np.inf)] * n_members + [(-np.inf, np.inf)] * n_classes
    found = minimize(loss, start, jac=True, bounds=bounds, options={"ftol": 1e-12, "maxiter": 500})
    weights, intercepts = np.split(found.x, [n_members])
    return LogLinearPool(np.repeat(weights[:, None], n_classes, axis=1), intercepts)
