import pickle
import tracemalloc

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.neighbors import KernelDensity
from sklearn.preprocessing import StandardScaler

import mcc
from mcc.learners.base import Scores
from mcc.reductions import kde_tuned
from mcc.reductions.registry import make_reduction
from tests.reductions.decoding import fitted, normalised, training_of

RNG = np.random.default_rng(0)
LABELS = np.repeat([0, 1, 2, 3], [14, 9, 6, 3])
CENTRES = RNG.normal(size=(4, 6))
KNOWN = CENTRES[LABELS] + RNG.normal(size=(32, 6))
QUERIES = RNG.normal(size=(9, 6))
PAIRS = np.transpose(np.triu_indices(4, 1))
FORMS = pytest.mark.parametrize(
    "form", [{}, {"variance": 0.8}, {"per_class": True}, {"per_class": True, "variance": 0.8}]
)


def posteriors(labels, known, queries, **form):
    decoder = fitted("kde-tuned", labels, Scores(known, known), **form)
    return decoder(Scores(queries, queries), None)


def by_scikit_learn(per_class=False, variance=1):
    def placed(columns):
        both = StandardScaler().fit(KNOWN).transform(np.vstack([KNOWN, QUERIES]))[:, columns]
        both /= np.sqrt(both.shape[1])
        return both if variance == 1 else PCA(variance).fit(both[: len(KNOWN)]).transform(both)

    def in_space(points, known, queries, bandwidth):
        logs = [
            KernelDensity(bandwidth=bandwidth).fit(points[own]).score_samples(points[queries])
            + np.log(len(own))
            for own in (known[LABELS[known] == label] for label in range(4))
        ]
        return softmax(logs, axis=0).T

    columns = [(label == PAIRS).any(axis=1) for label in range(4)] if per_class else [slice(None)]
    spaces = [placed(each) for each in columns]

    def posterior(*arguments):
        each = np.array([in_space(points, *arguments) for points in spaces])
        return normalised(np.einsum("crc->rc", each)) if per_class else each[0]

    def brier(bandwidth):
        left_out = np.vstack([posterior(np.delete(rows, at), [at], bandwidth) for at in rows])
        return ((left_out - np.eye(4)[LABELS]) ** 2).sum()

    rows = np.arange(len(KNOWN))
    best = min(kde_tuned.BANDWIDTHS, key=brier)
    assert kde_tuned.BANDWIDTHS[-1] < best < kde_tuned.BANDWIDTHS[0]
    return posterior(rows, len(KNOWN) + np.arange(len(QUERIES)), best)


@FORMS
def test_equals_kernel_density_refitted_without_each_row(form, monkeypatch):
    monkeypatch.setattr(kde_tuned, "BANDWIDTHS", kde_tuned.BANDWIDTHS[1:10:2])  # For speed.
    result = posteriors(LABELS, KNOWN, QUERIES, **form)
    np.testing.assert_allclose(result, by_scikit_learn(**form), atol=1e-9)


@FORMS
@pytest.mark.parametrize("size", [1e-200, 1, 1e200])
def test_shifts_scales_and_constant_columns_change_nothing(form, size):
    known = KNOWN * [1, 1, 0, 1, 1, 1]
    scale, shift = RNG.uniform(0.01, 100, 6) * size, RNG.normal(size=6) * 50 * size
    moved = posteriors(LABELS, known * scale + shift, QUERIES * scale + shift, **form)
    expected = posteriors(LABELS, known, QUERIES * [1, 1, 0, 1, 1, 1], **form)
    np.testing.assert_allclose(moved, expected, atol=1e-8)


@FORMS
@pytest.mark.parametrize("labels", [[0, 1], [0, 0, 1], [0, 1, 2, 3], [0, 1, 1, 1, 2]])
def test_classes_of_one_row_and_distant_queries_get_probabilities(form, labels):
    n_pairs = max(labels) * (max(labels) + 1) // 2
    known = KNOWN[: len(labels), :n_pairs] * 1e-20
    queries = np.vstack([known, QUERIES[:, :n_pairs], QUERIES[:, :n_pairs] * 1e300])
    result = posteriors(np.array(labels), known, queries, **form)
    assert (result > 0).all()
    np.testing.assert_allclose(result.sum(axis=1), 1)


def test_blocks_change_nothing(monkeypatch):
    whole = posteriors(LABELS, KNOWN, QUERIES)
    monkeypatch.setattr(kde_tuned, "block_bytes", lambda: 5000)
    np.testing.assert_allclose(posteriors(LABELS, KNOWN, QUERIES), whole)


def test_many_rows_need_no_square_matrix_and_give_bayes_rule():
    labels = np.arange(10_000) % 2
    known, queries = RNG.normal(size=(10_000, 1)) + labels[:, None], np.linspace(-1, 2, 7)[:, None]
    tracemalloc.start()
    result = posteriors(labels, known, queries)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**26
    np.testing.assert_allclose(result[:, 1], 1 / (1 + np.exp(0.5 - queries[:, 0])), atol=0.08)
    np.testing.assert_array_equal(posteriors(labels, known, queries), result)


@pytest.mark.parametrize(("form", "held_out"), [({}, False), ({"scores": "held-out"}, True)])
def test_only_the_held_out_form_costs_more_fits(form, held_out):
    reduction, training, asked = make_reduction("kde-tuned", form), training_of(LABELS), []

    def score(is_held_out):
        asked.append(is_held_out)
        return Scores(KNOWN, KNOWN)

    reduction.fit(training.scored(reduction.code(training), score))
    assert asked == [held_out]


def test_a_fitted_model_pickles():
    X, y = load_wine(return_X_y=True)
    model = mcc.ReductionClassifier(mcc.SVMClassifier(standardize=True), "kde-tuned").fit(
        X[::2], y[::2]
    )
    assert model.score(X[1::2], y[1::2]) > 0.85
    copy = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(copy.predict_proba(X), model.predict_proba(X))
