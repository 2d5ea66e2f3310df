"""A training set as one byte a cell, computed once for all its subproblems and folds."""

from dataclasses import dataclass

import numpy as np

from mcc.common.arrays import Bools, Floats, Ints
from mcc.data.features import Features

_N_BINS = 255
GAP = _N_BINS
"""The bin of a missing value, and of a category that has no bin of its own."""


@dataclass(frozen=True, eq=False)
class Coding:
    """Which cells count as gaps, and each category's bin. Prediction needs it too."""

    had_gaps: Bools
    """For each column. Where training saw no gap, a later one keeps its filled value."""
    categories: dict[int, Ints]
    """For each nominal column, the bin of each code, and last of an unseen value."""

    @classmethod
    def fit(cls, features: Features) -> "Coding":
        categories: dict[int, Ints] = {}
        for column in np.flatnonzero(features.n_values).tolist():
            codes = features.values[:, column].astype(np.intp)
            counts = np.bincount(codes[codes >= 0], minlength=features.n_values[column] + 1)
            kept = np.sort(np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), GAP)])
            categories[column] = np.full(len(counts), GAP, np.uint8)
            categories[column][kept] = np.arange(len(kept))
        had_gaps = np.zeros(len(features.n_values), bool)
        if features.gaps is not None:
            had_gaps[:] = features.gaps.any(axis=0)
        return cls(had_gaps, categories)

    def codes(self, features: Features) -> Ints:
        """Return (rows, columns) bytes: a category's bin, GAP, or 0 for a number."""
        codes = np.zeros(features.values.shape, np.uint8)
        for column, bins in self.categories.items():
            codes[:, column] = bins[features.values[:, column].astype(np.intp)]
        if features.gaps is not None:
            codes[features.gaps & self.had_gaps] = GAP
        return codes


def _bins_of(counts: Ints) -> Ints:
    """Give each distinct value a bin: its own if there is room, else bins of about equal size."""
    if len(counts) <= _N_BINS:
        return np.arange(len(counts))
    # A value that fills many bins, as 0 often does, would leave few for the others.
    counts = np.minimum(counts, -(-counts.sum() // _N_BINS))
    return np.unique((counts.cumsum() - counts) * _N_BINS // counts.sum(), return_inverse=True)[1]


@dataclass(frozen=True, eq=False)
class Binned:
    """Bins follow the order of the values alone, so XGBoost's single precision loses nothing."""

    coding: Coding
    cells: Ints
    """(rows, columns) bins."""
    lows: Floats
    """(columns, bins): the least value in each bin of a numeric column."""
    highs: Floats

    @classmethod
    def of(cls, features: Features) -> "Binned":
        coding = Coding.fit(features)
        cells = coding.codes(features)
        lows, highs = np.zeros((2, cells.shape[1], GAP))
        for column in np.flatnonzero(features.n_values == 0):
            known = cells[:, column] != GAP
            values, places, counts = np.unique(
                features.values[known, column], return_inverse=True, return_counts=True
            )
            bins = _bins_of(counts)
            cells[known, column] = bins[places]
            _, firsts, sizes = np.unique(bins, return_index=True, return_counts=True)
            lows[column, : len(firsts)] = values[firsts]
            highs[column, : len(firsts)] = values[firsts + sizes - 1]
        return cls(coding, cells, lows, highs)

    def thresholds(self, rows: Ints, columns: Ints, cuts: Floats) -> Floats:
        """Turn tests `bin >= cut` into `value >= threshold`, midway between values of `rows`."""
        thresholds = np.empty(len(cuts))
        for column in np.unique(columns):
            tests = np.flatnonzero(columns == column)
            filled = np.flatnonzero(np.bincount(self.cells[rows, column])[:GAP])
            below, above = self.highs[column, filled[:-1]], self.lows[column, filled[1:]]
            middles = np.maximum(below / 2 + above / 2, np.nextafter(below, np.inf))
            thresholds[tests] = np.r_[-np.inf, middles, np.inf][filled.searchsorted(cuts[tests])]
        return thresholds
