"""The members of AutoClassifier's pool."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from mcc.data.features import Features
from mcc.data.scaling import MOST_INDICATORS, OneHot
from mcc.learners.boosting.learner import rows_per_effective_row
from mcc.learners.learner import Learner
from mcc.learners.problem import Problem
from mcc.learners.registry import trainer_of
from mcc.learners.trees.extra import ExtraTreesTrainer

MOST_KERNEL_RIDGE_ROWS = 2500
MOST_SVM_ROWS = 6000
_FEW_ROWS = 1200
_WIDE = 300
_MOST_NUMBERS = 10**7
"""In the table, once its nominal columns are indicators."""


class Recipe(NamedTuple):
    """The members by name, and how they are weighed."""

    members: dict[str, Learner]
    enough_held_out_rows: float
    least_share: float
    """Of the pool's weight. A member with less is dropped."""


def _built_in(kind: str, **params: object) -> Learner:
    return Learner(trainer=trainer_of(kind), params=params)


def _n_indicators(features: Features) -> int:
    return int(features.n_values.clip(1, MOST_INDICATORS).sum())


def _gamma(features: Features) -> float:
    return 1 / (float(OneHot.fit(features, "numbers").transform(features).var(axis=0).sum()) or 1)


def _without_boosting(features: Features, n_classes: int) -> Iterator[tuple[str, Learner]]:
    n_rows, n_columns = features.values.shape
    yield "forest", _built_in("forest")
    n_tried = max(2, min(n_columns // 2 + 1, int(4 * n_columns**0.5)))
    if n_columns < _WIDE and n_rows * n_tried * (20 + n_classes) <= 3 * 10**7:
        yield "wide forest", _built_in("forest", max_features=n_tried)
    n_indicators = _n_indicators(features)
    if n_rows * n_indicators > _MOST_NUMBERS:
        return
    if n_indicators < _WIDE:
        yield "linear discriminants", _built_in("lda")
    # On fewer rows, scikit-learn's overhead would be most of the whole time.
    if n_rows >= 300 and n_rows * n_classes <= 200_000:
        yield "extra trees", Learner(trainer=ExtraTreesTrainer)
    if n_rows > MOST_SVM_ROWS:
        return
    gamma = _gamma(features)
    if n_rows * n_classes**2 <= 2 * 10**7:
        yield "svm", _built_in("svm", C=8, gamma=gamma / 2)
        yield "smooth svm", _built_in("svm", C=64, gamma=gamma / 20)
    if n_rows <= MOST_KERNEL_RIDGE_ROWS:
        grid = [{"gamma": [g * gamma], "alpha": [0.3, 0.03, 0.003]} for g in (0.5, 0.1, 2)]
        yield "kernel ridge", replace(_built_in("rlsc"), search=grid)


def _around_boosting(features: Features, n_classes: int) -> Iterator[tuple[str, Learner]]:
    n_rows, n_indicators = len(features), _n_indicators(features)
    yield "boosting", _built_in("boosting")
    yield "forest", _built_in("forest", n_estimators=40)
    if n_rows * n_indicators > _MOST_NUMBERS:
        return
    if n_indicators < _WIDE:
        yield "linear discriminants", _built_in("lda")
    if n_rows * n_indicators * n_classes <= 5 * 10**6:
        yield "logistic", _built_in("logistic")
    if n_rows <= MOST_SVM_ROWS and n_rows * n_classes**2 <= 2 * 10**7:
        yield "svm", _built_in("svm", C=8, gamma=_gamma(features) / 2)


def is_built_around_boosting(n_rows: float, n_classes: int) -> bool:
    """Boosting grows a tree for each class in each round, and is weak if a class has few rows."""
    return n_rows > max(_FEW_ROWS, 40 * n_classes)


def recipe(problem: Problem, may_boost: bool) -> Recipe:
    """Choose members that take bounded time and memory on a table of this shape."""
    features, n_classes = problem.features, len(problem.counts)
    n_rows, n_columns = features.values.shape
    may_boost &= n_rows * n_classes * max(n_columns, 50) <= 5 * 10**8
    if may_boost and is_built_around_boosting(n_rows, n_classes):
        enough_rows = 400 * rows_per_effective_row(problem.weights)
        return Recipe(dict(_around_boosting(features, n_classes)), enough_rows, 0.05)
    members = dict(_without_boosting(features, n_classes))
    if may_boost and n_rows >= max(200, 20 * n_classes) and n_columns * n_classes <= 500:
        members["boosting"] = _built_in("boosting", learning_rate=0.2, patience=10)
    return Recipe(members, 3000, 0)
