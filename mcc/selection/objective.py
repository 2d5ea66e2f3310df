"""What a search maximises: a metric on held-out rows or, for an oracle, on the test rows."""

from functools import cached_property

import numpy as np

from mcc.common.arrays import Bools, Floats, Ints
from mcc.common.errors import InputError
from mcc.learners.base import Scores
from mcc.learners.batch import LEFT_OUT
from mcc.reductions.decoding import FittedDecoder
from mcc.selection.decomposition import Decomposition
from mcc.selection.validation import Grid

_BLOCK = 2**16
"""Trials are decoded in blocks of about this many scores, which stay in the cache."""


class Objective:
    """Scores a search's candidates, for each subproblem alone or through the decoder."""

    def __init__(
        self, parts: Decomposition, share: int, oracle: bool, rest: Ints | None = None
    ) -> None:
        """It tunes one of `parts.shares`. `rest` holds the settled choices of a second learner."""
        self._parts, self._oracle, self._rest = parts, oracle, rest
        self._cache, _, self._code = parts.shares[share]
        self.criterion, self.space = parts.method.criterion, self._cache.learner.space
        self.n_subproblems, problem = len(self._code), parts.problem
        self.is_of_a_run = problem.test is not None
        self._grids: dict[tuple[range, bool], Grid] = {}
        if not oracle:
            self._features, self._labels, self._folds = (
                problem.features,
                problem.labels,
                problem.folds,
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
        shape = len(self._parts.problem.labels), self._parts.code.width
        raw = np.linspace(-1, 1, shape[0])[:, None]
        made_up = Scores(np.broadcast_to(raw, shape), np.broadcast_to((1 + raw) / 2, shape))
        training = self._parts.trial_training(slice(None), made_up)
        decoder = self._parts.fitted_decoder(training)
        if not training.was_read:  # It may yet read them while it decodes.
            decoder(Scores(*(part[:1].copy() for part in made_up)), self._features.take(slice(1)))
        return None if training.was_read else decoder

    def _decode_alike(self, decoder: FittedDecoder, block: Scores) -> tuple[Ints, Floats]:
        """Decode (L, trials, rows) scores in one call."""
        _, n_trials, n_rows = block.raw.shape
        scores = Scores(*(part.reshape(len(part), -1).T for part in block))
        predicted, shares = decoder(scores, self._features)
        return predicted.reshape(n_trials, n_rows), shares.reshape(n_trials, n_rows, -1)

    def _decode_each(self, block: Scores, held_out: Scores) -> tuple[Ints, Floats]:
        """Fit the decoder anew for each trial and fold, never to the rows that it judges."""
        predicted = np.empty(block.raw.shape[1:], np.int64)
        shares = np.empty((*predicted.shape, self._code.n_classes))
        for fold in range(self._folds.max() + 1):
            rows = np.flatnonzero(self._folds == fold)
            others = slice(None) if self._oracle else np.flatnonzero(self._folds != fold)
            features = self._features.take(rows)
            for at in range(len(predicted)):
                known = Scores(*(part[:, at].T for part in held_out))
                decoder = self._parts.fitted_decoder(self._parts.trial_training(others, known))
                scores = Scores(*(part[:, at, rows].T for part in block))
                predicted[at, rows], shares[at, rows] = decoder(scores, features)
        return predicted, shares

    def overall(self, stage: range, trials: Ints) -> Floats:
        """Return the multiclass curve over trials: (subproblems, trials) places in a stage."""
        step = max(_BLOCK // (self._parts.code.width * len(self._labels)), 1)
        known, curves = np.flatnonzero(self._labels != LEFT_OUT), []
        for start in range(0, trials.shape[1], step):
            places = trials[:, start : start + step]
            block, failed = self._scores(stage, places, self._oracle)
            if self._fixed_decoder:
                predicted, shares = self._decode_alike(self._fixed_decoder, block)
            else:
                held_out = self._scores(stage, places, False)[0] if self._oracle else block
                predicted, shares = self._decode_each(block, held_out)
            if len(known) < len(self._labels):
                predicted, shares = predicted[:, known], shares[:, known]
            labels, folds = self._labels[known], self._folds[known]
            curves.append(self.criterion.curve(labels, predicted, shares, folds, failed))
        return np.hstack(curves)
