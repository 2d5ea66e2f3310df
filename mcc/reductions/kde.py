"""Class densities over the raw pairwise scores, after Santhanam et al. (2016).

A reconstruction from the paper's first pages, which name PCA and KDE but give no kernel,
bandwidth, dimension or posterior. docs/methods.md lists our choices.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from pydantic import Field
from scipy.spatial.distance import cdist

from mcc.common.arrays import Floats, Ints
from mcc.data.features import Features
from mcc.learners.base import Scores
from mcc.reductions.base import Decoder, Reduction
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


def varying(scores: Floats, columns: Ints) -> Ints:
    chosen = scores[:, columns]
    return columns[np.ptp(chosen, axis=0) > 1e-12 * np.abs(chosen).max(axis=0)]


def principal_axes(points: Floats, variance: float) -> Floats:
    """Return the fewest (columns, axes) directions that keep this share of the variance."""
    _, singular, axes = np.linalg.svd(points, full_matrices=False)
    explained = np.cumsum(singular**2)
    return axes[: np.count_nonzero(explained < (variance - 1e-12) * explained[-1:]) + 1].T


@dataclass(frozen=True, eq=False)
class Subspace:
    """The training rows on the leading principal components of some standardised score columns."""

    columns: Ints
    centre: Floats
    axes: Floats
    points: Floats

    @classmethod
    def fit(cls, scores: Floats, columns: Ints, variance: float) -> "Subspace":
        columns = varying(scores, columns)
        own = scores[:, columns]
        centre, scale = own.mean(axis=0), own.std(axis=0)
        axes = principal_axes((own - centre) / scale, variance) / scale[:, None]
        return cls(columns, centre, axes, (own - centre) @ axes)

    def log_masses(self, groups: Ints, n_groups: int, scores: Floats) -> Floats:
        """Return (rows, groups) logs of prior times density, up to a constant."""
        queries = (scores[:, self.columns] - self.centre) @ self.axes
        spread = self.points.std(axis=0, ddof=1 if len(self.points) > 1 else 0)
        masses = [_log_kde(self.points[groups == g], queries, spread) for g in range(n_groups)]
        return np.column_stack(masses)


def _relative(logs: Floats) -> Floats:
    return np.exp(logs - logs.max(axis=1, keepdims=True))


def _per_class(spaces: list[Subspace], labels: Ints, scores: Scores, _: Features) -> Floats:
    logs = np.empty((len(scores.raw), len(spaces)))
    for label, space in enumerate(spaces):
        others, own = space.log_masses((labels == label).astype(int), 2, scores.raw).T
        logs[:, label] = -np.logaddexp(0, others - own)
    return _relative(logs)


def _jointly(space: Subspace, labels: Ints, n_classes: int, scores: Scores, _: Features) -> Floats:
    return _relative(space.log_masses(labels, n_classes, scores.raw))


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
        spaces = [Subspace.fit(raw, np.flatnonzero(row), self.variance) for row in training.code]
        return partial(_per_class, spaces, training.y)


class GlobalKDE(PerClassKDE):
    """One density for each class over all pairwise scores."""

    def fit(self, training: ScoredTraining) -> Decoder:
        raw = training.held_out_scores().raw
        space = Subspace.fit(raw, np.arange(raw.shape[1]), self.variance)
        return partial(_jointly, space, training.y, training.n_classes)
