"""The methods, repeats and rows of a first study, cut until it takes a few minutes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from mcc.common.errors import InputError
from mcc.data.dataset import Dataset, is_nominal
from mcc.data.features import Features
from mcc.data.spec import Prepare, Splits
from mcc.data.split import draw_split, n_splits
from mcc.experiment.reductions.workload import workload
from mcc.learners.learner import Learner
from mcc.learners.problem import Problem
from mcc.learners.registry import trainer_of
from mcc.reductions.checks import checked_code
from mcc.reductions.registry import make_reduction
from mcc.reductions.training import Training
from mcc.selection.method import Method

REDUCTIONS = ("multi", "ova", "vpc", "wlw", "ppc")
FULL_REPEATS, _FEW_REPEATS = 10, 5
_CPU_SECONDS = 240
_ROW_CAPS = (2000, 1000, 500)
_MANY_CLASSES = 20
_MANY_COLUMNS = 100
_INNER_FOLDS = 5

LEARNERS: dict[str, dict[str, Any]] = {
    "tree": {"kind": "c45"},
    "knn": {"kind": "knn"},
    "forest": {"kind": "forest"},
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
    max_rows: list[int | None]
    """For each data set, unless it is used whole."""
    cpu_seconds: float


def size_study(datasets: Sequence[Dataset]) -> Size:
    """Fit prepared data sets into the time: by fewer repeats, then methods, and at last rows."""
    is_wide = any(
        len(each.y.cat.categories) >= _MANY_CLASSES or each.X.shape[1] >= _MANY_COLUMNS
        for each in datasets
    )
    offered = {name: _reductions_of(name) for name in LEARNERS if is_wide or name not in _LINEAR}
    for row_cap in _ROW_CAPS:
        size = _sized([_Estimator(each, row_cap) for each in datasets], offered)
        if 2 * sum(map(len, size.kept.values())) >= sum(map(len, size.cut.values())):
            break
    return size


def _reductions_of(name: str) -> tuple[str, ...]:
    if name == "auto":
        return ("multi",)
    is_multiclass = trainer_of(LEARNERS[name]["kind"]).multiclass
    return tuple(each for each in REDUCTIONS if is_multiclass or each != "multi")


def _methods(name: str, reductions: Sequence[str]) -> list[Method]:
    settings = dict(LEARNERS[name])
    learner = Learner(trainer=trainer_of(settings.pop("kind")), **settings)
    return [Method(learner, make_reduction(each, {})) for each in reductions]


class _Estimator:
    """Estimates the time of methods on one data set, as `--dry-run` would."""

    def __init__(self, dataset: Dataset, row_cap: int) -> None:
        # The cap is for up to 100 classes; more of them need more rows.
        row_cap = max(row_cap, row_cap // 100 * len(dataset.y.cat.categories))
        self.max_rows = row_cap if len(dataset.y) > row_cap else None
        self._dataset = dataset
        train, test = draw_split(dataset, Prepare(max_rows=self.max_rows), Splits(), 0, seed=0)
        labels = np.unique(dataset.labels[train], return_inverse=True)[1]
        training = Training.of(Problem(Features.numeric(np.zeros((len(train), 1))), labels, 0))
        self._counts, self._n_test = training.counts, len(test)
        reductions = [make_reduction(name, {}) for name in REDUCTIONS]
        self._codes = {type(each): checked_code(each, training) for each in reductions}
        self._n_indicators = sum(
            len(column.cat.categories) if is_nominal(column) else 1
            for _, column in dataset.X.items()
        )

    def n_splits(self, repeats: int) -> int:
        return n_splits(self._dataset, Splits(repeats=repeats))

    def seconds(self, name: str, reductions: Sequence[str]) -> float:
        """Return the time of one split, which is endless if the memory would not do."""
        methods = [(each, self._codes[type(each.reduction)]) for each in _methods(name, reductions)]
        reads_nominal = all(method.learner.trainer.reads_nominal for method, _ in methods)
        width = self._dataset.X.shape[1] if reads_nominal else self._n_indicators
        try:
            return workload(methods, self._counts, width, self._n_test, _INNER_FOLDS).seconds
        except InputError:
            return math.inf


def _sized(sets: list[_Estimator], offered: dict[str, tuple[str, ...]]) -> Size:
    @cache
    def each_split(name: str, reductions: tuple[str, ...]) -> list[float]:
        return [each.seconds(name, reductions) for each in sets]

    def seconds(methods: Sequence[tuple[str, str]], repeats: int) -> float:
        counts = [each.n_splits(repeats) for each in sets]
        return sum(float(np.dot(counts, each_split(*its))) for its in by_learner(methods).items())

    def by_learner(methods: Sequence[tuple[str, str]]) -> dict[str, tuple[str, ...]]:
        found = {n: tuple(r for r in its if (n, r) in methods) for n, its in offered.items()}
        return {name: its for name, its in found.items() if its}

    methods = [(name, reduction) for name, its in offered.items() for reduction in its]
    methods.sort(key=lambda method: seconds([method], _FEW_REPEATS))
    kept = methods[:2]  # However slow, a comparison needs two.
    for method in methods[2:]:
        if seconds([*kept, method], _FEW_REPEATS) <= _CPU_SECONDS:
            kept.append(method)
    cut = [method for method in methods if method not in kept]
    is_cheap = seconds(kept, FULL_REPEATS) <= max(_CPU_SECONDS, seconds(kept, _FEW_REPEATS))
    repeats = FULL_REPEATS if is_cheap else _FEW_REPEATS
    max_rows = [each.max_rows for each in sets]
    return Size(by_learner(kept), by_learner(cut), repeats, max_rows, seconds(kept, repeats))
