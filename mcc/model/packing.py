"""From a fitted predictor to the model that its file will give, tried on some training rows."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from mcc.common.errors import InputError
from mcc.common.prose import listed
from mcc.data.dataset import Dataset
from mcc.model.file import About, Contents
from mcc.model.fitted import TrainedModel
from mcc.model.outside_code import files_named_in, trusted_predictor, versions
from mcc.model.recipe import Recipe
from mcc.model.refusal import as_refusal
from mcc.predictor.predictor import Predictor
from mcc.predictor.stored import StoredPredictor

_ROWS_TRIED = 500


def about_of(recipe: Recipe, dataset: Dataset, label_type: str) -> About:
    choice, outside = recipe.choice, recipe.outside
    return About(
        choice.full_name, dataset.name, len(dataset.y), choice.metric, str(dataset.y.name),
        dataset.cuts, label_type, versions([]), outside,
    )  # fmt: skip


def _files_to_try(
    modules: dict[str, bytes], folder: Path, data: Path
) -> Iterator[dict[str, bytes]]:
    """Yield ever more files: none beside the modules, each that they name, and all of those."""
    yield modules
    named = files_named_in(modules, folder).items()
    others = {name: path.read_bytes() for name, path in named if path.resolve() != data.resolve()}
    for name, content in others.items():
        yield modules | {name: content}
    if len(others) > 1:
        yield modules | others


def _with_outside_code(
    about: About, predictor: Predictor, dataset: Dataset, modules: dict[str, bytes], folder: str
) -> TrainedModel:
    rows, code = dataset.X.iloc[:: 1 + len(dataset.y) // _ROWS_TRIED], listed(about.outside)
    with as_refusal(f"{code} cannot be saved", "Keep only what can be pickled in its objects"):
        first = predictor.probabilities(rows)  # Also shows what a decoder reads of its `training`.
        stored = StoredPredictor.of(predictor, folder)
        expected = predictor.probabilities(rows)
    if not stored.pickles:  # Only the fit needed it, as with a search's metric.
        about = replace(about, outside=[])
        return TrainedModel(about, stored.predictor(), Contents(about, stored))
    about = replace(about, made_by=versions(about.outside))
    is_random = not np.allclose(first, expected, atol=1e-5)
    fault = "predicts otherwise"
    for files in _files_to_try(modules, Path(folder), Path(folder, dataset.source)):
        try:
            restored = trusted_predictor(contents := Contents(about, stored, files))
            if np.allclose(restored.probabilities(rows), expected, atol=1e-5) or is_random:
                return TrainedModel(about, restored, contents)
        except Exception as error:
            fault = f"fails with {type(error).__name__}: {error}"
    raise InputError(
        f"Once saved, {code} {fault}. It may read a file or a global variable that the model "
        "lacks. Read those in `fit`, and keep what you need of them in the fitted object."
    )


def packed(
    about: About, predictor: Predictor, dataset: Dataset, modules: dict[str, bytes], folder: str
) -> TrainedModel:
    """`modules` are the user's own, from `folder`. Code that cannot be stored fails at `save`."""
    if not about.outside:
        stored = StoredPredictor.of(predictor)
        return TrainedModel(about, stored.predictor(), Contents(about, stored))
    try:
        return _with_outside_code(about, predictor, dataset, modules, folder)
    except InputError as refusal:
        return TrainedModel(about, predictor, refusal)
