"""A study's training and test rows for each repeat."""

import math

import numpy as np
from numpy.random import Generator

from mcc.common.arrays import Bools, Ints
from mcc.common.errors import InputError
from mcc.common.identity import seed_of
from mcc.data import sampling
from mcc.data.dataset import TEST, TRAIN, Dataset
from mcc.data.folds import Split, deal, renumbered
from mcc.data.periods import Period, consecutive_periods, rolling_periods
from mcc.data.spec import Prepare, Splits


def n_splits(dataset: Dataset, splits: Splits) -> int:
    """Count the splits. Given ones take the place of `splits`."""
    if dataset.given is not None:
        return dataset.given.shape[1]
    if dataset.times is not None:
        return len(_periods(dataset, splits))
    return splits.repeats * (splits.folds or 1)


def draw_split(
    dataset: Dataset, settings: Prepare, splits: Splits, repeat: int, seed: int
) -> Split:
    """Sample the rows of split number `repeat`, and divide them.

    With k folds, split `round * k + fold` tests one fold of that round's sample.
    """
    if dataset.given is not None:
        train, test = _given_split(dataset, settings, repeat, seed)
    elif dataset.times is not None:
        train, test = _split_in_time(dataset, settings, splits, repeat, seed)
    else:
        train, test = _random_split(dataset, settings, splits, repeat, seed)
    if splits.train_share < 1:
        rng = np.random.default_rng(seed_of(seed, dataset.digest, repeat, "share"))
        train = train[sampling.nested_share(dataset.labels[train], splits.train_share, rng)]
    return Split(train, test)


def training_labels(dataset: Dataset, rows: Ints, label_noise: float, seed: int) -> Ints:
    """Return the labels of some training rows, with a share of them changed to other classes.

    A higher share changes the same rows in the same way, and further ones.
    """
    classes, places = np.unique(dataset.labels[rows], return_inverse=True)
    if label_noise and len(classes) > 1:
        rng = np.random.default_rng(seed_of(seed, dataset.digest, rows, "noise"))
        is_changed = rng.permutation(len(rows)) < round(label_noise * len(rows))
        places = (places + is_changed * rng.integers(1, len(classes), len(rows))) % len(classes)
    return classes[places]


def _periods(dataset: Dataset, splits: Splits) -> list[Period]:
    assert dataset.times is not None
    if splits.folds:
        periods = consecutive_periods(dataset.times, splits.folds)
    else:
        periods = rolling_periods(dataset.times, splits.repeats, splits.test_fraction)
    if not periods:
        raise InputError(
            f"{dataset.source} has only rows of one time, so none is later. Remove `time`, or "
            "name a finer column."
        )
    return periods


def _split_in_time(
    dataset: Dataset, settings: Prepare, splits: Splits, repeat: int, seed: int
) -> Split:
    rng = np.random.default_rng(seed_of(seed, dataset.digest, repeat))
    rows = sampling.sample_rows(dataset.labels, settings, rng)
    ties = dataset.splitter(2).take(rows)
    assert ties.times is not None
    train, test = _periods(dataset, splits)[repeat].sides(ties.times, ties.groups, rng)
    if not (train.any() and test.any()):
        raise InputError(
            f"{dataset.source}: split {repeat + 1} in time has no rows to "
            f"{'test' if train.any() else 'train on'}. Use more rows or groups, or fewer splits."
        )
    return Split(rows[train], rows[test])


def _random_split(
    dataset: Dataset, settings: Prepare, splits: Splits, repeat: int, seed: int
) -> Split:
    round_number, fold = divmod(repeat, splits.folds or 1)
    rng = np.random.default_rng(seed_of(seed, dataset.digest, round_number))
    rows = sampling.sample_rows(dataset.labels, settings, rng)
    labels = dataset.labels[rows]
    groups = None if dataset.groups is None else renumbered(dataset.groups[rows])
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
    folds[tested] = deal(strata[tested], None if groups is None else groups[tested], n_folds, rng)
    return folds
