"""Binary SVMs for one pair of classes: many costs, tolerances and folds on one kernel matrix."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC

from mcc.common.arrays import Bools, Floats, Ints
from mcc.common.errors import InputError
from mcc.common.limits import fits_in_memory
from mcc.data.folds import Folds
from mcc.learners.lanes import aligned_empty, padded
from mcc.learners.svm import smo

STEPS_PER_ROW = 1000
LEAST_STEPS = 100_000
LARGEST_KERNEL_VALUE = 1e18
COLD_COST = 0.1
"""A fit at a higher cost starts from the solution at a tenth of it, until this one is reached."""
ROUGH_TOLERANCE = 0.01
"""A fit to a tighter tolerance continues from the solution at this one."""


class LibsvmKernel(NamedTuple):
    """A kernel function, in the terms of LIBSVM and scikit-learn."""

    kernel: str
    gamma: float
    degree: int
    coef0: float

    def between(self, left: Floats, right: Floats) -> Floats:
        settings = {"gamma": self.gamma, "degree": self.degree, "coef0": self.coef0}
        return pairwise_kernels(left, right, self.kernel, filter_params=True, **settings)


class Solution(NamedTuple):
    """One solved SVM dual."""

    beta: Floats
    """Each row's signed multiplier."""
    bias: float
    steps_left: int
    """At most 0 if the solver stopped at its cap."""


class PairFit(NamedTuple):
    """A pair's model, the scores that calibrate it, and whether a solve hit its cap."""

    solution: Solution
    held_out_scores: Floats
    scored_rows: Ints
    capped: bool


def _most_steps(n_rows: int) -> int:
    return max(STEPS_PER_ROW * n_rows, LEAST_STEPS)


class _Ladder:
    """Solutions on some rows. A setting fixes its own warm starts, whatever else is asked for."""

    def __init__(self, gram: Floats, diagonal: Floats, signs: Floats, used: Bools) -> None:
        self._problem = gram, diagonal, signs
        self._lower, self._upper = np.minimum(signs, 0) * used, np.maximum(signs, 0) * used
        self._solved: dict[tuple[float, float], Solution] = {}

    def _start(self, cost: float, tolerance: float) -> tuple[Floats, int]:
        if tolerance < ROUGH_TOLERANCE:
            rough = self.solve(cost, ROUGH_TOLERANCE)
            return rough.beta.copy(), rough.steps_left
        steps = _most_steps(len(self._lower))
        if cost <= COLD_COST:
            return np.zeros(len(self._lower)), steps
        lower_cost = float(f"{cost / 10:.12g}")
        beta = self.solve(lower_cost, tolerance).beta
        # With no multiplier at the old bound, the old solution is still the optimum.
        is_bound = np.abs(beta).max() >= lower_cost
        return (beta / lower_cost * cost if is_bound else beta.copy()), steps

    def solve(self, cost: float, tolerance: float) -> Solution:
        if (cost, tolerance) not in self._solved:
            beta, steps = self._start(cost, tolerance)
            bounds = self._lower * cost, self._upper * cost
            bias, taken = smo.solve(*self._problem, *bounds, beta, tolerance, max(steps, 0))
            self._solved[cost, tolerance] = Solution(beta, bias, steps - taken)
        return self._solved[cost, tolerance]


class _InMemory:
    """Solves and scores one pair on its whole kernel matrix."""

    def __init__(self, kernel: LibsvmKernel, numbers: Floats, signs: Floats) -> None:
        n_rows, self._signs = len(signs), signs
        self._matrix = kernel.between(numbers, numbers)
        if not np.abs(self._matrix).max() < LARGEST_KERNEL_VALUE:
            raise InputError(f"The SVM's {kernel} overflows. Lower its gamma, degree or coef0.")
        self._gram = aligned_empty(n_rows * padded(n_rows))
        rows = self._gram.reshape(n_rows, -1)
        rows[:, :n_rows], rows[:, n_rows:] = self._matrix, 0.0
        self._diagonal = aligned_empty(padded(n_rows))
        self._diagonal[:n_rows], self._diagonal[n_rows:] = rows.diagonal(), 0.0

    def solve(self, used: Bools, settings: Sequence[tuple[float, float]]) -> list[Solution]:
        ladder = _Ladder(self._gram, self._diagonal, self._signs, used)
        return [ladder.solve(*setting) for setting in settings]

    def scores(self, rows: Ints, solutions: Sequence[Solution]) -> list[Floats]:
        block = self._matrix[rows]
        return [block @ solution.beta + solution.bias for solution in solutions]


class _RowByRow:
    """The same through LIBSVM's row cache, for a kernel matrix that does not fit in memory."""

    def __init__(self, kernel: LibsvmKernel, numbers: Floats, signs: Floats) -> None:
        self._kernel, self._numbers, self._signs = kernel, numbers, signs

    def _solve_one(self, used: Bools, cost: float, tolerance: float) -> Solution:
        beta, steps = np.zeros(len(used)), _most_steps(len(used))
        if np.ptp(self._signs[used]) == 0:
            return Solution(beta, self._signs[used][0], steps)
        machine = SVC(C=cost, tol=tolerance, max_iter=steps, **self._kernel._asdict())
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            machine.fit(self._numbers[used], self._signs[used])
        beta[np.flatnonzero(used)[machine.support_]] = machine.dual_coef_[0]
        return Solution(beta, machine.intercept_[0], steps - machine.n_iter_[0])

    def solve(self, used: Bools, settings: Sequence[tuple[float, float]]) -> list[Solution]:
        return [self._solve_one(used, *setting) for setting in settings]

    def scores(self, rows: Ints, solutions: Sequence[Solution]) -> list[Floats]:
        pieces = []
        for part in np.array_split(self._numbers[rows], 1 + len(rows) // 256):
            block = self._kernel.between(part, self._numbers)
            pieces.append([block @ solution.beta + solution.bias for solution in solutions])
        return list(np.hstack(pieces))


def fit_pair(
    kernel: LibsvmKernel,
    numbers: Floats,
    signs: Floats,
    folds: Folds,
    settings: Sequence[tuple[float, float]],
) -> list[PairFit]:
    """Fit each (cost, tolerance). Scores are out of fold, unless a fold lacks a class."""
    fits = fits_in_memory(20 * len(signs) ** 2)
    problem = (_InMemory if fits else _RowByRow)(kernel, numbers, signs)
    solutions, rows = problem.solve(np.ones(len(signs), bool), settings), folds.tested
    capped = np.array([solution.steps_left <= 0 for solution in solutions])
    if all(len(set(signs[side])) == 2 for side in (rows, *(train for train, _ in folds))):
        scores = np.empty((len(settings), len(rows)))
        for fold, (train, test) in enumerate(folds):
            without = problem.solve(~folds.left_out(train), settings)
            scores[:, folds.numbers == fold] = problem.scores(test, without)
            capped |= [solution.steps_left <= 0 for solution in without]
    else:
        scores = np.array(problem.scores(rows := np.arange(len(signs)), solutions))
    return [PairFit(a, b, rows, c) for a, b, c in zip(solutions, scores, capped, strict=True)]
