"""SMO for 16 small subproblems at once, one in each lane of every vector.

Pairs of a hundred classes have about twenty rows each. One such solve cannot fill a vector, and
spends its time waiting for its own arg-max. Here row t of all 16 is one vector. The steps are those
of `smo`, and no lane affects another. A lane that proves hard is marked so, and left.
"""

from typing import NamedTuple

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.jit import INLINED, INNER, kernel_with
from mcc.learners.lanes import (
    WIDTH,
    load,
    maximum,
    minimum,
    splat,
    store,
    where,
)
from mcc.learners.svm.smo import FINEST_TOLERANCE, TOLERANCE
from mcc.learners.svm.smo_steps import LEAST_CURVATURE

MOST_ROWS = 40
MOST_STEPS = 200
LARGEST_SUM = 500.0
"""Of the terms of a residual. Past it, float32 cannot hold the residual to the tolerance."""

AREA = MOST_ROWS * WIDTH
SIGN, BETA, RESIDUAL, MAY_RISE, MAY_FALL, DIAGONAL, ROW_I, ROW_J, EACH = range(0, 9 * AREA, AREA)
"""Where these begin in `work`: a vector for each row, and at EACH the single vectors below."""
STEP, TOP, I, J, DIAGONAL_I, WIDEST, LIMIT, BIAS = range(EACH, EACH + 8 * WIDTH, WIDTH)  # noqa: E741
SOLVING, SOLVED, SETTLED, HARD = range(4)
"""A lane is settled once no row is at its bound, so that a higher cost changes nothing."""


class Group(NamedTuple):
    """Up to 16 subproblems, padded to one size with rows that cannot move."""

    size: int
    gram: Floats
    """(size, size, lanes), flat."""
    work: Floats
    beta: Floats
    """(lanes, MOST_ROWS), flat like the bounds, and in double precision to keep its sum of 0."""
    lower: Floats
    upper: Floats
    state: Ints


@kernel_with(**INNER)
def _refresh(group: Group) -> None:
    work, end = group.work, group.size * WIDTH
    largest = splat(0.0)
    for at in range(0, end, WIDTH):
        total, magnitude = splat(0.0), splat(0.0)
        for other in range(0, end, WIDTH):
            term = load(work, BETA + other) * load(group.gram, at * group.size + other)
            total, magnitude = total + term, magnitude + maximum(term, splat(0.0) - term)
        store(work, RESIDUAL + at, load(work, SIGN + at) - total)
        largest = maximum(magnitude, largest)
    store(work, WIDEST, largest)
    for lane in range(WIDTH):
        if group.state[lane] < SETTLED and not work[WIDEST + lane] < LARGEST_SUM:
            group.state[lane] = HARD


@kernel_with(**INLINED)
def _copy_row(group: Group, lane: int, row: int, target: int) -> None:
    source, first = np.uint64(row * group.size * WIDTH + lane), np.uint64(target + lane)
    for at in range(np.uint64(group.size)):
        offset = at * np.uint64(WIDTH)
        group.work[first + offset] = group.gram[source + offset]


@kernel_with(**INLINED)
def set_beta(group: Group, lane: int, row: int, value: float) -> None:
    at, cell = np.uint64(row * WIDTH + lane), np.uint64(lane * MOST_ROWS + row)
    group.beta[cell] = group.work[np.uint64(BETA) + at] = value
    group.work[np.uint64(MAY_RISE) + at] = 0.0 if value < group.upper[cell] else -np.inf
    group.work[np.uint64(MAY_FALL) + at] = 0.0 if value > group.lower[cell] else -np.inf


@kernel_with(**INLINED)
def _take_step(group: Group, lane: int) -> None:
    work, beta = group.work, group.beta
    i, j = int(work[np.uint64(I + lane)]), int(work[np.uint64(J + lane)])
    _copy_row(group, lane, j, ROW_J)
    at, of_i, of_j = (
        j * WIDTH + lane,
        np.uint64(lane * MOST_ROWS + i),
        np.uint64(lane * MOST_ROWS + j),
    )
    bend = (
        work[DIAGONAL_I + lane] + work[np.uint64(DIAGONAL + at)] - 2.0 * work[np.uint64(ROW_I + at)]
    )
    gap = work[TOP + lane] - work[np.uint64(RESIDUAL + at)]
    room_i, room_j = group.upper[of_i] - beta[of_i], beta[of_j] - group.lower[of_j]
    work[STEP + lane] = step = min(gap / max(bend, LEAST_CURVATURE), room_i, room_j)
    set_beta(group, lane, i, group.upper[of_i] if step == room_i else beta[of_i] + step)
    set_beta(group, lane, j, group.lower[of_j] if step == room_j else beta[of_j] - step)


