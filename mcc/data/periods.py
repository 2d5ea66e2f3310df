"""Splits in time, whose test rows are all later than their training rows."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from mcc.common.arrays import Bools, Ints

_EARLIEST_END = 0.6
"""The share of the rows that the shortest of the rolling splits has."""


class Period(NamedTuple):
    """The first and the last time that a split tests. All earlier rows train."""

    first: int
    last: int

    def sides(self, times: Ints, groups: Ints | None, rng: Generator) -> tuple[Bools, Bools]:
        """Mark the training and the test rows. A group with rows in both keeps those of one."""
        train, test = times < self.first, (times >= self.first) & (times <= self.last)
        if groups is None or not (train.any() and test.any()):
            return train, test
        groups = np.unique(groups, return_inverse=True)[1]
        n_train, n_test = np.bincount(groups, train), np.bincount(groups, test)
        lean = n_test / np.maximum(n_train + n_test, 1) - rng.random(len(n_test))
        tests = lean > 0
        if not tests.any():
            tests[np.where(n_test > 0, lean, -np.inf).argmax()] = True
        if tests[n_train > 0].all():
            tests[np.where(n_train > 0, lean, np.inf).argmin()] = False
        return train & ~tests[groups], test & tests[groups]


def consecutive_periods(times: Ints, n_folds: int) -> list[Period]:
    """Cut the rows into `n_folds + 1` equal blocks, and test each but the first.

    An instant is never cut, so there are fewer periods where there are few instants.
    """
    instants, counts = np.unique(times, return_counts=True)
    if len(instants) < 2:
        return []
    n_before = np.cumsum(counts)[:-1]
    wanted = np.arange(1, n_folds + 1) * len(times) / (n_folds + 1)
    starts = sorted({int(np.abs(n_before - rows).argmin()) + 1 for rows in wanted})
    ends = [*starts[1:], len(instants)]
    return [Period(instants[a], instants[b - 1]) for a, b in zip(starts, ends, strict=True)]


def rolling_periods(times: Ints, n_repeats: int, test_fraction: float) -> list[Period]:
    """Test the last `test_fraction` of the rows, and then of the rows up to some earlier times.

    More repeats add ends between the others. Those that come out the same count once.
    """
    instants, counts = np.unique(times, return_counts=True)
    if len(instants) < 2:
        return []
    n_up_to, periods = np.cumsum(counts), []
    for repeat in range(n_repeats):
        bits = f"{repeat:b}"
        back = int(bits[::-1], 2) / 2 ** len(bits)  # 0, 1/2, 1/4, 3/4, 1/8, ...
        end = 1 + np.abs(n_up_to[1:] - len(times) * (1 - back * (1 - _EARLIEST_END))).argmin()
        start = 1 + np.abs(n_up_to[:end] - n_up_to[end] * (1 - test_fraction)).argmin()
        periods.append(Period(instants[start], instants[end]))
    return list(dict.fromkeys(periods))
