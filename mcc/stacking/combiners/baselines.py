"""The baselines of Reid (2010), Section 3.3.2: the best member, the vote and the average."""

from dataclasses import dataclass

import numpy as np

from mcc.common.arrays import Floats
from mcc.stacking.combiners.base import Blend, Combination, Validation


def select_best(validation: Validation) -> Blend:
    """Keep the first of the members that classify the most validation rows correctly."""
    _, n_members, n_classes = validation.probabilities.shape
    hits = (validation.probabilities.argmax(axis=2) == validation.labels[:, None]).sum(axis=0)
    shares = np.zeros(n_members)
    shares[hits.argmax()] = 1.0
    return Blend.of_members(shares, n_classes)


def average(validation: Validation) -> Blend:
    _, n_members, n_classes = validation.probabilities.shape
    return Blend.of_members(np.full(n_members, 1 / n_members), n_classes)


@dataclass(frozen=True)
class MajorityVote(Combination):
    """A class's score is its share of the votes. An undecided member splits its vote."""

    def scores(self, probabilities: Floats) -> Floats:
        favourites = probabilities == probabilities.max(axis=2, keepdims=True)
        shares = 1 / (favourites.sum(axis=2) * probabilities.shape[1])
        return np.einsum("rmc,rm->rc", favourites, shares)


def vote(validation: Validation) -> MajorityVote:
    return MajorityVote()
