import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_iris
from sklearn.ensemble import VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import check_estimator

import mcc

X, Y = load_iris(return_X_y=True)


def stack(*members, **options):
    return mcc.StackingCClassifier(
        list(members) or [mcc.C45Classifier(), mcc.NeighborsClassifier(3)], **options
    )


def test_passes_scikit_learns_checks():
    results = check_estimator(stack(cv=3), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_average_is_soft_voting():
    members = [("bayes", GaussianNB()), ("logistic", LogisticRegression(max_iter=500))]
    expected = VotingClassifier(members, voting="soft").fit(X, Y).predict_proba(X)
    fitted = stack(*members, combiner="average").fit(X, Y)
    np.testing.assert_allclose(fitted.predict_proba(X), expected)


def test_a_member_that_only_memorises_gets_little_weight():
    noisy = np.column_stack([X[:, 3], np.random.default_rng(0).normal(size=(150, 40))])
    fitted = stack(mcc.NeighborsClassifier(1), mcc.C45Classifier(), n_jobs=2).fit(noisy, Y)
    assert np.abs(fitted.weights_[0]).max() < 0.2 < 0.7 < fitted.weights_[1].min()
    assert len(fitted.penalties_) == 3


def test_works_inside_scikit_learns_meta_estimators():
    pipeline = make_pipeline(StandardScaler(), stack())
    grid = {"stackingcclassifier__combiner": ["sg-lasso", "vote"]}
    assert GridSearchCV(pipeline, grid, cv=3).fit(X, Y).best_score_ > 0.9
    assert CalibratedClassifierCV(stack(), cv=2).fit(X, Y).score(X, Y) > 0.9


def test_mixed_columns_gaps_text_labels_and_a_class_of_one_row():
    table = pd.DataFrame({"width": X[:, 3], "size": np.where(X[:, 2] > 2, "long", "short")})
    table.iloc[::17, 0], table.iloc[::19, 1] = np.nan, None
    labels = np.array(["rare", *np.where(Y[1:] == 0, "setosa", "other")])
    members = mcc.C45Classifier(), mcc.SVMClassifier(), LogisticRegression(), LinearSVC()
    fitted = pickle.loads(pickle.dumps(stack(*members).fit(table, labels)))
    assert list(fitted.classes_) == ["other", "rare", "setosa"]
    assert fitted.score(table, labels) > 0.95
    two_classes = stack(LogisticRegression()).fit(table, labels == "rare")
    assert two_classes.predict_proba(table).shape == (150, 2)


def one_member(validation, labels, test, member):
    assert validation.shape == (len(labels), 2, 3)
    return test[:, member]


def test_a_function_can_be_the_combiner():
    members = mcc.C45Classifier(), GaussianNB()
    fitted = stack(*members, combiner=one_member, combiner_params={"member": 1}).fit(X, Y)
    np.testing.assert_allclose(fitted.predict_proba(X), GaussianNB().fit(X, Y).predict_proba(X))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"estimators": []}, "Give a list"),
        ({"estimators": [GaussianNB]}, "not a scikit-learn classifier"),
        ({"combiner": "ridge"}, "Did you mean 'sg-ridge'"),
        ({"cv": 1}, "at least 2"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(mcc.InputError, match=message):
        stack().set_params(**options).fit(X, Y)
