"""A method on one training set, taken apart into its subproblems."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from mcc.common.arrays import Ints
from mcc.learners.base import Scores
from mcc.learners.code import Code
from mcc.learners.problem import Problem
from mcc.reductions.checks import checked_code
from mcc.reductions.decoding import FittedDecoder
from mcc.reductions.training import ScoredTraining, Training, withhold
from mcc.selection.committee import Committees, side_by_side
from mcc.selection.fit_cache import FitCache
from mcc.selection.memory import SCORE_BYTES, check_room
from mcc.selection.method import Method
from mcc.selection.resources import Resources


class Decomposition:
    """Lists a method's binary subproblems, has them fitted, and builds the decoder.

    `choices` has one for each column of the code, in the space of the learner that fits it.
    """

    def __init__(self, method: Method, problem: Problem, resources: Resources) -> None:
        self.method, self.problem = method, problem
        self._training = Training.of(problem)
        self.code = checked_code(method.reduction, self._training)
        self.shares = [
            (FitCache(learner, problem, resources), columns, self.code.take(columns))
            for learner, columns in method.learners_of(self.code)
        ]
        """Each learner, with the places of its columns and those columns."""
        self.on_margins = method.is_uncalibrated

    def _of_each(
        self, choices: Ints, get: Callable[[FitCache, Code, Ints], Scores]
    ) -> list[Scores]:
        return [get(cache, code, choices[at]) for cache, at, code in self.shares if len(at)]

    def committee(self, choices: Ints, rows: Ints | None = None) -> Committees:
        shares = (share for share in self.shares if len(share[1]))
        return Committees([cache.committee(code, choices[at], rows) for cache, at, code in shares])

    def test_scores(self, choices: Ints) -> Scores:
        assert self.problem.test is not None
        each = self._of_each(choices, lambda cache, *its: cache.scores(*its, on_test=True))
        return _copied(side_by_side(each, len(self.problem.test[0])))

    def held_out_scores(self, choices: Ints) -> Scores:
        """Return (`folds.tested`, L) scores, each from its own fold's model."""
        n_rows = len(self.problem.folds.tested)
        check_room(SCORE_BYTES * self.code.width * n_rows, "The scores of the inner folds")
        return side_by_side(self._of_each(choices, FitCache.held_out), n_rows)

    def _training_scores(self, choices: Ints, held_out: bool) -> Scores:
        n_rows = len(self.problem.labels)
        check_room(SCORE_BYTES * self.code.width * n_rows, "The scores of the training rows")
        each = self._of_each(choices, partial(FitCache.training_scores, held_out=held_out))
        return _copied(side_by_side(each, n_rows))

    def fitted_decoder(self, training: ScoredTraining) -> FittedDecoder:
        return FittedDecoder.fit(
            self.method.reduction, training, self.method.ties, self.problem.seed
        )

    def decoder(self, choices: Ints) -> FittedDecoder:
        training = self._training.scored(
            self.code,
            lambda held_out: self._training_scores(choices, held_out),
            on_margins=self.on_margins,
            refit=lambda rows: self.committee(choices, rows),
        )
        decoder = self.fitted_decoder(training)
        training.detach()
        return decoder

    def trial_training(self, held_out: Scores, places: Ints) -> ScoredTraining:
        """Return what a decoder learns from in a search: some of the held-out predictions."""
        scores = Scores(*(part[places] for part in held_out))
        return self._training.take(self.problem.folds.tested[places]).scored(
            self.code,
            lambda _: Scores(*(part.astype(np.float64) for part in scores)),
            on_margins=self.on_margins,
        )

    def rowless_training(self) -> ScoredTraining:
        """Return the code and the class sizes alone. Asking it for rows raises `RowsWithheld`."""
        rowless = replace(self._training, rows=None)
        return rowless.scored(self.code, withhold, on_margins=self.on_margins)


def _copied(scores: Scores) -> Scores:
    """A decoder may write to its scores, and must not spoil the memo's."""
    return Scores(*(part.copy(order="K") for part in scores))
