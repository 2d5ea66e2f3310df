"""Which rows may test which. Every fold in mcc is drawn here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from mcc.common.arrays import Bools, Floats, Ints
from mcc.common.errors import InputError
from mcc.data import sampling
from mcc.data.copies import tied_groups
from mcc.data.periods import consecutive_periods

DEFAULT_FOLDS = 5
_MANY_GROUPS = 1000


class Split(NamedTuple):
    """The positions of some training rows and of the rows that test them, both sorted."""

    train: Ints
    test: Ints


@dataclass(frozen=True, eq=False)
class Folds:
    """(train, test) pairs over some rows. A row may be tested once, several times or never.

    Held-out predictions are laid out as `tested` is: one for each time that a row is tested.
    """

    pairs: Sequence[Split]
    n_rows: int

    @classmethod
    def numbered(cls, numbers: Ints) -> "Folds":
        """From each row's fold. Rows of fold -1 always train."""
        masks = (numbers == fold for fold in np.unique(numbers[numbers >= 0]))
        return cls([Split(np.flatnonzero(~m), np.flatnonzero(m)) for m in masks], len(numbers))

    def __iter__(self) -> Iterator[Split]:
        return iter(self.pairs)

    def __len__(self) -> int:
        return len(self.pairs)

    @cached_property
    def _all_tests(self) -> Ints:
        return np.concatenate([np.zeros(0, np.int64), *(test for _, test in self)])

    @cached_property
    def tested(self) -> Ints:
        """The row of each held-out prediction, rising."""
        return np.sort(self._all_tests)

    @cached_property
    def numbers(self) -> Ints:
        """The fold of each held-out prediction."""
        numbers = np.repeat(np.arange(len(self)), [len(test) for _, test in self])
        return numbers[np.argsort(self._all_tests, kind="stable")]

    @cached_property
    def is_partition(self) -> bool:
        """Whether each row is tested once, by all the rows of the other folds."""
        is_whole = all(len(train) + len(test) == self.n_rows for train, test in self)
        return is_whole and np.array_equal(self.tested, np.arange(self.n_rows))

    def left_out(self, train: Ints) -> Bools:
        """Mark the rows that a fold does not train on."""
        return np.bincount(train, minlength=self.n_rows) == 0

    def take(self, rows: Ints | Bools) -> "Folds":
        """Return the same folds over some of the rows, less those that no longer test any."""
        chosen = np.arange(self.n_rows)[rows]
        pairs = (Split(*(np.flatnonzero(np.isin(chosen, side)) for side in pair)) for pair in self)
        return Folds([pair for pair in pairs if len(pair.test)], len(chosen))

    def of_predictions(self) -> "Folds":
        """Return these folds over the held-out predictions, for whatever learns from those."""
        pairs = [
            Split(np.flatnonzero(np.isin(self.tested, train)), np.flatnonzero(self.numbers == fold))
            for fold, (train, _) in enumerate(self)
        ]
        return Folds(pairs, len(self.tested))


