"""No reduction at all: the learner's own multiclass model."""

import numpy as np

from mcc.arrays import Floats, Ints
from mcc.data.features import Features
from mcc.learners.base import Scores
from mcc.reductions.base import Decoder, Reduction, Training


def _decode(scores: Scores, _: Features) -> Floats:
    return scores.probability


class Multiclass(Reduction):
    """The learner on all classes at once."""

    citation = "the learner's own"

    def code(self, n_classes: int, seed: int) -> Ints:
        """The one model gives a column of scores for each class."""
        return 2 * np.eye(n_classes, dtype=np.int8) - 1

    def fit(self, training: Training) -> Decoder:
        return _decode
