"""Exact nearest neighbours on range-scaled columns, found by a quick screen in single precision.

The screen keeps the least distance in each cell of rows. Only the rows of cells that could hold a
neighbour, whatever the rounding, are measured in double precision, which alone decides.

Rows lie in tiles of 16, and tiles in stripes. A cell is one lane of one stripe.
"""

import math

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.data.scaling import ROUNDING
from mcc.jit import INLINED, INNER, kernel, kernel_with
from mcc.learners import lanes
from mcc.learners.lanes import WIDTH

POINTS_AT_ONCE = 32
"""So many are screened against a stripe while it is in the cache, four at a time."""
EPSILON = 2.0**-24
LOW, HIGH, MEAN = range(3)
"""The axes: each column's bounds, and its mean once scaled."""


@kernel_with(**INLINED)
def _scale(value: float, low: float, high: float) -> float:
    if not high - low > ROUNDING * abs(high):
        return 0.0
    if math.isinf(high - low):
        return (value / 2 - low / 2) / (high / 2 - low / 2)
    return (value - low) / (high - low)


@kernel_with(**INNER)
def _place(n_values: Ints, axes: Floats, row: Floats, result: Floats) -> None:
    for column in range(len(row)):
        scaled = _scale(row[column], axes[LOW, column], axes[HIGH, column])
        result[column] = row[column] if n_values[column] else scaled


