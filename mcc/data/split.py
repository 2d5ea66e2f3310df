"""Training and test rows for each repeat, and the folds inside a training set."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from mcc.common.arrays import Bools, Ints
from mcc.common.errors import InputError
from mcc.common.identity import seed_of
from mcc.data import sampling
from mcc.data.dataset import TEST, TRAIN, Dataset
from mcc.data.spec import Prepare, Splits


class Split(NamedTuple):
    """The training and test rows of one repeat, as sorted positions in the prepared data set."""

    train: Ints
    test: Ints


def n_splits(dataset: Dataset, splits: Splits) -> int:
    """Count the splits. Given ones take the place of `splits`."""
    if dataset.given is not None:
        return dataset.given.shape[1]
    return splits.repeats * (splits.folds or 1)


def draw_split(
    dataset: Dataset, settings: Prepare, splits: Splits, repeat: int, seed: int
) -> Split:
    """Sample the rows of split number `repeat`, and divide them.

    With k folds, split `round * k + fold` tests one fold of that round's sample.
    """
    if dataset.given is not None:
        return _given_split(dataset, settings, repeat, seed)
    round_number, fold = divmod(repeat, splits.folds or 1)
    rng = np.random.default_rng(seed_of(seed, dataset.digest, round_number))
    rows = sampling.sample_rows(dataset.labels, settings, rng)
    labels = dataset.labels[rows]
    groups = None if dataset.groups is None else _renumbered(dataset.groups[rows])
    n_units = len(rows) if groups is None else groups.max() + 1
    if n_units < (splits.folds or 2):
        raise InputError(
            f"{dataset.source} has {n_units} {'rows' if groups is None else 'group(s)'}, too few "
            + (f"for {splits.folds} folds. Use fewer folds." if splits.folds else "to split.")
        )
    if splits.folds:
        is_test = _outer_folds(labels, groups, splits.folds, splits.stratify, rng) == fold
    elif groups is not None:
        is_test = _held_out_groups(labels, groups, splits, rng)
    else:
        is_test = _held_out_rows(labels, splits, rng)
    if not is_test.any():
        raise InputError(
            f"{dataset.source}: {len(rows)} rows leave none to test once every class has a "
            "training row. Use more rows, or fewer classes."
        )
    return Split(rows[~is_test], rows[is_test])


def inner_folds(labels: Ints, n_folds: int, seed: int, groups: Ints | None = None) -> Ints:
    """Return each row's fold, from 0: stratified, with groups whole and no fold empty.

    There are fewer than `n_folds` if there are fewer rows or groups than that.
    """
    return _folds(np.asarray(labels), groups, n_folds, np.random.default_rng(seed))


def _renumbered(values: Ints) -> Ints:
    return np.unique(values, return_inverse=True)[1]


def _given_split(dataset: Dataset, settings: Prepare, repeat: int, seed: int) -> Split:
    assert dataset.given is not None
    labels, parts = dataset.labels, dataset.given[:, repeat]
    rng = np.random.default_rng(seed_of(seed, dataset.digest, repeat))
    train = np.flatnonzero(parts == TRAIN)
    sample = train[sampling.sample_rows(labels[train], settings, rng)]
    undrawn_classes = np.setdiff1d(labels[train], labels[sample])
    test = np.flatnonzero((parts == TEST) & ~np.isin(labels, undrawn_classes))
    if not (len(sample) and len(test)):
        raise InputError(
            f"{dataset.source}: `prepare` leaves the given split {repeat + 1} no rows to "
            f"{'test' if len(sample) else 'train on'}. Keep more classes."
        )
    return Split(sample, test)


def _held_out_rows(labels: Ints, splits: Splits, rng: Generator) -> Bools:
    n_test = math.ceil(len(labels) * splits.test_fraction - 1e-6)
    n_train = len(labels) - max(1, n_test)
    if splits.stratify:
        return ~sampling.stratified(labels, n_train, rng)
    return ~sampling.with_guarantee(labels, n_train, 1, rng)


def _held_out_groups(labels: Ints, groups: Ints, splits: Splits, rng: Generator) -> Bools:
    sizes = np.bincount(groups)
    strata = np.zeros(len(sizes), dtype=np.int64)
    if splits.stratify:
        # A group stands for the class of one of its rows, drawn at random.
        rows = rng.permutation(len(labels))
        strata[groups[rows]] = rng.permutation(labels.max() + 1)[labels[rows]]
    order = sampling.shuffled_by_class(strata, rng)
    held_out = np.zeros(len(sizes), dtype=bool)
    owed = 0.0
    for group in order:
        owed += sizes[group] * splits.test_fraction
        if owed >= sizes[group] / 2:
            held_out[group] = True
            owed -= sizes[group]
    for label in np.setdiff1d(labels, labels[~held_out[groups]]):
        holders = groups[labels == label]
        if held_out[holders].all():
            held_out[rng.choice(holders)] = False
    if not held_out.any():
        held_out[_most_dispensable(labels, groups, order)] = True
    return held_out[groups]


def _most_dispensable(labels: Ints, groups: Ints, order: Ints) -> int:
    """Return the first group in `order` whose absence costs training the fewest classes."""
    pair_labels, pair_groups = np.unique(np.stack([labels, groups]), axis=1)
    is_only_holder = np.bincount(pair_labels)[pair_labels] == 1
    return int(order[np.bincount(pair_groups, is_only_holder)[order].argmin()])


def _outer_folds(
    labels: Ints, groups: Ints | None, n_folds: int, stratify: bool, rng: Generator
) -> Ints:
    """Return each row's fold, or -1 for a class's only row and its group, which always train."""
    units = np.arange(len(labels)) if groups is None else groups
    tested = ~np.isin(units, units[np.bincount(labels)[labels] == 1])
    if len(np.unique(units[tested])) < n_folds:
        tested[:] = True
    strata = labels if stratify else np.zeros_like(labels)
    folds = np.full(len(labels), -1)
    folds[tested] = _folds(strata[tested], None if groups is None else groups[tested], n_folds, rng)
    return folds


def _folds(labels: Ints, groups: Ints | None, n_folds: int, rng: Generator) -> Ints:
    if groups is not None:
        return _group_folds(_renumbered(labels), _renumbered(groups), n_folds, rng)
    folds = np.empty(len(labels), dtype=np.int64)
    folds[sampling.shuffled_by_class(labels, rng)] = np.arange(len(labels)) % n_folds
    return folds


def _group_folds(labels: Ints, groups: Ints, n_folds: int, rng: Generator) -> Ints:
    """Give each group, larger ones first, to the fold that has least of its classes."""
    sizes, class_rows = np.bincount(groups), np.bincount(labels)
    labels_of = np.split(labels[np.argsort(groups, kind="stable")], np.cumsum(sizes)[:-1])
    held = np.zeros((min(n_folds, len(sizes)), len(class_rows)))
    fold_of = np.empty(len(sizes), dtype=np.int64)
    # A strict order of size would give every repeat the same folds.
    for group in np.argsort(-sizes * rng.uniform(0.5, 1.5, len(sizes))):
        counts = np.bincount(labels_of[group], minlength=len(class_rows))
        crowding = (held * (counts / class_rows**2)).sum(axis=1)
        fold_of[group] = np.lexsort((held.sum(axis=1), crowding))[0]
        held[fold_of[group]] += counts
    return fold_of[groups]
