"""A base learner with all that a reduction needs to know about it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from mcc.arrays import Floats, Ints
from mcc.data.features import Features
from mcc.learners.base import Params, Trainer
from mcc.selection.space import Space

Calibration = Literal["auto", "platt", "isotonic", "none"]


@dataclass(frozen=True)
class Learner:
    bind: Callable[[Features, Floats | None], Trainer]
    params: Params
    check: Callable[[Params], None]
    """Raises InputError for settings that cannot be fitted."""
    gives_probabilities: bool
    seed: int = 0
    balanced: bool = False
    space: Space | None = None
    calibration: Calibration = "auto"

    @property
    def calibrator(self) -> str | None:
        if self.calibration == "auto":
            return None if self.gives_probabilities else "platt"
        return None if self.calibration == "none" else self.calibration

    def row_weights(self, labels: Ints) -> Floats | None:
        """Give each class of the multiclass problem the same total weight, if asked to."""
        if not self.balanced:
            return None
        counts = np.bincount(labels)
        return len(labels) / (np.count_nonzero(counts) * counts[labels])
