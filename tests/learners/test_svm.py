import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from scipy.special import expit
from sklearn.datasets import load_wine, make_classification
from sklearn.isotonic import IsotonicRegression
from sklearn.preprocessing import scale
from sklearn.svm import SVC

import mcc
from mcc.data.features import Features
from mcc.data.folds import Folds
from mcc.learners.base import Query
from mcc.learners.batch import LEFT_OUT, Batch, Members
from mcc.learners.calibration import calibrated, fit_calibrators
from mcc.learners.code import Code
from mcc.learners.exponential import decay_less_one
from mcc.learners.points import Kernel
from mcc.learners.search import own_outputs, search_outputs
from mcc.learners.svm.learner import SVMTrainer
from mcc.learners.svm.matrices import KernelMatrices
from mcc.learners.svm.search import solve_each
from mcc.reductions.codes import all_pairs


def noisy(n_rows=150, seed=0, n_features=6):
    return make_classification(n_rows, n_features, n_redundant=0, flip_y=0.15, random_state=seed)


@pytest.mark.parametrize("n_rows", [15, 16, 17, 200])
@pytest.mark.parametrize(("C", "gamma"), [(1, "scale"), (0.1, "auto"), (30, 0.02), (100, 2.0)])
def test_decision_values_are_svcs(n_rows, C, gamma):
    X, y = noisy(n_rows + 50, n_rows)
    ours = mcc.SVMClassifier(C, gamma, standardize=False).fit(X[50:], y[50:])
    theirs = SVC(C=C, gamma=gamma, tol=1e-6).fit(X[50:], y[50:])
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=0.01)


def test_pairwise_margins_and_class_weights_are_svcs():
    X, y = load_wine(return_X_y=True)
    ours = mcc.SVMClassifier(0.3, standardize=True, balanced=True).fit(X, y)
    theirs = SVC(C=0.3, class_weight="balanced", decision_function_shape="ovo").fit(scale(X), y)
    expected = theirs.decision_function(scale(X))
    np.testing.assert_allclose(ours.pairwise_margins(X), expected, atol=0.01)


@pytest.mark.parametrize(("C", "gamma"), [(30_000, 0.01), (3000, 0.3), (30_000, 1e-6)])
def test_a_hard_problem_closes_its_duality_gap(C, gamma):
    X, y = noisy(200, 1, 2)
    matrices = KernelMatrices(X, X)
    gram = matrices.write(Kernel("rbf", gamma=gamma), matrices.empty())
    beta, (bias,) = solve_each(gram, Members.of_one(y), np.ones(200), float(C))
    fitted = np.expm1(-gamma * cdist(X, X, "sqeuclidean")) @ beta
    primal = beta @ fitted / 2 + C * np.maximum(1 - (2 * y - 1) * (fitted + bias), 0).sum()
    dual = np.abs(beta).sum() - beta @ fitted / 2
    assert abs(beta.sum()) < 1e-6 * C
    assert np.abs(beta).max() <= C
    assert primal == pytest.approx(dual, rel=0.005)


def test_tiny_margins_are_as_precise_as_large_ones():
    """With a fixed tolerance these were mostly solver error, which calibration then stretched."""
    X, y = noisy(200)
    y[:40] = 0
    ours = mcc.SVMClassifier(0.03, 1e-3, standardize=False).fit(X, y).decision_function(X)
    theirs = SVC(C=0.03, gamma=1e-3, tol=1e-9).fit(X, y).decision_function(X)
    assert np.ptp(theirs) < 0.05
    assert np.abs(ours - theirs).max() < 0.01 * np.ptp(theirs)


@pytest.mark.parametrize("threads", [1, 3])
def test_a_search_scores_every_row_by_its_own_folds_model(threads):
    X, y = load_wine(return_X_y=True)
    X, folds = scale(X), np.random.default_rng(0).permutation(len(y)) % 4
    grid = [{"C": C, "gamma": g} for g in (0.3, 0.01, 900.0, 1000.0) for C in (8.0, 0.5)]
    grid.append({"C": 0.1, "gamma": 0.1})
    grid += [{"kernel": "poly", "degree": 2, "coef0": 1, "gamma": 0.1}, {"kernel": "linear"}]
    batch = Batch(Code.of(np.array([[1, -1, 0], [-1, 1, -1]]).T), y)
    labellings = [np.array(sides)[y] for sides in ([1, 0, LEFT_OUT], [0, 1, 0])]
    trainer, query = SVMTrainer(Features.numeric(X)), Query(Features.numeric(X[:20] + 0.1))
    held_out = search_outputs(trainer, batch, grid, Folds.numbered(folds), threads=threads)
    queried = search_outputs(trainer, batch, grid, query, threads=threads)
    own = search_outputs(trainer, batch, grid, Folds.numbered(folds), own=True, threads=threads)
    np.testing.assert_array_equal(own, own_outputs(held_out, batch))
    for labels, scores, on_query in zip(labellings, held_out, queried, strict=True):
        for place, params in enumerate(grid):
            svc, used = SVC(**params, tol=1e-6), labels != LEFT_OUT
            expected = svc.fit(X[used], labels[used]).decision_function(X[:20] + 0.1)
            np.testing.assert_allclose(on_query[place, 0], expected, atol=0.01)
            for fold in range(4):
                svc.fit(X[used & (folds != fold)], labels[used & (folds != fold)])
                expected = svc.decision_function(X[folds == fold])
                np.testing.assert_allclose(scores[place, 0, folds == fold], expected, atol=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_small_subproblems_solved_together_are_svcs_and_ignore_each_other(seed):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat(np.arange(8), [2, 3, 5, 8, 12, 17, 20, 24]))
    X, folds = rng.normal(size=(91, 2)) + y[:, None] % 3, np.arange(91) % 3
    weights = rng.uniform(0.5, 2, 91)
    grid = [{"C": C, "gamma": g} for g in (1e-5, 0.05, 2.0) for C in (0.1, 10.0, 2000.0)]
    trainer, batch = SVMTrainer(Features.numeric(X), weights), Batch(all_pairs(8), y)
    together = search_outputs(trainer, batch, grid, Folds.numbered(folds))
    own = search_outputs(trainer, batch, grid, Folds.numbered(folds), own=True)
    np.testing.assert_array_equal(own, own_outputs(together, batch))
    for place in rng.choice(28, 6, replace=False):
        alone = search_outputs(trainer, batch.take(np.array([place])), grid, Folds.numbered(folds))
        np.testing.assert_array_equal(alone[0], together[place])
        labels = batch.labels_of(place)
        used, scored = (labels != LEFT_OUT) & (folds != 0), (labels != LEFT_OUT) & (folds == 0)
        for at, params in enumerate(grid if scored.any() and np.ptp(labels[used]) else ()):
            svc = SVC(**params, tol=1e-7).fit(X[used], labels[used], weights[used])
            expected = svc.decision_function(X[scored])
            np.testing.assert_allclose(together[place, at, 0, scored], expected, 0.02, 0.02)


