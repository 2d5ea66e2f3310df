"""The thesis's own lasso (Reid 2010, Section 3.3.2), by LARS (Efron et al. 2004).

The path runs from no weights to the saturated fit, and a point on it is named by its fraction of
that fit's L1 norm. Among nearly equal columns the norm depends on where the path is ended, so the
limits here are those of Efron & Hastie's `lars` 1.3. scikit-learn's `lars_path` ends far sooner.

The kernels keep the columns in an order of their own, with the `size` active ones first. `factor`
holds the first `size` rows of the Cholesky factor of the Gram matrix in that order.
"""

from typing import NamedTuple

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.data.folds import Folds
from mcc.jit import INLINED, INNER, kernel, kernel_with
from mcc.stacking.combiners.base import Blend, Validation
from mcc.stacking.combiners.design import Design, DistinctColumns

FRACTIONS = tuple(step / 100 for step in range(101))

COLLINEAR = 1e-12
"""A unit column is left out for good if the active ones explain all but this of its square."""
LEAST_CORRELATION = 1e-10
"""The path ends when no unit column's product with the residual is larger."""
STEPS_PER_COLUMN = 8
"""The cap on steps, for each column that could be active at once."""


@kernel_with(**INLINED, fastmath={"reassoc", "contract"})
def _dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for index in range(len(left)):
        total += left[index] * right[index]
    return total


@kernel_with(**INLINED, fastmath={"contract"})
def _add_multiple(vector: Floats, multiple: float, other: Floats) -> None:
    for index in range(len(vector)):
        vector[index] += multiple * other[index]


@kernel_with(**INLINED, fastmath={"contract"})
def _rotate(upper: Floats, lower: Floats, cosine: float, sine: float) -> None:
    for index in range(len(upper)):
        above, below = upper[index], lower[index]
        upper[index], lower[index] = cosine * above + sine * below, cosine * below - sine * above


@kernel_with(**INLINED)
def _first_to_last(vector: Floats) -> None:
    first, rest = vector[0], vector[1:]
    for index in range(len(rest)):
        vector[index] = rest[index]
    vector[len(rest)] = first


@kernel_with(**INNER)
def _swap(factor: Floats, size: int, order: Ints, state: Floats, one: int, other: int) -> None:
    order[one], order[other] = order[other], order[one]
    for row in range(len(state)):
        state[row, one], state[row, other] = state[row, other], state[row, one]
    for row in range(size):
        factor[row, one], factor[row, other] = factor[row, other], factor[row, one]


@kernel_with(**INNER)
def _extend(factor: Floats, size: int, live: int, order: Ints, products: Floats) -> bool:
    """Add the row of the column at `size`, given its Gram `products`, unless it is collinear."""
    row = factor[size, size:live]
    for place in range(len(row)):
        row[place] = products[order[size + place]]
    for above in range(size):
        _add_multiple(row, -factor[above, size], factor[above, size:live])
    if row[0] <= COLLINEAR:
        return False
    scale = 1 / np.sqrt(row[0])
    for place in range(len(row)):
        row[place] *= scale
    return True


@kernel_with(**INNER)
def _retire(factor: Floats, size: int, live: int, solved: Floats, leaving: int) -> None:
    """Move an active column to the last active place, and restore the triangle by rotations."""
    for row in range(size):
        if row > leaving:
            factor[row, row - 1] = 0.0
        _first_to_last(factor[row, max(leaving, row - 1) : size])
    for row in range(leaving, size - 1):
        length = np.hypot(factor[row, row], factor[row + 1, row])
        cosine, sine = factor[row, row] / length, factor[row + 1, row] / length
        _rotate(factor[row, row:live], factor[row + 1, row:live], cosine, sine)
        _rotate(solved[row : row + 1], solved[row + 1 : row + 2], cosine, sine)


@kernel_with(**INNER)
def _next_to_enter(
    correlations: Floats, rates: Floats, level: float, barred: float
) -> tuple[float, int, float]:
    """Return how far `level` falls before a correlation meets it, with its place and its sign.

    The first column may not enter with the sign `barred`, with which it has just left.
    """
    step, entering, its_sign = level, -1, 0.0
    for place in range(len(rates)):
        for sign in (1.0, -1.0):
            gap, closing = max(level - sign * correlations[place], 0.0), 1 - sign * rates[place]
            if gap < step * closing and (place > 0 or sign != barred):
                step, entering, its_sign = gap / closing, place, sign
    return step, entering, its_sign


