"""How candidates are scored on validation rows, and which one wins."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, starmap
from typing import Any, Literal

import numpy as np

from mcc.common.arrays import Bools, Floats, Ints
from mcc.common.costs import Costs
from mcc.common.errors import InputError
from mcc.common.metrics import METRICS, Metric
from mcc.learners.batch import Batch

SearchTies = Literal["first", "brier"]
_EQUAL = 1e-12


def _mean_over_folds(
    metric: Metric, labels: Ints, predicted: Ints, probabilities: Floats, folds: Ints
) -> Floats:
    sizes = np.bincount(folds)
    if metric.by_row:
        weights = 1 / (sizes[folds] * np.count_nonzero(sizes))
        return metric.measure(labels, predicted, probabilities) @ weights
    masks = [folds == fold for fold in np.flatnonzero(sizes)]
    return np.array(
        [
            np.mean([metric(labels[rows], its[rows], shares[rows]) for rows in masks])
            for its, shares in zip(predicted, probabilities, strict=True)
        ]
    )


@dataclass(frozen=True)
class Criterion:
    """What a search optimises: a metric, and how it settles ties between candidates.

    A curve is (2, candidates): the metric, and the tie-breaker. Both are NaN for a failure.
    """

    metric: Metric = METRICS["accuracy"]
    ties: SearchTies = "brier"
    name: str = ""
    """Keeps apart the curves of criteria that share a memo."""

    def for_classes(self, classes: Sequence[object]) -> "Criterion":
        return replace(self, metric=self.metric.for_classes(classes))

    @property
    def _metrics(self) -> list[Metric]:
        return [self.metric] + [METRICS["rectified_brier"]] * (self.ties == "brier")

    def curve(
        self, labels: Ints, predicted: Ints, probabilities: Floats, folds: Ints, failed: Bools
    ) -> Floats:
        """Score (candidates, rows) predictions by their mean over folds, as GridSearchCV does."""
        curve = np.zeros((2, len(predicted)))
        for place, metric in enumerate(self._metrics if len(labels) else ()):
            curve[place] = _mean_over_folds(metric, labels, predicted, probabilities, folds)
        curve[:, failed] = np.nan
        return curve

    def curves(self, batch: Batch, p: Floats, folds: Ints, failed: Bools) -> Floats:
        """Return a `curve` for each subproblem, from (candidates, members' rows) probabilities.

        Those of a multiclass problem have a last axis of classes.
        """
        members = batch.members
        p, labels, owners = np.where(np.isnan(p), 0.5, p), members.labels, members.owners
        predicted = (p > 0.5).view(np.int8) if p.ndim == 2 else p.argmax(axis=2)
        shares = p
        if p.ndim == 2 and (self.metric is not METRICS["accuracy"] or self.ties == "brier"):
            shares = np.stack([1 - p, p], axis=2, dtype=np.float64)
        if not (self.metric.by_row and len(labels)):
            each = [
                self.curve(
                    labels[at], predicted[:, at], shares[:, at], folds[at], np.any(failed[:, at], 1)
                )
                for at in starmap(slice, pairwise(members.bounds))
            ]
            return np.array(each)
        cells, has_rows = owners * (folds.max() + 1) + folds, members.sizes > 0
        sizes = np.bincount(cells, minlength=len(batch) * (folds.max() + 1))
        n_folds = np.count_nonzero(sizes.reshape(len(batch), -1), axis=1)
        weights, curves = 1 / (sizes[cells] * n_folds[owners]), np.zeros((2, len(p), len(batch)))
        starts = members.bounds[:-1][has_rows]
        for place, metric in enumerate(self._metrics):
            if isinstance(metric.measure, Costs) and batch.code.is_binary:
                costs = metric.measure.of_wrong_sides(np.asarray(batch.code))
                values = (predicted != labels) * costs[batch.classes[members.rows], owners]
            else:
                values = metric.measure(labels, predicted, shares)
            sums = np.add.reduceat(values * weights, starts, axis=1)
            curves[place][:, has_rows] = np.where(failed[:, starts], np.nan, sums)
        return np.ascontiguousarray(curves.transpose(2, 0, 1))

    def best(self, curve: Floats) -> Any:
        """Return the first of the best candidates, for each of any number of curves."""
        merit, tie_breaker = curve[..., 0, :], curve[..., 1, :]
        if np.isnan(merit).all(axis=-1).any():
            raise InputError("Every candidate of the search failed. Correct the search's values.")
        merit = merit if self.metric.higher_is_better else -merit
        tied = merit >= np.nanmax(merit, axis=-1, keepdims=True) - _EQUAL
        tie_breaker = np.where(tied, tie_breaker, -np.inf)
        return np.argmax(tie_breaker >= tie_breaker.max(axis=-1, keepdims=True) - _EQUAL, axis=-1)
