"""The size of what a claim is about, with its interval, from each kind of sample."""

import math
from dataclasses import dataclass

import pandas as pd
from scipy import stats

from mcc.stats.effect import Effect
from mcc.stats.resampled import corrected_t
from mcc.stats.wilcoxon import hodges_lehmann
from mcc.thesis.evidence import MissingError

CONFIDENCE = 0.9
"""A claim names its direction beforehand, and each end of this interval is a test at 5%."""

_LEAST_SETS = 5
"""With fewer, even the range of the differences is not a 90% interval."""


@dataclass(frozen=True)
class EffectOverSets(Effect):
    """An effect whose sample is a number of data sets."""

    n_sets: int

    def projected(self, n_sets: int) -> Effect:
        """Return the interval to expect of `n_sets` such sets, if the estimate stays put."""
        shrink = math.sqrt(self.n_sets / n_sets)
        low, high = (
            self.estimate + shrink * (end - self.estimate) for end in (self.low, self.high)
        )
        return Effect(self.estimate, low, high, self.confidence)


def _enough(values: pd.Series, least: int, unit: str) -> pd.Series:
    if len(values := values.dropna()) < least:
        raise MissingError(f"An interval needs at least {least} {unit}.")
    return values.round(9)  # So that a tie is exactly 0.


def over_sets(differences: pd.Series) -> Effect:
    """By Wilcoxon's signed ranks, which no single data set can sway."""
    values = _enough(differences, _LEAST_SETS, "data sets").to_numpy()
    found = hodges_lehmann(values, 1 - CONFIDENCE)
    return EffectOverSets(found.estimate, found.low, found.high, found.confidence, len(values))


def over_draws(differences: pd.Series, test_fraction: float = 0) -> Effect:
    """By Student's t. For splits of one sample, `test_fraction` corrects for their overlap."""
    values = _enough(differences, 2, "repeats").to_numpy()
    return corrected_t(values, test_fraction, 1 - CONFIDENCE)[1]


def along(x: pd.Series, y: pd.Series) -> Effect:
    """The change of y from the least x to the greatest, by Theil and Sen's slope over data sets."""
    y = _enough(y, _LEAST_SETS, "data sets")
    if (x := x.loc[y.index]).nunique() < 2:
        raise MissingError("A trend needs at least two different points.")
    slope, _, low, high = stats.theilslopes(y, x, alpha=CONFIDENCE)
    span = float(x.max() - x.min())
    return EffectOverSets(slope * span, low * span, high * span, CONFIDENCE, len(y))
