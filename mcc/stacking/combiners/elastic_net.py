"""The lasso and the elastic net (Zou & Hastie 2005), by an active-set method.

Members of a library can be correlated to five digits, where coordinate descent crawls. Here the
weights in use are solved for exactly, through a Cholesky factor that is updated as columns enter
and leave, so the work depends on the number of such changes and not on the correlations.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.common.errors import notice
from mcc.jit import ALLOCATING, INLINED, kernel, kernel_with
from mcc.stacking.combiners.design import Design

PENALTIES = tuple(float(f"{10 ** (-step / 8):.3g}") for step in range(41))
"""From 1 down to 0.00001. The lasso keeps no member above 0.5."""

JITTER = 1e-10
"""A ridge that keeps the factor regular when a column in use depends on the others."""
GRADIENT_TOLERANCE = 1e-9
CHANGES_PER_COLUMN = 50
"""The cap on columns entering and leaving, for one penalty."""


@kernel_with(**INLINED, fastmath={"reassoc", "contract"})
def _dot(left: Floats, right: Floats, length: int) -> float:
    total = 0.0
    for index in range(length):
        total += left[index] * right[index]
    return total


@kernel_with(**ALLOCATING)
def _subtract_multiple(vector: Floats, multiple: float, other: Floats, length: int) -> None:
    for index in range(length):
        vector[index] -= multiple * other[index]


@kernel_with(**ALLOCATING)
def _append(factor: Floats, gram: Floats, ridge: Floats, active: Ints, size: int) -> None:
    """Extend the lower triangular factor of the first `size` active columns by the next one."""
    column, row = active[size], factor[size]
    for place in range(size):
        known = _dot(factor[place], row, place)
        row[place] = (gram[column, active[place]] - known) / factor[place, place]
    row[size] = np.sqrt(max(gram[column, column] - _dot(row, row, size) + ridge[column], JITTER))


@kernel_with(**ALLOCATING)
def _remove(factor: Floats, active: Ints, size: int, leaving: int) -> None:
    """Delete a row of the factor, and restore its triangle by Givens rotations."""
    for place in range(leaving, size - 1):
        active[place] = active[place + 1]
        for index in range(place + 2):
            factor[place, index] = factor[place + 1, index]
    for place in range(leaving, size - 1):
        length = np.hypot(factor[place, place], factor[place, place + 1])
        cosine, sine = factor[place, place] / length, factor[place, place + 1] / length
        for below in range(place, size - 1):
            left, right = factor[below, place], factor[below, place + 1]
            factor[below, place] = cosine * left + sine * right
            factor[below, place + 1] = cosine * right - sine * left


@kernel_with(**ALLOCATING)
def _solve_in_place(factor: Floats, vector: Floats, size: int) -> None:
    for place in range(size):
        vector[place] = (vector[place] - _dot(factor[place], vector, place)) / factor[place, place]
    for place in range(size - 1, -1, -1):
        vector[place] /= factor[place, place]
        _subtract_multiple(vector, vector[place], factor[place], place)


@kernel_with(**ALLOCATING)
def _advance(weights: Floats, signs: Floats, active: Ints, goal: Floats, size: int) -> int:
    """Move towards `goal` until a weight reaches 0. Return that weight's place, or -1."""
    step, leaving = 1.0, -1
    for place in range(size):
        weight = weights[active[place]]
        if goal[place] * signs[active[place]] < 0 and weight / (weight - goal[place]) <= step:
            step, leaving = weight / (weight - goal[place]), place
    for place in range(size):
        weights[active[place]] += step * (goal[place] - weights[active[place]])
    return leaving


@kernel_with(**ALLOCATING)
def _steepest_unused(slopes: Floats, signs: Floats, threshold: float) -> int:
    steepest = -1
    for column in range(len(slopes)):
        if signs[column] == 0 and abs(slopes[column]) > threshold:
            steepest, threshold = column, abs(slopes[column])
    return steepest


@kernel
def _minimise(
    gram: Floats, covariances: Floats, lasso: float, ridge: Floats, weights: Floats, factor: Floats
) -> bool:
    """Minimise w'(gram + diag(ridge))w / 2 - covariances'w + lasso |w|, starting at `weights`."""
    n_columns, size = len(weights), 0
    active = np.zeros(n_columns, np.int64)
    signs, goal = np.zeros(n_columns), np.zeros(n_columns)
    for column in range(n_columns):
        if weights[column] != 0:
            active[size], signs[column] = column, np.sign(weights[column])
            _append(factor, gram, ridge, active, size)
            size += 1
    for _ in range(CHANGES_PER_COLUMN * n_columns):
        for place in range(size):
            goal[place] = covariances[active[place]] - lasso * signs[active[place]]
        _solve_in_place(factor, goal, size)
        leaving = _advance(weights, signs, active, goal, size)
        if leaving >= 0:
            weights[active[leaving]] = signs[active[leaving]] = 0.0
            _remove(factor, active, size, leaving)
            size -= 1
            continue
        slopes = covariances.copy()
        for place in range(size):
            _subtract_multiple(slopes, weights[active[place]], gram[active[place]], n_columns)
        entering = _steepest_unused(slopes, signs, lasso + GRADIENT_TOLERANCE)
        if entering < 0:
            return True
        active[size], signs[entering] = entering, np.sign(slopes[entering])
        _append(factor, gram, ridge, active, size)
        size += 1
    return False


def elastic_net_path(
    design: Design, target: Floats, penalties: Sequence[float], alpha: float
) -> Iterator[Floats]:
    """Yield the weights for each penalty, strongest first, each starting from the last.

    `target` is centred. The objective is glmnet's, on standardised columns Z of n rows:
    |target - Z w|^2 / 2n + penalty (alpha |w|_1 + (1 - alpha) |w|^2 / 2).
    """
    gram = design.gram / len(target)
    covariances = target @ design.values / len(target)
    weights, factor = np.zeros(len(gram)), np.empty_like(gram)
    for penalty in penalties:
        ridge = penalty * (1 - alpha) / design.copies + JITTER
        if not _minimise(gram, covariances, float(penalty * alpha), ridge, weights, factor):
            notice(
                "A lasso or elastic net stopped at its iteration cap, so its weights are "
                "approximate. A larger penalty converges sooner."
            )
        yield weights.copy()
