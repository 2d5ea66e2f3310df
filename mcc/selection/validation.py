"""One learner's search on one training set: every fit is made once, for whichever method asks."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from mcc.common.arrays import Bools, Floats, Ints
from mcc.common.errors import InputError
from mcc.common.limits import block_bytes
from mcc.learners.base import Query, Scores, Trainer
from mcc.learners.batch import Batch
from mcc.learners.calibration import Calibrators, calibrated, fit_calibrators
from mcc.learners.code import Code
from mcc.learners.learner import Learner
from mcc.learners.problem import Problem
from mcc.learners.search import own_outputs, report_failure, search_outputs
from mcc.selection.committee import as_scores
from mcc.selection.criterion import Criterion
from mcc.selection.resources import Resources

_SMALL_GRID = 2**21
"""Up to this many scores, all rows are scored even where a subproblem's own would do, since
another method may want them."""


class Grid(NamedTuple):
    """The outputs of some subproblems under each candidate of a stage, for all rows."""

    outputs: Floats
    """(subproblems, candidates, outputs, rows)."""
    calibrators: Calibrators | None
    is_binary: bool

    def scores(self, places: Ints) -> Scores:
        """Return (columns, trials, rows) scores, given (subproblems, trials) candidates."""
        chosen = np.arange(len(places))[:, None], places
        calibrators = None if self.calibrators is None else self.calibrators[chosen]
        return as_scores(self.outputs[chosen], calibrators, self.is_binary)

    def failed(self, places: Ints) -> Bools:
        firsts = self.outputs[np.arange(len(places))[:, None], places, 0, 0]
        return np.isnan(firsts.sum(axis=0))


class Validator:
    """Scores candidates on the inner folds or, for an oracle, on the test rows."""

    def __init__(self, learner: Learner, problem: Problem, resources: Resources) -> None:
        self.learner, self.problem = learner, problem
        self.memo, self.threads, self.prefixes = resources

    @property
    def trainer(self) -> Trainer:
        bind = partial(self.learner.bind, self.problem, self.threads)
        return self.memo.shared(f"{self.learner.key}/trainer", bind)

    @cached_property
    def test_query(self) -> Query:
        assert self.problem.test is not None
        return self.memo.shared("test query", partial(Query, self.problem.test[0]))

    def batch(self, code: Code) -> Batch:
        problem = self.problem
        return Batch(code, problem.labels, (problem.seed, self.learner.seed), problem.classes)

    def calibrator(self, code: Code) -> str | None:
        return self.learner.calibrator if code.is_binary else None

    def key(self, *parts: object) -> str:
        return "/".join(map(str, (self.learner.key, *parts)))

    def _search(self, code: Code, stage: range, oracle: bool, own: bool = False) -> Floats:
        """Return `search_outputs`, with NaN for the candidates that are refused."""
        valid = []
        for place, choice in enumerate(stage):
            try:
                self.learner.check(self.learner.space.candidates[choice])
                valid.append(place)
            except InputError as error:
                report_failure(self.learner.space.candidates[choice], error)
        if not valid:
            raise InputError("Every candidate of the search failed. Correct the search's values.")
        candidates = [self.learner.params_of(stage[place]) for place in valid]
        rows = self.test_query if oracle else self.problem.folds
        found = search_outputs(self.trainer, self.batch(code), candidates, rows, own, self.threads)
        if len(valid) == len(stage):
            return found
        outputs = np.full((*found.shape[:-3], len(stage), *found.shape[-2:]), np.nan, found.dtype)
        outputs[..., valid, :, :] = found
        return outputs

    def _outputs(self, code: Code, stage: range, oracle: bool) -> Floats:
        def compute(columns: Ints) -> Floats:
            return self._search(code.take(columns), stage, oracle)

        return self.memo.recall(self.key("grid", oracle, stage, code.is_binary), code.ids, compute)

    def _own_outputs(self, code: Code, stage: range) -> Iterator[tuple[Batch, Floats]]:
        """Yield blocks of subproblems, with held-out (candidates, outputs, members' rows)."""
        batch = self.batch(code).on_rows(self.problem.folds.tested)
        key = self.key("grid", False, stage, code.is_binary)
        is_small = len(code) * len(stage) * len(batch.classes) <= _SMALL_GRID
        has_grid = is_small or not code.is_binary or not self.memo.lacks(key, code.ids).any()
        for its in map(batch.take, batch.blocks(48 * len(stage) * batch.sizes, block_bytes())):
            if has_grid:
                yield its, own_outputs(self._outputs(its.code, stage, False), its)
            else:
                yield its, self._search(its.code, stage, False, own=True)

    def calibrators(
        self, code: Code, stage: range, own: Floats | None = None
    ) -> Calibrators | None:
        """Return one for each subproblem and candidate, from `own` outputs if those are at hand."""
        if not (method := self.calibrator(code)):
            return None

        def compute(columns: Ints) -> Calibrators:
            blocks = self._own_outputs(code.take(columns), stage)
            if own is not None:
                blocks = iter([(self.batch(code).on_rows(self.problem.folds.tested), own)])
            weights = self.trainer.weights[self.problem.folds.tested]
            fitted = [fit_calibrators(method, f[:, 0], its.members, weights) for its, f in blocks]
            return np.concatenate(fitted) if own is None else fitted[0][columns]

        return self.memo.recall(self.key("calibrators", stage), code.ids, compute)

    def grid(self, code: Code, stage: range, oracle: bool) -> Grid:
        outputs = self._outputs(code, stage, oracle)
        return Grid(outputs, self.calibrators(code, stage), code.is_binary)

    def _blocks_of_curves(
        self, code: Code, stage: range, criterion: Criterion, oracle: bool
    ) -> Iterator[Floats]:
        if oracle:
            assert self.problem.test is not None
            batch = Batch(code, self.problem.test[1])
            blocks = iter([(batch, own_outputs(self._outputs(code, stage, True), batch))])
        else:
            blocks = self._own_outputs(code, stage)
        for its, outputs in blocks:
            members, p = its.members, outputs[:, -1]
            calibrators = self.calibrators(its.code, stage, None if oracle else outputs)
            if calibrators is not None:
                starts = np.arange(len(stage))[:, None] * p.shape[1] + members.bounds[:-1]
                by_candidate, bounds = calibrators.swapaxes(0, 1), np.append(starts, p.size)
                p = calibrated(outputs[:, 0], by_candidate, bounds)
            elif outputs.shape[1] == 1:
                p = calibrated(p, None)
            folds = 0 * members.rows if oracle else self.problem.folds.numbers[members.rows]
            failed = np.isnan(outputs[:, 0])
            yield criterion.curves(its, p if code.is_binary else outputs.mT, folds, failed)

    def curves(self, code: Code, stage: range, criterion: Criterion, oracle: bool) -> Floats:
        """Return each subproblem's own (2, candidates) curve."""

        def compute(columns: Ints) -> Floats:
            blocks = self._blocks_of_curves(code.take(columns), stage, criterion, oracle)
            return np.concatenate(list(blocks))

        key = self.key(
            "curves", oracle, stage, code.is_binary, self.calibrator(code), criterion.name
        )
        return self.memo.recall(key, code.ids, compute, lasting=True)
