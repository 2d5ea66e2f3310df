"""A table as plain numbers, and a quick model that shows what a way of splitting it is worth."""

import math
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mcc.common.arrays import Bools, Floats, Ints
from mcc.common.errors import InputError
from mcc.data.copies import real_copies
from mcc.data.dataset import Dataset
from mcc.data.folds import Folds, Split, deal, renumbered
from mcc.data.kinds import Kind, kind_of

MOST_ROWS, MOST_COLUMNS = 3000, 200
"""How many a quick model gets."""
_TREES, _FOLDS = 30, 3
_RARE_ROWS = 20
_LEAST_GAIN, _STANDARD_ERRORS = 0.03, 2.0


class Gain(NamedTuple):
    """How much higher one way of splitting scores than another, in balanced accuracy."""

    size: float
    error: float

    @property
    def is_clear(self) -> bool:
        return self.size >= max(_LEAST_GAIN, _STANDARD_ERRORS * self.error)

    def __str__(self) -> str:
        return f"about {100 * self.size:.0f} points"


@dataclass(frozen=True, eq=False)
class Probe:
    """Rows in the file's order. A category is its code, a date its instant, and a gap NaN."""

    columns: dict[str, Floats]
    kinds: dict[str, Kind]
    labels: Ints

    @classmethod
    def of(cls, dataset: Dataset) -> "Probe":
        columns = dict(zip(map(str, dataset.X), dataset.values().T, strict=True))
        kinds = {str(name): kind_of(column) for name, column in dataset.X.items()}
        for name in dataset.notation.dates.keys() & columns.keys():
            with suppress(InputError):  # The schema says so, with the cure.
                columns[name] = dataset.notation.instants(dataset.X[name])
        return cls(columns, kinds, renumbered(dataset.labels))

    def take(self, rows: Ints | Bools) -> "Probe":
        columns = {name: cells[rows] for name, cells in self.columns.items()}
        return Probe(columns, self.kinds, renumbered(self.labels[rows]))

    def without(self, names: Collection[str]) -> "Probe":
        return replace(self, columns={n: c for n, c in self.columns.items() if n not in names})

    def copies(self) -> Ints | None:
        return (
            real_copies(np.array([*self.columns.values()]).T, self.labels) if self.columns else None
        )

    def distinct(self) -> "Probe":
        """Keep one row of each set of copies, which would pass for a subject's rows."""
        copies = self.copies()
        return self if copies is None else self.take(np.unique(copies))

    def random_folds(self, groups: Ints | None) -> Folds:
        return Folds.numbered(deal(self.labels, groups, _FOLDS, np.random.default_rng(0)))

    def _weights(self) -> Floats:
        """Balance the classes, but let no few rows decide."""
        return 1 / np.maximum(np.bincount(self.labels), _RARE_ROWS)

    def hits(self, splits: Iterable[Split]) -> Floats:
        """Return 1 for each row that a small forest labels rightly, or 0, or NaN if untested."""
        from sklearn.ensemble import ExtraTreesClassifier

        usable = [cells for name, cells in self.columns.items() if self.kinds[name] != "text"]
        usable = usable[:: math.ceil(len(usable) / MOST_COLUMNS) or 1]
        # Ranks fit float32 whatever the numbers are, and put the gaps last.
        X = np.array([*map(renumbered, usable or [np.zeros(len(self.labels))])], np.float32).T
        hits = np.full(len(self.labels), np.nan)
        for train, test in splits:
            if len(train) and len(test):
                forest = ExtraTreesClassifier(_TREES, random_state=0)
                shares = forest.fit(X[train], self.labels[train]).predict_proba(X[test])
                best = (shares * self._weights()[forest.classes_]).argmax(axis=1)
                hits[test] = forest.classes_[best] == self.labels[test]
        return hits

    def gain(self, easier: Iterable[Split], harder: Iterable[Split], groups: Ints | None) -> Gain:
        """Compare two ways of splitting, on the rows that both test."""
        differences = self.hits(easier) - self.hits(harder)
        if not len(rows := np.flatnonzero(~np.isnan(differences))):
            return Gain(0, 0)
        weights = self.take(rows)._weights()[renumbered(self.labels[rows])]
        weights /= weights.sum()
        size = float(weights @ differences[rows])
        units = rows if groups is None else groups[rows]
        return Gain(size, math.hypot(*np.bincount(units, weights * (differences[rows] - size))))
