"""No reduction at all: the learner's own multiclass model."""

from mcc.common.arrays import Floats
from mcc.data.features import Features
from mcc.learners.base import Scores
from mcc.learners.code import Code
from mcc.reductions.base import Decoder, Reduction
from mcc.reductions.training import ScoredTraining, Training


def _decode(scores: Scores, _: Features) -> Floats:
    return scores.probability


class Multiclass(Reduction):
    """The learner on all classes at once."""

    citation = "the learner's own"
    reads_X = False

    def code(self, training: Training) -> Code:
        return Code.multiclass(training.n_classes)

    def fit(self, training: ScoredTraining) -> Decoder:
        return _decode
