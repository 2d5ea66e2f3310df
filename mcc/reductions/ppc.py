"""Probabilistic pairwise classification (Reid 2010, equation 5.7) and its ablations (5.5.6).

s_i = sum_j r_ij q_ij, where a second model for each pair, fitted on all rows, gives
q_ij = P(i or j). Two classes have no rest, so there q = 1.
"""

from functools import partial
from typing import ClassVar

import numpy as np

from mcc.common.arrays import Floats
from mcc.data.features import Features
from mcc.learners.base import Scores
from mcc.learners.code import Code
from mcc.reductions.base import Decoder, Reduction
from mcc.reductions.codes import all_pairs, pairs_and_rests
from mcc.reductions.training import ScoredTraining, Training


def _decode(n_classes: int, orientations: int, has_q: bool, scores: Scores, _: Features) -> Floats:
    pairs, probability = all_pairs(n_classes), np.asarray(scores.probability, np.float64)
    constant = np.broadcast_to(0.5, (len(probability), len(pairs)))
    r = probability[:, : len(pairs)] if orientations else constant
    if orientations == 2:
        r = (r + 1 - probability[:, len(pairs) : 2 * len(pairs)]) / 2
    q = probability[:, -len(pairs) :] if has_q else constant
    return pairs.add_up(r * q, (1 - r) * q)


class PPC(Reduction):
    """Weighs each pair's probability by that of the pair against the rest."""

    citation = "Reid 2010, Section 5.2"
    reads_X = False
    takes_rest_learner = True
    uses_pairs: ClassVar[bool] = True
    uses_weights: ClassVar[bool] = True
    both_orientations: bool = False
    """Fit j against i as well as i against j, and average the two (Reid 2010, Section 5.4.3)."""

    @property
    def _orientations(self) -> int:
        """How many models each pair has for r."""
        return self.uses_pairs * (1 + self.both_orientations)

    def n_rest_columns(self, n_classes: int) -> int:
        """Return how many of the code's last columns set a pair against the rest."""
        return n_classes * (n_classes - 1) // 2 if self.uses_weights and n_classes > 2 else 0

    def code(self, training: Training) -> Code:
        n_classes = training.n_classes
        return pairs_and_rests(n_classes, self._orientations, self.n_rest_columns(n_classes) > 0)

    def fit(self, training: ScoredTraining) -> Decoder:
        n_classes = training.n_classes
        return partial(_decode, n_classes, self._orientations, self.n_rest_columns(n_classes) > 0)


class PPCNoPair(PPC):
    """PPC with constant pairwise probabilities."""

    citation = "Reid 2010, Section 5.5.6"
    uses_pairs = False


class PPCNoWeight(PPC):
    """PPC with constant pair-against-rest probabilities."""

    citation = PPCNoPair.citation
    uses_weights = False


class PPCNeither(PPCNoPair):
    """PPC with both terms constant, so that the tie rule decides."""

    uses_weights = False
