"""What an outside classifier is given: the user's table, or one-hot numbers."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal, TypeVar

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import InputTags, get_tags

from mcc.common.errors import InputError
from mcc.data.features import Features

Input = Literal["auto", "table", "numbers"]
Result = TypeVar("Result")

_COLUMN_SETTINGS = {
    "categorical_feature", "categorical_features", "cat_features", "text_features",
    "enable_categorical", "monotonic_cst", "monotone_constraints",
    "interaction_cst", "interaction_constraints",
}  # fmt: skip
"""Settings of scikit-learn, imbalanced-learn and the boosting libraries that point at columns."""


def parts_of(estimator: Any) -> list[Any]:
    """Return an estimator and all those nested in it."""
    values = [estimator, *estimator.get_params().values()]
    return [each for each in values if hasattr(each, "fit") and not isinstance(each, type)]


def input_tags(estimator: Any) -> InputTags:
    with suppress(AttributeError):  # Not every classifier derives from BaseEstimator.
        return get_tags(estimator).input_tags
    return InputTags()


def _points_at_columns(name: str, value: Any) -> bool:
    is_default = value is None or value is False or str(value) in ("auto", "from_dtype")
    return name.rpartition("__")[2] in _COLUMN_SETTINGS and not is_default


def _may_read_a_table(part: Any) -> bool:
    """Say whether it is mcc's or a user's own, or picks, encodes or imputes columns."""
    if not hasattr(part, "transform"):
        return getattr(part, "_reads_tables", False)
    if isinstance(part, FunctionTransformer):
        return not isinstance(part.func, np.ufunc)
    is_own = not part.__module__.startswith("sklearn.")
    is_for_tables = isinstance(part, ColumnTransformer) or hasattr(part, "missing_values")
    return is_own or is_for_tables or input_tags(part).categorical


def takes_table(input: Input, estimator: Any) -> bool:
    """Settle `auto` by the estimator's parts and settings."""
    if input != "auto":
        return input == "table"
    names_columns = any(_points_at_columns(*each) for each in estimator.get_params().items())
    return names_columns or any(map(_may_read_a_table, parts_of(estimator)))


def on_table(call: Callable[[Any], Result], features: Features) -> Result:
    """Call with a copy of the user's table. If it refuses gaps among numbers, fill those."""
    assert features.table is not None
    try:
        return call(features.table.copy())
    except (ValueError, TypeError, LookupError, pd.errors.InvalidIndexError) as error:
        table = features.table.copy()
        is_numeric = features.n_values[: table.shape[1]] == 0  # Derived features come after.
        gappy = np.flatnonzero(np.asarray(pd.isna(table)).any(axis=0) & is_numeric)
        if not (len(gappy) and isinstance(error, ValueError)):
            raise InputError(
                f"The learner failed on your table, with {type(error).__name__}: {error}. "
                "If it needs an array of one-hot numbers, set `input` to numbers."
            ) from error
    for column in gappy.tolist():
        if isinstance(table, pd.DataFrame):
            table.isetitem(column, features.values[:, column])
        else:
            table[:, column] = features.values[:, column]
    return call(table)
