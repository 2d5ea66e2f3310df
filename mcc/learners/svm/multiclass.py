"""A multiclass SVM over four kernels, with probabilities made as LIBSVM makes them.

One model for each pair of classes, Platt's sigmoid on its out-of-fold scores, and the second
coupling of Wu, Lin & Weng (2004). Inputs are scaled to [0, 1].
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import Literal

import numpy as np
from pydantic import Field

from mcc.common.arrays import Floats, Ints
from mcc.common.errors import notice
from mcc.common.settings import Number, Positive, PositiveCount, Settings
from mcc.data.split import inner_folds
from mcc.learners.base import Model, Params, Query, Trainer
from mcc.learners.batch import LEFT_OUT, Members
from mcc.learners.calibration import calibrated, fit_calibrators
from mcc.learners.coupling import couple_by_least_squares
from mcc.learners.mlp.network import RangeScaler
from mcc.learners.points import unused_by_kernel
from mcc.learners.svm.pair import STEPS_PER_ROW, LibsvmKernel, PairFit, fit_pair


class _TrainingRows:
    """The scaled rows of each class that has any, which all the models of one fit share."""

    def __init__(self, scaler: RangeScaler, by_class: dict[int, Floats], n_classes: int) -> None:
        self.scaler, self.by_class, self.n_classes = scaler, by_class, n_classes

    def kernel_blocks(self, kernel: LibsvmKernel, query: Query) -> list[Floats]:
        def compute() -> list[Floats]:
            numbers = self.scaler.transform(query.features)
            return [kernel.between(rows, numbers) for rows in self.by_class.values()]

        return query.shared((self, kernel), compute)


class KernelSVM(Model):
    """The calibrated models of all pairs of classes under one kernel."""

    def __init__(self, kernel: LibsvmKernel, training: _TrainingRows) -> None:
        self._kernel, self._training = kernel, training
        n_present = len(training.by_class)
        # betas[i][j] holds the multipliers of class i's rows in its model against class j.
        self._betas = [np.zeros((n_present, len(rows))) for rows in training.by_class.values()]
        self._pairs: dict[tuple[int, int], tuple[float, Floats]] = {}

    def add_pair(self, i: int, j: int, signs: Floats, fit: PairFit) -> None:
        beta, bias, _ = fit.solution
        self._betas[i][j], self._betas[j][i] = beta[signs > 0], beta[signs < 0]
        members, weights = Members.of_one(1 * (signs > 0)), np.ones(len(signs))
        self._pairs[i, j] = (
            bias,
            fit_calibrators("platt", fit.held_out_scores[None], members, weights),
        )

    def margins(self, query: Query) -> dict[tuple[int, int], Floats]:
        """Return each pair's decision values, positive for its first class."""
        blocks = self._training.kernel_blocks(self._kernel, query)
        sums = [betas @ block for betas, block in zip(self._betas, blocks, strict=True)]
        return {(i, j): sums[i][j] + sums[j][i] + bias for (i, j), (bias, _) in self._pairs.items()}

    def probabilities(self, query: Query) -> Floats:
        present = list(self._training.by_class)
        pairwise = np.zeros((len(present), len(present), len(query.features)))
        for (i, j), margin in self.margins(query).items():
            pairwise[i, j] = calibrated(margin, self._pairs[i, j][1])
            pairwise[j, i] = 1 - pairwise[i, j]
        probabilities = np.zeros((len(query.features), self._training.n_classes))
        probabilities[:, present] = couple_by_least_squares(pairwise.transpose(2, 0, 1))
        return probabilities


class KernelSVMSettings(Settings):
    """As in LIBSVM and scikit-learn's SVC."""

    kernel: Literal["linear", "poly", "rbf", "sigmoid"] = "rbf"
    C: Number = Field(1.0, gt=0, le=1e9)
    gamma: Positive = 0.3
    degree: PositiveCount = 3
    coef0: Number = 0.0
    tol: Positive = 0.001


class KernelSVMTrainer(Trainer):
    """LIBSVM's multiclass SVM, with its four kernels and its probabilities."""

    citation = "Chang & Lin 2011"
    settings_model = KernelSVMSettings
    takes_weights = reads_nominal = False
    batched = ("C", "tol")
    without_effect = staticmethod(unused_by_kernel)

    @staticmethod
    def microseconds(settings: KernelSVMSettings, n_rows: float, n_columns: int) -> float:
        return 2000 + n_rows**2 / 10

    def fit(self, labels: Ints, n_classes: int, params: Params, seed: int) -> Model:
        return self.fit_many(labels, n_classes, [params], seed)[0]

    def fit_many(
        self, labels: Ints, n_classes: int, each: Sequence[Params], seed: int
    ) -> list[Model]:
        """Return just what `fit` would for each setting. Those of one kernel share their work."""
        used = labels != LEFT_OUT
        features, labels = self.features.take(used), labels[used]
        scaler = RangeScaler(features, low=0.0)
        numbers = scaler.transform(features)
        folds = inner_folds(labels, 5, seed, None if self.groups is None else self.groups[used])
        by_class = {label: numbers[labels == label] for label in np.unique(labels)}
        training = _TrainingRows(scaler, by_class, n_classes)
        class_folds = [folds[labels == label] for label in by_class]

        models: list[Model] = []
        by_kernel: dict[LibsvmKernel, list[tuple[KernelSVM, tuple[float, float]]]] = defaultdict(
            list
        )
        for settings in map(self.settings, each):
            kernel = LibsvmKernel(settings.kernel, settings.gamma, settings.degree, settings.coef0)
            models.append(model := KernelSVM(kernel, training))
            by_kernel[kernel].append((model, (settings.C, settings.tol)))
        for kernel, entries in by_kernel.items():
            _fit_pairs(kernel, list(by_class.values()), class_folds, entries)
        return models


def _fit_pairs(
    kernel: LibsvmKernel,
    rows: Sequence[Floats],
    folds: Sequence[Ints],
    entries: Sequence[tuple[KernelSVM, tuple[float, float]]],
) -> None:
    """`rows` and `folds` have an item for each class; `entries` pair a model with (C, tol)."""
    capped = False
    for i, j in combinations(range(len(rows)), 2):
        signs = np.repeat([1.0, -1.0], [len(rows[i]), len(rows[j])])
        its_rows, its_folds = np.vstack([rows[i], rows[j]]), np.hstack([folds[i], folds[j]])
        fits = fit_pair(kernel, its_rows, signs, its_folds, [setting for _, setting in entries])
        for (model, _), fit in zip(entries, fits, strict=True):
            model.add_pair(i, j, signs, fit)
            capped |= fit.capped
    if capped:
        notice(
            f"Some of the library's SVMs with the {kernel.kernel} kernel stopped at the cap of "
            f"{STEPS_PER_ROW} steps a row. They are kept as they stood; a lower C converges sooner."
        )
