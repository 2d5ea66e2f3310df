"""The SVM dual, by SMO with second-order working-set selection (Fan, Chen & Lin 2005).

The unknowns are beta_i = y_i alpha_i, between `lower` and `upper` and summing to 0; a row with
both bounds 0 is left out. The decision value is sum_i beta_i k(x_i, x) + bias, and a row's
residual is y less that sum. Adding a constant to the kernel changes nothing.

`gram` is flat float32, a row of `padded(n)` finite values for each of the n rows; `diagonal` is
float32 of that padded length; `signs`, the bounds and `beta` are float64 of length n.
"""

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.jit import ALLOCATING, INLINED, kernel, kernel_with
from mcc.learners.lanes import (
    padded,
)
from mcc.learners.svm.smo_newton import newton_steps
from mcc.learners.svm.smo_steps import Scratch, iterate, iterate_shrunk, make_scratch, refresh

TOLERANCE = 1e-3
FINEST_TOLERANCE = 2e-6
"""A little above what float32 residuals near 1 can resolve."""


@kernel_with(**INLINED)
def _extremes(residual: Floats, lower: Floats, upper: Floats, beta: Floats) -> tuple[float, float]:
    """Return the highest residual of a beta that may rise, and the lowest that may fall."""
    top, bottom = -np.inf, np.inf
    for row in range(len(beta)):
        top = max(top, residual[row] if beta[row] < upper[row] else -np.inf)
        bottom = min(bottom, residual[row] if beta[row] > lower[row] else np.inf)
    return top, bottom


@kernel_with(**ALLOCATING)
def _movable_rows(residual: Floats, lower: Floats, upper: Floats, beta: Floats) -> Ints:
    """Return the rows that are part of some violating pair: the rest can be shrunk away."""
    top, bottom = _extremes(residual, lower, upper, beta)
    rows, count = np.empty(len(beta), np.int64), 0
    for row in range(len(beta)):
        rows[count] = row
        rises = beta[row] < upper[row] and residual[row] >= bottom
        count += rises or (beta[row] > lower[row] and residual[row] <= top)
    return rows[:count]


@kernel_with(**INLINED)
def _bias(residual: Floats, lower: Floats, upper: Floats, beta: Floats) -> float:
    total, n_free = 0.0, 0
    for row in range(len(beta)):
        if lower[row] < beta[row] < upper[row]:
            total += residual[row]
            n_free += 1
    if n_free:
        return total / n_free
    top, bottom = _extremes(residual, lower, upper, beta)
    if np.isfinite(top) and np.isfinite(bottom):
        return (top + bottom) / 2
    # Rows of one label predict that label, and no rows predict nothing.
    return np.isfinite(top) * 1.0 - np.isfinite(bottom) * 1.0


@kernel_with(**INLINED)
def _spell(n_rows: int) -> int:
    return max(n_rows, 64)


@kernel_with(**ALLOCATING)
def _grind(
    scratch: Scratch,
    gram: Floats,
    diagonal: Floats,
    signs: Floats,
    lower: Floats,
    upper: Floats,
    beta: Floats,
    tolerance: float,
    most_steps: int,
) -> int:
    """Alternate long spells on the few rows that can still move with short ones on all."""
    residual, taken, spell = scratch[0][: len(diagonal)], 0, _spell(len(beta))
    while taken < most_steps:
        # Newton's share is about the time that SMO has taken so far.
        if newton_steps(gram, residual, lower, upper, beta, 100.0 * (taken + spell)):
            refresh(scratch[3], residual, gram, signs, beta)
        rows = _movable_rows(residual, lower, upper, beta)
        if len(rows) and 3 * padded(len(rows)) <= 2 * len(residual):
            most = min(4 * spell, most_steps)
            taken += iterate_shrunk(
                scratch, gram, diagonal, residual, lower, upper, beta, rows, tolerance, most
            )
            refresh(scratch[3], residual, gram, signs, beta)
        steps = iterate(scratch, gram, diagonal, residual, lower, upper, beta, tolerance, spell)
        taken += steps
        if steps < spell:
            break
    return taken


@kernel_with(**INLINED)
def _finer_tolerance(
    residual: Floats, signs: Floats, lower: Floats, upper: Floats, tolerance: float
) -> float:
    """Where the decision values span less than 1, shrink the tolerance with them.

    A calibrator stretches such values, and would stretch the solver's error too.
    """
    lowest, highest = np.inf, -np.inf
    for row in range(len(signs)):
        if lower[row] < upper[row]:
            fitted = signs[row] - residual[row]
            lowest, highest = min(lowest, fitted), max(highest, fitted)
    if tolerance / 10 < highest - lowest < 1:
        return max(tolerance * (highest - lowest), FINEST_TOLERANCE)
    return tolerance


@kernel_with(**INLINED)
def solve_in(
    scratch: Scratch,
    gram: Floats,
    diagonal: Floats,
    signs: Floats,
    lower: Floats,
    upper: Floats,
    beta: Floats,
    tolerance: float,
    most_steps: int,
) -> tuple[float, int]:
    """`solve`, in working space from `make_scratch`."""
    residual, taken, spell = scratch[0][: len(diagonal)], 0, _spell(len(beta))
    refresh(scratch[3], residual, gram, signs, beta)
    for _ in range(2):
        steps = iterate(scratch, gram, diagonal, residual, lower, upper, beta, tolerance, spell)
        taken += steps
        if steps == spell:
            most = most_steps - taken
            taken += _grind(scratch, gram, diagonal, signs, lower, upper, beta, tolerance, most)
        finer = _finer_tolerance(residual, signs, lower, upper, tolerance)
        if finer >= tolerance:
            break
        tolerance = finer
    return _bias(residual, lower, upper, beta), taken


@kernel
def solve(
    gram: Floats,
    diagonal: Floats,
    signs: Floats,
    lower: Floats,
    upper: Floats,
    beta: Floats,
    tolerance: float,
    most_steps: int,
) -> tuple[float, int]:
    """Optimise `beta` in place from any feasible start, and return the bias and the steps taken.

    The steps reach `most_steps` only if the solver stopped short of the tolerance.
    """
    scratch = make_scratch(len(beta))
    return solve_in(scratch, gram, diagonal, signs, lower, upper, beta, tolerance, most_steps)
