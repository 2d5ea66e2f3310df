"""The SVM dual, by SMO with second-order working-set selection (Fan, Chen & Lin 2005).

The unknowns are beta_i = y_i alpha_i, between `lower` and `upper` and summing to 0; a row with
both bounds 0 is left out. The decision value is sum_i beta_i k(x_i, x) + bias, and a row's
residual is y less that sum. Adding a constant to the kernel changes nothing.

`gram` is flat float32, a row of `padded(n)` finite values for each of the n rows; `diagonal` is
float32 of that padded length; `signs`, the bounds and `beta` are float64 of length n.
"""

import numpy as np

from mcc.arrays import Floats, Ints
from mcc.jit import kernel, leaf_kernel
from mcc.learners.lanes import (
    WIDTH,
    accumulate,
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
from mcc.learners.smo_newton import newton_steps

Scratch = tuple[Floats, Floats, Floats, Floats]

TOLERANCE = 1e-3
FINEST_TOLERANCE = 2e-6
"""A little above what float32 residuals near 1 can resolve."""
LEAST_CURVATURE = 1e-20
"""Far below LIBSVM's 1e-12, which a tiny gamma's true curvature can reach."""


@leaf_kernel
def add_rows(total: Floats, gram: Floats, stride: int, start: int, rows: Ints, by: Floats) -> None:
    """Add by[t] times row rows[t] of `gram`, from column `start`, to the float64 `total`."""
    whole = len(total) - len(total) % WIDTH
    for place in range(len(rows)):
        if by[place] != 0.0:
            first = rows[place] * stride + start
            for at in range(0, whole, WIDTH):
                accumulate(total, at, by[place], load(gram, first + at))
            for at in range(whole, len(total)):
                total[at] += by[place] * gram[first + at]


@kernel
def make_scratch(n_rows: int) -> Scratch:
    """Return working space that any number of solves of up to `n_rows` rows can use in turn."""
    size = padded(n_rows)
    return aligned_empty(size), aligned_empty(size), aligned_empty(size), np.empty(size)


@leaf_kernel
def _iterate(
    scratch: Scratch,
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
    _, may_rise, may_fall, _ = scratch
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


@leaf_kernel
def _refresh(fitted: Floats, residual: Floats, gram: Floats, signs: Floats, beta: Floats) -> None:
    """Recompute the residuals in double precision."""
    stride = len(residual)
    for row in range(stride):
        fitted[row] = 0.0
    for row in range(len(beta)):
        if beta[row] != 0.0:
            for at in range(0, stride, WIDTH):
                accumulate(fitted, at, beta[row], load(gram, row * stride + at))
    store(residual, stride - WIDTH, splat(0.0))
    for row in range(len(beta)):
        residual[row] = signs[row] - fitted[row]


@leaf_kernel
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
    scratch: Scratch,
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
        scratch, part, its_diagonal, its_residual, its[0], its[1], its[2], tolerance, most_steps
    )
    for place, row in enumerate(rows):
        beta[row] = its[2, place]
    return taken


@leaf_kernel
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
            _refresh(scratch[3], residual, gram, signs, beta)
        rows = _movable_rows(residual, lower, upper, beta)
        if len(rows) and 3 * padded(len(rows)) <= 2 * len(residual):
            most = min(4 * spell, most_steps)
            taken += _iterate_shrunk(
                scratch, gram, diagonal, residual, lower, upper, beta, rows, tolerance, most
            )
            _refresh(scratch[3], residual, gram, signs, beta)
        steps = _iterate(scratch, gram, diagonal, residual, lower, upper, beta, tolerance, spell)
        taken += steps
        if steps < spell:
            break
    return taken


@leaf_kernel
def _spell(n_rows: int) -> int:
    return max(n_rows, 64)


@leaf_kernel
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


@leaf_kernel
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
    _refresh(scratch[3], residual, gram, signs, beta)
    for _ in range(2):
        steps = _iterate(scratch, gram, diagonal, residual, lower, upper, beta, tolerance, spell)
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
