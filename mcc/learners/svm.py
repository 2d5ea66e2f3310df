"""The support vector machine with a Gaussian kernel, for two classes."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from mcc.arrays import Floats, Ints
from mcc.data.features import Features
from mcc.data.onehot import OneHot
from mcc.errors import notice
from mcc.learners.base import LEFT_OUT, Model, Params, Query, Scores, Trainer
from mcc.learners.calibration import UNCALIBRATED
from mcc.learners.grid import Request
from mcc.learners.lanes import aligned_empty, padded
from mcc.learners.smo import TOLERANCE, solve
from mcc.learners.svm_grid import most_steps, score_costs
from mcc.limits import MEMORY_MB, fits_in_memory
from mcc.threads import map_in_threads

_BLOCK = 2**21
"""How many distances to compute at once in double precision."""
_STOPPED_SHORT = (
    "The SVM solver reached its step limit for some settings, and its best solution so far is "
    "used. That happens with a very large C on overlapping classes."
)


def _squared_distances(a: Floats, b: Floats) -> Floats:
    distances = a @ (-2 * b.T)
    distances += np.einsum("ij,ij->i", a, a)[:, None]
    distances += np.einsum("ij,ij->i", b, b)
    return np.maximum(distances, 0, out=distances)


def _padded_distances(a: Floats, b: Floats) -> Floats:
    flat = aligned_empty(len(a) * padded(len(b)))
    matrix = flat.reshape(len(a), -1)
    matrix[:, len(b) :] = 0
    step = max(_BLOCK // len(b), 1)
    for start in range(0, len(a), step):
        matrix[start : start + step, : len(b)] = _squared_distances(a[start : start + step], b)
    if a is b:
        np.fill_diagonal(matrix, 0)
    return flat


def _kernel_less_one(distances: Floats, gamma: float, out: Floats) -> Floats:
    """Storing k - 1 keeps the precision that a tiny gamma would lose in float32."""
    with np.errstate(over="ignore"):
        return np.expm1(np.multiply(distances, np.float32(-gamma), out=out), out=out)


class _Points:
    """The training rows as centred numbers, which all of a trainer's models refer to."""

    def __init__(self, features: Features, standardize: bool) -> None:
        self._one_hot = OneHot(features, standardize)
        numbers = self._one_hot.transform(features)
        self.scale_gamma = 1 / (numbers.shape[1] * numbers.var()) if np.ptp(numbers) else 1.0
        self._centre = numbers.mean(axis=0)
        self.training = numbers - self._centre

    def of(self, query: Query) -> Floats:
        return query.shared(self, lambda: self._one_hot.transform(query.features) - self._centre)


@dataclass(frozen=True)
class SVMModel(Model):
    points: _Points
    support: Ints
    beta: Floats
    bias: float
    gamma: float

    def scores(self, query: Query) -> Scores:
        queries, vectors = self.points.of(query), self.points.training[self.support]
        margins = np.empty(len(queries))
        step = _BLOCK // max(len(vectors), 1) + 1
        for start in range(0, len(queries), step):
            exponents = -self.gamma * _squared_distances(queries[start : start + step], vectors)
            margins[start : start + step] = np.expm1(exponents) @ self.beta + self.bias
        return Scores(margins, UNCALIBRATED(margins))


class _Path:
    """One request on its way up the gammas, each solution the start of the next."""

    def __init__(self, labels: Ints, weights: Floats, folds: Ints, shape: tuple[int, int]) -> None:
        self.rows = np.flatnonzero(labels != LEFT_OUT)
        self.signed_weights = ((2.0 * labels - 1) * weights)[self.rows]
        self.folds = folds[self.rows]
        self.starts = np.zeros((max(folds.max() + 1, 1), len(self.rows)))
        self.start_cost = 1.0
        self.margins = np.empty(shape)

    def advance(
        self, gram: Floats, cross: Floats, fold_starts: Ints, costs: Floats, places: list[int]
    ) -> bool:
        margins = np.empty((len(costs), self.margins.shape[1]))
        converged = score_costs(
            gram, cross, self.rows, self.signed_weights, self.folds, fold_starts,
            costs, self.starts, self.start_cost, margins,
        )  # fmt: skip
        self.start_cost = costs[0]
        self.margins[places] = margins
        return converged


