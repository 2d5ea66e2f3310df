"""An SVM search on one kernel matrix: all subproblems, costs and folds of one gamma."""

from typing import NamedTuple

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.jit import INLINED, INNER, kernel, kernel_with
from mcc.learners.lanes import aligned_empty, padded
from mcc.learners.svm.smo import TOLERANCE, solve_in
from mcc.learners.svm.smo_steps import Scratch, add_rows, make_scratch, submatrix


class Subproblems(NamedTuple):
    """Their rows laid end to end: subproblem s has those from bounds[s] to bounds[s + 1]."""

    bounds: Ints
    rows: Ints
    """By rising fold."""
    signed_weights: Floats
    folds: Ints
    starts: Floats
    """(folds, rows): the solutions at the previous gamma, which start those at the next."""
    biases: Floats
    """Of each subproblem's last solution at the lowest cost."""


class Queries(NamedTuple):
    """Model f leaves out fold f, and scores the queries from bounds[f] to bounds[f + 1]."""

    cross: Floats
    """k - 1 between the training rows and the queries, flat and padded."""
    bounds: Ints
    places: Ints
    """Where each query's margin belongs in the output."""
    are_own: bool
    """If so, the queries are the subproblems' own rows, end to end, and only `places` is read."""


@kernel_with(**INLINED)
def most_steps(n_rows: int) -> int:
    return max(1_000_000, 200 * n_rows)


@kernel_with(**INLINED)
def _scale_down(beta: Floats, weights: Floats, old_cost: float, cost: float) -> None:
    """Make the solution at one cost a feasible start at a lower one."""
    for row in range(len(beta)):
        is_bound = beta[row] == weights[row] * old_cost
        beta[row] = weights[row] * cost if is_bound else beta[row] * (cost / old_cost)


@kernel_with(**INLINED)
def _any_bound(beta: Floats, weights: Floats, cost: float) -> bool:
    found = False
    for row in range(len(beta)):
        found |= beta[row] == weights[row] * cost
    return found


@kernel_with(**INNER)
def _score_subproblem(
    scratch: Scratch,
    work: Floats,
    gram: Floats,
    diagonals: Floats,
    every_row: Ints,
    subproblems: Subproblems,
    number: int,
    queries: Queries,
    costs: Floats,
    start_cost: float,
    candidates: Ints,
    margins: Floats,
) -> bool:
    own = slice(subproblems.bounds[number], subproblems.bounds[number + 1])
    rows, weights, folds = (
        subproblems.rows[own],
        subproblems.signed_weights[own],
        subproblems.folds[own],
    )
    n_rows = len(rows)
    signs, beta, lower, upper = (
        work[0][:n_rows],
        work[1][:n_rows],
        work[2][:n_rows],
        work[3][:n_rows],
    )
    stride, limit, converged, first, size = padded(n_rows), most_steps(n_rows), True, 0, 0
    diagonal = diagonals[:stride]
    for row in range(stride):
        diagonal[row] = gram[row * stride + row] if row < n_rows else 0.0
    cross, cross_stride, places = queries.cross, padded(len(queries.places)), queries.places
    if queries.are_own:
        cross, cross_stride, places, rows = gram, stride, places[own], every_row[:n_rows]
    for fold in range(len(subproblems.starts)):
        start = subproblems.starts[fold][own]
        if queries.are_own:
            first, size = first + size, 0
            while first + size < n_rows and folds[first + size] == fold:
                size += 1
        else:
            first, size = queries.bounds[fold], queries.bounds[fold + 1] - queries.bounds[fold]
        scored, old_cost = work[4][: padded(size)], start_cost
        for row in range(n_rows):
            signs[row], beta[row] = (1.0 if weights[row] > 0 else -1.0), start[row]
        for place, cost in enumerate(costs):
            # Once no row sits at its bound, a higher cost changes nothing.
            if place == 0 or _any_bound(beta, weights, old_cost):
                if cost < old_cost:
                    _scale_down(beta, weights, old_cost, cost)
                for row in range(n_rows):
                    bound = 0.0 if folds[row] == fold else weights[row] * cost
                    lower[row], upper[row] = min(bound, 0.0), max(bound, 0.0)
                bias, steps = solve_in(
                    scratch, gram, diagonal, signs, lower, upper, beta, TOLERANCE, limit
                )
                converged, old_cost = converged and steps < limit, cost
                if place == 0:
                    subproblems.biases[number] = bias
                    for row in range(n_rows):
                        start[row] = beta[row]
                for query in range(len(scored)):
                    scored[query] = bias
                add_rows(scored, cross, cross_stride, first, rows, beta)
            output = margins[candidates[place]]
            for query in range(np.uint64(size)):
                output[np.uint64(places[np.uint64(first) + query])] = scored[query]
    return converged


@kernel
def score_costs(
    gram: Floats,
    n_training: int,
    plain_subproblems: tuple,
    numbers: Ints,
    plain_queries: tuple,
    costs: Floats,
    start_cost: float,
    candidates: Ints,
    margins: Floats,
) -> bool:
    """Fill margins[subproblem, candidates[c], query] for these `numbers` and each rising cost c.

    For the subproblems' own rows, all share margins[0].
    `subproblems.starts` are solutions at `start_cost`, and are left at costs[0]. No model starts
    from one that saw its fold. Returns whether every solve converged. Plain tuples cross from
    Python faster than named ones.
    """
    subproblems, queries = Subproblems(*plain_subproblems), Queries(*plain_queries)
    scratch, diagonals = make_scratch(n_training), aligned_empty(padded(n_training))
    work = np.empty((5, padded(max(n_training, queries.bounds[-1]))))
    every_row, converged = np.empty(n_training, np.int64), True
    for row in range(n_training):
        every_row[row] = row
    for number in numbers:
        rows = subproblems.rows[subproblems.bounds[number] : subproblems.bounds[number + 1]]
        if len(rows):
            own = gram if len(rows) == n_training else submatrix(gram, padded(n_training), rows)
            converged &= _score_subproblem(
                scratch, work, own, diagonals, every_row, subproblems, number, queries,
                costs, start_cost, candidates, margins[number % len(margins)],
            )  # fmt: skip
    return converged
