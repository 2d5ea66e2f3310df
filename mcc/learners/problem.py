"""One training set, with its inner folds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.common.errors import notice
from mcc.common.identity import seed_of
from mcc.data.features import Features
from mcc.data.split import inner_folds


@dataclass(frozen=True, eq=False)
class Problem:
    """Training rows whose labels are 0 to K - 1. A reduction needs all of them present."""

    features: Features
    labels: Ints
    random_state: int
    cv: int | Ints = 5
    """A number of inner folds, or each row's fold."""
    groups: Ints | None = None
    weights: Floats | None = None
    classes: Sequence[Any] | None = None
    """The user's name for each label."""
    test: tuple[Features, Ints] | None = None
    """Rows to predict. Only the oracles read their labels, LEFT_OUT for an unknown class."""

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.labels)

    @cached_property
    def seed(self) -> int:
        """Differs from split to split, yet an estimator can derive it from what it is given."""
        return seed_of(self.random_state, self.labels)

    @cached_property
    def folds(self) -> Ints:
        if isinstance(self.cv, np.ndarray):
            return self.cv
        if self.counts.min() < self.cv:
            notice(
                f"A class has fewer training rows than the {self.cv} inner folds, so some folds "
                "lack it, and its calibration and tuning rest on few rows."
            )
        return inner_folds(self.labels, self.cv, self.seed, self.groups).astype(np.int64)

    @cached_property
    def lone_folds(self) -> Ints:
        """For each class, the one fold that holds all its rows, or -1 if it spans several."""
        lowest, highest = np.full((2, len(self.counts)), [[len(self.labels)], [-1]])
        np.minimum.at(lowest, self.labels, self.folds)
        np.maximum.at(highest, self.labels, self.folds)
        return np.where(lowest == highest, lowest, -1)
