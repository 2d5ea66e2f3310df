"""The inner loops of SMO, on explicit vectors. `smo` describes the arrays."""

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.jit import ALLOCATING, INLINED, INNER, kernel_with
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

Scratch = tuple[Floats, Floats, Floats, Floats]

LEAST_CURVATURE = 1e-20
"""Far below LIBSVM's 1e-12, which a tiny gamma's true curvature can reach."""


@kernel_with(**ALLOCATING)
def make_scratch(n_rows: int) -> Scratch:
    """Return working space that any number of solves of up to `n_rows` rows can use in turn."""
    size = padded(n_rows)
    return aligned_empty(size), aligned_empty(size), aligned_empty(size), np.empty(size)


@kernel_with(**INLINED)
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


@kernel_with(**INLINED)
def refresh(fitted: Floats, residual: Floats, gram: Floats, signs: Floats, beta: Floats) -> None:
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


@kernel_with(**ALLOCATING)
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


@kernel_with(**INNER)
def iterate(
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
        # Reduced side by side, since each waits on a long chain of shuffles.
        widest_gap, best_gain = largest(widest), largest(best)
        j = int(first_where(best == splat(best_gain), best_row))
        if widest_gap < tolerance:
            return taken
        if taken == most_steps - 1:
            break

        curvature = max(diagonal[i] + diagonal[j] - 2.0 * gram[i * stride + j], LEAST_CURVATURE)
        room_i, room_j = upper[i] - beta[i], beta[j] - lower[j]
        step = min((top - residual[j]) / curvature, room_i, room_j)
        beta[i] = upper[i] if step == room_i else beta[i] + step
        beta[j] = lower[j] if step == room_j else beta[j] - step
        may_rise[i], may_fall[i] = (-np.inf if step == room_i else 0.0), 0.0
        may_rise[j], may_fall[j] = 0.0, (-np.inf if step == room_j else 0.0)
    return most_steps


@kernel_with(**ALLOCATING)
def iterate_shrunk(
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
    """Like `iterate` on a compact copy of some rows. Leaves `residual` out of date."""
    width = padded(len(rows))
    its_diagonal, its_residual = aligned_empty(width), aligned_empty(width)
    its = np.empty((3, len(rows)))
    its_diagonal[:], its_residual[:] = 0.0, 0.0
    for place, row in enumerate(rows):
        its_diagonal[place], its_residual[place] = diagonal[row], residual[row]
        its[0, place], its[1, place], its[2, place] = lower[row], upper[row], beta[row]
    part = submatrix(gram, len(residual), rows)
    taken = iterate(
        scratch, part, its_diagonal, its_residual, its[0], its[1], its[2], tolerance, most_steps
    )
    for place, row in enumerate(rows):
        beta[row] = its[2, place]
    return taken
