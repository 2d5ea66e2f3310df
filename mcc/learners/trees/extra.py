"""Extremely randomised trees (Geurts, Ernst & Wehenkel 2006), a member of `auto`.

scikit-learn grows them, and they are kept as mcc's own arrays.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.data.features import Features
from mcc.data.scaling import OneHot
from mcc.learners.base import Model, Params, Query, Trainer
from mcc.learners.batch import LEFT_OUT
from mcc.learners.code import bounds_of
from mcc.learners.trees.model import Trees


@dataclass(frozen=True, eq=False)
class OnNumbers(Model):
    """A model of one-hot, standardised columns, rounded to single precision."""

    one_hot: OneHot
    model: Model

    def probabilities(self, query: Query) -> Floats:
        numbers = self.one_hot.transform(query.features).clip(-1e38, 1e38).astype(np.float32)
        return self.model.probabilities(Query(Features.numeric(numbers)))


def _as_trees(grown: Sequence[Any], present: Ints, n_classes: int) -> Trees:
    """Convert scikit-learn's `tree_` objects, whose classes are those `present`."""
    starts = bounds_of(np.array([tree.node_count for tree in grown]))[:-1]
    columns = np.concatenate([tree.feature for tree in grown])
    is_test = columns >= 0
    shares = np.concatenate([tree.value[tree.feature < 0, 0] for tree in grown])
    is_mixed = shares.max(axis=1) < 1
    mixtures = np.zeros((is_mixed.sum(), n_classes))
    mixtures[:, present] = shares[is_mixed]
    links = np.cumsum(is_test, dtype=np.int32) - 1
    mixed_places = n_classes + np.cumsum(is_mixed) - 1
    links[~is_test] = ~np.where(is_mixed, mixed_places, present[shares.argmax(axis=1)])
    children = np.concatenate(
        [np.c_[t.children_left, t.children_right] + s for t, s in zip(grown, starts, strict=True)]
    )
    # scikit-learn's tests are <=, and ours are <.
    thresholds = np.nextafter(np.concatenate([tree.threshold for tree in grown]), np.inf)
    tests = columns[is_test].astype(np.uint32), thresholds[is_test]
    return Trees(links[starts].astype(np.int64), *tests, links[children[is_test]].ravel(), mixtures)


class ExtraTreesTrainer(Trainer):
    """30 extremely randomised trees."""

    def fit(self, labels: Ints, n_classes: int, params: Params, seed: int) -> Model:
        from sklearn.ensemble import ExtraTreesClassifier

        used = labels != LEFT_OUT
        rows, weights = self.features.take(used), self.weights[used] if self.is_weighted else None
        one_hot = OneHot.fit(rows, standardize=True)
        n_tried = 0.5 if len(one_hot.columns) < 60 else "sqrt"
        forest = ExtraTreesClassifier(30, max_features=n_tried, random_state=seed)
        forest.fit(one_hot.transform(rows), labels[used], weights)
        grown = [each.tree_ for each in forest.estimators_]
        return OnNumbers(one_hot, _as_trees(grown, forest.classes_, n_classes))
