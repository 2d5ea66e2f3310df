"""A method on one training set, taken apart into its subproblems."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from mcc.common.arrays import Ints
from mcc.data.features import Features
from mcc.learners.base import Scores
from mcc.learners.code import Code
from mcc.learners.problem import Problem
from mcc.reductions.checks import checked_code
from mcc.reductions.decoding import FittedDecoder
from mcc.reductions.training import ScoredTraining, Scorer, Training
from mcc.selection.committee import Committee
from mcc.selection.fit_cache import FitCache
from mcc.selection.memo import Memo
from mcc.selection.memory import SCORE_BYTES, check_room
from mcc.selection.method import Method


def side_by_side(each: Sequence[Scores], n_rows: int) -> Scores:
    """From the (columns, rows) scores of each learner, return (rows, L)."""
    if len(each) == 1:
        return Scores(each[0].raw.T, each[0].probability.T)
    none = np.empty((0, n_rows))
    return Scores(*(np.vstack([none, *(scores[part] for scores in each)]).T for part in (0, 1)))


@dataclass(frozen=True)
class _Committees:
    """The models of each of a method's learners. Calling it gives (rows, L) scores."""

    each: Sequence[Committee]

    def __call__(self, features: Features) -> Scores:
        return side_by_side([committee(features) for committee in self.each], len(features))


class Decomposition:
    """Lists a method's binary subproblems, has them fitted, and builds the decoder.

    `choices` has one for each column of the code, in the space of the learner that fits it.
    """

    def __init__(self, method: Method, problem: Problem, memo: Memo, threads: int = 1) -> None:
        self.method, self.problem = method, problem
        self._training = Training.of(problem)
        self.code = checked_code(method.reduction, self._training)
        self.shares = [
            (FitCache(learner, problem, memo, threads), columns, self.code.take(columns))
            for learner, columns in method.learners_of(self.code)
        ]
        """Each learner, with the places of its columns and those columns."""
        self.on_margins = method.is_uncalibrated

    def _of_each(
        self, choices: Ints, get: Callable[[FitCache, Code, Ints], Scores]
    ) -> list[Scores]:
        return [get(cache, code, choices[at]) for cache, at, code in self.shares if len(at)]

    def committee(self, choices: Ints, rows: Ints | None = None) -> Scorer:
        shares = (share for share in self.shares if len(share[1]))
        return _Committees([cache.committee(code, choices[at], rows) for cache, at, code in shares])

    def test_scores(self, choices: Ints) -> Scores:
        assert self.problem.test is not None
        each = self._of_each(choices, lambda cache, *its: cache.scores(*its, on_test=True))
        return _copied(side_by_side(each, len(self.problem.test[0])))

    def _training_scores(self, choices: Ints, held_out: bool) -> Scores:
        """Held-out scores are in-sample too, if some class lies within one fold."""
        n_rows = len(self.problem.labels)
        check_room(SCORE_BYTES * self.code.width * n_rows, "The scores of the training rows")
        if held_out and (self.problem.lone_folds < 0).all():
            each = self._of_each(choices, FitCache.held_out)
        else:
            each = self._of_each(choices, lambda cache, *its: cache.scores(*its, on_test=False))
        return _copied(side_by_side(each, n_rows))

    def fitted_decoder(self, training: ScoredTraining) -> FittedDecoder:
        return FittedDecoder(self.method.reduction, training, self.method.ties, self.problem.seed)

    def decoder(self, choices: Ints) -> FittedDecoder:
        training = self._training.scored(
            self.code,
            lambda held_out: self._training_scores(choices, held_out),
            slice(None),
            on_margins=self.on_margins,
            refit=lambda rows: self.committee(choices, rows),
        )
        decoder = self.fitted_decoder(training)
        training.detach()
        return decoder

    def trial_training(self, rows: Ints | slice, held_out: Scores) -> ScoredTraining:
        """Return what a decoder learns from in a search: some rows, and their held-out scores."""
        return self._training.scored(
            self.code,
            lambda _: Scores(*(part[rows].astype(np.float64) for part in held_out)),
            rows,
            on_margins=self.on_margins,
        )


def _copied(scores: Scores) -> Scores:
    """A decoder may write to its scores, and must not spoil the memo's."""
    return Scores(*(part.copy(order="K") for part in scores))
