"""The SVM dual, by SMO with second-order working-set selection (Fan, Chen & Lin 2005).

The unknowns are beta_i = y_i alpha_i, between `lower` and `upper` and summing to 0; a row with
both bounds 0 is left out. The decision value is sum_i beta_i k(x_i, x) + bias, and a row's
residual is y less that sum. Adding a constant to the kernel changes nothing.

`gram` is flat float32, a row of `padded(n)` finite values for each of the n rows; `diagonal` is
float32 of that padded length; `signs`, the bounds and `beta` are float64 of length n.
"""

import numpy as np

from mcc.arrays import Floats, Ints
from mcc.jit import kernel, kernel_with
from mcc.learners.lanes import (
    WIDTH,
    aligned_empty,
    first_where,
    lane_numbers,
    largest,
    load,
    maximum,
    padded,
    splat,
    store,
    where,
)

TOLERANCE = 1e-3
FINEST_TOLERANCE = 2e-6
"""A little above what float32 residuals near 1 can resolve."""
LEAST_CURVATURE = 1e-20
"""Far below LIBSVM's 1e-12, which a tiny gamma's true curvature can reach."""


@kernel_with(fastmath={"contract"})
def add_rows(total: Floats, gram: Floats, stride: int, start: int, rows: Ints, by: Floats) -> None:
    """Add by[t] times row rows[t] of `gram`, from column `start`, to the float64 `total`."""
    for place in range(len(rows)):
        factor = by[place]
        if factor != 0.0:
            first = np.uint64(rows[place] * stride + start)
            for column in range(np.uint64(len(total))):
                total[column] += factor * gram[first + column]


@kernel
def _iterate(
    gram: Floats,
    diagonal: Floats,
    residual: Floats,
    lower: Floats,
    upper: Floats,
    beta: Floats,
    tolerance: float,
    most_steps: int,
) -> int:
    """Take SMO steps in place, and return how many: fewer than `most_steps` if it converged."""
    stride = len(residual)
    # Minus infinity for a beta that cannot rise, or fall: adding it masks without a branch.
    may_rise, may_fall = aligned_empty(stride), aligned_empty(stride)
    for row in range(stride):
        may_rise[row] = 0.0 if row < len(beta) and beta[row] < upper[row] else -np.inf
        may_fall[row] = 0.0 if row < len(beta) and beta[row] > lower[row] else -np.inf
    i = j = 0
    step = 0.0
    for taken in range(most_steps):
        best, best_row, rows = splat(-np.inf), splat(0.0), lane_numbers()
        for at in range(0, stride, WIDTH):
            change = load(gram, i * stride + at) - load(gram, j * stride + at)
            updated = load(residual, at) - splat(step) * change
            store(residual, at, updated)
            value = updated + load(may_rise, at)
            best_row = where(value > best, rows, best_row)
            best = maximum(value, best)
            rows = rows + splat(WIDTH)
        top = largest(best)
        i = int(first_where(best == splat(top), best_row))

        best, best_row, rows, widest = splat(0.0), splat(0.0), lane_numbers(), splat(0.0)
        for at in range(0, stride, WIDTH):
            gap = maximum(splat(top) - load(residual, at) + load(may_fall, at), splat(0.0))
            widest = maximum(gap, widest)
            bend = splat(diagonal[i]) + load(diagonal, at) - splat(2) * load(gram, i * stride + at)
            gain = gap * gap / maximum(bend, splat(LEAST_CURVATURE))
            best_row = where(gain > best, rows, best_row)
            best = maximum(gain, best)
            rows = rows + splat(WIDTH)
        if largest(widest) < tolerance or taken == most_steps - 1:
            return taken if largest(widest) < tolerance else most_steps
        j = int(first_where(best == splat(largest(best)), best_row))

        curvature = max(diagonal[i] + diagonal[j] - 2.0 * gram[i * stride + j], LEAST_CURVATURE)
        room_i, room_j = upper[i] - beta[i], beta[j] - lower[j]
        step = min((top - residual[j]) / curvature, room_i, room_j)
        beta[i] = upper[i] if step == room_i else beta[i] + step
        beta[j] = lower[j] if step == room_j else beta[j] - step
        may_rise[i], may_fall[i] = (-np.inf if step == room_i else 0.0), 0.0
        may_rise[j], may_fall[j] = 0.0, (-np.inf if step == room_j else 0.0)
    return most_steps


@kernel
def _refresh(residual: Floats, gram: Floats, signs: Floats, beta: Floats) -> None:
    """Recompute the residuals in double precision."""
    fitted = np.zeros(len(residual))
    add_rows(fitted, gram, len(residual), 0, np.arange(len(beta)), beta)
    for row in range(len(residual)):
        residual[row] = signs[row] - fitted[row] if row < len(beta) else 0.0