class SVMTrainer(Trainer):
    gives_probabilities = False
    defaults: ClassVar[dict[str, Any]] = {"C": 1.0, "gamma": "scale"}

    def __init__(
        self, features: Features, weights: Floats | None = None, standardize: bool = False
    ) -> None:
        super().__init__(features, weights)
        self._points = _Points(features, standardize)
        self._lock = threading.Lock()
        self._latest_gram: tuple[float, Floats] | None = None

    def _settings(self, params: Params) -> tuple[float, float]:
        cost, gamma = (params.get(name, default) for name, default in self.defaults.items())
        named = {"scale": self._points.scale_gamma, "auto": 1 / self._points.training.shape[1]}
        return float(cost), float(named.get(gamma, gamma))

    @cached_property
    def _distances(self) -> Floats:
        return _padded_distances(self._points.training, self._points.training)

    def _gram(self, rows: Ints, gamma: float) -> Floats:
        if len(rows) < len(self.features):
            points = self._points.training[rows]
            distances = _padded_distances(points, points)
            return _kernel_less_one(distances, gamma, distances)
        with self._lock:
            if self._latest_gram is None or self._latest_gram[0] != gamma:
                gram = aligned_empty(len(self._distances))
                self._latest_gram = gamma, _kernel_less_one(self._distances, gamma, gram)
            return self._latest_gram[1]

    def fit(self, labels: Ints, n_classes: int, params: Params, seed: int) -> SVMModel:
        cost, gamma = self._settings(params)
        rows = np.flatnonzero(labels != LEFT_OUT)
        if not fits_in_memory(12 * len(rows) ** 2):
            return self._fit_with_row_cache(rows, labels[rows], cost, gamma)
        signs = 2.0 * labels[rows] - 1
        bounds = cost * signs * self.weights[rows]
        beta, diagonal = np.zeros(len(rows)), np.zeros(padded(len(rows)), np.float32)
        lower, upper, limit = np.minimum(bounds, 0), np.maximum(bounds, 0), most_steps(len(rows))
        gram = self._gram(rows, gamma)
        bias, steps = solve(gram, diagonal, signs, lower, upper, beta, TOLERANCE, limit)
        if steps >= limit:
            notice(_STOPPED_SHORT)
        return SVMModel(self._points, rows[beta != 0], beta[beta != 0], bias, gamma)

    def _fit_with_row_cache(self, rows: Ints, labels: Ints, cost: float, gamma: float) -> SVMModel:
        from sklearn.svm import SVC

        svc = SVC(C=cost, gamma=gamma, cache_size=max(MEMORY_MB.value / 2, 1))
        svc.fit(self._points.training[rows], labels, sample_weight=self.weights[rows])
        support = rows[self.weights[rows] > 0][svc.support_]
        return SVMModel(self._points, support, svc.dual_coef_[0], svc.intercept_[0], gamma)

    def _by_gamma(self, candidates: Sequence[Params]) -> dict[float, tuple[Floats, list[int]]]:
        """Return each gamma's costs, ascending, and their places among the candidates."""
        grouped = defaultdict(list)
        for (cost, gamma), place in sorted(
            (self._settings(c), p) for p, c in enumerate(candidates)
        ):
            grouped[gamma].append((cost, place))
        return {
            gamma: (np.array([cost for cost, _ in each]), [place for _, place in each])
            for gamma, each in grouped.items()
        }

    def grid_margins(
        self, requests: Sequence[Request], rows: Ints | Query, threads: int
    ) -> list[Floats] | None:
        """Compute one kernel matrix for each gamma, for all subproblems, costs and folds."""
        n_training = len(self.features)
        n_queries = len(rows.features) if isinstance(rows, Query) else 0
        if not fits_in_memory(12 * n_training * (n_training + n_queries)):
            return None
        # With the rows in fold order, a fold's margins are one contiguous stretch.
        folds = np.full(n_training, -1) if isinstance(rows, Query) else rows
        order = np.argsort(folds, kind="stable")
        points, folds, weights = self._points.training[order], folds[order], self.weights[order]
        distances = _padded_distances(points, points)
        gram = cross = aligned_empty(len(distances))
        if isinstance(rows, Query):
            to_queries = _padded_distances(points, self._points.of(rows))
            cross, fold_starts = aligned_empty(len(to_queries)), np.array([0, n_queries])
        else:
            fold_starts = np.searchsorted(folds, np.arange(folds[-1] + 2))
        paths = [
            _Path(each.labels[order], weights, folds, (len(each.candidates), fold_starts[-1]))
            for each in requests
        ]
        grids = {id(each.candidates): each.candidates for each in requests}
        by_gamma = {key: self._by_gamma(candidates) for key, candidates in grids.items()}
        plans = [by_gamma[id(each.candidates)] for each in requests]
        for gamma in sorted(set().union(*by_gamma.values())):
            _kernel_less_one(distances, gamma, gram)
            if isinstance(rows, Query):
                _kernel_less_one(to_queries, gamma, cross)
            jobs = [
                (path, *plan[gamma])
                for path, plan in zip(paths, plans, strict=True)
                if gamma in plan
            ]
            converged = map_in_threads(
                lambda job: job[0].advance(gram, cross, fold_starts, job[1], job[2]), jobs, threads
            )
            if not all(converged):
                notice(_STOPPED_SHORT)
        places = slice(None) if isinstance(rows, Query) else np.argsort(order)
        return [np.ascontiguousarray(path.margins[:, places]) for path in paths]
