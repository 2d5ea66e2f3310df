"""What a reduction may learn from."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NoReturn

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.common.errors import InputError
from mcc.data.features import Features
from mcc.data.scaling import OneHot
from mcc.learners.base import Scores
from mcc.learners.code import Code
from mcc.learners.problem import Problem

Scorer = Callable[[Features], Scores]


def _too_late(_: bool) -> Scores:
    raise InputError("The training rows' scores exist only during fit. Ask for them there.")


class RowsWithheld(BaseException):
    """A decoder asked for rows that it was not given. A user's `except Exception` lets it pass."""


def withhold(*_: object) -> NoReturn:
    raise RowsWithheld


@dataclass(eq=False)
class Training:
    """The training rows, as `Reduction.code` gets them.

    `X`, `y`, `n_classes`, `counts` and `random_state` are public. The arrays are copies.
    """

    rows: tuple[Features, Ints] | None
    """The features and labels. A search first tries a decoder without, to fit it only once."""
    sizes: Ints
    random_state: int
    one_hot: OneHot
    """Of all the training rows, also where these are only some."""

    @classmethod
    def of(cls, problem: Problem) -> "Training":
        rows = problem.features, problem.labels
        return cls(rows, problem.counts, problem.random_state, problem.one_hot)

    @property
    def features(self) -> Features:
        return (self.rows or withhold())[0]

    @cached_property
    def X(self) -> Floats:
        """(rows, columns) numbers, with gaps filled and nominal columns as indicators."""
        return self.one_hot.transform(self.features)

    @cached_property
    def y(self) -> Ints:
        """Each row's class, from 0 to K - 1."""
        return (self.rows or withhold())[1].copy()

    @property
    def n_classes(self) -> int:
        return len(self.sizes)

    @property
    def counts(self) -> Ints:
        """The number of rows in each class."""
        return self.sizes.copy()

    def take(self, places: Ints) -> "Training":
        features, labels = self.rows or withhold()
        sizes = np.bincount(labels[places], minlength=self.n_classes)
        return replace(self, rows=(features.take(places), labels[places]), sizes=sizes)

    def scored(self, code: Code, score: Callable[[bool], Scores], **more: Any) -> "ScoredTraining":
        """Return what `Reduction.fit` gets."""
        own = self.rows, self.sizes, self.random_state, self.one_hot
        return ScoredTraining(*own, sparse_code=code, score=score, **more)


@dataclass(eq=False, kw_only=True)
class ScoredTraining(Training):
    """The training rows, as `Reduction.fit` gets them: also `code` and the two kinds of scores."""

    sparse_code: Code
    score: Callable[[bool], Scores]
    """Scores the rows; out of fold if its argument is true. That costs fits, so it is on demand."""
    on_margins: bool = False
    """Whether calibration is switched off, so that losses should read the raw scores."""
    refit: Callable[[Ints], Scorer] | None = None
    """Fits the same subproblems to only some rows. None within a search."""

    @cached_property
    def code(self) -> Ints:
        """The (K, L) code matrix."""
        return np.asarray(self.sparse_code, np.int64)

    def detach(self) -> None:
        """Let go of the search, which a decoder that keeps this object must not carry along."""
        self.score, self.refit = _too_late, None

    def scores(self) -> Scores:
        """Return the binary models' (rows, L) scores for the rows that they were fitted to."""
        return self.score(False)

    def held_out_scores(self) -> Scores:
        """Return (rows, L) scores, each from a model that was fitted without that row's fold."""
        return self.score(True)
