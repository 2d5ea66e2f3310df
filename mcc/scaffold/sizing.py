"""The methods and repeats of a first study, cut until it takes a few minutes."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import joblib
import numpy as np

from mcc.common.errors import InputError, Notice, notice
from mcc.data.dataset import Dataset
from mcc.data.features import Features
from mcc.data.folds import DEFAULT_FOLDS
from mcc.data.prepare import fit_schema
from mcc.data.spec import Prepare, Splits
from mcc.data.split import draw_split, n_splits
from mcc.experiment.reductions.workload import workload
from mcc.learners.learner import Learner
from mcc.learners.problem import Problem
from mcc.learners.registry import trainer_of
from mcc.predictor.predictor import Predictor
from mcc.reductions.checks import checked_code
from mcc.reductions.registry import make_reduction
from mcc.reductions.training import Training
from mcc.selection.method import Method

REDUCTIONS = ("multi", "ova", "vpc", "wlw", "ppc")
FULL_REPEATS, _FEWER_REPEATS = 10, (5, 3, 2)
_CPU_SECONDS = 240
_MOST_OF_ONE = 1 / 8
"""The share of the time that one method may take, unless it is a strong one."""
_STRONG = (("forest", "multi"), ("boosting", "multi"), ("auto", "multi"))
"""One of these wins on most tables."""
_GRACE = 2
"""The forest and boosting stay until they would take this many times the study's time."""
_TRIAL_ROWS = (20_000, 10_000, 5000, 2000, 1000, 500)
_FINALISTS, _SLOWER_FINALIST = 3, 5
_SCHEMA_ROWS = 5000
_MANY_CLASSES = 20
_MANY_COLUMNS = 100

_Name = tuple[str, str]
"""A learner and a reduction."""

LEARNERS: dict[str, dict[str, Any]] = {
    "tree": {"kind": "c45"},
    "knn": {"kind": "knn"},
    "forest": {"kind": "forest"},
    "boosting": {"kind": "boosting"},
    "svm": {"kind": "svm", "calibration": "as-needed"},
    "logistic": {"kind": "logistic"},
    "linear-svm": {
        "kind": "svm",
        "params": {"kernel": "linear"},
        "calibration": "as-needed",
    },
    "auto": {"kind": "auto"},
}
"""The entries that a first config may have."""
_LINEAR = ("logistic", "linear-svm")


@dataclass(frozen=True)
class Size:
    """What a first study runs, and what it leaves out to save time."""

    kept: dict[str, tuple[str, ...]]
    """Each learner's reductions."""
    cut: dict[str, tuple[str, ...]]
    repeats: int
    trial_rows: int | None
    """The size of the sample on which the methods were chosen, if they were."""
    cpu_seconds: float


def size_study(datasets: Sequence[Dataset], is_balanced: bool) -> Size:
    """Fit prepared data sets into the time, by fewer repeats and then fewer methods.

    Where that would leave no strong method, a trial on a sample picks the few to run.
    """
    is_wide = any(
        len(each.y.cat.categories) >= _MANY_CLASSES or each.X.shape[1] >= _MANY_COLUMNS
        for each in datasets
    )
    names = [name for name in LEARNERS if is_wide or name not in _LINEAR]
    offered = [(name, reduction) for name in names for reduction in _reductions_of(name)]
    costs, trial_rows = _Costs(datasets, None), None
    strong_fits = (n for n in _FEWER_REPEATS if costs.seconds(_STRONG, n) <= _CPU_SECONDS * 2 / 3)
    repeats = next(strong_fits, _FEWER_REPEATS[-1])
    kept = costs.affordable(offered, repeats, _CPU_SECONDS)
    if len(kept) < 2 or not set(kept) & set(_STRONG):
        kept, trial_rows = _finalists(datasets, offered, costs, is_balanced)
    elif costs.seconds(kept, FULL_REPEATS) <= max(_CPU_SECONDS, costs.seconds(kept, repeats)):
        repeats = FULL_REPEATS
    kept, cut = ([each for each in offered if (each in kept) == flag] for flag in (True, False))
    return Size(
        _by_learner(kept), _by_learner(cut), repeats, trial_rows, costs.seconds(kept, repeats)
    )


def _reductions_of(name: str) -> tuple[str, ...]:
    if name == "auto":
        return ("multi",)
    is_multiclass = trainer_of(LEARNERS[name]["kind"]).multiclass
    return tuple(each for each in REDUCTIONS if is_multiclass or each != "multi")


def _by_learner(methods: Sequence[_Name]) -> dict[str, tuple[str, ...]]:
    return {name: tuple(r for n, r in methods if n == name) for name, _ in methods}


def _method(name: str, reduction: str, is_balanced: bool = False) -> Method:
    settings = dict(LEARNERS[name])
    trainer = trainer_of(settings.pop("kind"))
    learner = Learner(trainer=trainer, balanced=is_balanced, **settings)
    return Method(learner, make_reduction(reduction, {}))


class _Estimator:
    """Estimates the time of methods on one data set, as `--dry-run` would."""

    def __init__(self, dataset: Dataset, max_rows: int | None) -> None:
        self.dataset = dataset
        self.split = train, _ = draw_split(dataset, Prepare(max_rows=max_rows), Splits(), 0, seed=0)
        self.schema = fit_schema(dataset, Prepare(), train[:: 1 + len(train) // _SCHEMA_ROWS])
        labels = np.unique(dataset.labels[train], return_inverse=True)[1]
        training = Training.of(Problem(Features.numeric(np.zeros((len(train), 1))), labels, 0))
        self._counts = training.counts
        self._codes = {
            name: checked_code(make_reduction(name, {}), training) for name in REDUCTIONS
        }
        self.seconds = cache(self._seconds)

    def _seconds(self, name: str, reductions: tuple[str, ...]) -> float:
        """Return the time of one split, which is endless if the memory would not do."""
        methods = [(_method(name, each), self._codes[each]) for each in reductions]
        n_values, trainer = self.schema.n_values, methods[0][0].learner.trainer
        width = len(n_values) if trainer.reads_nominal else int(np.maximum(n_values, 1).sum())
        try:
            return workload(
                methods, self._counts, width, len(self.split.test), DEFAULT_FOLDS
            ).seconds
        except InputError:
            return math.inf


class _Costs:
    """The estimated CPU time of methods over all data sets."""

    def __init__(self, datasets: Sequence[Dataset], max_rows: int | None) -> None:
        self.sets = [_Estimator(each, max_rows) for each in datasets]
        self._n_splits = cache(lambda n: [n_splits(each, Splits(repeats=n)) for each in datasets])

    def seconds(self, methods: Sequence[_Name], repeats: int) -> float:
        return sum(
            count * each.seconds(*its)
            for its in _by_learner(methods).items()
            for each, count in zip(self.sets, self._n_splits(repeats), strict=True)
        )

    def affordable(self, offered: list[_Name], repeats: int, budget: float) -> list[_Name]:
        """Take the strong methods first, and then the quickest, of which none takes long."""
        kept: list[_Name] = []
        for method in _STRONG:
            grace = 1 if method[0] == "auto" else _GRACE
            if self.seconds([*kept, method], repeats) <= grace * budget:
                kept.append(method)
        limit = max(budget, self.seconds(kept, repeats) + budget * _MOST_OF_ONE)
        for method in sorted(offered, key=lambda each: self.seconds([each], repeats)):
            is_quick = self.seconds([method], repeats) <= budget * _MOST_OF_ONE
            if method not in kept and is_quick and self.seconds([*kept, method], repeats) <= limit:
                kept.append(method)
        return kept


def _finalists(
    datasets: Sequence[Dataset], offered: list[_Name], costs: _Costs, is_balanced: bool
) -> tuple[list[_Name], int]:
    """Try the methods that could run on all rows on a sample. Return the best, and its size."""
    by_time = sorted(offered, key=lambda each: costs.seconds([each], 1))
    longest = _SLOWER_FINALIST * min(costs.seconds([each], 1) for each in _STRONG)
    entrants = by_time[:2] + [m for m in by_time[2:] if costs.seconds([m], 1) < longest]
    for max_rows in _TRIAL_ROWS:
        trial = _Costs(datasets, max_rows)
        if trial.seconds(entrants, 1) <= _CPU_SECONDS / 4:
            break
    notice(f"All rows would take long, so {len(entrants)} methods are tried on {max_rows:,} first.")
    scores = {
        name: sum(_trial_score(each, name, is_balanced) for each in trial.sets) for name in entrants
    }
    return sorted(entrants, key=lambda name: -scores[name])[:_FINALISTS], max_rows


def _trial_score(sample: _Estimator, name: _Name, is_balanced: bool) -> float:
    train, test = (sample.dataset.take(rows) for rows in sample.split)
    classes, labels = np.unique(train.labels, return_inverse=True)
    schema = replace(sample.schema, classes=classes.tolist())
    with warnings.catch_warnings(action="ignore", category=Notice):
        predictor, _ = Predictor.fit(
            _method(*name, is_balanced), schema, train.X, labels, train.splitter(DEFAULT_FOLDS),
            seed=0, threads=joblib.cpu_count(),
        )  # fmt: skip
    is_right = classes[predictor.probabilities(test.X).argmax(axis=1)] == test.labels
    weights = 1 / np.bincount(test.labels)[test.labels] if is_balanced else None
    return float(np.average(is_right, weights=weights))
