"""One learner's final models on one training set, and their scores, each made once."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from mcc.common.arrays import Bools, Floats, Ints
from mcc.common.identity import digest
from mcc.common.limits import block_bytes
from mcc.common.threads import map_in_threads
from mcc.learners.base import Models, Query, Scores
from mcc.learners.batch import Batch
from mcc.learners.calibration import Calibrators, fit_calibrators
from mcc.learners.code import Code
from mcc.learners.search import work_blocks
from mcc.selection.clock import CLOCK
from mcc.selection.committee import Committee, Part, as_scores, gathered
from mcc.selection.validation import Validator

Result = TypeVar("Result")

_ODD = np.int64(0x2545F4914F6CDD1D)


def grouped(values: Ints) -> Iterator[tuple[int, Ints]]:
    """Yield each distinct value, with the places that hold it."""
    for value in np.flatnonzero(np.bincount(values)).tolist():
        yield value, np.flatnonzero(values == value)


def _model_ids(code: Code, choices: Ints) -> Ints:
    return code.ids + _ODD * choices


def _in_order(pieces: list[tuple[Ints, Floats]]) -> Floats:
    """Join values that were computed for some columns each."""
    if len(pieces) == 1:
        return pieces[0][1]
    columns, values = (np.concatenate(each) for each in zip(*pieces, strict=True))
    return values[np.argsort(columns)]


class FitCache(Validator):
    """Fits each subproblem of a code with its own choice of settings, calibrates and scores it."""

    def _each_block(
        self, batch: Batch, choices: Ints, use: Callable[[Models], Result], is_test: bool = False
    ) -> list[tuple[Ints, Result]]:
        """Fit block by block. Models that `use` does not return are dropped at once.

        If it scores the test rows, that `is_test` time counts as predicting.
        """
        trainer = self.trainer
        jobs = [
            (columns[block], params)
            for choice, columns in grouped(choices)
            for params in [self.learner.params_of(choice)]
            for block in work_blocks(trainer, batch.take(columns), params, self.threads)
        ]

        def fit(job: tuple) -> tuple[Ints, Result]:
            models = trainer.fit_batch(batch.take(job[0]), job[1])
            with CLOCK.predicting(min(self.threads, len(jobs)) == 1) if is_test else nullcontext():
                return job[0], use(models)

        return map_in_threads(fit, jobs, self.threads)

    def _fitted_outputs(self, code: Code, choices: Ints, query: Query) -> Floats:
        batch, is_test = self.batch(code), bool(self.problem.test) and query is self.test_query
        return _in_order(self._each_block(batch, choices, lambda m: m.outputs(query), is_test))

    def _prefix_outputs(self, code: Code, choices: Ints) -> Floats:
        """Like `_fitted_outputs` for the test rows, but from the largest ensemble of a family."""
        prefixes, query, largest = self.prefixes, self.test_query, copy(self)
        assert prefixes
        params = {**self.learner.params, "n_estimators": max(prefixes.sizes)}
        largest.learner = replace(self.learner, params=params)

        def fit(columns: Ints) -> Floats:
            batch, its = self.batch(code.take(columns)), choices[columns]
            score = partial(prefixes.outputs, query=query)
            return _in_order(largest._each_block(batch, its, score, is_test=True))

        size = self.learner.settings.n_estimators
        return prefixes.recall(self.key(code.is_binary), code.ids, fit, size, self.memo.ledger)

    def _cannot_be_held_out(self, code: Code) -> Bools:
        """Say which subproblems have a side that some fold never trains on, or that none tests."""
        found = np.zeros(len(code), bool)
        for counts in self.problem.partial_views:
            used, positive = code.n_rows(counts)
            found |= (positive == 0) | (positive == used) if code.is_binary else True
        return found

    def _in_sample_calibrators(self, code: Code, choices: Ints) -> Calibrators:
        batch, query, pieces = self.batch(code), Query(self.problem.features), []
        for columns in batch.blocks(np.full(len(code), 32 * len(query.features)), block_bytes()):
            members = batch.take(columns).members
            outputs = self._fitted_outputs(code.take(columns), choices[columns], query)
            scores, weights = outputs[members.owners, 0, members.rows], self.trainer.weights
            pieces.append(
                fit_calibrators(str(self.calibrator(code)), scores[None], members, weights)
            )
        return np.concatenate(pieces)[:, 0]

    def _chosen_calibrators(self, code: Code, choices: Ints) -> Calibrators | None:
        if not self.calibrator(code):
            return None
        in_sample = self._cannot_be_held_out(code)
        columns: Ints = np.flatnonzero(in_sample)
        pieces: list[tuple[Ints, Calibrators]] = []
        if len(columns):
            pieces.append(
                (columns, self._in_sample_calibrators(code.take(columns), choices[columns]))
            )
        for stage, columns in self.by_stage(choices, ~in_sample):
            table = self.calibrators(code.take(columns), stage)
            assert table is not None
            pieces.append((columns, table[np.arange(len(columns)), choices[columns] - stage.start]))
        return _in_order(pieces)

    def by_stage(self, choices: Ints, wanted: Bools | bool = True) -> Iterator[tuple[range, Ints]]:
        """Yield the stages that the `wanted` choices belong to, each with its columns."""
        for stage in dict.fromkeys(map(self.learner.space.stage_of, np.unique(choices).tolist())):
            columns = np.flatnonzero((stage.start <= choices) & (choices < stage.stop) & wanted)
            if len(columns):
                yield stage, columns

    def committee(self, code: Code, choices: Ints, rows: Ints | None = None) -> Committee:
        """Fit each subproblem; to only some `rows`, without calibration."""
        copies = None
        if code.has_repeats:
            ids = _model_ids(code, choices)
            _, firsts, places = np.unique(ids, return_index=True, return_inverse=True)
            distinct = np.sort(firsts)
            code, choices = code.take(distinct), choices[distinct]
            copies = np.searchsorted(distinct, firsts[places])
        batch, table = self.batch(code), None
        if rows is None:
            table = self._chosen_calibrators(code, choices)
        else:
            batch = batch.without(~np.isin(np.arange(len(batch.classes)), rows))

        def fit(*_: object) -> Any:
            return np.fromiter([self._each_block(batch, choices, lambda models: models)], object)

        if rows is None and self.problem.test:  # A run's other methods may want the same models.
            key = self.key("models", digest(_model_ids(code, choices)))
            (blocks,) = self.memo.recall(key, np.zeros(1, np.int64), fit)
        else:
            (blocks,) = fit()
        parts = [Part(at, models, None if table is None else table[at]) for at, models in blocks]
        return Committee(parts, code.is_binary, copies)

    def scores(self, code: Code, choices: Ints, on_test: bool) -> Scores:
        """Return (columns, rows) scores of the test or the training rows, and keep no model."""
        query = self.test_query if on_test else Query(self.problem.features)
        ids, key = _model_ids(code, choices), self.key("scores", on_test, code.is_binary)

        def fit(columns: Ints) -> Floats:
            if on_test and self.prefixes and not self.learner.key:  # Not a rest learner.
                return self._prefix_outputs(code.take(columns), choices[columns])
            return self._fitted_outputs(code.take(columns), choices[columns], query)

        def calibrate(columns: Ints) -> Floats:
            outputs = self.memo.recall(key, ids[columns], lambda missing: fit(columns[missing]))
            table = self._chosen_calibrators(code.take(columns), choices[columns])
            return np.stack(as_scores(outputs, table, True), axis=1)

        if self.calibrator(code):
            outputs = self.memo.recall(f"{key}/calibrated", ids, calibrate, lasting=on_test)
        else:
            outputs = self.memo.recall(key, ids, fit, lasting=on_test)
        return as_scores(outputs, None, code.is_binary)

    def held_out(self, code: Code, choices: Ints) -> Scores:
        """Return (columns, `folds.tested`) scores, each from its own fold's model."""
        parts = []
        for stage, columns in self.by_stage(choices):
            places = choices[columns, None] - stage.start
            scores = self.grid(code.take(columns), stage, oracle=False).scores(places)
            parts.append((columns, Scores(*(each[:, 0].astype(np.float64) for each in scores))))
        return gathered(parts, len(self.problem.folds.tested))

    def training_scores(self, code: Code, choices: Ints, held_out: bool) -> Scores:
        """Return (columns, training rows) scores. Those that cannot be held out are in sample."""
        if not held_out:
            return self.scores(code, choices, on_test=False)
        folds, in_sample = self.problem.folds, self._cannot_be_held_out(code)
        if folds.is_partition and not in_sample.any():
            return self.held_out(code, choices)
        scores = np.array(self.scores(code, choices, on_test=False))
        if len(columns := np.flatnonzero(~in_sample)):
            rows, starts, times = np.unique(folds.tested, return_index=True, return_counts=True)
            each = np.array(self.held_out(code.take(columns), choices[columns]))
            scores[:, columns[:, None], rows] = np.add.reduceat(each, starts, axis=2) / times
        return Scores(*scores)
