"""A fitted model, as Python and the commands use it."""

import os
import pickle
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import metadata
from pathlib import Path
from platform import python_version
from typing import Any

import cloudpickle
import joblib
import numpy as np
import pandas as pd
from numpy.typing import NDArray

import mcc
from mcc.common.arrays import Floats, Ints
from mcc.common.errors import InputError, in_pythons_terms, notice
from mcc.common.prose import listed
from mcc.config.code_keys import Package, mcc_key
from mcc.config.user_code import stored_code
from mcc.data.dataset import Dataset
from mcc.data.prepare import fit_schema
from mcc.data.sources.memory import as_frame
from mcc.data.spec import Prepare
from mcc.experiment.workers.job import reason_for
from mcc.model.columns import Block, ColumnMatcher
from mcc.model.file import Contents, read_model, write_model
from mcc.model.recipe import Recipe
from mcc.predictor.parts import StoredPredictor
from mcc.predictor.predictor import Predictor

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "pandas")
_LABEL_TYPES: dict[str, Any] = {"integer": int, "floating": float, "boolean": "True".__eq__}
_MOST_ROWS, _MOST_CELLS = 10_000, 1_000_000


def block_rows(n_columns: int) -> int:
    """Say how many rows to read and predict at once."""
    return max(1, min(_MOST_ROWS, _MOST_CELLS // n_columns))


def _code_here(recipe: Recipe) -> dict[str, str]:
    """A pickle is good only for the very code that wrote it."""
    return {
        "mcc": mcc.__version__,
        "mcc's code": mcc_key(),
        "Python": python_version().rpartition(".")[0],
        **{name: metadata.version(name) for name in _LIBRARIES},
        **{f"{name}'s code": Package(name).key() for name in recipe.packages},
    }


@contextmanager
def _as_refusal(fault: str, cure: str) -> Iterator[None]:
    """An outside learner can raise anything."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{fault}, with {reason_for(error).rstrip('.')}. {cure}.") from error


class TrainedModel:
    """A method of a study, fitted to all rows. It comes from `results.fit` or `mcc.load_model`."""

    def __init__(self, contents: Contents, predictor: Predictor) -> None:
        self._contents, self._predictor = contents, predictor
        from_text = _LABEL_TYPES.get(contents.recipe.label_type, str)
        labels = [from_text(each) for each in predictor.schema.classes]
        self._order = np.argsort(labels)
        self.classes_ = np.array(labels, dtype=object if from_text is str else None)[self._order]
        self.feature_names_in_ = contents.dataset.X.columns.to_numpy(object)

    def __repr__(self) -> str:
        choice, dataset = self._contents.recipe.choice, self._contents.dataset
        return f"<mcc model: {choice.method}, fitted to {len(dataset.y):,} rows of {dataset.name}>"

    def _predict(self, features: pd.DataFrame) -> tuple[Ints, Floats]:
        """Return places in `classes_` and probabilities, for rows that a matcher has conformed."""
        step = block_rows(features.shape[1])
        blocks: list[Floats] = [np.empty((0, len(self.classes_)))]
        with _as_refusal("The model failed on these rows", "Correct the rows or the learner"):
            for start in range(0, len(features), step):
                blocks.append(self._predictor.probabilities(features.iloc[start : start + step]))
        probabilities = np.concatenate(blocks)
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

    @in_pythons_terms()
    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file, which contains the training rows."""
        write_model(Path(path).expanduser(), self._contents)


def fit_recipe(recipe: Recipe, dataset: Dataset) -> TrainedModel:
    """Fit with the recipe's own copy of the user's code, which is what the file will hold."""
    with stored_code(recipe.modules) as code:
        method, cv, seed = recipe.method(code)
        schema = fit_schema(dataset, Prepare())
        fault = f"{recipe.choice.method} failed on {dataset.name}"
        with _as_refusal(fault, "Correct it, or choose another method"):
            predictor, _ = Predictor.fit(
                method, schema, dataset.X, dataset.labels, dataset.splitter(cv), seed,
                threads=joblib.cpu_count(),
            )  # fmt: skip
        state = b""
        with suppress(pickle.PicklingError, TypeError, AttributeError):
            state = cloudpickle.dumps(StoredPredictor.of(predictor))
    return TrainedModel(Contents(recipe, dataset, state, _code_here(recipe)), predictor)


def load_model(path: str | os.PathLike[str]) -> TrainedModel:
    """Open a file of `mcc fit` or `model.save`. This runs code, so open only what you trust.

    A model from another version of mcc or its libraries is fitted again, with a notice.
    """
    contents = read_model(Path(path).expanduser())
    recipe, then = contents.recipe, contents.made_by
    if other := [name for name, now in _code_here(recipe).items() if then.get(name) != now]:
        reason = f"was saved with another version of {listed(other)}"
    else:
        try:
            with stored_code(recipe.modules):
                return TrainedModel(contents, pickle.loads(contents.state).predictor())
        except Exception as error:
            reason = f"holds no usable state ({type(error).__name__})"
    notice(
        f"{path} {reason}, so it is fitted again from its {len(contents.dataset.y):,} rows. "
        "To keep the new fit, call mcc.load_model(path).save(path)."
    )
    return fit_recipe(recipe, contents.dataset)
