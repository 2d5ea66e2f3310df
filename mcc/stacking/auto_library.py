"""The members of AutoClassifier's pool."""

from collections.abc import Iterator
from dataclasses import replace

from mcc.data.features import Features
from mcc.data.scaling import MOST_INDICATORS, OneHot
from mcc.learners.learner import Learner
from mcc.learners.registry import trainer_of
from mcc.learners.trees.extra import ExtraTreesTrainer

MOST_KERNEL_RIDGE_ROWS = 2500
MOST_SVM_ROWS = 6000
_WIDE = 300
_MOST_NUMBERS = 10**7
"""In the table, once its nominal columns are indicators."""


def _built_in(kind: str, **params: object) -> Learner:
    return Learner(trainer=trainer_of(kind), params=params)


def members(features: Features, n_classes: int) -> Iterator[tuple[str, Learner]]:
    """Yield those that take bounded time and memory on a table of this shape, with their names."""
    n_rows, n_columns = features.values.shape
    yield "forest", _built_in("forest")
    n_tried = max(2, min(n_columns // 2 + 1, int(4 * n_columns**0.5)))
    if n_columns < _WIDE and n_rows * n_tried * (20 + n_classes) <= 3 * 10**7:
        yield "wide forest", _built_in("forest", max_features=n_tried)
    n_indicators = int(features.n_values.clip(1, MOST_INDICATORS).sum())
    if n_rows * n_indicators > _MOST_NUMBERS:
        return
    if n_indicators < _WIDE:
        yield "linear discriminants", _built_in("lda")
    # On fewer rows, scikit-learn's overhead would be most of the whole time.
    if n_rows >= 300 and n_rows * n_classes <= 200_000:
        yield "extra trees", Learner(trainer=ExtraTreesTrainer)
    if n_rows > MOST_SVM_ROWS:
        return
    gamma = 1 / (float(OneHot.fit(features, "numbers").transform(features).var(axis=0).sum()) or 1)
    if n_rows * n_classes**2 <= 2 * 10**7:
        yield "svm", _built_in("svm", C=8, gamma=gamma / 2)
        yield "smooth svm", _built_in("svm", C=64, gamma=gamma / 20)
    if n_rows <= MOST_KERNEL_RIDGE_ROWS:
        grid = [{"gamma": [g * gamma], "alpha": [0.3, 0.03, 0.003]} for g in (0.5, 0.1, 2)]
        yield "kernel ridge", replace(_built_in("rlsc"), search=grid)
