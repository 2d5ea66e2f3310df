"""The inputs of a regression on members' probabilities, with repeated columns merged."""

from functools import cached_property

import numpy as np
import scipy.linalg

from mcc.common.arrays import Floats, Ints

LEAST_SPREAD = 1e-6
"""A probability that varies less than this holds rounding noise, which scaling would magnify."""


class DistinctColumns:
    """A matrix as its distinct columns. A library repeats many, and each is solved for once."""

    def __init__(self, inputs: Floats) -> None:
        columns = np.ascontiguousarray(inputs.T)
        places: dict[bytes, int] = {}
        self._place = np.array([places.setdefault(each.tobytes(), len(places)) for each in columns])
        _, self._firsts, self.copies = np.unique(self._place, return_index=True, return_counts=True)
        self.values: Floats = np.ascontiguousarray(columns[self._firsts].T, dtype=np.float64)

    def shared_evenly(self, weights: Floats) -> Floats:
        """Return a weight for each original column, as any ridge penalty would share them."""
        return (weights / self.copies)[self._place]

    def given_to_first(self, weights: Floats) -> Floats:
        spread = np.zeros(len(self._place))
        spread[self._firsts] = weights
        return spread


class Design:
    """Standardised columns, each standing for `copies` equal ones. Constant columns become 0."""

    def __init__(self, values: Floats, copies: Ints) -> None:
        self.copies = copies
        self._means = values.mean(axis=0)
        self.values = values - self._means
        spreads = np.sqrt(np.einsum("rc,rc->c", self.values, self.values) / len(values))
        self._scales = 1 / np.where(spreads > LEAST_SPREAD, spreads, np.inf)
        self.values *= self._scales

    def unscaled(self, weights: Floats, target_mean: float) -> tuple[Floats, float]:
        """Return the weights and the intercept that apply to the columns as they were given."""
        weights = weights * self._scales
        return weights, target_mean - float(self._means @ weights)

    @cached_property
    def gram(self) -> Floats:
        return self.values.T @ self.values

    @property
    def is_wide(self) -> bool:
        return self.values.shape[1] > len(self.values)

    @cached_property
    def spectrum(self) -> tuple[Floats, Floats]:
        """Decompose Z Z' if wide and else Z'Z, where Z is each column times its copies' root."""
        roots = np.sqrt(self.copies)
        if self.is_wide:
            weighted = self.values * roots
            products = weighted @ weighted.T
        else:
            products = self.gram * np.outer(roots, roots)
        values, vectors = scipy.linalg.eigh(products, driver="evd", check_finite=False)
        return np.maximum(values, 0.0), vectors
