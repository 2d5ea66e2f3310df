"""Pairwise methods that add up votes."""

from functools import partial

import numpy as np

from mcc.common.arrays import Floats, require
from mcc.data.features import Features
from mcc.jit import kernel
from mcc.learners.base import Scores
from mcc.learners.code import Code
from mcc.reductions.base import Decoder, Reduction
from mcc.reductions.training import ScoredTraining


@kernel
def _tally(by_pair: Floats, n_classes: int) -> Floats:
    tally, pair = np.zeros((n_classes, by_pair.shape[1]), np.float32), 0
    for i in range(n_classes):
        for j in range(i + 1, n_classes):
            r, for_i, for_j = by_pair[pair], tally[i], tally[j]
            for row in range(len(r)):
                vote = np.float32((r[row] > 0.5) + (r[row] >= 0.5)) * np.float32(0.5)
                for_i[row] += vote
                for_j[row] += np.float32(1) - vote
            pair += 1
    return tally


def votes(code: Code, scores: Scores, _: Features | None = None) -> Floats:
    """Count each class's wins; a draw gives both a half."""
    require(
        code.n_classes > 0
        and scores.probability.shape[1] == code.n_classes * (code.n_classes - 1) // 2
    )
    return _tally(np.ascontiguousarray(scores.probability.T), code.n_classes).T


def weighted_votes(code: Code, scores: Scores, _: Features) -> Floats:
    r = scores.probability.astype(np.float64)
    return code.add_up(r, 1 - r)


class Vote(Reduction):
    """Each pair votes for one class (VOTE)."""

    citation = "Friedman 1996"
    reads_X = needs_probabilities = False
    labels_only = True

    def fit(self, training: ScoredTraining) -> Decoder:
        return partial(votes, training.sparse_code)


class WeightedVote(Reduction):
    """Each pair splits its vote by its probability."""

    citation = "Hüllermeier & Vanderlooy 2010"
    reads_X = False

    def fit(self, training: ScoredTraining) -> Decoder:
        return partial(weighted_votes, training.sparse_code)
