"""What all of mcc's classifiers share: reading X and y, and fitting their `Method`."""

from contextvars import ContextVar
from dataclasses import replace
from typing import Any

import joblib
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from mcc.common.arrays import Floats
from mcc.common.errors import InputError
from mcc.common.threads import using_threads
from mcc.data.folds import DEFAULT_FOLDS, Splitter
from mcc.data.new_rows.columns import ColumnMatcher
from mcc.data.schema import Schema
from mcc.data.sources.memory import check_aligned
from mcc.predictor.predictor import Predictor
from mcc.selection.fitting import Tuning
from mcc.selection.method import Method

AS_VERSION_1 = ContextVar("whether a model of format 1 is being fitted again", default=False)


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
    """Takes arrays, or DataFrames with categorical or string columns, and fills missing values.

    A subclass is a dataclass of its settings, whose `__init__` only stores them.
    """

    _reads_tables = True
    """So it gets the user's table when it is nested in an outside learner."""

    _keeps_declared_categories = False

    @property
    def _threads(self) -> int:
        return joblib.effective_n_jobs(getattr(self, "n_jobs", None))

    def _fit(
        self, method: Method, X: Any, y: Any, seed: int, groups: Any = None,
        sample_weight: Any = None,
    ) -> Tuning:  # fmt: skip
        table = _as_table(self, X)
        validate_data(self, table, y, skip_check_array=True)
        check_aligned(X, y=y, groups=groups, sample_weight=sample_weight)
        y = column_or_1d(y.to_numpy() if isinstance(y, pd.Series) else y, warn=True)
        check_consistent_length(table, y)
        if pd.isna(y).any():
            raise InputError("y has missing labels (NaN or None). Drop those rows first.")
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("y has only one class. A classifier needs rows of at least two.")
        schema = Schema.fit(pd.DataFrame(table), self.classes_, self._keeps_declared_categories)
        splitter = Splitter.of(getattr(self, "cv", DEFAULT_FOLDS), table, labels, groups)
        if AS_VERSION_1.get():
            schema = Schema.fit(pd.DataFrame(table), self.classes_, declared=True, is_plain=True)
            splitter = replace(splitter, seeks_copies=False)
        self._predictor, tuning = Predictor.fit(
            method, schema, table, labels.astype(np.int64), splitter, seed, sample_weight,
            self._threads,
        )  # fmt: skip
        return tuning

    def _new_table(self, X: Any) -> Any:
        check_is_fitted(self)
        table = _as_table(self, X)
        validate_data(self, table, reset=False, skip_check_array=True)
        if (schema := self._predictor.schema).n_values.any():
            matcher = ColumnMatcher(schema)
            matcher.count_unseen(pd.DataFrame(table))
            matcher.give_notices("X")
        return table

    def predict_proba(self, X: Any) -> Floats:
        """Return (rows, classes) probabilities, in the order of `classes_`."""
        table = self._new_table(X)
        with using_threads(self._threads):
            return self._predictor.probabilities(table)

    def predict(self, X: Any) -> Any:
        """Return each row's most probable class."""
        probabilities = self.predict_proba(X)
        return self.classes_[probabilities.argmax(axis=1)]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy."""
        check_aligned(X, y=y, sample_weight=sample_weight)
        return super().score(X, y, sample_weight)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags
