"""From a decoder's support to predicted classes and probabilities."""

from dataclasses import dataclass
from typing import Any, Literal

import cloudpickle
import numpy as np

from mcc.common.arrays import Floats, Ints, is_within, require
from mcc.data.features import Features
from mcc.data.scaling import OneHot
from mcc.jit import ALLOCATING, kernel, kernel_with
from mcc.learners.base import Scores
from mcc.reductions.base import Decoder, Reduction
from mcc.reductions.checks import checked_support
from mcc.reductions.training import ScoredTraining

Ties = Literal["random", "larger-class", "first"]
_BLOCK = 2**22
"""Rows are decoded in blocks, so that a decoder's tables hold about this many numbers."""


@kernel_with(**ALLOCATING)
def _mix(state: np.uint64) -> np.uint64:
    """SplitMix64 (Steele, Lea & Flood 2014)."""
    state += np.uint64(0x9E3779B97F4A7C15)
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@kernel
def _lots(row_bits: Ints, n_classes: int, seed: int) -> Floats:
    """Draw lots from a row's own values, so that its class does not depend on its neighbours."""
    lots = np.empty((len(row_bits), n_classes))
    for row in range(len(row_bits)):
        state = np.uint64(seed)
        for bits in row_bits[row]:
            state = _mix(state ^ bits)
        for label in range(n_classes):
            state = _mix(state)
            lots[row, label] = state >> np.uint64(11)
    return lots


@kernel
def settle(support: Floats, precedence: Floats, labels_only: bool) -> tuple[Ints, Floats]:
    """Return classes and probabilities. Row i's ties go by precedence[i % len(precedence)]."""
    n_rows, n_classes = support.shape
    predicted, probabilities = np.zeros(n_rows, np.int64), np.zeros(support.shape)
    for row in range(n_rows):
        top = total = 0.0
        for label in range(n_classes):
            top = max(top, support[row, label])
            total += support[row, label]
        winner, claim, n_tied, rank = 0, -np.inf, 0, row % len(precedence)
        for label in range(n_classes):
            if not labels_only:
                probabilities[row, label] = support[row, label] / total if total else 1 / n_classes
            if support[row, label] >= top * (1 - 1e-12):
                n_tied += 1
                if precedence[rank, label] > claim:
                    winner, claim = label, precedence[rank, label]
        predicted[row] = winner
        if labels_only:
            probabilities[row, winner] = 1.0
        elif n_tied > 1:
            # The least nudge that makes the most probable class the predicted one.
            probabilities[row, winner] = (top / total if total else 1 / n_classes) * (1 + 1e-15)
    return predicted, probabilities


@dataclass(frozen=True, eq=False)
class FittedDecoder:
    """A reduction's decoder, fitted, with the rule that settles its ties."""

    decode: Decoder
    title: str
    labels_only: bool
    one_hot: OneHot | None
    """None if the decoder takes `Features`."""
    counts: Ints
    ties: Ties
    seed: int

    @classmethod
    def fit(
        cls, reduction: Reduction, training: ScoredTraining, ties: Ties, seed: int
    ) -> "FittedDecoder":
        one_hot = training.one_hot if reduction.reads_X else None
        described = reduction.title, reduction.labels_only, one_hot
        return cls(reduction.fit(training), *described, training.counts, ties, seed)

    def check(self) -> None:
        require(is_within(self.counts, 0, 2**62) and len(self.counts))

    def __getstate__(self) -> bytes:
        return cloudpickle.dumps(vars(self))  # A decoder is often a closure.

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(cloudpickle.loads(state))

    def _precedence(self, features: Features) -> Floats:
        if self.ties == "random":
            return _lots((features.values + 0.0).view(np.uint64), len(self.counts), self.seed)
        return self.counts[None] * float(self.ties == "larger-class")

    def _support(self, scores: Scores, features: Features, rows: slice) -> Floats:
        scores = Scores(scores.raw[rows], scores.probability[rows])
        X: Any = features.take(rows)
        if self.one_hot:
            places = (rows.start + np.arange(len(scores.raw))) % len(features)
            X = self.one_hot.transform(features.take(places))
        return checked_support(self.title, self.decode(scores, X), scores, len(self.counts))

    def __call__(self, scores: Scores, features: Features) -> tuple[Ints, Floats]:
        """Return classes and probabilities for (rows, L) scores.

        `scores` may hold the rows several times over, once for each candidate of a search.
        """
        step = max(_BLOCK // max(len(self.counts) ** 2, self.counts.sum()), 16)
        blocks = [slice(start, start + step) for start in range(0, len(scores.raw), step)]
        support = np.concatenate([self._support(scores, features, rows) for rows in blocks])
        return settle(np.ascontiguousarray(support), self._precedence(features), self.labels_only)