def test_past_the_memory_budget_no_kernel_matrix_is_made(monkeypatch):
    X, y = noisy(400)
    expected = mcc.SVMClassifier().fit(X, y).predict_proba(X)
    monkeypatch.setenv("MCC_MEMORY_MB", "1")
    monkeypatch.setattr(KernelMatrices, "empty", None)
    np.testing.assert_allclose(mcc.SVMClassifier().fit(X, y).predict_proba(X), expected, atol=0.01)


@pytest.mark.parametrize("memory", ["1024", "1", "0"])
@pytest.mark.parametrize(
    "settings", [{"kernel": "linear", "C": 0.3}, {"kernel": "poly", "degree": 2, "coef0": 1.5}]
)
def test_linear_and_polynomial_margins_are_svcs_within_any_memory(settings, memory, monkeypatch):
    monkeypatch.setenv("MCC_MEMORY_MB", memory)
    X, y = make_classification(330, 6, n_informative=5, n_redundant=0, n_classes=3, random_state=0)
    X += 2
    expected = SVC(**settings, tol=1e-7, decision_function_shape="ovo").fit(X, y)
    ours = mcc.SVMClassifier(**settings, standardize=False).fit(X, y)
    np.testing.assert_allclose(ours.pairwise_margins(X), expected.decision_function(X), atol=0.03)


def calibrate(method, scores, labels, weights):
    members = Members.of_one(labels)
    table = fit_calibrators(method, scores[None, members.rows], members, weights)
    return lambda raw: calibrated(raw, table)


def platt_targets(labels):
    positives, negatives = labels.sum(), (1 - labels).sum()
    return np.where(labels, (positives + 1) / (positives + 2), 1 / (negatives + 2))


@pytest.mark.parametrize("gap", [0.7, 3, 50])
def test_platt_minimises_its_loss(gap):
    rng = np.random.default_rng(1)
    labels = (rng.random(90) < 0.3).astype(np.int64)
    scores, targets = rng.normal(size=90) + gap * labels, platt_targets(labels)

    def loss(fit):
        u = fit[0] * scores + fit[1]
        return (targets * u + np.logaddexp(0, -u)).sum()

    slope, offset = minimize(loss, [0, 0], method="Nelder-Mead", tol=1e-10).x
    fitted = calibrate("platt", scores, labels, np.ones(90))(scores)
    np.testing.assert_allclose(fitted, expit(-slope * scores - offset), atol=1e-5)
    assert fitted.mean() == pytest.approx(targets.mean(), abs=1e-6)


@pytest.mark.parametrize("slope", [0.0, 1e-4, -2.0])
def test_scores_that_are_flat_or_backwards_give_the_prior(slope):
    labels = (np.arange(40) < 10).astype(np.int64)
    fitted = calibrate("platt", slope * labels, labels, np.ones(40))(np.array([-5.0, 0, 5]))
    np.testing.assert_allclose(fitted, platt_targets(labels).mean())


def test_isotonic_is_scikit_learns_on_the_subproblems_rows():
    rng = np.random.default_rng(2)
    labels = rng.integers(-1, 2, 120)
    scores, used = rng.normal(size=120).round(1) + labels, labels != LEFT_OUT
    calibrator, queries = calibrate("isotonic", scores, labels, np.ones(120)), np.linspace(-9, 9)
    expected = IsotonicRegression(out_of_bounds="clip").fit(scores[used], labels[used])
    np.testing.assert_allclose(calibrator(queries), expected.predict(queries))
    assert calibrator(scores[used]).mean() == pytest.approx(labels[used].mean())


def test_the_float32_exponentials_are_numpys():
    values = np.concatenate([[0, np.inf], np.geomspace(1e-20, 1e20, 3001)]).astype(np.float32)
    decay_less_one(values, 0.7, found := np.empty_like(values))
    np.testing.assert_allclose(found, np.expm1(-0.7 * values), rtol=5e-7)
    scores = np.linspace(-30, 30, 601, dtype=np.float32)[None]
    found = calibrated(scores, np.array([-1.0, 0.5]))
    np.testing.assert_allclose(found, expit(scores - np.float32(0.5)), rtol=1e-6)
