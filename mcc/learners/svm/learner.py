"""The support vector machine, for two classes."""

import threading
from collections.abc import Sequence

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.common.limits import MEMORY_MB, fits_in_memory
from mcc.common.settings import Positive
from mcc.data.features import Features
from mcc.data.folds import Folds
from mcc.learners.base import Models, Params, Query, Trainer
from mcc.learners.batch import Batch, Members
from mcc.learners.code import ranges
from mcc.learners.expansions import Expansions
from mcc.learners.points import Kernel, KernelSettings, Points, Scaling, unused_by_kernel
from mcc.learners.svm.matrices import KernelMatrices
from mcc.learners.svm.search import search_margins, solve_each

_ROWS_IN_CACHE = 1000


class SVMSettings(KernelSettings):
    """A kernel and the cost `C` of an error, as in scikit-learn's SVC."""

    C: Positive = 1.0


def _has_room(n_rows: int) -> bool:
    """For the distances, the kernel matrix, and a subproblem's part of it."""
    return fits_in_memory(12 * n_rows**2)


def _solve_by_rows(
    points: Floats, labels: Ints, weights: Floats, kernel: Kernel, cost: float
) -> tuple[Floats, Floats]:
    """Solve one subproblem with LIBSVM's row cache."""
    if len(set(labels[weights > 0])) < 2:
        return np.zeros(len(labels)), np.sign([weights @ (labels - 0.5)])
    from sklearn.svm import SVC

    svc = SVC(C=cost, kernel=kernel.kind, degree=kernel.degree, gamma=kernel.gamma)
    svc.set_params(coef0=kernel.coef0, cache_size=max(MEMORY_MB.value / 2, 1))
    used, beta = np.flatnonzero(weights > 0), np.zeros(len(labels))
    svc.fit(points[used], labels[used], sample_weight=weights[used])
    beta[used[svc.support_]] = svc.dual_coef_[0]
    return beta, svc.intercept_


def _solve_apart(
    points: Floats, batch: Batch, weights: Floats, kernel: Kernel, cost: float
) -> tuple[Floats, Floats]:
    """Solve subproblems on a matrix of only their own rows, halving them until that is small."""
    bounds, rows, labels = batch.members
    used = np.flatnonzero(is_used := np.bincount(rows, minlength=len(points)) > 0)
    if _has_room(len(used)) and (len(used) <= _ROWS_IN_CACHE or len(batch) == 1):
        own = points[used]
        matrices = KernelMatrices(own, own)
        members = Members(bounds, (np.cumsum(is_used) - 1)[rows], labels)
        return solve_each(matrices.write(kernel, matrices.empty()), members, weights[used], cost)
    if len(batch) == 1:
        return _solve_by_rows(points[rows], labels, weights[rows], kernel, cost)
    beta, biases = np.empty(len(rows)), np.empty(len(batch))
    for half in batch.code.halves():
        solved = _solve_apart(points, batch.take(half), weights, kernel, cost)
        beta[ranges(bounds[half], batch.sizes[half])], biases[half] = solved
    return beta, biases


class SVMTrainer(Trainer):
    """A support vector machine with a Gaussian, linear or polynomial kernel, for two classes."""

    citation = "Cortes & Vapnik 1995"
    settings_model = SVMSettings
    multiclass = gives_probabilities = reads_nominal = uses_seed = False
    in_batches, search_bytes = True, 4
    fixed = ("standardize",)
    without_effect = staticmethod(unused_by_kernel)

    @staticmethod
    def microseconds(settings: SVMSettings, n_rows: float, n_columns: int) -> float:
        return 3 + n_rows**2 * (1 + n_columns / 50) / 1000

    def __init__(
        self, features: Features, weights: Floats | None = None, standardize: Scaling = False
    ) -> None:
        super().__init__(features, weights)
        self._points, self._lock = Points(features, standardize), threading.Lock()
        self._matrices: dict[str, KernelMatrices] = {}
        self._latest: dict[Kernel, Floats] = {}

    def _candidate(self, params: Params) -> tuple[Kernel, float]:
        settings = self.settings(params)
        return self._points.kernel(settings), settings.C

    def _gram(self, kernel: Kernel, points: Floats) -> Floats:
        with self._lock:
            if kernel not in self._latest:
                matrices = self._matrices.setdefault(kernel.kind, KernelMatrices(points, points))
                self._latest.clear()
                self._latest[kernel] = matrices.write(kernel, matrices.empty())
            return self._latest[kernel]

    def fit_batch(self, batch: Batch, params: Params) -> Models:
        (kernel, cost), members = self._candidate(params), batch.members
        points, (bounds, rows, _) = self._points.coordinates(kernel.kind), members
        if _has_room(len(points)):
            beta, biases = solve_each(self._gram(kernel, points), members, self.weights, cost)
        else:
            beta, biases = _solve_apart(points, batch, self.weights, kernel, cost)
        if kernel.kind == "rbf":  # It was solved for k - 1, and beta adds up to only about 0.
            biases -= np.bincount(members.owners, beta, len(batch))
        return Expansions.of(self._points, kernel, bounds, rows, beta, biases)

    def search(
        self,
        batch: Batch,
        candidates: Sequence[Params],
        rows: Folds | Query,
        own: bool,
        threads: int,
    ) -> Floats | None:
        n_training = len(self.features)
        n_queries = len(rows.features) if isinstance(rows, Query) else 0
        if not fits_in_memory(4 * (2 + threads) * n_training * (n_training + n_queries)):
            return None
        self._matrices, self._latest = {}, {}
        chosen, by_kind = [self._candidate(each) for each in candidates], []
        kinds = np.array([kernel.kind for kernel, _ in chosen])
        for kind in np.unique(kinds):
            scored = self._points.axes[kind](rows) if isinstance(rows, Query) else rows.numbers
            its = [each for each in chosen if each[0].kind == kind]
            points = self._points.coordinates(kind)
            by_kind.append(
                search_margins(points, self.weights, batch.members, its, scored, own, threads)
            )
        margins = by_kind[0]
        if len(by_kind) > 1:
            margins = np.hstack(by_kind)[:, np.argsort(np.argsort(kinds, kind="stable"))]
        return margins[0, :, None] if own else margins[:, :, None]
