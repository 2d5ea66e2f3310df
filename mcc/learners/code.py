"""A code matrix in sparse form. All pairs of 1,000 classes take 10 MB, and not 500."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from scipy import sparse

from mcc.common.arrays import Floats, Ints, is_bounds, is_within, require


def bounds_of(sizes: Ints) -> Ints:
    """Return where each of some pieces begins when laid end to end, and then the total."""
    bounds = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=bounds[1:])
    return bounds


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """Return the ranges of these starts and sizes, laid end to end."""
    bounds = bounds_of(sizes)
    return np.repeat(starts - bounds[:-1], sizes) + np.arange(bounds[-1])


@dataclass(frozen=True, eq=False)
class Code:
    """The subproblems of a reduction: the columns of its (K, L) matrix over +1, 0 and -1."""

    n_classes: int
    bounds: Ints
    """Column l lists the `classes` and `signs` from bounds[l] to bounds[l + 1]."""
    classes: Ints
    signs: Ints
    others: Ints
    """For each column, the sign of the classes that it does not list: 0 or -1."""
    is_binary: bool = True
    """If not, this stands for the whole multiclass problem, as a single subproblem."""

    @classmethod
    def of(cls, matrix: Ints) -> "Code":
        others = np.where(matrix.all(axis=0), -1, 0).astype(np.int8)
        columns, classes = np.nonzero(others[:, None] != matrix.T)
        bounds = bounds_of(np.bincount(columns, minlength=len(others)))
        return cls(len(matrix), bounds, classes, matrix[classes, columns].astype(np.int8), others)

    @classmethod
    def multiclass(cls, n_classes: int) -> "Code":
        signs, others = np.ones(n_classes, np.int8), np.zeros(1, np.int8)
        return cls(n_classes, np.array([0, n_classes]), np.arange(n_classes), signs, others, False)

    def check(self) -> None:
        require(is_bounds(self.bounds, len(self.others), len(self.classes)))
        require(is_within(self.classes, 0, self.n_classes) and is_within(self.others, -1, 1))
        require(is_within(self.signs, -1, 2) and len(self.signs) == len(self.classes))

    def __len__(self) -> int:
        return len(self.others)

    @property
    def width(self) -> int:
        """The number of scores for each row: the multiclass model gives one for each class."""
        return len(self) if self.is_binary else self.n_classes

    def __array__(self, dtype: Any = None, copy: Any = None) -> Ints:
        if not self.is_binary:
            return 2 * np.eye(self.n_classes, dtype=dtype or np.int8) - 1
        matrix = np.tile(self.others, (self.n_classes, 1)).astype(dtype or np.int8, copy=False)
        matrix[self.classes, np.repeat(np.arange(len(self)), self._n_listed)] = self.signs
        return matrix

    @cached_property
    def _n_listed(self) -> Ints:
        return self.bounds[1:] - self.bounds[:-1]

    def take(self, columns: Ints) -> "Code":
        if len(columns) == len(self) and (columns[1:] > columns[:-1]).all():
            return self
        sizes = self._n_listed[columns]
        listed = ranges(self.bounds[columns], sizes)
        return Code(
            self.n_classes, bounds_of(sizes), self.classes[listed], self.signs[listed],
            self.others[columns], self.is_binary,
        )  # fmt: skip

    def halves(self) -> list[Ints]:
        """Divide the columns in two, so that pairs with classes in common stay together."""
        ends = self.classes[self.bounds[:-1]], self.classes[self.bounds[1:] - 1]
        return np.array_split(np.argsort(max(ends, key=np.ptp), kind="stable"), 2)

    def _sum_by_column(self, values: Ints) -> Ints:
        totals = bounds_of(values)
        return totals[self.bounds[1:]] - totals[self.bounds[:-1]]

    @cached_property
    def ids(self) -> Ints:
        """A 64-bit hash of each column, the same in whichever code it stands."""
        keys = _class_keys(self.n_classes)
        beyond_others = self.signs - np.repeat(self.others, self._n_listed)
        return self._sum_by_column(keys[self.classes] * beyond_others) + self.others * keys.sum()

    @cached_property
    def has_repeats(self) -> bool:
        return not np.diff(np.sort(self.ids)).all()

    def n_rows(self, counts: Ints) -> tuple[Ints, Ints]:
        """Return the rows of each subproblem, and those on its +1 side, given each class's."""
        own = counts[self.classes]
        used = np.where(self.others, counts.sum(), self._sum_by_column(own))
        return used, self._sum_by_column(own * (self.signs > 0))

    def column(self, place: int) -> Ints:
        listed = slice(self.bounds[place], self.bounds[place + 1])
        column = np.full(self.n_classes, self.others[place])
        column[self.classes[listed]] = self.signs[listed]
        return column

    @cached_property
    def sides(self) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Two (K, L) matrices, with 1 where the code is +1 and where it is -1."""
        listed = self.signs.astype(float), self.classes, self.bounds
        matrix = sparse.csc_array(listed, (self.n_classes, len(self))).tocsr()
        if self.others.any():
            matrix = sparse.csr_array(np.asarray(self, float))
        return matrix.maximum(0), (-matrix).maximum(0)

    def add_up(self, for_positive: Floats, for_negative: Floats) -> Floats:
        """Credit each (rows, L) value to the classes on that side of its column: (rows, K)."""
        return (self.sides[0] @ for_positive.T + self.sides[1] @ for_negative.T).T


@cache
def _class_keys(n_classes: int) -> Ints:
    return np.random.default_rng(0).integers(-(2**63), 2**63 - 1, n_classes)