@kernel_with(**INNER)
def _iterate(group: Group) -> None:
    """Take SMO steps until no lane is SOLVING."""
    work, state, end = group.work, group.state, group.size * WIDTH
    store(work, STEP, splat(0.0))
    for taken in range(MOST_STEPS + 1):
        step, top, best_row, row = load(work, STEP), splat(-np.inf), splat(0.0), splat(0.0)
        for at in range(0, end, WIDTH):
            change = load(work, ROW_I + at) - load(work, ROW_J + at)
            residual = load(work, RESIDUAL + at) - step * change
            store(work, RESIDUAL + at, residual)
            value = residual + load(work, MAY_RISE + at)
            best_row, top, row = (
                where(value > top, row, best_row),
                maximum(value, top),
                row + splat(1),
            )
        store(work, TOP, top)
        store(work, I, best_row)
        for lane in range(WIDTH):
            if state[lane] == SOLVING:
                _copy_row(group, lane, int(work[I + lane]), ROW_I)
                work[DIAGONAL_I + lane] = work[DIAGONAL + int(work[I + lane]) * WIDTH + lane]
        best, best_row, row, widest = splat(0.0), splat(0.0), splat(0.0), splat(0.0)
        for at in range(0, end, WIDTH):
            gap = maximum(top - load(work, RESIDUAL + at) + load(work, MAY_FALL + at), splat(0.0))
            bend = (
                load(work, DIAGONAL_I)
                + load(work, DIAGONAL + at)
                - splat(2) * load(work, ROW_I + at)
            )
            gain = gap * gap / maximum(bend, splat(LEAST_CURVATURE))
            best_row, best, row = (
                where(gain > best, row, best_row),
                maximum(gain, best),
                row + splat(1),
            )
            widest = maximum(gap, widest)
        store(work, J, best_row)
        store(work, WIDEST, widest)
        store(work, STEP, splat(0.0))
        is_moving = False
        for lane in range(WIDTH):
            if state[lane] == SOLVING:
                if work[WIDEST + lane] < work[LIMIT + lane]:
                    state[lane] = SOLVED
                elif taken == MOST_STEPS:
                    state[lane] = HARD
                else:
                    _take_step(group, lane)
                    is_moving = True
        if not is_moving:
            break


@kernel_with(**INNER)
def _write_biases_and_spreads(group: Group) -> None:
    """Write each lane's BIAS, and to WIDEST the span of its rows' decision values."""
    work, zero, infinity = group.work, splat(0.0), splat(np.inf)
    total, n_free, top, bottom, highest, lowest = (
        zero,
        zero,
        zero - infinity,
        infinity,
        zero - infinity,
        infinity,
    )
    for at in range(0, group.size * WIDTH, WIDTH):
        residual, rise, fall = (
            load(work, RESIDUAL + at),
            load(work, MAY_RISE + at),
            load(work, MAY_FALL + at),
        )
        is_free, fitted, unused = (
            rise + fall == zero,
            load(work, SIGN + at) - residual,
            maximum(rise, fall),
        )
        total, n_free = (
            total + where(is_free, residual, zero),
            n_free + where(is_free, splat(1), zero),
        )
        top, bottom = maximum(residual + rise, top), minimum(residual - fall, bottom)
        highest, lowest = maximum(fitted + unused, highest), minimum(fitted - unused, lowest)
    # Rows of one label predict that label, and no rows predict nothing.
    has_top, has_bottom = top > zero - infinity, bottom < infinity
    lone = where(has_top, splat(1), zero) - where(has_bottom, splat(1), zero)
    middle = where(has_top, where(has_bottom, (top + bottom) * splat(0.5), lone), lone)
    store(work, BIAS, where(n_free > zero, total / n_free, middle))
    store(work, WIDEST, highest - lowest)


@kernel_with(**INNER)
def solve_group(group: Group) -> None:
    work = group.work
    _refresh(group)
    store(work, LIMIT, splat(TOLERANCE))
    for _ in range(2):
        _iterate(group)
        _write_biases_and_spreads(group)
        is_finer = False
        for lane in range(WIDTH):
            is_rough = group.state[lane] == SOLVED and work[LIMIT + lane] == np.float32(TOLERANCE)
            if is_rough and TOLERANCE / 10 < work[WIDEST + lane] < 1:
                work[LIMIT + lane] = max(TOLERANCE * work[WIDEST + lane], FINEST_TOLERANCE)
                group.state[lane], is_finer = SOLVING, True
        if not is_finer:
            break
