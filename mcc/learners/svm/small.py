"""An SVM search on one kernel matrix, for small subproblems, 16 at a time."""

import numpy as np

from mcc.common.arrays import Bools, Floats, Ints
from mcc.jit import INLINED, INNER, kernel, kernel_with
from mcc.learners.lanes import WIDTH, aligned_empty, load, padded, splat, store
from mcc.learners.svm.grid import Queries, Subproblems
from mcc.learners.svm.small_steps import (
    AREA,
    BETA,
    BIAS,
    DIAGONAL,
    EACH,
    HARD,
    MAY_RISE,
    MOST_ROWS,
    SETTLED,
    SIGN,
    SOLVED,
    SOLVING,
    Group,
    set_beta,
    solve_group,
)

u64 = np.uint64
"""An unsigned index spares numba its check for a negative one."""


@kernel_with(**INNER)
def _gather(
    group: Group, gram: Floats, stride: int, subproblems: Subproblems, numbers: Ints
) -> None:
    work, size = group.work, group.size
    for at in range(0, size * size * WIDTH, WIDTH):
        store(group.gram, at, splat(0.0))
    for at in range(0, EACH, WIDTH):
        store(work, at, splat(-np.inf if MAY_RISE <= at < DIAGONAL else 0.0))
    for lane in range(WIDTH):
        group.state[lane] = SOLVED if lane < len(numbers) else HARD
    for lane, number in enumerate(numbers):
        first = subproblems.bounds[number]
        rows = subproblems.rows[first : subproblems.bounds[number + 1]]
        for a in range(len(rows)):
            source, target = u64(rows[a] * stride), u64(a * size * WIDTH + lane)
            for b in range(u64(len(rows))):
                group.gram[target + b * u64(WIDTH)] = gram[source + u64(rows[b])]
            work[DIAGONAL + a * WIDTH + lane] = gram[rows[a] * stride + rows[a]]
            work[SIGN + a * WIDTH + lane] = (
                1.0 if subproblems.signed_weights[first + a] > 0 else -1.0
            )


@kernel_with(**INLINED)
def _set_cost(
    group: Group,
    lane: int,
    subproblems: Subproblems,
    number: int,
    fold: int,
    costs: tuple,
    is_first: bool,
) -> None:
    """Move a lane's bounds from the old to the new of `costs`, and keep its beta feasible."""
    (old_cost, cost), first, any_bound = costs, subproblems.bounds[number], is_first
    for row in range(subproblems.bounds[number + 1] - first):
        member, cell = u64(first + row), u64(lane * MOST_ROWS + row)
        value = subproblems.starts[u64(fold), member] if is_first else group.beta[cell]
        weight = subproblems.signed_weights[member]
        is_bound, bound = value == weight * old_cost, weight * cost
        if cost < old_cost:
            value = bound if is_bound else value * (cost / old_cost)
        any_bound, bound = any_bound | is_bound, bound * (subproblems.folds[member] != fold)
        group.lower[cell], group.upper[cell] = min(bound, 0.0), max(bound, 0.0)
        set_beta(group, lane, row, value)
    group.state[lane] = SOLVING if any_bound else SETTLED


@kernel_with(**INLINED, fastmath={"contract"})
def _score_own_rows(group: Group, lane: int, folds: Ints, fold: int, scored: Floats) -> None:
    for row in range(len(folds)):
        if folds[row] == fold:
            total = np.float32(0)
            for other in range(len(folds)):
                value = group.gram[u64((other * group.size + row) * WIDTH + lane)]
                total += group.work[u64(BETA + other * WIDTH + lane)] * value
            scored[row] = total + group.work[BIAS + lane]


