"""Any scikit-learn splitter serves as `cv`, and no row judges what learnt from it."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    GroupShuffleSplit,
    PredefinedSplit,
    RepeatedStratifiedKFold,
    ShuffleSplit,
    TimeSeriesSplit,
)  # fmt: skip
from sklearn.multiclass import OneVsRestClassifier

import mcc
from mcc.config.build import build_object
from mcc.config.user_code import UserCode

RNG = np.random.default_rng(0)
Y = np.arange(120) % 3
X, GROUPS = RNG.normal(size=(120, 3)) + 1.5 * np.eye(3)[Y], np.arange(120) // 6
SPLITTERS = [
    TimeSeriesSplit(3),
    ShuffleSplit(3, test_size=0.3, train_size=0.5, random_state=0),
    RepeatedStratifiedKFold(n_splits=2, n_repeats=2, random_state=0),
    GroupKFold(3),
    GroupShuffleSplit(3, test_size=0.4, random_state=0),
]
pytestmark = pytest.mark.filterwarnings("ignore:The groups parameter")


@pytest.mark.parametrize("cv", [*SPLITTERS, PredefinedSplit(np.arange(120) // 60 - 1)], ids=repr)
def test_a_search_scores_as_scikit_learns_does(cv):
    grid = [1e-3, 0.1, 10]
    theirs = GridSearchCV(OneVsRestClassifier(LogisticRegression()), {"estimator__C": grid}, cv=cv)
    ours = mcc.ReductionClassifier(LogisticRegression(), "ova", {"C": grid}, cv=cv)
    best = theirs.fit(X, Y, groups=GROUPS).best_score_
    assert ours.fit(X, Y, groups=GROUPS).validation_score_ == pytest.approx(best)


@pytest.mark.parametrize("cv", SPLITTERS, ids=repr)
def test_calibration_learning_decoders_and_stacks_take_any_splitter(cv):
    svm, grid = mcc.SVMClassifier(), {"C": [0.1, 1]}
    members = [svm, mcc.LeastSquaresClassifier(), build_object("kernel-svm", {}, UserCode(""))]
    for model in (
        mcc.ReductionClassifier(svm, "kde", grid, cv=cv),
        mcc.ReductionClassifier(svm, "ppc", grid, "independent", cv, calibration="isotonic"),
        mcc.StackingCClassifier(members, cv=cv),
    ):
        assert model.fit(X[:90], Y[:90], groups=GROUPS[:90]).score(X[90:], Y[90:]) > 0.55


class RemembersItsRows(ClassifierMixin, BaseEstimator):
    """Is sure of the rows that it was fitted to, and knows nothing of others."""

    def __init__(self, unused=0):
        self.unused = unused

    def fit(self, X, y):
        self.classes_, self.known_ = np.unique(y), dict(zip(X[:, 0], y, strict=True))
        return self

    def predict_proba(self, X):
        p = np.array([self.known_.get(value, 0.5) for value in X[:, 0]], float)
        return np.column_stack([1 - p, p])

    def predict(self, X):
        return self.predict_proba(X).argmax(axis=1)


@pytest.mark.parametrize("is_lazy", [False, True])
def test_a_decoder_that_memorises_validates_at_chance(is_lazy):
    class Memorises(mcc.Reduction):
        def fit(self, training):
            def table():
                features, labels = training.rows or (training.features, None)
                return dict(zip(features.values[:, 0], labels, strict=True))

            known = None if is_lazy else table()
            return lambda _, X: np.eye(3)[[(known or table()).get(x, 0) for x in X[:, 0]]]

    model = mcc.ReductionClassifier(RemembersItsRows(), Memorises, {"unused": [0, 1]})
    assert model.fit(X, RNG.permutation(Y)).validation_score_ < 0.4


@pytest.mark.filterwarnings("ignore::mcc.Notice")
def test_a_class_of_one_row_leaves_the_other_pairs_held_out():
    seen = {}

    class Looks(mcc.Reduction):
        def fit(self, training):
            seen.update(p=training.held_out_scores().probability, code=training.code)
            return lambda scores, _: np.ones((len(scores.raw), 4))

    mcc.ReductionClassifier(RemembersItsRows(), Looks).fit(X, np.r_[3, Y[1:]])
    is_in_sample = (seen["p"] != 0.5).any(axis=0)
    assert list(is_in_sample) == list(seen["code"][3] != 0)
