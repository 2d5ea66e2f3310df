"""Many subproblems of one training set, as flat arrays that a kernel takes in one call."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mcc.common.arrays import Bools, Ints
from mcc.common.identity import seed_of
from mcc.jit import kernel
from mcc.learners.code import Code, bounds_of

LEFT_OUT = -1
"""The label of a training row that a fit must not use."""

_LABEL_OF_SIGN = np.array([LEFT_OUT, 1, 0], np.int64)


class Members(NamedTuple):
    """Subproblems' own rows, end to end: subproblem s has those from bounds[s] to bounds[s + 1]."""

    bounds: Ints
    rows: Ints
    """Rising within each subproblem."""
    labels: Ints

    @classmethod
    def of_one(cls, labels: Ints) -> "Members":
        rows = np.flatnonzero(labels != LEFT_OUT)
        return cls(np.array([0, len(rows)]), rows, np.array(labels[rows], np.int64))

    @property
    def sizes(self) -> Ints:
        return self.bounds[1:] - self.bounds[:-1]

    @property
    def owners(self) -> Ints:
        """The subproblem of each of `rows`."""
        return np.repeat(np.arange(len(self.bounds) - 1), self.sizes)


@kernel
def _list_members(
    code: tuple, classes: Ints, by_class: Ints, class_bounds: Ints, rows: Ints, labels: Ints
) -> None:
    """Merge each class's rows into those of the classes before it, or else scan all rows."""
    bounds, listed, signs, others = code
    sign_of, end = np.zeros(len(class_bounds), np.int8), 0
    for column in range(len(others)):
        first, last, start = bounds[column], bounds[column + 1], end
        for place in range(first, last):
            sign_of[listed[place]] = signs[place]
        if others[column] or last - first > 4:
            for row in range(len(classes)):
                if classes[row] >= 0 and (others[column] or sign_of[classes[row]]):
                    rows[end] = row
                    end += 1
        else:
            for place in range(first, last):
                old, low, new = end, class_bounds[listed[place]], class_bounds[listed[place] + 1]
                end += new - low
                while new > low:
                    if old > start and rows[old - 1] > by_class[new - 1]:
                        old -= 1
                        rows[old + new - low] = rows[old]
                    else:
                        new -= 1
                        rows[old + new - low] = by_class[new]
        for place in range(start, end):
            labels[place] = sign_of[classes[rows[place]]] > 0
        for place in range(first, last):
            sign_of[listed[place]] = 0


@dataclass(frozen=True, eq=False)
class Batch:
    """Some subproblems, with the rows that they are fitted to or scored on."""

    code: Code
    classes: Ints
    """Each row's class in the multiclass problem, or LEFT_OUT."""
    identity: tuple[int, int] = (0, 0)
    """The seeds of the problem and the learner, from which each subproblem's derives."""
    names: Sequence[Any] | None = None
    """Of the classes, for messages."""

    def __len__(self) -> int:
        return len(self.code)

    @property
    def n_labels(self) -> int:
        return 2 if self.code.is_binary else self.code.n_classes

    @cached_property
    def _counts(self) -> Ints:
        return np.bincount(self.classes + 1, minlength=self.code.n_classes + 1)[1:]

    @cached_property
    def sizes(self) -> Ints:
        return self.code.n_rows(self._counts)[0]

    @cached_property
    def members(self) -> Members:
        code, bounds = self.code, bounds_of(self.sizes)
        if not code.is_binary:
            return Members.of_one(self.classes)
        by_class = np.argsort(self.classes, kind="stable")[len(self.classes) - self._counts.sum() :]
        rows, labels = np.empty((2, bounds[-1]), np.int64)
        listed = code.bounds, np.ascontiguousarray(code.classes), code.signs, code.others
        _list_members(listed, self.classes, by_class, bounds_of(self._counts), rows, labels)
        return Members(bounds, rows, labels)

    def labels_of(self, place: int) -> Ints:
        """Return one subproblem's label for every row."""
        if not self.code.is_binary:
            return self.classes
        return _LABEL_OF_SIGN[np.append(self.code.column(place), 0)][self.classes]

    def seed_of(self, place: int) -> int:
        signs = np.frombuffer(b"-0+", np.uint8)[self.code.column(place) + 1].tobytes().decode()
        return seed_of(*self.identity, signs if self.code.is_binary else "")

    def describe(self, place: int) -> str:
        def side(sign: int) -> str:
            names = self.names or range(self.code.n_classes)
            own = [
                repr(names[int(label)]) for label in np.flatnonzero(self.code.column(place) == sign)
            ]
            return ", ".join(own) if len(own) < 6 else f"{len(own)} classes"

        return (
            f"the subproblem {side(1)} against {side(-1)}" if self.code.is_binary else "all classes"
        )

    def take(self, columns: Ints) -> "Batch":
        code = self.code.take(columns)
        return self if code is self.code else replace(self, code=code)

    def on_rows(self, rows: Ints) -> "Batch":
        return replace(self, classes=self.classes[rows])

    def without(self, rows: Bools) -> "Batch":
        return replace(self, classes=np.where(rows, LEFT_OUT, self.classes))

    def blocks(self, sizes: Ints, most: float) -> list[Ints]:
        """Divide the columns into runs whose `sizes` add up to about `most` at most."""
        ends = np.cumsum(sizes)
        if not len(ends) or ends[-1] <= most:
            return [np.arange(len(ends))]
        return np.split(np.arange(len(ends)), np.flatnonzero(np.diff((ends - 1) // most)) + 1)