@dataclass(frozen=True, eq=False)
class Splitter:
    """Draws the folds of some rows, given all that ties those rows to each other."""

    cv: int | Folds = DEFAULT_FOLDS
    """A number of folds to draw, or the user's own."""
    groups: Ints | None = None
    """Rows of one group are never on both sides of a fold."""
    times: Ints | None = None
    """Each row's rank in time. A fold trains only on rows earlier than those that it tests."""
    seeks_copies: bool = False
    """Whether `with_copies` is still to join copies to `groups`. A study has settled that."""

    @classmethod
    def of(cls, cv: Any, X: Any, labels: Ints, groups: Any = None) -> "Splitter":
        """From an estimator's arguments. `cv` is a number, a splitter or (train, test) pairs."""
        from sklearn.model_selection import check_cv

        if groups is not None and np.shape(groups) != labels.shape:
            raise InputError(f"groups has shape {np.shape(groups)}. Give one for each row.")
        groups = None if groups is None else np.asarray(groups)
        if isinstance(cv, Integral):
            if int(cv) < 2:
                raise InputError(f"cv is {cv}. Use at least 2 folds.")
            return cls(int(cv), groups, seeks_copies=True)
        rows = np.arange(len(labels))
        given = check_cv(cv, labels, classifier=True).split(X, labels, groups)
        pairs = [Split(np.unique(rows[train]), np.unique(rows[test])) for train, test in given]
        if not pairs or any(not (len(a) and len(b)) or np.isin(a, b).any() for a, b in pairs):
            raise InputError(
                "Each fold of cv needs training rows and other rows to test. "
                "Use a number of folds, or a splitter such as StratifiedKFold."
            )
        return cls(Folds(pairs, len(labels)), groups)

    def with_copies(self, values: Floats, labels: Ints) -> "Splitter":
        """Return a splitter that also keeps real copies together, if this one seeks them."""
        if not self.seeks_copies:
            return self
        return Splitter(self.cv, tied_groups(values, labels, self.groups), self.times)

    @property
    def has_independent_rows(self) -> bool:
        """Whether any row may test any other, as leave-one-out assumes."""
        return self.groups is None and self.times is None and isinstance(self.cv, int)

    def take(self, rows: Ints | Bools) -> "Splitter":
        """Return the splitter of some rows. Where none of the user's folds is left, it draws."""
        cv = self.cv
        if isinstance(cv, Folds):
            taken = cv.take(rows)
            pairs = [pair for pair in taken if len(pair.train)]
            cv = replace(taken, pairs=pairs) if pairs else DEFAULT_FOLDS
        groups, times = (None if each is None else each[rows] for each in (self.groups, self.times))
        return Splitter(cv, groups, times)

    def folds(self, labels: Ints, seed: int) -> Folds:
        """Return stratified folds: fewer than `cv` if there are fewer rows or groups than that.

        Folds in time come latest first. Rows that are all of one instant get ordinary folds.
        """
        if isinstance(self.cv, Folds):
            return self.cv
        rng = np.random.default_rng(seed)
        if self.times is not None:
            periods = reversed(consecutive_periods(self.times, self.cv))
            sides = (period.sides(self.times, self.groups, rng) for period in periods)
            # A class that is yet to come would teach a calibrator what the final model never does.
            known = ((train, test & np.isin(labels, labels[train])) for train, test in sides)
            if pairs := [Split(*map(np.flatnonzero, each)) for each in known if each[1].any()]:
                return Folds(pairs, len(labels))
        return Folds.numbered(deal(labels, self.groups, self.cv, rng))


def deal(labels: Ints, groups: Ints | None, n_folds: int, rng: Generator) -> Ints:
    """Return each row's fold, with every class spread evenly and every group whole."""
    if groups is not None:
        return _group_folds(renumbered(labels), renumbered(groups), n_folds, rng)
    folds = np.empty(len(labels), dtype=np.int64)
    folds[sampling.shuffled_by_class(labels, rng)] = np.arange(len(labels)) % n_folds
    return folds


def renumbered(values: Ints | Floats) -> Ints:
    return np.unique(values, return_inverse=True)[1]


def _group_folds(labels: Ints, groups: Ints, n_folds: int, rng: Generator) -> Ints:
    """Give each group, larger ones first, to the fold that has least of its classes."""
    sizes, class_rows = np.bincount(groups), np.bincount(labels)
    by_group, starts = labels[np.argsort(groups, kind="stable")], np.cumsum(sizes) - sizes
    held = np.zeros((min(n_folds, len(sizes)), len(class_rows)))
    fold_of = np.empty(len(sizes), dtype=np.int64)
    # A strict order of size would give every repeat the same folds.
    order = np.argsort(-sizes * rng.uniform(0.5, 1.5, len(sizes)))
    if len(sizes) > _MANY_GROUPS:  # Small ones even out, so they are dealt as rows are.
        is_small = sizes[order] <= 2 * len(labels) / _MANY_GROUPS
        small, order = order[is_small], order[~is_small]
        fold_of[small] = deal(by_group[starts[small]], None, n_folds, rng)
    for group in order:
        counts = np.bincount(by_group[starts[group] :][: sizes[group]], minlength=len(class_rows))
        crowding = (held * (counts / class_rows**2)).sum(axis=1)
        fold_of[group] = np.lexsort((held.sum(axis=1), crowding))[0]
        held[fold_of[group]] += counts
    return fold_of[groups]
