"""Weighted voting that trusts the pairs whose classes lie near the query (Galar et al.).

Distances are Euclidean, on one-hot encoded and standardised features.
"""

from functools import partial
from typing import ClassVar

import numpy as np
from pydantic import Field
from scipy.spatial.distance import cdist

from mcc.arrays import Floats, Ints
from mcc.data.features import Features
from mcc.data.onehot import OneHot
from mcc.learners.base import Scores
from mcc.reductions.base import Decoder, Reduction, Training, pair_matrix


class _ByNeighbours(Reduction):
    citation: ClassVar[str]

    @property
    def learns(self) -> bool:
        return True

    def vote(self, r: Floats, distances: Floats, labels: Ints) -> Floats:
        """Return (rows, K) support, given each row's distance to every training row."""
        raise NotImplementedError

    def fit(self, training: Training) -> Decoder:
        one_hot = OneHot(training.features, standardize=True)
        known = one_hot.transform(training.features)
        return partial(self._decode, one_hot, known, training.labels, len(training.code))

    def _decode(
        self,
        one_hot: OneHot,
        known: Floats,
        labels: Ints,
        n_classes: int,
        scores: Scores,
        features: Features,
    ) -> Floats:
        r = pair_matrix(scores.probability, n_classes)
        return self.vote(r, cdist(one_hot.transform(features), known), labels)


class DynamicSelection(_ByNeighbours):
    """Weighted voting among the classes of the 3K nearest training rows."""

    citation = "Galar et al. 2013"

    def vote(self, r: Floats, distances: Floats, labels: Ints) -> Floats:
        n_classes, rows = r.shape[1], np.arange(len(r))
        nearest = labels[np.argsort(distances, axis=1, kind="stable")[:, : 6 * n_classes]]
        seen = np.zeros((len(r), n_classes), dtype=bool)
        seen[rows[:, None], nearest[:, : 3 * n_classes]] = True
        # Where those hold one class, the neighbourhood grows to the first row of another.
        seen[rows, nearest[rows, (nearest != nearest[:, :1]).argmax(axis=1)]] = True
        support = (r * seen[:, None, :]).sum(axis=2) * seen
        return np.where(seen.sum(axis=1, keepdims=True) == 1, seen, support)


class DistanceWeighting(_ByNeighbours):
    """Weighted voting in which the nearer class of a pair counts for more."""

    citation = "Galar et al. 2015"
    n_neighbors: int = Field(5, ge=1)

    def vote(self, r: Floats, distances: Floats, labels: Ints) -> Floats:
        squared = np.full(r.shape[:2], 1e300)
        for label in np.unique(labels):
            nearest = np.sort(distances[:, labels == label], axis=1)[:, : self.n_neighbors]
            squared[:, label] = nearest.mean(axis=1) ** 2
        total = squared[:, :, None] + squared[:, None, :]
        weights = np.divide(squared[:, None, :], total, out=np.full(r.shape, 0.5), where=total > 0)
        return (r * weights).sum(axis=2)
