"""StackingC (Seewald 2002) by least squares with no penalty."""

from collections.abc import Callable

import numpy as np
import scipy.linalg
import scipy.optimize

from mcc.common.arrays import Floats
from mcc.stacking.combiners.base import Blend, Validation
from mcc.stacking.combiners.design import LEAST_SPREAD, DistinctColumns


def basic_solution(inputs: Floats, target: Floats) -> Floats:
    """Solve least squares with at most rank(inputs) weights not 0, as Matlab's `mldivide` does."""
    rotated, triangle, order = scipy.linalg.qr_multiply(inputs, target, pivoting=True)
    pivots = np.abs(triangle.diagonal())
    rank = np.count_nonzero(pivots > max(inputs.shape) * np.finfo(float).eps * pivots[0])
    weights = np.zeros(inputs.shape[1])
    weights[order[:rank]] = scipy.linalg.solve_triangular(triangle[:rank, :rank], rotated[:rank])
    return weights


def _linear(columns: DistinctColumns, target: Floats) -> tuple[Floats, float]:
    solution = basic_solution(np.column_stack([np.ones(len(target)), columns.values]), target)
    return columns.given_to_first(solution[1:]), solution[0]


def _nonnegative(columns: DistinctColumns, target: Floats) -> tuple[Floats, float]:
    means = columns.values.mean(axis=0)
    centred = (columns.values - means) * (columns.values.std(axis=0) > LEAST_SPREAD)
    weights, _ = scipy.optimize.nnls(centred, target - target.mean(), maxiter=100 * len(means))
    return columns.shared_evenly(weights), target.mean() - means @ weights


def class_by_class(
    validation: Validation, regress: Callable[[DistinctColumns, Floats], tuple[Floats, float]]
) -> Blend:
    fits = [
        regress(DistinctColumns(validation.probabilities[:, :, label]), target)
        for label, target in enumerate(validation.indicators.T)
    ]
    weights, intercepts = zip(*fits, strict=True)
    return Blend(np.column_stack(weights), np.array(intercepts))


def linear(validation: Validation) -> Blend:
    """The basic solution of Reid (2010), Section 3.3.2."""
    return class_by_class(validation, _linear)


def nonnegative(validation: Validation) -> Blend:
    """Weights of at least 0 and a free intercept, as Reid (2010), Section 3.5, proposes."""
    return class_by_class(validation, _nonnegative)
