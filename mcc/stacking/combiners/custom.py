"""A user's own combiner: `combine(validation, labels, test, **params)`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.common.errors import InputError
from mcc.stacking.combiners.base import Combination, Validation


@dataclass(frozen=True)
class Custom(Combination):
    """The function both fits and predicts, so the validation rows are kept until it is called."""

    combine: Callable[..., Any]
    params: Mapping[str, Any]
    probabilities: Floats
    labels: Ints

    @classmethod
    def fit(cls, combine: Any, params: Mapping[str, Any], validation: Validation) -> "Custom":
        return cls(combine, params, validation.probabilities, validation.labels)

    def scores(self, probabilities: Floats) -> Floats:
        # Copies, so that a function which writes to its arguments harms no other combiner.
        known, labels = self.probabilities.copy(), self.labels.copy()
        scores = np.asarray(self.combine(known, labels, probabilities.copy(), **self.params))
        shape = len(probabilities), probabilities.shape[2]
        if scores.shape != shape or scores.dtype.kind not in "biuf":
            fault = f"{scores.dtype} of shape {scores.shape}"
        elif not np.isfinite(scores).all():
            fault = "NaN or infinity"
        else:
            return scores.astype(np.float64)
        name = getattr(self.combine, "__name__", self.combine)
        raise InputError(
            f"The combiner {name} returned {fault}. It must return a finite score for each test "
            f"row and class: an array of shape {shape}."
        )
