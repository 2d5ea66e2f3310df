import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.naive_bayes import GaussianNB

from mcc.common.errors import InputError
from mcc.config.user_code import UserCode
from mcc.data.features import Features
from mcc.experiment.stacking.members import batches, make_member
from mcc.experiment.stacking.tasks import LibraryTask
from mcc.learners.base import Query
from mcc.learners.problem import Problem
from mcc.learners.registry import LEARNERS, trainer_of
from mcc.stacking import library

X, Y = load_wine(return_X_y=True)
PROBLEM, HELD_OUT = Problem(Features.numeric(X[::2]), Y[::2], 0), Features.numeric(X[1::2])
CODE = UserCode("")


def member(kind, params):
    return make_member(kind, params, CODE)


def predict_batch(batch, held_out=HELD_OUT):
    return LibraryTask(batch, PROBLEM, held_out)(1, CODE)


@pytest.mark.parametrize("kind", LEARNERS)
def test_every_kind_learns_and_ignores_the_other_held_out_rows(kind, monkeypatch):
    batch = [member(kind, {})]
    (predictions,) = predict_batch(batch)
    assert (predictions.argmax(axis=1) == Y[1::2]).mean() > (0.5 if kind == "stump" else 0.8)
    monkeypatch.setattr(library, "KERNEL_VALUES_AT_ONCE", 4 * 89)
    outliers = Features.numeric(np.vstack([X[1:20:2], 50 * X[:3]]))
    (among_outliers,) = predict_batch(batch, outliers)
    np.testing.assert_allclose(among_outliers[:10], predictions[:10], atol=1e-6)


@pytest.mark.parametrize("kind", ["forest", "adaboost", "bagging"])
def test_a_small_ensemble_is_the_same_alone_or_as_a_prefix(kind):
    small, large = (member(kind, {"n_estimators": size}) for size in (2, 9))
    (batch,) = batches([small, large, small])
    together = predict_batch(batch)
    assert len(together) == 2
    np.testing.assert_array_equal(together[0], predict_batch([small])[0])


@pytest.mark.parametrize(
    ("kind", "params", "without_effect"),
    [
        ("kernel-svm", {"kernel": "linear"}, {"gamma": 0.8, "degree": 1, "coef0": -1}),
        ("kernel-svm", {"kernel": "rbf"}, {"degree": 1, "coef0": -1}),
        ("kernel-svm", {"kernel": "sigmoid"}, {"degree": 1}),
        ("c45", {"unpruned": True}, {"confidence": 0.01, "reduced_error_pruning": True}),
        ("c45", {"reduced_error_pruning": True}, {"confidence": 0.01}),
        ("c45", {}, {"binary_splits": True}),
        ("adaboost", {}, {"binary_splits": True}),
        ("bagging", {}, {"binary_splits": True}),
    ],
)
def test_members_are_merged_only_where_a_setting_has_no_effect(kind, params, without_effect):
    merged = member(kind, params | without_effect).for_numeric_columns()
    assert merged.key == member(kind, params).key
    predictions = [
        trainer_of(kind)(PROBLEM.features).fit(PROBLEM.labels, 3, each, 0)
        .probabilities(Query(HELD_OUT))
        for each in (params, params | without_effect)
    ]  # fmt: skip
    np.testing.assert_array_equal(*predictions)


def test_an_outside_classifier_gives_its_own_probabilities():
    (predictions,) = predict_batch([member("sklearn.naive_bayes.GaussianNB", {})])
    expected = GaussianNB().fit(X[::2], Y[::2]).predict_proba(X[1::2])
    np.testing.assert_allclose(predictions, expected, atol=1e-6)


@pytest.mark.parametrize(
    ("kind", "params", "message"),
    [
        ("network", {"momentum": 1}, "momentum is 1.*less than 1"),
        ("network", {"hiden": 4}, "Did you mean 'hidden'"),
        ("kernel-svm", {"kernel": "gauss"}, "'rbf'"),
        ("adaboost", {"base": "knn"}, "'c45' or 'stump'"),
        ("knn", {"n_neighbors": 0}, "n_neighbors is 0"),
    ],
)
def test_bad_settings_are_named(kind, params, message):
    with pytest.raises(InputError, match=message):
        member(kind, params)
