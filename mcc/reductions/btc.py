"""A binary tree of the pairwise classifiers (Fei & Liu 2006)."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from pydantic import Field

from mcc.common.arrays import Floats
from mcc.data.features import Features
from mcc.data.scaling import Standardiser
from mcc.learners.base import Scores
from mcc.reductions.base import Decoder, Reduction
from mcc.reductions.training import ScoredTraining

Classes = tuple[int, ...]


@dataclass(frozen=True)
class ClassTree:
    """The tree of class sets. It can be exponential, so a node is made when a row reaches it."""

    centroids: Floats
    lowest: Floats
    """(K, L): the least r_ij among each class's training rows."""
    highest: Floats
    delta: float

    def split(self, classes: Classes) -> tuple[int, Classes, Classes]:
        """Return a node's model, and the classes that go left and right."""
        centroids = self.centroids[list(classes)]
        off_centre = np.linalg.norm(centroids - centroids.mean(axis=0), axis=1)
        i, j = sorted(classes[place] for place in np.argsort(off_centre, kind="stable")[:2])
        column = i * (2 * len(self.centroids) - i - 1) // 2 + j - i - 1  # Of all pairs, in order.
        high, low = self.highest[:, column], self.lowest[:, column]
        left = tuple(c for c in classes if c == i or (c != j and high[c] > 0.5 - self.delta))
        right = tuple(c for c in classes if c == j or (c != i and low[c] <= 0.5 + self.delta))
        return column, left, right


def _descend(tree: ClassTree, present: Classes, scores: Scores, _: Features) -> Floats:
    r = scores.probability
    support = np.zeros((len(r), len(tree.centroids)))
    waiting = {tuple(sorted(set(present))): np.arange(len(r))}
    while waiting:
        classes = max(waiting, key=len)
        rows = waiting.pop(classes)
        if len(classes) == 1:
            support[rows, classes[0]] = 1.0
            continue
        column, left, right = tree.split(classes)
        goes_left = r[rows, column] > 0.5
        for side, sent in ((left, rows[goes_left]), (right, rows[~goes_left])):
            if len(sent):
                waiting[side] = np.concatenate([waiting.get(side, sent[:0]), sent])
    return support


def grow(training: ScoredTraining, delta: float) -> ClassTree:
    numbers = Standardiser.fit(training.X)(training.X)
    r, counts = training.scores().probability, training.counts
    members = [training.y == label for label in range(len(counts))]
    return ClassTree(
        centroids=np.array(members) @ numbers / np.maximum(counts, 1)[:, None],
        lowest=np.array([r[rows].min(axis=0, initial=1.0) for rows in members]),
        highest=np.array([r[rows].max(axis=0, initial=0.0) for rows in members]),
        delta=delta,
    )


class BinaryTree(Reduction):
    """A tree of pairwise models, each of which also sends the other classes left or right."""

    citation = "Fei & Liu 2006"
    reads_X = False
    labels_only = True
    delta: float = Field(0.05, ge=0, le=0.5)
    """A class goes both ways if any of its rows lies this near the boundary."""

    @property
    def reads_training_scores(self) -> bool:
        return True

    def fit(self, training: ScoredTraining) -> Decoder:
        present = tuple(np.flatnonzero(training.counts).tolist())
        return partial(_descend, grow(training, self.delta), present)
