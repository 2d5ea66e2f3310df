"""What both ways of growing a random tree must do alike.

A split's cost is the impurity of its branches, summed over their rows, in whole units. Integers
add exactly, so equal splits tie, and both ways grow the same tree.
"""

import math

import numpy as np

from mcc.common.arrays import Ints
from mcc.jit import INLINED, kernel, kernel_with
from mcc.learners.trees.sampling import random_below

UNIT = 2**12
LEAST_GAIN = 4
"""In units. Anything less may be rounding."""
NO_SPLIT = 2**62


@kernel
def tabulate(n_rows: int, gini: bool) -> Ints:
    """Return each count's term in an impurity: its square, or n log2 n in units."""
    table = np.zeros(n_rows + 1, np.int64)
    for n in range(1, n_rows + 1):
        table[n] = n * n if gini else round(UNIT * n * math.log2(n))
    return table


@kernel_with(**INLINED)
def impurity(table: Ints, gini: bool, n: int, terms: int) -> int:
    """Return the cost of n rows, from the sum of their classes' terms."""
    return n * UNIT - int(float(terms) * UNIT / max(n, 1)) if gini else table[np.uint64(n)] - terms


@kernel_with(**INLINED)
def draw_column(state: Ints, candidates: Ints, n_drawn: int) -> int:
    """Draw without replacement, by one step of a Fisher-Yates shuffle."""
    other = np.uint64(n_drawn) + random_below(state, len(candidates) - n_drawn)
    column = candidates[other]
    candidates[other], candidates[n_drawn] = candidates[n_drawn], column
    return column


@kernel_with(**INLINED)
def push(stack: Ints, top: int, start: int, stop: int, slot: int) -> int:
    stack[top, 0], stack[top, 1], stack[top, 2] = start, stop, slot
    return top + 1
