"""From a fitted predictor to the model that its file will give, tried on some training rows."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mcc.common.errors import InputError
from mcc.common.prose import listed
from mcc.config.watch import watching
from mcc.data.dataset import Dataset
from mcc.model.file import About, Contents
from mcc.model.fitted import TrainedModel
from mcc.model.outside_code import trusted_predictor, versions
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


class OwnFiles(NamedTuple):
    """The user's modules, and the files beside them that they were seen to read."""

    folder: str
    modules: dict[str, bytes]
    beside: dict[str, Path]

    def to_try(self) -> Iterator[dict[str, bytes]]:
        """Yield the modules with none of those files, with each, and with all."""
        yield self.modules
        others = {name: path.read_bytes() for name, path in self.beside.items()}
        for name, content in others.items():
            yield self.modules | {name: content}
        if len(others) > 1:
            yield self.modules | others


def _with_outside_code(
    about: About, predictor: Predictor, dataset: Dataset, own: OwnFiles
) -> TrainedModel:
    rows, code = dataset.X.iloc[:: 1 + len(dataset.y) // _ROWS_TRIED], listed(about.outside)
    with as_refusal(f"{code} cannot be saved", "Keep only what can be pickled in its objects"):
        first = predictor.probabilities(rows)  # Also shows what a decoder reads of its `training`.
        stored = StoredPredictor.of(predictor, own.folder)
        expected = predictor.probabilities(rows)
    if not stored.pickles:  # Only the fit needed it, as with a search's metric.
        about = replace(about, outside=[])
        return TrainedModel(about, stored.predictor(), Contents(about, stored))
    about = replace(about, made_by=versions(about.outside))
    is_random = not np.allclose(first, expected, atol=1e-5)
    for files in own.to_try():
        try:
            with watching() as seen:
                restored = trusted_predictor(contents := Contents(about, stored, files))
                is_same = np.allclose(restored.probabilities(rows), expected, atol=1e-5)
        except Exception as error:
            fault = f"fails with {type(error).__name__}: {error}"
            continue
        left_behind = [path.name for path in own.beside.values() if path in seen.read]
        if (is_same or is_random) and not left_behind:
            return TrainedModel(about, restored, contents)
        fault = f"still reads {listed(left_behind)} here" if left_behind else "predicts otherwise"
    raise InputError(
        f"Once saved, {code} {fault}. It needs a file or a global variable that the model "
        "lacks. Read those in `fit`, and keep what you need of them in the fitted object."
    )


def packed(about: About, predictor: Predictor, dataset: Dataset, own: OwnFiles) -> TrainedModel:
    """Outside code that cannot be stored is refused only when the model is saved."""
    if not about.outside:
        stored = StoredPredictor.of(predictor)
        return TrainedModel(about, stored.predictor(), Contents(about, stored))
    try:
        return _with_outside_code(about, predictor, dataset, own)
    except InputError as refusal:
        return TrainedModel(about, predictor, refusal)
