from itertools import combinations

import numpy as np
import pytest
from sklearn.datasets import load_iris, make_classification
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVC

from mcc.common.errors import InputError, Notice
from mcc.data.features import Features
from mcc.data.folds import Folds
from mcc.learners.base import Query
from mcc.learners.svm import pair as svm_pair
from mcc.learners.svm.multiclass import KernelSVMTrainer

X, Y = make_classification(120, 6, n_informative=4, n_classes=4, class_sep=1.5, random_state=0)
FEATURES = Features.numeric(X)


def fit(params, labels=Y, n_classes=4):
    return KernelSVMTrainer(FEATURES).fit(labels, n_classes, params, seed=0)


@pytest.mark.parametrize(
    "params",
    [
        {"kernel": "linear", "C": 100},
        {"kernel": "poly", "C": 10, "gamma": 0.8, "degree": 3, "coef0": 1},
        {"kernel": "poly", "C": 30, "gamma": 0.3, "degree": 1, "coef0": -1},
        {"kernel": "rbf", "C": 1000, "gamma": 0.8},
        {"kernel": "sigmoid", "C": 10, "gamma": 0.1, "coef0": -1},
    ],
)
def test_margins_match_libsvm(params):
    margins = fit(params).margins(Query(FEATURES))
    oracle = SVC(**params, tol=1e-5, decision_function_shape="ovo").fit(minmax_scale(X), Y)
    ours = np.column_stack([margins[pair] for pair in combinations(range(4), 2)])
    np.testing.assert_allclose(ours, oracle.decision_function(minmax_scale(X)), atol=0.02)


def test_calibration_scores_are_out_of_fold():
    signs, folds = np.where(Y < 2, 1.0, -1.0), np.arange(120) % 5
    (pair,) = svm_pair.fit_pair(
        svm_pair.LibsvmKernel("rbf", 0.3, 3, 0), X, signs, Folds.numbered(folds), [(10, 1e-3)]
    )
    expected = cross_val_predict(
        SVC(C=10, gamma=0.3), X, signs, cv=PredefinedSplit(folds), method="decision_function"
    )
    np.testing.assert_allclose(pair.held_out_scores, expected, atol=0.01)


def test_probabilities_are_confident_and_right_on_new_rows():
    values, labels = load_iris(return_X_y=True)
    model = KernelSVMTrainer(Features.numeric(values[::2])).fit(labels[::2], 3, {"C": 100}, 0)
    probabilities = model.probabilities(Query(Features.numeric(values[1::2])))
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert probabilities[np.arange(75), labels[1::2]].mean() > 0.8


def test_fitting_together_changes_no_digit():
    settings = [{"C": cost, "tol": tol} for cost in (1000, 0.1, 10) for tol in (0.001, 0.01)]
    query = Query(FEATURES)
    models = KernelSVMTrainer(FEATURES).fit_many(Y, 4, settings, seed=0)
    for params, model in zip(settings, models, strict=True):
        np.testing.assert_array_equal(model.probabilities(query), fit(params).probabilities(query))


def test_a_matrix_too_large_for_memory_gives_the_same_model(monkeypatch):
    expected = fit({"C": 10}).probabilities(Query(FEATURES))
    monkeypatch.setenv("MCC_MEMORY_MB", "0")
    monkeypatch.setattr(svm_pair, "_InMemory", None)
    np.testing.assert_allclose(fit({"C": 10}).probabilities(Query(FEATURES)), expected, atol=0.005)


def test_absent_classes_get_zero_and_a_class_of_one_row_works():
    labels = np.append(4, Y[1:] // 2 * 2)
    probabilities = fit({}, labels, 5).probabilities(Query(FEATURES))
    assert list(probabilities.any(axis=0)) == [True, False, True, False, True]
    assert (fit({}, Y * 0 + 1, 2).probabilities(Query(FEATURES)) == [0, 1]).all()


def test_the_cap_gives_a_notice_and_a_usable_model(monkeypatch):
    monkeypatch.setattr(svm_pair, "STEPS_PER_ROW", 1)
    monkeypatch.setattr(svm_pair, "LEAST_STEPS", 1)
    with pytest.warns(Notice, match="linear kernel stopped at the cap"):
        model = fit({"kernel": "linear", "C": 1000})
    assert (model.probabilities(Query(FEATURES)).argmax(axis=1) == Y).mean() > 0.5


def test_an_overflowing_kernel_is_refused():
    with pytest.raises(InputError, match="Lower its gamma"):
        fit({"kernel": "poly", "gamma": 1e6, "degree": 9})
