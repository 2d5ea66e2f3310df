"""AutoClassifier's pool, and the parts that it is built from."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.datasets import load_wine, make_classification
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import log_loss, recall_score
from sklearn.preprocessing import scale

import mcc
from mcc.data.features import Features
from mcc.data.folds import Folds
from mcc.learners.base import Query, Trainer
from mcc.learners.problem import Problem
from mcc.learners.registry import trainer_of
from mcc.stacking.auto_library import recipe
from mcc.stacking.combiners.registry import make_combiner

pytestmark = pytest.mark.filterwarnings("ignore::mcc.Notice")


def test_the_pool_minimises_its_stated_loss(make_validation):
    validation = make_validation(n_rows=60)
    p, weights = validation.probabilities[:, :3], np.tile([0.5, 1.5], 30)
    validation = replace(validation, probabilities=p, weights=weights)

    def pooled(values):
        products = ((p + 0.01 / 3) ** values[:3, None]).prod(axis=1) * np.exp(values[3:])
        return products / products.sum(axis=1, keepdims=True)

    def loss(values):
        misfit = log_loss(validation.labels, pooled(values), sample_weight=weights, normalize=False)
        return misfit + 2 * np.square(values[:3] - 1 / 3).sum() + np.square(values[3:]).sum()

    best = minimize(loss, np.zeros(6), bounds=[(0, None)] * 3 + [(None, None)] * 3).x
    scores = make_combiner("log-linear", {"penalty": 2})(validation).scores(p)
    np.testing.assert_allclose(scores, pooled(best), atol=1e-3)


@pytest.mark.parametrize("n_columns", [6, 80])
def test_discriminants_match_scikit_learns_and_a_weight_counts_as_copies(n_columns):
    X, y = make_classification(50, n_columns, n_informative=4, n_classes=3, random_state=0)
    copies, rows = 1 + np.arange(50) % 3, Features.numeric(X)
    ours = trainer_of("lda")(rows, copies).fit(y, 3, {"shrinkage": 0.6}, 0)
    theirs = LinearDiscriminantAnalysis("lsqr", 0.6).fit(
        scale(X).repeat(copies, 0), y.repeat(copies)
    )
    np.testing.assert_allclose(
        ours.probabilities(Query(rows)), theirs.predict_proba(scale(X)), 1e-6
    )


def test_closed_form_out_of_fold_outputs_are_those_of_refitting():
    X, y = load_wine(return_X_y=True)
    folds = np.arange(len(y)) % 4 - 1
    trainer = trainer_of("rlsc")(Features.numeric(X), 1.0 + y, standardize=True)
    quick = np.log(trainer.out_of_fold(y, 3, {}, 0, Folds.numbered(folds)))
    slow = np.log(Trainer.out_of_fold(trainer, y, 3, {}, 0, Folds.numbered(folds)))
    ratios = np.diff(quick) / np.diff(slow)
    for fold in range(3):  # Each fold's model has its own sharpening factor.
        own = ratios[folds[folds >= 0] == fold]
        np.testing.assert_allclose(own, own[0, 0], 1e-5)


def test_the_weights_shown_are_those_that_predict():
    X, y = load_wine(return_X_y=True)
    model = mcc.AutoClassifier().fit(X[::2], y[::2])
    stack, query = model._predictor.whole_model, Query(Features.numeric(X))
    logs = [np.log(each.probabilities(query) + 0.01 / 3) for each in stack.models]
    expected = np.tensordot(model.members_["weight"], logs, 1) + stack.combination.intercepts
    np.testing.assert_allclose(np.diff(np.log(model.predict_proba(X))), np.diff(expected))
    assert model.members_.loc["svm", "params"]["C"] == 8
    assert model.score(X[1::2], y[1::2]) > 0.95


def test_groups_keep_copies_from_passing_for_skill():
    rng, groups = np.random.default_rng(0), np.arange(200) // 4
    X, y = rng.normal(size=(50, 4))[groups] + rng.normal(0, 0.001, (200, 4)), groups % 2
    new = rng.normal(size=(500, 4))

    def sureness(groups):
        return mcc.AutoClassifier().fit(X, y, groups).predict_proba(new).max(axis=1).mean()

    assert sureness(groups) < 0.7 < sureness(None)


def test_with_nothing_to_hold_out_the_weights_are_equal():
    X, y = load_wine(return_X_y=True)
    model = mcc.AutoClassifier().fit(X[::2], y[::2], groups=y[::2])
    np.testing.assert_allclose(model.members_["weight"], 1 / len(model.members_))
    assert model.score(X[1::2], y[1::2]) > 0.9


def test_balanced_finds_the_rare_class():
    rng, y = np.random.default_rng(0), 1 * (np.arange(2250) % 10 == 0)
    X = rng.normal(size=(len(y), 2)) + 0.8 * y[:, None]
    plain, balanced = (
        recall_score(y[250:], mcc.AutoClassifier(balanced=b).fit(X[:250], y[:250]).predict(X[250:]))
        for b in (False, True)
    )
    assert plain < 0.3 < 0.55 < balanced


def test_with_many_classes_the_pool_beats_each_member():
    rng, y = np.random.default_rng(0), np.arange(1280) % 40
    X = (
        rng.normal(size=(40, 8))[y]
        + 0.6 * rng.normal(size=(len(y), 8)) * rng.random((40, 8))[y] * 2
    )
    model = mcc.AutoClassifier().fit(X[:280], y[:280])
    alone = [
        m.probabilities(Query(Features.numeric(X[280:])))
        for m in model._predictor.whole_model.models
    ]
    truth = np.eye(40)[y[280:]]
    pooled, *others = (((p - truth) ** 2).mean() for p in [model.predict_proba(X[280:]), *alone])
    assert pooled < min(others)


def member_names(n_rows, n_columns, n_classes, may_boost=True):
    rows = Features.numeric(np.zeros((n_rows, n_columns)))
    return recipe(Problem(rows, np.arange(n_rows) % n_classes, 0), may_boost).members.keys()


@pytest.mark.parametrize(
    ("n_rows", "n_columns", "n_classes", "left_out"),
    [
        (1000, 20, 100, set()),
        (30, 4, 2, {"extra trees"}),
        (3000, 20, 5, {"kernel ridge"}),
        (1500, 20, 300, {"extra trees", "svm", "smooth svm"}),
        (400, 500, 5, {"wide forest", "linear discriminants"}),
        (50_000, 20, 300, {"wide forest", "extra trees", "svm", "smooth svm", "kernel ridge"}),
    ],
)
def test_members_that_would_not_scale_are_left_out(n_rows, n_columns, n_classes, left_out):
    names = member_names(n_rows, n_columns, n_classes, may_boost=False)
    assert member_names(500, 5, 3, may_boost=False) - names == left_out


def test_boosting_joins_where_each_class_has_rows_enough():
    assert "boosting" in member_names(1500, 20, 10) & member_names(100_000, 20, 100)
    assert "boosting" not in member_names(1500, 20, 100)


def test_on_many_rows_members_without_weight_are_dropped():
    X = np.random.default_rng(0).uniform(size=(2500, 3))
    y = (4 * X[:, :2]).astype(int).sum(axis=1) % 2  # A chessboard, where no line helps.
    model = mcc.AutoClassifier().fit(X[:1300], y[:1300])
    assert "boosting" in model.members_.index and "logistic" not in model.members_.index
    assert model.score(X[1300:], y[1300:]) > 0.9
