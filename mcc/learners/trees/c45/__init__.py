"""C4.5 (Quinlan 1993, release 8), as Weka's J48 behaves on complete data.

Where J48 is not followed digit for digit:
- Its tolerances on a column's values are relative to their spread, so that units do not matter.
- A binary split sets apart the nominal value with the best gain ratio.
- Reduced-error pruning holds out every third row of each class, with no shuffle.
- `unpruned` overrides `reduced_error_pruning`, so the tree grows on all rows.
- A confidence above 0.5 uses the same formula, with the training errors as a floor.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

from pydantic import Field

from mcc.common.arrays import Floats, Ints
from mcc.common.settings import Flag, Number, PositiveCount, Settings
from mcc.data.features import Features
from mcc.learners.base import Models, Params, Trainer
from mcc.learners.batch import Batch, Members
from mcc.learners.trees.c45 import fitting
from mcc.learners.trees.columns import sort_columns
from mcc.learners.trees.model import BinaryTrees, Trees


@dataclass(eq=False)
class C45Tree(Trees):
    """A fitted tree that also knows its size."""

    n_leaves: int
    """With the branches that no training row took, as Weka counts."""


class C45Settings(Settings):
    """How far a tree grows, and how it is pruned."""

    confidence: Number = Field(0.25, gt=0, lt=1, description="a number between 0 and 1")
    min_leaf: PositiveCount = 2
    unpruned: Flag = False
    binary_splits: Flag = False
    reduced_error_pruning: Flag = False
    subtree_raising: Flag = True


class C45Trainer(Trainer):
    """A C4.5 decision tree that behaves as Weka's J48 does.

    A row of weight w counts as w rows, once weights that average under 1 are scaled up to that.
    """

    citation = "Quinlan 1993"
    settings_model = C45Settings
    uses_seed, in_batches, counts_weights = False, True, True

    @staticmethod
    def without_effect(settings: C45Settings) -> Sequence[str]:
        if settings.unpruned:
            return "confidence", "reduced_error_pruning"
        return ("confidence",) if settings.reduced_error_pruning else ()

    def __init__(self, features: Features, weights: Floats | None = None) -> None:
        super().__init__(features, weights)
        self._columns = tuple(sort_columns(features))

    def fit(self, labels: Ints, n_classes: int, params: Params, seed: int) -> C45Tree:
        return self.fit_weighted(labels, self.weights, n_classes, params)

    def fit_weighted(
        self, labels: Ints, weights: Floats, n_classes: int, params: Params
    ) -> C45Tree:
        """Fit with these weights in place of the trainer's, as an ensemble's member does."""
        return self._fit(Members.of_one(labels), weights, n_classes, params)

    def fit_batch(self, batch: Batch, params: Params) -> Models:
        if not batch.code.is_binary:
            return super().fit_batch(batch, params)
        return BinaryTrees(self._fit(batch.members, self.weights, 2, params), len(batch))

    def _fit(self, members: Members, weights: Floats, n_classes: int, params: Params) -> C45Tree:
        given = self._columns, tuple(members), weights, n_classes
        return C45Tree(*fitting.fit_trees(*given, *_kernel_settings(self.settings(params))))


def _kernel_settings(settings: C45Settings) -> tuple[float, bool, int, tuple[float, float]]:
    if settings.unpruned:
        pruning = fitting.UNPRUNED
    elif settings.reduced_error_pruning:
        pruning = fitting.REDUCED_ERROR
    elif settings.subtree_raising:
        pruning = fitting.ERROR_BASED_WITH_RAISING
    else:
        pruning = fitting.ERROR_BASED
    bound = settings.confidence, -NormalDist().inv_cdf(settings.confidence)
    return float(settings.min_leaf), settings.binary_splits, pruning, bound
