"""One run, as a worker does it: one learner on one split, under several methods."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from mcc.common.arrays import Ints
from mcc.common.errors import InputError
from mcc.config.methods import MethodSpec
from mcc.config.user_code import UserCode
from mcc.data.features import Features
from mcc.data.folds import Splitter
from mcc.experiment.reductions.stored_memo import pack, unpack
from mcc.experiment.study import Failure, Finished
from mcc.learners.base import Query, for_all_classes
from mcc.learners.batch import LEFT_OUT
from mcc.learners.problem import Problem
from mcc.reductions.checks import try_out
from mcc.results.record import CURVE_POINT, Outcome, Record, timing
from mcc.selection.clock import CLOCK
from mcc.selection.fitting import Tuning, fit_method
from mcc.selection.method import Method
from mcc.selection.prefixes import Prefixes
from mcc.selection.resources import Resources
from mcc.selection.strategies import MULTICLASS

_MOST_NAMES_LISTED = 50_000
"""Past this many subproblems times classes, a record counts the choices and does not list them."""

_WARM: set[str] = set()


def _as_json(value: Any) -> Any:
    return json.loads(json.dumps(value, default=repr))


def _search_details(tuning: Tuning, classes: Sequence[str]) -> tuple[dict, dict]:
    """Return a search's `info` and `arrays`, as `Outcome` describes them."""
    selected, space = tuning.selected, tuning.candidates[0][1]
    is_listed = len(tuning.code) * len(classes) <= _MOST_NAMES_LISTED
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
        "subproblems": tuning.describe(classes) if is_listed else tuning.tally(),
        "candidates": candidates,
        "validation": selected.validation,
        "search": selected.how,
    }
    return _as_json(info), {"curves": np.concatenate(pieces)}


def _warm_up(key: str, method: Method, problem: Problem) -> None:
    """Call a user's reduction once in each process before it is timed. That fits no model."""
    if key not in _WARM:
        _WARM.add(key)
        with suppress(Exception):  # If it matters, the fit reports it.
            try_out(method.reduction, problem)


@dataclass(frozen=True)
class ReductionsTask:
    """One run's rows, and the methods to fit to them, by their keys."""

    methods: dict[str, MethodSpec]
    seed: int
    train: Features
    labels: Ints
    """Places in `record.classes`, some of which the training rows may lack."""
    splitter: Splitter
    test: Features
    record: Record
    n_estimators: int
    """The size of the learner's ensemble, if runs of other sizes may share its fits; else 0."""

    def _problem(self, present: Ints) -> Problem:
        if len(present) < 2:
            raise InputError("The training rows hold one class. Use more rows or more groups.")
        compact = np.full(len(self.record.classes), LEFT_OUT)
        compact[present] = np.arange(len(present))
        return Problem(
            self.train, compact[self.labels], self.seed, self.splitter,
            classes=[self.record.classes[label] for label in present],
            test=(self.test, compact[self.record.labels]),
        )  # fmt: skip

    def _outcome(self, method: Method, problem: Problem, resources: Resources) -> Outcome:
        assert problem.classes
        seconds, present = resources.memo.ledger.stopwatch(), np.unique(self.labels)
        model, tuning = fit_method(method, problem, resources)
        model = for_all_classes(model, present, len(self.record.classes))
        with CLOCK.predicting():
            probabilities = model.probabilities(Query(self.test))
        info: dict[str, Any] = timing(*seconds())
        info["binary_models"] = len(np.unique(tuning.code.ids)) if tuning.code.is_binary else 0
        outcome = Outcome(probabilities.argmax(axis=1), probabilities, info)
        if tuning.reduction_scores:
            names = "reduction_params", "reduction_scores"
            info |= _as_json({name: getattr(tuning, name) for name in names})
            info["validation"] = float(tuning.selected.validation or 0)
        if tuning.selected.choices.any():
            details, outcome.arrays = _search_details(tuning, problem.classes)
            outcome.info |= details
        return outcome

    def __call__(self, threads: int, code: UserCode, prefixes: Prefixes | None = None) -> Finished:
        record, problem, errors = self.record, self._problem(np.unique(self.labels)), {}
        resources = Resources(unpack(record.memo, record.memo_scores), threads, prefixes)
        for key, spec in self.methods.items():
            try:
                method = spec.build(code)
                _warm_up(key, method, problem)
                with CLOCK.without_warm_up():
                    record.outcomes[key] = self._outcome(method, problem, resources)
            except Exception as error:
                errors[key] = Failure.of(error)
        record.memo, record.memo_scores = pack(resources.memo)
        return Finished(record, errors)


def run_family(tasks: Sequence[ReductionsTask], threads: int, code: UserCode) -> list[Finished]:
    """Do runs that differ only in `n_estimators`, with one fit of the largest ensemble."""
    prefixes = Prefixes([task.n_estimators for task in tasks])
    return [task(threads, code, prefixes) for task in tasks]
