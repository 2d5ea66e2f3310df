import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel

import mcc
from mcc.data.features import Features
from mcc.data.folds import Folds
from mcc.learners.base import Query
from mcc.learners.batch import LEFT_OUT, Batch
from mcc.learners.linear.least_squares import LeastSquaresTrainer, Spectrum
from mcc.learners.linear.logistic import LogisticTrainer
from mcc.learners.search import search_outputs
from mcc.reductions.codes import pairs_and_rests

CODE = pairs_and_rests(4, True, True)


def problem(n_columns, n_rows=60):
    X, y = make_classification(n_rows, n_columns, n_informative=4, n_classes=4, random_state=0)
    weights = np.random.default_rng(0).exponential(size=n_rows) * (np.arange(n_rows) % 9 > 0)
    return X + 3, y, weights


@pytest.mark.parametrize(("n_columns", "memory"), [(6, 9), (40, 9), (200, 9), (200, 0)])
@pytest.mark.parametrize("C", [0.01, 1, 1000])
def test_logistic_margins_are_scikit_learns(n_columns, memory, C, monkeypatch):
    monkeypatch.setenv("MCC_MEMORY_MB", str(memory))
    X, y, weights = problem(n_columns)
    batch, trainer = Batch(CODE, y), LogisticTrainer(Features.numeric(X), weights)
    margins = trainer.fit_batch(batch, {"C": C}).outputs(Query(Features.numeric(X + 0.1)))
    for place in (0, 5, 6, 11):
        labels = batch.labels_of(place)
        used = labels != LEFT_OUT
        theirs = LogisticRegression(C=C, solver="newton-cholesky", tol=1e-13, max_iter=300)
        theirs.fit(X[used], labels[used], weights[used])
        np.testing.assert_allclose(margins[place, 0], theirs.decision_function(X + 0.1), atol=1e-4)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_logistic_alone_is_scikit_learns(n_classes):
    X, y, _ = problem(6)
    X, y = X * [1, 1000, 1, 0.001, 1, 1], y % n_classes
    theirs = LogisticRegression(C=3, solver="newton-cholesky", tol=1e-12).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(
        mcc.LogisticClassifier(3, standardize=False).fit(X, y).predict_proba(X), theirs, atol=1e-5
    )
    if n_classes == 2:
        pair = mcc.ReductionClassifier(mcc.LogisticClassifier(3, standardize=False), "wv").fit(X, y)
        np.testing.assert_allclose(pair.predict_proba(X), theirs, atol=1e-5)


@pytest.mark.parametrize(
    "kernel",
    [
        {"kernel": "linear"},
        {"kernel": "rbf", "gamma": 0.1},
        {"kernel": "poly", "gamma": 0.02, "coef0": 1},
    ],
)
def test_least_squares_is_kernel_ridge_in_and_out_of_fold(kernel):
    X, y, weights = problem(6)
    batch, folds = Batch(CODE, y), np.arange(60) % 3
    trainer, grid = LeastSquaresTrainer(Features.numeric(X), weights), [kernel | {"alpha": 0.3}]
    whole = trainer.fit_batch(batch, grid[0]).outputs(Query(Features.numeric(X + 0.1)))
    held_out = search_outputs(trainer, batch, grid, Folds.numbered(folds))
    for place in (0, 5, 6, 11):
        labels, ridge = batch.labels_of(place), KernelRidge(**grid[0])
        for fold in (None, 0, 1, 2):
            used = (labels != LEFT_OUT) & (folds != fold)
            ridge.fit(X[used], 2 * labels[used] - 1, weights[used])
            rows = X + 0.1 if fold is None else X[folds == fold]
            ours = whole[place, 0] if fold is None else held_out[place, 0, 0, folds == fold]
            np.testing.assert_allclose(ours, ridge.predict(rows), atol=1e-8)


def test_leave_one_out_equals_refitting_without_each_row():
    X, y, weights = problem(6, 24)
    weights, targets = weights + 0.1, 2 * np.eye(4)[y] - 1
    found = Spectrum(rbf_kernel(X, gamma=0.1), weights).left_out(targets, 0.5)
    for row, kept in enumerate(~np.eye(24, dtype=bool)):
        ridge = KernelRidge(0.5, kernel="rbf", gamma=0.1).fit(X[kept], targets[kept], weights[kept])
        np.testing.assert_allclose(found[row], ridge.predict(X[[row]])[0], atol=1e-9)


def test_least_squares_alone_predicts_the_class_with_the_highest_output():
    X, y, _ = problem(6, 120)
    ours = mcc.LeastSquaresClassifier(0.5, 0.1, standardize=False).fit(X[:60], y[:60])
    ridge = KernelRidge(0.5, kernel="rbf", gamma=0.1).fit(X[:60], 2 * np.eye(4)[y[:60]] - 1)
    assert (ours.predict(X) == ridge.predict(X).argmax(axis=1)).all()
