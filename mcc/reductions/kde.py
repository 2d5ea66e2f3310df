"""Class densities over the raw pairwise scores, after Santhanam et al. (2016).

A reconstruction from the paper's first pages, which name PCA and KDE but give no kernel,
bandwidth, dimension or posterior. docs/methods.md lists our choices.
"""

from functools import partial

import numpy as np
from pydantic import Field
from scipy.spatial.distance import cdist

from mcc.common.arrays import Floats, Ints
from mcc.data.features import Features
from mcc.learners.base import Scores
from mcc.reductions.base import Decoder, Reduction
from mcc.reductions.score_space import ScoreSpace
from mcc.reductions.training import ScoredTraining


def _log_kde(points: Floats, queries: Floats, overall_spread: Floats) -> Floats:
    """Return the log of the sum of Gaussian product kernels: n times the density, less a constant.

    Bandwidths follow Scott's rule. With no axes this is log n, so the posterior is the prior.
    """
    n_points, n_axes = points.shape
    if n_points == 0 or n_axes == 0:
        return np.full(len(queries), np.log(n_points) if n_points else -np.inf)
    spread = points.std(axis=0, ddof=1) if n_points > 1 else overall_spread
    widths = np.maximum(spread, 1e-3 * overall_spread) * n_points ** (-1 / (n_axes + 4))
    exponents = -0.5 * np.minimum(cdist(queries / widths, points / widths, "sqeuclidean"), 1e300)
    peak = exponents.max(axis=1)
    summed = np.exp(np.maximum(exponents - peak[:, None], -50)).sum(axis=1)
    return peak + np.log(summed) - np.log(widths).sum()


def _log_masses(space: ScoreSpace, groups: Ints, n_groups: int, raw: Floats) -> Floats:
    """Return (rows, groups) logs of prior times density, up to a constant."""
    points, queries = space.points, space.place(raw)
    spread = points.std(axis=0, ddof=1 if len(points) > 1 else 0)
    return np.column_stack(
        [_log_kde(points[groups == g], queries, spread) for g in range(n_groups)]
    )


def _relative(logs: Floats) -> Floats:
    return np.exp(logs - logs.max(axis=1, keepdims=True))


def _per_class(spaces: list[ScoreSpace], labels: Ints, scores: Scores, _: Features) -> Floats:
    logs = np.empty((len(scores.raw), len(spaces)))
    for label, space in enumerate(spaces):
        others, own = _log_masses(space, (labels == label).astype(int), 2, scores.raw).T
        logs[:, label] = -np.logaddexp(0, others - own)
    return _relative(logs)


def _jointly(space: ScoreSpace, y: Ints, n_classes: int, scores: Scores, _: Features) -> Floats:
    return _relative(_log_masses(space, y, n_classes, scores.raw))


class PerClassKDE(Reduction):
    """For each class, densities of its own rows and the others' over its K - 1 scores."""

    citation = "a reconstruction of Santhanam et al. 2016"
    reads_X = needs_probabilities = False
    variance: float = Field(0.95, gt=0, le=1)
    """The share of the variance that the principal components keep."""

    @property
    def reads_training_scores(self) -> bool:
        return True

    def fit(self, training: ScoredTraining) -> Decoder:
        raw = training.held_out_scores().raw
        spaces = [ScoreSpace.fit(raw, np.flatnonzero(row), self.variance) for row in training.code]
        return partial(_per_class, spaces, training.y)


class GlobalKDE(PerClassKDE):
    """One density for each class over all pairwise scores."""

    def fit(self, training: ScoredTraining) -> Decoder:
        raw = training.held_out_scores().raw
        space = ScoreSpace.fit(raw, np.arange(raw.shape[1]), self.variance)
        return partial(_jointly, space, training.y, training.n_classes)
