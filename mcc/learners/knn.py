"""k nearest neighbours (Aha, Kibler & Albert 1991), as Weka's IBk behaves.

Numbers are scaled by their range in the fit's rows. Weka also widens the ranges with each test
row, so that its predictions depend on their order; this does not. All rows tied with the k-th
vote, each with its weight, and every class starts with 1 / (total weight) of a vote.
"""

import hashlib
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from mcc.common.arrays import Floats, Ints, is_floats, is_within, require
from mcc.common.limits import MEMORY_MB
from mcc.common.settings import PositiveCount, Settings
from mcc.common.threads import map_in_threads, thread_shares
from mcc.data.features import Features
from mcc.jit import kernel
from mcc.learners.base import Model, Params, Query, Trainer
from mcc.learners.nearest import find_neighbours, lay_out
from mcc.learners.trees.columns import rows_in_use

TIES_KEPT = 256
"""For each scored row, on average. With more, the rows are scored in blocks and not shared."""
LISTS_KEPT = 64
"""The memory budget must have room for this many neighbour lists of the largest size."""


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
        key = (self.digest, len(self.values), self.rows.dtype, self.rows.tobytes(), self.k)
        search = partial(self._search, points)
        # Only subproblems with most of the rows have the same ones, and could share their lists.
        is_common = 2 * len(self.rows) > len(self.values)
        lists = query.shared(key, search) if is_common else search()
        labels, done = np.empty(len(self.values), np.int64), 0
        labels[self.rows] = self.labels
        while True:
            for found, ends in lists:
                _vote(found, ends, labels, self.weights, self.prior, result[done:])
                done += len(ends)
            if done == len(points):
                return result
            lists = self._search(points[done:])

    def _search(self, points: Floats) -> list[tuple[Ints, Ints]]:
        """Return the neighbour lists of as many of the first points as there is room for."""
        points, k = _writable(points), min(self.k, len(self.rows))
        layout = lay_out(_writable(self.values), _writable(self.n_values), self.rows)
        room = len(points) * min(k + TIES_KEPT, len(self.rows))
        room = min(room, MEMORY_MB.value * 2**20 // (4 * LISTS_KEPT))
        shares = thread_shares(len(points), points.size * len(self.rows) / 20_000)
        if len(shares) == 1:
            return [find_neighbours(layout, self.rows, points, k, room)]
        lists = map_in_threads(
            lambda its: find_neighbours(layout, self.rows, points[its], k, room // len(shares)),
            shares,
        )
        for place, (its, (_, ends)) in enumerate(zip(shares, lists, strict=True)):
            if len(ends) < its.stop - its.start:
                return lists[: place + 1]
        return lists


class NeighborsSettings(Settings):
    """How many neighbours vote."""

    n_neighbors: PositiveCount = 1


class NeighborsTrainer(Trainer):
    """Nearest neighbours on range-scaled columns, as in Weka's IBk."""

    citation = "Aha, Kibler & Albert 1991"
    settings_model = NeighborsSettings
    uses_seed, counts_weights = False, True

    @staticmethod
    def microseconds(settings: NeighborsSettings, n_rows: float, n_columns: int) -> float:
        """With the search for half as many rows."""
        return 50 + n_rows * n_columns / 10 + n_rows**2 * (n_columns + 5) / 50_000

    @staticmethod
    def model_bytes(settings: NeighborsSettings, n_rows: Ints, n_rarer: Ints) -> Ints:
        return 500 + 12 * n_rows

    def __init__(self, features: Features, weights: Floats | None = None) -> None:
        super().__init__(features, weights)
        content = hashlib.sha256(features.n_values.tobytes())
        content.update(np.ascontiguousarray(features.values).data)
        self._digest = content.hexdigest()

    def fit(self, labels: Ints, n_classes: int, params: Params, seed: int) -> Neighbours:
        k = self.settings(params).n_neighbors
        labels = np.array(labels, dtype=np.int64)
        rows = rows_in_use(labels, self.weights)
        prior = 1 / float(self.weights.take(rows).sum()) if len(rows) else 1.0
        shared = self.features.values, self.features.n_values, self._digest, self.weights
        return Neighbours(*shared, labels[rows], rows, prior, n_classes, k)
