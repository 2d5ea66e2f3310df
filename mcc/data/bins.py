"""Classes made from a numeric target."""

import numpy as np

from mcc.common.arrays import Floats, Ints


def equal_frequency_bins(values: Floats, n_bins: int) -> Ints:
    """Return each value's bin, from 0. Needs `n_bins` distinct values; equal ones share a bin.

    Each cut shares out the rows that remain, so a common value leaves no later bin empty.
    """
    _, ranks, counts = np.unique(values, return_inverse=True, return_counts=True)
    rows_up_to = np.cumsum(counts)
    starts, start, taken = [], 0, 0
    for bins_left in range(n_bins, 1, -1):
        wanted = taken + (len(values) - taken) / bins_left
        possible_ends = rows_up_to[start : len(counts) - bins_left + 1]
        start += int(np.abs(possible_ends - wanted).argmin()) + 1
        taken = rows_up_to[start - 1]
        starts.append(start)
    return np.searchsorted(starts, ranks, side="right")
