"""How a table's cells become numbers. It is learnt from training rows, and reads all later ones."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from mcc.common.arrays import Floats, Ints
from mcc.common.errors import InputError
from mcc.data.features import UNSEEN, Features
from mcc.data.matching import Value, places_among, plain


def _categories(column: pd.Series, declared: bool) -> list[Value] | None:
    """Return a nominal column's values, or None for a column of numbers."""
    if isinstance(given := column.array, pd.Categorical):
        is_seen = np.bincount(given.codes + 1, minlength=len(given.categories) + 1)[1:] > 0
        return [plain(value) for value in given.categories[is_seen | declared].tolist()]
    if column.dtype == object and not any(isinstance(value, str) for value in column):
        return None
    by_text = {str(value): plain(value) for value in column.dropna().unique()}
    return [by_text[text] for text in sorted(by_text)]


def _codes(column: pd.Series, categories: Sequence[Value]) -> Floats:
    given = column.array if isinstance(column.array, pd.Categorical) else pd.Categorical(column)
    places = places_among(given.categories.tolist(), categories)
    return np.append(np.where(places < 0, UNSEEN, places), np.nan)[given.codes]


def _numbers(column: pd.Series) -> Floats:
    try:
        return column.to_numpy(dtype=np.float64, na_value=np.nan)
    except ValueError as error:
        raise InputError(
            f"Column {column.name!r} held numbers in training, but now: {error}. "
            "Correct that value, or leave it empty."
        ) from error


def _encoded(table: pd.DataFrame, categories: Sequence[Sequence[Value] | None]) -> Floats:
    """Return the table as numbers and codes, with NaN for its gaps."""
    if all(each is None for each in categories) and (table.dtypes == np.float64).all():
        values = np.ascontiguousarray(table.to_numpy())
    else:
        values = np.empty(table.shape)
        for place, ((_, column), its) in enumerate(zip(table.items(), categories, strict=True)):
            values[:, place] = _numbers(column) if its is None else _codes(column, its)
    if np.isinf(values).any():
        row, place = np.argwhere(np.isinf(values))[0]
        raise InputError(
            f"Row {row} (from 0), column {table.columns[place]!r}, is infinite (inf). "
            "Replace it with a number, or with NaN if it is missing."
        )
    return values


def _fills(values: Floats, is_nominal: Sequence[bool]) -> Floats:
    """Return each column's mean or mode, and 0 for a column with no values at all."""
    known = ~np.isnan(values)
    fills = np.where(known, values, 0.0).sum(axis=0) / np.maximum(known.sum(axis=0), 1)
    # Rounding must not make a constant column vary.
    fills = np.fmax(np.fmin(fills, np.fmax.reduce(values)), np.fmin.reduce(values))
    for column in np.flatnonzero(is_nominal):
        codes = values[known[:, column], column].astype(np.intp)
        fills[column] = np.bincount(codes[codes >= 0], minlength=1).argmax()
    return fills


@dataclass(frozen=True)
class Column:
    """What the training rows showed of one column."""

    name: str
    categories: list[Value] | None
    """None for a column of numbers."""
    fill: float
    """Stands in a gap: the mean, or the code of the commonest category."""


@dataclass(frozen=True)
class Schema:
    """A table's columns and classes, as plain JSON values."""

    columns: list[Column]
    classes: list[Value]

    @classmethod
    def fit(cls, table: pd.DataFrame, classes: Iterable[Any], declared: bool = False) -> "Schema":
        """Learn from training rows. With `declared`, keep categories that no row has, like Weka."""
        categories = [
            None if types.is_numeric_dtype(dtype) else _categories(table.iloc[:, place], declared)
            for place, dtype in enumerate(table.dtypes)
        ]
        fills = _fills(_encoded(table, categories), [each is not None for each in categories])
        columns = map(Column, map(str, table.columns), categories, fills.tolist())
        return cls(list(columns), [plain(each) for each in classes])

    @cached_property
    def n_values(self) -> Ints:
        """See `Features.n_values`."""
        sizes = [0 if c.categories is None else max(len(c.categories), 1) for c in self.columns]
        return np.array(sizes, dtype=np.int64)

    def read(self, table: Any, keep_table: bool = False) -> Features:
        """Encode a DataFrame or an array whose columns are in the training table's order."""
        values = _encoded(pd.DataFrame(table), [each.categories for each in self.columns])
        gaps = np.isnan(values)
        if has_gaps := gaps.any():
            values = np.where(gaps, [each.fill for each in self.columns], values)
        return Features(
            values, self.n_values, gaps if has_gaps else None, table if keep_table else None
        )

    def labels(self, y: pd.Series) -> Ints:
        """Return each row's place among the classes, or -1 for a gap or another class."""
        codes, values = pd.factorize(y)
        return np.append(places_among(values.tolist(), self.classes), -1)[codes]
