"""One training set, with its inner folds."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.common.errors import notice
from mcc.common.identity import seed_of
from mcc.data.features import Features
from mcc.data.folds import Folds, Splitter
from mcc.data.scaling import OneHot


@dataclass(frozen=True, eq=False)
class Problem:
    """Training rows whose labels are 0 to K - 1. A reduction needs all of them present."""

    features: Features
    labels: Ints
    random_state: int
    splitter: Splitter = field(default_factory=Splitter)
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
    def one_hot(self) -> OneHot:
        return OneHot.fit(self.features)

    @cached_property
    def folds(self) -> Folds:
        if isinstance(cv := self.splitter.cv, int) and self.counts.min() < cv:
            notice(
                f"A class has fewer training rows than the {cv} inner folds, so some folds "
                "lack it, and its calibration and tuning rest on few rows."
            )
        return self.splitter.folds(self.labels, self.seed)

    @cached_property
    def partial_views(self) -> list[Ints]:
        """Class counts of each fold's training rows, and of all tested rows, where one is 0."""
        views = [*(train for train, _ in self.folds), self.folds.tested]
        counts = (np.bincount(self.labels[rows], minlength=len(self.counts)) for rows in views)
        return [each for each in counts if not each.all()]
