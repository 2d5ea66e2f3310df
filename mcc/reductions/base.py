"""A reduction is a code matrix and a decoder."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.common.errors import InputError
from mcc.common.settings import Settings
from mcc.jit import kernel
from mcc.learners.base import Scores
from mcc.learners.code import Code
from mcc.reductions.codes import all_pairs
from mcc.reductions.training import ScoredTraining, Training

Decoder = Callable[[Scores, Any], Floats]
"""From (rows, L) scores, and those rows' `X`, to (rows, K) non-negative support for each class.
The caller normalises it and settles ties."""


class Reduction(Settings):
    """A way to build a multiclass classifier from binary ones: a code matrix and a decoder.

    Override `fit`, and `code` unless all pairs will do. Annotated fields are the method's
    `params`. Nothing else of this class is public.
    """

    citation: ClassVar[str] = ""
    labels_only: ClassVar[bool] = False
    """Whether its probabilities are 1 for the predicted class and 0 elsewhere."""
    needs_probabilities: ClassVar[bool] = True
    """If not, it can do with margins, and `calibration: as-needed` spares it the calibrators."""
    takes_rest_learner: ClassVar[bool] = False
    reads_X: ClassVar[bool] = True
    """If not, the decoder gets its rows as unencoded `Features`, which saves time."""

    @property
    def title(self) -> str:
        """What an error calls it."""
        return type(self).__name__

    @property
    def reads_training_scores(self) -> bool:
        """Whether `fit` is known to ask for them, for estimates of time and memory."""
        return False

    def n_rest_columns(self, n_classes: int) -> int:
        """Return how many of the code's last columns a `rest_learner` would fit."""
        return 0

    def code(self, training: Training) -> Ints | Code:
        """Return the (K, L) matrix over +1, 0 and -1: a binary model for each column."""
        return np.asarray(all_pairs(training.n_classes), np.int64)

    def fit(self, training: ScoredTraining) -> Decoder:
        """Return `decode(scores, X)`, which gives (rows, K) support for the classes."""
        raise NotImplementedError("a Reduction needs a method fit(self, training)")


@kernel
def _spread(upper: Floats, matrix: Floats) -> None:
    for row in range(len(upper)):
        pair, r = 0, matrix[row]
        for i in range(len(r)):
            r[i, i] = 0.0
            for j in range(i + 1, len(r)):
                r[i, j], r[j, i] = upper[row, pair], 1 - upper[row, pair]
                pair += 1


def pair_matrix(upper: Floats, n_classes: int) -> Floats:
    """Spread (rows, pairs) values over r[row, i, j], with r_ji = 1 - r_ij and a zero diagonal."""
    if upper.shape[1] != n_classes * (n_classes - 1) // 2:
        raise InputError("A coupling needs all pairs. For another code, subclass mcc.Reduction.")
    matrix = np.empty((len(upper), n_classes, n_classes))
    _spread(np.ascontiguousarray(upper, dtype=np.float64), matrix)
    return matrix


class Coupling(Reduction):
    """An all-pairs reduction that needs only the pairwise probabilities and the class sizes.

    Override `couple`. Annotated fields are the method's `params`.
    """

    reads_X = False

    def couple(self, r: Floats, counts: Ints) -> Floats:
        """Return (rows, K) support from r[row, i, j] = P(i | i or j)."""
        raise NotImplementedError("a Coupling needs a method couple(self, r, counts)")

    def fit(self, training: ScoredTraining) -> Decoder:
        return partial(_decode, self, training.counts)


def _decode(coupling: Coupling, counts: Ints, scores: Scores, _: Any) -> Floats:
    return coupling.couple(pair_matrix(scores.probability, len(counts)), counts.copy())
