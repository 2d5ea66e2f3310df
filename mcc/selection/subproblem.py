"""A subproblem, and fitted models of several."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mcc.arrays import Ints
from mcc.data.features import Features
from mcc.learners.base import LEFT_OUT, Model, Query, Scores
from mcc.learners.calibration import Calibrator
from mcc.learners.grid import scores_of


@dataclass(frozen=True)
class Subproblem:
    """A column of a code matrix, or with no signs the whole multiclass problem."""

    signs: tuple[int, ...]

    @property
    def is_binary(self) -> bool:
        return bool(self.signs)

    @cached_property
    def name(self) -> str:
        return "".join("-0+"[sign + 1] for sign in self.signs)

    def relabel(self, labels: Ints) -> Ints:
        if not self.is_binary:
            return labels
        return self._binary_labels[labels]

    @cached_property
    def _binary_labels(self) -> Ints:
        return np.array([(0, LEFT_OUT, 1)[sign + 1] for sign in self.signs], np.int64)


@dataclass(frozen=True)
class SubproblemModel:
    model: Model
    calibrator: Calibrator | None
    is_binary: bool

    def scores(self, query: Query) -> Scores:
        scores = scores_of(self.model, query, self.is_binary)
        return Scores(scores.raw, self.calibrator(scores.raw)) if self.calibrator else scores


def side_by_side(each: Sequence[Scores], n_rows: int) -> Scores:
    """Join subproblems' (rows,) or (classes, rows) scores into (rows, L)."""
    if not each:
        return Scores(np.empty((n_rows, 0)), np.empty((n_rows, 0)))
    return Scores(*(np.vstack(part).T for part in zip(*each, strict=True)))


@dataclass(frozen=True)
class Committee:
    models: Sequence[SubproblemModel]

    def __call__(self, features: Features) -> Scores:
        query = Query(features)
        return side_by_side([model.scores(query) for model in self.models], len(features))
