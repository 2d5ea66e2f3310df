"""What a reduction may learn from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.common.errors import InputError
from mcc.data.features import Features
from mcc.data.onehot import OneHot
from mcc.learners.base import Scores
from mcc.learners.code import Code
from mcc.learners.problem import Problem

Scorer = Callable[[Features], Scores]


def _too_late(_: bool) -> Scores:
    raise InputError("The training rows' scores exist only during fit. Ask for them there.")


@dataclass(frozen=True)
class Encoder:
    """Makes the training rows' one-hot encoding on first use, since most decoders need none."""

    rows: Features

    @cached_property
    def one_hot(self) -> OneHot:
        return OneHot(self.rows)


@dataclass(eq=False)
class Training:
    """The training rows, as `Reduction.code` gets them.

    `X`, `y`, `n_classes`, `counts` and `random_state` are public. The arrays are copies.
    """

    features: Features
    labels: Ints
    n_classes: int
    random_state: int
    encoder: Encoder
    """Of all the training rows, also where these are only some."""
    was_read: bool = False
    """Set once anything but the class sizes is read. A search then refits the decoder by fold."""

    @classmethod
    def of(cls, problem: Problem) -> "Training":
        rows, n_classes = problem.features, len(problem.counts)
        return cls(rows, problem.labels, n_classes, problem.random_state, Encoder(rows))

    @cached_property
    def X(self) -> Floats:
        """(rows, columns) numbers, with gaps filled and nominal columns as indicators."""
        self.was_read = True
        return self.encoder.one_hot.transform(self.features)

    @cached_property
    def y(self) -> Ints:
        """Each row's class, from 0 to K - 1."""
        self.was_read = True
        return self.labels.copy()

    @property
    def counts(self) -> Ints:
        """The number of rows in each class."""
        return np.bincount(self.labels, minlength=self.n_classes)

    def scored(
        self,
        code: Code,
        score: Callable[[bool], Scores],
        rows: Ints | slice,
        **more: Any,
    ) -> "ScoredTraining":
        """Return what `fit` gets for some of the rows."""
        return ScoredTraining(
            self.features.take(rows), self.labels[rows], self.n_classes, self.random_state,
            self.encoder, sparse_code=code, score=score, **more,
        )  # fmt: skip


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
        self.was_read = True
        return self.score(False)

    def held_out_scores(self) -> Scores:
        """Return (rows, L) scores, each from a model that was fitted without that row's fold."""
        self.was_read = True
        return self.score(True)
