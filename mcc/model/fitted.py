"""A fitted model, as Python and the commands use it."""

import os
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NoReturn, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import Tags, column_or_1d

from mcc.common.arrays import Floats, Ints, require
from mcc.common.atomic import write_atomically
from mcc.common.errors import InputError, in_pythons_terms
from mcc.common.prose import listed
from mcc.data.new_rows.blocks import block_rows
from mcc.data.new_rows.columns import Block, ColumnMatcher
from mcc.data.sources.memory import as_frame, check_aligned
from mcc.model.file import About, Contents, check_is_replaceable, model_bytes
from mcc.model.refusal import as_refusal
from mcc.predictor.predictor import Predictor

_LABEL_TYPES: dict[str, Any] = {"integer": int, "floating": float, "boolean": "True".__eq__}


class TrainedModel(ClassifierMixin, BaseEstimator):
    """A method of a study, fitted to all rows. It comes from `results.fit` or `mcc.load_model`."""

    def __init__(self, about: About, predictor: Predictor, contents: Contents | InputError) -> None:
        """In place of the `contents` of its file, it may have the reason why there can be none."""
        self._about, self._predictor, self._contents = about, predictor, contents
        from_text = _LABEL_TYPES.get(about.label_type, str)
        labels = [from_text(each) for each in predictor.schema.classes]
        require(not about.cuts or len(about.cuts) == len(labels) - 1)
        self._order = np.argsort(labels)
        self.classes_ = np.array(labels, dtype=object if from_text is str else None)[self._order]
        self.feature_names_in_ = np.array([each.name for each in predictor.schema.columns], object)
        self.n_features_in_ = len(self.feature_names_in_)

    def __repr__(self, N_CHAR_MAX: int = 0) -> str:
        about = self._about
        return f"<mcc model: {about.method}, fitted to {about.n_rows:,} rows of {about.dataset}>"

    def _predict(self, features: pd.DataFrame) -> tuple[Ints, Floats]:
        """Return places in `classes_` and probabilities, for rows that a matcher has conformed."""
        step = block_rows(features.shape[1])
        blocks: list[Floats] = [np.empty((0, len(self.classes_)))]
        with as_refusal("The model failed on these rows", "Correct the rows or the learner"):
            for start in range(0, len(features), step):
                blocks.append(self._predictor.probabilities(features.iloc[start : start + step]))
            probabilities = np.concatenate(blocks)
            require(len(probabilities) == len(features) and np.isfinite(probabilities).all())
        return self._order.argsort()[probabilities.argmax(axis=1)], probabilities[:, self._order]

    def _features(self, X: Any) -> pd.DataFrame:
        frame, names = as_frame(X, "X"), self.feature_names_in_
        if not isinstance(X, pd.DataFrame) or (
            isinstance(X.columns, pd.RangeIndex) and not set(names) <= set(frame)
        ):
            if frame.shape[1] != len(names):
                raise InputError(
                    f"X has {frame.shape[1]} unnamed columns, but the model takes {len(names)}. "
                    f"Give a DataFrame with the columns {listed(list(names))}."
                )
            frame = frame.set_axis(names, axis=1)
        matcher = ColumnMatcher(self._predictor.schema)
        features = matcher.features(Block(frame, "X", range(len(frame)), "row"))
        matcher.give_notices("X")
        return features

    def predict(self, X: Any) -> NDArray[Any]:
        """Return a label for each row. Columns are matched by name, and extra ones ignored."""
        return self.classes_[self._predict(self._features(X))[0]]

    def predict_proba(self, X: Any) -> Floats:
        """Return (rows, classes) probabilities, in the order of `classes_`."""
        return self._predict(self._features(X))[1]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy. Labels match as in a file, so the number 1 is the class "1"."""
        check_aligned(X, y=y, sample_weight=sample_weight)
        labels = self._predictor.schema.labels(pd.Series(column_or_1d(np.asarray(y, object))))
        predicted = self._order[self._predict(self._features(X))[0]]
        return float(accuracy_score(labels, predicted, sample_weight=sample_weight))

    def _file_contents(self) -> Contents:
        if isinstance(self._contents, InputError):
            raise self._contents
        return self._contents

    @in_pythons_terms()
    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file. It replaces a model, but no other file."""
        check_is_replaceable(file := Path(path).expanduser())
        write_atomically(file, model_bytes(self._file_contents()))

    def __reduce__(self) -> tuple[Any, ...]:
        """Its file goes into a pickle, and with it the user's modules, which a worker lacks."""
        content = model_bytes(self._file_contents())
        return resolve_name("mcc.model.loading:model_from"), (content, "The model", True)

    def fit(self, X: Any, y: Any = None) -> NoReturn:
        """Refuse, since doing nothing would let cross-validation test it on its training rows."""
        raise InputError(
            "This model is fitted already. To fit its method anew, use mcc.from_config. For a "
            "tool that calls fit, such as CalibratedClassifierCV, wrap it in FrozenEstimator."
        )

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {}

    def __sklearn_clone__(self) -> Self:
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.categorical = tags.input_tags.sparse = True
        return tags
