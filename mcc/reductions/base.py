"""A reduction is a code matrix and a decoder."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np
from pydantic import BaseModel, ConfigDict

from mcc.arrays import Floats, Ints
from mcc.data.features import Features
from mcc.learners.base import Scores
from mcc.reductions.codes import all_pairs

Decoder = Callable[[Scores, Features], Floats]
"""From (rows, L) scores, and those rows' features, to (rows, K) non-negative support for each
class. The caller normalises it and settles ties. A decoder must pickle."""

Scorer = Callable[[Features], Scores]


@dataclass(frozen=True)
class Training:
    """What a decoder may learn from. The scores cost fits, so they come on demand."""

    code: Ints
    features: Features
    labels: Ints
    on_margins: bool
    """Whether calibration is switched off, so that losses should read the raw scores."""
    scores: Callable[[], Scores]
    held_out_scores: Callable[[], Scores]
    refit: Callable[[Ints], Scorer] | None
    """Fits the same subproblems to only some rows. None within a search."""

    @property
    def counts(self) -> Ints:
        return np.bincount(self.labels, minlength=len(self.code))


class Reduction(BaseModel):
    """Its fields are its `params`. The docstring's first line is what `mcc list` shows."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    citation: ClassVar[str]
    labels_only: ClassVar[bool] = False
    """Whether its probabilities are 1 for the predicted class and 0 elsewhere."""

    @property
    def learns(self) -> bool:
        """Whether `fit` reads the training rows, so that a search must refit it in each fold."""
        return False

    def reads_margins(self, on_margins: bool) -> bool:
        """Whether the decoder reads `Scores.raw`. If not, a search spares itself copying them."""
        return False

    def code(self, n_classes: int, seed: int) -> Ints:
        """Return the (K, L) matrix over {+1, 0, -1}: a binary model for each column."""
        return all_pairs(n_classes)

    def fit(self, training: Training) -> Decoder:
        raise NotImplementedError


def pair_matrix(upper: Floats, n_classes: int) -> Floats:
    """Spread (rows, pairs) values over r[row, i, j], with r_ji = 1 - r_ij and a zero diagonal."""
    first, second = np.triu_indices(n_classes, 1)
    matrix = np.zeros((len(upper), n_classes, n_classes))
    matrix[:, first, second] = upper
    matrix[:, second, first] = 1 - upper.astype(np.float64)
    return matrix


class Coupling(Reduction):
    """An all-pairs reduction that needs only the pairwise probabilities and the class sizes."""

    def couple(self, r: Floats, counts: Ints) -> Floats:
        """Return (rows, K) support from r[row, i, j] = P(i | i or j)."""
        raise NotImplementedError

    def fit(self, training: Training) -> Decoder:
        return partial(self._decode, training.counts)

    def _decode(self, counts: Ints, scores: Scores, _: Features) -> Floats:
        return self.couple(pair_matrix(scores.probability, len(counts)), counts)
