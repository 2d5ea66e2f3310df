"""Pairwise methods that add up votes."""

from functools import partial

import numpy as np

from mcc.arrays import Floats, Ints
from mcc.data.features import Features
from mcc.learners.base import Scores
from mcc.reductions.base import Decoder, Reduction, Training


def votes(code: Ints, scores: Scores, _: Features | None = None) -> Floats:
    """Count each class's wins; a draw gives both a half."""
    wins = (scores.probability > 0.5).view(np.int8) - (scores.probability < 0.5).view(np.int8)
    # Whole numbers are exact in float32, which halves a search's memory traffic.
    return (wins.astype(np.float32) @ code.T.astype(np.float32) + (len(code) - 1)) / 2


def weighted_votes(code: Ints, scores: Scores, _: Features) -> Floats:
    r = scores.probability.astype(np.float64)
    return r @ (code > 0).T + (1 - r) @ (code < 0).T


class Vote(Reduction):
    """Each pair votes for one class (VOTE)."""

    citation = "Friedman 1996"
    labels_only = True

    def fit(self, training: Training) -> Decoder:
        return partial(votes, training.code)


class WeightedVote(Reduction):
    """Each pair splits its vote by its probability."""

    citation = "Hüllermeier & Vanderlooy 2010"

    def fit(self, training: Training) -> Decoder:
        return partial(weighted_votes, training.code)
