"""What a search maximises: a metric on held-out rows or, for an oracle, on the test rows."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np

from mcc.common.arrays import Bools, Floats, Ints
from mcc.common.errors import InputError
from mcc.data.folds import Split
from mcc.learners.base import Scores
from mcc.learners.batch import LEFT_OUT
from mcc.reductions.decoding import FittedDecoder
from mcc.reductions.training import RowsWithheld
from mcc.selection.decomposition import Decomposition
from mcc.selection.validation import Grid

_BLOCK = 2**16
"""Trials are decoded in blocks of about this many scores, which stay in the cache."""

_Trials = Callable[[bool], tuple[Scores, Bools]]
"""Gives (L, trials, rows) scores, of the test rows if its argument is true, and which failed."""


class Objective:
    """Scores a search's candidates, for each subproblem alone or through the decoder."""

    def __init__(
        self, parts: Decomposition, share: int, oracle: bool, rest: Ints | None = None
    ) -> None:
        """Tune the learner at `parts.shares[share]`, given a rest learner's choices in `rest`."""
        self._parts, self._oracle, self._rest = parts, oracle, rest
        self._cache, _, self._code = parts.shares[share]
        self.space, problem = self._cache.learner.space, parts.problem
        self.n_subproblems = len(self._code)
        self.criterion = parts.method.criterion.for_classes(
            problem.classes or range(self._code.n_classes)
        )
        self.is_of_a_run = problem.test is not None
        self._grids: dict[tuple[range, bool], Grid] = {}
        if not any(len(train) for train, _ in problem.folds):
            raise InputError(
                "The training rows are all of one group, so a search has nothing to validate on. "
                "Use more groups, or no search."
            )
        if not oracle:
            self._features, self._labels, self._folds = (
                problem.features.take(problem.folds.tested),
                problem.labels[problem.folds.tested],
                problem.folds.numbers,
            )
        elif problem.test is None:
            raise InputError(
                "An oracle selection needs test rows, so it exists only in `mcc run`. "
                "Use shared or independent."
            )
        else:
            self._features, self._labels = problem.test
            self._folds = np.zeros(len(self._labels), np.int64)

    def of_subproblems(self, stage: range, columns: Ints | None = None) -> Floats:
        """Return the own curve of each subproblem, or of some, over a stage."""
        code = self._code if columns is None else self._code.take(columns)
        return self._cache.curves(code, stage, self.criterion, self._oracle)

    def _rest_scores(self, oracle: bool) -> Scores | None:
        if self._rest is None or not len(self._rest):
            return None
        cache, _, code = self._parts.shares[1]
        return cache.scores(code, self._rest, True) if oracle else cache.held_out(code, self._rest)

    def _scores(self, stage: range, places: Ints, oracle: bool) -> tuple[Scores, Bools]:
        """Return (L, trials, rows) scores, and which trials failed."""
        if (stage, oracle) not in self._grids:
            self._grids[stage, oracle] = self._cache.grid(self._code, stage, oracle)
        scores, failed = (
            self._grids[stage, oracle].scores(places),
            self._grids[stage, oracle].failed(places),
        )
        if rest := self._rest_scores(oracle):
            alike = (np.repeat(each[:, None], places.shape[1], axis=1) for each in rest)
            scores = Scores(*map(np.concatenate, zip(scores, alike, strict=True)))
        scores.raw[:, failed] = scores.probability[:, failed] = 0.5
        return scores, failed

    @cached_property
    def _fixed_decoder(self) -> FittedDecoder | None:
        """The decoder for all candidates and folds, unless it learns from the training rows."""
        try:
            return self._parts.fitted_decoder(self._parts.rowless_training())
        except RowsWithheld:
            return None

    def _decode_alike(self, decoder: FittedDecoder, block: Scores) -> tuple[Ints, Floats]:
        """Decode (L, trials, rows) scores in one call."""
        _, n_trials, n_rows = block.raw.shape
        scores = Scores(*(part.reshape(len(part), -1).T for part in block))
        predicted, shares = decoder(scores, self._features)
        return predicted.reshape(n_trials, n_rows), shares.reshape(n_trials, n_rows, -1)

    def _decode_each(self, block: Scores, held_out: Scores) -> tuple[Ints, Floats, Bools]:
        """Fit the decoder anew for each trial and fold, never to the rows that it judges.

        Also say which rows were judged: a first fold in time has no earlier predictions.
        """
        predicted = np.zeros(block.raw.shape[1:], np.int64)
        shares = np.zeros((*predicted.shape, self._code.n_classes))
        is_judged = np.zeros(len(self._labels), bool)
        pairs = [Split(np.arange(held_out.raw.shape[2]), np.arange(len(self._labels)))]
        for train, rows in pairs if self._oracle else self._parts.problem.folds.of_predictions():
            features, is_judged[rows] = self._features.take(rows), len(train) > 0
            for at in range(len(predicted) if len(train) else 0):
                known = Scores(*(part[:, at].T for part in held_out))
                decoder = self._parts.fitted_decoder(self._parts.trial_training(known, train))
                scores = Scores(*(part[:, at, rows].T for part in block))
                predicted[at, rows], shares[at, rows] = decoder(scores, features)
        if not is_judged.any():
            raise InputError(
                f"{self._parts.method.reduction.title} learns from held-out rows, so a "
                "search needs a fold that trains on rows which another tests. "
                "Use more folds, or shared-sub."
            )
        return predicted, shares, is_judged

    def _decode(self, block: Scores, scores: _Trials) -> tuple[Ints, Floats, Any]:
        if self._fixed_decoder:
            try:
                return *self._decode_alike(self._fixed_decoder, block), True
            except RowsWithheld:  # It asks for the rows only while it decodes.
                self._fixed_decoder = None
        return self._decode_each(block, scores(False)[0] if self._oracle else block)

    def _curve(self, scores: _Trials) -> Floats:
        block, failed = scores(self._oracle)
        predicted, shares, is_judged = self._decode(block, scores)
        known = np.flatnonzero((self._labels != LEFT_OUT) & is_judged)
        if len(known) < len(self._labels):
            predicted, shares = predicted[:, known], shares[:, known]
        labels, folds = self._labels[known], self._folds[known]
        return self.criterion.curve(labels, predicted, shares, folds, failed)

    def overall(self, stage: range, trials: Ints) -> Floats:
        """Return the multiclass curve over trials: (subproblems, trials) places in a stage."""
        step = max(_BLOCK // (self._parts.code.width * len(self._labels)), 1)
        blocks = (trials[:, start : start + step] for start in range(0, trials.shape[1], step))
        return np.hstack([self._curve(partial(self._scores, stage, each)) for each in blocks])

    def of_choices(self, choices: Ints) -> Floats:
        """Return the multiclass curve of one trial, given a choice for every column of the code."""

        def scores(oracle: bool) -> tuple[Scores, Bools]:
            found = (self._parts.test_scores if oracle else self._parts.held_out_scores)(choices)
            return Scores(*(each.T[:, None].copy() for each in found)), np.zeros(1, bool)

        return self._curve(scores)
