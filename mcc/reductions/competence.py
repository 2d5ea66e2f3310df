"""Weighted voting that trusts the pairs whose classes lie near the query (Galar et al.).

Distances are Euclidean, with numbers scaled to [0, 1] by the training rows. Two nominal values are
as far apart as their class frequencies (the value difference metric). Indicators would let a column
that says nothing of the class, such as the speaker of a vowel, outweigh all the numbers.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from pydantic import Field
from scipy.spatial.distance import cdist

from mcc.common.arrays import Floats, Ints
from mcc.data.features import Features
from mcc.data.scaling import column_ranges, power_of_two_near
from mcc.learners.base import Scores
from mcc.reductions.base import Decoder, Reduction, pair_matrix
from mcc.reductions.training import ScoredTraining

_FARTHEST = 1e100
"""In ranges. Beyond it a squared distance could overflow."""


def _value_points(codes: Floats, n_values: int, labels: Ints, n_classes: int) -> Floats:
    """Return a point for each nominal value, and a last one for the code UNSEEN."""
    counts = np.zeros((n_values + 1, n_classes))
    np.add.at(counts, (codes.astype(np.intp), labels), 1)
    counts[~counts.any(axis=1)] = counts.sum(axis=0)
    shares = counts / counts.sum(axis=1, keepdims=True)
    # A rotation keeps the distances, and leaves a column of few values few coordinates.
    return shares @ np.linalg.qr(shares.T)[0] if len(shares) < n_classes else shares


@dataclass(frozen=True, eq=False)
class Placer:
    """Turns rows into the points between which distances are measured."""

    units: Floats
    """Of the numeric columns. In these, even the range of all floats is finite."""
    lowest: Floats
    ranges: Floats
    value_points: list[Floats]
    """For each nominal column."""

    @classmethod
    def fit(cls, rows: Features, labels: Ints, n_classes: int) -> "Placer":
        numbers = rows.values[:, rows.n_values == 0]
        units = power_of_two_near(np.abs(numbers).max(axis=0))
        value_points = [
            _value_points(rows.values[:, column], rows.n_values[column], labels, n_classes)
            for column in np.flatnonzero(rows.n_values)
        ]
        numbers = numbers / units
        return cls(units, numbers.min(axis=0), column_ranges(numbers), value_points)

    def __call__(self, rows: Features) -> Floats:
        numbers, codes = rows.values[:, rows.n_values == 0], rows.values[:, rows.n_values > 0]
        scaled = np.zeros(numbers.shape)
        with np.errstate(over="ignore"):
            shifted = numbers / self.units - self.lowest
            np.divide(shifted, self.ranges, out=scaled, where=self.ranges > 0)
        nominal = (its[codes[:, at].astype(np.intp)] for at, its in enumerate(self.value_points))
        return np.hstack([scaled.clip(-_FARTHEST, _FARTHEST), *nominal])


def _decode(
    rule: "_ByNeighbours", place: Placer, known: Floats, labels: Ints, n_classes: int,
    scores: Scores, rows: Features,
) -> Floats:  # fmt: skip
    return rule.vote(pair_matrix(scores.probability, n_classes), cdist(place(rows), known), labels)


class _ByNeighbours(Reduction):
    """Weighted voting that also reads a row's distances to the training rows."""

    reads_X = False

    def vote(self, r: Floats, distances: Floats, labels: Ints) -> Floats:
        """Return (rows, K) support, given each row's distance to every training row."""
        raise NotImplementedError

    def fit(self, training: ScoredTraining) -> Decoder:
        labels, n_classes = training.y, training.n_classes
        place = Placer.fit(training.features, labels, n_classes)
        return partial(_decode, self, place, place(training.features), labels, n_classes)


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
