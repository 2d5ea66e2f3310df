"""One subproblem's share of an SVM search: all its costs and folds, on one kernel matrix."""

import numpy as np

from mcc.arrays import Floats, Ints
from mcc.jit import kernel
from mcc.learners.lanes import aligned_empty, padded
from mcc.learners.smo import TOLERANCE, add_rows, solve, submatrix


@kernel
def most_steps(n_rows: int) -> int:
    return max(1_000_000, 200 * n_rows)


@kernel
def _stretch(beta: Floats, lower: Floats, upper: Floats, old_cost: float, cost: float) -> None:
    """Turn the solution at one cost into a good, feasible start at another."""
    if cost == old_cost:
        return
    n_bound = n_support = 0
    for row in range(len(beta)):
        n_support += beta[row] != 0
        n_bound += beta[row] != 0 and beta[row] in (lower[row] * old_cost, upper[row] * old_cost)
    # Where most support vectors sit at the bound, they will sit at the new one too.
    if cost < old_cost or STRETCH * n_bound > n_support:
        for row in range(len(beta)):
            beta[row] = beta[row] / old_cost * cost
            for bound in (lower[row] * cost, upper[row] * cost):
                if abs(beta[row] - bound) <= 1e-12 * abs(bound):
                    beta[row] = bound


STRETCH = 2.0


@kernel
def score_costs(
    gram: Floats,
    cross: Floats,
    rows: Ints,
    signed_weights: Floats,
    folds: Ints,
    fold_starts: Ints,
    costs: Floats,
    starts: Floats,
    start_cost: float,
    margins: Floats,
) -> bool:
    """Fill (costs, queries) `margins`, and say whether every solve converged.

    `gram` (training x training) and `cross` (training x queries) hold k - 1, flat and padded.
    The subproblem has `rows`, in `folds`; model f leaves out fold f and scores the queries from
    fold_starts[f] to fold_starts[f + 1]. `starts` holds each model's beta at `start_cost`, and
    is left at costs[0] for the next gamma. No model starts from one that saw its fold.
    """
    n_rows, cross_stride = len(rows), padded(margins.shape[1])
    n_training = len(cross) // cross_stride
    own = gram if n_rows == n_training else submatrix(gram, padded(n_training), rows)
    diagonal = aligned_empty(padded(n_rows))
    diagonal[:] = 0.0
    work = np.empty((6, n_rows))
    signs, beta, unit_lower, unit_upper = work[0], work[1], work[2], work[3]
    lower, upper = work[4], work[5]
    converged = True
    for fold in range(len(starts)):
        for row in range(n_rows):
            weight = 0.0 if folds[row] == fold else signed_weights[row]
            signs[row], beta[row] = np.sign(signed_weights[row]), starts[fold, row]
            unit_lower[row], unit_upper[row] = min(weight, 0.0), max(weight, 0.0)
        for place, cost in enumerate(costs):
            _stretch(beta, unit_lower, unit_upper, costs[place - 1] if place else start_cost, cost)
            for row in range(n_rows):
                lower[row], upper[row] = unit_lower[row] * cost, unit_upper[row] * cost
            limit = most_steps(n_rows)
            bias, steps = solve(own, diagonal, signs, lower, upper, beta, TOLERANCE, limit)
            converged &= steps < limit
            if place == 0:
                for row in range(n_rows):
                    starts[fold, row] = beta[row]
            scored = margins[place][fold_starts[fold] : fold_starts[fold + 1]]
            scored[:] = bias
            add_rows(scored, cross, cross_stride, fold_starts[fold], rows, beta)
    return converged