@kernel_with(**INLINED)
def _write_margins(
    group: Group,
    lane: int,
    subproblems: Subproblems,
    number: int,
    queries: Queries,
    fold: int,
    scored: Floats,
    output: Floats,
) -> None:
    """`scored` holds the lane's latest margins, which a settled lane keeps."""
    own, is_new = (
        slice(subproblems.bounds[number], subproblems.bounds[number + 1]),
        group.state[lane] == SOLVED,
    )
    if queries.are_own:
        folds, places = subproblems.folds[own], queries.places[own]
        if is_new:
            _score_own_rows(group, lane, folds, fold, scored)
        for row in range(u64(len(folds))):
            if folds[row] == fold:
                output[u64(places[row])] = scored[row]
        return
    first, size = queries.bounds[fold], queries.bounds[fold + 1] - queries.bounds[fold]
    rows, stride = subproblems.rows[own], padded(len(queries.places))
    for at in range(0, size if is_new else 0, 2 * WIDTH):
        # Two sums at a time, so that neither waits for the other's additions.
        low, high, second = splat(0.0), splat(0.0), WIDTH * (at + WIDTH < size)
        for row in range(len(rows)):
            beta, start = (
                splat(group.work[u64(BETA + row * WIDTH + lane)]),
                rows[row] * stride + first + at,
            )
            low = low + beta * load(queries.cross, start)
            high = high + beta * load(queries.cross, start + second)
        store(scored, at, low + splat(group.work[BIAS + lane]))
        store(scored, at + second, high + splat(group.work[BIAS + lane]))
    for query in range(u64(size)):
        output[u64(queries.places[u64(first) + query])] = scored[query]


@kernel_with(**INNER)
def _score_group(
    group: Group,
    subproblems: Subproblems,
    numbers: Ints,
    search: tuple,
    scored: Floats,
    starts: Floats,
) -> None:
    queries, costs, start_cost, candidates, margins = search
    for fold in range(len(starts)):
        for place in range(len(costs)):
            change = costs[place - 1] if place else start_cost, costs[place]
            for lane, number in enumerate(numbers):
                if group.state[lane] == SOLVED or (group.state[lane] == SETTLED and place == 0):
                    _set_cost(group, lane, subproblems, number, fold, change, place == 0)
            solve_group(group)
            for cell in range(u64(0 if place else AREA)):
                starts[fold, cell] = group.beta[cell]
            for lane, number in enumerate(numbers):
                if place == 0:
                    subproblems.biases[number] = group.work[BIAS + lane]
                output = margins[min(number, len(margins) - 1), candidates[place]]
                _write_margins(
                    group, lane, subproblems, number, queries, fold, scored[lane], output
                )
    # Only now, since a lane that turns hard must find its starts as they were.
    for lane, number in enumerate(numbers):
        first = subproblems.bounds[number]
        for fold in range(0 if group.state[lane] == HARD else len(starts)):
            for row in range(subproblems.bounds[number + 1] - first):
                subproblems.starts[fold, u64(first + row)] = starts[
                    fold, u64(lane * MOST_ROWS + row)
                ]


@kernel
def score_small(
    gram: Floats,
    n_training: int,
    plain_subproblems: tuple,
    numbers: Ints,
    is_hard: Bools,
    plain_queries: tuple,
    costs: Floats,
    start_cost: float,
    candidates: Ints,
    margins: Floats,
) -> None:
    """Do the work of `score_costs` for subproblems of rising size, or mark them in `is_hard`."""
    subproblems, queries = Subproblems(*plain_subproblems), Queries(*plain_queries)
    space, work = aligned_empty(MOST_ROWS * AREA), aligned_empty(EACH + 8 * WIDTH)
    doubles, starts = np.empty((3, AREA)), np.empty((len(subproblems.starts), AREA))
    scored = np.empty((WIDTH, padded(queries.bounds[-1])), np.float32)
    state = np.empty(WIDTH, np.int64)
    search = queries, costs, start_cost, candidates, margins
    for begin in range(0, len(numbers), WIDTH):
        its = numbers[begin : begin + WIDTH]
        size = subproblems.bounds[its[-1] + 1] - subproblems.bounds[its[-1]]
        group = Group(size, space, work, doubles[0], doubles[1], doubles[2], state)
        _gather(group, gram, padded(n_training), subproblems, its)
        _score_group(group, subproblems, its, search, scored, starts)
        for lane in range(len(its)):
            is_hard[begin + lane] = state[lane] == HARD
