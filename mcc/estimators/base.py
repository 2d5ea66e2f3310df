"""What all of mcc's classifiers share: reading X and y."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from mcc.common.arrays import Floats, Ints
from mcc.common.errors import InputError
from mcc.data.encode import TableEncoder
from mcc.data.features import Features
from mcc.learners.learner import Learner
from mcc.learners.outside import OutsideLearner


def fixed_seed(random_state: Any) -> int:
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))


def checked_groups(groups: Any, labels: Ints) -> Ints | None:
    if groups is None:
        return None
    if np.shape(groups) != labels.shape:
        raise InputError(f"groups has shape {np.shape(groups)}. Give one for each row.")
    return np.asarray(groups)


def _as_table(estimator: BaseEstimator, X: Any) -> Any:
    """Return a DataFrame as it is, and anything else as a dense array."""
    if isinstance(X, pd.DataFrame) and X.size:
        return X
    if isinstance(X, list | tuple) and np.asarray(X).dtype.kind in "US":
        X = np.array(X, dtype=object)  # Keeps the numbers of a mixed list as numbers.
    if sparse.issparse(X):
        X = X.toarray()
    if np.asarray(X).ndim == 1 and any(isinstance(each, str) for each in X):
        raise InputError(
            "X is raw text, but mcc needs a table. Put the text in a column of a DataFrame, and "
            "pick that with a ColumnTransformer; or vectorise it before this classifier."
        )
    return check_array(X, dtype=None, ensure_all_finite=False, estimator=estimator)


class TableClassifier(ClassifierMixin, BaseEstimator):
    """Takes arrays, or DataFrames with categorical or string columns, and fills missing values."""

    _reads_tables = True
    """So it gets the user's table when it is nested in an outside learner."""

    def _read_training(
        self, X: Any, y: Any, learners: Iterable[Learner | None] = ()
    ) -> tuple[Features, Ints]:
        self._keeps_table = any(isinstance(each, OutsideLearner) for each in learners)
        table = _as_table(self, X)
        validate_data(self, table, y, skip_check_array=True)
        y = column_or_1d(y.to_numpy() if isinstance(y, pd.Series) else y, warn=True)
        check_consistent_length(table, y)
        if pd.isna(y).any():
            raise InputError("y has missing labels (NaN or None). Drop those rows first.")
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("y has only one class. A classifier needs rows of at least two.")
        self._encoder = TableEncoder(pd.DataFrame(table))
        features = self._encoded(table)
        self._typical_row = features.typical_row()
        return features.filled(self._typical_row), labels.astype(np.int64)

    def _encoded(self, table: Any) -> Features:
        features = self._encoder.transform(pd.DataFrame(table))
        return features.with_table(table) if self._keeps_table else features

    def _read(self, X: Any) -> Features:
        check_is_fitted(self)
        table = _as_table(self, X)
        validate_data(self, table, reset=False, skip_check_array=True)
        return self._encoded(table).filled(self._typical_row)

    def predict_proba(self, X: Any) -> Floats:
        """Return (rows, classes) probabilities, in the order of `classes_`."""
        raise NotImplementedError

    def predict(self, X: Any) -> Any:
        """Return each row's most probable class."""
        probabilities = self.predict_proba(X)
        return self.classes_[probabilities.argmax(axis=1)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags
