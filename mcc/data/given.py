"""Splits that the user gives, as pairs of files or a column of folds: see `Dataset.given`."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from mcc.common import limits
from mcc.common.arrays import Ints
from mcc.common.errors import InputError, notice
from mcc.data.dataset import ABSENT, TEST, TRAIN, is_nominal

_NEVER_TESTED = ("-1", "train")
"""The first is the mark of scikit-learn's PredefinedSplit."""


def splits_of_column(folds: pd.Series, where: str) -> Ints:
    """Return a split for each value of a categorical column, which tests the rows that have it."""
    folds = folds.cat.remove_unused_categories()
    names = folds.cat.categories.str.lower()
    tested = np.flatnonzero(~names.isin(_NEVER_TESTED))
    column = f"{where}: the fold column '{folds.name}'"
    if len(names) < 2 or not len(tested):
        raise InputError(f"{column} leaves no rows to train on, or none to test. Choose another.")
    if len(tested) > 1 and any(name.startswith("train") for name in names):
        raise InputError(
            f"{column} holds {', '.join(folds.cat.categories[:5])}, which do not look like folds. "
            "Number the folds, with -1 for rows that always train, or write only train and test."
        )
    if any(names[place].startswith("train") for place in tested):
        raise InputError(f"{column} would test training rows. Mark those as train, or -1.")
    megabytes = 8 * len(folds) * len(tested) / 2**20
    limits.UNPACKED_MB.check(megabytes, f"{column}, with {len(tested):,} folds,")
    is_test = folds.cat.codes.to_numpy()[:, None] == tested
    return np.where(is_test, np.int8(TEST), np.int8(TRAIN))


def merge_pairs(
    pairs: Iterable[tuple[pd.DataFrame, pd.DataFrame]], where: str
) -> tuple[pd.DataFrame, Ints]:
    """Return the rows of all (train, test) pairs, each once, and the split that each pair makes.

    A row that one pair holds twice stays twice.
    """
    rows = pd.DataFrame()
    splits: list[list[Ints]] = []
    for train, test in pairs:
        pair = stacked(train, test)
        if splits:
            rows, places = _united(rows, pair)
        else:
            rows, places, n_first = pair, np.arange(len(pair)), len(pair)
        splits.append(np.split(places, [len(train)]))
    if len(rows) > n_first:
        notice(
            f"{where}: the first pair of files holds {n_first:,} rows, but all pairs hold "
            f"{len(rows):,} different ones. If they are folds of one set, check the files."
        )
    given = np.full((len(rows), len(splits)), ABSENT, dtype=np.int8)
    for parts, (train_places, test_places) in zip(given.T, splits, strict=True):
        parts[train_places], parts[test_places] = TRAIN, TEST
    return rows, given


def _united(known: pd.DataFrame, pair: pd.DataFrame) -> tuple[pd.DataFrame, Ints]:
    """Add the pair's new rows to the known ones, and return where each of its rows is."""
    both = stacked(known, pair)
    content = np.zeros(len(both), dtype=np.int64)
    for _, column in both.items():
        values = pd.factorize(column)[0] + 1
        content = pd.factorize(content * (len(both) + 1) + values)[0]
    is_of_pair = np.arange(len(both)) >= len(known)
    copy_number = pd.Series(content).groupby([is_of_pair, content]).cumcount().to_numpy()
    places = pd.factorize(content * len(both) + copy_number)[0]
    return both[~is_of_pair | (places >= len(known))], places[is_of_pair]


def stacked(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """Put one table below another. Its new categories follow those of the first."""
    dtypes = {
        name: pd.CategoricalDtype(
            list(dict.fromkeys([*column.cat.categories, *second[name].cat.categories]))
        )
        for name, column in first.items()
        if is_nominal(column)
    }
    return pd.concat([first.astype(dtypes), second.astype(dtypes)])
