"""A library of classifiers: its distinct models, and their predictions for held-out rows."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mcc.arrays import Floats, Ints
from mcc.data.features import Features
from mcc.errors import InputError
from mcc.identity import digest, seed_of
from mcc.learners.base import Params, Query
from mcc.learners.outside import OutsideTrainer
from mcc.learners.settings import check_names, check_values
from mcc.stacking.kinds import KINDS, fit_each

KERNEL_VALUES_AT_ONCE = 2**23


@dataclass(frozen=True)
class Recipe:
    """How to fit one model. Members whose recipes have the same key are the same model."""

    kind: str
    """One of KINDS, or else the name of a scikit-learn classifier."""
    params: Params
    stamps: Sequence[str] = ()
    """Keys of the source of any outside code."""

    @classmethod
    def built_in(cls, kind: str, params: Params) -> "Recipe":
        """Fill in the defaults, and reset to them the settings that have no effect."""
        about, defaults = KINDS[kind], KINDS[kind].trainer.defaults
        check_names(params, defaults, kind)
        settings = {**defaults, **params}
        if about.settings:
            settings = about.settings.checked(settings, kind)
        else:
            check_values(settings)
        return cls(kind, settings | {name: defaults[name] for name in about.unused(settings)})

    def for_numeric_columns(self) -> "Recipe":
        """Return the equal recipe for data on which every split is binary anyway."""
        if self.kind not in KINDS or "binary_splits" not in self.params:
            return self
        return Recipe(self.kind, {**self.params, "binary_splits": False})

    @cached_property
    def key(self) -> str:
        return digest(self.kind, self.params, self.stamps)

    @cached_property
    def batch_key(self) -> str:
        """Models with the same one share their random seed, and their work if fitted together."""
        batched = KINDS[self.kind].batched if self.kind in KINDS else ()
        return digest(self.kind, {k: v for k, v in self.params.items() if k not in batched})


def batches(recipes: Iterable[Recipe]) -> list[list[Recipe]]:
    """Group the distinct recipes by the work that they share."""
    groups: dict[str, dict[str, Recipe]] = defaultdict(dict)
    for recipe in recipes:
        groups[recipe.batch_key][recipe.key] = recipe
    return [list(group.values()) for group in groups.values()]


class LibraryRows(NamedTuple):
    """The rows that train a library, and those for which it predicts. Neither has gaps."""

    training: Features
    labels: Ints
    groups: Ints | None
    n_classes: int
    held_out: Features


def predict_batch(
    batch: Sequence[Recipe], rows: LibraryRows, seed: int, estimator: Any = None
) -> Floats:
    """Fit one of `batches`, and return float32 (models, held-out rows, classes) probabilities.

    A model's predictions do not depend on what else is in its batch. `estimator` is the classifier
    that a recipe names, unless its kind is built in.
    """
    first = batch[0]
    seed = seed_of(seed, first.batch_key)
    if estimator is None:
        trainer = KINDS[first.kind].trainer(rows.training)
        trainer.groups = rows.groups
        settings = [recipe.params for recipe in batch]
        models = KINDS[first.kind].fit_batch(trainer, rows.labels, rows.n_classes, settings, seed)
    else:
        trainer = OutsideTrainer(rows.training, estimator=estimator)
        models = fit_each(trainer, rows.labels, rows.n_classes, [{}], seed)
    predictions = np.empty((len(models), len(rows.held_out), rows.n_classes), dtype=np.float32)
    step = max(KERNEL_VALUES_AT_ONCE // len(rows.training), 1)
    for start in range(0, len(rows.held_out), step):
        block = slice(start, start + step)
        query = Query(rows.held_out.take(block))
        for place, model in enumerate(models):
            predictions[place, block] = model.probabilities(query)
    if not np.isfinite(predictions).all():
        raise InputError(
            f"The library's {first.kind} gave NaN or infinite probabilities. Check its settings."
        )
    return predictions
