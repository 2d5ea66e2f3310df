"""Entropy of weighted rows. With f(x) = x log2 x, weight n holds f(n) - sum(f(class)) bits."""

import math

import numpy as np

from mcc.arrays import Floats
from mcc.jit import kernel
from mcc.learners.trees.compiled import inlined


@kernel
def tabulate(size: int) -> Floats:
    """Return f of the whole numbers up to `size`."""
    table = np.zeros(size + 1)
    for x in range(1, size + 1):
        table[x] = x * math.log2(float(x))
    return table


@inlined
def x_log_x(table: Floats, x: float) -> float:
    if 0 <= x < len(table) and int(x) == x:
        return table[int(x)]
    return x * math.log2(x) if x > 0 else 0.0
