"""One run, as a worker does it: one learner on one split, under several methods."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mcc.common.arrays import Ints
from mcc.common.errors import InputError
from mcc.config.methods import MethodSpec
from mcc.config.user_code import UserCode
from mcc.data.features import Features
from mcc.experiment.study import Finished
from mcc.experiment.workers.job import reason_for
from mcc.learners.batch import LEFT_OUT
from mcc.learners.problem import Problem
from mcc.results.record import CURVE_POINT, Outcome, Record
from mcc.selection.fitting import FittedMethod, fit_method
from mcc.selection.memo import Memo
from mcc.selection.method import Method
from mcc.selection.prefixes import Prefixes
from mcc.selection.strategies import MULTICLASS

_LEAST_SECONDS = 1e-6
"""The CPU clock of Windows is so coarse that a quick method can take no time at all."""

_MOST_NAMES_LISTED = 50_000
"""Past this many subproblems times classes, a record counts the choices and does not list them."""


def _as_json(value: Any) -> Any:
    return json.loads(json.dumps(value, default=repr))


def _search_details(fitted: FittedMethod, classes: Sequence[str]) -> tuple[dict, dict]:
    """Return a search's `info` and `arrays`, as `Outcome` describes them."""
    selected, space = fitted.selected, fitted.candidates[0][1]
    is_listed = len(fitted.code) * len(classes) <= _MOST_NAMES_LISTED
    offsets: dict[range, int] = {}
    candidates: list[Any] = []
    pieces = [np.empty(0, CURVE_POINT)]
    for subproblems, depth, stage, scores in selected.curves:
        if stage not in offsets:
            offsets[stage] = len(candidates)
            candidates += space[stage.start : stage.stop]
        if is_listed or subproblems[0] == MULTICLASS:
            points = np.empty(scores.shape, CURVE_POINT)
            points["subproblem"], points["stage"] = subproblems[:, None], depth
            points["candidate"], points["score"] = offsets[stage] + np.arange(len(stage)), scores
            pieces.append(points.ravel())
    info = {
        "subproblems": fitted.describe(classes) if is_listed else fitted.tally(),
        "candidates": candidates,
        "validation": selected.validation,
        "search": selected.how,
    }
    return _as_json(info), {"curves": np.concatenate(pieces)}


@dataclass(frozen=True)
class ReductionsTask:
    """One run's rows, and the methods to fit to them, by their keys."""

    methods: dict[str, MethodSpec]
    seed: int
    cv: int
    train: Features
    labels: Ints
    """Places in `record.classes`, some of which the training rows may lack."""
    groups: Ints | None
    test: Features
    record: Record
    n_estimators: int
    """Of a run that has a family; otherwise 0."""

    def _problem(self, present: Ints) -> Problem:
        if len(present) < 2:
            raise InputError("The training rows hold one class. Use more rows or more groups.")
        compact = np.full(len(self.record.classes), LEFT_OUT)
        compact[present] = np.arange(len(present))
        typical = self.train.typical_row()
        test = self.test.filled(typical), compact[self.record.labels]
        return Problem(
            self.train.filled(typical), compact[self.labels], self.seed, self.cv, self.groups,
            classes=[self.record.classes[label] for label in present], test=test,
        )  # fmt: skip

    def _outcome(self, method: Method, problem: Problem, memo: Memo, threads: int) -> Outcome:
        assert problem.test and problem.classes
        seconds, present = memo.stopwatch(), np.unique(self.labels)
        fitted = fit_method(method, problem, memo, threads)
        predicted, shares = fitted.predict(problem.test[0])
        probabilities = np.zeros((len(shares), len(self.record.classes)))
        probabilities[:, present] = shares
        info = {"seconds": max(seconds(), _LEAST_SECONDS)}
        outcome = Outcome(present[predicted], probabilities, info)
        if fitted.selected.choices.any():
            details, outcome.arrays = _search_details(fitted, problem.classes)
            outcome.info |= details
        return outcome

    def __call__(self, threads: int, code: UserCode, prefixes: Prefixes | None = None) -> Finished:
        record, problem, failures = self.record, self._problem(np.unique(self.labels)), {}
        memo = Memo.unpack(record.memo, record.memo_scores)
        memo.prefixes = prefixes
        for key, spec in self.methods.items():
            try:
                record.outcomes[key] = self._outcome(spec.build(code), problem, memo, threads)
            except Exception as error:
                failures[key] = reason_for(error)
        record.memo, record.memo_scores = memo.pack()
        return Finished(record, failures)


def run_family(tasks: Sequence[ReductionsTask], threads: int, code: UserCode) -> list[Finished]:
    """Do runs that differ only in `n_estimators`, with one fit of the largest ensemble."""
    prefixes = Prefixes([task.n_estimators for task in tasks])
    return [task(threads, code, prefixes) for task in tasks]
