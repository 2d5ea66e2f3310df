"""The Pipeline step that keeps a config's dropped columns from its model."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Self

import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

from mcc.common.errors import InputError, notice
from mcc.data.formats.table import find_column


class DropColumns(TransformerMixin, BaseEstimator):
    """Leaves out those of `names` that a DataFrame has, matched as a config's names are.

    `doubtful` names are left out with a notice: only some of a config's data sets drop them.
    """

    def __init__(self, names: Sequence[str] = (), doubtful: Sequence[str] = ()) -> None:
        self.names = names
        self.doubtful = doubtful

    @staticmethod
    def _found(names: Sequence[str], X: pd.DataFrame) -> list[Any]:
        columns, found = {str(column): column for column in X.columns}, []
        for name in names:
            with suppress(InputError):
                found.append(columns[find_column(name, columns, "X")])
        return found

    def fit(self, X: Any, y: Any = None) -> Self:
        self.dropped_ = [*self.names, *self.doubtful]
        if not isinstance(X, pd.DataFrame):
            notice(
                f"The config leaves out the columns {self.dropped_}, but X is no DataFrame, so "
                "they cannot be found. Make sure that it lacks them."
            )
        elif found := self._found(self.doubtful, X):
            notice(
                f"Left out the columns {found}, which only some of the config's data sets drop. "
                "To keep them, call set_params(columns__doubtful=[])."
            )
        return self

    def transform(self, X: Any) -> Any:
        return X.drop(columns=self._found(self.dropped_, X)) if isinstance(X, pd.DataFrame) else X
