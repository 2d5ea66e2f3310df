"""Plain, scaled numbers for the learners that know no nominal columns."""

from dataclasses import dataclass, replace

import numpy as np

from mcc.common.arrays import Bools, Floats, Ints
from mcc.data.features import Features

MOST_INDICATORS = 200
"""A text column with more values than this keeps only its commonest, so that it fits in memory."""
ROUNDING = 2.0**-48
"""Numbers that differ by this share of their size, such as 0.3 and 0.1 + 0.2, count as equal."""


def power_of_two_near(sizes: Floats) -> Floats:
    """Dividing by this rounds nothing, and lets very large or small numbers be squared."""
    return np.ldexp(1.0, np.frexp(sizes)[1] - 1)


def column_ranges(numbers: Floats) -> Floats:
    """Return each column's range, or 0 where its values differ by rounding only."""
    low, high = numbers.min(axis=0), numbers.max(axis=0)
    return np.where(high - low > ROUNDING * np.abs(high), high - low, 0.0)


@dataclass(frozen=True, eq=False)
class Standardiser:
    """Gives each column of the training rows a mean of 0 and a deviation of 1."""

    centre: Floats
    spread: Floats

    @classmethod
    def fit(cls, numbers: Floats, spared: Bools | bool = False) -> "Standardiser":
        """The `spared` columns are only centred."""
        ranges = column_ranges(numbers)
        units = power_of_two_near(ranges)
        spread = np.where(spared, 1, (numbers / units).std(axis=0) * units)
        # A column that is constant in training says nothing, whatever it holds later.
        return cls(numbers.mean(axis=0), np.where(ranges > 0, spread, np.inf))

    def __call__(self, numbers: Floats) -> Floats:
        return (numbers - self.centre) / self.spread


@dataclass(frozen=True, eq=False)
class OneHot:
    """One indicator for each nominal value seen in training, in place of its column."""

    columns: Ints
    """The column behind each output."""
    codes: Ints
    """The value that each output indicates, or -1 for a number."""
    standardiser: Standardiser | None = None

    @classmethod
    def fit(cls, training: Features, standardize: bool | str = False) -> "OneHot":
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
        plain = cls(np.array(columns, dtype=np.intp), np.array(codes, dtype=np.intp))
        if not standardize:
            return plain
        spared = (plain.codes >= 0) & (standardize == "numbers")
        return replace(plain, standardiser=Standardiser.fit(plain.transform(training), spared))

    def transform(self, features: Features) -> Floats:
        values = features.values[:, self.columns]
        numbers = np.ascontiguousarray(np.where(self.codes < 0, values, values == self.codes))
        return self.standardiser(numbers) if self.standardiser else numbers


@dataclass(frozen=True, eq=False)
class RangeScaler:
    """One-hot numbers whose training values span [low, 1]. A constant column becomes 0."""

    one_hot: OneHot
    least: Floats
    scale: Floats
    low: Floats

    @classmethod
    def fit(cls, training: Features, low: float) -> "RangeScaler":
        one_hot = OneHot.fit(training)
        numbers = one_hot.transform(training)
        span = column_ranges(numbers)
        scale = (1 - low) / np.where(span > 0, span, np.inf)
        return cls(one_hot, numbers.min(axis=0), scale, np.where(span > 0, low, 0.0))

    def transform(self, features: Features) -> Floats:
        return (self.one_hot.transform(features) - self.least) * self.scale + self.low
