"""Nested one-against-one voting (Liu, Hao & Yang 2007)."""

from functools import partial

import numpy as np

from mcc.common.arrays import Bools, Floats
from mcc.data.features import Features
from mcc.learners.base import Scores
from mcc.learners.code import Code
from mcc.reductions.base import Decoder, Reduction
from mcc.reductions.training import ScoredTraining, Scorer
from mcc.reductions.voting import votes


def _tally(scores: Scores, code: Code) -> tuple[Floats, Bools]:
    """Return the votes, and the rows whose top vote is tied."""
    tally = votes(code, scores)
    return tally, (tally == tally.max(axis=1, keepdims=True)).sum(axis=1) > 1


def _decode(levels: list[Scorer], code: Code, scores: Scores, features: Features) -> Floats:
    tally, tied = _tally(scores, code)
    rows = np.flatnonzero(tied)
    for score in levels:
        if len(rows):
            tally[rows], tied = _tally(score(features.take(rows)), code)
            rows = rows[tied]
    return tally


class Nesting(Reduction):
    """Voting, with new pairwise models fitted to the training rows whose votes tie."""

    citation = "Liu, Hao & Yang 2007"
    reads_X = needs_probabilities = False
    labels_only = True

    @property
    def reads_training_scores(self) -> bool:
        return True

    def fit(self, training: ScoredTraining) -> Decoder:
        """A search judges candidates by the plain vote, which spares a refit for each."""
        code = training.sparse_code
        levels: list[Scorer] = []
        if training.refit is not None and code.n_classes > 2:
            rows = np.arange(len(training.y))
            _, tied = _tally(training.scores(), code)
            while tied.any() and not tied.all():
                rows = rows[tied]
                levels.append(training.refit(rows))
                _, tied = _tally(levels[-1](training.features.take(rows)), code)
        return partial(_decode, levels, code)
