"""Class densities over the pairwise scores, with one bandwidth that the training rows choose.

Like `kde`, a reconstruction of Santhanam et al. (2016). The defaults are the form that did best in
configs/beyond/kde-choice.yaml.
"""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
from pydantic import Field

from mcc.common.arrays import Floats, Ints
from mcc.common.limits import block_bytes
from mcc.data.features import Features
from mcc.learners.base import Scores
from mcc.reductions.base import Decoder, Reduction
from mcc.reductions.score_space import ScoreSpace
from mcc.reductions.training import ScoredTraining

BANDWIDTHS = 2.0 ** np.arange(1, -6.5, -0.5)
"""Widest first, in units of the training rows' root mean square distance from their mean."""

MOST_LEFT_OUT = 500
"""A sample of this many rows judges the bandwidths, so that the cost is linear in the rows."""

_SAME_BRIER = 1e-6
_LEAST_EXPONENT = -50.0
"""A kernel below this adds nothing beside the nearest row's, and is slow to compute."""


def _exponents(space: ScoreSpace, raw: Floats, left_out: Ints | None) -> Floats:
    """Return (rows, training rows) values of -distance² / 2, less each row's greatest."""
    exponents = space.place(raw) @ space.points.T - space.half_norms
    if left_out is not None:
        exponents[np.arange(len(raw)), left_out] = -1e300  # Finite, as it may be the only row.
    return exponents - exponents.max(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Densities:
    """Gaussian kernels on the training rows, in one space or in one for each class."""

    spaces: list[ScoreSpace]
    members: Floats
    """(training rows, K): 1 for a row's class."""

    def posteriors(self, raw: Floats, bandwidths: Floats, left_out: Ints | None = None) -> Floats:
        """Return (bandwidths, rows, K) probabilities, each without its row of `left_out`."""
        n_points, n_classes = self.members.shape
        support = np.empty((len(bandwidths), len(raw), n_classes))
        step = max(min(block_bytes(), 2**25) // (32 * n_points), 1)
        for start in range(0, len(raw), step):
            rows = slice(start, start + step)
            own = None if left_out is None else left_out[rows]
            for label, space in enumerate(self.spaces):
                classes = slice(None) if len(self.spaces) == 1 else slice(label, label + 1)
                exponents = _exponents(space, raw[rows], own)
                for at, bandwidth in enumerate(bandwidths):
                    kernels = np.exp(np.maximum(exponents / bandwidth**2, _LEAST_EXPONENT))
                    masses = kernels @ self.members[:, classes]
                    support[at, rows, classes] = masses / kernels.sum(axis=1, keepdims=True)
        return support / support.sum(axis=2, keepdims=True)

    def best_bandwidth(self, raw: Floats, seed: int) -> float:
        """Return the widest bandwidth that has the least leave-one-out Brier score."""
        rows = np.random.default_rng(seed).permutation(len(raw))[:MOST_LEFT_OUT]
        errors = self.posteriors(raw[rows], BANDWIDTHS, rows) - self.members[rows]
        brier = (errors**2).sum(axis=2).mean(axis=1)
        return float(BANDWIDTHS[np.argmax(brier <= brier.min() + _SAME_BRIER)])


def _decode(densities: Densities, bandwidth: float, scores: Scores, _: Features) -> Floats:
    return densities.posteriors(scores.raw, np.array([bandwidth]))[0]


class TunedKDE(Reduction):
    """Class densities over the pairwise scores, with a bandwidth chosen by leave-one-out."""

    citation = "a reconstruction of Santhanam et al. 2016"
    reads_X = needs_probabilities = False
    scores: Literal["in-sample", "held-out"] = "in-sample"
    """Which scores of the training rows carry the kernels."""
    per_class: bool = False
    """Whether each class is set against the others on its own K - 1 scores, as in `kde`."""
    variance: float = Field(1, gt=0, le=1)
    """The share of the variance that principal components keep. At 1 there is no PCA."""

    @property
    def reads_training_scores(self) -> bool:
        return True

    def fit(self, training: ScoredTraining) -> Decoder:
        raw = (training.scores() if self.scores == "in-sample" else training.held_out_scores()).raw
        uses = training.code if self.per_class else np.ones((1, raw.shape[1]))
        variance = self.variance if self.variance < 1 else None
        spaces = [ScoreSpace.fit(raw, np.flatnonzero(row), variance) for row in uses]
        densities = Densities(spaces, np.eye(training.n_classes)[training.y])
        return partial(_decode, densities, densities.best_bandwidth(raw, training.random_state))
