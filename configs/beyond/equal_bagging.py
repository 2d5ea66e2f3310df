"""Bagged C4.5 with just as many trees as PPC fits."""

from mcc.common.arrays import Ints
from mcc.estimators.built_in import BuiltInClassifier
from mcc.learners.base import Params
from mcc.learners.learner import Learner
from mcc.learners.trees.bagging import BaggedTrees, BaggingTrainer


class _Trainer(BaggingTrainer):
    """Sets the number of bags from the number of classes."""

    def fit(self, labels: Ints, n_classes: int, params: Params, seed: int) -> BaggedTrees:
        return super().fit(labels, n_classes, {"n_estimators": n_classes * (n_classes - 1)}, seed)


class EqualBagging(BuiltInClassifier):
    """K (K - 1) trees for K classes."""

    _kind = "bagging"

    def _learner(self) -> Learner:
        return Learner(trainer=_Trainer)
