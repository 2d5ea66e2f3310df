"""Pairwise methods that read the probabilities as fuzzy preferences."""

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.reductions.base import Coupling


class ValuedPreference(Coupling):
    """Weighted voting that splits conflict evenly and ignorance by class size."""

    citation = "Hühn & Hüllermeier 2009"

    def couple(self, r: Floats, counts: Ints) -> Floats:
        conflict, ignorance = np.minimum(r, r.mT), 1 - np.maximum(r, r.mT)
        share = counts[:, None] / np.maximum(counts[:, None] + counts, 1)
        np.fill_diagonal(share, 0)
        return (r - conflict / 2 + ignorance * share).sum(axis=2)


class NonDominance(Coupling):
    """The class whose worst defeat is the mildest."""

    citation = "Fernández et al. 2010"

    def couple(self, r: Floats, counts: Ints) -> Floats:
        return 1 - np.maximum(r.mT - r, 0).max(axis=2)
