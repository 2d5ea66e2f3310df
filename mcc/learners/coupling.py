"""From pairwise to class probabilities (Wu, Lin & Weng 2004, their second method)."""

import numpy as np

from mcc.common.arrays import Floats
from mcc.jit import kernel
from mcc.learners.linear.cholesky import factorise, solve_in_place


@kernel
def _couple(r: Floats, system: Floats, result: Floats) -> None:
    n_classes = len(system)
    for row in range(len(r)):
        p = result[row]
        for i in range(n_classes):
            system[i, i] = p[i] = 1.0
            for j in range(i):
                ahead = min(max(r[row, i, j], 1e-7), 1 - 1e-7)
                system[i, j] = 1 - ahead * (1 - ahead)
                system[i, i] += (1 - ahead) ** 2
                system[j, j] += ahead**2
        # The quadratic form Q can be singular. Q + 11' is not, and has the same best direction.
        factorise(system, n_classes, 1e-300)
        solve_in_place(system, n_classes, p)


def couple_by_least_squares(r: Floats) -> Floats:
    """Minimise sum_ij (r_ji p_i - r_ij p_j)^2 with sum(p) = 1, for each row of r."""
    p = np.empty(r.shape[:2])
    _couple(np.ascontiguousarray(r, dtype=np.float64), np.empty(r.shape[1:]), p)
    return np.maximum(p / p.sum(axis=1, keepdims=True), 0)
