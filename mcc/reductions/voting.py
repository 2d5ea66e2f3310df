"""Pairwise methods that add up votes."""

import numpy as np

from mcc.arrays import Floats, Ints
from mcc.reductions.base import Coupling


def votes(r: Floats) -> Floats:
    """Count each class's wins; a draw gives both a half."""
    return (np.sign(r - 0.5) + 1).sum(axis=2) / 2


class Vote(Coupling):
    """Each pair votes for one class (VOTE)."""

    citation = "Friedman 1996"
    labels_only = True

    def couple(self, r: Floats, counts: Ints) -> Floats:
        return votes(r)


class WeightedVote(Coupling):
    """Each pair splits its vote by its probability."""

    citation = "Hüllermeier & Vanderlooy 2010"

    def couple(self, r: Floats, counts: Ints) -> Floats:
        return r.sum(axis=2)
