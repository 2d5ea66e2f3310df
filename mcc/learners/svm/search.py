"""Solving a batch of SVMs: once, or up the gammas of a search with one kernel matrix for each."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.common.errors import notice
from mcc.common.threads import map_in_threads
from mcc.learners.batch import Members
from mcc.learners.points import Kernel
from mcc.learners.svm.grid import Queries, Subproblems, score_costs
from mcc.learners.svm.matrices import KernelMatrices
from mcc.learners.svm.small import score_small
from mcc.learners.svm.small_steps import MOST_ROWS


def _score(
    gram: Floats, n_rows: int, subproblems: Subproblems, numbers: Ints, *search: Any
) -> None:
    """Like `score_costs`, for `numbers` by rising size. The small ones go 16 at a time."""
    sizes = subproblems.bounds[numbers + 1] - subproblems.bounds[numbers]
    is_left = sizes > MOST_ROWS
    if n_small := len(numbers) - np.count_nonzero(is_left):
        score_small(gram, n_rows, tuple(subproblems), numbers[:n_small], is_left, *search)
    if is_left.any() and not score_costs(
        gram, n_rows, tuple(subproblems), numbers[is_left], *search
    ):
        notice(
            "The SVM solver reached its step limit, and its best solution so far is used. It is "
            "slow where classes overlap and the kernel's values, times C and the row weights, are "
            "large: as with columns that are not standardized or hold outliers, or a high degree."
        )


def _subproblems(members: Members, weights: Floats, folds: Ints) -> Subproblems:
    bounds, rows, labels = members
    starts, biases = np.zeros((max(folds.max() + 1, 1), len(rows))), np.zeros(len(bounds) - 1)
    return Subproblems(
        bounds, rows, (2.0 * labels - 1) * weights[rows], folds[rows], starts, biases
    )


def solve_each(
    gram: Floats, members: Members, weights: Floats, cost: float
) -> tuple[Floats, Floats]:
    """Return the multiplier of each of the members' rows, and each subproblem's bias."""
    solved = _subproblems(members, weights, np.full(len(weights), -1))
    nothing = Queries(gram, np.zeros(2, np.int64), np.zeros(0, np.int64), False)
    candidates, margins = np.zeros(1, np.int64), np.empty((1, 1, 0), np.float32)
    numbers = np.argsort(members.sizes, kind="stable")
    _score(
        gram,
        len(weights),
        solved,
        numbers,
        tuple(nothing),
        np.array([cost]),
        cost,
        candidates,
        margins,
    )
    return solved.starts[0], solved.biases


def search_margins(
    points: Floats,
    weights: Floats,
    members: Members,
    candidates: Sequence[tuple[Kernel, float]],
    scored: Floats | Ints,
    own: bool,
    threads: int,
) -> Floats:
    """Return (subproblems, candidates, rows) margins for (kernel, cost) candidates of one kind.

    `scored` is points to score, or else the fold of each training point. With `own`, the result
    is (1, candidates, members' rows).
    """
    is_held_out = scored.ndim == 1
    folds = scored.astype(np.int64) if is_held_out else np.full(len(points), -1)
    # With the rows in fold order, a fold's margins are one contiguous stretch.
    order = np.argsort(folds, kind="stable")
    new_place = np.argsort(order)[members.rows]
    resorted = np.argsort(members.owners * len(points) + new_place)
    members = Members(members.bounds, new_place[resorted], members.labels[resorted])
    points, folds, weights = points[order], folds[order], weights[order]
    sources = [KernelMatrices(points, points)]
    if not is_held_out:
        sources.append(KernelMatrices(points, np.asarray(scored, float)))
    matrices = [source.empty() for source in sources]
    bounds, places = np.array([0, len(scored)]), np.arange(len(scored))
    if is_held_out:
        bounds, places = (
            np.searchsorted(folds, np.arange(folds[-1] + 2)),
            resorted if own else order,
        )
    n_subproblems = len(members.bounds) - 1
    margins = np.zeros((1 if own else n_subproblems, len(candidates), len(places)), np.float32)
    whole, queries = (
        _subproblems(members, weights, folds),
        Queries(matrices[-1], bounds, places, own),
    )
    by_size = np.argsort(members.sizes, kind="stable")
    shares = [by_size[start::threads].copy() for start in range(min(threads, n_subproblems))]
    costs = np.array([cost for _, cost in candidates])
    by_kernel: dict[Kernel, list[int]] = {}
    for place in np.argsort(costs, kind="stable").tolist():
        by_kernel.setdefault(candidates[place][0], []).append(place)

    def solve(numbers: Ints) -> None:
        search = tuple(queries), costs[now], costs[earlier[0]], now, margins
        _score(matrices[0], len(points), whole, numbers, *search)

    previous, is_saturated = None, False
    for kernel in sorted(by_kernel):
        now = np.array(by_kernel[kernel])
        earlier = now if previous is None else previous
        if is_saturated and np.array_equal(costs[earlier], costs[now]):
            for place, same in zip(now, earlier, strict=True):
                margins[:, place] = margins[:, same]
            continue
        for source, matrix in zip(sources, matrices, strict=True):
            source.write(kernel, matrix)
        map_in_threads(solve, shares, threads)
        previous = now
        is_saturated = kernel.kind == "rbf" and all(
            kernel.gamma >= source.saturating_gamma for source in sources
        )
    return margins
