"""A multiclass SVM over four kernels, with probabilities made as LIBSVM makes them.

One model for each pair of classes, Platt's sigmoid on its out-of-fold scores, and the second
coupling of Wu, Lin & Weng (2004). Inputs are scaled to [0, 1].
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

import numpy as np
from pydantic import Field

from mcc.common.arrays import Floats, Ints
from mcc.common.errors import notice
from mcc.common.settings import Number, Positive, PositiveCount, Settings
from mcc.data.folds import Folds
from mcc.data.scaling import RangeScaler
from mcc.learners.base import Model, Params, Query, Trainer, for_all_classes
from mcc.learners.batch import LEFT_OUT, Members
from mcc.learners.calibration import calibrated, fit_calibrators
from mcc.learners.coupling import couple_by_least_squares
from mcc.learners.points import unused_by_kernel
from mcc.learners.svm.pair import STEPS_PER_ROW, LibsvmKernel, PairFit, fit_pair


@dataclass(frozen=True, eq=False)
class ClassRows:
    """The scaled rows of each class that has any, which all the models of one fit share."""

    scaler: RangeScaler
    rows: list[Floats]

    def kernel_blocks(self, kernel: LibsvmKernel, query: Query) -> list[Floats]:
        def compute() -> list[Floats]:
            numbers = self.scaler.transform(query.features)
            return [kernel.between(rows, numbers) for rows in self.rows]

        return query.shared((self, kernel), compute)


@dataclass(frozen=True, eq=False)
class KernelSVM(Model):
    """The calibrated models of all pairs of classes under one kernel."""

    kernel: LibsvmKernel
    training: ClassRows
    betas: list[Floats]
    """betas[i][j] holds the multipliers of class i's rows in its model against class j."""
    biases: Floats
    """Of each pair i < j, at [i, j], like `sigmoids`."""
    sigmoids: Floats

    @classmethod
    def empty(cls, kernel: LibsvmKernel, training: ClassRows) -> "KernelSVM":
        n = len(training.rows)
        betas: list[Floats] = [np.zeros((n, len(rows))) for rows in training.rows]
        return cls(kernel, training, betas, np.zeros((n, n)), np.zeros((n, n, 2)))

    def add_pair(self, i: int, j: int, signs: Floats, fit: PairFit) -> None:
        beta, self.biases[i, j], _ = fit.solution
        self.betas[i][j], self.betas[j][i] = beta[signs > 0], beta[signs < 0]
        members, weights = (
            Members.of_one(1 * (signs[fit.scored_rows] > 0)),
            np.ones(len(fit.scored_rows)),
        )
        self.sigmoids[i, j] = fit_calibrators("platt", fit.held_out_scores[None], members, weights)[
            0, 0
        ]

    def trimmed(self) -> "KernelSVM":
        """Keep the support vectors alone or, for a linear kernel, a weight for each column."""
        rows, betas = [], []
        for own, beta in zip(self.training.rows, self.betas, strict=True):
            is_linear, kept = self.kernel.kernel == "linear", beta.any(axis=0)
            if not kept.any():  # scikit-learn's kernels need a row.
                own, kept = 0 * own, np.arange(len(own)) == 0
            rows.append(np.eye(own.shape[1]) if is_linear else own[kept])
            betas.append(beta @ own if is_linear else beta[:, kept])
        return replace(self, training=replace(self.training, rows=rows), betas=betas)

    def margins(self, query: Query) -> dict[tuple[int, int], Floats]:
        """Return each pair's decision values, positive for its first class."""
        blocks = self.training.kernel_blocks(self.kernel, query)
        sums = [betas @ block for betas, block in zip(self.betas, blocks, strict=True)]
        pairs = combinations(range(len(sums)), 2)
        return {(i, j): sums[i][j] + sums[j][i] + self.biases[i, j] for i, j in pairs}

    def probabilities(self, query: Query) -> Floats:
        pairwise = np.zeros((len(self.betas), len(self.betas), len(query.features)))
        for (i, j), margin in self.margins(query).items():
            pairwise[i, j] = calibrated(margin, self.sigmoids[i, j])
            pairwise[j, i] = 1 - pairwise[i, j]
        return couple_by_least_squares(pairwise.transpose(2, 0, 1))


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
        scaler = RangeScaler.fit(features, low=0.0)
        numbers = scaler.transform(features)
        folds, present = self.splitter.take(used).folds(labels, seed), np.unique(labels)
        members = [np.flatnonzero(labels == label) for label in present]
        training, models = ClassRows(scaler, [numbers[rows] for rows in members]), []
        by_kernel: dict[LibsvmKernel, list[tuple[KernelSVM, tuple[float, float]]]] = defaultdict(
            list
        )
        for settings in map(self.settings, each):
            kernel = LibsvmKernel(settings.kernel, settings.gamma, settings.degree, settings.coef0)
            models.append(model := KernelSVM.empty(kernel, training))
            by_kernel[kernel].append((model, (settings.C, settings.tol)))
        for kernel, entries in by_kernel.items():
            _fit_pairs(kernel, numbers, members, folds, entries)
        return [for_all_classes(model, present, n_classes) for model in models]


def _fit_pairs(
    kernel: LibsvmKernel,
    numbers: Floats,
    members: Sequence[Ints],
    folds: Folds,
    entries: Sequence[tuple[KernelSVM, tuple[float, float]]],
) -> None:
    """`members` holds each class's rows, and `entries` pair a model with its (C, tol)."""
    capped, settings = False, [setting for _, setting in entries]
    for i, j in combinations(range(len(members)), 2):
        signs = np.repeat([1.0, -1.0], [len(members[i]), len(members[j])])
        rows = np.concatenate([members[i], members[j]])
        fits = fit_pair(kernel, numbers[rows], signs, folds.take(rows), settings)
        for (model, _), fit in zip(entries, fits, strict=True):
            model.add_pair(i, j, signs, fit)
            capped |= fit.capped
    if capped:
        notice(
            f"Some of the library's SVMs with the {kernel.kernel} kernel stopped at the cap of "
            f"{STEPS_PER_ROW} steps a row. They are kept as they stood; a lower C converges sooner."
        )
