"""The numeric form in which learners see a table."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mcc.common.arrays import Bools, Floats, Ints

UNSEEN = -1.0
"""The code of a nominal value that the training table did not declare."""


@dataclass(frozen=True, eq=False)
class Features:
    """Rows of float64, C-contiguous. A nominal column holds the codes 0 to `n_values - 1`.

    NaN marks a missing value only until `filled`; learners never see one.
    """

    values: Floats
    n_values: Ints
    """For each column, its number of declared values, or 0 if it is numeric (int64)."""
    table: Any = None
    """The same rows as the user has them, a DataFrame or an array, if an outside learner is run."""

    @classmethod
    def numeric(cls, values: Floats) -> "Features":
        values = np.ascontiguousarray(values, dtype=np.float64)
        return cls(values, np.zeros(values.shape[1], dtype=np.int64))

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Ints | Bools | slice) -> "Features":
        table = None if self.table is None else getattr(self.table, "iloc", self.table)[rows]
        return Features(np.ascontiguousarray(self.values[rows]), self.n_values, table)

    def with_table(self, table: Any) -> "Features":
        return replace(self, table=table)

    def typical_row(self) -> Floats:
        """Return each column's mean or mode, and 0 for a column with no values at all."""
        known = ~np.isnan(self.values)
        typical = np.where(known, self.values, 0.0).sum(axis=0) / np.maximum(known.sum(axis=0), 1)
        for column in np.flatnonzero(self.n_values):
            codes = self.values[known[:, column], column].astype(np.intp)
            typical[column] = np.bincount(codes[codes >= 0], minlength=1).argmax()
        return typical

    def filled(self, typical_row: Floats) -> "Features":
        values = np.where(np.isnan(self.values), typical_row, self.values)
        return replace(self, values=np.ascontiguousarray(values))
