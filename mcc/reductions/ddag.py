"""The decision directed acyclic graph (Platt, Cristianini & Shawe-Taylor 2000)."""

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.reductions.base import Coupling


class DecisionGraph(Coupling):
    """Compare the first class with the last, drop the loser, and repeat."""

    citation = "Platt, Cristianini & Shawe-Taylor 2000"
    labels_only, needs_probabilities = True, False

    def couple(self, r: Floats, counts: Ints) -> Floats:
        rows, n_classes = np.arange(len(r)), len(counts)
        first, last = np.zeros(len(r), dtype=int), np.full(len(r), n_classes - 1)
        for _ in range(n_classes - 1):
            duel = r[rows, first, last]
            first_wins = (duel > 0.5) | ((duel == 0.5) & (counts[first] >= counts[last]))
            first, last = first + ~first_wins, last - first_wins
        return np.eye(n_classes)[first]