@kernel
def _follow(gram: Floats, products: Floats, most_active: int, knots: Floats) -> int:
    """Write the weights after each step to `knots[1:]`, which are 0. Return the number of steps.

    Active correlations all have the size `level`. As it falls by 1, the active weights move by
    `direction` and the other correlations fall by `rates`. `solved` is factor'^-1 signs.
    """
    live, size, n_steps = len(gram), 0, 0
    order, factor, state = np.arange(live), np.empty_like(gram), np.zeros((4, live))
    correlations, rates, weights, signs = state[0], state[1], state[2], state[3]
    solved, direction = np.zeros(live), np.zeros(live)
    level, barred = 0.0, 0.0
    for column in range(live):
        correlations[column] = products[column]
        level = max(level, abs(products[column]))
    while level > LEAST_CORRELATION and n_steps < len(knots) - 1:
        step, entering, sign = level, -1, 0.0
        if size < most_active:
            step, entering, sign = _next_to_enter(
                correlations[size:live], rates[size:live], level, barred
            )
        leaving = -1
        for place in range(size - 1, -1, -1):
            known = _dot(factor[place, place + 1 : size], direction[place + 1 : size])
            direction[place] = (solved[place] - known) / factor[place, place]
            if direction[place] * signs[place] < 0 and -weights[place] / direction[place] < step:
                step, leaving = max(-weights[place] / direction[place], 0.0), place
        level -= step
        _add_multiple(weights[:size], step, direction[:size])
        _add_multiple(correlations[size:live], -step, rates[size:live])
        barred = 0.0
        if leaving >= 0:
            barred, column = signs[leaving], order[leaving]
            _retire(factor, size, live, solved, leaving)
            size -= 1
            for place in range(leaving, size):
                order[place] = order[place + 1]
                weights[place], signs[place] = weights[place + 1], signs[place + 1]
            order[size], weights[size] = column, 0.0
            correlations[size], rates[size] = barred * level, barred
            _add_multiple(rates[size:live], -solved[size], factor[size, size:live])
        elif entering >= 0:
            _swap(factor, size, order, state, size, size + entering)
            if not _extend(factor, size, live, order, gram[order[size]]):
                live -= 1
                _swap(factor, size, order, state, size, live)
                continue
            signs[size], solved[size] = sign, (sign - rates[size]) / factor[size, size]
            _add_multiple(rates[size:live], solved[size], factor[size, size:live])
            size += 1
            if size == 1 and n_steps == 0:  # The first column enters before any move.
                continue
        n_steps += 1
        for place in range(size):
            knots[n_steps, order[place]] = weights[place]
    return n_steps


class LarsPath(NamedTuple):
    """The lasso's weights on standardised columns, which are linear between the knots."""

    knots: Floats
    """(steps + 1, columns)."""
    norms: Floats
    is_capped: bool
    """Whether it took all the steps allowed. Its last knot then stands for the saturated fit."""

    def at(self, fractions: Floats) -> Floats:
        """Return (fractions, columns) weights with those fractions of the last knot's L1 norm."""
        # Rounding can make the norm dip, and interpolation needs it sorted.
        rising = np.maximum.accumulate(self.norms)
        places = np.interp(fractions * self.norms[-1], rising, np.arange(len(rising)))
        before, after = (self.knots[each(places).astype(int)] for each in (np.floor, np.ceil))
        return before + (places % 1)[:, None] * (after - before)


def lars_path(design: Design, target: Floats) -> LarsPath:
    """Follow the lasso's path for a centred target."""
    n_rows, n_columns = design.values.shape
    most_steps = STEPS_PER_COLUMN * min(int(design.copies.sum()), n_rows - 1)
    knots, root = np.zeros((most_steps + 1, n_columns)), np.sqrt(n_rows)
    n_steps = _follow(design.gram / n_rows, target @ design.values / root, n_rows - 1, knots)
    knots = knots[: n_steps + 1]
    knots /= root
    return LarsPath(knots, np.abs(knots).sum(axis=1), 0 < n_steps == most_steps)


def _fits(
    columns: DistinctColumns, target: Floats, rows: Ints, fractions: Floats
) -> tuple[Floats, Floats, LarsPath]:
    """Fit to some rows. Return each fraction's weights and intercept, and the path."""
    design, mean = Design(columns.values[rows], columns.copies), target[rows].mean()
    path = lars_path(design, target[rows] - mean)
    weights, intercepts = zip(*(design.unscaled(w, mean) for w in path.at(fractions)), strict=True)
    return np.array(weights), np.array(intercepts), path


def _best_fraction(columns: DistinctColumns, target: Floats, folds: Folds, grid: Floats) -> int:
    """Each fold's fractions are of its own saturated fit, as in `cv.lars`."""
    errors = np.zeros(len(grid))
    for train, test in folds:
        if len(grid) > 1 and len(train):
            weights, intercepts, _ = _fits(columns, target, train, grid)
            misses = columns.values[test] @ weights.T + intercepts - target[test, None]
            errors += np.square(misses).sum(axis=0)
    return int(errors.argmin())


def lars(validation: Validation, fraction: list[float]) -> Blend:
    """Choose each class's fraction, the least where errors tie, and refit on all rows."""
    grid, rows, fits = np.sort(fraction), np.arange(len(validation.labels)), []
    for label, target in enumerate(validation.indicators.T):
        columns = DistinctColumns(validation.probabilities[:, :, label])
        best = grid[[_best_fraction(columns, target, validation.folds, grid)]]
        (weights,), (intercept,), path = _fits(columns, target, rows, best)
        chosen = float(best[0]), float(path.norms[-1]), path.is_capped
        fits.append((columns.given_to_first(weights), intercept, *chosen))
    by_class, intercepts, *chosen_by_class = map(list, zip(*fits, strict=True))
    info = dict(zip(("fractions", "saturated_norms", "capped"), chosen_by_class, strict=True))
    return Blend(np.column_stack(by_class), np.array(intercepts), info)
