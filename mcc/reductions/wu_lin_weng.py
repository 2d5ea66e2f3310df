"""Pairwise coupling by least squares (Wu, Lin & Weng 2004, their second method)."""

import numpy as np

from mcc.arrays import Floats, Ints
from mcc.reductions.base import Coupling


def couple_by_least_squares(r: Floats) -> Floats:
    """Minimise sum_ij (r_ji p_i - r_ij p_j)^2 with sum(p) = 1, for each row of r."""
    n_classes = r.shape[1]
    diagonal = np.arange(n_classes)
    r = np.clip(r, 1e-7, 1 - 1e-7)
    r[:, diagonal, diagonal] = 0
    # The quadratic form alone can be singular; bordered by the constraint it is not.
    system = np.ones((len(r), n_classes + 1, n_classes + 1))
    system[:, :-1, :-1] = -r * r.mT
    system[:, diagonal, diagonal] = np.einsum("nji,nji->ni", r, r)
    system[:, -1, -1] = 0
    return np.maximum(np.linalg.solve(system, np.eye(n_classes + 1)[-1])[:, :-1], 0)


class WuLinWeng(Coupling):
    """Probabilities that fit the pairwise ones best in squared error, as in LIBSVM."""

    citation = "Wu, Lin & Weng 2004"

    def couple(self, r: Floats, counts: Ints) -> Floats:
        return couple_by_least_squares(r)
