"""Regularised least-squares classification (Rifkin & Klautau 2004).

It is kernel ridge regression on +1 and -1, with no intercept. One eigendecomposition serves every
penalty and every subproblem that uses all rows, and gives their held-out scores in closed form.
"""

import threading
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy.linalg
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from mcc.common.arrays import Floats, Ints
from mcc.common.settings import Positive
from mcc.data.features import Features
from mcc.data.folds import Folds
from mcc.jit import kernel
from mcc.learners.base import Model, Models, Params, Query, Trainer
from mcc.learners.batch import LEFT_OUT, Batch
from mcc.learners.expansions import Expansions
from mcc.learners.linear.cholesky import factorise, solve_in_place
from mcc.learners.linear.logistic import Multinomial
from mcc.learners.points import (
    Coordinates,
    Kernel,
    KernelSettings,
    Points,
    Scaling,
    unused_by_kernel,
)
from mcc.learners.search import own_outputs, search_outputs


class LeastSquaresSettings(KernelSettings):
    """A kernel, and the penalty `alpha` of scikit-learn's KernelRidge."""

    alpha: Positive = 1.0


class Spectrum:
    """The eigendecomposition of some rows' weighted kernel matrix. Targets are (rows, models)."""

    def __init__(self, gram: Floats, weights: Floats) -> None:
        self._gram, self._roots = gram, np.sqrt(weights)[:, None]
        weighted = self._roots * gram * self._roots.T
        values, self._vectors = scipy.linalg.eigh(weighted.T, overwrite_a=True, driver="evd")
        self._values = np.maximum(values, 0)

    def _scaled(self, targets: Floats, alpha: float) -> Floats:
        projections = self._vectors.T @ (self._roots * targets)
        return self._vectors @ (projections / (self._values + alpha)[:, None])

    def coefficients(self, targets: Floats, alpha: float) -> Floats:
        return self._roots * self._scaled(targets, alpha)

    def left_out(self, targets: Floats, alpha: float) -> Floats:
        """Return each row's output from the model fitted without it. Weights must be above 0."""
        diagonal = np.square(self._vectors) @ (1 / (self._values + alpha))
        return targets - self._scaled(targets, alpha) / (diagonal[:, None] * self._roots)

    def held_out(self, targets: Floats, alpha: float, folds: Folds) -> Floats:
        """Return the outputs of `folds.tested`, each from its own fold's model."""
        scaled, roots = self._scaled(targets, alpha), np.sqrt(self._values + alpha)
        outputs = np.empty((len(folds.tested), targets.shape[1]))
        for fold, (train, test) in enumerate(folds):
            half = self._vectors[left_out := folds.left_out(train)] / roots
            correction = half.T @ np.linalg.solve(half @ half.T, scaled[left_out]) / roots[:, None]
            coefficients = self._roots * (scaled - self._vectors @ correction)
            outputs[folds.numbers == fold] = self._gram[test] @ coefficients
        return outputs


@kernel
def _solve_each(gram: Floats, members: tuple, ridges: Floats, wanted: Ints, by: Floats) -> None:
    """Solve the `wanted` subproblems one by one, each on its own block of the kernel matrix."""
    bounds, all_rows, labels = members
    for model in wanted:
        first, size = bounds[model], bounds[model + 1] - bounds[model]
        rows, system = all_rows[first : first + size], np.empty((size, size))
        for a in range(size):
            for b in range(a + 1):
                system[a, b] = gram[rows[a], rows[b]]
            system[a, a] += ridges[rows[a]]
            by[first + a] = 2.0 * labels[first + a] - 1
        factorise(system, size, 1e-300)
        solve_in_place(system, size, by[first : first + size])


