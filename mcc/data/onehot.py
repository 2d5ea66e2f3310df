"""Plain numbers for the learners that know no nominal columns."""

import numpy as np

from mcc.common.arrays import Bools, Floats
from mcc.data.features import Features

MOST_INDICATORS = 200
"""A text column with more values than this keeps only its commonest, so that it fits in memory."""


def power_of_two_near(sizes: Floats) -> Floats:
    """Dividing by this rounds nothing, and lets very large or small numbers be squared."""
    return np.ldexp(1.0, np.frexp(sizes)[1] - 1)


class Standardiser:
    """Gives each column of the training rows a mean of 0 and a deviation of 1."""

    def __init__(self, numbers: Floats, spared: Bools | bool = False) -> None:
        """The `spared` columns are only centred."""
        self._centre, ranges = numbers.mean(axis=0), np.ptp(numbers, axis=0)
        units = power_of_two_near(ranges)
        # A column that is constant in training says nothing, whatever it holds later.
        spread = np.where(spared, 1, (numbers / units).std(axis=0) * units)
        self._spread = np.where(ranges > 0, spread, np.inf)

    def __call__(self, numbers: Floats) -> Floats:
        return (numbers - self._centre) / self._spread


class OneHot:
    """One indicator for each nominal value seen in training, in place of its column."""

    def __init__(self, training: Features, standardize: bool | str = False) -> None:
        """To standardize only "numbers" keeps a rare value's indicator from growing large."""
        columns: list[int] = []
        codes: list[int] = []
        for column, n_values in enumerate(training.n_values):
            kept = [-1]
            if n_values:
                values = training.values[:, column].astype(np.intp)
                counts = np.bincount(values[values >= 0], minlength=1)
                commonest = np.argsort(-counts, kind="stable")[:MOST_INDICATORS]
                kept = sorted(commonest[counts[commonest] > 0].tolist())
            columns += [column] * len(kept)
            codes += kept
        self._columns = np.array(columns, dtype=np.intp)
        self._codes = np.array(codes)
        self._standardiser = None
        if standardize:
            spared = (self._codes >= 0) & (standardize == "numbers")
            self._standardiser = Standardiser(self.transform(training), spared)

    def transform(self, features: Features) -> Floats:
        values = features.values[:, self._columns]
        numbers = np.ascontiguousarray(np.where(self._codes < 0, values, values == self._codes))
        return self._standardiser(numbers) if self._standardiser else numbers
