"""From a user's table to `Features`."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from mcc.arrays import Floats
from mcc.data.features import UNSEEN, Features
from mcc.errors import InputError


def _categories(column: pd.Series) -> "pd.Index[Any] | None":
    """Return a nominal column's values as text, or None for a column of numbers."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        declared = column.dtype.categories
        return declared if types.is_string_dtype(declared) else declared.astype(str).unique()
    if types.is_numeric_dtype(column.dtype):
        return None
    known = column.dropna()
    if column.dtype == object and not any(isinstance(value, str) for value in known):
        return None
    return pd.Index(sorted(set(known.astype(str))))


def _numbers(column: pd.Series) -> Floats:
    try:
        numbers = column.to_numpy(dtype=np.float64, na_value=np.nan)
    except ValueError as error:
        raise InputError(
            f"Column {column.name!r} held numbers in training, but now: {error}. "
            "Correct that value, or leave it empty."
        ) from error
    if np.isinf(numbers).any():
        raise InputError(
            f"Row {np.isinf(numbers).argmax()} (from 0), column {column.name!r}, is infinite "
            "(inf). Replace it with a number, or with NaN if it is missing."
        )
    return numbers


def _codes(column: pd.Series, categories: "pd.Index[Any]") -> Floats:
    given = column.array if isinstance(column.array, pd.Categorical) else pd.Categorical(column)
    places = np.arange(len(categories))
    if given.categories is not categories:
        places = categories.get_indexer(given.categories.astype(str))
    return np.append(np.where(places < 0, UNSEEN, places), np.nan)[given.codes]


class TableEncoder:
    """Remembers which columns are nominal, and their values. Missing values stay NaN."""

    def __init__(self, table: pd.DataFrame) -> None:
        self._categories = [_categories(column) for _, column in table.items()]
        self._n_values = np.array(
            [0 if values is None else max(len(values), 1) for values in self._categories],
            dtype=np.int64,
        )

    def transform(self, table: pd.DataFrame) -> Features:
        if not self._n_values.any() and all(dtype == np.float64 for dtype in table.dtypes):
            features = Features.numeric(table.to_numpy())
            if not np.isinf(features.values).any():
                return features
        values = np.empty(table.shape)
        for place, (_, column) in enumerate(table.items()):
            categories = self._categories[place]
            if categories is None:
                values[:, place] = _numbers(column)
            else:
                values[:, place] = _codes(column, categories)
        return Features(values, self._n_values)
