"""The numeric form in which learners see a table."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mcc.common.arrays import Bools, Floats, Ints

UNSEEN = -1.0
"""The code of a nominal value that the training rows did not have."""


@dataclass(frozen=True, eq=False)
class Features:
    """Rows of float64, C-contiguous. A nominal column holds the codes 0 to `n_values - 1`.

    Gaps are filled. A learner that can use them asks for `with_gaps`.
    """

    values: Floats
    n_values: Ints
    """For each column, its number of categories, or 0 if it is numeric (int64)."""
    gaps: Bools | None = None
    """Which values were missing, if any were."""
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
        gaps = None if self.gaps is None else self.gaps[rows]
        return Features(np.ascontiguousarray(self.values[rows]), self.n_values, gaps, table)

    def with_gaps(self) -> Floats:
        """Return the values with NaN where one was missing."""
        return self.values if self.gaps is None else np.where(self.gaps, np.nan, self.values)
