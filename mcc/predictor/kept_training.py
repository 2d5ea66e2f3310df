"""What a model file keeps of the `training` that a user's decoder holds on to."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.learners.code import Code
from mcc.reductions.training import Training


@dataclass(eq=False)
class KeptTraining:
    """The public side of `Training`, with `X` and `y` only if the user's code has read them."""

    X: Floats | None
    y: Ints | None
    counts: Ints
    random_state: int
    sparse_code: Code | None

    @classmethod
    def of(cls, training: Training) -> "KeptTraining":
        read = vars(training).get
        return cls(
            read("X"), read("y"), training.counts, training.random_state, read("sparse_code")
        )

    @property
    def n_classes(self) -> int:
        return len(self.counts)

    @cached_property
    def code(self) -> Ints:
        return np.asarray(self.sparse_code, np.int64)
