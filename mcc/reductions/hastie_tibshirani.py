"""Pairwise coupling by iterative scaling (Hastie & Tibshirani 1998)."""

import numpy as np
from pydantic import Field

from mcc.common.arrays import Floats, Ints
from mcc.jit import kernel
from mcc.reductions.base import Coupling


@kernel
def couple_by_scaling(r: Floats, weights: Floats, tolerance: float, most_sweeps: int) -> Floats:
    """Find p whose p_i / (p_i + p_j) fit r_ij, weighted. As in Weka, all p_i move at once."""
    n_classes = len(weights)
    result = np.empty((len(r), n_classes))
    observed, expected = np.empty(n_classes), np.empty(n_classes)
    for row in range(len(r)):
        p = result[row]
        for i in range(n_classes):
            p[i], observed[i] = 1 / n_classes, 0.0
            for j in range(n_classes):
                observed[i] += weights[i, j] * r[row, i, j] if j != i else 0.0
        for _ in range(most_sweeps):
            expected[:] = 0.0
            for i in range(n_classes):
                for j in range(i + 1, n_classes):
                    share = weights[i, j] / max(p[i] + p[j], 1e-290)
                    expected[i] += share * p[i]
                    expected[j] += share * p[j]
            total, settled = 0.0, True
            for i in range(n_classes):
                expected[i] = p[i] * observed[i] / expected[i] if expected[i] > 0 else 0.0
                total += expected[i]
            for i in range(n_classes):
                just_vanished = expected[i] == 0 and p[i] > 0
                settled &= abs(expected[i] - p[i]) <= tolerance and not just_vanished
                p[i] = expected[i] / total
            if settled:
                break
    return result


class HastieTibshirani(Coupling):
    """Probabilities that fit the pairwise ones best in Kullback-Leibler distance (PC)."""

    citation = "Hastie & Tibshirani 1998"
    tolerance: float = Field(1e-8, gt=0)
    """Weka stops at 0.001."""
    max_sweeps: int = Field(1000, ge=1)

    def couple(self, r: Floats, counts: Ints) -> Floats:
        weights = np.add.outer(counts, counts).astype(np.float64)
        return couple_by_scaling(r, weights, self.tolerance, self.max_sweeps)
