"""Newton steps for the SVM dual. SMO moves two rows at a time, and so needs up to a million steps
where the kernel matrix is nearly singular and C is large; these move all free rows at once."""

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.jit import ALLOCATING, kernel_with
from mcc.learners.linear.cholesky import dot

_RIDGE = 1e-6
"""Relative to the diagonal: a little above the rounding of a float32 kernel."""


@kernel_with(**ALLOCATING)
def _solve_by_cholesky(matrix: Floats, size: int, factor: Floats, vector: Floats) -> None:
    """Overwrite `vector` with the solution. A pivot that rounding has spoilt gets the ridge."""
    for a in range(size):
        for b in range(a):
            factor[a, b] = (matrix[a, b] - dot(factor[a], factor[b], b)) / factor[b, b]
        ridge = _RIDGE * abs(matrix[a, a]) + 1e-30
        factor[a, a] = np.sqrt(abs(matrix[a, a] - dot(factor[a], factor[a], a)) + ridge)
        vector[a] = (vector[a] - dot(factor[a], vector, a)) / factor[a, a]
    for a in range(size - 1, -1, -1):
        vector[a] /= factor[a, a]
        for b in range(a):
            vector[b] -= factor[a, b] * vector[a]


@kernel_with(**ALLOCATING)
def _free_rows(lower: Floats, upper: Floats, beta: Floats) -> Ints:
    rows, count = np.empty(len(beta), np.int64), 0
    for row in range(len(beta)):
        rows[count] = row
        count += lower[row] < beta[row] < upper[row]
    return rows[:count]


@kernel_with(**ALLOCATING)
def newton_steps(
    gram: Floats, residual: Floats, lower: Floats, upper: Floats, beta: Floats, budget: float
) -> bool:
    """Improve the free betas, within about `budget` multiplications; say whether any moved.

    Each step is an exact line search, so the objective never worsens. A row that reaches its
    bound drops out of the next step. Leaves `residual` out of date.
    """
    rows, stride = _free_rows(lower, upper, beta), len(residual)
    count = len(rows)
    if count < 3 or count**3 / 6 > budget:
        return False
    matrices, vectors = np.empty((2, count, count)), np.empty((3, count))
    hessian, factor = matrices[0], matrices[1]
    own_residual, direction, change = vectors[0], vectors[1], vectors[2]
    for a in range(count):
        own_residual[a] = residual[rows[a]]
    while count >= 3 and budget > 0:
        budget -= count**3 / 6 + 10 * count**2
        # The last row takes up the others' moves, which keeps the sum at 0.
        size, last = count - 1, rows[count - 1] * stride
        for a in range(size):
            shift = np.float64(gram[last + rows[size]]) - gram[last + rows[a]]
            for b in range(a + 1):
                hessian[a, b] = shift + gram[rows[a] * stride + rows[b]] - gram[last + rows[b]]
            direction[a] = own_residual[a] - own_residual[size]
        _solve_by_cholesky(hessian, size, factor, direction)
        direction[size] = 0.0
        for a in range(size):
            direction[size] -= direction[a]
        for a in range(count):
            change[a] = 0.0
            for b in range(count):
                change[a] += gram[rows[a] * stride + rows[b]] * direction[b]
        slope, bend = dot(own_residual, direction, count), dot(change, direction, count)
        if not 0 < slope < np.inf:
            break
        step, blocked = (slope / bend if bend > 0 else np.inf), -1
        for a in range(count):
            room = (upper[rows[a]] if direction[a] > 0 else lower[rows[a]]) - beta[rows[a]]
            if direction[a] != 0 and room / direction[a] < step:
                step, blocked = room / direction[a], a
        for a, row in enumerate(rows[:count]):
            beta[row] = min(max(beta[row] + step * direction[a], lower[row]), upper[row])
            own_residual[a] -= step * change[a]
        if blocked < 0:
            break
        beta[rows[blocked]] = (upper if direction[blocked] > 0 else lower)[rows[blocked]]
        count -= 1
        rows[blocked], own_residual[blocked] = rows[count], own_residual[count]
    return True
