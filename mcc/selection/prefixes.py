"""Test scores for ensembles of several sizes, from one fit of the largest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.learners.base import ConstantModel, ModelList, Models, Query
from mcc.learners.trees.model import BinaryTrees
from mcc.selection.clock import CLOCK
from mcc.selection.ledger import Ledger
from mcc.selection.memo import Memo


def _prefix(models: Any, size: int) -> Models:
    if isinstance(models, BinaryTrees):
        roots = models.trees.roots.reshape(models.n_models, -1)[:, :size].ravel()
        return replace(models, trees=replace(models.trees, roots=roots))
    each = [one if isinstance(one, ConstantModel) else one.prefix(size) for one in models.models]
    return ModelList(each, models.are_binary)


@dataclass(frozen=True)
class Prefixes:
    """Test scores, shared by runs that differ only in `n_estimators`."""

    sizes: Sequence[int]
    _memo: Memo = field(default_factory=Memo)

    def outputs(self, largest: Models, query: Query) -> Floats:
        """Return (models, sizes, outputs, rows)."""
        return np.stack([_prefix(largest, size).outputs(query) for size in self.sizes], axis=1)

    def recall(
        self, key: str, ids: Ints, fit: Callable[[Ints], Floats], size: int, payer: Ledger
    ) -> Floats:
        """Return one size's part of the `outputs` that `fit` gives, and charge for its share."""
        started, seconds = CLOCK(), self._memo.ledger.stopwatch()
        outputs = self._memo.recall(key, ids, fit)[:, self.sizes.index(size)].copy()
        payer.charge(seconds() * size / max(self.sizes) - (CLOCK() - started))
        return outputs
