"""Newton's method for many logistic regressions, each in the smaller of its two spaces.

A model minimises |w|^2 / 2 + sum_i cost_i log(1 + exp(-y_i f_i)), with f = X w + bias. With more
rows than columns the unknowns are w. Otherwise they are beta, with w = X' beta, and a step needs
only the rows' block of the Gram matrix.
"""

import numpy as np

from mcc.common.arrays import Bools, Floats, Ints
from mcc.jit import ALLOCATING, INNER, kernel, kernel_with
from mcc.learners.linear.cholesky import ANY_ORDER, dot, factorise, solve_in_place

MOST_STEPS = 200
TOLERANCE = 1e-3
"""On a full step's change to any margin. The error after that step is about its square."""


@kernel_with(**INNER, fastmath=ANY_ORDER)
def _loss(margins: Floats, signs: Floats, costs: Floats, slopes: Floats, roots: Floats) -> float:
    """Also write minus each row's slope, and the root of its curvature."""
    total = 0.0
    for row in range(len(margins)):
        agreement = signs[row] * margins[row]
        decay = np.exp(-min(abs(agreement), 300.0))
        high = 1 / (1 + decay)
        total += costs[row] * (max(-agreement, 0.0) + np.log1p(decay))
        slopes[row] = costs[row] * signs[row] * (decay * high if agreement > 0 else high)
        # On the right side there is no floor, which an outlier's square would make a large drag.
        roots[row] = np.sqrt(costs[row] * max(decay, 0.0 if agreement > 0 else 1e-10)) * high
    return total


@kernel_with(**INNER, fastmath=ANY_ORDER)
def _dual_step(
    gram: Floats, margins: Floats, slopes: Floats, roots: Floats, system: Floats, goal: Floats
) -> float:
    """Write the next beta to `goal`, and return the next bias, which makes it add up to 0."""
    size, of_bias = len(margins), system[-1]
    for a in range(size):
        for b in range(np.uint64(a + 1)):
            system[a, b] = roots[a] * gram[a, b] * roots[b]
        system[a, a] += 1
        goal[a], of_bias[a] = roots[a] * margins[a] + slopes[a] / roots[a], roots[a]
    factorise(system, size, 1.0)
    solve_in_place(system, size, goal)
    solve_in_place(system, size, of_bias)
    bias = dot(roots, goal, size) / dot(roots, of_bias, size)
    for a in range(size):
        goal[a] = roots[a] * (goal[a] - bias * of_bias[a])
    return bias


@kernel_with(**ALLOCATING, fastmath=ANY_ORDER)
def _primal_step(X: Floats, margins: Floats, slopes: Floats, roots: Floats, goal: Floats) -> float:
    """Write the next weights to `goal`, and return the next bias."""
    size = X.shape[1]
    scaled, right = np.empty((len(X), size + 1)), np.zeros(size + 1)
    for row in range(len(X)):
        target = roots[row] * margins[row] + slopes[row] / roots[row]
        for column in range(size):
            scaled[row, column] = roots[row] * X[row, column]
        scaled[row, size] = roots[row]
        for column in range(size + 1):
            right[column] += target * scaled[row, column]
    system = np.dot(scaled.T, scaled)
    for column in range(size):
        system[column, column] += 1
    factorise(system, size + 1, 1e-14 * system[size, size])
    solve_in_place(system, size + 1, right)
    for column in range(size):
        goal[column] = right[column]
    return float(right[size])


@kernel_with(**ALLOCATING, fastmath=ANY_ORDER)
def _minimise(basis: Floats, is_dual: bool, signs: Floats, costs: Floats, by: Floats) -> float:
    """Fit margins = basis @ by + bias, from by = 0. Return the bias, or NaN at the step limit."""
    size, n_terms = basis.shape
    work, goal = np.zeros((5, size)), np.empty(n_terms)
    margins, tried, change, slopes, roots = work[0], work[1], work[2], work[3], work[4]
    system = np.empty((size + 1, size) if is_dual else (0, 0))
    bias, objective = 0.0, _loss(margins, signs, costs, slopes, roots)
    for _ in range(MOST_STEPS):
        if is_dual:
            to_bias = _dual_step(basis, margins, slopes, roots, system, goal) - bias
        else:
            to_bias = _primal_step(basis, margins, slopes, roots, goal) - bias
        for term in range(n_terms):
            goal[term] -= by[term]
        largest = 0.0
        for row in range(size):
            change[row] = dot(basis[row], goal, n_terms) + to_bias
            largest = max(largest, abs(change[row]))
        step = 1.0
        while step * largest > TOLERANCE:
            for row in range(size):
                tried[row] = margins[row] + step * change[row]
            reached = _loss(tried, signs, costs, slopes, roots)
            for term in range(n_terms):
                value = by[term] + step * goal[term]
                reached += value * (tried[term] - bias - step * to_bias if is_dual else value) / 2
            if reached <= objective:
                objective = reached
                break
            step /= 2
        bias += step * to_bias
        for term in range(n_terms):
            by[term] += step * goal[term]
        for row in range(size):
            margins[row] += step * change[row]
        if step * largest <= TOLERANCE:
            return bias
    return np.nan


@kernel
def fit_each(
    X: Floats, gram: Floats, members: tuple, in_dual: Bools, costs: Floats, bounds: Ints,
    terms: Ints, by: Floats,
) -> Floats:  # fmt: skip
    """Fill in the `terms` and weights of `Expansions`, and return the biases.

    `gram` is X X', or empty if it takes too much memory. Every member has a cost above 0.
    """
    (member_bounds, all_rows, labels), n_columns = members, X.shape[1]
    biases = np.zeros(len(bounds) - 1)
    for model in range(len(biases)):
        first, own = member_bounds[model], slice(bounds[model], bounds[model + 1])
        rows = all_rows[first : member_bounds[model + 1]]
        size, is_dual, balance = len(rows), in_dual[model], 0.0
        signs, its_costs = np.empty(size), np.empty(size)
        from_gram = is_dual and len(gram) > 0
        basis = np.empty((size, size if from_gram else n_columns))
        for a in range(size):
            signs[a], its_costs[a] = 2.0 * labels[first + a] - 1, costs[rows[a]]
            balance += signs[a]
            for b in range(basis.shape[1]):
                basis[a, b] = gram[rows[a], rows[b]] if from_gram else X[rows[a], b]
        for term in range(own.stop - own.start):
            terms[own.start + term] = rows[term] if is_dual else len(X) + term
        if abs(balance) == size:  # One label, or none, has no finite optimum.
            biases[model] = 30.0 * np.sign(balance)
            continue
        if is_dual and not from_gram:
            basis = np.dot(basis, basis.T)
        biases[model] = _minimise(basis, is_dual, signs, its_costs, by[own])
    return biases
