"""The fitted models of a method's subproblems, and how their outputs become scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mcc.common.arrays import Floats, Ints, require
from mcc.data.features import Features
from mcc.learners.base import Models, Query, Scores
from mcc.learners.calibration import Calibrators, calibrated


def as_scores(outputs: Floats, calibrators: Calibrators | None, is_binary: bool) -> Scores:
    """From (subproblems, ..., outputs, rows), return (columns of the code, ..., rows) scores."""
    if not is_binary:
        probabilities = np.moveaxis(outputs[0], -2, 0)
        return Scores(probabilities, probabilities)
    raw = outputs[..., 0, :]
    has_own = calibrators is None and outputs.shape[-2] == 2
    return Scores(raw, outputs[..., 1, :] if has_own else calibrated(raw, calibrators))


def gathered(parts: Sequence[tuple[Ints, Scores]], n_rows: int) -> Scores:
    """Put the (columns, rows) scores of some columns each in their places."""
    if len(parts) == 1:
        return parts[0][1]
    both = np.empty((2, sum(len(columns) for columns, _ in parts), n_rows))
    for columns, scores in parts:
        both[0, columns], both[1, columns] = scores
    return Scores(*both)


class Part(NamedTuple):
    """The models of some columns, which were fitted together."""

    columns: Ints
    """Rising."""
    models: Models
    calibrators: Calibrators | None


@dataclass(frozen=True)
class Committee:
    """Calling it gives the (columns, rows) scores of all its models."""

    parts: Sequence[Part]
    is_binary: bool
    copies: Ints | None = None
    """Where a code repeats columns: each one's place among the distinct ones."""

    def check(self) -> None:
        columns = np.sort(np.concatenate([part.columns for part in self.parts]))
        require(np.array_equal(columns, np.arange(len(columns))))

    def __call__(self, features: Features) -> Scores:
        query = Query(features)
        parts = [
            (columns, as_scores(models.outputs(query), calibrators, self.is_binary))
            for columns, models, calibrators in self.parts
        ]
        scores = gathered(parts, len(features))
        return scores if self.copies is None else Scores(*(each[self.copies] for each in scores))


def side_by_side(each: Sequence[Scores], n_rows: int) -> Scores:
    """From the (columns, rows) scores of each learner, return (rows, L)."""
    if len(each) == 1:
        return Scores(each[0].raw.T, each[0].probability.T)
    none = np.empty((0, n_rows))
    return Scores(*(np.vstack([none, *(scores[part] for scores in each)]).T for part in (0, 1)))


@dataclass(frozen=True)
class Committees:
    """The models of each of a method's learners. Calling it gives (rows, L) scores."""

    each: Sequence[Committee]

    def __call__(self, features: Features) -> Scores:
        return side_by_side([committee(features) for committee in self.each], len(features))