@dataclass(frozen=True)
class KernelRidgeModel(Model):
    """Each class's output, turned into probabilities by a softmax."""

    axes: Coordinates
    kernel: Kernel
    vectors: Floats
    coefficients: Floats
    offsets: Floats
    """Minus infinity for a class that had no rows."""

    def trimmed(self) -> Model:
        """A linear kernel needs no rows."""
        if self.kernel.kind != "linear":
            return self
        return Multinomial(self.axes, self.coefficients.T @ self.vectors, self.offsets)

    def probabilities(self, query: Query) -> Floats:
        rows, known = self.axes(query), self.vectors
        blocks = np.array_split(rows, 1 + len(rows) * len(known) // 2**22)
        outputs = np.vstack(
            [self.kernel.between(each, known) @ self.coefficients for each in blocks]
        )
        return softmax(outputs + self.offsets, axis=1)


def _sharpness(outputs: Floats, labels: Ints, weights: Floats) -> float:
    """Return the factor that gives the softmax of held-out outputs the least log loss."""
    # As in Platt's method, the targets stop short of 1, so that the factor stays finite.
    doubt = 1 / (len(labels) + 2)

    def loss(log_factor: float) -> float:
        logs = log_softmax(np.exp(log_factor) * outputs, axis=1)
        return -weights @ (
            (1 - doubt) * logs[np.arange(len(labels)), labels] + doubt * logs.mean(1)
        )

    return float(np.exp(minimize_scalar(loss, bounds=(-3, 9), options={"xatol": 1e-3}).x))


class LeastSquaresTrainer(Trainer):
    """Regularised least squares: kernel ridge regression on +1 and -1."""

    citation = "Rifkin & Klautau 2004"
    settings_model = LeastSquaresSettings
    gives_probabilities = reads_nominal = uses_seed = False
    in_batches, search_bytes = True, 8
    fixed = ("standardize",)
    without_effect = staticmethod(unused_by_kernel)

    @staticmethod
    def microseconds(settings: LeastSquaresSettings, n_rows: float, n_columns: int) -> float:
        return 3 + n_rows**2 / 100

    @staticmethod
    def working_bytes(settings: LeastSquaresSettings, n_rows: int) -> float:
        return 32 * n_rows**2

    def __init__(
        self, features: Features, weights: Floats | None = None, standardize: Scaling = False
    ) -> None:
        super().__init__(features, weights)
        self._points, self._lock = Points(features, standardize, None), threading.RLock()
        self._grams: dict[Kernel, Floats] = {}
        self._spectra: dict[tuple[Kernel, bytes], Spectrum] = {}

    def _candidate(self, params: Params) -> tuple[Kernel, float]:
        settings = self.settings(params)
        return self._points.kernel(settings), settings.alpha

    def _gram(self, kernel: Kernel) -> Floats:
        """Only the latest is kept, as for spectra."""
        with self._lock:
            if kernel not in self._grams:
                points, self._spectra = self._points.coordinates(kernel.kind), {}
                self._grams = {kernel: kernel.between(points, points)}
            return self._grams[kernel]

    def _spectrum(self, kernel: Kernel, rows: Ints) -> Spectrum:
        with self._lock:
            if (key := (kernel, rows.tobytes())) not in self._spectra:
                gram, self._spectra = self._gram(kernel), {}
                own = gram if len(rows) == len(gram) else gram[np.ix_(rows, rows)]
                self._spectra = {key: Spectrum(own, self.weights[rows])}
            return self._spectra[key]

    def fit_batch(self, batch: Batch, params: Params) -> Models:
        if not batch.code.is_binary:
            return super().fit_batch(batch, params)
        kernel, alpha = self._candidate(params)
        bounds, rows, labels = members = batch.without(self.weights == 0).members
        by, uses_all = np.empty(len(rows)), batch.code.others != 0
        ridges = alpha / np.where(self.weights > 0, self.weights, 1)
        _solve_each(self._gram(kernel), tuple(members), ridges, np.flatnonzero(~uses_all), by)
        if (theirs := np.repeat(uses_all, members.sizes)).any():
            targets = 2.0 * labels[theirs].reshape(uses_all.sum(), -1).T - 1
            spectrum = self._spectrum(kernel, rows[theirs][: len(targets)])
            by[theirs] = spectrum.coefficients(targets, alpha).T.ravel()
        return Expansions.of(self._points, kernel, bounds, rows, by, np.zeros(len(batch)))

    def search(
        self,
        batch: Batch,
        candidates: Sequence[Params],
        rows: Folds | Query,
        own: bool,
        threads: int,
    ) -> Floats | None:
        if isinstance(rows, Query) or not batch.code.others.any():
            return None
        uses_all, every_row = batch.code.others != 0, np.arange(rows.n_rows)
        grid = np.empty((len(batch), len(candidates), 1, rows.n_rows))
        if not uses_all.all():
            others = batch.take(np.flatnonzero(~uses_all))
            grid[~uses_all] = search_outputs(self, others, candidates, rows, threads=threads)
        targets = np.asarray(batch.code.take(np.flatnonzero(uses_all)), float)[batch.classes]
        chosen = [self._candidate(each) for each in candidates]
        for place in sorted(range(len(chosen)), key=chosen.__getitem__):
            kernel, alpha = chosen[place]
            grid[uses_all, place, 0] = (
                self._spectrum(kernel, every_row).held_out(targets, alpha, rows).T
            )
        return own_outputs(grid, batch) if own else grid

    def fit(self, labels: Ints, n_classes: int, params: Params, seed: int) -> Model:
        """Fit one class against all, and sharpen the outputs by their leave-one-out log loss."""
        kernel, alpha = self._candidate(params)
        rows = np.flatnonzero((labels != LEFT_OUT) & (self.weights > 0))
        present, compact = np.unique(labels[rows], return_inverse=True)
        spectrum, targets = self._spectrum(kernel, rows), 2 * np.eye(n_classes)[labels[rows]] - 1
        tested: Ints
        if self.splitter.has_independent_rows:
            outputs, tested = spectrum.left_out(targets, alpha), np.arange(len(rows))
        else:
            folds = self.splitter.take(rows).folds(compact, seed)
            outputs, tested = spectrum.held_out(targets, alpha, folds), folds.tested
        factor = _sharpness(outputs[:, present], compact[tested], self.weights[rows[tested]])
        offsets = np.where(np.isin(np.arange(n_classes), present), 0, -np.inf)
        coefficients = factor * spectrum.coefficients(targets, alpha)
        vectors = self._points.coordinates(kernel.kind, rows)
        return KernelRidgeModel(
            self._points.axes[kernel.kind], kernel, vectors, coefficients, offsets
        )

    def out_of_fold(
        self, labels: Ints, n_classes: int, params: Params, seed: int, folds: Folds
    ) -> Floats:
        """In closed form, but for the sharpening: one factor, chosen on all folds together."""
        held, is_spread = folds.tested, all(np.isin(labels, labels[t]).all() for t, _ in folds)
        if not (len(held) and is_spread and self.weights.all()):
            return super().out_of_fold(labels, n_classes, params, seed, folds)
        kernel, alpha = self._candidate(params)
        spectrum = self._spectrum(kernel, np.arange(len(labels)))
        outputs = spectrum.held_out(2 * np.eye(n_classes)[labels] - 1, alpha, folds)
        return softmax(_sharpness(outputs, labels[held], self.weights[held]) * outputs, axis=1)
