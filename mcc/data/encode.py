"""From a user's table to `Features`."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from mcc.common.arrays import Floats, Ints
from mcc.common.errors import InputError
from mcc.data.features import UNSEEN, Features


def _categories(column: pd.Series) -> "pd.Index[Any] | None":
    """Return a nominal column's values, or None for a column of numbers."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.dtype.categories
    if types.is_numeric_dtype(column.dtype):
        return None
    known = column.dropna()
    if column.dtype == object and not any(isinstance(value, str) for value in known):
        return None
    by_text = {str(value): value for value in known.unique()}
    return pd.Index([by_text[text] for text in sorted(by_text)], dtype=object)


def _as_number(value: Any) -> float:
    text = str(value).lower()
    try:
        return float({"false": "0", "true": "1"}.get(text, text))
    except ValueError:
        return np.nan


def places_among(values: Iterable[Any], known: Iterable[Any]) -> Ints:
    """Return each value's place among the `known` categories or labels, or -1.

    1, 1.0 and "1" are the same, since a gap or a file changes a column's type. Two texts are the
    same only if they are spelled alike.
    """
    by_text: dict[str, int] = {}
    by_number: dict[float, int] = {}
    among_numbers: dict[float, int] = {}
    for place, value in enumerate(known):
        by_text.setdefault(str(value), place)
        by_number.setdefault(_as_number(value), place)
        if not isinstance(value, str):
            among_numbers.setdefault(_as_number(value), place)

    def place_of(value: Any) -> int:
        if str(value) in by_text:
            return by_text[str(value)]
        number = _as_number(value)
        if not abs(number) < 2**53:  # No number, or too long for a float to tell from the next.
            return -1
        return (among_numbers if isinstance(value, str) else by_number).get(number, -1)

    return np.array([place_of(value) for value in values], dtype=np.int64)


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
    places: Ints = np.arange(len(categories))
    if given.categories is not categories:
        places = places_among(given.categories, categories)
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
