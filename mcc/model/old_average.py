"""What `auto` fitted under `recipe: average`, for the models and studies of version 1."""

from dataclasses import replace

import numpy as np

from mcc.common.arrays import Ints
from mcc.common.metrics import METRICS
from mcc.learners.base import Model, Params, Trainer, for_all_classes
from mcc.learners.build import built_in_learner
from mcc.reductions.output_codes import OneAgainstAll
from mcc.reductions.wu_lin_weng import WuLinWeng
from mcc.selection.criterion import Criterion
from mcc.selection.fitting import fit_method
from mcc.selection.method import Method
from mcc.stacking.combiners.base import Blend
from mcc.stacking.stack import Stack

_SEARCH = {"C": [1, 8, 64, 512], "gamma": [2**-9, 2**-7, 2**-5, 2**-3, 2**-1]}


class AverageTrainer(Trainer):
    """The mean of one-against-all forests and a tuned SVM whose pairs are coupled."""

    def fit(self, labels: Ints, n_classes: int, params: Params, seed: int) -> Model:
        problem, present = self.problem_of(labels, seed)
        svm = replace(built_in_learner("svm", {"standardize": True}), search=_SEARCH)
        methods = (
            Method(built_in_learner("forest", {}), OneAgainstAll()),
            Method(svm, WuLinWeng(), "shared", Criterion(METRICS["rectified_brier"], "first")),
        )
        models = [fit_method(each, problem).model for each in methods]
        mean = Blend.of_members(np.full(2, 0.5), len(present))
        return for_all_classes(Stack(models, {}, mean, len(present)), present, n_classes)
