"""A library of classifiers, and their predictions for held-out rows."""

from collections.abc import Sequence

import numpy as np

from mcc.common.arrays import Floats
from mcc.common.errors import InputError
from mcc.data.features import Features
from mcc.learners.base import Query
from mcc.learners.learner import Learner
from mcc.learners.problem import Problem
from mcc.selection.fitting import multiclass_trainer

KERNEL_VALUES_AT_ONCE = 2**23


def predict_batch(batch: Sequence[Learner], problem: Problem, held_out: Features) -> Floats:
    """Fit learners that differ only in `batched` settings, and score the held-out rows.

    Returns float32 (models, rows, classes). No model depends on what else is in its batch.
    """
    trainer, settings = multiclass_trainer(batch[0], problem), [each.params for each in batch]
    n_classes = len(problem.classes or problem.counts)
    models = trainer.fit_many(problem.labels, n_classes, settings, problem.random_state)
    predictions = np.empty((len(models), len(held_out), n_classes), dtype=np.float32)
    step = max(KERNEL_VALUES_AT_ONCE // len(problem.features), 1)
    for start in range(0, len(held_out), step):
        block = slice(start, start + step)
        query = Query(held_out.take(block))
        for place, model in enumerate(models):
            predictions[place, block] = model.probabilities(query)
    if not np.isfinite(predictions).all():
        raise InputError("It gave NaN or infinite probabilities. Check its settings.")
    return predictions
