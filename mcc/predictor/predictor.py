"""From a table to a fitted method, and from later tables to its predictions."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.common.errors import InputError
from mcc.data.folds import Splitter
from mcc.data.schema import Schema
from mcc.learners.base import Model, Query, SomeClasses, for_all_classes
from mcc.learners.problem import Problem
from mcc.reductions.checks import try_out
from mcc.reductions.direct import Multiclass
from mcc.selection.fitting import Tuning, fit_method
from mcc.selection.memo import Memo
from mcc.selection.method import Method
from mcc.selection.resources import Resources


def _weighted(problem: Problem, sample_weight: Any) -> Problem:
    """Return the problem with these row weights, less the rows that weigh nothing."""
    weights = np.array(sample_weight, np.float64)
    if weights.shape != problem.labels.shape:
        raise InputError(f"sample_weight has shape {weights.shape}. Give one weight for each row.")
    if not (np.isfinite(weights) & (weights >= 0)).all() or not weights.any():
        raise InputError("Each sample weight must be finite and not negative, and not all zero.")
    kept = weights > 0
    return replace(
        problem,
        features=problem.features.take(kept),
        labels=problem.labels[kept],
        splitter=problem.splitter.take(kept),
        weights=weights[kept],
    )


@dataclass(frozen=True, eq=False)
class Predictor:
    """All that prediction needs, and no more. `parts.py` turns it into JSON and arrays."""

    schema: Schema
    model: Model
    reads_table: bool
    """Whether an outside learner gets the user's own rows."""

    @classmethod
    def fit(
        cls, method: Method, schema: Schema, table: Any, labels: Ints, splitter: Splitter,
        seed: int, sample_weight: Any = None, threads: int = 1,
    ) -> tuple["Predictor", Tuning]:  # fmt: skip
        """Fit to a table whose `labels` are places in the schema's classes."""
        features = schema.read(table, method.reads_table)
        splitter = splitter.with_copies(features.values, labels)
        problem = Problem(features, labels, seed, splitter, classes=schema.classes)
        if sample_weight is not None:
            for learner in filter(None, [method.learner, method.rest_learner]):
                learner.check_takes_weights("the sample_weight given")
            problem = _weighted(problem, sample_weight)
        present, compact = np.unique(problem.labels, return_inverse=True)
        if len(absent := np.setdiff1d(labels, present)):
            if not isinstance(method.reduction, Multiclass):
                raise InputError(
                    f"Every row of the class {schema.classes[absent[0]]!r} has a sample_weight of "
                    "zero. Drop those rows, or give them some weight."
                )
            problem = replace(problem, labels=compact, classes=[schema.classes[c] for c in present])
        try_out(method.reduction, problem)
        model, tuning = fit_method(method, problem, Resources(Memo(), threads))
        model = for_all_classes(model, present, len(schema.classes))
        return cls(schema, model, method.reads_table), tuning

    def query(self, table: Any) -> Query:
        return Query(self.schema.read(table, self.reads_table))

    def probabilities(self, table: Any) -> Floats:
        """Return (rows, classes) probabilities. The first highest is the predicted class."""
        return self.model.probabilities(self.query(table))

    @property
    def whole_model(self) -> Any:
        """Under `multi`, the learner's own model."""
        model: Any = self.model.model if isinstance(self.model, SomeClasses) else self.model
        return model.scorer.each[0].parts[0].models.models[0]
