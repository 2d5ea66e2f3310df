"""k nearest neighbours (Aha, Kibler & Albert 1991), as Weka's IBk behaves.

Numbers are scaled by their range in the fit's rows. Weka also widens the ranges with each test
row, so that its predictions depend on their order; this does not. All rows tied with the k-th
vote, each with its weight, and every class starts with 1 / (total weight) of a vote.
"""

import hashlib
import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from mcc.common.arrays import Floats, Ints, is_floats, is_within, require
from mcc.common.limits import fits_in_memory
from mcc.common.settings import PositiveCount, Settings
from mcc.data.features import Features
from mcc.jit import ALLOCATING, INNER, kernel, kernel_with
from mcc.learners.base import Model, Params, Query, Trainer
from mcc.learners.trees.columns import rows_in_use

TIES_KEPT = 256
"""For each scored row, on average. With more, the rows are scored in blocks and not shared."""
LISTS_KEPT = 64
"""The memory budget must have room for this many neighbour lists of the largest size."""


@kernel_with(**INNER)
def _scale(value: float, low: float, high: float) -> float:
    if low == high:
        return 0.0
    if math.isinf(high - low):
        return (value / 2 - low / 2) / (high / 2 - low / 2)
    return (value - low) / (high - low)


@kernel_with(**ALLOCATING)
def _scaled_columns(values: Floats, n_values: Ints, rows: Ints) -> tuple[Floats, Floats]:
    """Return the rows as (columns, rows) with numbers from 0 to 1, and each column's range."""
    scaled, ranges = np.empty((len(n_values), len(rows))), np.empty((len(n_values), 2))
    for column in range(len(n_values)):
        low, high = np.inf, -np.inf
        for index in range(len(rows)):
            value = scaled[column, index] = values[rows[index], column]
            low, high = min(low, value), max(high, value)
        ranges[column, 0], ranges[column, 1] = low, high
        for index in range(0 if n_values[column] else len(rows)):
            scaled[column, index] = _scale(scaled[column, index], low, high)
    return scaled, ranges


@kernel_with(**INNER)
def _measure(scaled: Floats, ranges: Floats, n_values: Ints, point: Floats, result: Floats) -> None:
    """Write squared distances. Each is summed in column order, which settles near ties."""
    for index in range(len(result)):
        result[index] = 0.0
    for column in range(len(n_values)):
        others, value = scaled[column], point[column]
        if n_values[column]:
            for index in range(len(result)):
                result[index] += 1.0 if others[index] != value else 0.0
        else:
            value = _scale(value, ranges[column, 0], ranges[column, 1])
            for index in range(len(result)):
                result[index] += (others[index] - value) * (others[index] - value)


@kernel_with(**INNER)
def _kth_least(distances: Floats, least: Floats) -> float:
    for index in range(len(least)):
        least[index] = np.inf
    bound = np.inf
    for distance in distances:
        if distance < bound:
            index = len(least) - 1
            while index and least[index - 1] > distance:
                least[index] = least[index - 1]
                index -= 1
            least[index] = distance
            bound = least[-1]
    return bound


@kernel
def _find_neighbours(
    values: Floats, n_values: Ints, rows: Ints, points: Floats, k: int, room: int
) -> tuple[Ints, Ints]:
    """List the neighbours of as many points as fit in `room`, and where each point's list ends."""
    scaled, ranges = _scaled_columns(values, n_values, rows)
    distances, least = np.empty(len(rows)), np.empty(min(k, len(rows)))
    found, ends = np.empty(room + len(rows), np.uint32), np.empty(len(points), np.int64)
    count, n_done = 0, 0
    while n_done < len(points) and count <= room:
        _measure(scaled, ranges, n_values, points[n_done], distances)
        bound = _kth_least(distances, least)
        for index in range(len(rows)):
            if distances[index] <= bound:
                found[count] = rows[index]
                count += 1
        ends[n_done] = count
        n_done += 1
    return found[:count].copy(), ends[:n_done]


@kernel
def _vote(
    found: Ints, ends: Ints, labels: Ints, weights: Floats, prior: float, result: Floats
) -> None:
    start = 0
    for point in range(len(ends)):
        votes, total = result[point], prior * result.shape[1]
        for label in range(len(votes)):
            votes[label] = prior
        for row in found[start : ends[point]]:
            votes[labels[row]] += weights[row]
            total += weights[row]
        for label in range(len(votes)):
            votes[label] /= total
        start = ends[point]


def _writable(array: Any) -> Any:
    """pandas gives read-only views, for which numba would compile everything again."""
    return array if array.flags.writeable else array.copy()


@dataclass(eq=False)
class Neighbours(Model):
    """A nearest-neighbour model. Those of one trainer share its rows."""

    values: Floats
    n_values: Ints
    digest: str
    weights: Floats
    labels: Ints
    """Of `rows` alone, since a pair among many classes has few."""
    rows: Ints
    prior: float
    n_classes: int
    k: int

    def check(self) -> None:
        require(is_floats(self.values, -1, len(self.n_values)) and self.n_values.ndim == 1)
        require(is_floats(self.weights, len(self.values)) and len(self.labels) == len(self.rows))
        require(is_within(self.rows, 0, len(self.values)) and len(self.rows) and self.k > 0)
        require(is_within(self.labels, 0, self.n_classes))

    def probabilities(self, query: Query) -> Floats:
        points = query.features.values
        require(points.shape[1] == len(self.n_values))
        result = np.empty((len(points), self.n_classes))
        key = ("neighbours", self.digest, self.rows.tobytes(), self.k)
        search = partial(self._search, points)
        # Only subproblems with most of the rows have the same ones, and could share their lists.
        is_common = 2 * len(self.rows) > len(self.values)
        found, ends = query.shared(key, search) if is_common else search()
        labels, done = np.empty(len(self.values), np.int64), 0
        labels[self.rows] = self.labels
        while True:
            _vote(found, ends, labels, self.weights, self.prior, result[done:])
            done += len(ends)
            if done == len(points):
                return result
            found, ends = self._search(points[done:])

    def _search(self, points: Floats) -> tuple[Ints, Ints]:
        room = len(points) * min(self.k + TIES_KEPT, len(self.rows))
        while room and not fits_in_memory(LISTS_KEPT * 4 * room):
            room //= 2
        values, n_values = _writable(self.values), _writable(self.n_values)
        return _find_neighbours(values, n_values, self.rows, _writable(points), self.k, room)


class NeighborsSettings(Settings):
    """How many neighbours vote."""

    n_neighbors: PositiveCount = 1


class NeighborsTrainer(Trainer):
    """Nearest neighbours on range-scaled columns, as in Weka's IBk."""

    citation = "Aha, Kibler & Albert 1991"
    settings_model = NeighborsSettings
    uses_seed = False

    @staticmethod
    def model_bytes(settings: NeighborsSettings, n_rows: Ints, n_rarer: Ints) -> Ints:
        return 500 + 12 * n_rows

    def __init__(self, features: Features, weights: Floats | None = None) -> None:
        super().__init__(features, weights)
        content = features.n_values.tobytes() + features.values.tobytes()
        self._digest = hashlib.sha256(content).hexdigest()

    def fit(self, labels: Ints, n_classes: int, params: Params, seed: int) -> Neighbours:
        k = self.settings(params).n_neighbors
        labels = np.array(labels, dtype=np.int64)
        rows = rows_in_use(labels, self.weights)
        prior = 1 / float(self.weights.take(rows).sum()) if len(rows) else 1.0
        shared = self.features.values, self.features.n_values, self._digest, self.weights
        return Neighbours(*shared, labels[rows], rows, prior, n_classes, k)