@kernel
def lay_out(values: Floats, n_values: Ints, rows: Ints) -> tuple:
    """Return the columns' kinds and axes, the scaled rows, and their tiles.

    A tile has a vector for each column, with numbers centred. A last one holds each row's squared
    size, or infinity where there is no row.
    """
    n_columns, size = len(n_values), (len(n_values) + 1) * WIDTH
    axes, scaled = np.empty((3, n_columns)), np.empty((len(rows), n_columns))
    for column in range(n_columns):
        axes[LOW, column], axes[HIGH, column], axes[MEAN, column] = np.inf, -np.inf, 0.0
    for index in range(len(rows)):
        for column in range(n_columns):
            value = values[rows[index], column]
            axes[LOW, column] = value if value < axes[LOW, column] else axes[LOW, column]
            axes[HIGH, column] = value if value > axes[HIGH, column] else axes[HIGH, column]
    for index in range(len(rows)):
        _place(n_values, axes, values[rows[index]], scaled[index])
        for column in range(n_columns):
            axes[MEAN, column] += scaled[index, column]
    for column in range(n_columns):
        axes[MEAN, column] = 0.0 if n_values[column] else axes[MEAN, column] / len(rows)
    tiles = np.zeros((len(rows) + WIDTH - 1) // WIDTH * size, np.float32)
    for index in range(len(tiles) // size * WIDTH):
        start, square = index // WIDTH * size + index % WIDTH, 0.0 if index < len(rows) else np.inf
        for column in range(n_columns if index < len(rows) else 0):
            value = scaled[index, column] - axes[MEAN, column]
            tiles[np.uint64(start + WIDTH * column)] = value
            square += 0.0 if n_values[column] else value * value
        tiles[start + WIDTH * n_columns] = square
    return n_values, axes, scaled, tiles


@kernel_with(**INNER)
def _prepare(n_values: Ints, axes: Floats, point: Floats, result: Floats) -> float:
    """Write the point as `_screen` reads it, and return its squared size."""
    square = 0.0
    for column in range(len(point)):
        value = point[column] - axes[MEAN, column]
        result[column] = value if n_values[column] else -2 * value
        square += 0.0 if n_values[column] else value * value
    return square


@kernel_with(**INNER)
def _screen(
    numeric: Ints, nominal: Ints, stripe: Floats, points: Floats, least: Floats, cell: int
) -> None:
    """For four points, write each cell's least squared distance, less the point's squared size."""
    size, one, nothing = (points.shape[1] + 1) * WIDTH, lanes.splat(1), lanes.splat(0)
    p = q = r = s = lanes.splat(np.inf)
    for tile in range(len(stripe) // size):
        a = b = c = d = lanes.load(stripe, (tile + 1) * size - WIDTH)
        for index in range(len(numeric)):
            at = numeric[index]
            rows = lanes.load(stripe, tile * size + WIDTH * at)
            a, b = a + rows * lanes.splat(points[0, at]), b + rows * lanes.splat(points[1, at])
            c, d = c + rows * lanes.splat(points[2, at]), d + rows * lanes.splat(points[3, at])
        for index in range(len(nominal)):
            at = nominal[index]
            rows = lanes.load(stripe, tile * size + WIDTH * at)
            a = a + lanes.where(rows == lanes.splat(points[0, at]), nothing, one)
            b = b + lanes.where(rows == lanes.splat(points[1, at]), nothing, one)
            c = c + lanes.where(rows == lanes.splat(points[2, at]), nothing, one)
            d = d + lanes.where(rows == lanes.splat(points[3, at]), nothing, one)
        p, q = lanes.minimum(a, p), lanes.minimum(b, q)
        r, s = lanes.minimum(c, r), lanes.minimum(d, s)
    lanes.store(least[0], cell, p)
    lanes.store(least[1], cell, q)
    lanes.store(least[2], cell, r)
    lanes.store(least[3], cell, s)


@kernel_with(**INNER)
def _kth_least(distances: Floats, heap: Floats) -> float:
    """Return the len(heap)-th least, or infinity if there are fewer."""
    for index in range(len(heap)):
        heap[index] = np.inf
    bound = np.inf
    for index in range(len(distances)):
        if distances[index] < bound:
            place, child = 0, 1
            while child < len(heap):
                child += heap[min(child + 1, len(heap) - 1)] > heap[child]
                if heap[child] <= distances[index]:
                    break
                heap[place], place, child = heap[child], child, 2 * child + 1
            heap[place] = distances[index]
            bound = heap[0]
    return bound


@kernel_with(**INLINED)
def _widened(screened: float, square: float, n_columns: int) -> float:
    """From the k-th least screened value, return a bound on that of every true neighbour.

    For a point p and a row at distance r, the screen errs by at most error * (2 |p| + r)^2.
    """
    error = (n_columns + 8) * EPSILON
    distance = (screened + square + 16 * error * square + 1e-30) * (1 + 8 * error)
    return distance - square if square < 1e30 else np.inf


@kernel_with(**INLINED)
def _distance(n_values: Ints, row: Floats, point: Floats) -> float:
    """It is summed in column order, which settles near ties."""
    total = 0.0
    for column in range(len(row)):
        square = (row[column] - point[column]) * (row[column] - point[column])
        total += min(square, 1.0 if n_values[column] else np.inf)
    return total


@kernel_with(**INNER)
def _list_candidates(least: Floats, bound: float, depth: int, n_rows: int, result: Ints) -> int:
    """List the rows of the cells within the bound, in rising order, and return their number."""
    count = 0
    for stripe in range(len(least) // WIDTH):
        first = count
        for lane in range(WIDTH):
            result[np.uint64(count)] = stripe * depth * WIDTH + lane
            count += least[np.uint64(stripe * WIDTH + lane)] <= bound
        n_cells = count - first
        for index in range(first, first + n_cells * (depth - 1)):
            result[np.uint64(index + n_cells)] = result[np.uint64(index)] + WIDTH
        count = first + n_cells * depth
    while count and result[count - 1] >= n_rows:
        count -= 1
    return count


@kernel
def find_neighbours(
    layout: tuple, rows: Ints, points: Floats, k: int, room: int
) -> tuple[Ints, Ints]:
    """List the neighbours of as many points as fit in `room`, and where each point's list ends."""
    (n_values, axes, scaled, tiles), n_columns = layout, points.shape[1]
    by_kind, n_numeric = np.empty(n_columns, np.uint32), 0
    for column in range(n_columns):
        by_kind[n_numeric] = by_kind[n_columns - 1 - column + n_numeric] = column
        n_numeric += n_values[column] == 0
    numeric, nominal = by_kind[:n_numeric], by_kind[n_numeric:]
    # Deeper stripes leave fewer cells to search, but more rows to measure in each.
    depth = max(int(math.sqrt(len(rows) / (32 * max(k, 1)))), 1)
    size = depth * (n_columns + 1) * WIDTH
    n_cells = (len(tiles) + size - 1) // size * WIDTH
    placed, squares = np.empty((POINTS_AT_ONCE, n_columns)), np.empty(POINTS_AT_ONCE)
    prepared = np.zeros((POINTS_AT_ONCE, n_columns), np.float32)
    least = np.empty((POINTS_AT_ONCE, n_cells), np.float32)
    near, distances = np.empty(n_cells * depth + 1, np.uint32), np.empty(len(rows) + WIDTH)
    found, ends = np.empty(room + len(rows), np.uint32), np.empty(len(points), np.int64)
    heap, count, n_done = np.empty(k), 0, 0
    while n_done < len(points) and count <= room:
        own = n_done % POINTS_AT_ONCE
        n_new = 0 if own else min(len(points) - n_done, POINTS_AT_ONCE)
        for new in range(n_new):
            _place(n_values, axes, points[n_done + new], placed[new])
            squares[new] = _prepare(n_values, axes, placed[new], prepared[new])
        for cell in range(0, n_cells if n_new else 0, WIDTH):
            stripe = tiles[cell // WIDTH * size :][:size]
            for new in range(0, n_new, 4):
                _screen(numeric, nominal, stripe, prepared[new:], least[new:], cell)
        for cell in range(n_cells):
            distances[cell] = least[own, cell]
        bound = _widened(_kth_least(distances[:n_cells], heap), squares[own], n_columns)
        n_near = _list_candidates(least[own], bound, depth, len(rows), near)
        for index in range(n_near):
            distances[index] = _distance(n_values, scaled[near[index]], placed[own])
        bound = _kth_least(distances[:n_near], heap) if n_near > k else np.inf
        for index in range(n_near):
            found[count] = rows[near[index]]
            count += distances[index] <= bound
        ends[n_done] = count
        n_done += 1
    return found[:count].copy(), ends[:n_done]