@kernel
def _extremes(residual: Floats, lower: Floats, upper: Floats, beta: Floats) -> tuple[float, float]:
    """Return the highest residual of a beta that may rise, and the lowest that may fall."""
    top, bottom = -np.inf, np.inf
    for row in range(len(beta)):
        top = max(top, residual[row] if beta[row] < upper[row] else -np.inf)
        bottom = min(bottom, residual[row] if beta[row] > lower[row] else np.inf)
    return top, bottom


@kernel
def _movable_rows(residual: Floats, lower: Floats, upper: Floats, beta: Floats) -> Ints:
    """Return the rows that are part of some violating pair: the rest can be shrunk away."""
    top, bottom = _extremes(residual, lower, upper, beta)
    rows, count = np.empty(len(beta), np.int64), 0
    for row in range(len(beta)):
        rows[count] = row
        rises = beta[row] < upper[row] and residual[row] >= bottom
        count += rises or (beta[row] > lower[row] and residual[row] <= top)
    return rows[:count]


@kernel
def submatrix(gram: Floats, stride: int, rows: Ints) -> Floats:
    """Return the flat, padded matrix of some rows and the same columns."""
    width = padded(len(rows))
    part = aligned_empty(len(rows) * width)
    for a in range(len(rows)):
        source, target = np.uint64(rows[a] * stride), np.uint64(a * width)
        store(part, (a + 1) * width - WIDTH, splat(0.0))
        for b in range(np.uint64(len(rows))):
            part[target + b] = gram[source + np.uint64(rows[b])]
    return part


@kernel
def _iterate_shrunk(
    gram: Floats,
    diagonal: Floats,
    residual: Floats,
    lower: Floats,
    upper: Floats,
    beta: Floats,
    rows: Ints,
    tolerance: float,
    most_steps: int,
) -> int:
    """Like `_iterate` on a compact copy of some rows. Leaves `residual` out of date."""
    width = padded(len(rows))
    its_diagonal, its_residual = aligned_empty(width), aligned_empty(width)
    its = np.empty((3, len(rows)))
    its_diagonal[:], its_residual[:] = 0.0, 0.0
    for place, row in enumerate(rows):
        its_diagonal[place], its_residual[place] = diagonal[row], residual[row]
        its[0, place], its[1, place], its[2, place] = lower[row], upper[row], beta[row]
    part = submatrix(gram, len(residual), rows)
    taken = _iterate(
        part, its_diagonal, its_residual, its[0], its[1], its[2], tolerance, most_steps
    )
    for place, row in enumerate(rows):
        beta[row] = its[2, place]
    return taken


@kernel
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


@kernel
def _converge(
    gram: Floats,
    diagonal: Floats,
    residual: Floats,
    signs: Floats,
    lower: Floats,
    upper: Floats,
    beta: Floats,
    tolerance: float,
    most_steps: int,
) -> int:
    """Alternate spells on all rows with longer ones on the few that can still move."""
    taken, spell = 0, max(len(beta), 64)
    while taken < most_steps:
        steps = _iterate(gram, diagonal, residual, lower, upper, beta, tolerance, spell)
        taken += steps
        if steps < spell:
            break
        rows = _movable_rows(residual, lower, upper, beta)
        if 3 * padded(len(rows)) <= 2 * len(residual):
            most = min(20 * spell, most_steps)
            taken += _iterate_shrunk(
                gram, diagonal, residual, lower, upper, beta, rows, tolerance, most
            )
            _refresh(residual, gram, signs, beta)
    return taken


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

    The steps reach `most_steps` only if the solver stopped short of the tolerance. Where the
    decision values span less than 1, the tolerance shrinks with them: a calibrator stretches
    such values, and would stretch the solver's error too.
    """
    residual = aligned_empty(len(diagonal))
    _refresh(residual, gram, signs, beta)
    taken = _converge(gram, diagonal, residual, signs, lower, upper, beta, tolerance, most_steps)
    lowest, highest = np.inf, -np.inf
    for row in range(len(beta)):
        if lower[row] < upper[row]:
            fitted = signs[row] - residual[row]
            lowest, highest = min(lowest, fitted), max(highest, fitted)
    if tolerance / 10 < highest - lowest < 1:
        finer, most = max(tolerance * (highest - lowest), FINEST_TOLERANCE), most_steps - taken
        taken += _converge(gram, diagonal, residual, signs, lower, upper, beta, finer, most)
    return _bias(residual, lower, upper, beta), taken
