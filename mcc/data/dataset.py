"""A labelled table, and what identifies it."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from mcc.common import identity
from mcc.common.arrays import Bools, Floats, Ints
from mcc.data.copies import tied_groups
from mcc.data.folds import Splitter
from mcc.data.kinds import kind_of
from mcc.data.notation import Notation
from mcc.data.spec import Copies

TRAIN, TEST, ABSENT = 0, 1, 2
"""A row's part in a given split."""
_BLOCKS_OF_TIME = 30


def is_nominal(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


def with_sorted_classes(y: pd.Series) -> pd.Series:
    """Return categorical labels whose categories are those present, in sorted order."""
    present = y.cat.remove_unused_categories()
    return present.cat.reorder_categories(sorted(present.cat.categories))


def _content(column: pd.Series) -> object:
    if is_nominal(column):
        return [list(column.cat.categories), column.cat.codes.to_numpy(np.int32)]
    values = column.to_numpy()
    # Zero and NaN each have several bit patterns.
    return np.where(np.isnan(values), np.nan, values + 0.0)


@dataclass(frozen=True, eq=False)
class Dataset:
    """A loaded data set: its features, labels and, if it has them, groups and given splits.

    `X` has float64 and categorical columns, and `y` is categorical, with text labels. Their index
    is each row's number in the file, from 0; the rows of further files follow on. A row that
    several given pairs of files hold is here once.
    """

    name: str
    source: str
    X: pd.DataFrame
    y: pd.Series
    groups: Ints | None = None
    given: Ints | None = None
    """(rows, splits) of TRAIN, TEST or ABSENT, where the user gave the splits."""
    times: Ints | None = None
    """Each row's rank in time. Rows of one instant share a rank."""
    family: str | None = None
    notation: Notation = field(default_factory=Notation)
    cuts: list[float] | None = None
    """Where a numeric target was cut into bins, the values between them."""

    @cached_property
    def labels(self) -> Ints:
        """Each row's position in `y.cat.categories`."""
        return self.y.cat.codes.to_numpy(np.int64)

    @cached_property
    def digest(self) -> str:
        """A key of the content alone: no name, path or file format changes it."""
        columns = [_content(column) for _, column in self.X.items()]
        labels = _content(with_sorted_classes(self.y))
        times = [] if self.times is None else [self.times]
        return identity.digest(columns, labels, self.groups, self.given, *times)

    def values(self) -> Floats:
        """Return the features as numbers: a category's code, and NaN for a gap."""
        values = np.empty(self.X.shape, order="F")
        for place, (_, column) in enumerate(self.X.items()):
            is_coded = is_nominal(column)
            values[:, place] = (
                np.where(column.isna(), np.nan, column.cat.codes) if is_coded else column
            )
        return values

    def with_copies(self, rule: Copies) -> "Dataset":
        """Return the set with identical rows in one group, where the rule asks for that."""
        if rule == "apart":
            return self
        # No learner sees a name or an identifier, so it makes no difference between two rows.
        is_read = [kind_of(column) not in ("name", "identifier") for _, column in self.X.items()]
        values = self.values()[:, is_read if any(is_read) else slice(None)]
        groups = tied_groups(values, self.labels, self.groups, rule == "together")
        return self if groups is self.groups else replace(self, groups=groups)

    def splitter(self, cv: int) -> Splitter:
        return Splitter(cv, self.groups, self.times)

    @cached_property
    def _units(self) -> Ints | None:
        if self.times is None:
            return None if self.groups is None else np.unique(self.groups, return_inverse=True)[1]
        times = pd.Series(self.times)
        if self.groups is not None:
            times = times.groupby(self.groups).transform("min")
        blocks = (times.rank(method="min").to_numpy(np.int64) - 1) * _BLOCKS_OF_TIME // len(times)
        distinct, numbers = np.unique(blocks, return_inverse=True)
        return numbers if len(distinct) >= _BLOCKS_OF_TIME / 3 else replace(self, times=None)._units

    def units(self, rows: Ints) -> Ints | None:
        """Say which of these rows a bootstrap must draw together: groups, or blocks of time."""
        return None if self._units is None else self._units[rows]

    def take(self, rows: Ints | Bools) -> "Dataset":
        return replace(
            self,
            X=self.X.iloc[rows],
            y=self.y.iloc[rows],
            groups=None if self.groups is None else self.groups[rows],
            given=None if self.given is None else self.given[rows],
            times=None if self.times is None else self.times[rows],
        )

    def describe(self) -> dict[str, int | float]:
        """Return the properties of the thesis's Table 5.2; entropy is 1 for equal classes."""
        counts = np.bincount(self.labels)
        shares = counts[counts > 0] / len(self.y)
        entropy = -(shares @ np.log(shares)) / np.log(len(shares)) if len(shares) > 1 else 0.0
        nominal = sum(isinstance(dtype, pd.CategoricalDtype) for dtype in self.X.dtypes)
        return {
            "rows": len(self.y),
            "classes": len(shares),
            "entropy": round(float(entropy), 6),
            "imbalance": round(float(shares.max() / shares.min()), 6),
            "numeric": self.X.shape[1] - nominal,
            "nominal": nominal,
        }
