"""The steps of preparation that happen once, before any repeat is drawn."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mcc.common import limits
from mcc.common.arrays import Ints
from mcc.common.errors import InputError, notice
from mcc.common.identity import seed_of
from mcc.data.bins import equal_frequency_bins
from mcc.data.dataset import ABSENT, TRAIN, Dataset, is_nominal, with_sorted_classes
from mcc.data.formats.delimited.columns import typed_column
from mcc.data.formats.numerals import MISSING_NUMBERS, is_number
from mcc.data.formats.table import RawColumn
from mcc.data.schema import Schema
from mcc.data.spec import DatasetEntry, Prepare

_FEW_CLASSES = 20


class TooFewRowsError(InputError):
    """A numeric target has too few rows or distinct values for the `bins` asked for."""


def merged(config_prepare: Prepare, entry: DatasetEntry) -> Prepare:
    """Return the config's settings, overridden by the keys that `entry` spells out."""
    if entry.prepare is None:
        return config_prepare
    return config_prepare.model_copy(update=entry.prepare.model_dump(exclude_unset=True))


def prepare(dataset: Dataset, settings: Prepare, seed: int) -> Dataset:
    """Apply `settings` in the order of the thesis's Section 5.3.1, and check what is left."""
    if settings.bins:
        dataset = _binned(dataset, settings.bins, settings.min_class_rows)
    if settings.min_class_rows > 1:
        class_rows = np.bincount(dataset.labels)[dataset.labels]
        dataset = dataset.take(class_rows >= settings.min_class_rows)
    _check_classes(dataset, settings)
    for name, dates in dataset.notation.dates.items():
        if dates.is_open and settings.columns == "auto" and name in dataset.X:
            dataset.notation.instants(dataset.X[name], lambda _: dataset.source)  # It asks.
    if settings.impute == "before-split":
        dataset = replace(dataset, X=_filled(dataset.X))
    if settings.deduplicate:
        dataset = _deduplicated(dataset)
        _check_classes(dataset, settings)
    if settings.drop_constant:
        n_values = dataset.X.nunique(dropna=settings.columns == "plain")
        dataset = replace(dataset, X=dataset.X.loc[:, n_values > 1])
    if dataset.X.shape[1] == 0:
        raise InputError(
            f"{dataset.source} has no feature that varies. Give it a column to learn from."
        )
    y = with_sorted_classes(dataset.y)
    if settings.shuffle_labels:
        order = np.random.default_rng(seed_of(seed, dataset.digest, "shuffle")).permutation(len(y))
        y = y.iloc[order].set_axis(y.index)
    return replace(dataset, y=y)


def _binned(dataset: Dataset, n_bins: int, min_class_rows: int) -> Dataset:
    if (is_missing := dataset.y.isin(MISSING_NUMBERS).to_numpy()).any() and not is_missing.all():
        notice(f"{dataset.source}: dropped {is_missing.sum():,} rows with no number to bin.")
        dataset = dataset.take(~is_missing)
    y = dataset.y.cat.remove_unused_categories()
    words = RawColumn(y.cat.codes.to_numpy(np.int64), list(y.cat.categories))
    numbers, written = typed_column(
        words, str(y.name), dataset.notation.mark, lambda _: dataset.source
    )
    if written is None or not np.isfinite(numbers).all():
        stray = next((word for word in words.spellings if not is_number(word)), words.spellings[-1])
        raise InputError(
            f"{dataset.source}: bins needs a numeric target, but '{y.name}' holds '{stray}'. "
            "Remove bins, or choose another target."
        )
    if (n_values := len(np.unique(numbers))) < n_bins:
        raise TooFewRowsError(
            f"{dataset.source}: '{y.name}' has {n_values} distinct values, "
            f"too few for {n_bins} bins. Use fewer bins."
        )
    bins = equal_frequency_bins(numbers, n_bins)
    smallest = np.bincount(bins).min()
    if smallest < min_class_rows:
        raise TooFewRowsError(
            f"{dataset.source}: {n_bins} bins leave a class of {smallest} rows, but "
            f"min_class_rows is {min_class_rows}. Use fewer bins."
        )
    names = [f"bin{number:0{len(str(n_bins))}}" for number in range(1, n_bins + 1)]
    labels = pd.Series(pd.Categorical.from_codes(bins, names), index=y.index, name=y.name)
    by_bin = pd.Series(numbers).groupby(bins)
    cuts = (by_bin.max().to_numpy()[:-1] + by_bin.min().to_numpy()[1:]) / 2
    notation = replace(dataset.notation, numbers=dataset.notation.numbers | {str(y.name): written})
    return replace(dataset, y=labels, notation=notation, cuts=cuts.tolist())


def _check_classes(dataset: Dataset, settings: Prepare) -> None:
    n_rows, n_classes = len(dataset.y), dataset.y.nunique()
    target = f"{dataset.source}: the target '{dataset.y.name}'"
    if n_classes < 2:
        if settings.min_class_rows > 1:
            raise InputError(
                f"{target} has fewer than two classes of {settings.min_class_rows} rows or more. "
                "Lower min_class_rows, or choose another target."
            )
        raise InputError(f"{target} has only one class. Choose another column with `target`.")
    if n_classes == n_rows or n_classes > max(_FEW_CLASSES, n_rows / 2):
        raise InputError(
            f"{target} has {n_classes:,} classes in {n_rows:,} rows, so it looks continuous or "
            "like an identifier. Choose another column with `target`, or cut a numeric one into "
            "classes with `prepare: {bins: 5}`."
        )
    limits.CLASSES.check(n_classes, f"{target}, with {n_classes:,} classes,")


def _filled(X: pd.DataFrame) -> pd.DataFrame:
    gappy = X.loc[:, X.isna().any() & X.notna().any()]
    typical = {
        name: column.mode().iloc[0]
        if is_nominal(column)
        else np.clip(column.mean(), column.min(), column.max())
        for name, column in gappy.items()
    }
    return X.fillna(typical)


def _deduplicated(dataset: Dataset) -> Dataset:
    if dataset.given is None:
        return dataset.take(~dataset.X.duplicated().to_numpy())
    # Given test rows are a benchmark that others score on too, so they stay whole.
    given = dataset.given.copy()
    for parts in given.T:
        train = np.flatnonzero(parts == TRAIN)
        parts[train[dataset.X.iloc[train].duplicated().to_numpy()]] = ABSENT
    return replace(dataset, given=given).take((given != ABSENT).any(axis=1))


def fit_schema(dataset: Dataset, settings: Prepare, train: Ints | slice = slice(None)) -> Schema:
    """Fit to the training rows, or all for `before-split`. It and `plain` keep all categories."""
    sees_all = settings.impute == "before-split"
    table = dataset.X if sees_all else dataset.X.iloc[train]
    is_plain = settings.columns == "plain"
    declared = sees_all or is_plain
    return Schema.fit(table, dataset.y.cat.categories, declared, dataset.notation, is_plain)


def schema_key(dataset: Dataset, settings: Prepare) -> str:
    """Return all that shapes a schema, beyond the rows themselves."""
    return f"{settings.impute} {settings.columns} {dataset.notation.only(list(dataset.X)).dates}"
